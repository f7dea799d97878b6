"""The change list: a page for the mixer that says what to remove, move, replace and add."""

from collections.abc import Iterator
from html import escape
from itertools import groupby
from pathlib import Path, PureWindowsPath

from ..schema.changes import HeldClip, Ledger
from ..schema.text import one_line
from ..store.outputs.folder import DeliveryFolder
from ..timeline.clock import Clock
from .changes import Comparison, CueChange, Status

_ROWS_ON_A_PAGE = 30
_SHORTEST_RUN = 3
_STYLE = """
@page { margin: 14mm }
body { font: 9.5pt/1.35 system-ui, sans-serif; color: #000; background: #fff; max-width: 190mm; margin: 1em auto }
h1 { font-size: 15pt; margin: 0 0 .3em }
h2 { font-size: 11pt; margin: 1em 0 .2em; break-after: avoid }
p { margin: .25em 0 }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: .12em .8em .12em 0; border-bottom: .5pt solid #bbb }
th { border-bottom-color: #000 }
th, td.short { white-space: nowrap }
h1, p, td { overflow-wrap: anywhere }
tr { break-inside: avoid }
"""
_LONGEST_UNBROKEN = 14
Row = list[str]


def write_change_list(comparison: Comparison, ledger: Ledger, track: Path, folder: DeliveryFolder) -> Path:
    """`ledger` is this delivery's, and `track` is its full track."""
    title = _text(f"Changes to {ledger.name}")
    head = f'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>{title}</title>\n<style>{_STYLE}</style>'
    body = _Page(comparison, ledger, track.name).lines()
    return folder.write_text(f"{ledger.name} changes", ".html", "\n".join([head, f"<h1>{title}</h1>", *body, ""]))


class _Page:
    def __init__(self, comparison: Comparison, ledger: Ledger, track: str) -> None:
        assert comparison.earlier
        self._comparison = comparison
        self._clock = comparison.arrangement.clock
        self._earlier = comparison.earlier
        self._before = comparison.earlier.ledger
        self._now = ledger
        self._track = track
        self._written = {clip.id: clip for clip in ledger.clips}
        self._cues = sorted(comparison.cues, key=lambda cue: (cue.old or cue.clip).hit_reference)
        self._is_long = len(self._cues) - len(comparison.unchanged) > _ROWS_ON_A_PAGE
        self._replaces_all = bool(comparison.reasons_for_all) or ledger.gain_db != self._before.gain_db

    def lines(self) -> Iterator[str]:
        yield from (f"<p>{_text(sentence)}</p>" for sentence in self._summary())
        if not (self._is_long and self._replaces_all):
            yield from _table("Remove", ["Track", "Clip", "HIT", "Why"], self._removed())
            yield from _table("Move", ["Track", "Clip", "HIT was", "HIT is now", "By"], self._moved())
            yield from _table("Replace", ["Track", "Old clip", "New clip", "Starts at", "Why"], self._changed())
            yield from _table("Add", ["Track", "Clip", "Starts at", "HIT"], self._added())
        rows = [[_track(cue.clip), _file(cue.clip), _hit(cue.clip, self._before)] for cue in self._of("skipped")]
        heading = "Not made this time: keep the earlier clip, which the full track lacks"
        yield from _table(heading, ["Track", "Clip", "HIT"], rows)

    def _summary(self) -> Iterator[str]:
        comparison = self._comparison
        rate = f" Timecodes are at {self._clock.rate.name} fps." if self._clock.rate else ""
        yield f"Delivered{_when(self._now)}.{rate}"
        yield f"It follows the delivery{_when(self._before, 'of')} in “{PureWindowsPath(self._earlier.folder).name}”."
        statuses: tuple[Status, ...] = ("removed", "moved", "changed", "added", "skipped", "unchanged")
        counts = [f"{len(ids)} {status}" for status in statuses if (ids := comparison.ids(status))]
        is_same = len(comparison.unchanged) == len(self._cues)
        yield "No cue has changed." if is_same else f"Cues: {', '.join(counts)}."
        if doubted := [cue.clip.id for cue in self._cues if cue.clip.id in comparison.in_doubt]:
            yield f"Check against the picture, because their place or length is a guess: {', '.join(doubted)}."
        old, new = self._before.gain_db, self._now.gain_db
        if old == new:
            yield f"The overall gain is kept, at {new:+.2f} dB."
        else:
            yield (
                f"The overall gain could not be kept, because a peak would be too high. It was {old:+.2f} dB "
                f"and is now {new:+.2f} dB, so every clip has changed."
            )
        yield from comparison.reasons_for_all
        if comparison.sheet.stems == "none":
            yield f"This delivery has no clips. Use the full track, “{self._track}”, in place of the earlier delivery."
            return
        if self._replaces_all:
            yield "Remove every earlier clip, and lay in the clips of this delivery."
        elif not is_same:
            yield "Leave every other clip as it is. The timelines hold only the clips that differ, at their new places."
        if self._before.two_pop != self._now.two_pop:
            was = f"Remove the 2-pop at {self._before.two_pop}. " if self._before.two_pop else ""
            yield was + (f"The new 2-pop is at {self._now.two_pop}." if self._now.two_pop else "")
        if any(cue.old and cue.old.file == self._written[cue.clip.id].file for cue in self._of("changed")):
            yield "Some new clips have the same names as the old ones. Take them from this folder."
        if comparison.ids("moved"):
            yield "For a moved cue, either move the clip that you have or replace it with the new one."
        yield f"The full track is “{self._track}”."

    def _of(self, status: Status) -> Iterator[CueChange]:
        return (cue for cue in self._cues if cue.status == status)

    def _removed(self) -> list[Row]:
        return [
            [_track(cue.clip), _file(cue.clip), _hit(cue.clip, self._before), cue.why] for cue in self._of("removed")
        ]

    def _added(self) -> list[Row]:
        clips = (self._written[cue.clip.id] for cue in self._of("added"))
        return [[_track(clip), _file(clip), _start(clip, self._now), _hit(clip, self._now)] for clip in clips]

    def _changed(self) -> list[Row]:
        rows = []
        for old, new, why in ((c.old, self._written[c.clip.id], c.why) for c in self._of("changed") if c.old):
            shift = new.hit_reference - old.hit_reference
            has_moved = shift and self._before.sample_rate == self._now.sample_rate
            reasons = [why or "see above", *([_by(shift, self._clock)] if has_moved else [])]
            rows.append([_tracks(old, new), _file(old), _file(new), _start(new, self._now), "; ".join(reasons)])
        return rows

    def _moved(self) -> list[Row]:
        """In a long list, neighbours that move together and keep their tracks share a row."""
        staying = [(cue.old, cue.clip, cue.status) for cue in self._cues if cue.old and cue.status != "removed"]
        moves = [
            (old, new, _by(new.hit_reference - old.hit_reference, self._clock) if status == "moved" else "")
            for old, new, status in staying
        ]
        rows = []
        for (by, keeps_track), group in groupby(moves, lambda move: (move[2], move[0].track == move[1].track)):
            run = [(old, new) for old, new, _ in group] if by else []
            if self._is_long and keeps_track and len(run) >= _SHORTEST_RUN:
                (first, new_first), (last, new_last) = run[0], run[-1]
                was = f"{_hit(first, self._before)} to {_hit(last, self._before)}"
                now = f"{_hit(new_first, self._now)} to {_hit(new_last, self._now)}"
                rows.append(["All", f"The {len(run)} clips from {_file(first)} to {_file(last)}", was, now, by])
            else:
                rows += [[_tracks(a, b), _file(a), _hit(a, self._before), _hit(b, self._now), by] for a, b in run]
        return rows


