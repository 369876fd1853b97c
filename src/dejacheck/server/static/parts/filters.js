// Filters, chosen from what the archive holds. Those in use show even when the rest are folded.

import { h } from "preact";
import { useState } from "preact/hooks";
import { byLabel, day, languageName, t } from "../lib/language.js";
import { state } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button, DateInput, field, select } from "./controls.js";
import { counted } from "./pieces.js";

const NAMES = ["publisher", "language", "rating", "since", "until"];
export const NO_FILTERS = Object.fromEntries(NAMES.map((name) => [name, undefined]));

/** @param {Query} query @returns {Query} */
export const filtersOf = (query) =>
  Object.fromEntries(NAMES.filter((name) => query[name]).map((name) => [name, query[name]]));

/** @param {Query} query */
export const isFiltered = (query) => NAMES.some((name) => query[name]);

/** @returns {Record<string, string>} */
const labels = () => ({
  publisher: t("Publisher"),
  language: t("Language"),
  rating: t("Rating"),
  since: t("From"),
  until: t("Until"),
});

/** @param {string} name @param {string} value */
function inWords(name, value) {
  if (name === "language") return languageName(value);
  if (name === "since" || name === "until") return day(value);
  const ratings = {
    false: t("False"),
    misleading: t("Misleading"),
    true: t("True"),
    other: t("Other"),
  };
  return (name === "rating" && new Map(Object.entries(ratings)).get(value)) || value;
}

/** @param {string} name @param {string} value @param {(value: string) => void} onChoose */
function control(name, value, onChoose) {
  const counts = state.facets[`${name}s`];
  if (!counts) return h(DateInput, { value, onChoose });
  /** @type {Choice[]} */
  const choices = Object.entries(counts).map(([each, n]) => [
    each,
    counted(inWords(name, each), n),
  ]);
  if (value && !Object.hasOwn(counts, value)) choices.push([value, inWords(name, value)]);
  return select([["", t("Any")], ...byLabel(choices)], { value, onChoose });
}

/**
 * `onChange` gets the filters that have changed.
 * @param {{values: Query, onChange: (changes: Query) => void}} props
 */
export function FilterBar({ values, onChange }) {
  const [startsOpen] = useState(isFiltered(values));
  const fields = NAMES.map((name) =>
    field(
      labels()[name],
      control(name, values[name] ?? "", (value) => onChange({ [name]: value })),
    ),
  );
  const badges = Object.entries(filtersOf(values)).map(
    ([name, value = ""]) =>
      html`<span class="badge">${labels()[name]}: <bdi>${inWords(name, value)}</bdi></span>`,
  );
  const clear = button(t("Clear filters"), () => onChange(NO_FILTERS), "plain");
  return html`
    <details class="filters" open=${startsOpen}>
      <summary>${t("Filters")}</summary>
      <div class="fields">${fields}</div>
    </details>
    ${badges.length > 0 && html`<div class="row">${badges}${clear}</div>`}
  `;
}
