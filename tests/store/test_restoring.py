"""Backups and moves, by the store's own functions."""

import errno
import json
import os
import shutil
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from homes import files_of

from faults import at_each_stage, before_each_write
from hitpoint.flows import create_reel, get_reel, list_reels
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.settings import load_settings
from hitpoint.schema.tools import TOOLS
from hitpoint.store import database, state
from hitpoint.store.audio import take_audio
from hitpoint.store.backups.making import back_up, check_backup
from hitpoint.store.backups.restoring import check_restore, restore
from hitpoint.store.packs.reading import open_pack
from hitpoint.store.packs.writing import writing_pack
from hitpoint.store.reels import records
from support import burst, save, sheet_of


@pytest.fixture
def enter(monkeypatch):
    def enter(home):
        monkeypatch.setenv("HITPOINT_HOME", str(home))
        return home

    return enter


def keep_reel(name, path):
    create_reel({"reel": name, "sheet": sheet_of({"at_seconds": 1, "audio_path": str(path)})})


def path_in(reel):
    return get_reel({"reel": reel}).sheet["cues"][0]["audio_path"]


def backed_up(path, **options):
    return back_up(check_backup({"path": str(path), **options}), [])


def restored(path):
    return restore(check_restore({"path": str(path)}))


@pytest.fixture
def backup(home, tmp_path):
    (home / "exports").mkdir(parents=True)
    keep_reel("One", save(home / "exports" / "Tür.wav", burst()))
    (home / "settings.toml").write_text("cache_gb = 7\n")
    return Path(backed_up(tmp_path / "backup.zip").path)


def repacked(path, change):
    """`change` gets the folder of its files, and what it says of itself."""
    with open_pack(path) as pack:
        for name in pack.names:
            pack.copy_to(name, path.parent / "files" / name)
    change(folder := path.parent / "files", pack.about)
    with writing_pack(other := path.with_name("other.zip"), pack.kind, pack.about) as new:
        for file in filter(Path.is_file, folder.rglob("*")):
            new.add_file(file.relative_to(folder).as_posix(), file)
    return other


def test_the_tools_are_the_user_s_alone():
    assert (TOOLS["back_up_home"].route, TOOLS["restore_home"].route) == (None, None)


def test_a_backup_holds_the_work_and_says_what_it_left(backup, home, tmp_path):
    for name in ("cache/a", "prefect/a", "service/user-token", "models/a", "exports/.hitpoint-partial-1/a", "a\\b"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).touch()
    take_audio().put(burst())
    (home / "link").symlink_to(tmp_path)
    made = backed_up(tmp_path / "b.zip")
    with open_pack(tmp_path / "b.zip") as pack:
        assert set(pack.names) == {"hitpoint.db", "settings.toml", "exports/Tür.wav", "service/times.json"}
    assert [Path(each.path).name for each in made.left_out] == ["a\\b", "link"]
    assert backed_up(tmp_path / "c.zip", exports=False).files == 2
    for path, cause in ((backup, "exists already"), (home / "b.zip", "outside the home")):
        with pytest.raises(HitpointError, match=cause):
            backed_up(path)


def test_what_is_written_or_removed_during_a_backup_does_not_spoil_it(backup, home, tmp_path, enter):
    def meddle(stage):
        if stage == "Packing" and (home / "settings.toml").exists():
            (home / "settings.toml").unlink()
            keep_reel("Late", home / "exports" / "Tür.wav")

    with at_each_stage(meddle):
        made = backed_up(tmp_path / "b.zip")
    assert (made.reels, [each.reason for each in made.left_out]) == (1, ["It was removed during the backup."])
    enter(tmp_path / "new")
    restored(made.path)
    assert [row.reel for row in list_reels().reels] == ["One"]


