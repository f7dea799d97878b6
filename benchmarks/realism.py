"""Measures the synthesiser against recorded impacts: the tables and the picture of docs/reference/sound.md.

    python benchmarks/realism.py [--seeds 20] [--picture docs/sound.png]

It needs `checks/sound_stats.py` and `data/sound_stats.tsv` in a folder `shared` beside the checkout.
"""

import argparse
import csv
import runpy
import sys
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy import signal

from hitpoint.dsp.finish.chain import NEW_TAKE, finish_sound
from hitpoint.dsp.onset import onset_offset_ms
from hitpoint.dsp.synth.engine import synthesise
from hitpoint.dsp.synth.kind import LayeredSound
from hitpoint.schema.sound import SoundFields
from hitpoint.sounds.recipes import recipe_for
from hitpoint.sounds.styles import builtin_presets
from hitpoint.sounds.words.directions import read_direction

SHARED = Path(__file__).resolve().parents[1] / ".." / "shared"
RATE = 48_000
OCTAVES_HZ = (31, 63, 125, 250, 500, 1000, 2000, 4000, 8000)
STYLES = [style for style, preset in builtin_presets().items() if preset.recipe and preset.recipe.kind == "hit"]
DIRECTIONS = {
    "metal hit": "hit-not-kenney:metal",
    "a steel pipe": "hit-not-kenney:metal",
    "wood knock": "hit-not-kenney:wood",
    "a crate dropped on concrete": "hit-not-kenney:wood",
    "glass tap": "hit-not-kenney:glass",
    "a window shatters": "break:glass",
    "stone hit": "hit-not-kenney:stone",
    "big drum": "kind:big-drum",
    "timpani": "kind:big-drum",
    "taiko": "kind:big-drum",
    "punch": "kind:punch",
    "explosion": "kind:explosion",
}

Measure = Callable[[np.ndarray], dict[str, float]]
Ranges = dict[tuple[str, str], tuple[float, float, float]]


def layers_of(fields: SoundFields, seed: int) -> LayeredSound:
    recipe = recipe_for(fields, seed)
    return synthesise(recipe, seed=seed, sample_rate=RATE, whoosh_s=fields.whoosh_s, length_s=fields.length_s)


def finished(fields: SoundFields, sound: LayeredSound) -> np.ndarray:
    settings = NEW_TAKE.but(read_direction(fields).finish)
    return finish_sound(sound.layers, sound.hit_sample, RATE, settings).audio.astype(float)


def measured(fields: SoundFields, seeds: range, measure: Measure) -> dict[str, np.ndarray]:
    rows = [measure(finished(fields, layers_of(fields, seed))) for seed in seeds]
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def real_ranges() -> Ranges:
    with (SHARED / "data" / "sound_stats.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {(r["group"], r["measure"]): (float(r["median"]), float(r["p10"]), float(r["p90"])) for r in rows}


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def print_head(*cells: object) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))


def print_directions(seeds: range, measure: Measure, real: Ranges) -> None:
    formats = {"centroid_hz": ".0f", "low_pct": ".1f", "t40_s": ".2f"}
    print_head("Direction", "Centroid, Hz", "Real", "In", "% under 120 Hz", "Real", "In", "To -40 dB, s", "Real", "In")
    for direction, group in DIRECTIONS.items():
        ours, cells = measured(SoundFields(direction=direction, whoosh_s=0), seeds, measure), []
        for key, form in formats.items():
            _, low, high = real[group, key]
            inside = np.count_nonzero((ours[key] >= low) & (ours[key] <= high))
            cells += [f"{np.median(ours[key]):{form}}", f"{low:{form}} to {high:{form}}", inside]
        print_row(direction, *cells)


def print_colossal(seeds: range, measure: Measure, real: Ranges) -> None:
    ours = measured(SoundFields(style="cinematic.colossal", whoosh_s=0), seeds, measure)
    shares = np.array([ours[f"b{hz}_db"] for hz in OCTAVES_HZ])
    target = np.array([real["kind:cinematic", f"b{hz}_db"][0] for hz in OCTAVES_HZ])
    print_head("Octave, Hz", *OCTAVES_HZ)
    print_row("Real big hits, dB", *target.round(1))
    print_row("`cinematic.colossal`, dB", *np.median(shares, axis=1).round(1))
    print_row("Worst seed's distance, dB", *np.abs(shares - target[:, None]).max(axis=1).round(1))


