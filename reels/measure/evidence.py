"""Gathers the evidence for clauses. Only the sounds that a clause is about are made."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from ...dsp.audio import gain_to_db
from ...dsp.survey import Survey, highest_sample
from ...schema.delivery import OnsetCheck
from ...schema.errors import HitpointError
from ...schema.measuring import CueLevel, Measures, Verify
from ...schema.reel_steps import Head
from ...schema.text import quoted
from ...sheets.rendered import CueSounds
from ...store.reels import records, reels
from ..cells import reel_sheet
from ..ops import find_cue
from .passage import Passage
from .selection import Ruler, Selection, select


def find_clauses(asked: Verify) -> tuple[Head, list[str]]:
    reel = reels.head(asked.reel)
    clauses = asked.clauses
    if asked.goal_id is not None:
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
    return reel, clauses


class Meters(NamedTuple):
    """The work that evidence takes, which a flow has done by tasks."""

    play: Callable[[Selection], Passage]
    cue_levels: Callable[[CueSounds], list[CueLevel]]
    survey: Callable[[Passage, list[CueLevel]], Survey]
    onsets: Callable[[CueSounds], list[OnsetCheck]]


class ReelFacts:
    """What cannot be had raises `HitpointError`."""

    def __init__(self, reel: Head, meters: Meters) -> None:
        self.sheet = reel_sheet(reel)
        self._reel = reel
        self._meters = meters

    def cue(self, name: str) -> CueLevel:
        return self._meters.cue_levels(self._complete(select(self._reel, [name])).cue_sounds)[0]

    def onsets(self) -> dict[str, str]:
        cue_sounds = self._whole.cue_sounds
        checks = self._meters.onsets(cue_sounds)
        return {one.cue.id: check.status for one, check in zip(cue_sounds.cues, checks, strict=True)}

    def samples_late(self, name: str, time: str | float) -> int:
        cue = find_cue(self.sheet["cues"], name)["id"]
        plan = select(self._reel, [cue]).plan
        return plan.cues[0].target - Ruler(self._reel).sample(time)

    def peak_between(self, start: str | float | None, stop: str | float | None) -> tuple[float, list[str]]:
        ruler = Ruler(self._reel)
        first = 0 if start is None else ruler.sample(start)
        last = ruler.end if stop is None else min(ruler.sample(stop), ruler.end)
        if not 0 <= first < last:
            raise HitpointError("invalid_request", "That is no range within the track.")
        passage = self._complete(select(self._reel, None, first, last))
        peak = highest_sample(passage.track, ruler.clock.sample_rate)
        return gain_to_db(peak), [one.cue.id for one in passage.cue_sounds.cues]

    @cached_property
    def _whole(self) -> Passage:
        passage = self._complete(select(self._reel))
        if not passage.cue_sounds.cues:
            raise HitpointError("invalid_request", "Every cue is switched off.")
        return passage

    @cached_property
    def cues(self) -> list[CueLevel]:
        return self._meters.cue_levels(self._whole.cue_sounds)

    @cached_property
    def mix(self) -> Measures:
        return self._meters.survey(self._whole, []).measures

    def _complete(self, selection: Selection) -> Passage:
        """A cue that could not be heard is no evidence that a clause holds."""
        passage = self._meters.play(selection)
        if passage.cue_sounds.failed:
            raise HitpointError(passage.cue_sounds.failed[0].code, passage.heard.notes[0])
        return passage
