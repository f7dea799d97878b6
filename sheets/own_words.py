"""What a cue says in its own words wins over the sheet's defaults."""

from ..schema.base import Json
from ..schema.sound import SoundFields
from ..schema.sound_kinds import DEFAULT_KIND
from ..sounds.lengths import UNFITTED, Fit, lengths_of
from ..sounds.styles import can_be_read
from ..sounds.words.directions import kind_of
from ..sounds.words.figures import figures_in

_UNTOLD_LENGTH_S = SoundFields.model_fields["length_s"].default
"""A cue's identity leaves this length out, whether or not it is written."""


def outranked_tuning(own: Json, defaults: Json, filled: Json) -> set[str]:
    """The default `key` and `pitch`, if the cue says otherwise in its words or by its own `key`."""
    inherited = {"key", "pitch"} & defaults.keys() - own.keys()
    if inherited and "direction" in own:
        style = filled.get("style") if can_be_read(filled.get("style")) else None
        kind = kind_of(SoundFields.model_construct(direction=own["direction"], style=style, kind=filled.get("kind")))
        figures = figures_in(own["direction"], is_tonal=kind != DEFAULT_KIND)
        if figures.key or figures.pitch_hz:
            return inherited
    return inherited if "key" in own else set()


def with_own_length(sound: SoundFields, own: Json) -> tuple[SoundFields, Fit]:
    """The sound as it is meant, and its lengths if the cue's identity does not stand for them."""
    if "length_s" not in sound.model_fields_set:
        return sound, UNFITTED
    words_win = "length_s" not in own and figures_in(own.get("direction", ""), is_tonal=False).length_s is not None
    if words_win == (sound.length_s == _UNTOLD_LENGTH_S):
        return _without_length(sound) if words_win else sound, UNFITTED
    meant, identified = (_without_length(sound), sound) if words_win else (sound, _without_length(sound))
    lengths = lengths_of(meant)
    return meant, UNFITTED if lengths == lengths_of(identified) else Fit(*lengths)


def _without_length(sound: SoundFields) -> SoundFields:
    return SoundFields.model_validate(sound.model_dump(exclude={"length_s"}, exclude_unset=True))
