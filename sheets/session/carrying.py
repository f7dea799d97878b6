"""A sheet, its deliveries and a saved session in; the sheet with the mixer's edits, and an account of them, out."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import get_args

from ...schema import limits
from ...schema.base import Json
from ...schema.cue_sheet import MAKING, SOURCES, Cue, CueSheet
from ...schema.delivery import CueSheetResult, Notice
from ...schema.errors import Faults, HitpointError, inside
from ...schema.read_session import SessionRead, SessionStatus
from ...schema.roles import Role
from ...schema.validation import salvage_sheet
from ...sounds.clip_edits import trims_of
from ...timeline.clock import Clock
from ...timeline.sessions.played import Extra, SavedSession
from ...timeline.spans import read_spans
from ..cue_sounds import SourcedCue, source_cues
from ..positions import positions_of
from .account import cue_account, unknown_notices
from .judging import Judge, Verdict
from .moving import Mover
from .pieces import find_pieces
from .sent import SentClips
from .states import State, clip_keys

_NOT_COPIED = {"id", "known_as", "was", "enabled", *SOURCES, *MAKING, *Role.SHARED.keys(Cue)}
"""A copy has these through `same_as`, or must not have them."""
_NEW_START = Notice(
    code="session_start",
    text="The session's start time was changed and its clips stayed put, so they are counted from the track's start.",
)


@dataclass(frozen=True)
class OpenSheet:
    """A sheet whose times are sound. Its sounds are not opened."""

    data: Json
    sheet: CueSheet
    clock: Clock
    length: int
    cues: list[SourcedCue]
    states: list[State]


def open_sheet(data: Json, default_sample_rate: int) -> OpenSheet:
    faults = Faults()
    with inside("/sheet"):
        sheet = salvage_sheet(data, faults)
        positions = positions_of(sheet.timeline, default_sample_rate, faults)
        cues = source_cues(sheet.cues, sheet.defaults, faults)
        read_spans([item.cue for item in cues], [item.id for item in cues], positions, faults)
        targets = [positions.target(item.cue, f"/cues/{index}") for index, item in enumerate(cues)]
        faults.raise_any()
    clock = positions.clock
    states = [
        State(clock.stamp + (target or 0), cue.gain_db, *trims_of(cue.clip, clock.sample_rate), cue.enabled)
        for cue, target in zip((item.cue for item in cues), targets, strict=True)
    ]
    return OpenSheet(data, sheet, clock, positions.length or 0, cues, states)


def carry(
    before: OpenSheet,
    deliveries: Sequence[CueSheetResult],
    session: SavedSession,
    *,
    overwrite: bool = False,
    edited: Collection[str] = (),
) -> SessionRead:
    """`deliveries` are the one that was named and those before it, newest first."""
    clock = before.clock
    latest = deliveries[0]
    sent = SentClips(deliveries)
    found = find_pieces(session, sent, Fraction(latest.track.time_reference, clock.sample_rate))
    ids = [item.id for item in before.cues]
    if found.pieces.keys().isdisjoint(ids):
        message = f"None of the session's {len(session.clips)} clips is a clip of this sheet from this delivery."
        hint = "Check that the sheet, the delivery and the session belong together. A rendered mix cannot be read back."
        raise HitpointError("invalid_request", message, "/session", hint)
    resembling = {cue: played for played in found.unknown for cue in sent.resembled(played)}
    numbered = {item.id for item in before.cues if item.cue.id is None}
    track = range(clock.stamp + 1, clock.stamp + before.length)
    judge = Judge(sent, found, track, edited, numbered, overwrite, resembling)
    verdicts = {cue: judge.verdict(cue, state) for cue, state in zip(ids, before.states, strict=True)}
    with_copies, copy_of = _with_copies(before, verdicts, found.pieces.keys(), overwrite=overwrite)
    after = open_sheet(_changed(with_copies, verdicts), clock.sample_rate)
    names = {each.cue.id: each.cue.name for each in reversed(sent.all)}
    cues = [
        cue_account(item, names.get(item.id), was, verdicts[item.id], copy_of.get(item.id), clock)
        for item, was in zip(after.cues, with_copies.states, strict=True)
    ]
    extras = [(cue, extra) for cue, verdict in verdicts.items() for extra in dict.fromkeys(verdict.extras)]
    gone = Extra("not_in_sheet", "The session plays it, but the sheet no longer has it.")
    extras += [(cue, gone) for cue, own in found.pieces.items() if cue not in ids and not all(p.muted for p in own)]
    notices = [Notice(code=e.code, text=e.text, cue=cue) for cue, e in (*extras, *((None, e) for e in session.extras))]
    newest_played = min((source[0] for source in found.sources), key=sent.all.index)
    counts = Counter(cue.status for cue in cues)
    return SessionRead(
        sheet=after.data,
        cues=cues,
        counts={status: counts[status] for status in get_args(SessionStatus)},
        not_carried=[*notices, *unknown_notices(found.unknown)],
        warnings=[_NEW_START] if found.start != session.start else [],
        delivery=latest.folder,
        track_gain_db=newest_played.delivery.track.gain_db,
    )


def _with_copies(
    before: OpenSheet, verdicts: dict[str, Verdict], in_session: Collection[str], *, overwrite: bool
) -> tuple[OpenSheet, dict[str, str]]:
    """Adds a cue for each copy, still in its original's place, and gives it a verdict. Returns each one's original."""
    cues = list(before.data["cues"])
    copy_of = {}
    for item, written in zip(before.cues, before.data["cues"], strict=True):
        verdict = verdicts[item.id]
        stem = item.id[:56]
        earlier = {
            other.id: state
            for other, state in zip(before.cues, before.states, strict=True)
            if other.cue.same_as == item.id and other.id not in in_session
            if re.fullmatch(rf"{re.escape(stem)}-copy\d+", other.id)
        }
        for state in sorted(verdict.copies, key=lambda state: state not in earlier.values()):
            if earlier:  # An earlier reading added it.
                known = min(earlier, key=lambda cue: (earlier[cue] != state, abs(earlier[cue].target - state.target)))
                now = earlier.pop(known)
                conflict = Extra("conflict", "This copy differs from the session's. To take that, use `overwrite`.")
                verdicts[known] = Verdict(state) if overwrite or now == state else Verdict(now, [conflict])
            elif len(cues) >= limits.CUES:
                verdict.extras.append(Extra("copy", f"A copy is left out: a sheet has at most {limits.CUES} cues."))
            else:
                new = next(name for number in count(1) if (name := f"{stem}-copy{number}") not in verdicts)
                own = {key: value for key, value in written.items() if key not in _NOT_COPIED}
                cues.append({"id": new, **own, "same_as": item.id} | _switched_on(before))
                verdicts[new] = Verdict(state)
                copy_of[new] = item.id
    return open_sheet(before.data | {"cues": cues}, before.clock.sample_rate) if copy_of else before, copy_of


def _switched_on(before: OpenSheet) -> Json:
    return {} if before.sheet.defaults.enabled else {"enabled": True}


def _changed(before: OpenSheet, verdicts: dict[str, Verdict]) -> Json:
    rate = before.clock.sample_rate
    wanted = [verdicts[item.id].state for item in before.cues]
    shifts = {
        index: new.target - old.target for index, (old, new) in enumerate(zip(before.states, wanted, strict=True))
    }
    moves = Mover(before.sheet, rate).patches(shifts)
    cues = []
    for index, (item, old, new) in enumerate(zip(before.cues, before.states, wanted, strict=True)):
        patch = dict(moves.get(index, {}))
        old_shift_s = item.cue.clip.shift_s if item.cue.clip else 0
        shift_s = patch.pop("shift_s", old_shift_s)
        if (shift_s, new.head, new.tail) != (old_shift_s, old.head, old.tail):
            patch["clip"] = ({"shift_s": shift_s} if shift_s else {}) | clip_keys((new.head, new.tail), rate) or None
        patch |= {key: getattr(new, key) for key in ("gain_db", "enabled") if getattr(new, key) != getattr(old, key)}
        cue = before.data["cues"][index] | patch
        cues.append({key: value for key, value in cue.items() if value is not None or key not in patch})
    return before.data | {"cues": cues}
