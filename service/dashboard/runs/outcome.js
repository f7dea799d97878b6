// What a job gave, and what it left out.

import { causeOf, forPeople } from "../core/causes.js";
import { lastPart, plural } from "../core/format.js";
import { html } from "../core/html.js";
import { route } from "../core/route.js";
import { Badge, Facts, prose, Section } from "../parts/layout.js";

const MOST_NOTICES = 20;

/** The words and the address of the place where a job's result is seen, if there is one. */
export function resultLink({ job_id, result, delivered }) {
  if (delivered?.length > 0) return ["Open the first reel", route("deliveries", job_id)];
  const take = result?.take?.take_id ?? result?.faithful?.take_id ?? result?.variations?.[0]?.take_id ?? result?.take_id;
  if (result?.type === "cue_sheet") return ["Open the delivery", route("deliveries", job_id)];
  if (result?.type === "show") return result.failed_reels < result.reels.length && ["Open the first reel", route("deliveries", job_id)];
  if (result?.type === "conform") return ["Review the change", route("changes", job_id)];
  if (result?.type === "conform_show") return ["Review the changes", route("changes", job_id)];
  if (result?.type === "turnover") return ["Open the watch", route("watches", result.turnover.watch_id)];
  if (result?.reel) return ["Open the reel", route("reels", result.reel)];
  return take && ["Open the take", route("takes", take)];
}

/** A hint that the cause above has too is not repeated. */
const Causes = ({ causes }) => causes.map((cause, index) => {
  const hint = cause.hint !== causes[index - 1]?.hint && forPeople(cause.hint);
  const key = cause.key && forPeople(`\`${cause.key}\``);
  return html`<div class="notice fault">
    ${(cause.place || key) && html`<p><b>${cause.place}</b> ${prose(key || "")}</p>`}
    <p class="failed">${prose(causeOf(cause))}</p>
    ${hint && html`<p>${prose(hint)}</p>`}
  </div>`;
});

/** Skipped cues are among the causes. */
const warningsOf = (result) => (result?.warnings ?? []).filter(({ code, text }) => code !== "cue_skipped" && forPeople(text));

function Warnings({ result }) {
  const all = warningsOf(result);
  const named = (id) => [id, result.cues?.find((cue) => cue.id === id)?.name].filter(Boolean).join(" ");
  return [
    all.slice(0, MOST_NOTICES).map(({ cue, text }) => html`<p class="notice">${cue && html`<b>${named(cue)}: </b>`}${prose(forPeople(text))}</p>`),
    all.length > MOST_NOTICES && html`<p class="dim">The report has more.</p>`,
  ];
}

function ShowReel({ jobId, reel: { name, result }, causes }) {
  if (!result) return html`<div class="row"><span class="grow">${name}</span><${Badge} state="failed" /></div><${Causes} causes=${causes} />`;
  const folder = lastPart(result.folder);
  return html`<div class="row">
      <a class="grow" href=${route("deliveries", jobId, folder)}>${folder}</a>
      <span class="dim">${plural(result.cue_count, "cue")}${causes.length > 0 && `, ${causes.length} skipped`}</span>
    </div>
    <${Causes} causes=${causes} /><${Warnings} result=${result} />`;
}

function ChangedReel({ href, reel: { name, counts, left, new_cut, doubt } }) {
  const about = [counts.review && `${counts.review} to review`, left.length && `${plural(left.length, "cue")} left`];
  return html`<div class="row">
      ${new_cut ? html`<a class="grow" href=${href}>${name}</a>` : html`<span class="grow">${name} is gone</span>`}
      <span class="dim">${about.filter(Boolean).join(", ")}</span>
    </div>
    ${doubt && html`<p class="notice">${prose(forPeople(doubt))}</p>`}`;
}

function Spotted({ result: { sheet, notes } }) {
  const told = notes.map(forPeople).filter(Boolean).slice(0, MOST_NOTICES);
  return html`<section><${Facts} of=${{ Cues: sheet.cues.length, Start: sheet.timeline.start_timecode, Fps: sheet.timeline.fps }} /></section>
    ${told.length > 0 && html`<${Section} title="Notes">${told.map((note) => html`<p class="notice">${prose(note)}</p>`)}<//>`}`;
}

function BackedUp({ result: { path, takes, reels, deliveries, left_out, damaged_takes } }) {
  return html`<section><${Facts} of=${{ File: path, Takes: takes, Reels: reels, Deliveries: deliveries }} /></section>
    ${damaged_takes.map(({ name }) => html`<p class="notice fault">The take ${name} is damaged, here and in this backup.</p>`)}
    ${left_out.map((each) => html`<p class="notice">Left out: ${each.path}. ${each.reason}</p>`)}`;
}

export function Outcome({ job: { job_id, result, error, partial, delivered }, causes }) {
  const type = result?.type;
  const showReel = (reel, index) => html`<${ShowReel} jobId=${job_id} reel=${reel} causes=${causes.filter((cause) => cause.reel === index)} />`;
  const changedReel = (reel, index) => html`<${ChangedReel} href=${route("changes", job_id, index + 1)} reel=${reel} />`;
  const deliveredReel = ({ name, subfolder }) => html`<div class="row">
      <a class="grow" href=${route("deliveries", job_id, ...(subfolder ? [subfolder] : []))}>${subfolder ?? name}</a>
    </div>`;
  const noCue = (name) => html`<p class="dim">${name} has no cue.</p>`;
  return html`
    ${error && html`<${Section} title="Cause"><${Causes} causes=${causes} /><//>`}
    ${type === "show" && html`<${Section} title="Reels">${result.reels.map(showReel)}${result.empty_reels?.map(noCue)}<//>`}
    ${type === "conform_show" && html`<${Section} title="Reels">${result.reels.map(changedReel)}<//>`}
    ${delivered?.length > 0 && html`<${Section} title="Delivered before it ended">${delivered.map(deliveredReel)}<//>`}
    ${partial?.length > 0 && html`<section>It kept ${plural(partial.length, "take")} made before it ended.</section>`}
    ${type === "cue_sheet" && html`<section><${Facts} of=${{ Cues: result.cue_count, Skipped: result.failed.length, "New takes": result.generated }} /></section>`}
    ${type === "cue_sheet" && causes.length > 0 && html`<${Section} title="Skipped cues"><${Causes} causes=${causes} /><//>`}
    ${type === "backup" && html`<${BackedUp} result=${result} />`}
    ${type === "spotting" && html`<${Spotted} result=${result} />`}
    ${warningsOf(result).length > 0 && html`<${Section} title="Warnings"><${Warnings} result=${result} /><//>`}`;
}
