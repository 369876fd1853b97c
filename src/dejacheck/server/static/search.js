// Looking up one post. The search is kept after the link's #, which is never sent to a server.

import { api, known, refresh } from "./api.js";
import { card, highlighted, recordBody, replyButtons } from "./cards.js";
import { $, button, copy, count, el, failure, languageName, loading, p } from "./dom.js";

const ANSWERS = {
  match: ["Checked before", "The same claim has a fact-check."],
  possible: ["Possibly checked before", "Compare the claims before you rely on this."],
  none: ["Not found", ""],
  no_text: ["Nothing to search by", "The post has no words, and no link that the archive knows."],
};
const form = $("#search-form");
const out = $("#search-out");
let picture = null;
let latest = 0;

function setPicture(file) {
  picture = file;
  URL.revokeObjectURL($("#picture img").src);
  $("#picture").hidden = !file;
  if (!file) return;
  $("#picture img").src = URL.createObjectURL(file);
  search();
}

const base64 = (file) =>
  new Promise((resolve, reject) => {
    const onload = (event) => resolve(event.target.result.split(",")[1]);
    Object.assign(new FileReader(), { onload, onerror: () => reject(new Error("The file cannot be read.")) }).readAsDataURL(file);
  });

async function search(notice) {
  const fields = Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
  if (!fields.text && !picture) return out.replaceChildren(failure(new Error("Paste a post or add a screenshot first.")));
  const turn = ++latest;
  history.replaceState(null, "", `#search?${new URLSearchParams(fields)}`);
  out.replaceChildren(loading(picture ? "Reading the screenshot…" : "Searching…"));
  try {
    const json = { ...fields, image: picture && (await base64(picture)) };
    const [result] = await Promise.all([api("search", { method: "POST", json }), refresh()]);
    if (turn !== latest) return;
    out.replaceChildren(el("div", {}, notice, shown(result, fields)));
    if (notice) $("button", notice).focus();
  } catch (error) {
    if (turn === latest) out.replaceChildren(failure(error));
  }
}

function searched(language) {
  const { fact_checks: total, languages, last_import: time } = known.archive;
  const last = time ? `The last import was on ${new Date(time).toLocaleDateString("en", { dateStyle: "long" })}.` : "";
  const own = `${(languages[language] ?? 0).toLocaleString("en")} of them in ${languageName(language)}`;
  return `Searched ${count(total, "fact-check")}, ${own}. ${last}`;
}

function shown(result, fields) {
  const [headline, line] = ANSWERS[result.status] ?? ["Nearest fact-checks", "This archive's system gives no probabilities."];
  const link = () => `${location.href.split("#")[0]}#search?${new URLSearchParams({ ...fields, text: result.text })}`;
  const groups = [...Map.groupBy(result.matches, (match) => match.group).values()];
  const floor = known.archive.thresholds.possible ?? 0;
  const likely = groups.filter((group) => !result.status || group[0].probability >= floor || group[0].relation === "denies");
  const others = groups.filter((group) => !likely.includes(group));
  return [
    el("div", { className: `answer ${result.status}` },
      el("h2", {}, headline),
      p("", result.status === "none" ? searched(result.language) : line, " ",
        button("Copy link", () => copy(link(), "The link is copied."), "plain")),
      result.notes.map((note) => p("quiet", note))),
    picture && result.text && el("details", {}, el("summary", {}, "Text read from the screenshot"), p("", result.text)),
    likely.map((group) => groupCard(group, result)),
    others.length > 0 &&
      el("details", {}, el("summary", {}, `${count(others.length, "nearby fact-check")}, probably about other claims`),
        others.map((group) => groupCard(group, result))),
  ];
}

function groupCard(group, result) {
  const [first, ...copies] = group.toSorted((a, b) => b.own - a.own);
  const { passage, links } = first.evidence;
  return card(
    recordBody(first),
    first.ratings_disagree && p("warning", "These fact-checks disagree on the rating, so there is no ready reply."),
    passage && el("blockquote", { dir: "auto", className: "quiet" }, el("bdi", {}, "In the post: "), highlighted(passage, first.evidence)),
    links.map((link) => p("quiet", `Shared link: ${link}`)),
    el("div", { className: "row" }, feedbackButtons(first, result), replyButtons(first, result.language || "en")),
    copies.map((match) =>
      el("div", { className: "copy" }, recordBody(match), el("div", { className: "row writer" }, feedbackButtons(match, result)))),
  );
}

function feedbackButtons(match, result) {
  const give = (same) => async () => {
    const { id } = await api("feedback", { method: "POST", json: { post: result.text, fact_check_id: match.id, same } });
    const undo = button("Undo", () => api(`feedback/${id}`, { method: "DELETE" }).then(() => search()), "plain");
    await search(p("panel", `Marked as ${same ? "the same claim" : "not the same"}. `, undo));
  };
  return [button("Same claim", give(true), "writer"), button("Not the same", give(false), "writer")];
}

export function openSearch(parameters) {
  if (parameters.has("text")) {
    for (const field of form.elements) if (field.name) field.value = parameters.get(field.name) ?? "";
    $("#filters").open = parameters.size > 1;
    search();
  }
  $("#post").focus();
}

form.onsubmit = (event) => (event.preventDefault(), search());
form.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
};
form.ondragover = (event) => (event.preventDefault(), form.classList.add("dropping"));
form.ondragleave = () => form.classList.remove("dropping");
form.ondrop = form.onpaste = (event) => {
  form.classList.remove("dropping");
  const [file] = (event.dataTransfer ?? event.clipboardData).files;
  if (file) event.preventDefault(), setPicture(file);
};
$("#image").onchange = (event) => (setPicture(event.target.files[0]), (event.target.value = ""));
$("#picture button").onclick = () => setPicture(null);
