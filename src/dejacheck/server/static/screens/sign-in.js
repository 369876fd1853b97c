// Signing in, with an account or a token. Either is kept only once the server has taken it.

import { h } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { api, isRefusal, refusal } from "../lib/api.js";
import { useLoad } from "../lib/hooks.js";
import { t } from "../lib/language.js";
import { refresh, signIn } from "../lib/session.js";
import { state } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button, field, useForm } from "../parts/controls.js";
import { whenLoaded } from "../parts/pieces.js";

export const title = () => t("Sign in");

function whyThereIsNoWayIn() {
  const lines = [
    t(
      "You reached this server through a proxy or a tunnel, so you must sign in. It has no accounts yet.",
    ),
    t("Ask whoever runs it to make you an account, and then reload this page."),
    t("They can do that under Team, on the server's own machine."),
  ].map((line) => html`<p>${line}</p>`);
  return html`<div class="panel narrow" role="alert">${lines}</div>`;
}

/** @param {string} typed */
async function signInWithToken(typed) {
  const secret = typed.trim();
  const [character] = secret.match(/[^ -~]/u) ?? [];
  if (character) {
    throw refusal(
      t("A token cannot hold the character {character}. Paste it as it was given.", { character }),
    );
  }
  try {
    await api("archive", { secret });
  } catch (error) {
    throw isRefusal(error, 401) ? refusal(t("That token is not right.")) : error;
  }
  sessionStorage.token = secret;
  await refresh();
}

/** @param {{hasAccounts: boolean}} props */
function SignInForm({ hasAccounts }) {
  const [withToken, setWithToken] = useState(!hasAccounts);
  const form = useForm(({ name, password }) =>
    withToken ? signInWithToken(password) : signIn(name, password),
  );
  useLayoutEffect(() => {
    const first = document.querySelector("main input");
    // The rest of a note must not be typed into it.
    if (first instanceof HTMLElement && !state.hasExpired) first.focus();
  }, [withToken]);
  const name = html`<input name="name" required autocomplete="username" autocapitalize="none" />`;
  const secret = html`
    <input name="password" type="password" required autocomplete="current-password" />
  `;
  const why = t("Sign in to go on. What you have typed is kept.");
  const other = withToken ? t("Use an account") : t("Use a token");
  return html`
    <form class="panel narrow" ...${form.props}>
      ${state.hasExpired && html`<p role="alert">${why}</p>`}
      ${!withToken && field(t("Name"), name)}
      ${field(withToken ? t("This server's token") : t("Password"), secret)}${form.problem}
      <div class="row">
        <button class="primary" aria-busy=${form.isBusy}>${t("Sign in")}</button>
        ${hasAccounts && button(other, () => setWithToken(!withToken), "plain")}
      </div>
    </form>
  `;
}

/** @param {AbortSignal} signal */
async function waysIn(signal) {
  if ((await api("sessions", { secret: "", signal })).accounts) return "account";
  // A server that has no token refuses forwarded requests.
  const error = await api("archive", { secret: "", signal }).catch((thrown) => thrown);
  return isRefusal(error, 401) && error.remedy === "SET_TOKEN" ? "none" : "token";
}

export function Screen() {
  return whenLoaded(useLoad(null, waysIn), (way) =>
    way === "none" ? whyThereIsNoWayIn() : h(SignInForm, { hasAccounts: way === "account" }),
  );
}
