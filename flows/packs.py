"""A sheet, a reel or a show into one zip, and out of it on another home."""

from pathlib import Path

from ..reels.packs.unpacking import check_unpack, opened
from ..schema.base import Json
from ..schema.packs import MakePack, Packed, Unpack, Unpacked
from ..schema.settings import Settings
from ..tasks.build import build_takes
from ..tasks.packs import order_pack, place_files, plan_unpacking, record_unpacked, write_pack
from .job import job_flow


@job_flow()
def pack(request: MakePack | Json, out: Path | str | None = None, settings: Settings | None = None) -> Packed:
    """Packs the sheet or show at `path`, a `sheet`, a `reel` or `show_reels`, as the file `out` or among the exports.

    Raises `already_exists` for `out`, and what a render would raise for the cues.
    """
    order = order_pack(request, out, settings)
    for plan in order.plans:
        build_takes(plan)
    return write_pack(order)


@job_flow()
def unpack(request: Unpack | Json, out: Path | str | None = None, settings: Settings | None = None) -> Unpacked:
    """Brings the pack at `path` into this home. Its sheets and files go into the folder `out`, or beside the pack.

    Raises `invalid_pack`, or `already_exists` for a reel or a file that differs here. Nothing is then written.
    """
    order = check_unpack(request, out, settings)
    with opened(order) as packed:
        planned = plan_unpacking(order, packed)
        place_files(planned)
        return record_unpacked(planned)
