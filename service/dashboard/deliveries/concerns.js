// Which of a delivery's cues need a look, and why.

import { warningOf } from "../core/causes.js";
import { signed } from "../core/format.js";

/** `failed`, `review`, or null. */
export function concern(cue) {
  if (cue.placement_check === "failed") return "failed";
  return cue.review || cue.doubted || cue.onset_check.status === "review" ? "review" : null;
}

/** A wrong file comes first, then a doubtful place, a doubtful attack, and a warning. */
function urgency(cue) {
  const troubles = [concern(cue) === "failed", cue.review || cue.doubted, concern(cue), cue.warnings.length, true];
  return troubles.findIndex(Boolean);
}

export const byUrgency = (cues) => cues.toSorted((a, b) => urgency(a) - urgency(b) || a.hit_sample - b.hit_sample);

export function remarks(cue) {
  const { status, reason, measured_offset_ms: offset } = cue.onset_check;
  const attack = offset === null ? "No clear attack near the HIT." : `The attack is ${signed(offset, 1)} ms from the HIT.`;
  const all = [
    cue.doubted && "Its place after the picture change is a guess.",
    ...cue.warnings.filter((warning) => warning.code === "conform_review").map(warningOf),
    status === "review" && (reason ?? attack),
    ...cue.warnings.filter((warning) => warning.code !== "conform_review").map(warningOf),
  ];
  return all.filter(Boolean).join(" ");
}

/** The warnings that no row shows: those about the whole, and about cues that were skipped or are switched off. */
export function otherWarnings({ warnings, cues }) {
  const delivered = new Set(cues.map((cue) => cue.id));
  return warnings
    .filter((warning) => !delivered.has(warning.cue))
    .map((warning) => ({ ...warning, text: warningOf(warning) }));
}
