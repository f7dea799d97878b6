// The old cut above the new one, with a line for each cue's move.

import { html, useLayoutEffect, useRef } from "../core/html.js";
import { Clock } from "../core/timecode.js";
import { nearest, Strip } from "../parts/strip.js";

const LANE_PX = 22, TOP_PX = 40, FOOT_PX = 20;
const LONGEST_LEADER_S = 120;
const MOST_LABELLED = 60;
const URGENT = { review: "review", removed: "failed" };
const QUIET = ["unchanged", "off", "left out", "deleted", "undone"];

/**
 * The frame of each cut that is drawn at the left edge. Cuts that differ by a leader line up by timecode, also if the
 * reel moved to another hour. Any others line up by their starts.
 */
export function leftEdges([old, now], clock) {
  const hour = clock.frame("01:00:00:00");
  const apart = old.start - now.start;
  const hours = Math.round(apart / hour) * hour;
  const edge = Math.min(old.start - hours, now.start);
  const isLeader = Math.abs(apart - hours) <= LONGEST_LEADER_S * clock.base && edge >= 0;
  return isLeader ? [edge + hours, edge] : [old.start, now.start];
}

/** A movie's shots are named by their timecodes, of which the first letters say nothing. */
function fitted(name, letters) {
  const [, timecode] = name.match(/^the (?:old|new) shot at (\S+)$/) ?? [];
  return timecode ? ([timecode, timecode.slice(3)].find((label) => label.length <= letters) ?? "") : name.slice(0, letters);
}

function paintShots(pen, colour, { shots, xOf, top, width, fresh }) {
  const letterPx = pen.measureText("0").width;
  for (const shot of shots) {
    const [left, right] = [Math.max(-1, xOf(shot.start)), Math.min(width, xOf(shot.stop))];
    if (right < left) continue;
    Object.assign(pen, { fillStyle: fresh?.has(shot.start) ? colour.good : colour.wave, globalAlpha: 0.32 });
    pen.fillRect(left, top, Math.max(0.5, right - left - 1), LANE_PX);
    Object.assign(pen, { fillStyle: colour.text, globalAlpha: 1 });
    const letters = Math.floor((right - left - 8) / letterPx);
    if (letters > 3) pen.fillText(fitted(shot.name, letters), left + 4, top + 15);
  }
}

/** With no `from` the line starts halfway, and with no `to` it ends there: in a cross, unless the cue left the reel. */
function paintMove(pen, { from, to, top, bottom, hasLeft }) {
  const middle = (top + bottom) / 2;
  pen.beginPath();
  pen.moveTo(from ?? to, from === null ? middle : top);
  if (to !== null) pen.bezierCurveTo(from ?? to, middle, to, middle, to, bottom);
  else if (hasLeft) pen.lineTo(from, middle);
  else {
    pen.lineTo(from, middle - 6);
    for (const side of [-4, 4]) {
      pen.moveTo(from - side, middle - 2);
      pen.lineTo(from + side, middle + 6);
    }
  }
  pen.stroke();
}

export function Moves({ change: { cuts, result }, rows, chosen, onChoose }) {
  const strip = useRef();
  const { fps } = cuts[1];
  const clock = new Clock(fps, result.new_cut.start_timecode);
  const edges = leftEdges(cuts, clock);
  const secondsOf = (frame, side) => (frame - edges[side]) / clock.fps;
  const drawn = rows.filter((row) => row.from !== null || row.to !== null);
  /** Where a row's line meets one of the cuts, or else the other. */
  function secondsAt(row, wanted) {
    const ends = [row.from, row.to];
    const side = ends[wanted] === null ? 1 - wanted : wanted;
    return secondsOf(ends[side], side);
  }
  useLayoutEffect(() => void (drawn.includes(chosen) && strip.current.reveal(secondsAt(chosen, 0))), [chosen?.id]);

  function paint(pen, colour, width, height, view) {
    const tops = [TOP_PX, height - LANE_PX - FOOT_PX];
    const xOf = (frame, side) => (frame === null ? null : view.x(secondsOf(frame, side)));
    const fresh = new Set(result.new_shots.map((shot) => clock.frameOnTrack(shot.timecode)));
    cuts.forEach(({ shots }, side) => {
      paintShots(pen, colour, { shots, xOf: (frame) => xOf(frame, side), top: tops[side], width, fresh: side ? fresh : null });
    });
    pen.fillStyle = colour.dim;
    pen.fillText(`OLD  ${cuts[0].name}`, 6, TOP_PX - 6);
    pen.fillText(`NEW  ${cuts[1].name}${fresh.size ? "  (green: new or repeated shots with no cue)" : ""}`, 6, height - 7);

    const [top, bottom] = [TOP_PX + LANE_PX, tops[1]];
    const labelled = [];
    for (const row of drawn) {
      const urgent = URGENT[row.state];
      const [from, to] = [xOf(row.from, 0), xOf(row.to, 1)];
      pen.strokeStyle = pen.fillStyle = colour[urgent ?? (row === chosen ? "accent" : QUIET.includes(row.state) ? "dim" : "wave")];
      pen.lineWidth = row === chosen ? 3 : urgent ? 1.5 : 1;
      paintMove(pen, { from, to, top, bottom, hasLeft: row.state === "left" });
      const left = from ?? to;
      const right = left + 6 + pen.measureText(row.id).width;
      if ((urgent || row === chosen || rows.length < MOST_LABELLED) && labelled.every(([a, b]) => right < a || left > b)) {
        pen.fillText(row.id, left + 4, (from === null ? (top + bottom) / 2 : top) + 12);
        labelled.push([left, right]);
      }
    }
  }

  function onPoint(seconds, y, view) {
    const side = Number(y > (TOP_PX + view.height - FOOT_PX) / 2);
    const row = nearest(drawn, (one) => view.x(secondsAt(one, side)), view.x(seconds));
    if (row) onChoose(row);
  }

  const length = Math.max(...cuts.map((cut, side) => secondsOf(cut.stop, side)));
  return html`<div class="stage moves">
    <${Strip} label="The old cut above the new one, with a line for each cue's move" clock=${new Clock(fps, clock.label(edges[1]))}
      length=${length} shortest=${1} paint=${paint} onPoint=${onPoint} handle=${strip} />
  </div>`;
}
