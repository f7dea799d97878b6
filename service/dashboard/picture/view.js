// A reel against its picture: the place to spot, and to hear each edit.

import { html, useMemo, useState } from "../core/html.js";
import { useAudible } from "../lanes/audible.js";
import { Lanes } from "../lanes/lanes.js";
import { LiveSound } from "../live/playback.js";
import { useCueSounds } from "../live/sounds.js";
import { Empty, Missing } from "../parts/layout.js";
import { TransportBar } from "../player/bar.js";
import { Player, usePicture } from "../player/picture.js";
import { useTransport } from "../player/transport.js";
import { useReel } from "../reels/reel.js";
import { clockOf } from "../reels/settling.js";
import { useReels } from "../reels/shelf.js";
import { CuePanel } from "./cue_panel.js";
import { Dropping } from "./dropping.js";
import { Head } from "./head.js";
import { NewReelButton, SetPictureButton } from "./movies.js";
import { Steps } from "./steps.js";
import { Suggestions, useSpotting } from "./suggestions.js";

const NONE = [];

function Desk({ of, status }) {
  const { reel } = of;
  const { sheet } = reel;
  const clock = useMemo(() => clockOf(sheet), [sheet.timeline.fps, sheet.timeline.start_timecode]);
  const hasPicture = Boolean(sheet.picture ?? sheet.picture_id);
  const { picture, error } = usePicture(hasPicture ? { reel: reel.reel } : null);
  const sounds = useCueSounds(reel);
  const audible = useAudible();
  const spotting = useSpotting(reel);
  const transport = useTransport(clock, reel.length_seconds, reel.reel);
  // A cue's id, a suggestion's, or a symbol for a cue that is being added.
  const [chosen, choose] = useState(null);
  const cue = sheet.cues.find((each) => each.id === chosen);
  const { cuts = NONE, suggestions = NONE } = spotting ?? {};
  const desk = { of, status, transport, chosen, choose };

  return html`<div class="upper">
      <${CuePanel} ...${desk} cue=${cue} sound=${sounds?.get(chosen)} />
      <div class="monitor">${hasPicture
        ? html`<${Player} transport=${transport} picture=${picture} error=${error} />`
        : html`<${Empty} title="This reel has no picture" text="You can spot and listen without one."><${SetPictureButton} of=${of} /><//>`}
      </div>
      <aside class="side">
        <${Dropping} ...${desk} />
        ${hasPicture && html`<${Suggestions} ...${desk} spotting=${spotting} />`}
      </aside>
    </div>
    <${TransportBar} transport=${transport}>
      <${Steps} ...${desk} cuts=${cuts} suggestions=${suggestions} sounds=${sounds} />
      <${LiveSound} transport=${transport} sounds=${sounds} isHeard=${audible.isHeard} />
    <//>
    <${Lanes} of=${of} status=${status} transport=${transport} picture=${picture} sounds=${sounds} cuts=${cuts}
      suggestions=${suggestions} chosen=${typeof chosen === "symbol" ? null : chosen} onChoose=${choose} audible=${audible} />`;
}

function Reel({ name, rows, status }) {
  const of = useReel(name);
  return html`<div class="work">
    <${Head} name=${name} rows=${rows} of=${of} />
    ${of.reel ? html`<${Desk} of=${of} status=${status} />` : html`<${Missing} error=${of.error} />`}
  </div>`;
}

export default function Picture({ path: [name], status }) {
  const { rows, error } = useReels("picture", name);
  if (name) return html`<${Reel} key=${name} name=${name} rows=${rows ?? NONE} status=${status} />`;
  if (rows?.length !== 0) return html`<${Missing} error=${error} />`;
  return html`<${Empty} title="Start with a movie" text="A new reel takes the movie's frame rate, timecode and length. Then play it, and drop a cue with one key.">
    <${NewReelButton} class="primary" />
  <//>`;
}
