// A canvas along time, in seconds, that zooms and scrolls. Views paint it.

import { attempt } from "../core/actions.js";
import { html, useLayoutEffect, useMemo, useRef } from "../core/html.js";
import { held, useKeys } from "../core/keys.js";
import { usePlayhead } from "../player/transport.js";
import { Button } from "./controls.js";

export const RULER_PX = 20;
const COLOURS = ["text", "dim", "line", "wave", "accent", "review", "failed", "good", "ground", "panel", "raised", "chosen"];
/** A press that strays no further than this is a click. */
const CLICK_PX = 3;
const NEAR_PX = 12;

const within = (value, lowest, highest) => Math.max(lowest, Math.min(highest, value));

/** The part of the time that a strip shows. */
class View {
  from = 0;
  span = 0;
  width = 0;
  height = 0;
  /** The time that the zoom keys keep in view, where there is no playhead. */
  focus = 0;
  #fits = true;
  #request = 0;

  x = (seconds) => ((seconds - this.from) / this.span) * this.width;
  seconds = (x) => this.from + (x / this.width) * this.span;
  has = (seconds) => seconds >= this.from && seconds <= this.from + this.span;

  show(from, span) {
    this.#fits = span >= this.props.length;
    this.#place(from, span);
    this.repaint();
  }

  fit = () => this.show(0, Infinity);

  zoom(factor, around) {
    const span = this.#allowed(this.span * factor);
    const focus = this.props.transport?.seconds ?? this.focus;
    this.show(around == null ? focus - span / 2 : around - ((around - this.from) * span) / this.span, span);
  }

  reveal(seconds) {
    this.focus = seconds;
    if (!this.has(seconds) && !this.#fits) this.show(seconds - this.span / 4, this.span);
  }

  /** However often it is called, the strip is painted once, with the screen's next frame. */
  repaint = () => void (this.#request ||= requestAnimationFrame(() => this.paintNow()));

  paintNow() {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    const { canvas, width, height, props } = this;
    if (!canvas || !width || !(props.length > 0)) return;
    this.#place(this.from, this.#fits ? props.length : this.span);
    const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    const colour = (this.colours ??= this.#readColours());
    const pen = canvas.getContext("2d");
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = this.font;
    this.#paintRuler(pen, colour);
    pen.save();
    props.paint(pen, colour, width, height, this);
    pen.restore();
    if (this.span < props.length) {
      pen.fillStyle = colour.dim;
      pen.fillRect((this.from / props.length) * width, height - 3, Math.max(6, (this.span / props.length) * width), 3);
    }
    this.placePlayhead();
    const shown = [this.from, this.span, width].join();
    if (shown === this.shown) return;
    this.shown = shown;
    props.onView?.(this);
  }

  placePlayhead() {
    const { playhead, props } = this;
    if (!playhead || !props.transport || !this.span) return;
    const x = within(this.x(props.transport.seconds), -2, this.width + 2);
    playhead.style.transform = `translateX(${Math.round(x)}px)`;
  }

  #allowed = (span) => Math.min(this.props.length, Math.max(this.props.shortest ?? 0.01, span));

  #place(from, span) {
    this.span = this.#allowed(span);
    this.from = within(from, 0, this.props.length - this.span);
  }

  #paintRuler(pen, colour) {
    const { clock } = this.props;
    const [first, last] = [clock.frameAt(this.from), clock.frameAt(this.from + this.span)];
    for (const frame of clock.ticks(first, last, (100 * this.span * clock.fps) / this.width)) {
      const x = Math.round(this.x(clock.secondsAt(frame)));
      pen.fillStyle = colour.line;
      pen.fillRect(x, 0, 1, this.height);
      pen.fillStyle = colour.dim;
      pen.fillText(clock.label(frame), x + 4, 13);
    }
    pen.fillStyle = colour.line;
    pen.fillRect(0, RULER_PX - 1, this.width, 1);
  }

  /** A variable holds both themes' colours, and only a property resolves it to one. */
  #readColours() {
    const style = getComputedStyle(this.canvas);
    this.font = `10px ${style.getPropertyValue("--mono")}`;
    return Object.fromEntries(COLOURS.map((name) => {
      this.canvas.style.color = `var(--${name})`;
      return [name, style.color];
    }));
  }
}

/** What a press does where the view has no use of its own for it: a click points, and a drag scrolls. */
function scrolling(view, press) {
  const { from } = view;
  return {
    move: ({ x }) => view.show(from - ((x - press.x) / view.width) * view.span, view.span),
    click: ({ x, y }) => view.props.onPoint?.(view.seconds(x), y, view),
  };
}

