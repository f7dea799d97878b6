// What was delivered: a render is one delivery, and a show has one for each reel, named by its subfolder.

import { call, jobs, readJson } from "./api.js";
import { route, when } from "./dom.js";

const named = new Map();

async function reelsOf(job_id) {
  if (!named.has(job_id)) named.set(job_id, (await readJson(["jobs", job_id, "reels"])).reels);
  return named.get(job_id);
}

export const lastPart = (path) => path.split(/[\\/]/).at(-1);
export const deliveryRoute = (job_id, folder) => route("deliveries", job_id, lastPart(folder));

/** The newest job first. `ids` are the arguments of `findDelivery`. */
export async function listDeliveries() {
  const items = await Promise.all(jobs().filter((job) => job.state === "complete").map(async ({ job_id, tool, label, created, author }) => {
    const detail = `${when(created)} · ${author}`;
    if (tool === "render_cue_sheet") return { ids: [job_id], title: label, detail };
    return tool === "render_show" ? (await reelsOf(job_id)).map((reel) => ({ ids: [job_id, reel], title: reel, detail: `${label} · ${detail}` })) : [];
  }));
  return items.flat();
}

/** A delivery's link, the `base` of its files' addresses, and its `peaks`. Only a show heeds `folder`. */
export async function findDelivery(job_id, folder) {
  const isRender = jobs().some((job) => job.job_id === job_id && job.tool === "render_cue_sheet");
  const [first] = isRender ? [] : await reelsOf(job_id);
  const reel = first && (folder ?? first), peaks = (range) => call("get_waveform", { job_id, reel, ...range });
  if (!reel) return { href: route("deliveries", job_id), base: ["jobs", job_id], peaks };
  return { href: route("deliveries", job_id, reel), base: ["jobs", job_id, "reels", reel], peaks };
}
