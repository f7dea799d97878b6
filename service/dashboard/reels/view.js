// A stored reel as a list: its cues to edit, agents' proposals, and the history.

import { NewCutButton } from "../changes/new_cut.js";
import { say } from "../core/actions.js";
import { address } from "../core/api.js";
import { lastPart, signed } from "../core/format.js";
import { html, useMemo, useState } from "../core/html.js";
import { useKeys } from "../core/keys.js";
import { useTool } from "../core/queries.js";
import { route } from "../core/route.js";
import { audition, PlayButton } from "../parts/audition.js";
import { Button } from "../parts/controls.js";
import { Badge, Empty, Missing } from "../parts/layout.js";
import { Table } from "../parts/table.js";
import { ReelProposals } from "../takes/proposals.js";
import { CueBar } from "./cue_bar.js";
import { History } from "./history.js";
import { PackButton, UnpackButton } from "./packs.js";
import { UndoRedo, useReel } from "./reel.js";
import { clockOf, framesOf, gainOf, stateOf } from "./settling.js";
import { ReelShelf, useReels } from "./shelf.js";

function Head({ of }) {
  const { reel, render } = of;
  const { fps } = reel.sheet.timeline;
  const last = reel.deliveries.find((delivery) => delivery.job_id);
  const about = [`Version ${reel.version}`, fps && `${fps} fps`, reel.cut?.name].filter(Boolean).join(" · ");
  return html`<header>
    <div>
      <h1>${reel.reel}</h1>
      <span class="dim">${about}</span>
      ${reel.to_review.length > 0 && html` · <span class="review">${reel.to_review.length} to review</span>`}
    </div>
    <div class="row">
      <a href=${route("picture", reel.reel)}>To picture</a>
      ${last && html`<a href=${route("deliveries", last.job_id, lastPart(last.folder))}>Hear v${last.version}</a>`}
      <${UndoRedo} of=${of} />
      <${PackButton} reel=${reel} />
      <${NewCutButton} of=${of} />
      <${Button} class="primary" onPress=${() => render()}>Render<//>
    </div>
  </header>`;
}

function Cues({ of, status }) {
  const { reel } = of;
  const { sheet } = reel;
  const { data: report } = useTool(["reels", "takes"], "provenance_report", { reel: reel.reel });
  const origins = useMemo(() => new Map(report?.cues.map((cue) => [cue.id, cue])), [report]);
  const [clock, frame] = [clockOf(sheet), framesOf(reel, status)];
  const rows = useMemo(() => {
    const isDoubted = (cue) => reel.to_review.includes(cue.id);
    return sheet.cues.toSorted((a, b) => isDoubted(b) - isDoubted(a) || frame(a) - frame(b));
  }, [reel]);
  const [chosen, choose] = useState(rows[0]?.id);
  const cue = rows.find((row) => row.id === chosen) ?? rows[0];

  const sound = (row) => origins.get(row.id)?.take_id && address("takes", origins.get(row.id).take_id, "sound");
  const described = (row) => row.same_as
    ? `as ${row.same_as}`
    : row.take_id ?? row.direction ?? row.style ?? (row.audio_path && lastPart(row.audio_path)) ?? origins.get(row.id)?.source;
  const play = (row) => row && sound(row)
    ? audition(sound(row), gainOf(row, sheet))
    : say("This cue has no take to play. Hear it under Picture.");
  useKeys({ space: () => play(cue) }, { Space: "play its take", "↑ ↓": "cue" });

  if (!cue) return html`<${Empty} title="No cues yet" text="Drop the first one under Picture." />`;
  const columns = [
    ["", (row) => sound(row) && html`<${PlayButton} label="Play ${row.id}" url=${sound(row)} gainDb=${gainOf(row, sheet)} tabindex="-1" />`],
    ["Cue", (row) => row.id, "mono short"],
    ["Name", (row) => [stateOf(row, reel) && html`<${Badge} state=${stateOf(row, reel)} />`, row.name], "wide"],
    ["At", (row) => [clock.label(frame(row)), row.at_bar && html`<span class="dim"> bar ${row.at_bar}</span>`], "mono"],
    ["Gain", (row) => signed(gainOf(row, sheet), 1), "mono right"],
    ["Sound", described, "wide dim"],
  ];
  return html`<${CueBar} of=${of} cue=${cue} status=${status} />
    <${Table} label="Cues" columns=${columns} rows=${rows} id=${(row) => row.id} chosen=${cue.id}
      onChoose=${(row) => choose(row.id)} onOpen=${play} />`;
}

function Reel({ name, status }) {
  const of = useReel(name);
  if (!of.reel) return html`<div class="work"><${Missing} error=${of.error} /></div>`;
  return html`<div class="work"><${Head} of=${of} /><${Cues} of=${of} status=${status} /></div>
    <aside class="inspector"><${ReelProposals} of=${of} /><${History} reel=${name} /></aside>`;
}

export default function Reels({ path: [name], status }) {
  const { rows, error } = useReels("reels", name);
  if (!rows) return html`<${Missing} error=${error} />`;
  // Unpack stays in one place in the tree, so that its dialog outlasts the arrival of the first reel.
  return html`<${ReelShelf} view="reels" rows=${rows} current=${name}><${UnpackButton} /><//>
    ${rows.length
      ? name && html`<${Reel} key=${name} name=${name} status=${status} />`
      : html`<div class="work">
          <${Empty} title="No reels yet" text="A reel is a cue sheet that you and your agents edit together.">
            <a href=${route("picture")}>Start one from a movie</a>
          <//>
        </div>`}`;
}
