// One story with its tips, which can be split off or erased.

import { api } from "../lib/api.js";
import { ask, button, card, count, el, keepFresh, languageName, moment, p, row } from "../lib/dom.js";
import { address, go, state } from "../lib/state.js";
import { readOnly } from "../parts/archive-tabs.js";
import { storyPath } from "../parts/confirming.js";
import { erase as eraseTips } from "../parts/erasing.js";
import { offsetOf, PAGE, pageLinks } from "../parts/paging.js";
import { thumbnail } from "../parts/pictures.js";
import { storyCard, wordsOf } from "../parts/story.js";
import { historyOf } from "../parts/teamwork.js";
import { correctionNotices } from "../parts/writing.js";

export const title = "A story";
export const section = "inbox";
const STATES = {
  queued: "on its way", sending: "may not have arrived", sent: "sent", delivered: "delivered", read: "read", failed: "failed", cancelled: "cancelled",
  held: "held, because this inbox is a copy", waiting: "waiting for its sender to answer the template", expired: "kept until its sender writes again",
};
const KINDS = {
  verdict: "The reply", pick: "The fact-check that they chose", correction: "A correction", words: "An editor's words",
  choices: "“Is it one of these?”", ask: "A request for the claim", unreadable: "A request for another file",
};

const messageOf = ({ kind, state, cause, text }) => el("details", {},
  el("summary", {}, `${KINDS[kind] ?? "An acknowledgement"}: ${STATES[state]}${cause && ` (${cause})`}`),
  el("blockquote", { dir: "auto", className: "whole" }, text ?? "It will be written when it is sent."));

const tipCard = (tip) =>
  card(el("label", { className: "choice" }, el("input", { type: "checkbox", value: tip.id }),
    [moment(tip.time), tip.channel, tip.language && languageName(tip.language), ["sent", "delivered", "read"].includes(tip.reply) && "Replied", tip.stopped && "Its sender said STOP"].filter(Boolean).join(" · ")),
  wordsOf("whole", tip.text, tip.unread), thumbnail(tip.thumbnail, "Its picture"),
  tip.remark && p("quiet whole", "Its sender added: ", el("bdi", {}, tip.remark)),
  tip.messages.map(messageOf));

export function show(query, signal) {
  if (!state.archive.can_write) return readOnly();
  const id = Number.parseInt(query.id) || 0;
  const out = el("div");
  function ticked() {
    const ids = [...out.querySelectorAll("input:checked")].map((box) => box.value);
    if (!ids.length) throw new Error("Tick some tips first.");
    return ids;
  }
  const split = async () => go("story", await api(`${storyPath({ id })}/split`, { method: "POST", json: { tips: ticked() } }));
  function erase(total) {
    const tips = ticked();
    ask(`Erase ${count(tips.length, "tip")}?`, p("", "This cannot be undone."), async () => {
      await eraseTips({ tips });
      tips.length < total ? await again() : go("inbox", {}, { replace: true });
    }, { label: "Erase" });
  }

  const load = (own) => Promise.all([
    api(`${storyPath({ id })}/tips`, { query: { offset: offsetOf(query), limit: PAGE }, signal: own }),
    api("inbox/stories", { query: { story: id }, signal: own }), api("templates", { signal: own }),
    api(`${storyPath({ id })}/history`, { signal: own }), api("inbox/corrections", { signal: own }),
  ]);
  const again = keepFresh(out, load, ([{ total, tips }, page, templates, { history }, { corrections }]) => [
    correctionNotices(corrections.filter((each) => each.fact_check_id === page.stories[0]?.fact_check_id), again),
    page.stories.map((story) => storyCard(story, { page, templates, again })),
    historyOf(id, history, again),
    el("h2", { className: "section" }, "Its tips"),
    row(button("Split ticked tips off", split), button("Erase ticked tips", () => erase(total))),
    tips.map(tipCard), pageLinks("story", query, total),
  ], signal);
  return [el("a", { href: address("inbox") }, "All stories"), out];
}
