// A cue's old frame beside its places in the new cut. Each plays a few seconds of picture with the cue's sound.

import { html, useLayoutEffect, useMemo, useState } from "../core/html.js";
import { useKeys } from "../core/keys.js";
import { useStore } from "../core/store.js";
import { Clock } from "../core/timecode.js";
import { LiveSound } from "../live/playback.js";
import { movedTo, useCueSounds } from "../live/sounds.js";
import { Button } from "../parts/controls.js";
import { Player, usePicture } from "../player/picture.js";
import { useTransport } from "../player/transport.js";
import { clockOf } from "../reels/settling.js";
import { DECISIONS, moveTo } from "./decisions.js";
import { alternativesOf } from "./rows.js";

/** As many as fit beside the old frame. The bar has a button for each of the others. */
const MOST_PLACES = 3;
const BEFORE_S = 2, AFTER_S = 1.5;
const GONE = { message: "Its file was moved, or holds another movie now." };

/** The timecodes to show in the new cut. They keep their order when one is used, so that nothing moves under the pointer. */
export function shownPlaces(row, { result }) {
  const here = row.to === null ? null : clockOf(result.sheet).label(row.to);
  const offered = ["review", "removed"].includes(row.status) ? [row.new_timecode, ...alternativesOf(row, result)] : [];
  const places = [...new Set(offered.filter(Boolean))].slice(0, MOST_PLACES);
  return !here || places.includes(here) ? places : [here, ...places.slice(0, MOST_PLACES - 1)];
}

/** The movie starts where the conform took it to, which may be with its sheet or its list, and not at its own timecode. */
function startingAt(picture, start, clock) {
  const own = new Clock(picture.fps);
  const [ownHour, hour] = [own, clock].map((counter) => counter.frame("01:00:00:00"));
  return { ...picture, start_timecode: own.label(start + Math.round(start / hour) * (ownHour - hour)) };
}

function useMovie(movie, clock) {
  const { picture, error } = usePicture(movie?.path ? { path: movie.path } : null);
  const placed = useMemo(() => picture && startingAt(picture, movie.start, clock), [picture]);
  return { picture: placed, error: movie?.state === "gone" ? GONE : error };
}

/** It rests on `frame`, and plays from a little before it. Only the place that `isActive` may play. */
function Place({ name, keys, frame, movie, sheet, cue, sound, isActive, activate, children }) {
  const clock = clockOf(sheet);
  clock.start = frame - Math.round(BEFORE_S * clock.fps);
  const cueSeconds = clock.secondsAt(frame);
  const transport = useTransport(clock, cueSeconds + AFTER_S);
  const isPlaying = useStore(transport).speed !== 0;
  const rest = () => transport.seek(cueSeconds, 0);
  useLayoutEffect(rest, [frame, cue?.id]);
  useLayoutEffect(() => void (isPlaying && !isActive && rest()), [isActive]);
  useLayoutEffect(() => void (!transport.value.speed && transport.value.at !== cueSeconds && rest()), [transport.value]);
  function toggle() {
    activate();
    if (transport.value.speed) rest();
    else transport.seek(0, 1);
  }
  useKeys(Object.fromEntries(keys.map((key) => [key, toggle])));
  const offsetSeconds = Number(cue?.offset_ms ?? sheet.defaults?.offset_ms ?? 0) / 1000;
  const sounds = useMemo(() => sound && [movedTo(sound, cueSeconds + offsetSeconds)], [sound, offsetSeconds]);

  return html`<figure class="place" aria-label=${name}>
    <figcaption class="row">
      <${Button} class="play" aria-label="Play ${name}" title="Play (${keys[0].toUpperCase()})" aria-pressed=${isPlaying}
        onPress=${toggle} repeats />
      <h2>${name}</h2>
      <span class="mono grow">${clock.label(frame)}</span>
      ${children}
    </figcaption>
    <${Player} transport=${transport} picture=${movie.picture} error=${movie.error} />
    ${isActive && sounds && html`<${LiveSound} transport=${transport} sounds=${sounds} />`}
  </figure>`;
}

/** `places` is from `shownPlaces`. */
export function ByEye({ change: { result, movies, isLive }, reel, row, places, decide }) {
  const clock = clockOf(result.sheet);
  const [old, now] = [useMovie(movies.old, clock), useMovie(movies.new, clock)];
  const sound = useCueSounds(reel)?.get(row.id);
  const [activated, activate] = useState("Old");
  const names = places.map((_, index) => (places.length > 1 ? `New ${index + 1}` : "New"));
  const shown = [...(row.from === null ? [] : ["Old"]), ...names];
  const active = shown.includes(activated) ? activated : shown[0];
  useKeys({}, { Space: "play", "O 1 2 3": "play old, new" });
  const common = (name) => ({ name, sheet: result.sheet, cue: row.cue, sound, isActive: name === active, activate: () => activate(name) });

  function candidate(at, index) {
    const frame = clock.frameOnTrack(at);
    const isHere = frame === row.to;
    const canUse = isLive && row.cue && (!isHere || row.state === "review");
    const keys = [String(index + 1), ...(isHere ? ["space"] : [])];
    return html`<${Place} key=${index} ...${common(names[index])} keys=${keys} frame=${frame} movie=${now}>
      ${isHere && html`<small>placed</small>`}
      ${canUse && html`<${Button} aria-label="Use ${at}" onPress=${() => decide(isHere ? DECISIONS.accept : moveTo(at), row)}>Use<//>`}
    <//>`;
  }

  const absent = (text) => html`<p class="place absent">${text}</p>`;
  return html`<div class="by-eye">
    ${row.from === null
      ? absent("It has no frame in this reel's old cut.")
      : html`<${Place} key="old" ...${common("Old")} keys=${["o", ...(row.to === null ? ["space"] : [])]} frame=${row.from} movie=${old} />`}
    ${places.length ? places.map(candidate) : absent("It has no frame in the new cut.")}
  </div>`;
}
