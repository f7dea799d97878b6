import base64
import http.client as plain_http
import io
import json
import os
import shutil
import tempfile
import threading
import time
from collections import namedtuple
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from numbered_movies import numbered_movie, shown, swollen
from PIL import Image

from agents import refusal
from hitpoint.clients.connect import find_current_service
from hitpoint.clients.mcp import large_files
from hitpoint.clients.mcp.files import FileHandover
from hitpoint.schema import limits
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.handover import FileField, Handover, sheet_picture
from hitpoint.schema.home import Home
from hitpoint.store import handovers
from movies import SOUND_RATE, shot, write_movie
from support import burst, sheet_of

LARGE = 110_000_000
ONE_SECOND_IN = {"timecodes": ["00:00:01:00"]}
MOVIE = Handover(purpose="document", name="cut.mov")


def look(agent, arguments, **options):
    result = agent.do("call_tool", "run_tool", {"name": "get_frames", "arguments": arguments}, **options)
    assert not result.is_error, result.content[0].text
    assert result.content[1].mime_type == "image/jpeg"
    return shown(result.structured_content["frames"], io.BytesIO(base64.b64decode(result.content[1].data)))


def kept(cli, name):
    return list((cli.home / "handed-over").glob(f"*/*/{name}"))


@pytest.fixture
def other_disk(cli):
    if not os.access("/dev/shm", os.W_OK) or Path("/dev/shm").stat().st_dev == cli.home.stat().st_dev:
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


@pytest.fixture
def service(cli, monkeypatch):
    monkeypatch.setenv("HITPOINT_HOME", str(cli.home))
    return replace(find_current_service(Home.current()), agent="test-agent")


@pytest.mark.slow
def test_mcp_http_and_the_command_line_show_the_same_frames(agent, http, cli, tmp_path):
    movie = numbered_movie(tmp_path / "Dør.mov", timecode="01:00:00:00")
    asked = {"timecodes": ["01:00:02:00"], "around": 1}
    expected = {"01:00:01:23": 47, "01:00:02:00": 48, "01:00:02:01": 49}
    assert agent.call("tool_search", {"query": "look at frames"})["tools"][0]["name"] == "get_frames"
    assert look(agent, asked | {"path": str(movie)}) == expected

    assert refusal(http.post("/frames", json=asked | {"path": str(movie)})) == (400, "invalid_request")
    handed = http.post("/audio?purpose=document&name=cut.mov", content=movie.read_bytes()).json()
    result = http.post("/frames", json=asked | {"asset_id": handed["asset_id"]}).json()
    assert shown(result["frames"], result["picture"]["path"]) == expected

    sheet = sheet_of({"at_seconds": 1, "direction": "a door"}, picture=str(movie))
    agent.call("run_tool", {"name": "create_reel", "arguments": {"reel": "Seen", "sheet": sheet}})
    for source, name in ((["Dør.mov"], "look.png"), (["--reel", "Seen"], "look.jpg")):
        done = cli.run("frames", *source, "01:00:02:00", "--around", 1, "-o", name, cwd=tmp_path)
        assert done.stdout.split()[-4:] == [*expected, str(tmp_path / name)]
        assert shown(result["frames"], tmp_path / name) == expected
    with Image.open(tmp_path / "look.png") as image:
        assert image.format == "PNG"

    shorter = numbered_movie(tmp_path / "shorter.mov", 30, timecode="01:00:00:00")
    agent.call("apply_ops", {"reel": "Seen", "ops": [{"type": "sheet.set", "patch": {"picture": str(shorter)}}]})
    error = agent.refused("run_tool", {"name": "get_frames", "arguments": asked | {"reel": "Seen"}})
    assert "is outside shorter.mov" in error["message"]


@pytest.mark.slow
def test_a_movie_of_many_gigabytes_on_the_home_s_disk_is_linked_and_its_changes_are_noticed(agent, http, cli, tmp_path):
    movie = swollen(numbered_movie(tmp_path / "linked.mov"), 20 * 10**9)
    for _ in range(2):
        assert look(agent, ONE_SECOND_IN | {"path": str(movie)}) == {"00:00:01:00": 24}
    (link,) = kept(cli, "linked.mov")
    assert link.samefile(movie)
    assert not link.is_symlink()
    swollen(numbered_movie(movie, fps="30"), 20 * 10**9)
    assert look(agent, ONE_SECOND_IN | {"path": str(movie)}) == {"00:00:01:00": 30}
    stale = http.post("/frames", json={"asset_id": link.parent.name})
    assert "written over" in stale.json()["error"]["message"]
    os.truncate(movie, limits.MOVIE_BYTES + 1)
    error = agent.refused("run_tool", {"name": "get_frames", "arguments": {"path": str(movie)}})
    assert (error["field"], error["message"]) == ("/path", f"{movie} is over 100 GB.")
    os.truncate(movie, 0)


