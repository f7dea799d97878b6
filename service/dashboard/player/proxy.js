// What stands in for a picture until its proxy is made.

import { call } from "../core/api.js";
import { explain } from "../core/causes.js";
import { html, useEffect, useState } from "../core/html.js";
import { useJobs } from "../core/jobs.js";
import { refresh } from "../core/queries.js";
import { Button } from "../parts/controls.js";
import { prose } from "../parts/layout.js";

/** Tabs that saw the same last job send the same key, and so get one new job. */
async function start({ picture_key, proxy_job }) {
  await call("make_proxy", { picture_key, idempotency_key: `${picture_key}.${proxy_job?.job_id ?? "first"}` });
  await refresh(["jobs"]);
}

/** It starts the job by itself, unless the last one failed or was cancelled. */
export function ProxyMaking({ picture }) {
  const last = picture.proxy_job;
  const job = useJobs()?.find((row) => row.job_id === last?.job_id) ?? last;
  const [refusal, setRefusal] = useState(null);
  const isDue = !last || last.state === "complete" || last.state === "interrupted";
  useEffect(() => void (isDue && start(picture).catch(setRefusal)), [isDue]);

  const error = refusal ?? (job?.state === "failed" && job.error);
  if (error || job?.state === "stopped") {
    return html`<div class="veil">
      <p class=${error ? "failed" : ""}>${error ? prose(explain(error)) : "The picture plays once its proxy is made."}</p>
      <${Button} onPress=${() => start(picture).then(() => setRefusal(null))}>Make proxy<//>
    </div>`;
  }
  const { stage = "Starting", done, total } = job?.progress ?? {};
  return html`<div class="veil">
    <p>${stage}${total ? `: ${Math.floor((100 * done) / total)}%` : "…"}</p>
    <progress aria-label="Proxy" max="1" value=${total ? done / total : 0} />
    ${job?.state === "running" && html`<${Button} onPress=${() => call("cancel_job", { job_id: job.job_id })}>Cancel proxy<//>`}
  </div>`;
}
