// Buttons, fields and forms.

import { h } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../lib/api.js";
import { t } from "../lib/language.js";
import { toast } from "../lib/state.js";
import { html } from "../lib/view.js";

/** @param {{label: string, action: () => unknown, look: string}} props */
function Button({ label, action, look }) {
  const [isBusy, setBusy] = useState(false);
  /** The second half of a double click may be on a button that has only just come there. */
  async function onClick(/** @type {MouseEvent} */ event) {
    if (isBusy || event.detail > 1) return;
    setBusy(true);
    toast(""); // An earlier one would seem to be about this.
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

const DATE_PAUSE_MS = 600;

/**
 * A browser reports a date at each digit, and reports none while a part is empty. So `onChoose`
 * gets only a whole date, after a pause, and no date once an emptied field is left.
 * @param {{value?: string, onChoose: (value: string) => void}} props
 */
export function DateInput({ value = "", onChoose }) {
  const [typed, setTyped] = useState(value);
  const now = useRef({ onChoose, timer: 0 });
  now.current.onChoose = onChoose;
  useLayoutEffect(() => {
    setTyped(value);
    return () => clearTimeout(now.current.timer);
  }, [value]);
  /** @param {string} date */
  const isWhole = (date) => /^[1-9]\d{3}-/.test(date);

  /** @param {{currentTarget: HTMLInputElement}} event */
  function onInput({ currentTarget: { value: date, validity } }) {
    setTyped(date);
    clearTimeout(now.current.timer);
    if (date !== value && (isWhole(date) || !(date || validity.badInput))) {
      now.current.timer = setTimeout(() => now.current.onChoose(date), DATE_PAUSE_MS);
    }
  }
  function onBlur() {
    clearTimeout(now.current.timer);
    if (typed && !isWhole(typed)) setTyped(value);
    else if (typed !== value) onChoose(typed);
  }
  return html`
    <input type="date" min="1000-01-01" max="9999-12-31" value=${typed} ...${{ onInput, onBlur }} />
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

  /** @param {{target: HTMLInputElement}} event */
  const onChange = ({ target }) => target.type === "radio" && setProblem("");

  return {
    props: { onSubmit, onChange, noValidate: true },
    problem: problem && html`<p class="problem" role="alert">${problem}</p>`,
    isBusy,
  };
}

/** For a form in whose box Enter starts a new line. */
export function submitOnCtrlEnter(
  /** @type {KeyboardEvent & {currentTarget: HTMLFormElement}} */ event,
) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

/** @param {string} text @param {string} message */
export async function copy(text, message) {
  // A page on plain http has no clipboard.
  if (!navigator.clipboard) return void prompt(t("Copy this:"), text);
  await navigator.clipboard.writeText(text);
  toast(message);
}
