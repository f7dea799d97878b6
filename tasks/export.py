"""The steps that turn takes into files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from prefect.runtime import flow_run

from ..delivery.sound_files import FileOrder, write_sound
from ..schema.delivery import Notice
from ..schema.errors import Faults
from ..schema.exports import Export, ExportedSound, ExportResult, FileRequest
from ..schema.output import SoundOutput
from ..schema.settings import Settings, load_settings
from ..schema.sound import LAYERS
from ..schema.take import Take
from ..schema.validation import validate
from ..sheets.estimate import FLOAT_FRAME_BYTES, new_take_bytes
from ..sounds.placeable import Sound, SoundOrder
from ..store import takes
from ..store.outputs.checks import check_destination, sound_output
from ..store.outputs.folder import DeliveryFolder, choose_folder
from ..store.progress import report
from ..store.room import require_room
from .kinds import step

_WRITING = "Writing files"
_LONGEST_TAIL_S = 8.2


@dataclass(frozen=True)
class ExportPlan:
    """Where a request's files go, and in what form."""

    request: FileRequest
    session_rate: int
    output: SoundOutput
    folder: Path

    def order(self, take: Take, name: str, finish: dict[str, Any]) -> FileOrder:
        sound = SoundOrder(take, self.session_rate, finish, None, take.name)
        return FileOrder(take, sound, name, self.output, self.request.hit_at_s, self.request.stems)


def plan_export(
    request: FileRequest,
    name: str,
    rate: int,
    seconds: float,
    out: Path | str | None,
    settings: Settings,
    faults: Faults,
    *,
    makes_takes: bool = False,
) -> ExportPlan:
    """`rate` is the session's unless the request has one, and `seconds` is the length of all its sounds."""
    rate = request.sample_rate or rate
    output = sound_output(request.output, settings.export_defaults, rate, faults)
    check_destination(request.destination, faults)
    faults.raise_any()
    where = Path(out) if out else None
    folder = choose_folder(request.name or name, exports=settings.exports, destination=request.destination, out=where)
    frames = (seconds + 2 * (_LONGEST_TAIL_S + (request.hit_at_s or 0))) * (output.sample_rate or rate)
    size = round(frames * (1 + request.stems * len(LAYERS)) * output.bits / 4)
    mixes = round((seconds + 2 * _LONGEST_TAIL_S) * rate * FLOAT_FRAME_BYTES)
    require_room(folder, size, takes=new_take_bytes(seconds, rate) + mixes if makes_takes else 0, cache=mixes)
    return ExportPlan(request, rate, output, folder)


def check_export(
    request: Export | dict[str, Any], out: Path | str | None = None, settings: Settings | None = None
) -> tuple[FileOrder, Path]:
    request = validate(Export, request)
    take = takes.get(request.take_id)
    export_plan = plan_export(
        request, take.name, take.sample_rate, take.seconds, out, settings or load_settings(), Faults()
    )
    return export_plan.order(take, request.name or take.name, request.finish.given), export_plan.folder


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
    manifest = folder.claim("result", ".json")
    result = ExportResult(
        **dict(sound),
        folder=str(folder.path),
        manifest=str(manifest.final),
        flow_run_id=str(flow_run.id),
        warnings=file_notices(order, sound),
    )
    manifest.write_json(result.model_dump_json(indent=1))
    return result


def file_notices(order: FileOrder, sound: ExportedSound) -> list[Notice]:
    finish = order.take.finish.but(order.sound.finish)
    texts = {}
    if sound.lead_truncated_s:
        texts["lead_truncated"] = f"{sound.lead_truncated_s:.3g} s of lead-in is cut to put the HIT at `hit_at_s`."
    if order.stems and (finish.drive or finish.ember):
        texts["stems_differ"] = "Drive and Ember act on the sum of the layers, so the stems are without them."
    if sound.file.true_peak_dbtp is None:
        texts["silent_sound"] = "The sound is silent: every layer's level is 0."
    return [Notice(code=code, text=text) for code, text in texts.items()]
