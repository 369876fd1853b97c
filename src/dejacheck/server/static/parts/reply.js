// The reply to the public: shown before it is copied or sent, and open to changes.

import { api, refusal } from "../lib/api.js";
import { draft } from "../lib/drafts.js";
import { useLoad, useUpdates } from "../lib/hooks.js";
import { languageChoices, t } from "../lib/language.js";
import { archive, state } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button, copy, field, select, withValue } from "./controls.js";
import { failure, warning } from "./pieces.js";
import { editTemplate } from "./template.js";

/**
 * @typedef {object} ReplyDraft
 * @property {FactCheck} [record] The fact-check as it was when the editor began.
 * @property {number} [lastChange] The same for its story.
 * @property {Record<string, string>} [typed] What they typed, by language.
 * @property {boolean} [stillHolds] They have said so, though its story has lost that answer.
 * @property {string} [language] The one that they chose, or typed in.
 */

/** The fields of a fact-check that a reply can have. @param {FactCheck} record */
export const inAReply = ({ claim, title, rating, publisher, date, url }) => ({
  claim,
  title,
  rating,
  publisher,
  date,
  url,
});

/** @param {string} key */
export const replyDraft = (key) => draft(`reply ${key}`, /** @type {ReplyDraft} */ ({}));

export const outdatedText = () =>
  t("The fact-check has changed since you began this reply. Read it again.");

/** An editor's own words may give the verdict of a fact-check that has since changed. */
export function isOutdated(/** @type {ReplyDraft} */ kept, /** @type {FactCheck} */ record) {
  /** @param {FactCheck} each */
  const version = (each) => JSON.stringify([each.id, inAReply(each)]);
  return Boolean(kept.typed && kept.record && version(kept.record) !== version(record));
}

/**
 * @typedef {object} ReplyProps
 * @property {FactCheck} record With its ready `reply`.
 * @property {string} draftKey
 * @property {number} [lastChange]
 * @property {boolean} [hasLostAnswer] Its story no longer has this fact-check.
 * @property {boolean} [isInDialog] The dialog's own button sends it, and no other dialog can open.
 * @property {(text: string) => View} [sending] The buttons that send what is on screen.
 */

/** @param {ReplyProps} props */
export function ReplyBox({ record, draftKey, lastChange, hasLostAnswer, isInDialog, sending }) {
  useUpdates();
  const [kept, setKept] = replyDraft(draftKey);
  // A story's own reply may be one that an editor has approved, and no template.
  const isTranslated = kept.language && kept.language !== record.reply?.language;
  const translated = useLoad(
    [record.id, isTranslated && kept.language],
    /** @returns {Promise<Reply | null>} */
    async (signal) => {
      const json = { fact_check_id: record.id, language: kept.language };
      return isTranslated ? api("replies", { json, signal }) : null;
    },
    { version: [state.templates, inAReply(record)] },
  );
  const ready = isTranslated ? translated.data : record.reply;
  const language = kept.language ?? ready?.language ?? "en";
  const text = kept.typed?.[language] ?? ready?.text ?? "";

  const begun = kept.typed ? kept : { record, lastChange };
  /** @param {string} own */
  const type = (own) => setKept({ ...begun, language, typed: { ...kept.typed, [language]: own } });
  /** @param {string} code */
  const choose = (code) =>
    setKept(
      kept.typed || code !== record.reply?.language ? { ...begun, language: code } : undefined,
    );
  /** A new language is shown at once. @param {string} code */
  const saved = (code) => code !== language && !kept.typed && choose(code);
  const languages = select(languageChoices([language, ...Object.keys(state.templates)]), {
    value: language,
    label: t("Language of the reply"),
    onChoose: choose,
  });
  const box = html`
    <textarea rows="3" name="reply" dir="auto" value=${text} onInput=${withValue(type)} />
  `;
  let doubt = isOutdated(kept, record) && outdatedText();
  if (hasLostAnswer && !kept.stillHolds)
    doubt = t("This story no longer has the answer that your reply is for.");
  const holds = () => setKept({ ...kept, record, stillHolds: hasLostAnswer });
  function copyIt() {
    if (doubt) throw refusal(doubt);
    return copy(text, t("The reply is copied."));
  }
  const edit = () => editTemplate(language, saved);

  return html`
    <div class="reply">
      ${field(t("Reply"), box)}${failure(translated.error)}
      <div aria-live="polite">
        ${doubt && warning([doubt, " ", button(t("My reply still holds"), holds, "plain")])}
      </div>
      <div class="row">
        ${sending?.(text)}
        ${button(t("Copy reply"), copyIt, sending || isInDialog ? "" : "primary")}
        ${languages}
        ${kept.typed && button(t("Discard my changes"), () => setKept(undefined), "plain")}
        ${archive().can_write && !isInDialog && button(t("Edit template"), edit, "plain")}
      </div>
    </div>
  `;
}
