"""A page that plays a reel's cues with `LiveSound`, and nothing else."""

import base64

import numpy as np

from browsers import until

RATE = 48_000
MOUNT = """async (name) => {
  const from = (file) => import(`/dashboard/${file}.js`);
  const { html, render } = await from("core/html");
  const { Store, useStore } = await from("core/store");
  const { Clock } = await from("core/timecode");
  const { useAudible } = await from("lanes/audible");
  const { LiveSound } = await from("live/playback");
  const { movedTo, useCueSounds } = await from("live/sounds");
  const { useTransport } = await from("player/transport");
  const { useReel } = await from("reels/reel");
  const clock = new Clock("24", "01:00:00:00");
  const choice = new Store((sounds) => sounds);
  function Listening() {
    const of = useReel(name);
    const sounds = useCueSounds(name);
    const transport = useTransport(clock, sounds?.length_seconds ?? 0, name);
    const audible = useAudible();
    const chosen = useStore(choice);
    window.live = { of, sounds, transport, audible, choice, movedTo };
    return html`<${LiveSound} transport=${transport} sounds=${sounds && chosen(sounds)} isHeard=${audible.isHeard} />`;
  }
  const box = document.querySelector("main").appendChild(document.createElement("div"));
  Object.assign(box.style, { position: "fixed", top: "50%" });
  render(html`<${Listening} />`, box);
}"""
_OFFLINE = """(frames) => {
  window.AudioContext = class extends OfflineAudioContext {
    state = "running";
    constructor({ sampleRate }) { super(2, frames, sampleRate); window.recorder = this; }
    addEventListener() {}
    async resume() {}
    getOutputTimestamp = () => ({});
    go = () => (this.rendered ? super.resume() : (this.rendered = this.startRendering()));
  };
}"""
_RECORDED = """async () => {
  recorder.go();
  const buffer = await recorder.rendered;
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([buffer.getChannelData(0), buffer.getChannelData(1)]));
  await new Promise((resolve) => (reader.onload = resolve));
  return reader.result.split(",")[1];
}"""
_TICK_MS = 120


def listen(page, reel):
    page.show("runs")
    page.locator("main").wait_for()
    page.evaluate(MOUNT, reel)
    settle(page)


def settle(page, version=0):
    """Until the page has that version, its sounds, and all their audio that is near."""
    ready = f"window.live?.sounds?.version >= {version} && !!document.querySelector('.live-sound[data-state=ready]')"
    until(page, ready)
    page.wait_for_timeout(_TICK_MS)
    until(page, ready)


class Recording:
    """What the page plays, in an audio context whose time passes only when the test says so."""

    def __init__(self, page, seconds):
        self.page = page
        self.now = 0
        page.evaluate(_OFFLINE, round(seconds * RATE))

    def play(self, seconds, speed=1):
        """Gives the sample of the recording at which that moment of the track is due."""
        since = self.page.evaluate(f"live.transport.seek({seconds}, {speed}), live.transport.value.since")
        settle(self.page)
        return round(since * RATE)

    def run_to(self, seconds):
        """Firefox cannot stop a recording on its way."""
        while self.now < seconds:
            self.now = min(seconds, self.now + 1)
            self.page.evaluate(f"Promise.all([recorder.suspend({self.now}), void recorder.go()])")
            settle(self.page)

    def audio(self):
        return np.frombuffer(base64.b64decode(self.page.evaluate(_RECORDED)), "<f4").reshape(2, -1).T
