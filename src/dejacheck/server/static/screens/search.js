// Asking about one post: its words, its picture or recording, or both.

import { h } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { address, go } from "../lib/address.js";
import { api, isRefusal, messageOf } from "../lib/api.js";
import { draft } from "../lib/drafts.js";
import { base64, keepFile } from "../lib/files.js";
import { useDropOrPaste, useKeptFile, useLoad } from "../lib/hooks.js";
import { t } from "../lib/language.js";
import { archive, state } from "../lib/state.js";
import { html } from "../lib/view.js";
import { Answer } from "../parts/answer.js";
import { firstImport } from "../parts/archive-tabs.js";
import { button, field, fileButton, submitOnCtrlEnter, withValue } from "../parts/controls.js";
import { FilterBar, filtersOf } from "../parts/filters.js";
import { empty, problem, quiet, whenLoaded } from "../parts/pieces.js";

export const title = () => t("Has this been checked?");
const MEDIA_TYPES = "image/*,audio/*,video/*,.opus,.heic,.heif,.pdf";
const FILE_FIELDS = ["image", "media", "body"];
/** Stands in the address for the words of a file, when the user has deleted them all. */
const NO_WORDS = " ";

/** @param {File} file */
const isPicture = (file) =>
  file.type.startsWith("image/") ||
  /\.(png|jpe?g|gif|webp|bmp|tiff?|hei[cf]|avif)$/i.test(file.name);

/** What was typed over a search's `text` and `words`. @param {Query} query */
const typedAt = (query) => draft(`post ${address("search", query)}`, /** @type {Query} */ ({}));

/** `query.words` has the file's words, once they were corrected. */
async function search(
  /** @type {Query} */ query,
  /** @type {File | null} */ file,
  /** @type {AbortSignal} */ signal,
) {
  const json = {
    text: query.text ?? "",
    ...filtersOf(query),
    ...(file && { [isPicture(file) ? "image" : "media"]: await base64(file) }),
    ...(file && query.words && { file_words: query.words.trim() }),
    show_hidden: true,
  };
  return /** @type {SearchResult} */ (await api("search", { json, signal }));
}

/**
 * @param {object} props
 * @param {File} props.file
 * @param {string} [props.words] Those that were read or heard in it, once they are known.
 * @param {(words: string) => void} props.onType
 * @param {() => void} props.onRemove
 */
function Attachment({ file, words, onType, onRemove }) {
  const url = useMemo(() => URL.createObjectURL(file), [file]);
  const [broken, setBroken] = useState("");
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  const shown = isPicture(file)
    ? html`<img src=${url} alt=${t("The picture")} onError=${() => setBroken(url)} />`
    : html`<audio src=${url} controls onError=${() => setBroken(url)} />`;
  const other = /^(audio|video)\//.test(file.type)
    ? t("Words in the recording")
    : t("Words in the file");
  const label = isPicture(file) ? t("Words in the picture") : other;
  const box = html`<textarea rows="2" dir="auto" value=${words} onInput=${withValue(onType)} />`;
  const hint = quiet(t("If some are wrong or missing, correct them and search again."));
  return html`
    <div class="attachment">
      <div class="row">
        ${broken !== url && shown}<bdi>${file.name}</bdi>
        ${button(t("Take out"), onRemove, "plain")}
      </div>
      ${words !== undefined && [field(label, box), hint]}
    </div>
  `;
}

