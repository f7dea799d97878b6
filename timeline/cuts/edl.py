"""CMX3600 lists. They become shots directly: making OpenTimelineIO objects takes longer than all the reading."""

import re
from dataclasses import replace
from fractions import Fraction

from ...schema.errors import HitpointError
from ...schema.text import listed, one_line, quoted
from ..cut import Cut, Marker
from ..shot import BLACK, Shot
from ..timecode import FrameRate
from .common import file_name, rate_of, refusal
from .cut_file import CutFile
from .edl_events import Event, fitting_base, joined, rescale_fast_sources
from .edl_lines import EVENT, RESOLVE_MARKER, TIME, is_event, standard_lines

_MOTION = re.compile(rf"M2 (.+) ([-+]?\d{{1,6}}(?:[.,]\d{{1,6}})?) ({TIME})", re.IGNORECASE | re.ASCII)
_LOCATOR = re.compile(
    rf"({TIME})(?: (?:red|green|blue|cyan|magenta|yellow|black|white|orange|pink|purple|violet|gr[ae]y))?(?: (.*))?",
    re.IGNORECASE | re.ASCII,
)
_REMARKS = ("*", ">>>", "AUD", "EFFECT", "REM", "SPLIT", "GPI", "===", "\x1a")
_BLACK_REELS = {"BL", "BLK", "BLACK", "SLUG"}
_BLACK_NAMES = {"BLACK VIDEO", "SLUG"}
_NAMED_EVENTS = 10
_MOST_NOTES = 200
_NORMAL = Fraction(1)


def recognises(head: str) -> bool:
    return any(is_event(" ".join(line.split())) for line in head.splitlines())


def read(file: CutFile) -> Cut:
    if (rate := file.rate) is None:
        raise refusal("An EDL does not name its frame rate.", "Give the rate of the sequence, like 23.976.", "/fps")
    reader = _Reader(file.path.stem, rate)
    for number, line in standard_lines(file.text, _counting_rate(file.text, rate)):
        try:
            reader.read(number, line)
        except HitpointError as error:
            raise refusal(f"Line {number}: {error.message}", error.hint or "", error.field) from None
    return reader.cut()


def _counting_rate(text: str, rate: FrameRate) -> FrameRate:
    """The rate in whose labels a list of frame numbers is read."""
    mode = re.search(r"FCM: *(NO)?", text, re.IGNORECASE)
    return rate_of(rate.fps, drop=not mode[1]) if mode else rate


class _Clock:
    """`FrameRate.frame`, with the start of each minute remembered, which makes it several times as fast."""

    def __init__(self, rate: FrameRate) -> None:
        self.rate = rate
        self._base = rate.base
        self._minutes: dict[str, int] = {}

    def frame(self, label: str) -> int:
        seconds = int(label[-5:-3])
        frames = int(label[-2:])
        within = seconds * self._base + frames
        minute = self._minutes.get(label[:-6])
        if minute is None or frames >= self._base or seconds > 59 or within < self.rate.dropped:
            try:
                minute = self._minutes[label[:-6]] = self.rate.frame(re.sub(r"\D", ":", label)) - within
            except HitpointError as error:
                raise refusal(error.message, f"{error.hint} Is {self.rate.name} the list's rate?", "/fps") from None
        return minute + within


