"""A reel is packed and unpacked in the dashboard."""

import pytest
from packing import tampered
from playwright.sync_api import expect

from browsers import MARKUP, row
from support import sheet_of

pytestmark = pytest.mark.slow


def test_a_reel_is_packed_and_a_copy_that_has_parted_from_it_is_kept_beside_it(page, user, hit_file, tmp_path):
    name = "Packed / 1"
    user.call("create_reel", reel=name, sheet=sheet_of({"id": "A", "at_seconds": 1, "audio_path": hit_file}))
    page.show("reels/Packed%20%2F%201")
    page.get_by_role("button", name="Pack…", exact=True).click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("0 takes and 1 file")
    path = dialog.locator(".mono").inner_text()
    page.keyboard.press("Escape")

    def another(project, _):
        project["reels"][0]["steps"][0]["created"] -= 1
        project["reels"][0]["cells"]["cue/name/A"] = MARKUP

    page.get_by_role("button", name="Unpack…").click()
    page.get_by_label("Path").fill(str(tampered(path, tmp_path / "theirs.zip", another)))
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("another reel called")
    page.get_by_label("Another name").fill("Theirs")
    page.get_by_role("button", name="Keep both").click()
    expect(dialog).to_contain_text("Theirs was added, at version 1.")
    dialog.get_by_role("link", name="Theirs").click()
    expect(row(page, "A")).to_contain_text(MARKUP)
    assert user.cues_of("Theirs")["A"]["audio_path"].startswith(str(tmp_path / "theirs" / "Files"))
    assert "name" not in user.cues_of(name)["A"]
