// Where a reel's cues stand, what a conform has left for a person to settle, and the ops that settle it.

import { Clock } from "../core/timecode.js";

export const clockOf = ({ timeline }) => new Clock(timeline.fps, timeline.start_timecode);
export const isOn = (cue, sheet) => cue.enabled ?? sheet.defaults?.enabled ?? true;
export const isRemoved = (cue, sheet) => Boolean(cue.was?.disabled) && !isOn(cue, sheet);
export const gainOf = (cue, sheet) => Number(cue.gain_db ?? sheet.defaults?.gain_db ?? 0);

/** A function that gives the frame, counted from midnight, of any cue of a reel. */
export function framesOf({ sheet, bar_seconds = {} }, status) {
  const clock = clockOf(sheet);
  const sampleRate = sheet.timeline.sample_rate ?? status.default_session_rate;
  return (cue) => clock.frameOf(cue, sampleRate) ?? clock.frameAt(bar_seconds[cue.id]);
}

/** `review`, `removed`, `left out`, `off`, or null for a cue that plays where it should. */
export function stateOf(cue, { sheet, to_review }) {
  if (to_review.includes(cue.id)) return "review";
  if (isRemoved(cue, sheet)) return cue.was.left_out ? "left out" : "removed";
  return isOn(cue, sheet) ? null : "off";
}

export const setCue = (cue, patch) => ({ type: "cue.set", cue: cue.id, patch });
export const accept = (cue) => setCue(cue, { was: { review: null, reason: null } });
export const leaveOut = (cue) => setCue(cue, { was: { left_out: true } });
export const restore = (cue, sheet) => setCue(cue, { enabled: sheet.defaults?.enabled === false || null, was: null });
export const replace = (cue, sheet, at_timecode) => [
  { type: "cue.move", cue: cue.id, at_timecode },
  ...(isRemoved(cue, sheet) ? [restore(cue, sheet)] : cue.was?.review ? [accept(cue)] : []),
];
