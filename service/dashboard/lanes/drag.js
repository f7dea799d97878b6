// A drag of a cue, or of one end of its span, and the ops that it comes to.

import { signed } from "../core/format.js";
import { nearest } from "../parts/strip.js";
import { clockOf } from "../reels/settling.js";
import { isTiedToAnother, secondsOf } from "./places.js";

const SNAP_PX = 7;
/** Times that differ by less than this are the same: it is about one sample. */
const SAME_S = 1.2e-5;
const VERBS = { hit: "Move", starts: "Start of", ends: "End of" };

/** The earliest and the latest time that the part may be put at. */
function limitsOf(place, part, clock, length) {
  const frame = 1 / clock.fps;
  if (part === "starts") return [0, Math.min(place.hit, place.ends - frame)];
  // Only a sound that leads up to its cue may end on it.
  if (part === "ends") return [place.hit - place.starts >= frame - SAME_S ? place.hit : place.hit + frame, length];
  const earliest = isTiedToAnother(place, "starts") ? place.starts : place.has.starts ? place.hit - place.starts : 0;
  return [earliest, Math.min(length - frame, isTiedToAnother(place, "ends") ? place.ends : length)];
}

/**
 * A function from the time that the pointer has moved by to the move `{id, part, to, snap}`.
 *
 * A cue moves by whole frames, so one that stands between frames keeps its fraction, unless it snaps. An edge lands on a
 * frame. `targets` are `{frame, name}`, and of two on one frame the earlier in the list is named.
 */
export function mover({ place, part, clock, length, targets, view }) {
  const from = place[part];
  const [earliest, latest] = limitsOf(place, part, clock, length);
  const origin = part === "hit" ? from : 0;
  const framesTo = (seconds) => (seconds - origin) * clock.fps;
  const [fewest, most] = [Math.ceil(framesTo(earliest - SAME_S)), Math.floor(framesTo(latest + SAME_S))];
  const allowed = targets
    .map(({ frame, name }) => ({ name, seconds: clock.secondsAt(frame) }))
    .filter(({ seconds }) => seconds >= earliest - SAME_S && seconds <= latest + SAME_S);

  return (by, snaps) => {
    const snap = snaps && nearest(allowed, ({ seconds }) => view.x(seconds), view.x(from + by), SNAP_PX);
    const frames = Math.max(fewest, Math.min(most, Math.round(framesTo(from + by))));
    return { id: place.id, part, to: snap ? snap.seconds : origin + frames / clock.fps, snap: snap?.name };
  };
}

export const isNoMove = (place, { part, to }) => Math.abs(to - place[part]) < SAME_S;

/** Like `01:00:04:12  +7 frames  on the cut`. */
export function inWords(place, { part, to, snap }, clock) {
  const frame = clock.frameAt(to);
  const by = frame - clock.frameAt(place[part]);
  const unit = !clock.framed ? "ms" : Math.abs(by) === 1 ? "frame" : "frames";
  return [`${part === "hit" ? "" : `${part} `}${clock.label(frame)}`, `${signed(by)} ${unit}`, snap && `on ${snap}`].filter(Boolean).join(" · ");
}

/** An edge that is counted in frames or in seconds stays so. */
function positionAt(seconds, clock, before) {
  const frame = clock.frameAt(seconds);
  if (!clock.framed || before?.at_seconds != null) return { at_seconds: Number(seconds.toFixed(9)) };
  return before?.at_frame != null ? { at_frame: frame - clock.start } : { at_timecode: clock.label(frame) };
}

/** `by_` takes the cue's edges along. A cue that stood between frames is then put on the frame that it snapped to. */
function moveOps(cue, from, to, clock) {
  const move = (where) => ({ type: "cue.move", cue: cue.id, ...where });
  if (!clock.framed) return [move({ by_seconds: Number((to - from).toFixed(9)) })];
  const by_frames = Math.round((to - from) * clock.fps);
  if (Math.abs(from + by_frames / clock.fps - to) < SAME_S) return [move({ by_frames })];
  // A cue that has a `starts` may be too near the track's start to go back past the frame.
  const whole = Math.ceil((to - from) * clock.fps);
  return [...(whole ? [move({ by_frames: whole })] : []), move(positionAt(to, clock))];
}

/** The step for `edit`. It is worked out from the reel as it is when its turn comes. */
export function stepOf({ id, part, to }, reel, status) {
  const clock = clockOf(reel.sheet);
  const cue = reel.sheet.cues.find((each) => each.id === id);
  if (!cue) throw new Error(`Nothing was done, because the cue ${id} was removed first.`);
  const ops = part === "hit"
    ? moveOps(cue, secondsOf(reel, status)(cue), to, clock)
    : [{ type: "cue.set", cue: id, patch: { [part]: positionAt(to, clock, cue[part]) } }];
  return { label: `${VERBS[part]} ${id}`, ops };
}
