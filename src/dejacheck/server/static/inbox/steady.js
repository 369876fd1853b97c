// A list of stories that does not move under an editor's hands while colleagues change it.

import { useLayoutEffect, useRef } from "preact/hooks";
import { api } from "../lib/api.js";
import { useLoad } from "../lib/hooks.js";
import { replyDraft } from "../parts/reply.js";
import { tickedStories } from "./merging.js";
import { draftKeyOf, mergedInto, storyNow, storyPage } from "./stories.js";

const POLL_MS = 2000;

/**
 * A story that has `left` the list, or is `gone` from the inbox, stays while it is in use.
 * @typedef {object} Shown
 * @property {Story} story
 * @property {"listed" | "left" | "gone"} place
 * @property {number} [mergedInto] The story that took in one that is gone.
 * @property {number} [gap] Its card's height, if only its place is kept under the pointer.
 */

/** @param {number} id */
const cardOf = (id) => document.querySelector(`[data-story="${id}"]`);

function focusedStory() {
  const card = document.activeElement?.closest("[data-story]");
  return Number(card?.getAttribute("data-story"));
}

/** @param {Story} story */
function hasUnsentReply(story) {
  const [reply] = replyDraft(draftKeyOf(story));
  return Boolean(reply.typed);
}

/** @param {Shown} shown @param {AbortSignal} signal @returns {Promise<Shown>} */
async function departed({ story }, signal) {
  const now = await storyNow(story.id, signal);
  if (now) return { story: now, place: "left" };
  return { story, place: "gone", mergedInto: await mergedInto(story) };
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
  const [[ticked], focused] = [tickedStories(), focusedStory()];
  // Nothing tells where a finger is about to land.
  const isPointedAt =
    matchMedia("(pointer: coarse)").matches || document.querySelector(".stories:hover");
  /** @param {Shown} each */
  const isHeld = ({ story }) =>
    hasUnsentReply(story) ||
    ticked.includes(story.id) ||
    (story.id === focused && story.id !== decided);

  for (const each of before.filter(({ story }) => !shown.has(story.id))) {
    const { id } = each.story;
    const gap = each.gap ?? cardOf(id)?.getBoundingClientRect().height;
    if (isHeld(each)) shown.set(id, await departed(each, signal));
    else if (isPointedAt)
      shown.set(id, each.gap ? each : { ...(await departed(each, signal)), gap });
  }
  // While the list is in use, its stories keep their order and new ones join at its end.
  const isInUse = isPointedAt || focused || before.some(isHeld) || document.querySelector("dialog");
  const order = [...(isInUse ? before.map((each) => each.story.id) : []), ...shown.keys()];
  return [...new Set(order)].flatMap((id) => shown.get(id) ?? []);
}

/** When the story that had the focus has left, the one in its place takes it. */
function useFocusInPlace() {
  const cards = () => [...document.querySelectorAll("[data-story]")];
  // This runs before the list is drawn again, and the effect after it.
  const focusedAt = cards().findIndex((card) => card.contains(document.activeElement));
  useLayoutEffect(() => {
    const next = focusedAt >= 0 && (cards()[focusedAt] ?? cards().at(-1));
    const isLost = document.activeElement === document.body;
    if (isLost && next instanceof HTMLElement) next.focus({ preventScroll: true });
  });
}

/** When something above it grows or shrinks, what is pointed at or typed in stays where it is. */
function useAnchor() {
  const inUse = [...document.querySelectorAll(".stories :hover, .stories textarea:focus")];
  const before = inUse.map((node) => ({ node, top: node.getBoundingClientRect().top }));
  useLayoutEffect(() => {
    const anchor = before.findLast(({ node, top }) => node.isConnected && top < innerHeight);
    if (anchor) scrollBy(0, anchor.node.getBoundingClientRect().top - anchor.top);
  });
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
      // No other list would show the reply to a story that is gone.
      const before = last.current.shown.filter(
        ({ story, place }) =>
          last.current.asked === asked || (place === "gone" && hasUnsentReply(story)),
      );
      const shown = await withThoseInUse(before, page.stories, last.current.decided, signal);
      signal.throwIfAborted();
      last.current = { asked, shown, decided: 0 };
      return { page, corrections, shown, asked, show: query.show };
    },
    { everyMs: POLL_MS, staysShown: true },
  );
  useFocusInPlace();
  useAnchor();
  function again(decided = 0) {
    last.current.decided = decided;
    return loaded.again();
  }
  return { ...loaded, again, isCurrent: loaded.data?.asked === JSON.stringify(query) };
}
