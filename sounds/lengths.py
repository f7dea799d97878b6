"""How long a new sound is, before its sync point and after it."""

from typing import NamedTuple

from ..schema.errors import Faults
from ..schema.sound import SoundFields
from ..schema.sound_kinds import DEFAULT_KIND, KINDS
from .styles import can_be_read
from .words.asked import asked_length_s
from .words.directions import interpret, kind_of
from .words.figures import figures_in


class Fit(NamedTuple):
    """What a cue's span asks for. None leaves that side as it is."""

    lead_s: float | None = None
    tail_s: float | None = None


UNFITTED = Fit()


class Lengths(NamedTuple):
    """Without reverb."""

    lead_s: float
    tail_s: float

    @property
    def whole_s(self) -> float:
        return self.lead_s + self.tail_s


def lengths_of(sound: SoundFields, fit: Fit = UNFITTED) -> Lengths:
    if not can_be_read(sound.style) or (fit == UNFITTED and _is_plain_hit(sound)):
        return Lengths(sound.whoosh_s, sound.length_s)
    meant = interpret(sound)
    row = KINDS[meant.recipe.kind]
    length_s = asked_length_s(sound, meant)
    lead_s = sound.whoosh_s if meant.recipe.kind == DEFAULT_KIND else row.lead_share * length_s
    tail_s = (1 - row.lead_share) * length_s + row.release_s
    return Lengths(lead_s if fit.lead_s is None else fit.lead_s, tail_s if fit.tail_s is None else fit.tail_s)


def check_length(sound: SoundFields, where: str, faults: Faults) -> None:
    if not can_be_read(sound.style) or all(
        row.length_s[0] <= sound.length_s <= row.length_s[1] for row in KINDS.values()
    ):
        return
    kind = kind_of(sound)
    shortest_s, longest_s = KINDS[kind].length_s
    if not shortest_s <= sound.length_s <= longest_s:
        message = f"{sound.length_s:g} is out of range for a {kind}."
        faults.add(f"{where}/length_s", message, f"Use {shortest_s:g} to {longest_s:g} s.")


def _is_plain_hit(sound: SoundFields) -> bool:
    """Then its words need not be read in full, which would cost a dry run 1 ms a cue."""
    return kind_of(sound) == DEFAULT_KIND and figures_in(sound.direction or "", is_tonal=False).length_s is None
