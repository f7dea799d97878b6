// The parts that views are made of. Strings become text nodes, so nobody's words are ever read as markup.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("td.mono", {title}, ...children)`; the attributes may be left out. A handler's failure is shown. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), guarded(value));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** Replaces the children. The focus goes to the control that has the same name as the one that had it. */
export function fill(parent, ...children) {
  const name = (element) => element.dataset.name ?? element.ariaLabel ?? element.textContent;
  const had = parent.contains(document.activeElement) && document.activeElement;
  parent.replaceChildren(...present(children));
  const twins = had ? [...parent.querySelectorAll(had.tagName)] : [];
  twins.find((element) => name(element) === name(had))?.focus({ preventScroll: true });
}

export function say(text, failed = false) {
  const line = document.getElementById("message");
  line.className = failed ? "failed" : "";
  fill(line, prose(text));
}

export const explain = (error) => [error.message, error.hint].filter(Boolean).join(" ");
export const guarded = (action) => async (...given) => {
  try {
    await action(...given);
  } catch (error) {
    if (error.name !== "AbortError") say(explain(error), true);
  }
};

export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
export const button = (label, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, label);
export const badge = (state, label = state) => h("span.badge", { "data-state": state }, label);
export const empty = (title, next) => h(".empty", h("h2", title), h("p", prose(next)));
export const section = (title, ...children) => h("section", h("h2", title), children);
export const route = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;
export const facts = (pairs) => h("dl.facts", Object.entries(pairs).map(([k, v]) => h("", h("dt", k), h("dd", v ?? "–"))));
export const form = (submit, ...children) =>
  h("form.row", { onsubmit: (event) => (event.preventDefault(), submit()) }, children);

export const signed = (value, digits = 0) => (value > 0 ? "+" : value < 0 ? "−" : "") + Math.abs(value).toFixed(digits);
export const measure = (value, unit, digits = 1) =>
  value == null ? null : `${value.toFixed(digits).replace("-", "−")} ${unit}`;
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function when(text) {
  const date = new Date(text);
  const local = new Date(date - date.getTimezoneOffset() * 60_000).toISOString();
  return date.toDateString() === new Date().toDateString() ? local.slice(11, 19) : local.slice(0, 16).replace("T", " ");
}

/** The list at the left of a view. An item is `[href, title, detail]`. */
export const shelf = (items, current) =>
  items.map(([href, title, detail]) =>
    h("a", { href, title, "data-name": href, "aria-current": href === current && "true" }, h("b", title), h("small", detail)));
