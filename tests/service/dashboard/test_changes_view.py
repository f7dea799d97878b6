"""The dashboard's view of picture changes."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect
from rebalances import edl, scene, sheet

from browsers import MARKUP, row, until
from hitpoint.schema.sheet_file import read_sheet
from movies import shot, write_movie
from support import ROOT

pytestmark = pytest.mark.slow

CUTS = {key: str(ROOT / "examples" / f"trailer-cut{n}.edl") for key, n in (("old_cut", 1), ("new_cut", 2))}
SEVERAL_JOBS_MS = 90_000
A, B, C, D, E = map(scene, "ABCDE")


def conformed(user, folder, reel, cues, new):
    """The id of the job that conformed a new reel of the shots A to D."""
    old = [A, B, C, D]
    user.call("create_reel", reel=reel, sheet=sheet(reel, 1, old, *cues), cut=edl(folder, "first", old))
    return user.finished("conform_cue_sheet", reel=reel, new_cut=edl(folder, "second", new))["job_id"]


def expect_states(page, **states):
    for cue, state in states.items():
        expect(row(page, cue).locator(".badge")).to_have_text(state)


def choose_file(page, title, path):
    field = page.get_by_role("dialog", name=title).get_by_label("Path", exact=True)
    field.fill(str(path))
    field.press("Enter")


def test_a_plain_sheets_change_is_kept_as_a_reel_and_its_cues_are_settled(page, user):
    job = user.finished("conform_cue_sheet", sheet=read_sheet(ROOT / "examples" / "trailer.yaml").data, **CUTS)
    doubted, removed = (next(c for c in job["result"]["cues"] if c["status"] == s) for s in ("review", "removed"))
    page.show("changes")
    expect(page).to_have_url(re.compile(job["job_id"]))
    page.get_by_label("The reel's name").fill("Settled")
    page.press_button("Keep as a reel")
    page.press_button("Accept")
    expect(row(page, doubted["id"])).to_contain_text("accepted")
    assert "review" not in user.cues_of("Settled")[doubted["id"]]["was"]

    page.press_button("Undo")
    expect(row(page, doubted["id"])).to_contain_text("review")
    page.press_button(f"Use {doubted['alternatives'][0]}")
    page.press_button("Restore")
    expect(row(page, removed["id"])).to_contain_text("restored")
    cues = user.cues_of("Settled")
    assert cues[doubted["id"]]["at_timecode"] == doubted["alternatives"][0]
    assert not cues[removed["id"]].keys() & {"enabled", "was"}


def test_the_change_follows_its_reel_and_renders_what_it_shows(page, user, http, tmp_path):
    cues = [{"id": "moved", "at": 5}, {"id": "quiet", "at": 50, "enabled": False}, {"id": "gone", "at": 100}]
    job_id = conformed(user, tmp_path, "Followed", cues, [E, A, B, C, D])
    page.show(f"changes/{job_id}")
    expect_states(page, moved="moved", quiet="off", gone="moved")
    ops = [
        {"type": "cue.move", "cue": "moved", "by_frames": 2},
        {"type": "cue.remove", "cue": "gone"},
        {"type": "cue.add", "patch": {"id": "new", "name": MARKUP, "at_frame": 9}},
    ]
    http.post("/reel/ops", json={"reel": "Followed", "ops": ops}).raise_for_status()
    expect_states(page, moved="re-placed", gone="deleted", new="added")
    expect(row(page, "moved")).to_contain_text("01:00:02:07+50")
    expect(row(page, "new")).to_contain_text(f"{MARKUP}–01:00:00:09")
    expect(page.locator(".work > header")).to_contain_text("Followed, version 3")

    def overtake(route):
        user.call("apply_ops", reel="Followed", ops=ops[:1])
        route.continue_()

    page.route("**/render_cue_sheet", overtake, times=1)
    page.press_button("Render")
    expect(page.locator("#message.failed")).to_contain_text("version 4, not 3")
    expect(row(page, "moved")).to_contain_text("01:00:02:09")
    page.press_button("Render")
    expect(page).to_have_url(re.compile("#/deliveries/"))
    assert [delivery["version"] for delivery in user.call("get_reel", reel="Followed")["deliveries"]] == [4]


def test_quick_keys_settle_each_cue_once_and_accept_never_restores(page, user, cli, tmp_path):
    doubted = {f"b{n}": 50 + n for n in range(6)}
    places = doubted | {"c0": 100, "c1": 101, "c2": 102, "a": 5}
    cues = [{"id": cue, "at": at} for cue, at in places.items()]
    job_id = conformed(user, tmp_path, "Quickly", cues, [B, D, A, E, B])
    page.show(f"changes/{job_id}")
    expect_states(page, **dict.fromkeys(doubted, "review"), c0="removed")
    page.keyboard.type("aaAaaAa")
    expect(page.locator("#message")).to_have_text("Nothing was done: c0 is not to be reviewed.")
    expect_states(page, **dict.fromkeys(doubted, "accepted"), c0="removed")
    assert user.call("get_reel", reel="Quickly")["version"] == 8

    page.keyboard.type("xr")
    expect_states(page, c0="left out", c1="restored", c2="removed")
    assert "c2: left out" in cli.run("reel", "leave-out", "Quickly", "c2").stdout
    expect_states(page, c2="left out")
    expect(page.locator(".facts")).to_contain_text("To review0Removed0")
    assert [cue.get("enabled") for cue in user.cues_of("Quickly").values()][6:9] == [False, None, False]
    page.keyboard.press("z")
    expect_states(page, c2="removed")


def test_an_undone_or_overtaken_change_says_so_and_shows_the_present(page, user, tmp_path):
    first = conformed(user, tmp_path, "Twice over", [{"id": "a", "at": 5}, {"id": "b", "at": 50}], [B, D, A, E, B])
    page.show(f"changes/{first}")
    expect(page.get_by_role("button", name="Undo")).to_have_text("Undo Conform to second")
    page.press_button("Undo")
    expect(page.get_by_role("note")).to_contain_text("This conform was undone. Twice over fits first now")
    expect_states(page, a="undone", b="undone")
    expect(page.get_by_role("button", name="Render")).to_be_disabled()
    page.press_button("Redo")
    page.press_button("Accept")
    expect_states(page, b="accepted")

    third = edl(tmp_path, "third", [scene("F"), B, D, A, E, B])
    later = user.finished("conform_cue_sheet", reel="Twice over", new_cut=third)["job_id"]
    expect_states(page, a="moved", b="settled")
    expect(row(page, "a")).to_contain_text("01:00:04:05+9601:00:06:05")
    expect(page.get_by_role("button", name="Render")).to_be_disabled()
    page.get_by_role("link", name="Later change: Conform to third").click()
    expect(page).to_have_url(re.compile(later))
    expect(page.locator("h1")).to_have_text("second → third")


def test_a_change_that_is_not_among_the_latest_jobs_is_listed_and_opens(page, user, tmp_path):
    job_id = conformed(user, tmp_path, "Long ago", [{"id": "a", "at": 5}], [E, A, B, C, D])
    page.route("**/list_jobs", lambda route: route.fulfill(json={"jobs": []}))
    page.show(f"changes/{job_id}")
    expect_states(page, a="moved")
    expect(page.locator('.shelf a[aria-current="true"]')).to_contain_text("Long ago to second")


def test_each_reel_of_a_rebalance_opens_and_an_undo_takes_back_all(page, user, tmp_path):
    for hour, uses in enumerate(([A, B], [C, D]), 1):
        data = sheet("Part", hour, uses, {"id": "near", "at": 5}, {"id": "far", "at": 60})
        user.call("create_reel", reel=f"Part {hour}", sheet=data, cut=edl(tmp_path, f"old{hour}", uses, hour))
    cuts = [edl(tmp_path, f"new{hour}", uses, hour) for hour, uses in enumerate(([A], [B, C], [D]), 1)]
    reels = zip([{"reel": "Part 1"}, {"reel": "Part 2"}, {"name": MARKUP + "3"}], cuts, strict=True)
    job = user.finished("conform_show", name="Parts", reels=[reel | {"new_cut": cut} for reel, cut in reels])
    page.show(f"changes/{job['job_id']}/3")
    expect(page.locator("h1")).to_have_text("A new reel → new3")
    expect(page.locator('[aria-current="page"].button')).to_have_text(MARKUP + "3")
    expect(row(page, "far")).to_contain_text("03:00:00:12")
    page.get_by_role("link", name="Part 2", exact=True).click()
    expect(row(page, "far")).to_contain_text("It went from Part 1 to Part 2")
    expect(page.locator("tr", has_text="left")).to_contain_text("02:00:02:12")
    page.press_button("Undo")
    expect(page.get_by_role("note")).to_contain_text("This conform was undone.")
    expect(page.locator("#message")).to_contain_text("Part 1: undone too")
    assert list(user.cues_of("Part 1")) == ["near", "far"]


def test_cuts_with_other_leaders_are_drawn_in_line(page):
    page.show("changes")
    script = """async (starts) => {
      const { leftEdges } = await import("/dashboard/changes/moves.js");
      const clock = new (await import("/dashboard/core/timecode.js")).Clock("24");
      const cuts = starts.map((label) => ({ start: clock.frame(label) }));
      return leftEdges(cuts, clock).map((frame) => clock.label(frame));
    }"""
    assert page.evaluate(script, ["00:59:52:00", "00:59:55:00"]) == ["00:59:52:00", "00:59:52:00"]
    assert page.evaluate(script, ["01:00:00:00", "01:59:52:00"]) == ["00:59:52:00", "01:59:52:00"]
    assert page.evaluate(script, ["01:00:00:00", "01:20:00:00"]) == ["01:00:00:00", "01:20:00:00"]


@pytest.fixture(scope="module")
def movies(tmp_path_factory):
    """The new movie has the old one's second shot twice. The old one has no timecode, so it starts with its sheet."""
    folder = tmp_path_factory.mktemp("changes")
    a, b, c, d = (list(shot(seed, 24)) for seed in range(4))
    old = write_movie(folder / "old.mov", a + b + c)
    new = write_movie(folder / "new.mov", a + c + d + b + d[::-1] + b, timecode="01:00:00:00")
    return str(old), str(new)


