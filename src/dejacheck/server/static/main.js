// Starting the page, and drawing the screen that the address names.

import { api, refresh, signOut } from "./lib/api.js";
import { $, button, count, el, failure, fill, toast } from "./lib/dom.js";
import { go, here, on, state } from "./lib/state.js";
import * as archive from "./screens/archive.js";
import * as batch from "./screens/batch.js";
import * as cluster from "./screens/cluster.js";
import * as feedback from "./screens/feedback.js";
import * as imports from "./screens/import.js";
import * as inbox from "./screens/inbox.js";
import * as jobs from "./screens/jobs.js";
import * as report from "./screens/report.js";
import * as scan from "./screens/scan.js";
import * as search from "./screens/search.js";
import * as signIn from "./screens/sign-in.js";
import * as sources from "./screens/sources.js";
import * as story from "./screens/story.js";
import * as team from "./screens/team.js";
import * as texts from "./screens/texts.js";
import * as tips from "./screens/tips.js";

// A screen exports its `title`, and `show(query, signal)`, which gives its elements. The signal
// fires when the screen is left, and ends its requests and listeners. `section` names its tab.
const SCREENS = { search, batch, scan, cluster, jobs, archive, import: imports, feedback, inbox, story, tips, texts, sources, report, team };
const POLL_MS = 3000;
let visit = new AbortController();

function draw() {
  visit.abort();
  visit = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const { name: asked, query } = here();
  const name = Object.hasOwn(SCREENS, asked) ? asked : "search";
  const screen = state.archive ? SCREENS[name] : signIn;
  document.title = `${screen.title} · dejacheck`;
  $("nav").hidden = !state.archive;
  for (const link of $("nav").children) link.ariaCurrent = link.hash === `#${screen.section ?? name}` ? "page" : null;
  $("nav [href='#inbox']").hidden = !state.archive?.can_write;
  $("nav [href='#report']").hidden = state.archive?.role === "guest";
  fill($("main"), el("h1", {}, screen.title), screen.show(query, visit.signal));
  ($("main [autofocus]") ?? $("main")).focus({ preventScroll: true });
  scrollTo(0, 0);
}

function summarise() {
  const { archive } = state;
  async function leave() {
    if (!state.typedToken) await api("sessions/current", { method: "DELETE" }).catch(() => {}); // Offline, it expires by itself.
    signOut();
    go("search", {}, { replace: true });
  }
  fill($("#summary"), archive && [
    el("span", {}, count(archive.fact_checks, "fact-check"), archive.embedded < 1 && ` · ${Math.floor(100 * archive.embedded)}% embedded`),
    state.offline && el("span", { className: "badge problem" }, "Offline"),
    !archive.can_write && el("span", { className: "badge" }, "Read-only"),
    archive.role !== "guest" && el("a", { href: "#team" }, state.session && !state.typedToken && archive.name ? archive.name : "Team"),
    state.token && button("Sign out", leave, "plain"),
  ]);
}

async function start() {
  try {
    await refresh();
  } catch (error) {
    if (error.status !== 401) return fill($("main"), el("h1", {}, "dejacheck"), failure(error), button("Try again", start));
  }
  on("address", draw);
  addEventListener("popstate", draw);
  draw();
  // A failed poll shows as "Offline" in the header.
  const poll = () => state.archive && !document.hidden && refresh().catch(() => {});
  setInterval(poll, POLL_MS);
  document.addEventListener("visibilitychange", poll);
}

on("summary", summarise);
on("expired", () => toast("The server now needs you to sign in."));
// Left to itself, a browser leaves the page to show a file that was dropped on it.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
start();
