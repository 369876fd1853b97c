// A list that is cut says so, and goes on.

import { button, el, fill, number, row } from "../lib/dom.js";
import { address } from "../lib/state.js";

export const PAGE = 20;
export const offsetOf = (query) => Math.max(0, Math.min(10 ** 9, Number.parseInt(query.offset) || 0));

/** Links to the pages before and after. The place is in the address, so it survives a reload. */
export function pageLinks(screen, query, total) {
  const offset = offsetOf(query);
  const link = (label, to) => el("a", { className: "button", href: address(screen, { ...query, offset: to }) }, label);
  const last = Math.max(0, Math.ceil(total / PAGE) - 1) * PAGE;
  return (total > PAGE || offset > 0) && row(
    offset > 0 && link("Previous", Math.min(last, Math.max(0, offset - PAGE))),
    offset + PAGE < total && link("Next", offset + PAGE),
    offset < total && el("span", { className: "quiet" }, `${number(offset + 1)} to ${number(Math.min(total, offset + PAGE))} of ${number(total)}`));
}

/** A list that grows in place. `next(offset)` gives the elements that follow the first `offset`. */
export function growing(first, total, next) {
  const list = el("div", {}, first);
  const foot = row();
  function offer() {
    const shown = list.children.length;
    const more = async () => (list.append(...(await next(shown))), offer(), foot.firstChild?.focus());
    fill(foot, shown < total && [button("Show more", more), el("span", { className: "quiet" }, `${number(shown)} of ${number(total)} shown`)]);
  }
  offer();
  return [list, foot];
}