class _Reader:
    def __init__(self, name: str, rate: FrameRate) -> None:
        self.name = name
        self.plain = _Clock(rate_of(rate.fps))
        self.drop = _Clock(rate_of(rate.fps, drop=True))
        self.record = self.source = self.drop if rate.dropped else self.plain
        self.mode_named = False
        self.events: list[Event] = []
        self.edit: list[Event] = []
        """The one or two events that the next comments are about."""
        self.named: Event | None = None
        self.files = 0
        self.markers: list[Marker] = []
        self.notes: list[str] = []
        self.unread = 0
        self.unread_events: list[int] = []
        self.starts_late = False

    def read(self, number: int, line: str) -> None:
        if line[0].isdigit() and (event := EVENT.fullmatch(line)):
            if not self._event(*event.groups()):
                self.edit = []
                self._note(number, "is an event that ends before it starts, and is left out", line)
            return
        if "|" in line and self.edit and (marker := RESOLVE_MARKER.search(line)):
            self.edit[-1].picture = False
            note = one_line(line[: marker.start()])
            self.markers.append(Marker(Fraction(self.edit[-1].start), one_line(marker[1]), note))
            return
        key, _, value = line.lstrip("* ").partition(":")
        key = key.rstrip().upper()
        value = value.strip()
        if key.endswith("CLIP NAME") or key in ("SOURCE FILE", "FROM FILE", "TO FILE", "FROM CLIP", "TO CLIP"):
            self._describe(key, one_line(value))
        elif key == "LOC" and (locator := _LOCATOR.fullmatch(value)):
            self.markers.append(Marker(Fraction(self._record_frame(locator[1])), one_line(locator[2] or "")))
        elif key == "LOC":
            self._note(number, "is a locator that cannot be read", line)
        elif key == "FREEZE FRAME":
            if self.edit and all(event.speed is None for event in self.edit):
                (self.named or self.edit[-1]).speed = Fraction(0)
        elif key == "MARKER METADATA":
            self.edit = []  # What follows is about the whole list.
        elif line[0] == "*":
            pass
        elif key == "TITLE":
            self.name = one_line(value) or self.name
        elif key == "FCM" and "DROP" in value.upper():
            self._mode(drop=not value.upper().startswith("NO"))
        elif key.startswith("M2"):
            if not self._motion(line):
                self._note(number, "is a speed change that cannot be read, and is left out", line)
        elif line[0].isdigit() or len(re.findall(TIME, line)) > 2:
            self.edit = []
            self.unread_events.append(number)
            self._note(number, "is an event that cannot be read, so its shot is missing", line)
        elif not key.startswith(_REMARKS):
            self._note(number, "cannot be read", line)

    def _note(self, number: int, what: str, line: str) -> None:
        self.unread += 1
        if self.unread <= _MOST_NOTES:
            self.notes.append(f"Line {number} {what}: {quoted(one_line(line[:200]))}.")

    def _mode(self, *, drop: bool) -> None:
        """The first `FCM` is the sequence's. Later ones are about the sources that follow."""
        self.source = self.drop if drop else self.plain
        if not self.mode_named and not self.events:
            self._record_mode(drop=drop)
        self.mode_named = True

    def _record_mode(self, *, drop: bool) -> None:
        if drop and not self.drop.rate.dropped:
            cause = f"The list is in drop-frame timecode, which {self.plain.rate.name} fps does not have."
            raise refusal(cause, "Set `fps` to 29.97df or 59.94df.", "/fps")
        self.record = self.source = self.drop if drop else self.plain

    def _record_frame(self, label: str) -> int:
        frame = self.record.frame(label)
        if self.starts_late and int(label[:-9]) < 12:
            return frame + self.record.rate.frames_per_day
        return frame

    def _source_frame(self, label: str) -> int:
        try:
            return (self.drop if ";" in label else self.source).frame(label)
        except HitpointError:
            # A source may have a higher rate, or use the labels that drop frame skips.
            return self.plain.frame(f"{label[:-2]}00") + int(label[-2:])

    def _event(self, number: str, reel: str, track: str, kind: str | None, length: str | None, *times: str) -> bool:
        if not self.events:
            self.starts_late = int(times[2][:-9]) >= 20
            if ";" in times[2] and self.record is not self.drop:
                self._record_mode(drop=True)
        keyed = (kind or "").upper().replace(" ", "") in ("K", "KO")
        track = track.upper()
        kind = (kind or ("D" if length else "C"))[0].upper()
        start, stop = self._record_frame(times[2]), self._record_frame(times[3])
        if stop < start:
            if reel.upper() not in _BLACK_REELS:
                return False
            # Premiere ends some of its black events at the start of the sequence.
            stop = start
        event = Event(number, reel, "V" in track or track == "B", start, stop)
        # Sound may carry timecode of another rate, and is no part of the picture.
        if event.picture:
            event.source_in, event.source_out = self._source_frame(times[0]), self._source_frame(times[1])
            event.source_frames = int(times[0][-2:]), int(times[1][-2:])
            event.blend = int(length or 0) if kind in "DW" else 0
            event.track = int(track[1:4]) if track[1:].isdigit() else 2 if keyed else 1
            event.keyed = keyed
        before = self.edit[-1] if self.edit else None
        if kind != "C" and before and (before.number == number or before.start == before.stop == start):
            self.edit = [before, event]
        else:
            self.edit = [event]
        self.named = None
        self.files = 0
        self.events.append(event)
        return True

    def _describe(self, key: str, value: str) -> None:
        if not self.edit:
            return
        event = self.edit[0] if key.startswith("FROM") else self.edit[-1]
        if key.endswith("NAME") and event.name and (value != event.name or event.reel == self.edit[-1].reel):
            # Shotcut names each of a dissolve's two events right below it, and both as `FROM`.
            event = self.edit[-1]
        if key == "SOURCE FILE" and not self.files and not _is_black(self.edit[0]):
            # In a dissolve, Avid names the file of the outgoing clip only.
            event = self.edit[0]
        if key.endswith("NAME"):
            event.name = value
            self.named = event
        else:
            event.file = "" if value.upper() == "(NULL)" else file_name(value)
            self.files += 1

    def _motion(self, line: str) -> bool:
        motion = _MOTION.fullmatch(line)
        if not motion or not self.edit:
            return False
        if self.edit[-1].picture:
            reel = motion[1].upper()
            entry = self._source_frame(motion[3])
            event = max(self.edit[::-1], key=lambda e: (e.reel.upper() == reel, e.speed is None, e.source_in == entry))
            event.speed = Fraction(motion[2].replace(",", ".")) / self.record.rate.base
            if event.speed < 0:
                event.source_in = entry
                event.source_frames = int(motion[3][-2:]), event.source_frames[1]
        return True

    def cut(self) -> Cut:
        if not self.events and not self.markers:
            raise refusal(" ".join(["It holds no event or marker that can be read.", *self.notes[:1]]))
        if self.unread > _MOST_NOTES:
            self.notes.append(f"{self.unread - _MOST_NOTES} more lines cannot be read.")
        pictures = [event for event in self.events if event.picture]
        if own := fitting_base(pictures, self.record.rate.base):
            cause = f"Its timecodes add up at {own} frames a second, and some do not exist at {self.record.rate.name}."
            raise refusal(cause, f"Is {own} fps the list's rate? If not, export the cut as XML or AAF.", "/fps")
        rescale_fast_sources(pictures, self.record.rate.base)
        if fast := [event.number for event in pictures if event.rescaled]:
            self.notes.append(
                f"The source timecode has a higher rate, which is assumed, in event {listed(fast, _NAMED_EVENTS)}."
            )
        pictures = joined(pictures)
        tails = _tails(pictures)
        clips = [_shot(e, tails.get(id(e), 0)) for e in pictures if e.start < e.stop]
        clips.sort(key=lambda clip: clip.track)
        sound_stop = max((e.stop for e in self.events if not e.picture), default=0)
        uneven = [e.number for e in pictures if _is_uneven(e)]
        if uneven:
            self.notes.append(
                f"Source and record lengths differ, so the speed is assumed, in event {listed(uneven, _NAMED_EVENTS)}."
            )
        self.markers.sort(key=lambda marker: marker.frame)
        spans = [(e.start, e.stop) for e in self.events] or [(int(m.frame), int(m.frame) + 1) for m in self.markers]
        start, stop = min(spans)[0], max(stop for _, stop in spans)
        cut = Cut(self.name, self.record.rate, start, stop, clips, self.markers, self.notes, sound_stop)
        return replace(cut, unread_events=tuple(self.unread_events))


