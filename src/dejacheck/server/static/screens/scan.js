// Finding the sentences of a transcript that repeat a checked claim.

import { h } from "preact";
import { address, go } from "../lib/address.js";
import { refusal } from "../lib/api.js";
import { draft } from "../lib/drafts.js";
import { useDropOrPaste, useKeptFile } from "../lib/hooks.js";
import { t } from "../lib/language.js";
import { clause } from "../lib/sentences.js";
import { html } from "../lib/view.js";
import { firstImport, noVerifier } from "../parts/archive-tabs.js";
import {
  button,
  field,
  fileButton,
  submitOnCtrlEnter,
  useForm,
  withValue,
} from "../parts/controls.js";
import { FilterBar, filtersOf } from "../parts/filters.js";
import { download, FollowedJob, startJob } from "../parts/job.js";
import { pageLinks, pageOf } from "../parts/paging.js";
import { dotted, headed, quiet, quote } from "../parts/pieces.js";
import { attachedRecord } from "../parts/record.js";
import { chooseFile, encodingOption, optionField } from "../parts/upload.js";

export const title = () => t("Scan a debate, speech or article");

/** @typedef {{text: string, speaker: string, place: string, matches: Match[]}} Finding */

/** @param {Job} job @param {Query} query */
function result(job, query) {
  const { sentences: count, flagged } = /** @type {{sentences: number, flagged: Finding[]}} */ (
    job.result
  );
  const headline = t("{flagged} of {count} sentences flagged", { flagged: flagged.length, count });
  const cards = pageOf(flagged, query).map(
    ({ speaker, place, text, matches }) => html`
      <article class="card">
        ${quiet(dotted([speaker && html`<bdi>${speaker}</bdi>`, clause(place)]))}
        ${quote(text)}${matches.map(attachedRecord)}
      </article>
    `,
  );
  return html`
    ${headed("match", headline, download(job, t("Download the report"), "report.html"))}
    ${cards}${pageLinks("scan", query, flagged.length)}
  `;
}

/**
 * A file is scanned in place of the pasted text, which is out of sight until the file is taken out.
 */
function ScanForm(/** @type {{query: Query}} */ { query }) {
  const [typed, setTyped] = draft("transcript", /** @type {Query} */ ({}));
  const file = useKeptFile(query.file);
  /** @param {Query} changes */
  const change = (changes) => setTyped({ ...typed, ...changes });
  const takeOut = () => go("scan", {}, { replace: true });

  /** @param {File[]} files */
  function take(files) {
    change({ encoding: "" });
    chooseFile("scan", query, files);
  }
  useDropOrPaste((files, text) => {
    if (files.length) return take(files);
    change({ text });
    takeOut();
  });
  const form = useForm(async () => {
    const from = location.hash;
    const body = file ?? new File([typed.text ?? ""], `${t("Pasted transcript")}.txt`);
    if (!file && !typed.text?.trim()) throw refusal(t("Paste some text or choose a file first."));
    const encoding = file ? typed.encoding : "";
    const job = await startJob("jobs/scan", body, { ...filtersOf(typed), encoding });
    if (location.hash === from) go("scan", { job });
  });

  const onInput = withValue((text) => change({ text }));
  const box = html`<textarea rows="8" dir="auto" value=${typed.text ?? ""} onInput=${onInput} />`;
  const encoding = optionField(encodingOption(), typed.encoding ?? "", (own) =>
    change({ encoding: own }),
  );
  return html`
    <form class="panel" ...${form.props} onKeyDown=${submitOnCtrlEnter}>
      ${!file && field(t("Paste the transcript"), box)}
      <div class="row">
        ${fileButton(t("Choose a file"), take)}
        ${file && html`<bdi>${file.name}</bdi>${button(t("Take out"), takeOut, "plain")}`}
        ${!file && html`<span class="quiet">${t("Text, Word, SRT or VTT, or a recording")}</span>`}
      </div>
      ${file && html`<div class="fields">${encoding}</div>`}
      ${h(FilterBar, { values: typed, onChange: change })}${form.problem}
      <div class="row">
        <button class="primary" aria-busy=${form.isBusy}>${t("Scan")}</button>
        ${!file && typed.text && button(t("Clear"), () => change({ text: "" }), "plain")}
        <span class="quiet" role="status">${form.isBusy && t("Uploading…")}</span>
      </div>
    </form>
  `;
}

/** @param {{query: Query}} props */
export function Screen({ query }) {
  if (query.job) {
    const back = html`<a class="button" href=${address("scan")}>${t("Scan another")}</a>`;
    return h(FollowedJob, {
      id: query.job,
      kinds: ["scan"],
      back,
      result: (job) => result(job, query),
    });
  }
  const lead = t("Sentences that repeat a checked claim are listed, with their speaker and time.");
  return (
    noVerifier(t("This archive's system has no verifier, so it cannot scan a transcript.")) ||
    html`
      ${firstImport()}
      <p class="lead">${lead}</p>
      ${h(ScanForm, { query })}
    `
  );
}
