// Talking to the server, and what the page knows of the archive.

import { $, count, el, languageName } from "./dom.js";

export const known = { archive: null, templates: {} };

export async function request(path, { method = "GET", json, body, query } = {}) {
  const headers = json ? { "Content-Type": "application/json" } : {};
  if (sessionStorage.token) headers.Authorization = `Bearer ${sessionStorage.token}`;
  const link = `api/v1/${path}${query ? `?${new URLSearchParams(query)}` : ""}`;
  const reply = await fetch(link, { method, headers, body: json ? JSON.stringify(json) : body }).catch(() => {
    throw new Error("The server cannot be reached. Check that it is running, then try again.");
  });
  if (reply.ok) return reply;
  const detail = await reply.json().catch(() => null);
  const message = detail?.error?.message ?? `The server answered ${reply.status}.`;
  throw Object.assign(new Error(message), { status: reply.status });
}

export async function api(path, options) {
  const reply = await request(path, options);
  return reply.status === 204 ? null : reply.json();
}

export async function refresh() {
  const [archive, templates] = await Promise.all([api("archive"), api("templates")]);
  Object.assign(known, { archive, templates });
  document.body.classList.toggle("can-write", archive.can_write);
  const embedded = archive.embedded < 1 ? ` · ${Math.floor(100 * archive.embedded)}% embedded` : "";
  $("#summary").textContent = count(archive.fact_checks, "fact-check") + embedded;
  const select = $("#filters [name=language]");
  const chosen = select.value;
  const codes = [...new Set([...Object.keys(archive.languages), chosen])].filter(Boolean);
  select.replaceChildren(select.options[0], ...codes.map((value) => el("option", { value }, languageName(value))));
  select.value = chosen;
  const names = Object.keys(archive.publishers).slice(0, 300);
  $("#publishers").replaceChildren(...names.map((value) => el("option", { value })));
}
