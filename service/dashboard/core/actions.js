// What the user asks for happens in the order of asking, and its failure is shown until something succeeds.

import { explain } from "./causes.js";
import { refresh } from "./queries.js";
import { Store } from "./store.js";
import { events } from "./stream.js";

/** The line at the foot of the page. */
export const message = new Store({ text: "", failed: false });
export const say = (text, failed = false) => message.set({ text, failed });

let last = Promise.resolve();

/** Runs `work` after every earlier action. When it resolves, the page's queries have been read again. */
export function inTurn(work) {
  const done = last.then(work).finally(() => refresh());
  last = done.catch(() => {});
  return done;
}

/** Runs an action of the user's. It never rejects: a failure is said, and a success takes back an earlier failure. */
export async function attempt(action) {
  const before = message.value;
  try {
    const result = await action();
    if (before.failed && message.value === before) say("");
    return result;
  } catch (error) {
    if (error.name !== "AbortError") say(explain(error), true);
  }
}

events.addEventListener("open", () => message.value.failed && say(""));

let touches = 0;
addEventListener("keydown", (event) => event.repeat || touches++, true);
// The second click of a double click is no new action.
addEventListener("click", (event) => event.detail > 1 || touches++, true);
addEventListener("pointerdown", (event) => event.target.matches("canvas") && touches++, true);

/** Gives a function that tells whether the user has done nothing since. */
export function watchForIdle() {
  const before = touches;
  return () => touches === before;
}
