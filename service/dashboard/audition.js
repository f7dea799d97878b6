// Plays one short sound at a time, and marks the button that started it.

import { button, h } from "./dom.js";

const audio = h("audio", { id: "audition", onplay: mark, onpause: mark });
document.body.append(audio);

function mark() {
  for (const control of document.querySelectorAll("[data-sound]")) control.ariaPressed = isPlaying(control.dataset.sound);
}

const isPlaying = (url) => !audio.paused && audio.getAttribute("src") === url;
export const silence = () => audio.pause();

export function audition(url, gainDb = 0) {
  if (isPlaying(url)) return silence();
  Object.assign(audio, { src: url, volume: Math.min(1, 10 ** (gainDb / 20)) });
  return audio.play();
}

export function playButton(label, url, gainDb) {
  const more = { class: "play", "aria-label": label, "data-sound": url, "aria-pressed": String(isPlaying(url)) };
  return button("", () => audition(url, gainDb), more);
}
