// The links that fresh fact-checks come from.

import { api } from "../lib/api.js";
import { button, card, el, failure, field, fill, form, keepFresh, live, moment, number, p, row } from "../lib/dom.js";
import { state } from "../lib/state.js";
import { archiveTabs, readOnly } from "../parts/archive-tabs.js";

export const title = "Sources";
export const section = "archive";
const KINDS = { feed: "RSS or Atom feed", sitemap: "Sitemap", wordpress: "WordPress", page: "Page", file: "File" };

function outcome({ refreshing, time, changes }) {
  if (refreshing || !time) return refreshing ? "Being read…" : "Not read yet.";
  const counts = Object.entries(changes).filter(([, value]) => value).map(([name, value]) => `${number(value)} ${name}`);
  return `Read on ${moment(1000 * time)}: ${counts.join(", ") || "nothing new"}.`;
}

export function show(query, signal) {
  if (!state.archive.can_write) return readOnly();
  const out = el("div");
  const problem = live();
  const sourceCard = (source) =>
    card(p("", el("b", {}, el("bdi", {}, source.url))),
      p("quiet", [KINDS[source.kind], source.only && `only links with ${source.only}`].filter(Boolean).join(" · ")),
      source.error && !source.refreshing ? p("problem", `Failed on ${moment(1000 * source.time)}: ${source.error}. Nothing was withdrawn.`) : p("", outcome(source)),
      source.problems.length > 0 && el("details", {}, el("summary", {}, "Warnings"), source.problems.map((text) => p("warning", text))),
      row(button("Remove", () => api(`sources/${source.id}`, { method: "DELETE" }).then(again))));
  const again = keepFresh(out, (own) => api("sources", { signal: own }), ({ sources, refresh_minutes: minutes }) =>
    sources.length ? [p("quiet", minutes ? `They are read every ${minutes} minutes.` : "They are read only when you ask."), sources.map(sourceCard)] : p("empty", "There are no sources."), signal, 1000);

  const add = (json) => api("sources", { method: "POST", json }).then(() => (whole.reset(), fill(problem), again()), (error) => fill(problem, failure(error)));
  const whole = form({ className: "panel" }, add,
    field("A link to a feed, a sitemap, a WordPress site, a file or Google's Fact Check API", el("input", { name: "url", type: "url", required: true })),
    field("Only pages whose link has this text (optional)", el("input", { name: "only", placeholder: "/fact-check/" })),
    el("label", { className: "choice" }, el("input", { type: "checkbox", name: "pictures", value: "true" }), "Fetch the pictures that claims came with"),
    row(el("button", { className: "primary" }, "Add source"), button("Refresh all now", () => api("sources/refresh", { method: "POST" }).then(again))), problem);
  return [archiveTabs("sources"), whole, out];
}
