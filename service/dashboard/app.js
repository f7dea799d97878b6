// The frame: which view is shown, what is running, the keys and the last message.

import { message, say } from "./core/actions.js";
import { hasKey } from "./core/api.js";
import { html, render, useEffect, useErrorBoundary, useLayoutEffect, useState } from "./core/html.js";
import { kindOf, useJobs } from "./core/jobs.js";
import { help } from "./core/keys.js";
import { useTool } from "./core/queries.js";
import { place, route } from "./core/route.js";
import { useStore } from "./core/store.js";
import { connect, connected } from "./core/stream.js";
import { useTheme } from "./core/theme.js";
import { silence } from "./parts/audition.js";
import { Button } from "./parts/controls.js";
import { Empty, Missing, prose } from "./parts/layout.js";
import { WaitingCount } from "./watches/waiting.js";

/** Each is a folder whose view.js has a component as its default. It gets `status` and the rest of the route as `path`. */
const VIEWS = {
  runs: "Runs",
  picture: "Picture",
  reels: "Reels",
  changes: "Picture changes",
  deliveries: "Deliveries",
  takes: "Takes",
  watches: "Watches",
};
const viewName = ([name]) => (Object.hasOwn(VIEWS, name) ? name : "runs");
const load = (name) => import(`./${name}/view.js`);

function Activity() {
  const open = useJobs()?.filter((job) => job.state === "running");
  const waiting = open?.filter((job) => job.waiting) ?? [];
  const [now, ...others] = open?.filter((job) => !job.waiting).toReversed() ?? [];
  const doing = [
    now && `${now.label || kindOf(now)}: ${now.progress?.stage ?? ""}`,
    others.length && `${others.length} more running`,
    waiting.length && `${waiting.length} waiting`,
  ].filter(Boolean).join(", ");
  const [state, text] = !useStore(connected)
    ? ["failed", "The service has stopped. Run hitpoint dashboard again."]
    : doing ? ["running", doing] : ["idle", open && "Idle"];
  return html`<a id="activity" href=${route("runs")} data-state=${state}>${text}</a>`;
}

function Top({ current, status }) {
  const [theme, nextTheme] = useTheme();
  const link = ([name, title]) => html`<a href=${route(name)} aria-current=${name === current ? "page" : undefined}>${title}${name === "watches" && html`<${WaitingCount} />`}</a>`;
  return html`<header id="top">
    <span class="brand"><img src="/dashboard/icon.svg" alt="" />Hitpoint</span>
    <nav aria-label="Views">${Object.entries(VIEWS).map(link)}</nav>
    <${Activity} />
    ${status && html`<a href=${status.prefect.url} target="_blank" rel="noreferrer">Prefect UI ↗</a>`}
    <${Button} onPress=${nextTheme} repeats>Theme: ${theme}<//>
  </header>`;
}

function View({ name, path, status }) {
  const [module, setModule] = useState(null);
  const [error, fail] = useState(null);
  useErrorBoundary((thrown) => (reportError(thrown), fail(thrown)));
  useLayoutEffect(() => void load(name).then(setModule, fail), []);
  useEffect(() => () => (silence(), say("")), []);
  const shown = module && status && !error ? html`<${module.default} path=${path} status=${status} />` : html`<${Missing} error=${error} />`;
  return html`<div class="view ${name}">${shown}</div>`;
}

function Foot() {
  const { text, failed } = useStore(message);
  return html`<footer>
    <span id="keys">${useStore(help).map(([key, does]) => html`<span><kbd>${key}</kbd>${does}</span>`)}</span>
    <span id="message" role="status" class=${failed ? "failed" : ""}>${prose(text)}</span>
  </footer>`;
}

function Page() {
  const parts = useStore(place);
  const name = viewName(parts);
  const { data: status, error } = useTool(["state"], "studio_status");
  if (!status && error) return html`<${LoggedOut} />`;
  return html`<${Top} current=${name} status=${status} />
    <main><${View} key=${name} name=${name} path=${parts.slice(1)} status=${status} /></main>
    <${Foot} />`;
}

const LoggedOut = () => html`<span /><${Empty} title="Log in from the command line"
  text="Run \`hitpoint dashboard\` in a terminal. Its link logs this browser in." />`;

function App() {
  const isKnown = useStore(connected) !== null;
  return hasKey ? isKnown && html`<${Page} />` : html`<${LoggedOut} />`;
}

if (hasKey) {
  connect();
  load(viewName(place.value));
}
render(html`<${App} />`, document.body);
