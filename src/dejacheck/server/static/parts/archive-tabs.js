// The ways between the archive's screens.

import { api } from "../lib/api.js";
import { button, el, p, row } from "../lib/dom.js";
import { address, go, state } from "../lib/state.js";

const TABS = { archive: "Fact-checks", import: "Import", sources: "Sources", feedback: "Feedback" };

export const archiveTabs = (current) =>
  state.archive.can_write && el("nav", { className: "tabs", ariaLabel: "Archive" },
    Object.entries(TABS).map(([name, label]) => el("a", { href: address(name), ariaCurrent: name === current ? "page" : null }, label)));

export const readOnly = () =>
  p("empty", state.archive.role === "reader" ? "This is for editors, and your account is a reader's." : "This needs a token that can write, on a server that is not read-only.");

/** A warning, if the archive's system has no verifier. `effect` is what that means on this screen. */
export const noVerifier = (effect) =>
  !state.archive.calibrated && p("warning", `This archive's system has no verifier, so ${effect}. Whoever runs the server can move the archive to a system that has one.`);

async function dataCommons() {
  await api("sources", { method: "POST", json: { url: (await api("sources")).data_commons, sync: true } });
  go("sources");
}

export const firstImport = () =>
  state.archive.fact_checks === 0 && el("div", { className: "panel welcome" },
    el("h2", {}, "The archive is empty"),
    p("", "Posts are looked up in your archive of fact-checks. Start with a spreadsheet that has a row for each fact-check."),
    state.archive.can_write && [
      row(el("a", { className: "button primary", href: address("import") }, "Import fact-checks"), button("Get the Data Commons feed", dataCommons)),
      p("quiet", "That public feed has about 95,000 fact-checks from many publishers (CC BY). It is about 200 MB, and is kept up to date."),
    ]);
