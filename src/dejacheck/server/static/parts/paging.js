// A list that is cut says so, and goes on.

import { useState } from "preact/hooks";
import { address } from "../lib/address.js";
import { t } from "../lib/language.js";
import { html } from "../lib/view.js";
import { button } from "./controls.js";

export const PAGE = 20;

/** @param {Query} query */
export const offsetOf = (query) =>
  Math.max(0, Math.min(10 ** 9, Math.trunc(Number(query.offset)) || 0));

/** @template T @param {T[]} items @param {Query} query */
export const pageOf = (items, query) => items.slice(offsetOf(query), offsetOf(query) + PAGE);

/**
 * Links to the pages before and after. The place is in the address, so it survives a reload.
 * @param {string} screen @param {Query} query @param {number} total
 */
export function pageLinks(screen, query, total) {
  const offset = offsetOf(query);
  if (total <= PAGE && offset === 0) return null;
  /** @param {string} label @param {number} to */
  const link = (label, to) =>
    html`<a class="button" href=${address(screen, { ...query, offset: to })}>${label}</a>`;
  const lastPage = Math.max(0, Math.ceil(total / PAGE) - 1) * PAGE;
  const place = { first: offset + 1, last: Math.min(total, offset + PAGE), total };
  const where = t("{first} to {last} of {total}", place);
  return html`
    <div class="row">
      ${offset > 0 && link(t("Previous"), Math.min(lastPage, Math.max(0, offset - PAGE)))}
      ${offset + PAGE < total && link(t("Next"), offset + PAGE)}
      ${offset < total && html`<span class="quiet">${where}</span>`}
    </div>
  `;
}

/**
 * A list that grows in place. `next` gives the items that follow the first `offset`.
 * @param {{first: View[], total: number, next: (offset: number) => View[] | Promise<View[]>}} props
 */
export function Growing({ first, total, next }) {
  const [more, setMore] = useState(/** @type {View[]} */ ([]));
  const shown = first.length + more.length;
  const foot = html`
    <div class="row">
      ${button(t("Show more"), async () => setMore([...more, ...(await next(shown))]))}
      <span class="quiet">${t("{shown} of {total} shown", { shown, total })}</span>
    </div>
  `;
  return html`<div>${first}${more}</div>${shown < total && foot}`;
}
