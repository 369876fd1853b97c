// What the whole page knows. A change draws the page again, and Preact touches only what differs.

const JOBS_KEPT = 100;
/** @type {Set<() => void>} */
const listeners = new Set();

export const state = {
  /** @type {ArchiveInfo | null} Null until the server has let us in. */
  archive: null,
  /** @type {Record<string, Record<string, number>>} The values that each filter can take. */
  facets: {},
  /** @type {Record<string, string>} The reply template of each language. */
  templates: {},
  isOffline: false,
  /** The sign-in has ended by itself, perhaps while someone was typing. */
  hasExpired: false,
  /** @type {View} */
  dialog: null,
  toast: "",
};

/** @param {Partial<typeof state>} [changes] */
export function update(changes) {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

/** Gives a function that ends the listening. @param {() => void} listener */
export function onUpdate(listener) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** For the screens, which are drawn only once someone is signed in. */
export const archive = () => /** @type {ArchiveInfo} */ (state.archive);

// A token lasts for ever, so it stays in its tab. A session expires, and all tabs share it.
export const token = () => String(sessionStorage.token || localStorage.session || "");
export const hasAccount = () => Boolean(localStorage.session) && !sessionStorage.token;

/** The read token has no name to list its jobs by, so the browser remembers those it started. */
export const guestJobs = () => String(localStorage.jobs ?? "").match(/\w+/g) ?? [];

/** @param {string} id */
export function rememberGuestJob(id) {
  localStorage.jobs = [...guestJobs(), id].slice(-JOBS_KEPT).join(" ");
}

const TOAST_MS = 6000;
let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => update({ toast: "" }), Math.max(TOAST_MS, 80 * text.length));
  update({ toast: text });
}
