import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

import aaf2
import opentimelineio as otio
import pytest

from hitpoint.reels.rendering import plan_cue_sheet
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.settings import load_settings
from support import burst, save, sheet_of

slow = pytest.mark.slow
STATUSES = ("added", "moved", "changed", "removed", "unchanged", "skipped")


@pytest.fixture
def cue(tmp_path):
    files = [save(tmp_path / f"hit{seed}.wav", burst(seed=seed)) for seed in range(3)]

    def cue(cue_id, frame, sound=0, **keys):
        return {"id": cue_id, "at_frame": frame, "audio_path": files[sound], **keys}

    return cue


def fates(result):
    return {status: ids for status in STATUSES if (ids := getattr(result.changes, status))}


def written(result):
    return [cue.id for cue in result.cues if cue.clip]


def tracks(result):
    return {cue.id: cue.track for cue in result.cues}


def codes(result):
    return [warning.code for warning in result.warnings]


class Page(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags, self.rows, self.text = [], [], ""
        self.feed(Path(result.files.change_list).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.rows += [[]] * (tag == "tr")

    def handle_data(self, data):
        self.text += data
        if self.tags[-1:] == ["td"] and data.strip():
            self.rows[-1] = [*self.rows[-1], data]


def refusal(sheet):
    with pytest.raises(HitpointError) as caught:
        plan_cue_sheet(sheet)
    return caught.value


def test_only_the_clips_that_differ_are_delivered_and_listed(render, cue, tmp_path):
    same = cue("A", 12)
    first = render(sheet_of(same, cue("B", 36), cue("C", 60), cue("D", 84), cue("E", 108)), tmp_path / "1")
    cues = same, cue("B", 39), cue("C", 60, 1), cue("E", 108, enabled=False), cue("F", 120, name="<b>&amp;")
    markers = ["edl", "reaper", "resolve_markers"]
    result = render(sheet_of(*cues, since=first.folder, markers=markers), tmp_path / "2")

    assert fates(result) == {
        "added": ["F"],
        "moved": ["B"],
        "changed": ["C"],
        "removed": ["D", "E"],
        "unchanged": ["A"],
    }
    assert [path.name[0] for path in sorted((tmp_path / "2" / "Clips").glob("*.wav"))] == ["B", "C", "F"]
    timeline = otio.adapters.read_from_file(result.files.otio)
    assert [clip.name[0] for clip in timeline.find_clips()] == ["B", "C", "F"]
    assert [marker.name[0] for marker in timeline.tracks.markers] == ["B", "C", "F"]
    assert Path(result.files.reaper).read_text().count("<ITEM") == 3
    assert Path(result.files.resolve_markers).read_text().count("|M:") == 4
    track = first.cues[0].track
    assert [row for row in Page(result).rows if row] == [
        [track, "D 01000309 hit0", "01:00:03:12", "no longer in the sheet"],
        [track, "E 01000409 hit0", "01:00:04:12", "switched off"],
        [track, "B 01000109 hit0", "01:00:01:12", "01:00:01:15", "3 frames later"],
        [track, "C 01000209 hit0", "C 01000209 hit1", "01:00:02:09", "new sound"],
        [track, "F 01000421 _b_&amp;", "01:00:04:21", "01:00:05:00"],
    ]


@slow
def test_with_nothing_changed_the_timelines_are_empty(render, cue, tmp_path):
    sheet = sheet_of(cue("A", 60), markers=["aaf", "edl", "reaper"], name="<script>x", output={"two_pop": True})
    render(sheet, tmp_path / "1")
    result = render(sheet | {"changes": True}, tmp_path / "2")
    assert fates(result) == {"unchanged": ["A"]}
    assert not list((tmp_path / "2").glob("Clips/*"))
    assert not list(otio.adapters.read_from_file(result.files.otio).find_clips())
    assert "<ITEM" not in Path(result.files.reaper).read_text()
    with aaf2.open(result.files.aaf) as file:
        assert not list(file.content.essencedata)
    page = Page(result)
    assert "script" not in page.tags
    assert "Changes to <script>x" in page.text
    assert "No cue has changed." in page.text


@slow
@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"output": {"format": "FLAC"}}, "The file format was WAV, and is now FLAC."),
        ({"output": {"bit_depth": "32f"}}, "bit depth was 24"),
        ({"output": {"dither": True}}, "dither was off"),
        ({"output": {"channels": "5.1"}}, "layout was stereo"),
        ({"output": {"handles_frames": 2}}, "handles"),
        ({"timeline": {"sample_rate": 96000}}, "sample rate was 48000"),
        ({"timeline": {"fps": "25"}}, "frame rate was 24"),
        ({"stems": "full_length"}, "stems was clips"),
        ({"stems": "none"}, "has no clips"),
        ({"markers": ["wav_cues"]}, "cue point"),
        ({"defaults": {"group": "Doors"}}, "new track"),
        ({"defaults": {"gain_db": -1}}, "new gain or length"),
    ],
)
def test_a_setting_that_alters_a_clip_sends_it_again(render, cue, keys, said):
    first = render(sheet_of(cue("A", 24)))
    result = render(sheet_of(cue("A", 24), since=first.folder, **keys))
    assert fates(result) == {"changed": ["A"]}
    assert written(result) == ["A"] * (keys.get("stems") != "none")
    assert said in Page(result).text


