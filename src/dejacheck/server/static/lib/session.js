// Who is signed in, and keeping the archive's facts fresh for them.

import { go } from "./address.js";
import { api, Refusal } from "./api.js";
import { forgetDrafts } from "./drafts.js";
import { forgetKept } from "./files.js";
import { hasAccount, state, token, update } from "./state.js";

async function forgetWork() {
  forgetDrafts();
  update({ dialog: null });
  await forgetKept();
}

export async function refresh() {
  const asked = token();
  try {
    /** @type {[ArchiveInfo, Record<string, string>]} */
    const [archive, templates] = await Promise.all([api("archive"), api("templates")]);
    const isSame = String(archive.revision) === String(state.archive?.revision);
    const facets = isSame ? state.facets : await api("facets");
    if (asked !== token()) return;
    // Someone else must not find the unsent work of one whose sign-in has expired.
    if (sessionStorage.worker && sessionStorage.worker !== archive.name) await forgetWork();
    sessionStorage.worker = archive.name;
    update({ archive, templates, facets, isOffline: false, hasExpired: false });
  } catch (error) {
    update({ isOffline: error instanceof Refusal && error.isPassing });
    throw error;
  }
}

/** @param {string} name @param {string} password */
export async function signIn(name, password) {
  const session = await api("sessions", { json: { name, password }, secret: "" });
  sessionStorage.removeItem("token");
  localStorage.session = session.token;
  await refresh();
}

export async function signOut() {
  if (hasAccount()) {
    await api("sessions/current", { method: "DELETE" }).catch(() => {}); // It expires by itself.
    localStorage.removeItem("session");
  }
  sessionStorage.removeItem("token");
  update({ archive: null, hasExpired: false });
  go("search", {}, { replace: true });
  await forgetWork();
}
