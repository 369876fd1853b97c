// Confirming a story's answer. The reply that is sent is the one on screen. If the editor has left
// it as it was offered, each sender gets it in their own language.

import { h } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { api, refusal } from "../lib/api.js";
import { useLoad } from "../lib/hooks.js";
import { languageName, listed, t } from "../lib/language.js";
import { toast } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button, field, withValue } from "../parts/controls.js";
import { ask, Dialog, open } from "../parts/dialog.js";
import { quiet, quote, warning, whenLoaded } from "../parts/pieces.js";
import { recordBody } from "../parts/record.js";
import { inAReply, isOutdated, outdatedText, ReplyBox, replyDraft } from "../parts/reply.js";
import { decide, draftKeyOf, headlineOf } from "./stories.js";

/** @param {{replies: number, held: number}} queued */
export const whoGetsIt = ({ replies, held }) =>
  [
    replies > 0 && t("{count} senders will get it.", { count: replies }),
    held > 0 && t("It is held for {count} senders, because this inbox is a copy.", { count: held }),
  ]
    .filter(Boolean)
    .join(" ");

/**
 * @param {StoryProps} props
 * @param {FactCheck} record
 * @param {string} text
 * @param {string} draftKey
 */
async function confirm(props, record, text, draftKey) {
  const { story, page, again } = props;
  const [kept, setKept] = replyDraft(draftKey);
  if (isOutdated(kept, record)) throw refusal(outdatedText());
  if (!text.trim() && story.awaiting.senders) throw refusal(t("Write the reply first."));
  const isOwn = Object.values(kept.typed ?? {}).includes(text);
  const isAsOffered = !isOwn && !kept.language && story.approved_reply !== text;
  const queued = await decide(props, "/answer", "POST", {
    fact_check_id: record.id,
    up_to: page.last_tip,
    as_seen: inAReply(record),
    ...(text.trim() && !isAsOffered && { text }),
  });
  // What they wrote in other languages has not been sent.
  const others = Object.entries(kept.typed ?? {}).filter(([, own]) => own !== text);
  setKept(others.length ? { record, typed: Object.fromEntries(others) } : undefined);
  const nobody = t("No sender was waiting on a bot, so nothing was sent.");
  toast(`${story.confirmed ? t("It is saved.") : t("Confirmed.")} ${whoGetsIt(queued) || nobody}`);
  await again();
}

/** Who has no reply yet, and in which words they asked. @param {Story} story */
function awaitingList({ awaiting: { senders: count, wordings, texts, languages }, text }) {
  if (!count) return null;
  const isShownAbove = wordings === 1 && texts[0] === text.slice(0, 500);
  const more = wordings - texts.length;
  const names = { languages: listed(languages.map(languageName)) };
  const waiting = t("{count} senders have no reply yet.", { count });
  const several = t(
    "They wrote in {languages}. Left as it is, the reply goes to each in their own language.",
    names,
  );
  return html`
    <div class="awaiting">
      <p><b>${waiting}</b> ${!isShownAbove && t("They wrote:")}</p>
      ${!isShownAbove && texts.map((each) => quote(each || t("A file, with no text")))}
      ${more > 0 && quiet(t("The story's tips have {count} more wordings.", { count: more }))}
      ${languages.length > 1 && quiet(several)}
    </div>
  `;
}

/** @param {Story} story */
function sendingLabel({ confirmed, awaiting, failed }) {
  if (!confirmed) return t("Confirm and reply");
  if (awaiting.senders) return t("Reply to new senders");
  return failed.length ? t("Send the failed replies again") : t("Use this reply from now on");
}

/**
 * The story's ready reply, with the button that sends it. One that is being written stays, even
 * if a colleague takes the story's answer away.
 * @param {StoryProps} props
 */
export function replyToConfirm(props, isGone = false) {
  const { story } = props;
  const draftKey = draftKeyOf(story);
  const [kept] = replyDraft(draftKey);
  const ready =
    !isGone && story.status !== "dismissed" && story.fact_check?.reply && story.fact_check;
  const record = ready || (kept.typed && kept.record);
  if (!record) return null;
  /** @param {string} text */
  const sending = (text) =>
    ready && button(sendingLabel(story), () => confirm(props, record, text, draftKey), "primary");
  const own = { lastChange: story.last_change, hasLostAnswer: !ready, sending };
  return html`${ready && awaitingList(story)}${h(ReplyBox, { record, draftKey, ...own })}`;
}

/** @param {Story} story @param {FactCheck} record */
const dialogKey = (story, record) => `${draftKeyOf(story)} ${record.id}`;

/**
 * For a fact-check that has no reply on the story's card.
 * @param {{story: Story, record: FactCheck}} props
 */
