"""Checks a cue sheet whole, and turns it into a plan. What can be refused is refused here, before any work."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ..picture.mux.reference import Reference
from ..schema import limits
from ..schema.changes import EarlierDelivery
from ..schema.cue_sheet import Cue, CueSheet
from ..schema.delivery import FailedCue, Notice
from ..schema.errors import Faults, HitpointError
from ..schema.own_file import OwnFile
from ..schema.reel_steps import Head
from ..schema.take import Take
from ..schema.validation import salvage_sheet
from ..sounds.recipes import sound_name
from ..sounds.shaped import Shape
from ..store import takes
from ..store.outputs.checks import check_destination
from ..store.progress import stop_if_asked
from ..timeline.clock import Clock
from ..timeline.positions import Positions
from ..timeline.spans import read_spans
from ..timeline.strokes import stroke_times
from ..timeline.tempo import Section
from .cue_notices import CueNotices
from .cue_shapes import check_work, longest_s, shape_of
from .cue_sounds import SourcedCue, source_cues
from .embedded import check_embedded_sizes
from .groups import CueGroup, Groups, check_group_names
from .new_sound import NewSound
from .outputs import check_outputs, edl_notices
from .parts import Part, Parts
from .positions import positions_of
from .reference_plan import plan_reference, reference_notices
from .reviews import is_lost, lost_notice, review_notice, review_of
from .span_limits import check_end
from .two_pop import on_clock, plan_pop


@dataclass(frozen=True)
class CuePlan:
    id: str
    name: str
    cue: Cue
    target: int
    parts: tuple[Part, ...]
    """Its own source, if it has one, and then its layers."""
    shape: Shape
    seconds: float
    """The sound's length; a guess for one that is still to be made."""
    notices: tuple[Notice, ...]
    review: str | None = None
    """Why a conform left its place in doubt."""
    group: CueGroup = field(default_factory=CueGroup)

    @property
    def gain_db(self) -> float:
        """Its own and its group's."""
        return self.cue.gain_db + self.group.gain_db

    @property
    def source(self) -> NewSound | Take | OwnFile:
        return self.parts[0].source

    @property
    def variations(self) -> tuple[NewSound, ...]:
        """Every take that it describes."""
        return tuple(new for part in self.parts for new in part.variations)


@dataclass(frozen=True)
class Plan:
    sheet: CueSheet
    clock: Clock
    length: int
    cues: list[CuePlan]
    disabled: list[str]
    failed: list[FailedCue]
    described: dict[str, NewSound]
    """Every take that the cues describe, by identity."""
    known: dict[str, Take]
    """Those of them that exist already."""
    notices: tuple[Notice, ...] = ()
    """About the cues that are switched off, the groups and the reference movie."""
    reel: Head | None = None
    reference: Reference | None = None
    pop_frame: int | None = None
    """Of the 2-pop. The clock, the length and the targets include any head that it adds to the track."""
    music: Sequence[Section] = ()
    """The tempo map."""
    earlier: EarlierDelivery | None = None
    """The delivery whose tracks it keeps, and whose gain if the sheet asks for that."""
    before_conform: "Plan | None" = None
    """If a gain is to be kept and no delivery is known, the sheet that gives it."""

    @property
    def numbered(self) -> frozenset[str]:
        """The cues that have no id of their own."""
        return frozenset(cue.id for cue in self.cues if cue.cue.id is None)

    @property
    def new_sounds(self) -> int:
        return len(self.described) - len(self.known)


