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
 * @property {boolean} [isInDialog] The dialog's own button sends it, and no other dialog can open.
 * @property {(text: string) => View} [sending] The buttons that send what is on screen.
 */

/** @param {ReplyProps} props */
export function ReplyBox({ record, draftKey, lastChange, isInDialog, sending }) {
  useUpdates();
  const [kept, setKept] = replyDraft(draftKey);
  const translated = useLoad(
    [record.id, kept.language],
    /** @returns {Promise<Reply | null>} */
    async (signal) => {
      const json = { fact_check_id: record.id, language: kept.language };
      return kept.language ? api("replies", { json, signal }) : null;
    },
    { version: [state.templates, inAReply(record)] },
  );
  const ready = kept.language ? translated.data : record.reply;
  const language = kept.language ?? ready?.language ?? "en";
  const text = kept.typed?.[language] ?? ready?.text ?? "";

  const begun = kept.typed ? kept : { record, lastChange };
  /** @param {string} own */
  const type = (own) => setKept({ ...begun, language, typed: { ...kept.typed, [language]: own } });
  /** @param {string} code */
  const choose = (code) => setKept({ ...begun, language: code });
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
  const outdated = [
    outdatedText(),
    " ",
    button(t("My reply still holds"), () => setKept({ ...kept, record }), "plain"),
  ];
  function copyIt() {
    if (isOutdated(kept, record)) throw refusal(outdatedText());
    return copy(text, t("The reply is copied."));
  }
  const edit = () => editTemplate(language, saved);

  return html`
    <div class="reply">
      ${field(t("Reply"), box)}${failure(translated.error)}
      <div aria-live="polite">${isOutdated(kept, record) && warning(outdated)}</div>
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
