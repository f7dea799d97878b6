"""A watched folder, with the real command, service and Prefect server."""

import json
import random
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest
from killing import drawn, until
from rebalances import edl
from turnovers import OTHER_TAKE, A, B, C, D, E, F, edl_bytes, names, reel_request

from hitpoint.clients.connect import find_service
from hitpoint.reels.turnovers.folder import Folder
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.home import Home

pytestmark = pytest.mark.slow

SECOND, THIRD = [A, F, B, C, D, E], [A, B, C, F, D, E]


def turnovers_of(service, name):
    """Oldest first. None if the service has died."""
    listed = service.call("list_watches")
    return listed and next(one for one in listed["watches"] if one["name"] == name)["turnovers"][::-1]


def until_states(service, name, *states):
    until(lambda: time.sleep(0.2) or [one["state"] for one in turnovers_of(service, name)] == list(states))
    return turnovers_of(service, name)


def ended(service, turnover):
    return service.finish(service.call("get_job", {"job_id": turnover["job_ids"][-1]}), lambda *_: None)


@pytest.fixture
def service(cli):
    service = find_service(Home(cli.home))
    yield service
    for watch in service.call("list_watches")["watches"]:
        service.call("end_watch", {"watch": watch["watch_id"]})


def test_three_turnovers_one_slow_and_one_damaged_give_two_deliveries_and_one_clear_report(
    cli, service, prefect_api, tmp_path, hit_file
):
    (inbox := tmp_path / "vom Schneideraum é").mkdir()
    service.call("create_reel", reel_request(inbox, "Watched", hit_file))
    flags = ("--reel", "Watched", "-o", "sent", "--settle", "0.5", "--patience", "5")
    command = cli.start("watch", inbox.name, *flags, cwd=tmp_path)
    assert command.stdout.readline() == f"Watching {inbox} for Watched.\n"

    lines = edl_bytes(tmp_path, SECOND).splitlines(keepends=True)
    with (inbox / "cut2.edl").open("wb", buffering=0) as slow:
        slow.writelines(lines[:8])
        until(lambda: service.call("list_watches")["watches"][0]["arriving"])
        (inbox / "cut3.xml").write_text('<?xml version="1.0"?><xmeml version="4"><sequence><name>Cut')
        edl(inbox, "cut4", THIRD)
        time.sleep(1.5)
        slow.writelines(lines[8:])
    found = until_states(service, "Watched", "delivered", "failed", "delivered")
    assert [names(one) for one in found] == [["cut2.edl"], ["cut3.xml"], ["cut4.edl"]]

    sent = tmp_path / "sent"
    first, second = (json.loads(path.read_text()) for path in sorted(sent.rglob("result.json")))
    assert [cue["hit_timecode"] for cue in first["cues"]] == [f"01:00:{s:02}:10" for s in (0, 4, 6, 8, 10)]
    assert (first["changes"], second["changes"]["moved"]) == (None, ["B", "C"])
    assert [path.name for path in (sent / "002 cut3").iterdir()] == ["Report.txt"]
    report = (sent / "002 cut3" / "Report.txt").read_text()
    assert "NOT DELIVERED" in report
    assert "cut3.xml: " in report
    runs = [prefect_api.run(ended(service, one)["flow_run_id"]) for one in found]
    assert [run["state_name"] for run in runs] == ["Delivered", "Failed", "Delivered"]

    assert "cut3.xml" in cli.run("watches").stdout
    assert cli.run("watches", "end", inbox.name, cwd=tmp_path).returncode == 0
    shown = command.communicate(timeout=60)[0]
    assert "cut3.xml: failed." in shown
    assert (command.returncode, shown.splitlines()[-1]) == (0, "The watch has ended.")


