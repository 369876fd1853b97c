// A form in a dialog. It belongs to the page and not to a list, so no change of a list closes it.

import { h } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useUpdates } from "../lib/hooks.js";
import { t } from "../lib/language.js";
import { state, update } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button, useForm } from "./controls.js";

/**
 * @typedef {object} DialogProps
 * @property {string} title
 * @property {(values: Record<string, string>) => unknown} submit It closes once this succeeds.
 * @property {string} [label] Of the button that submits it.
 * @property {View} [extra] Further buttons.
 * @property {View} [children]
 */

/** @param {View} dialog */
export const open = (dialog) => update({ dialog });

/** @param {DialogProps} props */
export function Dialog({ title, submit, label = t("Save"), extra, children }) {
  useUpdates();
  const node = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const own = useRef(state.dialog);
  const card = useRef(document.activeElement?.closest("[data-story]"));

  function close() {
    node.current?.close(); // It gives the focus back to where it came from.
    const isLost = !document.activeElement?.closest("main, header");
    if (isLost && card.current instanceof HTMLElement) card.current.focus({ preventScroll: true });
    if (state.dialog === own.current) open(null);
  }
  const form = useForm(async (values) => {
    await submit(values);
    close();
  });

  // While its editor signs in again, it waits out of sight with all that they have typed.
  const isSignedIn = Boolean(state.archive);
  const focused = useRef(/** @type {Element | null} */ (null));
  useLayoutEffect(() => {
    if (isSignedIn) {
      node.current?.showModal();
      if (focused.current instanceof HTMLElement) focused.current.focus();
    } else {
      focused.current = document.activeElement;
      node.current?.close();
    }
  }, [isSignedIn]);
  const onClose = () => state.archive && !node.current?.open && close();

  return html`
    <dialog ref=${node} aria-label=${title} onClose=${onClose}>
      <form ...${form.props}>
        <h2>${title}</h2>
        <div class="content">${children}</div>
        <div class="actions">
          ${form.problem}
          <div class="row">
            <button class="primary" aria-busy=${form.isBusy}>${label}</button>
            ${button(t("Cancel"), close)}${extra}
          </div>
        </div>
      </form>
    </dialog>
  `;
}

let opened = 0;

/**
 * For a dialog whose fields keep their own values.
 * @param {DialogProps} props
 * @param {View} fields
 */
export const ask = (props, fields) => open(h(Dialog, { ...props, key: ++opened }, fields));
