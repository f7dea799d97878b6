import getpass
import unicodedata
from pathlib import Path

import pytest

from hitpoint.clients.cli import build_parser
from hitpoint.schema.caller import Caller
from hitpoint.schema.home import Home
from hitpoint.schema.neural import model_folder
from hitpoint.schema.paths import user_path
from hitpoint.schema.settings import load_settings
from hitpoint.schema.sheet_file import anchor_paths
from hitpoint.store.outputs.folder import choose_folder
from support import ROOT


@pytest.fixture(autouse=True)
def own(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "own"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "own"


@pytest.mark.parametrize("name", ["~$list.xlsx", "~old", "~old/hit.wav", "~root", "~\0/x", "./~/x", "a/~/b"])
def test_a_name_that_starts_with_a_tilde_is_a_name(name, tmp_path):
    assert user_path(name, tmp_path) == tmp_path / name


def test_another_account_s_folder_is_found_unless_a_folder_here_has_its_name(tmp_path):
    account = f"~{getpass.getuser()}"
    assert user_path(f"{account}/Sounds") == Path(account).expanduser() / "Sounds"
    (tmp_path / account).mkdir()
    assert user_path(f"{account}/Sounds", tmp_path) == tmp_path / account / "Sounds"


@pytest.mark.parametrize(("written", "meant"), [("~old", "~old"), ("~/new", "own/new")])
def test_every_kind_of_path_is_read_alike(written, meant, tmp_path, monkeypatch):
    sheet = {"cues": [{"audio_path": written}]}
    anchor_paths(sheet, tmp_path)
    args = build_parser().parse_args(["import", written, "--out", written])
    monkeypatch.setenv("HITPOINT_HOME", str(tmp_path))
    (tmp_path / "settings.toml").write_text(f"exports = '{written}'\nai_model = '{written}'")
    found = [Path(sheet["cues"][0]["audio_path"]), args.file, args.out, Caller().own_path(written, "asset_id")]
    found += [load_settings().exports, model_folder(load_settings().ai_model)]
    found.append(choose_folder("Reel", exports=tmp_path, destination=None, out=Path(written)))
    monkeypatch.setenv("HITPOINT_EXPORTS", written)
    found.append(load_settings().exports)
    monkeypatch.setenv("HITPOINT_HOME", written)
    found.append(Home.current().root)
    assert {path.absolute() for path in found} == {tmp_path / meant}


def test_one_function_reads_the_tilde():
    folders = [path.parent for path in ROOT.glob("*/__init__.py")]
    users = [path for folder in folders for path in folder.rglob("*.py") if b"expanduser" in path.read_bytes()]
    assert [path.name for path in users] == ["paths.py"]


@pytest.mark.parametrize("typed", ["NFC", "NFD"])
def test_an_accent_is_found_however_the_disk_and_the_sheet_spell_it(typed, tmp_path):
    (folder := tmp_path / unicodedata.normalize("NFC", "Été")).mkdir()
    (folder / unicodedata.normalize("NFD", "porte fermée.wav")).write_text("door")
    assert user_path(unicodedata.normalize(typed, "Été/porte fermée.wav"), tmp_path).read_text() == "door"
    new = unicodedata.normalize(typed, "livré")
    assert user_path(f"{unicodedata.normalize(typed, 'Été')}/{new}", tmp_path).parent.samefile(folder)
    assert user_path(new, tmp_path).name == new
