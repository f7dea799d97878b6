"""A session that another library edited is read back, and renders as that session plays."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import soundfile

from hitpoint.schema.errors import HitpointError
from mixer import RATE, Aaf, Project, blocks, open_aaf, put
from support import sheet_of

pytestmark = pytest.mark.slow


def trailer(file, fps, **output):
    own = {"audio_path": str(file)}
    cues = [
        {"id": "rise", "at_timecode": "01:00:03:00", "kind": "riser", "starts": {"at_timecode": "01:00:01:10"}},
        {"id": "hit", "at_timecode": "01:00:03:00", "direction": "short dry punch", "gain_db": 10},
        {"id": "bed", "at_frame": 100, "kind": "drone", "ends": {"cue": "door"}, "gain_db": -9},
        {"id": "door", "at_seconds": 6.25, **own},
        {"id": "ticks", "at_timecode": "01:00:07:00", **own, "repeat": {"every_frames": 7, "times": 5, "vary": 0.5}},
        {"id": "both", "at_samples": 9 * RATE, **own, "layers": [{"kind": "tick", "offset_ms": 20.01}]},
        {"id": "again", "at_timecode": "01:00:10:00", "same_as": "hit"},
        {"id": "last", "at_seconds": 13.9, **own},
        {"id": "gone", "at_seconds": 11, **own},
        {"id": "twin", "at_seconds": 12, "same_as": "gone", "ends": {"at_seconds": 12.2}},
    ]
    cues[4]["pan"] = "left to right"
    return sheet_of(*cues, timeline={"fps": fps, "duration_seconds": 14}, output=output, markers=["reaper", "aaf"])


def assert_plays_as(render, read, played, tmp_path):
    again = render(read.sheet, tmp_path / "again")
    assert again.generated == 0
    assert {cue.placement_check for cue in again.cues} == {"ok"}
    track = soundfile.read(again.track.path)[0]
    assert np.abs(played).max() > 0.1
    assert np.abs(track - played).max() < 2e-5
    return again


CASES = [("24", {}), ("29.97df", {"handles_frames": 3, "trim_tails": True}), ("25", {"channels": "5.1"})]


@pytest.mark.parametrize(("fps", "output"), CASES)
def test_a_reaper_project_renders_as_it_plays(flows, render, hit_file, tmp_path, fps, output):
    sheet = trailer(hit_file, fps, **output)
    first = render(sheet, tmp_path / "first")
    assert first.track.gain_db < 0
    project = Project(first.files.reaper)
    project.copy("ticks", -6 * RATE - 77)
    for cue, samples in {"rise": -4805, "door": 9600, "ticks": 4805, "both": 13, "again": 24000}.items():
        project.move(cue, samples)
    put(project.item("hit"), "VOLPAN", 0.5, 0, 0.8, -1)
    project.trim("hit", stop=0.25)
    put(project.item("hit"), "FADEOUT", 1, 0.125, 0)
    project.trim("rise", start=-1.0)
    put(project.item("rise"), "FADEIN", 5, 0.5, 0)
    project.trim("bed", start=0.5)
    put(project.item("last"), "MUTE", 1, 0)
    project.delete("gone")
    project.root.append(blocks("<TRACK;VOLPAN 0.5 0 -1 -1 1;ISBUS 1 1;>"))
    put(inner := project.own_track("again"), "VOLPAN", 0.7, 0)
    put(inner, "ISBUS", 2, -1)
    project.own_track("twin")

    read = flows.read_session({"sheet": sheet, "delivery": first.folder, "session": str(project.save())})

    assert read.not_carried == []
    assert {cue.id: (cue.status, *cue.edits) for cue in read.cues} == {
        "rise": ("changed", "moved", "faded"),
        "hit": ("changed", "gain", "faded"),
        "bed": ("changed", "trimmed"),
        "door": ("changed", "moved"),
        "ticks": ("changed", "moved"),
        "both": ("changed", "moved"),
        "again": ("changed", "moved", "gain"),
        "last": ("muted", "muted"),
        "gone": ("deleted", "deleted"),
        "twin": ("unchanged",),
        "ticks-copy1": ("added", "copied", "moved"),
    }
    assert_plays_as(render, read, project.play(first.track.duration_samples, first.track.channels), tmp_path)
    twice = flows.read_session({"sheet": read.sheet, "delivery": first.folder, "session": str(project.save())})
    assert (twice.sheet, twice.not_carried) == (read.sheet, [])


@pytest.mark.parametrize(("fps", "output"), CASES)
def test_an_aaf_renders_as_it_plays(flows, render, hit_file, tmp_path, fps, output):
    sheet = trailer(hit_file, fps, **output)
    first = render(sheet, tmp_path / "first")
    path, file = open_aaf(first.files.aaf)
    with file:
        aaf = Aaf(file)
        clips = aaf.clips
        for cue, samples in {"rise": 2000, "bed": -1234, "door": -9600, "ticks": 1}.items():
            clips[cue]["at"] += samples
        clips["hit"] |= {"gain": Fraction(1, 2), "length": clips["hit"]["length"] // 2, "fade_out": 3000}
        bed = clips["bed"]
        bed |= {"at": bed["at"] + 9000, "offset": 9000, "length": bed["length"] - 9000, "fade_in": 12000}
        clips["last"]["muted"] = True
        del clips["gone"]
        for mob in file.content.mastermobs():
            mob.name += ".dup1-01"
        aaf.lay_out(early_s=0 if "df" in fps else 10)
        played = aaf.play(first.track.duration_samples, first.track.channels)

    read = flows.read_session({"sheet": sheet, "delivery": first.folder, "session": str(path)})

    assert read.not_carried == []
    assert read.counts == {"unchanged": 3, "changed": 5, "muted": 1, "deleted": 1, "added": 0, "review": 0}
    assert_plays_as(render, read, played, tmp_path)


@pytest.mark.parametrize(
    ("timeline", "keys"),
    [
        ({"fps": "29.97", "start_timecode": "01:00:00:02"}, {"output": {"two_pop": True, "channels": "7.1"}}),
        ({"fps": "23.976", "sample_rate": 44100}, {"output": {"format": "FLAC", "handles_frames": 5}}),
        ({"sample_rate": 44100, "start_timecode": "00:59:59:23"}, {"stems": "full_length"}),
    ],
)
def test_every_kind_of_delivery_reads_back_untouched_and_nudged(flows, render, hit_file, tmp_path, timeline, keys):
    cues = [{"id": name, "at_frame": at, "audio_path": str(hit_file)} for name, at in (("A", 1), ("B", 41), ("C", 81))]
    sheet = sheet_of(*cues, timeline=timeline, markers=["reaper", "aaf", "aaf_linked"], **keys)
    sent = render(sheet, tmp_path / "sent")
    request = {"sheet": sheet, "delivery": sent.folder}
    for path in (sent.files.reaper, sent.files.aaf, sent.files.aaf_linked):
        read = flows.read_session(request | {"session": path})
        assert (read.sheet, read.not_carried, read.warnings) == (sheet, [], [])
    project = Project(sent.files.reaper)
    project.move("B", RATE // 4)
    read = flows.read_session(request | {"session": str(project.save())})
    assert [cue.shift_samples for cue in read.cues] == [0, sent.track.sample_rate // 4, 0]
    assert read.not_carried == []


def test_a_trim_of_the_hit_is_reviewed_and_a_second_round_builds_on_the_first(flows, render, hit_file, tmp_path):
    cues = [{"id": name, "at_seconds": at, "audio_path": str(hit_file)} for name, at in (("A", 1), ("B", 3))]
    sheet = sheet_of(*cues, markers=["reaper"])
    for number, edits in enumerate(({"A": (0.01, None), "B": (None, 0.2)}, {"B": (None, 0.1), "A": (None, 0.3)})):
        sent = render(sheet, tmp_path / f"round {number}")
        project = Project(sent.files.reaper)
        for cue, span in edits.items():
            project.trim(cue, *span)
            project.move(cue, 100)
        read = flows.read_session({"sheet": sheet, "delivery": sent.folder, "session": str(project.save())})
        sheet = read.sheet
    again = assert_plays_as(render, read, project.play(6 * RATE), tmp_path)
    assert [cue["clip"] for cue in sheet["cues"]] == [{"in_s": 0.01, "out_s": 0.3}, {"out_s": 0.1}]
    assert [cue.onset_check.status for cue in again.cues] == ["review", "ok"]
    assert "cuts off its HIT" in again.cues[0].onset_check.reason


def test_a_session_holds_a_first_delivery_and_a_delivery_of_changes(flows, render, hit_file, tmp_path):
    cues = [{"id": name, "at_seconds": at, "audio_path": str(hit_file)} for at, name in enumerate("ABCD", 1)]
    first = render(sheet_of(*cues, markers=["reaper"]), tmp_path / "first")
    cues[1] = cues[1] | {"gain_db": -6}
    sheet = sheet_of(*cues, cues[0] | {"id": "E", "at_seconds": 5}, markers=["reaper"])
    second = render(sheet | {"since": first.folder}, tmp_path / "second")

    def statuses(project):
        read = flows.read_session({"sheet": sheet, "delivery": second.folder, "session": str(project.save())})
        return [cue.status for cue in read.cues], read.sheet["cues"]

    assert statuses(Project(second.files.reaper))[0] == ["review", "unchanged", "review", "review", "unchanged"]
    project = Project(first.files.reaper)
    project.delete("C")
    assert statuses(project)[0] == ["unchanged", "unchanged", "deleted", "unchanged", "review"]
    project.delete("B")
    new = Project(second.files.reaper).item("B")
    new.find("SOURCE").find("FILE")[1] = second.cues[1].clip.path
    put(new, "VOLPAN", 0.1, 0, 1, -1)
    project.track("A").append(new)
    found, cues = statuses(project)
    assert found == ["unchanged", "changed", "deleted", "unchanged", "deleted"]
    assert cues[1]["gain_db"] == -26


def lettered(hit_file, **keys):
    cues = [{"id": name, "at_seconds": at, "audio_path": str(hit_file), **keys} for at, name in enumerate("ABCD", 1)]
    return sheet_of(*cues, markers=["reaper"])


def test_a_later_delivery_neither_hides_a_deletion_nor_makes_one(flows, render, hit_file, tmp_path):
    sheet = lettered(hit_file)
    first = render(sheet, tmp_path / "first")
    a, b, _, d = sheet["cues"]
    render(sheet | {"cues": [a, b | {"at_seconds": 2.5}, d], "since": first.folder}, tmp_path / "second")
    project = Project(first.files.reaper)
    project.delete("B")
    project.delete("C")
    read = flows.read_session({"sheet": sheet, "delivery": first.folder, "session": str(project.save())})
    assert [cue.status for cue in read.cues] == ["unchanged", "deleted", "review", "unchanged"]
    assert [(notice.cue, notice.code) for notice in read.not_carried] == [("C", "conflict")]
    assert read.sheet["cues"][2] == sheet["cues"][2]


@pytest.mark.parametrize("follows", [False, True])
def test_a_trial_at_another_gain_is_not_taken_for_the_session_s(flows, render, hit_file, tmp_path, follows):
    sheet = lettered(hit_file)
    first = render(sheet, tmp_path / "first")
    loud = lettered(hit_file, gain_db=12) | ({"since": first.folder} if follows else {})
    assert render(loud, tmp_path / "trial").track.gain_db != first.track.gain_db
    project = Project(first.files.reaper)
    project.move("B", 100)
    read = flows.read_session({"sheet": sheet, "delivery": first.folder, "session": str(project.save())})
    assert read.track_gain_db == first.track.gain_db
    assert [notice.code for notice in read.warnings] == ["other_track_gain"]
    again = render(read.sheet | {"since": first.folder}, tmp_path / "again")
    assert np.abs(soundfile.read(again.track.path)[0] - project.play(first.track.duration_samples)).max() < 2e-5


def test_a_move_that_is_not_taken_brings_no_fade(flows, render, hit_file, tmp_path):
    cue = {"id": "A", "at_seconds": 5.9, "audio_path": str(hit_file)}
    first = render(sheet_of(cue, markers=["reaper"]), tmp_path / "first")
    assert first.cues[0].tail_truncated_s
    project = Project(first.files.reaper)
    project.move("A", -500)
    sheet = sheet_of(cue | {"at_seconds": 2})
    read = flows.read_session({"sheet": sheet, "delivery": first.folder, "session": str(project.save())})
    assert [notice.code for notice in read.not_carried] == ["conflict"]
    assert read.sheet["cues"] == sheet["cues"]


def test_a_reel_takes_the_edits_as_one_step_that_spares_later_work(flows, render, hit_file, tmp_path):
    cues = [{"id": name, "at_frame": 24 * at, "audio_path": str(hit_file)} for at, name in enumerate("ABC", 1)]
    flows.create_reel({"reel": "R1", "sheet": sheet_of(*cues, markers=["reaper"])})
    with pytest.raises(HitpointError, match="has not been delivered"):
        flows.read_session({"reel": "R1", "session": "mixed.rpp"})
    project = Project(render({"reel": "R1"}, tmp_path / "first").files.reaper)
    project.move("A", 4000)
    project.copy("A", 3 * RATE)
    put(project.item("B"), "VOLPAN", 0.1, 0, 1, -1)
    project.delete("C")
    ops = [{"type": "cue.set", "cue": "B", "patch": {"gain_db": 2}}]
    before = flows.apply_ops({"reel": "R1", "ops": [*ops, {"type": "cue.set", "cue": "C", "patch": {"sync": "start"}}]})
    request = {"reel": "R1", "session": str(project.save())}

    assert flows.read_session(request | {"dry_run": True}).plan
    assert flows.get_reel({"reel": "R1"}).version == before.version
    read = flows.read_session(request)

    assert [(notice.cue, notice.code) for notice in read.not_carried] == [("B", "conflict"), ("C", "conflict")]
    now = flows.get_reel({"reel": "R1"})
    assert now.version == read.version == before.version + 1
    assert [(cue["at_frame"], cue.get("gain_db")) for cue in now.sheet["cues"]] == [
        *((26, None), (48, 2), (72, None), (98, None))
    ]
    assert flows.undo({"reel": "R1"}).sheet == before.sheet
    forced = flows.read_session(request | {"overwrite": True}).sheet["cues"]
    assert (forced[1]["gain_db"], forced[2]["enabled"]) == (-20, False)


def test_the_command_keeps_comments_and_an_agent_hands_the_session_over(cli, agent, hit_file, tmp_path):
    (tmp_path / "reel.yaml").write_text(
        "timeline: {fps: 24, start_timecode: 01:00:00:00, duration_seconds: 6}\nmarkers: [reaper]\ncues:\n"
        "  # The door\n  - id: A\n    at_timecode: 01:00:01:00  # On the slam\n    audio_path: hit.wav\n"
        "  - {id: B, at_seconds: 3, kind: tick, starts: {cue: A}}\n".replace(": 01:00:00:00", ': "01:00:00:00"')
    )
    sent = json.loads(cli.run("render", "reel.yaml", "--json", cwd=tmp_path).stdout)["result"]
    project = Project(sent["files"]["reaper"])
    project.move("A", 4000)
    project.trim("A", stop=0.25)
    project.copy("A", 3 * RATE)
    session = project.save(tmp_path / "mixed.rpp")

    done = cli.run("read-session", "mixed.rpp", "--sheet", "reel.yaml", "--delivery", sent["folder"], cwd=tmp_path)

    assert "Moved 2 frames later, trimmed." in done.stdout, done.stdout + done.stderr
    text = (tmp_path / "reel.mixed.yaml").read_text()
    assert all(part in text for part in ("# The door", "01:00:01:02  # On the slam", "audio_path: hit.wav"))
    again = json.loads(cli.run("render", "reel.mixed.yaml", "--json", cwd=tmp_path).stdout)["result"]
    assert (again["name"], again["track"]["gain_db"]) == ("reel", sent["track"]["gain_db"])
    assert [cue["hit_sample"] for cue in again["cues"]] == [52000, 144000, 196000]

    assert agent.call("tool_search", {"query": "mixer edits"})["tools"][0]["name"] == "read_session"
    sheet = sheet_of({"id": "A", "at_seconds": 1, "audio_path": str(hit_file)})
    arguments = {"sheet": sheet, "delivery": sent["folder"], "session": str(session)}
    job = agent.call("run_tool", {"name": "read_session", "arguments": arguments})
    assert job["result"]["cues"][0]["shift_samples"] == 4000
    assert Path(job["result"]["delivery"]) == Path(sent["folder"])


def test_an_agent_names_no_path_over_http(http, tmp_path):
    sheet = sheet_of({"at_seconds": 1, "kind": "tick"})
    refused = http.post("/read-session", json={"sheet": sheet, "delivery": "x", "session": str(tmp_path / "a.rpp")})
    assert "opens no path" in refused.text
