// What the bots say, and the desk's saved replies, in one language at a time.

import { api } from "../lib/api.js";
import { ask, button, card, el, field, keepFresh, languageName, p, row, select, toast } from "../lib/dom.js";
import { address, go, state } from "../lib/state.js";
import { readOnly } from "../parts/archive-tabs.js";
import { languageChoices } from "../parts/template.js";

export const title = "What the bots say";
export const section = "inbox";
const WHEN = {
  greeting: "The greeting", privacy: "The privacy notice, where {days} is how long tips are kept", privacy_no_limit: "The privacy notice, if tips are kept for ever",
  received: "A tip has come", noted: "A sender adds to a tip, or chooses none of the claims", ask: "A message has nothing to check",
  more: "A sender writes after their answer", unreadable: "A file cannot be read", choices: "Checked claims are offered",
  none: "The button for none of them", choose: "The button that opens their list", picked: "Before the fact-check that a sender chose",
  which: "A sender types something that is none of the choices", leaving: "A message may be a request to stop or to erase",
  stopped: "After STOP", erased: "After “delete my data”", correction: "Before a corrected verdict", withdrawn: "A fact-check was withdrawn",
};
const pathOf = (kind, name, language) => `inbox/${kind}/${encodeURIComponent(name)}/${encodeURIComponent(language)}`;

/** A colleague's change is shown before it is replaced. `name` is empty for a new saved reply. */
function edit({ kind, name, label, language, texts, builtIn }, again) {
  const text = el("textarea", { rows: 5, dir: "auto", required: true, value: texts[language] ?? texts.en ?? "" });
  let previous = texts[language] ?? "";
  ask(`${label}, in ${languageName(language)}`, [!name && field("Name", el("input", { name: "name", required: true, maxLength: 60 })), field("Text", text)], async (values) => {
    const own = name || values.name.trim();
    try {
      await api(pathOf(kind, own, language), text.value === builtIn ? { method: "DELETE", query: { previous } } : { method: "PUT", json: { text: text.value, previous } });
    } catch (error) {
      if (error.status !== 409) throw error;
      previous = (await api(`inbox/${kind}`))[own]?.[language] ?? "";
      throw new Error(`${error.message}\nSave again to replace that.`);
    }
    toast("It is saved.");
    await again();
  }, { extra: builtIn && button("Reset to the built-in one", () => (text.value = builtIn), "plain") });
}

function textCard(item, again) {
  const { kind, name, label, language, texts, builtIn } = item;
  const remove = () => api(pathOf(kind, name, language), { method: "DELETE" }).then(again);
  return card(p("quiet", label),
    el("p", { dir: "auto", className: "whole" }, texts[language] ?? texts.en ?? Object.values(texts)[0]),
    !texts[language] && p("warning", `There is none in ${languageName(language)} yet.`),
    row(button("Edit", () => edit(item, again), "plain"),
      texts[language] && !builtIn && button("Remove", () => ask("Remove this text?", p("", "This cannot be undone."), remove, { label: "Remove" }), "plain")));
}

export function show({ language = "en" }, signal) {
  if (!state.archive.can_write) return readOnly();
  const out = el("div");
  const both = (kind, own) => [api(`inbox/${kind}`, { signal: own }), api(`inbox/${kind}`, { query: { built_in: true }, signal: own })];
  const cards = (kind, all, shipped) => Object.entries(all).map(([name, texts]) =>
    textCard({ kind, name, label: kind === "texts" ? WHEN[name] : name, language, texts, builtIn: shipped[name]?.[language] }, again));
  const another = () => ask("Another language", field("Its code, such as sw", el("input", { name: "language", required: true, pattern: "[a-z]{2,3}" })), async (values) => go("texts", values), { label: "Show" });
  const again = keepFresh(out, (own) => Promise.all([...both("texts", own), ...both("saved-replies", own)]), ([texts, shippedTexts, saved, shippedSaved]) => [
    row(field("Language", select({ value: language, onchange: (event) => go("texts", { language: event.target.value }) },
      languageChoices([language, ...Object.values({ ...texts, ...saved }).flatMap(Object.keys)]))), button("Another language", another, "plain")),
    el("h2", { className: "section" }, "Saved replies"), cards("saved-replies", saved, shippedSaved),
    row(button("Add a saved reply", () => edit({ kind: "saved-replies", name: "", label: "A saved reply", language, texts: {} }, again))),
    el("h2", { className: "section" }, "The bots' own texts"), cards("texts", texts, shippedTexts),
  ], signal);
  return [el("a", { href: address("inbox") }, "All stories"), p("quiet", "A language model wrote and translated the built-in texts. Have a speaker read those that your senders will get."), out];
}
