// Reads parts of a WAV file that the service has.

import { request } from "../core/api.js";

const HEAD_BYTES = 4096;
const FLOAT = 3, EXTENSIBLE = 0xfffe;
const INTEGERS = {
  2: (data, at) => data.getInt16(at, true) / 2 ** 15,
  3: (data, at) => (data.getUint16(at, true) + data.getInt8(at + 2) * 2 ** 16) / 2 ** 23,
  4: (data, at) => data.getInt32(at, true) / 2 ** 31,
};

async function fetchBytes(url, start, length, signal) {
  const response = await request(url, { headers: { Range: `bytes=${start}-${start + length - 1}` }, signal });
  const size = Number(response.headers.get("Content-Range").split("/")[1]);
  return { data: new DataView(await response.arrayBuffer()), size };
}

function formatAt(data, at) {
  const tag = data.getUint16(at, true);
  const channels = data.getUint16(at + 2, true);
  const width = data.getUint16(at + 14, true) / 8;
  const isFloat = (tag === EXTENSIBLE ? data.getUint16(at + 24, true) : tag) === FLOAT;
  const sample = isFloat ? (bytes, offset) => bytes.getFloat32(offset, true) : INTEGERS[width];
  return { channels, width, sample, rate: data.getUint32(at + 4, true) };
}

/** `{rate, frames, read(start, stop, signal)}`, where `read` gives an AudioBuffer. */
export async function openWav(url, signal) {
  let format, head, from;
  for (let at = 12; ; ) {
    if (!head || at - from > HEAD_BYTES / 2) head = await fetchBytes(url, (from = at), HEAD_BYTES, signal);
    const name = new TextDecoder().decode(new DataView(head.data.buffer, at - from, 4));
    const length = head.data.getUint32(at - from + 4, true);
    at += 8;
    if (name === "fmt ") format = formatAt(head.data, at - from);
    if (name === "data") return reader(url, format, at, Math.min(length, head.size - at));
    at += length + (length % 2);
  }
}

function reader(url, { channels, width, sample, rate }, offset, length) {
  const frameBytes = channels * width;
  async function read(start, stop, signal) {
    const { data } = await fetchBytes(url, offset + start * frameBytes, (stop - start) * frameBytes, signal);
    const buffer = new AudioBuffer({ length: stop - start, numberOfChannels: channels, sampleRate: rate });
    for (let channel = 0; channel < channels; channel++) {
      const samples = buffer.getChannelData(channel);
      for (let n = 0; n < samples.length; n++) samples[n] = sample(data, n * frameBytes + channel * width);
    }
    return buffer;
  }
  return { rate, frames: Math.floor(length / frameBytes), read };
}
