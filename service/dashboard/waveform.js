// A track's waveform, with its HITs and the playhead.

import { guarded, h } from "./dom.js";
import { nearest, Strip } from "./strip.js";

const MARKS = 38;

export const concern = (cue) =>
  cue.placement_check === "failed" ? "failed" : cue.review || cue.doubted || cue.onset_check.status === "review" ? "review" : null;

export function waveform({ askPeaks, track, cues, clock, signal, chosen, onChoose, onSeek }) {
  const rate = track.sample_rate, playhead = h(".playhead"), inOrder = cues.toSorted((a, b) => a.hit_sample - b.hit_sample);
  let whole, detail, asking = false, asked = "", now = 0;

  function paint(pen, colour, width, height) {
    const middle = (MARKS + height) / 2, reach = (height - MARKS) / 2 - 4;
    pen.fillStyle = colour.wave;
    pen.fillRect(0, middle - 0.5, width, 1);
    const covers = detail && strip.x(detail.start_sample / rate) < 1 && strip.x(detail.stop_sample / rate) > width - 1;
    const peaks = covers ? detail : whole;
    if (peaks) {
      const left = strip.x(peaks.start_sample / rate), step = (strip.x(peaks.stop_sample / rate) - left) / peaks.low.length;
      peaks.high.forEach((high, index) => {
        const top = Math.min(1, step > 2 ? Math.max(0, high) : high), low = Math.max(-1, step > 2 ? Math.min(0, peaks.low[index]) : peaks.low[index]);
        pen.fillRect(left + index * step, middle - top * reach, Math.max(step, 1), Math.max(1, (top - low) * reach));
      });
    }
    const seen = inOrder.filter((cue) => Math.abs(strip.x(cue.hit_seconds) - width / 2) <= width / 2 + 60), current = chosen();
    seen.forEach((cue, index) => {
      const x = Math.round(strip.x(cue.hit_seconds)), room = (seen[index + 1] ? strip.x(seen[index + 1].hit_seconds) : width) - x - 9;
      pen.fillStyle = cue === current ? colour.accent : colour[concern(cue) ?? "dim"];
      pen.fillRect(x, 20, cue === current ? 2 : 1, MARKS - 22);
      const label = [`${cue.id} ${cue.name}`, cue.id].find((text) => room > 8 && pen.measureText(text).width < room);
      if (label) pen.fillText(label, x + 5, 32);
      pen.globalAlpha = cue === current || concern(cue) ? 0.9 : seen.length < 80 ? 0.35 : 0;
      pen.fillRect(x, MARKS - 2, 1, height);
      pen.globalAlpha = 1;
    });
    place();
  }

  /** One request at a time, and always for the newest view. */
  async function fetchPeaks() {
    const start_sample = Math.floor(strip.from * rate), stop_sample = Math.ceil((strip.from + strip.span) * rate);
    const request = { start_sample, stop_sample, columns: Math.min(4096, Math.round(strip.width * devicePixelRatio)) };
    if (asking || signal.aborted || !request.columns || asked === JSON.stringify(request)) return;
    [asking, asked] = [true, JSON.stringify(request)];
    detail = await askPeaks(request).finally(() => (asking = false));
    if (detail.stop_sample - detail.start_sample === track.duration_samples) whole = detail;
    strip.draw();
    strip.element.dataset.peaks = `${detail.start_sample}-${detail.stop_sample}`;
    await fetchPeaks();
  }

  const place = () => (playhead.style.left = `${strip.x(now)}px`);
  const strip = new Strip({
    label: "The track's waveform, with a mark at each HIT", clock, length: track.duration_seconds, shortest: 0.005,
    paint, signal, onMove: guarded(fetchPeaks),
    onPoint(x, y) {
      const cue = y < MARKS && nearest(cues, (each) => strip.x(each.hit_seconds), x);
      return cue ? onChoose(cue) : onSeek(strip.seconds(x));
    },
  });
  strip.element.append(playhead);

  function moveTo(seconds) {
    const inView = (time) => time >= strip.from && time <= strip.from + strip.span;
    if (inView(now) && !inView(seconds) && strip.span > 1) strip.show(seconds - strip.span / 20, strip.span);
    now = seconds;
    place();
  }
  return { strip, moveTo };
}
