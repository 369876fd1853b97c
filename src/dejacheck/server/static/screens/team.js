// The accounts and the named tokens, for an admin. Everyone can change their own password here.

import { api, refresh, signOut } from "../lib/api.js";
import { ask, button, card, copy, count, el, field, keepFresh, p, row, select, toast } from "../lib/dom.js";
import { state, tell } from "../lib/state.js";

export const title = "The team";
const ROLES = { editor: "Editor: works on tips and fact-checks", reader: "Reader: searches, and reads reports", admin: "Admin: also manages the team and the settings" };
const roleField = (value) => field("Role", select({ name: "role", value }, Object.entries(ROLES)));
const nameField = () => field("Name", el("input", { name: "name", required: true, maxLength: 60, autocomplete: "off" }));
const passwordField = (label, name = "password") =>
  field(`${label}, of 10 characters or more`, el("input", { name, type: "password", required: true, minLength: 10, autocomplete: "new-password" }));
const pathOf = (kind, { name }) => `${kind}/${encodeURIComponent(name)}`;
const nameAndRole = ({ name, role }, ...rest) => el("div", { className: "size" }, el("b", { dir: "auto" }, name), el("span", { className: "badge" }, role), rest);

function changeOwnPassword() {
  ask("Change your password", [
    field("Present password", el("input", { name: "password", type: "password", required: true, autocomplete: "current-password" })),
    passwordField("New password", "new_password"),
  ], async (values) => {
    await api("sessions/password", { method: "POST", json: { name: state.archive.name, ...values } });
    signOut();
    tell("address");
    toast("Your password is changed. Sign in with the new one.");
  });
}

/** The first account closes a server that was open, so whoever makes it is signed in with it. */
function addUser(isFirst, again) {
  ask("Add a person", [
    isFirst && p("", "The first account is an admin. From then on, everyone must sign in."),
    nameField(), passwordField("Password"), !isFirst && roleField("editor"),
  ], async (json) => {
    await api("users", { method: "POST", json });
    if (state.archive.name) return again();
    state.session = (await api("sessions", { method: "POST", json: { name: json.name, password: json.password } })).token;
    await refresh();
    tell("address");
  }, { label: "Add" });
}

function userCard(user, again) {
  const change = (json) => api(pathOf("users", user), { method: "PATCH", json }).then(again);
  async function endSessions() {
    const { ended } = await api(`${pathOf("users", user)}/sessions`, { method: "DELETE" });
    toast(`${count(ended, "session")} ended.`);
    await again();
  }
  const remove = () => api(pathOf("users", user), { method: "DELETE" }).then(again);
  return card(nameAndRole(user, el("span", { className: "quiet" }, count(user.sessions, "open session"))),
    row(
      button("Change role", () => ask(`The role of ${user.name}`, roleField(user.role), change), "plain"),
      button("Set a password", () => ask(`A new password for ${user.name}`, [passwordField("Password"), p("quiet", "It signs them out everywhere.")], change), "plain"),
      user.sessions > 0 && button("Sign out everywhere", endSessions, "plain"),
      button("Remove", () => ask(`Remove ${user.name}?`, p("", "They can no longer sign in, and their stories are assigned to nobody."), remove, { label: "Remove" }), "plain")));
}

function addToken(shown, again) {
  ask("Add a token", [nameField(), roleField("reader")], async (json) => {
    const { token } = await api("tokens", { method: "POST", json });
    shown.replaceChildren(el("div", { className: "panel welcome", role: "status" },
      p("", `This is the token of ${json.name}. It will not be shown again.`), el("code", {}, token),
      row(button("Copy the token", () => copy(token, "The token is copied."), "primary"))));
    await again();
  }, { label: "Add" });
}

function tokenCard(token, again) {
  const revoke = () => api(pathOf("tokens", token), { method: "DELETE" }).then(again);
  return card(nameAndRole(token), row(button("Revoke", () => ask(`Revoke the token of ${token.name}?`, p("", "The program that has it will be refused from now on."), revoke, { label: "Revoke" }), "plain")));
}

export function show(query, signal) {
  const own = state.session && !state.typedToken && row(button("Change your password", changeOwnPassword));
  if (state.archive.role !== "admin" || !state.archive.can_write) return [p("lead", "Only an admin can manage the team."), own];
  const [out, newToken] = [el("div"), el("div")];
  const load = (own) => Promise.all([api("users", { signal: own }), api("tokens", { signal: own })]);
  const again = keepFresh(out, load, ([{ users }, { tokens }]) => [
    el("h2", {}, "People"),
    !users.length && p("quiet", "There are no accounts. One person on their own machine needs none."),
    users.map((user) => userCard(user, again)),
    row(button("Add a person", () => addUser(!users.length, again), "primary")),
    state.archive.name && [
      el("h2", { className: "section" }, "Programs"),
      tokens.map((token) => tokenCard(token, again)),
      row(button("Add a token", () => addToken(newToken, again))),
    ],
  ], signal);
  return [own, out, newToken];
}