def three_seconds(**fields):
    timeline = {"fps": "24", "start_timecode": "01:00:00:00", "end_timecode": "01:00:03:00"}
    return {"timeline": timeline, "cues": [{"id": "B", "at_seconds": 1.5, "direction": "a knock"}], **fields}


@pytest.mark.parametrize("tool", ["conform_cue_sheet", "conform_show"])
def test_a_conform_from_movies_shows_the_frames_to_review(page, user, movies, tool):
    asked = {"sheet": three_seconds(name="Twice"), "old_cut": movies[0], "new_cut": movies[1]}
    job = user.finished(tool, **({"name": "Film", "reels": [asked]} if tool == "conform_show" else asked))
    (path,) = job["result"].get("reels", [job["result"]])[0]["files"]["review_frames"]
    found = user.call("get_change_movies", job_id=job["job_id"])
    assert [(side["path"], side["start"]) for side in found.values()] == [(movie, 86400) for movie in movies]
    page.show(f"changes/{job['job_id']}")
    with page.expect_response(re.compile("review_frames")) as shown:
        page.press_button("Frames to review")
    assert shown.value.body() == Path(path).read_bytes()
    until(page, "document.querySelector('dialog img').naturalWidth > 0")
    page.press_button("Close")
    expect(page.locator("dialog")).to_have_count(0)
    for absent in ("reels/1/review_frames/2", "reels/0/review_frames/1", "files/review_frames"):
        assert page.request.get(shown.value.url.replace("reels/1/review_frames/1", absent)).status == 404


