// The chosen cue: what the list of a reel can change, and its words, group, end and finish too.

import { lastPart } from "../core/format.js";
import { html } from "../core/html.js";
import { useKeys } from "../core/keys.js";
import { Button, Field } from "../parts/controls.js";
import { Section } from "../parts/layout.js";
import { CueBar } from "../reels/cue_bar.js";
import { framesOf, setCue, stateOf } from "../reels/settling.js";
import { FinishControls } from "./finish.js";
import { frameAtEvent, placeAt } from "./playhead.js";
import { Reading } from "./words.js";

const KEYS = [
  ["C", "Drop a cue at the playhead"],
  ["↑ ↓", "Previous and next cue"],
  ["Shift ↑ ↓", "Previous and next cut"],
  ["P", "Play into the chosen cue"],
  ["E", "End it at the playhead"],
  ["Delete", "Remove it"],
];

/** What a cue plays if it has no words. */
const givenSound = (cue) =>
  (cue.same_as && `As ${cue.same_as}`) ?? cue.take_id ?? cue.sample_id ?? (cue.audio_path && lastPart(cue.audio_path)) ?? cue.style;

function endOf({ ends }, { of: { reel }, status, transport: { clock } }) {
  if (!ends) return "";
  if (ends.cue) return `at ${ends.cue}`;
  return ends.at_bar ? `bar ${ends.at_bar}` : clock.label(framesOf(reel, status)(ends));
}

function Cue({ cue, sound, ...desk }) {
  const { of, status, transport } = desk;
  const { clock } = transport;
  const set = (label, patch) => of.edit(`${label} ${cue.id}`, [setCue(cue, patch)]);
  const endHere = (event) => set("End of", { ends: placeAt(clock, frameAtEvent(transport, event)) });
  const remove = () => of.edit(({ sheet }) => sheet.cues.some((each) => each.id === cue.id)
    ? { label: `Remove ${cue.id}`, ops: [{ type: "cue.remove", cue: cue.id }] }
    : null);
  const setWords = (text) => text.trim() && set("Words of", { direction: text.trim() });
  useKeys({ e: endHere, delete: remove, backspace: remove });

  return html`<${CueBar} of=${of} cue=${cue} status=${status}>
      <${Button} onPress=${remove} title="Remove this cue (Delete)">Delete<//>
    <//>
    <section class="fields">
      ${stateOf(cue, of.reel) === "review" && html`<p class="notice">${cue.was.reason}</p>`}
      <label>Words <${Field} label="The cue's words" value=${cue.direction ?? ""} placeholder=${givenSound(cue)} onSave=${setWords} /></label>
      ${cue.direction && html`<${Reading} key=${cue.id} words=${cue.direction} kind=${cue.kind} />`}
      <label>Group <${Field} label="The cue's group" value=${cue.group ?? ""} placeholder=${sound?.group} maxlength="80"
        onSave=${(text) => set("Group of", { group: text.trim() || null })} /></label>
      <div class="field"><span>End</span><div class="joined">
        <${Field} class="timecode" label="The cue's end" value=${endOf(cue, desk)} placeholder="Rings out" readonly=${!clock.framed}
          onSave=${(text) => set("End of", { ends: text.trim() ? { at_timecode: text.trim() } : null })} />
        <${Button} onPress=${endHere} aria-label="End it here" title="End at the playhead (E)">Here <kbd>E</kbd><//>
        <${Button} onPress=${() => set("End of", { ends: null })} aria-label="Clear the end" disabled=${!cue.ends}>Clear<//>
      </div></div>
      <${FinishControls} cue=${cue} sheet=${of.reel.sheet} onSet=${(name, finish) => set(`${name} of`, { finish })} />
    </section>`;
}

export function CuePanel(given) {
  return html`<aside class="cue-panel" aria-label="The chosen cue">${given.cue
    ? html`<${Cue} ...${given} />`
    : typeof given.chosen !== "symbol" && html`<${Section} title="No cue is chosen">
        <dl class="key-list">${KEYS.map(([key, does]) => html`<dt><kbd>${key}</kbd></dt><dd>${does}</dd>`)}</dl>
      <//>`}
  </aside>`;
}