def _is_black(event: Event) -> bool:
    return event.reel.upper() in _BLACK_REELS or event.name.upper() in _BLACK_NAMES


def _is_uneven(event: Event) -> bool:
    surplus = event.source_out - event.source_in - (event.stop - event.start)
    return abs(surplus) > 1 and event.speed is None and not _is_black(event)


def _tails(events: list[Event]) -> dict[int, int]:
    """By the `id` of each outgoing event, the length of the transition that follows it."""
    tails: dict[int, int] = {}
    ending: dict[int, Event] = {}
    held = None
    for event in events:
        if event.start == event.stop:
            held = event
            continue
        if event.blend and (last := ending.get(event.start)):
            # An event of no length names the outgoing source, which need not be the shot before.
            named = held if held and held.start == event.start else None
            if not named or abs(named.source_in - last.source_out) <= 1 or (named.reel == last.reel and named.speed):
                tails[id(last)] = event.blend
        ending[event.stop] = event
        held = None
    return tails


def _shot(event: Event, tail: int) -> Shot:
    speed = _NORMAL if event.speed is None else event.speed
    reel = BLACK if _is_black(event) else event.reel
    length = event.stop - event.start
    used = event.source_out - event.source_in
    # Footage shot at a high rate has no `M2`, and its timecode runs that much faster.
    fitted = 2 * used >= 3 * length and _is_uneven(event)
    speed = Fraction(used, length) if fitted else speed
    names = event.name, reel, event.file
    matter = "blended" if event.keyed else "footage"
    return Shot(
        event.start,
        event.stop,
        Fraction(event.source_in),
        speed,
        *names,
        tail,
        not (fitted or event.rescaled),
        event.track,
        matter,
    )
