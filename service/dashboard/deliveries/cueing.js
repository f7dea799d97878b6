// Playing a track cue by cue, with pre-roll.

import { useEffect, useMemo } from "../core/html.js";

export const PRE_ROLLS_S = [0.5, 1, 2, 4];
const POST_ROLL_S = 3;
const END_CHECK_MS = 20;

class Cueing {
  preRoll = 1;
  /** The transport's value while it waits on a HIT. */
  #waiting = null;
  #endRoll = null;

  constructor(transport) {
    this.transport = transport;
  }

  /** At rest the playhead waits on the HIT, so that the picture shows its frame. */
  goTo(cue) {
    return this.transport.value.speed ? this.play(cue) : this.#waitOn(cue);
  }

  /** It plays through the HIT and comes back to it, unless the playhead is stopped or sent elsewhere first. */
  play(cue) {
    const { transport } = this;
    const [start, end] = [cue.hit_seconds - this.preRoll, cue.hit_seconds + POST_ROLL_S];
    this.close();
    transport.seek(start, 1);
    // A timer, because a hidden tab draws no frames.
    const timer = setInterval(() => transport.seconds >= end && this.#waitOn(cue), END_CHECK_MS);
    const unfollow = transport.follow(({ speed, at }) => {
      if (speed === 1 && at >= start && at < end) return;
      this.close();
      const ranOut = !speed && end >= transport.length && transport.frame >= transport.lastFrame;
      if (ranOut) this.#waitOn(cue);
    });
    this.#endRoll = () => (clearInterval(timer), unfollow());
  }

  /** From a HIT that it waits on, the track starts a pre-roll early and plays on. */
  toggle = () => {
    const { transport } = this;
    return transport.value === this.#waiting ? transport.seek(transport.seconds - this.preRoll, 1) : transport.toggle();
  };

  close = () => this.#endRoll?.();

  #waitOn(cue) {
    this.close();
    this.transport.seek(cue.hit_seconds, 0);
    this.#waiting = this.transport.value;
  }
}

export function useCueing(transport) {
  const cueing = useMemo(() => new Cueing(transport), [transport]);
  useEffect(() => cueing.close, [cueing]);
  return cueing;
}
