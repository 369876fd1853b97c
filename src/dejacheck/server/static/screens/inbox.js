// The stories that tips form, with those that need an editor first.

import { api, request } from "../lib/api.js";
import { ask, button, count, el, field, form, keepFresh, languageName, number, p, row, save, select, toast } from "../lib/dom.js";
import { address, go, state } from "../lib/state.js";
import { noVerifier, readOnly } from "../parts/archive-tabs.js";
import { releaseHeld } from "../parts/confirming.js";
import { erase } from "../parts/erasing.js";
import { offsetOf, PAGE, pageLinks } from "../parts/paging.js";
import { recordBody } from "../parts/record.js";
import { STATUSES, storyCard } from "../parts/story.js";
import { correctionNotices } from "../parts/writing.js";

export const title = "The inbox";
const LISTS = { awaiting: "Awaiting a reply", answerable: "Now answerable", flagged: "Flagged", held: "Held replies", failed: "Failed replies", unread: "Unread", ...STATUSES };
const TIP_FILTERS = ["channel", "language", "since", "until"];
const STORY_FILTERS = ["words", "tag", "assignee"];

async function settings() {
  const now = await api("inbox/settings");
  ask("Inbox settings", [
    field("Days that a tip is kept (0 is for ever)", el("input", { name: "days", type: "number", min: 0, required: true, value: now.keep_days })),
    field("When a bot's tip matches", select({ name: "approve", value: now.approve_replies ? "yes" : "" }, [["yes", "Wait for an editor"], ["", "Reply at once, unread"]])),
    p("quiet", "A post that differs from a checked claim in one word can match it. With replies at once, its sender gets the wrong verdict."),
    field("Until an editor confirms", select({ name: "offer", value: now.offer_choices ? "yes" : "" }, [["yes", "Ask the sender: is it one of these?"], ["", "Only acknowledge the tip"]])),
    field("The bots' language, where a sender's is not known", el("input", { name: "language", value: now.language, placeholder: "such as pt; empty is to guess" })),
  ], ({ days, approve, offer, language }) => {
    const chosen = Object.entries({ keep_days: Number(days), approve_replies: Boolean(approve), offer_choices: Boolean(offer), language: language.trim() });
    return api("inbox/settings", { method: "PATCH", json: Object.fromEntries(chosen.filter(([name, value]) => value !== now[name])) });
  });
}

/** If the stories do not share one confirmed fact-check, the editor says which stays. */
async function mergeStories(stories, again) {
  if (stories.length < 2) throw new Error("Tick two stories or more first.");
  async function merge(chosen) {
    await api("inbox/merge", { method: "POST", json: { stories: stories.map((story) => story.id), ...chosen } }).finally(again);
    toast("They are merged. The story has a button to undo that.");
  }
  const answers = new Map(stories.map((story) => (story.confirmed ? [story.fact_check_id, story.fact_check] : ["", null])));
  if (answers.size === 1) return merge();
  const choice = (value, ...label) => el("label", { className: "copy choice" }, el("input", { type: "radio", name: "answer", value, required: true }), el("div", {}, label));
  ask("Which answer does the merged story have?", [
    p("", "These stories do not share one confirmed fact-check. Merging sends no reply."),
    [...answers].map(([id, record]) => record && choice(id, recordBody(record))),
    choice("", "None, until an editor confirms one"),
  ], merge, { label: "Merge" });
}

