"""One sound made of a cue's rendered sounds: layered, repeated, and kept inside the cue's span."""

from dataclasses import astuple, dataclass, field
from typing import Any

import numpy as np

from ..dsp.audio import Audio, db_to_gain, silence
from ..dsp.finish.limiter import limiter_gain
from ..dsp.stops import bounded
from ..dsp.strokes import varied
from ..schema.finish import CEILING_DBTP
from ..store.progress import stop_if_asked
from .placeable import Sound, cached_sound


@dataclass(frozen=True)
class Entry:
    """Where a layer's or a stroke's sync point goes, in samples after the cue's, and its gain there."""

    offset: int = 0
    gain_db: float = 0.0


@dataclass(frozen=True)
class Shape:
    """Samples count from the cue's target, so a shape is the same wherever the cue is."""

    layers: tuple[Entry, ...] = (Entry(),)
    strokes: tuple[Entry, ...] = (Entry(),)
    vary: float = 0.0
    start: int | None = None
    stop: int | None = None

    @property
    def mixes(self) -> bool:
        return bool(self.layers != (Entry(),) or self.strokes != (Entry(),) or self.vary)

    @property
    def loudest_stroke(self) -> int:
        """The offset of the first of the loudest."""
        return max(self.strokes, key=lambda stroke: stroke.gain_db).offset

    def leaves_whole(self, sound: Sound) -> bool:
        starts_before = self.start is None or self.start < -sound.sync_sample
        stops_after = self.stop is None or self.stop > sound.frames - sound.sync_sample
        return starts_before and stops_after and not self.mixes


@dataclass(frozen=True)
class ShapeOrder:
    sounds: tuple[Sound, ...]
    """One for each layer."""
    shape: Shape
    sample_rate: int
    seed: int
    """Of the variation between strokes."""
    strikes: bool = False
    """Whether an attack is known to be on the cue."""
    label: str = field(default="", compare=False)

    @property
    def content(self) -> Any:
        sounds = [(sound.digest, sound.sync_sample) for sound in self.sounds]
        return [sounds, astuple(self.shape), self.sample_rate, self.seed, self.strikes]


def render_shape(order: ShapeOrder) -> Sound:
    """A mix is limited to the ceiling. A sound that is only cut keeps its level."""
    shape = order.shape
    rate = order.sample_rate
    audio, sync = _repeated(*_layered(order), order)
    start, stop = (None if edge is None else sync + edge for edge in (shape.start, shape.stop))
    audio, sync = bounded(audio, rate, sync=sync, start=start, stop=stop, strikes=order.strikes)
    if shape.mixes:
        audio *= limiter_gain(audio, rate, CEILING_DBTP).curve
    return cached_sound(audio, sync)


def _layered(order: ShapeOrder) -> tuple[Audio, int]:
    """The sum, and the frame of it that goes on the cue. One layer is in memory at a time."""
    if order.shape.layers == (Entry(),):
        return order.sounds[0].load(), order.sounds[0].sync_sample
    layers = list(zip(order.sounds, order.shape.layers, strict=True))
    sync = max(0, *(sound.sync_sample - at.offset for sound, at in layers))
    after = max(0, *(sound.frames - sound.sync_sample + at.offset for sound, at in layers))
    total = None
    for sound, at in layers:
        audio = sound.load()
        total = silence(sync + after, audio.shape[1]) if total is None else total
        _add(total, audio, sync + at.offset - sound.sync_sample, at.gain_db)
    assert total is not None
    return total, sync


def _repeated(stroke: Audio, sync: int, order: ShapeOrder) -> tuple[Audio, int]:
    shape = order.shape
    if shape.strokes == (Entry(),) and not shape.vary:
        return stroke, sync
    total = silence(shape.strokes[-1].offset + len(stroke), stroke.shape[1])
    for number, at in enumerate(shape.strokes):
        stop_if_asked()
        played = stroke
        if shape.vary:
            rng = np.random.default_rng([order.seed, number])
            played = varied(stroke, order.sample_rate, sync=sync, amount=shape.vary, rng=rng)
        _add(total, played, at.offset, at.gain_db)
    return total, sync


def _add(total: Audio, audio: Audio, first: int, gain_db: float) -> None:
    total[first : first + len(audio)] += audio * np.float32(db_to_gain(gain_db))
