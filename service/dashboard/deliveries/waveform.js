// A delivered track's waveform, with its HITs and the playhead.

import { attempt } from "../core/actions.js";
import { call } from "../core/api.js";
import { html, useEffect, useMemo } from "../core/html.js";
import { nearest, RULER_PX, Strip } from "../parts/strip.js";
import { concern } from "./concerns.js";

/** The cues' marks stand between the ruler and this height. */
const MARKS_PX = 38;
const MOST_COLUMNS = 4096;
/** With more cues in view, a line for each would hide the waveform. */
const MOST_LINES = 80;

/** The peaks of the whole track, and of the part in view. It asks one request at a time, and for the newest view. */
class Peaks {
  whole = null;
  detail = null;
  isClosed = false;
  #asking = false;
  #asked = "";

  constructor({ job_id, subfolder }, track) {
    Object.assign(this, { track, of: { job_id, reel: subfolder } });
  }

  async follow(view) {
    const { sample_rate: rate, duration_samples: length } = this.track;
    const range = {
      start_sample: Math.floor(view.from * rate),
      stop_sample: Math.ceil((view.from + view.span) * rate),
      columns: Math.min(MOST_COLUMNS, Math.round(view.width * devicePixelRatio)),
    };
    if (this.#asking || this.isClosed || this.#asked === JSON.stringify(range)) return;
    [this.#asking, this.#asked] = [true, JSON.stringify(range)];
    const detail = await call("get_waveform", { ...this.of, ...range }).finally(() => (this.#asking = false));
    if (this.isClosed || !view.canvas) return;
    this.detail = detail;
    if (detail.stop_sample - detail.start_sample === length) this.whole = detail;
    view.paintNow();
    view.canvas.parentElement.dataset.peaks = `${detail.start_sample}-${detail.stop_sample}`;
    await this.follow(view);
  }

  paint(pen, colour, width, height, view) {
    const x = (sample) => view.x(sample / this.track.sample_rate);
    const middle = (MARKS_PX + height) / 2;
    const reach = (height - MARKS_PX) / 2 - 4;
    pen.fillStyle = colour.wave;
    pen.fillRect(0, middle - 0.5, width, 1);
    const covers = this.detail && x(this.detail.start_sample) < 1 && x(this.detail.stop_sample) > width - 1;
    const peaks = covers ? this.detail : this.whole;
    if (!peaks) return;
    const left = x(peaks.start_sample);
    const step = (x(peaks.stop_sample) - left) / peaks.low.length;
    // Single samples stand on the centre line.
    const centre = step > 2 ? [0] : [];
    peaks.high.forEach((high, index) => {
      const top = Math.min(1, Math.max(high, ...centre));
      const bottom = Math.max(-1, Math.min(peaks.low[index], ...centre));
      pen.fillRect(left + index * step, middle - top * reach, Math.max(step, 1), Math.max(1, (top - bottom) * reach));
    });
  }
}

function paintMarks(pen, colour, width, height, view, inOrder, chosen) {
  const seen = inOrder.filter((cue) => Math.abs(view.x(cue.hit_seconds) - width / 2) <= width / 2 + 60);
  seen.forEach((cue, index) => {
    const x = Math.round(view.x(cue.hit_seconds));
    const room = (seen[index + 1] ? view.x(seen[index + 1].hit_seconds) : width) - x - 9;
    pen.fillStyle = cue === chosen ? colour.accent : colour[concern(cue) ?? "dim"];
    pen.fillRect(x, RULER_PX, cue === chosen ? 2 : 1, MARKS_PX - RULER_PX - 2);
    const label = [`${cue.id} ${cue.name}`, cue.id].find((text) => room > 8 && pen.measureText(text).width < room);
    if (label) pen.fillText(label, x + 5, MARKS_PX - 6);
    pen.globalAlpha = cue === chosen || concern(cue) ? 0.9 : seen.length < MOST_LINES ? 0.35 : 0;
    pen.fillRect(x, MARKS_PX - 2, 1, height);
    pen.globalAlpha = 1;
  });
}

/** It draws no sound unless `hasTrack`. */
export function Waveform({ delivery, result: { track, cues }, hasTrack, transport, chosen, onChoose }) {
  const peaks = useMemo(() => new Peaks(delivery, track), []);
  const inOrder = useMemo(() => cues.toSorted((a, b) => a.hit_sample - b.hit_sample), [cues]);
  useEffect(() => () => void (peaks.isClosed = true), []);

  function paint(...canvas) {
    peaks.paint(...canvas);
    paintMarks(...canvas, inOrder, chosen);
  }
  function onPoint(seconds, y, view) {
    const cue = y < MARKS_PX && nearest(cues, (each) => view.x(each.hit_seconds), view.x(seconds));
    return cue ? onChoose(cue) : transport.seek(seconds);
  }
  return html`<${Strip} label="The track's waveform, with a mark at each HIT" clock=${transport.clock}
    length=${track.duration_seconds} shortest=${0.005} transport=${transport} paint=${paint} onPoint=${onPoint}
    onView=${(view) => hasTrack && attempt(() => peaks.follow(view))} />`;
}
