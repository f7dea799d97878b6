// A reel's proposals: those that wait, and the latest that were settled.

import { say } from "../core/actions.js";
import { html } from "../core/html.js";
import { useTool } from "../core/queries.js";
import { Section } from "../parts/layout.js";
import { ProposalCard } from "./proposal_card.js";

const MOST_SETTLED = 2;

/** `of` is the result of `useReel`. */
export function ReelProposals({ of: { reel, step } }) {
  const { data } = useTool(["reels"], "list_proposals", { reel: reel.reel });
  const all = data?.proposals ?? [];
  const waiting = all.filter((one) => one.status === "pending");
  // They keep their order when one is picked, so that no other card's button comes under the pointer.
  const shown = all.slice(0, waiting.length + MOST_SETTLED).toSorted((a, b) => Date.parse(b.created) - Date.parse(a.created));
  async function pick({ proposal_id, cue }, { key }) {
    await step("apply_pick", () => ({ proposal_id, pick: key }));
    if (key === "original") say(`${cue} is kept as it is.`);
  }
  return shown.length > 0 && html`<${Section} title="Proposals, at matched loudness">
    ${shown.map((one) => html`<${ProposalCard} key=${one.proposal_id} proposal=${one} onPick=${pick} />`)}
  <//>`;
}
