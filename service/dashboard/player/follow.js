// Keeps a silent video on the frame that the transport is at.

/** Faster than this, and in reverse, the video is stepped by seeking. */
const FASTEST_RUN = 2;
/** Drift up to this is taken up by speed, because a seek would stutter. */
const MOST_DRIFT_S = 0.3;
const CLOSE_S = 0.004;
const OLDEST_READING_S = 0.05;
const CATCH_UP_PER_S = 8;
/** How long the video is watched for before its speed is changed again, since a change takes time to show. */
const SETTLE_MS = 60;

export class Follower {
  #aimedAt = null;
  #changed = 0;
  #reading = { position: null, at: 0 };

  /** `place` is from `placeOf`. */
  constructor(video, transport, picture, place) {
    Object.assign(this, { video, transport, picture, place });
  }

  /** Called for every frame of the screen while the playhead moves, and when the video has loaded or ended a seek. */
  follow = () => {
    const { video, transport, place } = this;
    if (!video.readyState) return;
    const { speed, at } = transport.value;
    const seconds = transport.seconds;
    const frame = frameShown(place, seconds);
    const isInside = frame >= 0 && frame < this.picture.frames - 1;
    const runs = speed > 0 && speed <= FASTEST_RUN && seconds > at && isInside && !document.hidden;
    if (runs) this.#run((seconds - place.start) * place.pace, speed * place.pace);
    else this.#show(Math.max(0, Math.min(this.picture.frames - 1, frame)));
  };

  /** It aims at the frame's middle, so that no rounding shows a neighbour. */
  #show(frame) {
    const { video, place } = this;
    video.pause();
    if (video.seeking || this.#aimedAt === frame) return;
    this.#aimedAt = frame;
    video.currentTime = ((frame + 0.5) / place.fps) * place.pace;
  }

  #run(time, rate) {
    const { video } = this;
    this.#aimedAt = null;
    if (video.seeking) return;
    // Firefox moves `currentTime` in steps of about 40 ms. Taken as the present, it would put the picture early.
    const now = performance.now();
    if (video.paused || video.currentTime !== this.#reading.position) this.#reading = { position: video.currentTime, at: now };
    const age = Math.min(OLDEST_READING_S, (now - this.#reading.at) / 1000);
    const behind = time - (video.currentTime + age * video.playbackRate);
    if (Math.abs(behind) > MOST_DRIFT_S * rate) {
      video.currentTime = time;
    } else if (now - this.#changed > SETTLE_MS) {
      const nudge = Math.abs(behind) < CLOSE_S ? 0 : Math.max(-0.75, Math.min(1, CATCH_UP_PER_S * behind));
      video.playbackRate = rate + nudge;
      this.#changed = now;
    }
    // A pause that overtakes the start rejects it.
    if (video.paused && !video.ended) video.play().catch(() => {});
  }
}

/** Counted from the movie's first. The margin is the clock's, for a frame's first sample. */
export const frameShown = (place, seconds) => Math.floor((seconds - place.start + 1.2e-5) * place.fps);
