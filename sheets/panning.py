"""What a cue's `pan` and `lfe_db`, and the track's layout, ask of its sound."""

from ..schema.layouts import Layout
from ..schema.output import STEREO
from ..schema.own_file import OwnFile
from ..schema.pan import Pan, read_pan
from .parts import Part
from .plan import CuePlan


def pan_of(cue: CuePlan) -> Pan | None:
    return None if cue.cue.pan is None else read_pan(cue.cue.pan)


def has_speakers(part: Part) -> bool:
    """Whether it is a file that keeps its channels in a surround track."""
    return isinstance(part.source, OwnFile) and bool(part.source.speakers)


def is_panned(cue: CuePlan, layout: Layout) -> bool:
    """Whether its sound gets other channels or another place. A stereo track has no depth."""
    pan = pan_of(cue)
    return len(layout.channels) > STEREO or bool(pan and (pan.start.across or pan.end.across))
