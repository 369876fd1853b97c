// A box that finds a list's items by their words.

import { here } from "../lib/address.js";
import { draft } from "../lib/drafts.js";
import { t } from "../lib/language.js";
import { html } from "../lib/view.js";
import { withValue } from "./controls.js";

/**
 * @param {{label: string, words?: string, onFind: (words: string) => void, children?: View}} props
 */
export function Finder({ label, words = "", onFind, children }) {
  const [typed, setTyped] = draft(`find ${here().name} ${words}`, words);
  /** @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    setTyped(undefined);
    onFind(typed.trim());
  }
  return html`
    <form class="row finder" role="search" onSubmit=${onSubmit}>
      <input type="search" class="grow" dir=${typed ? "auto" : null} aria-label=${label}
        placeholder=${label} value=${typed} onInput=${withValue(setTyped)} />
      <button>${t("Find")}</button>${children}
    </form>
  `;
}
