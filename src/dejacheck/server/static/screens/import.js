// Adding a file of fact-checks.

import { h } from "preact";
import { useEffect } from "preact/hooks";
import { address, go } from "../lib/address.js";
import { number, t } from "../lib/language.js";
import { refresh } from "../lib/session.js";
import { html } from "../lib/view.js";
import { archiveTabs, changeLabels } from "../parts/archive-tabs.js";
import { FollowedJob, startJob } from "../parts/job.js";
import { figures, headed, warning } from "../parts/pieces.js";
import { textLabels } from "../parts/record.js";
import { dateOrderOption, readingQuery, UploadForm } from "../parts/upload.js";

export const title = () => t("Import fact-checks");
export const section = "archive";
export const isForEditors = true;

/** @param {{job: Job}} props */
function Imported({ job }) {
  useEffect(() => void refresh().catch(() => {}), []); // The header shows a lost connection.
  const changes = /** @type {Record<string, number>} */ (job.result);
  const shown = Object.entries(changeLabels()).filter(
    ([name]) => changes[name] > 0 || name === "added",
  );
  const content = html`
    ${figures(shown.map(([name, label]) => [changes[name], label]))}
    <div class="row">
      <a class="button primary" href=${address("search")}>${t("Search")}</a>
      <a class="button" href=${address("archive")}>${t("See the fact-checks")}</a>
    </div>
  `;
  const isNew = changes.added + changes.updated > 0;
  return headed("match", isNew ? t("Imported") : t("Nothing new was imported"), content);
}

/** @param {string} [onConflict] */
function consequence(onConflict) {
  if (onConflict === "overwrite") return t("The stored fact-checks are overwritten.");
  if (onConflict === "both")
    return t("The stored fact-checks stay. A new claim gets an id of its own.");
  return t("The stored fact-checks stay, and those rows are left out.");
}

/**
 * What the import will do, as the server has planned it.
 * @param {Preview} preview
 * @param {Query} options
 */
function forecast({ changes, conflicts, edits_undone: edits, removals_undone: removals }, options) {
  const counts = Object.entries(changeLabels()).flatMap(([name, label]) =>
    changes?.[name] ? [`${number(changes[name])} ${label}`] : [],
  );
  const taken = t("The archive has {count} ids of this file for other claims.", {
    count: conflicts,
  });
  const lost = t("Your corrections to {count} fact-checks will be lost.", { count: edits });
  const returning = t("{count} fact-checks that you removed will come back.", { count: removals });
  return html`
    <div class="forecast">
      <p>${t("If you import this: {changes}.", { changes: counts.join(", ") })}</p>
      ${conflicts > 0 && warning(`${taken} ${consequence(options.on_conflict)}`)}
      ${edits > 0 && warning(lost)}
      ${removals > 0 && warning(returning)}
    </div>
  `;
}

/** @returns {import("../parts/upload.js").Purpose} */
const purpose = () => ({
  of: "fact-checks",
  labels: {
    ...textLabels(),
    rating: t("Rating"),
    publisher: t("Publisher"),
    date: t("Date"),
    url: t("Link"),
    language: t("Language"),
    id: t("Id"),
  },
  options: {
    date_order: dateOrderOption(),
    on_conflict: {
      label: t("If an id is taken by another claim"),
      choices: [
        ["keep", t("Keep the stored one")],
        ["both", t("Keep both")],
        ["overwrite", t("Overwrite the stored one")],
      ],
    },
    replace: {
      label: t("Your corrections and removals"),
      choices: [
        ["", t("Keep them")],
        ["true", t("Undo them")],
      ],
    },
    id_prefix: { label: t("Prefix for every id in the file") },
  },
  found: (count) => t("{count} fact-checks found", { count }),
  remark: forecast,
});

/** @param {File} file @param {Reading} reading */
async function start(file, reading) {
  const from = location.hash;
  const job = await startJob("imports", file, readingQuery(purpose(), reading));
  if (location.hash === from) go("import", { job });
}

/** @param {{query: Query}} props */
export function Screen({ query }) {
  const back = html`<a class="button" href=${address("import")}>${t("Choose another file")}</a>`;
  const prompt = t(
    "A spreadsheet, CSV or JSON file, or a saved page. You see how it is read before it is stored.",
  );
  const content = query.job
    ? h(FollowedJob, {
        id: query.job,
        kinds: ["import"],
        back,
        result: (job) => h(Imported, { job }),
      })
    : h(UploadForm, {
        screen: "import",
        query,
        prompt,
        purpose: purpose(),
        action: t("Import"),
        start,
      });
  return html`${archiveTabs("import")}${content}`;
}
