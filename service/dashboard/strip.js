// A canvas along time, in seconds, that zooms and scrolls. Views paint it.

import { button, h } from "./dom.js";

const COLOURS = ["text", "dim", "line", "wave", "accent", "review", "failed", "good"];

export class Strip {
  constructor({ label, clock, length, shortest, paint, onPoint, onMove = () => {}, signal }) {
    Object.assign(this, { clock, length, shortest: Math.min(shortest, length), paint, onMove, from: 0, span: length });
    this.canvas = h("canvas", { role: "img", "aria-label": label });
    this.element = h(".strip", this.canvas);
    this.buttons = h(".joined",
      button("−", () => this.zoom(2), { "aria-label": "Zoom out" }),
      button("+", () => this.zoom(0.5), { "aria-label": "Zoom in" }),
      button("Fit", () => this.show(0, length)));
    this.keys = { "-": () => this.zoom(2), "+": () => this.zoom(0.5), "=": () => this.zoom(0.5), 0: () => this.show(0, length) };
    this.#listen(onPoint);
    const observer = new ResizeObserver(() => this.show(this.from, this.span));
    observer.observe(this.element);
    signal.addEventListener("abort", () => observer.disconnect());
    addEventListener("theme", () => ((this.colours = null), this.draw()), { signal });
  }

  /** The time that the zoom keys keep in view. */
  focus = 0;
  x = (seconds) => ((seconds - this.from) / this.span) * this.width;
  seconds = (x) => this.from + (x / this.width) * this.span;

  show(from, span) {
    this.width = this.element.clientWidth;
    this.span = Math.min(this.length, Math.max(this.shortest, span));
    this.from = Math.max(0, Math.min(this.length - this.span, from));
    this.draw();
    this.onMove();
  }

  zoom(factor, around) {
    const span = Math.min(this.length, Math.max(this.shortest, this.span * factor));
    this.show(around == null ? this.focus - span / 2 : around - ((around - this.from) * span) / this.span, span);
  }

  reveal(seconds) {
    this.focus = seconds;
    if (seconds < this.from || seconds > this.from + this.span) this.show(seconds - this.span / 4, this.span);
    else this.draw();
  }

  draw() {
    const { width } = this, height = this.element.clientHeight;
    if (!width) return;
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = this.canvas.getContext("2d"), style = getComputedStyle(this.canvas);
    const colour = (this.colours ??= Object.fromEntries(COLOURS.map((name) => [name, this.#colour(name, style)])));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `10px ${style.getPropertyValue("--mono")}`;
    const { clock } = this, first = clock.frameAt(this.from), last = clock.frameAt(this.from + this.span);
    for (const frame of clock.ticks(first, last, (100 * this.span * clock.fps) / width)) {
      const x = Math.round(this.x(clock.secondsAt(frame)));
      pen.fillStyle = colour.line;
      pen.fillRect(x, 0, 1, height);
      pen.fillStyle = colour.dim;
      pen.fillText(clock.label(frame), x + 4, 13);
    }
    pen.fillStyle = colour.line;
    pen.fillRect(0, 19, width, 1);
    this.paint(pen, colour, width, height);
    pen.fillStyle = colour.dim;
    if (this.span < this.length) {
      pen.fillRect((this.from / this.length) * width, height - 3, Math.max(6, (this.span / this.length) * width), 3);
    }
  }

  /** A variable holds both themes' colours, and only a property resolves it to one. */
  #colour(name, style) {
    this.canvas.style.color = `var(--${name})`;
    return style.color;
  }

  #listen(onPoint) {
    const { canvas } = this;
    let drag;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      drag = { x: event.offsetX, from: this.from, moved: false };
    };
    canvas.onpointermove = (event) => {
      if (drag && (drag.moved ||= Math.abs(event.offsetX - drag.x) > 4)) {
        this.show(drag.from - ((event.offsetX - drag.x) / this.width) * this.span, this.span);
      }
    };
    canvas.onpointerup = (event) => {
      if (drag && !drag.moved) onPoint(event.offsetX, event.offsetY);
      drag = null;
    };
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
      if (Math.abs(sideways) >= Math.abs(event.deltaY)) this.show(this.seconds(sideways), this.span);
      else this.zoom(Math.exp(event.deltaY / 300), this.seconds(event.offsetX));
    }, { passive: false });
  }
}

/** The item that is nearest to `x`, if it is within a few pixels. */
export function nearest(items, xOf, x) {
  const [best] = items.toSorted((a, b) => Math.abs(xOf(a) - x) - Math.abs(xOf(b) - x));
  return best && Math.abs(xOf(best) - x) < 12 ? best : undefined;
}
