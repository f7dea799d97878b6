from pathlib import Path

import pytest

from hitpoint.schema.errors import HitpointError
from hitpoint.store.outputs import path_lengths
from hitpoint.store.outputs.folder import DeliveryFolder, choose_folder, open_delivery
from support import sheet_of


def units(path):
    return len(str(path).encode("utf-16-le")) // 2


def folder_of(size, parent):
    return parent / ("f" * (size - units(parent) - 3)) / "f"


@pytest.fixture
def staged(monkeypatch):
    """Every path that was in a hidden folder when its delivery was published."""
    seen, publish = [], DeliveryFolder.publish

    def noting(folder):
        folder.spool.finish()
        seen.extend(folder._staging.rglob("*"))
        publish(folder)

    monkeypatch.setattr(DeliveryFolder, "publish", noting)
    return seen


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("size", [150, 210])
def test_long_names_are_shortened_and_stay_apart(tmp_path, staged, size, exists):
    out = folder_of(size, tmp_path)
    (out if exists else out.parent).mkdir(parents=True)
    names = ["💥" * 39, *(f"C1 {'x' * 70}{middle}{'y' * 70} B" for middle in range(11))]
    with open_delivery(out) as folder:
        slots = [folder.claim(name, ".flac", inside="Stems", signed=True) for name in names]
        for name, slot in zip(names, slots, strict=True):
            slot.staged.write_text(name, "utf-8")
            slot.provenance.staged.touch()
    assert [slot.final.read_text("utf-8") for slot in slots] == names
    assert (slots[1].final.name[:4], slots[1].final.name[-8:]) == ("C1 x", "y B.flac")
    assert len(list(out.rglob("*.*"))) == 24
    assert max(map(units, [*staged, *out.rglob("*")])) == 259


def test_a_name_that_just_fits_is_kept_though_the_hidden_folder_is_longer(tmp_path, staged):
    out = folder_of(200, tmp_path)
    out.parent.mkdir()
    with open_delivery(out) as folder:
        assert folder.write_text("n" * 54, ".edl", "") == out / f"{'n' * 54}.edl"
    assert [units(path) for path in out.iterdir()] == [259]
    assert max(map(units, staged)) < 260


def test_only_windows_refuses_a_folder_that_leaves_no_room(tmp_path, monkeypatch):
    deep = folder_of(250, tmp_path)
    with open_delivery(choose_folder("", exports=tmp_path, destination=None, out=deep)) as folder:
        assert folder.write_text("report", ".json", "").name == "report.json"
    monkeypatch.setattr(path_lengths, "_ON_WINDOWS", True)
    for where in ({"out": deep, "destination": None}, {"out": None, "destination": str(deep.relative_to(tmp_path))}):
        with pytest.raises(HitpointError, match=r"invalid_destination.*250 characters"):
            choose_folder("", exports=tmp_path, **where)


@pytest.mark.slow
def test_a_show_with_long_names_fits_and_its_timelines_find_their_clips(flows, hit_file, tmp_path, staged, monkeypatch):
    exports = folder_of(150, tmp_path)
    exports.mkdir(parents=True)
    monkeypatch.setenv("HITPOINT_EXPORTS", str(exports))
    monkeypatch.setattr(path_lengths, "_ON_WINDOWS", True)
    cues = [{"at_seconds": at, "audio_path": hit_file, "name": "n" * 200} for at in (1, 2)]
    flows.create_reel({"reel": "r" * 80, "sheet": sheet_of(*cues, name="r" * 80, markers=["edl", "aaf"])})
    result = flows.render_show({"name": "s" * 80, "reels": [{"reel": "r" * 80}]}).reels[0].result
    assert max(map(units, [*staged, *exports.rglob("*")])) < 260
    for cue in result.cues:
        assert cue.placement_check == "ok"
        assert Path(cue.clip.provenance).is_file()
        assert Path(cue.clip.path).name in Path(result.files.edl).read_text("utf-8")