export function show(query, signal) {
  if (!state.archive.can_write) return readOnly();
  const isSearch = STORY_FILTERS.some((name) => query[name]);
  const lists = { ...(isSearch && { all: "All that fit" }), ...LISTS };
  const shown = Object.hasOwn(lists, query.show) ? query.show : isSearch ? "all" : "unanswered";
  const filters = Object.fromEntries([...TIP_FILTERS, ...STORY_FILTERS].map((name) => [name, query[name]]));
  const view = { ...filters, show: shown, order: query.order };
  const isFiltered = Object.values(filters).some(Boolean);
  const out = el("div");
  let listed = [];

  const ticked = () => [...out.querySelectorAll("input:checked")].map((box) => listed.find((story) => story.id === Number(box.value)));
  const merge = () => mergeStories(ticked(), again);
  const forget = () => ask("Forget a sender", [
    field("Their phone number, e-mail address or name in a chat", el("input", { name: "sender", required: true, autocomplete: "off" })),
    p("quiet", "All their tips are erased from every file of the archive. This cannot be undone."),
  ], async ({ sender }) => {
    await erase({ senders: [sender] });
    await again();
  }, { label: "Erase" });

  function controls(page) {
    const choices = (name, values, label = (value) => value) =>
      select({ name, value: query[name] ?? "" }, [["", "Any"], ...[...new Set([...values, query[name]])].filter(Boolean).map((value) => [value, label(value)])]);
    const whole = form({ className: "fields", onchange: () => whole.requestSubmit() }, (values) =>
      go("inbox", { ...values, words: query.words, show: ["tag", "assignee"].some((name) => values[name] && values[name] !== query[name]) ? "all" : shown }),
      field("First", select({ name: "order", value: query.order ?? "" }, [["", "Largest"], ["growth", "Fastest growing"], ["newest", "Newest"]])),
      field("Channel", choices("channel", page.channels)), field("Language", choices("language", page.languages, languageName)),
      (page.assignees.length > 0 || query.assignee) && field("Assigned to", choices("assignee", page.assignees)), (page.tags.length > 0 || query.tag) && field("Tag", choices("tag", page.tags)),
      field("From", el("input", { name: "since", type: "date", value: query.since ?? "" })), field("Until", el("input", { name: "until", type: "date", value: query.until ?? "" })));
    return whole;
  }

  function draw([page, templates, { corrections }]) {
    listed = page.stories;
    if (!page.totals.all && !isFiltered) {
      return el("div", { className: "panel welcome" }, el("h2", {}, "No tips yet"),
        p("", "Tips about one claim form a story. When a fact-check for it arrives, the story shows here with its reply."));
    }
    const tab = ([name, label]) => (name in STATUSES || name === "all" || page.totals[name] > 0 || name === shown) &&
      el("a", { href: address("inbox", { ...view, show: name }), ariaCurrent: name === shown ? "page" : null, className: name in STATUSES || name === "all" ? "" : "urgent" }, `${label} (${number(page.totals[name])})`);
    const tick = (story) => el("input", { type: "checkbox", value: story.id, ariaLabel: "Tick to merge" });
    return [
      correctionNotices(corrections, again),
      el("nav", { className: "tabs", ariaLabel: "Stories" }, Object.entries(lists).map(tab)),
      page.held > 0 && p("warning", `Replies held: ${number(page.held)}. This inbox may be a copy, whose original may have sent them. `, button("Send them all", () => releaseHeld(page.held, again), "plain")),
      controls(page),
      isFiltered && p("quiet", TIP_FILTERS.some((name) => query[name]) ? "Only the tips that pass the filters are counted. " : "Only the stories that fit are counted. ", el("a", { href: address("inbox", { show: shown }) }, "Clear")),
      page.waiting > 0 && p("quiet", `${count(page.waiting, "new tip")} still to be grouped and looked up.`),
      page.stories.length ? page.stories.map((story) => storyCard(story, { page, templates, again, extra: tick(story) })) : p("empty", "There are none."),
      pageLinks("inbox", query, page.totals[shown]),
    ];
  }

  const load = (own) => Promise.all([api("inbox/stories", { query: { ...view, offset: offsetOf(query), limit: PAGE }, signal: own }), api("templates", { signal: own }), api("inbox/corrections", { signal: own })]);
  const again = keepFresh(out, load, draw, signal);
  return [
    noVerifier("tips are not answered automatically, and only editors answer them"),
    row(el("a", { className: "button primary", href: address("tips") }, "Add tips"), button("Merge ticked", merge),
      button("Export", async () => save(await (await request("inbox/export", { query: view })).blob(), `${shown} stories.xlsx`)),
      state.archive.role === "admin" && button("Settings", settings, "plain"), button("What the bots say", () => go("texts"), "plain"), button("Forget a sender", forget, "plain")),
    form({ className: "row", role: "search" }, ({ words }) => go("inbox", { ...view, words: words.trim(), show: "" }),
      el("input", { name: "words", type: "search", className: "grow", dir: "auto", value: query.words ?? "", ariaLabel: "Find stories by their words", placeholder: "Words of a tip, a name or a note", autofocus: Boolean(query.words) }),
      el("button", {}, "Find")),
    out,
  ];
}
