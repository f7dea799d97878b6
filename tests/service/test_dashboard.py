"""The dashboard in headless Chromium."""

import json
import os
import re
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright
from rebalances import edl, scene, sheet

from hitpoint.schema.sheet_file import read_sheet
from hitpoint.timeline.timecode import RATES
from movies import shot, write_movie
from support import ROOT, endless_sheet, sheet_of

MARKUP = "<img src=x onerror=alert(1)>"
SURROUND_STEMS = {"channels": "5.1", "group_stems": True}
CUTS = {key: str(ROOT / "examples" / f"trailer-cut{n}.edl") for key, n in (("old_cut", 1), ("new_cut", 2))}
FILM = """async () => {
  const canvas = document.createElement("canvas"), recorder = new MediaRecorder(canvas.captureStream());
  const painting = setInterval(() => canvas.getContext("2d").fillRect(Math.random() * 300, 0, 9, 150), 40);
  recorder.start();
  setTimeout(() => (recorder.stop(), clearInterval(painting)), 2500);
  const { data } = await new Promise((done) => (recorder.ondataavailable = done));
  return [...new Uint8Array(await data.arrayBuffer())];
}"""
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def context(cli):
    if not (chromium := shutil.which(os.environ.get("CHROMIUM", "chromium"))):
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("no chromium on PATH, or in CHROMIUM")
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=chromium).new_context()
        page = context.new_page()
        page.goto(cli.run("dashboard", "--no-open").stdout.splitlines()[-1])
        expect(page.locator("#activity")).to_have_text("Idle")
        context.url = page.url
        page.close()
        yield context


@pytest.fixture
def page(context):
    """Any console error, and any request for another origin, fails the test."""
    page, faults = context.new_page(), []
    page.asked = []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: page.asked.append(request))
    page.show = lambda route: page.goto(f"{context.url}#/{route}")
    page.press_button = lambda name: page.get_by_role("button", name=name, exact=True).click()
    yield page
    faults += page.locator("#message.failed").all_inner_texts()
    page.close()
    assert not faults
    assert [r.url for r in page.asked if not r.url.removeprefix("blob:").startswith(context.url)] == []


def row(page, row_id):
    return page.locator(f'tr[data-id="{row_id}"]')


def until(page, condition):
    """The page's policy forbids the `eval` that Playwright's own wait needs."""
    deadline = time.monotonic() + 20
    while not (found := page.evaluate(f"({condition}) || false")):  # NaN is true in Python.
        assert time.monotonic() < deadline, condition
        page.wait_for_timeout(20)
    return found


def click_slowly(page, target):
    """The button stays down until the page has had its answers, and the time to draw them."""
    target.hover()
    page.mouse.down()
    page.wait_for_timeout(250)
    page.mouse.up()


def cues_of(cli, reel):
    return {cue["id"]: cue for cue in cli.call("get_reel", {"reel": reel})["sheet"]["cues"]}


@pytest.mark.slow
def test_a_job_is_followed_to_its_end_cancelled_and_run_again(page, http, hit_file):

    asset = http.post("/audio?purpose=cue&name=hit.wav", content=Path(hit_file).read_bytes()).json()["asset_id"]
    page.show("runs")
    expect(page.locator("#activity")).to_have_text("Idle")
    endless = http.post("/cue-sheets", json=endless_sheet(asset_id=asset)).json()["job_id"]
    try:
        sheet = sheet_of({"at_seconds": 1, "asset_id": asset}, name=MARKUP)
        short = http.post("/cue-sheets", json=sheet, headers={"Hitpoint-Client": "Spotter"}).json()["job_id"]
        expect(row(page, short)).to_contain_text(re.compile(f"{re.escape(MARKUP)}Spotter.*Waiting for its turn"))
        row(page, endless).click()
        expect(page.locator(".inspector")).to_contain_text(endless)
        page.press_button("Cancel")
        expect(row(page, endless)).to_contain_text("stopped")
    finally:
        http.post(f"/jobs/{endless}/cancel")
    expect(row(page, short)).to_contain_text("complete")
    page.keyboard.press("ArrowUp")
    expect(page.locator(".inspector")).to_contain_text(short)
    page.press_button("Run again")
    expect(page.locator(".inspector")).not_to_contain_text(short)
    expect(page.locator(".inspector tr", has_text="render-sound").locator("td").nth(1)).to_have_text("1")
    expect(page.locator("tr[aria-current]")).to_contain_text(re.compile(r"complete.*Spotter.*\d s"))


