// A file of tips: seen as rows or as groups, downloaded, or kept in the inbox.

import { h } from "preact";
import { address, go, here } from "../lib/address.js";
import { api, refusal } from "../lib/api.js";
import { keep, kept } from "../lib/files.js";
import { useLoad } from "../lib/hooks.js";
import { moment, t } from "../lib/language.js";
import { archive } from "../lib/state.js";
import { html } from "../lib/view.js";
import { firstImport, noVerifier } from "../parts/archive-tabs.js";
import { button } from "../parts/controls.js";
import { filtersOf } from "../parts/filters.js";
import { FollowedJob, isOpen, jobPath, startJob } from "../parts/job.js";
import { Groups, Rows } from "../parts/looked-up.js";
import { headed, quiet } from "../parts/pieces.js";
import { dateOrderOption, readingDraft, readingQuery, UploadForm } from "../parts/upload.js";

export const title = () => t("A file of tips");

/**
 * The server keeps no upload, so the browser keeps the file for its other jobs.
 * @typedef {{fileId: string, reading: Reading, jobs: Record<string, string>}} Upload
 */

/** What can be done with the file, by the kind of its job. */
function ways() {
  const { calibrated, can_write } = archive();
  const rows = {
    label: t("See it as rows"),
    text: t("Your own sheet, with an answer and a reply beside each post."),
  };
  const groups = {
    label: t("See it as groups"),
    text: t("Posts that make one claim, with the largest unchecked groups first."),
  };
  const inbox = {
    label: t("Keep it in the inbox"),
    text: t("Numbers and e-mail addresses are masked. The same file twice adds nothing."),
  };
  return Object.entries({
    match: rows,
    ...(calibrated && { cluster: groups }),
    ...(can_write && { tips: inbox }),
  });
}

/** @param {string} kind @returns {import("../parts/upload.js").Purpose} */
function purposeOf(kind) {
  if (kind !== "tips") {
    const found = (/** @type {number} */ count) => t("{count} posts found", { count });
    return { of: "posts", labels: { text: t("Post") }, options: {}, found };
  }
  return {
    of: "tips",
    labels: {
      text: t("Post"),
      time: t("Time"),
      channel: t("Channel"),
      address: t("Reply address"),
    },
    options: {
      channel: { label: t("Channel, if the file names none") },
      date_order: dateOrderOption(),
    },
    found: (count) => t("{count} tips found", { count }),
  };
}

/** @param {string} kind @param {File} file @param {Upload} upload */
async function start(kind, file, upload) {
  const from = location.hash;
  const filters = kind === "tips" ? {} : filtersOf(upload.reading.options);
  const query = { ...readingQuery(purposeOf(kind), upload.reading), ...filters };
  const jobs = { ...upload.jobs, [kind]: await startJob(`jobs/${kind}`, file, query) };
  await Promise.all(Object.values(jobs).map((id) => keep(`job ${id}`, { ...upload, jobs })));
  if (location.hash === from) go("posts", { job: jobs[kind] });
}

/** @param {string} kind @param {Upload} upload */
async function switchTo(kind, upload) {
  const id = upload.jobs[kind];
  /** @type {Job | null} */
  const earlier = id ? await api(`${jobPath(id)}/status`).catch(() => null) : null;
  if (earlier && !["failed", "cancelled"].includes(earlier.state)) return go("posts", { job: id });
  const file = await kept(upload.fileId);
  if (!file)
    throw refusal(t("This browser does not have the file. Choose it again to do more with it."));
  if (kind !== "tips") return start(kind, file, upload);
  // Tips have more columns, so the editor first sees how those are read.
  const [, setReading] = readingDraft(upload.fileId);
  setReading(upload.reading);
  go("posts", { file: upload.fileId, as: kind });
}

/** @param {{job: Job}} props */
function OtherWays({ job }) {
  const loaded = useLoad(
    job.id,
    /** @returns {Promise<Upload | null>} */ () => kept(`job ${job.id}`),
  );
  const upload = loaded.data;
  if (upload === undefined) return null;
  const isAnswered = job.state === "done" && job.kind !== "tips";
  const asOf = t(
    "These answers are from {time}. Later feedback and fact-checks do not change them.",
    { time: moment(job.created) },
  );
  const lacksFile = t("This browser does not have the file. Choose it again to do more with it.");
  if (!upload) return quiet([isAnswered && asOf, " ", lacksFile]);
  const others = ways().filter(([kind]) => kind !== job.kind);
  const buttons = others.map(([kind, { label }]) => button(label, () => switchTo(kind, upload)));
  // The other views are then made again too, so that all of them agree.
  const again = button(
    t("Start again"),
    () => switchTo(job.kind, { ...upload, jobs: {} }),
    "plain",
  );
  return html`
    <div class="row">${buttons}${!isOpen(job) && again}</div>
    ${isAnswered && quiet(asOf)}
  `;
}

/** @param {Job} job */
function keptTips(job) {
  const { added, known, forgotten } = /** @type {Record<string, number>} */ (job.result);
  const stories = address("inbox", { show: "all" });
  const erased = t("{count} were erased earlier, and stay so.", { count: forgotten });
  const content = html`
    ${known > 0 && html`<p>${t("{count} were stored already.", { count: known })}</p>`}
    ${forgotten > 0 && html`<p>${erased}</p>`}
    <div class="row"><a class="button primary" href=${stories}>${t("See the stories")}</a></div>
  `;
  return headed("match", t("{count} tips added", { count: added }), content);
}

/** @param {{query: Query}} props */
export function Screen({ query }) {
  if (query.job) {
    return h(FollowedJob, {
      id: query.job,
      kinds: ["match", "cluster", "tips"],
      back: html`<a class="button" href=${address("posts")}>${t("Choose another file")}</a>`,
      above: (job) => h(OtherWays, { job }),
      result: (job) =>
        job.kind === "tips"
          ? keptTips(job)
          : h(job.kind === "match" ? Rows : Groups, { job, query }),
    });
  }
  const [chosen] = ways().find(([kind]) => kind === query.as) ?? ways()[0];
  const choices = ways().map(([kind, { label, text }]) => {
    const choose = () => go("posts", { ...here().query, as: kind }, { replace: true });
    return html`
      <label class="choice" key=${kind}>
        <input type="radio" name="as" checked=${kind === chosen} onChange=${choose} />
        <span><b>${label}</b> <span class="quiet">${text}</span></span>
      </label>
    `;
  });
  const form = h(
    UploadForm,
    {
      screen: "posts",
      query,
      prompt: t("A spreadsheet, a CSV or text file, a chat export or a recording."),
      purpose: purposeOf(chosen),
      action: chosen === "tips" ? t("Add to the inbox") : t("Look up"),
      start: (file, reading) =>
        start(chosen, file, { fileId: query.file ?? "", reading, jobs: {} }),
    },
    html`<fieldset><legend class="unseen">${t("What to do with it")}</legend>${choices}</fieldset>`,
  );
  const lead = t("See it as rows or as groups, download the answers, or keep it in the inbox.");
  return html`
    ${firstImport()}
    ${noVerifier(t("This archive's system has no verifier, so it cannot group posts by claim."))}
    <p class="lead">${lead}</p>
    ${form}
  `;
}
