// Talking to the server.

import { queryString } from "./address.js";
import { t } from "./language.js";
import { clause, sentence } from "./sentences.js";
import { state, token, update } from "./state.js";

export class Refusal extends Error {
  /** @param {string} message @param {number} status 0 if no answer came. */
  constructor(message, status, { remedy = "", field = "", mergedInto = 0 } = {}) {
    super(message);
    this.status = status;
    this.remedy = remedy;
    this.field = field;
    this.mergedInto = mergedInto;
    /** The same request may work in a moment. */
    this.isPassing = [0, 429, 502, 503, 504].includes(status);
  }
}

/** @param {unknown} error @param {number[]} statuses @returns {error is Refusal} */
export const isRefusal = (error, ...statuses) =>
  error instanceof Refusal && statuses.includes(error.status);

/** A browser's own errors have texts that were written for programmers. @param {unknown} error */
export function messageOf(error) {
  if (error instanceof Refusal) return error.message;
  console.error(error);
  return t("That did not work. Reload the page, and try again.");
}

/** What the page itself refuses to do. @param {string} message */
export const refusal = (message) => new Refusal(message, 400);

export const unreachable = () =>
  t("The server cannot be reached. Check your connection, and try again.");

/** The fields of the API whose errors do not say what they are about. */
const fieldLabels = () =>
  new Map([
    ["header_row", t("Row of the header")],
    ["keep_days", t("Days that a tip is kept")],
    ["since", t("From")],
    ["until", t("Until")],
    ["date", t("Date")],
    ["language", t("Language")],
    ["note", t("Note")],
  ]);

/** @param {Response} reply */
async function refusalOf(reply) {
  const {
    message,
    field,
    description,
    remedy,
    merged_into: mergedInto,
  } = (await reply.json().catch(() => null))?.error ?? {};
  const label = fieldLabels().get(field);
  let text = [502, 503, 504].includes(reply.status) ? unreachable() : t("The server refused this.");
  if (label) text = `${label}: ${clause(description)}`;
  else if (message) text = sentence(description ?? message);
  else if (reply.status === 413) text = t("It is too large for this server.");
  return new Refusal(text, reply.status, { remedy, field, mergedInto });
}

/**
 * @typedef {object} Options
 * @property {string} [method]
 * @property {object} [json]
 * @property {Blob} [body]
 * @property {Params} [query]
 * @property {AbortSignal} [signal]
 * @property {string} [secret] In place of the token that is signed in.
 */

/** Throws a `Refusal`. @param {string} path @param {Options} [options] */
export async function request(path, { method, json, body, query = {}, signal, secret } = {}) {
  const used = secret ?? token();
  const reply = await fetch(`api/v1/${path}${queryString(query)}`, {
    method: method ?? (json || body ? "POST" : "GET"),
    headers: {
      ...(json && { "Content-Type": "application/json" }),
      ...(used && { Authorization: `Bearer ${used}` }),
    },
    body: json ? JSON.stringify(json) : body,
    signal,
  }).catch(() => {
    signal?.throwIfAborted();
    throw new Refusal(unreachable(), 0);
  });
  if (reply.ok) return reply;
  if (reply.status === 401 && state.archive && used === token()) {
    update({ archive: null, hasExpired: true });
  }
  throw await refusalOf(reply);
}

/** @param {string} path @param {Options} [options] */
export async function api(path, options) {
  const reply = await request(path, options);
  return reply.status === 204 ? null : reply.json();
}