@pytest.mark.slow
def test_a_cue_plays_with_pre_roll_against_a_local_picture(page, cli, hit_file):
    cues = [
        {"id": "A", "name": MARKUP, "at_timecode": "01:00:01:12", "audio_path": hit_file},
        {"id": "B", "at_seconds": 4, "audio_path": hit_file},
    ]
    job = cli.call("render_cue_sheet", sheet_of(*cues))
    page.show(f"deliveries/{job['job_id']}")
    expect(row(page, "A")).to_contain_text(MARKUP)
    expect(page.locator(".strip")).to_have_attribute("data-peaks", "0-288000")
    assert not [request for request in page.asked if "/sound" in request.url]

    film = {"name": "cut.webm", "mimeType": "video/webm", "buffer": bytes(page.evaluate(FILM))}
    page.locator("input[type=file]").set_input_files(film)
    page.keyboard.press("ArrowDown")
    expect(page.get_by_label("Playhead")).to_have_value("01:00:01:12")
    until(page, "Math.abs(document.querySelector('video').currentTime - 1.5) < 0.01")
    page.keyboard.press("+")
    expect(page.locator(".strip")).to_have_attribute("data-peaks", "0-144000")

    page.evaluate("void (track.onplaying = () => (window.began ??= [track.currentTime]))")
    page.keyboard.press("Space")
    assert 0.5 <= until(page, "window.began")[0] < 1
    until(
        page,
        "(v => !v.paused && Math.abs(v.currentTime - track.currentTime) < 1 / 24)(document.querySelector('video'))",
    )
    page.keyboard.press("Space")
    until(page, "track.paused && document.querySelector('video').paused")
    assert max(len(request.post_data_buffer or b"") for request in page.asked) < 200 < len(film["buffer"])


@pytest.mark.slow
def test_a_review_copy_is_shown_in_sync_and_the_movie_is_downloaded(page, cli, hit_file, tmp_path):
    movie = write_movie(tmp_path / "cut.mov", shot(0, 72), timecode="00:59:59:00")
    cue = {"id": "A", "at_seconds": 1, "audio_path": hit_file}
    job = cli.call("render_cue_sheet", sheet_of(cue, picture=str(movie), markers=["movie", "review_movie"]))
    page.show(f"deliveries/{job['job_id']}")
    row(page, "A").click()
    until(page, "(v => v.videoWidth === 160 && Math.abs(v.currentTime - 2) < 0.01)(document.querySelector('video'))")
    with page.expect_download() as download:
        page.get_by_role("link", name="Movie", exact=True).click()
    assert download.value.path().read_bytes() == Path(job["result"]["files"]["movie"]).read_bytes()


@pytest.mark.slow
def test_each_reel_of_a_show_is_a_delivery(page, cli, hit_file, tmp_path):
    cue = {"id": "A", "at_seconds": 1, "audio_path": hit_file}
    short = tmp_path / "short.json"
    short.write_text(json.dumps(sheet_of(cue, name="Twin #", timeline={"duration_seconds": 3})))
    cli.call("create_reel", {"reel": "Twin #", "sheet": sheet_of(cue, output={"format": "AIFF"})})
    reels = [str(tmp_path / "gone.json"), str(short), {"reel": "Twin #"}]
    job = cli.call("render_show", {"name": MARKUP, "reels": reels}, exits=5)
    page.show("runs")
    expect(page.locator(".inspector")).to_contain_text(f"gonefailed{job['result']['reels'][0]['error']['message']}")
    expect(row(page, job["job_id"])).to_contain_text("Not every reel was delivered.")
    page.get_by_role("link", name="Twin #", exact=True).click()
    expect(page.locator(".strip")).to_have_attribute("data-peaks", "0-144000")
    expect(page.locator(".shelf a", has_text=f"{MARKUP} · ").locator("b")).to_have_text(["Twin #", "Twin # 2"])

    page.show("reels/Twin%20%23")
    page.get_by_role("link", name="Hear v1").click()
    expect(page.locator(".strip")).to_have_attribute("data-peaks", "0-288000")
    expect(page.locator(".shelf [aria-current] b")).to_have_text("Twin # 2")
    page.press_button("Play A")
    assert until(page, "track.duration") == 6
    with page.expect_download() as download:
        page.get_by_role("link", name="Track AIFF").click()
    assert download.value.path().read_bytes() == Path(job["result"]["reels"][2]["result"]["track"]["path"]).read_bytes()


