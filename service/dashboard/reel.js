// A stored reel: its cues to edit, agents' proposals, and the history.

import { address, call, finish } from "./api.js";
import { audition, playButton } from "./audition.js";
import { deliveryRoute, lastPart } from "./delivered.js";
import { badge, button, empty, fill, h, plural, route, say, section, shelf, signed, when } from "./dom.js";
import { gainField } from "./gain_field.js";
import { proposalCard } from "./proposals.js";
import { poll, released } from "./redraw.js";
import { accept, clockOf, frameOf, isOn, isRemoved, restore } from "./review.js";
import { Table } from "./table.js";
import { pickTake } from "./take_picker.js";

const LOOK_EVERY_MS = 2000;

export async function reels({ root, signal, status }, asked) {
  const name = asked ?? (await call("list_reels")).reels[0]?.reel;
  if (!name) return fill(root, empty("No reels yet", "A reel is a cue sheet that you and your agents edit together. Make one with `hitpoint reel create NAME SHEET`."));
  const list = h("nav.shelf", { "aria-label": "Reels" }), head = h("header"), side = h("aside.inspector");
  let reel, origins, seen, steps = 30, queue = Promise.resolve();

  const gain = (cue) => Number(cue.gain_db ?? reel.sheet.defaults?.gain_db ?? 0);
  const frame = (cue) => frameOf(cue, reel.sheet, status) ?? clockOf(reel.sheet).frameAt(reel.bar_seconds[cue.id]);
  const place = (cue) => clockOf(reel.sheet).label(frame(cue));
  const sound = (cue) => origins.get(cue.id)?.take_id && address("takes", origins.get(cue.id).take_id, "sound");
  const state = (cue) =>
    reel.to_review.includes(cue.id) ? "review" : isRemoved(cue, reel.sheet) ? "removed" : !isOn(cue, reel.sheet) && "off";
  const described = (cue) =>
    cue.same_as ? `as ${cue.same_as}` : cue.take_id ?? cue.direction ?? cue.style ?? (cue.audio_path && lastPart(cue.audio_path)) ?? origins.get(cue.id)?.source;

  const table = new Table("Cues", [
    ["", (cue) => sound(cue) && Object.assign(playButton(`Play ${cue.id}`, sound(cue), gain(cue)), { tabIndex: -1 })],
    ["Cue", (cue) => cue.id, ".mono.short"],
    ["Name", (cue) => [state(cue) && badge(state(cue)), cue.name], ".wide"],
    ["At", (cue) => [place(cue), cue.at_bar && h("span.dim", ` bar ${cue.at_bar}`)], ".mono"],
    ["Gain", (cue) => signed(gain(cue), 1), ".mono.right"],
    ["Sound", (cue) => h("span.dim", described(cue)), ".wide"],
  ], { id: (cue) => cue.id, onChoose: offer, onOpen: play });

  function play(cue = table.chosen) {
    if (!cue || !sound(cue)) return say("This cue has no take to play. Render the reel, and hear it in the delivery.");
    return audition(sound(cue), gain(cue));
  }

  /** In turn, so that quick presses of a key all count. */
  function inTurn(work) {
    const done = queue.then(work);
    queue = done.catch(() => {});
    return done;
  }

  const change = (tool, given) => inTurn(async () => {
    try {
      const { diff = [], skipped = [] } = await call(tool, given());
      say([...diff, ...skipped].slice(0, 3).join("; "));
    } finally {
      await refresh();
    }
  });
  const edit = (label, op) => change("apply_ops", () => ({ reel: name, label: label.slice(0, 80), ops: [op] }));
  const set = (label, cue, patch) => edit(label, { type: "cue.set", cue: cue.id, patch });
  const nudge = (by_frames, cue = table.chosen) => cue && edit(`Nudge ${cue.id}`, { type: "cue.move", cue: cue.id, by_frames });
  // With the version, so that a step which arrived unseen is not the one taken back.
  const goBack = (tool) => change(tool, () => ({ reel: name, base_version: reel.version }));
  const pick = ({ proposal_id }, { key }) => change("pick_variation", () => ({ proposal_id, pick: key }));

  const level = gainField((cue, gain_db) => set(`Gain of ${cue.id}`, cue, { gain_db }), () => table.element.focus());
  const placing = h(".row"), actions = h(".row"), editor = h(".bar.decision", { hidden: true }, placing, level.element, actions);
  const noCues = h(".bar.decision.dim", { hidden: true }, h("span", "No cues yet. Add one with ", h("code", "hitpoint reel add"), "."));

  function offer(cue) {
    level.show(cue, gain(cue));
    fill(placing, h("b.mono", cue.id),
      h(".joined", button("−1", () => nudge(-1), { "aria-label": "A frame earlier" }), h("output.mono", place(cue)), button("+1", () => nudge(1), { "aria-label": "A frame later" })));
    fill(actions,
      button("Change take…", () => pickTake(`A take for ${cue.id}`, ({ take_id }) => set(`Take of ${cue.id}`, cue, { take_id }))),
      state(cue) === "review" && button("Accept", () => edit(`Accept ${cue.id}`, accept(cue)), { title: cue.was.reason }),
      !isOn(cue, reel.sheet) && button("Restore", () => edit(`Restore ${cue.id}`, restore(cue, reel.sheet))));
  }

  async function render() {
    const job = await inTurn(() => call("render_cue_sheet", { reel: name }));
    say("Rendering…");
    await finish("get_job", { job_id: job.job_id });
    if (!signal.aborted) location.hash = route("deliveries", job.job_id);
  }

  const stepLine = (step) => h("li", { class: step.undone && "undone" },
    h(".row", h("span.mono.dim", `v${step.version}`), h("b.grow", step.label), h("small", `${step.author} · ${when(step.created)}`)),
    step.reason && h("p", step.reason), step.diff.slice(0, 3).map((line) => h("p.dim", line)),
    step.diff.length > 3 && h("p.dim", { title: step.diff.join("\n") }, "…"));

  async function refresh() {
    const [all, { proposals }] = await Promise.all([call("list_reels"), call("list_proposals", { reel: name })]);
    const now = JSON.stringify([all.reels, proposals, steps]);
    if (now === seen) return;
    const [view, report, history] = await Promise.all(
      [["get_reel"], ["provenance_report"], ["get_history", steps]].map(([tool, limit]) => call(tool, { reel: name, limit })));
    await released();
    [seen, reel, origins] = [now, view, new Map(report.cues.map((cue) => [cue.id, cue]))];
    const last = reel.deliveries.find((delivery) => delivery.job_id), { cues, timeline } = reel.sheet;
    fill(list, shelf(all.reels.map((row) => [route("reels", row.reel), row.reel, `v${row.version} · ${plural(row.cue_count, "cue")}`]), route("reels", reel.reel)));
    fill(head,
      h("", h("h1", reel.reel), h("span.dim", [`Version ${reel.version}`, timeline.fps && `${timeline.fps} fps`, reel.cut?.name].filter(Boolean).join(" · "))),
      h(".row", last && h("a", { href: deliveryRoute(last.job_id, last.folder) }, `Hear v${last.version}`),
        h(".joined", button("Undo", () => goBack("undo")), button("Redo", () => goBack("redo"))), button("Render", render, { class: "primary" })));
    const waiting = proposals.filter((proposal) => !proposal.pick), picked = proposals.filter((proposal) => proposal.pick);
    fill(side,
      section("Proposals, at matched loudness", [...waiting, ...picked.slice(0, 2)].map((proposal) => proposalCard(proposal, pick)),
        !proposals.length && h("p.dim", "None yet. Ask an agent to propose variations of a cue.")),
      section("History", h("ol.history", history.steps.map(stepLine)),
        history.steps.length === steps && steps < 200 && button("Show older steps", () => ((steps = 200), inTurn(refresh)))));
    table.show(cues.toSorted((a, b) => frame(a) - frame(b)));
    if (table.chosen) offer(table.chosen);
    else table.choose(table.rows[0]);
    [editor.hidden, noCues.hidden] = [!cues.length, cues.length > 0];
  }

  fill(root, list, h(".work", head, editor, noCues, table.element), side);
  await refresh();
  // Agents edit a reel with no job, so no event tells of it.
  poll(() => inTurn(refresh), LOOK_EVERY_MS, signal);
  return {
    play, step: (by) => table.step(by), keys: { ",": () => nudge(-1), ".": () => nudge(1), z: () => goBack("undo") },
    help: { Space: "play its take", "↑ ↓": "cue", ", .": "nudge a frame", Z: "undo" },
  };
}
