"""Writes a cue sheet's audio and its hand-offs, and reads the audio back."""

from ..delivery.arrangement import Arrangement
from ..delivery.audio import WRITING_TRACK, AudioWriter, DeliveredAudio
from ..delivery.changes import Comparison
from ..delivery.handoffs import write_handoffs
from ..delivery.movies import MEASURING, Movies, write_movies
from ..delivery.read_back import placed_right
from ..delivery.session import session_of
from ..picture.mux.reference import Reference
from ..schema.base import Json
from ..schema.cue_sheet import CueSheet
from ..schema.levels import Levels
from ..sheets.plan import Plan
from ..store.outputs.folder import DeliveryFolder
from .kinds import step


@step(WRITING_TRACK)
def write_audio(
    sheet: CueSheet, arrangement: Arrangement, levels: Levels, comparison: Comparison, folder: DeliveryFolder
) -> DeliveredAudio:
    writer = AudioWriter(arrangement, levels, folder, cue_points="wav_cues" in sheet.markers)
    return writer.write(sheet.stems, leave_out=comparison.unchanged, pop_clip=not comparison.keeps_pop)


@step("Writing timelines")
def write_timelines(plan: Plan, audio: DeliveredAudio, comparison: Comparison, folder: DeliveryFolder) -> Json:
    whole = session_of(audio, plan.sheet, plan.music)
    return write_handoffs(plan.sheet.markers, comparison.narrowed(whole, audio), folder, whole)


@step(MEASURING)
def write_reference_movies(reference: Reference, audio: DeliveredAudio, folder: DeliveryFolder) -> Movies:
    return write_movies(reference, audio, folder)


@step("Checking placements")
def check_placements(audio: DeliveredAudio, folder: DeliveryFolder) -> list[bool]:
    return placed_right(audio, folder.spool)
