// Choosing a file, and seeing how it will be read before anything is done with it.

import { h } from "preact";
import { go } from "../lib/address.js";
import { api } from "../lib/api.js";
import { draft } from "../lib/drafts.js";
import { checked, keepFile } from "../lib/files.js";
import { useDropOrPaste, useKeptFile, useLoad, useSettled } from "../lib/hooks.js";
import { moment, t } from "../lib/language.js";
import { sentence } from "../lib/sentences.js";
import { toast } from "../lib/state.js";
import { html } from "../lib/view.js";
import { field, fileButton, select, useForm, withValue } from "./controls.js";
import { FilterBar, filtersOf } from "./filters.js";
import { problem, quiet, warning, whenLoaded } from "./pieces.js";

const NO_COLUMN = "-";

/**
 * What a file is read as.
 * @typedef {object} Purpose
 * @property {"posts" | "tips" | "fact-checks"} of
 * @property {Record<string, string>} labels Of the fields whose columns can be chosen.
 * @property {Record<string, Option>} options Further choices, by their names in the API.
 * @property {(count: number) => string} found
 * @property {(preview: Preview, options: Query) => View} [remark]
 */

/**
 * With no `choices`, it is typed.
 * @typedef {{label: string, choices?: Choice[], hint?: string}} Option
 */

/** @returns {Option} */
export const encodingOption = () => ({
  label: t("Encoding"),
  choices: [
    ["", t("Work it out")],
    ["utf-8", "UTF-8"],
    ["utf-16", "UTF-16"],
    ["cp1252", t("Western European")],
    ["cp1250", t("Central European")],
    ["cp1251", t("Cyrillic")],
    ["cp1253", t("Greek")],
    ["cp1254", t("Turkish")],
    ["cp1255", t("Hebrew")],
    ["cp1256", t("Arabic")],
    ["cp1257", t("Baltic")],
    ["cp1258", t("Vietnamese")],
    ["cp874", t("Thai")],
    ["gb18030", t("Chinese, simplified")],
    ["big5", t("Chinese, traditional")],
    ["cp932", t("Japanese")],
    ["cp949", t("Korean")],
  ],
});

/** @returns {Option} */
export const dateOrderOption = () => ({
  label: t("Dates such as 03/04/2024"),
  choices: [
    ["", t("Work it out")],
    ["DMY", t("Day first")],
    ["MDY", t("Month first")],
  ],
});

/** @param {Option} option @param {string} value @param {(value: string) => void} onChoose */
export function optionField({ label, choices, hint }, value, onChoose) {
  if (choices) return field(label, select(choices, { value, onChoose }));
  return field(
    label,
    html`<input value=${value} placeholder=${hint} onInput=${withValue(onChoose)} />`,
  );
}

/** @param {Purpose} purpose @returns {Record<string, Option>} */
const allOptions = (purpose) => ({
  header_row: { label: t("Row of the header"), hint: t("0 for none") },
  encoding: encodingOption(),
  ...purpose.options,
});

/** @param {Reading} reading @param {string} name @param {Option} option */
const valueIn = (reading, name, option) => reading.options[name] ?? option.choices?.[0][0] ?? "";

/** The choices that bear on this purpose, as a request takes them. */
export function readingQuery(/** @type {Purpose} */ purpose, /** @type {Reading} */ reading) {
  const columns = Object.entries(reading.columns).filter(([name]) => name in purpose.labels);
  const options = Object.entries(allOptions(purpose)).map(([name, option]) => [
    name,
    valueIn(reading, name, option).trim(),
  ]);
  return { ...Object.fromEntries(options), column: columns.map((each) => each.join("=")) };
}

/** @param {string} [fileId] */
export const readingDraft = (fileId) =>
  draft(`reading ${fileId}`, /** @type {Reading} */ ({ columns: {}, options: {} }));

/** @param {Preview} preview @param {Purpose} purpose */
function table({ rows }, { labels }) {
  const names = Object.keys(labels).filter((name) => rows.some((each) => each[name]));
  /** @param {Record<string, string>} row */
  const cells = (row) =>
    names.map((name) => {
      const text =
        name === "time" && row.time ? moment(`${row.time.replace(" ", "T")}Z`) : row[name];
      return html`<td dir="auto" class=${name}>${text}</td>`;
    });
  const zones = t("A time with no zone is taken as UTC. Times are shown in your own zone.");
  return html`
    ${quiet(t("The first are read like this:"))}
    <div class="scrolls" tabIndex="0" role="region" aria-label=${t("Preview")}>
      <table>
        <thead><tr>${names.map((name) => html`<th>${labels[name]}</th>`)}</tr></thead>
        <tbody>${rows.map((row) => html`<tr>${cells(row)}</tr>`)}</tbody>
      </table>
    </div>
    ${names.includes("time") && quiet(zones)}
  `;
}

