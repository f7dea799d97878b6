// The parts that views are laid out with.

import { explain } from "../core/causes.js";
import { html } from "../core/html.js";

/** Text in which `this` is a command or a key. */
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));

export const Badge = ({ state, children }) => html`<span class="badge" data-state=${state}>${children ?? state}</span>`;
export const Section = ({ title, children, ...more }) => html`<section ...${more}><h2>${title}</h2>${children}</section>`;

export const Empty = ({ title, text = "", children }) =>
  html`<div class="empty"><h2>${title}</h2><p>${prose(text)}</p>${children}</div>`;

/** What stands in for a query that has no data: nothing while it loads, and then its error. */
export const Missing = ({ error }) =>
  error ? html`<${Empty} title="This cannot be shown" text=${explain(error)} />` : html`<div class="empty" aria-busy="true" />`;

export const Facts = ({ of }) => html`<dl class="facts">
  ${Object.entries(of).map(([name, value]) => html`<div><dt>${name}</dt><dd>${value ?? "–"}</dd></div>`)}
</dl>`;

/** The list at the left of a view. An item has `href`, `title` and `detail`. */
export const Shelf = ({ label, items, current, children }) => html`<nav class="shelf" aria-label=${label}>
  ${items.map(({ href, title, detail }) => html`
    <a key=${href} href=${href} title=${title} aria-current=${href === current}><b>${title}</b><small>${detail}</small></a>`)}
  ${children}
</nav>`;
