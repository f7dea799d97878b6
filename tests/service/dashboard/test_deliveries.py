"""The Deliveries view."""

import csv
import io
import json
import re
import shutil
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect
from rebalances import edl, scene, sheet

from browsers import MARKUP, program, row, until
from hitpoint.timeline.timecode import RATES
from movies import shot, write_movie
from support import endless_sheet, sheet_of

pytestmark = pytest.mark.slow

# Where the playhead is, each time that the play button changes.
NOTE_STARTS = """() => {
  const [button, counter] = ["Play or stop", "Playhead"].map((n) => document.querySelector(`[aria-label="${n}"]`));
  window.changes = [];
  const note = () => changes.push([button.ariaPressed, counter.value]);
  new MutationObserver(note).observe(button, { attributeFilter: ["aria-pressed"] });
}"""


def cue_at(seconds, file, cue_id="A", **more):
    return {"id": cue_id, "at_seconds": seconds, "audio_path": file, **more}


def rendered(cli, data, folder):
    return cli.call("render_cue_sheet", data, "--out", folder)


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name, exact=isinstance(name, str)).click()
    return download.value


def shows_frame(page, frame):
    until(
        page, f"(v => v && !v.seeking && Math.floor(v.currentTime * 24) === {frame})(document.querySelector('video'))"
    )


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_cue_plays_with_pre_roll_against_a_picture_that_is_loaded(any_page, user, hit_file, tmp_path):
    page = any_page
    job = user.finished("render_cue_sheet", **sheet_of(cue_at(1.5, hit_file, name=MARKUP), cue_at(5, hit_file, "B")))
    page.show(f"deliveries/{job['job_id']}/a folder name that a render ignores")
    expect(row(page, "A")).to_contain_text(MARKUP)
    expect(page.locator(".strip")).to_have_attribute("data-peaks", "0-288000")
    assert not [request for request in page.asked if "/sound" in request.url]

    page.press_button("Load picture…")
    page.get_by_label("Path", exact=True).fill(str(write_movie(tmp_path / "cut.mov", shot(0, 72))))
    page.keyboard.press("Enter")
    expect(page.locator(".player")).to_contain_text("cut.mov")
    page.keyboard.press("ArrowDown")
    playhead = page.get_by_label("Playhead")
    expect(playhead).to_have_value("01:00:01:12")
    shows_frame(page, 36)
    page.get_by_label("The picture's first frame").fill("01:00:01:00")
    page.keyboard.press("Enter")
    shows_frame(page, 12)
    page.press_button("Close picture")
    expect(page.locator(".player")).to_have_count(0)
    page.keyboard.press("+")
    expect(page.locator(".strip")).to_have_attribute("data-peaks", "0-144000")

    page.evaluate(NOTE_STARTS)
    page.keyboard.press("Shift+C")
    assert until(page, "changes.length === 2 && changes") == [["true", "01:00:00:12"], ["false", "01:00:01:12"]]
    page.press_button("Play B")
    assert until(page, "changes.length === 4 && changes")[2:] == [["true", "01:00:04:00"], ["false", "01:00:05:00"]]
    page.keyboard.press("Space")
    assert until(page, "changes.length === 6 && changes")[4:] == [["true", "01:00:04:00"], ["false", "01:00:05:23"]]


def test_the_sheets_picture_plays_and_its_review_copy_stands_in_for_it(page, cli, hit_file, tmp_path):
    movie = write_movie(tmp_path / "cut.mov", shot(0, 72), timecode="00:59:59:00")
    data = sheet_of(cue_at(1, hit_file), picture="cut.mov", markers=["movie", "review_movie"])
    (tmp_path / "reel.json").write_text(json.dumps(data))
    job = cli.call("render_show", {"reels": [str(tmp_path / "reel.json")]})
    files = job["result"]["reels"][0]["result"]["files"]
    page.show(f"deliveries/{job['job_id']}")
    row(page, "A").click()
    expect(page.locator(".player b")).to_have_text("cut.mov")
    shows_frame(page, 48)
    assert downloaded(page, "Movie").path().read_bytes() == Path(files["movie"]).read_bytes()

    movie.unlink()
    page.reload()
    row(page, "A").click()
    expect(page.locator(".player b")).to_have_text(Path(files["review_movie"]).name)
    shows_frame(page, 48)


