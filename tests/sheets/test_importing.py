import pytest

from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.importing import Import
from hitpoint.schema.settings import load_settings
from hitpoint.sheets.importing import DEFAULT_STYLE, import_sheet

EDL = """TITLE: Teaser
FCM: NON-DROP FRAME

001  A001 V C 10:00:00:00 10:00:02:00 00:59:58:00 01:00:00:00
* FROM CLIP NAME: glass tower
002  A002 V C 11:00:00:00 11:00:04:00 01:00:00:00 01:00:04:00
* FROM CLIP NAME: street
* LOC: 01:00:01:14 RED     door slam
"""


@pytest.fixture
def load(tmp_path):
    def load(text, name="list.csv", **request):
        (tmp_path / name).write_text(text, "utf-8")
        return import_sheet(tmp_path / name, Import(**request))

    return load


def plan_of(imported):
    return check_sheet(imported.sheet, settings=load_settings().model_copy(update={"min_free_gb": 0}))[0]


def test_a_list_becomes_a_sheet_that_renders(load):
    imported = load("TC,Name,Sound,Gain\n01:00:02:00,Door,wooden door slam,-3 dB\n01:00:04:12,Title,,\n", fps=24)
    door = {"id": "door", "name": "Door", "at_timecode": "01:00:02:00", "direction": "wooden door slam", "gain_db": -3}
    title = {"id": "title", "name": "Title", "at_timecode": "01:00:04:12", "direction": "Title", "style": DEFAULT_STYLE}
    timeline = {"fps": "24", "start_timecode": "01:00:00:00", "end_timecode": "01:00:15:00", "tail": "extend"}
    output = {"handles_frames": 2, "trim_tails": True}
    assert imported.sheet == {"name": "list", "timeline": timeline, "output": output, "cues": [door, title]}
    assert [cue.target for cue in plan_of(imported).cues] == [96_000, 216_000]
    assert "01:00:00:00 is assumed" in imported.notes[0]
    assert "1 of 2 cues" in imported.notes[1]


def test_any_cue_field_may_be_a_column(load):
    imported = load(
        "Seconds;ID;Sound;Style;whoosh_s;Same as;Enabled;Reverb;Mood;audio_path;Reel\n"
        "1,5;010;;sub-minimal.dry-punch;0,25 s;;;0,1;dark;;A\n"
        "3;b;again;;;010;yes;;;;A\n"
        "4;c;;;;;no;;;../nowhere/1,5.wav;A\n"
    )
    first, second, third = imported.sheet["cues"]
    sound = {"style": "sub-minimal.dry-punch", "whoosh_s": 0.25, "finish": {"reverb": 0.1}}
    assert first == {"id": "010", "at_seconds": 1.5, "controls": {"mood": "Dark"}, **sound}
    assert second == {"id": "b", "name": "again", "at_seconds": 3, "same_as": "010", "enabled": True}
    assert third == {"id": "c", "at_seconds": 4, "enabled": False, "audio_path": "../nowhere/1,5.wav"}
    assert imported.notes == ["Columns that were not used: 'Reel'."]
    assert plan_of(imported).new_sounds == 1


def test_ids_survive_a_move_and_a_new_row(load):
    before = load("#,Seconds,Name\n1,1,Door\n2,2,Boom\n3,3,Boom\n").sheet["cues"]
    after = load("#,Seconds,Name\n1,0.5,New\n2,4,Door\n3,5,Boom\n4,6,Boom\n").sheet["cues"]
    assert [cue["id"] for cue in before] == [cue["id"] for cue in after[1:]] == ["door", "boom", "boom_2"]


@pytest.mark.parametrize(
    ("times", "fps", "start", "targets"),
    [
        (["10:07:00:00", "10:00:01:00"], "25", "10:00:00:00", [420 * 48000, 48000]),
        (["00:59:58:00", "01:00:01:00"], "24", "00:59:00:00", [58 * 48000, 61 * 48000]),
        (["00:00:01:00", "23:59:58:00"], "24", "23:59:00:00", [61 * 48000, 58 * 48000]),
        (["00;59;00;07"], "29.97df", "00:59:00;02", [8008]),
    ],
)
def test_the_assumed_start_is_near_the_first_cue(load, times, fps, start, targets):
    imported = load("\n".join(["TC", *times]), fps=fps)
    assert imported.sheet["timeline"]["start_timecode"] == start
    assert [cue.target for cue in plan_of(imported).cues] == targets


