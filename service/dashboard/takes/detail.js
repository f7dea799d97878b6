// The open take: what it is, where it came from, and the words that change it.

import { html, useState } from "../core/html.js";
import { useTool } from "../core/queries.js";
import { PlayButton } from "../parts/audition.js";
import { Button } from "../parts/controls.js";
import { Empty, Missing, prose } from "../parts/layout.js";
import { make } from "./actions.js";
import { Lineage } from "./lineage.js";
import { Star } from "./list.js";
import { Measures } from "./measures.js";
import { soundOf } from "./opening.js";

const AMOUNTS = ["subtle", "normal", "a_lot"];
const spaced = (word) => word.replaceAll("_", " ");
const sharing = (hiddenBy) => prose(hiddenBy ? `Agents cannot see it as "open": \`${hiddenBy}\` is off.` : 'Agents know it as "open".');

function Head({ take, hiddenBy }) {
  if (!take) return html`<section class="take-head" />`;
  const about = [take.source, take.direction ?? take.style ?? take.family].join(" · ");
  return html`<section class="take-head">
    <div class="row">
      <${PlayButton} class="play large" label="Play the take" url=${soundOf(take.take_id)} />
      <div class="grow">
        <h1>${take.name}</h1>
        <p class="dim about" title=${about}><span class="mono">${take.take_id}</span> · ${about}</p>
      </div>
      <small class="sharing">${sharing(hiddenBy)}</small>
      <${Star} take=${take} />
    </div>
  </section>`;
}

function Take({ opening: { takeId: take_id, hiddenBy, open } }) {
  const { data: line, error } = useTool(["takes"], "get_lineage", { take_id });
  // A take never changes, so its measures are read once.
  const { data: take, error: unmeasured } = useTool([], "get_take", { take_id, metrics: true });
  if (!line && error) return html`<${Missing} error=${error} />`;
  return html`<${Head} take=${line?.take} hiddenBy=${hiddenBy} />
    ${!take && unmeasured ? html`<section><${Missing} error=${unmeasured} /></section>` : html`<${Measures} take=${take} />`}
    ${line && html`<${Lineage} line=${line} layers=${take?.layers} onOpen=${open} />`}`;
}

function Words({ opening, children }) {
  const { data } = useTool([], "list_styles");
  const [amount, setAmount] = useState("normal");
  const { takeId: take_id } = opening;
  const adjust = (word) => make(opening, "adjust_take", { take_id, moves: [word], amount });
  const button = ([word, title]) => html`<${Button} key=${take_id + word} title=${title} onPress=${() => adjust(word)}>${spaced(word)}<//>`;
  const onChange = ({ target }) => (setAmount(target.value), target.blur());
  return html`<section class="adjusting">
    <div class="row wrap">
      <h2>Make it</h2>
      <select aria-label="Amount" value=${amount} onChange=${onChange}>
        ${AMOUNTS.map((value) => html`<option value=${value}>${spaced(value)}</option>`)}
      </select>
      <span class="spacer" />
      ${children}
    </div>
    <div class="sound-words">${Object.entries(data?.moves ?? {}).map(button)}</div>
  </section>`;
}

/** The children stand above the words. */
export function Detail({ opening, children }) {
  const { takeId, hiddenBy, error } = opening;
  if (takeId === undefined) return html`<${Missing} error=${error} />`;
  if (takeId === null) {
    const agents = hiddenBy ? `Agents will not see it, because \`${hiddenBy}\` is off.` : 'Agents then know it as "open".';
    return html`<${Empty} title="No take is open" text="Choose one to see it. ${agents}"><div class="row wrap">${children}</div><//>`;
  }
  return html`<${Take} key=${takeId} opening=${opening} /><${Words} opening=${opening}>${children}<//>`;
}
