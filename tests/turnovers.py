"""A reel of five shots with a cue in each, and the cuts that may follow it."""

from fractions import Fraction
from pathlib import Path

from rebalances import edl, scene, sheet

from recut import Use

A, B, C, D, E, F = map(scene, "ABCDEF")
OTHER_TAKE = Use("X", Fraction(5000), 48)
FIRST = [A, B, C, D, E]


def reel_request(folder, name, hit_file, uses=FIRST, hour=1, cut="cut1"):
    cues = ({"id": use.name, "at": 48 * n + 10, "audio_path": hit_file} for n, use in enumerate(uses))
    data = sheet(name, hour, uses, *cues, defaults={})
    return {"reel": name, "sheet": data, "cut": edl(folder, cut, uses, hour)}


def edl_bytes(folder, uses, hour=1):
    return Path(edl(folder, "scratch", uses, hour)).read_bytes()


def names(turnover):
    return [(cut["list_file"] or cut["movie"])["path"] for cut in turnover["cuts"]]
