// A dialog that finds a take.

import { address } from "../core/api.js";
import { html, useEffect, useState } from "../core/html.js";
import { useTool } from "../core/queries.js";
import { PlayButton, silence } from "../parts/audition.js";
import { Button, Dialog, LiveField } from "../parts/controls.js";

export function TakePicker({ title, onUse, onClose }) {
  const [search, setSearch] = useState("");
  const { data } = useTool(["takes"], "list_takes", { scope: "all", search, limit: 50 });
  useEffect(() => silence, []);
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <div class="row"><${LiveField} class="grow" type="search" label="Search takes" placeholder="Search takes" autofocus value=${search} onText=${setSearch} /></div>
    <div class="found">${data?.takes.map((take) => html`<div class="row" key=${take.take_id}>
      <${PlayButton} label="Play ${take.name}" url=${address("takes", take.take_id, "sound")} />
      <span class="grow">${take.name}</span>
      <${Button} onPress=${() => onUse(take)} aria-label="Use ${take.name}">Use<//>
    </div>`)}</div>
  <//>`;
}