/** @param {{query: Query}} props */
export function Screen({ query }) {
  const [typed, setTyped] = typedAt(query);
  const [refused, setRefused] = useState({ at: "", why: "" });
  const [readWords, setReadWords] = useState({ file: "", words: "" });
  const file = useKeptFile(query.file);
  const text = typed.text ?? query.text ?? "";
  const isFileGone = Boolean(query.file) && file === null;
  const isAsked = query.file ? Boolean(file) : Boolean(query.text?.trim());

  /** The words stay in their box, and are not answered as if they were the whole post. */
  function refuseFile(/** @type {File} */ refusedFile, /** @type {string} */ reason) {
    const [now] = typedAt(query);
    const at = address("search", filtersOf(query));
    const why = reason.includes(refusedFile.name) ? reason : `${refusedFile.name}: ${reason}`;
    const [, setNext] = typedAt(filtersOf(query));
    setNext({ text: now.text ?? query.text });
    setRefused({ at, why });
    go("search", filtersOf(query), { replace: true });
  }

  const loaded = useLoad(
    [query, isAsked],
    async (signal) => {
      if (!isAsked) return null;
      try {
        const result = await search(query, file ?? null, signal);
        setReadWords({ file: query.file ?? "", words: result.file_words });
        return result;
      } catch (error) {
        const isOfFile = isRefusal(error, 400, 413) && FILE_FIELDS.includes(error.field);
        if (file && isOfFile && !signal.aborted) refuseFile(file, messageOf(error));
        throw error;
      }
    },
    { version: [archive().revision, archive().embedded === 1, state.templates] },
  );
  const found = query.file && readWords.file === query.file ? readWords.words : undefined;
  const searchedWords = query.words?.trim() ?? found;
  const words = typed.words ?? searchedWords;

  /** Search for what is on screen, with these changes. @param {Query} changes */
  function ask(changes = {}) {
    const corrected = words === searchedWords ? query.words : words?.trim() || NO_WORDS;
    const next = { ...query, text, words: corrected, ...(isFileGone && { file: "" }), ...changes };
    const isSame = address("search", next) === address("search", query);
    setTyped(undefined);
    setRefused({ at: "", why: "" });
    go("search", { ...next, words: next.file && next.words });
    if (isSame) loaded.again();
  }

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    if (text.trim() || file) return ask();
    setRefused({ at: address("search", query), why: t("Paste a post or add a file first.") });
  }

  /** @param {File[]} files */
  function attach(files) {
    if (files.length === 1) return ask({ file: keepFile(files[0]), words: "" });
    setRefused({ at: address("search", query), why: t("A post has one file. Add one at a time.") });
  }

  function clear() {
    ask({ text: "", file: "" });
    document.getElementById("post")?.focus();
  }

  useDropOrPaste((files, pasted) => (files.length ? attach(files) : ask({ text: pasted })));

  // An answer shows only beside the question that it answers.
  const isAnswered = isAsked && text === (query.text ?? "") && words === searchedWords;
  let waiting = t("Searching…");
  if (file) waiting = isPicture(file) ? t("Reading the picture…") : t("Listening…");
  const answer = whenLoaded(
    loaded,
    (result) => result && h(Answer, { result, query, again: loaded.again }),
    waiting,
  );
  const hint = isAsked
    ? empty(t("The post has changed. Press Search for its answer."))
    : empty(t("The answer appears here, with its fact-checks and why they match."));
  const attachment =
    file &&
    h(Attachment, {
      file,
      words,
      onType: (own) => setTyped({ ...typed, words: own }),
      onRemove: () => ask({ file: "" }),
    });

  return html`
    ${firstImport()}
    <form class="panel" noValidate onSubmit=${submit} onKeyDown=${submitOnCtrlEnter}>
      <textarea id="post" rows="4" dir=${text ? "auto" : null} aria-label=${t("Post")} data-first
        placeholder=${t("Paste a post in any language, or drop a picture, a clip or a voice note")}
        value=${text} onInput=${withValue((own) => setTyped({ ...typed, text: own }))} />
      ${attachment}
      <div class="row">
        <button class="primary">${t("Search")}</button>
        ${fileButton(t("Add picture or recording"), attach, { accept: MEDIA_TYPES })}
        ${(text || file) && button(t("New post"), clear, "plain")}
        <span class="quiet hint">${t("Ctrl+Enter searches")}</span>
      </div>
      ${h(FilterBar, { values: query, onChange: ask })}
    </form>
    ${refused.at === address("search", query) && problem(refused.why)}
    ${isFileGone && problem(t("The file of this search is not in this browser. Add it again."))}
    <div aria-live="polite">${isAnswered ? answer : hint}</div>
  `;
}
