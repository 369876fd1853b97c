// A story of the inbox, with its answer and what an editor can decide about it.

import { address } from "../lib/address.js";
import { api } from "../lib/api.js";
import { day, moment, number, t } from "../lib/language.js";
import { clause, sentence } from "../lib/sentences.js";
import { toast } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button } from "../parts/controls.js";
import { quiet, quote, warning } from "../parts/pieces.js";
import { recordBody, thumbnail } from "../parts/record.js";
import { chooseAnswer, confirmWithReply, releaseHeld, replyToConfirm } from "./confirming.js";
import { likelyMerge } from "./merging.js";
import { decide, headlineOf, openMerged, statusLabels, storyPath } from "./stories.js";
import { annotate, assignAndTag, labelsOf } from "./teamwork.js";
import { writeToSenders } from "./writing.js";

/** @typedef {import("./steady.js").Shown} Shown */

/** A tip's or a story's words, and why its file was not read. */
export const wordsOf = (
  /** @type {{text: string, unread: string}} */ { text, unread },
  look = "claim",
) => html`
  <p class=${look} dir="auto">${text || t("A file, with no text")}</p>
  ${unread && warning(t("Not read: {cause}.", { cause: clause(unread) }))}
`;

/** @param {number[]} days @param {string} lastDay */
function chart(days, lastDay) {
  const highest = Math.max(1, ...days);
  const values = { day: day(lastDay), numbers: days.map((tips) => number(tips)).join(", ") };
  const bars = days.map((count) => {
    const height = `${(100 * count) / highest}%`;
    return html`<i title=${t("{count} tips", { count })} style=${{ height }} />`;
  });
  const label = t("Tips on each day up to {day}: {numbers}", values);
  return html`<span class="chart" role="img" aria-label=${label}>${bars}</span>`;
}

/**
 * Growth is measured up to the inbox's newest tip, which may be long ago.
 * @param {StoryProps} props
 */
function growth({ story: { recent: count }, page }) {
  const isToday = page.last_day === new Date().toLocaleDateString("en-CA");
  if (isToday) return t("{count} in the last day", { count });
  return t("{count} in the day up to {day}", { count, day: day(page.last_day) });
}

/** @param {Story} story */
const isMarked = (story) => story.status === "checking" || story.status === "dismissed";

/** @param {Story} story */
function statusOf(story) {
  const isAnswered = story.status === "answered";
  if (story.answerable) return isAnswered ? t("Now answerable") : t("Now answerable, if this fits");
  if (story.status === "unread") return t("Unread");
  if (isAnswered && story.confirmed) return t("Answered, confirmed");
  return story.no_claim && !isMarked(story) ? t("No claim") : statusLabels()[story.status];
}

/** What senders chose when the bot asked. It is their word, and no editor's. */
function pickOf(/** @type {Story["picks"][0]} */ { fact_check_id, claim, senders: count }) {
  if (!fact_check_id)
    return quiet(t("{count} senders chose none of the claims that were offered.", { count }));
  if (claim === null)
    return quiet(t("{count} senders chose a fact-check that is gone.", { count }));
  return quiet(t("{count} senders chose “{claim}”.", { count, claim }));
}

/** @param {StoryProps} props @param {object} json */
const change = (props, json) => decide(props, "", "PATCH", json).then(props.again);

/** @param {StoryProps} props */
function notices(props) {
  const { story, again } = props;
  const remarks = t("Senders have written more on {count} tips", { count: story.remarks });
  const failed = story.failed.map(({ cause, replies }) => {
    const values = { number: replies, cause: clause(cause) || t("not known") };
    return warning(t("Failed replies: {number}. The cause: {cause}.", values));
  });
  const seen = button(t("Seen"), () => change(props, { seen: true }), "plain");
  const held = t("It is held for {count} senders, because this inbox is a copy.", {
    count: story.held,
  });
  const release = button(t("Send it"), () => releaseHeld(story.held, again, story), "plain");
  const link = html`<a href=${address("story", { id: story.id })}>${remarks}</a>`;
  return html`
    ${story.picks.map(pickOf)}
    ${story.remarks > 0 && quiet(link)}
    ${failed}${story.note && quote(story.note)}
    ${story.flag && warning([sentence(story.flag), " ", seen])}
    ${story.held > 0 && warning([held, " ", release])}
  `;
}

