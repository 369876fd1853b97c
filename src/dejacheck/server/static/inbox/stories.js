// Asking the server for stories, and deciding about one.

import { go } from "../lib/address.js";
import { api, isRefusal, refusal } from "../lib/api.js";
import { draftKeys } from "../lib/drafts.js";
import { t } from "../lib/language.js";
import { clause } from "../lib/sentences.js";
import { replyDraft } from "../parts/reply.js";

/** The inbox's days are the browser's, as the times on its cards are. */
export const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @param {{id: number}} story */
export const storyPath = ({ id }) => `inbox/stories/${id}`;

/** @param {{id: number}} story */
export const draftKeyOf = ({ id }) => `story ${id}`;

/** @param {Params} query @param {AbortSignal} [signal] @returns {Promise<StoryPage>} */
export const storyPage = (query, signal) =>
  api("inbox/stories", { query: { ...query, zone }, signal });

/** Undefined if it was merged or erased. @param {number} id @param {AbortSignal} [signal] */
export const storyNow = async (id, signal) =>
  (await storyPage({ story: id }, signal)).stories.at(0);

/** For a story that is gone. It is 0 if that was erased. @param {{id: number}} story */
export const mergedInto = (story) =>
  api(`${storyPath(story)}/history`).then(
    () => 0,
    (error) => (isRefusal(error, 404) ? error.mergedInto : 0),
  );

/** Unless the merged story has one. @param {number} id @param {number} merged */
function moveReply(id, merged) {
  const [own, setOwn] = replyDraft(draftKeyOf({ id }));
  const [theirs, setTheirs] = replyDraft(draftKeyOf({ id: merged }));
  if (!own.typed || theirs.typed) return;
  setTheirs({ ...own, lastChange: undefined });
  setOwn(undefined);
}

/** An unsent reply goes along. @param {number} id @param {number} merged */
export function openMerged(id, merged) {
  moveReply(id, merged);
  go("story", { id: merged });
}

/** For the unsent replies whose stories were merged while they were not on screen. */
export async function followMerges() {
  const ids = draftKeys().flatMap((key) => key.match(/^reply story (\d+)$/)?.slice(1) ?? []);
  for (const id of ids.map(Number)) {
    const merged = await mergedInto({ id });
    if (merged) moveReply(id, merged);
  }
}

/** @returns {Record<string, string>} */
export const statusLabels = () => ({
  unanswered: t("Unanswered"),
  possible: t("Possibly checked"),
  checking: t("Being checked"),
  answered: t("Answered"),
  dismissed: t("Dismissed"),
});

/** @param {ShortStory} story */
export const headlineOf = ({ name, text }) =>
  name || text.slice(0, 200) || t("A file, with no text");

/** @param {HistoryEntry} entry */
export const deedOf = (entry) => entry.parts.map((part) => clause(part)).join("; ");

/** @param {HistoryEntry} entry */
export function editorOf({ editor }) {
  const programs = new Map([
    ["the command line", t("The command line")],
    ["the server's token", t("The server's token")],
  ]);
  return programs.get(editor) ?? (editor || t("Someone"));
}

/**
 * A colleague's decision is shown before it is overruled. That is one since the story was drawn,
 * or for a reply, since the editor began it.
 * @param {StoryProps} props @param {string} path @param {string} method @param {object} json
 */
export async function decide({ story, again }, path, method, json) {
  const [reply] = replyDraft(draftKeyOf(story));
  const lastChange = ("as_seen" in json ? reply.lastChange : undefined) ?? story.last_change;
  function noteAsSeen() {
    const [kept, setKept] = replyDraft(draftKeyOf(story));
    if (kept.lastChange !== undefined) setKept({ ...kept, lastChange: undefined });
  }
  try {
    const done = await api(storyPath(story) + path, {
      method,
      json: { ...json, last_change: lastChange },
    });
    noteAsSeen();
    return done;
  } catch (error) {
    if (isRefusal(error, 404)) await again();
    if (!isRefusal(error, 409)) throw error;
    /** @type {{history: HistoryEntry[]}} */
    const { history } = await api(`${storyPath(story)}/history`);
    const missed = history.filter((entry) => entry.id > lastChange).slice(0, 3);
    story.last_change = history[0]?.id ?? 0; // A dialog holds on to this copy of the story.
    noteAsSeen();
    await again();
    if (!missed.length) throw error;
    const deeds = missed.map((entry) => `${editorOf(entry)}: ${deedOf(entry)}`);
    throw refusal([error.message, ...deeds, t("If you still mean it, do it again.")].join("\n"));
  }
}
