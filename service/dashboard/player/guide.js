// A movie's own sound, and the control for its level.

import { attempt, inTurn } from "../core/actions.js";
import { address, call } from "../core/api.js";
import { signed } from "../core/format.js";
import { html, useState } from "../core/html.js";
import { useTool } from "../core/queries.js";
import { Button } from "../parts/controls.js";
import { TrackSound } from "./track.js";

export function Guide({ transport, picture, place }) {
  const { data, latest } = useTool(["state"], "get_guide_level");
  const [dragged, setDragged] = useState(null);
  if (!data) return null;
  const level = dragged ?? data.level_db;
  const save = (change) => inTurn(() => call("set_guide_level", { ...latest(), ...change(latest()) }));
  async function onChange({ target }) {
    const level_db = target.valueAsNumber;
    await attempt(() => save(() => ({ level_db, muted: false })));
    setDragged((now) => (now === level_db ? null : now));
  }
  return html`<span class="guide">
    <${Button} aria-pressed=${!data.muted} title="The movie's own sound" repeats
      onPress=${() => save(({ muted }) => ({ muted: !muted }))}>Guide<//>
    <input type="range" aria-label="Guide level" min="-40" max="6" value=${level}
      onInput=${(event) => setDragged(event.target.valueAsNumber)} onChange=${onChange}
      onKeyDown=${(event) => event.key.startsWith("Arrow") && event.stopPropagation()}
      onPointerUp=${(event) => event.target.blur()} />
    <span class="level">${data.muted ? "off" : `${signed(level)} dB`}</span>
    ${picture.playable && !data.muted && html`<${TrackSound} transport=${transport} gainDb=${level}
      url=${address("pictures", picture.picture_key, "guide")} start=${place.start} pace=${place.pace} />`}
  </span>`;
}
