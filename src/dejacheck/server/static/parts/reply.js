// The reply to the public: shown before it is copied, and open to changes.

import { api } from "../lib/api.js";
import { ask, button, copy, el, field, fill, languageName, p, row, select, toast } from "../lib/dom.js";
import { state } from "../lib/state.js";

const ANOTHER = "";
const named = (codes) => [...new Set(codes)].map((code) => [code, languageName(code)]).sort((a, b) => a[1].localeCompare(b[1]));

export function replyBox(match, templates) {
  const text = el("textarea", { rows: 3, dir: "auto", value: match.reply.text });
  const languages = el("span");
  let language;

  async function write(code) {
    const reply = await api("replies", { method: "POST", json: { fact_check_id: match.id, language: code } });
    text.value = reply.text;
    language.value = reply.language;
  }
  function offer(codes, value) {
    language = select({ ariaLabel: "Language of the reply", value, onchange: () => write(language.value).catch((error) => toast(error.message)) }, named(codes));
    fill(languages, language);
  }
  async function saved(code) {
    offer(Object.keys(await api("templates")), "en");
    await write(code);
  }

  offer(Object.keys(templates), match.reply.language);
  return el("div", { className: "reply" },
    field("Reply", text),
    row(
      button("Copy reply", () => copy(text.value, "The reply is copied."), "primary"),
      languages,
      state.archive.can_write && button("Edit template", () => editTemplate(language.value, saved), "plain")));
}

async function editTemplate(first, onSaved) {
  let templates = await api("templates");
  const text = el("textarea", { rows: 4, dir: "auto" });
  const code = el("input", { placeholder: "such as sw" });
  const codeField = field("Its code", code);
  const language = select({ value: first, onchange: load }, [...named(Object.keys(templates)), [ANOTHER, "Another language"]]);
  const chosen = () => language.value || code.value.trim();
  const path = () => `templates/${encodeURIComponent(chosen() || "-")}`;

  function load() {
    text.value = templates[language.value] ?? templates.en;
    codeField.hidden = language.value !== ANOTHER;
  }
  async function reset() {
    if (language.value) await api(path(), { method: "DELETE" });
    templates = await api("templates");
    load();
    await onSaved(language.value || first);
  }

  load();
  ask("Reply template", [
    el("div", { className: "fields" }, field("Language", language), codeField),
    field("Template", text),
    p("quiet", "It can use {claim}, {rating}, {publisher}, {date} and {url}. A sentence whose field is empty is left out."),
  ], async () => {
    await api(path(), { method: "PUT", json: { text: text.value } });
    await onSaved(chosen());
    toast("The template is saved.");
  }, { extra: button("Reset to the built-in one", reset, "plain") });
}
