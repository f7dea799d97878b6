"""Re-cuts footage at random and disguises it, with the truth known; and scores a conform against that truth."""

from collections import Counter
from dataclasses import dataclass, field

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hitpoint.picture.comparing import Reel, compare_movies
from hitpoint.picture.fingerprinting import make_fingerprint
from hitpoint.picture.seen_cuts import cut_of
from hitpoint.timeline.timecode import RATES
from movies import shot, write_movie

RATE = RATES["24"]
DISGUISES = ("regrade", "size", "letterbox", "matte", "watermark", "timecode", "reframe", "reframed shots", "effects")
EDITS = ("trim", "trim", "delete", "insert", "move", "repeat", "dissolve", "speed")
STILL = 0.2
"""Frames that are taken from inside a still leave no trace."""
MOVING = 1.0
"""The mean change of a pixel from frame to frame, in levels, from which picture counts as moving."""


def footage(path, width=320):
    with av.open(str(path)) as movie:
        height = round(width * movie.streams.video[0].height / movie.streams.video[0].width / 2) * 2
        frames = movie.decode(video=0)
        return np.array([frame.to_ndarray(width=width, height=height, format="rgb24") for frame in frames])


def made_footage(seed, shots=12, size=(160, 90)):
    rng = np.random.default_rng(seed)
    paces = rng.choice([0, 0.3, 1, 1, 2], shots)
    return np.concatenate([shot(1000 * seed + n, rng.integers(20, 70), size, pace) for n, pace in enumerate(paces)])


@dataclass
class Piece:
    frames: list
    """Of the footage."""
    dissolve: int = 0
    """For how many frames it lies over the end of the piece before."""
    look: dict = field(default_factory=dict)


@dataclass
class Truth:
    places: list
    """For each old frame, the new frames that show it."""
    altered: set
    """The old frames of the piece that has a new effect."""
    moving: np.ndarray


