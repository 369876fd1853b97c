// The answer for one post. Every button acts on the post that was searched.

import { h } from "preact";
import { address, go } from "../lib/address.js";
import { api } from "../lib/api.js";
import { languageName, moment, t } from "../lib/language.js";
import { sentence } from "../lib/sentences.js";
import { archive } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button, copy } from "./controls.js";
import { isFiltered, NO_FILTERS } from "./filters.js";
import { headed, quiet, warning } from "./pieces.js";
import { attachedRecord, highlighted, recordBody } from "./record.js";
import { ReplyBox } from "./reply.js";

/** @typedef {{result: SearchResult, query: Query, again: Again}} AnswerProps */

/** @param {string | null} status */
export function statusName(status) {
  if (status === "match") return t("Checked before");
  if (status === "possible") return t("Possibly checked before");
  if (status === "none") return t("Not found");
  return status === "no_text" ? t("Nothing to search by") : t("Nearest fact-checks");
}

/** @param {SearchResult} result @param {Query} query */
function whatWasSearched({ searched: count, language }, query) {
  const { fact_checks: total, languages, last_import: time } = archive();
  if (isFiltered(query))
    return t("The filters leave {shown} of {count} fact-checks.", { shown: count, count: total });
  const own = { language: languageName(language), number: languages[language] ?? 0 };
  const parts = [
    t("Searched {count} fact-checks.", { count }),
    language && t("In {language}: {number}.", own),
    time && t("Last import: {time}.", { time: moment(time) }),
  ];
  return parts.filter(Boolean).join(" ");
}

/** @param {SearchResult} result @param {Query} query */
function explanation(result, query) {
  switch (result.status) {
    case "match":
      return t("The same claim has a fact-check.");
    case "possible":
      return t("Compare the claims before you rely on this. “Same claim” gives the reply.");
    case "none":
      return whatWasSearched(result, query);
    case "no_text":
      return query.file ? t("Type what it says, or what it is said to show.") : "";
    default:
      return t("This archive's system gives no probabilities.");
  }
}

/** @param {AnswerProps} props */
function hiddenByFilters({ result: { hidden }, query }) {
  if (!hidden.length) return null;
  function clear() {
    go("search", { ...query, ...NO_FILTERS });
    document.getElementById("post")?.focus();
  }
  const what = t("The filters hide {count} fact-checks that may cover this post.", {
    count: hidden.length,
  });
  return html`
    <div class="panel hidden-matches">
      ${warning(what)}
      ${button(t("Search without the filters"), clear)}${hidden.map(attachedRecord)}
    </div>
  `;
}

/** @param {string} path @param {import("../lib/api.js").Options} options @param {Again} again */
async function changeFeedback(path, options, again) {
  await api(path, options);
  await again();
  // The button that was pressed is gone now.
  requestAnimationFrame(() => {
    const next = document.querySelector(".said button") ?? document.querySelector(".answer button");
    if (next instanceof HTMLElement && document.activeElement === document.body) next.focus();
  });
}

/** @param {Match} match @param {AnswerProps} props */
function feedbackButtons(match, { result, again }) {
  if (!archive().can_write || match.probability === 1) return null;
  /** @param {boolean} same */
  const give = (same) => () => {
    const json = { post: result.feedback_post, fact_check_id: match.id, same };
    return changeFeedback("feedback", { json }, again);
  };
  return html`
    <div class="row">
      ${button(t("Same claim"), give(true))}${button(t("Not the same"), give(false))}
    </div>
  `;
}

/** @param {Feedback} item @param {Again} again */
function feedbackGiven(item, again) {
  const undo = () => changeFeedback(`feedback/${item.id}`, { method: "DELETE" }, again);
  const what = item.same ? t("Marked as the same claim:") : t("Hidden, as it is not the same:");
  return html`
    <p class="panel said" key=${item.id}>
      ${what} <bdi>${item.fact_check}</bdi> ${button(t("Undo"), undo, "plain")}
    </p>
  `;
}

/** @param {Match} match @param {SearchResult} result */
function whyNoReply(match, result) {
  if (match.ratings_disagree) {
    return match.reply
      ? warning(
          t(
            "Fact-checks of this claim disagree on its rating. The reply is from the one that was marked.",
          ),
        )
      : warning(t("Fact-checks of this claim disagree on its rating, so there is no ready reply."));
  }
  const isMatch =
    result.status === "match" && Number(match.probability) >= archive().thresholds.match;
  const isBare = !match.reply && !match.rating_in_words && !match.url;
  return isMatch && isBare && quiet(t("It has no rating and no link, so there is no ready reply."));
}

/** The fact-checks of one claim. @param {Match[]} group @param {AnswerProps} props */
function groupCard(group, props) {
  const { result, query } = props;
  const [first, ...copies] = group.toSorted(
    (a, b) => Number(Boolean(b.reply)) - Number(Boolean(a.reply)) || Number(b.own) - Number(a.own),
  );
  /** @param {Match} record */
  const reply = (record) =>
    h(ReplyBox, { record, draftKey: JSON.stringify([query.text, query.file, record.id]) });
  /** @param {Match} record */
  const folded = (record) =>
    html`<details><summary>${t("Reply with this one")}</summary>${reply(record)}</details>`;
  const { passage, links } = first.evidence;
  const inPost = html`<blockquote dir="auto">${highlighted(passage, first.evidence)}</blockquote>`;
  const others = copies.map(
    (match) => html`
      <div class="copy" key=${match.id}>
        ${recordBody(match)}${feedbackButtons(match, props)}
        ${match.reply && folded(match)}
      </div>
    `,
  );
  return html`
    <article class="card" key=${first.id}>
      ${recordBody(first)}${passage && [quiet(t("In the post")), inPost]}
      ${links.map((link) => quiet(t("Shared link: {link}", { link })))}
      ${whyNoReply(first, result)}${feedbackButtons(first, props)}
      ${first.reply && reply(first)}${others}
    </article>
  `;
}

/** @param {AnswerProps} props */
export function Answer(props) {
  const { result, query, again } = props;
  const groups = [...Map.groupBy(result.matches, (match) => match.group).values()];
  /** @param {Match} match */
  const isLikely = (match) =>
    match === result.matches[0] || // It decides the status, whatever its probability.
    Number(match.probability) >= archive().thresholds.possible ||
    match.relation === "denies";
  const likely = groups.filter(
    (group) => !result.status || (result.status !== "none" && group.some(isLikely)),
  );
  const others = groups.filter((group) => !likely.includes(group));
  const nearby = html`
    <details>
      <summary>
        ${t("{count} nearby fact-checks, probably about other claims", { count: others.length })}
      </summary>
      ${others.map((group) => groupCard(group, props))}
    </details>
  `;
  // A file stays in this browser, so a link could not lead anyone to the same answer.
  const link = location.href.split("#")[0] + address("search", query);
  const share =
    !query.file && button(t("Copy link"), () => copy(link, t("The link is copied.")), "plain");
  const isHidden = result.hidden.length > 0 && ["none", "no_text"].includes(result.status ?? "");
  const content = html`
    <p>${isHidden ? whatWasSearched(result, query) : explanation(result, query)} ${share}</p>
    ${result.notes.map((note) => quiet(sentence(note)))}
  `;
  const headline = isHidden ? t("Not found with these filters") : statusName(result.status);
  return html`
    ${headed(result.status ?? "", headline, content)}
    ${result.feedback.filter((item) => item.fact_check).map((item) => feedbackGiven(item, again))}
    ${hiddenByFilters(props)}${likely.map((group) => groupCard(group, props))}
    ${others.length > 0 && nearby}
  `;
}
