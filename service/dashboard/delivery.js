// A delivery: hear the track, and check the cues that need ears.

import { address, call, readJson } from "./api.js";
import { findDelivery, lastPart, listDeliveries } from "./delivered.js";
import { badge, button, empty, facts, fill, guarded, h, measure, route, shelf, signed } from "./dom.js";
import { picture } from "./picture.js";
import { released } from "./redraw.js";
import { Table } from "./table.js";
import { Clock } from "./timecode.js";
import { concern, waveform } from "./waveform.js";

const PRE_ROLLS = [0.5, 1, 2, 4], POST_ROLL_S = 3, CHANGES = ["added", "moved", "changed", "unchanged"];

const urgency = (cue) => ({ failed: 0, review: 1 })[concern(cue)] ?? (cue.warnings.length ? 2 : 3);

function remarks(cue) {
  const { status, reason, measured_offset_ms: offset } = cue.onset_check;
  const attack = offset === null ? "No clear attack near the HIT." : `The attack is ${signed(offset, 1)} ms from the HIT.`;
  const all = [cue.doubted && "Its place after the picture change is a guess.", status === "review" && (reason ?? attack), ...cue.warnings.map((w) => w.text)];
  const text = all.filter(Boolean).join(" ");
  return h("span.dim", { title: text }, text);
}

function source({ take_id, path, same_as }) {
  if (take_id) return h("a", { href: route("takes", take_id), tabindex: -1 }, same_as ? `as ${same_as}` : `take ${take_id.slice(-6)}`);
  return path ? lastPart(path) : "file";
}

