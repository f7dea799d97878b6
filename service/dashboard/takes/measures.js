// A take's picture, and its sound card.

import { address } from "../core/api.js";
import { measure } from "../core/format.js";
import { html, useState } from "../core/html.js";
import { Button, Dialog } from "../parts/controls.js";
import { Facts } from "../parts/layout.js";

const POINTS = { whoosh: "peak", riser: "top", reverse: "top", drone: "start" };

/** A measure that means nothing for the take's kind is null, and has no line. */
function factsOf(card) {
  const point = POINTS[card.kind];
  const ifAny = (name, value, unit) => value !== null && { [name]: measure(value, unit) };
  return {
    Kind: card.kind,
    ...(card.pitch && { Tuning: `${card.pitch}, ${measure(card.pitch_hz, "Hz", 2)}` }),
    Loudness: measure(card.loudness_lufs, "LUFS"),
    [point === "start" ? "At its loudest" : `At the ${point ?? "HIT"}`]: measure(card.hit_loudness_lufs, "LUFS"),
    "True peak": measure(card.true_peak_dbtp, "dBTP"),
    [point ? `Its ${point}` : "HIT"]: measure(card.hit_s, "s", 3),
    Tail: measure(card.tail_s, "s", 2),
    ...ifAny("Attack", card.attack_ms, "ms"),
    ...ifAny("Punch", card.punch_db, "dB"),
    ...ifAny("Rise", card.rise_db, "dB"),
    Brightness: measure(card.brightness_hz, "Hz", 0),
    "Low end": measure(card.low_end_db, "dB"),
    Air: measure(card.air_db, "dB"),
    Correlation: measure(card.correlation, "", 2),
    "Mono bass loss": measure(card.mono_bass_loss_db, "dB"),
  };
}

const Plot = ({ take }) =>
  html`<img class="plot" src=${address("takes", take.take_id, "picture")} width="1100" height="750" alt="Waveform, spectrogram and layers" />`;

/** `take` is the result of `get_take`, with its metrics. Until that is in, the place is kept. */
export function Measures({ take }) {
  const [enlarged, setEnlarged] = useState(false);
  if (!take) return html`<section class="measures"><div class="enlarge" /></section>`;
  return html`<section class="measures">
    <${Button} class="enlarge" aria-label="Enlarge the picture" title="Enlarge" onPress=${() => setEnlarged(true)}><${Plot} take=${take} /><//>
    <${Facts} of=${factsOf(take.metrics)} />
    ${enlarged && html`<${Dialog} class="enlarged" title=${take.name} onClose=${() => setEnlarged(false)}><${Plot} take=${take} /><//>`}
  </section>`;
}
