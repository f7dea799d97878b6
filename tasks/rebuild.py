"""The steps that rebuild a reference and grow variations from it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..schema.exports import ExportedSound
from ..schema.reconstruct import Reconstruct, ReconstructResult
from ..schema.settings import Settings
from ..sounds.export_plan import FileOrder, file_notices
from ..sounds.rebuild import (
    Rebuild,
    Rebuilt,
    VariationOrder,
    check_reconstruct,
    grow,
    rebuild_notices,
    save_rebuilt,
    split_faithfully,
)
from ..store.outputs.folder import DeliveryFolder
from .build import MAKING
from .export import write_result
from .generate import KeptAudio
from .kinds import cached, step


class _Kept(Rebuilt, KeptAudio):
    """A `Rebuilt` that the cache can check."""


@step("Reading the reference")
def resolve_reference(
    request: Reconstruct | dict[str, Any], out: Path | str | None, settings: Settings | None
) -> Rebuild:
    return check_reconstruct(request, out, settings)


def split_reference(rebuild: Rebuild) -> Rebuilt | None:
    return _split_reference([rebuild])[0] if rebuild.request.faithful else None


def grow_variations(rebuild: Rebuild) -> Sequence[Rebuilt]:
    return _grow_variation(rebuild.variations)


save_rebuilt_takes = step("Saving takes")(save_rebuilt)


@step("Writing the result")
def report_rebuilt(
    rebuild: Rebuild,
    faithful: Rebuilt | None,
    orders: list[FileOrder],
    sounds: list[ExportedSound],
    folder: DeliveryFolder,
) -> ReconstructResult:
    gain_db = round(faithful.gain_db + sounds[0].file.gain_db, 2) if faithful else None
    of_files = {notice.code: notice for pair in zip(orders, sounds, strict=True) for notice in file_notices(*pair)}
    return write_result(
        ReconstructResult,
        folder,
        warnings=[*rebuild_notices(rebuild, faithful, gain_db), *of_files.values()],
        reference=rebuild.reference,
        seed=rebuild.seed,
        faithful=sounds[0] if faithful else None,
        faithful_gain_db=gain_db,
        variations=sounds[bool(faithful) :],
    )


@cached("Splitting the reference", _Kept)
def _split_reference(rebuild: Rebuild) -> _Kept:
    return _Kept(**dict(split_faithfully(rebuild)))


@cached(MAKING, _Kept)
def _grow_variation(order: VariationOrder) -> _Kept:
    return _Kept(**dict(grow(order)))
