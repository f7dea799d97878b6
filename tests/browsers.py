"""Fixtures for the tests of the dashboard in a real browser."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import httpx
import pytest

MARKUP = "<img src=x onerror=alert(1)>"
SCREEN = {"width": 1280, "height": 720}
PATIENCE_S = 20


def program(name, variable):
    if not (path := shutil.which(os.environ.get(variable, name))):
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(f"no {name} on PATH, or in {variable}")
    return path


def login_link(cli):
    return cli.run("dashboard", "--no-open").stdout.splitlines()[-1]


class PageClient(httpx.Client):
    """The page's routes with no browser. Tests act through it as the user would in another window."""

    def __init__(self, cli):
        self.link = login_link(cli)
        self.origin = self.link.partition("/login")[0]
        super().__init__(base_url=f"{self.origin}/api/page/v1", trust_env=False, timeout=120)
        self.login = self.get(self.link)
        self.key = self.headers["Hitpoint-Page"] = self.login.headers["location"].partition("#key=")[2]

    def call(self, tool, /, **arguments):
        answer = self.post(f"/tools/{tool}", json=arguments)
        assert answer.is_success, answer.text
        return answer.json()

    def finished(self, tool, /, **arguments):
        job = self.call(tool, **arguments)
        while job["state"] == "running":
            job = self.call("wait_for_job", job_id=job["job_id"])
        return job

    def cues_of(self, reel):
        return {cue["id"]: cue for cue in self.call("get_reel", reel=reel)["sheet"]["cues"]}


@pytest.fixture(scope="module")
def user(cli):
    return PageClient(cli)


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def chromium(playwright, cli):
    """A browser context that is logged in."""
    return logged_in(launch_chromium(playwright).new_context(viewport=SCREEN), cli)


def launch_chromium(playwright, **options):
    return playwright.chromium.launch(executable_path=program("chromium", "CHROMIUM"), **options)


@pytest.fixture(scope="module")
def sound_card():
    """The variables that lead to a sound server with no speakers. Without one, Firefox's audio clock stands still."""
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "socket")
        modules = [
            "module-null-sink rate=48000 norewinds=1",  # With rewinds, its first sound waits for up to 2 s.
            f"module-native-protocol-unix socket={socket} auth-anonymous=1",
        ]
        command = [program("pulseaudio", "PULSEAUDIO"), "-n", "--exit-idle-time=-1", "--use-pid-file=no"]
        variables = {"HOME": folder, "XDG_RUNTIME_DIR": folder}
        command += [f"--load={module}" for module in modules]
        with subprocess.Popen(command, env=variables, stderr=subprocess.DEVNULL) as server:
            while not socket.exists():
                assert server.poll() is None, "PulseAudio did not start."
                time.sleep(0.05)
            yield {"PULSE_SERVER": f"unix:{socket}"}
            server.terminate()


@pytest.fixture(scope="module")
def firefox(playwright, sound_card, cli):
    """The same, in Firefox."""
    browser = launch_firefox(playwright, env=os.environ | sound_card)
    yield logged_in(browser.new_context(viewport=SCREEN), cli)
    browser.close()


def launch_firefox(playwright, **options):
    """The system's own, which is driven over WebDriver BiDi."""
    path = program("firefox-esr", "FIREFOX")
    return playwright.firefox.launch(channel="moz-firefox", executable_path=path, **options)


def logged_in(context, cli):
    with context.new_page() as page:
        page.goto(login_link(cli))
        page.locator("#activity").wait_for(state="attached")
        context.url = page.url.partition("#")[0]
    return context


def watched(context):
    """Yields a page. An error in it, an error left on show, or a request for another origin fails the test."""
    page = context.new_page()
    page.asked = []
    page.faults = []
    # A browser logs every refusal. What the page makes of one is for the test to check.
    page.on("console", lambda line: line.type == "error" and _note(page, line.text))
    page.on("pageerror", lambda error: page.faults.append(error))
    page.on("request", lambda request: page.asked.append(request))
    page.show = lambda route: page.goto(f"{context.url}#/{route}")
    page.press_button = lambda name: page.get_by_role("button", name=name, exact=True).click()
    yield page
    faults = page.faults + page.locator("#message.failed").all_inner_texts()
    page.close()
    assert not faults
    assert [r.url for r in page.asked if not r.url.removeprefix("blob:").startswith((context.url, "data:"))] == []


def _note(page, text):
    if "the server responded with a status of 4" not in text:
        page.faults.append(text)


@pytest.fixture
def page(chromium):
    yield from watched(chromium)


@pytest.fixture(params=["chromium", "firefox"])
def any_page(request):
    """Runs a test in both browsers. `browser_name` says which, for the names of what it stores."""
    for page in watched(request.getfixturevalue(request.param)):
        page.browser_name = request.param
        yield page


def row(page, row_id):
    return page.locator(f'tr[data-id="{row_id}"]')


def until(page, condition):
    """The page's policy forbids the `eval` that Playwright's own wait needs."""
    deadline = time.monotonic() + PATIENCE_S
    while not (found := page.evaluate(f"({condition}) || false")):  # NaN is true in Python.
        assert time.monotonic() < deadline, condition
        page.wait_for_timeout(20)
    return found


def click_slowly(page, target):
    """The button stays down until the page has had its answers, and the time to draw them."""
    target.hover()
    page.mouse.down()
    page.wait_for_timeout(250)
    page.mouse.up()
