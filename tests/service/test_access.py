"""What agents may do."""

from pathlib import Path

import pytest

from agents import refusal
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.errors import HitpointError
from support import sheet_of

KNOCK = {"direction": "a wooden knock", "length_s": 1, "variations": 1}


def test_with_access_off_only_the_user_gets_in(agent, http, cli, configure):
    configure(agent_access=False)
    assert agent.refused("studio_status")["code"] == "agent_access_disabled"
    for response in (http.get("/status"), http.post("/audio", content=b"x"), http.get("/events")):
        assert refusal(response) == (403, "agent_access_disabled")
    assert cli.call("studio_status")["engine"]["ready"]


@pytest.mark.slow
def test_with_sharing_off_nothing_of_the_user_s_shows(agent, cli, configure):
    def adjusted(take_id):
        return agent.result("adjust_take", {"take_id": take_id, "set": {"drive": 0.1}})["take"]["take_id"]

    users_job = cli.call("generate_impact", KNOCK)
    users, own = (
        made["variations"][0]["take_id"] for made in (users_job["result"], agent.result("generate_impact", KNOCK))
    )
    sheet = sheet_of({"at_seconds": 1, "id": "Both describe it", **KNOCK})
    described = cli.call("render_cue_sheet", sheet)["result"]["cues"][0]["source"]["take_id"]
    cli.call("open_take", {"take_id": own})
    export = agent.call("export_take", {"take_id": users, "idempotency_key": "users-take"})
    hidden, child = [users, adjusted(users), adjusted("open")], adjusted(own)
    (cli.home / "styles.toml").write_text('["mine.secret"]\ndirection = "a bell"')
    try:
        assert [style["id"] for style in agent.call("list_styles")["my_directions"]] == ["mine.secret"]
        configure(share_takes=False)
        assert (
            "secret"
            not in str(agent.call("list_styles")) + agent.refused("generate_impact", {"style": "mine.secre"})["hint"]
        )
    finally:
        (cli.home / "styles.toml").unlink()
    for take_id in [*hidden, "open"]:
        for tool, more in {"get_take": {}, "export_take": {}, "adjust_take": {"moves": ["bigger"]}}.items():
            assert agent.refused(tool, {"take_id": take_id, **more})["code"] == "takes_not_shared"
        placed = sheet_of({"at_seconds": 1, "take_id": take_id})
        assert agent.refused("render_cue_sheet", placed)["code"] == "takes_not_shared"
    assert (
        agent.refused("export_take", {"take_id": users, "idempotency_key": "users-take"})["code"] == "takes_not_shared"
    )
    assert agent.refused("get_job", {"job_id": export["job_id"]})["code"] == "not_found"
    assert described not in str(agent.call("render_cue_sheet", sheet | {"dry_run": True}))
    assert agent.refused("list_takes", {"scope": "all"})["code"] == "takes_not_shared"
    assert agent.refused("get_job", {"job_id": users_job["job_id"]})["code"] == "not_found"
    assert agent.call("get_take", {"take_id": own})["lineage"]["children"] == [child]
    seen = str(agent.call("list_takes")) + agent.refused("get_take", {"take_id": users[:-1]})["hint"]
    assert not any(take_id in seen for take_id in hidden)
    assert agent.result("render_cue_sheet", sheet)["cues"][0]["source"]["take_id"] == described
    assert agent.call("get_take", {"take_id": described})["author"] == "user"
    assert cli.call("get_take", {"take_id": users})["take_id"] == users


def test_samples_are_not_shared_at_first(agent):
    assert agent.refused("list_takes", {"scope": "samples"})["code"] == "samples_not_shared"
    assert (
        agent.refused("render_cue_sheet", sheet_of({"at_seconds": 1, "sample_id": "x"}))["code"] == "samples_not_shared"
    )


def test_files_go_nowhere_but_the_exports_folder(agent, cli, configure, tmp_path, hit_file):
    exports, outside = tmp_path / "exports", tmp_path / "outside"
    for folder in (exports / "Reel", outside):
        folder.mkdir(parents=True)
    for link in ("Link", "Reel/Clips"):
        (exports / link).symlink_to(outside)
    configure(exports=str(exports))
    sheet = sheet_of({"at_seconds": 1, "audio_path": hit_file, "id": "../..", "name": "../../x"}, name="../outside/x")
    for destination in ("../outside", str(outside), "Link", "Link/In", "Reel", "a/b/c/d", "a\\..\\..", "C:", "."):
        assert agent.refused("render_cue_sheet", sheet | {"destination": destination})["code"] == "invalid_destination"
    assert agent.refused("render_cue_sheet", sheet | {"out": str(outside)})["field"] == "/out"
    clip = agent.result("render_cue_sheet", sheet)["cues"][0]["clip"]["path"]
    assert (Path(clip).resolve().parents[2], list(outside.iterdir())) == (exports, [])
    configure(exports=str(tmp_path / "unplugged" / "exports"))
    assert agent.refused("render_cue_sheet", sheet)["code"] == "exports_unavailable"


def test_the_free_space_rule_binds_agents_alone(agent, http, cli, configure):
    take_id = agent.result("generate_impact", KNOCK)["variations"][0]["take_id"]
    configure(min_free_gb=10**6)
    assert agent.refused("generate_impact", KNOCK)["code"] == "insufficient_storage"
    assert agent.refused("adjust_take", {"take_id": take_id, "moves": ["bigger"]})["code"] == "insufficient_storage"
    assert refusal(http.post("/audio", content=b"x")) == (422, "insufficient_storage")
    assert cli.call("generate_impact", KNOCK)["state"] == "complete"


def test_other_refusals_reach_an_agent_with_their_codes(agent, flows):
    take_id = agent.result("generate_impact", KNOCK)["variations"][0]["take_id"]
    assert agent.refused("adjust_take", {"take_id": take_id, "moves": ["cleaner"]})["code"] == "nothing_to_change"
    assert agent.refused("generate_impact", KNOCK | {"model": "my-signature"})["code"] == "feature_unavailable"
    with acting_as(Caller("agent")), pytest.raises(HitpointError, match="nothing_open"):
        flows.get_take({"take_id": "open"})
