// What the tip line did in a period.

import { api, request } from "../lib/api.js";
import { button, el, field, form, languageName, latestInto, number, p, row, save } from "../lib/dom.js";
import { address, go, state } from "../lib/state.js";

export const title = "Report";
const ANSWERS = {
  verdict: "With the desk's fact-check", pick: "With a fact-check that the sender chose",
  words: "With an editor's words", story: "In an answered story, with no bot to reply",
};

function duration(seconds) {
  if (seconds === null) return "none yet";
  const [unit, length] = [["day", 86400], ["hour", 3600], ["minute", 60]].find(([, each]) => seconds >= 2 * each) ?? ["second", 1];
  return new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay: "long", maximumFractionDigits: 1 }).format(seconds / length);
}

function bar(className, side, share, title = "") {
  const made = el("i", { className, title });
  made.style[side] = `${100 * share}%`;
  return made;
}

/** Stacked bars. `parts` gives each step's two numbers, which `names` label. */
function chart(report, heading, names, parts) {
  const values = report.steps.map(parts);
  const highest = Math.max(1, ...values.map(([first, second]) => first + second));
  const said = report.steps.map((step, place) => `${step.first_day}: ${values[place].map((value, part) => `${number(value)} ${names[part]}`).join(", ")}`);
  return [
    el("h2", { className: "section" }, heading),
    p("quiet", `The highest bar is ${number(highest)}. `, names.map((name, part) => [el("i", { className: `key part${part}` }), ` ${name} `])),
    el("div", { className: "bars", role: "img", ariaLabel: `${heading}. ${said.join("; ")}` },
      values.map((both, place) => el("span", { title: said[place] }, both.map((value, part) => bar(`part${part}`, "height", value / highest))))),
    el("div", { className: "ends quiet" }, el("span", {}, report.since), el("span", {}, report.until)),
  ];
}

/** The second cell of each row is a number, which gets a bar. */
function table(heading, header, rows) {
  const highest = Math.max(1, ...rows.map((cells) => cells[1]));
  const cell = (value) => el("td", { dir: "auto", className: typeof value === "number" ? "" : "label" }, typeof value === "number" ? number(value) : value);
  return rows.length > 0 && [
    el("h2", { className: "section" }, heading),
    el("table", {}, el("tr", {}, header.map((name) => el("th", {}, name)), el("td")),
      rows.map((cells) => el("tr", {}, cells.map(cell), el("td", { className: "bar" }, bar("part0", "width", cells[1] / highest))))),
  ];
}

function storyName({ id, name, is_stored }) {
  const text = name || `Story ${id}, which has no name`;
  return is_stored && state.archive.can_write ? el("a", { href: address("story", { id }) }, text) : text;
}

function draw(report) {
  const share = report.answered_share === null ? "none" : `${Math.round(100 * report.answered_share)}%`;
  const figures = [
    [number(report.tips), "tips"], [share, "answered"], [duration(report.median_seconds), "median time to an answer"],
    [number(report.new_senders), "new senders"], [number(report.returning_senders), "returning senders"], [number(report.failed_replies), "failed replies"],
  ];
  return [
    el("h2", { className: "section" }, `From ${report.since} to ${report.until}`),
    el("ul", { className: "figures" }, figures.map(([value, label]) => el("li", {}, el("b", {}, value), ` ${label}`))),
    report.tips > 0 ? [
      chart(report, `Tips by ${report.step}`, ["answered", "not answered"], (step) => [step.answered, step.tips - step.answered]),
      chart(report, `Senders by ${report.step}`, ["returning", "new"], (step) => [step.returning_senders, step.new_senders]),
      table("Answers", ["Answer", "Tips"], [...Object.entries(ANSWERS).map(([key, label]) => [label, report.answered_by[key]]), ["Not answered", report.tips - report.answered]]),
      table("Languages", ["Language", "Tips"], Object.entries(report.languages).map(([code, tips]) => [languageName(code), tips])),
      table("Channels", ["Channel", "Tips"], Object.entries(report.channels)),
      table("Largest stories", ["Story", "Tips", "Answered"], report.stories.map((story) => [storyName(story), story.tips, story.answered])),
    ] : p("empty", "No tips came in this period."),
    p("quiet", `A tip counts on the day, in UTC, on which it was sent. Greetings and other messages that make no claim are not tips: there were ${number(report.messages_with_no_claim)}. `,
      `A returning sender had written before the period, or in the chart before that ${report.step}. `,
      "A story is shown by its name or its fact-check, and never by a tip's words."),
  ];
}

export function show({ since, until }, signal) {
  if (state.archive.role === "guest") return p("empty", "Reports need an account, or a token that can write.");
  const out = el("div");
  const days = { since: el("input", { name: "since", type: "date", value: since ?? "" }), until: el("input", { name: "until", type: "date", value: until ?? "" }) };
  // A download is of the days in the boxes, whether or not they have been shown.
  const download = (format) => async () => {
    if (!days.since.form.reportValidity()) return;
    const reply = await request("report/file", { query: { since: days.since.value, until: days.until.value, format } });
    save(await reply.blob(), reply.headers.get("Content-Disposition").match(/"(.+)"/)[1]);
  };
  latestInto(out, signal)(async (own) => draw(await api("report", { query: { since, until }, signal: own })), "Counting…");
  return [
    form({ className: "fields" }, (values) => go("report", values),
      field("From", days.since), field("Until", days.until), el("div", { className: "beside" }, el("button", { className: "primary" }, "Show"))),
    row(button("Download the spreadsheet", download("xlsx")), button("Download as a page", download("html"))),
    out,
  ];
}
