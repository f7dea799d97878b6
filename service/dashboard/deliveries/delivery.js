// One delivery: hear the track against picture, and check the cues that need ears.

import { lastPart, measure, plural, signed } from "../core/format.js";
import { html, useMemo, useState } from "../core/html.js";
import { useKeys } from "../core/keys.js";
import { route } from "../core/route.js";
import { Clock } from "../core/timecode.js";
import { Button } from "../parts/controls.js";
import { Badge, Facts, prose } from "../parts/layout.js";
import { Table } from "../parts/table.js";
import { TransportBar } from "../player/bar.js";
import { TrackSound } from "../player/track.js";
import { useTransport } from "../player/transport.js";
import { byUrgency, concern, otherWarnings, remarks } from "./concerns.js";
import { PRE_ROLLS_S, useCueing } from "./cueing.js";
import { deliveryAddress } from "./delivered.js";
import { Download, FileBar, filesOf } from "./files.js";
import { useDeliveryPicture } from "./picture.js";
import { Waveform } from "./waveform.js";

const CHANGES = ["added", "moved", "changed", "unchanged"];
const NAMED_FILES = 3;

function Head({ delivery, result }) {
  const { track, cues, failed, disabled } = result;
  const toReview = cues.filter(concern).length;
  const depth = track.bit_depth === "32f" ? "32 float" : `${track.bit_depth} bit`;
  const facts = {
    Cues: cues.length,
    "To review": toReview ? html`<span class="review">${toReview}</span>` : 0,
    Loudness: measure(track.loudness_lufs, "LUFS"),
    "True peak": measure(track.true_peak_dbtp, "dBTP"),
    Range: measure(track.loudness_range_lu, "LU"),
    "Leq(m)": measure(track.leq_m_db, "dB"),
    Format: `${track.sample_rate / 1000} kHz ${depth}${track.channels > 2 ? ` ${track.channels - 1}.1` : ""}`,
    Fps: track.fps,
  };
  const about = [
    failed.length > 0 && html`<span class="failed">${failed.length} skipped</span>`,
    result.reel && html`<a href=${route("reels", result.reel)}>${result.reel}, version ${result.version}</a>`,
    delivery.show,
    disabled.length > 0 && `${disabled.length} switched off`,
  ].filter(Boolean);
  return html`<header>
    <div><h1>${result.name}</h1><span class="dim">${about.map((part, index) => [index > 0 && " · ", part])}</span></div>
    <${Facts} of=${facts} />
  </header>`;
}

function Notices({ result, files }) {
  const lost = [...files.values()].filter((file) => !file.url).map((file) => file.name);
  const named = lost.slice(0, NAMED_FILES).join(", ") + (lost.length > NAMED_FILES ? ` and ${lost.length - NAMED_FILES} more` : "");
  return html`<div class="notices">
    ${lost.length > 0 && html`<p class="notice fault">${plural(lost.length, "file")} moved, deleted or changed since the render: ${named}.</p>`}
    ${otherWarnings(result).map(({ cue, text }) => html`<p class="notice">${cue && `${cue}: `}${prose(text)}</p>`)}
  </div>`;
}

function source({ take_id, path, same_as }) {
  if (!take_id) return path ? lastPart(path) : "file";
  return html`<a href=${route("takes", take_id)} tabindex="-1">${same_as ? `as ${same_as}` : `take ${take_id.slice(-6)}`}</a>`;
}

function columnsOf({ cues, changes }, files, clock, play) {
  const playButton = (cue) => html`<${Button} class="play" aria-label="Play ${cue.id}" tabindex="-1" onPress=${() => play(cue)} repeats />`;
  const clip = (cue) => html`<${Download} file=${files.at(cue.clip?.path)} aria-label="Download the clip of ${cue.id}" tabindex="-1">clip<//>`;
  return [
    ["", playButton],
    ["Cue", (cue) => cue.id, "mono short"],
    ["Name", (cue) => cue.name, "wide"],
    ["Track", (cue) => cue.track, "short"],
    changes && ["Change", (cue) => CHANGES.find((kind) => changes[kind].includes(cue.id))],
    ["HIT", (cue) => cue.hit_timecode ?? clock.label(clock.frameAt(cue.hit_seconds)), "mono"],
    ["Gain", (cue) => signed(cue.gain_db, 1), "mono right"],
    ["Sound", (cue) => source(cue.source), "mono short"],
    cues.some((cue) => cue.clip) && ["File", clip],
    ["Check", (cue) => html`<${Badge} state=${concern(cue) ?? "ok"} />`],
    ["Remarks", (cue) => html`<span class="dim" title=${remarks(cue)}>${remarks(cue)}</span>`, "wide"],
  ].filter(Boolean);
}

export function Delivery({ delivery, result }) {
  const { track } = result;
  const clock = useMemo(() => new Clock(track.fps, track.start_timecode), [result]);
  const rows = useMemo(() => byUrgency(result.cues), [result]);
  const files = useMemo(() => filesOf(delivery, result.folder), [delivery, result.folder]);
  const transport = useTransport(clock, track.duration_seconds);
  const cueing = useCueing(transport);
  const picture = useDeliveryPicture(delivery, transport);
  const [chosenId, setChosen] = useState(null);
  const chosen = rows.find((cue) => cue.id === chosenId);
  const hasTrack = Boolean(files.at(track.path)?.url);

  const choose = (cue) => (setChosen(cue.id), cueing.goTo(cue));
  const play = (cue) => cue && (setChosen(cue.id), cueing.play(cue));
  const playChosen = () => play(chosen ?? rows[0]);
  useKeys({ c: playChosen }, { "↑ ↓": "cue", C: "play the cue", "+ − 0": "zoom" });

  return html`<${Head} delivery=${delivery} result=${result} />
    <div class="stage">
      <${Waveform} key=${hasTrack} delivery=${delivery} result=${result} hasTrack=${hasTrack} transport=${transport}
        chosen=${chosen} onChoose=${choose} />
      ${picture.screen}
    </div>
    <${TransportBar} transport=${transport} onToggle=${cueing.toggle}>
      <${Button} onPress=${playChosen} repeats>Play cue<//>
      <label>Pre-roll <select onChange=${({ target }) => ((cueing.preRoll = Number(target.value)), target.blur())}>
        ${PRE_ROLLS_S.map((seconds) => html`<option value=${seconds} selected=${seconds === cueing.preRoll}>${seconds} s</option>`)}
      </select></label>
      <div class="spacer" />
      ${picture.controls}
    <//>
    ${hasTrack && html`<${TrackSound} transport=${transport} url=${deliveryAddress(delivery, "sound")} />`}
    <${Notices} result=${result} files=${files} />
    <${Table} label="Cues" columns=${columnsOf(result, files, clock, play)} rows=${rows} id=${(cue) => cue.id} chosen=${chosenId}
      onChoose=${choose} onOpen=${play} />
    <${FileBar} delivery=${delivery} result=${result} files=${files} />`;
}
