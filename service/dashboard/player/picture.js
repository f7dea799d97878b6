// The panel that shows a movie at the playhead.

import { address } from "../core/api.js";
import { explain } from "../core/causes.js";
import { html, useLayoutEffect, useRef, useState } from "../core/html.js";
import { refresh, useTool } from "../core/queries.js";
import { Button } from "../parts/controls.js";
import { prose } from "../parts/layout.js";
import { Follower, frameShown } from "./follow.js";
import { Guide } from "./guide.js";
import { placeOf } from "./placing.js";
import { ProxyMaking } from "./proxy.js";
import { usePlayhead } from "./transport.js";

/** `source` is the arguments of `get_picture`, or null. `picture` is undefined until it is known, and null if there is none. */
export function usePicture(source) {
  const { data, error, reload } = useTool(["reels", "jobs"], "get_picture", source);
  // The service is not told when a movie is exported again, or when its drive comes back.
  useLayoutEffect(() => {
    addEventListener("focus", reload);
    return () => removeEventListener("focus", reload);
  });
  return { picture: source && !error ? data?.picture : (data?.picture ?? null), error };
}

function Video({ transport, picture, place, onFault }) {
  const video = useRef(), follower = useRef();
  useLayoutEffect(() => {
    const element = video.current;
    element.src = address("pictures", picture.picture_key, "video");
    // A video that is only taken off the page keeps its decoder.
    return () => (element.removeAttribute("src"), element.load());
  }, []);
  useLayoutEffect(() => {
    const { follow } = (follower.current = new Follower(video.current, transport, picture, place));
    const listening = new AbortController();
    for (const type of ["loadedmetadata", "seeked"]) video.current.addEventListener(type, follow, { signal: listening.signal });
    document.addEventListener("visibilitychange", follow, { signal: listening.signal });
    follow();
    return () => listening.abort();
  }, [transport, place.start, place.fps]);
  usePlayhead(transport, () => follower.current.follow());
  return html`<video ref=${video} aria-label="Picture" muted playsinline preload="auto" onError=${onFault} />`;
}

function Outside({ transport, picture, place }) {
  const sideAt = (seconds) => {
    const frame = frameShown(place, seconds);
    return frame < 0 ? "before" : frame >= picture.frames ? "after" : null;
  };
  const [, setSide] = useState();
  usePlayhead(transport, (seconds) => setSide(sideAt(seconds)));
  const side = sideAt(transport.seconds);
  const { clock } = transport;
  const label = (frame) => clock.label(clock.frameAt(place.start + frame / place.fps));
  return side && html`<div class="veil outside">
    <p>The playhead is ${side} the movie, which runs from ${label(0)} to ${label(picture.frames - 1)}.</p>
  </div>`;
}

function Screen(shown) {
  const [failed, setFailed] = useState(false);
  // If the proxy was pruned, the picture is no longer playable when it is read again.
  const onFault = () => (setFailed(true), refresh(["jobs"]));
  if (!failed) return html`<${Video} ...${shown} onFault=${onFault} /><${Outside} ...${shown} />`;
  return html`<div class="veil">
    <p class="failed">The browser could not play the movie's proxy.</p>
    <${Button} onPress=${() => setFailed(false)}>Try again<//>
  </div>`;
}

/** It fills its box. `picture` and `error` are from `usePicture`. */
export function Player({ transport, picture, error }) {
  if (!picture) {
    const text = error ? prose(explain(error)) : picture === null && "No picture";
    return html`<div class="player"><div class="screen"><div class="veil"><p class=${error ? "failed" : ""}>${text}</p></div></div></div>`;
  }
  const place = placeOf(picture, transport.clock);
  const shown = { transport, picture, place };
  const warning = [place.warning, ...picture.notes].filter(Boolean).join(" ");
  const facts = `${picture.fps} fps · ${picture.start_timecode ?? "no timecode: starts with the track"}`;
  return html`<div class="player">
    <div class="screen"><${picture.playable ? Screen : ProxyMaking} key=${picture.picture_key} ...${shown} /></div>
    ${warning && html`<p class="warning review" title=${warning}>${warning}</p>`}
    <div class="caption">
      <span class="name" title=${`${picture.name} · ${facts}`}><b>${picture.name}</b> <small>${facts}</small></span>
      ${picture.has_sound && html`<${Guide} ...${shown} />`}
    </div>
  </div>`;
}
