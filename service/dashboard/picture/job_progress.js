// How far a job has come, with a button that stops it.

import { call } from "../core/api.js";
import { html } from "../core/html.js";
import { useJobs } from "../core/jobs.js";
import { Button } from "../parts/controls.js";

export function JobProgress({ jobId }) {
  const { stage, done, total } = useJobs()?.find((job) => job.job_id === jobId)?.progress ?? {};
  return html`<div class="row job-progress">
    ${total ? html`<progress key="part" max=${total} value=${done} />` : html`<progress key="unknown" />`}
    <span class="grow dim">${stage ?? "Waiting"}</span>
    <${Button} onPress=${() => call("cancel_job", { job_id: jobId })}>Cancel<//>
  </div>`;
}
