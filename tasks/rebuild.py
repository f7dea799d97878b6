"""The steps that rebuild a reference and grow variations from it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from prefect.runtime import flow_run

from ..schema.exports import ExportedSound
from ..schema.reconstruct import Reconstruct, ReconstructResult
from ..schema.settings import Settings
from ..sounds import take_audio
from ..sounds.export_plan import FileOrder
from ..sounds.rebuild import (
    Growth,
    Rebuild,
    Rebuilt,
    add_takes,
    check_reconstruct,
    grow,
    growths,
    split_faithfully,
    write_result,
)
from ..store.outputs.folder import DeliveryFolder
from .build import MAKING
from .kinds import Outcome, cached, step


class _Kept(Rebuilt, Outcome):
    def still_holds(self) -> bool:
        return take_audio.is_kept(self.audio)


@step("Reading the reference")
def resolve_reference(
    request: Reconstruct | dict[str, Any], out: Path | str | None, settings: Settings | None
) -> Rebuild:
    return check_reconstruct(request, out, settings)


def split_reference(rebuild: Rebuild) -> Rebuilt | None:
    return _split_reference([rebuild])[0] if rebuild.request.faithful else None


def grow_variations(rebuild: Rebuild) -> Sequence[Rebuilt]:
    return _grow_variation(growths(rebuild))


@step("Saving takes")
def save_rebuilt(rebuild: Rebuild, faithful: Rebuilt | None, variations: Sequence[Rebuilt]) -> list[FileOrder]:
    return add_takes(rebuild, faithful, variations)


@step("Writing the result")
def report_rebuilt(
    rebuild: Rebuild,
    faithful: Rebuilt | None,
    orders: list[FileOrder],
    sounds: list[ExportedSound],
    folder: DeliveryFolder,
) -> ReconstructResult:
    return write_result(rebuild, faithful, orders, sounds, folder, str(flow_run.id))


@cached("Splitting the reference", _Kept)
def _split_reference(rebuild: Rebuild) -> _Kept:
    return _Kept(**dict(split_faithfully(rebuild)))


@cached(MAKING, _Kept)
def _grow_variation(growth: Growth) -> _Kept:
    return _Kept(**dict(grow(growth)))
