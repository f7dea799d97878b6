import hashlib
import hmac
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from jsonschema import Draft202012Validator

from agents import Http, refusal
from support import burst, read, save, sheet_of

KNOCK = {"direction": "a wooden knock", "length_s": 1, "variations": 1, "seed": 5}


def test_hello_proves_the_token_without_being_sent_it(http):
    nonce = "ab" * 16
    hello = httpx.get(f"{http.base_url}hello", params={"nonce": nonce}, trust_env=False).json()
    signed = f"impact-studio-agent-v1\0{nonce}\0{http.connection['instance']}"
    assert hello["proof"] == hmac.new(http.token.encode(), signed.encode(), "sha256").hexdigest()
    assert refusal(http.get("/hello?nonce=short")) == (400, "invalid_request")


def test_a_renewed_token_ends_the_old_one_and_its_stream(cli, http):
    with http.events() as events:
        next(events)
        renewed = json.loads(cli.run("token", "--renew", "--json").stdout)
        assert list(events) == []
    assert refusal(http.get("/status")) == (401, "unverified")
    assert (Http(cli).token, Http(cli).get("/status").status_code) == (renewed["token"], 200)


def test_web_pages_and_the_agents_token_are_kept_from_the_user_s_routes(http):
    for headers in ({"Origin": "https://example.com"}, {"Origin": "null"}, {"Host": f"example.com:{http.port}"}):
        assert refusal(http.get("/status", headers=headers)) == (403, "forbidden")
    user_route = f"http://127.0.0.1:{http.port}/api/user/v1/tools/studio_status"
    assert refusal(http.post(user_route, json={})) == (401, "unverified")
    assert refusal(http.get("/nothing")) == (404, "not_found")


@pytest.mark.slow
def test_mcp_http_and_the_command_line_give_the_same_results(cli, agent, http, hit_file):
    def lasting(answer):
        """Without what differs between any two jobs: ids, times, folders, and the hashes of files that name them."""
        text = re.sub(
            r'"(flow_run_id|elapsed_s|folder|digest|generated|path)": ("[^"]*"|[\w.]+)', "", json.dumps(answer)
        )
        return re.sub(r'"/[^"]*/', "", re.sub(r"\d{8}-\d{6}-\w{6}", "", text))

    asset_id = http.post("/audio?name=hit.wav", content=Path(hit_file).read_bytes()).json()["asset_id"]
    take_id = agent.result("generate_impact", KNOCK)["variations"][0]["take_id"]
    cues = [{"at_seconds": 1, **KNOCK}, {"at_seconds": 3, "name": "Own", "audio_path": hit_file}]
    by_id = sheet_of(cues[0], {"at_seconds": 3, "name": "Own", "asset_id": asset_id})
    for tool, route, arguments, body in [
        ("generate_impact", "/generate", KNOCK, KNOCK),
        ("export_take", f"/takes/{take_id}/export", {"take_id": take_id}, {}),
        ("adjust_take", f"/takes/{take_id}/adjust", {"take_id": take_id, "moves": ["darker"]}, {"moves": ["darker"]}),
        ("render_cue_sheet", "/cue-sheets", sheet_of(*cues), by_id),
    ]:
        results = [
            agent.result(tool, arguments),
            http.finished(route, body)["result"],
            cli.call(tool, arguments)["result"],
        ]
        assert lasting(results[0]) == lasting(results[1]) == lasting(results[2])
    assert len({read(result["track"]["path"]).tobytes() for result in results}) == 1
    for tool, response, arguments in [
        ("list_styles", http.get("/styles"), {}),
        ("preview_direction", http.post("/interpret", json={"direction": "anvil"}), {"direction": "anvil"}),
        ("list_takes", http.get("/takes?scope=all&limit=2"), {"scope": "all", "limit": 2}),
        ("get_take", http.get(f"/takes/{take_id}?metrics=true"), {"take_id": take_id, "metrics": True}),
    ]:
        assert agent.call(tool, arguments) == response.json() == cli.call(tool, arguments)
    wrong = sheet_of({"at_timecode": "01:00:00:24", **KNOCK})
    error = cli.call("render_cue_sheet", wrong, exits=1)
    assert {"error": agent.refused("render_cue_sheet", wrong)} == http.post("/cue-sheets", json=wrong).json() == error


