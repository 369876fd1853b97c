// Looking up a file of posts.

import { answer, count, el, number, p } from "../lib/dom.js";
import { firstImport } from "../parts/archive-tabs.js";
import { download, followJob } from "../parts/job.js";
import { uploadForm } from "../parts/upload.js";

export const title = "Look up many posts";
const STATUSES = { match: "checked before", possible: "possibly checked", none: "not found", no_text: "with no text" };

function result(job) {
  const { posts, distinct, statuses, skipped } = job.result;
  const figures = [...Object.entries(statuses).map(([name, total]) => [total, STATUSES[name] ?? name]), [skipped, "not looked up"]];
  return answer("match", `${count(posts, "post")}, ${number(distinct)} distinct`,
    el("ul", { className: "figures" }, figures.map(([total, label]) => total > 0 && el("li", {}, el("b", {}, number(total)), ` ${label}`))),
    download(job, "Download the results", "results.xlsx"));
}

export function show(query, signal) {
  if (query.job) return followJob({ screen: "batch", kind: "match", again: "Look up another file", result }, query.job, signal);
  return [
    firstImport(),
    p("lead", "You get your own sheet back, row for row, with an answer and a reply beside each post."),
    uploadForm({ screen: "batch", route: "jobs/match", of: "posts", prompt: "A spreadsheet, CSV, text file or WhatsApp export", action: "Look up", labels: { text: "Post" } }, signal),
  ];
}