function ReplyFor({ story, record }) {
  const json = { fact_check_id: record.id, post: story.awaiting.texts[0] || story.text };
  const loaded = useLoad(
    json,
    /** @returns {Promise<Reply>} */ (signal) => api("replies", { json, signal }),
  );
  const draftKey = dialogKey(story, record);
  // The button that sends it is always in view, so the reply must be too.
  useLayoutEffect(() => {
    document.querySelector("dialog .reply")?.scrollIntoView({ block: "nearest" });
  }, [loaded.data]);
  /** @param {Reply} reply */
  const draw = (reply) => html`
    ${!reply.text && warning(t("It has no rating and no link, so there is no ready reply."))}
    ${h(ReplyBox, { record: { ...record, reply }, draftKey, isInDialog: true })}
  `;
  return html`${awaitingList(story)}${whenLoaded(loaded, draw)}`;
}

/**
 * @param {StoryProps} props
 * @param {FactCheck | undefined} record
 * @param {string | undefined} text
 */
function confirmInDialog(props, record, text) {
  if (!record) throw refusal(t("Choose a fact-check first."));
  if (text === undefined) throw refusal(t("Read the reply first."));
  return confirm(props, record, text, dialogKey(props.story, record));
}

/** @param {StoryProps} props @param {FactCheck} record */
export function confirmWithReply(props, record) {
  ask(
    {
      title: t("Confirm this fact-check"),
      label: t("Confirm and reply"),
      submit: ({ reply }) => confirmInDialog(props, record, reply),
    },
    html`${recordBody(record)}${h(ReplyFor, { story: props.story, record })}`,
  );
}

/** By meaning, and then by the archive's words, links and ids. */
async function candidates(/** @type {string} */ text, /** @type {AbortSignal} */ signal) {
  if (!text.trim()) return [];
  const [searched, named] = await Promise.all([
    api("search", { json: { text, k: 5 }, signal }),
    api("fact-checks", { query: { words: text.slice(0, 300), limit: 3 }, signal }),
  ]);
  /** @type {FactCheck[]} */
  const matches = searched.matches;
  /** @type {FactCheck[]} */
  const others = named.fact_checks.filter(
    (/** @type {FactCheck} */ each) => !matches.some(({ id }) => id === each.id),
  );
  return named.total === 1 ? [...others, ...matches] : [...matches, ...others];
}

/**
 * A probability and its warnings are about the words that were searched.
 * @param {FactCheck} record
 */
const withoutVerdict = (record) => ({ ...record, probability: null, evidence: undefined });

/** @param {StoryProps} props */
function AnswerChooser(props) {
  const { story } = props;
  const [typed, setTyped] = useState(story.text.slice(0, 300));
  const [asked, setAsked] = useState(story.text);
  const [chosen, setChosen] = useState(/** @type {FactCheck | undefined} */ (undefined));
  const loaded = useLoad(asked, (signal) => candidates(asked, signal));

  function find() {
    if (typed !== asked) setChosen(undefined);
    setAsked(typed);
  }
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    find();
  }
  /** @param {{currentTarget: HTMLInputElement}} event */
  const onFocus = (event) => event.currentTarget.select();
  const box = html`
    <input dir="auto" value=${typed} onInput=${withValue(setTyped)} ...${{ onKeyDown, onFocus }} />
  `;
  /** @param {FactCheck} record */
  const choice = (record) => html`
    <label class="copy choice">
      <input type="radio" name="id" checked=${record.id === chosen?.id}
        onChange=${() => setChosen(record)} />
      <div>${recordBody(asked === story.text ? record : withoutVerdict(record))}</div>
    </label>
    ${record.id === chosen?.id && h(ReplyFor, { story, record })}
  `;
  return h(
    Dialog,
    {
      title: t("Choose its fact-check"),
      label: t("Confirm and reply"),
      submit: ({ reply }) => confirmInDialog(props, chosen, reply),
    },
    html`
      ${quote(headlineOf(story))}
      <div class="row ends">${field(t("Search"), box)}${button(t("Find"), find)}</div>
      ${whenLoaded(loaded, (records) => records.map(choice), t("Searching…"))}
    `,
  );
}

/** @param {StoryProps} props */
export const chooseAnswer = (props) => open(h(AnswerChooser, props));

/**
 * With a `story`, only its replies.
 * @param {number} count
 * @param {Again} again
 * @param {Story} [story]
 */
export function releaseHeld(count, again, story) {
  const submit = () => api("inbox/release", { json: { story: story?.id } }).then(again);
  const risk = [
    t("This inbox was copied, moved or upgraded."),
    t("If another copy has sent these replies, their senders will get them twice."),
  ].join(" ");
  ask(
    { title: t("Send {count} held replies?", { count }), label: t("Send"), submit },
    html`<p>${risk}</p>`,
  );
}
