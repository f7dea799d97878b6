"""The numbers that the synthesiser plays, and the range of each. Each kind's own are in `recipes/`."""

from dataclasses import dataclass, fields
from typing import get_args

from ...schema.sound_kinds import DEFAULT_KIND, LONGEST_S, SHORTEST_S, KindName
from .recipes.braam import BraamNumbers
from .recipes.downer import DownerNumbers
from .recipes.drone import DroneNumbers
from .recipes.hit import HitNumbers
from .recipes.pass_by import PassByNumbers
from .recipes.ranges import amount, number
from .recipes.reverse import ReverseNumbers
from .recipes.riser import RiserNumbers
from .recipes.tick import TickNumbers


@dataclass(frozen=True)
class Recipe(
    TickNumbers, DownerNumbers, DroneNumbers, BraamNumbers, ReverseNumbers, RiserNumbers, PassByNumbers, HitNumbers
):
    kind: KindName = DEFAULT_KIND
    usual_s: float = number(3, SHORTEST_S, LONGEST_S)
    """The length, if none is asked for. A hit does not heed it."""
    in_tune: float = amount()
    """1 if a pitch or a key is asked for. `voice_hz` is then the root, and nothing may move it."""


RANGES: dict[str, tuple[float, float]] = {f.name: f.metadata["range"] for f in fields(Recipe) if "range" in f.metadata}
CHOICES: dict[str, tuple[str, ...]] = {f.name: get_args(f.type) for f in fields(Recipe) if f.name not in RANGES}
