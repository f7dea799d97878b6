"""A mixer who follows each delivery of changes ends up with a full delivery."""

import random
from pathlib import Path

import numpy as np
import opentimelineio as otio
import pytest

from cut_files import laid
from hitpoint.reels.conforming import plan_conform
from recut import random_uses, recut
from support import burst, read, save, sheet_of, stamp

pytestmark = pytest.mark.slow
CHAINS = [
    (1, "24", {}),
    (2, "29.97df", {"bit_depth": "16", "handles_frames": 2}),
    (3, "24", {"channels": "5.1", "dither": True, "handles_frames": 3}),
    (4, "29.97df", {"channels": "5.1"}),
]


def timecode(frame, fps):
    base, mark = (24, ":") if fps == "24" else (30, ";")
    if mark == ";":
        tens, rest = divmod(frame, 17_982)
        frame += 18 * tens + 2 * max(0, (rest - 2) // 1798)
    return f"{frame // (3600 * base):02}:{frame // (60 * base) % 60:02}:{frame // base % 60:02}{mark}{frame % base:02}"


def write_cut(path, uses, fps):
    base, hour, mode = (24, 86_400, "NON-DROP") if fps == "24" else (30, 107_892, "DROP")
    lines = ["TITLE: Cut", f"FCM: {mode} FRAME"]
    for number, (at, use) in enumerate(laid(uses), 1):
        first = int(use.first) + 1000
        times = [timecode(frame, fps) for frame in (first, first + use.frames, hour + at, hour + at + use.frames)]
        lines.append(f"{number:03}  {use.reel:8} V     C        {' '.join(times)}")
        lines += [f"M2   {use.reel:8} {float(base * use.speed):06.1f}    {times[0]}"] * (use.speed != 1)
        lines.append(f"* FROM CLIP NAME: {use.name}")
    path.write_text("\r\n".join(lines))
    return str(path)


def laid_in(result):
    """Each clip's track and file, by cue, as the timeline has them."""
    tracks = otio.adapters.read_from_file(result.files.otio).tracks
    clips = [(track.name, clip.name) for track in tracks for clip in track.find_clips()]
    return {name.split()[0]: (track, Path(result.folder, "Clips", name)) for track, name in clips}


def contents(clips):
    return {cue: (track, path.name, path.read_bytes()) for cue, (track, path) in clips.items()}


@pytest.mark.parametrize(("seed", "fps", "output"), CHAINS)
def test_the_first_delivery_and_its_changes_equal_a_full_delivery(render, tmp_path, seed, fps, output):
    rng = random.Random(seed)
    sounds = [save(tmp_path / f"hit{n}.wav", burst(seed=n, seconds=rng.uniform(0.3, 1.5))) for n in range(4)]
    uses = random_uses(rng, 9)

    def cue(cue_id, **keys):
        frame = rng.randrange(sum(use.frames for use in uses))
        level = {"gain_db": rng.randint(-12, -3), "group": rng.choice(["Hits", "Doors"])}
        return {"id": cue_id, "at_frame": frame, "audio_path": rng.choice(sounds), **level, **keys}

    cues = [cue("Loud", gain_db=12, at_frame=12), *(cue(f"C{n}") for n in range(12))]
    sheet = sheet_of(*cues, output=output | {"ceiling_db": -6})
    sheet["timeline"] = {"fps": fps, "start_timecode": "01:00:00:00", "duration_frames": sum(u.frames for u in uses)}
    last = render(sheet, tmp_path / "first")
    assert last.track.gain_db < 0
    held = laid_in(last)
    seen = []
    for turn in range(5):
        old, uses = uses, recut(rng, uses, 2)
        cuts = {"old_cut": write_cut(tmp_path / "a.edl", old, fps), "new_cut": write_cut(tmp_path / "b.edl", uses, fps)}
        sheet = plan_conform({"sheet": sheet, **cuts}).sheet
        sheet["cues"].pop(rng.randrange(len(sheet["cues"])))
        new = cue(f"N{turn}", gain_db=12 if turn == 3 else -9)
        sheet["cues"] += [new, *(new | {"id": f"Over{n}"} for n in range(2 * (turn == 3)))]

        before = contents(held)
        last = render(sheet | {"since": last.folder}, tmp_path / f"changes {turn}")
        changes = last.changes
        assert set(laid_in(last)) == {*changes.added, *changes.moved, *changes.changed}
        held = {cue: clip for cue, clip in held.items() if cue not in changes.removed} | laid_in(last)

        full = render(sheet | {"keep_gain": True}, tmp_path / f"full {turn}")
        whole = contents(laid_in(full))
        assert contents(held) == whole
        assert all(before[cue] == whole[cue] for cue in changes.unchanged)
        assert all(before[cue] != whole[cue] for cue in (*changes.moved, *changes.changed))
        track = read(full.track.path)
        assert np.array_equal(read(last.track.path), track)
        for _, path in held.values():
            clip = read(path)
            track[stamp(path) - stamp(full.track.path) :][: len(clip)] -= clip
        assert np.abs(track).max() < 8 * 2.0 ** (1 - int(output.get("bit_depth", 24)))
        seen.append(changes)
    assert all(any(getattr(one, status) for one in seen) for status in ("moved", "changed", "removed", "unchanged"))
    assert {one.gain_kept for one in seen} == {True, False}