def test_a_review_fires_automations_and_its_delivery_follows_when_it_is_settled(
    cli, service, prefect_api, tmp_path, hit_file
):
    """An automation that pauses a work pool stands for a notification, and needs no other server."""
    api, pools = prefect_api.http, {"event": "hitpoint.turnover.review", "state": "prefect.flow-run.NeedsReview"}
    automations = []
    for name, event in pools.items():
        pool = api.post("/work_pools/", json={"name": name, "type": "process"}).raise_for_status().json()
        trigger = {"type": "event", "expect": [event], "posture": "Reactive", "threshold": 1}
        action = {"type": "pause-work-pool", "source": "selected", "work_pool_id": pool["id"]}
        made = api.post("/automations/", json={"name": name, "trigger": trigger, "actions": [action]})
        automations.append(made.raise_for_status().json()["id"])
    (inbox := tmp_path / "in").mkdir()
    service.call("create_reel", reel_request(inbox, "Reviewed", hit_file))
    service.call("start_watch", {"folder": str(inbox), "reels": ["Reviewed"], "settle_s": 0.3}, out=tmp_path / "out")
    assert not any(api.get(f"/work_pools/{name}").json()["is_paused"] for name in pools)

    edl(inbox, "cut2", [A, B, OTHER_TAKE, D, E])
    (held,) = until_states(service, "Reviewed", "review")
    until(lambda: time.sleep(0.2) or all(api.get(f"/work_pools/{name}").json()["is_paused"] for name in pools))
    assert ended(service, held)["trouble"] == "Not delivered. 1 cue needs review."
    assert not list(tmp_path.glob("out/**/*.wav"))

    assert cli.run("reel", "accept", "Reviewed", "C").returncode == 0
    (delivered,) = until_states(service, "Reviewed", "delivered")
    assert Path(delivered["reels"][0]["delivery"], "Reviewed.wav").is_file()
    for name, automation in zip(pools, automations, strict=True):
        api.delete(f"/automations/{automation}")
        api.delete(f"/work_pools/{name}")


def test_a_show_file_is_checked_and_gives_its_tracks(cli, service, tmp_path, hit_file):
    def watch(text, *flags):
        (tmp_path / "film.yaml").write_text(text)
        return cli.run("watch", "in", "film.yaml", "--json", *flags, cwd=tmp_path)

    (tmp_path / "in").mkdir()
    for name in ("7", "Acht"):
        service.call("create_reel", reel_request(tmp_path, name, hit_file))
    assert "ignore_tracks" in watch("reels: [{reel: 7, ignore_track: [V2]}]").stdout
    assert "cutdown" in watch("reels: [{reel: 7}, {reel: Acht, cutdown: true}]").stdout
    assert "needs stored reels" in watch("reels: [{reel: 7}, a.yaml]").stdout
    assert service.call("list_watches")["watches"] == []
    started = watch("since: mix\nreels: [{reel: 7}, {reel: acht, ignore_tracks: [V2]}]", "--ignore-tracks", "V3")
    assert json.loads(started.stdout)["ignore_tracks"] == {"7": ["V3"], "Acht": ["V2", "V3"]}
    assert "`since`" in started.stderr


def test_an_agent_sees_the_watches_and_cannot_start_one(service, tmp_path):
    agent = replace(service, agent="Claude")
    assert agent.call("list_watches")["watches"] == []
    for tool in ("start_watch", "end_watch", "decide_turnover", "run_turnover"):
        with pytest.raises(HitpointError, match="There is no tool"):
            agent.call(tool, {"folder": str(tmp_path)})


