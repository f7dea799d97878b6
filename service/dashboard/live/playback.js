// A reel's cues, heard on a transport with no render.

import { explain } from "../core/causes.js";
import { plural } from "../core/format.js";
import { html, useLayoutEffect, useMemo } from "../core/html.js";
import { useStore } from "../core/store.js";
import { Button } from "../parts/controls.js";
import { Engine } from "./engine.js";
import { isAwaited, tryAgain, useMaking } from "./making.js";

const WHY_DOWN = "The cues add up to more than full scale here, so all are turned down alike. A render does the same.";

function Faults({ sounds, error }) {
  const lines = sounds.filter((sound) => sound.error).map((sound) => `${sound.id}: ${explain(sound.error)}`);
  if (!error && !lines.length) return null;
  const text = error ? `No sound. ${explain(error)}` : `${plural(lines.length, "cue")} silent. ${lines[0]}`;
  return html`<span class="fault" title=${error ? text : lines.join("\n")}>${text}</span>
    <${Button} onPress=${tryAgain}>Try again<//>`;
}

/**
 * `sounds` is what `useCueSounds` gives, or any Map or array of its values, which may have been moved. They sound only
 * at normal speed. `isHeard(group)` leaves out the groups that are muted.
 */
export function LiveSound({ transport, sounds, isHeard = () => true }) {
  const all = [...(sounds?.values() ?? [])];
  const engine = useMemo(() => new Engine(transport), [transport]);
  useLayoutEffect(() => engine.run(), [engine]);
  useLayoutEffect(() => engine.play(all.filter((sound) => sound.ready && isHeard(sound.group))));
  useMaking(all, transport);
  const { lacking, gain, error } = useStore(engine);
  const awaited = all.filter(isAwaited).length;
  return html`<span class="live-sound" data-state=${!sounds || awaited ? "making" : lacking ? "loading" : "ready"}>
    ${awaited > 0 && html`<span class="dim">Making ${plural(awaited, "sound")}…</span>`}
    ${gain < 1 && html`<span class="dim" title=${WHY_DOWN}>Turned down ${(-20 * Math.log10(gain)).toFixed(1)} dB</span>`}
    <${Faults} sounds=${all} error=${sounds?.error ?? error} />
  </span>`;
}
