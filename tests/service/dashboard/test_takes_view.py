"""The dashboard's takes, and its proposals for cues and for words."""

import re
import secrets

import pytest
from playwright.sync_api import expect

from agents import refusal
from browsers import MARKUP, click_slowly, row, until
from hitpoint.store import takes
from support import burst, save, sheet_of

pytestmark = pytest.mark.slow
FIRST_JOB_MS = 120_000
"""A new service may still be starting Prefect."""


def generate(user, name, variations=1):
    asked = {"direction": "a wooden knock", "name": name, "length_s": 1, "variations": variations}
    return [made["take_id"] for made in user.finished("generate_impact", **asked)["result"]["variations"]]


def adjust(user, take_id, word, **more):
    return user.finished("adjust_take", take_id=take_id, moves=[word], **more)["result"]["take"]["take_id"]


def expect_open(page, http, take_id):
    """Both the page and an agent have it as the open take."""
    expect(page.locator(".take-head")).to_contain_text(take_id)
    until(page, "!document.querySelector('[aria-busy=true]')")
    for _ in range(200):
        if http.get("/takes/open").json().get("take_id") == take_id:
            return
        page.wait_for_timeout(50)
    pytest.fail(f"Agents do not have {take_id} as open.")


def expect_playing(page, part):
    until(page, f"audition.currentTime > 0 && audition.src.includes('{part}')")


def test_the_page_and_agents_mean_the_same_take_by_open(page, chromium, user, http, cli):
    a, b = generate(user, "Latch", 2)
    page.show(f"takes/{a}")
    expect_open(page, http, a)
    page.get_by_role("link", name="Runs", exact=True).click()
    cli.run("open", b)
    page.go_back()
    expect_open(page, http, b)
    page.reload()
    expect(page.locator("tr[aria-current]")).to_have_attribute("data-id", b)
    assert sum(request.url.endswith("/open_take") for request in page.asked) == 1

    with chromium.new_page() as other:
        other.goto(page.url)
        expect_open(other, http, b)
        row(other, a).click()
        expect_open(page, http, a)
    expect(page.locator(".sharing")).to_have_text('Agents know it as "open".')
    cli.configure(share_takes=False)
    try:
        expect(page.locator(".sharing")).to_contain_text('Agents cannot see it as "open": share_takes is off')
        assert refusal(http.get("/takes/open"))[1] == "takes_not_shared"
    finally:
        cli.configure()


def test_keys_and_words_act_once_on_the_take_that_is_shown(page, user, http):
    (parent,) = generate(user, "Gavel")
    child = adjust(user, parent, "more_reverb", name=MARKUP)
    page.show("takes")
    expect(row(page, child)).to_contain_text(f"{MARKUP} · more reverb")
    page.keyboard.type('/"more reverb" onerror\n')
    expect(page.locator("tbody tr")).to_have_count(1)
    row(page, child).click()
    page.get_by_role("button", name="Parent").click()
    expect_open(page, http, parent)
    expect(page.locator("tr[aria-current]")).to_have_count(0)
    row(page, child).click()
    page.keyboard.type("F ")
    expect_playing(page, child)
    expect(row(page, child)).to_contain_text("★")
    assert not user.call("get_take", take_id=parent)["favorite"]

    page.press_button("Enlarge the picture")
    until(page, "(plot => plot?.naturalWidth && plot.width > 800)(document.querySelector('dialog .plot'))")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="darker", exact=True).dblclick()
    expect(page.locator(".lineage")).to_contain_text("Version 3 · made with darker")
    (made,) = user.call("get_take", take_id=child)["lineage"]["children"]
    expect_playing(page, made)
    expect_open(page, http, made)

    held = []
    page.route("**/get_job", lambda route: held.append(route))
    page.press_button("shorter tail")
    page.get_by_role("button", name="Original").click()
    expect_open(page, http, parent)
    while not held:
        page.wait_for_timeout(50)
    page.unroute("**/get_job")
    expect(page.locator("#message")).to_contain_text("Made: Gavel · shorter tail")
    expect_open(page, http, parent)
    assert sum(request.url.endswith("/adjust_take") for request in page.asked) == 2


def test_a_long_list_stays_current_and_shows_where_names_differ(page, user, http, cli, monkeypatch):
    (first,) = generate(user, "Many")
    monkeypatch.setenv("HITPOINT_HOME", str(cli.home))
    take = takes.get(first)
    long = "Many heavy wooden crates are dropped on the concrete floor of a warehouse"
    for name in (*(f"{long}, number {n} A" for n in range(104)), f"{long} A · darker", f"{long} B · darker"):
        takes.add(take.model_copy(update={"take_id": f"20260101-000000-{secrets.token_hex(3)}", "name": name}))
    page.show(f"takes/{first}")
    page.get_by_label("Search takes").fill("many")
    expect(page.locator(".take-name .ending").first).to_have_text(" B · darker")
    expect(page.locator(".take-name .own").nth(2)).to_have_text(" 103")
    cut = "(parts) => parts.filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => part.className)"
    assert set(page.locator("tr:nth-child(n+3) .take-name > *, .ending").evaluate_all(cut)) == {"shared"}
    page.press_button("Show more")
    expect(row(page, first)).to_be_in_viewport()

    child = http.finished(f"/takes/{first}/adjust", {"moves": ["bigger"], "amount": "a_lot"})["result"]["take"]
    expect(page.get_by_role("button", name="Child bigger (a lot)")).to_be_visible()
    user.call("mark_take", take_id=first)
    expect(row(page, first)).to_contain_text("★")
    page.locator(".table").evaluate("(table) => (table.scrollTop = 0)")
    expect(row(page, child["take_id"])).to_contain_text("Many · bigger (a lot)")
    expect(page.get_by_role("button", name="Show more")).to_have_count(0)
    expect_open(page, http, first)


