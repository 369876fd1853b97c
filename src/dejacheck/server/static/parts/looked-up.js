// A file of tips that has been looked up: as rows, or as groups of one claim.

import { h } from "preact";
import { useState } from "preact/hooks";
import { address } from "../lib/address.js";
import { api } from "../lib/api.js";
import { useLoad } from "../lib/hooks.js";
import { t } from "../lib/language.js";
import { sentence } from "../lib/sentences.js";
import { html } from "../lib/view.js";
import { statusName } from "./answer.js";
import { download, jobPath } from "./job.js";
import { Growing, offsetOf, PAGE, pageLinks } from "./paging.js";
import { counted, dotted, empty, headed, quiet, tabs, warning, whenLoaded } from "./pieces.js";
import { attachedRecord } from "./record.js";

const SHOWN_CHARACTERS = 500;

/** @typedef {{posts: number, distinct: number, skipped: number, statuses: Counts}} RowCounts */
/** @typedef {Record<string, number>} Counts */
/** @typedef {{job: Job, query: Query}} ResultProps */

/** @param {string} text */
const start = (text) =>
  text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;

/**
 * One of a job's lists, under a tab for each.
 * @template T
 * @param {ResultProps} props
 * @param {{route: string, key: string, lists: Record<string, string>, nothing: string}} own
 * @param {(item: T) => View} card
 */
function useLists({ job, query }, { route, key, lists, nothing }, card) {
  const [first] = Object.keys(lists);
  const show = query.show && Object.hasOwn(lists, query.show) ? query.show : first;
  const asked = { show, offset: offsetOf(query), limit: PAGE };
  const loaded = useLoad([job.id, asked], (signal) =>
    api(`${jobPath(job.id)}/${route}`, { query: asked, signal }),
  );
  const items = Object.entries(lists).map(([name, label]) => {
    return { name, label, href: address("posts", { job: job.id, show: name }) };
  });
  const list = whenLoaded(loaded, (page) => [
    page.total ? page[key].map(card) : empty(show === first ? nothing : t("There are none.")),
    pageLinks("posts", query, page.total),
  ]);
  return html`${tabs(t("Lists"), items, show)}${list}`;
}

/** @param {Result & {number: number}} row */
function rowCard({ number, status, text, matches, notes, error }) {
  const label = matches[0]?.reply ? t("Open, with its reply") : t("Open");
  const search = html`<a href=${address("search", { text })}>${label}</a>`;
  return html`
    <article class="card" key=${number}>
      <p class="size quiet">
        <span class="badge ${status}">${error ? t("Not looked up") : statusName(status)}</span>
        ${t("Post {number}", { number })}
      </p>
      ${text && html`<p class="claim" dir="auto">${start(text)}</p>`}
      ${error && warning(sentence(error))}${notes.map((note) => quiet(sentence(note)))}
      ${matches.map(attachedRecord)}${matches.length > 0 && html`<p>${search}</p>`}
    </article>
  `;
}

/** @param {ResultProps} props */
export function Rows(props) {
  const { posts, distinct, statuses, skipped } = /** @type {RowCounts} */ (props.job.result);
  const refused = skipped + (statuses.refused ?? 0);
  const found = ["match", "possible", "none", "no_text"].filter((name) => statuses[name]);
  const lists = {
    all: counted(t("All"), posts + skipped),
    ...Object.fromEntries(found.map((name) => [name, counted(statusName(name), statuses[name])])),
    ...(refused > 0 && { refused: counted(t("Not looked up"), refused) }),
  };
  const headline = t("{count} posts, {distinct} distinct", { count: posts, distinct });
  const own = { route: "rows", key: "rows", lists, nothing: t("There are none.") };
  return html`
    ${headed("match", headline, download(props.job, t("Download the results"), "results.xlsx"))}
    ${useLists(props, own, rowCard)}
  `;
}

/** @param {{group: Group}} props */
function GroupCard({ group: { size: count, status, text, posts, match } }) {
  const [wasOpened, setOpened] = useState(false);
  /** @param {number} offset */
  const next = (offset) =>
    posts
      .slice(offset, offset + PAGE)
      .map((post) => html`<p class="copy whole" dir="auto">${post.text}</p>`);
  const size = html`<b>${t("{count} posts", { count })}</b>`;
  return html`
    <article class="card">
      ${quiet(dotted([size, status === "possible" && statusName(status)]))}
      <p class="claim" dir="auto">${start(text)}</p>
      <details onToggle=${() => setOpened(true)}>
        <summary>${t("Show the posts")}</summary>
        ${wasOpened && h(Growing, { first: next(0), total: posts.length, next })}
      </details>
      ${match && attachedRecord(match)}
    </article>
  `;
}

/** @param {ResultProps} props */
export function Groups(props) {
  const result = /** @type {Record<string, number>} */ (props.job.result);
  const lists = {
    unchecked: counted(t("No fact-check yet"), result.unchecked_groups),
    checked: counted(t("Checked before"), result.checked_groups),
    no_claim: counted(t("No claim"), result.posts_with_no_claim),
  };
  const nothing = result.checked_groups
    ? t("Every group has a fact-check.")
    : t("No post in this file makes a claim. Was the right column read?");
  const headline = [
    t("{count} posts", { count: result.posts }),
    t("{count} claims", { count: result.unchecked_groups + result.checked_groups }),
  ].join(" · ");
  /** @param {Group} group */
  const card = (group) => h(GroupCard, { group, key: group.posts[0].id });
  return html`
    ${headed("match", headline, download(props.job, t("Download all groups"), "groups.xlsx"))}
    ${useLists(props, { route: "groups", key: "clusters", lists, nothing }, card)}
  `;
}
