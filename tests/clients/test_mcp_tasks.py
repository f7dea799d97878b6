"""The Tasks extension, on the wire."""

import json
import time
from datetime import datetime
from itertools import count

import pytest

from support import endless_sheet, sheet_of

TASKS = "io.modelcontextprotocol/tasks"


@pytest.fixture(scope="module")
def ask(cli):
    server, ids = cli.start("mcp"), count(1)

    def ask(method, *, declares=True, **params):
        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": "User", "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": {"extensions": {TASKS: {}} if declares else {}},
        }
        request = {"jsonrpc": "2.0", "id": next(ids), "method": method, "params": params | {"_meta": meta}}
        print(json.dumps(request), file=server.stdin, flush=True)
        answer = json.loads(server.stdout.readline())
        return answer.get("result") or answer["error"]

    yield ask
    server.communicate(timeout=30)


def ended(ask, task):
    while (task := ask("tasks/get", taskId=task["taskId"]))["status"] == "working":
        time.sleep(0.1)
    return task


def test_a_job_is_a_task_for_a_request_that_declares_the_extension(ask, hit_file):
    assert TASKS in ask("server/discover")["capabilities"]["extensions"]
    call = {"name": "render_cue_sheet", "arguments": sheet_of({"at_seconds": 1, "audio_path": hit_file})}
    task = ask("tools/call", **call)
    assert (task["resultType"], task["status"], task["ttlMs"]) == ("task", "working", None)
    done = ended(ask, task)
    job = done["result"]["structuredContent"]
    assert (done["resultType"], done["status"], done["result"]["isError"]) == ("complete", "completed", False)
    assert datetime.fromisoformat(done["createdAt"]) < datetime.fromisoformat(done["lastUpdatedAt"])
    assert (job["result"]["cues"][0]["hit_sample"], job["author"]) == (48000, "User (agent)")
    assert ask("tools/call", **call, declares=False)["resultType"] == "complete"
    for method in ("tasks/get", "tasks/update", "tasks/cancel"):
        error = ask(method, taskId=task["taskId"], declares=False)
        assert (error["code"], error["data"]) == (-32021, {"requiredCapabilities": {"extensions": {TASKS: {}}}})
        assert ask(method, taskId="none")["code"] == -32602
        assert ask(method, taskId=task["taskId"], inputResponses={})["resultType"] == "complete"


def test_a_task_is_cancelled_and_a_failed_job_is_a_completed_task_with_an_error(ask, cli, hit_file):
    endless = ask("tools/call", name="render_cue_sheet", arguments=endless_sheet(audio_path=hit_file))
    sheet = sheet_of({"at_seconds": 1, "audio_path": hit_file}, destination="Blocked")
    doomed = ask("tools/call", name="render_cue_sheet", arguments=sheet)
    (cli.home / "exports").mkdir(exist_ok=True)
    (cli.home / "exports" / "Blocked").touch()
    ask("tasks/cancel", taskId=endless["taskId"])
    assert ended(ask, endless)["status"] == "cancelled"
    failed = ended(ask, doomed)
    assert (failed["status"], failed["result"]["isError"]) == ("completed", True)
    assert failed["result"]["content"][0]["text"].startswith("exports_unavailable: ")
