// The stories that tips form, with those that need an editor first.

import { api, request } from "../lib/api.js";
import { ask, button, count, el, field, form, keepFresh, languageName, number, p, row, save, select, toast } from "../lib/dom.js";
import { address, go, state } from "../lib/state.js";
import { readOnly } from "../parts/archive-tabs.js";
import { offsetOf, PAGE, pageLinks } from "../parts/paging.js";
import { STATUSES, storyCard } from "../parts/story.js";

export const title = "The inbox";
const LISTS = { answerable: "Now answerable", flagged: "Flagged", ...STATUSES };
const FILTERS = ["channel", "language", "since", "until"];

async function settings() {
  const now = await api("inbox/settings");
  ask("Inbox settings", [
    field("Days that a tip is kept (0 is for ever)", el("input", { name: "days", type: "number", min: 0, required: true, value: now.keep_days })),
    field("When a bot's tip matches", select({ name: "approve", value: now.approve_replies ? "yes" : "" }, [["", "Reply at once"], ["yes", "Wait for an editor"]])),
  ], ({ days, approve }) => api("inbox/settings", { method: "PATCH", json: { keep_days: Number(days), approve_replies: Boolean(approve) } }));
}

export function show(query, signal) {
  if (!state.archive.can_write) return readOnly();
  const shown = Object.hasOwn(LISTS, query.show) ? query.show : "unanswered";
  const filters = Object.fromEntries(FILTERS.map((name) => [name, query[name]]));
  const view = { ...filters, show: shown, order: query.order };
  const isFiltered = Object.values(filters).some(Boolean);
  const out = el("div");

  async function merge() {
    const stories = [...out.querySelectorAll("input:checked")].map((box) => Number(box.value));
    if (stories.length < 2) throw new Error("Tick two stories or more first.");
    await api("inbox/merge", { method: "POST", json: { stories } });
    await again();
  }
  const forget = () => ask("Forget a sender", [
    field("Their phone number, with its country code, or address", el("input", { name: "sender", required: true, autocomplete: "off" })),
    p("quiet", "All their tips are erased from every file of the archive. This cannot be undone."),
  ], async ({ sender }) => {
    toast(`${count((await api("inbox/forget", { method: "POST", json: { senders: [sender] } })).erased, "tip")} erased.`);
    await again();
  }, { label: "Erase" });

  function controls(page) {
    const choices = (name, values, label = (value) => value) =>
      select({ name, value: query[name] ?? "" }, [["", "Any"], ...[...new Set([...values, query[name]])].filter(Boolean).map((value) => [value, label(value)])]);
    const whole = form({ className: "fields", onchange: () => whole.requestSubmit() }, (values) => go("inbox", { ...values, show: shown }),
      field("First", select({ name: "order", value: query.order ?? "" }, [["", "Largest"], ["growth", "Fastest growing"], ["newest", "Newest"]])),
      field("Channel", choices("channel", page.channels)), field("Language", choices("language", page.languages, languageName)),
      field("From", el("input", { name: "since", type: "date", value: query.since ?? "" })), field("Until", el("input", { name: "until", type: "date", value: query.until ?? "" })));
    return whole;
  }

  function draw([page, templates]) {
    if (!page.totals.all && !isFiltered) {
      return el("div", { className: "panel welcome" }, el("h2", {}, "No tips yet"),
        p("", "Tips about one claim form a story. When a fact-check for it arrives, the story shows here with its reply."));
    }
    const tab = ([name, label]) => (name in STATUSES || page.totals[name] > 0 || name === shown) &&
      el("a", { href: address("inbox", { ...view, show: name }), ariaCurrent: name === shown ? "page" : null, className: name in STATUSES ? "" : "urgent" }, `${label} (${number(page.totals[name])})`);
    const tick = (story) => el("input", { type: "checkbox", value: story.id, ariaLabel: "Tick to merge" });
    return [
      el("nav", { className: "tabs", ariaLabel: "Stories" }, Object.entries(LISTS).map(tab)),
      controls(page),
      isFiltered && p("quiet", "Only the tips that pass the filters are counted. ", el("a", { href: address("inbox", { show: shown }) }, "Clear")),
      page.waiting > 0 && p("quiet", `${count(page.waiting, "new tip")} still to be grouped and looked up.`),
      page.stories.length ? page.stories.map((story) => storyCard(story, { page, templates, again, extra: tick(story) })) : p("empty", "There are none."),
      pageLinks("inbox", query, page.totals[shown]),
    ];
  }

  const load = (own) => Promise.all([api("inbox/stories", { query: { ...view, offset: offsetOf(query), limit: PAGE }, signal: own }), api("templates", { signal: own })]);
  const again = keepFresh(out, load, draw, signal);
  return [
    row(el("a", { className: "button primary", href: address("tips") }, "Add tips"), button("Merge ticked", merge),
      button("Export", async () => save(await (await request("inbox/export", { query: view })).blob(), `${shown} stories.xlsx`)),
      button("Settings", settings, "plain"), button("Forget a sender", forget, "plain")),
    out,
  ];
}