@pytest.mark.parametrize("kind", ["sheet", "reel", "show"])
def test_after_a_conform_the_cue_to_review_comes_first(page, cli, user, hit_file, tmp_path, kind):
    a, b, c, d, e = map(scene, "ABCDE")
    cues = [{"id": cue_id, "at": at, "audio_path": hit_file} for cue_id, at in (("sure", 5), ("twice", 60))]
    data = sheet(f"Doubted {kind}", 1, [a, b, c], *cues, defaults={})
    cuts = ["--old", edl(tmp_path, "old", [a, b, c]), "--new", edl(tmp_path, "new", [a, c, d, b, e, b])]
    (tmp_path / "sheet.json").write_text(json.dumps(data))
    (tmp_path / "show.json").write_text(json.dumps({"name": "Film", "reels": ["sheet.json"]}))
    if kind == "reel":
        user.call("create_reel", reel=data["name"], sheet=data)
    verb = ["reel", "conform", data["name"]] if kind == "reel" else ["conform", tmp_path / f"{kind}.json"]
    job = json.loads(cli.run(*verb, *cuts, "--render", "--json").stdout)["render"]

    result = job["result"]["reels"][0]["result"] if kind == "show" else job["result"]
    report = json.loads(Path(result["files"]["report_json"]).read_text("utf-8"))
    table = csv.DictReader(io.StringIO(Path(result["files"]["report_csv"]).read_text("utf-8-sig")))
    for listed in (result["cues"], report["cues"], table):
        assert [cue["id"] for cue in listed if cue["review"]] == ["twice"]
    page.show(f"deliveries/{job['job_id']}")
    expect(page.locator("tr[data-id] .badge")).to_have_text(["review", "ok"])
    expect(page.locator("tr[data-id]").first).to_contain_text(re.compile("twice.*To review after a picture change"))
    expect(page.locator(".facts div", has_text="To review")).to_have_text("To review1")
    expect(page.locator(".shelf [aria-current=true]")).to_contain_text("1 to review")


def test_a_timecode_after_midnight_is_found(page, user, hit_file):
    timeline = {"start_timecode": "23:59:55:00", "duration_seconds": 12}
    job = user.finished("render_cue_sheet", **sheet_of(cue_at(1, hit_file), timeline=timeline))
    page.show(f"deliveries/{job['job_id']}")
    page.get_by_label("Playhead").fill("00:00:05:00")
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_label("Playhead")).to_have_value("00:00:05:01")

    around = """async ([fps, start, labels]) => {
      const clock = new (await import("/dashboard/core/timecode.js")).Clock(fps, start);
      return labels.map((label) => clock.frameOnTrack(label)).map((frame) => [frame - clock.start, clock.label(frame)]);
    }"""
    for name, rate in RATES.items():
        for start in (rate.frames_per_day - 100, 100):
            wanted = [[by, rate.label(start + by)] for by in (-5000, -101, 0, 99, 100, 300_000)]
            assert page.evaluate(around, [name, rate.label(start), [label for _, label in wanted]]) == wanted


def test_each_file_is_downloaded_and_all_as_one_zip(page, cli, hit_file, tmp_path):
    cues = [cue_at(1, hit_file, "door", name="Tür 扉", group="Doors"), {"id": "knock", "at_seconds": 1, "group": "A/B"}]
    cues[1] |= {"direction": "a knock", "length_s": 1}
    output = {"channels": "5.1", "group_stems": True, "split_mono": True}
    data = sheet_of(*cues, name="Bobine é", output=output, markers=["edl", "reaper", "aaf_linked"])
    data["timeline"]["duration_seconds"] = 3
    folder = tmp_path / "out"
    job = rendered(cli, data, folder)
    written = files_in(folder)
    (folder / "private.txt").write_text("Not part of it.")
    result = job["result"]
    page.show(f"deliveries/{job['job_id']}")
    expect(row(page, "door")).to_contain_text("Doors 1")
    expect(page.locator(".facts")).to_contain_text("24 bit 5.1")
    clip = next(Path(cue["clip"]["path"]) for cue in result["cues"] if cue["id"] == "door")
    for name, path in (("A/B stem", Path(result["files"]["group_stems"]["A/B"])), ("Download the clip of door", clip)):
        download = downloaded(page, name)
        assert (download.suggested_filename, download.path().read_bytes()) == (path.name, path.read_bytes())

    download = downloaded(page, re.compile("Download all"))
    assert download.suggested_filename == "Bobine é.zip"
    with zipfile.ZipFile(download.path()) as archive:
        assert {entry.compress_type for entry in archive.infolist()} == {zipfile.ZIP_STORED}
        assert {name.removeprefix("Bobine é/"): archive.read(name) for name in archive.namelist()} == written
        archive.extractall(tmp_path / "mixer")
    subprocess.run([program("unzip", "UNZIP"), "-tq", download.path()], check=True)
    project = tmp_path / "mixer" / "Bobine é" / Path(result["files"]["reaper"]).name
    sounds = re.findall(r'FILE "(.*)"', project.read_text("utf-8"))
    assert sounds
    assert all(not Path(sound).is_absolute() and (project.parent / sound).is_file() for sound in sounds)

    page.press_button("All files…")
    links = page.locator("dialog a").evaluate_all("(all) => all.map((a) => [a.ariaLabel ?? a.textContent, a.href])")
    assert {name: page.request.get(url).body() for name, url in links} == written


