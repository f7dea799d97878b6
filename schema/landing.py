"""Which side of its cue a sound lies on. Each cue here has its defaults filled in."""

from .cue_sheet import GIVEN_SOUNDS, Cue


def is_suck_in(cue: Cue) -> bool:
    """Whether it turns a sound that it names into a swell that ends on the cue."""
    return cue.kind == "reverse" and any(getattr(cue, key) is not None for key in GIVEN_SOUNDS)


def lies_before_cue(cue: Cue) -> bool:
    """Whether what lands is the sample before the cue. Such a cue may be at the track's end, but not at its start."""
    sync = cue.sync if cue.sync_at_s is None else "hit"
    return is_suck_in(cue) or sync == "end" or (sync == "hit" and cue.edit is not None and cue.edit.reverse)
