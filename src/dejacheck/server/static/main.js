// Starting the page, and moving between its sections.

import { refresh } from "./api.js";
import { listRecords } from "./archive.js";
import { $, ask, failure } from "./dom.js";
import "./jobs.js";
import { openSearch } from "./search.js";

function route() {
  const [asked, query] = location.hash.slice(1).split("?");
  const view = document.getElementById(`view-${asked}`) ? asked : "search";
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== `view-${view}`;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  if (view === "search") openSearch(new URLSearchParams(query));
  if (view === "archive") listRecords();
}

async function start() {
  await refresh();
  onhashchange = route;
  route();
}

start().catch((error) => {
  if (error.status !== 401) return $("main").replaceChildren(failure(error));
  $("#token-dialog").oncancel = (event) => event.preventDefault();
  ask($("#token-dialog"), {}, ({ token }) => {
    sessionStorage.token = token.trim();
    return start().catch((refusal) => {
      throw refusal.status === 401 ? new Error("That token is not right.") : refusal;
    });
  });
});
