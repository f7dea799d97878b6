"""A cue's sound in the channels of the track, and in its place among them."""

from dataclasses import astuple, dataclass, field, replace
from typing import Any

from ..dsp.audio import Audio, db_to_gain
from ..dsp.onset import find_attacks
from ..dsp.surround.curves import power, step_frames
from ..dsp.surround.panner import hold_still, pan_across, pan_back, path_of, through_centre
from ..dsp.surround.speakers import LFE
from ..dsp.surround.steering import Steering, steer
from ..dsp.surround.upmix import upmix
from ..schema.layouts import Layout
from ..schema.output import STEREO
from ..schema.pan import NO_LFE_DB, Pan
from ..schema.sound_kinds import KINDS
from ..schema.take import Take
from .placeable import Sound, cached_sound
from .shaped import Shape
from .sound_order import SoundOrder
from .take_layers import TakeLayers

_PASSING_SHARE = 0.1
"""A recording with at least this much of its energy on each side of its sync point passes by there."""


@dataclass(frozen=True)
class PanOrder:
    sound: Sound
    """In stereo, or already in the layout."""
    parts: tuple[tuple[SoundOrder, Sound], ...]
    """What it was made of, with `shape`."""
    shape: Shape
    layout: Layout
    pan: Pan | None = None
    lfe_db: float = 0.0
    label: str = field(default="", compare=False)

    @property
    def sample_rate(self) -> int:
        return self.parts[0][0].sample_rate

    @property
    def content(self) -> Any:
        sound = [self.sound.digest, self.sound.sync_sample, self.sound.sync_by]
        parts = [order.content for order, _ in self.parts]
        return [sound, parts, astuple(self.shape), self.layout.name, self.pan, self.lfe_db]


def render_panned(order: PanOrder) -> Sound:
    """It has the frames and the sync point of `order.sound`."""
    audio = _panned(order, order.pan) if order.pan else _in_layout(order.sound.load(), order)
    if audio.shape[1] > STEREO:
        audio[:, LFE] = 0 if order.lfe_db == NO_LFE_DB else audio[:, LFE] * db_to_gain(order.lfe_db)
    return cached_sound(audio, order.sound.sync_sample, order.sound.sync_by)


def _in_layout(audio: Audio, order: PanOrder) -> Audio:
    if audio.shape[1] == len(order.layout.channels):
        return audio
    layers = _layers(order)
    debris = layers.debris_in(audio) if layers else None
    return upmix(audio, order.sample_rate, order.layout, _steering(audio, order, layers), debris)


def _panned(order: PanOrder, pan: Pan) -> Audio:
    rate = order.sample_rate
    audio = order.sound.load()
    passes = _passes_by(audio, order)
    across, depth = path_of(pan, audio, rate, order.sound.sync_sample if passes else None)
    if passes and pan.start.across != pan.end.across and audio.shape[1] == STEREO:
        hold_still(audio, rate)
    if audio.shape[1] < len(order.layout.channels):
        steering = _steering(audio, order, _layers(order))
        pan_across(audio, rate, across)
        audio = upmix(audio, rate, order.layout, steering.for_a_pan(across))
        through_centre(audio, rate, across, depth)
    else:
        pan_across(audio, rate, across)
    if audio.shape[1] > STEREO:
        pan_back(audio, rate, depth)
    return audio


def _passes_by(audio: Audio, order: PanOrder) -> bool:
    source = order.parts[0][0].source
    if len(order.shape.strokes) > 1:
        return False
    if isinstance(source, Take):
        return KINDS[source.kind].sync == "peak"
    energy = power(audio, order.sample_rate)
    before = energy[: order.sound.sync_sample // step_frames(order.sample_rate)].sum()
    return bool(min(before, energy.sum() - before) > _PASSING_SHARE * energy.sum())


def _steering(audio: Audio, order: PanOrder, layers: TakeLayers | None) -> Steering:
    strokes = [order.sound.sync_sample + stroke.offset for stroke in order.shape.strokes]
    parts = zip(order.parts, order.shape.layers, strict=True)
    in_a_stroke = [at.offset + attack for part, at in parts for attack in _attacks(*part)]
    attacks = [stroke + attack for stroke in strokes for attack in in_a_stroke]
    steering = steer(audio, order.sample_rate, attacks)
    return replace(steering, lfe=layers.sub_gains()) if layers else steering


def _attacks(order: SoundOrder, sound: Sound) -> list[int]:
    """In frames from the sound's sync point. A take's is known, and those of other sounds are searched for."""
    take = order.source
    if isinstance(take, Take) and not order.is_edited:
        return [_hit(take, order) - sound.sync_sample] if KINDS[take.kind].attack else []
    found = [frame - sound.sync_sample for frame in find_attacks(sound.load(), order.sample_rate)]
    is_struck = KINDS[take.kind].attack if isinstance(take, Take) else sound.sync_by == "search"
    return [0, *found] if is_struck and sound.sync_by != "request" else found


def _hit(take: Take, order: SoundOrder) -> int:
    return round(take.hit_sample * order.sample_rate / take.sample_rate)


def _layers(order: PanOrder) -> TakeLayers | None:
    """Only for one stroke of one unedited take, whose layers line up with what is played."""
    (part, sound), *others = order.parts
    if others or order.shape.mixes or part.is_edited or not isinstance(part.source, Take):
        return None
    return TakeLayers(part.source, part, sound.sync_sample - order.sound.sync_sample, order.sound.frames)