def test_a_home_with_other_work_is_refused_and_untouched(backup, home, tmp_path, enter):
    keep_reel("Two", home / "exports" / "Tür.wav")
    later = backed_up(tmp_path / "later.zip").path
    other = enter(tmp_path / "other")
    restored(backup)
    before = files_of(other), (other / "hitpoint.db").read_bytes()
    with pytest.raises(HitpointError, match=r"already_exists.*other work"):
        restored(later)
    assert (files_of(other), (other / "hitpoint.db").read_bytes()) == before


def test_work_that_is_stored_during_a_restore_stays(backup, tmp_path, enter, hit_file):
    other = enter(tmp_path / "other")
    meddle = at_each_stage(lambda stage: stage == "Restoring the records" and keep_reel("Mine", hit_file))
    with meddle, pytest.raises(HitpointError, match="other work"):
        restored(backup)
    assert [row.reel for row in list_reels().reels] == ["Mine"]
    assert not (other / "settings.toml").exists()


def test_its_own_home_gets_back_lost_files_and_damaged_takes_and_keeps_its_later_work(backup, home, tmp_path):
    digest = take_audio().put(burst())
    record = json.dumps({"mix": digest, "layers": {}})
    database.run("INSERT INTO takes (take_id, author, shared, words, record) VALUES ('t', 'user', 0, '', ?)", record)
    made = backed_up(tmp_path / "b.zip").path
    keep_reel("Later", home / "exports" / "Tür.wav")
    (home / "settings.toml").write_text("cache_gb = 1\n")
    whole = files_of(home)
    (home / "exports" / "Tür.wav").unlink()
    take_audio().path(digest).write_bytes(b"damaged")
    done = restored(made)
    assert (done.was_here, done.files, done.kept) == (True, 2, [str(home / "settings.toml")])
    assert (files_of(home), len(list_reels().reels)) == (whole, 2)


@pytest.mark.slow
def test_any_one_write_of_a_restore_may_fail(backup, home, tmp_path, enter):
    whole = files_of(home)
    for doomed in count():
        other, writes = enter(tmp_path / f"home {doomed}"), count()
        state.put("theme", "dark")

        def fail(name, writes=writes, doomed=doomed):
            if next(writes) == doomed:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        try:
            with before_each_write(other, fail):
                restored(backup)
        except HitpointError:
            assert not list_reels().reels
            restored(backup)
        assert (files_of(other), path_in("One")) == (whole, str(other / "exports" / "Tür.wav"))
        assert state.get("theme") == "dark"
        if next(writes) <= doomed:
            break
    assert doomed > 10


def test_a_backup_of_the_first_store_format_is_migrated(backup, tmp_path, enter):
    def as_format_1(folder, about):
        with closing(sqlite3.connect(folder / "old.db")) as db:
            db.executescript(";".join([*database.MIGRATIONS[0], "PRAGMA user_version = 1"]))
            db.execute("ATTACH ? AS new", (str(folder / "hitpoint.db"),))
            db.executescript(
                "".join(f"INSERT INTO {t} SELECT * FROM new.{t};" for t in ("reels", "reel_steps", "state"))
            )
        (folder / "old.db").replace(folder / "hitpoint.db")

    old = repacked(backup, as_format_1)
    other = enter(tmp_path / "other")
    restored(old)
    assert path_in("One") == str(other / "exports" / "Tür.wav")
    assert database.run("PRAGMA user_version") == [(len(database.MIGRATIONS),)]


def later_store(folder, about):
    with closing(sqlite3.connect(folder / "hitpoint.db")) as db:
        db.execute("PRAGMA user_version = 999")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (later_store, "store of format 999"),
        (lambda folder, about: about.update(format_version=2), "has format 2"),
        (lambda folder, about: about.clear(), "does not say"),
        (lambda folder, about: (folder / "hitpoint.db").write_text("x" * 999), "database that cannot be used"),
        (lambda folder, about: (folder / "hitpoint.db").unlink(), "lacks"),
        (lambda folder, about: (folder / "service" / "user-token").touch(), "which no backup has"),
        (lambda folder, about: (folder / "service" / "times.json").write_text("[]"), "holds no times"),
    ],
)
def test_a_wrong_backup_is_refused_before_anything_is_written(backup, tmp_path, enter, change, cause):
    wrong = repacked(backup, change)
    other = enter(tmp_path / "other")
    with pytest.raises(HitpointError, match=f"invalid_pack.*{cause}"):
        restored(wrong)
    assert (files_of(other), list_reels().reels) == ({}, [])