@slow
def test_a_clip_goes_by_its_stamp_and_its_name_and_not_by_the_sheets(render, cue):
    def cues(name):
        fixed = cue("A", None, at_timecode="01:00:02:00")
        return fixed, cue("B", 96), fixed | {"id": "C", "name": name, "gain_db": -20}

    first = render(sheet_of(*cues("Door")))
    later = sheet_of(*cues("Gate"), timeline={"start_timecode": "00:59:59:00"}, name="Reel v2")
    result = render(later | {"since": first.folder})
    assert fates(result) == {"unchanged": ["A"], "moved": ["B"], "changed": ["C"]}
    assert "24 frames earlier" in Page(result).text
    assert Path(render(later).cues[0].clip.path).read_bytes() == Path(first.cues[0].clip.path).read_bytes()


@slow
def test_full_length_stems_change_with_the_tracks_length(render, cue):
    render(sheet_of(cue("A", 24), cue("B", 48), stems="full_length"))
    sheet = sheet_of(cue("A", 24), cue("B", 50), stems="full_length", changes=True)
    assert written(render(sheet)) == ["B"]
    sheet["timeline"]["duration_seconds"] = 7
    assert fates(render(sheet)) == {"changed": ["A", "B"]}


@slow
def test_a_cue_that_fails_is_not_removed_and_its_clip_stands(render, cue, tmp_path):
    sheet = sheet_of(cue("A", 24), cue("B", 48, 1), on_cue_error="skip")
    render(sheet)
    away = (tmp_path / "hit1.wav").rename(tmp_path / "away.wav")
    result = render(sheet | {"changes": True})
    assert fates(result) == {"unchanged": ["A"], "skipped": ["B"]}
    assert "keep the earlier clip" in Page(result).text
    away.rename(tmp_path / "hit1.wav")
    assert fates(render(sheet | {"since": result.folder})) == {"unchanged": ["A", "B"]}


@slow
def test_the_gain_is_kept_until_the_ceiling_forbids_it(render, cue):
    quiet = cue("A", 24)
    first = render(sheet_of(quiet, cue("B", 72, gain_db=12)))
    assert first.track.gain_db < -2
    kept = render(sheet_of(quiet, since=first.folder))
    assert (kept.track.gain_db, kept.changes.gain_kept, written(kept)) == (first.track.gain_db, True, [])
    hotter = render(sheet_of(quiet, cue("B", 72, gain_db=12), cue("C", 72, gain_db=12), since=kept.folder))
    assert fates(hotter) == {"changed": ["A"], "added": ["B", "C"]}
    assert "gain_not_kept" in codes(hotter)
    assert "could not be kept" in Page(hotter).text


