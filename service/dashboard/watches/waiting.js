// The turnovers that wait for a person. Every view shows how many there are.

import { html } from "../core/html.js";
import { useTool } from "../core/queries.js";

export const useWatches = () => useTool(["watches"], "list_watches", { limit: 50 });
export const needsSomeone = ({ state }) => ["review", "held", "failed"].includes(state);

export function WaitingCount() {
  const count = useWatches().data?.watches.flatMap((watch) => watch.turnovers).filter(needsSomeone).length;
  return count > 0 && html` <b class="review" title="Turnovers that were not delivered">${count}</b>`;
}
