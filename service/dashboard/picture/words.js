// How the engine reads a sound's words.

import { explain, forPeople } from "../core/causes.js";
import { html, useRef } from "../core/html.js";
import { useTool } from "../core/queries.js";

export function Reading({ words, kind }) {
  const { data, error } = useTool(["state"], "preview_direction", words.trim() ? { direction: words, kind } : null);
  // The last reading stays while the next letter's is on its way, so that the panel does not flicker.
  const last = useRef();
  const reading = (last.current = data === undefined ? last.current : data);
  if (error) return html`<small class="reading-of failed">${explain(error)}</small>`;
  const unknown = reading?.unknown_words ?? [];
  return html`<small class="reading-of" title=${forPeople(reading?.notes.join(" "))}>
    ${unknown.length > 0 && html`<span class="review">Not understood: ${unknown.join(", ")}. </span>`}
    ${reading && `Read as: ${reading.label}`}
  </small>`;
}
