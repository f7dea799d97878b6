// The service: its tools, its files, and the jobs as they change.

const API = "/api/page/v1";

if (location.hash.startsWith("#key=")) {
  localStorage.setItem("key", location.hash.slice("#key=".length));
  history.replaceState(null, "", "/");
}
const key = localStorage.getItem("key") ?? "";

export const hasKey = Boolean(key);
export const address = (...parts) => `${API}/${parts.map(encodeURIComponent).join("/")}?key=${key}`;

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw Object.assign(new Error("The service does not answer."), { hint: "Run `hitpoint dashboard` again." });
  });
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(), body.error);
  return body;
}

export const readJson = (parts, query = {}) => request(`${address(...parts)}&${new URLSearchParams(query)}`);
export const call = (tool, given = {}) =>
  request(`${API}/tools/${tool}`, { method: "POST", headers: { "Hitpoint-Page": key }, body: JSON.stringify(given) });

/** Runs a job to its end, and gives it only if it completed. */
export async function finish(tool, given) {
  let job = await call(tool, given);
  while (job.state === "running") job = await call("wait_for_job", { job_id: job.job_id });
  if (job.state !== "complete") throw Object.assign(new Error("The job was stopped."), job.error);
  return job;
}

const known = new Map();
export const jobEvents = new EventTarget();
export const jobs = () => [...known.values()].sort((a, b) => Date.parse(b.created) - Date.parse(a.created));

function learn(job) {
  const old = known.get(job.job_id);
  if (old && (old.state !== "running" || Date.parse(old.updated) > Date.parse(job.updated))) return;
  known.set(job.job_id, job);
  jobEvents.dispatchEvent(new CustomEvent("job", { detail: job }));
}

/** The stream opens first, so that nothing falls between it and the list. It also keeps the service awake. */
export async function followJobs(onConnection) {
  const stream = new EventSource(address("events"));
  stream.addEventListener("job", (event) => learn(JSON.parse(event.data)));
  await new Promise((settled) => {
    stream.onopen = () => settled(onConnection(true));
    stream.onerror = () => settled(onConnection(false));
  });
  (await call("list_jobs", { limit: 200 })).jobs.forEach(learn);
}
