// One story with its tips, which can be split off or erased.

import { h } from "preact";
import { useEffect } from "preact/hooks";
import { StoryCard, wordsOf } from "../inbox/card.js";
import { useLikelyMerges } from "../inbox/merging.js";
import { followMerges, openMerged, storyPage, storyPath } from "../inbox/stories.js";
import { historyOf } from "../inbox/teamwork.js";
import { erase } from "../inbox/upkeep.js";
import { correctionNotice } from "../inbox/writing.js";
import { address, go } from "../lib/address.js";
import { api, isRefusal } from "../lib/api.js";
import { draft } from "../lib/drafts.js";
import { useLoad } from "../lib/hooks.js";
import { languageName, moment, t } from "../lib/language.js";
import { clause } from "../lib/sentences.js";
import { html } from "../lib/view.js";
import { button } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { offsetOf, PAGE, pageLinks } from "../parts/paging.js";
import { dotted, quiet, quote, whenLoaded } from "../parts/pieces.js";
import { thumbnail } from "../parts/record.js";

export const title = () => t("A story");
export const section = "inbox";
export const isForEditors = true;
const POLL_MS = 2000;

/** @param {Tip["messages"][0]} message */
function messageOf({ kind, state, cause, text }) {
  /** @type {Record<string, string>} */
  const kinds = {
    verdict: t("The reply"),
    pick: t("The fact-check that they chose"),
    correction: t("A correction"),
    words: t("An editor's words"),
    choices: t("“Is it one of these?”"),
    ask: t("A request for the claim"),
    unreadable: t("A request for another file"),
  };
  /** @type {Record<string, string>} */
  const states = {
    queued: t("on its way"),
    sending: t("may not have arrived"),
    sent: t("sent"),
    delivered: t("delivered"),
    read: t("read"),
    failed: t("failed"),
    cancelled: t("cancelled"),
    held: t("held, because this inbox is a copy"),
    waiting: t("waiting for its sender to answer the template"),
    expired: t("kept until its sender writes again"),
  };
  return html`
    <details>
      <summary>
        ${kinds[kind] ?? t("An acknowledgement")}: ${states[state]}${cause && ` (${clause(cause)})`}
      </summary>
      ${quote(text ?? t("It will be written when it is sent."))}
    </details>
  `;
}

/** @param {number} id A story's. */
const tickedTips = (id) => draft(`ticked tips ${id}`, /** @type {string[]} */ ([]));

/** @param {Tip} tip @param {number} id */
function tipCard(tip, id) {
  const [ticked, setTicked] = tickedTips(id);
  const isTicked = ticked.includes(tip.id);
  const onChange = () =>
    setTicked(isTicked ? ticked.filter((each) => each !== tip.id) : [...ticked, tip.id]);
  const facts = dotted([
    moment(tip.time),
    tip.channel,
    tip.language && languageName(tip.language),
    ["sent", "delivered", "read"].includes(tip.reply ?? "") && t("Replied"),
    tip.stopped && t("Its sender said STOP"),
  ]);
  return html`
    <article class="card" key=${tip.id}>
      <label class="choice">
        <input type="checkbox" checked=${isTicked} onChange=${onChange} /><span>${facts}</span>
      </label>
      ${wordsOf(tip, "whole")}${thumbnail(tip.thumbnail, t("Its picture"))}
      ${tip.remark && [quiet(t("Its sender added:")), quote(tip.remark)]}
      ${tip.messages.map(messageOf)}
    </article>
  `;
}

/** @param {number} id @param {number} total @param {Again} again */
function tickedBar(id, total, again) {
  const [tips, setTicked] = tickedTips(id);
  const count = tips.length;
  if (!count) return quiet(t("Tick tips to split them off, or to erase them."));
  async function split() {
    const made = await api(`${storyPath({ id })}/split`, { json: { tips } });
    setTicked(undefined);
    go("story", made);
  }
  async function submit() {
    await erase({ tips, story: id });
    setTicked(undefined);
    if (count < total) await again();
    else go("inbox", {}, { replace: true });
  }
  const confirm = () =>
    ask(
      { title: t("Erase {count} tips?", { count }), label: t("Erase"), submit },
      html`<p>${t("This cannot be undone.")}</p>`,
    );
  return html`
    <div class="row floating">
      <span>${t("{count} tips ticked", { count })}</span>
      ${button(t("Split ticked tips off"), split)}${button(t("Erase ticked tips"), confirm)}
      ${button(t("Untick all"), () => setTicked(undefined), "plain")}
    </div>
  `;
}

/**
 * @typedef {object} WholeStory
 * @property {number} total
 * @property {Tip[]} tips
 * @property {HistoryEntry[]} history
 * @property {Correction[]} corrections
 * @property {StoryPage} page
 */

/**
 * @param {number} id @param {number} offset @param {AbortSignal} signal
 * @returns {Promise<WholeStory>}
 */
async function load(id, offset, signal) {
  const [tips, history, corrections, page] = await Promise.all([
    api(`${storyPath({ id })}/tips`, { query: { offset, limit: PAGE }, signal }),
    api(`${storyPath({ id })}/history`, { signal }),
    api("inbox/corrections", { signal }),
    storyPage({ story: id }, signal),
  ]);
  return { ...tips, ...history, ...corrections, page };
}

/** @param {{query: Query}} props */
export function Screen({ query }) {
  const id = Math.trunc(Number(query.id)) || 0;
  const offset = offsetOf(query);
  const loaded = useLoad([id, offset], (signal) => load(id, offset, signal), { everyMs: POLL_MS });
  const { again, error } = loaded;
  useEffect(() => void followMerges(), []);
  const likely = useLikelyMerges(loaded.data?.page.stories ?? []);
  const isGone = isRefusal(error, 404);
  const mergedInto = isGone ? error.mergedInto : 0;
  /** @param {Story} story @param {StoryPage} page */
  const card = (story, page) =>
    h(StoryCard, {
      story,
      page,
      again,
      likely: likely[story.id],
      place: isGone ? "gone" : "listed",
    });
  const content = whenLoaded(loaded, ({ total, tips, history, corrections, page }) => {
    const owed = corrections.filter(
      (each) => each.fact_check_id === page.stories[0]?.fact_check_id,
    );
    return html`
      ${owed.map((each) => correctionNotice(each, again))}
      ${page.stories.map((story) => card(story, page))}
      ${historyOf(id, history, again)}
      <h2 class="section">${t("Its tips")}</h2>
      <div>${tips.map((tip) => tipCard(tip, id))}</div>
      ${pageLinks("story", query, total)}${tickedBar(id, total, again)}
    `;
  });
  const merged = button(t("Open the merged story"), () => openMerged(id, mergedInto), "primary");
  return html`
    <div class="row">
      <a href=${address("inbox", { show: "all" })}>${t("All stories")}</a>
      ${mergedInto > 0 && merged}
    </div>
    ${content}
  `;
}
