// Merging stories: those that were ticked, in any list, and those that the server finds alike.

import { address } from "../lib/address.js";
import { api, refusal } from "../lib/api.js";
import { draft } from "../lib/drafts.js";
import { useLoad } from "../lib/hooks.js";
import { t } from "../lib/language.js";
import { toast } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { dotted, quiet } from "../parts/pieces.js";
import { recordBody } from "../parts/record.js";
import { headlineOf, statusLabels, storyNow, storyPath } from "./stories.js";

/** Finding them reads every story's vector, so it is done less often than the list is loaded. */
const LIKELY_EVERY_MS = 20_000;

export const tickedStories = () => draft("ticked stories", /** @type {number[]} */ ([]));

/** @param {ShortStory} story */
const sizeAndStatus = ({ count, status }) =>
  dotted([t("{count} tips", { count }), statusLabels()[status]]);

/** If the stories do not share one confirmed fact-check, the editor says which stays. */
function answerChoices(/** @type {Story[]} */ stories) {
  const answers = new Map(
    stories.map((story) =>
      story.confirmed ? [story.fact_check_id, story.fact_check] : ["", null],
    ),
  );
  if (answers.size === 1) return null;
  /** @param {string | null} value @param {View} label */
  const choice = (value, label) => html`
    <label class="copy choice">
      <input type="radio" name="answer" value=${value} required /><div>${label}</div>
    </label>
  `;
  return html`
    <fieldset>
      <legend><b>${t("Which answer does the merged story have?")}</b></legend>
      ${[...answers].map(([id, record]) => record && choice(id, recordBody(record)))}
      ${choice("", t("None, until an editor confirms one"))}
    </fieldset>
  `;
}

/** A colleague's decision is shown once, and then counts as seen. @param {Story[]} stories */
async function checkNothingWasDecided(stories) {
  const lines = [];
  for (const story of stories) {
    const now = (await storyNow(story.id)) ?? story;
    if (now.last_change !== story.last_change && now.status !== story.status) {
      lines.push(`${statusLabels()[now.status]}: ${headlineOf(now)}`);
    }
    Object.assign(story, now);
  }
  if (!lines.length) return;
  const first = t("Someone has changed this meanwhile.");
  throw refusal([first, ...lines, t("If you still mean it, do it again.")].join("\n"));
}

/** @param {number[]} ids @param {Again} again */
export async function mergeStories(ids, again) {
  const found = (await Promise.all(ids.map((id) => storyNow(id)))).filter(
    (story) => story !== undefined,
  );
  /** @param {number[]} gone */
  function untick(gone) {
    const [ticked, setTicked] = tickedStories();
    setTicked(ticked.filter((id) => !gone.includes(id)));
  }
  if (found.length < ids.length) {
    untick(ids.filter((id) => !found.some((story) => story.id === id)));
    await again();
    throw refusal(
      t("One of these stories has been merged or erased meanwhile, so nothing was changed."),
    );
  }
  if (found.length < 2) throw refusal(t("Tick another story first. It can be in any list."));
  // The merged story is the first, and is dismissed if that one is.
  const stories = found.toSorted(
    (a, b) =>
      Number(a.status === "dismissed") - Number(b.status === "dismissed") || b.count - a.count,
  );
  /** @param {Record<string, string>} values */
  async function submit({ answer }) {
    await checkNothingWasDecided(stories);
    const json = { stories: stories.map((story) => story.id), answer };
    const { id } = await api("inbox/merge", { json });
    untick(ids);
    toast(t("They are merged. The story has a button to undo that."));
    await again();
    // By then the dialog has closed, and the list has been drawn.
    requestAnimationFrame(() => {
      const next = document.querySelector(`[data-story="${id}"]`) ?? document.querySelector("main");
      if (next instanceof HTMLElement) next.focus();
    });
  }
  const items = stories.map(
    (story) => html`<li><bdi>${headlineOf(story)}</bdi> ${quiet(sizeAndStatus(story))}</li>`,
  );
  ask(
    { title: t("Merge {count} stories?", { count: stories.length }), label: t("Merge"), submit },
    html`<ul>${items}</ul><p>${t("Merging sends no reply.")}</p>${answerChoices(stories)}`,
  );
}

/** By the id of each story. @param {Story[]} stories @returns {Record<number, ShortStory[]>} */
export function useLikelyMerges(stories) {
  const ids = stories.map((story) => story.id).toSorted();
  const changes = stories.map((story) => `${story.id} ${story.last_change}`).toSorted();
  const { data } = useLoad(
    ids,
    async (signal) =>
      ids.length ? api("inbox/likely-merges", { query: { story: ids }, signal }) : null,
    { version: changes, everyMs: LIKELY_EVERY_MS, staysShown: true },
  );
  return data?.merges ?? {};
}

/** @param {Story} story @param {ShortStory} other @param {Again} again */
export function likelyMerge(story, other, again) {
  const keepApart = () =>
    api(`${storyPath(story)}/keep-apart`, { json: { story: other.id } }).then(again);
  return html`
    <div class="likely" key=${other.id}>
      ${quiet(dotted([t("This may be the same rumour"), sizeAndStatus(other)]))}
      <p dir="auto"><a href=${address("story", { id: other.id })}>${headlineOf(other)}</a></p>
      ${button(t("Merge…"), () => mergeStories([story.id, other.id], again), "plain")}
      ${button(t("Keep apart"), keepApart, "plain")}
    </div>
  `;
}
