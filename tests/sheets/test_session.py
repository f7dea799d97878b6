"""What is carried from a saved session, what is listed, and what is refused."""

import shutil
from fractions import Fraction
from pathlib import Path

import pytest
import soundfile
from prefect.settings import temporary_settings

from hitpoint.reels.sessions import carry_into, order_reading, saved_session
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.cue_sheet import CueSheet
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.handover import Handover
from hitpoint.schema.settings import load_settings
from hitpoint.sheets.session.moving import Mover
from hitpoint.store import handovers
from hitpoint.timeline.sessions.reader import read_saved
from mixer import RATE, Aaf, Project, blocks, get, open_aaf, put
from support import burst, save, sheet_of

REAL_AAFS = Path(__file__).parents[3] / "shared/data/editorial/aaf"


@pytest.fixture(scope="module")
def sent(tmp_path_factory, prefect_api):
    from hitpoint import flows

    folder = tmp_path_factory.mktemp("sent")
    files = [save(folder / f"door{seed}.wav", burst(seed=seed)) for seed in (1, 2)]
    cues = [
        {"id": name, "at_timecode": f"01:00:0{at}:00", "audio_path": str(file)}
        for name, at, file in zip("AB", (1, 3), files, strict=True)
    ]
    sheet = sheet_of(*cues, markers=["reaper", "aaf"], output={"handles_frames": 2})
    api = {"api.url": prefect_api.url, "api.auth_string": prefect_api.login}
    with pytest.MonkeyPatch.context() as patch, temporary_settings(api):
        patch.setenv("HITPOINT_HOME", str(folder / "home"))
        return sheet, flows.render_cue_sheet(sheet, folder / "delivery")


@pytest.fixture
def project(sent):
    return Project(sent[1].files.reaper)


@pytest.fixture
def read(sent):
    def read(session, **request):
        path = session.save() if isinstance(session, Project) else session
        order = order_reading({"sheet": sent[0], "delivery": sent[1].folder, "session": str(path)} | request)
        return carry_into(order, saved_session(order))

    return read


def codes(result):
    return [(notice.cue, notice.code) for notice in result.not_carried]


def source(project, cue):
    return project.item(cue).find("SOURCE").find("FILE")


def test_what_was_delivered_reads_back_as_it_is(sent, read):
    for path in (sent[1].files.reaper, sent[1].files.aaf):
        result = read(path)
        assert (result.sheet, result.not_carried, result.warnings) == (sent[0], [], [])


