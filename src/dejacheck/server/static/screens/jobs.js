// The jobs that the server is working on, or still has the results of.

import { address } from "../lib/address.js";
import { api } from "../lib/api.js";
import { useLoad } from "../lib/hooks.js";
import { moment, t } from "../lib/language.js";
import { guestJobs } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button } from "../parts/controls.js";
import { isOpen, jobPath, mayEnd, progressOf } from "../parts/job.js";
import { pageLinks, pageOf } from "../parts/paging.js";
import { dotted, empty, quiet, whenLoaded } from "../parts/pieces.js";

export const title = () => t("Jobs");
const POLL_MS = 1500;

/** Each kind's screen and name. @returns {Record<string, [string, string]>} */
const kinds = () => ({
  match: ["posts", t("A file of tips, as rows")],
  cluster: ["posts", t("A file of tips, as groups")],
  tips: ["posts", t("A file of tips, for the inbox")],
  scan: ["scan", t("Transcript")],
  import: ["import", t("Import fact-checks")],
});

/** @param {Job} job @param {Again} again */
function jobCard(job, again) {
  const [screen, name] = kinds()[job.kind];
  /** @type {Record<string, string>} */
  const ends = { done: t("Done"), failed: t("Failed"), cancelled: t("Cancelled") };
  const end = () => api(jobPath(job.id), { method: "DELETE" }).then(again);
  return html`
    <article class="card" key=${job.id}>
      ${quiet(dotted([name, moment(job.created)]))}
      <p class="claim"><bdi>${job.filename}</bdi></p>
      <p>${ends[job.state] ?? progressOf(job)}</p>
      <div class="row">
        <a class="button" href=${address(screen, { job: job.id })}>${t("Open")}</a>
        ${mayEnd(job) && button(isOpen(job) ? t("Cancel") : t("Delete"), end)}
      </div>
    </article>
  `;
}

/** @param {{query: Query}} props */
export function Screen({ query }) {
  const loaded = useLoad(
    null,
    /** @returns {Promise<Job[]>} */
    (signal) => api("jobs", { query: { id: guestJobs() }, signal }),
    { everyMs: POLL_MS },
  );
  const lead = t(
    "Files are worked on one at a time, also while this page is closed. A result is kept for an hour.",
  );
  const list = whenLoaded(loaded, (jobs) => [
    jobs.length
      ? pageOf(jobs, query).map((job) => jobCard(job, loaded.again))
      : empty(t("There are no jobs.")),
    pageLinks("jobs", query, jobs.length),
  ]);
  return html`<p class="lead">${lead}</p>${list}`;
}