def test_a_new_movie_is_given_on_the_page_and_a_cue_is_placed_by_eye(page, user, movies):
    old, new = movies
    user.call("create_reel", reel="By eye", sheet=three_seconds(picture=old))
    page.show("reels/By%20eye")
    page.press_button("New cut…")
    choose_file(page, "Choose the new cut", new)
    expect(page.locator(".place video")).to_have_count(3, timeout=SEVERAL_JOBS_MS)
    expect(page.locator("h1")).to_have_text("old → new")
    assert user.call("get_reel", reel="By eye")["sheet"]["picture"] == new

    def expect_frames(frames):
        shown = "[...document.querySelectorAll('.place video')].map((video) => Math.floor(video.currentTime * 24))"
        until(page, f"String({shown}.sort((a, b) => a - b)) === '{frames}'")

    expect_frames("36,84,132")
    expect(page.locator(".live-sound")).to_have_attribute("data-state", "ready", timeout=SEVERAL_JOBS_MS)
    for key, name in (("o", "Old"), ("2", "New 2")):
        page.keyboard.press(key)
        expect(page.locator('.place [aria-pressed="true"].play')).to_have_attribute("aria-label", f"Play {name}")
        until(page, f"!document.querySelector('[aria-label=\"{name}\"] video').paused")
    expect(page.locator('.place [aria-pressed="true"].play')).to_have_count(0)
    expect_frames("36,84,132")

    other = page.get_by_role("figure", name="New 2")
    timecode = other.locator(".mono").inner_text()
    other.get_by_role("button", name=f"Use {timecode}").click()
    expect_states(page, B="re-placed")
    expect(other).to_contain_text("placed")
    assert user.cues_of("By eye")["B"]["at_timecode"] == timecode


