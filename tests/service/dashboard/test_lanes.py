"""The timeline of the picture view: lanes, drags and the filmstrip."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from browsers import MARKUP, until
from movies import write_movie
from support import sheet_of

pytestmark = pytest.mark.slow

FRAMES = 144
HOUR = 86_400
MOUNT = """async ({ reel, cuts, suggestions }) => {
  const paths = ["core/html", "lanes/lanes", "lanes/audible", "reels/reel", "reels/settling",
    "player/transport", "player/picture"];
  const parts = Object.assign({}, ...await Promise.all(paths.map((path) => import(`/dashboard/${path}.js`))));
  const status = { default_session_rate: 48000 };
  function Timeline({ of }) {
    const [chosen, onChoose] = parts.useState(null);
    const transport = parts.useTransport(parts.clockOf(of.reel.sheet), 6, reel);
    const { picture } = parts.usePicture({ reel });
    window.shown = { of, status, transport, picture, cuts, suggestions, chosen, onChoose, audible: parts.useAudible() };
    return parts.html`<${parts.Lanes} ...${window.shown} />`;
  }
  function Reel() {
    const of = parts.useReel(reel);
    return of.reel && parts.html`<${Timeline} of=${of} />`;
  }
  const box = document.body.appendChild(document.createElement("div"));
  Object.assign(box.style, { position: "fixed", inset: "40px 0 auto", height: "240px", display: "flex", zIndex: 9 });
  parts.render(parts.html`<${Reel} />`, box);
}"""


class Timeline:
    """The lanes of a new reel of six seconds, by themselves. With no sounds, the sheet alone draws them."""

    def __init__(self, page, user, name, sheet, cuts=(), suggestions=()):
        self.page, self.user, self.name = page, user, name
        user.call("create_reel", reel=name, sheet=sheet)
        page.show("runs")
        page.locator(".view").wait_for()
        page.evaluate(MOUNT, {"reel": name, "cuts": [HOUR + cut for cut in cuts], "suggestions": list(suggestions)})
        page.get_by_role("button", name="Mute").first.wait_for()
        self.canvas = page.get_by_role("img", name="Timeline")

    def x(self, frame):
        box = self.canvas.bounding_box()
        return box["x"] + box["width"] * frame / FRAMES

    def y(self, group, row=0):
        return self.page.locator(f'.head[data-group="{group}"]').bounding_box()["y"] + 12 + 20 * row

    def hold(self, group, start, stop, row=0):
        y = self.y(group, row)
        self.page.mouse.move(self.x(start), y)
        self.page.mouse.down()
        self.page.mouse.move(self.x(stop), y, steps=3)

    def drag(self, group, start, stop):
        """Gives the cues once the drag has made exactly one step."""
        version = self.page.evaluate("shown.of.reel.version")
        self.hold(group, start, stop)
        self.page.mouse.up()
        until(self.page, f"shown.of.reel.version === {version + 1}")
        return self.user.cues_of(self.name)

    def colour(self, x, y):
        left, top = (self.canvas.bounding_box()[key] for key in "xy")
        read = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
        return self.canvas.evaluate(read, [round(x - left), round(y - top)])

    def wait_for_colour(self, x, y, wanted):
        for _ in range(400):
            if np.allclose(self.colour(x, y), [*wanted, 255], atol=6):
                return
            self.page.wait_for_timeout(50)
        pytest.fail(f"{self.colour(x, y)} is not {wanted}")


def knock(cue_id, frame, **more):
    return {"id": cue_id, "at_frame": frame, "direction": "a knock", **more}


def test_a_drag_moves_by_frames_snaps_and_can_be_abandoned(any_page, user):
    page = any_page
    cues = knock("A", 20, ends={"at_frame": 30}), knock("B", 100, name=MARKUP)
    line = Timeline(page, user, f"Drags {page.browser_name}", sheet_of(*cues), cuts=[60])
    readout = page.locator(".readout")
    assert line.drag("Hits", 25, 32.3)["A"] == knock("A", 27, ends={"at_frame": 37})
    assert page.evaluate("[shown.chosen, shown.transport.frame]") == ["A", HOUR + 27]

    line.hold("Hits", 27, 59.3)
    expect(readout).to_have_text("01:00:02:12 · +33 frames · on the cut")
    assert page.evaluate("shown.transport.frame") == HOUR + 60
    page.mouse.move(line.x(99.3), line.y("Hits"))
    expect(readout).to_contain_text(f"01:00:04:04 · +73 frames · on {MARKUP}")
    page.keyboard.down("Shift")
    page.mouse.move(line.x(59.3), line.y("Hits"))
    expect(readout).to_have_text("01:00:02:11 · +32 frames")
    page.keyboard.up("Shift")
    page.keyboard.press("Escape")
    page.mouse.move(line.x(80), line.y("Hits"))
    page.mouse.up()
    expect(readout).to_be_hidden()
    assert page.evaluate("shown.transport.frame") == HOUR + 27

    page.mouse.click(line.x(80.5), line.canvas.bounding_box()["y"] + 10)
    assert line.drag("Hits", 27, 79.3)["A"]["at_frame"] == 80
    assert user.call("get_reel", reel=line.name)["version"] == 3


def test_ends_are_set_and_untied_and_a_cue_in_bars_snaps_exactly(page, user):
    cues = (
        {"id": "D", "at_timecode": "01:00:01:00", "kind": "drone", "direction": "low", "ends": {"cue": "H"}},
        {"id": "R", "at_frame": 90, "kind": "riser", "direction": "a riser", "starts": {"at_bar": "1|2"}},
        {"id": "H", "at_bar": "2", "direction": "a knock"},
    )
    line = Timeline(page, user, "Ends", sheet_of(*cues, timeline={"tempo": 100}), cuts=[70])
    assert line.drag("Hits", 57.6, 69.7)["H"] == {"id": "H", "at_timecode": "01:00:02:22", "direction": "a knock"}
    assert line.drag("Drones", 70, 110)["D"]["ends"] == {"at_timecode": "01:00:04:14"}
    assert line.drag("Drones", 110, 5)["D"]["ends"] == {"at_timecode": "01:00:01:01"}
    assert line.drag("Risers", 14.4, 40)["R"]["starts"] == {"at_timecode": "01:00:01:16"}
    page.mouse.click(line.x(70), line.y("Hits"))
    until(page, "shown.chosen === 'H'")
    grip = 70 + 10 / (line.x(1) - line.x(0))
    assert line.drag("Hits", grip, grip + 30)["H"]["ends"] == {"at_timecode": "01:00:04:04"}


def test_a_dropped_cue_waits_there_and_goes_back_if_an_agent_came_first(page, user):
    line = Timeline(page, user, "Overtaken", sheet_of(knock("A", 20), knock("B", 120)))
    y = line.y("Hits")
    line.hold("Hits", 20, 50)
    user.call("apply_ops", reel=line.name, ops=[{"type": "cue.move", "cue": "A", "at_frame": 30}])
    until(page, "shown.of.reel.version === 2")
    waiting = []
    page.route("**/tools/apply_ops", lambda route: waiting.append(route))
    page.mouse.up()
    page.mouse.click(line.x(120), y)
    red = (204, 68, 68)
    line.wait_for_colour(line.x(50) + 1, y, red)
    waiting[0].continue_()
    expect(page.locator("#message.failed")).to_contain_text("changed")
    page.unroute("**/tools/apply_ops")
    line.wait_for_colour(line.x(30) + 1, y, red)
    assert line.colour(line.x(50) + 1, y)[3] == 0
    assert user.cues_of(line.name)["A"]["at_frame"] == 30
    assert line.drag("Hits", 30, 40)["A"]["at_frame"] == 40
    expect(page.locator("#message.failed")).to_have_count(0)


def test_lanes_follow_the_groups_and_every_cue_can_be_reached(page, user):
    pile = [knock(f"P{n}", 40, ends={"at_frame": 60}) for n in range(5)]
    others = [knock(f"G{n}", 10, group=f"Group {n}") for n in range(9)]
    whoosh = {"id": "W", "at_frame": 90, "direction": "a whoosh", "enabled": False}
    sheet = sheet_of(*others, whoosh, *pile, groups={"group 0": {"color": "green"}})
    line = Timeline(page, user, "Groups", sheet, suggestions=[{"id": "S1", "frame": HOUR + 100}])
    expect(page.locator(".head span")).to_have_text(
        ["Hits", "Whooshes", "group 0", *(f"Group {n}" for n in range(1, 9))]
    )
    expect(page.locator('[data-group="group 0"]')).to_have_css("border-left-color", "rgb(80, 168, 88)")

    def choose(x, y):
        page.mouse.click(x, y)
        page.wait_for_timeout(50)
        return page.evaluate("shown.chosen")

    assert {choose(line.x(40), line.y("Hits", row)) for row in range(3) for _ in range(3)} == {c["id"] for c in pile}
    assert choose(line.x(90), line.y("Whooshes")) == "W"
    assert choose(line.x(100), line.canvas.bounding_box()["y"] + 26) == "S1"
    page.mouse.move(line.x(70), line.y("Hits"))
    page.mouse.wheel(0, 900)
    expect(page.get_by_label("Solo Group 8")).to_be_in_viewport()
    assert choose(line.x(10), line.y("Group 8")) == "G8"

    heard = "['Hits', 'Whooshes', 'Group 8'].map(shown.audible.isHeard)"
    for button, wanted in (("Mute Hits", [0, 1, 1]), ("Solo Whooshes", [0, 1, 0]), ("Solo Group 8", [0, 1, 1])):
        page.press_button(button)
        expect(page.get_by_label(button)).to_have_attribute("aria-pressed", "true")
        assert page.evaluate(heard) == wanted
    assert user.call("get_reel", reel=line.name)["version"] == 1


def grey(frame):
    """Neighbours differ by far more than JPEG and H.264 can stray."""
    return 20 + frame * 37 % 210


@pytest.fixture(scope="module")
def counting_movie(tmp_path_factory):
    """It begins a second into the track, and has one key frame."""
    pictures = [np.full((36, 64, 3), grey(frame), np.uint8) for frame in range(96)]
    return write_movie(tmp_path_factory.mktemp("film") / "count.mov", pictures, timecode="01:00:01:00", crf=5)


def test_the_filmstrip_shows_true_frames_at_the_movies_timecode(page, user, counting_movie):
    line = Timeline(page, user, "Film", sheet_of(knock("A", 20), picture=str(counting_movie)), cuts=[24 + 29])
    y = line.canvas.bounding_box()["y"] + 50
    for frame in (0, 16, 29, 64, 88):
        line.wait_for_colour(line.x(24 + frame) + 12, y, [grey(frame)] * 3)
    assert line.colour(line.x(22), y)[3] == line.colour(line.x(122), y)[3] == 0
    asked = [request.url for request in page.asked if "/frames/" in request.url]
    assert len(asked) == len(set(asked)) <= 13


def test_frames_are_served_by_number_and_bad_ones_are_refused(user, counting_movie):
    key = user.call("get_picture", path=str(counting_movie))["picture"]["picture_key"]
    for frame in (95, 93, 3):
        answer = user.get(f"/pictures/{key}/frames/{frame}", headers={"Hitpoint-Frames": "3,93,x,9999"})
        assert np.asarray(Image.open(io.BytesIO(answer.content))).mean() == pytest.approx(grey(frame), abs=4)
        assert "immutable" in answer.headers["cache-control"]
    for path in (f"{key}/frames/96", f"{key}/frames/-1", f"{key}/frames/x", "unknown/frames/0"):
        assert user.get(f"/pictures/{path}").json()["error"]["code"] == "not_found"
