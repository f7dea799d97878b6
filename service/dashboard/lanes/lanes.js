// The timeline of a reel: a ruler, the filmstrip, and the cues in lanes by group.

import { html, useLayoutEffect, useMemo, useRef } from "../core/html.js";
import { useTool } from "../core/queries.js";
import { Button } from "../parts/controls.js";
import { Strip } from "../parts/strip.js";
import { clockOf } from "../reels/settling.js";
import { stepOf } from "./drag.js";
import { useFilmstrip } from "./filmstrip.js";
import { Moves, onHover, onPress, seekTo } from "./gestures.js";
import { lanesTop, layOut } from "./layout.js";
import { paint } from "./painting.js";
import { placesOf } from "./places.js";

const SHORTEST_S = 1;

function Head({ lane: { group, colour, height }, audible }) {
  return html`<div class="head" data-group=${group} style=${{ height: `${height}px`, borderLeftColor: colour }}>
    <span class=${audible.isHeard(group) ? "" : "dim"} title=${group}>${group}</span>
    ${group && html`
      <${Button} class="mute" aria-label="Mute ${group}" title="Mute, for listening only" repeats
        aria-pressed=${audible.muted.has(group)} onPress=${() => audible.toggleMute(group)}>M<//>
      <${Button} class="solo" aria-label="Solo ${group}" title="Solo, for listening only" repeats
        aria-pressed=${audible.soloed.has(group)} onPress=${() => audible.toggleSolo(group)}>S<//>`}
  </div>`;
}

/** Brings the chosen cue into view when another is chosen, but never from under the pointer. */
function useReveal({ lanes, chosen, places }, view, heads) {
  const place = places.find(({ id }) => id === chosen);
  const lane = lanes.find(({ rows }) => rows.some((row) => row.includes(place)));
  useLayoutEffect(() => {
    const [{ current: strip }, { current: box }] = [view, heads];
    if (!lane || strip.pressed) return;
    if (place.ends < strip.from || place.starts > strip.from + strip.span) strip.reveal(place.hit);
    box.scrollTop = Math.min(lane.top, Math.max(lane.top + lane.height - box.clientHeight, box.scrollTop));
  }, [chosen, lane?.group]);
}

/** `of` is the result of `useReel`. `cuts` are frames from midnight, and `suggestions` are `{id, frame}`. */
export function Lanes({ of, status, transport, picture, sounds, cuts, suggestions, chosen, onChoose, audible }) {
  const { reel } = of;
  const clock = clockOf(reel.sheet);
  const [view, heads, readout] = [useRef(), useRef(), useRef()];
  const { data: groups } = useTool(["reels", "samples"], "get_lanes", { reel: reel.reel });
  const places = useMemo(() => placesOf(reel, status, sounds, groups?.bar_seconds), [reel, status, sounds, groups]);
  const lanes = useMemo(() => layOut(places, groups?.lanes ?? [], audible.soloed), [places, audible.soloed]);
  const film = useFilmstrip(picture, () => view.current.repaint());

  const scene = {
    clock, transport, places, lanes, film, chosen, onChoose, audible,
    cuts: cuts ?? [],
    suggestions: suggestions ?? [],
    version: reel.version,
    top: lanesTop(Boolean(film)),
    moves: useMemo(() => new Moves(), [reel.reel]),
    scroll: () => heads.current.scrollTop,
    commit: (move, seen) => of.edit((now) => stepOf(move, now, status), null, seen),
    tell(text, x = 0) {
      if (!readout.current) return;
      readout.current.textContent = text;
      readout.current.style.setProperty("--x", `${Math.round(x)}px`);
    },
  };
  useReveal(scene, view, heads);

  /** Over lanes that do not all fit, the wheel scrolls them. With Ctrl, which is also how a pinch arrives, it zooms. */
  function onWheel({ y, event }) {
    const box = heads.current;
    if (y < scene.top || event.ctrlKey || event.metaKey || box.scrollHeight <= box.clientHeight) return false;
    box.scrollTop += event.deltaY;
    return true;
  }

  return html`<div class="lanes" data-spans=${sounds?.size} style=${{ "--top": `${scene.top}px` }}>
    <div class="side">
      <div class="corner dim">${film && "Picture"}</div>
      <div class="heads" ref=${heads} onScroll=${() => view.current.repaint()}>
        ${lanes.map((lane) => html`<${Head} key=${lane.group} lane=${lane} audible=${audible} />`)}
      </div>
    </div>
    <${Strip} label="Timeline" clock=${clock} length=${transport.length} shortest=${SHORTEST_S} transport=${transport}
      handle=${view} paint=${(pen, colour, width, height, shown) => paint(scene, pen, colour, shown)}
      onPress=${(point, shown) => onPress(scene, point, shown)} onHover=${(point, shown) => onHover(scene, point, shown)}
      onPoint=${(seconds) => seekTo(scene, seconds)} onWheel=${onWheel}>
      <div class="readout mono" ref=${readout} />
    <//>
  </div>`;
}
