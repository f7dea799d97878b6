"""Movies with one white frame, made and read back by the system's FFmpeg."""

import json
import struct
from functools import cache

import numpy as np

from hitpoint.timeline.timecode import RATES
from movies import ffmpeg

FLASH = 37
H264 = "-c:v libx264 -preset veryfast -g 24 -bf 3 -pix_fmt yuv420p"


def flash_movie(path, fps="24", timecode="01:00:00:00", options=H264, guide=None, size="96x64", frames=60):
    """`guide` is an expression of `aevalsrc`, with `|` between channels."""
    rate = RATES[fps].fps
    picture = f"testsrc2=s={size}:r={rate},drawbox=c=white:t=fill:enable='eq(n,{FLASH})',trim=end_frame={frames}"
    sound = ["-f", "lavfi", "-i", f"aevalsrc='{guide}':s=48000:d={float(frames / rate)}"] if guide else []
    stamp = ["-timecode", timecode] if timecode else []
    ffmpeg("-f", "lavfi", "-i", picture, *sound, *options.split(), *stamp, f"file:{path}")
    return path


def probe(path, *entries):
    return json.loads(ffmpeg("-of", "json", *entries, f"file:{path}", program="ffprobe"))


@cache
def header(path):
    return probe(path, "-show_streams", "-show_format")


def streams(path):
    return {stream["codec_type"]: stream for stream in header(path)["streams"]}


def timecode(path):
    found = header(path)
    tags = [part.get("tags", {}) for part in (*found["streams"], found["format"])]
    return {value for some in tags for key, value in some.items() if key.lower() == "timecode"}


def decoded(path, kind, *options):
    return ffmpeg("-i", f"file:{path}", "-map", f"0:{kind}:0", *options, "-")


@cache
def times(path, kind, *options):
    frames = probe(path, "-select_streams", f"{kind}:0", "-show_entries", "frame=pts_time", *options)["frames"]
    return [float(frame["pts_time"]) for frame in frames]


def sound_start_s(path):
    return times(path, "a", "-read_intervals", "%+#60")[0]


def pictures(path):
    """Each frame that is shown, upright, as 16 by 16 pixels of RGB."""
    raw = decoded(path, "v", "-vf", "scale=16:16,format=rgb24", "-fps_mode", "passthrough", "-f", "rawvideo")
    return np.frombuffer(raw, np.uint8).reshape(-1, 16 * 16 * 3).astype(int)


def sound(path, *options):
    return np.frombuffer(decoded(path, "a", *options, "-ar", "48000", "-f", "f32le"), np.float32).reshape(-1, 2)


def click_after_flash_ms(path):
    flash_s = times(path, "v")[pictures(path).sum(1).argmax()]
    return 1000 * (sound_start_s(path) + abs(sound(path)).sum(1).argmax() / 48000 - flash_s)


def packets(path):
    entries = ["-select_streams", "v:0", "-show_entries", "packet=data_hash", "-show_data_hash", "md5"]
    return [packet["data_hash"] for packet in probe(path, *entries)["packets"]]


def with_edits(path, *edits):
    """Rewrites the edit list of a mute MP4. An edit is its milliseconds, and its start in ticks or -1 for a gap."""
    data = path.read_bytes()
    at = data.index(b"elst", data.rindex(b"moov")) - 4
    old = int.from_bytes(data[at : at + 4])
    new = struct.pack(">I4sII", 16 + 12 * len(edits), b"elst", 0, len(edits))
    new += b"".join(struct.pack(">IiI", *edit, 1 << 16) for edit in edits)
    data = bytearray(data[:at] + new + data[at + old :])
    for name in (b"moov", b"trak", b"edts"):
        size = data.rindex(name, 0, at) - 4
        data[size : size + 4] = (int.from_bytes(data[size : size + 4]) + len(new) - old).to_bytes(4)
    path.write_bytes(data)
    return path
