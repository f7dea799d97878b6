"""A delivered track's peaks. They are read from the file, apart from the render, and cached in parts."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

from ..dsp.mix import in_order
from ..dsp.overview import column_starts, extremes
from ..schema.delivery import Track
from ..schema.errors import HitpointError
from ..store.cache import ArrayMemory
from ..store.progress import stop_if_asked

_HOP = 2**10
_BLOCK = 2**16
_PART = 2**22


def parts(track: Track) -> range:
    return range(-(-track.duration_samples // _PART))


def peaks(track: Track, start: int, stop: int, columns: int) -> np.ndarray:
    """Exact where a column is narrower than a cached peak; otherwise its edges are good to one such peak."""
    if stop - start < columns * _HOP:
        with open_track(track.path) as file:
            file.seek(start)
            found = file.read(stop - start, "float32", always_2d=True)
    else:  # The extremes of extremes are those of the audio.
        numbers = range(start // _PART, (stop - 1) // _PART + 1)
        read = []
        for part in in_order(lambda number: part_peaks(track, number), numbers):
            stop_if_asked()
            read.append(part)
        found = np.concatenate(read)
        first = numbers[0] * _PART
        found = found[(start - first) // _HOP : -((first - stop) // _HOP)]
    return extremes(found, column_starts(len(found), columns))


def part_peaks(track: Track, number: int) -> np.ndarray:
    memory = ArrayMemory("peaks", __name__)
    with open_track(track.path) as file:
        content = [track.digest, Path(track.path).stat().st_mtime_ns, number]
        if (found := memory.get(content)) is None:
            file.seek(number * _PART)
            # Whole numbers are read faster, and 16 bits are more than a screen shows.
            kind, scale = ("float32", 1) if file.subtype == "FLOAT" else ("int16", 2**15)
            blocks = (file.read(_BLOCK, kind, always_2d=True) for _ in range(_PART // _BLOCK))
            found = np.concatenate([extremes(block, np.arange(0, len(block), _HOP)) for block in blocks])
            found = found / np.float32(scale)
            memory.put([(content, found)])
    return found.reshape(-1, 2)


@contextmanager
def open_track(path: str) -> Iterator[soundfile.SoundFile]:
    try:
        with soundfile.SoundFile(path) as file:
            yield file
    except (OSError, soundfile.SoundFileError) as error:
        raise HitpointError("not_found", f"{path} is gone or damaged.", hint="Run the job again.") from error
