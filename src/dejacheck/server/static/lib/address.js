// What is being asked lives in the address, after its #, which browsers never send to a server. So
// Back, a reload and a copied link all show the same thing.

import { update } from "./state.js";

/** @returns {{name: string, query: Query}} */
export function here() {
  const [name, ...rest] = location.hash.replace(/^#\/?/, "").split("?");
  return { name, query: Object.fromEntries(new URLSearchParams(rest.join("?"))) };
}

/** Values that are empty are left out. @param {Params} values */
export function queryString(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) =>
    [value].flat().flatMap((each) => (each ? [[name, String(each)]] : [])),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/**
 * The slash tells it from a link to a place within the page.
 * @param {string} name @param {Params} [query]
 */
export const address = (name, query = {}) => `#/${name}${queryString(query)}`;

/** @param {string} name @param {Params} [query] */
export function go(name, query = {}, { replace = false } = {}) {
  const hash = address(name, query);
  history[replace || hash === location.hash ? "replaceState" : "pushState"](null, "", hash);
  update();
}
