// Copies the page's libraries into the package. With --check, fails if the copies differ.

import { readFileSync, writeFileSync } from "node:fs";

const FOLDER = "src/dejacheck/server/static/vendor";
const FILES = {
  "preact.js": "preact/dist/preact.mjs",
  "preact-hooks.js": "preact/hooks/dist/hooks.mjs",
  "preact.LICENSE": "preact/LICENSE",
  "htm.js": "htm/dist/htm.mjs",
  "htm.LICENSE": "htm/LICENSE",
  "idb-keyval.js": "idb-keyval/dist/index.js",
  "idb-keyval.LICENSE": "idb-keyval/LICENCE",
};

for (const [name, source] of Object.entries(FILES)) {
  const original = readFileSync(`node_modules/${source}`);
  if (!process.argv.includes("--check")) {
    writeFileSync(`${FOLDER}/${name}`, original);
  } else if (!original.equals(readFileSync(`${FOLDER}/${name}`))) {
    throw new Error(`${name} is not the version in package.json: run \`npm run vendor\``);
  }
}
