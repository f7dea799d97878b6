"""A take's picture: waveform, spectrogram and layers, with its sync point marked."""

import threading
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ..dsp.finish.layers import shape_layers
from ..dsp.overview import column_starts, envelope_db, extremes, spectrogram_db
from ..schema.home import Home
from ..schema.sound_kinds import CONTROL_GROUP, sync_name
from ..schema.take import Take
from ..schema.text import one_line
from ..store import cache
from ..store.atomic import replacing
from .take_audio import card_of, load_layers, load_mix

_COLUMNS = 1000
FLOOR_DB = -90
_LAYER_COLOURS = {"whoosh": "#56b4e9", "sub": "#7b3294", "crack": "#e69f00", "body": "#222222", "debris": "#009e73"}
_HIT_COLOUR = "#e4002b"
drawing = threading.Lock()
"""Matplotlib is not thread-safe."""


def picture_of(take: Take) -> Path:
    """A PNG in the cache."""
    path = Home.current().cache / "pictures" / f"{cache.key('take', [take.take_id, take.mix], __name__)}.png"
    with drawing:
        if not path.exists():
            figure = _draw(take)
            with replacing(path, durable=False) as file, warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Glyph")
                figure.savefig(file, format="png")
    return path


def _draw(take: Take) -> Any:
    from matplotlib.figure import Figure  # It takes half a second to load, and most jobs never draw.

    mix = load_mix(take)
    rate = take.sample_rate
    card = card_of(take)
    start, stop = -take.hit_sample / rate, (take.frames - take.hit_sample) / rate
    figure = Figure((11, 7.5), dpi=100, layout="constrained")
    wave, spectrum, layers = figure.subplots(3, sharex=True, height_ratios=[2, 3.5, 2.5])
    levels = f"{card.loudness_lufs} LUFS, {card.true_peak_dbtp} dBTP" if card.loudness_lufs else "too quiet to gate"
    point = sync_name(take.kind)
    kind = f"{take.kind} in {card.pitch}" if card.pitch else take.kind
    about = f"{take.take_id}   {kind}   {point} at {card.hit_s:g} s   tail {card.tail_s:g} s   {levels}"
    wave.set_title(f"{one_line(take.name)[:100]}\n{about}", loc="left", parse_math=False)

    at = column_starts(len(mix), _COLUMNS)
    lows, highs = extremes(mix, at).T
    wave.fill_between(start + at / rate, lows, highs, color="#33475b", linewidth=0.4)
    wave.set(ylim=(-1, 1), ylabel="Waveform")
    side, shift = ("right", -4) if stop < -start / 8 else ("left", 4)
    wave.annotate(point, (0, 1), (shift, -12), textcoords="offset points", ha=side, color=_HIT_COLOUR, weight="bold")

    hz, power_db = spectrogram_db(mix, rate, _COLUMNS)
    image = spectrum.imshow(
        power_db, "magma", vmin=FLOOR_DB, vmax=0, origin="lower", aspect="auto", extent=(start, stop, 0, len(hz))
    )
    ticks = {31: "31", 125: "125", 500: "500", 2000: "2k", 8000: "8k", 16000: "16k"}
    spectrum.set_yticks(np.searchsorted(hz, list(ticks)), list(ticks.values()))
    spectrum.set_ylabel("Hz")
    figure.colorbar(image, ax=spectrum, label="dB under the peak", pad=0.01)

    for name, audio in shape_layers(load_layers(take), take.hit_sample, rate, take.finish)[0].items():
        at, level_db = envelope_db(audio, rate)
        colour = _LAYER_COLOURS[CONTROL_GROUP[name]]
        layers.plot(start + at / rate, level_db, color=colour, linewidth=1.1, label=name.capitalize())
    layers.set(ylim=(-80, 0), ylabel="Layers before reverb, dBFS", xlabel=f"Seconds from the {point}")
    layers.set_xlim(start - 0.01 * (stop - start), max(stop, 0.01 * (stop - start)))
    if layers.lines:
        layers.legend(loc="upper left" if stop < -start else "upper right", ncols=5, frameon=False)
    for axes in (wave, spectrum, layers):
        axes.axvline(0, color=_HIT_COLOUR, linewidth=0.8)
    return figure
