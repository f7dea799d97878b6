// A cue's gain, in a field that outlasts redraws, so that they take neither the caret nor what is being typed.

import { form, h } from "./dom.js";

/** `save(cue, gain_db)` resolves once the reel has been drawn again. `onEnter` takes the focus away. */
export function gainField(save, onEnter) {
  const input = h("input.number", { type: "number", min: -60, max: 12, step: "any", required: true, "aria-label": "Gain, dB", onchange });
  let cue, stored, settled = "", saving = 0;

  async function onchange() {
    if (!input.reportValidity() || Number(input.value) === Number(settled)) return;
    settled = input.value;
    saving += 1;
    try {
      await save(cue, Number(settled));
    } finally {
      saving -= 1;
      show(cue, stored);
    }
  }

  function show(chosen, gainDb) {
    const busy = chosen.id === cue?.id && (saving || (document.activeElement === input && input.value !== settled));
    [cue, stored] = [chosen, gainDb];
    if (busy) return;
    settled = String(gainDb);
    if (input.value !== settled) input.value = settled;
  }

  return { element: form(onEnter, h("label", "Gain ", input, " dB")), show };
}
