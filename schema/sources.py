"""The sources of new sounds. A new one is a subclass of `Source` in `sounds/sources/`, and a row here."""

from typing import TYPE_CHECKING, Literal, NamedTuple


class SourceRow(NamedTuple):
    implementation: str
    layer_origin: str
    """What `get_take` says of a layer that it made."""


SOURCES = {
    "synth": SourceRow("hitpoint.sounds.sources.synth:Synth", "synth"),
    "samples": SourceRow("hitpoint.sounds.sources.samples:Samples", "sample"),
    "ai": SourceRow("hitpoint.sounds.sources.ai:Neural", "ai"),
}
DEFAULT_SOURCE = "synth"
BUILT_IN_MODEL = "builtin"

if TYPE_CHECKING:
    SourceName = LayerOrigin = str
else:
    SourceName = Literal[*SOURCES]
    LayerOrigin = Literal[*(row.layer_origin for row in SOURCES.values()), "none"]
