// Starting a job, and following it to its end. Its id is in the address, so a reload loses nothing.

import { h } from "preact";
import { useRef } from "preact/hooks";
import { api, isRefusal, request } from "../lib/api.js";
import { checked, save } from "../lib/files.js";
import { useLoad } from "../lib/hooks.js";
import { t } from "../lib/language.js";
import { sentence } from "../lib/sentences.js";
import { archive, rememberGuestJob, state } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button } from "./controls.js";
import { Growing } from "./paging.js";
import { failure, headed, loading, problem, warning } from "./pieces.js";

const POLL_MS = 500;
const FEW_WARNINGS = 5;

/** @param {Job} job */
export const isOpen = (job) => job.state === "waiting" || job.state === "running";

/** @param {Job} job */
export const mayEnd = (job) => archive().can_write || !job.needs_write_token;

/** @param {string} id */
export const jobPath = (id) => `jobs/${encodeURIComponent(id)}`;

/** @param {Job} job */
export function progressOf({ state: own, stage, done, total }) {
  if (own === "waiting") return t("Waiting for an earlier job");
  if (!stage) return t("Starting…");
  if (!total) return `${sentence(stage)}…`;
  return t("{stage}: {done} of {total}", { stage: sentence(stage), done, total });
}

/**
 * The upload goes on if the screen is left, and the job is then found under Jobs.
 * @param {string} route @param {File} file @param {Params} query @returns {Promise<string>}
 */
export async function startJob(route, file, query) {
  const body = await checked(file);
  const { id } = await api(route, { query: { ...query, filename: file.name }, body });
  if (state.archive?.role === "guest") rememberGuestJob(id);
  return id;
}

/** @param {Job} job @param {string} label @param {string} ending Of the file's name. */
export function download(job, label, ending) {
  const name = `${job.filename.replace(/\.\w+$/, "")} ${ending}`;
  const action = async () => save(await (await request(`${jobPath(job.id)}/file`)).blob(), name);
  return button(label, action, "primary");
}

/** @param {Job} job */
function warnings({ id, problems, problem_count: count }) {
  /** @param {string[]} texts */
  const lines = (texts) => texts.map((text) => warning(sentence(text)));
  /** @param {number} offset */
  const next = async (offset) =>
    lines((await api(`${jobPath(id)}/problems`, { query: { offset, limit: 100 } })).problems);
  return html`
    <details class="panel" open=${count <= FEW_WARNINGS}>
      <summary>${t("{count} warnings", { count })}</summary>
      ${h(Growing, { first: lines(problems), total: count, next })}
    </details>
  `;
}

/**
 * @typedef {object} JobProps
 * @property {string} id
 * @property {string[]} kinds Those that its screen can show.
 * @property {View} back The way back to the form.
 * @property {(job: Job) => View} result Draws a job that is done.
 * @property {(job: Job) => View} [above] Draws what stands over it in any state.
 */

/** @param {JobProps} props */
export function FollowedJob({ id, kinds, back, result, above }) {
  const endedId = useRef("");
  const loaded = useLoad(
    id,
    async (signal) => {
      try {
        /** @type {Job} */
        const job = await api(`${jobPath(id)}/status`, { signal });
        if (!isOpen(job)) endedId.current = id;
        return job;
      } catch (error) {
        if (isRefusal(error, 404)) endedId.current = id;
        throw error;
      }
    },
    { everyMs: endedId.current === id ? 0 : POLL_MS },
  );
  const { data: job, error } = loaded;

  function outcome() {
    if (!job) return !error && loading(t("Starting…"));
    if (!kinds.includes(job.kind))
      return problem(t("This job belongs to another screen. Open it from Jobs."));
    if (job.state === "cancelled") return headed("", t("Cancelled"));
    if (job.state === "failed") return problem(sentence(job.error ?? ""));
    if (job.state === "done") return result(job);
    if (state.isOffline)
      return loading(t("The server cannot be reached. The job will show when it is back."));
    return loading(progressOf(job), job.done, job.total);
  }

  const cancel = () => api(jobPath(id), { method: "DELETE" }).then(loaded.again);
  const problems = job && !isOpen(job) && job.problem_count > 0 && warnings(job);
  return html`
    <div class="row">
      ${back}${job && isOpen(job) && mayEnd(job) && button(t("Cancel"), cancel)}
      <bdi class="quiet">${job?.filename}</bdi>
    </div>
    ${failure(error)}${job && above?.(job)}
    <div key=${id}>${outcome()}${problems}</div>
  `;
}
