// The picture beside a delivery: its own, or a movie that the user loads.

import { call } from "../core/api.js";
import { html, useMemo, useState } from "../core/html.js";
import { Store, useStore } from "../core/store.js";
import { Button, Field } from "../parts/controls.js";
import { FileChooser } from "../parts/file_chooser.js";
import { Player, usePicture } from "../player/picture.js";

/** `{path, start}`. It outlasts the view, so that it is there for the next render that has no picture. */
const loaded = new Store(null);

/** `screen` stands beside the waveform, and `controls` in the bar. */
export function useDeliveryPicture({ job_id, subfolder }, transport) {
  const own = usePicture({ job_id, folder: subfolder });
  const movie = useStore(loaded);
  const [replacesOwn, setReplacesOwn] = useState(false);
  const [isChoosing, setChoosing] = useState(false);
  const showsLoaded = movie && (replacesOwn || own.picture === null);
  const other = usePicture(showsLoaded ? { path: movie.path } : null);
  const { picture: found, error } = showsLoaded ? other : own;
  const start = showsLoaded && movie.start;
  const picture = useMemo(() => (found && start ? { ...found, start_timecode: start } : found), [found, start]);
  const { clock } = transport;

  async function load(path) {
    await call("get_picture", { path });
    loaded.set({ path, start: null });
    setReplacesOwn(true);
    setChoosing(false);
  }
  function restart(text) {
    const frame = clock.frame(text);
    if (frame === null) throw new Error(`Write the timecode like ${clock.label(clock.start)}.`);
    loaded.set({ ...movie, start: clock.label(frame) });
  }

  const screen = (picture || error) && html`<div class="monitor"><${Player} transport=${transport} picture=${picture} error=${error} /></div>`;
  const controls = html`
    ${showsLoaded && picture && html`<label>First frame <${Field} label="The picture's first frame" class="timecode"
      value=${picture.start_timecode ?? clock.label(clock.start)} onSave=${restart} /></label>`}
    ${showsLoaded && html`<${Button} onPress=${() => loaded.set(null)}>Close picture<//>`}
    <${Button} onPress=${() => setChoosing(true)}>Load picture…<//>
    ${isChoosing && html`<${FileChooser} title="Load picture" kinds=${["movie"]} onChoose=${load} onClose=${() => setChoosing(false)} />`}`;
  return { screen, controls };
}
