// The takes that one was made from, and those that were made from it, each by the words that made it.

import { html } from "../core/html.js";
import { Button } from "../parts/controls.js";

function Kin({ role, take, onOpen }) {
  return html`<${Button} title="${take.name} (${take.take_id})" onPress=${() => onOpen(take.take_id)}>
    ${role}${take.made_with && html` <span class="dim">${take.made_with}</span>`}
  <//>`;
}

/** `line` is the result of `get_lineage`. */
export function Lineage({ line: { ancestors, take, children }, layers, onOpen }) {
  const roleOf = (one) => (one === ancestors.at(-1) ? "Parent" : one.parent ? `Version ${one.version}` : "Original");
  const kin = (role, one) => html`<${Kin} key=${one.take_id} role=${role} take=${one} onOpen=${onOpen} />`;
  const sounding = layers && Object.keys(layers).filter((name) => layers[name].sounding);
  const notes = [sounding && `Layers: ${sounding.join(", ") || "none sound"}`, take.cues.length && `Cues: ${take.cues.join(", ")}`];
  return html`<section class="lineage">
    <div class="row wrap" role="group" aria-label="Lineage">
      ${ancestors.map((one) => kin(roleOf(one), one))}
      <span><b>Version ${take.version}</b> · ${take.made_with ? `made with ${take.made_with}` : "an original"}</span>
      ${children.map((one) => kin("Child", one))}
    </div>
    <p class="dim">${notes.filter(Boolean).join(" · ")}</p>
  </section>`;
}
