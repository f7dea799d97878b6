"""Tries every sound word on the styles of the kinds that are not hits: `python benchmarks/kind_words.py [STYLE...]`."""

import sys
from collections import Counter

from hitpoint.schema.errors import HitpointError
from hitpoint.schema.sound import SoundFields
from hitpoint.sounds.adjust import checks
from hitpoint.sounds.adjust.words import sound_words
from hitpoint.sounds.design import Design
from hitpoint.sounds.lengths import lengths_of
from hitpoint.sounds.sources import source_named
from hitpoint.sounds.styles import styles
from sounds import RATE, adjusted, subject_of

SEED, LONGEST_S = 1, 4


def try_words(style: str) -> dict[str, str]:
    """What became of each word: `done`, `missed`, `refused` with a reason, or `off sync`."""
    fields = SoundFields.model_validate({"style": style})
    if lengths_of(fields).whole_s > LONGEST_S:
        fields = SoundFields.model_validate({"style": style, "length_s": LONGEST_S})
    design = Design(fields, SEED, RATE, {})
    made = source_named("synth").make(design)
    parent = subject_of(made.sound, design.finish_for(made))
    outcomes = {}
    for name, word in sound_words().items():
        try:
            _, card = adjusted(made.sound, parent, parent.card, name)
        except HitpointError:
            outcomes[name] = "refused"
            continue
        is_done = checks.check_word(word, parent.card, card, "normal").ok
        outcomes[name] = "off sync" if checks.lost_sync(parent.card, card) else "done" if is_done else "missed"
    return outcomes


def main() -> int:
    totals = Counter[str]()
    for style in sys.argv[1:] or [name for name, style in styles().items() if style.kind != "hit"]:
        outcomes = try_words(style)
        totals.update(outcomes.values())
        failed = [f"{word} {outcome}" for word, outcome in outcomes.items() if outcome in ("missed", "off sync")]
        print(f"{style}: {', '.join(failed) or 'no miss'}", flush=True)
    print(dict(totals))
    return int(totals["off sync"] > 0)


if __name__ == "__main__":
    sys.exit(main())
