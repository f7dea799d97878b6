"""The dashboard's list of a reel's cues."""

import pytest
from playwright.sync_api import expect

from agents import refusal
from browsers import MARKUP, click_slowly, row
from support import sheet_of

pytestmark = pytest.mark.slow


def knocks(count):
    return sheet_of(*({"id": f"K{n}", "at_frame": n, "direction": "a knock"} for n in range(count)))


def rename(cue, name):
    return [{"type": "cue.set", "cue": cue, "patch": {"name": name}}]


def test_quick_keys_all_count_and_undo_names_its_step(any_page, user):
    page = any_page
    reel = f"Quick / {page.browser_name}"
    user.call("create_reel", reel=reel, sheet=knocks(1))
    user.call("apply_ops", reel=reel, ops=rename("K0", MARKUP), label=MARKUP)
    page.show(f"reels/Quick%20%2F%20{page.browser_name}")
    expect(row(page, "K0")).to_contain_text(MARKUP)
    page.keyboard.type("......Z")
    expect(page.locator("#message")).to_have_text("Undone: Nudge K0")
    expect(row(page, "K0")).to_contain_text("01:00:00:05")
    page.get_by_role("button", name="Redo").dblclick()
    expect(row(page, "K0")).to_contain_text("01:00:00:06")
    expect(page.get_by_role("button", name="Redo")).to_be_disabled()
    assert user.call("get_reel", reel=reel)["version"] == 10


def test_a_gain_is_read_as_people_type_it_and_its_error_goes(page, user):
    user.call("create_reel", reel="Gains", sheet=knocks(1))
    page.show("reels/Gains")
    gain = page.get_by_label("Gain, dB")
    for typed, wanted in (("-3,5", -3.5), ("−6 dB", -6), ("+.5", 0.5)):
        gain.fill("loud")
        gain.press("Enter")
        expect(page.locator("#message.failed")).to_contain_text("Write a level")
        gain.fill(typed)
        gain.press("Enter")
        expect(gain).not_to_be_focused()
        expect(page.locator("#message.failed")).to_have_count(0)
        assert user.cues_of("Gains")["K0"]["gain_db"] == wanted
    gain.fill("-9")
    gain.press("Escape")
    expect(gain).to_have_value("0.5")
    expect(gain).not_to_be_focused()


def test_an_action_on_a_version_that_the_page_never_showed_is_refused(page, user):
    user.call("create_reel", reel="Unseen", sheet=knocks(1))
    page.show("reels/Unseen")
    expect(row(page, "K0")).to_be_visible()

    def overtake(route):
        user.call("apply_ops", reel="Unseen", ops=rename("K0", "Theirs"))
        route.continue_()

    page.route("**/render_cue_sheet", overtake)
    page.press_button("Render")
    expect(page.locator("#message.failed")).to_contain_text("The reel is at version 2, not 1")
    expect(row(page, "K0")).to_contain_text("Theirs")
    assert user.call("get_reel", reel="Unseen")["deliveries"] == []
    page.keyboard.press(".")
    expect(row(page, "K0")).to_contain_text("01:00:00:01")


def test_only_a_reel_has_a_version_to_render(user):
    answer = user.post("/tools/render_cue_sheet", json=knocks(1) | {"base_version": 1})
    assert refusal(answer) == (400, "invalid_request")


def test_a_long_list_scrolls_to_its_end_and_has_the_cues_to_review_first(page, user):
    sheet = knocks(140)
    sheet["cues"][70]["was"] = {
        "cut": "0",
        "frame": 0,
        "left_at": 86400 + 70,
        "review": True,
        "reason": "Two shots fit.",
    }
    user.call("create_reel", reel="Long", sheet=sheet)
    user.call("create_reel", reel="Later", sheet=knocks(1))
    page.show("reels/Long")
    expect(page.locator("tr[aria-current]")).to_have_attribute("data-id", "K70")
    expect(page.locator('.shelf a[title="Long"]')).to_contain_text("1 to review")
    names = page.locator(".shelf b").all_inner_texts()
    assert names.index("Long") < names.index("Later")
    page.locator(".table").evaluate("(table) => (table.scrollTop = table.scrollHeight)")
    expect(row(page, "K139")).to_be_in_viewport()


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
