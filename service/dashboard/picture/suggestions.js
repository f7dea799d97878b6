// What Hitpoint has found in the picture, for the user to look at, and to accept or dismiss.

import { inTurn, say } from "../core/actions.js";
import { call } from "../core/api.js";
import { forPeople } from "../core/causes.js";
import { html, useLayoutEffect, useRef } from "../core/html.js";
import { finish, useJobs } from "../core/jobs.js";
import { useKeys } from "../core/keys.js";
import { useQuery } from "../core/queries.js";
import { Button } from "../parts/controls.js";
import { JobProgress } from "../parts/job_progress.js";
import { framesOf } from "../reels/settling.js";
import { addCue } from "./dropping.js";
import { goTo } from "./playhead.js";

const POINTS = { hits: "hits", cuts: "cuts and fades" };

/** The result of `get_spotting`. It is undefined from a change of picture or clock until it has been read for the new one. */
export function useSpotting({ reel, cut, sheet: { picture, picture_id, timeline } }) {
  const fits = [reel, cut, picture, picture_id, timeline.fps, timeline.start_timecode];
  return useQuery(["reels", "jobs"], () => call("get_spotting", { reel }), fits).data;
}

function Suggestion({ found, clock, isChosen, onLook, onAccept, onDismiss }) {
  const item = useRef();
  useLayoutEffect(() => void (isChosen && item.current.scrollIntoView({ block: "nearest" })), [isChosen]);
  const at = clock.label(found.frame);
  return html`<li ref=${item} aria-current=${isChosen || undefined} data-at=${at}>
    <button type="button" class="look" aria-label="Look at ${at}" onClick=${onLook}>
      <span><span class="mono">${at}</span> <b>${found.title}</b></span>
      <small>${found.evidence.join("; ")}</small>
    </button>
    <${Button} onPress=${onAccept} aria-label="Accept ${at}" title="Accept (A)">✓<//>
    <${Button} onPress=${onDismiss} aria-label="Dismiss ${at}" title="Dismiss (X)">✕<//>
  </li>`;
}

export function Suggestions({ spotting, ...desk }) {
  const { of, status, transport, chosen, choose } = desk;
  const { reel } = of.reel;
  const offered = spotting?.suggestions ?? [];
  const current = offered.find((found) => found.id === chosen);
  const running = useJobs()?.find((job) => job.state === "running" && job.tool === "suggest_cues" && job.label === reel);

  const look = (found) => (choose(found.id), goTo(transport, found.frame, 0));
  function lookAtNext() {
    const next = current ? offered[offered.indexOf(current) + 1] : offered.find((found) => found.frame >= transport.frame);
    if (offered.length) look(next ?? offered[0]);
  }
  const accept = (found) => addCue(desk, `Accept ${found.title}`, (now) =>
    now.sheet.cues.map(framesOf(now, status)).includes(found.frame) ? null : found.cue);
  const dismiss = (found) => inTurn(() => call("dismiss_suggestions", { reel, ids: [found.id] }));
  const bringBack = () => inTurn(() => call("dismiss_suggestions", { reel, ids: spotting.dismissed, dismissed: false }));
  async function find(points) {
    const { result } = await finish(await of.start("suggest_cues", { points }));
    say(forPeople(result.notes.join(" ")));
  }
  useKeys({
    n: lookAtNext,
    ...(current && { a: () => accept(current), x: () => dismiss(current) }),
  }, offered.length ? { "N A X": "suggestions" } : {});

  const unasked = Object.keys(POINTS).filter((points) => spotting && !spotting.searched.includes(points));
  return html`<section class="suggestions">
    <h2>
      Suggestions${offered.length > 0 && ` · ${offered.length}`}
      ${spotting?.dismissed.length > 0 && html`<${Button} onPress=${bringBack}>Bring back ${spotting.dismissed.length} dismissed<//>`}
    </h2>
    ${running
      ? html`<${JobProgress} jobId=${running.job_id} />`
      : unasked.length > 0 && html`<div class="row">${unasked.map((points) => html`
          <${Button} key=${points} class="grow" onPress=${() => find(points)}>Find ${POINTS[points]}<//>`)}</div>`}
    ${spotting && !offered.length && html`<p class="dim">${spotting.searched.length
      ? "None is left."
      : "Hitpoint can look for transients, flashes and sudden motion, and for cuts, dissolves, fades and title cards."}</p>`}
    <ol aria-label="Suggestions">${offered.map((found) => html`<${Suggestion} key=${found.id} found=${found} clock=${transport.clock}
      isChosen=${found === current} onLook=${() => look(found)} onAccept=${() => accept(found)} onDismiss=${() => dismiss(found)} />`)}</ol>
  </section>`;
}
