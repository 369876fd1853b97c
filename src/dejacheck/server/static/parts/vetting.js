// What an editor must decide before it can reach the public: doubtful pages, and open feeds' sites.

import { api } from "../lib/api.js";
import { draft } from "../lib/drafts.js";
import { t } from "../lib/language.js";
import { sentence } from "../lib/sentences.js";
import { html } from "../lib/view.js";
import { button, field, useForm, withValue } from "./controls.js";
import { ask } from "./dialog.js";
import { counted, quiet } from "./pieces.js";

const EXAMPLE = "example.org";

/** @param {WaitingPage[]} pages @param {boolean} accept @param {Again} again */
const decide = (pages, accept, again) =>
  api("sources/waiting", { json: { ids: pages.map((page) => page.id), accept } }).finally(again);

/** @param {WaitingPage[]} pages @param {boolean} accept @param {Again} again */
function decideAll(pages, accept, again) {
  const label = accept ? t("Store all that are shown") : t("Leave out all that are shown");
  ask(
    { title: counted(label, pages.length), label, submit: () => decide(pages, accept, again) },
    html`<ul>${pages.map((page) => html`<li dir="auto">${page.title || page.url}</li>`)}</ul>`,
  );
}

/**
 * Its buttons ask first, since the next card moves up under the pointer.
 * @param {WaitingPage} page @param {Again} again
 */
function waitingCard(page, again) {
  /** @param {string} label @param {boolean} accept */
  const choice = (label, accept) =>
    button(label, () =>
      ask(
        { title: label, label, submit: () => decide([page], accept, again) },
        html`<p dir="auto">${page.title || page.url}</p>`,
      ),
    );
  return html`
    <article class="card" key=${page.id}>
      <p dir="auto"><b>${page.title}</b></p>
      <p><a href=${page.url} target="_blank" rel="noopener noreferrer" dir="ltr">${page.url}</a></p>
      <p dir="auto">${page.text}</p>
      ${quiet(sentence(page.doubt))}
      <div class="row">
        ${choice(t("Store as a fact-check"), true)}${choice(t("Leave it out"), false)}
      </div>
    </article>
  `;
}

/** @param {WaitingPage[]} pages @param {number} total @param {Again} again */
export function waitingPages(pages, total, again) {
  const hint = t("They may not be fact-checks, so they are not searched or sent until you decide.");
  const forAll = html`
    <div class="row">
      ${button(t("Store all that are shown"), () => decideAll(pages, true, again))}
      ${button(t("Leave out all that are shown"), () => decideAll(pages, false, again))}
    </div>
  `;
  return html`
    <section>
      <h2>${counted(t("Pages to look at"), total)}</h2>
      ${quiet(hint)}${pages.length > 1 && forAll}
      ${pages.map((page) => waitingCard(page, again))}
    </section>
  `;
}

/** @param {{sites: string[], again: Again}} props */
export function TrustedSites({ sites, again }) {
  const [typed, setTyped] = draft("trusted site", "");
  /** @param {string} site @param {boolean} trusted */
  const set = (site, trusted) => api("sources/trust", { json: { site, trusted } }).then(again);
  const form = useForm(async () => {
    await set(typed, true);
    setTyped(undefined);
  });
  const hint = t(
    "Anyone can publish to Data Commons. Bots offer its fact-checks only from the sites listed here.",
  );
  const input = html`
    <input dir="ltr" required placeholder=${EXAMPLE}
      value=${typed} onInput=${withValue(setTyped)} />
  `;
  /** @param {string} site */
  const row = (site) => html`
    <li class="row" key=${site}>
      <bdi>${site}</bdi>${button(t("Stop trusting"), () => set(site, false), "plain")}
    </li>
  `;
  return html`
    <form class="panel" ...${form.props}>
      <h2>${t("Trusted publishers")}</h2>
      ${quiet(hint)}
      <ul>${sites.map(row)}</ul>
      ${field(t("A publisher's site"), input)}${form.problem}
      <div class="row"><button aria-busy=${form.isBusy}>${t("Trust")}</button></div>
    </form>
  `;
}
