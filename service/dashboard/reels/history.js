// A reel's steps, newest first.

import { when } from "../core/format.js";
import { html, useRef } from "../core/html.js";
import { call } from "../core/api.js";
import { useQuery } from "../core/queries.js";
import { Button } from "../parts/controls.js";
import { Section } from "../parts/layout.js";

const FIRST_STEPS = 30, MOST_STEPS = 200, MOST_LINES = 3;

const Step = ({ step }) => html`<li class=${step.undone ? "undone" : ""}>
  <div class="row">
    <span class="mono dim">v${step.version}</span>
    <b class="grow">${step.label}</b>
    <small>${step.author} · ${when(step.created)}</small>
  </div>
  ${step.reason && html`<p>${step.reason}</p>`}
  ${step.diff.slice(0, MOST_LINES).map((line) => html`<p class="dim">${line}</p>`)}
  ${step.diff.length > MOST_LINES && html`<p class="dim" title=${step.diff.join("\n")}>…</p>`}
</li>`;

export function History({ reel }) {
  const limit = useRef(FIRST_STEPS);
  const { data, reload } = useQuery(["reels"], () => call("get_history", { reel, limit: limit.current }), reel);
  const steps = data?.steps ?? [];
  const showOlder = () => ((limit.current = MOST_STEPS), reload());
  return html`<${Section} title="History">
    <ol class="history">${steps.map((step) => html`<${Step} key=${step.version} step=${step} />`)}</ol>
    ${steps.length === FIRST_STEPS && steps.at(-1).version > 1 && html`<${Button} onPress=${showOlder}>Show older steps<//>`}
  <//>`;
}
