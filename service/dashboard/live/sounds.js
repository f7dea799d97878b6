// The sounds of a reel's cues as a render would place them. They are plain data, to filter and to shift.

import { useMemo } from "../core/html.js";
import { useTool } from "../core/queries.js";
import { useStore } from "../core/store.js";
import { failures, TOPIC } from "./making.js";

function soundsOf(data, error, failed) {
  if (!data && !error) return null;
  const { cues = [], reel, version, block_frames, length_seconds } = data ?? {};
  const entry = (cue) => [cue.id, { ...cue, reel, block_frames, error: cue.error ?? failed.get(cue.recipe) ?? null }];
  return Object.assign(new Map(cues.map(entry)), { version, length_seconds, error });
}

/**
 * A Map by id of the cues that are on, or null until it is known. `reel` is a name, or what `useReel` read.
 *
 * A cue has `id`, `name`, `group`, `hit_seconds`, `start_seconds`, `stop_seconds`, `gain_db`, `ready` and `error`.
 * Until it is `ready`, its span is an estimate, and a `LiveSound` that is given it has its sound made.
 * The Map also has the reel's `version`, the track's `length_seconds`, and an `error` if the reel cannot be planned.
 */
export function useCueSounds(reel) {
  const name = reel?.reel ?? reel;
  const { data, error } = useTool(["reels", "samples", TOPIC], "get_cue_sounds", name ? { reel: name } : null);
  const failed = useStore(failures);
  return useMemo(() => soundsOf(data, error, failed), [data, error, failed]);
}

/** The same sound with its HIT at another time. */
export function movedTo(sound, seconds) {
  const by = seconds - sound.hit_seconds;
  return { ...sound, hit_seconds: seconds, start_seconds: sound.start_seconds + by, stop_seconds: sound.stop_seconds + by };
}
