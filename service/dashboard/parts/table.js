// A table with one chosen row, which the up and down arrows move.

import { attempt } from "../core/actions.js";
import { html, useLayoutEffect, useRef, useState } from "../core/html.js";
import { held, useKeys } from "../core/keys.js";

/** As in style.css. */
const ROW_PX = 26;
/** Laying out 500 rows takes longer than all else on the page, so a long table has only those near the view. */
const ROWS_DRAWN = 100, ROWS_ABOVE = 20;

/** A column is `[heading, cell(row), classes]`. `chosen` is a row's id; `onOpen` is for Enter and a double click. */
export function Table({ label, columns, rows, id, chosen, onChoose, onOpen = () => {} }) {
  const box = useRef();
  const [scrolled, setScrolled] = useState(0);
  const index = rows.findIndex((row) => id(row) === chosen);
  const step = (by) => held(() => rows[index + by] && onChoose(rows[index + by]));
  useKeys({ arrowup: step(-1), arrowdown: step(1), enter: () => index >= 0 && onOpen(rows[index]) });

  useLayoutEffect(() => {
    if (index < 0) return;
    const lowest = (index + 2) * ROW_PX - box.current.clientHeight;
    box.current.scrollTop = Math.min(index * ROW_PX, Math.max(lowest, box.current.scrollTop));
  }, [chosen, index < 0]);

  const first = Math.max(0, Math.min(scrolled - ROWS_ABOVE, rows.length - ROWS_DRAWN));
  const drawn = rows.slice(first, first + ROWS_DRAWN);
  const onScroll = () => setScrolled(10 * Math.floor(box.current.scrollTop / ROW_PX / 10));
  const room = { top: first * ROW_PX, bottom: (rows.length - first - drawn.length) * ROW_PX };
  const line = (row) => html`<tr key=${id(row)} data-id=${id(row)} aria-current=${id(row) === chosen || undefined}
    onClick=${() => attempt(() => onChoose(row))}
    onDblClick=${(event) => !event.target.closest("button") && attempt(() => onOpen(row))}>
    ${columns.map(([, cell, classes]) => html`<td class=${classes}>${cell(row)}</td>`)}
  </tr>`;
  return html`<div class="table" ref=${box} tabindex="0" role="group" aria-label=${label} onScroll=${onScroll}>
    <table>
      <thead><tr>${columns.map(([heading, , classes]) => html`<th class=${classes}>${heading}</th>`)}</tr></thead>
      <tbody class="room" style=${{ "--room": `${room.top}px` }} />
      <tbody>${drawn.map(line)}</tbody>
      <tbody class="room" style=${{ "--room": `${room.bottom}px` }} />
    </table>
  </div>`;
}
