// What a job's row says of it.

import { causeOf } from "../core/causes.js";
import { when } from "../core/format.js";
import { html, useEffect, useState } from "../core/html.js";
import { kindOf } from "../core/jobs.js";
import { Badge, prose } from "../parts/layout.js";

const duration = (s) => (s < 60 ? `${s.toFixed(1)} s` : `${Math.floor(s / 60)} min ${Math.floor(s % 60)} s`);

export function State({ job }) {
  if (job.waiting) return html`<${Badge} state="waiting" />`;
  if (job.refused) return html`<${Badge} state="failed">refused<//>`;
  if (job.state === "complete" && job.trouble) return html`<${Badge} state="failed">trouble<//>`;
  return html`<${Badge} state=${job.state} />`;
}

/** The time, which moves on each second until `untilMs`. */
export function useNow(untilMs) {
  const [, tick] = useState();
  const now = Date.now();
  useEffect(() => {
    const timer = now < untilMs && setTimeout(() => tick({}), 1000 - (now % 1000));
    return () => clearTimeout(timer);
  });
  return now;
}

/** Without its wait. A job from before `started` was kept has only the whole time. */
function Time({ job }) {
  const isOpen = job.state === "running";
  const now = useNow(isOpen ? Infinity : 0);
  const start = job.started ?? (job.flow_run_id && job.created);
  if (!start || job.state === "interrupted") return null;
  return duration(Math.max(0, (isOpen ? now : Date.parse(job.updated)) - Date.parse(start)) / 1000);
}

/** A row has room for a file's name alone. */
const withoutFolder = (text) => text.replace(/(?<=Cannot read )(\w:)?[^:]*[/\\]/, "");

function outcome({ progress, error, trouble, state, waiting }) {
  const message = trouble ?? error?.message;
  if (message) return html`<span class="failed" title=${causeOf({ message })}>${prose(withoutFolder(causeOf({ message })))}</span>`;
  if (!progress) return state === "stopped" && html`<span class="dim">Cancelled</span>`;
  const { stage, done, total } = progress;
  if (waiting) return html`<span class="dim">${stage}</span>`;
  const bar = html`<progress key=${total > 0} aria-label=${stage} ...${total ? { value: done, max: total } : {}} />`;
  return [bar, stage, total ? ` ${done}/${total}` : ""];
}

const sounds = (heading) => html`<span title="Counted in sounds">${heading}</span>`;

export const COLUMNS = [
  ["State", (job) => html`<${State} job=${job} />`],
  ["Job", (job) => html`<span class="kind">${kindOf(job)}</span>${job.label}`, "wide job"],
  ["By", (job) => job.author, "short"],
  ["Started", (job) => when(job.created), "mono"],
  ["Time", (job) => html`<${Time} job=${job} />`, "mono right"],
  [sounds("Cached"), (job) => job.sounds?.cached, "mono right cached"],
  [sounds("Computed"), (job) => job.sounds?.computed, "mono right computed"],
  ["Stage or cause", outcome, "wide cause"],
];
