// Uploading a file, following its job, and showing what came of it.

import { api, refresh, request } from "./api.js";
import { listRecords } from "./archive.js";
import { card, recordBody } from "./cards.js";
import { button, count, el, failure, loading, p, save } from "./dom.js";

const STATUSES = { match: "checked before", possible: "possibly checked", none: "not found", no_text: "with no text" };

const download = (job, label, name) =>
  button(label, async () => save(await (await request(`jobs/${job.id}/file`)).blob(), name), "primary");
const answer = (headline, ...rest) => el("div", { className: "answer match" }, el("h2", {}, headline), ...rest);
const quoted = (match) => el("div", { className: "copy" }, recordBody(match));

const VIEWS = {
  "jobs/match": (job, { posts, distinct, statuses }) =>
    answer(`${count(posts, "post")}, ${distinct.toLocaleString("en")} distinct`,
      p("", Object.entries(statuses).map(([name, n]) => `${n} ${STATUSES[name] ?? name}`).join(" · ")),
      download(job, "Download the results", "results.xlsx")),
  "jobs/scan": (job, { sentences, flagged }) => [
    answer(`${flagged.length} of ${count(sentences, "sentence")} flagged`, download(job, "Download the report", "report.html")),
    flagged.map((found) =>
      card(p("quiet", [found.speaker, found.place].filter(Boolean).join(" · ")),
        el("blockquote", { dir: "auto" }, found.text), found.matches.map(quoted))),
  ],
  "jobs/cluster": (job, { posts, groups, unchecked }) => [
    answer(`${count(posts, "post")} in ${count(groups, "group")}`,
      p("", unchecked.length ? "The largest with no fact-check yet:" : "Every group has a fact-check."),
      download(job, "Download all groups", "groups.xlsx")),
    unchecked.map((group) =>
      card(p("quiet", count(group.size, "post"), group.match && " · possibly checked"),
        p("claim", group.text.slice(0, 500)), group.match && quoted(group.match))),
  ],
  imports: (job, result) => {
    refresh().then(() => listRecords());
    const counts = ["added", "updated", "unchanged", "skipped"].map((name) => `${result[name]} ${name}`);
    if (result.kept) counts.push(`${result.kept} kept as you edited or removed them`);
    return p("", counts.join(", "));
  },
};

async function run(form, out) {
  const { file, pasted, column, ...options } = Object.fromEntries(new FormData(form));
  const body = file.name ? file : new File([pasted], "pasted transcript.txt");
  if (!body.size) throw new Error("There is nothing in it: paste some text or choose a file.");
  const query = { filename: body.name, ...options };
  if (column) query.column = `${form.elements.column.dataset.field}=${column}`;
  out.replaceChildren(loading("Uploading…"));
  let job = await api(form.dataset.job, { method: "POST", query, body });
  while (job.state === "waiting" || job.state === "running") {
    const stage = job.stage ? `${job.stage}: ${job.done}${job.total ? ` of ${job.total}` : ""}` : "Starting…";
    out.replaceChildren(loading(stage, job.done, job.total));
    await new Promise((resolve) => setTimeout(resolve, 400));
    job = await api(`jobs/${job.id}/status`);
  }
  if (job.error) throw new Error(job.error);
  const problems = job.problems.map((problem) => p("warning", problem));
  out.replaceChildren(el("div", {}, VIEWS[form.dataset.job](job, job.result), problems));
}

for (const form of document.querySelectorAll("form[data-job]")) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    const out = form.nextElementSibling;
    event.submitter.disabled = true;
    await run(form, out).catch((error) => out.replaceChildren(failure(error)));
    event.submitter.disabled = false;
  };
}
