// A delivery's files: each as a download, and all as one zip.

import { say } from "../core/actions.js";
import { readJson, withQuery } from "../core/api.js";
import { plural, size } from "../core/format.js";
import { html, useState } from "../core/html.js";
import { useQuery } from "../core/queries.js";
import { Button, Dialog, LiveField } from "../parts/controls.js";
import { deliveryAddress } from "./delivered.js";

const REPORTS = { report_csv: "Report CSV", report_json: "JSON", change_list: "Change list", fold_down: "Fold-down" };
const SIGNATURE = ".provenance.json";

/** By name. A file that is missing or changed has no `url`. `at(path)` finds one by a path in the render's result. */
export function filesOf(delivery, writtenTo) {
  const files = new Map(delivery.files.map(({ name, bytes }, index) => {
    return [name, { name, bytes, url: bytes === null ? null : deliveryAddress(delivery, "written", index + 1) }];
  }));
  const at = (path) => files.get(path?.slice(writtenTo.length).replaceAll("\\", "/").replace(/^\//, ""));
  return Object.assign(files, { at });
}

export function Download({ file, children, ...more }) {
  if (!file) return null;
  return file.url
    ? html`<a href=${file.url} download title="${file.name}, ${size(file.bytes)}" ...${more}>${children}</a>`
    : html`<s class="dim" title="${file.name} was moved, deleted or changed.">${children}</s>`;
}

function AllFiles({ files, onClose }) {
  const [search, setSearch] = useState("");
  const depth = (file) => file.name.split("/").length;
  const rows = [...files.values()]
    .filter(({ name }) => !(name.endsWith(SIGNATURE) && files.has(name.slice(0, -SIGNATURE.length))))
    .filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()))
    .sort((a, b) => depth(a) - depth(b) || a.name.localeCompare(b.name, "en", { numeric: true }));
  const line = (file) => html`<li key=${file.name}>
    <${Download} file=${file}>${file.name}<//>
    <small><${Download} file=${files.get(file.name + SIGNATURE)} aria-label=${file.name + SIGNATURE}>provenance<//></small>
    <small class=${file.url ? "" : "failed"}>${file.url ? size(file.bytes) : "missing"}</small>
  </li>`;
  return html`<${Dialog} title="The delivery's files" onClose=${onClose} class="delivered-files">
    <${LiveField} label="Filter" placeholder="Filter" value=${search} onText=${setSearch} autofocus />
    <ol>${rows.map(line)}</ol>
  <//>`;
}

export function FileBar({ delivery, result, files }) {
  const [isListing, setListing] = useState(false);
  const { data: handoffs } = useQuery([], () => readJson(["handoffs"]), null);
  const links = [
    [`Track ${result.track.format}`, result.track.path],
    ...Object.entries({ ...REPORTS, ...handoffs }).map(([key, label]) => [label, result.files[key]]),
    ...Object.entries(result.files.group_stems ?? {}).map(([group, path]) => [`${group} stem`, path]),
  ];
  const left = [...files.values()].filter((file) => file.url);
  const isWhole = left.length === files.size;
  const zip = deliveryAddress(delivery, "zip");
  async function copyPath() {
    await navigator.clipboard.writeText(delivery.folder);
    say(`Copied: ${delivery.folder}`);
  }
  return html`<div class="bar files">
    <div class="links">${links.map(([label, path]) => html`<${Download} file=${files.at(path)}>${label}<//>`)}</div>
    <div class="row">
      <${Button} onPress=${copyPath} title=${delivery.folder}>Copy the folder's path<//>
      <${Button} onPress=${() => setListing(true)}>All files…<//>
      <a class="button primary" href=${isWhole ? zip : withQuery(zip, { only: "left" })} download title=${plural(left.length, "file")}>
        ${isWhole ? "Download all" : "Download what is left"} · ${size(left.reduce((sum, file) => sum + file.bytes, 0))}
      </a>
    </div>
    ${isListing && html`<${AllFiles} files=${files} onClose=${() => setListing(false)} />`}
  </div>`;
}
