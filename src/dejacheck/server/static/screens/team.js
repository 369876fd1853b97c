// The accounts and the named tokens, for an admin. Everyone can change their own password here.

import { h } from "preact";
import { useState } from "preact/hooks";
import { api } from "../lib/api.js";
import { useLoad } from "../lib/hooks.js";
import { t } from "../lib/language.js";
import { signIn } from "../lib/session.js";
import { archive, hasAccount, toast, update } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button, copy, field, select } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { quiet, whenLoaded } from "../parts/pieces.js";

export const title = () => t("The team");
const POLL_MS = 3000;
const SHORTEST_PASSWORD = 10;

/** @param {string} value */
function roleField(value) {
  /** @type {Choice[]} */
  const roles = [
    ["editor", t("Editor: works on tips and fact-checks")],
    ["reader", t("Reader: searches, and reads reports")],
    ["admin", t("Admin: also manages the team and the settings")],
  ];
  return field(t("Role"), select(roles, { name: "role", value }));
}

const nameField = () => field(t("Name"), html`<input name="name" required autocomplete="off" />`);

/** @param {string} label */
function passwordField(label, name = "password") {
  const input = html`
    <input name=${name} type="password" required minLength=${SHORTEST_PASSWORD}
      autocomplete="new-password" />
  `;
  return [
    field(label, input),
    quiet(t("It needs {count} characters or more.", { count: SHORTEST_PASSWORD })),
  ];
}

/** @param {string} kind @param {Member} member */
const pathOf = (kind, { name }) => `${kind}/${encodeURIComponent(name)}`;

/** @param {Member} member @param {View} actions */
function memberCard({ name, role, sessions: count }, actions) {
  /** @type {Record<string, string>} */
  const roles = { editor: t("Editor"), reader: t("Reader"), admin: t("Admin") };
  return html`
    <article class="card" key=${name}>
      <div class="size">
        <b dir="auto">${name}</b><span class="badge">${roles[role]}</span>
        <span class="quiet">${count !== undefined && t("{count} open sessions", { count })}</span>
      </div>
      <div class="row">${actions}</div>
    </article>
  `;
}

function changeOwnPassword() {
  /** @param {Record<string, string>} values */
  async function submit(values) {
    await api("sessions/password", { json: { name: archive().name, ...values } });
    update({ archive: null }); // All of the account's sessions have ended.
    toast(t("Your password is changed. Sign in with the new one."));
  }
  const present = html`
    <input name="password" type="password" required autocomplete="current-password" />
  `;
  ask({ title: t("Change your password"), submit }, [
    field(t("Present password"), present),
    passwordField(t("New password"), "new_password"),
  ]);
}

/** The first account closes a server that was open, so whoever makes it is signed in with it. */
function addUser(/** @type {boolean} */ isFirst, /** @type {Again} */ again) {
  /** @param {Record<string, string>} json */
  async function submit(json) {
    const isSignedIn = Boolean(archive().name);
    await api("users", { json });
    if (!isSignedIn) await signIn(json.name, json.password);
    await again();
  }
  ask({ title: t("Add a person"), label: t("Add"), submit }, [
    isFirst &&
      html`<p>${t("The first account is an admin. From then on, everyone must sign in.")}</p>`,
    nameField(),
    passwordField(t("Password")),
    !isFirst && roleField("editor"),
  ]);
}

/** @param {Member} user @param {Again} again */
function userCard(user, again) {
  const [path, name] = [pathOf("users", user), user.name];
  /** @param {object} json */
  const submit = (json) => api(path, { method: "PATCH", json }).then(again);
  const changeRole = () =>
    ask({ title: t("The role of {name}", { name }), submit }, roleField(user.role));
  const setPassword = () =>
    ask({ title: t("A new password for {name}", { name }), submit }, [
      passwordField(t("Password")),
      quiet(t("It signs them out everywhere.")),
    ]);
  async function endSessions() {
    const { ended: count } = await api(`${path}/sessions`, { method: "DELETE" });
    toast(t("{count} sessions ended.", { count }));
    await again();
  }
  const remove = () =>
    ask(
      {
        title: t("Remove {name}?", { name }),
        label: t("Remove"),
        submit: () => api(path, { method: "DELETE" }).then(again),
      },
      html`<p>${t("They can no longer sign in, and their stories are assigned to nobody.")}</p>`,
    );
  return memberCard(user, [
    button(t("Change role"), changeRole, "plain"),
    button(t("Set a password"), setPassword, "plain"),
    Boolean(user.sessions) && button(t("Sign out everywhere"), endSessions, "plain"),
    button(t("Remove"), remove, "plain"),
  ]);
}

/** @param {Member} token @param {Again} again */
function tokenCard(token, again) {
  const submit = () => api(pathOf("tokens", token), { method: "DELETE" }).then(again);
  const revoke = () =>
    ask(
      { title: t("Revoke the token of {name}?", { name: token.name }), label: t("Revoke"), submit },
      html`<p>${t("The program that has it will be refused from now on.")}</p>`,
    );
  return memberCard(token, button(t("Revoke"), revoke, "plain"));
}

/** @param {{tokens: Member[], again: Again}} props */
function Programs({ tokens, again }) {
  const [made, setMade] = useState({ name: "", token: "" });
  /** @param {Record<string, string>} json */
  async function submit(json) {
    setMade({ name: json.name, token: (await api("tokens", { json })).token });
    await again();
  }
  const add = () =>
    ask({ title: t("Add a token"), label: t("Add"), submit }, [nameField(), roleField("reader")]);
  const secret = html`
    <div class="panel welcome" role="status">
      <p>${t("This is the token of {name}. It will not be shown again.", { name: made.name })}</p>
      <code dir="ltr">${made.token}</code>
      <div class="row">
        ${button(t("Copy the token"), () => copy(made.token, t("The token is copied.")), "primary")}
      </div>
    </div>
  `;
  return html`
    <h2 class="section">${t("Programs")}</h2>
    ${tokens.map((token) => tokenCard(token, again))}
    <div class="row">${button(t("Add a token"), add)}</div>
    ${made.token && secret}
  `;
}

function Members() {
  const loaded = useLoad(
    null,
    /** @returns {Promise<[{users: Member[]}, {tokens: Member[]}]>} */
    (signal) => Promise.all([api("users", { signal }), api("tokens", { signal })]),
    { everyMs: POLL_MS },
  );
  const { again } = loaded;
  const none = t("There are no accounts. One person on their own machine needs none.");
  return whenLoaded(
    loaded,
    ([{ users }, { tokens }]) => html`
      <h2 class="section">${t("People")}</h2>
      ${!users.length && quiet(none)}
      ${users.map((user) => userCard(user, again))}
      <div class="row">
        ${button(t("Add a person"), () => addUser(!users.length, again), "primary")}
      </div>
      ${archive().name && h(Programs, { tokens, again })}
    `,
  );
}

export function Screen() {
  const isAdmin = archive().role === "admin" && archive().can_write;
  const change = button(t("Change your password"), changeOwnPassword);
  return html`
    ${hasAccount() && html`<div class="row">${change}</div>`}
    ${isAdmin ? h(Members, null) : quiet(t("Only an admin can manage the team."))}
  `;
}
