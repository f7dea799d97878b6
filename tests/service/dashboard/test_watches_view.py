"""The dashboard's view of watched folders."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from rebalances import edl
from turnovers import OTHER_TAKE, A, B, C, D, F, reel_request

from browsers import MARKUP

pytestmark = pytest.mark.slow


def test_a_held_turnover_is_accepted_and_its_review_leads_to_the_delivery(page, user, tmp_path, hit_file):
    (inbox := tmp_path / "in").mkdir()
    user.call("create_reel", **reel_request(inbox, "Turned over", hit_file))
    user.call("start_watch", folder=str(inbox), reels=["Turned over"], name=MARKUP, settle_s=0.3, patience_s=0.3)
    page.show("watches")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    tab = page.get_by_role("navigation", name="Views").get_by_role("link", name="Watches")
    damaged, short = (page.locator(f'.turnover[data-id="{number}"]') for number in (1, 2))

    (inbox / "cut2.otio").write_text('{"OTIO_SCHEMA": "Timeline.1", ')
    expect(damaged.locator(".failed")).to_contain_text("cut2.otio")
    edl(inbox, "cut3", [A, F, B, C, OTHER_TAKE, D])
    expect(short).to_contain_text("It may be cut off.")
    expect(tab).to_have_text("Watches 2")
    damaged.get_by_role("button", name="Dismiss").click()
    page.press_button("Accept as the new cut")
    expect(short.locator(".badge")).to_have_text("delivered")
    expect(tab).to_have_text("Watches")

    edl(inbox, "cut4", [A, F, replace(OTHER_TAKE, name="Y", first=9000), C, OTHER_TAKE, D])
    third = page.locator('.turnover[data-id="3"]')
    expect(third.locator(".badge")).to_have_text("review")
    expect(third.get_by_role("link", name="Review")).to_have_attribute("href", re.compile("#/changes/"))
    third.get_by_role("link", name="Review").click()
    page.press_button("Accept")
    tab.click()
    third.get_by_role("link", name="Open the delivery").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Turned over")
    tab.click()
    page.press_button("End the watch")
    expect(page.get_by_text("No folder is watched")).to_be_visible()
