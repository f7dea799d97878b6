// Which lane and row each cue stands in, and what is under the pointer.

import { RULER_PX } from "../parts/strip.js";

export const MARKS_PX = 12, FILM_PX = 42, ROW_PX = 20;
const MOST_ROWS = 3, MARGIN_PX = 3;
/** How near the pointer must be to take hold of a HIT or an edge. */
const GRIP_PX = 5;
/** The lane of cues whose group is not known yet. */
const UNSORTED = { group: "", colour: "#8c949c" };

/** Cues that overlap go in rows under each other. With more than fit, each goes where it covers least. */
function stacked(places) {
  const freeFrom = [];
  const rows = new Map();
  for (const place of places.toSorted((a, b) => a.starts - b.starts)) {
    let row = freeFrom.findIndex((seconds) => seconds <= place.starts);
    if (row < 0) row = freeFrom.length < MOST_ROWS ? freeFrom.length : freeFrom.indexOf(Math.min(...freeFrom));
    freeFrom[row] = Math.max(freeFrom[row] ?? 0, place.ends, place.hit + 1e-6);
    rows.set(place.id, row);
  }
  return freeFrom.map((_, row) => places.filter((place) => rows.get(place.id) === row));
}

/**
 * Each lane has its `group`, `colour`, `rows` of places, and its `top` and `height` in pixels under the filmstrip.
 * `groups` is from `get_lanes`. One that is `kept` has a lane even with no cue, so that its solo can be taken back.
 */
export function layOut(places, groups, kept) {
  const groupOf = new Map(groups.flatMap(({ group, cues }) => cues.map((id) => [id, group])));
  const gone = [...kept].filter((name) => !groups.some(({ group }) => group === name));
  const lanes = [];
  let top = 0;
  for (const { group, colour } of [...groups, ...gone.map((group) => ({ ...UNSORTED, group })), UNSORTED]) {
    const rows = stacked(places.filter((place) => (groupOf.get(place.id) ?? UNSORTED.group) === group));
    if (!rows.length && !kept.has(group)) continue;
    const height = Math.max(1, rows.length) * ROW_PX + 2 * MARGIN_PX;
    lanes.push({ group, colour, rows, top, height });
    top += height;
  }
  return lanes;
}

export const rowTop = (lane, row) => lane.top + MARGIN_PX + row * ROW_PX;
export const filmTop = RULER_PX + MARKS_PX;
export const lanesTop = (hasFilm) => filmTop + (hasFilm ? FILM_PX : 0);

/** Where an edge can be taken hold of. One that is on its HIT has a grip beside it, but only for the chosen cue. */
export function gripOf(place, edge, view, isChosen) {
  const side = edge === "starts" ? -1 : 1;
  const [x, hit] = [view.x(place[edge]), view.x(place.hit)];
  if (side * (x - hit) >= 2 * GRIP_PX) return x;
  return isChosen ? hit + side * 2 * GRIP_PX : null;
}

/** All `{place, part}` at `x` and at `y` under the filmstrip, the likeliest first. `shown` gives a place as it is drawn. */
export function partsAt(lanes, view, x, y, chosen, shown) {
  const lane = lanes.find(({ top, height }) => y >= top && y < top + height);
  if (!lane?.rows.length) return [];
  const row = Math.max(0, Math.min(lane.rows.length - 1, Math.floor((y - rowTop(lane, 0)) / ROW_PX)));
  const found = [];
  for (const place of lane.rows[row].map(shown)) {
    const isChosen = place.id === chosen;
    const away = (at) => (at === null ? Infinity : Math.abs(at - x));
    const edge = ["ends", "starts"].find((name) => away(gripOf(place, name, view, isChosen)) <= GRIP_PX);
    const distance = away(view.x(place.hit));
    if (distance <= GRIP_PX) found.push({ place, part: "hit", rank: 0, distance });
    else if (edge) found.push({ place, part: edge, rank: isChosen ? 1 : 2, distance });
    else if (x >= view.x(place.starts) && x <= view.x(place.ends)) found.push({ place, part: "hit", rank: 3, distance });
  }
  // Of cues that cover each other, the chosen one is drawn on top, so it is the one that a drag takes.
  const isOnTop = ({ place }) => place.id === chosen;
  return found.sort((a, b) => a.rank - b.rank || isOnTop(b) - isOnTop(a) || a.distance - b.distance);
}
