"""Spotting against picture in the dashboard."""

import numpy as np
import pytest
from playwright.sync_api import expect

from browsers import MARKUP, row, until
from movies import SOUND_RATE, shot, write_movie
from support import burst, save, sheet_of

pytestmark = pytest.mark.slow


def movie_of(path, *seeds):
    """Shots of two seconds, with a bang 1.5 s into the first."""
    sound = np.random.default_rng(0).normal(0, 0.001, 2 * len(seeds) * SOUND_RATE)
    bang = burst(rate=SOUND_RATE, lead=0, level=0.9)[:, 0]
    sound[round(1.5 * SOUND_RATE) :][: len(bang)] += bang
    pictures = np.concatenate([shot(seed, 48) for seed in seeds])
    return str(write_movie(path, pictures, timecode="01:00:00:00", sound=sound if seeds[0] == 1 else None))


@pytest.fixture(scope="module")
def movie(tmp_path_factory):
    return movie_of(tmp_path_factory.mktemp("picture") / "cut 1.mov", 1, 2, 3, 4)


def enter(page, label, text):
    field = page.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")


def open_reel(page, name):
    page.show(f"picture/{name}")
    expect(page.get_by_label("Playhead")).to_have_value("01:00:00:00")


def expect_version(page, version):
    expect(page.locator(".about")).to_contain_text(f"Version {version} ")


def chosen(page):
    return page.locator(".bar.cue > b")


def test_a_new_reel_says_what_is_wrong_with_its_movie_or_its_name(page, user, movie, tmp_path):
    user.call("create_reel", reel="Taken", sheet=sheet_of())
    (tmp_path / "notes.mov").write_text("Not a movie.\n")
    open_reel(page, "Taken")
    page.press_button("New reel…")
    enter(page, "Path", str(tmp_path / "notes.mov"))
    page.press_button("Start")
    expect(page.get_by_role("alert")).to_contain_text("notes.mov is not a movie")
    page.press_button("Another movie…")
    enter(page, "Path", movie)
    expect(page.get_by_label("The reel's name")).to_have_value("cut 1")
    enter(page, "The reel's name", "taken")
    expect(page.get_by_role("alert")).to_contain_text("There is a reel 'taken' already")
    enter(page, "The reel's name", f"{MARKUP}/1")
    expect(page.locator(".job-progress")).to_be_visible()
    expect(page.get_by_label("Reel", exact=True)).to_have_value(f"{MARKUP}/1")
    expect(page.locator(".player .name")).to_contain_text("cut 1")
    expect(page.locator(".about")).to_have_text("Version 1 · 24 fps · 0 cues")
    expect(page.get_by_label("Next cut")).to_be_enabled()
    for key, at in (("Down", "02"), ("Down", "04"), ("Up", "02")):
        page.keyboard.press(f"Shift+Arrow{key}")
        expect(page.get_by_label("Playhead")).to_have_value(f"01:00:{at}:00")
    page.get_by_label("Reel", exact=True).select_option("Taken")

    expect(page.get_by_text("This reel has no picture")).to_be_visible()
    page.press_button("Picture…")
    page.get_by_role("option", name="cut 1.mov").dblclick()
    page.press_button("Use as picture")
    expect(page.locator(".player .name")).to_contain_text("cut 1")
    assert user.call("get_reel", reel="Taken")["cut"]["name"] == "cut 1"


def test_a_render_that_ends_does_not_take_the_page_from_a_user_who_works_on(page, user):
    user.call("create_reel", reel="Works on", sheet=sheet_of({"at_seconds": 1, "direction": "a knock"}))
    open_reel(page, "Works on")
    held = []
    page.route("**/tools/render_cue_sheet", lambda route: held.append(route))
    with page.expect_request("**/tools/render_cue_sheet"):
        page.press_button("Render")
    page.press_button("New cut…")
    held[0].continue_()
    expect(page.locator("#message")).to_have_text("The render is under Deliveries.")
    expect(page.get_by_label("Path", exact=True)).to_be_visible()


