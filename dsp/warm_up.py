"""Runs each kernel once, so that no job waits for one: some seconds after an installation, and later half of one."""

from ..schema.output import STEREO
from .audio import Audio, silence
from .levels import Forgetful, measure_mix
from .mix import Mixer, Voice
from .onset import find_hit
from .pcm import pack, quantise
from .placement_check import ExpectedSound, PlacementCheck
from .synth.players import Wave, empty

_RATE = 48_000
_FRAMES = 4800


def warm_up() -> None:
    click = silence(_FRAMES, STEREO)
    click[_FRAMES // 2] = 0.5

    def read(start: int, stop: int) -> Audio:
        return click[start:stop].copy()

    Wave.sine(440).play(empty(_FRAMES), level=1)
    hit = find_hit(click, _RATE)
    mixer = Mixer([Voice(read, "click", 0, 0, _FRAMES, 1)], STEREO)
    measure_mix(mixer, _FRAMES, _RATE, Forgetful(), lambda *_: None)
    for seed in (None, 0):
        pack(quantise(click, 24, dither_seed=seed), 24)
    PlacementCheck([ExpectedSound(read, _FRAMES, hit, hit, hit, 1.0)], span=(0, _FRAMES), step=None).in_track(0, read)