def test_a_plain_sheets_change_is_kept_as_a_reel_and_its_cues_are_settled(page, cli):
    job = cli.call("conform_cue_sheet", {"sheet": read_sheet(ROOT / "examples" / "trailer.yaml").data, **CUTS})
    doubted, removed = (next(c for c in job["result"]["cues"] if c["status"] == s) for s in ("review", "removed"))
    page.show(f"changes/{job['job_id']}")
    page.get_by_label("The reel's name").fill("Settled")
    page.press_button("Keep as a reel")
    page.press_button("Accept")
    expect(row(page, doubted["id"])).to_contain_text("accepted")
    assert "review" not in cues_of(cli, "Settled")[doubted["id"]]["was"]

    page.press_button("Undo")
    expect(row(page, doubted["id"])).to_contain_text("review")
    row(page, doubted["id"]).click()
    page.press_button(f"Use {doubted['alternatives'][0]}")
    page.press_button("Restore")
    expect(row(page, removed["id"])).to_contain_text("restored")
    cues = cues_of(cli, "Settled")
    assert cues[doubted["id"]]["at_timecode"] == doubted["alternatives"][0]
    assert not cues[removed["id"]].keys() & {"enabled", "was"}


def test_a_conform_is_named_by_its_sheet_or_reel_and_cut_and_shows_its_warnings(page, http):
    def handed_over(path):
        return http.post(f"/audio?purpose=document&name={path.name}", content=path.read_bytes()).json()["asset_id"]

    cuts = {f"{key}_id": handed_over(Path(path)) for key, path in CUTS.items()}
    sheet = sheet_of({"at_seconds": 1, "direction": "a knock"}, name=MARKUP)
    http.post("/reels", json={"reel": "Short", "sheet": sheet}).raise_for_status()
    page.show("runs")
    for name, what in ((MARKUP, {"sheet": sheet}), ("Short", {"reel": "Short"})):
        row(page, http.finished("/conform", what | cuts)["job_id"]).click()
        expect(page.locator(".inspector h1")).to_have_text(f"{name} to trailer-cut2")
        expect(page.locator(".inspector")).to_contain_text("The old cut does not fit the sheet.")


@pytest.mark.slow
def test_a_proposal_is_heard_picked_and_undone_and_a_cue_is_edited(page, cli, hit_file):
    cue = {"id": "A", "name": MARKUP, "at_timecode": "01:00:02:00", "audio_path": hit_file}
    cli.call("create_reel", {"reel": "Picks / 1", "sheet": sheet_of(cue)})
    page.show("reels/Picks%20%2F%201")
    expect(row(page, "A")).to_contain_text(MARKUP)
    variations = [{"label": label, "patch": {"gain_db": gain}} for label, gain in (("Soft", -9), (MARKUP, -3))]
    cli.call("propose_variations", {"reel": "Picks / 1", "cue": "A", "variations": variations})
    page.press_button("Play option B")
    until(page, "audition.currentTime > 0")
    page.press_button("Pick B")
    expect(row(page, "A")).to_contain_text("−3.0")
    expect(page.locator(".history li").first).to_contain_text(MARKUP)
    page.press_button("Undo")
    expect(row(page, "A")).not_to_contain_text("−3.0")
    assert cues_of(cli, "Picks / 1")["A"] == cue

    page.keyboard.type("..")
    expect(row(page, "A")).to_contain_text("01:00:02:02")
    page.get_by_label("Gain, dB").fill("-4.5")
    click_slowly(page, page.get_by_role("button", name="Render"))
    expect(page.locator(".deliveries tr[data-id=A]")).to_contain_text("01:00:02:02−4.5")


def test_a_reel_redraws_around_a_held_click_and_a_half_typed_gain(page, http):
    cues = [{"id": id_, "at_seconds": at, "direction": "a knock"} for id_, at in (("A", 1), ("B", 2))]
    http.post("/reels", json={"reel": "Busy", "sheet": sheet_of(*cues)}).raise_for_status()
    page.show("reels/Busy")
    gain = page.get_by_label("Gain, dB")
    gain.fill("-2")
    click_slowly(page, row(page, "B"))
    expect(row(page, "A")).to_contain_text("−2.0")
    expect(page.locator("tr[aria-current]")).to_have_attribute("data-id", "B")
    expect(gain).to_have_value("0")

    gain.select_text()
    page.keyboard.type("-1")
    ops = [{"type": "cue.set", "cue": "B", "patch": {"name": "Renamed", "gain_db": 3}}]
    http.post("/reel/ops", json={"reel": "Busy", "ops": ops}).raise_for_status()
    expect(row(page, "B")).to_contain_text("Renamed")
    page.keyboard.type("2\n.")
    expect(row(page, "B")).to_contain_text("01:00:02:01−12.0")


