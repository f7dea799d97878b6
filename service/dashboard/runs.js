// Runs: every job, live, with what Prefect knows of it.

import { call, jobs } from "./api.js";
import { deliveryRoute, lastPart } from "./delivered.js";
import { badge, button, empty, facts, fill, guarded, h, plural, prose, route, section, when } from "./dom.js";
import { poll, released } from "./redraw.js";
import { Table } from "./table.js";
import { TITLES } from "./titles.js";

const PAGE = 30, MOST_NOTICES = 20;
/** Prefect stores a task run a moment after it ends. */
const SETTLED_MS = 4000;

const kind = (job) => TITLES[job.tool] ?? job.tool.replaceAll("_", " ");
const duration = (s) => (s < 60 ? `${s.toFixed(1)} s` : `${Math.floor(s / 60)} min ${Math.floor(s % 60)} s`);
const total = (run, key) => run?.tasks.reduce((sum, task) => sum + task[key], 0) ?? "";

function outcome({ progress, error, state }, run) {
  if (run?.state === "ReelsFailed") return h("span.failed", "Not every reel was delivered.");
  if (!progress) return error ? h("span.failed", error.message) : state === "stopped" && h("span.dim", "Cancelled");
  const { stage, done, total } = progress;
  const bar = h("progress", { "aria-label": stage, ...(total ? { value: done, max: total } : {}) });
  return [!stage.startsWith("Waiting") && bar, stage, total ? ` ${done}/${total}` : ""];
}

const warnings = ({ warnings: all }) => [
  all.slice(0, MOST_NOTICES).map(({ cue, text }) => h("p.notice", cue && `${cue}: `, text)),
  all.length > MOST_NOTICES && h("p.dim", "The report has more."),
];

const fault = ({ message, field, hint }) =>
  h(".notice.fault", h("p.failed", prose(message)), field && h("p.mono", field), h("p", prose(hint ?? "")));
const faults = (error) => (error.faults ?? [error]).slice(0, MOST_NOTICES).map(fault);

const showReel = (job_id, { name, result, error }) => error
  ? [h(".row", h("span.grow", name), badge("failed")), faults(error)]
  : [h(".row", h("a.grow", { href: deliveryRoute(job_id, result.folder) }, lastPart(result.folder)), h("span.dim", plural(result.cue_count, "cue"))), warnings(result)];

const changedReel = (job_id, { name, counts, left, new_cut, doubt }, index) => [
  h(".row", new_cut ? h("a.grow", { href: route("changes", job_id, index + 1) }, name) : h("span.grow", `${name} is gone`),
    h("span.dim", [counts.review && `${counts.review} to review`, left.length && `${plural(left.length, "cue")} left`].filter(Boolean).join(", "))),
  doubt && h("p.notice", doubt),
];

const spotted = ({ sheet, notes }) => [
  h("section", facts({ Cues: sheet.cues.length, Start: sheet.timeline.start_timecode, Fps: sheet.timeline.fps })),
  notes.length > 0 && section("Notes", notes.slice(0, MOST_NOTICES).map((note) => h("p.notice", prose(note)))),
];

function resultLink({ job_id, result }) {
  const take = result?.take?.take_id ?? result?.faithful?.take_id ?? result?.variations?.[0]?.take_id ?? result?.take_id;
  if (result?.type === "cue_sheet") return ["Open the delivery", route("deliveries", job_id)];
  if (result?.type === "show") return result.failed_reels < result.reels.length && ["Open the first reel", route("deliveries", job_id)];
  if (result?.type === "conform") return ["Review the change", route("changes", job_id)];
  if (result?.type === "conform_show") return ["Review the changes", route("changes", job_id)];
  if (result?.reel) return ["Open the reel", route("reels", result.reel)];
  return take && ["Open the take", route("takes", take)];
}

