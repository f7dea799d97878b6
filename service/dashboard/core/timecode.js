// Timecode for display. The service does the arithmetic that places a sound.

const two = (number) => String(number).padStart(2, "0");

export class Clock {
  /** With no `fps`, it counts milliseconds from the track's start. */
  constructor(fps, start) {
    const name = String(fps ?? 1000);
    this.name = name;
    this.framed = fps != null;
    this.base = Math.round(parseFloat(name));
    this.fps = name.includes(".9") ? (this.base * 1000) / 1001 : this.base;
    this.dropped = /(?<!n)df/i.test(name) ? this.base / 15 : 0;
    this.day = 24 * (3600 * this.base - 54 * this.dropped);
    this.start = (this.framed && start && this.frame(start)) || 0;
  }

  /** Frames since midnight, or null if the text is no timecode. For a place on the track, use `frameOnTrack`. */
  frame(label) {
    const parts = /^(\d\d?)[:;](\d\d)[:;](\d\d)[:;.](\d{2,3})$/.exec(label.trim())?.slice(1).map(Number);
    if (!parts || parts[0] > 23 || parts[1] > 59 || parts[2] > 59 || parts[3] >= this.base) return null;
    const minutes = parts[0] * 60 + parts[1];
    if (minutes % 10 && parts[2] === 0 && parts[3] < this.dropped) return null;
    return (minutes * 60 + parts[2]) * this.base + parts[3] - this.dropped * (minutes - Math.floor(minutes / 10));
  }

  /**
   * The frame with this label that is nearest to the track's start, or null. As in the service, a track may cross
   * midnight, so the count may exceed a day, and a leader before midnight has negative frames.
   */
  frameOnTrack(label) {
    const frame = this.frame(label);
    return frame === null ? null : frame - this.day * Math.round((frame - this.start) / this.day);
  }

  label(anyFrame) {
    const { base, dropped, day } = this;
    const frame = ((anyFrame % day) + day) % day;
    const tenMinutes = 600 * base - 9 * dropped;
    const shortMinutes = Math.floor(Math.max(0, (frame % tenMinutes) - dropped) / (60 * base - dropped));
    const count = frame + dropped * (9 * Math.floor(frame / tenMinutes) + shortMinutes);
    const seconds = Math.floor(count / base);
    const last = this.framed ? (dropped ? ";" : ":") + two(count % base) : `.${String(count % base).padStart(3, "0")}`;
    return `${two(Math.floor(seconds / 3600))}:${two(Math.floor(seconds / 60) % 60)}:${two(seconds % 60)}${last}`;
  }

  /** The margin is for a frame's first sample, which may be rounded to just before it. */
  frameAt = (seconds) => this.start + Math.floor((seconds + 1.2e-5) * this.fps);
  secondsAt = (frame) => (frame - this.start) / this.fps;

  /** A cue's frame in the way that `was` counts it; null for one in bars. */
  frameOf(cue, sampleRate) {
    if (cue.at_timecode != null) return this.frameOnTrack(cue.at_timecode);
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
