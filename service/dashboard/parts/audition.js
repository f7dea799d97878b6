// Plays one short sound at a time.

import { html } from "../core/html.js";
import { Store, useStore } from "../core/store.js";
import { Button } from "./controls.js";

const audio = Object.assign(document.createElement("audio"), { id: "audition" });
/** The address of the sound that is playing. */
const playing = new Store(null);

audio.onplay = audio.onpause = () => playing.set(audio.paused ? null : audio.getAttribute("src"));
document.head.append(audio);

export const silence = () => audio.pause();

/** Plays the sound, or stops it if it is playing. */
export function audition(url, gainDb = 0) {
  if (playing.value === url) return silence();
  Object.assign(audio, { src: url, volume: Math.min(1, 10 ** (gainDb / 20)) });
  return audio.play();
}

export function PlayButton({ label, url, gainDb, ...more }) {
  return html`<${Button} class="play" aria-label=${label} aria-pressed=${useStore(playing) === url} repeats
    onPress=${() => audition(url, gainDb)} ...${more} />`;
}
