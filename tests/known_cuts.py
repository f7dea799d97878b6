"""Seeded edits whose cuts are known, and the real clips' own cuts."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import av
import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import binary_dilation
from scipy.signal import find_peaks, stft

from hitpoint.picture.fingerprint import CHROMA_HEIGHT, CHROMA_WIDTH, HEIGHT, WIDTH, Fingerprint
from hitpoint.picture.fingerprinting import make_fingerprint
from hitpoint.picture.hit_points import find_hits
from hitpoint.picture.transitions import hard_cuts
from hitpoint.timeline.timecode import RATES
from movies import shot, write_movie
from support import SHARED

REAL_CLIPS = SHARED / "data" / "picture"
TRAILER = REAL_CLIPS / "sintel-trailer.mp4"
BATTLE = REAL_CLIPS / "tears-of-steel-battle.webm"
SIZE = (192, 108)

# Model-labelled from contact sheets: the first frame after each straight cut. Both films are the Blender Foundation's.
CUTS = {
    TRAILER: [226, 336, 398, 406, 422, 573, 623, 660, 674, 1142, 1165, 1222],
    BATTLE: [
        *(52, 122, 158, 221, 309, 715, 788, 872, 901, 987, 1127, 1157),
        *(1203, 1234, 1246, 1284, 1345, 1378, 1430, 1472, 1525, 1571, 1618, 1650, 1689),
    ],
}
# Likewise its fades and dissolves, a little wide. A cut that is reported in one counts as neither right nor false.
GRADUAL = [(14, 110), (118, 127), (195, 226), (262, 280), (285, 306), (358, 392), (432, 476), (494, 553)]
GRADUAL += [(680, 702), (756, 794), (815, 880), (943, 1016), (1100, 1137)]
TRAILER_SHOTS = [(40, 118), (136, 214), (296, 336), (336, 372), (444, 508), (540, 573), (573, 623), (623, 660)]
TRAILER_SHOTS += [(690, 762), (782, 830), (868, 960)]


@cache
def real_shots():
    """Stretches of RGB frames with no transition in them."""
    shots = []
    for clip, spans in ((TRAILER, TRAILER_SHOTS), (BATTLE, pairwise([0, *CUTS[BATTLE], None]))):
        with av.open(str(clip)) as movie:
            frames = [
                frame.reformat(*SIZE, "rgb24", interpolation="AREA").to_ndarray() for frame in movie.decode(video=0)
            ]
        shots += [np.array(frames[start:stop]) for start, stop in spans]
    return [frames for frames in shots if len(frames) >= 28]


@cache
def made_shots():
    return [shot(seed, 60, SIZE, pace) for seed, pace in enumerate([0, 0.3, 1, 1, 2, 4] * 3)]


def pieces(rng, shots, count, lengths=(8, 40)):
    """No two in a row are of the same shot."""
    for index in np.cumsum(rng.integers(1, len(shots), count)) % len(shots):
        length = min(rng.integers(*lengths), len(shots[index]))
        start = rng.integers(len(shots[index]) - length + 1)
        yield shots[index][start : start + length]


def regraded(rng, shots, count):
    gamma = rng.uniform(0.6, 1.5, 3)
    return [30 + 150 * (piece / 255) ** gamma for piece in pieces(rng, shots, count)]


def dark(rng, shots, count):
    return [0.2 * piece + rng.normal(0, 2, piece.shape) for piece in pieces(rng, shots, count)]


def boxed(pictures, first=0):
    """With a letterbox, a watermark and burnt-in timecode."""
    result = []
    for number, picture in enumerate(pictures, first):
        frame = Image.new("RGB", SIZE)
        frame.paste(Image.fromarray(picture).resize((SIZE[0], 76)), (0, 16))
        draw = ImageDraw.Draw(frame, "RGBA")
        draw.text((40, 48), "PROPERTY OF THE STUDIO", (255, 255, 255, 90))
        draw.rectangle((62, 80, 128, 94), "black")
        draw.text((66, 82), f"01:00:{number // 24:02}:{number % 24:02}", "white")
        result.append(np.asarray(frame))
    return np.array(result)


def burnt_in(rng, shots, count):
    parts = list(pieces(rng, shots, count))
    return np.split(boxed(np.concatenate(parts)), np.cumsum([len(part) for part in parts[:-1]]))


def slowed(rng, shots, count):
    speeds = rng.choice([0.8, 0.5, 0.4, 0.25], count)
    parts = pieces(rng, shots, count, (6, 20))
    return [part[np.arange(0, len(part) - 0.5, speed).astype(int)] for part, speed in zip(parts, speeds, strict=True)]


def flashed(rng, shots, count):
    parts = [piece.astype(float) for piece in pieces(rng, shots, count, (20, 40))]
    for part in parts:
        shape = [[1], [1, 1], [1, 0.6, 0.3, 0.1], [1, 0, 1, 0, 1]][rng.integers(4)]
        at = rng.integers(4, len(part) - 9)
        light = rng.uniform(0.4, 1) * np.reshape(shape, (-1, 1, 1, 1))
        part[at : at + len(shape)] += light * (part[at : at + len(shape)] + 170)
    return parts


def rapid(rng, shots, count):
    """Every third shot is whole, and the others have two to five frames."""
    parts = pieces(rng, shots, count)
    return [part[: rng.integers(2, 6)] if index % 3 else part for index, part in enumerate(parts)]


def jumped(rng, shots, count):
    """Every other cut only skips half a second or more of a moving shot."""
    moving = [frames for frames in shots if len(frames) >= 44 and (frames[0] != frames[-1]).any()]
    return [half for part in pieces(rng, moving, count // 2, (44, 70)) for half in (part[:16], part[-16:])]


EDITS = {
    "plain": pieces,
    "regraded": regraded,
    "dark": dark,
    "letterbox and burn-ins": burnt_in,
    "slow motion": slowed,
    "flashes": flashed,
    "shots of 2 to 5 frames": rapid,
    "jump cuts": jumped,
}


def edit(kind, shots, seed, count=30):
    """The pictures of `count` shots, and their cuts."""
    rng = np.random.default_rng([seed, list(EDITS).index(kind)])
    parts = [np.clip(part, 0, 255).astype(np.uint8) for part in EDITS[kind](rng, shots, count)]
    return np.concatenate(parts), np.cumsum([len(part) for part in parts[:-1]]).tolist()


def tally(found, true):
    """Right, false and missed. A cut is right only on its very frame."""
    return np.array([len(set(found) & set(true)), len(set(found) - set(true)), len(set(true) - set(found))])


def scores(right, false, missed):
    """Precision, recall and F1."""
    return right / max(right + false, 1), right / (right + missed), 2 * right / (2 * right + false + missed)


def dissolved(shots, seed, count=20):
    """Shots that dissolve into each other, and each dissolve's first blended and first clean frame."""
    rng = np.random.default_rng(seed)
    first, *others = pieces(rng, [frames for frames in shots if len(frames) >= 60], count, (60, 80))
    parts = [first]
    spans = []
    for part in others:
        length = rng.choice([6, 12, 18, 24])
        share = np.arange(1, length + 1).reshape(-1, 1, 1, 1) / (length + 1)
        blend = ((1 - share) * parts[-1][-length:] + share * part[:length]).astype(np.uint8)
        parts[-1] = parts[-1][:-length]
        start = sum(map(len, parts))
        spans.append((start, start + int(length)))
        parts += [blend, part[length:]]
    return np.concatenate(parts), spans


