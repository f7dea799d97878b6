"""Writes a cue sheet's audio, reads it back, and writes the timelines."""

from functools import partial
from pathlib import Path

from ..delivery.arrangement import Arrangement
from ..delivery.audio import AudioWriter, DeliveredAudio
from ..delivery.handoffs.aaf import write_aaf
from ..delivery.read_back import placed_right
from ..schema.cue_sheet import CueSheet
from ..schema.delivery import Levels
from ..store.outputs.folder import DeliveryFolder
from ..store.progress import report, stop_if_asked
from ..timeline.edl import write_edl, write_resolve_markers
from ..timeline.otio_timeline import Hit, Media, build_timeline, write_otio
from ..timeline.reaper import write_reaper
from ..timeline.session import Region, build_session
from .kinds import step

_TRACK = "Writing the track"
_CLIPS = "Writing clips"
_STEMS = "Writing stems"
_AAF = "Writing the AAF"


@step(_TRACK)
def write_audio(sheet: CueSheet, arrangement: Arrangement, levels: Levels, folder: DeliveryFolder) -> DeliveredAudio:
    """The last WAV files may still be in the folder's spool when it returns."""
    writer = AudioWriter(arrangement, levels.gain_db, folder)
    cue_points = "wav_cues" in sheet.markers
    of_track = partial(report, _TRACK)
    if sheet.stems == "clips":
        return DeliveredAudio(
            arrangement, levels, *writer.track_and_clips(of_track, partial(report, _CLIPS), cue_points=cue_points)
        )
    track = writer.track(of_track, cue_points=cue_points)
    stems = writer.stems(partial(report, _STEMS), cue_points=cue_points) if sheet.stems == "full_length" else []
    return DeliveredAudio(arrangement, levels, track, stems)


@step("Checking placements")
def check_placements(arrangement: Arrangement, audio: DeliveredAudio, folder: DeliveryFolder) -> list[bool]:
    return placed_right(arrangement, audio.levels.gain_db, audio.track, audio.clips, folder.spool, stop_if_asked)


@step("Writing timelines")
def write_timelines(
    sheet: CueSheet, arrangement: Arrangement, audio: DeliveredAudio, folder: DeliveryFolder
) -> dict[str, str]:
    """The paths of the interchange files, by their names in the result."""
    whole = (0, arrangement.clock.frames_in(arrangement.length))
    hits = [Hit(cue.id, cue.label, cue.hit_sample) for cue in arrangement.cues]
    media = []
    for cue, hit, clip in zip(arrangement.cues, hits, audio.clips, strict=False):
        frames = (cue.at.first_frame, cue.at.stop_frame) if sheet.stems == "clips" else whole
        media.append(Media(clip.slot.final, clip.file.reel, *frames, hit))
    if not media:
        media = [Media(audio.track.slot.final, audio.track.file.reel, *whole)]
    timeline = build_timeline(sheet.name, arrangement.clock, media, hits)
    files = {"otio": folder.write_text(sheet.name, ".otio", write_otio(timeline))}
    if "edl" in sheet.markers:
        files["edl"] = folder.write_text(sheet.name, ".edl", write_edl(timeline))
    if "resolve_markers" in sheet.markers:
        files["resolve_markers"] = folder.write_text(f"{sheet.name} markers", ".edl", write_resolve_markers(timeline))
    if not {"reaper", "aaf"} & set(sheet.markers):
        return {key: str(path) for key, path in files.items()}
    session = build_session(
        sheet.name, arrangement.clock, arrangement.length, _regions(arrangement, audio, folder.path), hits
    )
    if "reaper" in sheet.markers:
        files["reaper"] = folder.write_text(sheet.name, ".rpp", write_reaper(session))
    if "aaf" in sheet.markers:
        slot = folder.claim(sheet.name, ".aaf")
        sources = {it.slot.final.relative_to(folder.path): it.slot.staged for it in (audio.track, *audio.clips)}
        folder.spool.wait_for(list(sources.values()), stop_if_asked)
        write_aaf(slot.staged, session, sources, arrangement.output.bits, partial(report, _AAF))
        files["aaf"] = slot.final
    return {key: str(path) for key, path in files.items()}


def _regions(arrangement: Arrangement, audio: DeliveredAudio, folder: Path) -> list[Region]:
    """The clips or stems, or else the track."""
    regions = []
    for cue, clip in zip(arrangement.cues, audio.clips, strict=False):
        path = clip.slot.final.relative_to(folder)
        file = clip.file
        regions.append(
            Region(cue.label, path, file.reel, file.start_sample, file.duration_samples, file.hit_offset_samples)
        )
    track = audio.track
    return regions or [
        Region(arrangement.label, track.slot.final.relative_to(folder), track.file.reel, 0, arrangement.length)
    ]
