"""What the dashboard asks of the service, without a browser."""

import io
import time
from pathlib import Path

import httpx
import numpy as np
import pytest
import soundfile
from killing import until

from agents import refusal
from hitpoint.service.http import page_login
from support import endless_sheet, read, sheet_of


@pytest.fixture(scope="module")
def page(user):
    return user


def test_a_request_needs_the_cookie_and_the_key_from_the_page_itself(page, http):
    assert {"HttpOnly", "SameSite=strict"} <= set(page.login.headers["set-cookie"].split("; "))
    url, cookie = f"{page.base_url}tools/list_reels", {"Cookie": page.login.headers["set-cookie"].partition(";")[0]}
    key = {"Hitpoint-Page": page.key}

    def status(headers, query=""):
        return httpx.post(url + query, headers=headers, trust_env=False).status_code

    assert status(cookie | key) == 200
    assert [status(cookie), status(key), status(cookie, f"?key={page.key}"), status(http.headers)] == [401] * 4
    assert status(cookie | key | {"Sec-Fetch-Site": "same-site"}) == 403
    assert status(cookie | key | {"Origin": "http://127.0.0.1:1"}) == 403
    assert "set-cookie" not in page.get(f"{page.origin}/login?code=guess").headers
    assert http.get("/status").json()["dashboard"]["url"] == f"{page.origin}/"


def test_a_link_expires_and_the_one_for_the_browser_works_once(monkeypatch):
    login = page_login.PageLogin(1)
    printed, opened = (login.link({}, once=once).partition("=")[2] for once in (False, True))
    entered = ["set-cookie" in login.enter(code).headers for code in (printed, printed, opened, opened)]
    assert entered == [True, True, True, False]
    later = time.monotonic() + 301
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert "set-cookie" not in login.enter(printed).headers


def test_peaks_and_ranges_are_those_of_the_track_and_only_named_files_are_served(page, hit_file):
    cues = [{"at_seconds": at, "audio_path": hit_file, "gain_db": gain} for at, gain in ((1.5, 0), (95.5, -6))]
    sheet = sheet_of(*cues, timeline={"duration_seconds": 100}, output={"format": "AIFF"})
    job = page.finished("render_cue_sheet", **sheet)
    job_id, path = job["job_id"], Path(job["result"]["track"]["path"])
    track = read(path)
    for start, stop, columns in ((0, 4_800_000, 100), (4_320_000, 4_800_000, 10), (71_990, 72_390, 40)):
        peaks = page.call("get_waveform", job_id=job_id, start_sample=start, stop_sample=stop, columns=columns)
        wanted = track[start:stop].reshape(columns, -1)
        assert wanted.max() > 0.1
        np.testing.assert_allclose([peaks["low"], peaks["high"]], [wanted.min(1), wanted.max(1)], atol=1e-4)

    whole = page.get(f"/jobs/{job_id}/sound").content
    assert np.array_equal(soundfile.read(io.BytesIO(whole))[0], track)
    for asked, wanted in (("40-50", whole[40:51]), ("576045-1200001", whole[576045:1200002]), ("-3", whole[-3:])):
        assert page.get(f"/jobs/{job_id}/sound", headers={"Range": f"bytes={asked}"}).content == wanted
    assert page.get(f"/jobs/{job_id}/sound", headers={"Range": f"bytes={len(whole)}-"}).status_code == 416
    assert page.get(f"/jobs/{job_id}/files/track", headers={"Range": "bytes=0-3"}).content == b"FORM"

    assert refusal(page.get(f"/jobs/{job_id}/files/report.csv")) == (404, "not_found")
    assert refusal(page.get(f"{page.origin}/dashboard/..%2Fserver.py")) == (404, "not_found")
    path.unlink()
    assert refusal(page.post("/tools/get_waveform", json={"job_id": job_id})) == (404, "not_found")
    path.symlink_to(hit_file)
    assert refusal(page.get(f"/jobs/{job_id}/files/track")) == (404, "not_found")


def test_an_agents_job_runs_again_as_that_agent(page, http, configure):
    take = page.finished("generate_impact", direction="a knock", length_s=1, variations=1)["result"]["variations"][0]
    first = http.finished(f"/takes/{take['take_id']}/export", {"idempotency_key": "again"})
    again = page.finished("rerun_job", job_id=first["job_id"])
    assert (again["state"], again["author"], again["job_id"] != first["job_id"]) == ("complete", "agent", True)
    configure(share_takes=False)
    assert refusal(page.post("/tools/rerun_job", json={"job_id": first["job_id"]})) == (403, "takes_not_shared")


def test_cancelling_in_prefect_stops_the_job(page, prefect_api, hit_file):
    job = page.call("render_cue_sheet", **endless_sheet(audio_path=hit_file))
    while not job["flow_run_id"]:
        job = page.call("wait_for_job", job_id=job["job_id"], wait_s=0.05)
    prefect_api.http.post(f"/flow_runs/{job['flow_run_id']}/set_state", json={"state": {"type": "CANCELLING"}})
    try:
        assert page.call("wait_for_job", job_id=job["job_id"], wait_s=15)["state"] == "stopped"
    finally:
        page.post("/tools/cancel_job", json={"job_id": job["job_id"]})
    # The job ends when its flow has halted, which may be before Prefect has stored that.
    until(lambda: page.call("list_runs", job_ids=[job["job_id"]])["runs"][0]["state"] == "Cancelled")


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "layout"), [("WAV", "5.1"), ("FLAC", "7.1")])
def test_a_surround_track_plays_as_its_fold_down_and_is_drawn_from_every_channel(page, hit_file, kind, layout):
    cue = {"at_seconds": 1, "audio_path": hit_file, "pan": "rear right"}
    job = page.finished("render_cue_sheet", **sheet_of(cue, output={"format": kind, "channels": layout}))
    heard = read(io.BytesIO(page.get(f"/jobs/{job['job_id']}/sound").content))
    assert heard.any(0).tolist() == [False, True]
    assert np.array_equal(heard, read(job["result"]["files"]["fold_down"]))
    peaks = page.call("get_waveform", job_id=job["job_id"], columns=10)
    assert max(peaks["high"]) == pytest.approx(read(job["result"]["track"]["path"]).max(), abs=1e-4)
