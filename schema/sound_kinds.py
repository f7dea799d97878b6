"""The kinds of sound. A new one is a subclass of `Kind` in `dsp/synth/`, and a row here."""

from typing import TYPE_CHECKING, Literal, NamedTuple


class KindRow(NamedTuple):
    implementation: str
    layers: tuple[str, ...]
    attack: tuple[str, ...]
    """The layers that strike on the sync point, where the onset check listens. With none, there is no such check."""


KINDS = {
    "hit": KindRow(
        "hitpoint.dsp.synth.hit:Hit",
        layers=("whoosh", "sub", "crack", "body", "debris"),
        attack=("sub", "crack", "body", "debris"),
    ),
}
DEFAULT_KIND = "hit"
MOST_LAYERS = max(len(row.layers) for row in KINDS.values())

if TYPE_CHECKING:
    KindName = str
else:
    KindName = Literal[*KINDS]