def test_the_page_asks_for_what_a_conform_lacks_and_says_why_one_is_refused(page, user, tmp_path):
    user.call("create_reel", reel="No cut", sheet=sheet("No cut", 1, [A, B], {"id": "a", "at": 5}))
    broken = tmp_path / "broken.mov"
    broken.write_text("This is no movie.")
    first, second = edl(tmp_path, "first", [A, B]), edl(tmp_path, "second", [B, A])
    page.show("reels/No%20cut")
    page.press_button("New cut…")
    choose_file(page, "Choose the new cut", broken)
    choose_file(page, "Choose the old cut", first)
    expect(page.get_by_role("alert")).to_contain_text("broken.mov")
    assert user.call("get_reel", reel="No cut")["version"] == 1
    page.press_button("Choose another new cut…")
    choose_file(page, "Choose the new cut", second)

    def overtake(route):
        user.call("apply_ops", reel="No cut", ops=[{"type": "cue.move", "cue": "a", "by_frames": 1}])
        route.continue_()

    page.route("**/conform_cue_sheet", overtake, times=1)
    choose_file(page, "Choose the old cut", first)
    expect(page.get_by_role("alert")).to_contain_text("version 2, not 1")
    page.press_button("Conform it as it is now")
    expect(row(page, "a")).to_contain_text("01:00:00:0601:00:02:06")


def test_a_movie_that_was_overwritten_is_not_shown_as_the_old_cut(user, movies, tmp_path):
    old = Path(shutil.copy(movies[0], tmp_path))
    job = user.finished("conform_cue_sheet", sheet=three_seconds(picture=str(old)), new_cut=movies[1])
    assert user.call("get_change_movies", job_id=job["job_id"])["old"]["path"] == str(old)
    shutil.copy(movies[1], old)
    assert user.call("get_change_movies", job_id=job["job_id"])["old"]["state"] == "gone"