def plan_sheet(raw: Any, default_sample_rate: int, reel: Head | None, *, in_one_job: bool = True) -> Plan:
    """The limit on new sounds holds only where they are all to be made `in_one_job`."""
    faults = Faults()
    sheet = salvage_sheet(raw, faults)
    positions = positions_of(sheet.timeline, default_sample_rate, faults)
    check_outputs(sheet, positions, faults)
    check_group_names(sheet, faults)
    check_destination(sheet.destination, faults)
    reference = plan_reference(sheet, positions, faults, stored=reel is not None)
    clock, pop = plan_pop(sheet, positions, faults)
    sourced = source_cues(sheet.cues, sheet.defaults, faults)
    spans = read_spans([item.cue for item in sourced], [item.id for item in sourced], positions, faults)
    finder = Parts(sourced, spans, sheet.defaults, faults, stored=reel is not None)
    groups = Groups(sheet, [item.cue for item in sourced])
    rate = positions.clock.sample_rate

    cues: list[CuePlan] = []
    failed: list[FailedCue] = []
    described: dict[str, NewSound] = {}
    notices = CueNotices(sheet.defaults.finish.given, sheet.output.layout)
    for index, (item, span) in enumerate(zip(sourced, spans, strict=True)):
        stop_if_asked()
        where = f"/cues/{index}"
        target = positions.target(item.cue, where)
        if item.owner is None or not item.cue.enabled:
            continue
        check_end(sourced, index, span, rate, faults)
        times = stroke_times(item.cue, span, positions, where, faults)
        try:
            parts = finder.of(index)
        except HitpointError as error:
            failed.append(failure(item.id, error.field or where, error))
            continue
        described |= {new.identity: new for part in parts for new in part.variations}
        if target is None or not parts:
            continue
        shape = shape_of(item.cue, parts, span, times, rate)
        check_work(parts, shape, where, faults)
        if not faults:
            name = item.cue.name or _name_of(parts[0].source)
            review = review_of(sheet.cues[index], positions)
            warnings = (*([review_notice(item.id, review)] if review else []), *notices.of(item, parts))
            sound = tuple(parts), shape, longest_s(parts, shape, rate)
            target += clock.head
            cues.append(CuePlan(item.id, name, item.cue, target, *sound, warnings, review, groups.of(item.cue, parts)))

    known = takes.find_visible(described) if described else {}
    if in_one_job and (count := len(described) - len(known)) > limits.NEW_SOUNDS:
        message = f"The sheet needs {count} new sounds; the limit for one job is {limits.NEW_SOUNDS}."
        faults.add("/cues", message, "Share sounds with `same_as`, or render part of the sheet first.")
    check_embedded_sizes(sheet, clock, clock.head + (positions.length or 0), cues, faults)
    refuse_failures(sheet, failed, faults, survivors=len(cues) + len(faults))
    assert positions.length is not None
    off = [item for item in sourced if not item.cue.enabled]
    disabled = [item.id for item in off]
    about = (*_off_notices(off, positions), *groups.notices([cue.group for cue in cues]), *edl_notices(sheet))
    if reference:
        reference = on_clock(reference, clock)
        about += tuple(reference_notices(reference, {cue.id: cue.target for cue in cues}))
    length = clock.head + positions.length
    head_s = Fraction(clock.head, clock.sample_rate)
    music = [section._replace(seconds=head_s + section.seconds) for section in positions.sections]
    return Plan(sheet, clock, length, cues, disabled, failed, described, known, about, reel, reference, pop, music)


def _off_notices(off: list[SourcedCue], positions: Positions) -> tuple[Notice, ...]:
    lost = [item for item in off if is_lost(item.cue)]
    doubted = [review_notice(item.id, reason) for item in lost if (reason := review_of(item.cue, positions))]
    return (lost_notice([item.id for item in lost]), *doubted) if lost else ()


def failure(cue_id: str, field: str, error: HitpointError) -> FailedCue:
    return FailedCue(id=cue_id, code=error.code, message=error.message, field=field, hint=error.hint)


def refuse_failures(sheet: CueSheet, failed: list[FailedCue], faults: Faults, *, survivors: int) -> None:
    """Raise every fault. Sounds that cannot be had count too, unless the sheet skips them and has others."""
    if sheet.on_cue_error == "stop" or not survivors:
        for cue in failed:
            faults.add(cue.field, cue.message, cue.hint, cue.code)
    faults.raise_any()


def _name_of(source: NewSound | Take | OwnFile) -> str:
    if isinstance(source, NewSound):
        return sound_name(source.sound)
    return source.alias or source.path.stem if isinstance(source, OwnFile) else source.name
