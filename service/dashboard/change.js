// A picture change: the two cuts, each cue's move, and the cues that need a decision.

import { address, call, finish, jobs } from "./api.js";
import { badge, button, empty, facts, fill, form, h, route, say, shelf, signed, when } from "./dom.js";
import { released } from "./redraw.js";
import { accept, frameOf, isRemoved, replace, restore } from "./review.js";
import { nearest, Strip } from "./strip.js";
import { Table } from "./table.js";
import { Clock } from "./timecode.js";

const ORDER = ["review", "removed", "moved", "unchanged"], LANE = 34, TOP = 42, LONGEST_LEADER_S = 120;

/** The reel that a plain sheet's conform was kept as. */
async function keptAs(source) {
  for (const { reel } of (await call("list_reels")).reels) {
    const { steps } = await call("get_history", { reel, before_version: 3 });
    if (steps.some((step) => step.reason === `Kept from ${source}`)) return reel;
  }
}

const conforms = () => jobs().filter((job) => job.state === "complete" && ["conform_cue_sheet", "conform_show"].includes(job.tool));

/** Links to the reels of a show. One that is gone has no change of its own to open. */
const reelLinks = (job_id, reels, open) => h("nav.bar", { "aria-label": "The show's reels" }, reels.map((reel, index) => reel.new_cut
  ? h(reel === open ? "a.button.primary" : "a.button", { href: route("changes", job_id, index + 1), "aria-current": reel === open && "page" }, reel.name)
  : h("span.dim", `${reel.name} is gone`)));

/** A button that shows each `review` cue's old frame beside its candidates, if the conform had movies. */
function reviewFrames(job_id, reelNumber, paths = []) {
  function open() {
    const pages = paths.map((path, index) => h("img", {
      src: address("jobs", job_id, "reels", reelNumber, "review_frames", index + 1), alt: `The frames to review, from ${path}`,
    }));
    const dialog = h("dialog.frames", { "aria-label": "Frames to review", onclose: () => dialog.remove() },
      h(".row", h("span.grow", "Each row has a cue's old frame, and then its places in the new cut."), button("Close", () => dialog.close())), pages);
    document.querySelector(".view").append(dialog);
    dialog.showModal();
  }
  return paths.length > 0 && button("Frames to review", open);
}

/**
 * The frame of each cut that is drawn at the left edge. Cuts that differ by a leader line up by timecode, also if the
 * reel moved to another hour. Any others line up by their starts.
 */
export function leftEdges([old, now], clock) {
  const hour = clock.frame("01:00:00:00"), apart = old.start - now.start, hours = Math.round(apart / hour) * hour;
  const edge = Math.min(old.start - hours, now.start);
  return Math.abs(apart - hours) <= LONGEST_LEADER_S * clock.base && edge >= 0 ? [edge + hours, edge] : [old.start, now.start];
}

