// A delivery as the service knows it now, and the addresses of its files.

import { address, call, readJson } from "../core/api.js";
import { useEffect } from "../core/html.js";
import { useQuery, useTool } from "../core/queries.js";
import { route } from "../core/route.js";

export const deliveryRoute = ({ job_id, subfolder }) => route("deliveries", job_id, ...(subfolder ? [subfolder] : []));
const partsOf = ({ job_id, subfolder }) => ["jobs", job_id, ...(subfolder ? ["reels", subfolder] : [])];
export const deliveryAddress = (delivery, ...more) => address(...partsOf(delivery), ...more);

/** The service is not told when a folder is moved, but whoever moves one has left the page to do it. */
export function useFreshOnReturn(reload) {
  useEffect(() => {
    addEventListener("focus", reload);
    return () => removeEventListener("focus", reload);
  });
}

/** A result with no `review` key leaves that to its reel. */
async function readResult(delivery) {
  const result = await readJson([...partsOf(delivery), "files", "manifest"]);
  if (result.reel && result.cues.some((cue) => cue.review === undefined)) {
    const { to_review } = await call("get_reel", { reel: result.reel, version: result.version });
    for (const cue of result.cues) cue.doubted = to_review.includes(cue.id);
  }
  return { ...result, ledger: null };
}

/** `delivery` is the result of `get_delivery`, and `result` is what the render wrote of itself, which never changes. */
export function useDelivery(job_id, subfolder) {
  const { data: delivery, error, reload } = useTool(["deliveries", "jobs"], "get_delivery", job_id ? { job_id, subfolder } : null);
  useFreshOnReturn(reload);
  const present = delivery && !delivery.is_gone ? deliveryRoute(delivery) : null;
  const result = useQuery([], () => present && readResult(delivery), present);
  return { delivery, result: result.data, error: error ?? result.error };
}
