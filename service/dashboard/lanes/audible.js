// Which groups are heard on the page. It is for listening only: the reel and its deliveries know nothing of it.

import { useMemo, useState } from "../core/html.js";

const toggled = (group) => (groups) => new Set(groups.has(group) ? [...groups].filter((name) => name !== group) : [...groups, group]);

/** The result, and its `isHeard`, stay the same until a button is pressed. As on a console, mute wins over solo. */
export function useAudible() {
  const [muted, setMuted] = useState(new Set());
  const [soloed, setSoloed] = useState(new Set());
  return useMemo(() => ({
    muted,
    soloed,
    toggleMute: (group) => setMuted(toggled(group)),
    toggleSolo: (group) => setSoloed(toggled(group)),
    isHeard: (group) => !muted.has(group) && (!soloed.size || soloed.has(group)),
  }), [muted, soloed]);
}
