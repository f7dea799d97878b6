"""Says what was carried, and what was passed over."""

from collections import defaultdict

from ...schema.delivery import Notice
from ...schema.read_session import EditKind, SessionCue, SessionStatus
from ...schema.text import listed, quoted
from ...timeline.clock import Clock
from ...timeline.sessions.played import Played
from ..cue_sounds import SourcedCue
from .judging import Verdict
from .states import State

_NAMED_CLIPS = 3
_NAMED_TRACKS = 20


def cue_account(
    item: SourcedCue, delivered_as: str | None, was: State, verdict: Verdict, copy_of: str | None, clock: Clock
) -> SessionCue:
    new = verdict.state
    shift = new.target - was.target
    change_db = round(new.gain_db - was.gain_db, 4)
    ends = ((new.head, was.head), (new.tail, was.tail))
    said: dict[EditKind, object] = {
        "copied": copy_of and f"a copy of {copy_of}",
        "moved": shift and f"moved {_distance(shift, clock)} {'later' if shift > 0 else 'earlier'}",
        "gain": change_db and f"{change_db:+.2f} dB",
        "trimmed": any(now.at != then.at and not now.fade for now, then in ends) and "trimmed",
        "faded": any(now != then and now.fade for now, then in ends) and "faded",
        "muted": was.enabled and not (new.enabled or verdict.deleted) and "muted",
        "deleted": verdict.deleted and "deleted",
    }
    edits: list[EditKind] = [kind for kind, words in said.items() if words]
    summary = ", ".join(str(said[kind]) for kind in edits)
    return SessionCue(
        id=item.id,
        name=item.cue.name or delivered_as or item.id,
        status=_status(edits, verdict),
        edits=edits,
        summary=f"{summary and summary[0].upper() + summary[1:] + '.'} {verdict.note}".strip(),
        shift_samples=shift,
        gain_change_db=change_db,
        timecode=clock.timecode(new.target - clock.stamp),
        clip=item.cue.clip,
        copy_of=copy_of,
    )


def unknown_notices(unknown: list[Played]) -> list[Notice]:
    """One for each track."""
    tracks: dict[str, dict[str, None]] = defaultdict(dict)
    for played in unknown:
        tracks[played.track][quoted(next(iter(played.media.names), ""))] = None
    texts = [
        f"Track {quoted(track)} has clips that are not from the delivery: {listed(list(names), _NAMED_CLIPS)}."
        for track, names in list(tracks.items())[:_NAMED_TRACKS]
    ]
    if len(tracks) > _NAMED_TRACKS:
        texts.append(f"So have {len(tracks) - _NAMED_TRACKS} more tracks.")
    return [Notice(code="unknown_clips", text=text) for text in texts]


def _status(edits: list[EditKind], verdict: Verdict) -> SessionStatus:
    if verdict.extras:
        return "review"
    named: dict[EditKind, SessionStatus] = {"copied": "added", "deleted": "deleted", "muted": "muted"}
    for kind, status in named.items():
        if kind in edits:
            return status
    return "changed" if edits else "unchanged"


def _distance(samples: int, clock: Clock) -> str:
    frames = abs(samples) * clock.fps / clock.sample_rate
    if clock.rate and round(frames) and abs(frames - round(frames)) * clock.sample_rate / clock.fps < 1:
        return f"{round(frames)} frame{'s' * (round(frames) > 1)}"
    return f"{1000 * abs(samples) / clock.sample_rate:,.2f} ms"