def test_a_split_and_a_fade_in_the_handles_change_nothing(sent, read, project):
    put(project.item("B"), "FADEIN", 1, 0.01, 0, 1, 0, 0, 0)
    put(project.item("B"), "FADEOUT", 1, 0.01, 0, 1, 0, 0, 0)
    second = project.copy("A", RATE // 4)
    put(second, "SOFFS", 0.25)
    put(second, "LENGTH", get(second, "LENGTH") - 0.25)
    put(project.item("A"), "LENGTH", 0.25)
    assert read(project).sheet == sent[0]


@pytest.mark.parametrize("suffix", ["-01", ".dup1", ".dup1-03", "_01", " (2)", " copy"])
def test_a_renamed_copy_in_another_folder_is_known(read, project, suffix):
    file = source(project, "A")
    file[1] = f"D:\\Mix\\Audio Files\\{Path(file[1]).stem.upper().replace(' ', '_')}{suffix}.WAV"
    project.move("A", -2001)
    result = read(project)
    assert (result.cues[0].shift_samples, codes(result)) == (-2001, [])
    assert result.sheet["cues"][0].items() >= {"at_timecode": "01:00:00:23", "offset_ms": -0.020833}.items()


def test_a_consolidated_file_is_placed_by_its_stamp_and_never_without_one(sent, read, project):
    clip = sent[1].cues[0].clip
    data = Path(clip.path).read_bytes()
    stamp = data.index(b"bext") + 8 + 338
    audio = data.index(b"data", data.index(b"fmt ")) + 8
    kept = data[audio + 6 * 1000 : audio + 6 * 21000]
    head = data[12:stamp] + (clip.time_reference + 1000).to_bytes(8, "little") + data[stamp + 8 : audio - 4]
    body = b"WAVE" + head + len(kept).to_bytes(4, "little") + kept
    copy = Path(sent[1].folder) / f"{Path(clip.path).stem}-01.wav"
    copy.write_bytes(b"RIFF" + len(body).to_bytes(4, "little") + body)
    source(project, "A")[1] = copy.name
    project.move("A", 1000 + 7)
    put(project.item("A"), "LENGTH", 20000 / RATE)
    cue = read(project).cues[0]
    assert (cue.shift_samples, round(cue.clip.out_s * RATE)) == (7, 21000 - clip.hit_offset_samples)
    soundfile.write(copy, soundfile.read(copy)[0], RATE)
    assert (read(project).sheet, codes(read(project))) == (sent[0], [("A", "rewritten")])
    copy.unlink()
    assert codes(read(project)) == [("A", "renamed")]


def test_a_new_project_start_moves_nothing(sent, read, project):
    put(project.root, "PROJOFFS", 0, 0, 0)
    result = read(project)
    assert (result.sheet, [warning.code for warning in result.warnings]) == (sent[0], ["session_start"])
    put(project.root, "PROJOFFS", 3590, 0, 0)
    for cue in "AB":
        project.move(cue, 10 * RATE)
    assert (read(project).sheet, read(project).warnings) == (sent[0], [])


def test_a_solo_mutes_the_rest_and_the_active_take_counts(read, project):
    put(project.own_track("A"), "MUTESOLO", 0, 2, 0)
    item = project.item("A")
    item.extend([["TAKE", "SEL"], ["TAKEVOLPAN", "0", "0.1", "-1"], item.find("SOURCE")])
    assert [(cue.status, cue.gain_change_db) for cue in read(project).cues] == [("changed", -20), ("muted", 0)]


@pytest.mark.parametrize(
    ("where", "what", "code", "moves"),
    [
        ("item", "PLAYRATE 1.1 1 0 -1", "rate", False),
        ("item", "PLAYRATE 1 1 -2 -1", "pitch", True),
        ("item", "CHANMODE 3", "pan channels", False),
        ("item", "VOLPAN 1 0.3 1 -1", "pan", True),
        ("item", "VOLPAN 1 0 -1 -1", "polarity", True),
        ("item", "VOLPAN 8 0 1 -1", "gain_range", True),
        ("item", "FADEIN 1 0.01 0 1 0 0.4 0", "fade_shape", True),
        ("item", "POSITION 50", "outside_track", False),
        ("item", "<VOLENV;ACT 1 -1;PT 0 1 0;PT 1 0.5 0;>", "automation", True),
        ("track", "<VOLENV2;ACT 1 -1;PT 0 0.5 0;>", "automation", True),
        ("track", "<VOLENV2;ACT 0 -1;PT 0 0.5 0;>", None, True),
        ("track", '<FXCHAIN;BYPASS 0 0 0;<VST "VST: ReaEQ" reaeq.dll 0;AAAA;>;>', "plug_in", True),
        ("track", '<FXCHAIN;BYPASS 1 0 0;<VST "VST: ReaEQ" reaeq.dll 0;AAAA;>;>', None, True),
        ("track", "MAINSEND 0 0", "routing", True),
    ],
)
def test_what_a_cue_cannot_hold_is_listed(read, project, where, what, code, moves):
    project.own_track("A")
    project.move("A", 2000)
    block = getattr(project, where)("A")
    block.append(blocks(what)) if what.startswith("<") else put(block, *what.split())
    result = read(project)
    assert codes(result) == [("A", each) for each in (code or "").split()]
    cue = result.cues[0]
    assert (cue.status, cue.shift_samples, cue.gain_change_db) == ("review" if code else "changed", 2000 * moves, 0)


def test_a_loop_a_reversal_and_a_rendered_copy_are_not_guessed_at(sent, read, project):
    put(project.item("A"), "LOOP", 1)
    assert not codes(read(project))
    put(project.item("A"), "LENGTH", 1.5)
    item = project.item("B")
    item.remove(inner := item.find("SOURCE"))
    item.append(section := blocks("<SOURCE SECTION;MODE 2;>"))
    section.append(inner)
    assert codes(read(project)) == [("A", "looped"), ("B", "reversed")]
    item.remove(section)
    item.append(blocks('<SOURCE WAVE;FILE "01-glued.wav";>'))
    result = read(project)
    assert (result.sheet, codes(result)[1:]) == (sent[0], [("B", "ambiguous"), (None, "unknown_clips")])


def test_an_aaf_s_clips_are_known_by_reel_and_timecode(sent, read):
    path, file = open_aaf(sent[1].files.aaf)
    with file:
        aaf = Aaf(file)
        clip = aaf.clips["A"]
        for slot in clip["mob"].slots:  # Consolidated: the first two frames are gone.
            tape = slot.segment.mob.slots[0].segment
            tape.start = 2
            tape.length = slot.segment.length = slot.segment.length - 2
            slot.segment.mob.name = "Audio 7"
        clip["mob"].name = "Audio 7"
        clip |= {"at": clip["at"] + 4000 + 5, "length": clip["length"] - 4000}
        aaf.clips["B"]["channels"] = {1: {"gain": Fraction(1, 2)}}
        aaf.lay_out()
    result = read(path)
    assert (result.cues[0].edits, result.cues[0].shift_samples) == (["moved"], 5)
    assert (codes(result), result.sheet["cues"][1]) == ([("B", "channels")], sent[0]["cues"][1])


def test_a_cue_without_an_id_takes_no_other_s_edit(sent, read, project, tmp_path):
    folder = shutil.copytree(sent[1].folder, tmp_path / "moved")
    result = folder / "result.json"
    result.write_text(result.read_text().replace('"id": "A"', '"id": "C001"').replace('"id": "B"', '"id": "C002"'))
    put(project.item("A"), "MUTE", 1)
    cues = [{key: value for key, value in cue.items() if key != "id"} for cue in sent[0]["cues"]]
    assert read(project, sheet=sent[0] | {"cues": cues}, delivery=str(folder)).cues[0].status == "muted"
    swapped = read(project, sheet=sent[0] | {"cues": cues[::-1]}, delivery=str(folder))
    assert (swapped.sheet["cues"], swapped.counts["review"]) == (cues[::-1], 2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace("Clips/", "Clips/Other"), "None of the session's 2 clips"),
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text + ">\n", "closes a block"),
        (lambda text: text.replace("SOFFS 0", "SOFFS 0,5"), "where SOFFS needs a number"),
        (lambda text: text.replace("SOFFS 0", "SOFFS 1e999999999"), "where SOFFS needs a number"),
        (lambda text: text.replace("POSITION", "PLACE"), "no POSITION"),
        (lambda text: "<REAPER_PROJECT\n" * 100, "blocks deep"),
        (lambda text: "", "neither a Reaper project nor an AAF"),
    ],
)
def test_a_foreign_or_damaged_project_is_refused(read, project, tmp_path, change, cause):
    (tmp_path / "bad.rpp").write_text(change(project.path.read_text()))
    with pytest.raises(HitpointError, match=cause):
        read(tmp_path / "bad.rpp")


