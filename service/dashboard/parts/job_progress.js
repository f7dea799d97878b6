// How far a job has come, with a button that stops it.

import { call } from "../core/api.js";
import { html } from "../core/html.js";
import { useJobs } from "../core/jobs.js";
import { Button } from "./controls.js";

export function JobProgress({ jobId }) {
  const { stage, done, total } = useJobs()?.find((job) => job.job_id === jobId)?.progress ?? {};
  return html`<div class="row job-progress">
    ${total ? html`<progress key="part" aria-label="Progress" max=${total} value=${done} />` : html`<progress key="unknown" aria-label="Progress" />`}
    <span class="grow dim">${stage ?? "Waiting"}</span>
    <${Button} disabled=${!jobId} onPress=${() => call("cancel_job", { job_id: jobId })}>Cancel<//>
  </div>`;
}
