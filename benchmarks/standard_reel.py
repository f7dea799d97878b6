"""The standard reel, the NumPy peer that it is timed against, and a throwaway home to run it in.

The reel is 20 minutes at 24 fps, with 500 cues over 100 sounds of 3 to 5 s. Its delivery is a 48 kHz 24-bit
stereo track and a clip for each cue. Cut 2 has 13 frames more, a tenth of the way in, so nine cues in ten move.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

RATE, FPS = 48_000, 24
LEAD = RATE // 10


def make_reel(folder: Path, *, minutes: float = 20, cues: int = 500, sounds: int = 100, seed: int = 1) -> None:
    """Writes the sounds, `cut1.json` and `cut2.json`."""
    rng = np.random.default_rng(seed)
    paths = [folder / f"hit{number:03}.wav" for number in range(sounds)]
    for path in paths:
        seconds = rng.uniform(3, 5)
        time = np.arange(int(seconds * RATE))[:, None] / RATE
        tone = 0.2 * np.sin(2 * np.pi * rng.uniform(40, 90) * time)
        hit = (tone + 0.06 * rng.standard_normal((len(time), 2))) * np.exp(-6.9 * time / seconds)
        soundfile.write(path, np.pad(hit, ((LEAD, 0), (0, 0))), RATE, "PCM_24")
    length = int(minutes * 60 * FPS)
    frames = sorted(rng.choice(np.arange(FPS, length - 8 * FPS), cues, replace=False).tolist())
    for name, inserted in {"cut1": 0, "cut2": 13}.items():
        moved = [frame + inserted * (frame > length // 10) for frame in frames]
        sheet = {
            "name": name,
            "timeline": {"fps": "24", "start_timecode": "01:00:00:00", "duration_frames": length + inserted},
            "cues": [
                {"id": f"C{i + 1:03}", "at_frame": frame, "audio_path": str(paths[i % sounds]), "gain_db": -(i % 4)}
                for i, frame in enumerate(moved)
            ],
            "markers": ["edl", "wav_cues"],
        }
        (folder / f"{name}.json").write_text(json.dumps(sheet))


def numpy_peer(sheet_path: Path, out: Path) -> None:
    """The whole track in memory, and the clips: no stamps, ceiling, checks, timelines or reports."""
    sheet = json.loads(sheet_path.read_text())
    out.mkdir()
    track = np.zeros((sheet["timeline"]["duration_frames"] * RATE // FPS, 2), np.float32)
    loaded = {path: soundfile.read(path, dtype="float32")[0] for path in {cue["audio_path"] for cue in sheet["cues"]}}
    for cue in sheet["cues"]:
        clip = loaded[cue["audio_path"]] * np.float32(10 ** (cue["gain_db"] / 20))
        track[cue["at_frame"] * RATE // FPS - LEAD :][: len(clip)] += clip
        soundfile.write(out / f"{cue['id']}.wav", clip, RATE, "PCM_24")
    soundfile.write(out / "track.wav", track, RATE, "PCM_24")


def floor(sheet_path: Path, out: Path) -> None:
    """As many bytes in as many files, from memory."""
    sheet, zeros = json.loads(sheet_path.read_text()), memoryview(bytes(2**21))
    out.mkdir()
    sizes = [Path(cue["audio_path"]).stat().st_size for cue in sheet["cues"]]
    for number, size in enumerate([*sizes, sheet["timeline"]["duration_frames"] * RATE // FPS * 6]):
        with (out / str(number)).open("wb") as file:
            file.writelines(zeros[: size - done] for done in range(0, size, len(zeros)))


def hitpoint(*arguments: object) -> dict[str, Any]:
    command = [Path(sys.executable).with_name("hitpoint"), *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout)


@contextmanager
def scratch_home() -> Iterator[Path]:
    """A folder to work in, with a running service whose home is inside it."""
    with tempfile.TemporaryDirectory() as name:
        os.environ["HITPOINT_HOME"] = f"{name}/home"
        os.environ["HITPOINT_IDLE_MINUTES"] = "30"  # In case the benchmark is killed.
        try:
            hitpoint("status")
            yield Path(name)
        finally:
            hitpoint("stop")
