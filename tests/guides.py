"""Made sound, and re-cuts of any sound with the truth known."""

import io
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import av
import numpy as np
from scipy import signal

RATE = 48_000
FPS = (Fraction(24), Fraction(24_000, 1001), Fraction(30_000, 1001))
EDITS = ("delete", "trim", "insert", "move", "repeat", "short", "slip", "speed", "overwrite")
DISGUISES = (
    "plain",
    "rides",
    "eq",
    "inverted",
    "aac",
    "mp3",
    "vorbis",
    "44.1",
    "crossfades",
    "music",
    "other music",
    "all",
)
CODECS = {"aac": ("mp4", "aac"), "mp3": ("mp3", "libmp3lame"), "vorbis": ("ogg", "vorbis")}


def rms(sound):
    return float(np.sqrt(np.mean(np.square(sound, dtype=float))))


def filtered(sound, hz, kind, order=2, rate=RATE):
    return signal.sosfilt(signal.butter(order, hz, kind, fs=rate, output="sos"), sound)


def scene(seed, seconds, rate=RATE, room=0.002):
    """Syllables and knocks, with pauses, over room tone."""
    rng = np.random.default_rng([seed, 1])
    sound = room * signal.lfilter([0.4], [1, -0.9], rng.standard_normal(round(seconds * rate)))
    at = 0
    while at < len(sound):
        time = np.arange(int(rng.uniform(0.08, 0.35) * rate)) / rate
        event = rng.standard_normal(len(time))
        if rng.random() < 0.7:
            pitch = rng.uniform(90, 240) * (1 + rng.uniform(-0.8, 0.8) * time)
            event = 0.02 * event + np.diff(np.floor(np.cumsum(pitch) / rate), prepend=0)
            shape = np.sin(np.pi * time / time[-1])
        else:
            shape = np.exp(-5 * time / time[-1])
        formants = rng.uniform([300, 900, 2200], [900, 2200, 3400])
        event = sum(signal.lfilter(*signal.iirpeak(hz, 5, rate), event) for hz in formants) * shape
        sound[at : at + len(event)] += (event * rng.uniform(0.02, 0.1) / rms(event))[: len(sound) - at]
        at += int(len(event) * 0.8 + rate * rng.exponential(0.4) * (rng.random() < 0.15))
    return sound.astype(np.float32)


def music(seed, seconds, rate=RATE):
    """Chords of one scale, and drums. No two strokes are the same."""
    rng = np.random.default_rng([seed, 2])
    sound = np.zeros(round(seconds * rate), np.float32)
    beat = int(rate * rng.uniform(0.35, 0.6))
    time = np.arange(2 * beat, dtype=np.float32) / rate
    for at in range(0, len(sound), beat):
        notes = 110 * 2 ** (rng.choice([0, 3, 5, 7, 10, 12, 15, 17, 19], 3, replace=False) / 12)
        partials = [(float(hz * n), n, rng.uniform(0, 7)) for hz in notes for n in range(1, 9)]
        chord = sum(np.sin(2 * np.pi * hz * time + phase) / n for hz, n, phase in partials)
        drum = signal.lfilter([1], [1, -0.85], rng.standard_normal(len(time))) * np.exp(-14 * time)
        stroke = chord * np.minimum(time * 100, 1) * (1 - time / time[-1]) ** 2 + drum
        sound[at : at + len(stroke)] += stroke[: len(sound) - at]
    return sound * np.float32(0.05 / rms(sound))


def decoded(file, rate=RATE):
    resampler = av.AudioResampler("flt", "mono", rate)
    with av.open(file) as container:
        frames = [*container.decode(audio=0), None]
    return np.concatenate([part.to_ndarray()[0] for frame in frames for part in resampler.resample(frame)])


@cache
def real_track(path):
    return decoded(str(path))


def encoded(sound, name, rate=RATE):
    """Through a lossy codec and back."""
    kind, codec = CODECS[name]
    file = io.BytesIO()
    with av.open(file, "w", kind) as container:
        stream = container.add_stream(codec, rate, {"strict": "experimental"}, layout="stereo")
        stream.bit_rate = 96_000
        if name == "aac":
            stream.options = {"aac_coder": "fast"}
        frame = av.AudioFrame.from_ndarray(np.array([sound, sound], np.float32) * np.float32(0.7), "fltp", "stereo")
        frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), 0
        container.mux([*stream.encode(frame), *stream.encode()])
    file.seek(0)
    return np.pad(decoded(file), (0, RATE))[: len(sound)]


