"""The last step: the result, the reports, and the table in Prefect."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import httpx
from prefect.artifacts import create_table_artifact
from prefect.runtime import flow_run

from ..delivery.arrangement import Arrangement, Placed
from ..delivery.reports import CSV_ENCODING, cue_row, cues_csv
from ..schema.caller import caller
from ..schema.delivery import Clip, CueSheetResult, DeliveredCue, Files, Notice, OnsetCheck, Track
from ..schema.reels import DeliveryRow
from ..schema.text import one_line
from ..sheets.describing import planned_cue, track_format
from ..sheets.plan import Plan
from ..sheets.rendered import CueSounds
from ..sounds.making import cue_take_notices
from ..sounds.placeable import UserFile
from ..store.outputs.folder import DeliveryFolder
from ..store.reels import records
from .kinds import step
from .write import DeliveredAudio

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


@dataclass(frozen=True)
class Checks:
    onsets: list[OnsetCheck]
    placements: list[bool]


@step("Writing reports")
def write_reports(
    plan: Plan,
    cue_sounds: CueSounds,
    arrangement: Arrangement,
    audio: DeliveredAudio,
    checks: Checks,
    timelines: dict[str, Path],
    folder: DeliveryFolder,
) -> CueSheetResult:
    cues = [_delivered(index, cue_sounds, arrangement, audio, checks) for index in range(len(arrangement.cues))]
    table = folder.write_text("report", ".csv", cues_csv(cues, cue_sounds.failed), CSV_ENCODING)
    report = folder.claim("report", ".json")
    manifest = folder.claim("result", ".json")
    shape = track_format(arrangement.clock, arrangement.length, arrangement.output)
    distinct = {
        json.dumps(cue_sound.order.content): cue_sound.sound for cue_sound in cue_sounds.cues if cue_sound.sound.altered
    }
    result = CueSheetResult(
        name=plan.sheet.name,
        cue_count=len(cues),
        disabled=plan.disabled,
        failed=cue_sounds.failed,
        warnings=[
            *_track_notices(arrangement, audio, cue_sounds),
            *plan.notices,
            *(w for cue in cues for w in cue.warnings),
        ],
        folder=str(folder.path),
        manifest=str(manifest.final),
        flow_run_id=str(flow_run.id),
        track=Track(**dict(shape) | dict(audio.track.file) | dict(audio.levels)),
        files=Files(report_json=str(report.final), report_csv=str(table), **{k: str(v) for k, v in timelines.items()}),
        generated=plan.new_sounds,
        reused=len({cue_sound.sound.digest for cue_sound in cue_sounds.cues if cue_sound.sound.is_take_mix}),
        renders=len(distinct),
        cues=cues,
        reel=plan.reel.name if plan.reel else None,
        version=plan.reel.version if plan.reel else None,
    )
    report.write_json(result.report_json())
    manifest.write_json(result.model_dump_json(indent=1))
    return result


def note_delivery(plan: Plan, result: CueSheetResult) -> None:
    if reel := plan.reel:
        who = caller()
        now = datetime.now(UTC)
        files = {"folder": result.folder, "manifest": result.manifest}
        row = DeliveryRow(version=reel.version, author=who.name, job_id=who.job_id, created=now, **files)
        records.put(reel, "delivery", result.flow_run_id, row.model_dump(mode="json"))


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


def _delivered(
    index: int, cue_sounds: CueSounds, arrangement: Arrangement, audio: DeliveredAudio, checks: Checks
) -> DeliveredCue:
    cue_sound = cue_sounds.cues[index]
    placed = arrangement.cues[index]
    rate = arrangement.clock.sample_rate
    source = cue_sound.order.source
    planned = planned_cue(
        cue_sound.cue, arrangement.clock, cue_sounds.takes, source.sha256 if isinstance(source, UserFile) else None
    )
    clip: Clip | None = audio.clips[index].file if audio.clips else None
    return DeliveredCue(
        **dict(planned),
        hit_sample=placed.hit_sample,
        hit_seconds=placed.hit_sample / rate,
        hit_timecode=arrangement.clock.timecode(placed.hit_sample),
        lead_truncated_s=placed.at.lead_cut / rate,
        tail_truncated_s=placed.at.tail_cut / rate,
        clip=clip,
        placement_check="ok" if checks.placements[index] else "failed",
        onset_check=checks.onsets[index],
        warnings=[
            *cue_sound.cue.notices,
            *cue_take_notices(source, placed.id),
            *_cue_notices(placed, rate, checks.placements[index]),
        ],
    )


def _cue_notices(cue: Placed, sample_rate: int, placed_right: bool) -> list[Notice]:
    texts = {}
    if not placed_right:
        texts["placement_failed"] = "The written audio does not hold this sound on its cue. Do not use this delivery."
    if lead := cue.at.lead_cut / sample_rate:
        texts["lead_truncated"] = (
            f"{lead:.3g} s of lead-in would start before the track and is cut; the HIT is on the cue."
        )
    if tail := cue.at.tail_cut / sample_rate:
        texts["tail_truncated"] = (
            f"{tail:.3g} s of tail is cut at the end of the track. Set `finish.max_tail_s`, or `timeline.tail: extend`."
        )
    if not cue.sound.peak:
        texts["silent_sound"] = "The sound is silent."
    return [Notice(code=code, text=text, cue=cue.id) for code, text in texts.items()]


def _track_notices(arrangement: Arrangement, audio: DeliveredAudio, cue_sounds: CueSounds) -> list[Notice]:
    levels = audio.levels
    texts = {}
    if levels.clipped:
        texts["clipped"] = (
            "The audio goes over full scale and is clipped; the levels reported are those before clipping. "
            "Lower the gains, or use `normalize: ceiling` or `bit_depth: 32f`."
        )
    elif levels.true_peak_dbtp is not None and levels.true_peak_dbtp > arrangement.output.ceiling_db:
        texts["true_peak_above_ceiling"] = f"The true peak is {levels.true_peak_dbtp:+.2f} dBTP, over the ceiling."
    if not arrangement.cues:
        texts["no_cues"] = "Every cue is disabled, so the track is silent."
    skipped = [Notice(code="cue_skipped", text=f"Skipped. {cue.message}", cue=cue.id) for cue in cue_sounds.failed]
    return [Notice(code=code, text=text) for code, text in texts.items()] + skipped
