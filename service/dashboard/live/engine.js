// Plays sounds on a transport. It keeps the audio around the playhead at hand, even at rest, so that a start is on time.

import { refresh } from "../core/queries.js";
import { Store } from "../core/store.js";
import { audioContext, SAMPLE_RATE } from "../player/transport.js";
import { Blocks, MOST_BLOCKS } from "./blocks.js";
import { TOPIC } from "./making.js";
import { Pass } from "./pass.js";
import { Clip, FADE_S } from "./voice.js";

const TICK_MS = 50;
const FETCH_AHEAD_S = 3;
const RETRY_MS = 1100;

/** Its value is `{lacking, gain, error}`: the blocks still to come, the gain against clipping, and a fetch's error. */
export class Engine extends Store {
  #sounds = [];
  #pass = null;
  #timer = null;
  #error = null;
  #blocks = new Blocks((error) => this.#onFetched(error));

  constructor(transport) {
    super({ lacking: 0, gain: 1, error: null });
    this.transport = transport;
  }

  /** Follows the transport until the function that it gives is called. */
  run() {
    const restart = () => {
      this.#pass?.end();
      // The transport is set anew when the context starts to run.
      const sounds = this.transport.value.speed === 1 && audioContext().state === "running";
      this.#pass = sounds ? new Pass(audioContext(), this.transport, this.#blocks) : null;
      this.#tick();
    };
    const stop = this.transport.follow(restart);
    restart();
    return () => {
      stop();
      this.#pass?.end();
      this.#pass = null;
      this.play([]);
    };
  }

  /** `sounds` are ready, and are all that is to be heard. */
  play(sounds) {
    this.#sounds = sounds;
    this.#tick();
  }

  #onFetched(error) {
    // A cache that was pruned is noticed here first. Reading the reel again has the sound made again.
    if (error?.code === "not_found") refresh([TOPIC]);
    else if (error) this.#error = error;
    this.#tick();
  }

  #tick() {
    const pass = this.#pass;
    const seconds = pass ? pass.frame / pass.rate : this.transport.seconds - FADE_S;
    // At any other speed there is no sound, and the playhead outruns what could be fetched.
    const sounds = pass || !this.transport.value.speed ? this.#sounds : [];
    const near = sounds.filter((sound) => sound.stop_seconds > seconds - 1 && sound.start_seconds < seconds + FETCH_AHEAD_S);
    const clips = near.map((sound) => new Clip(sound, SAMPLE_RATE));
    const lacking = this.#blocks.want(urlsAhead(clips, seconds));
    pass?.play(clips);
    clearTimeout(this.#timer);
    if (pass || lacking) this.#timer = setTimeout(() => this.#tick(), pass ? TICK_MS : RETRY_MS);
    if (!lacking) this.#error = null;
    const state = { lacking, gain: pass?.gain ?? 1, error: this.#error };
    if (Object.keys(state).some((key) => state[key] !== this.value[key])) this.set(state);
  }
}

/** The blocks of the next few seconds, the soonest first. */
function urlsAhead(clips, seconds) {
  const blocks = [];
  for (const clip of clips) {
    const stop = Math.min(clip.stop, (seconds + FETCH_AHEAD_S) * clip.rate);
    for (let frame = Math.max(clip.start, Math.floor(seconds * clip.rate)); frame < stop; frame = blocks.at(-1).stop) {
      blocks.push({ ...clip.blockAt(frame), due: frame });
    }
  }
  return [...new Set(blocks.sort((a, b) => a.due - b.due).map((block) => block.url))].slice(0, MOST_BLOCKS);
}
