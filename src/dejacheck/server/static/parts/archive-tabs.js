// The ways between the archive's screens, and what a screen says when it cannot be used.

import { address, go } from "../lib/address.js";
import { api } from "../lib/api.js";
import { t } from "../lib/language.js";
import { archive } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button } from "./controls.js";
import { empty, quiet, tabs, warning } from "./pieces.js";

/** @param {string} current */
export function archiveTabs(current) {
  const labels = {
    archive: t("Fact-checks"),
    import: t("Import"),
    sources: t("Sources"),
    feedback: t("Feedback"),
  };
  const items = Object.entries(labels).map(([name, label]) => ({
    name,
    label,
    href: address(name),
  }));
  return archive().can_write && tabs(t("Archive"), items, current);
}

export const readOnly = () =>
  archive().role === "reader"
    ? empty(t("This is for editors, and your account is a reader's."))
    : empty(t("This needs a token that can write, on a server that is not read-only."));

/** A warning, if the archive's system has no verifier. @param {string} effect On this screen. */
export const noVerifier = (effect) =>
  !archive().calibrated &&
  warning([
    effect,
    " ",
    t("Whoever runs the server can move the archive to a system that has one."),
  ]);

/** What an import or a source did to the archive. @returns {Record<string, string>} */
export const changeLabels = () => ({
  added: t("added"),
  updated: t("updated"),
  unchanged: t("unchanged"),
  skipped: t("skipped"),
  kept: t("kept as they were"),
  withdrawn: t("withdrawn"),
});

async function dataCommons() {
  await api("sources", { json: { url: (await api("sources")).data_commons, sync: true } });
  go("sources");
}

export function firstImport() {
  if (archive().fact_checks > 0) return null;
  const ways = html`
    <div class="row">
      <a class="button primary" href=${address("import")}>${t("Import fact-checks")}</a>
      ${button(t("Get the Data Commons feed"), dataCommons)}
    </div>
    ${quiet(t("That public feed has about 95,000 fact-checks (CC BY), in about 200 MB."))}
  `;
  return html`
    <div class="panel welcome">
      <h2>${t("The archive is empty")}</h2>
      <p>${t("Start with a spreadsheet that has a row for each of your fact-checks.")}</p>
      ${archive().can_write && ways}
    </div>
  `;
}
