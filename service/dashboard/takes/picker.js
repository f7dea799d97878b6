// A dialog that finds a take, or one of the user's samples.

import { address } from "../core/api.js";
import { explain } from "../core/causes.js";
import { measure } from "../core/format.js";
import { html, useEffect, useState } from "../core/html.js";
import { useTool } from "../core/queries.js";
import { PlayButton, silence } from "../parts/audition.js";
import { Button, Dialog, LiveField } from "../parts/controls.js";
import { prose } from "../parts/layout.js";
import { Name, partsAmong } from "./names.js";

const MOST = 50;

const SHELVES = {
  takes: {
    title: "Takes",
    scope: "all",
    none: "No take matches. Make one under Takes.",
    item: (take) => ({ id: take.take_id, name: take.name, about: take.kind, seconds: take.duration_s, used: take }),
  },
  samples: {
    title: "Samples",
    scope: "samples",
    none: "No sample matches. `hitpoint samples add FOLDER` adds your own sounds.",
    item: ({ sample_id, name, category, length_s, available }) => ({
      id: sample_id,
      name,
      about: available ? category : "not connected",
      seconds: length_s,
      used: available && { sample_id, name },
    }),
  },
};

function Found({ shelf, search, onUse }) {
  const { scope, none, item } = SHELVES[shelf];
  const { data, error } = useTool([shelf], "list_takes", { scope, search, limit: MOST });
  const items = data?.[shelf].map(item) ?? [];
  const parts = partsAmong(items.map(({ name }) => name));
  const line = ({ id, name, about, seconds, used }) => html`<div class="row" key=${id} title=${id}>
    <${PlayButton} label="Play ${name}" url=${address(shelf, id, "sound")} disabled=${!used} />
    <span class="grow"><${Name} parts=${parts(name)} /></span>
    <small>${about} · ${measure(seconds, "s")}</small>
    <${Button} onPress=${() => onUse(used)} aria-label="Use ${name}" disabled=${!used}>Use<//>
  </div>`;
  return html`<div class="found">
    ${items.map(line)}
    ${error && html`<p class="failed">${explain(error)}</p>`}
    ${data?.total === 0 && html`<p class="dim">${prose(none)}</p>`}
    ${data?.total > MOST && html`<p class="dim">These are ${MOST} of ${data.total}. Search to find the others.</p>`}
  </div>`;
}

/** `onUse` gets a take's row. With `samples` those are offered too, and it may get `{sample_id, name}`. */
export function TakePicker({ title, samples = false, onUse, onClose }) {
  const [search, setSearch] = useState("");
  const [shelf, setShelf] = useState("takes");
  useEffect(() => silence, []);
  const tab = ([name, { title }]) =>
    html`<${Button} aria-pressed=${name === shelf} onPress=${() => setShelf(name)}>${title}<//>`;
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <div class="row">
      <${LiveField} class="grow" type="search" label="Search ${shelf}" placeholder="Search ${shelf}" maxlength="200" autofocus
        value=${search} onText=${setSearch} />
      ${samples && html`<div class="joined">${Object.entries(SHELVES).map(tab)}</div>`}
    </div>
    <${Found} shelf=${shelf} search=${search} onUse=${onUse} />
  <//>`;
}