def test_no_route_serves_the_files_of_a_job_that_took_the_folder(page, cli, user, hit_file, tmp_path):
    folder = tmp_path / "out"
    first = rendered(cli, sheet_of(cue_at(1, hit_file), markers=["edl"]), folder)
    base = f"/jobs/{first['job_id']}"
    track = Path(first["result"]["track"]["path"])
    names = [file["name"] for file in user.call("get_delivery", job_id=first["job_id"])["files"]]
    of_track = [
        f"{base}/{route}" for route in ("files/track", "sound", f"written/{names.index(track.name) + 1}", "zip")
    ]

    def refused(routes):
        answers = [*map(user.get, routes), user.post("/tools/get_waveform", json={"job_id": first["job_id"]})]
        return {answer.status_code for answer in answers} == {404}

    shutil.copytree(folder, tmp_path / "backup", copy_function=shutil.copy)
    for path in (track, Path(first["result"]["track"]["provenance"])):
        path.unlink()
    assert rendered(cli, sheet_of(cue_at(2, hit_file)), folder)["result"]["track"]["path"] == str(track)
    assert refused(of_track)
    page.show(f"deliveries/{first['job_id']}")
    expect(page.locator(".notice.fault")).to_contain_text(
        f"2 files moved, deleted or changed since the render: {track.name}"
    )
    with zipfile.ZipFile(downloaded(page, re.compile("Download what is left")).path()) as archive:
        assert archive.namelist() == [f"Reel/{name}" for name in names if not name.startswith(track.name)]

    shutil.rmtree(folder)
    rendered(cli, sheet_of(cue_at(3, hit_file), markers=["edl"]), folder)
    expect(page.locator(".work")).to_contain_text("This delivery is gone")
    expect(page.locator(".shelf [aria-current=true]")).to_contain_text("Gone")
    assert refused([*of_track, f"{base}/files/manifest", f"{base}/files/edl", f"{base}/zip?only=left"])
    assert user.post("/tools/get_picture", json={"job_id": first["job_id"]}).status_code == 404

    shutil.rmtree(folder)
    (tmp_path / "backup").rename(folder)
    page.evaluate("dispatchEvent(new Event('focus'))")
    assert downloaded(page, "Track WAV").path().read_bytes() == track.read_bytes()
    expect(page.locator(".notice.fault")).to_have_count(0)


def test_a_delivery_outlasts_its_jobs_record_and_is_listed_behind_later_ones(page, cli, user, hit_file):
    old = user.finished("render_cue_sheet", **sheet_of(cue_at(1, hit_file), name="Long ago"))["job_id"]
    later = user.finished("render_cue_sheet", **sheet_of(cue_at(1, hit_file), name="Later"))["job_id"]
    with closing(sqlite3.connect(cli.home / "hitpoint.db", timeout=30)) as db, db:
        copy = """INSERT INTO deliveries (job_id, asked, record, written)
            SELECT ?1, asked, json_set(record, '$.job_id', ?1), written FROM deliveries WHERE job_id = ?2"""
        db.executemany(copy, [(f"{later}-{number}", later) for number in range(60)])
        db.execute("DELETE FROM jobs WHERE job_id = ?", (old,))
    page.show("deliveries")
    expect(page.locator("h1")).to_have_text("Later")
    expect(page.locator(".shelf a")).to_have_count(50)
    page.press_button("Show more")
    page.locator(f".shelf a[href$='{old}']").click()
    expect(page.locator("h1")).to_have_text("Long ago")
    expect(page.locator(".strip")).to_have_attribute("data-peaks", "0-288000")
    assert downloaded(page, "Track WAV").path().read_bytes().startswith(b"RIFF")


def test_each_reel_that_a_stopped_show_delivered_is_a_delivery(page, user, hit_file, tmp_path):
    cue = cue_at(1, hit_file)
    short, endless = tmp_path / "short.json", tmp_path / "endless.json"
    short.write_text(json.dumps(sheet_of(cue, name="Twin #", timeline={"duration_seconds": 3})))
    endless.write_text(json.dumps(endless_sheet(audio_path=hit_file)))
    user.call("create_reel", reel="Twin #", sheet=sheet_of(cue, output={"format": "AIFF"}))
    reels = [str(tmp_path / "gone.json"), str(short), {"reel": "Twin #"}, str(endless)]
    job_id = user.call("render_show", name=MARKUP, reels=reels)["job_id"]
    try:
        page.show(f"deliveries/{job_id}")
        shelved = page.locator(f".shelf a[href*='{job_id}']")
        expect(shelved.first).to_contain_text(f"Twin #{MARKUP} · ")
        expect(shelved.locator("b")).to_have_text(["Twin #", "Twin # 2"])
    finally:
        assert user.call("cancel_job", job_id=job_id)["state"] == "stopped"
    expect(page.locator(".strip")).to_have_attribute("data-peaks", "0-144000")

    page.show(f"runs/{job_id}")
    named = page.locator("section", has_text="Delivered before it ended").get_by_role("link")
    expect(named).to_have_text(["Twin #", "Twin # 2"])
    named.last.click()
    expect(page.locator(".strip")).to_have_attribute("data-peaks", "0-288000")

    page.show("reels/Twin%20%23")
    page.get_by_role("link", name="Hear v1").click()
    expect(page.locator(".strip")).to_have_attribute("data-peaks", "0-288000")
    expect(page.locator(".shelf [aria-current=true]")).to_have_attribute("href", re.compile("Twin%20%23%202$"))
    with page.expect_response(re.compile("/sound")) as heard:
        page.press_button("Play A")
    assert heard.value.ok
    assert downloaded(page, "Track AIFF").path().read_bytes().startswith(b"FORM")
