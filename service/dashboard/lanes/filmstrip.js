// The movie as a row of small frames. Each shows the frame that stands at its left edge.

import { address, request } from "../core/api.js";
import { useEffect, useMemo } from "../core/html.js";
import { placeOf } from "../player/placing.js";

/** Six connections serve all tabs, and the service decodes one frame at a time. */
const MOST_IN_FLIGHT = 2;
const MOST_KEPT = 400;
/** After a failure, a frame is left alone for this long. */
const REST_MS = 10_000;

/** From 1, 2, 3, 4, 6, 8, 12…, so that a frame that was fetched also serves when the view scrolls or zooms. */
function stepFor(frames) {
  const power = 2 ** Math.floor(Math.log2(Math.max(1, frames)));
  return power > 1 && frames >= 1.5 * power ? 1.5 * power : power;
}

/** The frames at which tiles begin, and the one after the last. A shot that has room for a tile begins with its own. */
function tileEdges(first, last, step, cuts, count) {
  const inMovie = cuts.filter((cut) => cut > 0 && cut < count);
  const own = inMovie.filter((cut, index) => (inMovie[index + 1] ?? count) - cut >= step / 2 && cut > first - 2 * step && cut < last + 2 * step);
  const edges = new Set([0, ...own, count]);
  for (let frame = (Math.floor(first / step) - 1) * step; frame <= last + 2 * step; frame += step) {
    if (frame > 0 && frame < count && own.every((cut) => Math.abs(cut - frame) >= step / 2)) edges.add(frame);
  }
  return [...edges].sort((a, b) => a - b);
}

class Filmstrip {
  #images = new Map();
  #inFlight = new Map();
  #failedAt = new Map();
  #wanted = [];

  constructor(picture, onFrame) {
    Object.assign(this, { picture, onFrame });
  }

  /** `cuts` are the track's frames from midnight. */
  paint(pen, colour, view, clock, cuts, { top, height }) {
    const { picture } = this;
    const { start: origin, fps } = placeOf(picture, clock);
    const frameAt = (x) => (view.seconds(x) - origin) * fps;
    const xOf = (frame) => Math.round(view.x(origin + frame / fps));
    const step = stepFor(frameAt((height * picture.width) / picture.height) - frameAt(0));
    const ownCuts = cuts.map((cut) => Math.round((clock.secondsAt(cut) - origin) * fps));
    const edges = tileEdges(frameAt(0), frameAt(view.width), step, ownCuts, picture.frames);
    const missing = [];
    pen.fillStyle = colour.raised;
    edges.slice(0, -1).forEach((frame, index) => {
      const [left, right] = [xOf(frame), xOf(edges[index + 1])];
      if (right <= 0 || left >= view.width) return;
      const image = this.#images.get(frame);
      if (image) return cover(pen, image, left, top, right - left, height - 1);
      pen.fillRect(left, top, right - left - 1, height - 1);
      missing.push(frame);
    });
    this.want(missing);
  }

  /** Requests for other frames are dropped. The last is fetched first, because the service keeps those on the way to it. */
  want(frames) {
    this.#wanted = frames;
    for (const [frame, control] of this.#inFlight) if (!frames.includes(frame)) control.abort();
    for (const frame of frames.toReversed()) {
      if (this.#inFlight.size >= MOST_IN_FLIGHT) return;
      const rests = performance.now() - this.#failedAt.get(frame) < REST_MS;
      if (!this.#inFlight.has(frame) && !this.#images.has(frame) && !rests) this.#fetch(frame);
    }
  }

  /** A frame that cannot be had stays blank. The player says what is wrong with the movie. */
  async #fetch(frame) {
    const control = new AbortController();
    this.#inFlight.set(frame, control);
    try {
      const url = address("pictures", this.picture.picture_key, "frames", frame);
      const response = await request(url, { signal: control.signal, headers: { "Hitpoint-Frames": this.#wanted.join() } });
      this.#images.set(frame, await createImageBitmap(await response.blob()));
      if (this.#images.size > MOST_KEPT) this.#images.delete(this.#images.keys().next().value);
      this.onFrame();
    } catch {
      if (!control.signal.aborted) this.#failedAt.set(frame, performance.now());
    }
    this.#inFlight.delete(frame);
    this.want(this.#wanted);
  }
}

/** Fills the box from the middle of the image. */
function cover(pen, image, x, y, width, height) {
  const scale = Math.min(image.width / width, image.height / height);
  const [across, down] = [width * scale, height * scale];
  pen.drawImage(image, (image.width - across) / 2, (image.height - down) / 2, across, down, x, y, width, height);
}

/** Null unless there is a picture. `onFrame` is called when there is more to paint. */
export function useFilmstrip(picture, onFrame) {
  const film = useMemo(() => (picture?.frames ? new Filmstrip(picture, onFrame) : null), [picture?.picture_key]);
  if (film) film.picture = picture;
  useEffect(() => () => film?.want([]), [film]);
  return film;
}
