"""Sounds ready to place: a take or a file, at the track's rate, edited and finished, with its sync point found."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal

from ..dsp.audio import Audio, as_stereo, loudest_frame, sample_peak
from ..dsp.edits import LOOK_S, Marked, backwards, faded_in, stretched, sucked_in, trimmed
from ..dsp.fades import cut_tail
from ..dsp.finish.chain import finish_sound, finish_stems
from ..dsp.finish.limiter import under_ceiling
from ..dsp.finish.recording import finish_recording, recording_settings
from ..dsp.onset import find_attack
from ..dsp.resample import resample
from ..schema.base import Record
from ..schema.edit import UNEDITED, Edit
from ..schema.finish import CEILING_DBTP, TAIL_CONTROLS, FinishSettings
from ..schema.own_file import OwnFile
from ..schema.sound import Layer
from ..schema.sound_kinds import KINDS
from ..schema.take import Take
from ..store import cache, user_files
from ..store.audio import AudioStore, cached_audio, checksum, take_audio
from ..timeline.clock import exact, to_samples
from .kept_part import Part, kept_part
from .take_audio import load_layers, load_mix

SyncBy = Literal["design", "search", "request"]
"""Where a sync point comes from: a take's own HIT, a HIT that was found in the audio, or the user."""


@dataclass(frozen=True)
class UserFile:
    own: OwnFile
    sha256: str

    @property
    def content(self) -> Any:
        """The file's name may decide how it is folded down."""
        return [self.sha256, self.own.fold_down]


@dataclass(frozen=True)
class SoundOrder:
    """Everything that decides a placed sound's samples. Its position and gain are not here."""

    source: Take | UserFile
    sample_rate: int
    finish: dict[str, Any]
    """The controls that are to differ from the sound's own."""
    sync_s: float | None
    """The point of the unedited sound that lands on the cue; None for its HIT."""
    label: str = field(default="", compare=False)
    edit: Edit = UNEDITED
    edge: Literal["start", "end"] | None = None
    """The end of the edited sound that lands on the cue, in place of `sync_s`."""
    suck_in: bool = False
    suck_in_s: float | None = None
    """The most that a suck-in may last."""

    @property
    def is_edited(self) -> bool:
        return self.suck_in or self.edit != UNEDITED

    @property
    def is_backwards(self) -> bool:
        return self.suck_in or self.edit.reverse

    @property
    def content(self) -> Any:
        source = self.source
        what = [source.take_id, source.mix, source.hit_sample] if isinstance(source, Take) else source.content
        edits = [self.edit.model_dump(exclude_defaults=True), self.edge, self.suck_in, self.suck_in_s]
        return [what, self.sample_rate, sorted(self.finish.items()), self.sync_s, *edits]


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


def _from_take(take: Take, order: SoundOrder) -> tuple[Marked, SyncBy, bool]:
    """The sound, and whether it differs from the take's own. A take is finished first, and then edited."""
    rate = order.sample_rate
    hit = to_samples(_hit_time(take), rate)
    if not order.is_edited:
        audio = _render_take(take, order)
        sync = hit if order.sync_s is None else min(_frame(order.sync_s, rate), len(audio) - 1)
        altered = rate != take.sample_rate or _settings(take, order) != take.finish
        return Marked(audio, hit, sync), "design" if order.sync_s is None else "request", altered
    controls = {name: value for name, value in order.finish.items() if name not in TAIL_CONTROLS}
    whole = _render_take(take, replace(order, finish=controls))
    part = kept_part(take, order.edit, len(whole) / rate)
    start, stop = _frame(part.start_s, rate), _frame(part.stop_s, rate)
    own_hit = (hit - start, bool(KINDS[take.kind].attack)) if start <= hit < stop else None
    sound, sync_by = _edited(trimmed(whole, rate, start, stop), part, own_hit, order)
    sound = _ended(sound, order)
    return replace(sound, audio=under_ceiling(sound.audio, CEILING_DBTP)), sync_by, True


def _from_file(file: UserFile, order: SoundOrder) -> tuple[Marked, SyncBy, bool]:
    """The sound, and whether it differs from the file's own. A file is edited first, and then finished."""
    rate = order.sample_rate
    with file.own.discreetly():
        whole_s = user_files.seconds(file.own.path)
        part = kept_part(file.own, order.edit, whole_s)
        read = Part(max(0, part.start_s - LOOK_S), part.stop_s + LOOK_S)
        audio, own_rate = user_files.decode(file.own.path, file.sha256, read)
    audio = as_stereo(resample(audio, own_rate, rate))
    first = _frame(read.start_s, rate)
    stop = len(audio) if part.stop_s == whole_s else _frame(part.stop_s, rate) - first
    audio = trimmed(audio, rate, _frame(part.start_s, rate) - first, stop)
    sound, sync_by = _edited(audio, part, None, order)
    if settings := recording_settings(order.finish):
        sound = replace(sound, audio=finish_recording(sound.audio, sound.hit, rate, settings))
    is_finished = settings is not None or not TAIL_CONTROLS.isdisjoint(order.finish)
    return _ended(sound, order), sync_by, is_finished or order.is_edited or rate != own_rate


def _edited(audio: Audio, part: Part, own_hit: tuple[int, bool] | None, order: SoundOrder) -> tuple[Marked, SyncBy]:
    """`audio` is the `part` that is kept. `own_hit` is a take's HIT in it, and whether that is an attack."""
    edit = order.edit
    rate = order.sample_rate
    hit, is_attack = own_hit or find_attack(audio, rate)
    sync = hit
    sync_by: SyncBy = "design" if own_hit else "search"
    if order.sync_s is not None and part.start_s <= order.sync_s <= part.stop_s:
        sync = min(_frame(order.sync_s, rate) - _frame(part.start_s, rate), len(audio) - 1)
        sync_by = "request"
    sound = stretched(
        Marked(audio, hit, sync), rate, factor=edit.stretch, semitones=edit.semitones, is_attack=is_attack
    )
    if edit.reverse:
        sound = backwards(sound)
    if not order.suck_in:
        sound = replace(sound, audio=faded_in(sound.audio, rate, edit.fade_in_s))
    return (replace(sound, sync=0), "request") if order.edge == "start" else (sound, sync_by)


def _ended(sound: Marked, order: SoundOrder) -> Marked:
    """With its tail cut and faded, and then turned into a suck-in if it is one."""
    rate = order.sample_rate
    if not TAIL_CONTROLS.isdisjoint(order.finish):
        tail = {control: order.finish.get(control) for control in TAIL_CONTROLS}
        sound = replace(sound, audio=cut_tail(sound.audio, rate, hit=sound.sync, **tail))
    if not order.suck_in:
        return sound
    sound = sucked_in(sound, rate, order.suck_in_s)
    return replace(sound, audio=faded_in(sound.audio, rate, order.edit.fade_in_s))


def _hit_time(take: Take) -> Fraction:
    return Fraction(take.hit_sample, take.sample_rate)


def _frame(seconds: float, sample_rate: int) -> int:
    return to_samples(exact(seconds), sample_rate)
