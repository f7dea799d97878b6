// Paints the timeline: only what is in view.

import { RULER_PX } from "../parts/strip.js";
import { FILM_PX, filmTop, gripOf, MARKS_PX, ROW_PX, rowTop } from "./layout.js";

const FONT = '11px system-ui, "Segoe UI", "Liberation Sans", sans-serif';
const BOX_PX = ROW_PX - 2;
/** A name needs this much room to be worth drawing. */
const SHORTEST_NAME_PX = 22;
/** Cuts that are nearer than this on average would only grey the lanes. */
const CUT_LINES_PX = 12;
const WORDS = { review: "review", removed: "removed", off: "off", failed: "no sound" };
const INKS = { review: "review", removed: "failed", off: "dim", failed: "failed" };

function diamond(pen, x, y, radius) {
  pen.beginPath();
  pen.moveTo(x, y - radius);
  pen.lineTo(x + radius, y);
  pen.lineTo(x, y + radius);
  pen.lineTo(x - radius, y);
  pen.closePath();
}

function paintCuts(pen, colour, view, { cuts, clock, top }) {
  const xs = cuts.map((frame) => Math.round(view.x(clock.secondsAt(frame)))).filter((x) => x >= 0 && x <= view.width);
  const hasRoom = xs.length * CUT_LINES_PX < view.width;
  pen.fillStyle = colour.dim;
  for (const x of xs) pen.fillRect(x, filmTop - 4, 1, 4);
  if (!hasRoom) return;
  pen.fillStyle = colour.ground;
  for (const x of xs) pen.fillRect(x - 1, filmTop, 3, top - filmTop);
  pen.fillStyle = colour.text;
  for (const x of xs) pen.fillRect(x, filmTop - 4, 1, top - filmTop + 4);
  pen.globalAlpha = 0.22;
  for (const x of xs) for (let y = top + 2; y < view.height; y += 6) pen.fillRect(x, y, 1, 3);
  pen.globalAlpha = 1;
}

function paintSuggestions(pen, colour, view, { suggestions, clock, chosen }) {
  pen.strokeStyle = colour.accent;
  for (const { id, frame } of suggestions) {
    const x = Math.round(view.x(clock.secondsAt(frame))) + 0.5;
    if (x < -5 || x > view.width + 5) continue;
    diamond(pen, x, RULER_PX + MARKS_PX / 2, 4.5);
    pen.fillStyle = id === chosen ? colour.accent : colour.ground;
    pen.fill();
    pen.stroke();
  }
}

function paintCue(pen, colour, view, place, y, { tint, strength, isChosen }) {
  const isSilent = Boolean(place.state) && place.state !== "review";
  const ink = colour[INKS[place.state]] ?? tint;
  // A canvas is slow to stroke a box that is far wider than itself.
  const [left, hit, right] = [place.starts, place.hit, place.ends].map((seconds) => Math.round(Math.max(-20, Math.min(view.width + 20, view.x(seconds)))));
  if (!isSilent) {
    pen.globalAlpha = strength * (isChosen ? 0.5 : 0.28);
    pen.fillStyle = tint;
    pen.fillRect(left, y, right - left, BOX_PX);
  }
  pen.globalAlpha = strength;
  if (place.state || isChosen) {
    pen.strokeStyle = isChosen && !place.state ? colour.text : ink;
    pen.setLineDash(isSilent ? [3, 2] : []);
    pen.strokeRect(left + 0.5, y + 0.5, Math.max(0, right - left - 1), BOX_PX - 1);
    pen.setLineDash([]);
  }
  pen.fillStyle = pen.strokeStyle = ink;
  if (place.has.starts) pen.fillRect(left, y, 2, BOX_PX);
  if (place.has.ends) pen.fillRect(right - 2, y, 2, BOX_PX);
  pen.fillRect(hit, y, 1, BOX_PX);
  diamond(pen, hit + 0.5, y + BOX_PX / 2, 4);
  pen.fillStyle = isChosen ? colour.text : isSilent ? colour.ground : ink;
  pen.fill();
  if (isSilent) pen.stroke();
  if (!isChosen) return;
  for (const edge of ["starts", "ends"]) pen.fillRect(Math.round(gripOf(place, edge, view, true)) - 1, y + 4, 2, BOX_PX - 8);
}

