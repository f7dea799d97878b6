// What a conform leaves for a person to settle, and the ops that settle it.

import { Clock } from "./timecode.js";

export const clockOf = ({ timeline }) => new Clock(timeline.fps, timeline.start_timecode);
export const frameOf = (cue, sheet, status) => clockOf(sheet).frameOf(cue, sheet.timeline.sample_rate ?? status.default_session_rate);
export const isOn = (cue, sheet) => cue.enabled ?? sheet.defaults?.enabled ?? true;
export const isRemoved = (cue, sheet) => Boolean(cue.was?.disabled) && !isOn(cue, sheet);

export const accept = (cue) => ({ type: "cue.set", cue: cue.id, patch: { was: { review: null, reason: null } } });
export const restore = (cue, sheet) =>
  ({ type: "cue.set", cue: cue.id, patch: { enabled: sheet.defaults?.enabled === false || null, was: null } });
export const replace = (cue, sheet, at_timecode) => [
  { type: "cue.move", cue: cue.id, at_timecode },
  ...(isRemoved(cue, sheet) ? [restore(cue, sheet)] : cue.was?.review ? [accept(cue)] : []),
];
