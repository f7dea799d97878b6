// A table with one chosen row, which the arrows move.

import { fill, guarded, h } from "./dom.js";

export class Table {
  rows = [];
  #lines = new Map();
  #chosen;

  /** A column is `[heading, cell, classes]`. */
  constructor(label, columns, { id, onChoose, onOpen = () => {} }) {
    Object.assign(this, { columns, id, onChoose: guarded(onChoose), onOpen, body: h("tbody") });
    const head = h("thead", h("tr", columns.map(([heading, , classes = ""]) => h(`th${classes}`, heading))));
    const onkeydown = (event) =>
      event.key === "Enter" && event.target === this.element && this.chosen && onOpen(this.chosen);
    this.element = h(".table", { tabindex: 0, role: "group", "aria-label": label, onkeydown }, h("table", head, this.body));
  }

  get chosen() {
    return this.rows.find((row) => this.id(row) === this.#chosen);
  }

  show(rows) {
    this.rows = rows;
    this.#lines = new Map(rows.map((row) => [this.id(row), this.#line(row)]));
    fill(this.body, [...this.#lines.values()]);
  }

  choose(row) {
    if (!row) return;
    this.#lines.get(this.#chosen)?.removeAttribute("aria-current");
    this.#chosen = this.id(row);
    this.#lines.get(this.#chosen)?.setAttribute("aria-current", "true");
    if (row !== this.rows[0] || this.element.scrollTop) this.#lines.get(this.#chosen)?.scrollIntoView({ block: "nearest" });
    return this.onChoose(row);
  }

  step(by) {
    this.choose(this.rows[this.rows.indexOf(this.chosen) + by]);
  }

  #line(row) {
    const id = this.id(row);
    const onclick = () => id !== this.#chosen && this.choose(row);
    const cells = this.columns.map(([, cell, classes = ""]) => h(`td${classes}`, cell(row)));
    const ondblclick = (event) => !event.target.closest("button") && this.onOpen(row);
    return h("tr", { "data-id": id, "aria-current": id === this.#chosen && "true", onclick, ondblclick }, cells);
  }
}
