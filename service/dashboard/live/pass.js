// One run of the playhead at normal speed, from a start or a seek to the next. Frames count from the track's start.

import { FADE_S, Voice } from "./voice.js";

/** The audio thread runs ahead of the page's, so a change takes effect this much later. */
const MARGIN_S = 0.025;
/** More than a second, which is how seldom a hidden tab's timers run. */
export const AHEAD_S = 1.5;
/** A voice with less than this scheduled is about to run dry. */
const DRY_S = 0.1;
const CEILING = 0.98;

/** The highest sample of the pieces' sum, from a frame on. */
function peakOfSum(pieces, from) {
  const sum = new Float32Array(Math.max(from, ...pieces.map((piece) => piece.stop)) - from);
  let peak = 0;
  for (const channel of [0, 1]) {
    sum.fill(0);
    for (const { start, stop, channels } of pieces) {
      const samples = channels[channel];
      for (let frame = Math.max(start, from); frame < stop; frame++) sum[frame - from] += samples[frame - start];
    }
    for (let n = 0; n < sum.length; n++) peak = Math.max(peak, Math.abs(sum[n]));
  }
  return peak;
}

export class Pass {
  #voices = new Map();
  /** Like a render, it has no limiter: one gain turns everything down, ahead of a sum that would clip. */
  gain = 1;

  constructor(context, transport, blocks) {
    const rate = context.sampleRate;
    // On whole frames, the browser copies the samples. Between them, it would interpolate.
    const offset = Math.round(transport.contextTime(0) * rate);
    Object.assign(this, { context, blocks, rate, offset, timeOf: (frame) => (frame + offset) / rate });
    // The fade-in is over when the playhead starts, so a HIT right under it keeps its attack.
    this.first = Math.round((transport.value.at - FADE_S) * rate);
    this.output = new GainNode(context);
    this.output.connect(context.destination);
  }

  /** The first frame that can still be changed. */
  get frame() {
    return Math.max(this.first, Math.ceil((this.context.currentTime + MARGIN_S) * this.rate) - this.offset);
  }

  /** Makes these clips the ones that sound. */
  play(clips) {
    const now = this.frame;
    const until = now + AHEAD_S * this.rate;
    const due = new Map(clips.filter((clip) => clip.start < until && clip.stop > now).map((clip) => [clip.key, clip]));
    let hasChanged = false;
    for (const [key, voice] of this.#voices) {
      const isStale = !due.has(key) || voice.next < now;
      if (!isStale && voice.fill(this.blocks, until)) hasChanged = true;
      if (isStale || this.#isDry(voice, now)) {
        voice.release(now);
        this.#voices.delete(key);
        hasChanged = true;
      }
    }
    for (const [key, clip] of due) {
      const from = Math.max(now, clip.start);
      if (this.#voices.has(key) || !this.#canStart(clip, from)) continue;
      const voice = new Voice(clip, from, this.timeOf, this.output);
      this.#voices.set(key, voice);
      hasChanged = voice.fill(this.blocks, until) || hasChanged;
    }
    if (hasChanged) this.#keepFromClipping(now);
  }

  #isDry = (voice, now) => voice.next < Math.min(voice.clip.stop, now + DRY_S * this.rate);

  #canStart(clip, from) {
    const last = Math.min(clip.stop - 1, from + DRY_S * this.rate);
    return [from, last].every((frame) => this.blocks.get(clip.blockAt(frame).url));
  }

  #keepFromClipping(now) {
    const pieces = [...this.#voices.values()].flatMap((voice) => voice.pieces);
    if (pieces.reduce((sum, piece) => sum + piece.peak, 0) * this.gain <= CEILING) return;
    const gain = CEILING / peakOfSum(pieces, now);
    if (gain >= this.gain) return;
    this.gain = gain;
    this.output.gain.setTargetAtTime(gain, this.timeOf(now), FADE_S / 8);
  }

  end() {
    const now = this.frame;
    for (const voice of this.#voices.values()) voice.release(now);
  }
}
