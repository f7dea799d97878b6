"""Sounds ready to place: a take or a file, at the track's rate, with its finish applied and its sync point found."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ..dsp.audio import Audio, as_stereo, loudest_frame, sample_peak
from ..dsp.fades import cut_tail
from ..dsp.finish.chain import finish_sound, finish_stems
from ..dsp.finish.limiter import under_ceiling
from ..dsp.onset import find_hit
from ..dsp.resample import resample
from ..schema.base import Record
from ..schema.finish import CEILING_DBTP, TAIL_CONTROLS, FinishSettings
from ..schema.own_file import OwnFile
from ..schema.sound import Layer
from ..schema.take import Take
from ..store import cache, user_files
from ..store.audio import AudioStore, cached_audio, checksum, take_audio
from ..timeline.clock import exact, to_samples
from .take_audio import load_layers, load_mix


@dataclass(frozen=True)
class UserFile:
    own: OwnFile
    sha256: str


@dataclass(frozen=True)
class SoundOrder:
    """Everything that decides a placed sound's samples. Its position and gain are not here."""

    source: Take | UserFile
    sample_rate: int
    finish: dict[str, Any]
    """The controls that are to differ from the sound's own."""
    sync_s: float | None
    """The point of the sound that lands on the cue; None for its HIT."""
    label: str = field(default="", compare=False)

    @property
    def content(self) -> Any:
        source = self.source
        what = [source.take_id, source.mix, source.hit_sample] if isinstance(source, Take) else source.sha256
        return [what, self.sample_rate, sorted(self.finish.items()), self.sync_s]


class Sound(Record):
    digest: str
    checksum: str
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

    def is_intact(self) -> bool:
        return self.store.still_holds(self.digest, self.checksum)

    def load(self) -> Audio:
        audio = self.store.read(self.digest, 0, self.frames)
        if checksum(audio) != self.checksum:
            raise self.store.damaged(self.digest)
        return audio


@contextmanager
def relying_on(sounds: Iterable[Sound]) -> Iterator[None]:
    """Spans are read with no check. If a sound changed in the block, nothing that was made of it may be kept."""
    distinct = {sound.digest: sound for sound in sounds}
    try:
        yield
    finally:
        if changed := next((sound for sound in distinct.values() if not sound.is_intact()), None):
            cache.forget_results()
            raise changed.store.damaged(changed.digest)


def render(order: SoundOrder) -> Sound:
    source = order.source
    if isinstance(source, Take):
        audio = _render_take(source, order)
        hit = to_samples(_hit_time(source), order.sample_rate)
        altered = order.sample_rate != source.sample_rate or _settings(source, order) != source.finish
    else:
        audio, hit, altered = _render_file(source, order)
    own_mix = source.mix if isinstance(source, Take) and not altered else None
    return Sound(
        digest=own_mix or cached_audio().put(audio),
        checksum=checksum(audio),
        is_take_mix=bool(own_mix),
        altered=altered,
        frames=len(audio),
        sync_sample=hit if order.sync_s is None else _asked_sync(order, audio),
        loudest_sample=loudest_frame(audio),
        peak=sample_peak(audio),
    )


def render_stems(take: Take, order: SoundOrder) -> dict[Layer, Audio]:
    stems = finish_stems(load_layers(take), take.hit_sample, take.sample_rate, _settings(take, order))
    return {name: resample(audio, take.sample_rate, order.sample_rate) for name, audio in stems.items()}


def _render_take(take: Take, order: SoundOrder) -> Audio:
    settings = _settings(take, order)
    own = take.finish
    if settings == own:
        audio = load_mix(take)
    elif settings.but(dict.fromkeys(TAIL_CONTROLS)) == own:
        tail = settings.model_dump(include=TAIL_CONTROLS)
        audio = cut_tail(load_mix(take), take.sample_rate, hit=take.hit_sample, **tail)
    else:
        audio = finish_sound(load_layers(take), take.hit_sample, take.sample_rate, settings).audio
    if settings == own and take.sample_rate == order.sample_rate:
        return audio
    return under_ceiling(resample(audio, take.sample_rate, order.sample_rate), CEILING_DBTP)


def _settings(take: Take, order: SoundOrder) -> FinishSettings:
    """A tail that is asked for counts from the sync point, if that comes after the HIT."""
    late_s = (order.sync_s or 0) - float(_hit_time(take))
    later_end = (
        {"max_tail_s": order.finish["max_tail_s"] + late_s} if "max_tail_s" in order.finish and late_s > 0 else {}
    )
    return take.finish.but(order.finish | later_end)


def _render_file(file: UserFile, order: SoundOrder) -> tuple[Audio, int, bool]:
    """The audio, its HIT or sync point, and whether it differs from the file's own."""
    with file.own.discreetly():
        original, own_rate = user_files.decode(file.own.path, file.sha256)
    rate = order.sample_rate
    tail = {control: order.finish.get(control) for control in TAIL_CONTROLS}
    audio = as_stereo(resample(original, own_rate, rate))
    hit = find_hit(audio, rate) if order.sync_s is None else _asked_sync(order, audio)
    cut = any(value is not None for value in tail.values())
    return cut_tail(audio, rate, hit=hit, **tail) if cut else audio, hit, cut or rate != own_rate


def _hit_time(take: Take) -> Fraction:
    return Fraction(take.hit_sample, take.sample_rate)


def _asked_sync(order: SoundOrder, audio: Audio) -> int:
    return min(to_samples(exact(order.sync_s or 0), order.sample_rate), len(audio) - 1)
