// The server's sentences, in the page's words. The server writes and stores them in English, with
// the ids and parsers' remarks that a program needs. locales/*/server.json gives a wording for the
// pattern of each, which may leave such parts out.

import { filled, language } from "./language.js";

/** The parts of a pattern that are themselves the server's words. */
const NESTED = ["reason", "place", "detail"];
/** These end at a colon, since what follows one is a sentence of its own. */
const NAMES = ["place", "detail", "id", "name", "number"];
/** These are someone's own words, even where they look like a number. */
const QUOTED = ["ours", "theirs", "text", "value", "id", "name"];
const DEEPEST = 6;
const LONGEST = 4000;

/** @type {{key: string, expression: RegExp}[] | undefined} */
let patterns;

/** @param {string} key */
function expressionOf(key) {
  const pieces = key.split(/\{(\w+)\}/).map((piece, at) => {
    if (at % 2 === 0) return piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    if (piece === "count") return "(?<count>[\\d,]+)";
    const endsAtColon =
      NAMES.includes(piece) || (key.startsWith(`{${piece}}`) && piece !== "reason");
    return endsAtColon ? `(?<${piece}>(?:(?!: ).)*?)` : `(?<${piece}>.*?)`;
  });
  return new RegExp(`^${pieces.join("")}$`, "s");
}

/** Advice that can follow any cause comes first, and then the patterns with the most words. */
function inOrder() {
  /** @param {string} key */
  const rank = (key) => key.replace(/\{\w+\}/g, "").length + (key.startsWith("{reason}") ? 999 : 0);
  return Object.keys(language.server)
    .sort((a, b) => rank(b) - rank(a))
    .map((key) => ({ key, expression: expressionOf(key) }));
}

/** One that no pattern fits stays as it is. @param {string} text @returns {string} */
export function clause(text, depth = 0) {
  if (depth > DEEPEST || text.length > LONGEST) return text;
  patterns ??= inOrder();
  for (const { key, expression } of patterns) {
    const found = expression.exec(text);
    if (!found) continue;
    /** @type {Record<string, string | number>} */
    const values = {};
    for (const [name, value] of Object.entries(found.groups ?? {})) {
      const isNumber = name === "count" || /^\d{1,3}(,\d{3})+$/.test(value);
      if (isNumber && !QUOTED.includes(name)) values[name] = Number(value.replaceAll(",", ""));
      else values[name] = NESTED.includes(name) ? clause(value, depth + 1) : value;
    }
    return filled(language.server[key], values);
  }
  return text;
}

/** With a capital letter, unless it starts with the name of a file. @param {string} text */
export const sentence = (text) =>
  clause(text).replace(/^\p{Ll}(?=[\p{L}'’-]*(?:[,:]? |$))/u, (first) => first.toUpperCase());
