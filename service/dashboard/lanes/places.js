// Where each cue of a reel stands in time: its HIT, and the two ends of its span.

import { clockOf, stateOf } from "../reels/settling.js";

/** A function that gives the seconds of a cue, or of an edge that has a position. They may fall between frames. */
export function secondsOf(reel, status, edgeBars = {}) {
  const clock = clockOf(reel.sheet);
  const sampleRate = reel.sheet.timeline.sample_rate ?? status.default_session_rate;
  return (place) => {
    if (place.at_bar != null) return place.id ? reel.bar_seconds[place.id] : edgeBars[place.at_bar];
    if (place.at_seconds != null) return Number(place.at_seconds);
    if (place.at_samples != null) return place.at_samples / sampleRate;
    return clock.secondsAt(clock.frameOf(place, sampleRate));
  };
}

/**
 * One for each cue, in the order of time. `hit` is its place. `starts` and `ends` are where its span is drawn: at the
 * edge that the sheet `has`, or else where its sound begins or stops, or on the HIT while that is not known.
 * `tied` has the id of the cue that an edge names.
 */
export function placesOf(reel, status, sounds, edgeBars) {
  const seconds = secondsOf(reel, status, edgeBars);
  const hits = new Map(reel.sheet.cues.map((cue) => [cue.id, seconds(cue)]));
  const edgeOf = (edge) => edge && (edge.cue != null ? hits.get(String(edge.cue)) : seconds(edge));

  const places = reel.sheet.cues.map((cue) => {
    const hit = hits.get(cue.id);
    const sound = sounds?.get(cue.id);
    // The sounds may be a version behind the sheet, so only their lengths are used.
    const heard = hit + Number(cue.offset_ms ?? reel.sheet.defaults?.offset_ms ?? 0) / 1000;
    const own = (key) => (sound?.[key] == null || sound.hit_seconds == null ? hit : heard + sound[key] - sound.hit_seconds);
    return {
      id: cue.id,
      name: cue.name || cue.direction || sound?.name || cue.id,
      state: stateOf(cue, reel) ?? (sound?.error ? "failed" : null),
      hit,
      starts: Math.min(hit, edgeOf(cue.starts) ?? own("start_seconds")),
      ends: Math.max(hit, edgeOf(cue.ends) ?? own("stop_seconds")),
      has: { starts: Boolean(cue.starts), ends: Boolean(cue.ends) },
      tied: { starts: cue.starts?.cue, ends: cue.ends?.cue },
    };
  });
  return places.sort((a, b) => a.hit - b.hit);
}

/** The place as it will be after a move `{id, part, to}`, whose part is `hit`, `starts` or `ends`. */
export function afterMove(place, { id, part, to }) {
  const { tied, has } = place;
  if (place.id !== id) {
    if (part !== "hit" || (tied.starts !== id && tied.ends !== id)) return place;
    return { ...place, starts: tied.starts === id ? to : place.starts, ends: tied.ends === id ? to : place.ends };
  }
  if (part !== "hit") return { ...place, [part]: to, has: { ...has, [part]: true }, tied: { ...tied, [part]: undefined } };
  const along = (edge) => place[edge] + (isTiedToAnother(place, edge) ? 0 : to - place.hit);
  return { ...place, hit: to, starts: along("starts"), ends: along("ends") };
}

export const isTiedToAnother = (place, edge) => (place.tied[edge] ?? place.id) !== place.id;
