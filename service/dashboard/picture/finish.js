// The finish controls that are most often wanted while spotting. An empty one keeps the sound's own value.

import { attempt } from "../core/actions.js";
import { html } from "../core/html.js";
import { Field } from "../parts/controls.js";

const SPACES = ["Studio", "Plate", "Hall", "Cathedral", "Cavern", "Reverse"];
const CONTROLS = [
  { key: "reverb", name: "Reverb", lowest: 0, highest: 1 },
  { key: "tail_s", name: "Decay", lowest: 0.3, highest: 8, unit: " s" },
  { key: "drive", name: "Drive", lowest: 0, highest: 1 },
  { key: "punch", name: "Punch", lowest: 0, highest: 1 },
  { key: "width", name: "Width", lowest: 0, highest: 1.8 },
];

const rangeOf = ({ lowest, highest, unit = "" }) => `${lowest} to ${highest}${unit}`;

function valueOf(text, control) {
  if (!text.trim()) return null;
  const value = Number(text.replace(",", "."));
  if (!(value >= control.lowest && value <= control.highest)) throw new Error(`${control.name} is a number from ${rangeOf(control)}.`);
  return value;
}

export function FinishControls({ cue, sheet, onSet }) {
  const [own, shared] = [cue.finish ?? {}, sheet.defaults?.finish ?? {}];
  function onSpace({ target }) {
    const space = target.value || null;
    // The menu shows what the reel has, also if the step is refused.
    target.value = own.space ?? "";
    target.blur();
    attempt(() => onSet("Space", { space }));
  }
  return html`<div class="finish">
    <label>Space <select aria-label="Space" value=${own.space ?? ""} onChange=${onSpace}>
      <option value="">${shared.space ?? "Its own"}</option>
      ${SPACES.map((space) => html`<option value=${space}>${space}</option>`)}
    </select></label>
    ${CONTROLS.map((control) => html`<label>${control.name} <${Field} label=${control.name} inputmode="decimal" title=${rangeOf(control)}
      value=${String(own[control.key] ?? "")} placeholder=${String(shared[control.key] ?? "Its own")}
      onSave=${(text) => onSet(control.name, { [control.key]: valueOf(text, control) })} /></label>`)}
  </div>`;
}
