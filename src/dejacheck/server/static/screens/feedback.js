// What the desk has said about matches.

import { address } from "../lib/address.js";
import { api } from "../lib/api.js";
import { save } from "../lib/files.js";
import { useLoad } from "../lib/hooks.js";
import { moment, t } from "../lib/language.js";
import { html } from "../lib/view.js";
import { archiveTabs } from "../parts/archive-tabs.js";
import { button } from "../parts/controls.js";
import { pageLinks, pageOf } from "../parts/paging.js";
import { dotted, empty, quiet, quote, whenLoaded } from "../parts/pieces.js";

export const title = () => t("Feedback");
export const section = "archive";
export const isForEditors = true;

async function exportAll() {
  /** @type {Feedback[]} */
  const all = await api("feedback");
  const lines = all.map(({ fact_check, words, ...item }) => `${JSON.stringify(item)}\n`);
  save(new Blob(lines), "feedback.jsonl");
}

/** @param {Feedback} item @param {Again} again */
function itemCard({ id, post, words, time, same, fact_check: claim }, again) {
  const hasFile = post !== words;
  const undo = () => api(`feedback/${id}`, { method: "DELETE" }).then(again);
  const search = html`<a href=${address("search", { text: post })}>${t("Search this post")}</a>`;
  return html`
    <article class="card" key=${id}>
      ${quiet(dotted([hasFile ? t("A post with a file") : t("Post"), moment(time)]))}
      ${words && quote(words.slice(0, 500))}
      ${!post && html`<p>${t("Its text is no longer kept. The feedback still holds for it.")}</p>`}
      ${quiet(html`<b>${same ? t("Same claim as") : t("Not the same as")}</b>`)}
      <p class="claim" dir="auto">${claim || t("A fact-check that was removed")}</p>
      <div class="row">${button(t("Undo"), undo)}${post && !hasFile && search}</div>
    </article>
  `;
}

/** @param {{query: Query}} props */
export function Screen({ query }) {
  const loaded = useLoad(
    null,
    /** @returns {Promise<Feedback[]>} */
    async (signal) => (await api("feedback", { signal })).reverse(),
  );
  const list = whenLoaded(loaded, (all) => {
    if (!all.length)
      return empty(t("There is no feedback yet. It shows here once you mark a match."));
    return html`
      <div class="row">
        ${button(t("Export all"), exportAll)}
        <span class="quiet">${t("{count} items", { count: all.length })}</span>
      </div>
      ${pageOf(all, query).map((item) => itemCard(item, loaded.again))}
      ${pageLinks("feedback", query, all.length)}
    `;
  });
  return html`${archiveTabs("feedback")}${list}`;
}
