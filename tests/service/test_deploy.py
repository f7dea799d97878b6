import signal
import time

import numpy as np
import pytest

from support import Cli, read, sheet_of


def eventually(find, process):
    for _ in range(900):
        if found := find():
            return found
        assert process.poll() is None, process.communicate()
        time.sleep(0.1)
    raise TimeoutError


def test_deploying_needs_a_server(home):
    done = Cli(home).run("deploy")
    assert done.returncode == 2
    assert "PREFECT_API_URL is not set" in done.stderr


@pytest.mark.slow
def test_a_missing_password_is_named(prefect_api, home, tmp_path):
    done = Cli(home, PREFECT_API_URL=prefect_api.url, PREFECT_HOME=str(tmp_path / "prefect")).run("deploy")
    assert done.returncode == 3
    assert "status 401" in done.stderr


@pytest.mark.slow
def test_a_run_started_through_prefect_delivers_the_same_samples(prefect_api, render, tmp_path, hit_file):
    made = {"at_seconds": 4, "style": "cinematic.colossal", "length_s": 1, "whoosh_s": 0, "seed": 1, "gain_db": -20}
    sheet, home = sheet_of({"at_seconds": 2, "audio_path": hit_file}, made), tmp_path / "deployed"
    own = {"PREFECT_API_AUTH_STRING": prefect_api.login, "PREFECT_HOME": str(tmp_path / "prefect")}
    process = Cli(home, PREFECT_API_URL=prefect_api.url, **own).start("deploy", "--name", "stage", cwd=tmp_path)
    try:
        named = {"flows": {"name": {"any_": ["render-cue-sheet"]}}, "deployments": {"name": {"any_": ["stage"]}}}
        (deployment,) = eventually(lambda: prefect_api.find("deployments", **named), process)
        parameters = {"sheet": sheet, "out": str(tmp_path / "out")}
        url = f"/deployments/{deployment['id']}/create_flow_run"
        run_id = prefect_api.http.post(url, json={"parameters": parameters}).raise_for_status().json()["id"]
        eventually(lambda: prefect_api.run(run_id)["end_time"], process)
        assert prefect_api.run(run_id)["state_name"] == "Completed", prefect_api.run(run_id)["state"]["message"]
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.communicate(timeout=30)
        finally:
            process.kill()
    (track,) = (tmp_path / "out").glob("*.wav")
    assert abs(read(track)).max(axis=1).argmax() == 2 * 48000
    assert np.array_equal(read(track), read(render(sheet).track.path))
    assert process.returncode == 0
