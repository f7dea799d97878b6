"""An EDL's events, and what only several of them together can tell."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

_SOURCE_BASES = (25, 30, 48, 50, 60, 100)


@dataclass(slots=True)
class Event:
    number: str
    reel: str
    picture: bool
    start: int
    stop: int
    source_in: int | Fraction = 0
    source_out: int | Fraction = 0
    blend: int = 0
    """The length of the dissolve or wipe with which it begins."""
    speed: Fraction | None = None
    name: str = ""
    file: str = ""
    track: int = 1
    keyed: bool = False
    """It is the foreground of a key."""
    source_frames: tuple[int, int] = (0, 0)
    """The last two digits of the source timecodes."""
    rescaled: bool = False
    """Its source has timecode of a higher rate, which had to be told from the list."""


def joined(events: list[Event]) -> list[Event]:
    """Some programs write the frame before a dissolve, and the dissolve itself, as events of their own."""
    whole: list[Event] = []
    for event, following in zip(events, [*events[1:], None], strict=False):
        last = whole[-1] if whole else None
        leads_in = following and following.blend and following.number == event.number and event.stop == event.start + 1
        if last and (leads_in or 0 < last.blend == last.stop - last.start) and _continues(last, event):
            last.stop = event.stop
            last.source_out = event.source_out
        else:
            whole.append(event)
    return whole


def _continues(last: Event, event: Event) -> bool:
    same = all(getattr(last, key) == getattr(event, key) for key in ("reel", "name", "speed", "track"))
    follows = last.stop == event.start < event.stop and last.source_out == event.source_in
    return same and follows and not event.blend


def fitting_base(events: list[Event], base: int) -> int | None:
    """A near rate at which the whole list adds up, where some of its source timecodes do not exist at `base`."""
    highest = max((max(event.source_frames) for event in events), default=0)

    def adds_up(event: Event, own: int) -> bool:
        times = event.source_out - event.source_frames[1], event.source_in - event.source_frames[0]
        source = (times[0] - times[1]) // base * own + event.source_frames[1] - event.source_frames[0]
        return source == (event.stop // base - event.start // base) * own + event.stop % base - event.start % base

    plain = [event for event in events if event.speed is None]
    near = (own for own in (25, 30) if base <= highest < own)
    return next((own for own in near if plain and all(adds_up(event, own) for event in plain)), None)


def rescale_fast_sources(events: list[Event], base: int) -> None:
    """Count at the list's rate the sources whose timecode has more frames in a second than `base`."""
    if all(max(event.source_frames) < base for event in events):
        return
    sources: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in events:
        sources[event.reel, event.name].append(event)
    for uses in sources.values():
        highest = max(max(event.source_frames) for event in uses)
        if highest < base:
            continue
        own = min((each for each in _SOURCE_BASES if each > highest), key=lambda each: _misfit(uses, base, each))
        for event in uses:
            event.source_in, event.source_out = _rescaled(event, base, own)
            event.rescaled = True
            if event.speed:  # It is given in source frames a second.
                event.speed *= Fraction(base, own)


def _rescaled(event: Event, base: int, own: int) -> tuple[Fraction, Fraction]:
    shrink = 1 - Fraction(base, own)
    return event.source_in - event.source_frames[0] * shrink, event.source_out - event.source_frames[1] * shrink


def _misfit(uses: list[Event], base: int, own: int) -> tuple[int, bool]:
    """How far the source lengths are from the record lengths. Among equals, a multiple of the list's rate wins."""
    spans = ((*_rescaled(event, base, own), event.stop - event.start) for event in uses)
    return sum(int(abs(last - first - length)) for first, last, length in spans), own % base != 0
