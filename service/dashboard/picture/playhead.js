// Between the playhead and a reel's cues.

/**
 * The frame that was showing at a key press or a click, even if the page was too busy to hear of it at once.
 * The playhead can rest on the track's end, where there is no frame.
 */
export function frameAtEvent(transport, event) {
  const { clock, lastFrame, value } = transport;
  const lateSeconds = Math.max(0, performance.now() - event.timeStamp) / 1000;
  const seconds = transport.seconds - value.speed * lateSeconds;
  const sinceStart = value.speed > 0 ? Math.max(value.at, seconds) : Math.min(value.at, seconds);
  return Math.min(clock.frameAt(sinceStart), lastFrame);
}

/** A position for a cue or for its end. */
export const placeAt = (clock, frame) => (clock.framed ? { at_timecode: clock.label(frame) } : { at_seconds: clock.secondsAt(frame) });

export const goTo = (transport, frame, speed) => transport.seek(transport.clock.secondsAt(frame), speed);

const PRE_ROLL_S = 2;

/** Plays from a little before a frame, or from where the sound that leads up to it begins. */
export function playInto(transport, frame, sound) {
  const from = Math.min(transport.clock.secondsAt(frame) - PRE_ROLL_S, sound?.start_seconds ?? Infinity);
  transport.seek(from, 1);
}
