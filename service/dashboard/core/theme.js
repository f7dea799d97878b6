// Light, dark, or as the system has it. The service keeps the choice, because the page's storage ends with its port.

import { inTurn } from "./actions.js";
import { call } from "./api.js";
import { useLayoutEffect } from "./html.js";
import { useTool } from "./queries.js";

const NEXT = { auto: "dark", dark: "light", light: "auto" };
/** Canvases listen for this event on the window, to paint themselves again. */
const announce = () => dispatchEvent(new Event("theme"));

matchMedia("(prefers-color-scheme: dark)").onchange = announce;

/** The theme, and the action that goes on to the next. */
export function useTheme() {
  const { data, latest } = useTool(["state"], "get_theme");
  const theme = data?.theme ?? "auto";
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    announce();
  }, [theme]);
  return [theme, () => inTurn(() => call("set_theme", { theme: NEXT[latest().theme] }))];
}
