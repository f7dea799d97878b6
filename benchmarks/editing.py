"""How well edits keep the attacks of real recordings: `python benchmarks/editing.py FOLDER`."""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from hitpoint.schema.edit import Edit
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.own_file import OwnFile
from hitpoint.sounds.onsets import check_onset
from hitpoint.sounds.placeable import Sound, SoundOrder, UserFile, render
from hitpoint.store import user_files

RATE = 48_000
RECORDINGS = 60
LONGEST_S = 3
EDITS = [{"stretch": 0.5}, {"stretch": 2}, {"stretch": 4}, {"semitones": -12}, {"semitones": 7}, {"reverse": True}]
STEP = RATE // 100


def clear_hits(folder: Path) -> list[tuple[UserFile, Sound]]:
    """Short recordings, drawn at random, whose onset check is `ok` before any edit."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".wav", ".flac", ".ogg"))
    found = []
    for index in np.random.default_rng(0).permutation(len(paths)):
        try:
            if user_files.seconds(path := paths[index]) > LONGEST_S:
                continue
            file = UserFile(OwnFile(path), user_files.digest(path))
            sound = render(order := SoundOrder(file, RATE, {}, None))
        except HitpointError:
            continue
        if check_onset(order, sound).status == "ok":
            found.append((file, sound))
        if len(found) == RECORDINGS:
            break
    return found


def ahead_db(sound: Sound, *, backwards: bool = False) -> float:
    """The 10 ms before the attack against the 10 ms after it, down to -40 dB."""
    audio = np.pad(sound.load(), ((STEP, STEP), (0, 0)))
    before, after = (np.square(audio[sound.sync_sample + at :][:STEP]).sum() + 1e-20 for at in (0, STEP))
    return max(-40, 10 * np.log10(after / before if backwards else before / after))


def main(folder: Path) -> None:
    hits = clear_hits(folder)
    print(f"{len(hits)} recordings")
    for edit in EDITS:
        orders = [SoundOrder(file, RATE, {}, None, edit=Edit.model_validate(edit)) for file, _ in hits]
        began = time.process_time()
        sounds = list(map(render, orders))
        cost = (time.process_time() - began) / sum(sound.frames / RATE for sound in sounds)
        passed = sum(check.status == "ok" for check in map(check_onset, orders, sounds))
        added_db = [
            ahead_db(sound, backwards="reverse" in edit) - ahead_db(plain)
            for sound, (_, plain) in zip(sounds, hits, strict=True)
        ]
        print(
            f"{edit}: {passed} ok; added ahead of the attack, median {np.median(added_db):.1f} dB, "
            f"worst {max(added_db):.1f} dB; {cost:.3f} s of CPU for each second"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["HITPOINT_HOME"] = home
        main(Path(sys.argv[1]))
