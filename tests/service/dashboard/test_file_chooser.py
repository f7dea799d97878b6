"""The dashboard's way to a file on this machine."""

import os
import sys

import pytest
from playwright.sync_api import expect

from browsers import MARKUP
from hitpoint.flows import HitpointError
from hitpoint.service.file_chooser import MOST_ENTRIES, choose_path, list_folder


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "cutting room"
    (folder / "old").mkdir(parents=True)
    for name in ("cut10.mov", "Cut9.MP4", "cut9.edl", "notes.txt", ".hidden.mov", "old/first.mov"):
        (folder / name).write_text("12345\n")
    return folder


def listed(path, *kinds, **more):
    return list_folder({"path": path and str(path), "kinds": kinds or ["movie"], **more})


def test_a_folder_has_its_folders_and_then_the_files_of_the_asked_kinds(folder):
    assert [(entry.name, entry.bytes) for entry in listed(folder).entries] == [
        ("old", None),
        ("Cut9.MP4", 6),
        ("cut10.mov", 6),
    ]
    assert [entry.name for entry in listed(folder, "movie", "list", search="CUT9").entries] == ["cut9.edl", "Cut9.MP4"]


def test_a_large_folder_is_cut_short_and_can_be_searched(tmp_path):
    for number in range(MOST_ENTRIES + 20):
        (tmp_path / f"shot{number}.mov").touch()
    found = listed(tmp_path, search="shot")
    assert (len(found.entries), found.left_out) == (MOST_ENTRIES, 20)
    assert [entry.name for entry in listed(tmp_path, search="shot519").entries] == ["shot519.mov"]


def test_a_folder_that_cannot_be_read_says_why_and_still_has_a_way_out(folder):
    for name, cause in (("gone", "no such file"), ("cut10.mov", "not a directory"), ("a\0b", "null")):
        found = listed(folder / name)
        assert cause in found.fault
        assert (found.entries, found.parent) == ([], str(folder))
        assert found.places


def test_a_pasted_path_is_found_and_its_folder_remembered_while_it_exists(folder):
    movie = folder / "old" / "first.mov"
    for pasted in (str(movie), f' "{movie}" ', movie.as_uri(), "old/first.mov", "old/../old/first.mov"):
        assert choose_path({"path": pasted, "folder": str(folder)}).path == str(movie)
    assert choose_path({"path": str(folder)}).is_folder
    assert listed(None).path == str(movie.parent)
    movie.parent.rename(folder / "older")
    assert listed(None).fault is None
    with pytest.raises(HitpointError, match=r"first\.mov cannot be opened: no such file"):
        choose_path({"path": str(movie)})


def test_agents_cannot_look_into_folders(agent, folder):
    for tool in ("list_folder", "choose_path"):
        answer = agent.do("call_tool", tool, {"path": str(folder), "kinds": ["movie"]})
        assert answer.is_error
        assert "There is no tool" in answer.content[0].text


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux allows these names.")
def test_the_chooser_is_walked_by_keys_and_shows_names_as_text(page, folder):
    (folder / f"{MARKUP}.mov").touch()
    (folder / os.fsdecode(b"caf\xe9.mov")).touch()
    (folder / "dangling.mov").symlink_to("nowhere")
    page.show("picture/No%20such%20reel")
    page.press_button("New reel…")
    path = page.get_by_label("Path")
    expect(path).to_be_focused()
    path.fill(str(folder / "missing"))
    path.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("missing cannot be opened")
    path.fill(str(folder))
    path.press("Enter")
    names = page.locator("[role=option] span")
    expect(names).to_have_text(["..", "old", f"{MARKUP}.mov", "caf\ufffd.mov", "Cut9.MP4", "cut10.mov", "dangling.mov"])
    expect(page.get_by_role("option", name="caf")).to_have_attribute("aria-disabled", "true")
    page.get_by_label("Filter").fill("ol")
    expect(names).to_have_text(["..", "old"])
    for inside in (["..", "first.mov"], []):
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(names).to_have_text(inside)
    expect(page.get_by_label("The reel's name")).to_have_value("first")
    page.press_button("Another movie…")
    expect(path).to_have_value(str(folder / "old"))
    page.get_by_role("option", name="..").dblclick()
    expect(path).to_have_value(str(folder))
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