@pytest.mark.parametrize(
    ("text", "asked", "field", "words"),
    [
        ("TC\n01:00:02:00", {}, "/fps", "names none"),
        ("Frame\n12", {}, "/fps", "names none"),
        ("Frame rate: 25\nTC\n01:00:02:00", {"fps": 24}, "/fps", "at 25 fps, not 24"),
        ("TC,FPS\n01:00:02:00,24\n01:00:03:00,25", {}, "/path", "Row 3: 25 fps differs"),
        ("TC\n01:00:02:24", {"fps": 24}, "/path", "Row 2: 01:00:02:24 does not exist"),
        ("TC\n01;00;02;00", {"fps": 29.97}, "/path", "Row 2: 01:00:02;00 is drop-frame"),
        ("TC\n01:00:02:00", {"fps": 24, "start_timecode": "2:00:00:00"}, "/path", "Row 2: 01:00:02:00 is before"),
        ("TC\n01:00:02:00", {"fps": 24, "start_timecode": "soon"}, "/start_timecode", "'soon'"),
        ("Seconds\n1\n20000", {}, "/path", "Row 3: 20000.0 is over 3 hours"),
        ("Seconds,Gain\n1,loud\n2,0\nx,0", {}, "/path", "Row 2, gain_db: 'loud' is not a number. Row 4: 'x'"),
        ("Seconds,ID\n1,a\n2,a", {}, "/path", "Row 3: The id 'a' is also in row 2"),
        ("Seconds,Style\n1,\n2,nope", {}, "/path", "Row 3: There is no style"),
        ("Seconds,Same as\n1,nope", {}, "/path", "Row 2: No cue has the id"),
        ("Seconds,Name", {}, "/path", "no cue"),
        ("Seconds\n1", {"points": "cuts"}, "/points", "no cut points"),
    ],
)
def test_a_refusal_names_the_file_the_row_and_the_cause(load, tmp_path, text, asked, field, words):
    with pytest.raises(HitpointError) as caught:
        load(text, **asked)
    assert (caught.value.code, caught.value.field) == ("invalid_request", field)
    assert caught.value.message.startswith("list.csv: ")
    assert words in caught.value.message
    assert tmp_path.name not in str(caught.value.to_json())


def test_a_missing_file_and_a_folder(tmp_path):
    for path, code in ((tmp_path / "gone.csv", "not_found"), (tmp_path, "invalid_request")):
        with pytest.raises(HitpointError) as caught:
            import_sheet(path, Import())
        assert (caught.value.code, caught.value.message.partition(":")[0]) == (code, path.name)


def test_markers_and_cut_points_of_a_cut(load):
    markers = load(EDL, "cut.edl", fps=24)
    assert [(cue.cue.direction, cue.target) for cue in plan_of(markers).cues] == [("door slam", 86 * 2000)]
    cuts = load(EDL, "cut.edl", fps=24, points="cuts", style="sub-minimal.dry-punch")
    plan = plan_of(cuts)
    assert [(cue.name, cue.target) for cue in plan.cues] == [("glass tower", 0), ("street", 96_000)]
    assert {(cue.cue.direction, cue.cue.style) for cue in plan.cues} == {(None, "sub-minimal.dry-punch")}
    assert (plan.sheet.name, plan.length) == ("Teaser", 6 * 48000)


def test_long_lists_share_sounds_and_lose_no_cue(load):
    rows = [f"{n},{'glass smash' if n % 2 else f'Marker {n}'}" for n in range(501)]
    plan = plan_of(load("\n".join(["Seconds,Name", *rows[:300]])))
    assert (len(plan.cues), plan.new_sounds) == (300, 100)
    assert [cue.source.sound.direction == "glass smash" for cue in plan.cues] == [False, True] * 150
    imported = load("\n".join(["Seconds,Name", *rows]))
    assert len(imported.sheet["cues"]) == 501
    assert any("a render takes 500" in note for note in imported.notes)
