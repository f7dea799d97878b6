"""Asks a model that learned from recordings what our sounds are: the last table of docs/reference/sound.md.

    python benchmarks/recognition.py --python .venv-ai/bin/python [--no-whoosh] [--keep FOLDER] [CLASS ...]

It needs `checks/recognise.py` in a folder `shared` beside the checkout, and a Python that has the `ai` extra.
These wordings and seeds are for measuring only. Tune recipes with others.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import soundfile

from hitpoint.dsp.finish.chain import finish_sound
from hitpoint.schema.sound import SoundFields
from hitpoint.sounds.design import Design
from hitpoint.sounds.sources import source_named

JUDGE = Path(__file__).resolve().parents[1] / ".." / "shared" / "checks" / "recognise.py"
RATE = 48_000
FIRST_SEED = 7100
SEEDS = 2
DIRECTIONS = {
    "metal": """a steel plate is struck; metallic clank; iron bar hit hard; hammer on an anvil; heavy metal impact;
        a wrench hits a pipe; sheet metal bang; sword against a shield; small metal hit; a steel girder is hit""",
    "wood": """knocking on a wooden table; a plank is struck; wooden thud; hollow wood hit; oak impact;
        a mallet on a wooden board; heavy timber hit; dry wooden knock; a wooden box is hit; a bat hits a log""",
    "glass_break": """a pane of glass shatters; smashing a bottle; breaking glass; a mirror breaks; big window smash;
        a wine glass shatters on the floor; glass crash; a brick through a window; shattered glass; a jar breaks""",
    "stone": """rock impact; a boulder lands; stones hitting each other; a brick hits concrete; falling rocks;
        granite block struck; a stone wall crumbles; heavy stone hit; a rock dropped on stone; concrete smash""",
    "punch": """a hard punch; fist hits a face; punch in the stomach; heavy body blow; boxing jab;
        a kick to the chest; fight punch; an uppercut to the jaw; meaty punch; quick punch to the body""",
    "drum": """a big drum hit; taiko strike; one timpani hit; deep war drum; orchestral bass drum;
        floor tom hit; huge taiko drum; kick drum; a low tribal drum; heavy drum impact""",
    "explosion": """a big explosion; a bomb goes off; grenade blast; distant explosion; massive detonation;
        a car explodes; dynamite blast; fiery explosion; cannon blast; a small explosion""",
    "gunshot": """a single gunshot; pistol shot; a rifle fires; shotgun blast; sniper rifle shot;
        a revolver is fired; loud gun shot; handgun firing; a gunshot outdoors; hunting rifle""",
    "door": """a door slams; the front door closes; heavy wooden door slamming shut; someone shuts a door;
        a car door slams; metal door closing; bedroom door shut; a door bangs shut; old door slam; a door is closed""",
    "whoosh": """a whoosh; quick swish; a sword swings through the air; fast swoosh; deep whoosh;
        air whoosh pass-by; a light swish; heavy whoosh; a staff swing; whoosh transition""",
    "riser": """a riser; cinematic riser; 4 second riser; tension riser; rising build-up;
        uplifter; dark riser; noise riser; tonal riser; long trailer riser""",
    "braam": """a braam; cinematic braam; huge braam; trailer horn; low brass blast;
        dark braam; braam in D minor; distorted braam; epic braam horn; deep braam""",
}


def write_new_take(sound: SoundFields, seed: int, path: Path) -> None:
    design = Design(sound, seed, RATE, finish={})
    made = source_named(sound.source).make(design)
    finished = finish_sound(made.sound.layers, made.sound.hit_sample, RATE, design.finish_for(made))
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, finished.audio, RATE, "PCM_24")


def write_class(name: str, fields: dict[str, float], folder: Path) -> None:
    """No two sounds of a class share a seed."""
    directions = [direction.strip() for direction in DIRECTIONS[name].split(";")]
    for seed, direction in enumerate(directions * SEEDS, FIRST_SEED):
        sound = SoundFields.model_validate({"direction": direction} | fields)
        write_new_take(sound, seed, folder / name / f"{direction} {seed}.wav")


def main() -> None:
    parser = argparse.ArgumentParser(description="Have a model that learned from recordings name our sounds.")
    parser.add_argument("classes", nargs="*", help=f"some of {', '.join(DIRECTIONS)}; by default all")
    parser.add_argument("--python", default=sys.executable, help="a Python that has torch and transformers")
    parser.add_argument("--no-whoosh", action="store_true", help="make the hits with `whoosh_s: 0`")
    parser.add_argument("--keep", type=Path, help="write the sounds to this folder, and leave them there")
    options = parser.parse_args()
    if unknown := set(options.classes) - set(DIRECTIONS):
        parser.error(f"there is no class {', '.join(sorted(unknown))}")
    if not JUDGE.exists():
        return print(f"Skipped: the judge is not here. {JUDGE.resolve()} is missing.")
    if subprocess.run([options.python, "-c", "import torch, transformers"], capture_output=True).returncode:
        return print(f"Skipped: {options.python} lacks torch or transformers. Name another with --python.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        for name in options.classes or DIRECTIONS:
            write_class(name, {"whoosh_s": 0} if options.no_whoosh else {}, folder)
        sys.exit(subprocess.run([options.python, JUDGE, folder]).returncode)


if __name__ == "__main__":
    main()
