"""Gathers the evidence for clauses. Only the sounds that a clause is about are made."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from ...delivery.file_meter import TrackFile
from ...dsp.audio import gain_to_db
from ...dsp.survey import Survey, cropped, highest_sample
from ...schema.base import Json
from ...schema.delivery import OnsetCheck
from ...schema.errors import HitpointError
from ...schema.levels import Figures
from ...schema.measuring import CueLevel, Measures, Verify
from ...schema.reel_steps import Head
from ...schema.text import quoted
from ...sheets.rendered import CueSounds
from ...store.reels import records, reels
from ..cells import reel_sheet
from ..ops import find_cue
from .delivered import Delivery, find_delivery
from .passage import Passage
from .selection import Ruler, Selection, select


def find_clauses(asked: Verify) -> tuple[Head | None, Delivery | None, list[str]]:
    reel = None if asked.reel is None else reels.head(asked.reel)
    delivery = find_delivery(asked, reel)
    clauses = asked.clauses
    if asked.goal_id is not None:
        if not reel or (delivery and not delivery.is_current):
            message = "A goal is judged on its reel as that is now."
            raise HitpointError("invalid_request", message, "/goal_id", "Name the reel, and render it again.")
        if not (goal := records.of(reel, "goal").get(asked.goal_id)):
            message = f"The reel has no goal {quoted(asked.goal_id)}."
            raise HitpointError("not_found", message, "/goal_id", "Give one of its goals, or `clauses`.")
        if clauses and clauses != goal["clauses"]:
            message = "A goal is judged by its own clauses."
            raise HitpointError("invalid_request", message, "/clauses", "Give `clauses` or `goal_id`.")
        clauses = goal["clauses"]
    if not clauses:
        hint = 'Give `clauses`, like "no cue above -14 LUFS", or a goal that has some.'
        raise HitpointError("invalid_request", "There is no clause to judge.", "/clauses", hint)
    return reel, delivery, clauses


class Meters(NamedTuple):
    """The work that evidence takes, which a flow has done by tasks."""

    play: Callable[[Selection], Passage]
    cue_levels: Callable[[CueSounds], list[CueLevel]]
    survey: Callable[[Passage, list[CueLevel]], Survey]
    onsets: Callable[[CueSounds], list[OnsetCheck]]
    survey_delivery: Callable[[TrackFile], Figures]


class ReelFacts:
    """What cannot be had raises `HitpointError`.

    With a delivery, the mix is its file. If it was asked for, silence is sought in the file too, and each cue has the
    delivery's gain.
    """

    def __init__(self, reel: Head | None, meters: Meters, delivery: Delivery | None = None) -> None:
        self._head = reel
        self._meters = meters
        self._delivery = delivery
        self._asked = delivery if delivery and delivery.was_asked else None

    @property
    def mix_name(self) -> str:
        return "The delivered track" if self._delivery else "The mix as placed"

    @property
    def was_clipped(self) -> bool:
        """A file that was clipped as it was written no longer shows by how much."""
        return bool(self._delivery and self._delivery.file.track.clipped)

    @cached_property
    def sheet(self) -> Json:
        return reel_sheet(self._reel)

    def cue(self, name: str) -> CueLevel:
        return self._cue_levels(self._complete(select(self._reel, [name])))[0]

    def onsets(self) -> dict[str, str]:
        cue_sounds = self._whole.cue_sounds
        checks = self._meters.onsets(cue_sounds)
        return {one.cue.id: check.status for one, check in zip(cue_sounds.cues, checks, strict=True)}

    def samples_late(self, name: str, time: str | float) -> int:
        cue = find_cue(self.sheet["cues"], name)["id"]
        plan = select(self._reel, [cue]).plan
        return plan.cues[0].target - Ruler(self._reel).sample(time)

    def peak_between(self, start: str | float | None, stop: str | float | None) -> tuple[float, list[str]]:
        if self._asked:
            return _peak_in_file(self._asked.file, start, stop), []
        ruler = Ruler(self._reel)
        first = 0 if start is None else ruler.sample(start)
        last = ruler.end if stop is None else min(ruler.sample(stop), ruler.end)
        _require_range(first, last)
        passage = self._complete(select(self._reel, None, first, last))
        peak = highest_sample(passage.track, ruler.clock.sample_rate)
        return gain_to_db(peak), [one.cue.id for one in passage.cue_sounds.cues]

    @property
    def _reel(self) -> Head:
        if not self._head:
            raise HitpointError("invalid_request", "A clause about cues needs the stored reel that was delivered.")
        if self._asked and not self._asked.is_current:
            raise HitpointError("invalid_request", "The delivery is not of this version, so its cues may differ.")
        return self._head

    @cached_property
    def _whole(self) -> Passage:
        passage = self._complete(select(self._reel))
        if not passage.cue_sounds.cues:
            raise HitpointError("invalid_request", "Every cue is switched off.")
        return passage

    @cached_property
    def cues(self) -> list[CueLevel]:
        return self._cue_levels(self._whole)

    @cached_property
    def mix(self) -> Measures | Figures:
        if self._delivery:
            return self._meters.survey_delivery(self._delivery.file)
        return self._meters.survey(self._whole, []).measures

    def _cue_levels(self, passage: Passage) -> list[CueLevel]:
        gain_db = self._asked.file.track.gain_db if self._asked else 0
        return [_with_gain(cue, gain_db) for cue in self._meters.cue_levels(passage.cue_sounds)]

    def _complete(self, selection: Selection) -> Passage:
        """A cue that could not be heard is no evidence that a clause holds."""
        passage = self._meters.play(selection)
        if passage.cue_sounds.failed:
            raise HitpointError(passage.cue_sounds.failed[0].code, passage.heard.notes[0])
        return passage


def _with_gain(cue: CueLevel, gain_db: float) -> CueLevel:
    levels = {"hit_loudness_lufs": cue.hit_loudness_lufs, "true_peak_dbtp": cue.true_peak_dbtp}
    return cue.model_copy(update={key: round(db + gain_db, 2) for key, db in levels.items() if db is not None})


def _peak_in_file(file: TrackFile, start: str | float | None, stop: str | float | None) -> float:
    end = file.track.duration_samples
    first = 0 if start is None else file.sample(start)
    last = end if stop is None else min(file.sample(stop), end)
    _require_range(first, last)
    return gain_to_db(highest_sample(cropped(file.mixer, first, last), file.track.sample_rate))


def _require_range(first: int, last: int) -> None:
    if not 0 <= first < last:
        raise HitpointError("invalid_request", "That is no range within the track.")
