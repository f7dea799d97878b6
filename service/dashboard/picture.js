// A picture, kept in step with the track: the delivery's review copy, or a file that only the browser ever reads.

import { button, h, say } from "./dom.js";

/** The file outlasts the view, so that it is there for the next render. */
let chosen = null;

/** `delivered` has the `url` and the `start` of a review copy, if there is one. */
export function picture(audio, clock, delivered) {
  let loaded = delivered || chosen;
  const video = h("video", { playsinline: true, "aria-label": "Picture" });
  const start = h("input.timecode", { "aria-label": "The picture's first frame", value: loaded?.start ?? clock.label(clock.start), onchange: restart });
  const input = h("input", { type: "file", accept: "video/*,.mov,.mkv", hidden: true, onchange: () => load(input.files[0]) });
  const element = h(".picture", { hidden: true }, video, h(".row", h("label", "First frame ", start), button("Close", () => load(null))));
  video.muted = true;
  video.onloadeddata = () => (video.videoWidth ? follow() : video.onerror());
  video.onseeked = () => audio.paused && follow();
  video.onerror = () => {
    load(null);
    say("This browser cannot play that picture. Use H.264 in an MP4, or WebM.", true);
  };

  function load(file) {
    if (chosen) URL.revokeObjectURL(chosen.url);
    loaded = chosen = file && { url: URL.createObjectURL(file) };
    input.value = "";
    show();
  }

  function show() {
    element.hidden = !loaded;
    if (loaded) video.src = loaded.url;
    else video.pause();
  }

  function restart() {
    if (clock.frame(start.value) === null) throw new Error(`Write the timecode like ${clock.label(clock.start)}.`);
    loaded.start = start.value;
    follow();
  }

  /** Small drift is taken up by speed, because a seek would stutter. */
  function follow() {
    if (!loaded || !video.readyState || video.seeking) return;
    const wanted = audio.currentTime - clock.secondsAt(clock.frame(start.value) ?? clock.start);
    const runs = !audio.paused && wanted >= 0 && wanted < video.duration;
    // At rest it aims just inside the frame, lest rounding show the one before.
    const target = Math.max(0, Math.min(video.duration, wanted + (runs ? 0 : 0.002))), behind = target - video.currentTime;
    if (Math.abs(behind) > (runs ? 0.25 : 0.001)) video.currentTime = target;
    else video.playbackRate = Math.abs(behind) < 0.008 ? 1 : 1 + Math.max(-0.3, Math.min(0.3, 4 * behind));
    if (!runs) video.pause();
    else if (video.paused) video.play().catch(() => {});
  }

  show();
  return { element, follow, opener: [button("Load picture…", () => input.click()), input] };
}
