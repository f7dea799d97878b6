"""Today's code keeps what each release offered, and opens what it stored.

Today's side goes through the command line, MCP, HTTP, `hitpoint.flows` and `hitpoint.schema` alone, so that every
other module may move. What is expected comes from running the release, never from a stored file.
"""

import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from releases import used_home
from releases.checkout import Checkout
from releases.command import Command
from releases.losses import lost_data, lost_surface
from support import ROOT, PrefectApi, read, stamp

RELEASES = {
    "0.1.0": "84703b673a076cef625821c4ecfefd7e6f5121e0",
}
STAYS_UP_LONGER = "idle_minutes had the default 30, and has 720"
"""The one default that was changed on purpose. It changes no result, and `hitpoint stop` still ends the service."""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=RELEASES)
def released(request, tmp_path_factory):
    """A home that the release has filled and left, and what the release said of it and of itself."""
    checkout = Checkout(RELEASES[request.param], tmp_path_factory.mktemp("release"))
    folder = tmp_path_factory.mktemp("editor")
    (folder / "home").mkdir()
    with checkout.command(folder / "home") as cli:
        cli.configure()
        made = used_home.fill(cli, checkout.source / "examples", folder)
        assert "hitpoint.service.__main__" in checkout.loaded_modules()
        found = SimpleNamespace(home=cli.home, made=made, stored=used_home.read_back(cli), surface=cli.surface())
    found.copy = shutil.copytree(cli.home, folder / "copy", ignore=shutil.ignore_patterns("cache", "prefect"))
    return found


@pytest.fixture(scope="module")
def today(released):
    """Today's command on that home. `stored` is what it found there, before any test changed it."""
    with Command(ROOT, released.home) as cli:
        assert cli.run("status", "--no-start").returncode == 3, "The release's service is still running."
        cli.stored = used_home.read_back(cli)
        yield cli


def cues(reel):
    return {cue["id"]: cue for cue in reel["sheet"]["cues"]}


def take_ids(delivery):
    return {cue["id"]: cue["source"]["take_id"] for cue in delivery["cues"]}


def assert_same_audio(old, new):
    assert old != new
    assert read(old).any()
    assert np.array_equal(read(old), read(new)), Path(new).name


def test_every_name_flag_argument_field_and_route_is_still_there(released, today):
    old = released.surface
    assert all(old.values())
    assert old["tool"].keys() > old["MCP tool"].keys() - {"tool_search", "run_tool"}
    lost = lost_surface(old, today.surface([*old["request class"], *old["result class"]]))
    losses = "\n".join(loss for loss in lost if not loss.endswith(STAYS_UP_LONGER))
    assert not losses, losses


def test_all_that_was_stored_is_whole(released, today):
    old = released.stored
    assert all(old.values())
    assert {take["source"] for take in old["takes"]} == {"synth", "samples", "reference"}
    assert max(take["lineage"]["version"] for take in old["takes"]) == 3
    assert {step["kind"] for step in old["history"]["Scene"]["steps"]} == {"create", "edit", "undo", "redo"}
    assert {proposal["status"] for proposal in old["proposals"]} == {"pending", "picked"}
    assert old["reels"]["Trailer"]["to_review"]
    assert released.made.conform["counts"]["removed"]
    losses = "\n".join(lost_data(old, today.stored))
    assert not losses, losses


def test_stored_takes_are_found_by_their_cues_names(released, today):
    delivered = [cue for delivery in released.made.deliveries.values() for cue in delivery["cues"]]
    named = [cue for cue in delivered if cue["source"]["take_id"]]
    assert named
    for cue in named[:3] + named[-3:]:
        found = today.call("list_takes", {"search": f'"{cue["name"]}"', "limit": 200})["takes"]
        assert cue["source"]["take_id"] in [take["take_id"] for take in found], cue["name"]


def test_each_take_exports_the_same_samples(released, today):
    for take_id, old in released.made.exports.items():
        new = today.result("export_take", {"take_id": take_id, "stems": True})
        assert (new["hit"], new["stems"].keys()) == (old["hit"], old["stems"].keys())
        assert_same_audio(old["file"]["path"], new["file"]["path"])
        for layer, path in old["stems"].items():
            assert np.array_equal(read(path), read(new["stems"][layer])), layer


def test_each_reel_renders_the_same_samples_with_the_cache_and_without(released, today):
    for without_cache in (False, True):
        if without_cache:
            shutil.rmtree(today.home / "cache")
        for reel, old in released.made.deliveries.items():
            new = today.result("render_cue_sheet", {"reel": reel})
            assert (new["generated"], take_ids(new)) == (0, take_ids(old))
            assert_same_audio(old["track"]["path"], new["track"]["path"])
            clips = {cue["id"]: cue["clip"]["path"] for cue in new["cues"]}
            for cue in old["cues"]:
                assert_same_audio(cue["clip"]["path"], clips[cue["id"]])
                assert stamp(cue["clip"]["path"]) == stamp(clips[cue["id"]])


