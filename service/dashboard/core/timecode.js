// Timecode for display. The service does the arithmetic that places a sound.

const two = (number) => String(number).padStart(2, "0");

export class Clock {
  /** With no `fps`, it counts milliseconds from the track's start. */
  constructor(fps, start) {
    const name = String(fps ?? 1000);
    this.framed = fps != null;
    this.base = Math.round(parseFloat(name));
    this.fps = name.includes(".9") ? (this.base * 1000) / 1001 : this.base;
    this.dropped = /(?<!n)df/i.test(name) ? this.base / 15 : 0;
    this.start = (this.framed && start && this.frame(start)) || 0;
  }

  /** Frames since midnight, or null if the text is no timecode. */
  frame(label) {
    const parts = /^(\d\d?)[:;](\d\d)[:;](\d\d)[:;.](\d{2,3})$/.exec(label.trim())?.slice(1).map(Number);
    if (!parts || parts[1] > 59 || parts[2] > 59 || parts[3] >= this.base) return null;
    const minutes = parts[0] * 60 + parts[1];
    return (minutes * 60 + parts[2]) * this.base + parts[3] - this.dropped * (minutes - Math.floor(minutes / 10));
  }

  label(frame) {
    const { base, dropped } = this;
    const tenMinutes = 600 * base - 9 * dropped;
    const shortMinutes = Math.floor(Math.max(0, (frame % tenMinutes) - dropped) / (60 * base - dropped));
    const count = frame + dropped * (9 * Math.floor(frame / tenMinutes) + shortMinutes);
    const seconds = Math.floor(count / base);
    const last = this.framed ? (dropped ? ";" : ":") + two(count % base) : `.${String(count % base).padStart(3, "0")}`;
    return `${two(Math.floor(seconds / 3600) % 24)}:${two(Math.floor(seconds / 60) % 60)}:${two(seconds % 60)}${last}`;
  }

  /** The margin is for a frame's first sample, which may be rounded to just before it. */
  frameAt = (seconds) => this.start + Math.floor((seconds + 1.2e-5) * this.fps);
  secondsAt = (frame) => (frame - this.start) / this.fps;

  /** A cue's frame in the way that `was` counts it; null for one in bars. */
  frameOf(cue, sampleRate) {
    if (cue.at_timecode != null) {
      const frame = this.frame(cue.at_timecode);
      return frame !== null && frame < this.start ? frame + this.frame("24:00:00:00") : frame;
    }
    if (cue.at_frame != null) return this.start + Number(cue.at_frame);
    const seconds = Number(cue.at_seconds ?? cue.at_samples / sampleRate);
    return Number.isNaN(seconds) ? null : this.frameAt(seconds);
  }

  /** Frames with round labels, at least `gap` frames apart. */
  ticks(first, last, gap) {
    const parts = [1, 2, 5, 6, 10, 12, 15, 50, 100, 250, 500].filter((n) => n < this.base && this.base % n === 0);
    const wholes = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600].map((seconds) => seconds * this.base);
    const step = [...parts, ...wholes].find((frames) => frames >= gap) ?? wholes.at(-1);
    const found = new Set();
    for (let count = Math.floor(first / step) * step; ; count += step) {
      const minutes = Math.floor(count / this.base / 60);
      const skipped = minutes % 10 ? Math.max(0, this.dropped - (count % (60 * this.base))) : 0;
      const frame = count + skipped - this.dropped * (minutes - Math.floor(minutes / 10));
      if (frame > last) return [...found];
      if (frame >= first) found.add(frame);
    }
  }
}
