// A fact-check on the page, with the evidence that it matched by.

import { day, languageName, listed, percent, t } from "../lib/language.js";
import { sentence } from "../lib/sentences.js";
import { html } from "../lib/view.js";
import { dotted, quiet, warning } from "./pieces.js";

const segmenter = new Intl.Segmenter("en", { granularity: "word" });
const TEXTS = /** @type {const} */ (["claim", "title", "summary", "body"]);
const ARTICLE_START = 400;

export const textLabels = () => ({
  claim: t("Claim"),
  title: t("Title"),
  summary: t("Summary"),
  body: t("Article"),
});

/** Their endings may differ, as they do in matching. @param {string} word @param {string} key */
function isAlike(word, key) {
  const length = Math.max(4, Math.max(word.length, key.length) - 3);
  const hasSameStart = word.length >= 4 && word.slice(0, length) === key.slice(0, length);
  return word === key || (!/\d/.test(key) && hasSameStart);
}

/** The text with the shared words marked. @param {string} text @param {Evidence} [evidence] */
export function highlighted(text, evidence) {
  if (!evidence) return text;
  const { names, numbers, words } = evidence;
  const keys = [...names, ...numbers, ...words].map((word) => word.toLowerCase());
  return [...segmenter.segment(text)].map(({ segment }) =>
    keys.some((key) => isAlike(segment.toLowerCase(), key))
      ? html`<mark>${segment}</mark>`
      : segment,
  );
}

/** @param {string | undefined} data A JPEG, in base64. @param {string} alt */
export const thumbnail = (data, alt) =>
  data && html`<img class="thumbnail" src=${`data:image/jpeg;base64,${data}`} alt=${alt} />`;

/** @param {string} data @param {string} caption @param {number} [seconds] Its place in a clip. */
function figure(data, caption, seconds) {
  const at = seconds != null && new Date(1000 * seconds).toISOString().slice(14, 19);
  return html`
    <figure>
      ${thumbnail(data, "")}<figcaption class="quiet">${dotted([caption, at])}</figcaption>
    </figure>
  `;
}

/** Those that the post shares stand beside the post's own. @param {FactCheck} record */
function pictures({ evidence, media }) {
  const shared = (evidence?.pictures ?? []).map((each) => [
    figure(each.post_thumbnail, t("In the post"), each.post_time),
    figure(each.thumbnail, t("In the fact-check"), each.time),
  ]);
  if (shared.length) return html`<div class="pictures shared">${shared}</div>`;
  const own = media.map((each) => thumbnail(each.thumbnail, each.name)).filter(Boolean);
  return own.length > 0 && html`<div class="pictures">${own}</div>`;
}

/** @param {FactCheck} record */
function source({ url, own, publisher, date, language }) {
  const read = t("Read the fact-check");
  const link = html`<a href=${url} target="_blank" rel="noopener noreferrer">${read}</a>`;
  return dotted([
    own && html`<b>${t("Our own")}</b>`,
    publisher && html`<bdi>${publisher}</bdi>`,
    date && day(date),
    language && languageName(language),
    /^https?:\/\//i.test(url) ? link : url,
  ]);
}

/** @param {FactCheck} record */
function sureness({ probability, relation, verified }) {
  if (probability == null) return "";
  if (probability === 1) return t("Marked as the same claim");
  const share = percent(Math.max(0.01, Math.min(0.99, probability)));
  let text = t("{share} same claim", { share });
  if (probability < 0.01) text = t("Under {share} same claim", { share });
  else if (relation && !verified) text = t("About {share} same claim", { share });
  return dotted([
    relation === "denies" && t("The post denies it"),
    relation === "related" && t("Another claim on its subject"),
    text,
  ]);
}

/** The field that stands for a record: its claim, or else the first that it has. */
export const mainField = (/** @type {FactCheck} */ record) =>
  TEXTS.find((name) => record[name]) ?? "claim";

/** @param {FactCheck} record */
function rating(record) {
  return html`
    <p class="verdict">
      <span class="quiet">${t("Rating:")}</span>${" "}
      <bdi class="rating ${record.common_rating}">${record.rating_in_words || record.rating}</bdi>
    </p>
  `;
}

/** A title often denies the claim, so the text is labelled with what it is. */
export function recordBody(/** @type {FactCheck} */ record) {
  const name = mainField(record);
  const isCut = name === "body" && record.body.length >= ARTICLE_START;
  const text = isCut ? `${record.body.slice(0, ARTICLE_START)}…` : record[name];
  return html`
    <div class="top quiet"><span>${textLabels()[name]}</span> <span>${sureness(record)}</span></div>
    <p class="claim" dir="auto">${highlighted(text, record.evidence)}</p>
    ${record.rating && rating(record)}${quiet(source(record))}${pictures(record)}
    ${record.evidence?.warnings.map((text) => warning(sentence(text)))}
  `;
}

/** A fact-check under the post, group or sentence that it is about. @param {FactCheck} match */
export const attachedRecord = (match) => html`
  <div class="copy" key=${match.id}>
    ${recordBody(match)}
    ${match.ratings_disagree && warning(t("Fact-checks of this claim disagree on its rating."))}
  </div>
`;

/** The texts that are searched too, but that a card does not show. @param {FactCheck} record */
export function otherTexts(record) {
  const names = TEXTS.filter(
    (name) => record[name] && (name !== mainField(record) || record[name].length >= ARTICLE_START),
  );
  if (!names.length) return null;
  const texts = names.map(
    (name) => html`${quiet(textLabels()[name])}<p class="whole" dir="auto">${record[name]}</p>`,
  );
  const summary = listed(names.map((name) => textLabels()[name]));
  return html`<details><summary>${summary}</summary>${texts}</details>`;
}
