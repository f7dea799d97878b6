"""Where a request's takes are written as files, and in what form."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..schema.delivery import Notice
from ..schema.errors import Faults
from ..schema.exports import Export, ExportedSound, FileRequest
from ..schema.output import SoundOutput
from ..schema.settings import Settings, load_settings
from ..schema.sound_kinds import MOST_LAYERS, sync_name
from ..schema.take import Take
from ..schema.validation import validate
from ..store import takes
from ..store.outputs.checks import check_destination, sound_output
from ..store.outputs.folder import choose_folder
from ..store.room import require_room
from .idle_controls import idle_notices
from .placeable import SoundOrder
from .take_audio import FLOAT_FRAME_BYTES, new_take_bytes

_LONGEST_TAIL_S = 8.2


@dataclass(frozen=True)
class FileOrder:
    take: Take
    sound: SoundOrder
    name: str
    output: SoundOutput
    """With its `sample_rate` filled in."""
    hit_at_s: float | None
    stems: bool
    asked_finish: dict[str, Any] = field(default_factory=dict)
    """The request's controls, which a new take already has."""


@dataclass(frozen=True)
class ExportPlan:
    """Where a request's files go, and in what form."""

    request: FileRequest
    session_rate: int
    output: SoundOutput
    folder: Path

    def order(self, take: Take, name: str, finish: dict[str, Any]) -> FileOrder:
        sound = SoundOrder(take, self.session_rate, finish, None, take.name)
        request = self.request
        return FileOrder(take, sound, name, self.output, request.hit_at_s, request.stems, request.finish.given)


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
    size = round(frames * (1 + request.stems * MOST_LAYERS) * output.frame_bytes)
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


def file_notices(order: FileOrder, sound: ExportedSound) -> list[Notice]:
    finish = order.take.finish.but(order.sound.finish)
    point = sync_name(order.take.kind)
    texts = {}
    if sound.lead_truncated_s:
        texts["lead_truncated"] = f"{sound.lead_truncated_s:.3g} s of lead-in is cut to put the {point} at `hit_at_s`."
    if order.stems and (finish.drive or finish.ember):
        texts["stems_differ"] = "Drive and Ember act on the sum of the layers, so the stems are without them."
    if sound.file.true_peak_dbtp is None:
        texts["silent_sound"] = "The sound is silent: every layer's level is 0."
    idle = idle_notices(order.asked_finish, order.take.kind, order.take.layers)
    return idle + [Notice(code=code, text=text) for code, text in texts.items()]
