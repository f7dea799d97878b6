"""The onset check: is the sound's main attack, or its peak, top or start, on the sample that is put on the cue?"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from ..dsp.audio import Audio
from ..dsp.fold_down import with_every_channel
from ..dsp.main_attack import doubt_about_hit, louder_before
from ..dsp.onset import SEARCH_MS, onset_offset_ms
from ..dsp.resample import resample
from ..dsp.sync_points import FRAME_MS, sync_offset_ms
from ..schema.delivery import OnsetCheck
from ..schema.errors import HitpointError
from ..schema.sound import Layer
from ..schema.sound_kinds import KINDS
from ..schema.take import Take
from ..store.audio import take_audio
from .placeable import Sound, SoundOrder, edited_take, render

_TOLERANCE_MS = 2
_CHOOSE = "To choose the point that lands, set `sync_at_s`."


def check_onset(order: SoundOrder, sound: Sound) -> OnsetCheck:
    """`n/a` for a sound that lands by a sync point of the user's."""
    source = order.source
    if order.is_edited:
        return _of_edited(order, sound)
    if sound.sync_by == "request":
        return OnsetCheck(status="n/a")
    rate = order.sample_rate
    hit = sound.sync_sample
    if not isinstance(source, Take):
        audio = with_every_channel(sound.load())
        return _verdict(onset_offset_ms(audio, rate, hit), doubt_about_hit(audio, rate, hit), "file")
    if KINDS[source.kind].sync != "attack":
        return _check_swell(sound.load(), rate, hit, source.kind)
    attack = _sum_of(source, [name for name in source.layers if name in KINDS[source.kind].attack], rate)
    if _is_recording(source):
        # All that comes before a recording's HIT is in its Whoosh, even a main attack that the HIT has missed.
        doubt = doubt_about_hit(sound.load(), rate, hit)
    else:
        doubt = None if attack is None else louder_before(attack, rate, hit)
    if attack is None:
        return _verdict(onset_offset_ms(sound.load(), rate, hit), doubt, "mix")
    return _verdict(onset_offset_ms(attack, rate, hit), doubt, "attack_layers")


def _of_edited(order: SoundOrder, sound: Sound) -> OnsetCheck:
    """Measured on what is placed. A reversed sound is turned round again, as it lands by its former attack."""
    take = order.source if isinstance(order.source, Take) else None
    designed = take is not None and sound.sync_by == "design" and not _is_recording(take)
    if sound.sync_by == "request":
        return OnsetCheck(status="n/a")
    if sound.sync_by == "top":
        return _check_swell(sound.load(), order.sample_rate, sound.sync_sample, "reverse")
    if take and designed and not KINDS[take.kind].attack:
        if order.is_backwards or KINDS[take.kind].sync == "start":
            return OnsetCheck(status="n/a")
        return _check_swell(sound.load(), order.sample_rate, sound.sync_sample, take.kind)
    if not take and order.edit.reverse and order.finish:
        sound = render(replace(order, finish={}))  # Its reverb would run ahead of the former attack.
    rate = order.sample_rate
    audio = with_every_channel(sound.load())
    hit = sound.sync_sample
    measured_on = "mix" if take else "file"
    if take and designed and not order.suck_in:
        # As for an unedited take, the whoosh is left out.
        attack = _sum_of(take, [name for name in take.layers if name in KINDS[take.kind].attack], rate)
        if attack is not None:
            layers, _ = edited_take(attack, take, order, max(take.seconds, order.edit.out_s or 0))
            audio, hit, measured_on = layers.audio, layers.sync, "attack_layers"
    if order.is_backwards:
        audio, hit = audio[::-1].copy(), len(audio) - hit
    offset_ms = onset_offset_ms(audio, rate, hit)
    if offset_ms and order.is_backwards:
        offset_ms = -offset_ms
    return _verdict(offset_ms, None if designed else doubt_about_hit(audio, rate, hit), measured_on)


def _check_swell(audio: Audio, sample_rate: int, hit: int, kind: str) -> OnsetCheck:
    """On the finished sound, because reverb, drive and the limiter all move a peak or a top."""
    sync = KINDS[kind].sync
    if sync == "start" and hit:
        return OnsetCheck(status="n/a")  # It was made to swell in before its cue.
    offset_ms = sync_offset_ms(audio, sample_rate, sync, hit)
    reason = None
    if offset_ms is None:
        reason = f"The {kind} is silent."
    elif abs(offset_ms) > FRAME_MS:
        reason = off_its_cue(kind, sync, offset_ms)
    measured = {"measured_offset_ms": offset_ms, "measured_on": "mix", "point": sync}
    return OnsetCheck(status="review" if reason else "ok", reason=reason, **measured)


def off_its_cue(sound: str, point: str, offset_ms: float) -> str:
    advice = "Much `reverb` or `drive` moves it; lower them, or move the cue with `offset_ms`."
    return f"The {sound}'s {point} is {_from_the_cue(offset_ms)}. {advice}"


def _from_the_cue(offset_ms: float) -> str:
    return f"{abs(offset_ms):.0f} ms {'after' if offset_ms > 0 else 'before'} the cue"


def _verdict(
    offset_ms: float | None, doubt: str | None, measured_on: Literal["attack_layers", "mix", "file"]
) -> OnsetCheck:
    if offset_ms is None:
        reason = doubt or f"The sound has no clear attack within {SEARCH_MS} ms of the cue. {_CHOOSE}"
        return OnsetCheck(status="review", measured_on=measured_on, reason=reason)
    if not doubt and abs(offset_ms) > _TOLERANCE_MS:
        doubt = f"The nearest attack is {_from_the_cue(offset_ms)}. {_CHOOSE}"
    status = "review" if doubt else "ok"
    return OnsetCheck(status=status, measured_offset_ms=round(offset_ms, 2), measured_on=measured_on, reason=doubt)


def _is_recording(take: Take) -> bool:
    """Whether it is the faithful rebuild of a reference, whose HIT was found and not designed."""
    return "reference" in take.made_from and not take.sound


def _sum_of(take: Take, layers: Iterable[Layer], sample_rate: int) -> Audio | None:
    """None if a layer's file is missing."""
    try:
        first, *others = (take_audio().load(take.layers[name]) for name in layers)
    except HitpointError:
        return None
    return resample(sum(others, first), take.sample_rate, sample_rate)
