// The stories that tips form, with those that need an editor first.

import { h } from "preact";
import { useEffect, useState } from "preact/hooks";
import { gapOf, StoryCard } from "../inbox/card.js";
import { releaseHeld } from "../inbox/confirming.js";
import { mergeStories, tickedStories, useLikelyMerges } from "../inbox/merging.js";
import { useSteadyStories } from "../inbox/steady.js";
import { followMerges, headlineOf, statusLabels, zone } from "../inbox/stories.js";
import { addTip, editSettings, forgetSender } from "../inbox/upkeep.js";
import { correctionNotice } from "../inbox/writing.js";
import { address, go } from "../lib/address.js";
import { request } from "../lib/api.js";
import { save } from "../lib/files.js";
import { languageName, t } from "../lib/language.js";
import { archive } from "../lib/state.js";
import { html } from "../lib/view.js";
import { noVerifier } from "../parts/archive-tabs.js";
import { button, DateInput, field, select } from "../parts/controls.js";
import { Finder } from "../parts/finder.js";
import { offsetOf, PAGE, pageLinks } from "../parts/paging.js";
import { counted, empty, failure, loading, quiet, tabs, warning } from "../parts/pieces.js";

export const title = () => t("The inbox");
export const isForEditors = true;
const TIP_FILTERS = ["channel", "language", "since", "until"];
const FILTERS = [...TIP_FILTERS, "words", "tag", "assignee"];

/** These lists have a tab only while they have stories. @returns {Record<string, string>} */
const urgentLabels = () => ({
  awaiting: t("Awaiting a reply"),
  answerable: t("Now answerable"),
  flagged: t("Flagged"),
  held: t("Held replies"),
  failed: t("Failed replies"),
  unread: t("Unread"),
});

/** @returns {Record<string, string>} */
const listLabels = () => ({ all: t("All"), ...urgentLabels(), ...statusLabels() });

/** @param {Query} view @param {StoryPage} page */
function listTabs(view, { totals }) {
  const items = Object.entries(listLabels()).map(([name, label]) => ({
    name,
    label: counted(label, totals[name]),
    href: address("inbox", { ...view, show: name }),
    isUrgent: name in urgentLabels(),
  }));
  const shown = items.filter(
    ({ name, isUrgent }) => !isUrgent || totals[name] > 0 || name === view.show,
  );
  return tabs(t("Stories"), shown, view.show ?? "");
}

/** @param {Query} view @param {StoryPage | undefined} page */
function filterFields(view, page) {
  /** A story is found by its editor or tag in any list. @param {string} name */
  const choose = (name) => (/** @type {string} */ value) => {
    const show = value && ["tag", "assignee"].includes(name) ? "all" : view.show;
    go("inbox", { ...view, [name]: value, show });
  };
  /** @param {string} label @param {string} name @param {string[]} [values] */
  function among(label, name, values = [], inWords = (/** @type {string} */ value) => value) {
    const all = [...new Set([...values, view[name] ?? ""])].filter(Boolean);
    /** @type {Choice[]} */
    const choices = all.map((value) => [value, inWords(value)]);
    const own = { value: view[name], onChoose: choose(name) };
    return choices.length > 0 && field(label, select([["", t("Any")], ...choices], own));
  }
  /** @param {string} label @param {string} name */
  const date = (label, name) =>
    field(label, h(DateInput, { value: view[name], onChoose: choose(name) }));
  /** @type {Choice[]} */
  const orders = [
    ["", t("Largest")],
    ["growth", t("Fastest growing")],
    ["newest", t("Newest")],
  ];
  return html`
    <div class="fields">
      ${field(t("First"), select(orders, { value: view.order, onChoose: choose("order") }))}
      ${among(t("Channel"), "channel", page?.channels)}
      ${among(t("Language"), "language", page?.languages, languageName)}
      ${among(t("Assigned to"), "assignee", page?.assignees)}${among(t("Tag"), "tag", page?.tags)}
      ${date(t("From"), "since")}${date(t("Until"), "until")}
    </div>
  `;
}

/** On a phone they are folded, so that the first screen has stories. */
function Tools(/** @type {{view: Query, page?: StoryPage, again: Again}} */ { view, page, again }) {
  const [startsOpen] = useState(matchMedia("(min-width: 40rem) and (min-height: 40rem)").matches);
  async function exportAll() {
    const reply = await request("inbox/export", { query: { ...view, show: "all", zone } });
    save(await reply.blob(), "stories.xlsx");
  }
  /** @param {string} words */
  const onFind = (words) => go("inbox", { ...view, words, show: "all" });
  return html`
    <details class="filters" open=${startsOpen}>
      <summary>${t("Find, filter and more")}</summary>
      <div class="row">
        <a class="button primary" href=${address("posts", { as: "tips" })}>
          ${t("Add a file of tips")}
        </a>
        ${button(t("Add one tip"), () => addTip(again))}
        ${button(t("Export"), exportAll)}
        ${archive().role === "admin" && button(t("Settings"), editSettings, "plain")}
        ${button(t("What the bots say"), () => go("texts"), "plain")}
        ${button(t("Forget a sender"), () => forgetSender(again), "plain")}
      </div>
      ${h(Finder, { label: t("Words of a tip, a name or a note"), words: view.words, onFind })}
      ${filterFields(view, page)}
    </details>
  `;
}

