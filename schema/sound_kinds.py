"""The kinds of sound. A new one is a subclass of `Kind` in `dsp/synth/`, a file in `configs/kinds/`, and a row here."""

from typing import TYPE_CHECKING, Literal, NamedTuple


class KindRow(NamedTuple):
    implementation: str
    layers: tuple[str, ...]
    attack: tuple[str, ...]
    """The layers that strike on the sync point, where the onset check listens."""
    sync: Literal["attack", "peak", "top", "start"] = "attack"
    """What lands on the cue."""
    length_s: tuple[float, float] = (1, 15)
    """The range of `length_s`."""
    lead_share: float = 0
    """How much of that length comes before the sync point."""
    release_s: float = 0
    """The time after the sync point, if all of the length is before it."""


KINDS = {
    "hit": KindRow(
        "hitpoint.dsp.synth.hit:Hit",
        layers=("whoosh", "sub", "crack", "body", "debris"),
        attack=("sub", "crack", "body", "debris"),
    ),
    "whoosh": KindRow(
        "hitpoint.dsp.synth.pass_by:PassBy",
        layers=("rush", "whistle", "rumble", "air"),
        attack=(),
        sync="peak",
        length_s=(0.15, 15),
        lead_share=0.5,
    ),
    "riser": KindRow(
        "hitpoint.dsp.synth.riser:Riser",
        layers=("climb", "rumble", "air"),
        attack=(),
        sync="top",
        length_s=(0.5, 30),
        lead_share=1,
        release_s=0.12,
    ),
    "reverse": KindRow(
        "hitpoint.dsp.synth.reverse:Reverse",
        layers=("swell", "rumble", "air"),
        attack=(),
        sync="top",
        length_s=(0.1, 30),
        lead_share=1,
        release_s=0.0165,
    ),
    "braam": KindRow(
        "hitpoint.dsp.synth.braam:Braam",
        layers=("sub", "brass", "rasp", "strings"),
        attack=("sub", "brass", "rasp", "strings"),
        length_s=(0.3, 30),
    ),
    "drone": KindRow(
        "hitpoint.dsp.synth.drone:Drone",
        layers=("bed", "shimmer", "rumble", "air"),
        attack=(),
        sync="start",
        length_s=(0.5, 120),
    ),
    "downer": KindRow(
        "hitpoint.dsp.synth.downer:Downer",
        layers=("fall", "click", "rumble", "air"),
        attack=("fall", "click", "rumble", "air"),
        length_s=(0.2, 30),
    ),
    "tick": KindRow(
        "hitpoint.dsp.synth.tick:Tick",
        layers=("click", "case", "thump"),
        attack=("click", "case", "thump"),
        length_s=(0.05, 15),
    ),
}
DEFAULT_KIND = "hit"
MOST_LAYERS = max(len(row.layers) for row in KINDS.values())
SHORTEST_S = min(row.length_s[0] for row in KINDS.values())
LONGEST_S = max(row.length_s[1] for row in KINDS.values())

_CONTROLLED = {
    "whoosh": (),
    "sub": ("rumble", "thump"),
    "crack": ("whistle", "rasp", "shimmer", "click"),
    "body": ("rush", "climb", "swell", "brass", "bed", "fall", "case"),
    "debris": ("air", "strings"),
}
CONTROL_GROUP = {layer: group for group, others in _CONTROLLED.items() for layer in (group, *others)}
"""For each layer, the hit's layer whose finish controls act on it."""


def main_layer(kind: str) -> str:
    """The one that the Body's controls act on."""
    return next(layer for layer in KINDS[kind].layers if CONTROL_GROUP[layer] == "body")


def sync_name(kind: str) -> str:
    """What people call its sync point."""
    return "HIT" if KINDS[kind].sync == "attack" else KINDS[kind].sync


if TYPE_CHECKING:
    KindName = str
else:
    KindName = Literal[*KINDS]
