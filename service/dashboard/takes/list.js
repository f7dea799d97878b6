// The takes that match a search, and the field that makes a new one.

import { call } from "../core/api.js";
import { measure, when } from "../core/format.js";
import { html, useLayoutEffect, useMemo, useRef, useState } from "../core/html.js";
import { useKeys } from "../core/keys.js";
import { useQuery } from "../core/queries.js";
import { audition, PlayButton } from "../parts/audition.js";
import { Button, LiveField } from "../parts/controls.js";
import { Empty, Missing } from "../parts/layout.js";
import { Table } from "../parts/table.js";
import { make, toggleFavourite } from "./actions.js";
import { Name, partsAmong } from "./names.js";
import { soundOf } from "./opening.js";

const PAGE = 100;

export const Star = ({ take, ...more }) => html`<${Button} class="star" aria-label="Favourite ${take.name}"
  aria-pressed=${take.favorite} onPress=${(event) => (event.stopPropagation(), toggleFavourite(take.take_id))} ...${more}>
  ${take.favorite ? "★" : "☆"}
<//>`;

/** All the rows are read as one, however many are shown. The last search's rows stay until the next one's are in. */
function useFound(search, favorite) {
  const limit = useRef(PAGE);
  async function load() {
    const found = await call("browse_takes", { search, favorite: favorite || null, limit: limit.current });
    return { ...found, isFiltered: Boolean(search || favorite) };
  }
  const { data, error, reload } = useQuery(["takes"], load, "takes");
  useLayoutEffect(() => {
    limit.current = PAGE;
    reload();
  }, [search, favorite]);
  return { found: data, error, showMore: () => ((limit.current += PAGE), reload()) };
}

/** The name with the words that made the take. A given name lacks them, and Hitpoint's own has only what "warm" was read as. */
function titleOf({ name, made_with }) {
  if (!made_with) return name;
  const ending = ` · ${made_with.split(": ").at(-1)}`;
  if (name.endsWith(ending)) return `${name.slice(0, -ending.length)} · ${made_with}`;
  return name.includes(" · ") ? name : `${name} · ${made_with}`;
}

function Rows({ takes, opening }) {
  const parts = useMemo(() => partsAmong(takes.map(titleOf)), [takes]);
  const columns = [
    ["", (take) => html`<${PlayButton} label="Play ${take.name}" url=${soundOf(take.take_id)} tabindex="-1" />`],
    ["Name", (take) => html`<${Name} parts=${parts(titleOf(take))} />`, "wide"],
    ["Kind", (take) => [take.kind, take.pitch].filter(Boolean).join(" "), "short"],
    ["Length", (take) => measure(take.duration_s, "s"), "mono right"],
    ["By", (take) => take.author, "short author"],
    ["Made", (take) => when(take.created), "mono"],
    ["", (take) => html`<${Star} take=${take} tabindex="-1" />`],
  ];
  return html`<${Table} label="Takes" columns=${columns} rows=${takes} id=${(take) => take.take_id} chosen=${opening.takeId}
    onChoose=${(take) => opening.open(take.take_id)} onOpen=${(take) => audition(soundOf(take.take_id))} />`;
}

const NoTakes = ({ isFiltered }) => isFiltered
  ? html`<${Empty} title="No take matches" text=${'Try fewer words. `-word` leaves matches out, and `"two words"` finds a phrase.'} />`
  : html`<${Empty} title="No takes yet" text=${'Describe a sound below, or run `hitpoint generate "an anvil"`.'} />`;

function NewSound({ opening }) {
  const [direction, setDirection] = useState("");
  const bar = useRef();
  function generate() {
    if (!direction.trim()) throw new Error("Describe the sound first, in plain words.");
    return make(opening, "generate_impact", { direction });
  }
  // Enter presses the button, so that the two cannot start a job each.
  return html`<div class="bar last" ref=${bar}>
    <${LiveField} class="grow" label="A new sound" placeholder="Describe a new sound: a heavy steel door slams"
      value=${direction} onText=${setDirection} onEnter=${() => bar.current.querySelector("button").click()} />
    <${Button} onPress=${generate}>Generate<//>
  </div>`;
}

export function TakeList({ opening }) {
  const [search, setSearch] = useState("");
  const [favorite, setFavorite] = useState(false);
  const { found, error, showMore } = useFound(search, favorite);
  const bar = useRef();
  useKeys({ "/": () => bar.current.querySelector("input").focus() }, { "↑ ↓": "take", "/": "search" });
  const rows = found?.total ? html`<${Rows} takes=${found.takes} opening=${opening} />` : found && html`<${NoTakes} isFiltered=${found.isFiltered} />`;
  return html`<div class="work">
    <div class="bar" ref=${bar}>
      <${LiveField} class="grow" type="search" label="Search takes" maxlength="200"
        placeholder=${'Search names, cues, sound words or "a phrase"'} value=${search} onText=${setSearch} />
      <${Button} aria-pressed=${favorite} onPress=${() => setFavorite(!favorite)} repeats>★ Favourites<//>
    </div>
    ${rows ?? html`<${Missing} error=${error} />`}
    ${found?.takes.length < found?.total && html`<${Button} onPress=${showMore}>Show more<//>`}
    <${NewSound} opening=${opening} />
  </div>`;
}
