// Blocks of audio, at the audio context's rate. Only those around the playhead stay in memory.

import { address, request, withQuery } from "../core/api.js";

/** Six connections serve all tabs, and the picture needs its share. */
const FETCHES = 3;
/** A block is half a megabyte. */
const SPARE_BLOCKS = 64;
export const MOST_BLOCKS = 384;
const RETRY_MS = 1000;

export function blockUrl({ digest, checksum, frames, sample_rate }, number, rate) {
  return withQuery(address("audio", digest, number), { checksum, frames, sample_rate, to_rate: rate });
}

export class Blocks {
  /** By address, those that were wanted last at the end. */
  #held = new Map();
  #fetching = new Set();
  #failed = new Map();

  /** `onSettled(error)` follows each fetch. */
  constructor(onSettled) {
    this.onSettled = onSettled;
  }

  /** Its left and right channel, if it is here. */
  get = (url) => this.#held.get(url);

  /** Fetches the first of these that it lacks, forgets what is no longer near, and tells how many it lacks. */
  want(urls) {
    const lacking = [];
    for (const url of urls) {
      const block = this.#held.get(url);
      if (this.#held.delete(url)) this.#held.set(url, block);
      else lacking.push(url);
    }
    for (const url of this.#held.keys()) {
      if (this.#held.size > urls.length - lacking.length + SPARE_BLOCKS) this.#held.delete(url);
    }
    for (const [url, { since }] of this.#failed) {
      if (performance.now() - since > RETRY_MS) this.#failed.delete(url);
    }
    const due = lacking.filter((url) => !this.#fetching.has(url) && !this.#failed.has(url));
    for (const url of due.slice(0, FETCHES - this.#fetching.size)) this.#fetch(url);
    return lacking.length;
  }

  async #fetch(url) {
    let failure = null;
    this.#fetching.add(url);
    try {
      const samples = new Float32Array(await (await request(url)).arrayBuffer());
      this.#held.set(url, [samples.subarray(0, samples.length / 2), samples.subarray(samples.length / 2)]);
    } catch (error) {
      this.#failed.set(url, { since: performance.now() });
      failure = error;
    }
    this.#fetching.delete(url);
    this.onSettled(failure);
  }
}
