// The jobs, as the event stream tells of them.

import { TITLES } from "../titles.js";
import { call } from "./api.js";
import { refresh } from "./queries.js";
import { Store, useStore } from "./store.js";
import { connected, events } from "./stream.js";

const PAGE = 200;
/** The page starts these jobs by itself. They can be waited for, and are in no list. */
const ASIDE = new Set(["make_cue_sounds"]);
const known = new Map();
/** The latest jobs' rows, newest first. Null until they have been listed. */
export const jobs = new Store(null);
export const useJobs = () => useStore(jobs);
/** The id from which `listOlder` goes on. Null if there are no older jobs. */
export const oldestListed = new Store(null);

export const kindOf = (job) => TITLES[job.tool] ?? job.tool[0].toUpperCase() + job.tool.slice(1).replaceAll("_", " ");

/** Whether the row is news. Of the jobs that have ended, only a refusal changes: a repeat takes its row. */
function learn(job) {
  const old = known.get(job.job_id);
  if (old && ((old.state !== "running" && !old.refused) || Date.parse(old.updated) > Date.parse(job.updated))) return false;
  known.set(job.job_id, job);
  return true;
}

const listed = () => [...known.values()].filter((job) => !ASIDE.has(job.tool));
const publish = () => jobs.set(listed().sort((a, b) => Date.parse(b.created) - Date.parse(a.created)));

events.addEventListener("job", ({ detail: job }) => {
  const was = known.get(job.job_id);
  if (!learn(job)) return;
  if (jobs.value) publish();
  const isStep = job.state !== was?.state || job.waiting !== was.waiting || job.refused;
  if (isStep && !ASIDE.has(job.tool)) refresh(["jobs"]);
});

async function list(before) {
  const found = await call("list_jobs", { limit: PAGE, before });
  found.jobs.forEach(learn);
  oldestListed.set(found.more ? found.jobs.at(-1).job_id : null);
  publish();
}

export const listOlder = () => list(oldestListed.value);
events.addEventListener("open", () => list(null));

function ended(jobId) {
  return new Promise((resolve) => {
    const stops = [jobs.follow(look), connected.follow(look)];
    function look() {
      if (connected.value && (known.get(jobId)?.state ?? "running") === "running") return;
      stops.forEach((stop) => stop());
      resolve();
    }
    look();
  });
}

/** Waits for a job that was started, with no connection held, and gives it whole. It throws unless the job completed. */
export async function finish(started) {
  await ended(started.job_id);
  const job = await call("get_job", { job_id: started.job_id });
  if (job.state !== "complete") throw Object.assign(new Error("The job was stopped."), job.error, { trouble: job.trouble });
  return job;
}
