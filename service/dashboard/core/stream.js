// One event stream for all tabs, because a browser allows only six connections to a host.
// The tab that holds a lock reads the stream and tells the others. When it closes, the next tab gets the lock.

import { address } from "./api.js";
import { Store } from "./store.js";

const channel = new BroadcastChannel("hitpoint");

/** `job` events carry a job's row, and `change` events each topic's revision. `open` follows any gap in them. */
export const events = new EventTarget();
/** Null until it is known. */
export const connected = new Store(null);

function hear({ type, detail }) {
  if (type === "open" || type === "error") connected.set(type === "open");
  if (type === "state" && connected.value === null) hear({ type: detail ? "open" : "error" });
  events.dispatchEvent(new CustomEvent(type, { detail }));
}

function lead() {
  const stream = new EventSource(address("events"));
  function tell(type, detail) {
    channel.postMessage({ type, detail });
    hear({ type, detail });
  }
  // The first event has the revisions. What is read after it can miss no change.
  stream.addEventListener("open", () => stream.addEventListener("change", () => tell("open"), { once: true }));
  stream.addEventListener("error", () => tell("error"));
  for (const type of ["job", "change"]) stream.addEventListener(type, (event) => tell(type, JSON.parse(event.data)));
  events.addEventListener("hello", () => {
    if (connected.value !== null) channel.postMessage({ type: "state", detail: connected.value });
  });
  return new Promise(() => {});
}

export function connect() {
  channel.onmessage = (event) => hear(event.data);
  channel.postMessage({ type: "hello" });
  navigator.locks.request("events", lead);
}
