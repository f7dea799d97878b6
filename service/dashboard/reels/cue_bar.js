// The controls for one cue of a reel: its name, its place, its gain and its take.

import { decibels } from "../core/format.js";
import { html, useState } from "../core/html.js";
import { held, useKeys } from "../core/keys.js";
import { Button, Field } from "../parts/controls.js";
import { TakePicker } from "../takes/picker.js";
import { accept, clockOf, framesOf, gainOf, isOn, restore, setCue, stateOf } from "./settling.js";

/** `of` is the result of `useReel`. The children stand at the end of the bar. */
export function CueBar({ of: { reel, edit }, cue, status, children }) {
  const [picking, setPicking] = useState(null);
  const { sheet } = reel;
  const clock = clockOf(sheet);
  const move = (label, where) => edit(`${label} ${cue.id}`, [{ type: "cue.move", cue: cue.id, ...where }]);
  const nudge = (by_frames) => () => move("Nudge", { by_frames });
  const set = (label, patch, whose = cue) => edit(`${label} ${whose.id}`, [setCue(whose, patch)]);
  const switchOn = () => edit(`Restore ${cue.id}`, [restore(cue, sheet)]);
  const useTake = ({ take_id }) => (setPicking(null), set("Take of", { take_id }, picking));
  useKeys({ ",": held(nudge(-1)), ".": held(nudge(1)) }, { ", .": "nudge" });

  return html`<div class="bar decision cue">
    <b class="mono">${cue.id}</b>
    <${Field} class="name" label="The cue's name" placeholder="Name" value=${cue.name ?? ""}
      onSave=${(name) => set("Name of", { name: name.trim() || null })} />
    <div class="joined">
      <${Button} onPress=${nudge(-1)} aria-label="A frame earlier" repeats>−1<//>
      <${Field} class="timecode" label="The cue's timecode" value=${clock.label(framesOf(reel, status)(cue))}
        readonly=${!clock.framed} onSave=${(at_timecode) => move("Move", { at_timecode })} />
      <${Button} onPress=${nudge(1)} aria-label="A frame later" repeats>+1<//>
    </div>
    <label>Gain <${Field} class="number" label="Gain, dB" inputmode="decimal" value=${String(gainOf(cue, sheet))}
      onSave=${(text) => set("Gain of", { gain_db: decibels(text) })} /> dB</label>
    <${Button} onPress=${() => setPicking(cue)}>Change take…<//>
    ${stateOf(cue, reel) === "review" && html`
      <${Button} key="accept" onPress=${() => edit(`Accept ${cue.id}`, [accept(cue)])} title=${cue.was.reason}>Accept<//>`}
    ${isOn(cue, sheet)
      ? html`<${Button} onPress=${() => set("Switch off", { enabled: false })}>Switch off<//>`
      : html`<${Button} onPress=${switchOn}>Restore<//>`}
    ${children}
    ${picking && html`<${TakePicker} title=${`A take for ${picking.id}`} onUse=${useTake} onClose=${() => setPicking(null)} />`}
  </div>`;
}
