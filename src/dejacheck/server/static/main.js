// Starting the page.

import { h, render } from "preact";
import { Frame } from "./frame.js";
import { isRefusal } from "./lib/api.js";
import { dropOldKept } from "./lib/files.js";
import { useUpdates } from "./lib/hooks.js";
import { preferredLanguage, speak, t } from "./lib/language.js";
import { refresh } from "./lib/session.js";
import { state, update } from "./lib/state.js";
import { html } from "./lib/view.js";
import { button } from "./parts/controls.js";
import { failure } from "./parts/pieces.js";

const POLL_MS = 3000;
const SWEEP_MS = 600_000;
const root = /** @type {HTMLElement} */ (document.getElementById("page"));

function Page() {
  useUpdates();
  return h(Frame, null);
}

/** A failure shows in the header. */
function poll() {
  if (state.archive && !document.hidden) refresh().catch(() => {});
}

const sweep = () => dropOldKept().catch(() => {}); // A browser that stores nothing has none.

async function start() {
  try {
    await speak(preferredLanguage());
    await refresh();
  } catch (error) {
    if (!isRefusal(error, 401)) {
      const retry = button(t("Try again"), start);
      return render(html`<main><h1>dejacheck</h1>${failure(error)}${retry}</main>`, root);
    }
  }
  render(h(Page, null), root);
  addEventListener("popstate", () => update({ dialog: null, toast: "" }));
  addEventListener("click", ({ target }) => {
    const isLink = target instanceof Element && target.closest("main a[href^='#']");
    if (isLink) history.replaceState({ top: scrollY }, "");
  });
  document.addEventListener("visibilitychange", poll);
  setInterval(poll, POLL_MS);
  setInterval(sweep, SWEEP_MS);
}

// Left to itself, a browser leaves the page to show a file that was dropped on it.
for (const type of /** @type {const} */ (["dragover", "drop"])) {
  addEventListener(
    type,
    (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
}
sweep();
start();
