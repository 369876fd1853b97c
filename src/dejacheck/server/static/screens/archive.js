// Browsing the archive.

import { h } from "preact";
import { go } from "../lib/address.js";
import { api } from "../lib/api.js";
import { useLoad } from "../lib/hooks.js";
import { t } from "../lib/language.js";
import { archive } from "../lib/state.js";
import { html } from "../lib/view.js";
import { archiveTabs, firstImport } from "../parts/archive-tabs.js";
import { button } from "../parts/controls.js";
import { FilterBar, filtersOf } from "../parts/filters.js";
import { Finder } from "../parts/finder.js";
import { offsetOf, PAGE, pageLinks } from "../parts/paging.js";
import { empty, quiet, whenLoaded } from "../parts/pieces.js";
import { otherTexts, recordBody } from "../parts/record.js";
import { editRecord, removeRecord } from "../parts/record-form.js";

export const title = () => t("The archive");

/** @param {FactCheck} record */
function recordCard(record) {
  const changes = [
    button(t("Correct"), () => editRecord(record)),
    button(t("Remove"), () => removeRecord(record)),
  ];
  return html`
    <article class="card" key=${record.id}>
      ${recordBody(record)}${otherTexts(record)}
      <div class="row">
        ${archive().can_write && changes}
        <span class="quiet id">${t("Id")}: <bdi>${record.id}</bdi></span>
      </div>
    </article>
  `;
}

/** @param {{query: Query}} props */
export function Screen({ query }) {
  const asked = { words: query.words, ...filtersOf(query), offset: offsetOf(query), limit: PAGE };
  const loaded = useLoad(
    asked,
    /** @returns {Promise<{total: number, fact_checks: FactCheck[]}>} */
    (signal) => api("fact-checks", { query: asked, signal }),
    { version: archive().revision },
  );
  /** @param {Query} changes */
  const find = (changes) => go("archive", { ...query, offset: 0, ...changes });
  const nothing = query.words
    ? t("No fact-check has all of these words, or this link, publisher or id.")
    : t("No fact-check passes these filters.");
  const list = whenLoaded(loaded, ({ total: count, fact_checks: records }) => [
    count ? quiet(t("{count} fact-checks", { count })) : empty(nothing),
    records.map(recordCard),
    pageLinks("archive", query, count),
  ]);
  const label = t("Words, a link, a publisher or an id");
  const add = archive().can_write && button(t("Add a fact-check"), () => editRecord(null));
  return html`
    ${archiveTabs("archive")}
    <div class="panel">
      ${h(Finder, { label, words: query.words, onFind: (words) => find({ words }) }, add)}
      ${h(FilterBar, { values: query, onChange: find })}
    </div>
    ${firstImport() ?? list}
  `;
}
