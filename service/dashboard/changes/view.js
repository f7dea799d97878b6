// The picture changes, newest first, and the one that is open.

import { when } from "../core/format.js";
import { html, useEffect } from "../core/html.js";
import { useTool } from "../core/queries.js";
import { go, route } from "../core/route.js";
import { Empty, Missing, Shelf } from "../parts/layout.js";
import { Change } from "./change.js";

export default function Changes({ path: [job_id, asked], status }) {
  const { data, error } = useTool(["jobs"], "list_changes");
  const newest = data?.jobs[0]?.job_id;
  useEffect(() => void (!job_id && newest && go(route("changes", newest), { replace: true })), [job_id, newest]);
  if (!data) return html`<${Missing} error=${error} />`;
  if (!job_id && !newest) {
    return html`<${Empty} title="No picture changes yet"
      text="When a new cut arrives, open its reel and press New cut, or run \`hitpoint conform SHEET --old CUT --new CUT\`.">
      <a href=${route("reels")}>To the reels</a>
    <//>`;
  }
  const items = data.jobs.map((job) => ({
    href: route("changes", job.job_id),
    title: job.label,
    detail: `${when(job.created)} · ${job.author}`,
  }));
  return html`<${Shelf} label="Picture changes" items=${items} current=${route("changes", job_id ?? "")} />
    ${job_id && html`<${Change} key=${`${job_id}/${asked}`} job_id=${job_id} asked=${asked} status=${status} />`}`;
}
