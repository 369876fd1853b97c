// The ways between the archive's screens.

import { el, p } from "../lib/dom.js";
import { address, state } from "../lib/state.js";

const TABS = { archive: "Fact-checks", import: "Import", feedback: "Feedback" };

export const archiveTabs = (current) =>
  state.archive.can_write && el("nav", { className: "tabs", ariaLabel: "Archive" },
    Object.entries(TABS).map(([name, label]) => el("a", { href: address(name), ariaCurrent: name === current ? "page" : null }, label)));

export const readOnly = () => p("empty", "This needs a token that can write, on a server that is not read-only.");

export const firstImport = () =>
  state.archive.fact_checks === 0 && el("div", { className: "panel welcome" },
    el("h2", {}, "The archive is empty"),
    p("", "Posts are looked up in your archive of fact-checks. Start with a spreadsheet that has a row for each fact-check."),
    state.archive.can_write && el("a", { className: "button primary", href: address("import") }, "Import fact-checks"));
