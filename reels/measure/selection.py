"""The part of a reel that a request asks to hear, worked out before any sound is made."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from ...dsp.finish.chain import NEW_TAKE
from ...dsp.finish.reverb import added_seconds
from ...schema import limits
from ...schema.base import Json
from ...schema.caller import caller
from ...schema.cue_sheet import FILE_KEYS, Cue
from ...schema.errors import Faults, HitpointError, blaming
from ...schema.measuring import Excerpt
from ...schema.reel_steps import Head
from ...schema.reels import EditPlan
from ...schema.sound_kinds import LONGEST_S
from ...schema.take import Take
from ...schema.text import quoted
from ...schema.validation import salvage_sheet, validate
from ...sheets.cue_sounds import SourcedCue, source_cues
from ...sheets.new_sound import NewSound
from ...sheets.outputs import longest_track
from ...sheets.parts import Part
from ...sheets.plan import CuePlan, Plan
from ...sheets.positions import positions_of
from ...sheets.requests import checked_plan
from ...sounds.lengths import lengths_of
from ...sounds.words.directions import read_direction
from ...store.reels import records, reels
from ...timeline.clock import to_samples
from ..cells import reel_sheet
from ..edits import try_edit
from ..ops import find_cue

_SLACK_S = 0.25
_LONGEST_REVERB_S = 15


@dataclass(frozen=True)
class Selection:
    """What was asked for. The plan has only the cues that can sound in it."""

    reel: Head
    plan: Plan
    ids: list[str] | None
    start: int | None
    stop: int | None


def check_excerpt(asked: Excerpt) -> Selection:
    reel = reels.head(asked.reel)
    if asked.plan_id:
        if not (saved := records.of(reel, "plan").get(asked.plan_id)):
            message = f"The reel has no plan {quoted(asked.plan_id)}."
            raise HitpointError("not_found", message, "/plan_id", "A dry run of `apply_ops` makes one.")
        reel = try_edit(reel, validate(EditPlan, saved)).reel
    return select(reel, asked.cues, *Ruler(reel).span(asked))


def select(reel: Head, names: list[str] | None = None, start: int | None = None, stop: int | None = None) -> Selection:
    ruler = Ruler(reel)
    cues = reel_sheet(reel)["cues"]
    ids = names and [find_cue(cues, name, f"/cues/{index}")["id"] for index, name in enumerate(names)]
    span = start or 0, stop or ruler.end
    plan = checked_plan(ruler.only(ids, *span), caller().settings, reel)
    if off := next((cue for cue in ids or () if cue in plan.disabled and start is stop is None), None):
        message = f"Cue {off} is switched off."
        field = f"/cues/{(ids or []).index(off)}"
        raise HitpointError("invalid_request", message, field, "Set `enabled: true`, or leave it out.")
    return Selection(reel, _within_reach(plan, *span), ids and sorted(set(ids)), start, stop)


class Ruler:
    """A reel's clock, and where its cues are on it."""

    def __init__(self, reel: Head) -> None:
        sheet = reel_sheet(reel)
        if not sheet["cues"]:
            raise HitpointError("invalid_request", "The reel has no cues.", "/reel", "Add one with `apply_ops`.")
        # Nothing is delivered here, so the limits of a delivery's files do not apply.
        output = sheet.get("output", {}) | {"format": "FLAC", "bit_depth": "24", "two_pop": False}
        self._data = sheet | {"markers": [], "output": output}
        self._sheet = salvage_sheet(self._data, Faults())
        self._rate = caller().settings.default_session_rate
        self._positions = positions_of(self._sheet.timeline, self._rate, Faults())
        self.clock = self._positions.clock
        self.end = longest_track(self._sheet, self.clock, self._positions.length or 0)

    def sample(self, time: str | float, field: str | None = None) -> int:
        """For a timecode, or seconds from the track's start."""
        faults = Faults()
        with blaming(field):
            cue = validate(Cue, {"at_timecode" if isinstance(time, str) else "at_seconds": time})
            seconds = positions_of(self._sheet.timeline, self._rate, faults).seconds(cue, "")
            faults.raise_any()
        assert seconds is not None
        return to_samples(seconds, self.clock.sample_rate)

    def span(self, asked: Excerpt) -> tuple[int | None, int | None]:
        """None for an edge that is not given."""
        start, first = self._edge(asked, "from")
        stop, last = self._edge(asked, "to")
        if start is not None and not 0 <= start < self.end:
            raise HitpointError("invalid_request", "The range starts outside the track.", first, self._extent())
        if stop is not None and stop <= (start or 0):
            raise HitpointError("invalid_request", "The range does not end after its start.", last, self._extent())
        return start, None if stop is None else min(stop, self.end)

    def only(self, ids: Collection[str] | None, start: int, stop: int) -> Json:
        """The sheet with no hand-offs, and with the other cues off, and those too far for any sound to span the gap."""
        cues = []
        sourced = source_cues(self._sheet.cues, self._sheet.defaults, Faults())
        for cue, item in zip(self._data["cues"], sourced, strict=True):
            target = self._positions.target(item.cue, "") or 0
            far = _farthest_s(item, sourced[item.owner or 0].cue) * self.clock.sample_rate
            kept = (ids is None or item.id in ids) and start - far <= target < stop + far
            cues.append(cue if kept else cue | {"enabled": False})
        return self._data | {"cues": cues, "markers": []}

    def _edge(self, asked: Excerpt, edge: str) -> tuple[int | None, str | None]:
        keys = [key for key in (f"{edge}_timecode", f"{edge}_seconds") if getattr(asked, key) is not None]
        if len(keys) > 1:
            raise HitpointError("invalid_request", f"Both {' and '.join(keys)}.", f"/{keys[1]}", "Keep one of them.")
        return (self.sample(getattr(asked, keys[0]), f"/{keys[0]}"), f"/{keys[0]}") if keys else (None, None)

    def _extent(self) -> str:
        start = f", from {self.clock.timecode(0)}" if self.clock.rate else ""
        return f"The track is {self.end / self.clock.sample_rate:g} s long{start}."