def recut(pictures, seed, disguises=(), edits=EDITS, count=8):
    """The old cut, the new one and the truth. The last fifth of the footage is what the new cut may gain."""
    rng = np.random.default_rng(seed)
    length = len(pictures) * 4 // 5
    change = np.abs(np.diff(pictures[:length, ::5, ::5].mean(-1), axis=0)).mean((1, 2))
    cuts = np.flatnonzero(change[1:-1] > 3 * np.maximum(change[:-2], change[2:]) + 4) + 2
    anywhere = rng.integers(1, length, length // 150)
    edges = [0]
    for edge in sorted({*cuts.tolist(), *anywhere.tolist()}):
        edges += [edge] * (edge - edges[-1] >= 16 and length - edge >= 16)
    pieces = [Piece(list(range(a, b))) for a, b in zip(edges, [*edges[1:], length], strict=True)]
    spare = list(range(length, len(pictures)))
    for edit in rng.choice(edits, count):
        _edit(pieces, str(edit), spare, change, rng)
    for piece in rng.permutation(pieces)[: len(pieces) // 4 * ("reframed shots" in disguises)]:
        piece.look["crop"] = rng.uniform(0, 0.1, 2)
    for piece in rng.permutation(pieces)[: int("effects" in disguises)]:
        piece.look["effect"] = rng.uniform(0.3, 0.7, 2)
    new, places, altered = _assemble(pictures, pieces, length)
    moving = np.minimum(np.append(change, 0), np.append(0, change)) > MOVING
    in_old = np.ones(length, bool)
    for piece in rng.permutation(pieces)[:2]:
        # The old cut lacks a head or a tail that the new one has.
        frames = np.array(piece.frames[:: rng.choice([1, -1])][: min(rng.integers(2, 20), len(piece.frames) // 3)])
        frames = frames[frames < length - 1]
        in_old[frames] = np.median([*change[frames], 0]) < STILL
    kept = np.flatnonzero(in_old)
    places = [places[frame] for frame in kept]
    altered = {index for index, frame in enumerate(kept) if frame in altered}
    moving = moving[kept]
    old = _burnt_in(pictures[kept]) if "timecode" in disguises else pictures[kept]
    return old, disguised(new, disguises, rng), Truth(places, altered, moving)


def _edit(pieces, edit, spare, change, rng):
    at = int(rng.integers(len(pieces)))
    piece = pieces[at]
    length = len(piece.frames)
    if edit == "trim" and length > 24:
        cut = int(rng.integers(1, min(length - 16, 30)))
        piece.frames = piece.frames[cut:] if rng.random() < 0.5 else piece.frames[:-cut]
        piece.look.pop("skipped", None)
    elif edit == "delete":
        del pieces[at]
    elif edit == "insert" and len(spare) > 60:
        pieces.insert(at, Piece([spare.pop(0) for _ in range(rng.integers(12, 60))]))
    elif edit == "move":
        pieces.insert(int(rng.integers(len(pieces))), pieces.pop(at))
    elif edit == "repeat":
        pieces.insert(int(rng.integers(len(pieces))), Piece(piece.frames[:60]))
    elif edit == "dissolve":
        piece.dissolve = int(rng.integers(6, 25))
    elif edit == "speed" and length > 24 and not piece.look and change[piece.frames[0] : piece.frames[-1]].any():
        # A true still that is reversed shows nothing of it.
        speed = piece.look["speed"] = float(rng.choice([0.5, 0.75, 1.25, 1.5, 2, -1]))
        steps = np.arange(0, length, abs(speed)).astype(int)
        piece.look["skipped"] = piece.frames[steps[-1] + 1 :]
        piece.frames = [piece.frames[step] for step in (steps if speed > 0 else steps[::-1])]


def _assemble(pictures, pieces, length):
    new = []
    places = [[] for _ in range(length)]
    altered = set()
    room = 0
    for piece in pieces:
        overlap = min(piece.dissolve, room // 2, len(piece.frames) // 2)
        start = len(new) - overlap
        room = len(piece.frames) - overlap
        for step, frame in enumerate(piece.frames):
            picture = _looked(pictures[frame], piece.look, step)
            if step < overlap:
                share = (step + 1) / (overlap + 1)
                new[start + step] = (share * picture + (1 - share) * new[start + step]).astype(np.uint8)
            else:
                new.append(picture)
        if piece.frames[0] < length:
            for frame in (*range(min(piece.frames), max(piece.frames) + 1), *piece.look.get("skipped", ())):
                distance = np.abs(np.array(piece.frames) - frame)
                places[frame] += (start + np.flatnonzero(distance == distance.min())).tolist()
            altered |= set(piece.frames) if "effect" in piece.look else set()
    return new, places, altered


def _cropped(picture, corner):
    image = Image.fromarray(picture)
    (left, top), (width, height) = corner, image.size
    box = (left * width, top * height, (left + 0.9) * width, (top + 0.9) * height)
    return np.asarray(image.resize(image.size, Image.Resampling.BILINEAR, box))


def with_glow(picture, x, y, size):
    """An explosion. Its place and radius are fractions of the frame."""
    height, width = picture.shape[:2]
    rows, columns = np.ogrid[:height, :width]
    glow = np.exp(-((columns - x * width) ** 2 + (rows - y * height) ** 2) / (size * height) ** 2)
    return (picture + glow[..., None] * ([255, 200, 90] - picture.astype(int))).astype(np.uint8)


def _looked(picture, look, step):
    if "effect" in look:
        picture = with_glow(picture, *look["effect"], min(0.22, 0.02 * step + 0.02))
    return _cropped(picture, look["crop"]) if "crop" in look else picture


def disguised(pictures, disguises, rng):
    corner = rng.uniform(0, 0.1, 2)
    levels = np.arange(256)[:, None] / 255
    curves = rng.uniform(-0.05, 0.06) + rng.uniform(0.8, 1.2, 3) * levels ** rng.choice([0.7, 1.35])
    curves = np.clip(255 * curves, 0, 255).astype(np.uint8).T.ravel().tolist()
    font = ImageFont.load_default(pictures[0].shape[1] // 9)
    done = []
    for picture in pictures:
        image = Image.fromarray(_cropped(picture, corner) if "reframe" in disguises else picture)
        width, height = image.size
        if "regrade" in disguises:
            image = image.point(curves)
        if "matte" in disguises:
            image.paste(0, (0, 0, width, height // 8))
            image.paste(0, (0, height - height // 8, width, height))
        if "letterbox" in disguises:
            bar = round(height / 12) * 2
            image = image.crop((0, -bar, width, height + bar))
        if "watermark" in disguises:
            middle = (width / 2, image.height / 2)
            ImageDraw.Draw(image, "RGBA").text(middle, "DO NOT COPY", (255, 255, 255, 100), font, "mm")
        if "size" in disguises:
            image = image.resize((round(width * 0.35) * 2, round(image.height * 0.35) * 2))
        done.append(np.asarray(image))
    return _burnt_in(done) if "timecode" in disguises else np.array(done)


def _burnt_in(pictures):
    height, width = pictures[0].shape[:2]
    font = ImageFont.load_default(height // 9)
    done = []
    for frame, picture in enumerate(pictures):
        image = Image.fromarray(picture)
        place = (0.3 * width, 0.8 * height)
        ImageDraw.Draw(image).text(place, RATE.label(86400 + frame), "white", font, stroke_width=1, stroke_fill="black")
        done.append(np.asarray(image))
    return np.array(done)


def compared(old, new):
    return compare_movies([Reel(old, cut_of(old, RATE, 0))], [Reel(new, cut_of(new, RATE, 0))])


def score(comparison, truth):
    """Counts, for a cue on every old frame, and the frames that are wrong and sure."""
    counts = Counter()
    wrong = []
    # The whole shot of a new effect is rightly marked, also where the effect is on only a part of it.
    effect = {place for frame in truth.altered for place in truth.places[frame]}
    shots = (set(range(*shot)) for shot in comparison.findings.changed)
    effect = effect.union(*(shot for shot in shots if shot & effect))
    for frame, places in enumerate(truth.places):
        landing = comparison.follow(frame, "action")
        if landing.verdict == "sure":
            error = min((abs(landing.frame - place) for place in places), default=2)
        else:
            error = 2 * bool(places) if landing.verdict == "removed" else None
        if error is not None and error > 1:
            wrong.append((frame, landing.verdict, landing.frame, places))
        counts["cues"] += 1
        counts["review"] += error is None
        if frame in truth.altered and len(places) == 1:
            counts["altered"] += 1
            counts["marked"] += error is None
        elif truth.moving[frame] and effect.isdisjoint(places):
            counts["moving"] += 1
            counts["exact"] += error == 0
    return counts, wrong


def trial(pictures, seed, folder, crf=26):
    """The score of one re-cut, through H.264 files. Any nine seeds in a row have every disguise."""
    by_chance = np.random.default_rng([seed, 1]).random(len(DISGUISES)) < 0.25
    disguises = [name for n, name in enumerate(DISGUISES) if by_chance[n] or n == seed % len(DISGUISES)]
    old, new, truth = recut(pictures, seed, disguises)
    old = make_fingerprint(write_movie(folder / "old.mov", old))
    new = make_fingerprint(write_movie(folder / "new.mp4", new, crf=crf))
    return score(compared(old, new), truth)
