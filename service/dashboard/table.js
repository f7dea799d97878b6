// A table with one chosen row, which the arrows move.

import { fill, guarded, h } from "./dom.js";

const FIRST_ROWS = 60, REST_AFTER_MS = 400;

export class Table {
  rows = [];
  #lines = new Map();
  #chosen;
  #later;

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
    const first = this.element.scrollTop ? rows : rows.slice(0, FIRST_ROWS);
    this.#lines = new Map(first.map((row) => [this.id(row), this.#line(row)]));
    fill(this.body, [...this.#lines.values()]);
    // Laying out 500 rows takes longer than all else on the page, so those out of sight wait.
    clearTimeout(this.#later);
    this.#later = setTimeout(() => this.#showRest(), REST_AFTER_MS);
  }

  #showRest() {
    for (const row of this.rows.slice(this.#lines.size)) {
      this.#lines.set(this.id(row), this.body.appendChild(this.#line(row)));
    }
  }

  choose(row) {
    if (!row) return;
    if (!this.#lines.has(this.id(row))) this.#showRest();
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