def test_each_press_drops_one_cue_on_the_frame_of_the_press(page, user):
    user.call("create_reel", reel="Drops", sheet=sheet_of(timeline={"duration_seconds": 600}))
    open_reel(page, "Drops")
    enter(page, "Words to drop", "short flibbertigibbet knock")
    expect(page.locator(".dropping .reading-of")).to_contain_text("Not understood: flibbertigibbet")
    for key in ("c", "ArrowRight", "C", "Shift+ArrowRight", "Shift+C"):
        page.keyboard.press(key)
    expect(chosen(page)).to_have_text("C003")
    cues = user.cues_of("Drops").values()
    assert [cue["at_timecode"] for cue in cues] == ["01:00:00:00", "01:00:00:01", "01:00:01:01"]
    assert {cue["direction"] for cue in cues} == {"short flibbertigibbet knock"}

    # The first step is held up, so the second is sent long after its key.
    held = []
    page.route("**/apply_ops", lambda route: held.append(route), times=1)
    page.keyboard.press("Space")
    spans = []
    for after in ("01:00:01:10", "01:00:02:00"):
        counter = "document.querySelector('.counter').value"
        before = until(page, f"{counter} > '{after}' && {counter}")
        page.keyboard.press("c")
        page.wait_for_timeout(100)
        spans.append((before, page.get_by_label("Playhead").input_value()))
    page.wait_for_timeout(500)
    held[0].continue_()
    expect(chosen(page)).to_have_text("C005")
    expect(page.get_by_label("Play or stop")).to_have_attribute("aria-pressed", "true")
    cues = list(user.cues_of("Drops").values())
    for cue, (before, after) in zip(cues[3:], spans, strict=True):
        assert before <= cue["at_timecode"] <= after


def test_a_take_and_a_sample_are_dropped(page, user, tmp_path):
    take = user.finished("generate_impact", direction="a knock", name="Droppable", variations=1)["result"]
    save(tmp_path / "droppable bang.wav", burst())
    user.finished("add_samples", path=str(tmp_path))
    user.call("create_reel", reel="Given", sheet=sheet_of())
    open_reel(page, "Given")
    for shelf, cue_id in (("Takes", "C001"), ("Samples", "C002")):
        page.press_button("Take or sample…")
        page.press_button(shelf)
        page.get_by_role("button", name="Use droppable").first.click()
        page.get_by_label("Drop a cue").dblclick()
        expect(chosen(page)).to_have_text(cue_id)
    first, second = user.cues_of("Given").values()
    assert first["take_id"] == take["variations"][0]["take_id"]
    assert second["sample_id"]
    user.call("apply_ops", reel="Given", ops=[{"type": "cue.remove", "cue": "C002"}])
    expect(chosen(page)).to_have_count(0)
    user.call("remove_samples", path=str(tmp_path))


def test_keys_walk_the_cues_and_the_panel_edits_the_chosen_one(page, user):
    cues = [{"id": id_, "at_seconds": at, "direction": "a knock"} for id_, at in (("B", 4), ("A", 1), ("C", 4))]
    user.call("create_reel", reel="Panel", sheet=sheet_of(*cues))
    open_reel(page, "Panel")
    for key, cue_id, at in (("Down", "A", 1), ("Down", "B", 4), ("Down", "C", 4), ("Down", "C", 4), ("Up", "B", 4)):
        page.keyboard.press(f"Arrow{key}")
        expect(chosen(page)).to_have_text(cue_id)
        expect(page.get_by_label("Playhead")).to_have_value(f"01:00:0{at}:00")
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("e")
    for label, text in (("The cue's words", "a zorbly thud"), ("The cue's group", "Doors"), ("Reverb", "0,4")):
        enter(page, label, text)
    page.get_by_label("Space", exact=True).select_option("Plate")
    expect_version(page, 6)
    expect(page.locator(".cue-panel .reading-of")).to_contain_text("Not understood: zorbly")
    assert user.cues_of("Panel")["B"] == cues[0] | {
        "direction": "a zorbly thud",
        "group": "Doors",
        "ends": {"at_timecode": "01:00:05:00"},
        "finish": {"reverb": 0.4, "space": "Plate"},
    }
    enter(page, "Reverb", "lots")
    expect(page.locator("#message.failed")).to_have_text("Reverb is a number from 0 to 1.")
    page.get_by_label("Clear the end").click()
    expect(page.get_by_label("The cue's end")).to_have_value("")

    page.keyboard.type("pk")
    assert "01:00:02:00" <= page.get_by_label("Playhead").input_value() < "01:00:04:00"
    page.keyboard.press("Delete")
    page.keyboard.press("Delete")
    expect(chosen(page)).to_have_count(0)
    assert list(user.cues_of("Panel")) == ["A", "C"]
    page.keyboard.press("z")
    expect(chosen(page)).to_have_text("B")


