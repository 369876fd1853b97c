// Browsing the archive.

import { api } from "../lib/api.js";
import { button, card, count, el, form, latestInto, live, p, row } from "../lib/dom.js";
import { go, on, state } from "../lib/state.js";
import { archiveTabs, firstImport } from "../parts/archive-tabs.js";
import { filterBar, filtersOf } from "../parts/filters.js";
import { offsetOf, PAGE, pageLinks } from "../parts/paging.js";
import { editRecord, removeRecord } from "../parts/record-form.js";
import { otherTexts, recordBody } from "../parts/record.js";

export const title = "The archive";

const recordCard = (record) =>
  card(recordBody(record), otherTexts(record),
    row(state.archive.can_write && [button("Correct", () => editRecord(record)), button("Remove", () => removeRecord(record))],
      el("span", { className: "quiet id" }, "Id: ", el("bdi", {}, record.id))));

export function show(query, signal) {
  const out = live();
  const put = latestInto(out, signal);
  const list = (waiting) => put(async (own) => {
    const asked = { words: query.words, ...filtersOf(query), offset: offsetOf(query), limit: PAGE };
    const { total, fact_checks: records } = await api("fact-checks", { query: asked, signal: own });
    const nothing = query.words ? "No fact-check has all of these words." : "No fact-check passes these filters.";
    return firstImport() || [
      total ? p("quiet", count(total, "fact-check")) : p("empty", nothing),
      records.map(recordCard),
      pageLinks("archive", query, total),
    ];
  }, waiting);

  const words = el("input", { name: "words", className: "grow", dir: "auto", ariaLabel: "Find by words", placeholder: "Find by words", value: query.words ?? "" });
  const finder = form({ className: "panel" }, (values) => go("archive", values),
    row(words, el("button", { className: "primary" }, "Find"), state.archive.can_write && button("Add a fact-check", () => editRecord(null))),
    filterBar(query, () => finder.requestSubmit()));
  list("Loading…");
  on("records", () => list(), signal);
  return [archiveTabs("archive"), finder, out];
}
