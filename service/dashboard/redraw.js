// When a view may redraw by itself.

import { guarded } from "./dom.js";

let press = null;

function release() {
  // The click is dispatched after the release, in the same task.
  if (press) setTimeout(press.resolve);
  press = null;
}

addEventListener("pointerdown", () => {
  if (press) return;
  press = {};
  press.over = new Promise((resolve) => (press.resolve = resolve));
}, true);
for (const name of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(name, release, true);
// A native menu or another window may take the release.
addEventListener("pointermove", (event) => event.buttons || release(), true);
addEventListener("blur", release);

/**
 * A control that is replaced or moved between a press and its release loses the click.
 * So whatever draws after an answer, an event or a timer awaits this last, before it changes the view or its state.
 */
export async function released() {
  while (press) await press.over;
}

/** Calls `look` every `ms`, one call at a time, while the view is open and its tab is in sight. */
export async function poll(look, ms, signal) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, ms));
    if (signal.aborted) return;
    if (!document.hidden) await guarded(look)();
  }
}
