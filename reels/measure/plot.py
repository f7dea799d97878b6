"""The spectrogram of part of a reel, with its cues marked."""

import hashlib
import warnings
from pathlib import Path

import numpy as np

from ...schema.home import Home
from ...schema.text import one_line
from ...sounds.plots import FLOOR_DB, drawing
from ...store import cache
from ...store.atomic import replacing

_TICKS = {31: "31", 125: "125", 500: "500", 2000: "2k", 8000: "8k", 16000: "16k"}


def draw(power_db: np.ndarray, title: str, span_s: tuple[float, float], marks: list[tuple[float, str]]) -> Path:
    """A PNG in the cache. The rows run from 20 Hz to 20 kHz in equal ratios."""
    from matplotlib.figure import Figure  # It takes half a second to load, and most jobs never draw.

    content = [hashlib.sha256(power_db.tobytes()).hexdigest(), title, span_s, marks]
    path = Home.current().cache / "pictures" / f"{cache.key('mix', content, __name__)}.png"
    with drawing:
        if path.exists():
            return path
        figure = Figure((11, 4.5), dpi=100, layout="constrained")
        axes = figure.subplots()
        image = axes.imshow(
            power_db, "magma", vmin=FLOOR_DB, vmax=0, origin="lower", aspect="auto", extent=(*span_s, 0, 1)
        )
        axes.set_yticks(np.log10(np.array([*_TICKS]) / 20) / 3, [*_TICKS.values()])
        axes.set(ylabel="Hz", xlabel="Seconds from the track's start")
        figure.suptitle(one_line(title), parse_math=False)
        top = axes.secondary_xaxis("top")
        top.set_xticks([at for at, _ in marks], [one_line(cue)[:12] for _, cue in marks], rotation=90, parse_math=False)
        figure.colorbar(image, ax=axes, label="dB under the peak", pad=0.01)
        with replacing(path, durable=False) as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")
            figure.savefig(file, format="png")
    return path