@pytest.mark.slow
def test_a_large_movie_on_another_disk_is_copied_once_under_a_quota_of_its_own(agent, cli, configure, other_disk):
    heard = []

    async def on_progress(progress, total, message):
        heard.append(message)

    movie = swollen(numbered_movie(other_disk / "copied.mov"), LARGE)
    asked = ONE_SECOND_IN | {"path": str(movie)}
    for setting, code in (
        ({"movie_gb_per_day": 0.1}, "quota_exceeded"),
        ({"min_free_gb": 10**6}, "insufficient_storage"),
    ):
        configure(**setting)
        assert agent.refused("run_tool", {"name": "get_frames", "arguments": asked})["code"] == code
    configure(handover_gb_per_day=0.001)
    assert look(agent, asked, progress_callback=on_progress) == {"00:00:01:00": 24}
    assert heard[0].startswith("Copying copied.mov")
    configure(movie_gb_per_day=0)
    assert look(agent, asked) == {"00:00:01:00": 24}
    assert [copy.stat().st_size for copy in kept(cli, "copied.mov")] == [LARGE]


@pytest.mark.slow
def test_a_copy_outlasts_its_call_and_one_of_a_changing_file_is_not_kept(service, cli, other_disk, monkeypatch):
    def hand_over(path, wait_s):
        return large_files.hand_over_large(service, path, "document", time.monotonic() + wait_s, lambda _: None)

    def slow_disk(copy, file):
        go.wait(30)
        yield from blocks(copy, file)

    go = threading.Event()
    blocks = large_files._Copy._blocks
    monkeypatch.setattr(large_files._Copy, "_blocks", slow_disk)
    steady, growing = (swollen(numbered_movie(other_disk / name, 2), LARGE) for name in ("steady.mov", "growing.mov"))
    for path in (steady, growing, steady):
        with pytest.raises(HitpointError, match=r"busy: .* still being copied to the service \(0.0 of 0.1 GB\)"):
            hand_over(path, 0)
    copies = list(large_files._copies.values())
    os.truncate(growing, LARGE + 1)
    go.set()
    assert hand_over(steady, 30) == kept(cli, "steady.mov")[0].parent.name
    assert "changed while it was read" in copies[1].done.exception(30).message
    assert (len(copies), kept(cli, "growing.mov")) == (2, [])


@pytest.mark.slow
def test_files_are_found_in_each_reel_of_a_list(service, tmp_path):
    movie = str(numbered_movie(tmp_path / "reel.mov", 2))
    fields = (FileField("old_cut", "old_cut_id", "document", ("reels",)), sheet_picture("reels", "sheet"))
    with FileHandover(service, fields, 0, print) as files:
        reels = files.with_ids({"reels": [{"old_cut": movie}, {"sheet": {"picture": movie}}]})["reels"]
    assert reels == [{"old_cut_id": (asset_id := reels[0]["old_cut_id"])}, {"sheet": {"picture_id": asset_id}}]
    assert service.has_file(asset_id, "document")


@pytest.mark.slow
def test_a_picture_that_is_not_needed_is_not_copied_and_may_be_gone(agent, cli, tmp_path, hit_file):
    cue = {"at_seconds": 1, "audio_path": hit_file}
    movie = numbered_movie(tmp_path / "unneeded.mov", 2)
    agent.result("render_cue_sheet", sheet_of(cue, picture=str(movie)))
    assert kept(cli, "unneeded.mov") == []
    movie.unlink()
    assert agent.result("render_cue_sheet", sheet_of(cue, picture=str(movie)))["cues"][0]["placement_check"] == "ok"
    edl = tmp_path / "cut.edl"
    edl.write_text("TITLE: Cut\n001 A V C 00:00:00:00 00:00:06:00 01:00:00:00 01:00:06:00\n")
    asked = {"sheet": sheet_of(cue, picture=str(movie)), "old_cut": str(edl), "new_cut": str(edl)}
    conformed = agent.result("conform_cue_sheet", asked)
    assert (conformed["counts"]["unchanged"], "picture_id" in conformed["sheet"]) == (1, False)


@pytest.mark.slow
def test_a_conform_takes_movies_by_path_and_its_sheet_names_the_new_one_by_path(agent, tmp_path, hit_file):
    first, second = shot(1, 48), shot(2, 48)
    old = write_movie(tmp_path / "old.mov", [*first, *second], timecode="01:00:00:00")
    new = swollen(write_movie(tmp_path / "new.mov", [*first[:36], *second], timecode="01:00:00:00"), LARGE)
    sheet = sheet_of({"at_timecode": "01:00:03:00", "audio_path": hit_file}, timeline={"duration_seconds": 4})
    job = agent.call("conform_cue_sheet", {"sheet": sheet | {"picture": str(old)}, "new_cut": str(new), "wait_s": 0})
    result = agent.result("wait_for_job", {"job_id": job["job_id"]})
    assert [(cue["status"], cue["new_timecode"]) for cue in result["cues"]] == [("moved", "01:00:02:12")]
    assert (result["sheet"]["picture"], "picture_id" in result["sheet"]) == (str(new), False)
    gone = {"sheet": sheet, "old_cut": str(old), "new_cut": str(new), "new_picture": str(tmp_path / "gone.mov")}
    assert agent.refused("conform_cue_sheet", gone)["field"] == "/new_picture"


