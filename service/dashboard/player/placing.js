// Where a movie lies on a track.

import { Clock } from "../core/timecode.js";

/**
 * `{start, seconds, fps, warning}`: the movie's frame n comes on `start + n / fps` seconds into the track.
 *
 * As in a conform, a movie at a kindred rate (24 for 23.976) is matched frame for frame from the same hour. At any
 * other rate it runs in real time. With no timecode track, it starts with the track.
 */
export function placeOf(picture, clock) {
  const own = new Clock(picture.fps, picture.start_timecode);
  const isKindred = clock.framed && own.base === clock.base;
  const fps = isKindred ? clock.fps : own.fps;
  const isStamped = clock.framed && picture.start_timecode != null;
  const differs = clock.framed && (own.fps !== clock.fps || (isStamped && own.dropped !== clock.dropped));
  const how = isKindred ? "They are matched frame for frame." : "Its frames do not line up with the sheet's.";
  return {
    start: isStamped ? secondsToStart(own, fps, clock) : 0,
    seconds: picture.frames / fps,
    fps,
    pace: fps / own.fps,
    warning: differs ? `The movie is at ${picture.fps} fps, and the sheet at ${clock.name}. ${how}` : null,
  };
}

/** The nearer way round the clock, because a leader may start before midnight. */
function secondsToStart(own, fps, clock) {
  const [ownHour, hour] = [own, clock].map((counter) => counter.frame("01:00:00:00"));
  const hours = Math.round(own.start / ownHour);
  const frames = hours * hour + (own.start - hours * ownHour) * (clock.fps / fps) - clock.start;
  return (frames - clock.day * Math.round(frames / clock.day)) / clock.fps;
}
