"""What a delivery says of itself: the result, with its warnings, and the reports in its folder."""

from dataclasses import dataclass

from ..schema.base import Json
from ..schema.delivery import CueSheetResult, DeliveredCue, Files, Notice, OnsetCheck, SheetSummary, Track, TrackFormat
from ..store.outputs.folder import DeliveryFolder
from .arrangement import Placed
from .audio import DeliveredAudio
from .change_list import write_change_list
from .changes import Comparison
from .clip_notices import clip_notices
from .handoffs.aaf.units import unit_notices
from .level_notices import level_notices
from .movies import Movies
from .reports import CSV_ENCODING, cues_csv


@dataclass(frozen=True)
class Checks:
    """One of each for each cue."""

    onsets: list[OnsetCheck]
    placements: list[bool]


def write_result(
    summary: SheetSummary,
    track: TrackFormat,
    audio: DeliveredAudio,
    checks: Checks,
    comparison: Comparison,
    handoffs: Json,
    movies: Movies,
    folder: DeliveryFolder,
    flow_run_id: str,
) -> CueSheetResult:
    cues = [_delivered(index, summary, audio, checks) for index in range(summary.cue_count)]
    ledger = comparison.ledger(audio, checks.placements)
    if comparison.earlier:
        handoffs = handoffs | {
            "change_list": str(write_change_list(comparison, ledger, audio.track.slot.final, folder))
        }
    table = folder.write_text("report", ".csv", cues_csv(cues, summary.failed), CSV_ENCODING)
    report = folder.claim("report", ".json")
    manifest = folder.claim("result", ".json")
    reports = {"report_json": str(report.final), "report_csv": str(table)}
    about_all = [*_track_notices(audio), *comparison.notices, *summary.warnings, *movies.notices]
    about_all += unit_notices(handoffs, audio, comparison.sheet)
    result = CueSheetResult(
        **{key: value for key, value in summary if key not in ("cues", "warnings", "cue_warnings")},
        warnings=[*about_all, *(notice for cue in cues for notice in cue.warnings)],
        folder=str(folder.path),
        manifest=str(manifest.final),
        flow_run_id=flow_run_id,
        track=Track(**dict(track) | dict(audio.track.file) | dict(audio.levels)),
        two_pop=audio.pop.file if audio.pop else None,
        fold_down=audio.mixes.fold_down,
        groups={
            name: group.model_copy(update={"gain_db": summary.group_gains_db.get(name, 0.0)})
            for name, group in audio.levels.groups.items()
        },
        files=Files.model_validate(reports | handoffs | movies.files | audio.mixes.files),
        movie_timecode=movies.timecode,
        cues=cues,
        changes=comparison.changes,
        ledger=ledger,
    )
    report.write_json(result.report_json())
    manifest.write_json(result.model_dump_json(indent=1))
    return result


def _delivered(index: int, summary: SheetSummary, audio: DeliveredAudio, checks: Checks) -> DeliveredCue:
    placed = audio.arrangement.cues[index]
    clock = audio.arrangement.clock
    planned = summary.cues[index]
    start = placed.at.start if planned.starts_sample is None else planned.starts_sample
    stop = placed.at.stop if planned.ends_sample is None else planned.ends_sample
    edges = {"starts_sample": start, "starts_timecode": clock.timecode(start)}
    edges |= {"ends_sample": stop, "ends_timecode": clock.timecode(stop)}
    return DeliveredCue(
        **dict(planned.model_copy(update=edges)),
        hit_sample=placed.hit_sample,
        hit_seconds=placed.hit_sample / clock.sample_rate,
        hit_timecode=clock.timecode(placed.hit_sample),
        lead_truncated_s=placed.at.lead_cut / clock.sample_rate,
        tail_truncated_s=placed.at.tail_cut / clock.sample_rate,
        clip=clip.file if (clip := audio.clips.get(placed.id)) else None,
        track=placed.track,
        placement_check="ok" if checks.placements[index] else "failed",
        onset_check=checks.onsets[index],
        warnings=[
            *summary.cue_warnings[index],
            *_cue_notices(placed, clock.sample_rate, checks.placements[index]),
            *clip_notices(placed, audio.arrangement),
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
    if cue.earlier_track not in (None, cue.track):
        texts["track_changed"] = (
            f"It was on the track {cue.earlier_track} and is now on {cue.track}. Move its automation with it."
        )
    if not cue.sound.peak:
        texts["silent_sound"] = "The sound is silent."
    return [Notice(code=code, text=text, cue=cue.id) for code, text in texts.items()]


def _track_notices(audio: DeliveredAudio) -> list[Notice]:
    texts = {}
    if not audio.arrangement.cues:
        texts["no_cues"] = "Every cue is disabled, so the track is silent."
    return [
        *level_notices(audio.arrangement, audio.levels),
        *(Notice(code=code, text=text) for code, text in texts.items()),
    ]
