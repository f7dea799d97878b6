// The frame: which view is shown, the keys, the theme, and what is running.

import { call, followJobs, hasKey, jobEvents, jobs } from "./api.js";
import { silence } from "./audition.js";
import { empty, explain, fill, guarded, h, say } from "./dom.js";

const VIEWS = { runs: "./runs.js", deliveries: "./delivery.js", changes: "./change.js", reels: "./reel.js", takes: "./takes.js" };
const STEPS = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };
const main = document.querySelector("main");
const byId = (id) => document.getElementById(id);
let view = {}, leaving = new AbortController(), status, connected = true;

function place() {
  const [, name, ...rest] = location.hash.split("/");
  return [Object.hasOwn(VIEWS, name) ? name : "runs", ...rest];
}

/** A view fills `root`, ends its work on `signal`, and returns `{play, step, keys, help}`. */
async function navigate() {
  leaving.abort();
  silence();
  say("");
  const { signal } = (leaving = new AbortController());
  const [name, ...rest] = place(), root = h(`.view.${name}`);
  for (const link of document.querySelectorAll("#top nav a")) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  main.replaceChildren(root);
  view = {};
  const onJob = (listener) => jobEvents.addEventListener("job", guarded((event) => listener(event.detail)), { signal });
  let shown;
  try {
    const module = await import(VIEWS[name]);
    shown = await module[name]({ root, signal, status, onJob, reload: navigate }, ...rest.map(decodeURIComponent));
  } catch (error) {
    fill(root.querySelector(".work") ?? root, empty("This cannot be shown", explain(error)));
  }
  if (signal.aborted) return;
  view = shown ?? {};
  root.querySelector(".table")?.focus({ preventScroll: true });
  fill(byId("keys"), Object.entries(view.help ?? {}).map(([key, does]) => h("span", h("kbd", key), does)));
}

/** As in a DAW, Space plays wherever the focus is, but for text. Enter presses a button. */
function actionFor(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, dialog")) return null;
  if (event.key === " ") return view.play;
  return event.key in STEPS ? view.step && (() => view.step(STEPS[event.key])) : view.keys?.[event.key];
}

function showActivity() {
  const open = jobs().filter((job) => job.state === "running"), now = open.at(-1);
  const waiting = open.length > 1 ? `, ${open.length - 1} waiting` : "";
  const text = now ? `${now.label || now.tool}: ${now.progress?.stage ?? ""}${waiting}` : "Idle";
  byId("activity").textContent = connected ? text : "The service has stopped. Run hitpoint dashboard again.";
  byId("activity").dataset.state = connected ? (now ? "running" : "idle") : "failed";
}

function showTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = `Theme: ${theme}`;
  dispatchEvent(new Event("theme"));
}

showTheme(localStorage.getItem("theme") ?? "auto");
matchMedia("(prefers-color-scheme: dark)").onchange = () => dispatchEvent(new Event("theme"));
byId("theme").onclick = () => {
  localStorage.setItem("theme", { auto: "dark", dark: "light" }[document.documentElement.dataset.theme] ?? "auto");
  showTheme(localStorage.getItem("theme"));
};
addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  guarded(action)();
});
addEventListener("keyup", (event) => event.key === " " && actionFor(event) && event.preventDefault());

try {
  if (!hasKey) throw new Error("Run `hitpoint dashboard` in a terminal. Its link logs this browser in.");
  const following = followJobs((isOpen) => ((connected = isOpen), showActivity()));
  [status] = await Promise.all([call("studio_status"), following, import(VIEWS[place()[0]])]);
  Object.assign(byId("prefect"), { href: status.prefect.url, hidden: false });
  jobEvents.addEventListener("job", showActivity);
  showActivity();
  addEventListener("hashchange", navigate);
  navigate();
} catch (error) {
  byId("activity").hidden = true;
  fill(main, empty("Log in from the command line", explain(error)));
}
