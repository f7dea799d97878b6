// Takes' names are long and alike, so a narrow place drops what they have in common and keeps what tells them apart.

import { html } from "../core/html.js";

/** The variation's letter, and the words of an adjustment. */
const ENDING = /( [AB])?( · .*)?$/;
const SHORTEST_SHARED = 16;

const stemOf = (name) => name.slice(0, ENDING.exec(name).index);

/** How much of `text`, in whole words, `other` begins with. */
function sharedLength(text, other = "") {
  let length = 0;
  while (length < text.length && text[length] === other[length]) length++;
  return Math.max(0, text.lastIndexOf(" ", length));
}

/** A function that gives any of these names in three parts: shared with another name, its own, and its ending. */
export function partsAmong(names) {
  const stems = [...new Set(names.map(stemOf))].sort();
  const mostShared = (stem, at) => Math.max(sharedLength(stem, stems[at - 1]), sharedLength(stem, stems[at + 1]));
  const shared = new Map(stems.map((stem, at) => [stem, mostShared(stem, at)]));
  return (name) => {
    const stem = stemOf(name);
    const cut = shared.get(stem) >= SHORTEST_SHARED ? shared.get(stem) : 0;
    return [stem.slice(0, cut), stem.slice(cut), name.slice(stem.length)];
  };
}

export const Name = ({ parts: [shared, own, ending] }) => html`<span class="take-name" title=${shared + own + ending}>
  ${shared && html`<span class="shared">${shared}</span>`}
  <span class="own">${own}</span>
  ${ending && html`<span class="ending">${ending}</span>`}
</span>`;
