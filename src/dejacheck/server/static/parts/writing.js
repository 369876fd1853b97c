// Writing to senders: an editor's own words, a saved reply, or a correction.

import { api } from "../lib/api.js";
import { ask, button, count, el, field, p, select, toast } from "../lib/dom.js";
import { inAReply, storyPath } from "./confirming.js";
import { recordBody } from "./record.js";

function tellQueued({ replies, held }) {
  const parts = [replies && `${count(replies, "sender")} will get it.`, held && `It is held for ${count(held, "sender")}, because this inbox is a copy.`];
  toast(parts.filter(Boolean).join(" ") || "Everyone has had these words already.");
}

export async function writeToSenders(story, { page, again }) {
  const saved = await api("inbox/saved-replies");
  const text = el("textarea", { name: "text", rows: 4, dir: "auto", required: true });
  const [own, shown] = [field("Your words", text), el("blockquote", { dir: "auto", className: "whole" })];
  const preview = el("div", { hidden: true }, shown, p("quiet", "Each sender gets it in their own language, where there is one."));
  function onchange({ target: { value } }) {
    own.hidden = text.disabled = Boolean(value);
    preview.hidden = !value;
    shown.textContent = value && (saved[value].en ?? Object.values(saved[value])[0]);
  }
  ask(`Write to ${count(story.senders, "sender")}`, [
    field("Message", select({ name: "saved", onchange }, [["", "My own words"], ...Object.keys(saved).map((name) => [name, `Saved reply: ${name}`])])), own, preview,
  ], async (values) => {
    const json = { ...(values.saved ? { saved: values.saved } : { text: values.text }), up_to: page.last_tip };
    tellQueued(await api(`${storyPath(story)}/send`, { method: "POST", json }));
    await again();
  }, { label: "Send" });
}

function correct({ fact_check_id, fact_check: record, senders, text }, again) {
  const box = el("textarea", { rows: 6, dir: "auto", required: true, value: text });
  ask(`Send a correction to ${count(senders, "sender")}`, [
    record && recordBody(record), field("Correction", box),
    p("quiet", "If you leave it as it is, each sender gets it in their own language."),
  ], async () => {
    const json = { fact_check_id, ...(record && { as_seen: inAReply(record) }), ...(box.value !== text && { text: box.value }) };
    tellQueued(await api("inbox/corrections", { method: "POST", json }).finally(again));
  }, { label: "Send" });
}

/** A notice for each fact-check that senders got with an earlier rating. */
export const correctionNotices = (corrections, again) => corrections.map((each) =>
  el("div", { className: "panel" },
    p("warning", `${count(each.senders, "sender")} got a fact-check ${each.withdrawn ? "that has been withdrawn" : "whose rating has changed"}.`),
    each.fact_check && el("p", { className: "claim", dir: "auto" }, each.fact_check.claim || each.fact_check.title),
    button("Send a correction…", () => correct(each, again), "primary")));
