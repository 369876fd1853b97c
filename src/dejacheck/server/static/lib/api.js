// Talking to the server.

import { state, tell } from "./state.js";

const UNREACHABLE = "The server cannot be reached. Check your connection, then try again.";
// What the page shows in place of a field's name in the API. Most errors need no label.
const FIELD_LABELS = { id: "", text: "", image: "", media: "", body: "", claim: "", language: "", filename: "", name: "", saved: "", Authorization: "", header_row: "Row of the header: " };

const capitalised = (text) => text.replace(/^[a-z]+(?=,? )/, (word) => word[0].toUpperCase() + word.slice(1));

/** An error has the reply's `status` and `remedy`, and `passing` if the same request may work in a moment. */
export async function request(path, { method = "GET", json, body, query = {}, signal, token = state.token } = {}) {
  const headers = { ...(json && { "Content-Type": "application/json" }), ...(token && { Authorization: `Bearer ${token}` }) };
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().filter(Boolean).map((each) => [name, each]));
  const link = `api/v1/${path}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`;
  const reply = await fetch(link, { method, headers, signal, body: json ? JSON.stringify(json) : body }).catch(() => {
    signal?.throwIfAborted();
    throw Object.assign(new Error(UNREACHABLE), { passing: true });
  });
  if (reply.ok) return reply;
  if (reply.status === 401 && state.archive && token === state.token) signOut(), tell("address"), tell("expired");
  const detail = await reply.json().catch(() => null);
  const passing = [429, 502, 503, 504].includes(reply.status);
  const fallback = reply.status === 413 ? "It is too large for this server." : passing ? UNREACHABLE : `The server answered ${reply.status}.`;
  const { message = fallback, field, description, remedy } = detail?.error ?? {};
  const text = Object.hasOwn(FIELD_LABELS, field) ? FIELD_LABELS[field] + description : message;
  throw Object.assign(new Error(capitalised(text)), { status: reply.status, remedy, passing });
}

export async function api(path, options) {
  const reply = await request(path, options);
  return reply.status === 204 ? null : reply.json();
}

const FILE_LIMIT_MB = 20;

/** A picture or a recording, as a JSON request takes it. */
export const base64 = (file) =>
  new Promise((resolve, reject) => {
    if (file.size > FILE_LIMIT_MB * 10 ** 6) throw new Error(`A picture or a recording can be ${FILE_LIMIT_MB} MB at most.`);
    const onload = (event) => resolve(event.target.result.split(",").at(-1));
    Object.assign(new FileReader(), { onload, onerror: () => reject(new Error("The file cannot be read.")) }).readAsDataURL(file);
  });

export async function refresh() {
  const before = JSON.stringify([state.archive, state.offline]);
  const { token } = state;
  try {
    const archive = await api("archive");
    const changed = archive.revision !== state.archive?.revision;
    const facets = changed ? await api("facets") : state.facets;
    if (token !== state.token) return;
    const finished = archive.embedded === 1 && state.archive?.embedded < 1;
    Object.assign(state, { archive, facets, offline: false });
    if (changed || finished) tell("records");
  } catch (error) {
    state.offline = Boolean(error.passing);
    throw error;
  } finally {
    if (before !== JSON.stringify([state.archive, state.offline])) tell("summary");
  }
}

export function signOut() {
  if (!state.typedToken) state.session = "";
  Object.assign(state, { archive: null, facets: null, screenshot: null, token: "", jobs: [] });
  tell("summary");
}