def _by(shift: int, clock: Clock) -> str:
    """Where a frame is no whole number of samples, rounding may add one to a move of whole frames."""
    way = "later" if shift > 0 else "earlier"
    frame = clock.sample_rate / clock.fps
    frames = round(abs(shift) / frame)
    if clock.rate and frames and abs(abs(shift) - frames * frame) < 1:
        return f"{_counted(frames, 'frame')} {way}"
    about = f"{float(abs(shift) / frame):.2f} frames" if clock.rate else f"{abs(shift) / clock.sample_rate:.3f} s"
    return f"{about} ({_counted(abs(shift), 'sample')}) {way}"


def _counted(number: int, unit: str) -> str:
    return f"{number:,} {unit}{'' if number == 1 else 's'}"


def _when(ledger: Ledger, word: str = "on") -> str:
    return f" {word} {ledger.created.astimezone():%Y-%m-%d at %H:%M}" if ledger.created else ""


def _hit(clip: HeldClip, ledger: Ledger) -> str:
    return clip.hit_timecode or f"{clip.hit_reference / ledger.sample_rate:.3f} s"


def _start(clip: HeldClip, ledger: Ledger) -> str:
    return clip.start_timecode or f"{clip.time_reference / ledger.sample_rate:.3f} s"


def _file(clip: HeldClip) -> str:
    return Path(clip.file).stem if clip.file else f"{clip.id} {clip.name}"


def _track(clip: HeldClip) -> str:
    return clip.track or ""


def _tracks(old: HeldClip, new: HeldClip) -> str:
    return f"{old.track} → {new.track}" if old.track and old.track != new.track else _track(new)


def _table(heading: str, columns: Row, rows: list[Row]) -> Iterator[str]:
    if rows:
        yield f"<h2>{heading}</h2>\n<table>\n<thead><tr>{''.join(f'<th>{name}</th>' for name in columns)}</tr></thead>"
        yield from (f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
        yield "</table>"


def _cell(text: str) -> str:
    return f'<td class="short">{_text(text)}</td>' if len(text) <= _LONGEST_UNBROKEN else f"<td>{_text(text)}</td>"


def _text(text: str) -> str:
    return escape(one_line(text))
