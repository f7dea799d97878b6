// A dialog that finds a file on the service's machine. A browser never tells a file's path, and a movie is too large to send.

import { call } from "../core/api.js";
import { explain } from "../core/causes.js";
import { size, when } from "../core/format.js";
import { html, useLayoutEffect, useRef, useState } from "../core/html.js";
import { useTool } from "../core/queries.js";
import { Button, Dialog } from "./controls.js";

const NOT_TEXT = "This name is not valid text. Rename it to use it.";

function Entry({ entry, marked, onMark, onOpen }) {
  const line = useRef();
  useLayoutEffect(() => void (marked && line.current.scrollIntoView({ block: "nearest" })), [marked]);
  const actions = entry.path ? { onClick: onMark, onDblClick: onOpen } : {};
  return html`<div ref=${line} role="option" aria-selected=${marked} aria-disabled=${!entry.path} aria-label=${entry.name}
    title=${entry.path ?? NOT_TEXT} class=${entry.is_folder ? "folder" : "file"} ...${actions}>
    <span>${entry.name}</span>
    <small>${entry.path ? entry.bytes != null && size(entry.bytes) : "Rename it to use it"}</small>
    <small>${entry.modified && when(entry.modified)}</small>
  </div>`;
}

/** `kinds` has any of `movie`, `list`, `sound` and `pack`. If `onChoose(path)` fails, the dialog shows why, for as long as it is open. */
export function FileChooser({ title, kinds, onChoose, onClose }) {
  const [asked, setAsked] = useState({ path: null, search: "" });
  const [typed, setTyped] = useState(null);
  const [fault, setFault] = useState(null);
  const { data, error } = useTool([], "list_folder", { kinds, ...asked });
  // The last folder stays in view while the next is read.
  const last = useRef();
  const folder = (last.current = data ?? last.current);
  const underWay = useRef(false);
  const field = useRef();

  const path = typed ?? asked.path ?? folder?.path ?? "";
  const entries = [...(folder?.parent ? [{ name: "..", path: folder.parent, is_folder: true }] : []), ...(folder?.entries ?? [])];
  const mark = (text) => (setTyped(text), setFault(null));
  const enter = (inside) => (setAsked({ path: inside, search: "" }), mark(null));
  useLayoutEffect(() => void (typed === null && document.activeElement === field.current && field.current.select()), [path]);

  async function open(wanted) {
    if (underWay.current || !wanted.trim()) return;
    underWay.current = true;
    try {
      const found = await call("choose_path", { path: wanted, folder: folder?.path });
      await (found.is_folder ? enter(found.path) : onChoose(found.path));
    } catch (thrown) {
      setFault(explain(thrown));
    } finally {
      underWay.current = false;
    }
  }

  /** The arrows put an entry into the path, so that Enter always opens what the path says. */
  function onKeyDown(event) {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.target.closest("button") || !(by || event.key === "Enter")) return;
    event.preventDefault();
    if (!by) return open(field.current.value);
    const usable = entries.filter((entry) => entry.path);
    const index = typed === null ? -1 : usable.findIndex((entry) => entry.path === typed);
    const next = usable[index < 0 ? Number(by > 0 && Boolean(folder?.parent)) : index + by];
    if (next) mark(next.path);
  }

  const trouble = fault ?? (error ? explain(error) : folder?.fault);
  const about = folder?.left_out
    ? `${folder.left_out.toLocaleString("en")} more are not shown. Type a part of the name in Filter.`
    : folder?.entries.length === 0 && `There is no folder or ${kinds.join(" or ")} here${asked.search && " of such a name"}.`;
  return html`<${Dialog} title=${title} onClose=${onClose} class="file-chooser" onKeyDown=${onKeyDown}>
    <div class="row">
      <input ref=${field} class="grow" aria-label="Path" value=${path} autofocus autocomplete="off" spellcheck=${false}
        onInput=${(event) => mark(event.target.value)} />
      <input type="search" aria-label="Filter" placeholder="Filter" value=${asked.search} autocomplete="off" maxlength="200"
        onInput=${(event) => setAsked({ path: asked.path ?? folder?.path, search: event.target.value })} />
    </div>
    <div class="folders">
      <nav aria-label="Places">${folder?.places.map((place) => html`
        <${Button} key=${place.name} title=${place.path} onPress=${() => enter(place.path)} repeats>${place.name}<//>`)}</nav>
      <div role="listbox" aria-label="Files" aria-busy=${!data} tabindex="-1" key=${folder?.path}
        onClick=${() => field.current.focus()}>
        ${entries.map((entry) => html`<${Entry} key=${entry.path} entry=${entry} marked=${entry.path !== null && entry.path === typed}
          onMark=${() => mark(entry.path)} onOpen=${() => open(entry.path)} />`)}
      </div>
    </div>
    <div class="row">
      ${trouble ? html`<p class="grow failed" role="alert">${trouble}</p>` : html`<p class="grow dim">${about}</p>`}
      <${Button} class="primary" disabled=${typed === null} onPress=${() => open(path)}>Open<//>
    </div>
  <//>`;
}