@slow
def test_a_known_sheet_keeps_its_tracks_but_not_its_gain(render, cue):
    others = cue("B", 26, 1), cue("C", 96, 2)
    first = render(sheet_of(cue("A", 24, gain_db=12), *others))
    again = render(sheet_of(*others))
    assert tracks(again)["B"] == tracks(first)["B"] != tracks(first)["C"]
    assert (again.track.gain_db, again.changes) == (0, None)
    unrelated = sheet_of(cue("B", 26, 2), cue("C", 96, 0))
    assert refusal(unrelated | {"changes": True}).field == "/changes"
    assert tracks(render(unrelated))["B"] == tracks(first)["C"]
    assert plan_cue_sheet(sheet_of(*others, changes=True)).since == again.folder


@slow
def test_cues_with_no_id_keep_their_tracks_when_their_numbers_shift(render, cue):
    cues = cue(None, 48), cue(None, 50, 1)
    first = render(sheet_of(*cues))
    result = render(sheet_of(cue(None, 12, 2), *cues, since=first.folder))
    assert fates(result) == {"changed": ["C001", "C002"], "added": ["C003"]}
    assert [cue.track for cue in result.cues[1:]] == [cue.track for cue in first.cues]
    assert "cues_renumbered" in codes(result)


@slow
def test_a_folder_of_several_deliveries_is_read_in_another_home(render, cue, tmp_path, monkeypatch):
    render(sheet_of(cue("A", 24), cue("B", 48)), tmp_path / "sent")
    sheet = sheet_of(cue("A", 24), cue("B", 50))
    render(sheet | {"since": str(tmp_path / "sent")}, tmp_path / "sent")
    render(sheet_of(cue("X", 24, 1), name="Other"), tmp_path / "sent")
    assert "since_not_last" in codes(plan_cue_sheet(sheet | {"since": str(tmp_path / "sent" / "result.json")}))
    shutil.move(tmp_path / "sent", tmp_path / "moved")
    monkeypatch.setenv("HITPOINT_HOME", str(tmp_path / "other home"))
    (tmp_path / "sheet.json").write_text(json.dumps(sheet | {"since": "moved"}))
    assert fates(render(tmp_path / "sheet.json")) == {"unchanged": ["A", "B"]}


def test_a_folder_that_is_no_delivery_of_the_sheet_is_refused(render, cue, tmp_path):
    sheet = sheet_of(cue("A", 24))
    manifest = Path(render(sheet, tmp_path / "1").manifest)
    good = json.loads(manifest.read_text())
    sheet["since"] = str(tmp_path / "1")
    assert refusal(sheet | {"since": str(tmp_path / "none")}).code == "not_found"
    assert "no delivery" in refusal(sheet | {"since": str(tmp_path)}).message
    assert "other cues" in refusal(sheet | {"name": "Other", "cues": [cue("Z", 24, 1)]}).message
    for text, said in [
        (json.dumps(good)[:500], "damaged"),
        ("[]", "damaged"),
        (json.dumps(good | {"ledger": good["ledger"] | {"clips": [{}]}}), "damaged"),
        (json.dumps(good | {"ledger": good["ledger"] | {"gain_db": float("nan")}}), "damaged"),
        (json.dumps(good | {"format_version": 2}), "later Hitpoint"),
        (json.dumps(good | {"type": "export"}), "no delivery"),
    ]:
        manifest.write_text(text)
        error = refusal(sheet)
        assert (error.field, said in error.message) == ("/since", True)


