// Confirming a story's answer. The reply that is sent is the one on screen. If the editor has left it as
// it was offered, each sender gets it in their own language.

import { api } from "../lib/api.js";
import { ask, button, count, el, field, languageName, latestInto, live, number, p, toast } from "../lib/dom.js";
import { recordBody } from "./record.js";
import { replyBox } from "./reply.js";

export const storyPath = (story) => `inbox/stories/${story.id}`;
const CONFIRM = "Confirm and reply";
/** What editors have typed and not yet sent, by story and fact-check. */
const drafts = new Map();

/** A colleague's decision is shown before it is overruled. */
export async function decide(story, path, method, json, again) {
  try {
    return await api(storyPath(story) + path, { method, json: { ...json, last_change: story.last_change } });
  } catch (error) {
    if (error.status !== 409) throw error;
    const [now] = (await api("inbox/stories", { query: { story: story.id } })).stories;
    const isOverruling = now && now.last_change !== story.last_change;
    if (isOverruling) story.last_change = now.last_change;
    await again();
    throw isOverruling ? new Error(`${error.message}.\nIf you still mean it, do it again.`) : error;
  }
}

async function confirm(story, record, text, { page, again }, isAsOffered) {
  if (!text.trim() && story.awaiting.senders) throw new Error("Write the reply first.");
  const json = { fact_check_id: record.id, up_to: page.last_tip, as_seen: inAReply(record), ...(text.trim() && !isAsOffered && { text }) };
  const { replies, held } = await decide(story, "/answer", "POST", json, again);
  drafts.delete(draftKey(story, record));
  toast(["Confirmed.", replies && `${count(replies, "sender")} will get the reply.`, held && `The reply to ${count(held, "sender")} is held, because this inbox is a copy.`].filter(Boolean).join(" "));
  await again();
}

const draftKey = (story, record) => JSON.stringify([story.id, record.id]);
export const inAReply = ({ claim, title, rating, publisher, date, url }) => ({ claim, title, rating, publisher, date, url });

/** A draft for an earlier version of the fact-check is set aside, since it may give the old verdict. */
function draftFor(story, record) {
  const [key, version] = [draftKey(story, record), JSON.stringify(inAReply(record))];
  const earlier = drafts.get(key);
  if (earlier?.version !== version) drafts.set(key, { version, setAside: earlier?.text ?? earlier?.setAside });
  return drafts.get(key);
}

/** Who has no reply yet, and in which words they asked. */
export function awaitingList({ awaiting: { senders, wordings, texts, languages }, text }) {
  if (!senders) return null;
  const isShownAbove = wordings === 1 && texts[0] === text.slice(0, 500);
  return el("div", { className: "awaiting" },
    p("", el("b", {}, `${count(senders, "sender")} ${senders === 1 ? "has" : "have"} no reply yet.`), !isShownAbove && " They wrote:"),
    !isShownAbove && texts.map((each) => el("blockquote", { dir: "auto" }, each || "A file, with no text")),
    wordings > texts.length && p("quiet", `There are ${number(wordings - texts.length)} more wordings among the story's tips.`),
    languages.length > 1 && p("quiet", `They wrote in ${new Intl.ListFormat("en").format(languages.map(languageName))}. Left as it is, the reply goes to each in their own language.`));
}

/** The story's ready reply, with the button that sends it. */
export function replyToConfirm(story, context) {
  const record = story.fact_check;
  const draft = draftFor(story, record);
  const label = !story.confirmed ? CONFIRM : story.awaiting.senders ? "Reply to new senders" : story.failed.length ? "Send the failed replies again" : "Use this reply from now on";
  const sending = (current) => button(label, () => confirm(story, record, current(), context, draft.text === undefined && story.approved_reply !== current()), "primary");
  return [
    draft.setAside && [p("warning", "The fact-check has changed, so the reply was written again. Yours was:"), el("blockquote", { dir: "auto", className: "whole" }, draft.setAside)],
    replyBox(record, context.templates, { sending, draft }),
  ];
}

async function replyFor(story, record, { templates }, draft, signal) {
  const post = story.awaiting.texts[0] || story.text;
  const reply = await api("replies", { method: "POST", json: { fact_check_id: record.id, post }, signal });
  return [
    !reply.text && p("warning", "This fact-check has no rating and no link, so there is no ready reply."),
    replyBox({ ...record, reply }, templates, { sending: () => null, draft }),
  ];
}

/** For a fact-check that is only possible or disputed, and so has no reply on the card. */
export async function confirmWithReply(story, context) {
  const record = story.fact_check;
  const draft = {};
  const fields = [recordBody(record), awaitingList(story), await replyFor(story, record, context, draft)];
  ask("Confirm this fact-check", fields, ({ reply }) => confirm(story, record, reply, context, draft.text === undefined), { label: CONFIRM });
}

export function chooseAnswer(story, context) {
  const [found, replyArea] = [live(), el("div")];
  const { signal } = new AbortController();
  const [putFound, putReply] = [latestInto(found, signal), latestInto(replyArea, signal)];
  let chosen, draft;

  function choose(record) {
    [chosen, draft] = [record, {}];
    putReply((own) => (record ? replyFor(story, record, context, draft, own) : Promise.resolve([])), record && "Writing the reply…");
  }
  const choice = (record) =>
    el("label", { className: "copy choice" }, el("input", { type: "radio", name: "id", required: true, onchange: () => choose(record) }), el("div", {}, recordBody(record)));
  function find(text) {
    if (!text.trim()) return;
    choose(undefined);
    putFound(async (own) => (await api("search", { method: "POST", json: { text, k: 5 }, signal: own })).matches.map(choice), "Searching…");
  }
  function onkeydown(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    find(words.value);
  }
  const words = el("input", { dir: "auto", value: story.text.slice(0, 300), onkeydown });

  find(story.text);
  ask("Choose its fact-check", [field("Search, with Enter", words), found, awaitingList(story), replyArea], async ({ reply }) => {
    if (!chosen) throw new Error("Choose a fact-check first.");
    if (reply === undefined) throw new Error("Read the reply first.");
    await confirm(story, chosen, reply, context, draft.text === undefined);
  }, { label: CONFIRM });
  words.select();
}

/** With a `story`, only its replies. */
export function releaseHeld(held, again, story) {
  ask(`Send ${held === 1 ? "1 held reply" : `${number(held)} held replies`}?`,
    p("", "This inbox was copied, moved or upgraded. If another copy has sent these replies, their senders will get them twice."),
    async () => {
      await api("inbox/release", { method: "POST", json: { story: story?.id } });
      await again();
    }, { label: "Send" });
}
