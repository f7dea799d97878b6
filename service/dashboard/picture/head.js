// Which reel is on the desk, and what can be done with all of it.

import { NewCutButton } from "../changes/new_cut.js";
import { plural } from "../core/format.js";
import { html } from "../core/html.js";
import { go, route } from "../core/route.js";
import { Button } from "../parts/controls.js";
import { UndoRedo } from "../reels/reel.js";
import { NewReelButton, SetPictureButton } from "./movies.js";

function ReelMenu({ name, rows }) {
  const names = [...new Set([name, ...rows.map((row) => row.reel)])].sort((a, b) => a.localeCompare(b, undefined, { numeric: true }));
  return html`<select class="reel" aria-label="Reel" value=${name} onChange=${(event) => go(route("picture", event.target.value))}>
    ${names.map((each) => html`<option key=${each} value=${each}>${each}</option>`)}
  </select>`;
}

function About({ reel }) {
  const { fps } = reel.sheet.timeline;
  return html`<span class="about dim">
    ${[`Version ${reel.version}`, fps && `${fps} fps`, plural(reel.sheet.cues.length, "cue")].filter(Boolean).join(" · ")}
    ${reel.to_review.length > 0 && html` · <a class="review" href=${route("reels", reel.reel)}>${reel.to_review.length} to review</a>`}
  </span>`;
}

export function Head({ name, rows, of }) {
  const { reel } = of;
  return html`<header>
    <div class="row">
      <${ReelMenu} name=${reel?.reel ?? name} rows=${rows} />
      <${NewReelButton} />
      ${reel && html`<${About} reel=${reel} />`}
    </div>
    ${reel && html`<div class="row">
      <${UndoRedo} of=${of} />
      ${(reel.sheet.picture ?? reel.sheet.picture_id) && html`<${SetPictureButton} of=${of} />`}
      <${NewCutButton} of=${of} />
      <${Button} class="primary" disabled=${!reel.sheet.cues.length} onPress=${() => of.render()}>Render<//>
    </div>`}
  </header>`;
}