def test_a_dry_run_answers_200_with_the_plan_that_openapi_describes(http):
    response = http.post("/cue-sheets", json=sheet_of({"at_seconds": 1, **KNOCK}, dry_run=True))
    assert (response.status_code, response.json()["cues"][0]["target_sample"]) == (200, 48000)
    document = http.get("/openapi.json").json()
    described = document["paths"]["/api/agent/v1/cue-sheets"]["post"]["responses"]["200"]["content"]
    Draft202012Validator(described["application/json"]["schema"] | document).validate(response.json())


def test_a_path_is_never_opened_for_an_http_caller(http, hit_file):
    answers = [
        http.post("/cue-sheets", json=sheet_of({"at_seconds": 1, "audio_path": path}, dry_run=True)).json()
        for path in (hit_file, f"{hit_file}.gone")
    ]
    assert answers[0] == answers[1]
    assert (answers[0]["error"]["code"], answers[0]["error"]["field"]) == ("invalid_request", "/cues/0/audio_path")
    sheet = sheet_of({"at_seconds": 1, "asset_id": "../../service"})
    assert refusal(http.post("/cue-sheets", json=sheet)) == (404, "not_found")


def test_hand_over_limits_quota_and_clean_up(cli, http, configure, tmp_path):
    def used():
        return http.get("/status").json()["uploads"]["used_today_bytes"]

    long = Path(save(tmp_path / "long.wav", burst(seconds=16, rate=8000), 8000)).read_bytes()
    kept = http.post("/audio", params={"name": "../../a:b.wav"}, content=long).json()
    assert (kept["asset_id"], kept["name"]) == (hashlib.sha256(long).hexdigest(), "a_b.wav")
    before = used()
    assert refusal(http.post("/audio?purpose=reference", content=long)) == (422, "unsupported_audio")
    assert refusal(http.post("/audio", content=iter([b"not ", b"audio"]))) == (422, "unsupported_audio")
    assert used() == before + len(long) + 9
    assert refusal(http.post("/audio?purpose=reference", content=bytes(100_000_001))) == (422, "unsupported_audio")

    configure(handover_gb_per_day=(used() + 1000) / 1e9)
    folder = cli.home / "handed-over" / "cue" / kept["asset_id"]
    for days, remains in ((6.9, True), (7.1, False)):
        os.utime(folder, (time.time() - days * 86_400,) * 2)
        assert refusal(http.post("/audio", content=long)) == (429, "quota_exceeded")
        assert folder.exists() == remains
    assert not list((cli.home / "handed-over" / "incoming").iterdir())


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"[" * 100_000, 400),
        (b'{"a":' * 17 + b"1" + b"}" * 17, 400),
        (b"[]", 400),
        (b"\xff{", 400),
        (bytes(4_000_001), 413),
    ],
    ids=range(5),
)
def test_a_body_that_is_too_deep_too_large_or_not_an_object_is_refused(http, body, status):
    assert refusal(http.post("/cue-sheets", content=body)) == (status, "invalid_request")
    assert refusal(http.post("/cue-sheets", content=iter([body]))) == (status, "invalid_request")


def test_too_many_requests_are_told_when_to_come_back(http, configure):
    configure(requests_per_second=2)
    limited = next(response for _ in range(50) if (response := http.get("/jobs/none")).status_code != 404)
    assert (refusal(limited), limited.headers["retry-after"]) == ((429, "rate_limited"), "1")


def test_the_event_stream_resumes_where_it_was_left(http, cli):
    def until_the_end(events):
        found = []
        while not found or json.loads(found[-1]["data"])["state"] == "running":
            found += [event] if "data" in (event := next(events)) else []
        return found

    with http.events() as events:
        cli.call("generate_impact", KNOCK)
        job_id = http.post("/generate", json=KNOCK, headers={"Hitpoint-Client": "R%C3%A9gie"}).json()["job_id"]
        seen = until_the_end(events)
    assert {(job["job_id"], job["author"]) for job in (json.loads(e["data"]) for e in seen)} == {(job_id, "Régie")}
    assert "Writing files" in "".join(event["data"] for event in seen)
    with http.events(seen[1]["id"]) as events:
        assert until_the_end(events) == seen[2:]


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_undescribed_answer(http, configure, tmp_path):
    configure(min_free_gb=10**6)  # Requests are checked whole, and then no job starts.
    options = "--seed 1 -n 6 --phases fuzzing --exclude-operation-id events --suppress-health-check all"
    options += " --request-timeout 70"  # A call may ask to wait for 50 s.
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{http.base_url}openapi.json", *options.split()]
    command += ["-c", checks, "-H", f"Authorization: Bearer {http.token}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "*"})
    assert done.returncode == 0, done.stdout
    assert int(re.search(r"(\d+) generated", done.stdout)[1]) > 50
