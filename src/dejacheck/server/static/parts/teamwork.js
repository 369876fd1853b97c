// Who has a story, its tags, and who did what to it.

import { api } from "../lib/api.js";
import { ask, button, el, field, moment, number, p, select, toast } from "../lib/dom.js";
import { address } from "../lib/state.js";
import { storyPath } from "./confirming.js";

export const labelsOf = ({ assignee, tags }) => (assignee || tags.length > 0) && el("p", { className: "size" },
  assignee && el("a", { className: "badge", href: address("inbox", { assignee }) }, `Assigned to ${assignee}`),
  tags.map((tag) => el("a", { className: "badge", dir: "auto", href: address("inbox", { tag }) }, `#${tag}`)));

/** Only what was changed is sent, so that a colleague's tags and choice are not lost unseen. */
export function assignAndTag(story, { page, again }) {
  const names = [...new Set([...page.editors, story.assignee])].filter(Boolean);
  const assignee = page.editors.length
    ? select({ value: story.assignee }, [["", "Nobody"], ...names.map((name) => [name, name])])
    : el("input", { value: story.assignee, dir: "auto" });
  const tags = el("input", { value: story.tags.join(", "), dir: "auto" });
  let known = story.assignee;
  ask("Assign and tag", [
    field("Assigned to", assignee), field("Tags, with commas between them", tags),
    page.tags.length > 0 && p("quiet", `In use: ${page.tags.slice(0, 30).join(", ")}`),
  ], async () => {
    const wanted = tags.value.split(/[,،、]/).map((tag) => tag.trim().toLowerCase().replace(/^#+/, "")).filter(Boolean);
    const json = {
      add_tags: wanted.filter((tag) => !story.tags.includes(tag)), remove_tags: story.tags.filter((tag) => !wanted.includes(tag)),
      ...(assignee.value.trim() !== story.assignee && { assignee: assignee.value.trim(), previous: { assignee: known } }),
    };
    try {
      await api(storyPath(story), { method: "PATCH", json });
    } catch (error) {
      if (error.status !== 409) throw error;
      known = (await api("inbox/stories", { query: { story: story.id } })).stories[0].assignee;
      throw new Error(`Someone has assigned this story to ${known || "nobody"} meanwhile.\nSave again to replace that.`);
    }
    await again();
  });
}

export function historyOf(id, entries, again) {
  async function undo(entry) {
    const { cancelled, sent } = await api(`${storyPath({ id })}/undo`, { method: "POST", json: { entry: entry.id } }).finally(again);
    toast(["It is undone.", cancelled && `Replies stopped: ${number(cancelled)}.`, sent && `Replies that had been sent already: ${number(sent)}.`].filter(Boolean).join(" "));
  }
  return entries.length > 0 && [
    el("h2", { className: "section" }, "History"),
    el("ol", { className: "history" }, entries.map((entry) => el("li", {},
      el("span", { className: "quiet" }, moment(entry.time)), " ", el("b", {}, el("bdi", {}, entry.editor || "Someone")), " ", el("bdi", {}, entry.description),
      entry.story !== id && `, in story ${entry.story} before the merge`, entry.undone && " (undone)", " ", entry.can_undo && button("Undo", () => undo(entry), "plain")))),
  ];
}