function Playhead({ view, transport }) {
  const before = useRef();
  usePlayhead(transport, (seconds) => {
    // The view goes along with a playhead that leaves it or is put elsewhere, but one may scroll away from a playing one.
    const isSet = transport.value !== before.current?.value;
    if (before.current && !view.pressed && (isSet || view.has(before.current.seconds))) view.reveal(seconds);
    before.current = { value: transport.value, seconds };
    view.placePlayhead();
  });
  return html`<div class="playhead" ref=${(element) => void (view.playhead = element)} />`;
}

function listen(view) {
  const pointOf = (event) => {
    const { left, top } = view.canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top, event };
  };
  function end(does) {
    const { pressed } = view;
    view.pressed = null;
    if (pressed) attempt(() => does(pressed));
  }
  return {
    onPointerDown(event) {
      if (event.button !== 0 || !view.span) return;
      view.canvas.setPointerCapture(event.pointerId);
      const press = pointOf(event);
      view.pressed = { press, moved: false, gesture: view.props.onPress?.(press, view) ?? scrolling(view, press) };
    },
    onPointerMove(event) {
      const { pressed } = view;
      const point = pointOf(event);
      if (!pressed) return view.props.onHover?.(point, view);
      pressed.moved ||= Math.abs(point.x - pressed.press.x) > CLICK_PX;
      if (pressed.moved) pressed.gesture.move(point);
    },
    onPointerUp: (event) => end(({ moved, gesture }) => gesture[moved ? "drop" : "click"]?.(pointOf(event))),
    onPointerCancel: () => end(({ gesture }) => gesture.abandon?.()),
    onWheel(event) {
      event.preventDefault();
      const point = pointOf(event);
      const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
      if (Math.abs(sideways) >= Math.abs(event.deltaY)) view.show(view.seconds(sideways), view.span);
      else if (!view.props.onWheel?.(point, view)) view.zoom(Math.exp(event.deltaY / 300), view.seconds(point.x));
    },
  };
}

/**
 * It shows `length` seconds, or as few as `shortest`, under a ruler, and a playhead if it has a `transport`.
 *
 * `paint(pen, colour, width, height, view)` is called at each render and whenever the view changes, which `onView(view)`
 * also hears of. A click calls `onPoint(seconds, y, view)`. `handle` is a ref that receives the view.
 *
 * A point is `{x, y, event}`. `onPress(point, view)` may take a press for itself, by giving the functions `move`, `drop`,
 * `click` and `abandon`. `onHover` hears of other moves, and `onWheel` gives true if it has used the wheel.
 */
export function Strip(props) {
  const { label, transport, handle, children } = props;
  const view = useMemo(() => new View(), []);
  const listeners = useMemo(() => listen(view), []);
  const box = useRef();
  view.props = props;
  if (handle) handle.current = view;

  useLayoutEffect(() => {
    view.canvas = box.current.querySelector("canvas");
    function measure() {
      Object.assign(view, { width: box.current.clientWidth, height: box.current.clientHeight });
      view.paintNow();
    }
    const recolour = () => ((view.colours = null), view.repaint());
    const observer = new ResizeObserver(measure);
    observer.observe(box.current);
    addEventListener("theme", recolour);
    measure();
    return () => {
      observer.disconnect();
      removeEventListener("theme", recolour);
      view.pressed?.gesture.abandon?.();
      view.canvas = null;
    };
  }, []);
  useLayoutEffect(view.repaint);

  const [zoomIn, zoomOut] = [() => view.zoom(0.5), () => view.zoom(2)];
  useKeys({ "-": held(zoomOut), "+": held(zoomIn), "=": held(zoomIn), 0: view.fit });

  return html`<div class="strip" ref=${box}>
    <canvas role="img" aria-label=${label} ...${listeners} />
    ${transport && html`<${Playhead} view=${view} transport=${transport} />`}
    <div class="joined zoom">
      <${Button} onPress=${zoomOut} aria-label="Zoom out" title="Zoom out (−)" repeats>−<//>
      <${Button} onPress=${zoomIn} aria-label="Zoom in" title="Zoom in (+)" repeats>+<//>
      <${Button} onPress=${view.fit} title="Show everything (0)" repeats>Fit<//>
    </div>
    ${children}
  </div>`;
}

/** The item that is nearest to `x`, if it is within a few pixels. */
export function nearest(items, xOf, x, reach = NEAR_PX) {
  let best;
  for (const item of items) {
    const distance = Math.abs(xOf(item) - x);
    if (distance < reach) [best, reach] = [item, distance];
  }
  return best;
}