def tally_clip(found, clip):
    gradual = GRADUAL if clip == TRAILER else []
    return tally([cut for cut in found if not any(start <= cut < stop for start, stop in gradual)], CUTS[clip])


def tally_dissolves(points, true):
    """Right, false and missed, and how many frames off each right one starts. It is right if it overlaps one."""
    found = [(point.frame, point.frame + point.frames) for point in points if point.kind == "dissolve"]
    left = list(true)
    errors = []
    for start, stop in found:
        if span := next((span for span in left if start < span[1] and span[0] < stop), None):
            left.remove(span)
            errors.append(abs(start - span[0]))
    return np.array([len(errors), len(found) - len(errors), len(left)]), errors


def near_transients(clip, frames):
    """For two meanings of a loud transient, whether each frame is within two of one. Hitpoint's search has no part.

    In a jump in level, 20 ms are 6 dB louder than the 100 ms before them, and louder than the track's median. The
    strongest onsets are the highest peaks of the spectral flux, as many as the track has seconds.
    """
    with av.open(str(clip)) as movie:
        resampler = av.AudioResampler("flt", "mono", 48_000)
        parts = [part.to_ndarray()[0] for frame in movie.decode(audio=0) for part in resampler.resample(frame)]
    sound = np.concatenate(parts)
    power = np.square(sound[: len(sound) // 480 * 480]).reshape(-1, 480).mean(1)
    steps = np.lib.stride_tricks.sliding_window_view(power, 12)
    before, after = steps[:, :10].mean(1), steps[:, 10:].mean(1)
    jumps = np.flatnonzero((after > 4 * before) & (after > np.median(after))) + 10
    spectra = np.sqrt(np.abs(stft(sound, nperseg=960)[2]))
    flux = (spectra[:, 2:] - spectra[:, :-2]).clip(0).sum(0)
    peaks = find_peaks(flux, distance=20)[0]
    onsets = peaks[np.argsort(-flux[peaks])][: len(sound) // 48_000] + 1.5
    return {
        name: binary_dilation(np.isin(np.arange(frames), (0.24 * hundredths).astype(int)), iterations=2)
        for name, hundredths in (("jumps in level", jumps), ("strongest onsets", onsets))
    }


def hit_frames(fingerprint, *, with_sound):
    """In order of rank."""
    fps = fingerprint.rate.fps
    heard = fingerprint if with_sound else replace(fingerprint, guide=fingerprint.guide[:0])
    return [int(hit.seconds * fps) for hit in find_hits(heard, fps)]


def f1_of_edits(shots, path):
    total = 0
    for kind in EDITS:
        pictures, cuts = edit(kind, shots, seed=3, count=8)
        total += tally(hard_cuts(make_fingerprint(write_movie(path, pictures, crf=26))), cuts)
    return scores(*total)[2]


def fingerprint(pictures, sound=()):
    """Made directly, which is far quicker than through a movie. `sound` is at the guide's rate."""
    images = [Image.fromarray(picture).reduce(3).convert("YCbCr") for picture in pictures]
    luma = np.array([image.getchannel(0) for image in images], np.uint8).reshape(-1, HEIGHT, WIDTH)
    small = np.array([image.reduce(4) for image in images], np.uint8).reshape(-1, CHROMA_HEIGHT, CHROMA_WIDTH, 3)
    guide = (np.clip(sound, -1, 1) * 32767).astype(np.int16)
    return Fingerprint("0" * 32, "made", RATES["24"], None, luma, small.transpose(0, 3, 1, 2)[:, 1:], 16 / 9, guide)


def played(whole, frames):
    return replace(whole, luma=whole.luma[frames], chroma=whole.chroma[frames])
