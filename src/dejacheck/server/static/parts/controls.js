// Buttons, fields and forms.

import { h } from "preact";
import { useRef, useState } from "preact/hooks";
import { messageOf } from "../lib/api.js";
import { t } from "../lib/language.js";
import { toast } from "../lib/state.js";
import { html } from "../lib/view.js";

/** @param {{label: string, action: () => unknown, look: string}} props */
function Button({ label, action, look }) {
  const [isBusy, setBusy] = useState(false);
  async function onClick() {
    if (isBusy) return;
    setBusy(true);
    try {
      await action();
    } catch (error) {
      toast(messageOf(error));
    }
    setBusy(false);
  }
  return html`
    <button type="button" class=${look} aria-busy=${isBusy} onClick=${onClick}>${label}</button>
  `;
}

/**
 * A click does nothing while the one before is at work, and a failure is shown.
 * @param {string} label @param {() => unknown} action @param {"" | "primary" | "plain"} [look]
 */
export const button = (label, action, look = "") => h(Button, { label, action, look });

/** @param {string} label @param {View} control */
export const field = (label, control) => html`<label><span>${label}</span>${control}</label>`;

/** A listener that gets the field's value. @param {(value: string) => unknown} take */
export const withValue = (take) => (/** @type {{currentTarget: HTMLInputElement}} */ event) =>
  take(event.currentTarget.value);

/**
 * With no `onChoose`, `value` is only what it starts with, and its form reads it by its `name`.
 * @param {Choice[]} choices
 * @param {object} own
 * @param {string} [own.value]
 * @param {string} [own.name]
 * @param {string} [own.label]
 * @param {(value: string) => unknown} [own.onChoose]
 */
export function select(choices, { value = "", name, label, onChoose }) {
  const control = onChoose ? { value, onChange: withValue(onChoose) } : {};
  const options = choices.map(
    ([each, text]) =>
      html`<option key=${each} value=${each} selected=${each === value}>${text}</option>`,
  );
  return html`<select name=${name} aria-label=${label} ...${control}>${options}</select>`;
}

/**
 * A browser reports a date at each digit of its year, and reports none while a part is empty. So
 * `onChoose` gets only whole dates, and no date once the emptied field is left.
 * @param {{value?: string, name?: string, onChoose: (value: string) => void}} props
 */
export function DateInput({ value = "", name, onChoose }) {
  const [typed, setTyped] = useState(/** @type {{over: string, text: string} | null} */ (null));
  /** @param {{currentTarget: HTMLInputElement}} event */
  function onInput({ currentTarget: input }) {
    const isWhole = /^[1-9]\d{3}-/.test(input.value);
    const isEmptied = !input.value && !input.validity.badInput;
    setTyped({ over: value, text: input.value });
    if ((isWhole || isEmptied) && input.value !== value) onChoose(input.value);
  }
  /** @param {{currentTarget: HTMLInputElement}} event */
  function onBlur({ currentTarget: input }) {
    setTyped(null);
    if (!input.value && value) onChoose("");
  }
  const shown = typed?.over === value ? typed.text : value;
  return html`
    <input type="date" name=${name} min="1000-01-01" max="9999-12-31" value=${shown}
      onInput=${onInput} onBlur=${onBlur} />
  `;
}

/**
 * A browser labels its own file button, in its own language.
 * @param {string} label
 * @param {(files: File[]) => void} take
 * @param {{accept?: string, multiple?: boolean}} [options]
 */
export function fileButton(label, take, options) {
  /** @param {{currentTarget: HTMLInputElement}} event */
  function onChange({ currentTarget: input }) {
    const files = [...(input.files ?? [])];
    input.value = "";
    if (files.length) take(files);
  }
  return html`
    <label class="button">
      ${label}<input type="file" class="unseen" ...${options} onChange=${onChange} />
    </label>
  `;
}

/** What is wrong with a field, in the page's words. @param {HTMLInputElement} input */
function faultOf({ labels, type, validity, minLength }) {
  const label = labels?.[0]?.querySelector("span")?.textContent ?? "";
  if (type === "radio") return t("Choose one first.");
  if (type === "date") return t("“{label}” needs a whole date.", { label });
  if (type === "number") return t("“{label}” needs a whole number, from 0.", { label });
  if (validity.valueMissing) return t("“{label}” cannot be empty.", { label });
  if (validity.tooShort) return t("It needs {count} characters or more.", { count: minLength });
  return t("“{label}” cannot be used as it is.", { label });
}

/**
 * For a form whose `submit` may fail. Spread `props` on the form, and show `problem` in it.
 * @param {(values: Record<string, string>) => unknown} submit
 */
export function useForm(submit) {
  const [problem, setProblem] = useState("");
  const [isBusy, setBusy] = useState(false);
  const isAtWork = useRef(false);

  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  async function onSubmit(event) {
    event.preventDefault();
    const form = event.currentTarget;
    const invalid = form.querySelector(":is(input, textarea, select):invalid");
    if (invalid instanceof HTMLElement) {
      invalid.focus();
      return setProblem(faultOf(/** @type {HTMLInputElement} */ (invalid)));
    }
    if (isAtWork.current) return;
    isAtWork.current = true;
    setBusy(true);
    setProblem("");
    try {
      await submit(/** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form))));
    } catch (error) {
      setProblem(messageOf(error));
    }
    isAtWork.current = false;
    setBusy(false);
  }

  return {
    props: { onSubmit, noValidate: true },
    problem: problem && html`<p class="problem" role="alert">${problem}</p>`,
    isBusy,
  };
}

/** @param {string} text @param {string} message */
export async function copy(text, message) {
  // A page on plain http has no clipboard.
  if (!navigator.clipboard) return void prompt(t("Copy this:"), text);
  await navigator.clipboard.writeText(text);
  toast(message);
}