def test_a_word_is_asked_about_picked_and_changed(page, user, http, cli):
    page.set_viewport_size({"width": 1280, "height": 480})
    page.show("takes")
    page.get_by_label("A new sound").fill("a heavy steel door slams")
    page.keyboard.press("Enter")
    expect(page.locator(".take-head h1")).to_have_text("a heavy steel door slams A", timeout=FIRST_JOB_MS)
    page.press_button("warm")
    card = page.locator(".card", has_text='"warm"')
    expect(card).to_be_in_viewport(ratio=1)
    proposal = user.call("get_variation_result", proposal_id=card.get_attribute("data-proposal"))
    a, b = proposal["options"]
    levels = []
    for option in (a, b):
        card.get_by_label(f"Pick {option['key']}").press("Space")
        expect_playing(page, option["take_id"])
        levels.append(option["hit_loudness_lufs"] + page.evaluate("20 * Math.log10(audition.volume)"))
    assert levels[0] == pytest.approx(levels[1], abs=0.01)

    card.get_by_label("Pick B").click()
    expect(page.locator("#message")).to_contain_text('"warm" now means fuller and rounder')
    expect_open(page, http, b["take_id"])
    expect(page.locator(".lineage")).to_contain_text("made with warm: heavier + softer")
    expect(row(page, b["take_id"])).to_contain_text("A · warm: heavier + softer")
    page.press_button("warm means fuller and rounder")
    page.press_button("Pick A")
    expect_open(page, http, a["take_id"])
    assert re.search(r"picked A\n.*\n +A +darker top.*\n +B +fuller", cli.run("reel", "proposals").stdout)
    cli.run("reel", "pick", proposal["proposal_id"], "B")
    page.press_button("warm means fuller and rounder")
    page.press_button("Ask me again next time")
    expect(page.get_by_role("button", name="warm means")).to_have_count(0)


def test_a_proposal_is_heard_picked_and_undone_and_a_cue_is_edited(page, user, hit_file):
    cue = {"id": "A", "name": MARKUP, "at_timecode": "01:00:02:00", "audio_path": hit_file}
    reel = "Picks / 1"
    user.call("create_reel", reel=reel, sheet=sheet_of(cue))
    page.show("reels/Picks%20%2F%201")
    expect(row(page, "A")).to_contain_text(MARKUP)
    variations = [{"label": label, "patch": {"gain_db": gain}} for label, gain in (("Soft", -9), (MARKUP, -3))]
    proposal_id = user.finished("propose_variations", reel=reel, cue="A", variations=variations)["result"][
        "proposal_id"
    ]
    for button, key in (("Play option A", "A"), ("Pick B", "B"), ("Pick original", "original")):
        page.get_by_label(button).press("Space")
        expect_playing(page, f"/{key}/sound")
    assert user.call("get_variation_result", proposal_id=proposal_id)["status"] == "pending"

    page.press_button("Pick B")
    page.keyboard.press("z")
    expect(page.locator("#message")).to_have_text(f"Undone: Picked B: {MARKUP}")
    expect(page.get_by_label("Pick A")).to_be_visible()
    assert user.cues_of(reel)["A"] == cue
    page.press_button("Redo")
    expect(page.locator(".option", has_text=MARKUP)).to_contain_text("picked")
    expect(row(page, "A")).to_contain_text("−3.0")
    page.press_button("Undo")

    def overtake(route):
        user.call("apply_ops", reel=reel, ops=[{"type": "cue.set", "cue": "A", "patch": {"name": "Theirs"}}])
        route.continue_()

    page.route("**/apply_pick", overtake, times=1)
    page.press_button("Pick A")
    expect(page.locator("#message.failed")).to_contain_text("the reel changed first")
    expect(row(page, "A")).to_contain_text("Theirs")
    page.press_button("Pick A")
    expect(row(page, "A")).to_contain_text("−9.0")

    page.keyboard.type("..")
    expect(row(page, "A")).to_contain_text("01:00:02:02")
    page.get_by_label("Gain, dB").fill("-4.5")
    click_slowly(page, page.get_by_role("button", name="Render"))
    expect(page.locator(".deliveries tr[data-id=A]")).to_contain_text(re.compile("01:00:02:02.*−4.5"))


def test_the_picker_offers_takes_and_when_asked_samples(page, user, tmp_path):
    (take_id,) = generate(user, "Mallet")
    user.call("create_reel", reel="Picker", sheet=sheet_of({"id": "A", "at_seconds": 1, "direction": "a knock"}))
    page.show("reels/Picker")
    page.press_button("Change take…")
    page.keyboard.type("mallet")
    expect(page.get_by_role("button", name="Samples")).to_have_count(0)
    page.press_button("Use Mallet")
    expect(row(page, "A")).to_contain_text(take_id)

    save(tmp_path / "Quernstone.aiff", burst())
    user.finished("add_samples", path=str(tmp_path))
    try:
        page.evaluate("""async () => {
          const { html, render } = await import("/dashboard/core/html.js");
          const { TakePicker } = await import("/dashboard/takes/picker.js");
          const picker = html`<${TakePicker} title="A sound" samples onUse=${(used) => (window.used = used)} />`;
          render(picker, document.body.appendChild(document.createElement("div")));
        }""")
        page.keyboard.type("quern")
        page.press_button("Samples")
        page.press_button("Play Quernstone")
        expect_playing(page, "/samples/")
        page.press_button("Use Quernstone")
        (sample,) = user.call("list_takes", scope="samples", search="quern")["samples"]
        assert until(page, "window.used") == {"sample_id": sample["sample_id"], "name": "Quernstone"}
    finally:
        user.call("remove_samples", path=str(tmp_path))
