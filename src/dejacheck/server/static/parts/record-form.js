// Adding, correcting and removing a fact-check.

import { h } from "preact";
import { useRef, useState } from "preact/hooks";
import { api, refusal } from "../lib/api.js";
import { base64 } from "../lib/files.js";
import { t } from "../lib/language.js";
import { refresh } from "../lib/session.js";
import { toast } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button, field, fileButton } from "./controls.js";
import { ask, Dialog, open } from "./dialog.js";
import { mainField, thumbnail } from "./record.js";

/** @typedef {StoredMedia & {file?: File}} Attached */
/** @typedef {Record<string, string | null> & {id: string, media: StoredMedia[]}} Stored */

/** @param {{id: string}} record */
const pathOf = ({ id }) => `fact-checks/${encodeURIComponent(id)}`;

/** @returns {Record<string, string>} */
const labels = () => ({
  claim: t("Claim, as it was made"),
  title: t("Title of the fact-check"),
  url: t("Link"),
  rating: t("Rating"),
  publisher: t("Publisher"),
  date: t("Date"),
  claimant: t("Who made the claim"),
  language: t("Language code"),
  summary: t("Summary"),
  body: t("Article"),
});

/** A field gives its line breaks back in its own way. @param {string | null | undefined} text */
const plain = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** What an import stored may be anything, but what is typed here must be of use. */
function fits(/** @type {string} */ name, /** @type {string} */ value) {
  if (name === "url") return /^https?:\/\/[^\s/]+\S*$/i.test(value);
  if (name === "language") return /^[a-z]{2,3}([-_]\w+)*$/i.test(value);
  return name !== "date" || value >= "1900";
}

/** What is stored now, with the editor's additions and removals. */
function mergedMedia(/** @type {Attached[][]} */ [opened, chosen, now]) {
  const removed = opened.filter((each) => !chosen.includes(each));
  /** @param {Attached} item */
  const stays = (item) => !removed.some((it) => it.digest === item.digest && it.name === item.name);
  const items = [...now.filter(stays), ...chosen.filter((each) => each.file)];
  return Promise.all(
    items.map(async ({ name, digest, file }) => ({
      name,
      digest,
      data: file && (await base64(file)),
    })),
  );
}

/** @param {{record: Stored | null}} props */
function RecordForm({ record }) {
  const [opened] = useState(/** @type {Attached[]} */ (record?.media ?? []));
  const [media, setMedia] = useState(opened);
  const seen = useRef(record);

  /** A colleague's change to one of these fields is shown before it is replaced. */
  async function storedNow(/** @type {string[]} */ touched) {
    const before = seen.current;
    if (!before) return null;
    /** @type {Stored} */
    const now = await api(pathOf(before));
    seen.current = now;
    const theirs = touched
      .filter((name) => now[name] !== before[name])
      .map((name) => `${labels()[name]}: ${plain(now[name]).slice(0, 200)}`);
    if (!theirs.length) return now;
    const lines = [t("Someone has changed this meanwhile."), ...theirs];
    throw refusal([...lines, t("Save again to replace that.")].join("\n"));
  }

  /** @param {Record<string, string>} values */
  async function submit(values) {
    const touched = Object.keys(labels()).filter(
      (name) => plain(values[name]) !== plain(record?.[name]),
    );
    const wrong = touched.find((name) => values[name].trim() && !fits(name, values[name].trim()));
    if (wrong === "url")
      throw refusal(t("A link starts with http:// or https://, and has no spaces."));
    if (wrong) throw refusal(t("“{label}” cannot be used as it is.", { label: labels()[wrong] }));
    const now = await storedNow(touched);
    const json = {
      ...Object.fromEntries(touched.map((name) => [name, values[name]])),
      ...(touched.includes("date") && { date: values.date || null }),
      ...(media !== opened && { media: await mergedMedia([opened, media, now?.media ?? []]) }),
    };
    await (record ? api(pathOf(record), { method: "PATCH", json }) : api("fact-checks", { json }));
    toast(t("The fact-check is saved."));
    await refresh();
  }

  /** @param {File[]} files */
  const add = (files) => setMedia([...media, ...files.map((file) => ({ name: file.name, file }))]);
  /** @param {DragEvent} event */
  function onDrop(event) {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    add([...event.dataTransfer.files]);
  }
  /** @param {string} name @param {object} [more] */
  const line = (name, more) =>
    field(
      labels()[name],
      html`<input name=${name} dir="auto" defaultValue=${record?.[name] ?? ""} ...${more} />`,
    );
  /** @param {string} name @param {number} rows */
  const area = (name, rows) =>
    field(
      labels()[name],
      html`<textarea name=${name} rows=${rows} dir="auto" defaultValue=${record?.[name] ?? ""} />`,
    );
  const attached = media.map((item) => {
    const takeOut = () => setMedia(media.filter((other) => other !== item));
    return html`
      <div class="pictures">
        ${thumbnail(item.thumbnail, "")}<bdi>${item.name}</bdi>
        ${button(t("Take out"), takeOut, "plain")}
      </div>
    `;
  });
  const accepted = { accept: "image/*,video/*,.heic,.pdf", multiple: true };

  return h(
    Dialog,
    { title: record ? t("Correct a fact-check") : t("Add a fact-check"), submit },
    html`
      <div onDrop=${onDrop}>
        ${area("claim", 3)}${line("title")}${line("url", { inputMode: "url" })}
        <div class="fields">
          ${line("rating")}${line("publisher")}${line("date", { type: "date", max: "9999-12-31" })}
          ${line("claimant")}${line("language", { placeholder: t("Detected") })}
        </div>
        ${fileButton(t("Add pictures or clips of the claim"), add, accepted)}${attached}
        ${area("summary", 2)}${area("body", 4)}
      </div>
    `,
  );
}

/** A list shows a detected language, and may be out of date. @param {FactCheck | null} listed */
export async function editRecord(listed) {
  open(h(RecordForm, { record: listed && (await api(pathOf(listed))) }));
}

/** @param {FactCheck} record */
export function removeRecord(record) {
  async function submit() {
    await api(pathOf(record), { method: "DELETE" });
    toast(t("The fact-check is removed."));
    await refresh();
  }
  ask(
    { title: t("Remove this fact-check?"), label: t("Remove"), submit },
    html`
      <p class="claim" dir="auto">${record[mainField(record)].slice(0, 300)}</p>
      <p>${t("Later imports will leave it out.")}</p>
    `,
  );
}
