// Where the page is: `#/VIEW/PART/…`.

import { Store } from "./store.js";

const parts = () => location.hash.split("/").slice(1).map(decodeURIComponent);

export const place = new Store(parts());
export const route = (...names) => `#/${names.map(encodeURIComponent).join("/")}`;

/** With `replace`, the browser's Back button passes over the place that is left. */
export function go(href, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", href);
  place.set(parts());
}

addEventListener("hashchange", () => place.set(parts()));
