// Playing a track cue by cue, with pre-roll.

import { useEffect, useMemo } from "../core/html.js";

export const PRE_ROLLS_S = [0.5, 1, 2, 4];
const POST_ROLL_S = 3;

/** Whatever else moves the transport takes it out of the cue's hands. */
class Cueing {
  preRoll = 1;
  /** The transport's value while it waits on a HIT. */
  #waiting = null;
  #timer = 0;

  constructor(transport) {
    this.transport = transport;
  }

  /** At rest the playhead waits on the HIT, so that the picture shows its frame. */
  goTo(cue) {
    return this.transport.value.speed ? this.play(cue) : this.#waitOn(cue);
  }

  /** It plays through the HIT, and comes back to it. */
  play(cue) {
    const { transport } = this;
    transport.seek(cue.hit_seconds - this.preRoll, 1);
    const rolling = transport.value;
    const end = Math.min(transport.length, cue.hit_seconds + POST_ROLL_S);
    // A timer, because a hidden tab draws no frames.
    const watch = () => {
      const { value, seconds } = transport;
      if (value !== rolling && (value.speed || seconds < transport.length)) return;
      if (seconds >= end) this.#waitOn(cue);
      else this.#timer = setTimeout(watch, 1000 * (end - seconds));
    };
    this.close();
    watch();
  }

  /** From a HIT that it waits on, the track starts a pre-roll early and plays on. */
  toggle = () => {
    const { transport } = this;
    return transport.value === this.#waiting ? transport.seek(transport.seconds - this.preRoll, 1) : transport.toggle();
  };

  close = () => clearTimeout(this.#timer);

  #waitOn(cue) {
    this.transport.seek(cue.hit_seconds, 0);
    this.#waiting = this.transport.value;
  }
}

export function useCueing(transport) {
  const cueing = useMemo(() => new Cueing(transport), [transport]);
  useEffect(() => cueing.close, [cueing]);
  return cueing;
}
