// The playhead of a view. The picture, the sound and the lanes all follow it.

import { useEffect, useLayoutEffect, useMemo, useRef } from "../core/html.js";
import { Store } from "../core/store.js";
import { heardTime, wallTime } from "./heard_time.js";

/** Time for the first sounds to be scheduled, and for a context that is not running yet to start. */
const LEAD_S = 0.06, WAKING_S = 0.3;
const END_CHECK_MS = 20;
/** Most sound for picture has this rate. */
export const SAMPLE_RATE = 48000;
let shared;

/** Made on first use, because a browser lets it run only after a key or a click. */
export const audioContext = () => (shared ??= new AudioContext({ sampleRate: SAMPLE_RATE }));

/**
 * Its value is `{speed, at, since}`: at the audio context's time `since`, the playhead is `at` seconds into the track.
 * It is set anew at every start, stop, seek and change of speed. A speed of 0 is rest, and a negative one is reverse.
 *
 * While the context does not run, as with no audio device, the playhead goes by the system's clock. The value is set
 * anew when the context starts or stops.
 */
export class Transport extends Store {
  /** Seconds since the playhead left `at`. */
  #elapsed = () => 0;
  #reached = 0;
  #endCheck;

  constructor(clock, length) {
    super({ speed: 0, at: 0, since: 0 });
    Object.assign(this, { clock, length });
  }

  /** The moment of the track that is being heard. */
  get seconds() {
    const { speed, at } = this.value;
    if (!speed) return at;
    this.#reached = Math.max(this.#reached, this.#elapsed());
    return Math.max(0, Math.min(this.length, at + speed * this.#reached));
  }

  /** Counted from midnight, as the clock does. */
  get frame() {
    return this.clock.frameAt(this.seconds);
  }

  /** The last frame that starts within the track. */
  get lastFrame() {
    return Math.max(this.clock.start, this.clock.frameAt(this.length - 1e-4));
  }

  /** When the audio context must play a moment of the track, at normal speed. */
  contextTime = (seconds) => this.value.since + seconds - this.value.at;

  seek(seconds, speed = this.value.speed) {
    const at = Math.max(0, Math.min(this.length, seconds));
    clearInterval(this.#endCheck);
    shared?.removeEventListener("statechange", this.#changeClock);
    this.set({ speed, at, since: speed ? this.#run() : 0 });
  }

  /** Comes to rest on the start of a frame, counted from midnight. */
  locate = (frame) => this.seek(this.clock.secondsAt(Math.min(frame, this.lastFrame)), 0);
  play = (speed = 1) => this.seek(this.seconds, speed);
  pause = () => this.locate(this.frame);

  /** At the track's end, it plays from the start. */
  toggle = () => (this.value.speed ? this.pause() : this.seek(this.frame >= this.lastFrame ? 0 : this.seconds, 1));

  /** Gives `since`. It is on a sample, so that sounds are not interpolated. */
  #run() {
    const context = audioContext();
    const since = Math.round((context.currentTime + LEAD_S) * context.sampleRate) / context.sampleRate;
    const wallSince = wallTime() + WAKING_S;
    this.#elapsed = context.state === "running" ? () => heardTime(context) - since : () => wallTime() - wallSince;
    this.#reached = 0;
    this.#endCheck = setInterval(this.#stopAtEnd, END_CHECK_MS);
    context.addEventListener("statechange", this.#changeClock);
    context.resume().catch(() => {});
    return since;
  }

  #changeClock = () => this.play(this.value.speed);

  #stopAtEnd = () => {
    if (this.value.speed > 0 ? this.seconds >= this.length : this.seconds <= 0) this.pause();
  };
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
