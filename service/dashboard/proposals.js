// What is proposed for a cue or a sound word, to hear at matched loudness and pick from.

import { address } from "./api.js";
import { playButton } from "./audition.js";
import { badge, button, h, when } from "./dom.js";

export function proposalCard(proposal, pick) {
  const { proposal_id, options } = proposal;
  const quietest = Math.min(...options.map((option) => option.hit_loudness_lufs ?? 0));

  function line(option) {
    // A file is matched already. Takes are turned down to the quietest of them.
    const [url, gainDb] = option.path
      ? [address("proposals", proposal_id, option.key, "sound"), 0]
      : [option.take_id && address("takes", option.take_id, "sound"), quietest - (option.hit_loudness_lufs ?? quietest)];
    const picked = proposal.pick === option.key, isOriginal = option.key === "original";
    return h(".row", url && playButton(`Play option ${option.key}`, url, gainDb), h("b.mono", isOriginal ? "·" : option.key),
      h("span.grow", { title: JSON.stringify(option.patch) }, option.label), picked && badge("accepted", "picked"),
      !proposal.pick && button(isOriginal ? "Keep" : "Pick", () => pick(proposal, option), {
        "aria-label": `Pick ${option.key}`, "data-name": proposal_id + option.key,
      }));
  }

  return h(".card",
    h(".row", h("b.grow", proposal.cue ?? `What does "${proposal.word}" mean to you?`), h("small", `${proposal.author} · ${when(proposal.created)}`)),
    proposal.reason && h("p.dim", proposal.reason), options.map(line));
}
