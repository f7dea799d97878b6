"""Makes a sound as long as its cue's span, if its kind has such a length."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from ..schema.cue_sheet import Cue
from ..schema.edit import UNEDITED
from ..schema.errors import Faults, HitpointError
from ..schema.landing import is_suck_in
from ..schema.packed import PackedSounds
from ..schema.sound import SoundFields
from ..schema.sound_kinds import KINDS
from ..schema.sources import DEFAULT_SOURCE
from ..schema.take import Take
from ..sounds.lengths import UNFITTED, Fit, Lengths
from ..sounds.styles import can_be_read
from ..sounds.words.directions import kind_of
from ..store import takes
from .new_sound import NewSound

_LEADS_UP = ("riser", "reverse", "whoosh", "drone")
_HOLDS = ("whoosh", "braam", "drone", "downer")
_RELEASE_S = {"drone": 0.25}
"""Made this much longer and cut, so that the sound is at full level up to its end."""


@dataclass(frozen=True)
class Room:
    """The seconds from a cue's `starts` to its sync point, and from there to its `ends`."""

    before_s: Fraction | None
    after_s: Fraction | None
    cue: Cue
    field: str

    def later_by(self, seconds: Fraction, cue: Cue) -> "Room":
        """For a layer."""
        before_s = None if self.before_s is None else self.before_s + seconds
        return Room(before_s, None if self.after_s is None else self.after_s - seconds, cue, self.field)


def span_fit(kind: str, rooms: Sequence[Room], faults: Faults) -> Fit:
    """`rooms` are those of a cue and of the cues that its `same_as` leads through. On each side, the nearest wins."""
    fit = UNFITTED
    for room in rooms:
        fit = over(fit, _fit(kind, room, faults))
    return fit


def over(fit: Fit, other: Fit) -> Fit:
    return Fit(*(theirs if ours is None else ours for ours, theirs in zip(fit, other, strict=True)))


def _fit(kind: str, room: Room, faults: Faults) -> Fit:
    row = KINDS[kind]
    lead_s, tail_s, field = _asked(kind, room)
    shortest_s, longest_s = row.length_s
    if (whole_s := round(float(max(lead_s or 0, 0) + max(tail_s or 0, 0)), 6)) > longest_s:
        message = f"The span asks for a {kind} of {whole_s:g} s; the longest is {longest_s:g} s."
        faults.add(f"{room.field}/{field}", message, "Shorten the span, or share it between two cues.")
        return UNFITTED
    if lead_s is not None:
        lead_s = round(max(float(lead_s), row.lead_share * shortest_s), 6)
    if tail_s is not None:
        tail_s = round(max(float(tail_s), (1 - row.lead_share) * shortest_s) + _RELEASE_S.get(kind, 0), 6)
    return Fit(lead_s, tail_s)


def _asked(kind: str, room: Room) -> tuple[Fraction | None, Fraction | None, str]:
    """The lead and the tail, and the key to blame for them."""
    cue = room.cue
    edit = cue.edit or UNEDITED
    is_retimed = edit.reverse or edit.stretch != 1 or edit.in_s or edit.out_s or (is_suck_in(cue) and kind != "reverse")
    if is_retimed or cue.sync_at_s is not None:
        return None, None, ""
    if cue.sync == "hit":
        tail_s = room.after_s if kind in _HOLDS else None
        return room.before_s if kind in _LEADS_UP else None, tail_s, "starts" if tail_s is None else "ends"
    # It begins or ends on the cue, so all of its length is on one side.
    whole_s, field = (room.after_s, "ends") if cue.sync == "start" else (room.before_s, "starts")
    if whole_s is None or kind not in (*_LEADS_UP, *_HOLDS):
        return None, None, ""
    lead_s = Fraction(KINDS[kind].lead_share) * whole_s
    return lead_s or None, whole_s - lead_s or None, field


def with_fit(take: Take, lengths: Lengths) -> Take:
    """Its record, with the lengths that it was made at."""
    row = KINDS[take.kind]
    length_s = lengths.lead_s * (row.lead_share > 0) + lengths.tail_s * (row.lead_share < 1)
    sound = take.sound | {"length_s": round(min(max(length_s, row.length_s[0]), row.length_s[1]), 6)}
    return take.model_copy(update={"sound": sound, "made_from": take.made_from | {"fit": lengths._asdict()}})


def made_again(take: Take, cue_id: str, *, holds: bool, packed: PackedSounds) -> NewSound | None:
    """The take's own sound, seed and finish. None unless the synthesiser made its layers from just those."""
    if take.source != DEFAULT_SOURCE or not take.sound or not _has_first_layers(take):
        return None
    sound = SoundFields.model_validate(take.sound | {"seed": take.seed})
    if sound.style in packed.styles:
        sound = sound.model_copy(update={"style": packed.styles[sound.style]})
    if not can_be_read(sound.style or None) or kind_of(sound) != take.kind:
        return None
    finish = take.finish.but({"max_tail_s": None}) if holds else take.finish
    new = NewSound(f"take {take.take_id}", sound, "A", cue_id, finish=finish)
    return replace(new, fit=Fit(**take.made_from.get("fit", {})))


def _has_first_layers(take: Take) -> bool:
    with suppress(HitpointError):  # The first take may be one that this caller cannot see.
        return not take.lineage.parent or takes.get(take.lineage.root or take.lineage.parent).layers == take.layers
    return False
