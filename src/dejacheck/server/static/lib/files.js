// The user's own files: keeping one in the browser, sending it, and saving a download.

import { clear, delMany, entries, get, set } from "idb-keyval";
import { Refusal } from "./api.js";
import { t } from "./language.js";

const KEPT_MS = 12 * 3600 * 1000;
const MEDIA_LIMIT_MB = 20;
/** @type {Map<string, unknown>} It also serves a browser that will store nothing. */
const inMemory = new Map();

/** Keep a value through reloads, for half a day. @param {string} key @param {unknown} value */
export function keep(key, value) {
  inMemory.set(key, value);
  return set(key, { time: Date.now(), value }).catch(() => {});
}

/** Null if it is not here, as with a link from another browser. @param {string} key */
export async function kept(key) {
  return inMemory.get(key) ?? (await get(key).catch(() => null))?.value ?? null;
}

/** Gives an id for the address. @param {File} file */
export function keepFile(file) {
  const id = crypto.getRandomValues(new Uint32Array(2)).join("");
  keep(id, file);
  return id;
}

export async function dropOldKept() {
  const old = (await entries()).filter(([, { time }]) => Date.now() - time > KEPT_MS);
  for (const [key] of old) inMemory.delete(String(key));
  await delMany(old.map(([key]) => key));
}

export async function forgetKept() {
  inMemory.clear();
  await clear().catch(() => {});
}

/** @param {string} message */
const ofFile = (message) => new Refusal(message, 400, { field: "media" });

/** @param {File} file */
const unreadable = (file) =>
  ofFile(t("{name} has been changed or moved. Choose it again.", { name: file.name }));

/** Throws if the file can no longer be read, which a request would take for a lost connection. */
export async function checked(/** @type {File} */ file) {
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => Promise.reject(unreadable(file)));
  return file;
}

/** A picture or a recording, as a JSON request takes it. @param {File} file */
export function base64(file) {
  return new Promise((resolve, reject) => {
    if (file.size > MEDIA_LIMIT_MB * 10 ** 6) {
      const values = { name: file.name, limit: MEDIA_LIMIT_MB };
      throw ofFile(t("{name} is too large: the limit is {limit} MB.", values));
    }
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve(String(reader.result).split(",").at(-1)));
    reader.addEventListener("error", () => reject(unreadable(file)));
    reader.readAsDataURL(file);
  });
}

/** @param {Blob} blob @param {string} name */
export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
