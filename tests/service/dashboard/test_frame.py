"""What all of the dashboard's views share: the login, the event stream, the theme and timecode."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import expect

from browsers import row
from hitpoint.timeline.timecode import RATES
from support import sheet_of


@pytest.mark.slow
def test_eight_tabs_share_one_stream_which_outlasts_the_tab_that_held_it(chromium, user):
    user.call("create_reel", reel="Tabs", sheet=sheet_of({"id": "A", "at_seconds": 1, "direction": "a knock"}))
    tabs = [chromium.new_page() for _ in range(8)]
    streams = []
    for tab in tabs:
        tab.on("request", lambda request: "/events" in request.url and streams.append(request))
        tab.goto(f"{chromium.url}#/reels/Tabs")
        expect(row(tab, "A")).to_be_visible()
    assert len(streams) == 1
    for name in ("Seen by all", "Seen by the rest"):
        user.call("apply_ops", reel="Tabs", ops=[{"type": "cue.set", "cue": "A", "patch": {"name": name}}])
        for tab in tabs:
            expect(row(tab, "A")).to_contain_text(name)
        tabs.pop(0).close()
    for tab in tabs:
        tab.close()


def test_the_home_keeps_the_theme(page, user):
    page.show("reels")
    page.press_button("Theme: auto")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert user.call("get_theme") == {"theme": "dark"}
    user.call("set_theme", theme="auto")
    expect(page.locator("html")).to_have_attribute("data-theme", "auto")


def test_the_pages_timecode_is_the_services(page):
    page.show("runs")
    frames = [0, 1799, 1800, 3597, 3600, 17981, 17982, 107892, 215784, 1234567]
    both_ways = """async ([fps, frames]) => {
      const clock = new (await import("/dashboard/core/timecode.js")).Clock(fps);
      return frames.map((frame) => [clock.label(frame), clock.frame(clock.label(frame))]);
    }"""
    for name, rate in RATES.items():
        assert page.evaluate(both_ways, [name, frames]) == [[rate.label(frame), frame] for frame in frames]


def test_a_page_on_another_port_can_neither_read_nor_drive_it(chromium, cli):
    cookies, api = [], f"{chromium.url}api/page/v1"

    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            cookies.append(self.headers["Cookie"])
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<iframe src="{chromium.url}"></iframe>'.encode())

    attempts = """async ([api, sheet]) => {
      const post = { method: "POST", credentials: "include", body: JSON.stringify({ reel: "Planted", sheet }) };
      const tries = [
        fetch(`${api}/tools/create_reel`, { ...post, mode: "no-cors" }),
        fetch(`${api}/tools/create_reel`, { ...post, headers: { "Hitpoint-Page": "" } }),
        fetch(`${api}/events`, { credentials: "include" }),
      ];
      return [localStorage.length, (await Promise.allSettled(tries)).map((one) => one.value?.status ?? 0)];
    }"""
    with ThreadingHTTPServer(("127.0.0.1", 0), Other) as server, chromium.new_page() as page:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/api/page/v1/")
        assert page.evaluate(attempts, [api, sheet_of()]) == [0, [0, 0, 0]]
        assert not page.frames[1].url.startswith(chromium.url)
        server.shutdown()
    assert "Planted" not in [reel["reel"] for reel in cli.call("list_reels")["reels"]]
    assert cookies[0].startswith("hitpoint-")
    assert httpx.post(f"{api}/tools/list_reels", headers={"Cookie": cookies[0]}, trust_env=False).status_code == 401
