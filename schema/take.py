"""The stored record of a take."""

from datetime import datetime
from typing import Any

from .base import Record
from .finish import FinishSettings, Limiting
from .sound import Layer, Variation
from .sound_kinds import DEFAULT_KIND

USER = "user"
"""The author of what the command line and the Python API make."""


class Lineage(Record):
    parent: str | None = None
    root: str | None = None
    """The original that the chain of adjustments started from."""
    version: int = 1
    adjustment: dict[str, Any] | None = None
    """What was asked of the parent: `moves`, `amount`, `set`, `change`, `note`, and any `vague_words`."""


class TakeAudio(Record):
    """Audio by digest. The layers have one length, and all of it has the same HIT."""

    kind: str = DEFAULT_KIND
    sample_rate: int
    hit_sample: int
    layers: dict[Layer, str]
    finish: FinishSettings
    mix: str
    """The finished sound. It is kept so that a later engine cannot change how the take plays."""
    frames: int
    limiting: Limiting
    made_from: dict[str, Any] = {}  # noqa: RUF012
    """The model, the samples by layer or the reference that the layers came from; or the pitch they are tuned to."""

    @property
    def pitch_hz(self) -> float | None:
        return self.made_from.get("pitch_hz")

    @property
    def seconds(self) -> float:
        return self.frames / self.sample_rate


class Take(TakeAudio):
    """A sound that never changes."""

    take_id: str
    name: str
    created: datetime
    source: str
    seed: int
    variation: Variation
    sound: dict[str, Any]
    """The sound fields that it was asked for with."""
    family: str
    cue: str | None = None
    """The id of the cue that it was made for."""
    author: str = USER
    folder: str | None = None
    tags: list[str] = []  # noqa: RUF012
    lineage: Lineage = Lineage()
