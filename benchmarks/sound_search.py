"""How well samples with meaningless names are found by their sound: the figures of docs/reference/samples.md.

It needs the `ai` extra, `hitpoint ai download --search`, and `data/sounds` in a folder `shared` beside the checkout.
"""

import csv
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from hitpoint.schema.neural import model_folder
from hitpoint.schema.settings import load_settings
from hitpoint.schema.sound_search import SoundMatches
from hitpoint.sounds.samples import by_sound, folders, scan, search

SOUNDS = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[2] / "shared" / "data" / "sounds"
WORDS = {
    "metal": "metal being hit",
    "wood": "knocking on wood",
    "glass": "glass",
    "stone": "rocks and stones",
    "punch": "someone being punched",
    "drum": "a drum",
    "explosion": "an explosion",
    "gunshot": "gunfire",
    "door": "a door shutting",
    "whoosh": "a swoosh",
}
FIRST = 5


def label(row: dict[str, str]) -> str:
    return {"hit": row["material"], "break": row["material"], "swing": "whoosh"}.get(row["kind"], row["kind"])


def find(**request: object) -> SoundMatches:
    order = by_sound.check_search(request)
    return by_sound.rank_samples(order, by_sound.analyse_samples(order))


def main(scratch: Path) -> None:
    os.environ["HITPOINT_SEARCH_MODEL"] = str(model_folder(load_settings().search_model))
    os.environ["HITPOINT_HOME"] = str(scratch / "home")
    with (SOUNDS / "SOURCES.tsv").open(encoding="utf-8") as table:
        rows = {str(number): row for number, row in enumerate(csv.DictReader(table, delimiter="\t"))}
    (library := scratch / "library").mkdir()
    for name, row in rows.items():
        (library / name).with_suffix(Path(row["file"]).suffix).write_bytes((SOUNDS / row["file"]).read_bytes())
    scan.measure_files(scan.survey_folder(folders.add(library)))
    row_of = {key: rows[path.stem] for key, path in search.paths(None).items()}
    started = time.process_time()
    analysed = find(sounds_like="a bell").analysed
    print(f"{analysed} files, {(time.process_time() - started) / analysed:.2f} s of CPU each.")
    print("Class      Files  By words, of the first 5  By a sample, the nearest from another source")
    for name, words in WORDS.items():
        members = [key for key, row in row_of.items() if label(row) == name]
        right = sum(row.sample_id in members for row in find(sounds_like=words, limit=FIRST).samples)
        alike = []
        for key in members:
            found = [row.sample_id for row in find(like=key, limit=100).samples]
            alike.append(next(other for other in found if row_of[other]["repo"] != row_of[key]["repo"]) in members)
        print(f"{name:10} {len(members):5}  {right:24}  {sum(alike)} ({np.mean(alike):.0%})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
