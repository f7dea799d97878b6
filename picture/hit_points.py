"""Ranks the moments at which a hit may belong, by what the guide and the picture do there."""

import math
from bisect import bisect_left, insort
from dataclasses import dataclass
from fractions import Fraction

from .edit_points import read_edit
from .fingerprint import GUIDE_RATE, Fingerprint
from .jolts import Jolt, find_jolts
from .transients import Transient, find_transients

_TOGETHER_S = 0.09
_APART_S = 0.25
_PICTURE_WEIGHT = 0.5
_CUT_SCORE = 0.25
_LEAST_SCORE = 0.08


@dataclass(frozen=True)
class Sign:
    """One piece of evidence."""

    kind: str
    words: str
    seconds: Fraction
    score: float


@dataclass(frozen=True)
class HitPoint:
    seconds: Fraction
    """From frame 0. It is the transient's, if there is one, and else that of a frame's start."""
    score: float
    signs: list[Sign]


def find_hits(fingerprint: Fingerprint, fps: Fraction) -> list[HitPoint]:
    """The likeliest first. A cut adds to other evidence, and is none by itself."""
    signs = [_heard(transient) for transient in find_transients(fingerprint.guide)]
    cuts = []
    if fingerprint.has_picture:
        edit = read_edit(fingerprint, float(fps))
        signs += [_seen(jolt, fps) for jolt in find_jolts(fingerprint, edit)]
        cuts = [Sign("cut", "on a cut", cut / fps, _CUT_SCORE) for cut in edit.cuts]
    every = sorted(signs + cuts, key=lambda sign: sign.seconds)
    times = [float(sign.seconds) for sign in every]
    hits = []
    for sign in signs:
        at = float(sign.seconds)
        near = every[bisect_left(times, at - _TOGETHER_S) : bisect_left(times, at + _TOGETHER_S)]
        if sign.kind == "transient" or all(other.kind != "transient" for other in near):
            hits.append(_joined(sign, near))
    return _apart(sorted(hits, key=lambda hit: (-round(hit.score, 6), -hit.signs[0].score, hit.seconds)))


def _heard(transient: Transient) -> Sign:
    words = f"transient, up {transient.rise_db:.0f} dB to {transient.level_db:.0f} dBFS"
    return Sign("transient", words, Fraction(transient.sample, GUIDE_RATE), transient.score)


def _seen(jolt: Jolt, fps: Fraction) -> Sign:
    words = {
        "flash": f"flash, {max(1, round(jolt.size))} % brighter",
        "sudden_motion": f"sudden motion, {jolt.size:.1f} times as much",
        "sudden_stop": f"sudden stop, {jolt.size:.1f} times less motion",
    }
    return Sign(jolt.kind, words[jolt.kind], jolt.frame / fps, _PICTURE_WEIGHT * jolt.score)


def _joined(first: Sign, near: list[Sign]) -> HitPoint:
    """With the strongest sign of each other kind."""
    others = {sign.kind: sign for sign in sorted(near, key=lambda sign: sign.score) if sign.kind != first.kind}
    signs = [first, *sorted(others.values(), key=lambda sign: -sign.score)]
    # A cut only strengthens: a faint sound on one is still faint.
    weights = [min(sign.score, first.score) if sign.kind == "cut" else sign.score for sign in signs]
    return HitPoint(first.seconds, 1 - math.prod(1 - weight for weight in weights), signs)


def _apart(ranked: list[HitPoint]) -> list[HitPoint]:
    kept = []
    times: list[float] = []
    for hit in ranked:
        at = float(hit.seconds)
        if hit.score >= _LEAST_SCORE and bisect_left(times, at - _APART_S) == bisect_left(times, at + _APART_S):
            insort(times, at)
            kept.append(hit)
    return kept
