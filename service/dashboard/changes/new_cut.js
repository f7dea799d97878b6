// Gives a reel its new cut: chooses the files, follows the conform, and opens the change.

import { explain } from "../core/causes.js";
import { lastPart } from "../core/format.js";
import { html, useEffect, useRef, useState } from "../core/html.js";
import { finish } from "../core/jobs.js";
import { go, route } from "../core/route.js";
import { Button, Dialog } from "../parts/controls.js";
import { FileChooser } from "../parts/file_chooser.js";
import { JobProgress } from "../parts/job_progress.js";
import { prose } from "../parts/layout.js";

/** The files that a conform may need, by its names for them. */
const FILES = {
  new_cut: { called: "the new cut", kinds: ["movie", "list", "sound"] },
  old_cut: { called: "the old cut", kinds: ["movie", "list", "sound"] },
  new_picture: { called: "the new cut's movie", kinds: ["movie"] },
  old_picture: { called: "the old cut's movie", kinds: ["movie"] },
};

/** The file whose choice would answer a refusal, if it is not simply another new cut. */
function wantedBy({ field, hint }) {
  const movie = ["old_picture", "new_picture"].find((key) => field === `/${key}` || hint?.includes(key));
  return movie ?? (["/old_cut", "/sheet/picture"].includes(field) ? "old_cut" : null);
}

function Refusal({ error, given, ask, retry }) {
  const wanted = wantedBy(error);
  return html`<p class="notice fault" role="alert">
      <span>${prose(explain(wanted ? { code: error.code, message: error.message } : error))}</span>
    </p>
    <div class="row">
      ${wanted && html`<${Button} class="primary" onPress=${() => ask(wanted, given)}>Choose ${FILES[wanted].called}…<//>`}
      ${error.code === "stale_version" && html`<${Button} class="primary" onPress=${retry}>Conform it as it is now<//>`}
      <${Button} onPress=${() => ask("new_cut", {})}>Choose another new cut…<//>
    </div>`;
}

/** `of` is the result of `useReel`. Closing the dialog leaves a conform running, and the page where it is. */
export function NewCutButton({ of: { reel, start } }) {
  // Null, or the files `given` so far with one of `asking`, `jobId` and `error`.
  const [step, setStep] = useState(null);
  const awaited = useRef(null);
  const close = () => ((awaited.current = null), setStep(null));
  useEffect(() => close, [reel.reel]);
  const ask = (asking, given) => setStep({ asking, given });

  async function conform(given) {
    const attempt = (awaited.current = {});
    const show = (more) => awaited.current === attempt && setStep({ given, ...more });
    show({});
    try {
      const job = await start("conform_cue_sheet", given);
      show({ jobId: job.job_id });
      await finish(job);
      if (awaited.current !== attempt) return;
      close();
      go(route("changes", job.job_id));
    } catch (error) {
      show({ error });
    }
  }

  function choose(path) {
    const given = { ...step.given, [step.asking]: path };
    const knowsOldCut = reel.cut || reel.sheet.picture || reel.sheet.picture_id || given.old_cut;
    if (knowsOldCut) conform(given);
    else ask("old_cut", given);
  }

  function dialog({ asking, given, jobId, error }) {
    if (asking) {
      return html`<${FileChooser} key=${asking} title=${`Choose ${FILES[asking].called} for ${reel.reel}`}
        kinds=${FILES[asking].kinds} onChoose=${choose} onClose=${close} />`;
    }
    return html`<${Dialog} title=${`Conform ${reel.reel} to ${lastPart(given.new_cut)}`} class="conforming" onClose=${close}>
      ${error
        ? html`<${Refusal} error=${error} given=${given} ask=${ask} retry=${() => conform(given)} />`
        : html`<${JobProgress} jobId=${jobId} />`}
    <//>`;
  }

  return html`<${Button} onPress=${() => ask("new_cut", {})} title="Move the cues to a new movie or list">New cut…<//>
    ${step && dialog(step)}`;
}
