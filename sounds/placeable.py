"""Sounds ready to place: a take or a file, at the track's rate, edited and finished, with its sync point found."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction

from ..dsp.audio import Audio, as_stereo, loudest_frame, sample_peak
from ..dsp.edits import LOOK_S, Marked, trimmed
from ..dsp.fades import cut_tail
from ..dsp.finish.chain import finish_sound, finish_stems
from ..dsp.finish.limiter import under_ceiling
from ..dsp.finish.recording import finish_recording, recording_settings
from ..dsp.resample import resample
from ..schema.base import Record
from ..schema.finish import CEILING_DBTP, TAIL_CONTROLS, FinishSettings
from ..schema.sound import Layer
from ..schema.sound_kinds import KINDS
from ..schema.take import Take
from ..store import cache, user_files
from ..store.audio import AudioStore, cached_audio, checksum, take_audio
from ..timeline.clock import to_samples
from .edit_steps import SyncBy, edited, ended, sample_at
from .kept_part import Part, kept_part
from .sound_order import SoundOrder, UserFile
from .take_audio import load_layers, load_mix


class Sound(Record):
    digest: str
    checksum: str
    is_take_mix: bool
    """Whether this is a take's own audio. Anything else lives in the cache."""
    altered: bool
    frames: int
    sync_sample: int
    """It equals `frames` for a sound that ends on its cue."""
    loudest_sample: int
    peak: float
    sync_by: SyncBy = "design"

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


def cached_sound(audio: Audio, sync_sample: int, sync_by: SyncBy = "design") -> Sound:
    """Stores audio that was made of other sounds."""
    return Sound(
        digest=cached_audio().put(audio),
        checksum=checksum(audio),
        is_take_mix=False,
        altered=True,
        frames=len(audio),
        sync_sample=sync_sample,
        loudest_sample=loudest_frame(audio),
        peak=sample_peak(audio),
        sync_by=sync_by,
    )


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
    sound, sync_by, altered = _from_take(source, order) if isinstance(source, Take) else _from_file(source, order)
    audio = sound.audio
    own_mix = source.mix if isinstance(source, Take) and not altered else None
    return Sound(
        digest=own_mix or cached_audio().put(audio),
        checksum=checksum(audio),
        is_take_mix=bool(own_mix),
        altered=altered,
        frames=len(audio),
        sync_sample=len(audio) if order.edge == "end" else sound.sync,
        loudest_sample=loudest_frame(audio),
        peak=sample_peak(audio),
        sync_by="request" if order.edge == "end" and not order.suck_in else sync_by,
    )


def render_stems(take: Take, order: SoundOrder) -> dict[Layer, Audio]:
    stems = finish_stems(load_layers(take), take.hit_sample, take.sample_rate, take_settings(take, order))
    return {name: resample(audio, take.sample_rate, order.sample_rate) for name, audio in stems.items()}


def _render_take(take: Take, order: SoundOrder) -> Audio:
    settings = take_settings(take, order)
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


def take_settings(take: Take, order: SoundOrder) -> FinishSettings:
    """A tail that is asked for counts from the sync point, if that comes after the HIT."""
    late_s = (order.sync_s or 0) - float(_hit_time(take))
    later_end = (
        {"max_tail_s": order.finish["max_tail_s"] + late_s} if "max_tail_s" in order.finish and late_s > 0 else {}
    )
    return take.finish.but(order.finish | later_end)


def _from_take(take: Take, order: SoundOrder) -> tuple[Marked, SyncBy, bool]:
    """The sound, and whether it differs from the take's own. A take is finished first, and then edited."""
    rate = order.sample_rate
    if not order.is_edited:
        hit = to_samples(_hit_time(take), rate)
        audio = _render_take(take, order)
        sync = hit if order.sync_s is None else min(sample_at(order.sync_s, rate), len(audio) - 1)
        altered = rate != take.sample_rate or take_settings(take, order) != take.finish
        return Marked(audio, hit, sync), "design" if order.sync_s is None else "request", altered
    controls = {name: value for name, value in order.finish.items() if name not in TAIL_CONTROLS}
    whole = _render_take(take, replace(order, finish=controls))
    sound, sync_by = edited_take(whole, take, order, len(whole) / rate)
    sound, sync_by = ended(sound, sync_by, order)
    return replace(sound, audio=under_ceiling(sound.audio, CEILING_DBTP)), sync_by, True


def edited_take(audio: Audio, take: Take, order: SoundOrder, whole_s: float) -> tuple[Marked, SyncBy]:
    """`audio` is the take at the order's rate, or some of its layers. `whole_s` is the finished take's length."""
    rate = order.sample_rate
    hit = to_samples(_hit_time(take), rate)
    part = kept_part(take, order.edit, whole_s)
    start, stop = sample_at(part.start_s, rate), sample_at(part.stop_s, rate)
    own_hit = (hit - start, bool(KINDS[take.kind].attack)) if start <= hit < stop else None
    return edited(trimmed(audio, rate, start, stop), part, own_hit, order)


def _from_file(file: UserFile, order: SoundOrder) -> tuple[Marked, SyncBy, bool]:
    """The sound, and whether it differs from the file's own. A file is edited first, and then finished."""
    rate = order.sample_rate
    with file.own.discreetly():
        whole_s = user_files.seconds(file.own.path)
        part = kept_part(file.own, order.edit, whole_s)
        read = Part(max(0, part.start_s - LOOK_S), part.stop_s + LOOK_S)
        audio, own_rate = user_files.decode(file.own.path, file.sha256, read, order.layout)
    audio = as_stereo(resample(audio, own_rate, rate))
    first = sample_at(read.start_s, rate)
    stop = len(audio) if part.stop_s == whole_s else sample_at(part.stop_s, rate) - first
    audio = trimmed(audio, rate, sample_at(part.start_s, rate) - first, stop)
    sound, sync_by = edited(audio, part, None, order)
    if settings := recording_settings(order.finish):
        sound = replace(sound, audio=finish_recording(sound.audio, sound.hit, rate, settings))
    is_finished = settings is not None or not TAIL_CONTROLS.isdisjoint(order.finish)
    return *ended(sound, sync_by, order), is_finished or order.is_edited or rate != own_rate


def _hit_time(take: Take) -> Fraction:
    return Fraction(take.hit_sample, take.sample_rate)
