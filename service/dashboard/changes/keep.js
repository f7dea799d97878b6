// Makes a reel of a plain sheet's conform, so that its cues can be settled.

import { inTurn } from "../core/actions.js";
import { call } from "../core/api.js";
import { html, useState } from "../core/html.js";
import { Button, LiveField } from "../parts/controls.js";

export function Keep({ change: { job_id, number, show, result } }) {
  const [name, setName] = useState(result.sheet.name ?? "Reel");
  const keep = () => inTurn(async () => {
    const { reel, version } = await call("create_reel", { reel: name.trim(), sheet: result.sheet });
    await call("apply_ops", {
      reel,
      base_version: version,
      ops: [{ type: "cut.set", patch: { cut_id: result.new_cut.cut_id } }],
      label: `Fits ${result.new_cut.name}`.slice(0, 80),
      // `get_change` finds the reel by these words.
      reason: `Kept from ${show ? `reel ${number} of ${job_id}` : job_id}`,
    });
  });
  return html`<span class="grow">This was a plain sheet. Keep it as a reel to settle its cues.</span>
    <${LiveField} label="The reel's name" value=${name} onText=${setName} onEnter=${keep} maxlength="80" />
    <${Button} class="primary" onPress=${keep}>Keep as a reel<//>`;
}
