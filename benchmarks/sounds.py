"""Every style with 20 seeds, and every style with every sound word. It runs in this process, on a throwaway home."""

import os
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import combinations
from typing import Any

import numpy as np
from scipy import signal

from hitpoint.dsp.card import measure_card
from hitpoint.dsp.finish.chain import finish_sound
from hitpoint.dsp.onset import onset_offset_ms
from hitpoint.dsp.synth.kind import LayeredSound
from hitpoint.schema.adjust import Adjust
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.finish import FinishSettings, SoundCard
from hitpoint.schema.sound import SoundFields
from hitpoint.sounds.adjust import checks
from hitpoint.sounds.adjust.guard import guard, last_guard
from hitpoint.sounds.adjust.moves import Moves, Subject, plan_moves
from hitpoint.sounds.adjust.words import sound_words
from hitpoint.sounds.design import Design
from hitpoint.sounds.making import variation_seed
from hitpoint.sounds.sources import source_named
from hitpoint.sounds.styles import styles as all_styles

RATE, SEEDS, WORD_SEEDS = 48_000, range(1, 21), (1, 2, 3)
NEAR_COPY, LEAST_PASSING = 0.9, 0.95


def play(style: str, seed: int) -> tuple[LayeredSound, FinishSettings]:
    design = Design(SoundFields.model_validate({"style": style}), seed, RATE, {})
    made = source_named("synth").make(design)
    return made.sound, design.finish_for(made)


def card_of(sound: LayeredSound, settings: FinishSettings) -> SoundCard:
    finished = finish_sound(sound.layers, sound.hit_sample, RATE, settings)
    return measure_card(finished.audio, sound.hit_sample, RATE, finished.limiting, sound.kind)


def subject_of(sound: LayeredSound, settings: FinishSettings) -> Subject:
    return Subject(settings, frozenset(sound.layers), card_of(sound, settings))


def adjusted(sound: LayeredSound, parent: Subject, root: SoundCard, word: str) -> tuple[Moves, SoundCard]:
    planned = plan_moves(Adjust.model_validate({"take_id": "x", "moves": [word]}), parent)
    moves = guard(planned, root, trial := card_of(sound, planned.settings))
    card = card_of(sound, moves.settings) if moves.guards else trial
    milder = last_guard(planned, root, card)
    return (milder, card_of(sound, milder.settings)) if milder else (moves, card)


def sweep_seeds() -> bool:
    """A and B of every seed. Likeness is the size of the correlation of two whole waveforms."""
    offsets, peaks, likeness = [], [], {}
    for style in all_styles():
        waves = []
        for seed in (variation_seed(seed, letter) for seed in SEEDS for letter in ("A", "B")):
            sound, settings = play(style, seed)
            attack = np.sum([audio for name, audio in sound.layers.items() if name != "whoosh"], axis=0)
            offsets.append(onset_offset_ms(attack, RATE, sound.hit_sample))
            audio = finish_sound(sound.layers, sound.hit_sample, RATE, settings).audio
            peaks.append(20 * np.log10(abs(signal.resample(audio[: RATE * 2], 16 * RATE)).max()))
            waves.append(audio[: 3 * RATE].ravel() / np.linalg.norm(audio[: 3 * RATE]))
        likeness[style] = max(abs(float(one @ other)) for one, other in combinations(waves, 2))
    on_time = [offset for offset in offsets if offset is not None and abs(offset) <= 2]
    print(f"onsets ok: {len(on_time)} of {len(offsets)}; the furthest of them {max(map(abs, on_time)):.2f} ms")
    print(f"highest true peak: {max(peaks):.2f} dBTP")
    print("most alike two takes:", ", ".join(f"{style} {most:.2f}" for style, most in likeness.items()))
    return len(on_time) == len(offsets) and max(peaks) <= -1 and max(likeness.values()) < NEAR_COPY


def sweep_words(seed: int) -> bool:
    tally: Counter[str] = Counter()
    misses: dict[str, list[Any]] = defaultdict(list)
    for style in all_styles():
        sound, settings = play(style, seed)
        root = subject_of(sound, settings)
        for name, word in sound_words().items():
            try:
                _, after = adjusted(sound, root, root.card, name)
            except HitpointError as error:
                # A word that the guard takes back whole could move something, and counts as a miss.
                tally["missed" if "guard" in error.message else "idle"] += 1
                continue
            check = checks.check_word(word, root.card, after, "normal")
            tally["passed" if check.ok else "missed"] += 1
            if not check.ok:
                misses[name].append(f"{style}: {check.note}" if "-v" in sys.argv else style)
        if not five_bigger_are_safe(sound, root):
            tally["unsafe"] += 1
            misses["five times bigger"].append(style)
    share = tally["passed"] / (tally["passed"] + tally["missed"])
    print(f"seed {seed}: {share:.1%} pass; {dict(tally)}")
    for name, styles in misses.items():
        print(f"  {name} missed on", *styles, sep="\n    " if "-v" in sys.argv else " ")
    return share >= LEAST_PASSING and not tally["unsafe"]


def five_bigger_are_safe(sound: LayeredSound, root: Subject) -> bool:
    parent = root
    for _ in range(5):
        try:
            moves, after = adjusted(sound, parent, root.card, "bigger")
        except HitpointError:
            break
        parent = Subject(moves.settings, parent.layers, after)
    card = parent.card
    return checks.steps_up(card) and checks.mono_safe(card) and not checks.smeared(root.card, card, "normal")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["HITPOINT_HOME"]:
        sys.exit(not all([sweep_seeds(), *map(sweep_words, WORD_SEEDS)]))
