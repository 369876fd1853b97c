// The page's language, its texts, and how it writes numbers and dates.

import { update } from "./state.js";

export const LANGUAGES = {
  en: "English",
  es: "Español",
  pt: "Português",
  fr: "Français",
  hi: "हिन्दी",
  id: "Bahasa Indonesia",
  ar: "العربية",
};
const RIGHT_TO_LEFT = ["ar"];

export const language = {
  code: "en",
  /** The browser's own variant of it, such as pt-BR, for numbers and dates. */
  locale: "en",
  /** @type {Record<string, Wording>} The page's texts, by their English. */
  page: {},
  /** @type {Record<string, Wording>} The server's sentences, by their pattern. */
  server: {},
};

/** @param {string} tag */
const codeOf = (tag) => tag.split("-")[0].toLowerCase();

/** The one that was chosen, or else the first of the browser's that the page has. */
export function preferredLanguage() {
  const wanted = [String(localStorage.language), ...navigator.languages.map(codeOf)];
  return wanted.find((code) => Object.hasOwn(LANGUAGES, code)) ?? "en";
}

/** @param {string} code @param {string} name */
async function catalogue(code, name) {
  const reply = await fetch(new URL(`../locales/${code}/${name}.json`, import.meta.url));
  if (!reply.ok) throw new Error(reply.statusText);
  return reply.json();
}

/** @param {string} code */
export async function speak(code) {
  const [page, server] = await Promise.all([catalogue(code, "page"), catalogue(code, "server")]);
  const locale = navigator.languages.find((tag) => codeOf(tag) === code) ?? code;
  Object.assign(language, { code, locale, page, server });
  document.documentElement.lang = code;
  document.documentElement.dir = RIGHT_TO_LEFT.includes(code) ? "rtl" : "ltr";
  update();
}

/**
 * Fill in a wording's {names}. The value `count` chooses among its plural forms.
 * @param {Wording} wording
 * @param {Record<string, string | number>} values
 */
export function filled(wording, values) {
  const form = new Intl.PluralRules(language.code).select(Number(values.count));
  const text = typeof wording === "string" ? wording : (wording[form] ?? wording.other);
  return text.replace(/\{(\w+)\}/g, (whole, name) => {
    const value = values[name] ?? whole;
    if (typeof value === "number") return number(value);
    // These marks keep a name in another script from reordering the words around it.
    const isForeign = RIGHT_TO_LEFT.includes(language.code) && !/\p{Script=Arabic}/u.test(value);
    return isForeign ? `\u2068${value}\u2069` : value;
  });
}

/** @param {TextKey} key @param {Record<string, string | number>} [values] */
export const t = (key, values = {}) => filled(language.page[key] ?? key, values);

/** @param {number} value @param {Intl.NumberFormatOptions} [options] */
export const number = (value, options) => value.toLocaleString(language.locale, options);

/** @param {number} share */
export const percent = (share) => number(share, { style: "percent" });

/** In the browser's time zone. @param {string | number} time */
export const moment = (time) =>
  new Date(time).toLocaleString(language.locale, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} date A day of the calendar, such as 2024-01-31, which has no time zone. */
export function day(date) {
  const midnight = new Date(`${date}T00:00Z`);
  if (Number.isNaN(midnight.getTime())) return date;
  return midnight.toLocaleDateString(language.locale, { dateStyle: "medium", timeZone: "UTC" });
}

/** @param {string[]} items */
export const listed = (items) => new Intl.ListFormat(language.locale).format(items);

/** @param {string} code */
export function languageName(code) {
  try {
    return new Intl.DisplayNames(language.locale, { type: "language" }).of(code) ?? code;
  } catch {
    return code || t("an unknown language");
  }
}

/** @param {Choice[]} choices */
export const byLabel = (choices) =>
  choices.toSorted((a, b) => a[1].localeCompare(b[1], language.locale));

/** @param {string[]} codes */
export const languageChoices = (codes) =>
  byLabel([...new Set(codes)].map((code) => [code, languageName(code)]));
