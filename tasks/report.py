"""The last step: the result, the reports, and the table in Prefect."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import httpx
from prefect.artifacts import create_table_artifact
from prefect.runtime import flow_run

from ..delivery.audio import DeliveredAudio
from ..delivery.changes import Comparison
from ..delivery.movies import Movies
from ..delivery.reports import cue_row
from ..delivery.result import Checks, write_result
from ..reels.deliveries import expect_delivery
from ..schema.base import Json
from ..schema.delivery import CueSheetResult
from ..schema.text import one_line
from ..sheets.describing import track_format
from ..sheets.plan import Plan
from ..sheets.rendered import CueSounds, summarise
from ..store.outputs.folder import DeliveryFolder
from .kinds import step

_ARTIFACT_COLUMNS = (
    "id",
    "name",
    "hit_timecode",
    "hit_sample",
    "source",
    "take_id",
    "placement_check",
    "onset_check",
    "review",
)


@step("Writing reports")
def write_reports(
    plan: Plan,
    cue_sounds: CueSounds,
    audio: DeliveredAudio,
    checks: Checks,
    comparison: Comparison,
    handoffs: Json,
    movies: Movies,
    folder: DeliveryFolder,
) -> CueSheetResult:
    track = track_format(plan.clock, audio.arrangement.length, plan.sheet.output, plan.pop_frame)
    summary = summarise(plan, cue_sounds)
    result = write_result(summary, track, audio, checks, comparison, handoffs, movies, folder, str(flow_run.id))
    expect_delivery(plan, result, folder)
    return result


def publish_cue_table(result: CueSheetResult) -> None:
    publish_table("cues", f"The cues of {result.name}", _ARTIFACT_COLUMNS, map(cue_row, result.cues))


def publish_table(key: str, about: str, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    table = [{column: _as_text(row[column]) for column in columns} for row in rows]
    with suppress(httpx.HTTPError):  # The files matter more than their table in Prefect.
        create_table_artifact(table, key=key, description=_as_markdown(about))


def _as_text(value: object) -> object:
    return "" if value is None else one_line(value) if isinstance(value, str) else value


def _as_markdown(text: str) -> str:
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", one_line(text))
