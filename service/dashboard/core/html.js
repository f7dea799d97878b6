// Preact, with templates in place of JSX. A string becomes a text node, so nobody's words are ever read as markup.

import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export * from "../vendor/hooks.js";
export { Fragment, render } from "../vendor/preact.js";
export const html = htm.bind(h);
