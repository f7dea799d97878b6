"""Sounds ready to place: a take or a file, at the track's rate, with its tail cut and its sync point found."""

from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

from ..dsp.audio import Audio, as_stereo, loudest_frame, sample_peak
from ..dsp.fades import cut_tail
from ..dsp.onset import find_hit, onset_offset_ms
from ..dsp.resample import resample
from ..schema.base import Record
from ..schema.delivery import OnsetCheck
from ..schema.errors import HitpointError
from ..schema.sound import Finish, Take
from ..timeline.clock import exact, to_samples
from . import user_files
from .audio import AudioStore, cached_audio, take_audio

_ONSET_TOLERANCE_MS = 2


@dataclass(frozen=True)
class UserFile:
    path: Path
    sha256: str


@dataclass(frozen=True)
class SoundOrder:
    """Everything that decides a placed sound's samples. Its position and gain are not here."""

    source: Take | UserFile
    sample_rate: int
    finish: Finish
    sync_s: float | None
    """The point of the sound that lands on the cue; None for its HIT."""
    label: str = field(default="", compare=False)

    @property
    def content(self) -> Any:
        source = self.source
        what = [source.take_id, source.mix, source.hit_sample] if isinstance(source, Take) else source.sha256
        return [what, self.sample_rate, self.finish.model_dump(exclude_none=True), self.sync_s]


class Sound(Record):
    digest: str
    is_take_mix: bool
    """Whether this is a take's own audio. Anything else lives in the cache."""
    altered: bool
    frames: int
    sync_sample: int
    loudest_sample: int
    peak: float

    @property
    def store(self) -> AudioStore:
        return take_audio() if self.is_take_mix else cached_audio()


def render(order: SoundOrder) -> Sound:
    source, rate, finish = order.source, order.sample_rate, order.finish
    original, own_rate = _load(source)
    audio = as_stereo(resample(original, own_rate, rate))
    asked = None if order.sync_s is None else min(to_samples(exact(order.sync_s), rate), len(audio) - 1)
    if isinstance(source, Take):
        hit = to_samples(Fraction(source.hit_sample, own_rate), rate)
    else:
        hit = find_hit(audio, rate) if asked is None else asked
    sync = hit if asked is None else asked
    finished = bool(finish.model_dump(exclude_none=True))
    if finished:
        audio = cut_tail(audio, rate, hit=max(hit, sync), max_tail_s=finish.max_tail_s, fade_out_s=finish.fade_out_s)
    altered = finished or rate != own_rate
    own_mix = source.mix if isinstance(source, Take) and not altered else None
    return Sound(
        digest=own_mix or cached_audio().put(audio),
        is_take_mix=bool(own_mix),
        altered=altered,
        frames=len(audio),
        sync_sample=sync,
        loudest_sample=loudest_frame(audio),
        peak=sample_peak(audio),
    )


def check_onset(order: SoundOrder, sound: Sound) -> OnsetCheck:
    """Measure how far the sound's attack is from the sample that is put on the cue."""
    if order.sync_s is not None:
        return OnsetCheck(status="n/a")
    measured_on: Literal["attack_layers", "mix", "file"] = "mix" if isinstance(order.source, Take) else "file"
    audio = _attack_layers(order.source, order.sample_rate) if isinstance(order.source, Take) else None
    if audio is None:
        audio = sound.store.load(sound.digest)
    else:
        measured_on = "attack_layers"
    offset = onset_offset_ms(audio, order.sample_rate, sound.sync_sample)
    if offset is None:
        return OnsetCheck(status="review", measured_on=measured_on)
    status = "ok" if abs(offset) <= _ONSET_TOLERANCE_MS else "review"
    return OnsetCheck(status=status, measured_offset_ms=round(offset, 2), measured_on=measured_on)


def _load(source: Take | UserFile) -> tuple[Audio, int]:
    if isinstance(source, UserFile):
        return user_files.decode(source.path, source.sha256)
    try:
        return take_audio().load(source.mix), source.sample_rate
    except HitpointError as error:
        raise HitpointError(error.code, f"Take {source.take_id}: {error.message}", hint=error.hint) from error


def _attack_layers(take: Take, sample_rate: int) -> Audio | None:
    try:
        first, *others = (take_audio().load(digest) for name, digest in take.layers.items() if name != "whoosh")
    except HitpointError:
        return None
    return resample(sum(others, first), take.sample_rate, sample_rate)