@pytest.mark.slow
def test_a_large_movie_gives_a_cue_its_sound(agent, tmp_path):
    movie = swollen(numbered_movie(tmp_path / "slam.mov", 15, sound=burst(rate=SOUND_RATE).mean(1)), LARGE)
    (cue,) = agent.result("render_cue_sheet", sheet_of({"at_seconds": 1, "audio_path": str(movie)}))["cues"]
    assert (cue["hit_sample"], cue["placement_check"], cue["onset_check"]["status"]) == (48_000, "ok", "ok")


@pytest.mark.slow
def test_a_long_surround_file_gives_a_cue_a_part_of_its_sound(agent, tmp_path):
    audio = np.zeros((200 * 48_000, 6), np.int16)
    audio[190 * 48_000 :][: len(burst()), :2] = 32_767 * burst()
    soundfile.write(path := tmp_path / "long.wav", audio, 48_000)
    assert path.stat().st_size > limits.SMALL_FILE_BYTES
    sheet = sheet_of({"at_seconds": 1, "audio_path": str(path), "edit": {"in_s": 190, "out_s": 191}})
    (cue,) = agent.result("render_cue_sheet", sheet)["cues"]
    assert (cue["clip"]["start_sample"], cue["placement_check"], cue["onset_check"]["status"]) == (42_000, "ok", "ok")


@pytest.mark.slow
def test_http_streams_a_movie_and_refuses_by_the_declared_length(http, tmp_path):
    def declare(name, size):
        bare = plain_http.HTTPConnection("127.0.0.1", http.port, timeout=10)
        headers = {"Authorization": f"Bearer {http.token}", "Content-Length": size}
        bare.request("POST", f"/api/agent/v1/audio?purpose=document&name={name}", headers=headers)
        message = json.load(bare.getresponse())["error"]["message"]
        bare.close()
        return message

    assert declare("cut.mov", limits.MOVIE_BYTES + 1) == "The file is over 100 GB."
    assert declare("cut.edl", limits.SMALL_FILE_BYTES + 1) == "The file is over 100 MB."
    movie = swollen(numbered_movie(tmp_path / "streamed.mov"), LARGE)
    with movie.open("rb") as file:
        handed = http.post("/audio?purpose=document&name=streamed.mov", content=file).json()
    assert handed["bytes"] == LARGE
    result = http.post("/frames", json=ONE_SECOND_IN | {"asset_id": handed["asset_id"]}).json()
    assert shown(result["frames"], result["picture"]["path"]) == {"00:00:01:00": 24}
    os.truncate(movie, limits.MOVIE_BYTES + 1)
    with movie.open("rb") as file:
        assert refusal(http.post("/audio?purpose=document&name=huge.mov", content=file)) == (422, "unsupported_audio")
        assert file.tell() < 10**9
    movie.unlink()


def test_a_movie_of_undeclared_length_stops_at_the_reserve(home, monkeypatch):
    def filling_up(folder):
        written = sum(path.stat().st_size for path in home.glob("handed-over/**/*.mov"))
        return namedtuple("Usage", "free")(5000 - written // 1000)

    monkeypatch.setattr(shutil, "disk_usage", filling_up)
    monkeypatch.setattr(handovers, "_ROOM_CHECK_BYTES", 100_000)
    with acting_as(Caller("agent", reserve_bytes=3000)), pytest.raises(HitpointError, match="Agents must leave"):
        handovers.receive(MOVIE, [bytes(1000)] * 2000, 0, 10**9)
    assert not list(home.glob("handed-over/*/*"))


def test_a_reel_holds_a_large_movie_for_a_month_or_while_it_takes_no_space(tmp_path):
    asset_id = handovers.receive(MOVIE, [b"movie"], 5, 100).asset_id
    handovers.pin(asset_id)
    path = handovers.find(asset_id, "document").path
    os.truncate(path, LARGE)

    def outlasts(days):
        os.utime(path.parent, (time.time() - days * 86_400,) * 2)
        handovers.sweep()
        return path.exists()

    assert outlasts(29)
    (tmp_path / "users.mov").hardlink_to(path)
    assert outlasts(31)
    (tmp_path / "users.mov").unlink()
    assert not outlasts(31)
