// Editing the reply templates. Nothing is stored before Save.

import { h } from "preact";
import { useRef, useState } from "preact/hooks";
import { api, isRefusal, refusal } from "../lib/api.js";
import { languageChoices, t } from "../lib/language.js";
import { refresh } from "../lib/session.js";
import { state, toast } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button, field, select, withValue } from "./controls.js";
import { Dialog, open } from "./dialog.js";
import { quiet } from "./pieces.js";

const ANOTHER = "";
const FIELDS = "{claim}, {rating}, {publisher}, {date}, {url}";

/**
 * @param {{first: string, builtIn: Record<string, string>, onSaved: (code: string) => void}} props
 */
function TemplateForm({ first, builtIn, onSaved }) {
  const seen = useRef({ ...state.templates });
  const [chosen, setChosen] = useState(first);
  const [typed, setTyped] = useState(/** @type {Record<string, string>} */ ({}));
  /** @param {string} text */
  const type = (text) => setTyped({ ...typed, [chosen]: text });

  /** @param {string} code @param {string} text */
  async function store(code, text) {
    const path = `templates/${encodeURIComponent(code)}`;
    const previous = seen.current[code] ?? "";
    if (text === previous) return;
    try {
      if (text === builtIn[code]) await api(path, { method: "DELETE", query: { previous } });
      else await api(path, { method: "PUT", json: { text, previous } });
      seen.current[code] = text;
    } catch (error) {
      if (!isRefusal(error, 409)) throw error;
      seen.current[code] = (await api("templates"))[code];
      throw refusal(`${error.message}\n${t("Save again to replace that.")}`);
    }
  }

  /** Each language that was changed is saved, and not only the one that is shown. */
  async function submit(/** @type {Record<string, string>} */ { code }) {
    const { [ANOTHER]: own, ...known } = typed;
    for (const [each, text] of Object.entries(known)) await store(each, text);
    if (code) await store(code.trim(), own ?? seen.current.en);
    await refresh();
    onSaved(chosen || code.trim());
    toast(t("The template is saved."));
  }

  /** @type {Choice[]} */
  const choices = [...languageChoices(Object.keys(seen.current)), [ANOTHER, t("Another language")]];
  const code = html`<input name="code" required pattern=" *[A-Za-z\\-]+ *" />`;
  const text = typed[chosen] ?? seen.current[chosen] ?? seen.current.en;
  const reset = () => type(builtIn[chosen] ?? builtIn.en);
  const box = html`<textarea rows="4" dir="auto" value=${text} onInput=${withValue(type)} />`;
  const rule = t(
    "A sentence with an empty field is left out. A claim is quoted only with its rating.",
  );
  return h(
    Dialog,
    {
      title: t("Reply template"),
      submit,
      extra: button(t("Reset to the built-in one"), reset, "plain"),
    },
    html`
      <div class="fields">
        ${field(t("Language"), select(choices, { value: chosen, onChoose: setChosen }))}
        ${chosen === ANOTHER && field(t("Its code, such as sw"), code)}
      </div>
      ${field(t("Template"), box)}
      ${quiet(t("It can use these fields: {fields}.", { fields: FIELDS }))}
      ${quiet(rule)}
    `,
  );
}

/** @param {string} first The language to show. @param {(code: string) => void} onSaved */
export async function editTemplate(first, onSaved) {
  const [builtIn] = await Promise.all([api("templates", { query: { built_in: true } }), refresh()]);
  open(h(TemplateForm, { first, builtIn, onSaved }));
}