def guide(sound):
    """As a fingerprint holds it."""
    return np.rint(signal.resample_poly(sound, 1, 6) * 32768).clip(-32768, 32767).astype(np.int16)


@dataclass(frozen=True)
class Clip:
    first: int
    frames: int
    other: bool = False
    slip: int = 0
    """Samples by which the sound comes late."""
    speed: float = 1

    @property
    def new_frames(self):
        return round(self.frames / self.speed)


def edited(rng, frames, other_frames, edits=EDITS):
    """Clips of 1 to 5 s, of which some have each of `edits`."""
    clips, at = [], 0
    while at < frames:
        length = int(rng.integers(24, 120))
        clips.append(Clip(at, length if frames - at - length >= 24 else frames - at))
        at += clips[-1].frames
    spare = iter(range(0, other_frames - 48, 48))
    slots = [[clip] for clip in clips]
    for edit, number in zip(edits, rng.permutation(len(clips)), strict=False):
        clip = clips[number]
        elsewhere = slots[rng.integers(len(slots))]
        slot = slots[number]
        slot.remove(clip)
        head, tail = rng.integers(0, 9, 2).tolist()
        match edit:
            case "trim":
                slot.append(Clip(clip.first + head, clip.frames - head - tail))
            case "insert":
                slot += [clip, Clip(next(spare), int(rng.integers(8, 48)), other=True)]
            case "move":
                elsewhere.append(clip)
            case "repeat":
                slot.append(clip)
                elsewhere.append(clip)
            case "short":
                elsewhere.append(Clip(clip.first + head, 8 + tail // 2))
            case "slip":
                slot.append(Clip(clip.first, clip.frames, slip=int(rng.integers(-780, 780))))
            case "speed":
                slot.append(Clip(clip.first, clip.frames, speed=float(rng.choice([0.5, 0.8, 0.96, 1.1, 1.5, 2]))))
            case "overwrite":
                length = int(rng.integers(8, 17))
                slot += [Clip(clip.first, 4), Clip(next(spare), length, other=True)]
                slot.append(Clip(clip.first + 4 + length, clip.frames - 4 - length))
    return [clip for slot in slots for clip in slot]


def assembled(clips, sound, other, fps, fade_frames=0, rate=RATE):
    """As an editor's program does it: each frame's time is rounded to a sample. Crossfades are centred."""
    half = round(fade_frames * rate / fps / 2)
    margin = half + rate
    sources = [np.pad(source, margin) for source in (sound, other)]
    out = np.zeros(round(sum(clip.new_frames for clip in clips) * rate / fps) + 2 * half, np.float32)
    at = 0
    for clip in clips:
        start, stop = round(at * rate / fps), round((at + clip.new_frames) * rate / fps)
        first = margin + round(clip.first * rate / fps) - clip.slip
        source = sources[clip.other]
        part = source[first - half : first + stop - start + half].copy()
        if clip.speed != 1:
            times = first + np.arange(-half, stop - start + half) * clip.speed
            near = np.arange(int(times[0]), min(int(times[-1]) + 2, len(source)))
            part = np.interp(times, near, source[near])
        if half:
            fade = np.sin(np.linspace(0, np.pi / 2, 2 * half))
            part[: 2 * half] *= fade
            part[-2 * half :] *= fade[::-1]
        out[start : stop + 2 * half] += part
        at += clip.new_frames
    return out[half : len(out) - half]


def disguised(rng, old, new, disguise, bed=music):
    """Both sounds. Music is as loud as the sound that it lies under."""
    every = disguise == "all"
    level = rms(old)

    def under(sound):
        notes = bed(int(rng.integers(1 << 30)), len(sound) / RATE)[: len(sound)]
        return sound + notes * np.float32(level / rms(notes))

    if disguise == "other music":
        old = under(old)
    if disguise == "rides" or every:
        points = rng.uniform(-12, 3, len(new) // RATE + 2) + 4 * every
        new = new * 10 ** (np.interp(np.arange(len(new)) / RATE, np.arange(len(points)), points) / 20)
    if disguise in ("music", "other music") or every:
        new = under(new)
    if disguise == "eq" or every:
        new = filtered(filtered(new, rng.uniform(60, 300), "high"), rng.uniform(3000, 12_000), "low")
        new = new + rng.uniform(-0.6, 1.5) * signal.lfilter(*signal.iirpeak(rng.uniform(500, 3000), 1, RATE), new)
    if disguise == "inverted" or every:
        new = -new
    new = new * 0.4 / max(1.0, np.abs(new).max())
    if disguise in CODECS:
        new = encoded(new, disguise)
    if disguise == "44.1" or every:
        new = encoded(new, "aac", 44_100)
    return old * 0.7, new


@dataclass(frozen=True)
class Recut:
    old: np.ndarray
    new: np.ndarray
    fps: Fraction
    clips: list
    sounds: np.ndarray
    """The old frames within 30 dB of the sound's mean level, before any disguise."""

    def places(self):
        """For each old frame, its true shifts in frames."""
        places = [[] for _ in self.sounds]
        at = 0
        for clip in self.clips:
            for step in range(0 if clip.other else clip.frames):
                late = Fraction(clip.slip, RATE) * self.fps
                places[clip.first + step].append(at + int(step / clip.speed) - clip.first - step + late)
            at += clip.new_frames
        return places


def recut(seed, sound, other, fps, disguise, edits=EDITS, bed=music):
    rng = np.random.default_rng([seed, 3])
    frames = int(len(sound) * fps / RATE)
    sound = sound[: round(frames * RATE / fps)]
    clips = edited(rng, frames, int(len(other) * fps / RATE), edits)
    fade_frames = int(rng.integers(1, 5)) if disguise in ("crossfades", "all") else 0
    old, new = disguised(rng, sound, assembled(clips, sound, other, fps, fade_frames), disguise, bed)
    return Recut(guide(old), guide(new), fps, clips, sounding(sound, fps))


def sounding(sound, fps, rate=RATE):
    starts = np.rint(np.arange(round(len(sound) * fps / rate)) * float(rate / fps)).astype(int)
    return np.add.reduceat(np.square(sound, dtype=float), starts) * float(fps / rate) > rms(sound) ** 2 / 1000


def outcomes(match, case):
    """For each old frame: `unsure`, `exact` (to a 48 kHz sample, or rightly gone), `close` (to a frame) or `wrong`."""
    found = [[] for _ in case.sounds]
    for run in match.runs:
        for frame in range(int(run.old_in), int(run.old_in) + run.stop - run.start):
            found[frame].append(run.start - run.old_in + run.late_s * case.fps)
    unsure = {frame for span in match.unsure for frame in range(span.start, span.stop)}
    results = []
    for frame, (shifts, truths) in enumerate(zip(found, case.places(), strict=True)):
        if frame in unsure:
            results.append("unsure")
        elif shifts and truths:
            error = max(min(abs(shift - truth) for truth in truths) for shift in shifts)
            results.append("exact" if error * RATE / case.fps < 1 else "close" if error <= 1 else "wrong")
        else:
            results.append("wrong" if shifts or truths else "exact")
    return np.array(results)


def tally(match, case):
    """Counts wrong and close frames; and of those that sound, the kept and the cut, and the exact among each."""
    results = outcomes(match, case)
    kept = np.zeros(len(results), bool)
    cut = np.ones(len(results), bool)
    for clip in case.clips:
        if not clip.other:
            kept[clip.first : clip.first + clip.frames] |= clip.speed == 1
            cut[clip.first : clip.first + clip.frames] = False
    exact = results == "exact"
    counts = {"wrong": results == "wrong", "close": (results == "close") & case.sounds}
    for name, frames in (("kept", kept & case.sounds), ("cut", cut & case.sounds)):
        counts |= {name: frames, f"{name} exact": frames & exact}
    return Counter({name: int(frames.sum()) for name, frames in counts.items()})
