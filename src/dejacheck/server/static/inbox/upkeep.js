// The inbox's settings, and adding and erasing tips by hand.

import { api } from "../lib/api.js";
import { t } from "../lib/language.js";
import { toast } from "../lib/state.js";
import { html } from "../lib/view.js";
import { field, select } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { quiet } from "../parts/pieces.js";

/** @param {{tips?: string[], story?: number, senders?: string[]}} json */
export async function erase(json) {
  const { erased: count, wiped } = await api("inbox/forget", { json });
  const rest = t(
    "Another program is reading the inbox, so the text stays on the disk until it has finished.",
  );
  toast(`${t("{count} tips erased.", { count })} ${wiped ? "" : rest}`);
}

/** @param {Again} again */
export function forgetSender(again) {
  /** @param {Record<string, string>} values */
  const submit = ({ sender }) => erase({ senders: [sender] }).then(again);
  const input = html`<input name="sender" dir="auto" required autocomplete="off" />`;
  const effect = t(
    "All their tips are erased from every file of the archive. This cannot be undone.",
  );
  ask(
    { title: t("Forget a sender"), label: t("Erase"), submit },
    html`
      ${field(t("Their phone number, e-mail address or name in a chat"), input)}
      ${quiet(effect)}
    `,
  );
}

/** @param {Again} again */
export function addTip(again) {
  /** @param {Record<string, string>} values */
  async function submit({ text }) {
    await api("inbox/tips", { json: { tips: [{ text, channel: "desk" }] } });
    toast(t("{count} tips added", { count: 1 }));
    await again();
  }
  const box = html`<textarea name="text" rows="4" dir="auto" required />`;
  ask({ title: t("Add one tip"), label: t("Add"), submit }, field(t("Its words"), box));
}

/** Nothing is erased before the editor has seen how much that is. */
function confirmErasing(
  /** @type {Record<string, number>} */ expiring,
  /** @type {() => unknown} */ submit,
) {
  const tips = t("{count} tips are older than that. They will be erased now.", {
    count: expiring.tips,
  });
  const posts = t("So will the words of {count} posts that have feedback.", {
    count: expiring.feedback_posts,
  });
  const onlyPosts = t("The words of {count} posts that have feedback will be erased now.", {
    count: expiring.feedback_posts,
  });
  ask(
    { title: t("Keep tips for a shorter time?"), label: t("Erase and save"), submit },
    html`
      <p>${expiring.tips > 0 ? [tips, " ", expiring.feedback_posts > 0 && posts] : onlyPosts}</p>
      <p>${t("This cannot be undone.")}</p>
    `,
  );
}

export async function editSettings() {
  const now = await api("inbox/settings");
  /** @param {Record<string, string>} values */
  async function submit({ days, approve, offer, language }) {
    const chosen = {
      keep_days: Number(days),
      approve_replies: Boolean(approve),
      offer_choices: Boolean(offer),
      language: language.trim(),
    };
    const json = Object.fromEntries(
      Object.entries(chosen).filter(([name, value]) => value !== now[name]),
    );
    async function save() {
      await api("inbox/settings", { method: "PATCH", json });
      toast(t("It is saved."));
    }
    if (!json.keep_days) return save();
    const expiring = await api("inbox/expiring", { query: { keep_days: chosen.keep_days } });
    return expiring.tips + expiring.feedback_posts > 0 ? confirmErasing(expiring, save) : save();
  }
  /** @param {string} name @param {boolean} value @param {string} yes @param {string} no */
  const either = (name, value, yes, no) =>
    select(
      [
        ["yes", yes],
        ["", no],
      ],
      { name, value: value ? "yes" : "" },
    );
  const days = html`
    <input name="days" type="number" min="0" required defaultValue=${now.keep_days} />
  `;
  const approve = either(
    "approve",
    now.approve_replies,
    t("Wait for an editor"),
    t("Reply at once, unread"),
  );
  const offer = either(
    "offer",
    now.offer_choices,
    t("Ask the sender: is it one of these?"),
    t("Only acknowledge the tip"),
  );
  const language = html`<input name="language" defaultValue=${now.language} />`;
  const forEver = t("With 0, tips are kept for ever.");
  const risk = [
    t("A post that differs from a checked claim in one word can match it."),
    t("With replies at once, its sender gets the wrong verdict."),
  ].join(" ");
  ask(
    { title: t("Inbox settings"), submit },
    html`
      ${field(t("Days that a tip is kept"), days)}
      ${quiet([t("They are counted from the day on which it was stored."), " ", forEver])}
      ${field(t("When a bot's tip matches"), approve)}
      ${quiet(risk)}
      ${field(t("Until an editor confirms"), offer)}
      ${field(t("The bots' language, where a sender's is not known"), language)}
      ${quiet(t("Give its code, such as pt. If it is empty, the bots guess."))}
    `,
  );
}
