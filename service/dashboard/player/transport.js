// The playhead of a view. The picture, the sound and the lanes all follow it.

import { useEffect, useLayoutEffect, useMemo, useRef } from "../core/html.js";
import { Store } from "../core/store.js";

/** Time for the first sounds to be scheduled. */
const LEAD_S = 0.06;
let shared;

/** Made on first use, because a browser lets it run only after a key or a click. */
export const audioContext = () => (shared ??= new AudioContext());

/**
 * Its value is `{speed, at, since}`: at the audio context's time `since`, the playhead is `at` seconds into the track.
 * It is set anew at every start, stop, seek and change of speed. A speed of 0 is rest, and a negative one is reverse.
 */
export class Transport extends Store {
  constructor(clock, length) {
    super({ speed: 0, at: 0, since: 0 });
    Object.assign(this, { clock, length });
  }

  /** The moment of the track that is being heard. */
  get seconds() {
    const { speed, at, since } = this.value;
    if (!speed) return at;
    const { contextTime, performanceTime } = audioContext().getOutputTimestamp();
    const heard = performanceTime ? contextTime + (performance.now() - performanceTime) / 1000 : 0;
    return Math.max(0, Math.min(this.length, at + speed * Math.max(0, heard - since)));
  }

  /** Counted from midnight, as the clock does. */
  get frame() {
    return this.clock.frameAt(this.seconds);
  }

  /** When the audio context must play a moment of the track, at normal speed. */
  contextTime = (seconds) => this.value.since + seconds - this.value.at;

  seek(seconds, speed = this.value.speed) {
    if (speed) audioContext().resume();
    const at = Math.max(0, Math.min(this.length, seconds));
    this.set({ speed, at, since: speed ? audioContext().currentTime + LEAD_S : 0 });
  }

  play = (speed = 1) => this.seek(this.seconds, speed);
  /** It comes to rest on the start of a frame. */
  pause = () => this.seek(this.clock.secondsAt(this.frame), 0);
  toggle = () => (this.value.speed ? this.pause() : this.play());
}

/** One for as long as `key` stays the same. Its clock and its length, in seconds, follow the arguments. */
export function useTransport(clock, length, key) {
  const transport = useMemo(() => new Transport(clock, length), [key]);
  Object.assign(transport, { clock, length });
  useEffect(() => () => transport.pause(), [transport]);
  return transport;
}

/** Calls `draw(seconds)` for every frame of the screen while the playhead moves, and once whenever it is set. */
export function usePlayhead(transport, draw) {
  const latest = useRef();
  latest.current = draw;
  useLayoutEffect(() => {
    let request;
    function tick() {
      cancelAnimationFrame(request);
      latest.current(transport.seconds);
      if (transport.value.speed) request = requestAnimationFrame(tick);
    }
    tick();
    const stop = transport.follow(tick);
    return () => (stop(), cancelAnimationFrame(request));
  }, [transport]);
}
