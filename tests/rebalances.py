"""Shows whose reels are cut again and divided anew, with the truth known."""

import re
from fractions import Fraction
from itertools import accumulate, pairwise

from cut_files import label, write_edl
from recut import HOUR, Use, random_uses, recut, right_places


def scene(name, frames=48):
    return Use(name, Fraction(1000), frames)


def edl(folder, name, uses, hour=1):
    path = folder / f"{name}.edl"
    write_edl(path, uses)
    on_the_hour = rf"{hour:02}\1 {hour:02}\2"
    path.write_text(re.sub(r"(?m)01(:\S+) 01(:\S+)$", on_the_hour, path.read_text()))
    return str(path)


def length(uses):
    return sum(use.frames for use in uses)


def sheet(name, hour, uses, *cues, **fields):
    """A cue's `at` counts frames into the reel."""
    timeline = {"fps": "24", "start_timecode": label(hour * HOUR), "duration_frames": length(uses)}
    placed = [
        {key: value for key, value in cue.items() if key != "at"}
        | ({"at_timecode": label(hour * HOUR + cue["at"])} if "at" in cue else {})
        for cue in cues
    ]
    timeline |= fields.pop("timeline", {})
    return {"name": name, "timeline": timeline, "defaults": {"direction": "a knock"}, "cues": placed, **fields}


def entries(folder, sheets, old, new):
    """None in `old` is a new reel, and in `new` one that is gone."""
    return [
        ({"sheet": data, "old_cut": edl(folder, f"old{hour}", was, hour)} if was else {})
        | ({"new_cut": edl(folder, f"new{hour}", now, hour)} if now else {})
        for hour, (data, was, now) in enumerate(zip(sheets, old, new, strict=True), 1)
    ]


def places(result):
    """By each cue's name: its reel's number, its timecode and its status."""
    rows = [
        (cue.name, (n, cue.new_timecode, cue.status)) for n, reel in enumerate(result.reels, 1) for cue in reel.cues
    ]
    assert len(dict(rows)) == len(rows)
    return dict(rows)


class RandomShow:
    """Every reel starts with the same slate and black. The new show has a reel more, a reel fewer, or as many."""

    def __init__(self, rng, reels=3, shots=36):
        heads = [[Use("Slate", Fraction(0), 24), Use(None, 0, 12)] for _ in range(reels + 1)]
        before = random_uses(rng, shots)
        self.old = _divided(rng, before, heads[:reels])
        self.new = _divided(rng, recut(rng, before, shots // 6), heads[: reels + rng.choice([-1, 0, 0, 1])])
        self.frames = {}
        self.sheets = []
        for hour, uses in enumerate(self.old, 1):
            cuts = list(accumulate((use.frames for use in uses[:-1]), initial=0))
            frames = [5, *rng.sample(cuts[2:], 2), *(rng.randrange(36, length(uses)) for _ in range(8))]
            cues = [{"name": f"{hour}.{n}", "at": frame} for n, frame in enumerate(frames)]
            self.frames |= {cue["name"]: sum(map(length, self.old[: hour - 1])) + cue["at"] for cue in cues}
            self.sheets.append(sheet(f"Reel {hour}", hour, uses, *cues))

    def entries(self, folder):
        count = max(len(self.old), len(self.new))
        return entries(folder, *([*side, None][:count] for side in (self.sheets, self.old, self.new)))

    def right_places(self, name):
        """Reels' numbers with timecodes; None for `removed`."""
        old, new = ([use for reel in side for use in reel] for side in (self.old, self.new))
        edges = list(pairwise(accumulate(map(length, self.new), initial=0)))
        return {
            None
            if frame is None
            else next((n, label(n * HOUR + frame - a)) for n, (a, b) in enumerate(edges, 1) if a <= frame < b)
            for frame in right_places(old, new, self.frames[name])
        }


def _divided(rng, uses, heads):
    step = len(uses) // len(heads)
    edges = [0, *(n * step + rng.randint(-3, 3) for n in range(1, len(heads))), len(uses)]
    return [[*head, *uses[a:b]] for head, (a, b) in zip(heads, pairwise(edges), strict=True)]