def test_a_huge_project_a_cut_aaf_and_a_missing_delivery_are_refused(sent, read, project, tmp_path):
    with project.save(huge := tmp_path / "huge.rpp").open("r+b") as file:
        file.truncate(101_000_000)
    with pytest.raises(HitpointError, match="larger than 100 MB"):
        read(huge)
    (tmp_path / "cut.aaf").write_bytes(Path(sent[1].files.aaf).read_bytes()[:100_000])
    with pytest.raises(HitpointError, match=r"cut\.aaf: It is damaged"):
        read(tmp_path / "cut.aaf")
    with pytest.raises(HitpointError, match="/delivery: Cannot read the delivery"):
        read(project, delivery=str(tmp_path / "none"))


def test_an_agent_s_delivery_lies_in_the_exports_folder(sent):
    data = Path(sent[1].files.reaper).read_bytes()
    with (
        acting_as(Caller.agent("assistant", load_settings())),
        pytest.raises(HitpointError, match="inside the exports"),
    ):
        handed = handovers.receive(Handover(purpose="document", name="mix.rpp"), [data], len(data), 10**9)
        order_reading({"sheet": sent[0], "delivery": sent[1].folder, "session_id": handed.asset_id})


@pytest.mark.parametrize(
    ("cue", "samples", "patch"),
    [
        ({"at_timecode": "01:00:02:00"}, 6000, {"at_timecode": "01:00:02:03"}),
        ({"at_frame": 48}, -2048, {"at_frame": 47, "offset_ms": -1}),
        ({"at_seconds": 2}, 1, {"at_seconds": 2.0000208}),
        ({"at_samples": 5}, 1, {"at_samples": 6}),
        ({"at_bar": "2"}, 72000, {"at_bar": "2|4"}),
        ({"at_bar": "2"}, 480, {"offset_ms": 10}),
        (
            {"at_frame": 48, "ends": {"at_frame": 96}},
            2048,
            {"at_frame": 49, "shift_s": 0.001, "ends": {"at_frame": 97}},
        ),
        ({"at_frame": 48, "ends": {"at_seconds": 4}}, 2000, {"shift_s": 0.0416667}),
    ],
)
def test_a_move_keeps_the_cue_s_unit(cue, samples, patch):
    sheet = CueSheet.model_validate(sheet_of(cue | {"kind": "drone"}, timeline={"tempo": 120}))
    assert Mover(sheet, RATE).patches({0: samples}) == {0: {"shift_s": 0} | patch}


@pytest.mark.skipif(not REAL_AAFS.is_dir(), reason="needs ../shared")
def test_media_composer_s_crossfades_are_read():
    clips = read_saved(REAL_AAFS / "otio__transitions.aaf").clips
    first, second = clips[:2]
    frames = [24 * time for time in (first.position, first.length, first.fade_in.seconds, first.fade_out.seconds)]
    assert (frames, 24 * second.position, 24 * second.offset) == ([0, 117, 12, 48], 69, 75)
    assert (first.pan, first.extras) == (0, ())
