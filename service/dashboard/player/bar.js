// The play button, the counter and the keys that move the playhead.

import { html, useEffect, useRef, useState } from "../core/html.js";
import { held, useKeys } from "../core/keys.js";
import { useStore } from "../core/store.js";
import { Button, Field } from "../parts/controls.js";
import { usePlayhead } from "./transport.js";

const FASTEST = 8;
/** A track with no frame rate is stepped by this many milliseconds. */
const STEP_MS = 40;

function Counter({ transport }) {
  const { clock } = transport;
  const [, setFrame] = useState();
  usePlayhead(transport, (seconds) => setFrame(clock.frameAt(seconds)));
  // It stands still while it has the focus, or each frame would take the selection away.
  const [frozen, setFrozen] = useState(null);
  function onFocus({ target }) {
    setFrozen(target.value);
    target.select();
  }
  function go(text) {
    const frame = clock.frameOnTrack(text);
    if (frame === null) throw new Error(`Write the time like ${clock.label(transport.frame)}.`);
    if (frame < clock.start || frame > transport.lastFrame) {
      throw new Error(`The track runs from ${clock.label(clock.start)} to ${clock.label(transport.lastFrame)}.`);
    }
    transport.seek(clock.secondsAt(frame));
  }
  return html`<${Field} class="counter" label="Playhead" value=${frozen ?? clock.label(transport.frame)} onSave=${go}
    onFocus=${onFocus} onFocusOut=${() => setFrozen(null)} />`;
}

function useTransportKeys(transport, onToggle) {
  const { clock } = transport;
  const holdsK = useRef(false);
  useEffect(() => {
    const release = (event) => (event.type === "blur" || event.key.toLowerCase() === "k") && (holdsK.current = false);
    const listening = new AbortController();
    for (const type of ["keyup", "blur"]) addEventListener(type, release, { signal: listening.signal });
    return () => listening.abort();
  }, []);

  const oneFrame = clock.framed ? 1 : STEP_MS;
  const step = (frames) => held(() => transport.locate(transport.frame + frames));
  const shuttle = (way) => held((event) => {
    if (holdsK.current) return transport.locate(transport.frame + way * oneFrame);
    const pace = way * transport.value.speed;
    if (!event.repeat) transport.play(way * (pace > 0 ? Math.min(FASTEST, 2 * pace) : 1));
  });
  function stop() {
    holdsK.current = true;
    transport.pause();
  }
  useKeys(
    {
      space: onToggle,
      j: shuttle(-1),
      k: stop,
      l: shuttle(1),
      arrowleft: step(-oneFrame),
      arrowright: step(oneFrame),
      "shift+arrowleft": step(-clock.base),
      "shift+arrowright": step(clock.base),
      home: () => transport.seek(0),
    },
    { Space: "play", "J K L": "shuttle", "← →": "frame" },
  );
}

/** `children` stand after the counter. `onToggle` is what Space and the play button do. */
export function TransportBar({ transport, onToggle = transport.toggle, children }) {
  const { speed } = useStore(transport);
  useTransportKeys(transport, onToggle);
  return html`<div class="bar transport">
    <${Button} class="play large" aria-label="Play or stop" aria-pressed=${speed !== 0} repeats onPress=${onToggle} />
    <${Counter} transport=${transport} />
    <span class="speed" aria-label="Speed">${speed === 0 || speed === 1 ? "" : `${speed < 0 ? "−" : ""}${Math.abs(speed)}×`}</span>
    ${children}
  </div>`;
}
