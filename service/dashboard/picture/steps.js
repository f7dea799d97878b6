// Takes the playhead from cue to cue and from cut to cut, and plays into what is chosen.

import { html, useRef } from "../core/html.js";
import { held, useKeys } from "../core/keys.js";
import { Button } from "../parts/controls.js";
import { framesOf } from "../reels/settling.js";
import { goTo, playInto } from "./playhead.js";

export function Steps({ of: { reel }, status, transport, chosen, choose, cuts, suggestions, sounds }) {
  const frameOf = framesOf(reel, status);
  // A second press may come before the first one's choice is drawn.
  const current = useRef();
  current.current = chosen;

  /** Cues that share a frame are visited one by one. */
  const toCue = (by) => () => {
    const here = transport.frame;
    const cues = reel.sheet.cues.toSorted((a, b) => frameOf(a) - frameOf(b));
    if (by < 0) cues.reverse();
    const index = cues.findIndex((cue) => cue.id === current.current && frameOf(cue) === here);
    const next = index < 0 ? cues.find((cue) => by * (frameOf(cue) - here) >= 0) : cues[index + 1];
    if (!next) return;
    choose((current.current = next.id));
    goTo(transport, frameOf(next), 0);
  };
  const toCut = (by) => () => {
    const { clock, frame, length } = transport;
    const inside = cuts.filter((cut) => cut >= clock.start && clock.secondsAt(cut) < length);
    const next = by < 0 ? inside.findLast((cut) => cut < frame) : inside.find((cut) => cut > frame);
    if (next !== undefined) goTo(transport, next, 0);
  };
  const chosenCue = reel.sheet.cues.find((cue) => cue.id === chosen);
  const target = chosenCue ? frameOf(chosenCue) : suggestions.find((found) => found.id === chosen)?.frame;
  const play = () => target !== undefined && playInto(transport, target, sounds?.get(chosen));
  useKeys(
    { arrowup: held(toCue(-1)), arrowdown: held(toCue(1)), "shift+arrowup": held(toCut(-1)), "shift+arrowdown": held(toCut(1)), p: play },
    { "↑ ↓": "cue" },
  );

  const pair = (noun, to, keys, disabled) => html`<div class="joined">
    <${Button} onPress=${to(-1)} aria-label="Previous ${noun}" title="Previous ${noun} (${keys}↑)" disabled=${disabled} repeats>‹ ${noun}<//>
    <${Button} onPress=${to(1)} aria-label="Next ${noun}" title="Next ${noun} (${keys}↓)" disabled=${disabled} repeats>${noun} ›<//>
  </div>`;
  return html`${pair("cue", toCue, "", !reel.sheet.cues.length)}${pair("cut", toCut, "Shift ", !cuts.length)}
    <${Button} onPress=${play} disabled=${target === undefined} aria-label="Play with pre-roll" repeats>Pre-roll <kbd>P</kbd><//>`;
}
