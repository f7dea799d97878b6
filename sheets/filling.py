"""A cue with the sheet's defaults, and with what `same_as` shares, filled in."""

from collections.abc import Sequence

from ..schema.base import Json
from ..schema.cue_layer import CueLayer
from ..schema.cue_sheet import FILE_KEYS, GIVEN_SOUNDS, Cue, CueDefaults
from ..schema.finish import TAIL_CONTROLS
from ..schema.roles import Role
from .own_words import outranked_tuning

_SHARED_BY_SAME_AS = set(Role.SHARED.keys(Cue))
SUCK_IN_KEYS = ("kind", "length_s")
"""The keys that make a suck-in of a sound that a cue names."""


def as_written(fields: CueDefaults | CueLayer) -> Json:
    written = fields.model_dump(exclude_unset=True)
    return written | {"finish": fields.finish.given} if "finish" in written else written


def fill(chain: list[Json], defaults: Json) -> Json:
    """The nearer wins: the cue's own fields, then those shared along its `same_as` chain, then the defaults."""
    own = chain[0]
    shared = [{key: fields[key] for key in _SHARED_BY_SAME_AS & set(fields)} for fields in reversed(chain[1:])]
    filled = dict(defaults)
    if "style" in own:
        filled.pop("direction", None)
    if "finish" in filled and not chain[-1].keys().isdisjoint(FILE_KEYS):
        # A recording has its own room, and sheets rely on `defaults` leaving it dry.
        filled["finish"] = {key: value for key, value in filled["finish"].items() if key in TAIL_CONTROLS}
    for fields in (*shared, own):
        if "sync" in fields:
            filled.pop("sync_at_s", None)
        for key, value in fields.items():
            filled[key] = filled.get(key, {}) | value if isinstance(value, dict) else value
    if not own.keys().isdisjoint(GIVEN_SOUNDS):
        # Only the cues that name a sound can turn it round: `defaults` speak of those that describe one.
        naming = [fields for fields in reversed(chain) if not fields.keys().isdisjoint(GIVEN_SOUNDS)]
        filled = {key: value for key, value in filled.items() if key not in SUCK_IN_KEYS}
        filled |= {key: fields[key] for fields in naming for key in SUCK_IN_KEYS if key in fields}
    for key in outranked_tuning(own, defaults, filled):
        del filled[key]
    return filled


def filled_in(chain: Sequence[Cue], defaults: CueDefaults) -> Cue:
    """The first cue, with the defaults and with what the rest of its `same_as` chain shares."""
    return Cue.model_validate(fill([as_written(cue) for cue in chain], as_written(defaults)))
