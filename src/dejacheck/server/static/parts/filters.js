// Filters, chosen from what the archive holds. Those in use show even when the rest are folded.

import { button, el, field, fill, languageName, number, select } from "../lib/dom.js";
import { state } from "../lib/state.js";

const LABELS = { publisher: "Publisher", language: "Language", rating: "Rating", since: "From", until: "Until" };
const inWords = (name, value) => (name === "language" ? languageName(value) : value);

export const filtersOf = (query) => Object.fromEntries(Object.keys(LABELS).filter((name) => query[name]).map((name) => [name, query[name]]));

function control(name, value = "") {
  const counts = state.facets[`${name}s`];
  if (!counts) return el("input", { name, type: "date", value });
  const choices = Object.entries(counts).map(([each, total]) => [each, `${inWords(name, each)} (${number(total)})`]);
  if (value && !Object.hasOwn(counts, value)) choices.push([value, inWords(name, value)]);
  return select({ name, value }, [["", "Any"], ...choices.sort((a, b) => a[1].localeCompare(b[1]))]);
}

/** For use in a form. `onChange` is called when a choice is made or cleared, but not while a date is typed. */
export function filterBar(query, onChange = () => {}) {
  const controls = Object.keys(LABELS).map((name) => control(name, query[name]));
  const active = el("div", { className: "row active-filters" });

  function summarise() {
    const used = controls.filter((each) => each.value);
    const clear = () => (used.forEach((each) => (each.value = "")), summarise(), onChange());
    fill(active,
      used.map(({ name, value }) => el("span", { className: "badge" }, `${LABELS[name]}: `, el("bdi", {}, inWords(name, value)))),
      used.length > 0 && button("Clear filters", clear, "plain"));
  }

  summarise();
  const onchange = (event) => (summarise(), event.target.type !== "date" && onChange());
  return [
    el("details", { className: "filters", onchange, open: Object.keys(filtersOf(query)).length > 0 },
      el("summary", {}, "Filters"),
      el("div", { className: "fields" }, controls.map((each) => field(LABELS[each.name], each)))),
    active,
  ];
}
