// Making and marking takes.

import { inTurn, say } from "../core/actions.js";
import { call } from "../core/api.js";
import { warningOf } from "../core/causes.js";
import { finish } from "../core/jobs.js";
import { audition } from "../parts/audition.js";
import { soundOf } from "./opening.js";

/** The mark is read in its turn, so that two quick presses leave it as it was. */
export const toggleFavourite = (take_id) => inTurn(async () => {
  const { favorite } = await call("get_take", { take_id });
  await call("mark_take", { take_id, favorite: !favorite });
});

/** Runs a job that makes a take. The take is opened and played, unless the user has chosen something else meanwhile. */
export async function make(opening, tool, given) {
  const hasStayed = opening.stays();
  say("Making the sound…");
  const { result } = await finish(await inTurn(() => call(tool, given)));
  const take = result.take ?? result.variations[0];
  if (result.proposal_id) return say("That word has two readings. Hear both under Takes, and pick the one that you mean.");
  if (!hasStayed()) return say(`Made: ${take.name}`);
  say(result.summary ?? [`Made: ${take.name}.`, ...(result.warnings ?? []).map(warningOf)].join(" "));
  await Promise.all([opening.open(take.take_id), audition(soundOf(take.take_id))]);
}