def test_cues_in_bars_are_listed_by_their_time(page, http):
    places = {"A": {"at_bar": "3"}, "B": {"at_seconds": 4}, "C": {"at_bar": "1|3"}, "D": {"at_frame": 12}}
    tempo = [{"bpm": 120, "at_seconds": 0.5}, {"bar": 2, "bpm": 80}]
    sheet = sheet_of(*({"id": id_, "direction": "a knock", **at} for id_, at in places.items()))
    sheet["timeline"]["tempo"] = tempo
    http.post("/reels", json={"reel": "Bars & beats", "sheet": sheet}).raise_for_status()
    page.show("reels/Bars%20%26%20beats")
    in_order = ["01:00:00:12", "01:00:01:12 bar 1|3", "01:00:04:00", "01:00:05:12 bar 3"]
    expect(page.locator("tbody td:nth-child(4)")).to_have_text(in_order)


@pytest.mark.slow
def test_a_take_is_found_opened_for_agents_and_adjusted(page, cli):
    asked = {"direction": "a wooden knock", "name": "Gavel", "length_s": 1, "variations": 1}
    take_id = cli.call("generate_impact", asked)["result"]["variations"][0]["take_id"]
    page.show("takes")
    page.get_by_label("Search takes").fill("gavel")
    expect(page.locator("tbody tr")).to_have_count(1)
    row(page, take_id).click()
    until(page, "document.querySelector('.plot')?.naturalWidth")
    page.keyboard.press("f")
    expect(row(page, take_id)).to_contain_text("★")
    assert cli.call("get_take", {"take_id": "open"})["take_id"] == take_id
    page.press_button("darker")
    expect(page.locator(".inspector")).to_contain_text("Version 2")
    until(page, "audition.currentTime > 0")


def test_the_pages_timecode_is_the_services(page):
    page.show("runs")
    frames = [0, 1799, 1800, 3597, 3600, 17981, 17982, 107892, 215784, 1234567]
    both_ways = """async ([fps, frames]) => {
      const clock = new (await import("/dashboard/timecode.js")).Clock(fps);
      return frames.map((frame) => [clock.label(frame), clock.frame(clock.label(frame))]);
    }"""
    for name, rate in RATES.items():
        assert page.evaluate(both_ways, [name, frames]) == [[rate.label(frame), frame] for frame in frames]


def test_a_page_on_another_port_can_neither_read_nor_drive_it(context, cli):
    cookies, api = [], f"{context.url}api/page/v1"

    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            cookies.append(self.headers["Cookie"])
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<iframe src="{context.url}"></iframe>'.encode())

    attempts = """async ([api, sheet]) => {
      const post = { method: "POST", credentials: "include", body: JSON.stringify({ reel: "Planted", sheet }) };
      const tries = [
        fetch(`${api}/tools/create_reel`, { ...post, mode: "no-cors" }),
        fetch(`${api}/tools/create_reel`, { ...post, headers: { "Hitpoint-Page": "" } }),
        fetch(`${api}/events`, { credentials: "include" }),
      ];
      return [localStorage.length, (await Promise.allSettled(tries)).map((one) => one.value?.status ?? 0)];
    }"""
    with ThreadingHTTPServer(("127.0.0.1", 0), Other) as server, context.new_page() as page:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/api/page/v1/")
        assert page.evaluate(attempts, [api, sheet_of()]) == [0, [0, 0, 0]]
        assert not page.frames[1].url.startswith(context.url)
        server.shutdown()
    assert "Planted" not in [reel["reel"] for reel in cli.call("list_reels")["reels"]]
    assert cookies[0].startswith("hitpoint-")
    assert httpx.post(f"{api}/tools/list_reels", headers={"Cookie": cookies[0]}, trust_env=False).status_code == 401


