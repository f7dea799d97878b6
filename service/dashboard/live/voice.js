// One cue as it sounds. A voice never changes: an edit ends it, and fades another in over the same moments.

import { blockUrl } from "./blocks.js";

export const FADE_S = 0.01;

/** A sound on the track, in frames at the audio context's rate. Spans are half-open. */
export class Clip {
  constructor(sound, rate) {
    const { audio } = sound;
    const frames = (seconds) => Math.round(seconds * rate);
    const origin = frames(sound.hit_seconds - audio.sync_sample / audio.sample_rate);
    Object.assign(this, { audio, rate, origin, blockFrames: sound.block_frames, gain: 10 ** (sound.gain_db / 20) });
    this.start = Math.max(origin, frames(sound.start_seconds));
    this.stop = Math.min(origin + Math.ceil((audio.frames * rate) / audio.sample_rate), frames(sound.stop_seconds));
    this.fadeIn = frames(sound.fade_in_seconds);
    this.fadeOut = frames(sound.fade_out_seconds);
    /** The same only for what sounds the same. */
    this.key = [sound.id, audio.digest, origin, this.start, this.stop, this.gain, this.fadeIn, this.fadeOut].join();
  }

  /** The block that holds a frame of the track: its address, and where it starts and stops. */
  blockAt(frame) {
    const number = Math.floor((frame - this.origin) / this.blockFrames);
    const start = this.origin + number * this.blockFrames;
    return { url: blockUrl(this.audio, number, this.rate), start, stop: Math.min(this.stop, start + this.blockFrames) };
  }

  /** The gain of the de-click at a frame, where an edge of the track cuts the sound. A render has the same curve. */
  edgeGain(frame) {
    const curve = (left, frames) => (left < frames ? 0.5 - 0.5 * Math.cos((Math.PI * left) / frames) : 1);
    return curve(frame - this.start, this.fadeIn) * curve(this.stop - 1 - frame, this.fadeOut);
  }
}

export class Voice {
  /** What is scheduled and not over: `{start, stop, channels, peak, source}`, with the gain in the samples. */
  pieces = [];

  /** It sounds from the track's frame `from`. `timeOf(frame)` is the audio context's time for a frame. */
  constructor(clip, from, timeOf, output) {
    Object.assign(this, { clip, from, timeOf, context: output.context, next: from });
    this.entry = new GainNode(this.context);
    this.exit = new GainNode(this.context);
    this.entry.connect(this.exit).connect(output);
    if (from > clip.start) {
      this.entry.gain.value = 0;
      this.entry.gain.setValueAtTime(0, timeOf(from)).linearRampToValueAtTime(1, timeOf(from) + FADE_S);
    }
  }

  /** Schedules the blocks that are here, up to a frame. It tells whether there were any. */
  fill(blocks, until) {
    const from = this.next;
    while (this.next < Math.min(until, this.clip.stop)) {
      const { url, start, stop } = this.clip.blockAt(this.next);
      const block = blocks.get(url);
      if (!block) break;
      this.#schedule(block.map((channel) => channel.slice(this.next - start, stop - start)));
      this.next = stop;
    }
    return this.next > from;
  }

  #schedule(channels) {
    const { clip, next: start } = this;
    const { length } = channels[0];
    const hasEdge = start < clip.start + clip.fadeIn || start + length > clip.stop - clip.fadeOut;
    const buffer = new AudioBuffer({ length, numberOfChannels: 2, sampleRate: clip.rate });
    let peak = 0;
    channels.forEach((samples, channel) => {
      for (let n = 0; n < length; n++) {
        samples[n] *= hasEdge ? clip.gain * clip.edgeGain(start + n) : clip.gain;
        peak = Math.max(peak, Math.abs(samples[n]));
      }
      buffer.copyToChannel(samples, channel);
    });
    const source = new AudioBufferSourceNode(this.context, { buffer });
    const piece = { start, stop: start + length, channels, peak, source };
    source.onended = () => {
      this.pieces = this.pieces.filter((other) => other !== piece);
      if (this.isReleased && !this.pieces.length) this.exit.disconnect();
    };
    source.connect(this.entry);
    source.start(this.timeOf(start));
    this.pieces.push(piece);
  }

  /** Fades it out from a frame on. If it has not begun by then, it never sounds. */
  release(frame) {
    const time = this.timeOf(frame);
    this.isReleased = true;
    if (!this.pieces.length || frame <= this.from) this.exit.disconnect();
    this.exit.gain.setValueAtTime(1, time).linearRampToValueAtTime(0, time + FADE_S);
    for (const { source } of this.pieces) source.stop(time + FADE_S);
  }
}