/** `number` counts the reels of a show from 1. */
export async function changes({ root, signal, status, onJob, reload }, asked, number) {
  const job_id = asked ?? conforms()[0]?.job_id;
  if (!job_id) {
    onJob((job) => job.state === "complete" && reload());
    return fill(root, empty("No picture changes yet", "When a new cut arrives, run `hitpoint reel conform REEL --new CUT`, or `hitpoint conform SHEET --old CUT --new CUT`. A conform that was applied as a plan is under Reels."));
  }
  const list = h("nav.shelf", { "aria-label": "Picture changes" }), work = h(".work");
  const shelve = () => fill(list, shelf(
    conforms().map((job) => [route("changes", job.job_id), job.label, `${when(job.created)} · ${job.author}`]),
    route("changes", job_id)));
  shelve();
  onJob((job) => job.state === "complete" && released().then(shelve));
  fill(root, list, work);

  const whole = (await call("get_job", { job_id })).result, reels = whole?.type === "conform_show" && whole.reels;
  const result = reels ? (reels[number - 1]?.new_cut ? reels[number - 1] : reels.find((one) => one.new_cut)) : whole;
  const source = reels ? `reel ${reels.indexOf(result) + 1} of ${job_id}` : job_id;
  if (result?.type !== "conform") throw new Error("That job is not a finished conform.");
  const cuts = await Promise.all([result.old_cut ?? result.new_cut, result.new_cut].map(({ cut_id }) => call("get_cut", { cut_id })));
  if (!result.old_cut) cuts[0] = { ...cuts[0], name: "(a new reel)", shots: [] };
  const name = result.reel ?? (await keptAs(source));
  let reel = name && (await call("get_reel", { reel: name }));
  if (signal.aborted) return;

  const clock = new Clock(cuts[1].fps, result.new_cut.start_timecode), head = h("header"), decision = h(".bar.decision");
  const fresh = new Set(result.new_shots.map((shot) => clock.frame(shot.timecode)));
  const isLive = () => reel?.cut?.cut_id === result.new_cut.cut_id;

  /** The conform's verdict on a cue, and what has become of it in the reel since. */
  function standing(row) {
    const cue = isLive() ? reel.sheet.cues.find(({ id }) => id === row.id) : undefined;
    if (row.to_reel && row.to_reel !== result.name) return { ...row, id: `${row.old_id} → ${row.to_reel}`, from: clock.frame(row.old_timecode), to: null, state: "left" };
    // A cue from another reel has no place in this one's old cut.
    const landed = row.new_timecode && clock.frame(row.new_timecode), from = row.from_reel ? landed ?? cuts[1].start : clock.frame(row.old_timecode);
    if (!cue) return { ...row, from, to: landed, state: isLive() ? "deleted" : row.status };
    if (isRemoved(cue, reel.sheet)) return { ...row, cue, from, to: null, state: reel.to_review.includes(cue.id) ? "review" : "removed" };
    const to = frameOf(cue, reel.sheet, status) ?? landed;
    const settled = { review: to === landed ? "accepted" : "re-placed", removed: "restored" }[row.status] ?? row.status;
    return { ...row, cue, from, to, state: reel.to_review.includes(cue.id) ? "review" : settled };
  }

  const edges = leftEdges(cuts, clock);
  const xOf = (frame, side) => strip.x((frame - edges[side]) / clock.fps);
  const sideOf = (row) => (row.from_reel && row.state !== "left" ? 1 : 0);
  function paint(pen, colour, width, height) {
    const tops = [TOP, height - LANE - 24];
    cuts.forEach((cut, side) => {
      for (const shot of cut.shots) {
        const left = Math.max(-1, xOf(shot.start, side)), right = Math.min(width, xOf(shot.stop, side));
        if (right < left) continue;
        Object.assign(pen, { fillStyle: side && fresh.has(shot.start) ? colour.good : colour.wave, globalAlpha: 0.32 });
        pen.fillRect(left, tops[side], Math.max(0.5, right - left - 1), LANE);
        Object.assign(pen, { fillStyle: colour.text, globalAlpha: 1 });
        const letters = Math.floor((right - left - 8) / pen.measureText("0").width);
        if (letters > 3) pen.fillText(shot.name.slice(0, letters), left + 4, tops[side] + 21);
      }
      pen.fillStyle = colour.dim;
      pen.fillText(`${side ? "NEW" : "OLD"}  ${cut.name}${side && fresh.size ? "  (green: new footage with no cue)" : ""}`, 6, side ? height - 9 : TOP - 7);
    });
    const chosen = table.chosen, top = TOP + LANE, middle = (top + tops[1]) / 2;
    const labelled = [];
    for (const row of table.rows) {
      const from = xOf(row.from, sideOf(row)), to = row.to === null ? null : xOf(row.to, 1), urgent = { review: "review", removed: "failed" }[row.state];
      pen.strokeStyle = pen.fillStyle = colour[urgent ?? (row === chosen ? "accent" : row.state === "unchanged" ? "dim" : "wave")];
      pen.lineWidth = row === chosen ? 3 : urgent ? 1.5 : 1;
      pen.beginPath();
      const start = sideOf(row) ? middle : top;
      pen.moveTo(from, start);
      if (row.state === "left") pen.lineTo(from, middle);
      else if (to === null) {
        pen.lineTo(from, middle - 8);
        for (const side of [-4, 4]) (pen.moveTo(from - side, middle - 4), pen.lineTo(from + side, middle + 4));
      } else pen.bezierCurveTo(from, middle, to, middle, to, tops[1]);
      pen.stroke();
      const right = from + 6 + pen.measureText(row.id).width;
      if ((urgent || row === chosen || table.rows.length < 60) && labelled.every(([a, b]) => right < a || from > b)) {
        pen.fillText(row.id, from + 4, start + 12);
        labelled.push([from, right]);
      }
    }
  }

  const table = new Table("Cues", [
    ["Status", (row) => badge(row.state)],
    ["Cue", (row) => row.id, ".mono.short"],
    ["Name", (row) => row.name, ".short"],
    ["Old", (row) => row.old_timecode, ".mono"],
    ["New", (row) => (row.to === null ? "–" : clock.label(row.to)), ".mono"],
    ["Frames", (row) => row.to !== null && !row.from_reel && signed(row.shift_frames === null ? row.to - row.from : row.shift_frames + row.to - clock.frame(row.new_timecode)), ".mono.right"],
    ["Why", (row) => h("span.dim", { title: row.reason }, row.reason), ".wide"],
  ], { id: (row) => row.id, onChoose: (row) => (offer(row), strip.reveal((row.from - edges[sideOf(row)]) / clock.fps)) });
  const strip = new Strip({
    label: "The old cut above the new one, with a line for each cue's move", shortest: 1, paint, signal,
    clock: new Clock(cuts[1].fps, clock.label(edges[1])),
    length: Math.max(...cuts.map((cut, side) => cut.stop - edges[side])) / clock.fps,
    onPoint: (x, y) => table.choose(nearest(table.rows, (row) => (y > 130 && row.to !== null ? xOf(row.to, 1) : xOf(row.from, sideOf(row))), x)),
  });

  async function change(tool, given) {
    try {
      say((await call(tool, { reel: name, base_version: reel.version, ...given })).diff.join("; "));
    } finally {
      const now = await call("get_reel", { reel: name });
      await released();
      reel = now;
      show();
    }
  }

  async function settle(verb, row, ops) {
    await change("apply_ops", { ops, label: `${verb} ${row.id}` });
    table.choose(table.rows.slice(table.rows.indexOf(table.chosen)).find(({ state }) => state === "review" || state === "removed"));
  }

  function offer(row) {
    if (!reel) return;
    if (!isLive()) return fill(decision, h("span.dim", `${name} fits another cut now, so this change can only be read.`));
    const { cue } = row, at = cue && frameOf(cue, reel.sheet, status);
    const place = h("input.timecode", { "aria-label": "New timecode", value: at == null ? "" : clock.label(at), required: true });
    const moveTo = (timecode) => settle("Re-place", row, replace(cue, reel.sheet, timecode));
    fill(decision, h("b.mono", row.id), h("span.grow", row.reason),
      row.state === "review" && button("Accept", () => settle("Accept", row, [accept(cue)]), { class: "primary" }),
      cue && isRemoved(cue, reel.sheet) && button("Restore", () => settle("Restore", row, [restore(cue, reel.sheet)]), { class: row.state === "removed" && "primary" }),
      cue && row.alternatives.filter((_, n) => (row.alternative_reels?.[n] ?? result.name) === result.name).map((timecode) => button(`Use ${timecode}`, () => moveTo(timecode))),
      cue && form(() => moveTo(place.value), place, h("button", "Re-place")));
  }

  async function keep(as) {
    await call("create_reel", { reel: as, sheet: result.sheet });
    const ops = [{ type: "cut.set", patch: { cut_id: result.new_cut.cut_id } }];
    await call("apply_ops", { reel: as, ops, label: `Fits ${result.new_cut.name}`.slice(0, 80), reason: `Kept from ${source}` });
    await reload();
  }

  async function render() {
    const job = await finish("render_cue_sheet", { reel: name });
    if (!signal.aborted) location.hash = route("deliveries", job.job_id);
  }

  function show() {
    table.show([...result.cues, ...(result.left ?? [])].map(standing).sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status) || a.from - b.from));
    const count = (state) => table.rows.filter((row) => row.state === state).length;
    fill(head,
      h("", h("h1", `${result.old_cut?.name ?? "A new reel"} → ${result.new_cut.name}`), name ? h("a", { href: route("reels", name) }, `${name}, version ${reel.version}`) : result.sheet.name),
      facts({ "To review": h(count("review") ? "span.review" : "span", count("review")), Removed: count("removed"), Moved: count("moved"), Unchanged: count("unchanged") }),
      reviewFrames(job_id, reels ? reels.indexOf(result) + 1 : 1, result.files?.review_frames),
      isLive() && h(".row", button("Undo", () => change("undo")), button("Render", render)), strip.buttons);
    table.choose(table.chosen ?? table.rows[0]);
  }

  if (!reel) {
    const as = h("input", { "aria-label": "The reel's name", value: result.sheet.name ?? "Reel", required: true, maxlength: 80 });
    fill(decision, h("span.grow", "This was a plain sheet. Keep it as a reel to accept, re-place or restore its cues."),
      form(() => keep(as.value.trim()), as, h("button.primary", "Keep as a reel")));
  }
  const notices = (isDoubt) => result.warnings.filter((w) => (w.text === result.doubt) === isDoubt).map((w) => h("p.notice", w.text));
  fill(work, reels && reelLinks(job_id, reels, result), head, notices(true), h(".stage", strip.element), notices(false), decision, table.element);
  show();
  const primary = () => reel && decision.querySelector(".primary")?.click();
  return { step: (by) => table.step(by), keys: { ...strip.keys, a: primary }, help: { "↑ ↓": "cue", A: "accept or restore", "+ − 0": "zoom" } };
}
