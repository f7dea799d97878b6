"""Measures every style of every kind of sound, finished: the table and the picture of docs/reference/kinds.md.

    python benchmarks/kinds.py [--seeds 20] [--kinds riser whoosh] [--styles] [--picture docs/kinds.png]

It exits with 1 if a kind misses a limit.
"""

import argparse
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from scipy import ndimage, signal

from hitpoint.dsp.finish.chain import finish_sound
from hitpoint.dsp.onset import onset_offset_ms
from hitpoint.dsp.synth.engine import ALL_KINDS
from hitpoint.schema.sound import SoundFields
from hitpoint.schema.sound_kinds import KINDS
from hitpoint.sounds.design import Design
from hitpoint.sounds.sources.synth import Synth
from hitpoint.sounds.styles import builtin_presets

RATE = 48_000
SPREADS = ("Subtle", "Different", "Wild")
KEYS = ("D minor", "F# major", "A minor", "C major")
WINDOWS_S = (0.01, 0.02, 0.05, 0.1)
REVERSE_WINDOWS_S = WINDOWS_S[:3]
"""A window finds a sound that stops dead loudest half a window before its end, whatever the sound is."""
TUNED_S = {"top": (-0.3, 0.0), "attack": (0.1, 1.6), "start": (0.5, 4.0)}
"""Where the note is measured, from the sync point."""
OWN_TUNED_S = {"downer": (0.0, 0.25), "tick": (0.0, 0.4), "hit": (0.4, 2.0)}
LIMITS = {"CPU s/s": 0.2, "sync ms": 1000 / 60, "cents": 5, "dBTP": -1, "DC dB": -60, "ends dB": -60}
PICTURED = 4


def finished(design: Design) -> tuple[np.ndarray, int]:
    made = Synth("synth").make(design)
    cue = made.sound.hit_sample
    return finish_sound(made.sound.layers, cue, RATE, design.finish_for(made)).audio.astype(float), cue


def sync_error_ms(audio: np.ndarray, cue: int, kind: str) -> float:
    """The worst over the windows, in stereo and in mono."""
    if KINDS[kind].sync == "start":
        return abs(int(np.flatnonzero(audio.any(1))[0]) - cue) * 1000 / RATE
    if KINDS[kind].sync == "attack":
        offset_ms = onset_offset_ms(audio.astype(np.float32), RATE, cue)
        return np.inf if offset_ms is None else abs(offset_ms)
    tops = [
        ndimage.uniform_filter1d(power, round(window_s * RATE), mode="constant").argmax()
        for power in (np.square(audio).sum(1), np.square(audio.sum(1)))
        for window_s in (REVERSE_WINDOWS_S if kind == "reverse" else WINDOWS_S)
    ]
    return float(np.abs(np.array(tops) - cue).max()) * 1000 / RATE


def cents_off(audio: np.ndarray, cue: int, kind: str, root_hz: float) -> float:
    """The strongest partial within a semitone of the root or its first two octaves."""
    start, stop = (max(0, cue + round(time_s * RATE)) for time_s in OWN_TUNED_S.get(kind) or TUNED_S[KINDS[kind].sync])
    held = audio[start:stop].sum(1)
    cents = np.linspace(-100, 100, 801)
    best = []
    for hz in (root_hz, 2 * root_hz, 4 * root_hz):
        band = (hz * 2 ** (-1 / 12), hz * 2 ** (1 / 12))
        sizes = np.abs(signal.zoom_fft(held * np.hanning(len(held)), band, len(cents), fs=RATE, endpoint=True))
        best.append((sizes.max(), 1200 * np.log2(np.linspace(*band, len(cents))[sizes.argmax()] / hz)))
    return abs(max(best)[1])


def in_db(value: float) -> float:
    return 20 * np.log10(value + 1e-10)


