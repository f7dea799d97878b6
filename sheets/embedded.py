"""The size of the hand-offs that hold the delivery's audio, or a copy of it. They store each distinct sound once."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..schema import limits
from ..schema.cue_sheet import POSITIONS, CueSheet
from ..schema.errors import Faults
from ..schema.handoffs import HANDOFFS, Embedding
from ..schema.take import Take
from ..sounds.take_audio import SLACK_S
from ..timeline.clock import Clock
from .new_sound import NewSound
from .outputs import longest_track, padding_samples
from .parts import Part

if TYPE_CHECKING:
    from .plan import CuePlan

_PLACING = {*POSITIONS, "id", "name", "group", "same_as", "offset_ms", "starts", "ends", "anchor", "known_as", "was"}
"""Keys that do not change a cue's samples, or only through its source, shape and gain."""


def check_embedded_sizes(sheet: CueSheet, clock: Clock, length: int, cues: Sequence["CuePlan"], faults: Faults) -> None:
    for name, cost, size in embedded_bytes(sheet, clock, length, cues):
        if cost.limit_bytes and size > cost.limit_bytes:
            label = HANDOFFS[name].label
            message = f"The {label} would be up to {size / 1e9:.2f} GB; DAWs keep to {cost.limit_bytes / 1e9:g} GB."
            others = "split the reel" if sheet.stems == "clips" else "set `stems: clips`"
            hint = f"Ask for `{name}_linked`, which has no such limit, or {others}."
            faults.add(f"/markers/{sheet.markers.index(name)}", message, hint)


def embedded_bytes(
    sheet: CueSheet, clock: Clock, length: int, cues: Sequence["CuePlan"]
) -> list[tuple[str, Embedding, int]]:
    """At most the size of each."""
    costs = {name: cost for name in sheet.markers if (cost := HANDOFFS[name].embeds)}
    if not costs:
        return []
    audio = _stored_samples(sheet, clock, length, cues) * sheet.output.frame_bytes
    mono_clips = len(cues) * sheet.output.channel_count
    return [
        (
            name,
            cost,
            cost.fixed_bytes + cost.bytes_per_mono_clip * mono_clips + round(cost.bytes_per_audio_byte * audio),
        )
        for name, cost in costs.items()
    ]


def _stored_samples(sheet: CueSheet, clock: Clock, length: int, cues: Sequence["CuePlan"]) -> int:
    track = longest_track(sheet, clock, length)
    frame = clock.sample_rate / clock.fps
    filling = math.ceil(frame * min(frame.denominator, limits.AAF_FILLING_FRAMES))
    if sheet.stems != "clips":
        files = max(len(cues), 1) if sheet.stems == "full_length" else 1
        return (track + filling) * files + padding_samples(sheet, clock, track, 0)
    seconds = {_samples_key(cue, sheet, clock, length): cue.seconds for cue in cues}.values()
    sounds = sum(min(track, round((sound_s + SLACK_S) * clock.sample_rate)) + filling for sound_s in seconds)
    return sounds + padding_samples(sheet, clock, track, len(seconds)) if cues else track + filling


def _samples_key(cue: "CuePlan", sheet: CueSheet, clock: Clock, length: int) -> object:
    """Cues that share it are sure to get clips with the same samples."""
    frame = clock.sample_rate / clock.fps
    reach = (cue.seconds + SLACK_S) * clock.sample_rate + (sheet.output.handles_frames + 1) * frame
    if not clock.head + reach < cue.target < length - reach:  # An end of the track may cut it.
        return cue.id
    # A clip starts on a frame, so the silence before its sound depends on where in a frame the cue is.
    place = cue.target % frame
    return cue.cue.model_dump_json(exclude=_PLACING), *map(_part_key, cue.parts), cue.shape, cue.gain_db, place


def _part_key(part: Part) -> object:
    source = part.source
    what = source.identity if isinstance(source, NewSound) else source.take_id if isinstance(source, Take) else source
    return what, part.cue.model_dump_json(exclude=_PLACING)
