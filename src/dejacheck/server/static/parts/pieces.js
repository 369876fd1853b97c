// Small pieces that most screens have.

import { h } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { messageOf } from "../lib/api.js";
import { number, t } from "../lib/language.js";
import { html } from "../lib/view.js";

/** @param {View} content */
export const quiet = (content) => html`<p class="quiet">${content}</p>`;

/** @param {View} content */
export const warning = (content) => html`<p class="warning">${content}</p>`;

/** @param {View} content */
export const empty = (content) => html`<p class="empty">${content}</p>`;

/** Someone's own words, in their own direction. @param {View} content */
export const quote = (content) =>
  html`<blockquote dir="auto" class="whole">${content}</blockquote>`;

/** @param {string} text */
export const problem = (text) => html`<p class="panel problem" role="alert">${text}</p>`;

/** @param {unknown} error */
export const failure = (error) => Boolean(error) && problem(messageOf(error));

/** @param {string} text */
export function loading(text = t("Loading…"), done = 0, total = 0) {
  const bar = total
    ? html`<progress key="known" aria-label=${text} max=${total} value=${done} />`
    : html`<progress key="unknown" aria-label=${text} />`;
  return html`<div class="empty"><p>${text}</p>${bar}</div>`;
}

/**
 * What was loaded stays under a later error, with anything that is being typed in it.
 * @template T
 * @param {import("../lib/hooks.js").Loaded<T>} loaded
 * @param {(data: T) => View} draw
 * @param {string} [waiting]
 */
export function whenLoaded({ data, error }, draw, waiting) {
  return html`
    ${failure(error)}${data === undefined && !error && loading(waiting)}
    ${data !== undefined && html`<div>${draw(data)}</div>`}
  `;
}

/** @param {string} tone @param {string} headline @param {View} [content] */
export const headed = (tone, headline, content) =>
  html`<div class="answer ${tone}"><h2>${headline}</h2>${content}</div>`;

/** @param {[value: number | string, label: string][]} items */
export function figures(items) {
  const shown = items.map(([value, label]) => {
    return html`<li><b>${typeof value === "number" ? number(value) : value}</b> ${label}</li>`;
  });
  return html`<ul class="figures">${shown}</ul>`;
}

/** @param {View[]} parts Those that are empty are left out. */
export const dotted = (parts) => parts.filter(Boolean).map((part, at) => [at > 0 && " · ", part]);

/** @typedef {{name: string, href: string, label: string, isUrgent?: boolean}} Tab */

/**
 * On a narrow screen they are one row, which is scrolled to the current one.
 * @param {{label: string, items: Tab[], current: string, look: string}} props
 */
function Tabs({ label, items, current, look }) {
  const node = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    const row = node.current;
    const box = row?.querySelector("[aria-current]")?.getBoundingClientRect();
    if (row && box) row.scrollBy(box.left + (box.width - innerWidth) / 2, 0);
  }, [current]);
  const links = items.map(
    (item) => html`
      <a key=${item.name} href=${item.href}
        class=${item.isUrgent ? "urgent" : ""} aria-current=${item.name === current ? "page" : null}
      >${item.label}</a>
    `,
  );
  return html`<nav ref=${node} class=${look} aria-label=${label}>${links}</nav>`;
}

/** @param {string} label @param {Tab[]} items @param {string} current The name of one. */
export const tabs = (label, items, current, look = "tabs") =>
  h(Tabs, { label, items, current, look });

/** @param {string} label @param {number} total */
export const counted = (label, total) => `${label} (${number(total)})`;
