// Plays a long WAV file on the transport's clock, a piece at a time.

import { say } from "../core/actions.js";
import { explain } from "../core/causes.js";
import { useLayoutEffect, useRef } from "../core/html.js";
import { audioContext } from "./transport.js";
import { openWav } from "./wav.js";

const PIECE_S = 1;
/** A hidden tab's timers may fire only once a second. */
const AHEAD_S = 4;
/** Neighbouring pieces fade into each other over this many samples, or a browser that resamples them would click. */
const OVERLAP = 256;
const KEPT_PIECES = 16;
const SCHEDULING_S = 0.01;

const wait = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

/** The pieces of a file. The last few are kept, for going over the same place again. */
class Pieces {
  #kept = new Map();

  constructor(wav) {
    this.wav = wav;
    this.size = wav.rate * PIECE_S;
    this.count = Math.ceil(wav.frames / this.size);
  }

  async get(number, signal) {
    const buffer = this.#kept.get(number) ?? (await this.#read(number, signal));
    this.#kept.delete(number);
    this.#kept.set(number, buffer);
    if (this.#kept.size > KEPT_PIECES) this.#kept.delete(this.#kept.keys().next().value);
    return buffer;
  }

  async #read(number, signal) {
    const start = number * this.size;
    const buffer = await this.wav.read(start, Math.min(this.wav.frames, start + this.size + OVERLAP), signal);
    for (let channel = 0; channel < buffer.numberOfChannels; channel++) {
      const samples = buffer.getChannelData(channel);
      for (let n = 0; n < OVERLAP; n++) {
        if (number > 0 && n < samples.length) samples[n] *= n / OVERLAP;
        if (this.size + n < samples.length) samples[this.size + n] *= 1 - n / OVERLAP;
      }
    }
    return buffer;
  }
}

/** Schedules pieces until the file ends or `signal` aborts. One that comes late starts part of the way in, in sync. */
async function schedule(transport, pieces, output, { start, pace }, signal) {
  const context = audioContext();
  const { at, since } = transport.value;
  const first = Math.max(0, Math.floor((pace * (transport.seconds - start)) / PIECE_S));
  for (let number = first; number < pieces.count; number++) {
    const begins = start + (number * PIECE_S) / pace;
    while (!signal.aborted && begins > transport.seconds + AHEAD_S) await wait(PIECE_S / 4);
    signal.throwIfAborted();
    const buffer = await pieces.get(number, signal);
    signal.throwIfAborted();
    const onSample = (time) => Math.round(time * context.sampleRate) / context.sampleRate;
    const due = onSample(since + begins - at);
    const when = Math.max(due, since, onSample(context.currentTime + SCHEDULING_S));
    if (pace * (when - due) >= buffer.duration) continue;
    const source = new AudioBufferSourceNode(context, { buffer, playbackRate: pace });
    const stop = () => source.stop();
    source.connect(output);
    source.start(when, pace * (when - due));
    signal.addEventListener("abort", stop);
    source.onended = () => signal.removeEventListener("abort", stop);
  }
}

/**
 * It is heard at normal speed only. The file begins `start` seconds into the track, and runs `pace` times as fast.
 * Nothing is fetched until it plays.
 */
export function TrackSound({ transport, url, start = 0, pace = 1, gainDb = 0 }) {
  const level = useRef({}).current;
  level.gain = 10 ** (gainDb / 20);
  useLayoutEffect(() => void level.node?.gain.setTargetAtTime(level.gain, audioContext().currentTime, 0.01), [gainDb]);

  useLayoutEffect(() => {
    let pieces, playing;
    async function play(signal) {
      const output = (level.node = new GainNode(audioContext(), { gain: level.gain }));
      output.connect(audioContext().destination);
      signal.addEventListener("abort", () => output.disconnect());
      pieces ??= new Pieces(await openWav(url, signal));
      await schedule(transport, pieces, output, { start, pace }, signal);
    }
    function follow() {
      playing?.abort();
      if (!url || transport.value.speed !== 1 || audioContext().state !== "running") return;
      const { signal } = (playing = new AbortController());
      play(signal).catch((error) => signal.aborted || say(explain(error), true));
    }
    follow();
    const stop = transport.follow(follow);
    return () => (stop(), playing?.abort());
  }, [transport, url, start, pace]);
  return null;
}
