// Packs a reel for another machine, and unpacks a colleague's pack.

import { call } from "../core/api.js";
import { explain } from "../core/causes.js";
import { lastPart, plural, size } from "../core/format.js";
import { html, useRef, useState } from "../core/html.js";
import { finish } from "../core/jobs.js";
import { refresh } from "../core/queries.js";
import { route } from "../core/route.js";
import { Button, Dialog } from "../parts/controls.js";
import { FileChooser } from "../parts/file_chooser.js";
import { JobProgress } from "../parts/job_progress.js";
import { prose } from "../parts/layout.js";

const OUTCOMES = {
  added: "was added, at version",
  brought_forward: "was brought forward to version",
  unchanged: "was here already, at version",
  newer_here: "is later here than in the pack, and stays at version",
};

/** A step is null, or has what was `asked` and at most one of `jobId`, `result` and `error`. Closing leaves the job running. */
function useJobDialog(tool) {
  const [step, setStep] = useState(null);
  const awaited = useRef(null);
  const open = (first) => ((awaited.current = null), setStep(first));
  async function run(asked) {
    const attempt = (awaited.current = {});
    const show = (more) => awaited.current === attempt && setStep({ asked, ...more });
    show({});
    try {
      const job = await call(tool, asked);
      show({ jobId: job.job_id });
      show({ result: (await finish(job)).result });
      refresh();
    } catch (error) {
      show({ error });
    }
  }
  return { step, open, run, close: () => open(null) };
}

const Fault = ({ error }) => html`<p class="notice fault" role="alert"><span>${prose(explain(error))}</span></p>`;
const Warnings = ({ of }) => of.map(({ text }) => html`<p class="notice"><span>${prose(text)}</span></p>`);

export function PackButton({ reel }) {
  const { step, open, run, close } = useJobDialog("pack");
  const hasMovie = Boolean(reel.sheet.picture || reel.sheet.picture_id);
  const start = (withMovies) => run({ reel: reel.reel, with_movies: withMovies });

  function body({ asked, jobId, result, error }) {
    if (error) return html`<${Fault} error=${error} />`;
    if (result) {
      return html`<p>${plural(result.takes, "take")} and ${plural(result.files, "file")}, ${size(result.bytes)}, are in</p>
        <p class="mono">${result.path}</p>
        <${Warnings} of=${result.warnings.filter(({ code }) => code !== "movie_left_out")} />`;
    }
    if (asked) return html`<${JobProgress} jobId=${jobId} />`;
    return html`<p>A colleague can render and conform this reel without its movie, but needs it to see the picture.</p>
      <div class="row">
        <${Button} class="primary" onPress=${() => start(false)}>Pack without the movie<//>
        <${Button} onPress=${() => start(true)}>Pack with the movie<//>
      </div>`;
  }

  return html`<${Button} onPress=${() => (hasMovie ? open({}) : start(false))} title="One zip for another machine">Pack…<//>
    ${step && html`<${Dialog} title=${`Pack ${reel.reel}`} class="packing" onClose=${close}>${body(step)}<//>`}`;
}

function OtherName({ asked, error, run }) {
  const [name, setName] = useState("");
  const taken = error.field.slice("/rename/".length).replaceAll("~1", "/").replaceAll("~0", "~");
  const again = () => name.trim() && run({ ...asked, rename: { ...asked.rename, [taken]: name } });
  return html`<${Fault} error=${{ code: error.code, message: error.message }} />
    <div class="row">
      <input class="grow" aria-label="Another name" placeholder=${`Another name for ${taken}`} maxlength="80" value=${name}
        onInput=${(event) => setName(event.target.value)} onKeyDown=${(event) => event.key === "Enter" && again()} />
      <${Button} class="primary" disabled=${!name.trim()} onPress=${again}>Keep both<//>
    </div>`;
}

export function UnpackButton() {
  const { step, open, run, close } = useJobDialog("unpack");

  function body({ asked, jobId, result, error }) {
    if (error?.field?.startsWith("/rename/")) return html`<${OtherName} asked=${asked} error=${error} run=${run} />`;
    if (error) return html`<${Fault} error=${error} />`;
    if (!result) return html`<${JobProgress} jobId=${jobId} />`;
    return html`${result.reels.map(({ reel, outcome, version }) =>
        html`<p><a href=${route("reels", reel)} onClick=${close}>${reel}</a> ${OUTCOMES[outcome]} ${version}.</p>`)}
      ${[result.show, ...result.sheets].map((path) => path && html`<p class="mono">${path}</p>`)}
      <p class="dim">${plural(result.new_takes, "new take")}, and ${plural(result.new_files, "new file")} in ${result.folder}</p>
      <${Warnings} of=${result.warnings} />`;
  }

  const dialog = () => step.asked
    ? html`<${Dialog} title=${`Unpack ${lastPart(step.asked.path)}`} class="packing" onClose=${close}>${body(step)}<//>`
    : html`<${FileChooser} title="Choose a pack" kinds=${["pack"]} onChoose=${(path) => void run({ path })} onClose=${close} />`;
  return html`<${Button} class="unpack" onPress=${() => open({})} title="Bring in a colleague's pack">Unpack…<//>${step && dialog()}`;
}