export async function runs({ root, signal, status, onJob }) {
  const known = new Map(), settled = new Set(), detail = h("aside.inspector");
  let shown = PAGE, full, awaited;
  const run = (job) => known.get(job.job_id);
  const table = new Table("Jobs", [
    ["State", (job) => badge(job.state)],
    ["Job", (job) => [h("span.kind", kind(job)), job.label], ".wide"],
    ["By", (job) => job.author, ".short"],
    ["Started", (job) => when(job.created), ".mono"],
    ["Time", (job) => run(job) && duration(run(job).seconds), ".mono.right"],
    ["Cached", (job) => total(run(job), "cached"), ".mono.right"],
    ["Computed", (job) => total(run(job), "computed"), ".mono.right"],
    ["Stage or cause", (job) => outcome(job, run(job)), ".wide"],
  ], { id: (job) => job.job_id, onChoose: describe, onOpen: () => detail.querySelector("a.primary")?.click() });
  const more = button("Show older jobs", () => ((shown += PAGE), list().then(askPrefect)));
  const work = h(".work", table.element, more);

  async function describe(job) {
    if (full?.job_id !== job.job_id || full.state !== job.state) full = await call("get_job", { job_id: job.job_id });
    await released();
    if (table.chosen?.job_id !== full.job_id || full.job_id !== job.job_id) return;
    const { result, error, partial, job_id } = full, link = resultLink(full), flow = run(job);
    const again = async () => {
      awaited = (await call("rerun_job", { job_id })).job_id;
      return list();
    };
    fill(detail,
      h("section", h("h1", job.label || kind(job)), h("p.dim.mono", job_id), h(".row",
        link && h("a.button.primary", { href: link[1] }, link[0]),
        full.state === "running" ? button("Cancel", () => call("cancel_job", { job_id })) : button("Run again", again))),
      error && section("Cause", faults(error)),
      result?.type === "show" && section("Reels", result.reels.map((reel) => showReel(job_id, reel))),
      result?.type === "conform_show" && section("Reels", result.reels.map((reel, index) => changedReel(job_id, reel, index))),
      partial?.length > 0 && h("section", `It kept ${plural(partial.length, "take")} made before it ended.`),
      result?.type === "cue_sheet" && h("section", facts({ Cues: result.cue_count, "New takes": result.generated })),
      result?.type === "spotting" && spotted(result),
      result?.warnings?.length > 0 && section("Warnings", warnings(result)),
      flow && section(`Flow run: ${flow.state}`,
        h("table", h("tr", h("th", "Task"), ["Cached", "Computed", "Time"].map((text) => h("th.right", text))),
          flow.tasks.map((task) => h("tr", h("td", task.task),
            [task.cached || "", task.computed || "", `${task.seconds.toFixed(2)} s`].map((cell) => h("td.mono.right", cell))))),
        h("p", h("a", { href: flow.url, target: "_blank", rel: "noreferrer" }, "Logs and graph in Prefect ↗")),
        status.prefect.login_file && h("p.dim", prose("`hitpoint dashboard` prints the password that it asks for."))));
  }

  async function list() {
    await released();
    const all = jobs();
    if (!all.length) return fill(root, empty("Nothing has run yet", "Try `hitpoint render examples/trailer.yaml`. Its job shows here at once, as do those of your agents."));
    if (!work.isConnected) fill(root, work, detail);
    more.hidden = all.length <= shown;
    table.show(all.slice(0, shown));
    // The event of a job that was started here may come before the answer, or after it.
    const arrived = all.find((job) => job.job_id === awaited);
    if (arrived) return (awaited = null), table.choose(arrived);
    return table.chosen ? describe(table.chosen) : table.choose(all[0]);
  }

  async function askPrefect() {
    const asked = table.rows.filter((job) => !settled.has(job.job_id)), now = Date.now();
    if (!asked.length) return;
    for (const found of (await call("list_runs", { job_ids: asked.slice(0, 200).map((job) => job.job_id) })).runs) {
      known.set(found.job_id, found);
    }
    for (const job of asked) if (job.state !== "running" && now - Date.parse(job.updated) > SETTLED_MS) settled.add(job.job_id);
    await list();
  }

  onJob(list);
  await guarded(list)();
  guarded(askPrefect)().then(() => poll(askPrefect, 1000, signal));
  return { step: (by) => table.step(by), help: { "↑ ↓": "job" } };
}
