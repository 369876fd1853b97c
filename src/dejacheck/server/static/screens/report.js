// What the tip line did in a period.

import { h } from "preact";
import { address, go } from "../lib/address.js";
import { api, request } from "../lib/api.js";
import { save } from "../lib/files.js";
import { useLoad } from "../lib/hooks.js";
import { day, languageName, number, percent, t } from "../lib/language.js";
import { archive } from "../lib/state.js";
import { html } from "../lib/view.js";
import { button, DateInput, field } from "../parts/controls.js";
import { empty, figures, quiet, whenLoaded } from "../parts/pieces.js";

export const title = () => t("Report");
const UNITS = Object.entries({ day: 86400, hour: 3600, minute: 60 });

/** @param {number | null} seconds */
function duration(seconds) {
  if (seconds === null) return "—";
  const [unit, length] = UNITS.find(([, each]) => seconds >= 2 * each) ?? ["second", 1];
  return number(seconds / length, {
    style: "unit",
    unit,
    unitDisplay: "long",
    maximumFractionDigits: 1,
  });
}

/**
 * Stacked bars. `parts` gives each step's two numbers, which `names` label.
 * @param {DeskReport} report @param {string} heading @param {string[]} names
 * @param {(step: ReportStep) => number[]} parts
 */
function chart(report, heading, names, parts) {
  const values = report.steps.map(parts);
  const highest = Math.max(1, ...values.map(([first, second]) => first + second));
  const said = values.map((both, at) => {
    const counts = both.map((value, part) => `${number(value)} ${names[part]}`);
    return `${day(report.steps[at].first_day)}: ${counts.join(", ")}`;
  });
  /** @param {number} value @param {number} part */
  const bar = (value, part) =>
    html`<i class="part${part}" style=${{ height: `${(100 * value) / highest}%` }} />`;
  const keys = names.map((name, part) => html` <i class="key part${part}" /> ${name}`);
  return html`
    <h2 class="section">${heading}</h2>
    ${quiet([t("The highest bar is {number}.", { number: highest }), keys])}
    <div class="bars" role="img" aria-label=${`${heading}. ${said.join("; ")}`}>
      ${values.map((both, at) => html`<span title=${said[at]}>${both.map(bar)}</span>`)}
    </div>
    <div class="span quiet"><span>${day(report.since)}</span><span>${day(report.until)}</span></div>
  `;
}

/** The first number of each row gets a bar. */
function table(
  /** @type {string} */ heading,
  /** @type {string[]} */ header,
  /** @type {[label: View, ...numbers: number[]][]} */ rows,
) {
  if (!rows.length) return null;
  const highest = Math.max(1, ...rows.map((cells) => cells[1]));
  const lines = rows.map(
    ([label, ...values]) => html`
      <tr>
        <td class="label"><bdi>${label}</bdi></td>
        ${values.map((value) => html`<td>${number(value)}</td>`)}
        <td class="bar">
          <i class="part0" style=${{ width: `${(100 * values[0]) / highest}%` }} />
        </td>
      </tr>
    `,
  );
  return html`
    <h2 class="section">${heading}</h2>
    <table>
      <thead><tr>${header.map((name) => html`<th>${name}</th>`)}<td /></tr></thead>
      <tbody>${lines}</tbody>
    </table>
  `;
}

/** @param {DeskReport["stories"][0]} story */
function storyName({ id, name, is_stored }) {
  const text = name || t("A story with no name");
  return is_stored && archive().can_write
    ? html`<a href=${address("story", { id })}>${text}</a>`
    : text;
}

/** @param {DeskReport} report */
function details(report) {
  const { answered_by: by, step } = report;
  /** @type {Record<string, string[]>} */
  const headings = {
    day: [t("Tips by day"), t("Senders by day")],
    week: [t("Tips by week"), t("Senders by week")],
    month: [t("Tips by month"), t("Senders by month")],
    year: [t("Tips by year"), t("Senders by year")],
  };
  const [ofTips, ofSenders] = headings[step];
  const tips = t("Tips");
  return [
    chart(report, ofTips, [t("answered"), t("not answered")], (each) => [
      each.answered,
      each.tips - each.answered,
    ]),
    chart(report, ofSenders, [t("returning senders"), t("new senders")], (each) => [
      each.returning_senders,
      each.new_senders,
    ]),
    table(
      t("Answers"),
      [t("Answer"), tips],
      [
        [t("With the desk's fact-check"), by.verdict],
        [t("With a fact-check that the sender chose"), by.pick],
        [t("With an editor's words"), by.words],
        [t("In an answered story, with no bot to reply"), by.story],
        [t("Not answered"), report.tips - report.answered],
      ],
    ),
    table(
      t("Languages"),
      [t("Language"), tips],
      Object.entries(report.languages).map(([code, count]) => [languageName(code), count]),
    ),
    table(t("Channels"), [t("Channel"), tips], Object.entries(report.channels)),
    table(
      t("Largest stories"),
      [t("Story"), tips, t("Answered")],
      report.stories.map((story) => [storyName(story), story.tips, story.answered]),
    ),
  ];
}

/** @param {DeskReport} report */
function whole(report) {
  const period = { first: day(report.since), last: day(report.until) };
  const shown = figures([
    [report.tips, t("tips")],
    [report.answered_share === null ? "—" : percent(report.answered_share), t("answered")],
    [duration(report.median_seconds), t("median time to an answer")],
    [report.new_senders, t("new senders")],
    [report.returning_senders, t("returning senders")],
    [report.failed_replies, t("failed replies")],
  ]);
  const method = [
    t("A tip counts on the day, in UTC, on which it was sent."),
    t("Messages that make no claim, such as greetings, are not tips. There were {number}.", {
      number: report.messages_with_no_claim,
    }),
    t("A returning sender had written before the period, or in the chart before that bar."),
    t("A story is shown by its name or its fact-check, and never by a tip's words."),
  ];
  return html`
    <h2 class="section">${t("From {first} to {last}", period)}</h2>
    ${shown}${report.tips > 0 ? details(report) : empty(t("No tips came in this period."))}
    ${quiet(method.join(" "))}
  `;
}

/** @param {{period: Query}} props */
function Figures({ period }) {
  const loaded = useLoad(period, (signal) => api("report", { query: period, signal }));
  return whenLoaded(loaded, whole, t("Counting…"));
}

/** @param {{query: Query}} props */
export function Screen({ query: { since, until } }) {
  if (archive().role === "guest")
    return empty(t("Reports need an account, or a token that can write."));
  /** @type {Query} */
  const period = { since, until };
  /** @param {string} format */
  const download = (format) => async () => {
    const reply = await request("report/file", { query: { ...period, format } });
    const name = reply.headers.get("Content-Disposition")?.match(/"(.+)"/)?.[1];
    save(await reply.blob(), name ?? `report.${format}`);
  };
  /** @param {string} label @param {string} name */
  const date = (label, name) =>
    field(
      label,
      h(DateInput, {
        value: period[name],
        onChoose: (value) => go("report", { ...period, [name]: value }),
      }),
    );
  return html`
    <div class="fields">${date(t("From"), "since")}${date(t("Until"), "until")}</div>
    <div class="row">
      ${button(t("Download the spreadsheet"), download("xlsx"))}
      ${button(t("Download as a page"), download("html"))}
    </div>
    ${h(Figures, { period })}
  `;
}