/** It stands after the HIT, up to the next cue, or in a sound that leads up to its HIT. */
function paintName(pen, colour, view, place, y, next, isChosen) {
  const [left, hit, right] = [view.x(place.starts), view.x(place.hit), view.x(place.ends)];
  const leadsUp = hit - Math.max(0, left) > Math.max(4 * SHORTEST_NAME_PX, right - hit);
  const isNarrow = isChosen && right - hit < 14;
  const from = Math.max(4, leadsUp ? left + 6 : hit + (isNarrow ? 15 : 8));
  const to = leadsUp ? hit - 8 : (next ? view.x(next.starts) : view.width) - 6;
  if (to - from < SHORTEST_NAME_PX || right < 0 || from > view.width) return;
  pen.save();
  pen.beginPath();
  pen.rect(from, y, to - from, BOX_PX);
  pen.clip();
  pen.fillStyle = colour[INKS[place.state]] ?? colour.text;
  pen.fillText(place.state ? `${place.name} (${WORDS[place.state]})` : place.name, from, y + 13);
  pen.restore();
}

function paintLane(pen, colour, view, lane, { moves, chosen, audible }) {
  const strength = audible.isHeard(lane.group) ? 1 : 0.35;
  pen.fillStyle = colour.line;
  pen.fillRect(0, lane.top + lane.height - 1, view.width, 1);
  const [first, last] = [view.seconds(-20), view.seconds(view.width + 20)];
  lane.rows.forEach((row, number) => {
    const y = rowTop(lane, number);
    const seen = row.map(moves.shown).filter((place) => place.ends >= first && place.starts <= last).sort((a, b) => a.hit - b.hit);
    const style = { tint: lane.colour, strength, isChosen: false };
    for (const place of seen) if (place.id !== chosen) paintCue(pen, colour, view, place, y, style);
    for (const place of seen) if (place.id === chosen) paintCue(pen, colour, view, place, y, { ...style, isChosen: true });
    seen.forEach((place, index) => paintName(pen, colour, view, place, y, seen[index + 1], place.id === chosen));
  });
  pen.globalAlpha = 1;
}

/** Many systems hide scroll bars, and nothing else would tell that there are more lanes. */
function paintScrollBar(pen, colour, view, { lanes, top }, scroll) {
  const room = view.height - top;
  const whole = lanes.reduce((sum, lane) => sum + lane.height, 0);
  pen.fillStyle = colour.dim;
  if (whole > room) pen.fillRect(view.width - 4, top + (scroll / whole) * room, 3, (room / whole) * room);
}

export function paint(scene, pen, colour, view) {
  const { lanes, top, film, moves } = scene;
  const scroll = scene.scroll();
  film?.paint(pen, colour, view, scene.clock, scene.cuts, { top: filmTop, height: FILM_PX });
  paintCuts(pen, colour, view, scene);
  paintSuggestions(pen, colour, view, scene);
  pen.fillStyle = colour.line;
  pen.fillRect(0, top - 1, view.width, 1);
  paintScrollBar(pen, colour, view, scene, scroll);
  if (moves.inHand?.snap) {
    pen.fillStyle = colour.accent;
    pen.fillRect(Math.round(view.x(moves.inHand.to)) - 1, RULER_PX, 3, view.height);
  }
  pen.beginPath();
  pen.rect(0, top, view.width, view.height - top);
  pen.clip();
  pen.translate(0, top - scroll);
  pen.font = FONT;
  for (const lane of lanes) {
    if (lane.top + lane.height > scroll && lane.top < scroll + view.height - top) paintLane(pen, colour, view, lane, scene);
  }
}