def test_suggestions_are_accepted_or_dismissed_for_every_tab_until_the_picture_changes(page, user, movie, tmp_path):
    user.finished("start_reel", reel="Suggested", path=movie)
    open_reel(page, "Suggested")
    page.press_button("Find hits")
    expect(page.locator('li[data-at="01:00:01:12"]')).to_contain_text("transient")
    page.get_by_label("Accept 01:00:01:12").dblclick()
    expect_version(page, 2)
    expect(page.locator('li[data-at="01:00:01:12"]')).to_have_count(0)
    (cue,) = user.cues_of("Suggested").values()
    assert (cue["at_timecode"], cue["style"]) == ("01:00:01:12", "cinematic.colossal")

    page.press_button("Find cuts and fades")
    first, second, third = (f'li[data-at="01:00:0{at}:00"]' for at in (2, 4, 6))
    expect(page.locator(first)).to_contain_text("Cut")
    with page.context.new_page() as other:
        other.goto(page.url)
        expect(other.locator(first)).to_be_attached()
        enter(page, "Playhead", "01:00:01:20")
        page.keyboard.press("n")
        expect(page.get_by_label("Playhead")).to_have_value("01:00:02:00")
        page.keyboard.type("xnaa")
        expect(other.locator(f"{first}, {second}")).to_have_count(0)
    page.reload()
    expect(page.locator(third)).to_be_attached()
    expect(page.locator(f"{first}, {second}")).to_have_count(0)
    assert [cue["at_timecode"] for cue in user.cues_of("Suggested").values()] == ["01:00:01:12", "01:00:04:00"]

    user.finished("conform_cue_sheet", reel="Suggested", new_cut=movie_of(tmp_path / "cut 2.mov", 3, 1, 2))
    expect(page.get_by_role("button", name="Find hits")).to_be_visible()
    expect(page.locator(".suggestions li")).to_have_count(0)
    page.keyboard.press("z")
    expect(page.locator(third)).to_be_attached()
    page.press_button("Bring back 1 dismissed")
    expect(page.locator(first)).to_be_attached()


def test_a_reel_is_spotted_rendered_conformed_and_reviewed_with_no_terminal(any_page, user, movie, tmp_path):
    page = any_page
    name = f"Whole job in {page.browser_name}"
    # The second shot is gone, and the third is used twice.
    second = movie_of(tmp_path / "cut 2.mov", 4, 3, 1, 3)
    page.show("picture")
    page.press_button("New reel…")
    enter(page, "Path", movie)
    enter(page, "The reel's name", name)
    expect(page.get_by_label("Reel", exact=True)).to_have_value(name)
    until(page, "document.querySelector('.player video')?.readyState >= 2")
    enter(page, "Words to drop", "a short knock")
    for at in ("01:00:01:00", "01:00:03:00", "01:00:05:00"):
        enter(page, "Playhead", at)
        page.keyboard.press("c")
    expect(chosen(page)).to_have_text("C003")
    expect(page.locator(".live-sound")).to_have_attribute("data-state", "ready")
    page.press_button("Render")
    expect(page.locator(".view.deliveries")).to_contain_text("01:00:05:00")

    page.go_back()
    page.press_button("New cut…")
    enter(page, "Path", second)
    expect(row(page, "C001")).to_contain_text("moved")
    expect(row(page, "C002")).to_contain_text("removed")
    expect(row(page, "C003")).to_contain_text("review")
    row(page, "C003").click()
    enter(page, "New timecode", "01:00:07:00")
    expect(row(page, "C003")).to_contain_text("re-placed")
    row(page, "C002").click()
    page.press_button("Leave out")
    expect(row(page, "C002")).to_contain_text("left out")
    page.get_by_role("button", name="Render").click()
    expect(page.locator(".view.deliveries")).to_contain_text("01:00:07:00")

    reel = user.call("get_reel", reel=name)
    assert (reel["sheet"]["picture"], reel["to_review"], len(reel["deliveries"])) == (second, [], 2)
    delivered = user.call("get_job", job_id=reel["deliveries"][0]["job_id"])["result"]["cues"]
    heard = {cue["id"]: cue["hit_sample"] / 48000 for cue in delivered if cue["clip"]}
    assert heard == {"C001": 5, "C003": 7}
