// The list of reels, with those that have cues to review first.

import { plural } from "../core/format.js";
import { html, useEffect } from "../core/html.js";
import { useTool } from "../core/queries.js";
import { go, route } from "../core/route.js";
import { Shelf } from "../parts/layout.js";

/** The rows of `list_reels`. With no reel `asked` for, the page goes to the first, and then stays with it. */
export function useReels(view, asked) {
  const { data, error } = useTool(["reels"], "list_reels");
  const rows = data?.reels.toSorted((a, b) => Boolean(b.to_review) - Boolean(a.to_review));
  const first = rows?.[0]?.reel;
  useEffect(() => void (!asked && first && go(route(view, first), { replace: true })), [asked, first]);
  return { rows, error };
}

export function ReelShelf({ view, rows, current, children }) {
  const items = rows.map((row) => ({
    href: route(view, row.reel),
    title: row.reel,
    detail: row.to_review
      ? html`v${row.version} · <span class="review">${row.to_review} to review</span>`
      : `v${row.version} · ${plural(row.cue_count, "cue")}`,
  }));
  return html`<${Shelf} label="Reels" items=${items} current=${route(view, current ?? "")}>${children}<//>`;
}