@slow
def test_an_agent_names_only_what_it_may_see_in_the_exports_folder(render, tmp_path):
    sheet = sheet_of({"id": "A", "at_frame": 24, "direction": "wood knock"})
    inside, outside = render(sheet).folder, render(sheet, tmp_path / "outside").folder
    settings = load_settings()
    (settings.exports / "link").symlink_to(outside)
    with acting_as(Caller("agent", given_settings=settings)):
        assert plan_cue_sheet(sheet | {"since": Path(inside).name}).since == inside
        for since in (outside, "link", "../../outside", str(tmp_path / "none")):
            assert "inside the exports folder" in refusal(sheet | {"since": since}).message
    with acting_as(Caller("agent", sees_takes=False, given_settings=settings)):
        assert refusal(sheet | {"since": inside}).code == "takes_not_shared"


@slow
def test_a_reel_follows_its_last_delivery_and_stores_no_since(flows, cue):
    cues = [cue(f"C{n}", 12 + 4 * n, gain_db=-20) for n in range(30)]
    flows.create_reel({"reel": "R", "sheet": sheet_of(*cues, since="/gone")})
    assert refusal({"reel": "R", "changes": True}).code == "not_found"
    shutil.rmtree(flows.render_cue_sheet({"reel": "R"}).folder)
    with pytest.raises(HitpointError, match="cannot set `since`"):
        flows.apply_ops({"reel": "R", "ops": [{"type": "sheet.set", "patch": {"since": "/gone"}}]})
    flows.apply_ops({"reel": "R", "ops": [{"type": "cue.move", "cue": "C29", "by_frames": 1}]})
    result = flows.render_cue_sheet({"reel": "R", "changes": True}).abridged()
    assert fates(result) == {"moved": ["C29"], "unchanged": [f"C{n}" for n in range(29)]}


@slow
def test_a_long_list_puts_neighbours_that_move_together_in_one_row(render, cue):
    def sheet(later):
        cues = [cue(f"C{n}", 12 + 20 * n + later * (n > 4)) for n in range(40)]
        return sheet_of(*cues, timeline={"duration_seconds": 40, "fps": "29.97df"})

    render(sheet(0))
    (row,) = filter(None, Page(render(sheet(13) | {"changes": True})).rows)
    assert row[1].startswith("The 35 clips from C5 ")
    assert row[2:] == ["01:00:03;22 to 01:00:26;12", "01:00:04;05 to 01:00:26;25", "13 frames later"]


@slow
@pytest.mark.parametrize("key", ["since", "changes"])
def test_a_show_delivers_each_reels_changes_and_a_new_reel_whole(flows, cue, tmp_path, key):
    def show(**reels):
        for name, cues in reels.items():
            (tmp_path / f"{name}.json").write_text(json.dumps(sheet_of(*cues, name=name)))
        return {"reels": [str(tmp_path / f"{name}.json") for name in reels]}

    flows.render_show(show(one=[cue("A", 24), cue("B", 48)], two=[cue("C", 24)]), tmp_path / "1")
    shutil.move(tmp_path / "1", tmp_path / "moved")
    later = show(three=[cue("D", 24)], one=[cue("A", 24), cue("B", 49)])
    result = flows.render_show(later | {key: str(tmp_path / "moved") if key == "since" else True})
    three, one = (reel.result for reel in result.reels)
    assert fates(one) == {"unchanged": ["A"], "moved": ["B"]}
    assert (written(three), codes(three)) == (["D"], ["no_earlier_delivery"])
    assert result.removed_reels == ["two"] * (key == "since")
    with pytest.raises(HitpointError, match="no delivery of a show"):
        flows.plan_show(later | {"since": one.folder})


@slow
def test_the_change_list_names_the_cues_whose_place_is_a_guess(render, cue, tmp_path):
    first = render(sheet_of(cue("A", 12), cue("B", 36)), tmp_path / "1")
    was = {"cut": "0" * 16, "frame": 86_436, "left_at": 86_440, "review": True, "reason": "The shot plays twice."}
    result = render(sheet_of(cue("A", 16), cue("B", 40, was=was), since=first.folder), tmp_path / "2")
    assert "is a guess: B." in Page(result).text