/** @param {Preview} preview @param {Purpose} purpose @param {Query} options */
function previewOf(preview, purpose, options) {
  if (preview.error) return problem(sentence(preview.error));
  const count = preview.problem_count - preview.problems.length;
  return html`
    <h2>${purpose.found(preview.count)}</h2>
    ${preview.count > 0 && table(preview, purpose)}
    ${preview.problems.map((text) => warning(sentence(text)))}
    ${count > 0 && quiet(t("{count} more warnings will be listed with the result.", { count }))}
    ${purpose.remark?.(preview, options)}
  `;
}

/**
 * @typedef {object} UploadProps
 * @property {Purpose} purpose
 * @property {string} action The label of its button.
 * @property {(file: File, reading: Reading) => Promise<void>} start
 * @property {View} [children] Shown over the choices.
 */

/** @param {UploadProps & {file: File, fileId?: string}} props */
function Choices({ purpose, action, start, children, file, fileId }) {
  const [reading, setReading] = readingDraft(fileId);
  const wanted = { ...readingQuery(purpose, reading), of: purpose.of, filename: file.name };
  const query = useSettled(wanted);
  const loaded = useLoad(
    query,
    /** @returns {Promise<Preview>} */
    async (signal) => api("previews", { query, body: await checked(file), signal }),
    { staysShown: true },
  );
  const preview = loaded.data;
  const isStale = loaded.isLoading || JSON.stringify(query) !== JSON.stringify(wanted);
  const canStart = !isStale && !loaded.error && preview && !preview.error && preview.count > 0;
  const form = useForm(() => start(file, reading));

  /** Under another header, the columns have other names. @param {Query} changes */
  const choose = (changes) =>
    setReading({
      columns: "header_row" in changes || "encoding" in changes ? {} : reading.columns,
      options: { ...reading.options, ...changes },
    });
  const columns = Object.entries(preview?.columns.length ? purpose.labels : {}).map(
    ([name, label]) => {
      const value = reading.columns[name] ?? preview?.mapping[name] ?? NO_COLUMN;
      const names = new Set([NO_COLUMN, ...(preview?.columns ?? []).filter(Boolean), value]);
      /** @type {Choice[]} */
      const choices = [...names].map((each) => [each, each === NO_COLUMN ? t("None") : each]);
      /** @param {string} column */
      const onChoose = (column) =>
        setReading({ ...reading, columns: { ...reading.columns, [name]: column } });
      return field(t("Column for {label}", { label }), select(choices, { value, onChoose }));
    },
  );
  const options = Object.entries(allOptions(purpose)).map(([name, option]) =>
    optionField(option, valueIn(reading, name, option), (value) => choose({ [name]: value })),
  );
  const shown = { ...loaded, data: loaded.error ? undefined : preview };

  const outcome = whenLoaded(
    shown,
    (data) => previewOf(data, purpose, reading.options),
    t("Reading the file…"),
  );
  const filters = h(FilterBar, { values: filtersOf(reading.options), onChange: choose });
  return html`
    <form ...${form.props}>
      ${children}
      <div class="fields">${columns}</div>
      <div class="fields">${options}</div>
      <div aria-live="polite" aria-busy=${isStale}>
        ${outcome}
      </div>
      ${purpose.of === "posts" && filters}
      ${form.problem}
      <div class="row">
        <button class="primary" disabled=${!canStart} aria-busy=${form.isBusy}>${action}</button>
        <span class="quiet" role="status">${form.isBusy && t("Uploading…")}</span>
      </div>
    </form>
  `;
}

/** The address names the file, so that Back and a reload keep it. */
export function chooseFile(
  /** @type {string} */ screen,
  /** @type {Query} */ query,
  /** @type {File[]} */ files,
) {
  if (files.length > 1) toast(t("Add one file at a time, or put them in a zip file."));
  if (files.length === 1) go(screen, { ...query, file: keepFile(files[0]) }, { replace: true });
}

/** @param {UploadProps & {screen: string, query: Query, prompt: string}} props */
export function UploadForm({ screen, query, prompt, ...rest }) {
  const file = useKeptFile(query.file);
  /** @param {File[]} files */
  const take = (files) => chooseFile(screen, query, files);
  useDropOrPaste(take);
  const hint = html`<span class="quiet hint">${t("Or drop it anywhere here.")}</span>`;
  return html`
    <div class="panel">
      <p>${prompt}</p>
      <div class="row">
        ${fileButton(t("Choose a file"), take)}
        ${file ? html`<bdi>${file.name}</bdi>` : hint}
      </div>
      ${file && h(Choices, { ...rest, file, fileId: query.file, key: query.file })}
    </div>
  `;
}
