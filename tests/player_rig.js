// Mounts the player by itself, and reads back what it shows and what it sends to the speakers.
async ({ source, fps, start, seconds, job, bits }) => {
  const load = (name) => import(`/dashboard/${name}.js`);
  const names = ["core/html", "core/api", "core/timecode", "player/transport", "player/picture", "player/bar", "player/track"];
  const parts = Object.assign({}, ...(await Promise.all(names.map(load))));
  const { html, render, address, audioContext, usePicture, useTransport, Clock, Player, TrackSound, TransportBar } = parts;

  let tap;
  const connect = AudioNode.prototype.connect;
  AudioNode.prototype.connect = function (to, ...more) {
    if (to instanceof AudioDestinationNode) connect.call(this, (tap ??= new AnalyserNode(this.context, { fftSize: 32 })));
    return connect.call(this, to, ...more);
  };
  const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  pen.imageSmoothingEnabled = false;

  const rig = (window.rig = {
    audioContext,
    shown() {
      const video = document.querySelector("#rig video");
      if (!(video?.readyState >= 2)) return null;
      pen.drawImage(video, 0, 0, bits, 1);
      const { data } = pen.getImageData(0, 0, bits, 1);
      return Array.from({ length: bits }, (_, bit) => (data[4 * bit + 1] > 128) << bit).reduce((a, b) => a + b);
    },
    /** The last sample that was rendered. It is heard after the context's latency. */
    level() {
      const samples = new Float32Array(32);
      tap?.getFloatTimeDomainData(samples);
      return samples.at(-1);
    },
    async watch(forSeconds, readings = 0) {
      const seen = [];
      const deadline = performance.now() + 15_000;
      const until = rig.transport.seconds + forSeconds;
      while (rig.transport.value.speed && (rig.transport.seconds < until || seen.length < readings)) {
        if (performance.now() > deadline) {
          const { state, currentTime } = audioContext();
          const clock = { state, currentTime, ...rig.transport.value, last: seen.at(-1), readings: seen.length };
          throw new Error(`The playhead or the screen stands still: ${JSON.stringify(clock)}`);
        }
        await new Promise((resolve) => (requestAnimationFrame(resolve), setTimeout(resolve, 1000)));
        seen.push({ level: rig.level(), playhead: rig.transport.seconds, time: Date.now() / 1000 });
      }
      const { tellsLatency } = await import("/dashboard/player/heard_time.js");
      const latency = tellsLatency ? audioContext().outputLatency : 0;
      return seen.map((one) => ({ ...one, latency }));
    },
  });

  const clock = new Clock(fps, start);
  function Rig() {
    const transport = (rig.transport = useTransport(clock, seconds, "rig"));
    return html`<div style=${{ height: "300px", width: "480px" }}><${Player} transport=${transport} ...${usePicture(source)} /></div>
      <${TransportBar} transport=${transport} />
      ${job && html`<${TrackSound} transport=${transport} url=${address("jobs", job, "sound")} />`}`;
  }
  const box = Object.assign(document.createElement("div"), { id: "rig", className: "work" });
  document.querySelector("main").hidden = true;
  document.querySelector("main").after(box);
  render(html`<${Rig} />`, box);
}