def likeness(first: np.ndarray, second: np.ndarray) -> float:
    """The size of the correlation of two waveforms."""
    return abs(float(first @ second)) / float(np.linalg.norm(first) * np.linalg.norm(second))


def print_styles(seeds: range, measure: Measure) -> None:
    heads = (
        "Centroid, Hz",
        "% under 120 Hz",
        "To -40 dB, s",
        "Worst onset, ms",
        "Likeness, next seed",
        "Any two",
        "CPU, s",
    )
    print_head("Style", *heads)
    for style in STYLES:
        fields, rows, waves, offsets, times = SoundFields(style=style), [], [], [], []
        for seed in seeds:
            started = time.process_time()
            sound = layers_of(fields, seed)
            times.append(time.process_time() - started)
            del sound.layers["whoosh"]
            attack = np.sum(list(sound.layers.values()), axis=0)
            offset = onset_offset_ms(attack, RATE, sound.hit_sample)
            offsets.append(np.inf if offset is None else abs(offset))
            waves.append(attack.ravel())
            rows.append(measure(finished(fields, sound)))
        centroid, low, t40 = (np.median([row[key] for row in rows]) for key in ("centroid_hz", "low_pct", "t40_s"))
        pairs = {(a, b): likeness(waves[a], waves[b]) for a, b in combinations(range(len(waves)), 2)}
        figures = (t40, max(offsets), max(pairs[a, b] for a, b in pairs if b == a + 1), max(pairs.values()))
        print_row(f"`{style}`", round(centroid), round(low), *(f"{n:.2f}" for n in (*figures, np.median(times))))


def spectrogram_db(audio: np.ndarray, hz: np.ndarray) -> np.ndarray:
    """Power for each octave, with a long window for the bass and a short one above it."""
    hop, bass = 256, np.clip(np.log2(500 / hz), 0, 1)
    power = np.zeros((len(hz), len(audio) // hop))
    for size, weight in ((4096, bass), (1024, 1 - bass)):
        bins, _, frames = signal.stft(audio[:, 0], RATE, nperseg=size, noverlap=size - hop)
        rows = np.array([np.interp(hz, bins, frame) for frame in (np.abs(frames.T) ** 2)[: power.shape[1]]])
        power += (rows * size * weight * hz).T
    return 10 * np.log10(power / power.max() + 1e-12)


def draw(path: Path) -> None:
    from matplotlib.figure import Figure
    from PIL import Image

    sounds = {style: SoundFields(style=style) for style in STYLES}
    sounds |= {f'"{text}"': SoundFields(direction=text) for text in ("anvil", "timpani", "a crate dropped on concrete")}
    hz, frames = np.geomspace(25, 20_000, 240), round(3.6 * RATE)
    figure = Figure(figsize=(12, 8), layout="constrained")
    for axes, (title, fields) in zip(figure.subplots(4, 4, sharex=True, sharey=True).flat, sounds.items(), strict=True):
        audio = np.pad(finished(fields, layers_of(fields, 1)), ((0, frames), (0, 0)))[:frames]
        extent = (-fields.whoosh_s, frames / RATE - fields.whoosh_s, np.log2(hz[0]), np.log2(hz[-1]))
        axes.imshow(spectrogram_db(audio, hz), origin="lower", aspect="auto", cmap="magma", vmin=-70, extent=extent)
        axes.set_yticks(np.log2([50, 200, 1000, 5000]), ["50", "200", "1k", "5k"])
        axes.set_title(title, fontsize=10)
    figure.supxlabel("Seconds from the HIT")
    figure.supylabel("Hz")
    figure.savefig(path, dpi=100)
    Image.open(path).convert("RGB").quantize(64, dither=Image.Dither.NONE).save(path, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the synthesiser against recorded impacts.")
    parser.add_argument("--seeds", type=int, default=20, help="how many seeds, from 0; at least 2")
    parser.add_argument("--picture", type=Path, help="draw the spectrograms to this PNG instead")
    options = parser.parse_args()
    if options.picture:
        return draw(options.picture)
    script = SHARED / "checks" / "sound_stats.py"
    if not script.exists():
        sys.exit(f"The measures of real impacts are not here: {script.resolve()} is missing.")
    measure, real, seeds = runpy.run_path(str(script))["measure"], real_ranges(), range(max(options.seeds, 2))
    print_directions(seeds, measure, real)
    print_colossal(seeds, measure, real)
    print_styles(seeds, measure)


if __name__ == "__main__":
    main()