/** @param {Query} view @param {StoryPage} page @param {Again} again */
function remarks(view, page, again) {
  const held = t(
    "Replies held: {number}. This inbox may be a copy, whose original may have sent them.",
    { number: page.held },
  );
  const release = button(t("Send them all"), () => releaseHeld(page.held, again), "plain");
  const counts = TIP_FILTERS.some((name) => view[name])
    ? t("Only the tips that pass the filters are counted.")
    : t("Only the stories that fit are counted.");
  const clear = html`<a href=${address("inbox", { show: view.show })}>${t("Clear filters")}</a>`;
  const waiting = t("{count} new tips are still to be grouped and looked up.", {
    count: page.waiting,
  });
  return html`
    ${page.held > 0 && warning([held, " ", release])}
    ${FILTERS.some((name) => view[name]) && quiet([counts, " ", clear])}
    ${page.waiting > 0 && quiet(waiting)}
  `;
}

/**
 * The merge's button is beside the last tick too, where a keyboard is.
 * @param {Story} story
 * @param {Again} again
 */
function tick(story, again) {
  const [ticked, setTicked] = tickedStories();
  const isTicked = ticked.includes(story.id);
  const onChange = () =>
    setTicked(isTicked ? ticked.filter((id) => id !== story.id) : [...ticked, story.id]);
  const merge = button(t("Merge…"), () => mergeStories(ticked, again), "plain");
  const label = t("Tick to merge: {story}", { story: headlineOf(story).slice(0, 60) });
  return html`
    <input type="checkbox" aria-label=${label} checked=${isTicked} onChange=${onChange} />
    ${ticked.length > 1 && ticked.at(-1) === story.id && merge}
  `;
}

/** @param {Again} again */
function mergeBar(again) {
  const [ticked, setTicked] = tickedStories();
  if (!ticked.length) return null;
  return html`
    <div class="row floating">
      <span>${t("{count} stories ticked", { count: ticked.length })}</span>
      ${button(t("Merge ticked"), () => mergeStories(ticked, again), "primary")}
      ${button(t("Untick all"), () => setTicked(undefined), "plain")}
    </div>
  `;
}

function welcome() {
  const what = t(
    "Tips about one claim form a story. When a fact-check for it arrives, the story shows here with its reply.",
  );
  return html`
    <div class="panel welcome">
      <h2>${t("No tips yet")}</h2>
      <p>${what}</p>
      <a href=${address("posts", { as: "tips" })}>${t("Start with a file of tips")}</a>
    </div>
  `;
}

/** @param {{query: Query}} props */
export function Screen({ query }) {
  const filters = Object.fromEntries(FILTERS.map((name) => [name, query[name]]));
  const show = query.show && Object.hasOwn(listLabels(), query.show) ? query.show : "unanswered";
  /** @type {Query} */
  const view = { ...filters, show, order: query.order };
  const loaded = useSteadyStories({ ...view, offset: offsetOf(query), limit: PAGE });
  const { page, corrections = [], shown = [] } = loaded.data ?? {};
  const likely = useLikelyMerges(shown.map((each) => each.story));
  const again = () => loaded.again();

  useEffect(() => void followMerges(), []);

  // The inbox opens on the unanswered stories, or on all if there are none of those.
  const total = loaded.isCurrent ? page?.totals : undefined;
  useEffect(() => {
    if (query.show || !total?.all) return;
    go("inbox", { ...query, show: total.unanswered ? show : "all" }, { replace: true });
  }, [query.show, total]);

  // Leaving a date for a story's button changes the filter, and that click must still count.
  const isRefining = loaded.isLoading && loaded.data?.show === show;

  /** @param {StoryPage} own */
  function list(own) {
    if (!own.totals.all && !shown.length && !FILTERS.some((name) => view[name])) return welcome();
    const cards = shown.map((each) => {
      const { id } = each.story;
      if (each.gap) return gapOf(each);
      const ownAgain = () => loaded.again(id);
      const more = { likely: likely[id], tick: tick(each.story, again) };
      return h(StoryCard, { ...each, ...more, key: id, page: own, again: ownAgain });
    });
    const stories = html`
      <div class="stories">${cards}</div>
      ${!cards.length && empty(t("There are none."))}${pageLinks("inbox", query, own.totals[show])}
    `;
    return html`
      ${corrections.map((each) => correctionNotice(each, again))}
      ${listTabs(view, own)}${remarks(view, own, again)}
      ${loaded.isCurrent || isRefining ? stories : !loaded.error && loading()}
    `;
  }

  const effect = t(
    "This archive's system has no verifier, so tips are not answered automatically.",
  );
  return html`
    ${noVerifier(effect)}
    ${h(Tools, { view, page, again })}${failure(loaded.error)}
    ${page ? list(page) : !loaded.error && loading()}${mergeBar(again)}
  `;
}
