"""Which cues of a reel can be heard in a range, worked out before any sound is made."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from ...dsp.finish.chain import NEW_TAKE
from ...dsp.finish.reverb import added_seconds
from ...schema import limits
from ...schema.cue_sheet import Cue
from ...schema.errors import Faults, HitpointError
from ...schema.measuring import Excerpt
from ...schema.take import Take
from ...schema.validation import salvage_sheet, validate
from ...sheets.cue_sounds import NewSound, source_cues
from ...sheets.plan import CuePlan, Plan, longest_track
from ...sounds.words.directions import read_direction
from ...timeline.clock import to_samples
from ...timeline.positions import Positions

Json = dict[str, Any]
_SLACK_S = 0.25


class Ruler:
    """A sheet's clock, and where its cues are on it."""

    def __init__(self, sheet: Json, default_sample_rate: int) -> None:
        self._data = sheet
        self._sheet = salvage_sheet(sheet, Faults())
        self._rate = default_sample_rate
        self._positions = Positions(self._sheet.timeline, default_sample_rate, Faults())
        self.clock = self._positions.clock
        self.end = longest_track(self._sheet, self.clock, self._positions.length or 0)

    def sample(self, time: str | float, field: str | None = None) -> int:
        """For a timecode, or seconds from the track's start."""
        faults = Faults()
        try:
            cue = validate(Cue, {"at_timecode" if isinstance(time, str) else "at_seconds": time})
            seconds = Positions(self._sheet.timeline, self._rate, faults).seconds(cue, "")
            faults.raise_any()
        except HitpointError as error:
            raise HitpointError(error.code, error.message, field, error.hint) from None
        assert seconds is not None
        return to_samples(seconds, self.clock.sample_rate)

    def span(self, asked: Excerpt) -> tuple[int | None, int | None]:
        """None for an edge that is not given."""
        (start, first) = self._edge(asked, "from")
        (stop, last) = self._edge(asked, "to")
        if start is not None and not 0 <= start < self.end:
            raise HitpointError("invalid_request", "The range starts outside the track.", first, self._extent())
        if stop is not None and stop <= (start or 0):
            raise HitpointError("invalid_request", "The range does not end after its start.", last, self._extent())
        return start, None if stop is None else min(stop, self.end)

    def only(self, ids: Collection[str] | None, start: int, stop: int) -> Json:
        """The sheet with the other cues switched off, and those too far away for any sound to span the gap."""
        far = limits.AUDIO_FILE_SECONDS[1] * self.clock.sample_rate
        cues = []
        for cue, item in zip(
            self._data["cues"], source_cues(self._sheet.cues, self._sheet.defaults, Faults()), strict=True
        ):
            target = self._positions.target(item.cue, "") or 0
            kept = (ids is None or item.id in ids) and start - far <= target < stop + far
            cues.append(cue if kept else cue | {"enabled": False})
        return self._data | {"cues": cues}

    def _edge(self, asked: Excerpt, edge: str) -> tuple[int | None, str | None]:
        keys = [key for key in (f"{edge}_timecode", f"{edge}_seconds") if getattr(asked, key) is not None]
        if len(keys) > 1:
            raise HitpointError("invalid_request", f"Both {' and '.join(keys)}.", f"/{keys[1]}", "Keep one of them.")
        return (self.sample(getattr(asked, keys[0]), f"/{keys[0]}"), f"/{keys[0]}") if keys else (None, None)

    def _extent(self) -> str:
        start = f", from {self.clock.timecode(0)}" if self.clock.rate else ""
        return f"The track is {self.end / self.clock.sample_rate:g} s long{start}."


def within_reach(plan: Plan, start: int, stop: int) -> Plan:
    rate = plan.clock.sample_rate
    cues = []
    for cue in plan.cues:
        before_s, after_s = _reach_s(cue, plan.known)
        if cue.target - (before_s + _SLACK_S) * rate < stop and cue.target + (after_s + _SLACK_S) * rate > start:
            cues.append(cue)
    described = {new.identity: new for cue in cues for new in cue.variations}
    known = {identity: take for identity, take in plan.known.items() if identity in described}
    return replace(plan, cues=cues, described=described, known=known)


def _reach_s(cue: CuePlan, known: dict[str, Take]) -> tuple[float, float]:
    """The most that it can sound before and after its place."""
    source = cue.source
    finish = cue.cue.finish.given
    source = known.get(source.identity, source) if isinstance(source, NewSound) else source
    if isinstance(source, Take):
        lead_s = source.hit_sample / source.sample_rate
        seconds = source.seconds + max(0, added_seconds(source.finish.but(finish)) - added_seconds(source.finish))
    elif isinstance(source, NewSound):
        room = NEW_TAKE.but(read_direction(source.sound).finish | finish)
        lead_s = source.sound.whoosh_s
        seconds = lead_s + source.sound.length_s + added_seconds(room)
    else:
        lead_s = seconds = cue.seconds
    return cue.cue.sync_at_s or lead_s, seconds
