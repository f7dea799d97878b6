// The pictures that a conform of two movies wrote: each `review` cue's old frame beside its candidates.

import { address } from "../core/api.js";
import { html, useState } from "../core/html.js";
import { Button, Dialog } from "../parts/controls.js";

export function ContactSheets({ change: { job_id, number, result } }) {
  const [isOpen, setOpen] = useState(false);
  const paths = result.files?.review_frames ?? [];
  const sheet = (path, index) =>
    html`<img src=${address("jobs", job_id, "reels", number, "review_frames", index + 1)} alt="The frames to review, from ${path}" />`;
  return paths.length > 0 && html`<${Button} onPress=${() => setOpen(true)}>Frames to review<//>
    ${isOpen && html`<${Dialog} title="Frames to review" class="frames" onClose=${() => setOpen(false)}>
      <p class="dim">Each row has a cue's old frame, and then its places in the new cut.</p>
      ${paths.map(sheet)}
    <//>`}`;
}
