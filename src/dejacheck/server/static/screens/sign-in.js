// Signing in, with an account or a token. Either is kept only once the server has taken it.

import { api, refresh } from "../lib/api.js";
import { button, el, field, fill, form, p, row } from "../lib/dom.js";
import { state, tell } from "../lib/state.js";

export const title = "Sign in";

const howToSetOne = () => el("div", { className: "panel narrow", role: "alert" },
  p("", "You reached this server through a proxy or a tunnel, so it needs a token. It was started without one."),
  p("", "Whoever runs it should make you an account, or set ", el("code", {}, "DEJACHECK_TOKEN"), " to a secret of 16 characters or more and start it again. Then reload this page, and sign in."),
  p("", "On the server's own machine, the address that it printed works with no token."));

export function show(query, signal) {
  const screen = el("div");
  const put = (made) => (fill(screen, made), screen.querySelector("input")?.focus());
  const withAccount = () => put(accountForm(button("Use a token", () => put(tokenForm(button("Use an account", withAccount, "plain"))), "plain")));
  async function choose() {
    if ((await api("sessions", { signal })).accounts) return withAccount();
    // A server that has no token refuses forwarded requests.
    const refusal = await api("archive", { token: "", signal }).catch((error) => error);
    put(refusal.remedy === "SET_TOKEN" ? howToSetOne() : tokenForm());
  }
  choose().catch(() => signal.aborted || put(tokenForm()));
  return screen;
}

/** `signIn(values)` stores a token, or throws. */
function signInForm(fields, signIn, other) {
  const problem = el("p", { className: "problem", role: "alert" });
  async function submit(values) {
    try {
      await signIn(values);
      await refresh();
      tell("address");
    } catch (error) {
      problem.textContent = error.message;
    }
  }
  return form({ className: "panel narrow" }, submit, fields, problem, row(el("button", { className: "primary" }, "Sign in"), other));
}

const accountForm = (other) => signInForm([
  field("Name", el("input", { name: "name", required: true, autocomplete: "username", autocapitalize: "none" })),
  field("Password", el("input", { name: "password", type: "password", required: true, autocomplete: "current-password" })),
], async (json) => {
  state.token = "";
  state.session = (await api("sessions", { method: "POST", json })).token;
}, other);

const tokenForm = (other) => signInForm(
  field("This server's token", el("input", { name: "token", type: "password", required: true, autocomplete: "current-password" })),
  async (values) => {
    const token = values.token.trim();
    const odd = token.match(/[^ -~]/u);
    if (odd) throw new Error(`A token cannot hold the character ${odd[0]}. Paste it as it was given, without quotation marks.`);
    await api("archive", { token }).catch((error) => Promise.reject(error.status === 401 ? new Error("That token is not right.") : error));
    state.token = token;
  }, other);
