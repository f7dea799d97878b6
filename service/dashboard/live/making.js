// Has the service make the sounds that the cache lacks, in short jobs, nearest the playhead first.

import { call } from "../core/api.js";
import { useLayoutEffect, useRef } from "../core/html.js";
import { finish } from "../core/jobs.js";
import { refresh } from "../core/queries.js";
import { Store } from "../core/store.js";
import { events } from "../core/stream.js";

export const TOPIC = "cue_sounds";
/** A sound behind the playhead waits as long as one that is this many times as far ahead. */
const BEHIND = 4;
/** A sound that is missing after it was made this many times in a row is not being kept. */
const MOST_TRIES = 3;
const NOT_KEPT = { message: "The cache does not keep its sound.", hint: "Check the free space on the disk." };

/** By recipe, the errors of sounds that could not be made. They are not asked for again until `tryAgain`. */
export const failures = new Store(new Map());

export function tryAgain() {
  failures.set(new Map());
  return refresh([TOPIC]);
}

events.addEventListener("open", () => failures.value.size && failures.set(new Map()));
// The service does not watch the files that cues play. One may have been changed in another program.
addEventListener("focus", () => refresh([TOPIC]));

export const isAwaited = (sound) => !sound.ready && !sound.error;
const fail = (entries) => entries.length && failures.set(new Map([...failures.value, ...entries]));
const distance = (sound, seconds) => Math.max(0, sound.start_seconds - seconds, BEHIND * (seconds - sound.stop_seconds));

/** Gives the sounds that were made. The service answers with the reel's open job, if another tab has started one. */
async function makeSome(wanted) {
  try {
    const started = await call("make_cue_sounds", { reel: wanted[0].reel, cues: wanted.map((sound) => sound.id) });
    const { made, failed } = (await finish(started)).result;
    fail(Object.entries(failed));
    return wanted.filter((sound) => made.includes(sound.id));
  } catch (error) {
    fail(wanted.map((sound) => [sound.recipe, error]));
    return [];
  }
}

export function useMaking(sounds, transport) {
  const state = useRef({ busy: false, tries: new Map() }).current;
  Object.assign(state, { sounds, transport });

  async function work() {
    const seconds = state.transport.seconds;
    const wanted = state.sounds.filter((sound) => isAwaited(sound) && !failures.value.has(sound.recipe));
    const tries = new Map(wanted.map((sound) => [sound.recipe, state.tries.get(sound.recipe) ?? 0]));
    state.tries = tries;
    if (!wanted.length) return;
    const lost = [...tries.keys()].filter((recipe) => tries.get(recipe) >= MOST_TRIES);
    if (lost.length) return fail(lost.map((recipe) => [recipe, NOT_KEPT]));
    state.busy = true;
    const made = await makeSome(wanted.sort((a, b) => distance(a, seconds) - distance(b, seconds)));
    for (const recipe of new Set(made.map((sound) => sound.recipe))) tries.set(recipe, tries.get(recipe) + 1);
    await refresh([TOPIC]);
    // The components are drawn first, so that `state.sounds` is what was just read.
    await new Promise((resolve) => setTimeout(resolve));
    state.busy = false;
    work();
  }

  useLayoutEffect(() => void (state.busy || work()));
  useLayoutEffect(() => () => (state.sounds = []), []);
}
