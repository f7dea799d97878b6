"""What Hitpoint asks of a source of sounds."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from ...schema.delivery import Notice
from ...schema.errors import Faults
from ...schema.sound import Layer, SoundFields, Variation
from ...schema.take import Take
from ..design import Design, Made
from ..lengths import lengths_of


class Source(ABC):
    """A source writes `make`. The rest suits one that needs nothing, is quick, and has nothing to warn of."""

    on_dask = False
    """Whether a Dask worker can run `make`, with no home folder and no material."""
    uses_models = False
    """Whether it reads `model` and `whoosh_model`."""

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def make(self, design: Design) -> Made: ...

    def check(self, sound: SoundFields, field: str, faults: Faults) -> None:
        """Before any job: add a fault at `field` if the sound cannot be made."""
        return

    def gather(self, sound: SoundFields, seed_of_a: int) -> Mapping[Variation, Any]:
        """Each variation's `Design.material`. Its `content`, as JSON, goes into the cache key."""
        return {}

    def extra_seconds(self, sounds: Sequence[SoundFields]) -> tuple[float, float]:
        """The least and most time that making these adds to the usual time for so many sounds."""
        return 0, 0

    def longest_s(self, sound: SoundFields) -> float:
        """The length of its layers, for which disk space is checked."""
        return lengths_of(sound).whole_s

    def models(self) -> list[str]:
        """Those that are ready to run."""
        return []

    def notices(self, sound: SoundFields, material: Any = None) -> list[Notice]:
        """The warnings that need no audio. A cue is warned by its words alone, with no material."""
        return []

    def take_notices(self, takes: Sequence[Take]) -> list[Notice]:
        """The warnings about takes that it made."""
        return []

    def made_from(self, take: Take) -> dict[str, Any]:
        """As much of the take's `made_from` as the caller may see."""
        return take.made_from

    def layer_details(self, take: Take, layer: Layer) -> dict[str, Any]:
        """Further fields of the layer's `LayerView`."""
        return {}
