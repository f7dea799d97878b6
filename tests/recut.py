"""Cuts that are changed at random, with the truth known. It shares no code with the conform."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import accumulate, count
from math import ceil, floor

from hitpoint.timeline.cut import Cut
from hitpoint.timeline.shot import Shot
from hitpoint.timeline.timecode import RATES

HOUR = 86_400
_uses = count()


@dataclass(frozen=True)
class Use:
    """A piece of footage in a cut; black if it has no name. The parts of a split keep their `uid`."""

    name: str | None
    first: Fraction
    frames: int
    speed: Fraction = Fraction(1)
    reel: str = "AX"
    file: str = ""
    uid: int = field(default_factory=lambda: next(_uses))
    angle: str = ""
    """Which camera of a multicam take shows. The truth does not depend on it."""

    def shown(self, offset):
        return floor(self.first + offset * self.speed)


def cut_of(uses, start=HOUR, rate=RATES["24"]):
    edges = list(accumulate((use.frames for use in uses), initial=start))
    shots = [
        Shot(at, at + use.frames, Fraction(use.first), use.speed, use.name, use.reel, use.file)
        for use, at in zip(uses, edges, strict=False)
        if use.name is not None
    ]
    return Cut("cut", rate, start, edges[-1], shots)


def uses_of(cut):
    uses, at = [], cut.start
    for shot in cut.shots:
        uses += [Use(None, 0, shot.start - at)] * (shot.start > at)
        uses.append(Use(shot.name, shot.source_in, shot.stop - shot.start, shot.speed, shot.reel, shot.file))
        at = shot.stop
    return uses


def random_uses(rng, shots):
    """Takes are cut back to, as in a dialogue, so that many shots share a clip."""
    heads, uses = {}, []
    for _ in range(shots):
        take, frames = rng.randrange(shots // 3 + 1), rng.randint(12, 120)
        first = heads.get(take, HOUR * rng.choice([0, 1, 10])) + rng.randint(0, 200)
        heads[take] = first + frames
        uses.append(Use(f"Take {take}", Fraction(first), frames, reel=f"A{take:03}" if take % 2 else "AX"))
    return uses


def recut(rng, uses, edits):
    uses = list(uses)
    for _ in range(edits):
        edit = rng.choice(["insert", "split", "delete", "head", "tail", "slip", "move", "repeat", "retime"])
        at, to = rng.choice([n for n, use in enumerate(uses) if use.name is not None]), rng.randrange(len(uses))
        use, run = uses[at], uses[at : at + rng.choice([1, 1, 2, 3])]
        by, fresh = (
            rng.randint(-12, min(use.frames - 1, 24)),
            Use(f"New {next(_uses)}", rng.randrange(500), rng.randint(8, 90)),
        )
        later = use.first + by * use.speed
        if edit == "insert":
            uses.insert(to, fresh)
        elif edit == "split" and by > 0:
            uses[at : at + 1] = [replace(use, frames=by), fresh, replace(use, first=later, frames=use.frames - by)]
        elif edit in ("delete", "move") and len(uses) > 6:
            del uses[at : at + len(run)]
            uses[to:to] = run if edit == "move" else []
        elif edit in ("head", "tail", "slip"):
            uses[at] = replace(
                use, first=use.first if edit == "tail" else later, frames=use.frames - by * (edit != "slip")
            )
        elif edit == "repeat":
            uses[to:to] = [replace(again, uid=next(_uses)) for again in run]
        elif edit == "retime" and use.speed == 1:
            speed = rng.choice([Fraction(1, 2), Fraction(2), Fraction(3, 2), Fraction(-1)])
            first = use.first if speed > 0 else use.shown(use.frames - 1)
            uses[at] = replace(use, speed=speed, first=Fraction(first), frames=ceil(use.frames / abs(speed)))
    return uses


def right_places(old, new, frame):
    """Where a cue at this offset into the old cut may go; None for `removed`."""
    at, use = next((at, use) for at, use in _laid(old) if frame < at + use.frames)
    source, parts = use.shown(frame - at), [(start, part) for start, part in _laid(new) if part.uid == use.uid]

    def showing(laid):
        """A fast shot skips frames, so the nearest will do."""
        return {
            start + offset
            for start, part in laid
            if min(ends := (part.shown(0), part.shown(part.frames - 1))) <= source <= max(ends)
            for offset in range(part.frames)
            if abs(part.shown(offset) - source) < max(1, abs(part.speed))
        }

    kin = [
        (start, part)
        for start, part in _laid(new)
        if (part.name, part.reel, part.file) == (use.name, use.reel, use.file)
    ]
    if frame == at and parts:
        return {min(parts, key=lambda laid: laid[1].first)[0]} | ({None} if not _shares(use, parts) else set())
    # When the use itself has lost the frame, no reader of the two cuts can tell a copy from the original.
    return showing(parts) or {None, *showing(kin), *(start for start, _ in kin if frame == at)}


def _shares(use, parts):
    frames = {use.shown(offset) for offset in range(use.frames)}
    return any(part.shown(offset) in frames for _, part in parts for offset in range(part.frames))


def _laid(uses):
    return zip(accumulate((use.frames for use in uses), initial=0), uses, strict=False)


def right_ends(old, new, frame):
    """The same for an exclusive end. On a cut it closes what is left of that use; None if its frame is gone."""
    at, use = next((at, use) for at, use in _laid(old) if frame <= at + use.frames)
    parts = [(start, part) for start, part in _laid(new) if part.uid == use.uid]
    if frame == at + use.frames and parts:
        start, part = max(parts, key=lambda laid: laid[1].first)
        return {start + part.frames} | ({None} if not _shares(use, parts) else set())
    copies = {start + part.frames for start, part in _laid(new) if part.name == use.name and frame == at + use.frames}
    return copies | {place if place is None else place + 1 for place in right_places(old, new, frame - 1)}


def random_spans(rng, uses, count):
    """Each start, cue and end, a few shots apart. Half of them are on cuts."""
    cuts = [at for at, _ in _laid(uses)] + [sum(use.frames for use in uses)]
    spans = []
    while len(spans) < count:
        first = rng.randrange(len(uses) - 4)
        near = cuts[first : first + 6]
        frames = {rng.choice(near) if rng.random() < 0.5 else rng.randrange(near[0], near[-1]) for _ in range(3)}
        spans += [tuple(sorted(frames))] * (len(frames) == 3)
    return spans
