"""The steps that pack a sheet, a reel or a show, and unpack it."""

from pathlib import Path

from ..reels.packs import packing, unpacking
from ..reels.packs.ordering import PackOrder, check_pack
from ..reels.packs.unpacking import Unpacking, UnpackOrder
from ..schema.base import Json
from ..schema.packs import MakePack, Packed, Unpacked
from ..schema.settings import Settings
from ..store.packs.reading import Pack
from .kinds import step


@step("Checking the sheets")
def order_pack(request: MakePack | Json, out: Path | str | None, settings: Settings | None) -> PackOrder:
    return check_pack(request, out, settings)


@step("Packing")
def write_pack(order: PackOrder) -> Packed:
    return packing.write_pack(order)


@step("Checking the pack's records")
def plan_unpacking(order: UnpackOrder, pack: Pack) -> Unpacking:
    return unpacking.plan_unpacking(order, pack)


@step("Unpacking")
def place_files(planned: Unpacking) -> None:
    unpacking.place_files(planned)


@step("Recording the takes and reels")
def record_unpacked(planned: Unpacking) -> Unpacked:
    return unpacking.record_unpacked(planned)
