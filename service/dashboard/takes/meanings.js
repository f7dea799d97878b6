// What the user means by warm, fat and tight: the questions that wait, and the answers, which can be changed.

import { inTurn, say } from "../core/actions.js";
import { call } from "../core/api.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../core/html.js";
import { useTool } from "../core/queries.js";
import { silence } from "../parts/audition.js";
import { Button, Dialog } from "../parts/controls.js";
import { Section } from "../parts/layout.js";
import { ProposalCard } from "./proposal_card.js";

/** The proposals for words: those that wait, and for each word that has a meaning, the latest that was picked. */
export function useMeanings(opening) {
  const { data } = useTool(["reels", "state"], "list_proposals");
  const all = data?.proposals.filter((one) => one.word) ?? [];
  const picked = all.filter((one) => one.status === "picked");
  async function pick({ proposal_id, word }, { key, label, take_id }) {
    await inTurn(() => call("pick_variation", { proposal_id, pick: key }));
    say(take_id ? `"${word}" now means ${label}. You can change that above the sound words.` : `"${word}" will be asked about again.`);
    if (take_id) await opening.open(take_id);
  }
  return {
    waiting: all.filter((one) => one.status === "pending"),
    picked: picked.filter((one) => one === picked.find((other) => other.word === one.word)),
    pick,
  };
}

function Question({ proposal, pick }) {
  const box = useRef();
  useLayoutEffect(() => void box.current.closest("section").scrollIntoView({ block: "nearest" }), []);
  return html`<div ref=${box}><${ProposalCard} proposal=${proposal} onPick=${pick} /></div>`;
}

export const Questions = ({ meanings: { waiting, pick } }) => waiting.length > 0 && html`
  <${Section} class="questions" title="Proposals, at matched loudness">
    <div class="cards">${waiting.map((one) => html`<${Question} key=${one.proposal_id} proposal=${one} pick=${pick} />`)}</div>
  <//>`;

function Change({ proposal, pick, onClose }) {
  useEffect(() => silence, []);
  const onPick = (_, option) => (onClose(), pick(proposal, option));
  return html`<${Dialog} title="Change a word's meaning" onClose=${onClose}>
    <${ProposalCard} proposal=${proposal} onPick=${onPick} />
    <${Button} onPress=${() => onPick(proposal, { key: "original" })}>Ask me again next time<//>
  <//>`;
}

export function Answers({ meanings: { picked, pick } }) {
  const [word, setWord] = useState(null);
  const changing = picked.find((one) => one.word === word);
  const answer = (one) => html`<${Button} key=${one.word} class="meaning" title="Change what it means" onPress=${() => setWord(one.word)}>
    ${one.word} <span class="dim">means ${one.options.find(({ key }) => key === one.pick).label}</span>
  <//>`;
  return html`${picked.toSorted((a, b) => a.word.localeCompare(b.word)).map(answer)}
    ${changing && html`<${Change} proposal=${changing} pick=${pick} onClose=${() => setWord(null)} />`}`;
}
