"""Random re-cuts, and real cuts, under overlays and in every format. The plain edit gives the right answers."""

import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import floor

import pytest

from cut_files import ANGLES, WRITERS, Overlay, laid
from hitpoint.sheets.conform.sheet import conform
from hitpoint.sheets.conform.timed import time_sheet
from hitpoint.timeline.cuts import read_cut
from hitpoint.timeline.shot import Shot
from hitpoint.timeline.timecode import RATES
from recut import HOUR, Use, cut_of, random_uses, recut, right_places
from support import SHARED

REAL = SHARED / "data" / "editorial"
needs_real_cuts = pytest.mark.skipif(not REAL.is_dir(), reason="../shared/data/editorial is absent")
NAMES = ["A007_C012", "Scene 9", "2.39", "Финал", "v4", "x"]


def answers(old, new, frames):
    timeline = {"fps": old.rate.name, "start_timecode": old.rate.label(old.start)}
    timeline["duration_frames"] = old.stop - old.start
    sheet = {"timeline": timeline, "defaults": {"direction": "a thud"}, "cues": [{"at_frame": f} for f in frames]}
    return conform(time_sheet(sheet, 48000), old, new).plan.cues


def filmed(rng, shots):
    """Russian names, some black, and one take in five shot by two cameras with the time of day."""
    uses = []
    for use in random_uses(rng, shots):
        take = int(use.name.split()[-1])
        use = replace(use, name=f"Дубль {take}", first=use.first + 1000)
        if take % 5 == 0:
            use = replace(use, first=use.first + (15 + 2 * take // 5) * 1440, angle=rng.choice(ANGLES))
        uses += [use] + [Use(None, 0, rng.randint(6, 48))] * (rng.random() < 0.05)
    return [*uses, Use("End", Fraction(5000), 48)]


def with_switches(rng, uses):
    """Some multicam shots are taken from the other camera, from their start or from a new cut inside them."""
    for use in uses:
        use = replace(use, first=Fraction(floor(use.first) + 100 * use.name.startswith("New"))) if use.name else use
        if not use.angle or use.speed != 1 or use.frames < 2 or rng.random() > 0.1:
            yield use
            continue
        at = rng.randrange(use.frames) * (rng.random() < 0.7)
        yield from [replace(use, frames=at)] * (at > 0)
        yield replace(use, first=use.first + at, frames=use.frames - at, angle=ANGLES.replace(use.angle, ""))


def overlays_for(rng, old_frames, new_frames):
    """For both cuts. Each is in one cut or both, and is full length, stays put, or goes its own way."""
    old, new = [], []
    for name in rng.sample(NAMES, rng.randint(1, 4)):
        made_of = rng.choice(["movie", "still", "generator", "black"])
        one = Overlay(name, 0, old_frames, made_of, rng.choice([0, 100, HOUR]))
        two = replace(one, frames=rng.choice([new_frames, old_frames]))
        if rng.random() < 0.6:
            frames = rng.choice([rng.randint(12, 72), rng.randint(72, 600)])
            one = two = replace(one, start=rng.randrange(old_frames - frames), frames=frames)
            two = replace(two, start=rng.randrange(new_frames - frames)) if rng.random() < 0.3 else two
        where = rng.choice(["old", "new", "both", "both"])
        old += [one] * (where != "new")
        new += [two] * (where != "old")
    return old, new


def try_turnover(seed, folder, formats, tally):
    rng = random.Random(seed)
    uses = filmed(rng, 40)
    changed = [*with_switches(rng, recut(rng, uses[:-1], 6)), uses[-1]]
    shots = [(at, use) for at, use in laid(uses) if use.name]
    frames = [at + rng.randrange(use.frames) * (rng.random() > 0.2) for at, use in rng.choices(shots, k=60)]
    plain = answers(cut_of(uses), cut_of(changed), frames)
    overlays = overlays_for(rng, *(sum(use.frames for use in cut) for cut in (uses, changed)))
    cuts = []
    for name, cut, above, form in zip(("old", "new"), (uses, changed), overlays, formats, strict=True):
        WRITERS[form](folder / f"{name}.{form}", cut, above)
        cuts.append(read_cut(folder / f"{name}.{form}", RATES["24"]))
    for frame, cue, right in zip(frames, answers(*cuts, frames), plain, strict=True):
        tally[cue.status] += 1
        if cue.status != "review":
            place = None if cue.shift_frames is None else frame + cue.shift_frames
            assert place in right_places(uses, changed, frame), (seed, formats, frame, cue, overlays)
            assert cue.new_timecode == right.new_timecode or right.status == "review", (seed, formats, cue, right)


def try_turnovers(folder, pairs, first_seed):
    tally = Counter()
    for seed, formats in enumerate(pairs, first_seed):
        try_turnover(seed, folder, formats, tally)
    print(tally)
    assert tally["review"] < 0.02 * tally.total() and tally["removed"] > 20, tally


def test_no_overlay_format_or_code_page_changes_an_answer(tmp_path):
    forms = list(WRITERS)
    quick = [pair for pair in product(forms, repeat=2) if "aaf" not in pair]
    try_turnovers(tmp_path, [*quick, ("aaf", "cp1251.edl"), ("fcpxml", "aaf")], 0)


@pytest.mark.slow
def test_many_turnovers_in_every_pair_of_formats(tmp_path):
    try_turnovers(tmp_path, list(product(WRITERS, repeat=2)) * 3, 100)


def real_cuts():
    paths = [
        path for folder in ("edl", "otio", "fcp7xml", "fcpxml", "aaf") for path in sorted(REAL.glob(f"{folder}/*"))
    ]
    return pytest.mark.parametrize("path", paths or [None], ids=lambda path: path and path.name)


def read_real(path):
    rate = next(
        (rate for part, rate in (("5994", "59.94"), ("pull001", "24"), ("genius", "29.97")) if part in path.name), None
    )
    return read_cut(
        path, RATES[rate or ("25" if any(x in path.name for x in ("25", "mismatch", "pyedl", "psf")) else "24")]
    )


def opened_up(cut, at, frames):
    """A new shot is cut in at this frame, and all that starts there or later moves."""
    later = [replace(c, start=c.start + frames, stop=c.stop + frames) if c.start >= at else c for c in cut.clips]
    fresh = Shot(at, at + frames, Fraction(0), name="Pick-up")
    clips = sorted([fresh, *later], key=lambda clip: (clip.track, clip.start >= at))
    return replace(cut, clips=clips, stop=cut.stop + frames, sound_stop=cut.sound_stop and cut.sound_stop + frames)


def overlaid(cut, *spans):
    top = max(clip.track for clip in cut.clips)
    above = [
        Shot(start, stop, Fraction(0), name=file, file=file, track=top + n)
        for n, (file, start, stop) in enumerate(spans, 1)
    ]
    return replace(cut, clips=[*cut.clips, *above])


@needs_real_cuts
@pytest.mark.slow
@real_cuts()
def test_an_overlay_changes_no_answer_on_a_real_cut(path):
    old = read_real(path)
    if not old.shots:
        assert not old.covered
        return
    new = opened_up(old, old.shots[len(old.shots) // 3].start, 37)
    rng, longest = random.Random(0), max(old.shots, key=lambda shot: shot.length)
    frames = sorted(
        {
            shot.start - old.start + n
            for shot in rng.sample(old.shots, min(40, len(old.shots)))
            for n in (0, shot.length // 2)
        }
    )
    frames = [frame for frame in frames if frame < 3 * 3600 * old.rate.base]

    def verdicts(one, two):
        return [(cue.status, cue.new_timecode) for cue in answers(one, two, frames)]

    plain = verdicts(old, new)
    title = ("Name.png", longest.start + longest.length // 3, longest.stop)
    # A movie over nothing but a title may as well be the picture.
    for file in ("2.39.png", "A001_C002.mov")[: 1 + any(clip.matter != "graphic" for clip in old.clips)]:
        one, two = (overlaid(cut, (file, cut.start, cut.stop), *[title] * (longest.length > 5)) for cut in (old, new))
        assert [verdicts(*pair) for pair in ((one, two), (one, new), (old, two))] == [plain] * 3, file