export async function deliveries({ root, signal, onJob, reload }, ...asked) {
  const [job_id, folder] = asked.length ? asked : ((await listDeliveries())[0]?.ids ?? []);
  if (!job_id) {
    onJob((job) => job.state === "complete" && reload());
    return fill(root, empty("No deliveries yet", "Render a sheet with `hitpoint render SHEET`, or a reel under Reels. You can then hear it here."));
  }
  const list = h("nav.shelf", { "aria-label": "Deliveries" }), work = h(".work");
  fill(root, list, work);
  let found;
  async function shelve() {
    const all = await listDeliveries();
    await released();
    fill(list, shelf(all.map(({ ids, title, detail }) => [route("deliveries", ...ids), title, detail]), found?.href));
  }
  onJob((job) => job.state === "complete" && shelve());
  try {
    found = await findDelivery(job_id, folder);
  } finally {
    guarded(shelve)();
  }

  const { base, peaks } = found, result = await readJson([...base, "files", "manifest"]), { track, cues } = result;
  const labels = { report_csv: "Report CSV", report_json: "JSON", change_list: "Change list", fold_down: "Fold-down", ...await readJson(["handoffs"]) };
  const clock = new Clock(track.fps, track.start_timecode);
  // A result with no `review` key leaves that to its reel.
  if (result.reel && cues.some((cue) => cue.review === undefined)) {
    const { to_review } = await call("get_reel", { reel: result.reel, version: result.version });
    for (const cue of cues) cue.doubted = to_review.includes(cue.id);
  }
  if (signal.aborted) return;

  const audio = h("audio", { id: "track", preload: "none", src: address(...base, "sound") });
  const screen = picture(audio, clock, result.files.review_movie && { url: address(...base, "files", "review_movie"), start: result.movie_timecode });
  const preRoll = h("select", PRE_ROLLS.map((s) => h("option", { value: s, selected: s === 1 }, `${s} s`)));
  const counter = h("input.counter", { "aria-label": "Playhead", onchange: locate, spellcheck: "false" });
  const playing = button("", toggle, { class: "play large", "aria-label": "Play or stop" });
  let stopAt = Infinity, cued = false, frame;

  const table = new Table("Cues", [
    ["", (cue) => button("", () => playCue(cue), { class: "play", tabindex: -1, "aria-label": `Play ${cue.id}` })],
    ["Cue", (cue) => cue.id, ".mono.short"],
    ["Name", (cue) => cue.name, ".wide"],
    ["Track", (cue) => cue.track, ".short"],
    ...(result.changes ? [["Change", (cue) => CHANGES.find((kind) => result.changes[kind].includes(cue.id))]] : []),
    ["HIT", (cue) => cue.hit_timecode ?? clock.label(clock.frameAt(cue.hit_seconds)), ".mono"],
    ["Gain", (cue) => signed(cue.gain_db, 1), ".mono.right"],
    ["Sound", (cue) => source(cue.source), ".mono.short"],
    ["Check", (cue) => badge(concern(cue) ?? "ok")],
    ["Remarks", remarks, ".wide"],
  ], { id: (cue) => cue.id, onChoose: cueUp, onOpen: playCue });
  const { strip, moveTo } = waveform({
    askPeaks: peaks, track, cues, clock, signal, chosen: () => table.chosen, onChoose: (cue) => table.choose(cue), onSeek: seek,
  });

  function tick() {
    if (audio.currentTime >= stopAt) {
      audio.pause();
      cueUp(table.chosen);
    }
    if (document.activeElement !== counter) counter.value = clock.label(clock.frameAt(audio.currentTime));
    playing.ariaPressed = !audio.paused;
    moveTo(audio.currentTime);
    screen.follow();
    cancelAnimationFrame(frame);
    if (!audio.paused) frame = requestAnimationFrame(tick);
  }

  function seek(seconds) {
    [stopAt, cued] = [Infinity, false];
    audio.currentTime = strip.focus = Math.max(0, Math.min(track.duration_seconds, seconds));
    tick();
  }

  function locate() {
    const typed = clock.frame(counter.value);
    counter.blur();
    if (typed === null) throw new Error(`Write the timecode like ${clock.label(clock.start)}.`);
    seek(clock.secondsAt(typed));
    strip.reveal(audio.currentTime);
  }

  /** At rest the playhead waits on the HIT, so that the picture shows its frame. */
  function cueUp(cue) {
    if (audio.paused) seek(cue.hit_seconds);
    else rollInto(cue);
    cued = true;
    strip.reveal(cue.hit_seconds);
  }

  function rollInto(cue) {
    seek(cue.hit_seconds - preRoll.value);
    [stopAt, strip.focus] = [cue.hit_seconds + POST_ROLL_S, cue.hit_seconds];
  }

  function playCue(cue) {
    table.choose(cue);
    rollInto(cue);
    return audio.play();
  }

  function toggle() {
    if (!audio.paused) return audio.pause();
    if (cued) seek(table.chosen.hit_seconds - preRoll.value);
    stopAt = Infinity;
    return audio.play();
  }

  for (const name of ["play", "pause", "timeupdate"]) audio.addEventListener(name, tick);
  signal.addEventListener("abort", () => (audio.removeAttribute("src"), audio.load(), cancelAnimationFrame(frame)));
  const toCheck = cues.filter(concern).length, depth = track.bit_depth === "32f" ? "32 float" : `${track.bit_depth} bit`;
  const file = (name, label) => h("a", { href: address(...base, "files", name), download: true }, label);
  fill(work,
    h("header",
      h("", h("h1", result.name), result.reel && h("a", { href: route("reels", result.reel) }, `${result.reel}, version ${result.version}`)),
      facts({
        Cues: cues.length, "To review": toCheck ? h("span.review", toCheck) : 0,
        Loudness: measure(track.loudness_lufs, "LUFS"), "True peak": measure(track.true_peak_dbtp, "dBTP"),
        Range: measure(track.loudness_range_lu, "LU"), "Leq(m)": measure(track.leq_m_db, "dB"),
        Format: `${track.sample_rate / 1000} kHz ${depth}${track.channels > 2 ? ` ${track.channels - 1}.1` : ""}`, Fps: track.fps,
      })),
    h(".stage", strip.element, screen.element),
    h(".bar", playing, counter, button("Play cue", () => table.chosen && playCue(table.chosen)), h("label", "Pre-roll ", preRoll),
      h(".spacer"), screen.opener, strip.buttons),
    result.warnings.filter((w) => !w.cue || w.code === "cue_skipped").slice(0, 5).map((w) => h("p.notice", w.cue && `${w.cue}: `, w.text)),
    table.element,
    h(".bar.files", file("track", `Track ${track.format}`), Object.keys(labels).filter((name) => result.files[name]).map((name) => file(name, labels[name])),
      Object.keys(result.files.group_stems ?? {}).map((group, index) => file(`group_stems.${index + 1}`, `${group} stem`)),
      h(".spacer"), result.disabled.length > 0 && h("span.dim", `${result.disabled.length} switched off`),
      button("Copy the folder's path", () => navigator.clipboard.writeText(result.folder), { title: result.folder })),
    audio);
  table.show(cues.toSorted((a, b) => urgency(a) - urgency(b) || a.hit_sample - b.hit_sample));
  tick();
  return {
    play: toggle, step: (by) => table.step(by),
    keys: { ...strip.keys, c: () => table.chosen && playCue(table.chosen), Home: () => (seek(0), strip.reveal(0)) },
    help: { Space: "play", "↑ ↓": "cue", C: "play the cue", "+ − 0": "zoom", Home: "start" },
  };
}