def measured(style: str, kind: str, seeds: int) -> dict[str, list[float]]:
    found = defaultdict(list)
    for seed in range(seeds):
        fields = SoundFields(style=style, spread=SPREADS[seed % len(SPREADS)])
        design = Design(fields, seed, RATE, {})
        started = time.process_time()
        audio, cue = finished(design)
        found["CPU s/s"].append((time.process_time() - started) / design.lengths.whole_s)
        played = [(audio, cue)]
        if ALL_KINDS[kind].has_pitch(design.recipe):
            tuned = Design(fields.model_copy(update={"key": KEYS[seed % len(KEYS)]}), seed, RATE, {})
            played.append(finished(tuned))
            found["cents"].append(cents_off(*played[-1], kind, tuned.recipe.voice_hz))
        for audio, cue in played:
            found["sync ms"].append(sync_error_ms(audio, cue, kind))
            found["dBTP"].append(in_db(np.abs(signal.resample_poly(audio, 4, 1)).max()))
            found["DC dB"].append(in_db(np.abs(audio.mean(0)).max()))
            found["ends dB"].append(in_db(np.abs(audio[[0, -1]]).max()))
    found["CPU s/s"] = [float(np.median(found["CPU s/s"]))]
    return found


def row(name: str, found: dict[str, list[float]]) -> bool:
    """Prints the worst of each measure, and says whether all are within their limits."""
    worst = {measure: max(found[measure]) for measure in LIMITS if found[measure]}
    missed = [measure for measure, value in worst.items() if value > LIMITS[measure]]
    cells = "".join(f"{worst[measure]:10.2f}" if measure in worst else f"{'-':>10}" for measure in LIMITS)
    print(f"{name:32}{cells}  {'MISSED: ' + ', '.join(missed) if missed else ''}", flush=True)
    return not missed


def draw(styles: dict[str, list[str]], path: Path) -> None:
    figure = Figure(figsize=(10, 1.3 * len(styles)), dpi=90, layout="constrained")
    grid_hz = np.geomspace(30, 20_000, 110)
    for axes, names in zip(figure.subplots(len(styles), PICTURED, squeeze=False), styles.values(), strict=True):
        for spare in axes[len(names) :]:
            spare.set_axis_off()
        chosen = np.linspace(0, len(names) - 1, min(len(names), PICTURED)).round().astype(int)
        for plot, name in zip(axes, np.array(names)[chosen].tolist(), strict=False):
            design = Design(SoundFields(style=name), 1, RATE, {})
            audio, cue = finished(design)
            mono = np.pad(audio.mean(1), (0, RATE))[: round(1.1 * design.lengths.whole_s * RATE)]
            size = 512 if len(mono) < RATE else 4096
            transform = signal.ShortTimeFFT(np.hanning(size), max(1, len(mono) // 200), RATE, mfft=8192)
            level_db = 10 * np.log10(transform.spectrogram(mono, p0=0, p1=200) + 1e-20)
            level_db = level_db[np.searchsorted(transform.f, grid_hz)]
            extent = (-cue / RATE, (len(mono) - cue) / RATE, 0, len(grid_hz))
            plot.imshow(level_db, origin="lower", aspect="auto", cmap="magma", vmin=level_db.max() - 75, extent=extent)
            plot.axvline(0, color="cyan", linewidth=0.6)
            plot.set_yticks(np.searchsorted(grid_hz, [100, 1000, 10_000]), ["100", "1k", "10k"])
            plot.tick_params(labelsize=6, length=2, pad=1)
            plot.set_title(name, fontsize=8, pad=2)
    figure.savefig(path)
    Image.open(path).convert("RGB").quantize(32, dither=Image.Dither.NONE).save(path, optimize=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--kinds", nargs="+", choices=list(KINDS), default=list(KINDS))
    parser.add_argument("--styles", action="store_true", help="print a row for each style too")
    parser.add_argument("--picture", type=Path, help="draw spectrograms there, and measure nothing")
    options = parser.parse_args()
    styles = {
        kind: [name for name, preset in builtin_presets().items() if preset.recipe and preset.recipe.kind == kind]
        for kind in options.kinds
    }
    if options.picture:
        draw(styles, options.picture)
        return 0
    print(f"{'the worst of each':32}" + "".join(f"{measure:>10}" for measure in LIMITS))
    passed = []
    for kind, names in styles.items():
        whole = defaultdict(list)
        for name in names:
            found = measured(name, kind, options.seeds)
            if options.styles:
                row(f"  {name}", found)
            for measure, values in found.items():
                whole[measure] += values
        passed.append(row(kind, whole))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
