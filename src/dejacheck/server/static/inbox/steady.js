// A list of stories that does not move under an editor's hands while colleagues change it.

import { useLayoutEffect, useRef } from "preact/hooks";
import { api } from "../lib/api.js";
import { useLoad } from "../lib/hooks.js";
import { t } from "../lib/language.js";
import { replyDraft } from "../parts/reply.js";
import { tickedStories } from "./merging.js";
import { draftKeyOf, storyNow, storyPage } from "./stories.js";

const POLL_MS = 2000;

/** A story that has `left` the list, or is `gone` from the inbox, stays while it is in use. */
/** @typedef {{story: Story, place: "listed" | "left" | "gone"}} Shown */

function focusedStory() {
  const card = document.activeElement?.closest("[data-story]");
  return Number(card?.getAttribute("data-story"));
}

/** @param {Story} story */
function hasUnsentWork(story) {
  const [[ticked], [reply]] = [tickedStories(), replyDraft(draftKeyOf(story))];
  return ticked.includes(story.id) || reply.own !== undefined;
}

/**
 * @param {Shown[]} before
 * @param {Story[]} listed
 * @param {number} decided The story that the editor has just acted on. It may leave.
 * @param {AbortSignal} signal
 * @returns {Promise<Shown[]>}
 */
async function withThoseInUse(before, listed, decided, signal) {
  /** @type {Map<number, Shown>} */
  const shown = new Map(listed.map((story) => [story.id, { story, place: "listed" }]));
  const focused = focusedStory();
  const held = before.filter(
    ({ story }) => hasUnsentWork(story) || (story.id === focused && story.id !== decided),
  );
  for (const { story } of held.filter((each) => !shown.has(each.story.id))) {
    const now = await storyNow(story.id, signal);
    shown.set(story.id, now ? { story: now, place: "left" } : { story, place: "gone" });
  }
  // While the list is in use, its stories keep their order and new ones join at its end.
  const isInUse =
    focused || held.length > 0 || document.querySelector("[data-story]:hover, dialog");
  const order = [...(isInUse ? before.map((each) => each.story.id) : []), ...shown.keys()];
  return [...new Set(order)].flatMap((id) => shown.get(id) ?? []);
}

/** When the story that had the focus has left, the one in its place takes it. */
function useFocusInPlace(/** @type {Shown[]} */ shown) {
  const focusedAt = useRef(-1);
  const cards = () => [...document.querySelectorAll("[data-story]")];
  // This runs before the list is drawn again, and the effect after it.
  focusedAt.current = cards().findIndex((card) => card.contains(document.activeElement));
  useLayoutEffect(() => {
    const next = focusedAt.current >= 0 && (cards()[focusedAt.current] ?? cards().at(-1));
    const isLost = document.activeElement === document.body;
    if (isLost && next instanceof HTMLElement) next.focus({ preventScroll: true });
  }, [shown]);
}

/** `again(id)` loads the list after the editor's own change to that story. @param {Params} query */
export function useSteadyStories(query) {
  const last = useRef({ asked: "", shown: /** @type {Shown[]} */ ([]), decided: 0 });
  const loaded = useLoad(
    query,
    async (signal) => {
      /** @type {[StoryPage, {corrections: Correction[]}]} */
      const [page, { corrections }] = await Promise.all([
        storyPage(query, signal),
        api("inbox/corrections", { signal }),
      ]);
      const asked = JSON.stringify(query);
      const before = last.current.asked === asked ? last.current.shown : [];
      const shown = await withThoseInUse(before, page.stories, last.current.decided, signal);
      signal.throwIfAborted();
      last.current = { asked, shown, decided: 0 };
      return { page, corrections, shown, asked };
    },
    { everyMs: POLL_MS, staysShown: true },
  );
  useFocusInPlace(loaded.data?.shown ?? []);
  function again(decided = 0) {
    last.current.decided = decided;
    return loaded.again();
  }
  return { ...loaded, again, isCurrent: loaded.data?.asked === JSON.stringify(query) };
}

/** @param {Shown} shown */
export function noticeFor({ place }) {
  if (place === "gone") return t("This story has been merged into another, or erased.");
  return place === "left" && t("This story is no longer in this list.");
}
