// Writing to senders: an editor's own words, a saved reply, or a correction.

import { h } from "preact";
import { useState } from "preact/hooks";
import { api } from "../lib/api.js";
import { draft } from "../lib/drafts.js";
import { useUpdates } from "../lib/hooks.js";
import { language, t } from "../lib/language.js";
import { toast } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button, field, select, withValue } from "../parts/controls.js";
import { ask, Dialog, open } from "../parts/dialog.js";
import { quiet, quote, warning } from "../parts/pieces.js";
import { recordBody } from "../parts/record.js";
import { inAReply } from "../parts/reply.js";
import { whoGetsIt } from "./confirming.js";
import { storyPath } from "./stories.js";

/** @param {{replies: number, held: number}} queued */
const tellQueued = (queued) =>
  toast(whoGetsIt(queued) || t("Everyone has had these words already."));

/** @param {StoryProps & {saved: Record<string, Record<string, string>>}} props */
function WritingForm({ story, page, again, saved }) {
  useUpdates();
  const [name, setName] = useState("");
  const [text, setText] = draft(`words ${story.id}`, "");
  async function submit() {
    const json = { ...(name ? { saved: name } : { text }), up_to: page.last_tip };
    tellQueued(await api(`${storyPath(story)}/send`, { json }));
    if (!name) setText(undefined);
    await again();
  }
  /** @type {Choice[]} */
  const names = Object.keys(saved).map((each) => [each, t("Saved reply: {name}", { name: each })]);
  const box = html`
    <textarea rows="4" dir="auto" required value=${text} onInput=${withValue(setText)} />
  `;
  const texts = saved[name] ?? {};
  const preview = html`
    ${quote(texts[language.code] ?? texts.en ?? Object.values(texts)[0])}
    ${quiet(t("Each sender gets it in their own language, where there is one."))}
  `;
  return h(
    Dialog,
    { title: t("Write to {count} senders", { count: story.senders }), label: t("Send"), submit },
    field(
      t("Message"),
      select([["", t("My own words")], ...names], { value: name, onChoose: setName }),
    ),
    name ? preview : field(t("Your words"), box),
  );
}

/** @param {StoryProps} props */
export async function writeToSenders(props) {
  open(h(WritingForm, { ...props, saved: await api("inbox/saved-replies") }));
}

/** @param {Correction} correction @param {Again} again */
function correct({ fact_check_id, fact_check: record, senders: count, text: offered }, again) {
  /** @param {Record<string, string>} values */
  async function submit({ text }) {
    const json = {
      fact_check_id,
      ...(record && { as_seen: inAReply(record) }),
      ...(text !== offered && { text }),
    };
    tellQueued(await api("inbox/corrections", { json }).finally(again));
  }
  const box = html`<textarea name="text" rows="6" dir="auto" required defaultValue=${offered} />`;
  ask(
    { title: t("Send a correction to {count} senders", { count }), label: t("Send"), submit },
    html`
      ${record && recordBody(record)}${field(t("Correction"), box)}
      ${quiet(t("If you leave it as it is, each sender gets it in their own language."))}
    `,
  );
}

/**
 * For a fact-check that senders got with an earlier rating.
 * @param {Correction} each
 * @param {Again} again
 */
export function correctionNotice(each, again) {
  const { senders: count, fact_check: record } = each;
  const what = each.withdrawn
    ? t("{count} senders got a fact-check that has been withdrawn.", { count })
    : t("{count} senders got a fact-check whose rating has changed.", { count });
  return html`
    <div class="panel" key=${each.fact_check_id}>
      ${warning(what)}
      ${record && html`<p class="claim" dir="auto">${record.claim || record.title}</p>`}
      ${button(t("Send a correction…"), () => correct(each, again), "primary")}
    </div>
  `;
}
