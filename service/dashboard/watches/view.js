// The watched folders, and what became of each turnover.

import { say } from "../core/actions.js";
import { call } from "../core/api.js";
import { lastPart, when } from "../core/format.js";
import { html, useEffect } from "../core/html.js";
import { useTool } from "../core/queries.js";
import { go, route } from "../core/route.js";
import { Button } from "../parts/controls.js";
import { Badge, Empty, Missing, prose, Shelf } from "../parts/layout.js";
import { needsSomeone, useWatches } from "./waiting.js";

const MOST_LINES = 6;
const COLOURS = { delivered: "complete", held: "review", waiting: "running" };

const filesOf = ({ cuts }) => cuts.flatMap((cut) => [cut.list_file, cut.movie]).filter(Boolean).map((file) => file.path);

function Lines({ texts, kind }) {
  return [
    texts.slice(0, MOST_LINES).map((text) => html`<p class=${kind}>${prose(text)}</p>`),
    texts.length > MOST_LINES && html`<p class="dim">And ${texts.length - MOST_LINES} more.</p>`,
  ];
}

/** The review is of the picture change if its job is on record, and else in the reel. */
function ReelOutcome({ of: { reel, conform, to_review, sent, delivery, delivery_job, notes }, watch, turnover, changeJob }) {
  const change = changeJob ? route("changes", changeJob, watch.reels.indexOf(reel) + 1) : route("reels", reel);
  const isOpen = turnover.state === "review" && to_review.length > 0;
  return html`<div class="row">
      <span class="grow"><b>${reel}</b>: ${conform}.</span>
      <a href=${change} class=${isOpen ? "button primary" : ""}>${isOpen ? "Review" : changeJob ? "See the change" : "Open the reel"}</a>
      ${delivery_job && html`<a href=${route("deliveries", delivery_job, lastPart(delivery))}>Open the delivery</a>`}
    </div>
    ${sent && html`<p>${sent}</p>`}
    ${isOpen && html`<${Lines} texts=${to_review} kind="review" />`}
    ${turnover.state !== "superseded" && html`<${Lines} texts=${notes} kind="dim" />`}`;
}

function Decisions({ watch, turnover: { turnover_id, state, cuts } }) {
  const decide = (action, reel) => () => call("decide_turnover", { turnover_id, action, reel });
  const accept = state === "failed"
    ? html`<${Button} onPress=${decide("accept")}>Try again<//>`
    : cuts[0].reel || watch.reels.length === 1
      ? html`<${Button} onPress=${decide("accept")}>Accept as the new cut<//>`
      : watch.reels.map((reel) => html`<${Button} onPress=${decide("accept", reel)}>Accept for ${reel}<//>`);
  return html`<div class="row">${accept}<${Button} onPress=${decide("dismiss")}>Dismiss<//></div>`;
}

function Turnover({ watch, turnover, changeJobs }) {
  const { number, state, reason, hint, report, job_ids } = turnover;
  const changeJob = job_ids.find((id) => changeJobs.includes(id));
  const isOpen = state === "held" || state === "failed";
  return html`<section class="turnover" data-id=${number}>
    <div class="row">
      <b class="grow">${number}. ${filesOf(turnover).join(", ")}</b>
      <span class="dim">${when(turnover.arrived)}</span>
      ${job_ids.length > 0 && html`<a href=${route("runs", job_ids.at(-1))}>Run</a>`}
      <${Badge} state=${COLOURS[state] ?? state}>${state}<//>
    </div>
    ${reason && html`<p class=${state === "failed" ? "failed" : ""}>${prose(reason)}${state === "review" && " The delivery follows when the last is settled."}</p>`}
    ${isOpen && hint && !hint.includes("hitpoint watches") && html`<p class="dim">${prose(hint)}</p>`}
    ${turnover.conformed && turnover.reels.map((one) => html`<${ReelOutcome} of=${one} ...${{ watch, turnover, changeJob }} />`)}
    ${isOpen && html`<${Decisions} watch=${watch} turnover=${turnover} />`}
    ${report && html`<p class="dim mono">${report}</p>`}
  </section>`;
}

function Watch({ watch }) {
  const { data } = useTool(["jobs"], "list_changes");
  const changeJobs = data?.jobs.map((job) => job.job_id) ?? [];
  async function end() {
    await call("end_watch", { watch: watch.watch_id });
    go(route("watches"), { replace: true });
    say(`${watch.folder} is no longer watched.`);
  }
  return html`<div class="work">
    <header>
      <div><h1>${watch.name}</h1><span class="dim mono">${watch.folder}</span></div>
      <${Button} onPress=${end}>End the watch<//>
    </header>
    ${watch.trouble && html`<p class="notice fault">${watch.trouble}</p>`}
    ${watch.arriving.length > 0 && html`<p class="notice">Arriving: ${watch.arriving.join(", ")}</p>`}
    ${watch.turnovers.length === 0
      ? html`<${Empty} title="No turnover yet" text="Each new list or movie in the folder is conformed and delivered." />`
      : html`<div class="turnovers">${watch.turnovers.map((turnover) => html`<${Turnover} key=${turnover.number} ...${{ watch, turnover, changeJobs }} />`)}</div>`}
  </div>`;
}

function shelfItem(watch) {
  const count = watch.turnovers.filter(needsSomeone).length;
  const detail = watch.trouble
    ? html`<span class="failed">Stalled</span>`
    : count ? html`<span class="review">${count} to look at</span>` : lastPart(watch.folder);
  return { href: route("watches", watch.watch_id), title: watch.name, detail };
}

export default function Watches({ path: [asked] }) {
  const { data, error } = useWatches();
  const watch = data?.watches.find((one) => one.watch_id === asked);
  const first = (data?.watches.find((one) => one.turnovers.some(needsSomeone)) ?? data?.watches[0])?.watch_id;
  useEffect(() => void (!watch && first && go(route("watches", first), { replace: true })), [asked, Boolean(watch), first]);
  if (!data) return html`<${Missing} error=${error} />`;
  if (!first) {
    return html`<${Empty} title="No folder is watched"
      text="Run \`hitpoint watch FOLDER --reel NAME\`. Each new cut in that folder is then conformed and delivered." />`;
  }
  return html`<${Shelf} label="Watches" items=${data.watches.map(shelfItem)} current=${route("watches", asked ?? "")} />
    ${watch && html`<${Watch} key=${asked} watch=${watch} />`}`;
}
