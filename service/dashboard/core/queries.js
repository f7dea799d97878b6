// What a view shows is a query: it is read again whenever the service says that one of its topics has changed.

import { call } from "./api.js";
import { useLayoutEffect, useMemo } from "./html.js";
import { Store, useStore } from "./store.js";
import { events } from "./stream.js";

const open = new Set();
let revisions = {};

class Query extends Store {
  #reading = null;
  #again = false;

  constructor(topics, load) {
    super({ data: undefined, error: null });
    Object.assign(this, { topics, load });
  }

  /** Resolves once a reading that began after this call is in. One reading runs at a time. */
  read() {
    this.#again = true;
    return (this.#reading ??= this.#readUntilCurrent());
  }

  async #readUntilCurrent() {
    while (this.#again) {
      this.#again = false;
      const [outcome] = await Promise.allSettled([this.load()]);
      const error = outcome.reason ?? null;
      // What is shown stays through a lost connection, but not once the service says that it is gone.
      const data = error?.code === "connection_failed" ? this.value.data : outcome.value;
      const text = JSON.stringify([data, error?.message]);
      if (text !== this.text) this.set({ data, error });
      this.text = text;
    }
    this.#reading = null;
  }
}

/** Reads again every query on any of the topics, or with none named, on any topic of the store. */
export function refresh(topics = ["reels", "takes", "samples", "state"]) {
  const due = [...open].filter((query) => query.topics.some((topic) => topics.includes(topic)));
  return Promise.all(due.map((query) => query.read()));
}

/**
 * `{data, error}` of `load()`, which gives JSON. `data` is undefined until the first answer for this `key`.
 *
 * The topics are `reels` (with their deliveries and proposals), `takes`, `samples`, `state` (the open take, the theme,
 * the meanings of words and the settings), `deliveries` (of any job), `watches` and `jobs` (one began or ended).
 * `latest()` is the data at the moment of the call, for an action that has waited its turn.
 */
export function useQuery(topics, load, key) {
  const query = useMemo(() => new Query(topics, load), [JSON.stringify(key)]);
  query.load = load;
  useLayoutEffect(() => {
    open.add(query);
    query.read();
    return () => void open.delete(query);
  }, [query]);
  return { ...useStore(query), latest: () => query.value.data, reload: () => query.read() };
}

/** A tool's result as a query. With `given` null, nothing is asked. */
export const useTool = (topics, tool, given = {}) => useQuery(topics, () => given && call(tool, given), [tool, given]);

events.addEventListener("change", ({ detail }) => {
  refresh(Object.keys(detail).filter((topic) => detail[topic] !== revisions[topic]));
  revisions = detail;
});
events.addEventListener("open", () => open.forEach((query) => query.read()));
