// The keyboard. A component declares its keys, and the one that was mounted last is asked first.

import { attempt } from "./actions.js";
import { useLayoutEffect, useRef } from "./html.js";
import { Store } from "./store.js";

const declared = [];
/** Pairs of keys and what they do, for the foot of the page. */
export const help = new Store([]);

const showHelp = () => help.set(declared.flatMap((entry) => Object.entries(entry.current.described)));

/**
 * `keys` maps a key's lower-case name, like `a`, `space`, `arrowup` or `shift+z`, to an action.
 * An action that a held key should repeat is wrapped in `held`. `described` is like `{"↑ ↓": "cue"}`.
 */
export function useKeys(keys, described = {}) {
  const entry = useRef();
  entry.current = { keys, described };
  useLayoutEffect(() => {
    declared.push(entry);
    return () => {
      declared.splice(declared.indexOf(entry), 1);
      showHelp();
    };
  }, []);
  useLayoutEffect(showHelp, [JSON.stringify(described)]);
}

export const held = (action) => Object.assign((event) => action(event), { repeats: true });

/** As in a DAW, Space plays wherever the focus is, but for text. Enter presses a button. */
function actionFor(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return null;
  if (event.target.closest("input:not([type=range], [type=checkbox]), textarea, select, dialog")) return null;
  if (event.key === "Enter" && event.target.closest("a, button")) return null;
  const name = event.key === " " ? "space" : event.key.toLowerCase();
  for (const wanted of event.shiftKey ? [`shift+${name}`, name] : [name]) {
    const found = declared.findLast((entry) => entry.current.keys[wanted]);
    if (found) return found.current.keys[wanted];
  }
  return null;
}

addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || action.repeats) attempt(() => action(event));
});
// Firefox presses the focused button when Space is released.
addEventListener("keyup", (event) => event.key === " " && actionFor(event) && event.preventDefault());
