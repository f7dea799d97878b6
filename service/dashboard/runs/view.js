// Every job, live. The chosen one is in the address, so no other job can take its place.

import { call } from "../core/api.js";
import { html, useLayoutEffect } from "../core/html.js";
import { listOlder, oldestListed, useJobs } from "../core/jobs.js";
import { useKeys } from "../core/keys.js";
import { go, route } from "../core/route.js";
import { useStore } from "../core/store.js";
import { Button } from "../parts/controls.js";
import { Empty, Missing } from "../parts/layout.js";
import { Table } from "../parts/table.js";
import { Inspector } from "./inspector.js";
import { resultLink } from "./outcome.js";
import { COLUMNS } from "./rows.js";

const choose = (job) => go(route("runs", job.job_id), { replace: true });

async function open({ job_id }) {
  const link = resultLink(await call("get_job", { job_id }));
  if (link) go(link[1]);
}

export default function Runs({ path: [chosen], status }) {
  const jobs = useJobs();
  const hasOlder = useStore(oldestListed) !== null;
  useLayoutEffect(() => void (!chosen && jobs?.length && choose(jobs[0])), [chosen, jobs]);
  useKeys({}, { "↑ ↓": "job", Enter: "open its result" });
  if (!jobs) return html`<${Missing} />`;
  if (!jobs.length) {
    return html`<${Empty} title="Nothing has run yet"
      text="Try \`hitpoint render examples/trailer.yaml\`. Its job shows here at once, as do those of your agents." />`;
  }
  return html`<div class="work">
      <${Table} label="Jobs" columns=${COLUMNS} rows=${jobs} id=${(job) => job.job_id} chosen=${chosen} onChoose=${choose} onOpen=${open} />
      ${hasOlder && html`<${Button} onPress=${listOlder}>Show older jobs<//>`}
    </div>
    <aside class="inspector">${chosen && html`<${Inspector} key=${chosen} jobId=${chosen} status=${status} />`}</aside>`;
}
