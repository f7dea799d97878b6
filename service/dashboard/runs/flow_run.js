// What Prefect knows of a job.

import { html, useEffect } from "../core/html.js";
import { useTool } from "../core/queries.js";
import { prose, Section } from "../parts/layout.js";
import { useNow } from "./rows.js";

/** Prefect stores a task run a moment after it ends, and tells nobody. */
const SETTLED_MS = 4000;

/** The counts are from `work`, because one of Prefect's task runs may stand for many sounds. */
export function FlowRun({ job, work, status }) {
  const { data, reload } = useTool([], "list_runs", { job_ids: [job.job_id] });
  const now = useNow(job.state === "running" ? Infinity : Date.parse(job.updated) + SETTLED_MS);
  useEffect(() => void (data && reload()), [Math.floor(now / 1000)]);
  const run = data?.runs[0];
  if (!run) return null;
  const line = ({ task, seconds }) => html`<tr>
    <td>${task}</td>
    ${[work[task]?.cached || "", work[task]?.computed || "", `${seconds.toFixed(2)} s`].map((cell) => html`<td class="mono right">${cell}</td>`)}
  </tr>`;
  return html`<${Section} title="Flow run: ${run.state}">
    <table>
      <thead><tr><th>Task</th>${["Cached", "Computed", "Time"].map((text) => html`<th class="right">${text}</th>`)}</tr></thead>
      <tbody>${run.tasks.map(line)}</tbody>
    </table>
    <p><a href=${run.url} target="_blank" rel="noreferrer">Logs and graph in Prefect ↗</a></p>
    ${status.prefect.login_file && html`<p class="dim">${prose("`hitpoint dashboard` prints the password that it asks for.")}</p>`}
  <//>`;
}
