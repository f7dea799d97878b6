// What the next cue will play, and the key that drops it at the playhead.

import { html, useState } from "../core/html.js";
import { useKeys } from "../core/keys.js";
import { Store, useStore } from "../core/store.js";
import { Button, LiveField } from "../parts/controls.js";
import { Section } from "../parts/layout.js";
import { TakePicker } from "../takes/picker.js";
import { frameAtEvent, placeAt } from "./playhead.js";
import { Reading } from "./words.js";

/** `picked` is a take or a sample, which then stands in for the words. It stays as it is from reel to reel. */
const loaded = new Store({ words: "deep cinematic hit", picked: null });
const load = (change) => loaded.set({ ...loaded.value, ...change });

const sourceOf = ({ take_id, sample_id }) => (take_id ? { take_id } : { sample_id });

/**
 * Adds a cue as one step, and chooses it. `cueOf(reel)` gives its fields when its turn comes, or null.
 * Until then a symbol is chosen, so that a key which is meant for the new cue cannot act on the one before.
 */
export async function addCue({ of, choose }, label, cueOf) {
  const coming = Symbol();
  let before, added;
  choose(coming);
  try {
    const result = await of.edit((reel) => {
      before = new Set(reel.sheet.cues.map((cue) => cue.id));
      const patch = cueOf(reel);
      return patch && { label, ops: [{ type: "cue.add", patch }] };
    });
    added = result?.sheet.cues.find((cue) => !before.has(cue.id));
  } finally {
    choose((chosen) => (chosen === coming ? (added?.id ?? null) : chosen));
  }
}

export function Dropping(desk) {
  const { transport } = desk;
  const { words, picked } = useStore(loaded);
  const [picking, setPicking] = useState(false);

  function drop(event) {
    const frame = frameAtEvent(transport, event);
    const now = loaded.value;
    if (!now.picked && !now.words.trim()) throw new Error("Describe the sound to drop, or choose a take or a sample.");
    const sound = now.picked ? { ...sourceOf(now.picked), name: now.picked.name.slice(0, 200) } : { direction: now.words.trim() };
    const cue = { ...placeAt(transport.clock, frame), ...sound };
    return addCue(desk, `Drop at ${transport.clock.label(frame)}`, () => cue);
  }
  useKeys({ c: drop }, { C: "drop" });

  return html`<${Section} title="Sound to drop" class="dropping">
    ${picked
      ? html`<div class="row">
          <b class="grow picked" title=${picked.name}>${picked.name}</b>
          <${Button} onPress=${() => load({ picked: null })}>Use words<//>
        </div>
        <small class="reading-of">${picked.take_id ? "A take" : "A sample"}</small>`
      : html`<${LiveField} label="Words to drop" placeholder="Like: heavy metal door slam" value=${words} onText=${(text) => load({ words: text })} />
        <${Reading} words=${words} />`}
    <div class="row">
      <${Button} class="grow" onPress=${() => setPicking(true)}>Take or sample…<//>
      <${Button} class="primary grow" aria-label="Drop a cue" onPress=${drop}>Drop a cue <kbd>C</kbd><//>
    </div>
    ${picking && html`<${TakePicker} samples title="A take or a sample to drop" onClose=${() => setPicking(false)}
      onUse=${(found) => (setPicking(false), load({ picked: found }))} />`}
  <//>`;
}
