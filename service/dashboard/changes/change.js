// One picture change: the two cuts, each cue's move and present state, and the cues that need a decision.

import { call } from "../core/api.js";
import { warningOf } from "../core/causes.js";
import { signed } from "../core/format.js";
import { html, useMemo } from "../core/html.js";
import { useKeys } from "../core/keys.js";
import { useQuery, useTool } from "../core/queries.js";
import { route } from "../core/route.js";
import { Button } from "../parts/controls.js";
import { Badge, Empty, Facts, Missing, prose } from "../parts/layout.js";
import { Table } from "../parts/table.js";
import { UndoRedo, useReel } from "../reels/reel.js";
import { clockOf } from "../reels/settling.js";
import { ByEye, shownPlaces } from "./by_eye.js";
import { ContactSheets } from "./contact_sheets.js";
import { Decision, useDecisions } from "./decisions.js";
import { Keep } from "./keep.js";
import { Moves } from "./moves.js";
import { rowsOf } from "./rows.js";

/** What never changes. `number` counts the reels of a `show` from 1, and a reel that is gone has no change to open. */
async function read(job_id, asked) {
  const job = await call("get_job", { job_id });
  const made = job.result?.conform ?? job.result; // A turnover holds its conform.
  const show = made?.type === "conform_show" ? made.reels : null;
  if (!show && made?.type !== "conform") throw new Error("That job is not a finished conform.");
  const number = !show ? 1 : show[asked - 1]?.new_cut ? Number(asked) : show.findIndex((one) => one.new_cut) + 1;
  const result = show ? show[number - 1] : made;
  const [old, now, movies] = await Promise.all([
    result.old_cut && call("get_cut", { cut_id: result.old_cut.cut_id }),
    call("get_cut", { cut_id: result.new_cut.cut_id }),
    call("get_change_movies", { job_id, number }),
  ]);
  return {
    job_id,
    number,
    result,
    movies,
    show: show?.length === 1 ? null : show?.map(({ name, new_cut }) => ({ name, isGone: !new_cut })),
    cuts: [old ?? { ...now, name: "(a new reel)", shots: [] }, now],
  };
}

function ShowReels({ change: { job_id, number, show } }) {
  const link = ({ name, isGone }, index) => isGone
    ? html`<span class="dim">${name} is gone</span>`
    : html`<a href=${route("changes", job_id, index + 1)} class=${index + 1 === number ? "button primary" : "button"}
        aria-current=${index + 1 === number ? "page" : undefined}>${name}</a>`;
  return html`<nav class="bar" aria-label="The show's reels">${show.map(link)}</nav>`;
}

function Head({ change: { result, isLive }, of, rows }) {
  const { reel } = of;
  const count = (state) => rows.filter((row) => row.state === state).length;
  const open = (state, colour) => html`<span class=${count(state) ? colour : ""}>${count(state)}</span>`;
  const facts = {
    "To review": open("review", "review"),
    Removed: open("removed", "failed"),
    Moved: count("moved"),
    Unchanged: count("unchanged"),
  };
  return html`<header>
    <div>
      <h1>${result.old_cut?.name ?? "A new reel"} → ${result.new_cut.name}</h1>
      ${reel ? html`<a href=${route("reels", reel.reel)}>${reel.reel}, version ${reel.version}</a>` : result.sheet.name}
    </div>
    <${Facts} of=${facts} />
    ${reel && html`<div class="row">
      <${UndoRedo} of=${of} />
      <${Button} onPress=${() => of.render()} disabled=${!isLive}>Render<//>
    </div>`}
  </header>`;
}

/** Why a change can only be read. */
function Superseded({ change: { undone, later }, reel }) {
  const link = later?.job_id && route("changes", later.job_id, ...(later.number ? [later.number] : []));
  const fits = reel.cut ? `${reel.reel} fits ${reel.cut.name} now` : `${reel.reel} has no cut now`;
  const canRedo = undone && !later && reel.next_redo?.startsWith("Conform");
  return html`<span class="grow" role="note">
      ${undone && html`<b>This conform was undone. </b>`}${fits}, and the list shows its cues as they are.${canRedo && " Redo brings the conform back."}
    </span>
    ${later && html`<a href=${link || route("reels", reel.reel)}>Later change: ${later.label}</a>`}`;
}

