// Asking for the server's token. It is kept only once the server has taken it, and only in this tab.

import { api, refresh } from "../lib/api.js";
import { el, field, form, row } from "../lib/dom.js";
import { state, tell } from "../lib/state.js";

export const title = "Sign in";

export function show() {
  const problem = el("p", { className: "problem", role: "alert" });
  async function submit(values) {
    const token = values.token.trim();
    try {
      const odd = token.match(/[^ -~]/u);
      if (odd) throw new Error(`A token cannot hold the character ${odd[0]}. Paste it as it was given, without quotation marks.`);
      await api("archive", { token });
      state.token = token;
      await refresh();
      tell("address");
    } catch (error) {
      problem.textContent = error.status === 401 ? "That token is not right." : error.message;
    }
  }
  return form({ className: "panel narrow" }, submit,
    field("This server's token", el("input", { name: "token", type: "password", required: true, autofocus: true, autocomplete: "current-password" })),
    problem, row(el("button", { className: "primary" }, "Sign in")));
}