def test_a_share_that_hangs_or_vanishes_stops_only_its_own_watch(tmp_path, hit_file, monkeypatch):
    from hitpoint import flows
    from hitpoint.service import watching

    for name in ("hung", "gone", "sound"):
        (tmp_path / name).mkdir()
        flows.create_reel(reel_request(tmp_path / name, name, hit_file))
        flows.start_watch({"folder": str(tmp_path / name), "reels": [name], "settle_s": 0.2}, tmp_path / f"{name} out")
        edl(tmp_path / name, "cut2", SECOND)
    back, stopping, look = threading.Event(), threading.Event(), Folder.look
    monkeypatch.setattr(
        Folder, "look", lambda self, **more: (self._root.name != "hung" or back.wait()) and look(self, **more)
    )
    monkeypatch.setattr(watching, "_HUNG_S", 2)
    monkeypatch.setattr(watching._Watcher, "_start", lambda *_: None)
    (tmp_path / "gone").rename(tmp_path / "away")

    def seen():
        return [(one.trouble, len(one.turnovers)) for one in flows.list_watches().watches]

    thread = threading.Thread(target=watching.Watching(None, stopping).run)
    thread.start()
    try:
        gone = "The folder cannot be read: No such file or directory."
        until(lambda: seen() == [("The folder does not answer.", 0), (gone, 0), (None, 1)])
        (tmp_path / "away").rename(tmp_path / "gone")
        back.set()
        until(lambda: seen() == [(None, 1)] * 3)
    finally:
        back.set()
        stopping.set()
        thread.join()
        time.sleep(0.3)


def test_a_watch_keeps_the_service_from_its_idle_exit(killable, tmp_path, hit_file):
    (home := tmp_path / "home").mkdir(exist_ok=True)
    (home / "settings.toml").write_text("idle_minutes = 0.05")
    (inbox := tmp_path / "in").mkdir()
    service = killable.start(home)
    service.call("create_reel", reel_request(inbox, "Reel", hit_file))
    service.call("start_watch", {"folder": str(inbox), "reels": ["Reel"]})
    time.sleep(6)
    assert service.call("end_watch", {"watch": "Reel"})
    service.wait_for_death()


def life_of_a_watch(killable, root, hit_file, deaths):
    """Two cuts arrive while no service runs. Each service dies at the next of `deaths`, and the last one lives."""
    (inbox := root / "in").mkdir(parents=True)
    service = killable.start(root / "home")
    service.call("create_reel", reel_request(inbox, "Reel", hit_file))
    service.call("start_watch", {"folder": str(inbox), "reels": ["Reel"], "settle_s": 0.1}, out=root / "out")
    service.kill()
    edl(inbox, "cut2", SECOND)
    edl(inbox, "cut3", THIRD)

    def is_done():
        time.sleep(0.1)
        found = turnovers_of(service, "Reel")
        return found is None or [one["state"] == "waiting" for one in found] == [False, False]

    for death in (*deaths, None):
        service = killable.start(root / "home", dies_at=death)
        until(is_done)
        if death is not None:
            service.kill()
    assert [(names(one), one["state"]) for one in turnovers_of(service, "Reel")] == [
        (["cut2.edl"], "delivered"),
        (["cut3.edl"], "delivered"),
    ], deaths
    steps = [step["label"] for step in service.call("get_history", {"reel": "Reel"})["steps"]]
    assert steps == ["Conform to cut3", "Conform to cut2", "Created"], deaths
    service.kill()
    files = sorted(str(path.relative_to(root)) for path in root.glob("out/**/*"))
    assert not list(root.glob(".hitpoint-*")), deaths
    changes = json.loads((root / "out/002 cut3/Delivery/result.json").read_text())["changes"]
    assert (Path(changes["since"]).parent.name, changes["moved"]) == ("001 cut2", ["B", "C"]), deaths
    return service, files


def test_a_kill_at_any_moment_loses_no_turnover_and_repeats_none(killable, tmp_path, hit_file):
    service, expected = life_of_a_watch(killable, tmp_path / "calm", hit_file, [])
    moments = service.moments
    stages = ["Following the picture", "Checking the sheet", "Writing reports", "Reporting the turnover"]
    assert set(stages) <= set(service.stages)
    rng = random.Random(19)
    conformed, reported = (moments.index(f"stage {stage}") for stage in (stages[1], stages[3]))
    seeded = ([rng.randrange(len(moments) // 2) for _ in range(3)] for _ in range(2))
    trials = [stages, [conformed - 3], [reported - 3], *seeded, *([moment] for moment in drawn(moments))]
    for number, deaths in enumerate(trials):
        assert life_of_a_watch(killable, tmp_path / str(number), hit_file, deaths)[1] == expected, deaths
