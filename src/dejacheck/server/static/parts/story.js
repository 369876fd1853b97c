// A story of the inbox, with its answer and what an editor can decide about it.

import { api } from "../lib/api.js";
import { ask, button, card, count, el, field, moment, number, p, quoted, row, toast } from "../lib/dom.js";
import { address } from "../lib/state.js";
import { awaitingList, chooseAnswer, confirmWithReply, decide, releaseHeld, replyToConfirm, storyPath } from "./confirming.js";
import { thumbnail } from "./pictures.js";
import { attached, recordBody } from "./record.js";
import { assignAndTag, labelsOf } from "./teamwork.js";
import { writeToSenders } from "./writing.js";

export const STATUSES = { unanswered: "Unanswered", possible: "Possibly checked", checking: "Being checked", answered: "Answered", dismissed: "Dismissed" };

/** A tip's or a story's words, and why its file was not read. */
export const wordsOf = (className, text, unread) => [
  quoted(className, text || (unread ? "A file, with no text" : "A picture or a recording, with no text")),
  unread && p("warning", `Not read: ${unread}.`),
];

function chart(days, lastDay) {
  const highest = Math.max(1, ...days);
  const bars = days.map((tips) => el("i", { title: count(tips, "tip") }));
  bars.forEach((bar, day) => (bar.style.height = `${(100 * days[day]) / highest}%`));
  return el("span", { className: "chart", role: "img", ariaLabel: `Tips on each of the ${days.length} days up to ${lastDay}: ${days.join(", ")}` }, bars);
}

/** Only a field that was changed is sent, with what it held, so that no colleague's words are lost unseen. */
function annotate(story, again) {
  const controls = { name: el("input", { dir: "auto", value: story.name }), note: el("textarea", { rows: 3, dir: "auto", value: story.note }) };
  const opened = { name: controls.name.value, note: controls.note.value };
  let known = story;
  ask("Name and note", [field("Name", controls.name), p("quiet", "Reports show the name, also to readers. They never show the note."), field("Note", controls.note)], async () => {
    const changed = Object.keys(controls).filter((name) => controls[name].value !== opened[name]);
    const only = (value) => Object.fromEntries(changed.map((name) => [name, value(name)]));
    try {
      if (changed.length) await api(storyPath(story), { method: "PATCH", json: { ...only((name) => controls[name].value), previous: only((name) => known[name]) } });
    } catch (error) {
      if (error.status !== 409) throw error;
      [known] = (await api("inbox/stories", { query: { story: story.id } })).stories;
      const theirs = changed.filter((name) => known[name] !== story[name]).map((name) => `The ${name} is now: ${known[name]}`);
      throw new Error(["Someone has changed this story meanwhile.", ...theirs, "Save again to replace that."].join("\n"));
    }
    await again();
  });
}

/** What senders chose when the bot asked. It is their word, and no editor's. */
const pickOf = ({ fact_check_id, claim, senders }) =>
  p("quiet", `${count(senders, "sender")} chose `, fact_check_id ? el("q", { dir: "auto" }, claim ?? "a fact-check that is gone") : "none of the claims that were offered", ".");

function statusOf(story, isMarked) {
  if (story.answerable) return story.status === "answered" ? "Now answerable" : "Now answerable, if this fits";
  if (story.status === "unread") return "Unread";
  if (story.status === "answered" && story.confirmed) return "Answered, confirmed";
  return story.no_claim && !isMarked ? "No claim" : STATUSES[story.status];
}

/** `page` is the reply that the story came in. `again` draws it anew, and `extra` goes beside its size. */
export function storyCard(story, context) {
  const { page, again, extra } = context;
  const record = story.fact_check;
  const isMarked = story.status === "checking" || story.status === "dismissed";
  const change = (json) => decide(story, "", "PATCH", json, again).then(again);
  const reject = () => decide(story, "/answer", "POST", { fact_check_id: record.id, same: false }, again).then(again);
  async function unmerge() {
    const { stories } = await api(`${storyPath(story)}/unmerge`, { method: "POST" });
    toast(`They are ${number(stories.length)} stories again.`);
    await again();
  }

  return card(
    el("div", { className: "top quiet" },
      el("span", { className: "size" }, extra, el("a", { href: address("story", { id: story.id }) }, el("b", {}, count(story.count, "tip"))),
        el("span", { className: `badge ${story.status}` }, statusOf(story, isMarked)), story.recent > 0 && `${number(story.recent)} in the last day`),
      chart(story.days, page.last_day)),
    story.name && el("h2", { dir: "auto" }, story.name),
    wordsOf("claim", story.text.slice(0, 500), story.unread),
    thumbnail(story.thumbnail, "Its picture"),
    p("quiet", `Last tip: ${moment(story.last)}`),
    labelsOf(story),
    story.picks.map(pickOf),
    story.remarks > 0 && p("quiet", el("a", { href: address("story", { id: story.id }) }, `Senders have written more on ${count(story.remarks, "tip")}`)),
    story.failed.map(({ cause, replies }) => p("warning", `Failed replies: ${number(replies)}. The cause: ${cause || "not known"}.`)),
    story.note && el("blockquote", { dir: "auto", className: "whole" }, story.note),
    story.flag && p("warning", story.flag, " ", button("Seen", () => change({ seen: true }), "plain")),
    story.held > 0 && p("warning", `The reply to ${count(story.held, "sender")} is held. `, button("Send it", () => releaseHeld(story.held, again, story), "plain")),
    row(
      isMarked ? button("Reopen", () => change({ mark: "open" })) : [
        story.status !== "answered" && button("We are checking it", () => change({ mark: "checking" })),
        button("Dismiss", () => change({ mark: "dismissed" })),
      ],
      button("Name and note", () => annotate(story, again), "plain"),
      button("Assign and tag", () => assignAndTag(story, context), "plain"),
      story.senders > 0 && button("Write to senders", () => writeToSenders(story, context), "plain"),
      story.answerable && story.status !== "answered" && button("Seen", () => change({ seen: true }), "plain"),
      button("Choose its fact-check", () => chooseAnswer(story, context), "plain"),
      story.merged && button("Undo the merge", unmerge, "plain")),
    record && story.status !== "dismissed" && [
      attached(recordBody({ ...record, probability: story.probability }),
        story.disputed && p("warning", "Fact-checks of this claim disagree on its rating, so there is no ready reply."),
        row(!record.reply && button(story.confirmed ? "Write a reply" : "Confirm…", () => confirmWithReply(story, context)), button("Not the same", reject))),
      record.reply && [awaitingList(story), replyToConfirm(story, context)],
    ]);
}
