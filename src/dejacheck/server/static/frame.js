// The page around a screen, and which screen the address names.

import { h } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { address, here } from "./lib/address.js";
import { unreachable } from "./lib/api.js";
import { LANGUAGES, language, percent, speak, t } from "./lib/language.js";
import { signOut } from "./lib/session.js";
import { hasAccount, state, toast, token } from "./lib/state.js";
import { html } from "./lib/view.js";
import { readOnly } from "./parts/archive-tabs.js";
import { button, select } from "./parts/controls.js";
import { dotted, tabs } from "./parts/pieces.js";
import * as archive from "./screens/archive.js";
import * as feedback from "./screens/feedback.js";
import * as imports from "./screens/import.js";
import * as inbox from "./screens/inbox.js";
import * as jobs from "./screens/jobs.js";
import * as posts from "./screens/posts.js";
import * as report from "./screens/report.js";
import * as scan from "./screens/scan.js";
import * as search from "./screens/search.js";
import * as signIn from "./screens/sign-in.js";
import * as sources from "./screens/sources.js";
import * as story from "./screens/story.js";
import * as team from "./screens/team.js";
import * as texts from "./screens/texts.js";

/**
 * @typedef {object} ScreenModule
 * @property {() => string} title
 * @property {import("preact").FunctionComponent<{query: Query}>} Screen
 * @property {string} [section] The tab that it belongs to, if that is not its own.
 * @property {boolean} [isForEditors]
 */

const LOADING_MS = 2000;
/** @type {Record<string, ScreenModule>} */
const SCREENS = {
  search,
  posts,
  scan,
  jobs,
  archive,
  import: imports,
  feedback,
  sources,
  inbox,
  story,
  texts,
  report,
  team,
};

/** @param {ArchiveInfo} info @param {string} current */
function sections(info, current) {
  const labels = {
    search: t("Search"),
    ...(info.can_write && { inbox: t("Inbox") }),
    posts: t("File of tips"),
    scan: t("Transcript"),
    ...(info.role !== "guest" && { report: t("Report") }),
    jobs: t("Jobs"),
    archive: t("Archive"),
  };
  const items = Object.entries(labels).map(([name, label]) => ({
    name,
    label,
    href: address(name),
  }));
  return tabs(t("Sections"), items, current, "sections");
}

/** @param {ArchiveInfo} info */
function summary({ fact_checks: count, embedded, can_write, role, name }) {
  const share = percent(Math.floor(100 * embedded) / 100);
  const size = dotted([
    t("{count} fact-checks", { count }),
    embedded < 1 && t("{share} embedded", { share }),
  ]);
  const own = (hasAccount() && name) || t("Team");
  return html`
    <span class="hint">${size}</span>
    ${!can_write && html`<span class="badge">${t("Read-only")}</span>`}
    ${role !== "guest" && html`<a href=${address("team")}>${own}</a>`}
    ${token() && button(t("Sign out"), signOut, "plain")}
  `;
}

/** @param {string} code */
async function chooseLanguage(code) {
  try {
    await speak(code);
    localStorage.language = code;
  } catch {
    toast(unreachable());
  }
}

/** After Back, the screen is scrolled to where it was left, as soon as it is long enough. */
function scrollBack() {
  const [top, { hash }, end] = [Number(history.state?.top ?? 0), location, Date.now() + LOADING_MS];
  (function step() {
    if (location.hash !== hash) return;
    scrollTo(0, top);
    if (scrollY < top - 1 && Date.now() < end) requestAnimationFrame(step);
  })();
}

/** A new screen or page starts at its top. Any other change leaves the focus where it is. */
function useArrival(/** @type {string} */ screen, /** @type {Query} */ query) {
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    const first = main.current?.querySelector("[data-first]") ?? main.current;
    if (first instanceof HTMLElement && !state.dialog) first.focus({ preventScroll: true });
    scrollBack();
  }, [screen, query.offset, query.id, query.job]);
  return main;
}

export function Frame() {
  const { name: asked, query } = here();
  const name = Object.hasOwn(SCREENS, asked) ? asked : "search";
  /** @type {ScreenModule} */
  const screen = state.archive ? SCREENS[name] : signIn;
  const main = useArrival(state.archive ? name : "", query);
  const title = screen.title();
  useLayoutEffect(() => {
    document.title = `${title} · dejacheck`;
  }, [title]);
  const languages = select(Object.entries(LANGUAGES), {
    value: language.code,
    label: t("Language of the page"),
    onChoose: chooseLanguage,
  });
  const isRefused = screen.isForEditors && !state.archive?.can_write;
  const translated = t("A language model translated this page, and no speaker has checked it.");

  return html`
    <header>
      <p class="brand" dir="ltr">deja<b>check</b></p>
      ${state.archive && sections(state.archive, screen.section ?? name)}
      <div id="summary" class="quiet">
        ${state.archive && summary(state.archive)}${languages}
      </div>
      <p id="offline" role="status">${state.isOffline ? unreachable() : null}</p>
    </header>
    <main ref=${main} tabIndex="-1">
      <h1>${title}</h1>
      ${isRefused ? readOnly() : h(screen.Screen, { query })}
    </main>
    <footer class="quiet">
      ${t("A match means that the same claim was checked, never that the post is false.")}${" "}
      ${language.code !== "en" && translated} <a href="docs">API</a>
    </footer>
    ${state.dialog}
    <p id="toast" role="status">${state.toast || null}</p>
  `;
}
