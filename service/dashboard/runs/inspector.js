// The chosen job: its actions, its outcome and its flow run.

import { inTurn, say } from "../core/actions.js";
import { call } from "../core/api.js";
import { lastPart } from "../core/format.js";
import { html } from "../core/html.js";
import { kindOf } from "../core/jobs.js";
import { useQuery } from "../core/queries.js";
import { go, place, route } from "../core/route.js";
import { Button } from "../parts/controls.js";
import { Missing } from "../parts/layout.js";
import { FlowRun } from "./flow_run.js";
import { Outcome, resultLink } from "./outcome.js";
import { State } from "./rows.js";

const MOST_NAMES = 3;

function asNow(names) {
  const rest = names.length > MOST_NAMES ? [`${names.length - MOST_NAMES} more`] : [];
  const listed = new Intl.ListFormat("en").format([...names.slice(0, MOST_NAMES), ...rest]);
  return `${listed} as ${names.length > 1 ? "they are" : "it is"} now`;
}

/** What Run again will work on. */
function aboutAgain({ tool }, { files, reels, has_sheet }) {
  const reelWord = reels.length > 1 ? "reels" : "reel";
  if (tool === "render_show") {
    const list = files.length ? ` Run again also reads ${asNow(files.map(lastPart))}; Run as it was keeps this list of reels.` : "";
    return `Each reel is rendered again as it is now.${list}`;
  }
  const parts = [
    files.length && `reads ${asNow(files.map(lastPart))}`,
    reels.length && `${tool === "render_cue_sheet" ? "renders" : "works on"} the ${reelWord} ${asNow(reels)}`,
    has_sheet && !files.length && "uses the sheet as it was sent, without any later change to it",
  ].filter(Boolean);
  return parts.length > 0 && `Run again ${parts.join(", and ")}.`;
}

/** Cancel and Run again each keep a place of their own, so that a second click never lands on the other. */
function Actions({ job, about }) {
  const { job_id } = job;
  const isOpen = job.state === "running";
  const again = (as_it_was) => async () => {
    const started = await inTurn(() => call("rerun_job", { job_id, as_it_was }));
    if (!started.job_id) say("The file asks for a dry run, so nothing was made.");
    else if (place.value.join() === `runs,${job_id}`) go(route("runs", started.job_id));
  };
  const note = !isOpen && aboutAgain(job, about);
  return html`<div class="row wrap">
      <${Button} disabled=${!isOpen} onPress=${() => call("cancel_job", { job_id })}>Cancel<//>
      <${Button} disabled=${isOpen} onPress=${again(false)}>Run again<//>
      ${about.files.length > 0 && html`<${Button} disabled=${isOpen} onPress=${again(true)}>Run as it was<//>`}
    </div>
    ${note && html`<p class="dim" title=${about.files.join("\n")}>${note}</p>`}`;
}

async function read(job_id) {
  const job = await call("get_job", { job_id });
  return { job, about: await call("describe_job", { job_id }) };
}

export function Inspector({ jobId, status }) {
  const { data, error } = useQuery(["jobs"], () => read(jobId), jobId);
  if (!data) return html`<${Missing} error=${error} />`;
  const { job, about } = data;
  const link = resultLink(job);
  return html`<section>
      <h1>${job.label || kindOf(job)}</h1>
      <p><${State} job=${job} /><span class="dim mono">${jobId}</span></p>
      <${Actions} job=${job} about=${about} />
      ${link && html`<div class="row"><a class="button primary" href=${link[1]}>${link[0]}</a></div>`}
    </section>
    <${Outcome} job=${job} causes=${about.causes} />
    ${!job.refused && !job.waiting && html`<${FlowRun} job=${job} work=${about.work} status=${status} />`}`;
}