def _farthest_s(item: SourcedCue, owner: Cue) -> float:
    """The most that a cue can sound from its place, with nothing looked up."""
    named = (owner, item.cue, *(layer.cue for layer in item.layers))
    is_long = any(getattr(cue, key) is not None for cue in named for key in (*FILE_KEYS, "edit"))
    sound_s = (limits.AUDIO_FILE_SECONDS[1] if is_long else LONGEST_S) + _LONGEST_REVERB_S
    offset_s = max((abs(layer.offset_ms) / 1000 for layer in item.layers), default=0)
    return sound_s + offset_s + (limits.PATTERN_SECONDS if item.cue.repeat else 0)


def _within_reach(plan: Plan, start: int, stop: int) -> Plan:
    cues = []
    for cue in plan.cues:
        first, last = _reach(cue, plan)
        if cue.target + first < stop and cue.target + last > start:
            cues.append(cue)
    described = {new.identity: new for cue in cues for new in cue.variations}
    known = {identity: take for identity, take in plan.known.items() if identity in described}
    return replace(plan, cues=cues, described=described, known=known)


def _reach(cue: CuePlan, plan: Plan) -> tuple[float, float]:
    """The samples between which it can sound, counted from its target."""
    shape = cue.shape
    rate = plan.clock.sample_rate
    layers = list(zip(cue.parts, shape.layers, strict=True))
    first = min(at.offset - (_lead_s(part, plan.known) + _SLACK_S) * rate for part, at in layers)
    last = max(at.offset + (_longest_s(part, plan.known) + _SLACK_S) * rate for part, at in layers)
    last += shape.strokes[-1].offset
    return first if shape.start is None else max(first, shape.start), last if shape.stop is None else min(
        last, shape.stop
    )


def _lead_s(part: Part, known: dict[str, Take]) -> float:
    """A sound that lands by its end, or is turned round, may have all of its length before the cue."""
    if part.lead_s >= part.seconds:
        return _longest_s(part, known)
    take = known.get(part.source.identity) if isinstance(part.source, NewSound) else None
    return max(part.lead_s, take.hit_sample / take.sample_rate if take else 0)


def _longest_s(part: Part, known: dict[str, Take]) -> float:
    """The plan's guess leaves out the room that a direction may ask for."""
    if not isinstance(source := part.source, NewSound):
        return part.seconds
    finish = part.cue.finish.given
    if take := known.get(source.identity):
        seconds = take.seconds + max(0, added_seconds(take.finish.but(finish)) - added_seconds(take.finish))
    else:
        room = NEW_TAKE.but(read_direction(source.sound).finish | finish)
        seconds = lengths_of(source.sound, source.fit).whole_s + added_seconds(room)
    return max(part.seconds, seconds * (part.cue.edit.stretch if part.cue.edit else 1))
