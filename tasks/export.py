"""The steps that turn takes into files."""

from pathlib import Path
from typing import Any, TypeVar

from prefect.runtime import flow_run

from ..delivery.sound_files import write_sound
from ..schema.exports import Export, ExportedSound, ExportResult, Filed
from ..schema.settings import Settings
from ..sounds.export_plan import FileOrder, check_export, file_notices
from ..sounds.placeable import Sound
from ..store.outputs.folder import DeliveryFolder
from ..store.progress import report
from .kinds import step

_Result = TypeVar("_Result", bound=Filed)
_WRITING = "Writing files"


@step("Checking the request")
def resolve_export(
    request: Export | dict[str, Any], out: Path | str | None, settings: Settings | None
) -> tuple[FileOrder, Path]:
    return check_export(request, out, settings)


@step(_WRITING)
def write_sounds(orders: list[FileOrder], sounds: list[Sound], folder: DeliveryFolder) -> list[ExportedSound]:
    written = []
    for order, sound in zip(orders, sounds, strict=True):
        report(_WRITING, len(written), len(orders))
        written.append(write_sound(order, sound, folder))
    return written


@step("Writing the result")
def report_export(order: FileOrder, sound: ExportedSound, folder: DeliveryFolder) -> ExportResult:
    return write_result(ExportResult, folder, **dict(sound), warnings=file_notices(order, sound))


def write_result(kind: type[_Result], folder: DeliveryFolder, /, **fields: Any) -> _Result:
    """The job's result, which is also written beside its files."""
    manifest = folder.claim("result", ".json")
    result = kind(folder=str(folder.path), manifest=str(manifest.final), flow_run_id=str(flow_run.id), **fields)
    manifest.write_json(result.model_dump_json(indent=1))
    return result
