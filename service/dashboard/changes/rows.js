// A change's rows: what the conform did with each cue, and what has become of it in the reel since.

import { clockOf, framesOf, isOn, isRemoved, stateOf } from "../reels/settling.js";

const ORDER = ["review", "removed", "added", "moved", "unchanged"];

/** The state of a cue that is on and in no doubt. */
function settledState({ status }, isWhereItLanded, { isLive, undone }) {
  if (undone) return "undone";
  if (status === "removed") return "restored";
  if (!isLive) return status === "review" ? "settled" : status;
  if (!isWhereItLanded) return "re-placed";
  return status === "review" ? "accepted" : status;
}

/**
 * A row is a cue of the conform's result with these besides: `state`; `cue`, as the reel has it now; and the frames
 * `from` in the old cut, `landed` in the new one, `now` in the reel, and `to`, where its line ends. Any frame may be null.
 * Rows keep their order while they are settled.
 */
export function rowsOf(change, reel, status) {
  const { result, isLive, undone } = change;
  const clock = clockOf(result.sheet);
  const frameOf = reel && framesOf(reel, status);
  const cues = new Map(reel?.sheet.cues.map((cue) => [cue.id, cue]));
  const placeOf = (cue) => (isRemoved(cue, reel.sheet) ? null : frameOf(cue));

  function conformed(row, index) {
    const landed = row.new_timecode ? clock.frameOnTrack(row.new_timecode) : null;
    // A cue from another reel has no place in this one's old cut.
    const from = row.from_reel ? null : clock.frameOnTrack(row.old_timecode);
    if (!reel) {
      const isOff = !isOn(result.sheet.cues[index], result.sheet);
      const state = isOff && ["moved", "unchanged"].includes(row.status) ? "off" : row.status;
      return { ...row, from, landed, now: landed, to: landed, state };
    }
    const cue = cues.get(row.id);
    if (!cue) {
      const state = undone && row.from_reel ? "undone" : "deleted";
      return { ...row, from, landed, now: null, to: null, state, reason: "It is no longer in the reel." };
    }
    const now = placeOf(cue);
    const state = stateOf(cue, reel) ?? settledState(row, now === landed, change);
    const reason = state === "review" && !isLive ? cue.was.reason ?? row.reason : row.reason;
    return { ...row, name: cue.name ?? row.name, cue, from, landed, now, to: isLive ? now : landed, state, reason };
  }

  const left = (row) => ({
    ...row,
    id: `${row.old_id} → ${row.to_reel}`,
    from: clock.frameOnTrack(row.old_timecode),
    landed: null,
    now: null,
    to: null,
    state: undone ? "undone" : "left",
  });

  const added = (cue) => ({
    id: cue.id,
    name: cue.name ?? cue.direction ?? cue.style ?? "",
    status: "added",
    reason: "It was added after this change.",
    alternatives: [],
    cue,
    from: null,
    landed: null,
    now: placeOf(cue),
    to: isLive ? placeOf(cue) : null,
    state: stateOf(cue, reel) ?? "added",
  });

  const gone = result.left ?? [];
  const known = new Set([...result.cues.map((row) => row.id), ...(undone ? gone.map((row) => row.old_id) : [])]);
  const rows = [...result.cues.map(conformed), ...gone.map(left), ...[...cues.values()].filter(({ id }) => !known.has(id)).map(added)];
  const place = (row) => row.from ?? row.landed ?? row.now;
  return rows.sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status) || place(a) - place(b));
}

/** The timecodes in this reel where a cue might belong, other than the conform's own choice. */
export const alternativesOf = (row, result) =>
  row.alternatives.filter((_, index) => (row.alternative_reels?.[index] ?? result.name) === result.name);

/**
 * The row that a cursor points to. A cursor is `{id, settling}`: once the row is no longer in the state that was being
 * settled, it points to the next that is open. That depends on the reel alone, so a quick second key finds the next cue.
 */
export function rowAt(rows, { id, settling }) {
  const index = Math.max(0, rows.findIndex((row) => row.id === id));
  if (!settling || rows[index]?.state === settling) return rows[index];
  const onwards = [...rows.slice(index), ...rows.slice(0, index)];
  return onwards.find((row) => row.state === "review") ?? onwards.find((row) => row.state === "removed") ?? rows[index];
}
