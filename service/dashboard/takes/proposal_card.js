// What is proposed for a cue or a sound word, to hear at matched loudness and pick from.

import { attempt } from "../core/actions.js";
import { address, withQuery } from "../core/api.js";
import { when } from "../core/format.js";
import { html } from "../core/html.js";
import { audition, PlayButton } from "../parts/audition.js";
import { Button } from "../parts/controls.js";
import { Badge } from "../parts/layout.js";
import { soundOf } from "./opening.js";

/** A file is matched already. Takes are turned down to the quietest of them. */
function heard({ proposal_id, options }, option) {
  if (option.path) return { url: address("proposals", proposal_id, option.key, "sound"), gainDb: 0 };
  if (!option.take_id) return null;
  const level = option.hit_loudness_lufs;
  const quietest = Math.min(...options.map((other) => other.hit_loudness_lufs ?? Infinity));
  // Its own address, because the same take plays at its full level elsewhere on the page.
  return { url: withQuery(soundOf(option.take_id), { matched: 1 }), gainDb: level === null ? 0 : quietest - level };
}

function Option({ proposal, option, onPick }) {
  const sound = heard(proposal, option);
  const isOriginal = option.key === "original";
  const isPicked = proposal.pick === option.key;
  const mayPick = proposal.status === "pending" || (proposal.word && !isPicked);
  /** Space on any of its buttons plays it, and neither presses the button nor reaches the view's keys. */
  function onKey(event) {
    if (event.key !== " ") return;
    event.preventDefault();
    if (event.type === "keydown" && !event.repeat && sound) attempt(() => audition(sound.url, sound.gainDb));
  }
  return html`<div class="row option" onKeyDown=${onKey} onKeyUp=${onKey}>
    ${sound && html`<${PlayButton} label="Play option ${option.key}" ...${sound} />`}
    <b class="mono">${isOriginal ? "·" : option.key}</b>
    <span class="grow" title=${option.path && JSON.stringify(option.patch)}>${option.label}</span>
    ${isPicked && html`<${Badge} state="accepted">${isOriginal ? "kept" : "picked"}<//>`}
    ${mayPick && html`<${Button} aria-label="Pick ${option.key}" onPress=${() => onPick(proposal, option)}>${isOriginal ? "Keep" : "Pick"}<//>`}
  </div>`;
}

export function ProposalCard({ proposal, onPick, children }) {
  const { cue, word, author, created, reason, options } = proposal;
  return html`<div class="card" data-proposal=${proposal.proposal_id} data-status=${proposal.status}>
    <div class="row">
      <b class="grow">${cue ?? `What does "${word}" mean to you?`}</b>
      <small>${author} · ${when(created)}</small>
    </div>
    ${cue && reason && html`<p class="dim">${reason}</p>`}
    ${options.map((option) => html`<${Option} key=${option.key} proposal=${proposal} option=${option} onPick=${onPick} />`)}
    ${children}
  </div>`;
}