function Cues({ change: { result, isLive }, reel, rows, chosen, choose }) {
  const clock = clockOf(result.sheet);
  const place = (frame, by = clock) => (frame === null ? "–" : by.label(frame));
  // The conform's own count leaves out a move of the whole reel to another hour.
  const shift = ({ from, to, landed, shift_frames }) =>
    from !== null && to !== null && signed(shift_frames === null ? to - from : shift_frames + to - landed);
  const columns = [
    ["Status", (row) => html`<${Badge} state=${row.state} />`],
    ["Cue", (row) => row.id, "mono short"],
    ["Name", (row) => row.name, "short"],
    ["Old", (row) => row.old_timecode ?? "–", "mono"],
    ["New", (row) => place(row.to), "mono"],
    ["Frames", shift, "mono right"],
    ...(reel && !isLive ? [["Now", (row) => place(row.now, clockOf(reel.sheet)), "mono"]] : []),
    ["Why", (row) => html`<span class="dim" title=${row.reason}>${row.reason}</span>`, "wide"],
  ];
  useKeys({}, { "↑ ↓": "cue" });
  return html`<${Table} label="Cues" columns=${columns} rows=${rows} id=${(row) => row.id} chosen=${chosen.id} onChoose=${choose} />`;
}

function Review({ change, of, status }) {
  const { reel } = of;
  const { result, isLive, movies } = change;
  const rows = useMemo(() => rowsOf(change, reel, status), [change, reel]);
  const { chosen, choose, decide } = useDecisions(change, of, rows, status);
  const hasMovies = chosen && [movies.old, movies.new].some((movie) => movie?.state === "here");
  const places = hasMovies ? shownPlaces(chosen, change) : [];
  const notices = (isDoubt) => result.warnings
    .filter(({ text }) => (text === result.doubt) === isDoubt)
    .map((warning) => html`<p class="notice">${prose(warningOf(warning))}</p>`);

  return html`<div class=${hasMovies ? "work has-movies" : "work"}>
    ${change.show && html`<${ShowReels} change=${change} />`}
    <${Head} change=${change} of=${of} rows=${rows} />
    <div class="notices">${notices(true)}${notices(false)}</div>
    <${Moves} change=${change} rows=${rows} chosen=${chosen} onChoose=${choose} />
    <div class="bar decision">
      ${!reel && html`<${Keep} change=${change} />`}
      ${reel && !isLive && html`<${Superseded} change=${change} reel=${reel} />`}
      ${isLive && chosen && html`<b class="mono">${chosen.id}</b>
        <span class="grow why" title=${chosen.reason}>${chosen.reason}</span>
        <${Decision} change=${change} sheet=${reel.sheet} row=${chosen} decide=${decide} offered=${places} />`}
      <${ContactSheets} change=${change} />
    </div>
    ${hasMovies && html`<${ByEye} change=${change} reel=${reel} row=${chosen} places=${places} decide=${decide} />`}
    ${chosen
      ? html`<${Cues} change=${change} reel=${reel} rows=${rows} chosen=${chosen} choose=${choose} />`
      : html`<${Empty} title="No cues" />`}
  </div>`;
}

export function Change({ job_id, asked, status }) {
  const fixed = useQuery([], () => read(job_id, asked), [job_id, asked]);
  const standing = useTool(["reels", "jobs"], "get_change", fixed.data ? { job_id, number: fixed.data.number } : null);
  const of = useReel(standing.data?.reel ?? null);
  const fits = Boolean(of.reel) && of.reel.cut?.cut_id === fixed.data?.result.new_cut.cut_id;
  const change = useMemo(() => {
    const { undone, later } = standing.data ?? {};
    return { ...fixed.data, undone, later, isLive: fits && !undone && !later };
  }, [fixed.data, standing.data, fits]);
  if (!standing.data || of.reel === undefined) {
    return html`<div class="work"><${Missing} error=${fixed.error ?? standing.error ?? of.error} /></div>`;
  }
  return html`<${Review} change=${change} of=${of} status=${status} />`;
}
