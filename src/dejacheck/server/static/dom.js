// Building the page. Text only ever goes in as text nodes, so no post or record becomes markup.

export const $ = (selector, root = document) => root.querySelector(selector);

export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(2).filter(Boolean));
  return node;
}

export const p = (className, ...children) => el("p", { className, dir: "auto" }, ...children);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function button(label, action, className = "") {
  const onclick = (event) => Promise.resolve(action(event.currentTarget)).catch((error) => toast(error.message));
  return el("button", { type: "button", className, onclick }, label);
}

export function languageName(code) {
  try {
    return new Intl.DisplayNames("en", { type: "language" }).of(code);
  } catch {
    return code || "an unknown language";
  }
}

let toastTimer;
export function toast(text) {
  $("#toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").textContent = ""), 4000);
}

export const loading = (text, done, total) =>
  el("div", { className: "empty" }, p("", text), el("progress", total ? { value: done, max: total } : {}));

export const failure = (error) => el("p", { className: "panel problem", role: "alert" }, error.message);

export async function copy(text, message) {
  if (!navigator.clipboard) return void prompt("Copy this:", text); // Plain http has no clipboard.
  await navigator.clipboard.writeText(text);
  toast(message);
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Show a dialog's form with these values. It closes once `submit` succeeds. */
export function ask(dialog, values, submit) {
  const form = $("form", dialog);
  for (const field of form.elements) if (field.name) field.value = values[field.name] ?? "";
  $(".problem", form).textContent = "";
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await submit(Object.fromEntries(new FormData(form)));
      dialog.close();
    } catch (error) {
      $(".problem", form).textContent = error.message;
    }
  };
  $("[data-close]", form)?.addEventListener("click", () => dialog.close(), { once: true });
  dialog.showModal();
}
