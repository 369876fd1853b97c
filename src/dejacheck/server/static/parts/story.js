// A story of the inbox, with its answer and what an editor can decide about it.

import { api } from "../lib/api.js";
import { ask, button, card, count, el, field, latestInto, live, moment, number, p, quoted, row, toast } from "../lib/dom.js";
import { address } from "../lib/state.js";
import { thumbnail } from "./pictures.js";
import { attached, recordBody } from "./record.js";
import { replyBox } from "./reply.js";

export const STATUSES = { unanswered: "Unanswered", possible: "Possibly checked", checking: "Being checked", answered: "Answered", dismissed: "Dismissed" };
export const storyPath = (story) => `inbox/stories/${story.id}`;

function chart(days, lastDay) {
  const highest = Math.max(1, ...days);
  const bars = days.map((tips) => el("i", { title: count(tips, "tip") }));
  bars.forEach((bar, day) => (bar.style.height = `${(100 * days[day]) / highest}%`));
  return el("span", { className: "chart", role: "img", ariaLabel: `Tips on each of the ${days.length} days up to ${lastDay}: ${days.join(", ")}` }, bars);
}

/** `page` is the reply that the story came in. `again` draws it anew, and `extra` goes beside its size. */
export function storyCard(story, { page, templates, again, extra }) {
  const change = (json) => api(storyPath(story), { method: "PATCH", json }).then(again);
  async function answer(id, same) {
    const { replies } = await api(`${storyPath(story)}/answer`, { method: "POST", json: { fact_check_id: id, same, up_to: page.last_tip } });
    if (same) toast(replies ? `Confirmed. ${count(replies, "sender")} will get the reply.` : "Confirmed.");
    await again();
  }
  const annotate = () => ask("Name and note", [
    field("Name", el("input", { name: "name", dir: "auto", value: story.name })),
    field("Note", el("textarea", { name: "note", rows: 3, dir: "auto", value: story.note })),
  ], change);

  function chooseAnswer() {
    const out = live();
    const put = latestInto(out, new AbortController().signal);
    const choice = (record) => el("label", { className: "copy choice" }, el("input", { type: "radio", name: "id", value: record.id, required: true }), el("div", {}, recordBody(record)));
    const find = (text) => text.trim() && put(async (signal) => (await api("search", { method: "POST", json: { text, k: 5 }, signal })).matches.map(choice), "Searching…");
    const words = el("input", { dir: "auto", value: story.text.slice(0, 300), onkeydown: (event) => event.key === "Enter" && (event.preventDefault(), find(words.value)) });
    find(story.text);
    ask("Choose its fact-check", [field("Search, with Enter", words), out], async ({ id }) => {
      if (!id) throw new Error("Choose a fact-check first.");
      await answer(id, true);
    }, { label: "Confirm and reply" });
  }

  const record = story.fact_check;
  const isMarked = story.status === "checking" || story.status === "dismissed";
  const status = story.answerable ? "Now answerable" : story.no_claim && !isMarked ? "No claim" : STATUSES[story.status];
  return card(
    el("div", { className: "top quiet" },
      el("span", { className: "size" }, extra, el("a", { href: address("story", { id: story.id }) }, el("b", {}, count(story.count, "tip"))),
        el("span", { className: `badge ${story.status}` }, status), story.recent > 0 && `${number(story.recent)} in the last day`),
      chart(story.days, page.last_day)),
    story.name && el("h2", { dir: "auto" }, story.name),
    quoted("claim", story.text.slice(0, 500) || "A picture or a recording, with no text"),
    thumbnail(story.thumbnail, "Its picture"),
    p("quiet", `Last tip: ${moment(story.last)}`),
    story.note && el("blockquote", { dir: "auto", className: "whole" }, story.note),
    story.flag && p("warning", story.flag, " ", button("Seen", () => change({ seen: true }), "plain")),
    row(
      isMarked ? button("Reopen", () => change({ mark: "open" })) : [
        story.status !== "answered" && button("We are checking it", () => change({ mark: "checking" })),
        button("Dismiss", () => change({ mark: "dismissed" })),
      ],
      button("Name and note", annotate, "plain"), button("Choose its fact-check", chooseAnswer, "plain")),
    record && story.status !== "dismissed" && [
      attached(recordBody({ ...record, probability: story.probability }),
        story.disputed && p("warning", "Fact-checks of this claim disagree on its rating, so there is no ready reply."),
        row(button(story.confirmed ? "Reply to new senders" : "Confirm and reply", () => answer(record.id, true)), button("Not the same", () => answer(record.id, false)))),
      record.reply && replyBox(record, templates),
    ]);
}
