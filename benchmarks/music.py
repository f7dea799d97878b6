"""How often the key and the tempo that are found are right, and how often a sure one is wrong: docs/reference/music.md.

It needs `pip install music21`, and Debian's fluidsynth, timgm6mb-soundfont, openttd-openmsx and planetblupi-music-midi.
The rendered scores are kept in the folder that is named, if one is.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from music_scores import Piece, chorales, game_music

from hitpoint.picture.fingerprinting import make_fingerprint
from hitpoint.schema.music import Finding, Music
from hitpoint.schema.own_file import OwnFile
from hitpoint.schema.pitch import read_key
from hitpoint.sheets.music import music_of_guide, music_of_midi

CHORALES = slice(70, 160)
"""The first 70 were in view when the thresholds were set."""
FRAME_S = 1 / 24


def drift_s(found: Music, piece: Piece) -> float:
    """Over the whole piece. Half and double count as the same tempo."""
    if not found.tempo or not piece.bpm:
        return np.inf
    return found.length_s * min(abs(found.tempo.bpm * times / piece.bpm - 1) for times in (0.5, 1, 2))


def verdict(finding: Finding | None, is_right: bool) -> str:
    return f"{'review' if not finding or finding.review else 'sure'} and {'right' if is_right else 'wrong'}"


def main(folder: Path) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    drifts = []
    for piece in (*game_music(folder), *chorales(folder, CHORALES)):
        found = music_of_guide(make_fingerprint(piece.path))
        is_right = (drift := drift_s(found, piece)) < FRAME_S
        counts[f"Tempo, {piece.group}"][verdict(found.tempo, is_right)] += 1
        if found.tempo and found.first_beat and piece.bpm and is_right and not found.tempo.review:
            drifts.append(drift)
            counts[f"Tempo, {piece.group}"]["sure, but half or double"] += abs(found.tempo.bpm / piece.bpm - 1) > 0.1
            if piece.key:
                counts["First beat, chorales"][verdict(found.first_beat, found.first_beat.seconds < FRAME_S)] += 1
        if piece.key:
            written = music_of_midi(OwnFile(piece.path.with_suffix(".mid")))
            for source, key in (("audio", found.key), ("MIDI", written.key)):
                counts[f"Key, chorales as {source}"][verdict(key, bool(key and read_key(key.name) == piece.key))] += 1
    for name, row in counts.items():
        print(f"{name}: {dict(sorted(row.items()))}")
    print(
        f"Drift of a sure and right tempo: median {1000 * np.median(drifts):.0f} ms, most {1000 * max(drifts):.0f} ms."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
