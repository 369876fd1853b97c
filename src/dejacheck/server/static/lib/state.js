// All that the page knows. What is being asked lives in the address, after its #, which browsers
// never send to a server. So Back, reload and a copied link all show the same thing.

const JOBS_KEPT = 50;
const events = new EventTarget();

export const state = {
  archive: null, // Null until the server has let us in.
  facets: null,
  offline: false,
  screenshot: null, // The last one: its picture, and the words that were read from it.
  // A token lasts for ever, so it stays in its tab. A session expires, and all tabs share it.
  get typedToken() {
    return sessionStorage.token ?? "";
  },
  get token() {
    return this.typedToken || this.session;
  },
  set token(value) {
    sessionStorage.token = value;
  },
  get session() {
    return localStorage.session ?? "";
  },
  set session(value) {
    localStorage.session = value;
  },
  // The jobs that this browser started. A read-only token can list no others.
  get jobs() {
    return localStorage.jobs?.split(" ").filter(Boolean) ?? [];
  },
  set jobs(ids) {
    localStorage.jobs = ids.slice(-JOBS_KEPT).join(" ");
  },
};

/** `address`: draw the screen again. `summary`: the header's facts changed. `records`: the archive did. `expired`: the sign-in has ended. */
export const on = (type, listener, signal) => events.addEventListener(type, listener, { signal });
export const tell = (type) => events.dispatchEvent(new Event(type));

export function here() {
  const [name, ...rest] = location.hash.slice(1).split("?");
  return { name, query: Object.fromEntries(new URLSearchParams(rest.join("?"))) };
}

export function address(name, query = {}) {
  const rest = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#${name}${rest && "?"}${rest}`;
}

export function go(name, query, { replace = false } = {}) {
  const hash = address(name, query);
  history[replace || hash === location.hash ? "replaceState" : "pushState"](null, "", hash);
  tell("address");
}