@pytest.mark.parametrize("name", ["plain", 'a "quoted" hôme (1) 100%', "back\\slash\u3000爆"])
def test_only_the_paths_that_went_with_the_home_follow_it(tmp_path, enter, name):
    home = enter(tmp_path / name)
    paths = {"With": home / "a.wav", "Left": home / "b.wav", "Beside": tmp_path / f"{name} 2" / "a.wav"}
    for reel, path in paths.items():
        path.parent.mkdir(exist_ok=True)
        keep_reel(reel, save(path, burst()))
    for place in (tmp_path / "second", tmp_path / "third" / "home"):
        place.parent.mkdir(exist_ok=True)
        home = enter(home.rename(place))
        if not paths["Left"].exists():
            paths["Left"].parent.mkdir()
            (home / "b.wav").rename(paths["Left"])
        assert {reel: Path(path_in(reel)) for reel in paths} == paths | {"With": home / "a.wav"}


@pytest.mark.parametrize("way", ["move", "copy", "restore", "restore without", "leave"])
def test_an_absolute_exports_setting_goes_with_the_home(backup, home, tmp_path, enter, way):
    (home / "exports").rename(home / "Für den Mix")
    (home / "settings.toml").write_text(f"exports = '{home / 'Für den Mix'}'", "utf-8")
    assert load_settings().exports == home / "Für den Mix"
    saved = backed_up(tmp_path / "later.zip", exports=way == "restore").path
    new = enter(tmp_path / "new")
    if way.startswith("restore"):
        restored(saved)
    else:
        (shutil.copytree if way == "copy" else shutil.move)(home, new)
    if way == "leave":
        home.mkdir()
        shutil.move(new / "Für den Mix", home)
    assert load_settings().exports == (home if way == "leave" else new) / "Für den Mix"
    assert load_settings({"exports": str(home / "Für den Mix")}).exports == home / "Für den Mix"
    (new / "settings.toml").write_text(f"exports = '{home / 'Other'}'")
    assert load_settings().exports == home / "Other"


def test_a_home_that_was_reached_through_a_link_follows_a_move(tmp_path, enter):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    enter(tmp_path / "link")
    for name in ("real", "link"):
        keep_reel(name, save(tmp_path / name / "a.wav", burst()))
    enter(tmp_path / "real")
    assert path_in("link") == str(tmp_path / "link" / "a.wav")
    home = enter((tmp_path / "real").rename(tmp_path / "moved"))
    assert path_in("real") == path_in("link") == str(home / "a.wav")


def test_a_home_from_windows_finds_its_files(backup, home, tmp_path, enter):
    old = r"C:\Users\Ed\hitpoint"
    state.put("home", json.dumps({"format_version": 1, "present": [old], "former": []}))
    state.put("kept", json.dumps([rf"{old}\exports\Tür.wav", r"D:\Sounds\a.wav"]))
    moved = enter(home.rename(tmp_path / "moved"))
    assert json.loads(state.get("kept")) == [str(moved / "exports" / "Tür.wav"), r"D:\Sounds\a.wav"]


def test_only_a_moved_home_goes_on_watching(backup, home, tmp_path, enter):
    def is_watching(place):
        enter(place)
        return not records.find("watch", "watch-1")["ended"]

    records.put(None, "watch", "watch-1", {"ended": False})
    made = backed_up(tmp_path / "b.zip").path
    assert not is_watching(shutil.copytree(home, tmp_path / "copy"))
    assert is_watching(home.rename(tmp_path / "moved"))
    enter(tmp_path / "restored")
    restored(made)
    assert not is_watching(tmp_path / "restored")
