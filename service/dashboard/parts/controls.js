// Buttons, fields and dialogs.

import { attempt } from "../core/actions.js";
import { html, useLayoutEffect, useRef, useState } from "../core/html.js";

/**
 * Its action happens once: not for the second click of a double click, even if another button has taken this one's
 * place, and not while the action is under way. A button that `repeats`, like a nudge, counts every click.
 */
export function Button({ onPress, repeats = false, children, ...more }) {
  const underWay = useRef(false);
  const [busy, setBusy] = useState(false);
  async function onClick(event) {
    if (!repeats && (underWay.current || event.detail > 1)) return;
    setBusy((underWay.current = true));
    await attempt(() => onPress(event));
    setBusy((underWay.current = false));
  }
  return html`<button type="button" aria-busy=${busy && !repeats} onClick=${onClick} ...${more}>${children}</button>`;
}

/**
 * A text field that shows `value` until someone types in it. Enter, or leaving it, gives the text to `onSave`;
 * Escape drops the text. Either takes the focus away, so that the view's keys work again.
 */
export function Field({ label, value, onSave, ...more }) {
  const [draft, setDraft] = useState(null);
  // What is typed belongs to what the field showed when the typing began, whatever is chosen meanwhile.
  const typed = useRef(null);
  function onInput(event) {
    typed.current = { save: typed.current?.save ?? onSave, text: event.target.value };
    setDraft(event.target.value);
  }
  async function onBlur() {
    const pending = typed.current;
    typed.current = null;
    if (pending) await attempt(() => pending.save(pending.text));
    if (!typed.current) setDraft(null);
  }
  function onKeyDown(event) {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    if (event.key === "Escape") typed.current = null;
    event.preventDefault();
    event.target.blur();
  }
  return html`<input aria-label=${label} value=${draft ?? value} autocomplete="off" spellcheck=${false}
    onInput=${onInput} onBlur=${onBlur} onKeyDown=${onKeyDown} ...${more} />`;
}

/** A text field whose every letter counts, like a search. Enter and Escape take the focus away. */
export function LiveField({ label, value, onText, onEnter, ...more }) {
  function onKeyDown(event) {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    if (event.key === "Escape" && event.target.closest("dialog")) return;
    event.preventDefault();
    event.target.blur();
    if (event.key === "Enter" && onEnter) attempt(onEnter);
  }
  return html`<input aria-label=${label} value=${value} autocomplete="off"
    onInput=${(event) => onText(event.target.value)} onKeyDown=${onKeyDown} ...${more} />`;
}

/** It is open for as long as it is drawn. */
export function Dialog({ title, onClose, children, ...more }) {
  const dialog = useRef();
  useLayoutEffect(() => dialog.current.showModal(), []);
  return html`<dialog ref=${dialog} aria-label=${title} onClose=${onClose} ...${more}>
    <div class="row"><h1 class="grow">${title}</h1><${Button} onPress=${onClose} tabindex="-1">Close<//></div>
    ${children}
  </dialog>`;
}
