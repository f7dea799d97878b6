// What the pointer does on the timeline.

import { nearest, RULER_PX } from "../parts/strip.js";
import { inWords, isNoMove, mover } from "./drag.js";
import { filmTop, partsAt } from "./layout.js";
import { afterMove } from "./places.js";

const NEAR_MARK_PX = 7;
/** The share of its distance from the view by which a pointer that is dragged outside scrolls it, at each move. */
const PULL = 0.25;

/** The moves that the reel does not have yet: those that were dropped and are on their way, and the one in hand. */
export class Moves {
  dropped = [];
  inHand = null;

  /** A place as it is drawn. */
  shown = (place) => {
    const moved = this.dropped.reduce(afterMove, place);
    return this.inHand ? afterMove(moved, this.inHand) : moved;
  };
}

function pull(view, x) {
  const outside = x < 0 ? x : Math.max(0, x - view.width);
  if (outside) view.show(view.seconds(outside * PULL), view.span);
}

const secondsAt = (view, x) => view.seconds(Math.max(0, Math.min(view.width, x)));
const suggestionAt = ({ suggestions, clock }, { x, y }, view) =>
  y >= RULER_PX && y < filmTop && nearest(suggestions, ({ frame }) => view.x(clock.secondsAt(frame)), x, NEAR_MARK_PX);
const cuesAt = ({ lanes, top, scroll, chosen, moves }, { x, y }, view) =>
  y < top ? [] : partsAt(lanes, view, x, y - top + scroll(), chosen, moves.shown);

export function seekTo({ transport, clock }, seconds) {
  transport.seek(clock.secondsAt(clock.frameAt(Math.min(seconds, transport.length - 1 / clock.fps))));
}

function scrubbing(scene, press, view) {
  function move({ x }) {
    pull(view, x);
    if (scene.clock.frameAt(secondsAt(view, x)) !== scene.transport.frame) seekTo(scene, secondsAt(view, x));
  }
  move(press);
  return { move };
}

function snapTargets({ cuts, transport, places, clock, moves }, id) {
  const others = places.filter((place) => place.id !== id && !["off", "removed"].includes(place.state)).map(moves.shown);
  return [
    ...cuts.map((frame) => ({ frame, name: "the cut" })),
    { frame: transport.frame, name: "the playhead" },
    ...others.map((place) => ({ frame: clock.frameAt(place.hit), name: place.name })),
  ];
}

function dragging(scene, found, press, view) {
  const { clock, transport, moves, chosen, version } = scene;
  const [{ place, part }] = found;
  const pressedAt = view.seconds(press.x);
  let moveBy, playheadWas, isAbandoned;

  function begin() {
    moveBy = mover({ place, part, clock, length: transport.length, targets: snapTargets(scene, place.id), view });
    playheadWas = clock.secondsAt(transport.frame);
    addEventListener("keydown", onKey, true);
    if (place.id !== chosen) scene.onChoose(place.id);
  }

  function move({ x, event }) {
    if (isAbandoned) return;
    if (!moveBy) begin();
    pull(view, x);
    const before = moves.inHand;
    moves.inHand = moveBy(secondsAt(view, x) - pressedAt, !event.altKey && !event.shiftKey);
    scene.tell(inWords(place, moves.inHand, clock), view.x(moves.inHand.to));
    if (moves.inHand.to !== before?.to) transport.seek(clock.secondsAt(clock.frameAt(moves.inHand.to)), 0);
    view.repaint();
  }

  function letGo() {
    const { inHand } = moves;
    moves.inHand = null;
    removeEventListener("keydown", onKey, true);
    scene.tell("");
    view.repaint();
    return inHand;
  }

  function abandon() {
    isAbandoned = true;
    if (letGo()) transport.seek(playheadWas, 0);
  }

  function onKey(event) {
    if (event.key !== "Escape") return;
    event.preventDefault();
    abandon();
  }

  async function drop() {
    const dropped = letGo();
    if (!dropped || isNoMove(place, dropped)) return;
    moves.dropped.push(dropped);
    try {
      await scene.commit(dropped, version);
    } finally {
      moves.dropped.splice(moves.dropped.indexOf(dropped), 1);
      view.repaint();
    }
  }

  /** Each further click on cues that cover each other chooses the next of them. */
  function click() {
    const ids = found.filter(({ rank }) => rank === found[0].rank).map((each) => each.place.id).sort();
    scene.onChoose(place.id === chosen ? ids[(ids.indexOf(chosen) + 1) % ids.length] : place.id);
  }

  return { move, drop, click, abandon };
}

/** The gesture for `Strip`, or nothing for a press on an empty part of a lane. */
export function onPress(scene, press, view) {
  const suggestion = suggestionAt(scene, press, view);
  if (suggestion) return { move() {}, click: () => scene.onChoose(suggestion.id) };
  if (press.y < scene.top) return scrubbing(scene, press, view);
  const found = cuesAt(scene, press, view);
  return found.length ? dragging(scene, found, press, view) : undefined;
}

/** The cursor tells what a press would do, and the tooltip names a cue whose name is cut off. */
export function onHover(scene, point, view) {
  const [found] = cuesAt(scene, point, view);
  const { place, part } = found ?? {};
  const onCue = part && (part === "hit" ? "grab" : "col-resize");
  view.canvas.style.cursor = suggestionAt(scene, point, view) ? "pointer" : onCue ?? (point.y < scene.top ? "text" : "default");
  view.canvas.title = place ? [place.name, scene.clock.label(scene.clock.frameAt(place.hit)), place.state].filter(Boolean).join(" · ") : "";
}
