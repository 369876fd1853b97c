// A fact-check on the page, with its evidence and its reply.

import { api, known, refresh } from "./api.js";
import { $, ask, button, copy, el, languageName, p, toast } from "./dom.js";

const segmenter = new Intl.Segmenter("en", { granularity: "word" });
const RELATIONS = { denies: "The post denies it", related: "Another claim on its subject" };
const isWebLink = (url) => /^https?:\/\//i.test(url);

/** The text with the shared words marked. Their endings may differ, as they do in matching. */
export function highlighted(text, evidence) {
  const shared = evidence ? [...evidence.names, ...evidence.numbers, ...evidence.words] : [];
  const keys = shared.map((word) => word.toLowerCase());
  const alike = (word, key) => {
    const length = Math.max(4, Math.max(word.length, key.length) - 3);
    return word === key || (!/\d/.test(key) && word.length >= 4 && word.slice(0, length) === key.slice(0, length));
  };
  return [...segmenter.segment(text)].map(({ segment }) =>
    keys.some((key) => alike(segment.toLowerCase(), key)) ? el("mark", {}, segment) : segment,
  );
}

function source(record) {
  const link = isWebLink(record.url)
    ? el("a", { href: record.url, target: "_blank", rel: "noopener noreferrer" }, "Read the fact-check")
    : record.url;
  const publisher = record.publisher && el("bdi", {}, record.publisher);
  const language = record.language && languageName(record.language);
  const parts = [record.own && el("b", {}, "Our own"), publisher, record.date, language, link].filter(Boolean);
  return el("p", { className: "quiet" }, parts.map((part, i) => [i ? " · " : "", part]));
}

/** A title often denies the claim, so it is labelled as a title. */
export function recordBody(record) {
  const [label, text] = record.claim ? ["Claim", record.claim] : ["Title", record.title || record.summary];
  const rating = record.rating && el("bdi", { className: `rating ${record.common_rating ?? ""}` }, record.rating);
  const share = record.probability < 0.01 ? "Under 1" : Math.min(99, Math.round(100 * record.probability));
  const sure = [RELATIONS[record.relation], record.probability != null && `${share}% same claim`].filter(Boolean).join(" · ");
  return [
    el("div", { className: "top" },
      el("span", { className: "quiet" }, rating && [rating, " "], label),
      el("span", { className: "quiet" }, record.probability === 1 ? "Confirmed" : sure)),
    p("claim", highlighted(text, record.evidence)),
    source(record),
    (record.evidence?.warnings ?? []).map((warning) => p("warning", warning)),
  ];
}

export const card = (...children) => el("article", { className: "card" }, ...children);

export function replyButtons(match, language) {
  const template = () => known.templates[language] ?? known.templates.en;
  const values = { ...match, claim: match.claim || match.title };
  const text = () => template().replace(/\{(claim|rating|publisher|date|url)\}/g, (_, name) => values[name] ?? "");
  const reply = button("Copy reply", () => copy(text(), "The reply is copied."));
  reply.disabled = match.ratings_disagree;
  const edit = () =>
    ask($("#template-dialog"), { language, text: template() }, async (form) => {
      await api(`templates/${encodeURIComponent(form.language)}`, { method: "PUT", json: { text: form.text } });
      await refresh();
      toast("The template is saved.");
    });
  return [reply, button("Edit template", edit, "plain writer")];
}
