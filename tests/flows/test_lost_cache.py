"""Every flow ends as it would have, and stores nothing twice, whenever its cache is lost."""

import os
import shutil
import sqlite3
from contextlib import closing
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest

from faults import at_each_stage
from hitpoint.flows import start_watch
from hitpoint.picture.known_movies import key_of
from hitpoint.reels.turnovers.arrivals import Arrivals
from hitpoint.schema.home import Home
from hitpoint.schema.tools import TOOLS
from hitpoint.store import watches
from movies import shot, write_movie
from support import burst, read, save, sheet_of

pytestmark = pytest.mark.slow
RENAME = "A file takes its name"
REEL = {"reel": "R"}
KNOCK = {"direction": "a wooden knock", "length_s": 1}
ELSEWHERE = {"find_samples"}
"""It needs the `ai` extra, and keeps nothing in the cache."""
REQUESTS = {
    "generate_impact": lambda it: KNOCK | {"seed": 1, "sample_rate": 44100},
    "adjust_take": lambda it: {"take_id": it.take_id, "moves": ["bigger"]},
    "export_take": lambda it: {"take_id": it.take_id, "sample_rate": 44100},
    "reconstruct_from_audio": lambda it: {"audio_path": it.hit, "seed": 1, "length_s": 1, "sample_rate": 44100},
    "render_cue_sheet": lambda it: REEL,
    "render_show": lambda it: {"reels": [REEL]},
    "conform_cue_sheet": lambda it: REEL | {"new_cut": it.new},
    "conform_show": lambda it: {"reels": [REEL | {"new_cut": it.new}]},
    "add_samples": lambda it: {"path": it.samples},
    "rescan_samples": lambda it: {},
    "analyse_music": lambda it: {"path": it.music},
    "read_session": lambda it: REEL | {"session": it.session},
    "spot_picture": lambda it: {"path": it.new},
    "start_reel": lambda it: {"reel": "New", "path": it.new},
    "set_picture": lambda it: REEL | {"path": it.new},
    "suggest_cues": lambda it: REEL | {"points": "cuts"},
    "verify_cache": lambda it: {},
    "render_preview": lambda it: REEL,
    "render_and_measure": lambda it: REEL | {"spectrogram": True},
    "compare_to_reference": lambda it: REEL | {"audio_path": it.hit},
    "verify_outcome": lambda it: REEL | {"clauses": ["every onset ok", "no cue above -3 LUFS"]},
    "match_levels": lambda it: REEL | {"target_lufs": -30},
    "propose_variations": lambda it: (
        REEL | {"cue": "A", "variations": [{"label": str(at), "patch": {"pan": at}} for at in (-1, 1)]}
    ),
    "make_proxy": lambda it: {"picture_key": it.picture_key()},
    "make_cue_sounds": lambda it: REEL | {"cues": ["A"]},
    "pack": lambda it: {"sheet": sheet_of({"at_seconds": 1, "id": "Packed", **KNOCK})},
    "unpack": lambda it: {"path": shutil.copy(it.pack, Home.current().root), "as_name": "Unpacked"},
    "back_up_home": lambda it: {"path": str(Home.current().root.with_suffix(".zip"))},
    "restore_home": lambda it: {"path": it.backup},
    "run_turnover": lambda it: it.turnover(),
}


