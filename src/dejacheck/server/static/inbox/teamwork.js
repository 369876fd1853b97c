// A story's name, note, editor and tags, and who did what to it.

import { address } from "../lib/address.js";
import { api, isRefusal, refusal } from "../lib/api.js";
import { moment, t } from "../lib/language.js";
import { toast } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button, field, select } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { quiet } from "../parts/pieces.js";
import { deedOf, editorOf, storyNow, storyPath } from "./stories.js";

const TAGS_SHOWN = 30;

/** @param {Story} story */
export function labelsOf({ assignee, tags }) {
  if (!assignee && !tags.length) return null;
  /** @param {Query} query @param {string} label */
  const badge = (query, label) => html`
    <a class="badge" dir="auto" href=${address("inbox", { ...query, show: "all" })}>${label}</a>
  `;
  return html`
    <p class="size">
      ${assignee && badge({ assignee }, t("Assigned to {name}", { name: assignee }))}
      ${tags.map((tag) => badge({ tag }, `#${tag}`))}
    </p>
  `;
}

/**
 * Gives a function that saves those of the fields that were changed. Each is sent with what it
 * held, so that no colleague's words are lost unseen. They follow a story that has been merged.
 * @param {StoryProps} props
 * @param {Partial<Record<"name" | "note" | "assignee", string>>} labels
 */
function saving({ story, again }, labels) {
  const names = /** @type {("name" | "note" | "assignee")[]} */ (Object.keys(labels));
  let seen = story;
  /** @param {Record<string, string>} values @param {object} [more] */
  return async (values, more) => {
    const changed = names.filter((name) => values[name].trim() !== story[name].trim());
    const json = {
      ...Object.fromEntries(changed.map((name) => [name, values[name].trim()])),
      previous: Object.fromEntries(changed.map((name) => [name, seen[name]])),
      ...more,
    };
    try {
      await api(storyPath(seen), { method: "PATCH", json });
    } catch (error) {
      if (!isRefusal(error, 409, 404)) throw error;
      const now = await storyNow(error.mergedInto || seen.id);
      if (!now) throw error;
      const theirs = changed.filter((name) => now[name] !== seen[name] || now.id !== seen.id);
      const lines = theirs.map((name) => `${labels[name]}: ${now[name] || "—"}`);
      const first = error.mergedInto ? error.message : t("Someone has changed this meanwhile.");
      seen = now;
      throw refusal([first, ...lines, t("Save again to replace that.")].join("\n"));
    }
    await again();
  };
}

/** @param {StoryProps} props */
export function annotate(props) {
  const { name, note } = props.story;
  const submit = saving(props, { name: t("Name"), note: t("Note") });
  ask(
    { title: t("Name and note"), submit },
    html`
      ${field(t("Name"), html`<input name="name" dir="auto" defaultValue=${name} />`)}
      ${quiet(t("Reports show the name, also to readers. They never show the note."))}
      ${field(t("Note"), html`<textarea name="note" rows="3" dir="auto" defaultValue=${note} />`)}
    `,
  );
}

/** @param {StoryProps} props */
export function assignAndTag(props) {
  const { story, page } = props;
  const save = saving(props, { assignee: t("Assigned to") });
  /** @param {Record<string, string>} values */
  function submit(values) {
    const typed = values.tags
      .split(/[,،、]/)
      .map((tag) => tag.trim().toLowerCase().replace(/^#+/, ""));
    return save(values, {
      add_tags: typed.filter((tag) => tag && !story.tags.includes(tag)),
      remove_tags: story.tags.filter((tag) => !typed.includes(tag)),
    });
  }
  const names = [...new Set([...page.editors, story.assignee])].filter(Boolean);
  /** @type {Choice[]} */
  const choices = names.map((name) => [name, name]);
  const assignee = page.editors.length
    ? select([["", t("Nobody")], ...choices], { name: "assignee", value: story.assignee })
    : html`<input name="assignee" dir="auto" defaultValue=${story.assignee} />`;
  const tags = html`<input name="tags" dir="auto" defaultValue=${story.tags.join(", ")} />`;
  const inUse = page.tags.slice(0, TAGS_SHOWN).join(", ");
  ask(
    { title: t("Assign and tag"), submit },
    html`
      ${field(t("Assigned to"), assignee)}${field(t("Tags, with commas between them"), tags)}
      ${inUse && quiet(t("In use: {tags}", { tags: inUse }))}
    `,
  );
}

/** @param {number} id @param {HistoryEntry[]} entries @param {Again} again */
export function historyOf(id, entries, again) {
  /** @param {HistoryEntry} entry */
  async function undo(entry) {
    const json = { entry: entry.id };
    const { cancelled, sent } = await api(`${storyPath({ id })}/undo`, { json }).finally(again);
    const parts = [
      t("It is undone."),
      cancelled > 0 && t("Replies stopped: {number}.", { number: cancelled }),
      sent > 0 && t("Replies that had been sent already: {number}.", { number: sent }),
    ];
    toast(parts.filter(Boolean).join(" "));
  }
  const items = entries.map(
    (entry) => html`
      <li key=${entry.id}>
        <span class="quiet">${moment(entry.time)}</span>${" "}
        <b><bdi>${editorOf(entry)}</bdi></b> ${deedOf(entry)}${" "}
        ${entry.story !== id && t("(before the merge)")} ${entry.undone && t("(undone)")}
        ${entry.can_undo && button(t("Undo"), () => undo(entry), "plain")}
      </li>
    `,
  );
  return (
    items.length > 0 &&
    html`<h2 class="section">${t("History")}</h2><ol class="history">${items}</ol>`
  );
}
