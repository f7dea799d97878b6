// The timeline of a reel.

import { html } from "../core/html.js";
import { nearest, Strip } from "../parts/strip.js";
import { clockOf, framesOf } from "../reels/settling.js";

export function Lanes({ of: { reel }, status, transport, chosen, onChoose }) {
  const [clock, frame] = [clockOf(reel.sheet), framesOf(reel, status)];
  const xOf = (view) => (cue) => view.x(clock.secondsAt(frame(cue)));
  function paint(pen, colour, width, height, view) {
    for (const cue of reel.sheet.cues) {
      pen.fillStyle = cue.id === chosen ? colour.accent : colour.dim;
      pen.fillRect(xOf(view)(cue), 24, 2, 30);
    }
  }
  function onPoint(seconds, y, view) {
    const cue = y > 20 && nearest(reel.sheet.cues, xOf(view), view.x(seconds));
    if (cue) onChoose(cue.id);
    else transport.seek(clock.secondsAt(clock.frameAt(seconds)));
  }
  return html`<div class="lanes">
    <${Strip} label="Timeline" clock=${clock} length=${transport.length} shortest=${0.5} transport=${transport} paint=${paint} onPoint=${onPoint} />
  </div>`;
}
