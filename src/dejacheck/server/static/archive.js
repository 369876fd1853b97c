// Browsing, adding, correcting and removing fact-checks, and the list of feedback.

import { api, refresh } from "./api.js";
import { card, recordBody } from "./cards.js";
import { $, ask, button, count, el, failure, loading, p, save, toast } from "./dom.js";

const PAGE = 20;
const pathOf = (record) => `fact-checks/${encodeURIComponent(record.id)}`;

async function changed(message) {
  toast(message);
  await refresh();
  await listRecords();
}

function edit(record) {
  ask($("#record-dialog"), record ?? {}, async (form) => {
    const touched = Object.entries(form).filter(([name, value]) => value !== (record?.[name] ?? ""));
    const json = Object.fromEntries(touched.map(([name, value]) => [name, name === "date" ? value || null : value]));
    await api(record ? pathOf(record) : "fact-checks", { method: record ? "PATCH" : "POST", json });
    await changed("The fact-check is saved.");
  });
}

async function remove(record) {
  if (!confirm("Remove this fact-check? Later imports will leave it out.")) return;
  await api(pathOf(record), { method: "DELETE" });
  await changed("The fact-check is removed.");
}

export async function listRecords(offset = 0) {
  const out = $("#list-out");
  out.replaceChildren(loading("Loading…"));
  try {
    const words = $("#list-form").elements.words.value;
    const { total, fact_checks: records } = await api("fact-checks", { query: { words, offset, limit: PAGE } });
    const actions = (record) => [button("Correct", () => edit(record)), button("Remove", () => remove(record))];
    out.replaceChildren(el("div", {},
      total ? p("quiet", count(total, "fact-check")) : p("empty", words ? "No fact-check has all of these words." : "The archive is empty."),
      records.map((record) => card(recordBody(record), el("div", { className: "row writer" }, actions(record)))),
      el("div", { className: "row" },
        offset > 0 && button("Newer", () => listRecords(offset - PAGE)),
        offset + PAGE < total && button("Older", () => listRecords(offset + PAGE)))));
  } catch (error) {
    out.replaceChildren(failure(error));
  }
}

async function listFeedback() {
  const out = $("#feedback div");
  try {
    const all = await api("feedback");
    const lines = () => new Blob(all.map((item) => `${JSON.stringify(item)}\n`));
    const undo = (item) => button("Undo", () => api(`feedback/${item.id}`, { method: "DELETE" }).then(listFeedback), "plain");
    out.replaceChildren(el("div", {},
      all.length ? button("Export all", () => save(lines(), "feedback.jsonl")) : p("quiet", "There is no feedback yet."),
      all.slice(-50).reverse().map((item) =>
        p("copy", `${item.same ? "Same claim as" : "Not the same as"} ${item.fact_check_id}: `, el("bdi", {}, item.post.slice(0, 200)), undo(item)))));
  } catch (error) {
    out.replaceChildren(failure(error));
  }
}

$("#list-form").onsubmit = (event) => (event.preventDefault(), listRecords());
$("#new-record").onclick = () => edit(null);
$("#feedback").ontoggle = (event) => event.target.open && listFeedback();