/** @param {StoryProps} props */
function actions(props) {
  const { story, again } = props;
  /** @param {string} label @param {string} own */
  const mark = (label, own) => button(label, () => change(props, { mark: own }));
  /** @param {string} label @param {(props: StoryProps) => unknown} action */
  const plain = (label, action) => button(label, () => action(props), "plain");
  async function unmerge() {
    const { stories } = await api(`${storyPath(story)}/unmerge`, { method: "POST" });
    toast(t("They are {count} stories again.", { count: stories.length }));
    await again();
  }
  const isOpen = story.status !== "answered";
  return html`
    <div class="row">
      ${isOpen && !isMarked(story) && mark(t("We are checking it"), "checking")}
      ${story.status !== "dismissed" && mark(t("Dismiss"), "dismissed")}
      ${isMarked(story) && mark(t("Reopen"), "open")}
      ${plain(t("Name and note"), annotate)}${plain(t("Assign and tag"), assignAndTag)}
      ${story.senders > 0 && plain(t("Write to senders"), writeToSenders)}
      ${story.answerable && isOpen && plain(t("Seen"), () => change(props, { seen: true }))}
      ${plain(t("Choose its fact-check"), chooseAnswer)}
      ${story.merged && plain(t("Undo the merge"), unmerge)}
    </div>
  `;
}

/** @param {StoryProps} props @param {FactCheck} record */
function answerOf(props, record) {
  const { story, again } = props;
  const json = { fact_check_id: record.id, same: false };
  const reject = () => decide(props, "/answer", "POST", json).then(again);
  const label = story.confirmed ? t("Write a reply") : t("Confirm…");
  const disputed = t(
    "Fact-checks of this claim disagree on its rating, so there is no ready reply.",
  );
  return html`
    <div class="copy">
      ${recordBody({ ...record, probability: story.probability })}
      ${story.disputed && warning(disputed)}
      <div class="row">
        ${!record.reply && button(label, () => confirmWithReply(props, record))}
        ${button(t("Not the same"), reject)}
      </div>
    </div>
  `;
}

/** @param {Shown} shown */
function whereItIs({ story, place, mergedInto }) {
  if (place !== "gone") return place === "left" && t("This story is no longer in this list.");
  const open = mergedInto
    ? button(t("Open the merged story"), () => openMerged(story.id, mergedInto), "plain")
    : null;
  return [t("This story has been merged into another, or erased."), " ", open];
}

/** The place of a story that has left its list, with nothing that a late click could hit. */
export function gapOf(/** @type {Shown} */ { story, place, gap }) {
  const link = html`<a href=${address("story", { id: story.id })}>${headlineOf(story)}</a>`;
  const what =
    place === "gone" ? t("This story has been merged into another, or erased.") : statusOf(story);
  return html`
    <div class="card gap" key="gap ${story.id}" style=${{ height: `${gap}px` }}>
      <p class="quiet"><b>${what}</b></p>
      <p dir="auto">${link}</p>
    </div>
  `;
}

/**
 * `tick` goes beside its size.
 * @param {StoryProps & Omit<Shown, "gap"> & {likely?: ShortStory[], tick?: View}} all
 */
export function StoryCard({ likely = [], tick, place, mergedInto, ...props }) {
  const { story, page, again } = props;
  const size = t("{count} tips", { count: story.count });
  const [notice, isGone] = [whereItIs({ story, place, mergedInto }), place === "gone"];
  const record = !isGone && story.status !== "dismissed" && story.fact_check;
  return html`
    <article class="card" data-story=${story.id} tabIndex="-1">
      <div class="top quiet">
        <span class="size">
          ${tick}<a href=${address("story", { id: story.id })}><b>${size}</b></a>
          <span class="badge ${story.status}">${statusOf(story)}</span>
          ${story.recent > 0 && growth(props)}
        </span>
        ${chart(story.days, page.last_day)}
      </div>
      <div aria-live="polite">${notice && warning(notice)}</div>
      ${story.name && html`<h2 dir="auto">${story.name}</h2>`}
      ${wordsOf({ ...story, text: story.text.slice(0, 500) })}
      ${thumbnail(story.thumbnail, t("Its picture"))}
      ${quiet(t("Last tip: {time}", { time: moment(story.last) }))}
      ${!isGone && html`${labelsOf(story)}${notices(props)}${actions(props)}`}
      ${!isGone && likely.map((other) => likelyMerge(story, other, again))}
      ${record && answerOf(props, record)}${replyToConfirm(props, isGone)}
    </article>
  `;
}
