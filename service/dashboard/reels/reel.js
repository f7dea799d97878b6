// A stored reel as the page sees it, and the actions on it. Each action names the version that the user saw.

import { inTurn, say, watchForIdle } from "../core/actions.js";
import { call } from "../core/api.js";
import { html, useMemo, useRef } from "../core/html.js";
import { finish } from "../core/jobs.js";
import { useKeys } from "../core/keys.js";
import { useQuery } from "../core/queries.js";
import { go, place, route } from "../core/route.js";
import { Button } from "../parts/controls.js";

const MOST_LINES = 3;

async function read(reel) {
  const [view, { next_undo, next_redo, version }] = await Promise.all([
    call("get_reel", { reel }),
    call("get_history", { reel, limit: 1 }),
  ]);
  return version === view.version ? { ...view, next_undo, next_redo } : read(reel);
}

/**
 * `reel` is the result of `get_reel`, with `next_undo` and `next_redo`. It is undefined while it loads or has an
 * `error`, and null if `name` is.
 */
export function useReel(name) {
  const { data: reel, error, latest } = useQuery(["reels"], () => (name ? read(name) : null), name);
  // From each version to the one that this page made of it. A quick second press rests on the first one's result.
  const ownSteps = useMemo(() => new Map(), [name]);
  const shown = useRef();
  shown.current = reel;

  /** Runs `work(base_version, reel)` in its turn, with the reel as it is by then. */
  function onSeen(work, version = shown.current.version) {
    return inTurn(() => {
      while (ownSteps.has(version)) version = ownSteps.get(version);
      return work(version, latest());
    });
  }

  /** Calls a tool that makes a step. `argumentsOf(reel)` may give null, to do nothing. */
  const step = (tool, argumentsOf = () => ({}), seen) => onSeen(async (base_version, now) => {
    const given = argumentsOf(now);
    if (!given) return null;
    const result = await call(tool, { reel: name, base_version, ...given });
    if (result.version > base_version) ownSteps.set(base_version, result.version);
    say([...result.diff, ...result.skipped].slice(0, MOST_LINES).join("; "));
    return result;
  }, seen);

  /**
   * `edit("Move A", ops)`, or `edit((reel) => ({label, ops}))` where the ops depend on the actions before it.
   * An action that took a while, like a drag, gives the version that was `seen` when it began.
   */
  const edit = (label, ops, seen) => step("apply_ops", (now) => {
    const asked = typeof label === "function" ? label(now) : { label, ops };
    return asked && { label: asked.label.slice(0, 80), ops: asked.ops };
  }, seen);

  const takeBack = (tool, key, done) => async () => {
    let named;
    const result = await step(tool, (now) => ((named = now[key]) ? {} : null));
    if (!result) return say(`There is nothing to ${tool}.`);
    const otherReels = result.diff.filter((line) => line.endsWith(`: ${done.toLowerCase()} too`));
    say([`${done}: ${named}`, ...otherReels, ...result.skipped.slice(0, MOST_LINES)].join("; "));
  };

  /** Starts a job on the version that was seen, and gives the job without waiting for its end. */
  const start = (tool, given = {}) => onSeen((base_version) => call(tool, { reel: name, base_version, ...given }));

  /** It opens the delivery, unless the user has gone elsewhere or worked on meanwhile. */
  async function render(given = {}) {
    const from = place.value.slice(0, 2).join();
    const isIdle = watchForIdle();
    const job = await start("render_cue_sheet", given);
    say("Rendering…");
    await finish(job);
    const opens = isIdle() && place.value.slice(0, 2).join() === from;
    say(opens ? "" : "The render is under Deliveries.");
    if (opens) go(route("deliveries", job.job_id));
  }

  const undo = takeBack("undo", "next_undo", "Undone");
  const redo = takeBack("redo", "next_redo", "Redone");
  return { reel, error, latest, edit, step, start, undo, redo, render };
}

/** Undo and Redo, with their keys. `of` is the result of `useReel`. */
export function UndoRedo({ of: { reel, undo, redo } }) {
  useKeys({ z: undo, y: redo }, { "Z Y": "undo, redo" });
  const button = (name, label, action) => html`<${Button} class="take-back" onPress=${action} disabled=${!label}
    aria-label=${name} title=${label ? `${name}: ${label}` : `There is nothing to ${name.toLowerCase()}.`}>
    ${name}${label && html` <span class="dim">${label}</span>`}
  <//>`;
  return html`<div class="joined">${button("Undo", reel.next_undo, undo)}${button("Redo", reel.next_redo, redo)}</div>`;
}
