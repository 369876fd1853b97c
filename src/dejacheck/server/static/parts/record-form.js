// Adding, correcting and removing a fact-check.

import { api, refresh } from "../lib/api.js";
import { ask, el, field, quoted, p, toast } from "../lib/dom.js";
import { mainField } from "./record.js";

const pathOf = (record) => `fact-checks/${encodeURIComponent(record.id)}`;

export async function editRecord(listed) {
  // The list shows a detected language, and may be out of date.
  const record = listed ? await api(pathOf(listed)) : {};
  const control = (label, name, { rows, ...rest } = {}) =>
    field(label, el(rows ? "textarea" : "input", { name, dir: "auto", ...(rows && { rows }), ...rest, value: record[name] ?? "" }));
  const fields = el("div", {},
    control("Claim, as it was made", "claim", { rows: 3 }),
    control("Title of the fact-check", "title"),
    control("Link", "url", { inputMode: "url" }),
    el("div", { className: "fields" },
      control("Rating", "rating"), control("Publisher", "publisher"), control("Date", "date", { type: "date" }),
      control("Who made the claim", "claimant"), control("Language code", "language", { placeholder: "Detected" })),
    control("Summary", "summary", { rows: 2 }),
    control("Article", "body", { rows: 4 }));
  const controls = [...fields.querySelectorAll("[name]")];
  const before = controls.map((each) => each.value);
  ask(listed ? "Correct a fact-check" : "Add a fact-check", fields, async () => {
    const touched = controls.filter((each, at) => each.value !== before[at]);
    const json = Object.fromEntries(touched.map(({ name, value }) => [name, name === "date" ? value || null : value]));
    await api(listed ? pathOf(listed) : "fact-checks", { method: listed ? "PATCH" : "POST", json });
    toast("The fact-check is saved.");
    await refresh();
  });
}

export function removeRecord(record) {
  const text = [quoted("claim", record[mainField(record)].slice(0, 300)), p("", "Later imports will leave it out.")];
  ask("Remove this fact-check?", text, async () => {
    await api(pathOf(record), { method: "DELETE" });
    toast("The fact-check is removed.");
    await refresh();
  }, { label: "Remove" });
}
