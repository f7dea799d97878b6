// What renders and shows have delivered. A show has a delivery for each reel, named by its folder.

import { call } from "../core/api.js";
import { when } from "../core/format.js";
import { html, useEffect, useState } from "../core/html.js";
import { useQuery } from "../core/queries.js";
import { go } from "../core/route.js";
import { Button } from "../parts/controls.js";
import { Empty, Missing, Shelf } from "../parts/layout.js";
import { deliveryRoute, useDelivery, useFreshOnReturn } from "./delivered.js";
import { Delivery } from "./delivery.js";

const PAGE = 50;

/** The newest deliveries, and the action that lists more of them. */
function useDeliveries() {
  const [pages] = useState({ wanted: 1 });
  async function load() {
    const found = new Map();
    let total = Infinity;
    for (let offset = 0; offset < Math.min(total, pages.wanted * PAGE); offset += PAGE) {
      const page = await call("list_deliveries", { limit: PAGE, offset });
      for (const row of page.deliveries) found.set(deliveryRoute(row), row);
      total = page.total;
    }
    return { rows: [...found.values()], total };
  }
  const { data, error, reload } = useQuery(["deliveries"], load, null);
  useFreshOnReturn(reload);
  return { ...data, error, showMore: () => (pages.wanted++, reload()) };
}

function shelfItem(row) {
  const note = row.is_gone ? html`<span class="failed">Gone</span>` : row.to_review > 0 && html`<span class="review">${row.to_review} to review</span>`;
  const about = [row.show, when(row.created), row.author].filter(Boolean).join(" · ");
  return { href: deliveryRoute(row), title: row.subfolder ?? row.name, detail: [note, note && " · ", about] };
}

function Gone({ delivery }) {
  return html`<${Empty} title="This delivery is gone"
    text="Its folder was moved or deleted, or now holds another job's files. Put it back, or render again.">
    <p class="mono">${delivery.folder}</p>
  <//>`;
}

export default function Deliveries({ path: [jobId, subfolder] }) {
  const { rows, total, error: listError, showMore } = useDeliveries();
  const { delivery, result, error } = useDelivery(jobId, subfolder);
  const newest = rows?.[0] && deliveryRoute(rows[0]);
  useEffect(() => void (!jobId && newest && go(newest, { replace: true })), [jobId, newest]);

  if (!jobId && !rows) return html`<${Missing} error=${listError} />`;
  if (!jobId && !newest) {
    return html`<${Empty} title="No deliveries yet"
      text="Render a sheet with \`hitpoint render SHEET\`, or a reel under Reels. You can then hear it here." />`;
  }
  const current = delivery && deliveryRoute(delivery);
  const isListed = !delivery || rows?.some((row) => deliveryRoute(row) === current);
  const shelved = (rows ?? []).map((row) => (deliveryRoute(row) === current ? delivery : row));
  const shown = delivery?.is_gone
    ? html`<${Gone} delivery=${delivery} />`
    : result ? html`<${Delivery} key=${current} delivery=${delivery} result=${result} />` : html`<${Missing} error=${error} />`;
  return html`<${Shelf} label="Deliveries" items=${(isListed ? shelved : [delivery, ...shelved]).map(shelfItem)} current=${current}>
      ${rows?.length < total && html`<${Button} onPress=${showMore}>Show more<//>`}
    <//>
    <div class="work">${shown}</div>`;
}
