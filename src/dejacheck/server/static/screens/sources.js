// The links that fresh fact-checks come from.

import { h } from "preact";
import { api } from "../lib/api.js";
import { draft } from "../lib/drafts.js";
import { useLoad } from "../lib/hooks.js";
import { moment, number, t } from "../lib/language.js";
import { sentence } from "../lib/sentences.js";
import { html } from "../lib/view.js";
import { archiveTabs, changeLabels } from "../parts/archive-tabs.js";
import { button, field, useForm, withValue } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { dotted, empty, quiet, warning, whenLoaded } from "../parts/pieces.js";
import { TrustedSites, waitingPages } from "../parts/vetting.js";

export const title = () => t("Sources");
export const section = "archive";
export const isForEditors = true;
const POLL_MS = 1000;

/** @param {Source} source */
function outcome({ refreshing, time, changes, error }) {
  if (refreshing || !time)
    return html`<p>${refreshing ? t("Being read…") : t("Not read yet.")}</p>`;
  const when = { time: moment(1000 * time) };
  if (error) {
    const failed = t("It failed on {time}. Nothing was withdrawn.", when);
    return html`<p class="problem">${failed}</p><p class="problem">${sentence(error)}</p>`;
  }
  const counts = Object.entries(changeLabels()).flatMap(([name, label]) =>
    changes[name] ? [`${number(changes[name])} ${label}`] : [],
  );
  const read = { ...when, changes: counts.join(", ") || t("nothing new") };
  return html`<p>${t("Read on {time}: {changes}.", read)}</p>`;
}

/** @param {Source} source @param {Again} again */
function remove(source, again) {
  const submit = () => api(`sources/${source.id}`, { method: "DELETE" }).then(again);
  ask(
    { title: t("Remove this source?"), label: t("Remove"), submit },
    html`
      <p><b><bdi>${source.url}</bdi></b></p>
      <p>${t("Its link, its settings and the list of pages that were read will be erased.")}</p>
      ${source.has_key && html`<p>${t("So will the key or password in its link.")}</p>`}
      <p>${t("Its fact-checks stay in the archive, but are no longer kept up to date.")}</p>
    `,
  );
}

/** @param {Source} source @param {Again} again */
function sourceCard(source, again) {
  /** @type {Record<string, string>} */
  const kinds = {
    feed: t("RSS or Atom feed"),
    sitemap: t("Sitemap"),
    wordpress: "WordPress",
    page: t("Page"),
    file: t("File"),
  };
  const only = source.only && t("only links with {text}", { text: source.only });
  const warnings = html`
    <details>
      <summary>${t("Warnings")}</summary>
      ${source.problems.map((text) => warning(sentence(text)))}
    </details>
  `;
  return html`
    <article class="card" key=${source.id}>
      <p><b><bdi>${source.url}</bdi></b></p>
      ${quiet(dotted([kinds[source.kind], only]))}${outcome(source)}
      ${source.problems.length > 0 && warnings}
      <div class="row">${button(t("Remove"), () => remove(source, again))}</div>
    </article>
  `;
}

/** @param {{again: Again}} props */
function SourceForm({ again }) {
  const [typed, setTyped] = draft("source", { url: "", only: "", pictures: false });
  const form = useForm(async () => {
    await api("sources", { json: typed });
    setTyped(undefined);
    await again();
  });
  /** @param {"url" | "only"} name @param {object} more */
  const input = (name, more) => {
    const onInput = withValue((value) => setTyped({ ...typed, [name]: value }));
    return html`<input dir="ltr" value=${typed[name]} onInput=${onInput} ...${more} />`;
  };
  const toggle = () => setTyped({ ...typed, pictures: !typed.pictures });
  const refreshAll = () => api("sources/refresh", { method: "POST" }).then(again);
  const hint = t(
    "It can lead to a feed, a sitemap, a WordPress site, a file or Google's Fact Check API.",
  );
  const onlyField = field(
    t("Only pages whose link has this text (optional)"),
    input("only", { placeholder: "/fact-check/" }),
  );
  return html`
    <form class="panel" ...${form.props}>
      ${field(t("Link"), input("url", { required: true, inputMode: "url" }))}
      ${quiet(hint)}
      ${onlyField}
      <label class="choice">
        <input type="checkbox" checked=${typed.pictures} onChange=${toggle} />
        ${t("Fetch the pictures that claims came with")}
      </label>
      ${form.problem}
      <div class="row">
        <button class="primary" aria-busy=${form.isBusy}>${t("Add source")}</button>
        ${button(t("Refresh all now"), refreshAll)}
      </div>
    </form>
  `;
}

export function Screen() {
  const loaded = useLoad(
    null,
    /** @returns {Promise<Sources>} */
    (signal) => api("sources", { signal }),
    { everyMs: POLL_MS },
  );
  const list = whenLoaded(loaded, ({ sources, refresh_minutes: count }) => {
    if (!sources.length) return empty(t("There are no sources."));
    const often = count
      ? t("They are read every {count} minutes.", { count })
      : t("They are read only when you ask.");
    return [quiet(often), sources.map((source) => sourceCard(source, loaded.again))];
  });
  const { data, again } = loaded;
  const total = data?.sources.reduce((sum, source) => sum + source.waiting, 0) ?? 0;
  return html`
    ${archiveTabs("sources")}${h(SourceForm, { again })}${list}
    ${data?.has_open_feed && h(TrustedSites, { sites: data.trusted_sites, again })}
    ${data && total > 0 && waitingPages(data.waiting_pages, total, again)}
  `;
}
