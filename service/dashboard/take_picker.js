// A dialog that finds a take.

import { address, call } from "./api.js";
import { playButton, silence } from "./audition.js";
import { button, fill, h } from "./dom.js";
import { released } from "./redraw.js";

export async function pickTake(title, use) {
  const search = h("input.grow", { type: "search", placeholder: "Search takes", "aria-label": "Search takes", oninput: find });
  const found = h(".found"), onclose = () => (silence(), dialog.remove());
  const dialog = h("dialog", { "aria-label": title, onclose }, h("h1", title), h(".row", search, button("Close", () => dialog.close())), found);

  async function find() {
    const asked = search.value, { takes } = await call("list_takes", { scope: "all", search: asked, limit: 50 });
    await released();
    if (asked !== search.value) return;
    fill(found, !takes.length && h("p.dim", "No take matches. Make one under Takes."), takes.map((take) =>
      h(".row", playButton(`Play ${take.name}`, address("takes", take.take_id, "sound")), h("span.grow", take.name),
        h("small.mono", take.take_id), button("Use", () => (dialog.close(), use(take)), { "aria-label": `Use ${take.name}` }))));
  }

  document.querySelector(".view").append(dialog);
  dialog.showModal();
  await find();
}
