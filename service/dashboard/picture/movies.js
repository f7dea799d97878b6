// Starts a reel from a movie, or gives a reel its picture. Both read the movie through, which is a job.

import { say } from "../core/actions.js";
import { call } from "../core/api.js";
import { explain, forPeople } from "../core/causes.js";
import { lastPart } from "../core/format.js";
import { html, useRef, useState } from "../core/html.js";
import { finish } from "../core/jobs.js";
import { go, route } from "../core/route.js";
import { Button, Dialog } from "../parts/controls.js";
import { FileChooser } from "../parts/file_chooser.js";
import { JobProgress } from "../parts/job_progress.js";
import { prose } from "../parts/layout.js";

const LONGEST_NAME = 80;

/** `start()` starts the job. If the dialog is closed, the job goes on, and `onDone` is not called. */
function ReadingDialog({ title, path, verb, start, onDone, onBack, onClose, children }) {
  const [job, setJob] = useState(null);
  const [fault, setFault] = useState(null);
  const isOpen = useRef(true);
  const buttons = useRef();
  const close = () => ((isOpen.current = false), onClose());

  async function read() {
    setFault(null);
    try {
      const started = await start();
      setJob(started);
      const { result } = await finish(started);
      if (isOpen.current) onDone(result);
    } catch (error) {
      if (!isOpen.current) throw error;
      setFault(explain(error));
      setJob(null);
    }
  }
  const onKeyDown = (event) => event.key === "Enter" && event.target.matches("input") && buttons.current.lastElementChild.click();
  return html`<${Dialog} title=${title} class="reading" onClose=${close} onKeyDown=${onKeyDown}>
    <p class="mono dim">${path}</p>
    ${children}
    ${fault && html`<p class="notice fault" role="alert"><span>${prose(fault)}</span></p>`}
    <div class="row" ref=${buttons}>
      <div class="grow">${job && html`<${JobProgress} jobId=${job.job_id} />`}</div>
      <${Button} disabled=${Boolean(job)} onPress=${onBack}>Another movie…<//>
      <${Button} class="primary" disabled=${Boolean(job)} onPress=${read}>${verb}<//>
    </div>
  <//>`;
}

/** A button that asks for a movie, and then shows `next({path, onBack, onClose})`. */
function MovieButton({ label, title, next, ...more }) {
  const [asking, setAsking] = useState(null);
  const [onBack, onClose] = [() => setAsking({}), () => setAsking(null)];
  return html`<${Button} onPress=${onBack} ...${more}>${label}<//>
    ${asking && (asking.path
      ? next({ path: asking.path, onBack, onClose })
      : html`<${FileChooser} title=${title} kinds=${["movie"]} onChoose=${(path) => setAsking({ path })} onClose=${onClose} />`)}`;
}

function NewReel({ path, onBack, onClose }) {
  const [name, setName] = useState(lastPart(path).replace(/\.[^.]*$/, "").slice(0, LONGEST_NAME));
  function start() {
    if (!name.trim()) throw new Error("Give the reel a name.");
    return call("start_reel", { reel: name, path });
  }
  function onDone({ reel, notes }) {
    onClose();
    go(route("picture", reel));
    say(forPeople(notes.join(" ")));
  }
  return html`<${ReadingDialog} title="New reel" path=${path} verb="Start" start=${start} onDone=${onDone} onBack=${onBack} onClose=${onClose}>
    <label class="row">Name
      <input class="grow" aria-label="The reel's name" value=${name} maxlength=${LONGEST_NAME} autofocus autocomplete="off"
        onInput=${(event) => setName(event.target.value)} />
    </label>
  <//>`;
}

export const NewReelButton = (more) => html`<${MovieButton} label="New reel…" title="The movie for a new reel" ...${more}
  next=${(given) => html`<${NewReel} ...${given} />`} />`;

export function SetPictureButton({ of }) {
  const next = ({ path, onBack, onClose }) => html`<${ReadingDialog} title="Picture" path=${path} verb="Use as picture"
    start=${() => of.start("set_picture", { path })} onDone=${({ notes }) => (onClose(), say(forPeople(notes.join(" "))))} onBack=${onBack} onClose=${onClose}>
    <p>No cue will move. If this movie is another edit than the one that the cues fit, use New cut… instead.</p>
  <//>`;
  return html`<${MovieButton} label="Picture…" title="The movie that this reel fits" next=${next} />`;
}
