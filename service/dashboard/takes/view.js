// Takes: find one, hear it, see it, and change it with a word.

import { attempt } from "../core/actions.js";
import { html, useLayoutEffect } from "../core/html.js";
import { useKeys } from "../core/keys.js";
import { go, route } from "../core/route.js";
import { audition } from "../parts/audition.js";
import { toggleFavourite } from "./actions.js";
import { Detail } from "./detail.js";
import { TakeList } from "./list.js";
import { Answers, Questions, useMeanings } from "./meanings.js";
import { soundOf, useOpenTake } from "./opening.js";

export default function Takes({ path: [linked] }) {
  const opening = useOpenTake();
  const meanings = useMeanings(opening);
  // A link opens its take once. The id then leaves the address, or Back and Reload would open it again.
  useLayoutEffect(() => {
    if (!linked) return;
    attempt(() => opening.open(linked));
    go(route("takes"), { replace: true });
  }, [linked]);
  const onShown = (action) => () => opening.now() && action(opening.now());
  const keys = { space: onShown((takeId) => audition(soundOf(takeId))), f: onShown(toggleFavourite) };
  useKeys(keys, { Space: "play", F: "favourite" });
  return html`<${TakeList} opening=${opening} />
    <aside class="inspector">
      <${Questions} meanings=${meanings} />
      <${Detail} opening=${opening}><${Answers} meanings=${meanings} /><//>
    </aside>`;
}