class Project:
    def __init__(self, flows, folder):
        self.home = folder / "home"
        self.samples = str(folder / "samples")
        (folder / "samples").mkdir()
        self.hit = save(folder / "samples" / "hit.wav", burst())
        self.music = save(folder / "music.wav", burst(seconds=6))
        shots = [shot(seed, 24) for seed in (1, 2, 3)]
        old, self.new = (
            str(write_movie(folder / name, np.concatenate(pictures), timecode="01:00:00:00"))
            for name, pictures in (("old.mov", shots), ("new.mov", shots[1:]))
        )
        self.take_id = flows.generate_impact(KNOCK | {"variations": 1}).variations[0].take_id
        cues = [{"id": "A", "at_seconds": 1.5, "audio_path": self.hit}, {"id": "B", "at_seconds": 2.2, **KNOCK}]
        flows.create_reel(REEL | {"sheet": sheet_of(*cues, timeline={"duration_seconds": 3}, markers=["reaper"])})
        flows.set_picture(REEL | {"path": old})
        self.session = flows.render_cue_sheet(REEL, folder / "first").files.reaper
        self.pack = flows.pack(REEL, folder / "reel.zip").path
        self.backup = str(folder / "backup.zip")
        flows.back_up_home({"path": self.backup})
        shutil.rmtree(self.home / "cache")
        shutil.rmtree(self.home / "exports")

    def turnover(self):
        home = Home.current().root
        (inbox := home.with_suffix(".in")).mkdir()
        started = start_watch({"folder": str(inbox), "reels": ["R"], "settle_s": 5}, home / "exports" / "Turnovers")
        watch = watches.get(started.watch_id)
        shutil.copy(self.new, inbox)
        arrivals = Arrivals(watch)
        for seconds in range(0, 1000, 100):
            arrivals.look(watch, seconds)
        (waiting,) = watches.turnovers(watch.watch_id)
        return {"turnover_id": waiting.turnover_id, "reels": [REEL]}

    def picture_key(self):
        return key_of(Path(self.new))


@pytest.fixture(scope="module")
def made():
    return []


@pytest.fixture
def project(made, flows, tmp_path_factory, monkeypatch):
    if not made:
        folder = tmp_path_factory.mktemp("project")
        monkeypatch.setenv("HITPOINT_HOME", str(folder / "home"))
        made.append(Project(flows, folder))
    return made[0]


def wipe(cache):
    shutil.rmtree(cache, ignore_errors=True)


def damage(cache):
    for path in cache.rglob("*"):
        if path.is_file() and not path.name.startswith(".partial-") and not path.name.endswith("-shm"):
            with path.open("r+b") as file:
                file.seek(path.stat().st_size // 2)
                file.write(b"\x3e" * 64)


def left_in(home):
    with closing(sqlite3.connect(home / "hitpoint.db")) as db:
        counts = [db.execute(f"SELECT count(*) FROM {table}").fetchone() for table in ("takes", "reel_records")]
        steps = db.execute("SELECT version, label FROM reel_steps").fetchall()
    sounds = sorted(read(path).tobytes() for path in home.glob("exports/**/*.wav"))
    return counts, steps, len(list(home.glob("exports/*"))), [hash(sound) for sound in sounds]


@pytest.mark.parametrize("tool", REQUESTS)
def test_a_flow_outlasts_its_cache(tool, project, tmp_path, monkeypatch):
    def run(name, harm=None, at=None):
        """Harms the cache once: at a stage, or as a file is about to take its name there."""
        home = shutil.copytree(project.home, tmp_path / name)
        monkeypatch.setenv("HITPOINT_HOME", str(home))
        (home / "exports").mkdir()
        request = REQUESTS[tool](project)
        moments = {}

        def reach(moment):
            is_first = moment not in moments
            moments[moment] = None
            if is_first and moment == at:
                harm(home / "cache")

        def replace(source, target, real=os.replace):
            if Path(target).is_relative_to(home / "cache"):
                reach(RENAME)
            real(source, target)

        with at_each_stage(reach), monkeypatch.context() as patch:
            patch.setattr(os, "replace", replace)
            TOOLS[tool].load_handler()(request)
        assert at in (None, *moments)
        return list(moments), left_in(home)

    moments, expected = run("clean")
    stages = [moment for moment in moments if moment != RENAME]
    trials = [(RENAME, wipe)] if RENAME in moments else []
    trials += zip(stages[-2 :: -max(1, len(stages) // 3)][:3] or stages, cycle([wipe, damage]), strict=False)
    trials += [("Writing files", harm) for harm in (wipe, damage) if "Writing files" in stages]
    for number, (moment, harm) in enumerate(dict.fromkeys(trials)):
        assert run(str(number), harm, moment)[1] == expected, (moment, harm)


def test_every_job_is_tried():
    assert {name for name, tool in TOOLS.items() if tool.is_job} == {*REQUESTS, *ELSEWHERE}
