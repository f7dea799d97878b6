"""The steps of an edit that files and takes share, in their order."""

from dataclasses import replace
from typing import Literal

from ..dsp.audio import Audio
from ..dsp.edits import Marked, backwards, faded_in, from_its_top, stretched, sucked_in
from ..dsp.fades import cut_tail
from ..dsp.fold_down import with_every_channel
from ..dsp.onset import find_attack
from ..schema.finish import TAIL_CONTROLS
from ..timeline.clock import exact, to_samples
from .kept_part import Part
from .sound_order import SoundOrder

SyncBy = Literal["design", "search", "top", "request"]
"""Where a sync point comes from: a take's own HIT, a HIT or a top that was found in the audio, or the user."""


def edited(audio: Audio, part: Part, own_hit: tuple[int, bool] | None, order: SoundOrder) -> tuple[Marked, SyncBy]:
    """`audio` is the `part` that is kept. `own_hit` is a take's HIT in it, and whether that is an attack."""
    edit = order.edit
    rate = order.sample_rate
    hit, is_attack = own_hit or find_attack(with_every_channel(audio), rate)
    sync = hit
    sync_by: SyncBy = "design" if own_hit else "search"
    if order.sync_s is not None and part.start_s <= order.sync_s <= part.stop_s:
        sync = min(sample_at(order.sync_s, rate) - sample_at(part.start_s, rate), len(audio) - 1)
        sync_by = "request"
    sound = stretched(
        Marked(audio, hit, sync), rate, factor=edit.stretch, semitones=edit.semitones, is_attack=is_attack
    )
    if edit.reverse:
        sound = backwards(sound)
    if not order.suck_in:
        sound = replace(sound, audio=faded_in(sound.audio, rate, edit.fade_in_s))
    return (replace(sound, sync=0), "request") if order.edge == "start" else (sound, sync_by)


def ended(sound: Marked, sync_by: SyncBy, order: SoundOrder) -> tuple[Marked, SyncBy]:
    """With its tail cut and faded, and then turned into a suck-in if it is one."""
    rate = order.sample_rate
    if not TAIL_CONTROLS.isdisjoint(order.finish):
        tail = {control: order.finish.get(control) for control in TAIL_CONTROLS}
        sound = replace(sound, audio=cut_tail(sound.audio, rate, hit=sound.sync, **tail))
    if not order.suck_in:
        return sound, sync_by
    if sync_by != "request" and (topped := from_its_top(sound, rate)):
        sound, sync_by = topped, "top"
    sound = sucked_in(sound, rate, order.suck_in_s)
    return replace(sound, audio=faded_in(sound.audio, rate, order.edit.fade_in_s)), sync_by


def sample_at(seconds: float, sample_rate: int) -> int:
    return to_samples(exact(seconds), sample_rate)
