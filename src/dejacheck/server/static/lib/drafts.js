// What someone has typed or ticked, and not yet sent. It is kept apart from the elements that show
// it, so it outlasts a redraw, a visit to another screen, a reload and an expired sign-in.

import { update } from "./state.js";

const MOST_KEPT = 200;
const SAVE_AFTER_MS = 300;
/** @type {Map<string, unknown>} The oldest first. */
const drafts = new Map(JSON.parse(sessionStorage.drafts ?? "[]"));
let timer = 0;

function save() {
  try {
    sessionStorage.drafts = JSON.stringify([...drafts].slice(-MOST_KEPT));
  } catch {
    sessionStorage.removeItem("drafts"); // They are too long for it, and last until a reload.
  }
}
addEventListener("pagehide", save);

/** @param {string} key @param {unknown} value Undefined forgets it. */
function setDraft(key, value) {
  drafts.delete(key);
  if (value !== undefined) drafts.set(key, value);
  clearTimeout(timer);
  timer = setTimeout(save, SAVE_AFTER_MS);
  update();
}

/**
 * @template T
 * @param {string} key
 * @param {T} untouched
 * @returns {[T, (value: T | undefined) => void]}
 */
export function draft(key, untouched) {
  return [/** @type {T} */ (drafts.get(key) ?? untouched), (value) => setDraft(key, value)];
}

export const draftKeys = () => [...drafts.keys()];

export function forgetDrafts() {
  drafts.clear();
  save();
}
