// Thumbnails, and a picture that a post shares with a fact-check.

import { el } from "../lib/dom.js";

export const MEDIA_TYPES = "image/*,audio/*,video/*,.opus,.heic,.heif";

export const thumbnail = (data, alt) => data && el("img", { className: "thumbnail", src: `data:image/jpeg;base64,${data}`, alt });

const at = (seconds) => (seconds == null ? "" : `, at ${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`);
const figure = (data, caption) => el("figure", {}, thumbnail(data, ""), el("figcaption", { className: "quiet" }, caption));

/** Those that the post shares stand beside the post's own. */
export function picturesOf({ evidence, media = [] }) {
  const shared = (evidence?.pictures ?? []).map((each) => [
    figure(each.post_thumbnail, `In the post${at(each.post_time)}`), figure(each.thumbnail, `In the fact-check${at(each.time)}`),
  ]);
  const shown = shared.length ? shared : media.map((each) => thumbnail(each.thumbnail, each.name)).filter(Boolean);
  return shown.length > 0 && el("div", { className: `pictures ${shared.length ? "shared" : ""}` }, shown);
}
