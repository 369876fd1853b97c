// What the bots say, and the desk's saved replies, in one language at a time.

import { address, go } from "../lib/address.js";
import { api, isRefusal, refusal } from "../lib/api.js";
import { useLoad } from "../lib/hooks.js";
import { languageChoices, languageName, language as pageLanguage, t } from "../lib/language.js";
import { toast } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button, field, select } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { quiet, warning, whenLoaded } from "../parts/pieces.js";

export const title = () => t("What the bots say");
export const section = "inbox";
export const isForEditors = true;
const POLL_MS = 5000;

/** By name, and then by language. @typedef {Record<string, Record<string, string>>} Texts */

/**
 * One text in one language. `name` is empty for a new saved reply.
 * @typedef {object} Item
 * @property {"texts" | "saved-replies"} kind
 * @property {string} name
 * @property {string} label
 * @property {string} language
 * @property {Record<string, string>} texts
 * @property {string} [builtIn]
 */

/** @returns {Record<string, string>} */
const occasions = () => ({
  greeting: t("The greeting"),
  privacy: t("The privacy notice, where {field} is how long tips are kept", { field: "{days}" }),
  privacy_no_limit: t("The privacy notice, if tips are kept for ever"),
  received: t("A tip has come"),
  noted: t("A sender adds to a tip, or chooses none of the claims"),
  ask: t("A message has nothing to check"),
  more: t("A sender writes after their answer"),
  unreadable: t("A file cannot be read"),
  choices: t("Checked claims are offered"),
  none: t("The button for none of them"),
  choose: t("The button that opens their list"),
  picked: t("Before the fact-check that a sender chose"),
  which: t("A sender types something that is none of the choices"),
  leaving: t("A message may be a request to stop or to erase"),
  stopped: t("After STOP"),
  erased: t("After “delete my data”"),
  correction: t("Before a corrected verdict"),
  withdrawn: t("A fact-check was withdrawn"),
});

/** @param {Item} item */
const pathOf = ({ kind, name, language }) =>
  `inbox/${kind}/${encodeURIComponent(name)}/${encodeURIComponent(language)}`;

/** A colleague's change is shown before it is replaced. @param {Item} item @param {Again} again */
function edit(item, again) {
  const { kind, label, language, texts, builtIn } = item;
  let previous = texts[language] ?? "";
  /** @param {Record<string, string>} values */
  async function submit({ name = item.name, text }) {
    const path = pathOf({ ...item, name: name.trim() });
    if (name.includes("/")) throw refusal(t("A name cannot have a slash."));
    try {
      if (text === builtIn) await api(path, { method: "DELETE", query: { previous } });
      else await api(path, { method: "PUT", json: { text, previous } });
    } catch (error) {
      if (!isRefusal(error, 409)) throw error;
      previous = (await api(`inbox/${kind}`))[name.trim()]?.[language] ?? "";
      throw refusal(`${error.message}\n${t("Save again to replace that.")}`);
    }
    toast(t("It is saved."));
    await again();
  }
  function reset() {
    const box = document.querySelector("dialog textarea");
    if (box instanceof HTMLTextAreaElement) box.value = builtIn ?? "";
  }
  const first = texts[language] ?? texts.en ?? "";
  const extra = builtIn && button(t("Reset to the built-in one"), reset, "plain");
  const box = html`<textarea name="text" rows="5" dir="auto" required defaultValue=${first} />`;
  ask(
    { title: `${label} (${languageName(language)})`, submit, extra },
    html`
      ${!item.name && field(t("Name"), html`<input name="name" required pattern=".*[^ .].*" />`)}
      ${field(t("Text"), box)}
    `,
  );
}

/** @param {Item} item @param {Again} again */
function textCard(item, again) {
  const { name, label, language, texts, builtIn } = item;
  const submit = () => api(pathOf(item), { method: "DELETE" }).then(again);
  const remove = () =>
    ask(
      { title: t("Remove this text?"), label: t("Remove"), submit },
      html`<p>${t("This cannot be undone.")}</p>`,
    );
  const missing = t("There is none in {language} yet.", { language: languageName(language) });
  return html`
    <article class="card" key=${name}>
      ${quiet(label)}
      <p dir="auto" class="whole">${texts[language] ?? texts.en ?? Object.values(texts)[0]}</p>
      ${!texts[language] && warning(missing)}
      <div class="row">
        ${button(t("Edit"), () => edit(item, again), "plain")}
        ${texts[language] && !builtIn && button(t("Remove"), remove, "plain")}
      </div>
    </article>
  `;
}

function chooseAnotherLanguage() {
  const code = html`<input name="language" required pattern="[a-z]{2,3}" autocapitalize="none" />`;
  ask(
    { title: t("Another language"), label: t("Show"), submit: (values) => go("texts", values) },
    field(t("Its code, such as sw"), code),
  );
}

/**
 * The desk's, and the built-in ones.
 * @param {string} kind
 * @param {AbortSignal} signal
 * @returns {Promise<Texts[]>}
 */
const both = (kind, signal) =>
  Promise.all(
    [false, true].map((built_in) => api(`inbox/${kind}`, { query: { built_in }, signal })),
  );

/** @param {{query: Query}} props */
export function Screen({ query: { language = pageLanguage.code } }) {
  const loaded = useLoad(
    null,
    (signal) => Promise.all([both("texts", signal), both("saved-replies", signal)]),
    { everyMs: POLL_MS },
  );
  /** @param {Item["kind"]} kind @param {Texts[]} found */
  const cards = (kind, [all, shipped]) =>
    Object.entries(all).map(([name, texts]) => {
      const label = kind === "texts" ? occasions()[name] : name;
      return textCard(
        { kind, name, label, language, texts, builtIn: shipped[name]?.[language] },
        loaded.again,
      );
    });
  const add = () =>
    edit(
      { kind: "saved-replies", name: "", label: t("A saved reply"), language, texts: {} },
      loaded.again,
    );
  const content = whenLoaded(loaded, ([texts, saved]) => {
    const codes = [texts[0], saved[0]].flatMap(Object.values).flatMap(Object.keys);
    const choice = select(languageChoices([language, ...codes]), {
      value: language,
      onChoose: (code) => go("texts", { language: code }),
    });
    return html`
      <div class="row ends">
        ${field(t("Language"), choice)}
        ${button(t("Another language"), chooseAnotherLanguage, "plain")}
      </div>
      <h2 class="section">${t("Saved replies")}</h2>
      ${cards("saved-replies", saved)}
      <div class="row">${button(t("Add a saved reply"), add)}</div>
      <h2 class="section">${t("The bots' own texts")}</h2>
      ${cards("texts", texts)}
    `;
  });
  const origin = t(
    "A language model wrote and translated the built-in texts. Have a speaker read those that your senders will get.",
  );
  return html`
    <a href=${address("inbox", { show: "all" })}>${t("All stories")}</a>
    ${quiet(origin)}
    ${content}
  `;
}