def test_the_same_sheet_gets_the_same_takes(released, today):
    again = today.result("render_cue_sheet", released.stored["reels"]["Trailer"]["sheet"] | {"name": "Another"})
    assert (again["generated"], take_ids(again)) == (0, take_ids(released.made.deliveries["Trailer"]))


def test_on_a_new_home_the_same_sheet_gets_the_same_seeds(released, today, home):
    """A take's id is drawn when it is made, so only its own home has it. Its seed follows from the cue."""
    from prefect.settings import temporary_settings

    from hitpoint.flows import get_take, render_cue_sheet

    server = PrefectApi(today)
    with temporary_settings({"api.url": server.url, "api.auth_string": server.login}):
        new = render_cue_sheet(released.stored["reels"]["Trailer"]["sheet"])
    old = take_ids(released.made.deliveries["Trailer"])
    seeds = {take["take_id"]: take["seed"] for take in released.stored["takes"]}
    assert Path(new.folder).is_relative_to(home)
    assert new.generated == len(set(old.values()))
    assert {cue.id: get_take({"take_id": cue.source.take_id}).seed for cue in new.cues} == {
        cue: seeds[take_id] for cue, take_id in old.items()
    }


def test_old_deliveries_still_verify(released, today):
    for delivery in [*released.made.deliveries.values(), *released.made.exports.values()]:
        done = today.run("verify", delivery["folder"])
        assert done.returncode == 0, done.stdout + done.stderr


def test_the_next_conform_brings_a_lost_cue_back_in_a_reel_and_in_a_sheet(released, today):
    """The picture goes back to the first cut, so each cue belongs where it first was."""
    first, second = (str(released.made.examples / f"trailer-cut{number}.edl") for number in (1, 2))
    before = {cue["id"]: cue for cue in released.made.conform["cues"]}
    expected = {name: (cue["old_timecode"], True) for name, cue in before.items()}
    for asked in (
        {"sheet": released.made.conform["sheet"], "old_cut": second, "dry_run": True},
        {"reel": "To conform", "old_cut": second, "dry_run": True},
        {"reel": "To conform"},
    ):
        conformed = today.result("conform_cue_sheet", asked | {"new_cut": first})
        assert {
            name: (cue["at_timecode"], cue.get("enabled", True)) for name, cue in cues(conformed).items()
        } == expected
    assert today.call("get_reel", {"reel": "To conform"})["sheet"] == conformed["sheet"]
    today.call("undo", {"reel": "To conform"})
    undone = today.call("undo", {"reel": "To conform"})
    assert undone["sheet"] == released.stored["first versions"]["To conform"]["sheet"]


def test_a_waiting_redo_plan_and_proposal_can_be_taken_up(released, today):
    reel = {"reel": "To resume"}
    assert cues(today.call("redo", reel))["S2"]["gain_db"] == -5
    assert today.call("validate_plan", {"plan": released.made.plan})["valid"]
    assert cues(today.call("apply_plan", {"plan_id": released.made.plan["plan_id"]}))["S3"]["gain_db"] == -7
    today.call("pick_variation", {"proposal_id": released.made.proposal, "pick": "A"})
    assert cues(today.call("get_reel", reel))["S0"]["finish"]["drive"] == 0.2
    restored = today.call("restore_checkpoint", reel | {"name": "Spotted"})
    assert restored["sheet"] == released.stored["first versions"]["To resume"]["sheet"]


def test_a_rescan_keeps_each_sample_s_id_and_marks(released, today):
    assert today.result("rescan_samples", {})["gone"] == 0
    now = today.call("list_takes", {"scope": "samples"})["samples"]
    assert list(lost_data(released.stored["samples"], now)) == []


def test_a_copy_of_the_home_and_its_restored_backup_find_their_own_deliveries(released, killable, tmp_path):
    copy = killable.start(released.copy)
    backup = copy.result("back_up_home", {"path": str(tmp_path / "backup.zip")})
    restored = killable.start(tmp_path / "restored")
    restored.result("restore_home", {"path": backup["path"]})
    for service in (copy, restored):
        listed = service.call("list_deliveries")["deliveries"]
        assert len(listed) == len(released.made.deliveries)
        for row in listed:
            assert Path(row["folder"]).is_relative_to(service.home.root)
            assert all(file["bytes"] for file in service.call("get_delivery", {"job_id": row["job_id"]})["files"])
        new = service.result("render_cue_sheet", {"reel": "Scene", "changes": True})
        assert Path(new["changes"]["since"]).is_relative_to(service.home.root)
        assert_same_audio(released.made.deliveries["Scene"]["track"]["path"], new["track"]["path"])
