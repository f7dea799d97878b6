// The chosen cue of a change, and the ways to settle it.

import { say } from "../core/actions.js";
import { html, useRef, useState } from "../core/html.js";
import { useKeys } from "../core/keys.js";
import { Button, Field } from "../parts/controls.js";
import { accept, clockOf, isRemoved, leaveOut, replace, restore } from "../reels/settling.js";
import { alternativesOf, rowAt, rowsOf } from "./rows.js";

const isCut = ({ cue }, sheet) => Boolean(cue) && isRemoved(cue, sheet);

/** Accepting never switches a cue on. */
export const DECISIONS = {
  accept: {
    verb: "Accept",
    fits: (row) => row.state === "review",
    ops: (cue) => [accept(cue)],
    otherwise: "is not to be reviewed",
  },
  restore: {
    verb: "Restore",
    fits: isCut,
    ops: (cue, sheet) => [restore(cue, sheet)],
    otherwise: "was not removed",
  },
  leaveOut: {
    verb: "Leave out",
    fits: (row, sheet) => isCut(row, sheet) && row.state !== "left out",
    ops: (cue) => [leaveOut(cue)],
    otherwise: "is no removed cue to settle",
  },
};

export const moveTo = (timecode) => ({
  verb: "Re-place",
  fits: (row) => Boolean(row.cue),
  ops: (cue, sheet) => replace(cue, sheet, timecode),
  otherwise: "is no longer in the reel",
});

/** `decide(decision)` is for the cue that is chosen when its turn comes, and `decide(decision, row)` for that row. */
export function useDecisions(change, { edit }, rows, status) {
  const cursor = useRef({ id: rows[0]?.id });
  const [, redraw] = useState();
  function choose(row) {
    cursor.current = { id: row.id };
    redraw({});
  }

  function decide({ verb, fits, ops, otherwise }, shown) {
    // A later choice makes a new cursor, so it cannot redirect a key that is still waiting.
    const own = shown ? { id: shown.id } : cursor.current;
    if (shown?.id === rowAt(rows, cursor.current).id) cursor.current = own;
    return edit((reel) => {
      const row = rowAt(rowsOf(change, reel, status), own);
      if (shown && row.id !== shown.id) return say(`${shown.id} is no longer in the reel.`);
      if (!fits(row, reel.sheet)) return say(`Nothing was done: ${row.id} ${otherwise}.`);
      Object.assign(own, { id: row.id, settling: ["review", "removed"].includes(row.state) ? row.state : null });
      return { label: `${verb} ${row.id}`, ops: ops(row.cue, reel.sheet) };
    });
  }
  return { chosen: rowAt(rows, cursor.current), choose, decide };
}

/** `offered` has the timecodes whose buttons stand beside their pictures. */
export function Decision({ change, sheet, row, decide, offered }) {
  const key = (name) => () => decide(DECISIONS[name]);
  useKeys({ a: key("accept"), r: key("restore"), x: key("leaveOut") }, { A: "accept", R: "restore", X: "leave out" });
  const button = (name, more) => DECISIONS[name].fits(row, sheet) && html`
    <${Button} key=${name} onPress=${() => decide(DECISIONS[name], row)} ...${more}>${DECISIONS[name].verb}<//>`;
  const clock = clockOf(sheet);
  const others = alternativesOf(row, change.result).filter((at) => !offered.includes(at) && clock.frameOnTrack(at) !== row.now);
  return html`
    ${button("accept", { class: "primary" })}
    ${button("leaveOut", { title: "It stays off, and is no longer open." })}
    ${button("restore", { title: "Switch it on, where the cut closed over it." })}
    ${row.cue && others.map((at) => html`<${Button} key=${at} onPress=${() => decide(moveTo(at), row)}>Use ${at}<//>`)}
    ${row.cue && html`<label>Re-place at <${Field} class="timecode" label="New timecode"
      value=${row.now === null ? "" : clock.label(row.now)} onSave=${(at) => at.trim() && decide(moveTo(at.trim()), row)} /></label>`}`;
}