@pytest.mark.slow
def test_each_reel_of_a_rebalance_opens_and_an_undo_takes_back_all(page, cli, tmp_path):
    a, b, c, d = map(scene, "ABCD")
    for hour, uses in enumerate(([a, b], [c, d]), 1):
        data = sheet("Part", hour, uses, {"id": "near", "at": 5}, {"id": "far", "at": 60})
        cli.call("create_reel", {"reel": f"Part {hour}", "sheet": data, "cut": edl(tmp_path, f"old{hour}", uses, hour)})
    cuts = [edl(tmp_path, f"new{hour}", uses, hour) for hour, uses in enumerate(([a], [b, c], [d]), 1)]
    reels = zip([{"reel": "Part 1"}, {"reel": "Part 2"}, {"name": MARKUP + "3"}], cuts, strict=True)
    job = cli.call("conform_show", {"name": "Parts", "reels": [reel | {"new_cut": cut} for reel, cut in reels]})
    page.show("runs")
    expect(row(page, job["job_id"])).to_contain_text("Conform show")
    row(page, job["job_id"]).click()
    page.get_by_role("link", name=MARKUP + "3").click()
    expect(page.locator("h1")).to_have_text("A new reel → new3")
    expect(row(page, "far")).to_contain_text("03:00:00:12")
    page.get_by_role("link", name="Part 2", exact=True).click()
    expect(row(page, "far")).to_contain_text("It went from Part 1 to Part 2")
    expect(page.locator("tr", has_text="left")).to_contain_text("02:00:02:12")
    page.press_button("Undo")
    expect(page.locator("#message")).to_contain_text("Part 1: undone too")
    assert list(cues_of(cli, "Part 1")) == ["near", "far"]


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["conform_cue_sheet", "conform_show"])
def test_a_conform_from_movies_shows_the_frames_to_review(page, cli, tmp_path, tool):
    a, b, c, d = (list(shot(seed, 24)) for seed in range(4))
    old = write_movie(tmp_path / "old.mov", a + b + c, timecode="01:00:00:00")
    new = write_movie(tmp_path / "new.mov", a + c + d + b + d[::-1] + b, timecode="01:00:00:00")
    timeline = {"fps": "24", "start_timecode": "01:00:00:00", "end_timecode": "01:00:03:00"}
    data = {"name": "Twice", "timeline": timeline, "cues": [{"id": "B", "at_seconds": 1.5, "direction": "a knock"}]}
    asked = {"sheet": data, "old_cut": str(old), "new_cut": str(new)}
    job = cli.call(tool, {"name": "Film", "reels": [asked]} if tool == "conform_show" else asked)
    (path,) = job["result"].get("reels", [job["result"]])[0]["files"]["review_frames"]
    page.show(f"changes/{job['job_id']}")
    with page.expect_response(re.compile("review_frames")) as shown:
        page.press_button("Frames to review")
    assert shown.value.body() == Path(path).read_bytes()
    until(page, "document.querySelector('dialog img').naturalWidth > 0")
    page.press_button("Close")
    expect(page.locator("dialog")).to_have_count(0)
    for absent in ("reels/1/review_frames/2", "reels/0/review_frames/1", "files/review_frames"):
        assert page.request.get(shown.value.url.replace("reels/1/review_frames/1", absent)).status == 404


@pytest.mark.slow
def test_a_spotting_job_shows_its_cue_count_and_notes(page, cli, tmp_path):
    movie = write_movie(tmp_path / "cut.mov", [frame for seed in range(3) for frame in shot(seed, 24)])
    job = cli.call("spot_picture", {"path": str(movie)})
    page.show("runs")
    row(page, job["job_id"]).click()
    expect(page.locator(".inspector .facts div", has_text="Cues")).to_have_text("Cues3")
    expect(page.locator(".inspector")).to_contain_text("The file names no start, so 00:00:00:00 is assumed.")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("starts", "edges"),
    [
        (["00:59:52:00", "00:59:55:00"], ["00:59:52:00", "00:59:52:00"]),
        (["01:00:00:00", "01:59:52:00"], ["00:59:52:00", "01:59:52:00"]),
        (["01:00:00:00", "01:20:00:00"], ["01:00:00:00", "01:20:00:00"]),
    ],
)
def test_cuts_with_other_leaders_are_drawn_in_line(page, starts, edges):
    page.show("runs")
    script = """async (starts) => {
      const { leftEdges } = await import("/dashboard/change.js"), { Clock } = await import("/dashboard/timecode.js");
      const clock = new Clock("24"), cuts = starts.map((label) => ({ start: clock.frame(label) }));
      return leftEdges(cuts, clock).map((frame) => clock.label(frame));
    }"""
    assert page.evaluate(script, starts) == edges


@pytest.mark.slow
def test_a_surround_delivery_shows_its_tracks_and_gives_its_stems(page, cli, hit_file):
    cues = [{"id": group, "at_seconds": 1, "audio_path": hit_file, "group": group} for group in ("Doors", "A/B")]
    job = cli.call("render_cue_sheet", sheet_of(*cues, output=SURROUND_STEMS))
    page.show(f"deliveries/{job['job_id']}")
    expect(row(page, "Doors")).to_contain_text("Doors 1")
    expect(page.locator(".facts")).to_contain_text("24 bit 5.1")
    with page.expect_download() as download:
        page.get_by_role("link", name="A/B stem").click()
    assert download.value.path().read_bytes() == Path(job["result"]["files"]["group_stems"]["A/B"]).read_bytes()
