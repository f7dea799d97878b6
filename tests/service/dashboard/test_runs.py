"""The dashboard's list of jobs."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browsers import MARKUP, row
from movies import shot, write_movie
from support import burst, endless_sheet, save, sheet_of

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[3]
FOR_AGENTS = re.compile(r"/cues/\d|idempotency_key|get_job|apply_ops|base_version")


def newest(user):
    return user.call("list_jobs", limit=1)["jobs"][0]


def run_again(page, user, button="Run again"):
    """The job that a double click starts, at its end."""
    before, last = page.url, newest(user)["job_id"]
    page.get_by_role("button", name=button).dblclick()
    expect(page).not_to_have_url(before)
    job = user.finished("get_job", job_id=page.url.rpartition("/")[2])
    expect(page.locator(".inspector .badge").first).to_have_text(job["state"])
    assert [job["job_id"] for job in user.call("list_jobs", limit=2)["jobs"]] == [job["job_id"], last]
    return job


def test_a_job_waits_is_cancelled_once_and_runs_again_as_its_agent(page, http, user, hit_file):
    asset = http.post("/audio?purpose=cue&name=hit.wav", content=Path(hit_file).read_bytes()).json()["asset_id"]
    endless = http.post("/cue-sheets", json=endless_sheet(asset_id=asset) | {"destination": "Turns"}).json()["job_id"]
    try:
        page.show("runs")
        expect(page.locator(".inspector")).to_contain_text(endless)
        sheet = sheet_of(
            {"at_seconds": 1, "asset_id": asset}, name=MARKUP, idempotency_key="waits", destination="Turns"
        )
        short = http.post("/cue-sheets", json=sheet, headers={"Hitpoint-Client": "Spotter"}).json()["job_id"]
        expect(row(page, short)).to_contain_text(re.compile(f"^waitingRender{re.escape(MARKUP)}Spotter"))
        expect(page.locator("#activity")).to_contain_text(", 1 waiting")
        page.get_by_role("button", name="Cancel").dblclick(delay=200)
        expect(row(page, endless)).to_contain_text("stopped")
    finally:
        http.post(f"/jobs/{endless}/cancel")
    expect(row(page, short)).to_contain_text("complete")
    expect(page.locator("#activity")).to_have_text("Idle")
    expect(page.locator("tr[aria-current]")).to_have_attribute("data-id", endless)
    assert newest(user)["job_id"] == short

    page.keyboard.press("ArrowUp")
    expect(page.locator(".inspector")).to_contain_text("uses the sheet as it was sent")
    again = run_again(page, user)
    expect(page.locator(".inspector tr", has_text="render-sound").locator("td").nth(1)).to_have_text("1")
    expect(page.locator("tr[aria-current]")).to_contain_text(re.compile(r"complete.*Spotter.*\d s"))
    row(page, again["job_id"]).dblclick()
    expect(page).to_have_url(re.compile(f"deliveries/{again['job_id']}"))


def test_run_again_reads_the_file_as_it_is_now_and_counts_sounds(page, user, cli, tmp_path):
    files = [save(tmp_path / f"{n}.wav", burst(seed=1800 + n)) for n in range(14)]
    path = tmp_path / "again.json"

    def write(first_s):
        cues = [{"at_seconds": first_s + n / 10, "audio_path": Path(file).name} for n, file in enumerate(files)]
        path.write_text(json.dumps(sheet_of(*cues, name=None)))

    write(1)
    first = json.loads(cli.run("render", path, "--json").stdout)["job_id"]
    write(2)
    page.show(f"runs/{first}")
    expect(page.locator(".inspector")).to_contain_text("Run again reads again.json as it is now.")
    job = run_again(page, user)
    assert (job["result"]["name"], job["result"]["cues"][0]["hit_seconds"]) == ("again", 2)
    expect(row(page, job["job_id"]).locator(".cached, .computed")).to_have_text(["14", "0"])

    for spoil, told in ((lambda: path.write_text("{"), "again.json cannot be used"), (path.unlink, "no longer in")):
        spoil()
        page.press_button("Run again")
        expect(page.locator("#message.failed")).to_contain_text(re.compile(f"{told}.*Run as it was"))
    row(page, first).click()
    assert run_again(page, user, "Run as it was")["result"]["cues"][0]["hit_seconds"] == 1


def test_a_reel_is_rendered_again_as_it_is_now_and_its_refusal_names_the_cue(page, user, hit_file):
    cue = {"id": "A", "name": "Door", "at_seconds": 1, "audio_path": hit_file}
    user.call("create_reel", reel="Again", sheet=sheet_of(cue))
    first = user.finished("render_cue_sheet", reel="Again", base_version=1)
    user.call("apply_ops", reel="Again", ops=[{"type": "cue.set", "cue": "A", "patch": {"at_seconds": 2}}])
    page.show(f"runs/{first['job_id']}")
    expect(page.locator(".inspector")).to_contain_text("Run again renders the reel Again as it is now.")
    assert run_again(page, user)["result"]["version"] == 2

    Path(hit_file).unlink()
    page.press_button("Run again")
    expect(page.locator("#message.failed")).to_contain_text("Cue A “Door”: ")
    expect(page.locator("tr[data-id]").first).to_contain_text(re.compile("^refused.*Cue A “Door”: "))
    page.reload()


def test_trouble_is_in_the_row_with_its_cause(page, user, cli, hit_file, tmp_path):
    lost = [{"id": f"L{n}", "name": f"Lost {n}", "at_seconds": 1, "audio_path": f"lost{n}.wav"} for n in range(8)]
    good = {"at_seconds": 1, "audio_path": hit_file}
    sheets = {"skips": sheet_of(good, *lost, on_cue_error="skip"), "stops": sheet_of(good, lost[0], name="Stops")}
    sheets |= {"none": {"reels": ["gone.json", "stops.json"]}, "some": {"reels": ["gone.json", "skips.json"]}}
    for name, sheet in sheets.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(sheet))
    page.show("runs")
    for name, state, cause, places in (
        ("skips", "trouble", "8 of 9 cues skipped. Cue L0 “Lost 0”: ", lost),
        ("stops", "refused", "Cue L0 “Lost 0”: ", lost[:1]),
        ("none", "trouble", "No reel was delivered. gone: ", lost[:1]),
        ("some", "trouble", "1 of 2 reels failed. gone: ", lost),
    ):
        cli.run("render", tmp_path / f"{name}.json")
        job = newest(user)
        assert job["state"] == ("failed" if state == "refused" else "complete")
        expect(row(page, job["job_id"])).to_contain_text(re.compile(f"^{state}.*{cause}"))
        row(page, job["job_id"]).click()
        expect(page.locator(".inspector")).to_contain_text(job["job_id"])
        named = page.locator(".inspector .fault b", has_text="Cue")
        expect(named).to_have_text([f"Cue {cue['id']} “{cue['name']}”" for cue in places])
        for shown in (row(page, job["job_id"]), page.locator(".inspector")):
            expect(shown).not_to_contain_text(FOR_AGENTS)
        assert f"{state}: {cause}" in cli.run("jobs", "--limit", 1).stdout
    expect(page.locator(".inspector").get_by_role("link", name="Reel", exact=True)).to_be_visible()


def test_words_for_agents_are_left_out(page):
    page.show("runs")
    explain = "async (errors) => errors.map((await import('/dashboard/core/causes.js')).explain)"
    again = "Run it again, with a new `idempotency_key` if it had one. Its takes are kept."
    faults = [{"message": "Cue A: No file."}, {"message": "It is also that of /cues/2."}]
    errors = [
        ({"message": "It ended.", "hint": again}, "It ended. Run it again. Its takes are kept."),
        ({"message": "The job has ended.", "hint": "`get_job` reads it."}, "The job has ended."),
        ({"message": "No /a/cues/1.wav.", "hint": "Set `audio_path`."}, "No /a/cues/1.wav. Set `audio_path`."),
        ({"message": "2 faults. /cues/0: …", "faults": faults}, "Cue A: No file. It is also that of cue number 3."),
    ]
    assert page.evaluate(explain, [error for error, _ in errors]) == [text for _, text in errors]
    worded = "async (warnings) => warnings.map((await import('/dashboard/core/causes.js')).warningOf)"
    warnings = [{"text": "It is late. `get_job` says more."}, {"text": "See `get_job`."}]
    assert page.evaluate(worded, warnings) == ["It is late.", "See `get_job`."]


def test_conforms_and_spotting_show_their_notes(page, user, tmp_path):
    cuts = {"old_cut": str(ROOT / "examples/trailer-cut1.edl"), "new_cut": str(ROOT / "examples/trailer-cut2.edl")}
    sheet = sheet_of({"at_seconds": 1, "direction": "a knock"}, name=MARKUP)
    page.show(f"runs/{user.finished('conform_cue_sheet', sheet=sheet, **cuts)['job_id']}")
    expect(page.locator(".inspector h1")).to_have_text(f"{MARKUP} to trailer-cut2")
    expect(page.locator(".inspector")).to_contain_text("The old cut does not fit the sheet.")

    movie = write_movie(tmp_path / "cut.mov", [frame for seed in range(3) for frame in shot(seed, 24)])
    row(page, user.finished("spot_picture", path=str(movie))["job_id"]).click()
    expect(page.locator(".inspector .facts div", has_text="Cues")).to_have_text("Cues3")
    expect(page.locator(".inspector")).to_contain_text("The file names no start, so 00:00:00:00 is assumed.")


def test_jobs_before_the_last_200_are_reached(page, user, hit_file):
    sheet = endless_sheet(audio_path=hit_file)
    endless = user.call("render_cue_sheet", **sheet)["job_id"]
    try:
        for _ in range(200):
            user.call("cancel_job", job_id=user.call("render_cue_sheet", **sheet)["job_id"])
    finally:
        user.call("cancel_job", job_id=endless)
    page.show(f"runs/{endless}")
    expect(page.locator(".inspector")).to_contain_text(endless)
    expect(row(page, endless)).to_have_count(0)
    page.press_button("Show older jobs")
    expect(row(page, endless)).to_be_in_viewport()
