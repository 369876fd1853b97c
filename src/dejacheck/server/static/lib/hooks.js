// Loading what a screen shows, and listening while it is shown.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Refusal } from "./api.js";
import { kept } from "./files.js";
import { language } from "./language.js";
import { onUpdate, state } from "./state.js";

/** Draw a component again at each update. What is in a dialog is not drawn again by the page. */
export function useUpdates() {
  const [, setUpdates] = useState(0);
  useLayoutEffect(() => onUpdate(() => setUpdates((updates) => updates + 1)), []);
}

/** @template T @typedef {{data?: T, error?: unknown, isLoading: boolean, again: Again}} Loaded */

/**
 * Load something whenever `question` changes. Only the latest request counts, and the answer to an
 * earlier question is dropped, unless it `staysShown`. When `version` changes, or `everyMs` have
 * passed, it is loaded again behind what is shown.
 *
 * @template T
 * @param {unknown} question
 * @param {(signal: AbortSignal) => Promise<T>} load
 * @param {{version?: unknown, everyMs?: number, staysShown?: boolean}} [options]
 * @returns {Loaded<T>}
 */
export function useLoad(question, load, { version, everyMs, staysShown } = {}) {
  const key = JSON.stringify([question]);
  const [last, setLast] = useState(/** @type {{key?: string, data?: T, error?: unknown}} */ ({}));
  const now = useRef({ key, load, everyMs, turn: new AbortController(), timer: 0, isGone: false });
  Object.assign(now.current, { key, load, everyMs });

  function stop() {
    now.current.turn.abort();
    clearTimeout(now.current.timer);
  }

  async function again() {
    const own = now.current;
    if (own.isGone) return;
    stop();
    own.turn = new AbortController();
    const [{ signal }, asked] = [own.turn, own.key];
    const outcome = await own.load(signal).then(
      (data) => ({ data, error: undefined }),
      (error) => ({ error }),
    );
    if (signal.aborted) return;
    setLast((before) => ({
      key: asked,
      data: before.key === asked || staysShown ? before.data : undefined,
      ...outcome,
    }));
    wait();
  }

  function wait() {
    const own = now.current;
    if (!own.everyMs) return;
    own.timer = setTimeout(() => (document.hidden || !own.everyMs ? wait() : again()), own.everyMs);
  }

  // A request that failed while the server was away is made again once it is back.
  const isWaiting = last.error instanceof Refusal && last.error.isPassing;
  useLayoutEffect(() => void again(), [key, JSON.stringify(version)]);
  useEffect(() => {
    if (last.error && !state.isOffline) again();
  }, [state.isOffline, language.code]);
  useLayoutEffect(
    () => () => {
      now.current.isGone = true;
      stop();
    },
    [],
  );

  const isLoading = last.key !== key;
  const data = isLoading && !staysShown ? undefined : last.data;
  const isQuiet = isLoading || (isWaiting && everyMs && data !== undefined);
  return { data, error: isQuiet ? undefined : last.error, isLoading, again };
}

/** @param {string | undefined} id @returns {File | null | undefined} Undefined while it loads. */
export function useKeptFile(id) {
  const { data } = useLoad(id, async () => (id ? kept(id) : null));
  return id ? data : null;
}

/** The value, once it has stopped changing. @template T @param {T} value */
export function useSettled(value, ms = 300) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [JSON.stringify(value)]);
  return settled;
}

/**
 * Take what is dropped or pasted anywhere on the screen. Text in a field is left to that field.
 * @param {(files: File[], text: string) => void} take
 */
export function useDropOrPaste(take) {
  const latest = useRef(take);
  latest.current = take;
  useLayoutEffect(() => {
    const { classList } = document.body;
    /** @param {Event} event @param {DataTransfer | null} data */
    function received(event, data) {
      const text = data?.getData("text/plain") ?? "";
      // Office programs put a picture of the copied text beside it.
      const files = [...(data?.files ?? [])].filter(
        (file) => event.type === "drop" || !text.trim() || text.includes(file.name),
      );
      const isInField = event.target instanceof Element && event.target.matches("textarea, input");
      classList.remove("dropping");
      if (state.dialog || (!files.length && (!text.trim() || isInField))) return;
      event.preventDefault();
      latest.current(files, text);
    }
    /** @param {DragEvent} event */
    function draggedOver(event) {
      event.preventDefault();
      classList.add("dropping");
    }
    const visit = new AbortController();
    const { signal } = visit;
    addEventListener("drop", (event) => received(event, event.dataTransfer), { signal });
    addEventListener("paste", (event) => received(event, event.clipboardData), { signal });
    addEventListener("dragover", draggedOver, { signal });
    addEventListener("dragleave", () => classList.remove("dropping"), { signal });
    return () => visit.abort();
  }, []);
}
