"""Inputs and independent readers that the tests share."""

import json
import os
import signal as signals
import subprocess
import sys
import time
from pathlib import Path

import httpx
import numpy as np
import pytest
import soundfile
from scipy import signal
from wavinfo import WavInfoReader

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
REAL_SOUNDS = SHARED / "data" / "sounds"
needs_real_sounds = pytest.mark.skipif(not REAL_SOUNDS.is_dir(), reason="../shared/data/sounds is absent")
HITPOINT = str(Path(sys.executable).with_name("hitpoint"))
LEAD = HIT = 4800
RATE = 48000


def wait_for(condition, seconds=60, every_s=0.02):
    """Gives the condition's first true answer."""
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(every_s)
    return answer


def burst(*, rate=48000, lead=LEAD, seconds=0.5, level=0.3, seed=0):
    """Silence, then decaying noise whose first sample is its loudest."""
    age = np.arange(round(seconds * rate))[:, None] / rate
    audio = 0.4 * level * np.random.default_rng(seed).uniform(-1, 1, (len(age), 2)) * np.exp(-9 * age / seconds)
    audio[0] = level
    return np.pad(audio, ((lead, 0), (0, 0))).astype(np.float32)


def sine(hz, level, rate=RATE, *, seconds=1, phase=0):
    wave = level * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate + phase)
    return np.stack([wave, wave], axis=1).astype(np.float32)


def plain_layers(rate=RATE, seconds=1.5):
    """Five layers of noise and tone that owe nothing to the engine. The HIT is at 0.1 s."""
    time = np.arange(round(seconds * rate))[:, None] / rate - 0.1
    rng, struck = np.random.default_rng(0), (time >= -1e-9) * np.cos(np.pi / 2 * time / time[-1]) ** 2

    def noise(hz, side):
        middle, sides = signal.sosfilt(signal.butter(2, hz, fs=rate, output="sos"), rng.normal(size=(2, len(time))))
        return np.stack([middle + side * sides, middle - side * sides], axis=1) / middle.std()

    layers = {
        "whoosh": 0.03 * noise(1500, 0.5) * np.exp(-20 * abs(time)),
        "sub": 0.12 * np.sin(2 * np.pi * 50 * time) * np.ones(2) * struck * np.exp(-6 * time),
        "crack": 0.05 * noise(9000, 0.2) * struck * np.exp(-60 * abs(time)),
        "body": 0.06 * noise(1200, 0.3) * struck * np.exp(-7 * time),
        "debris": 0.01 * noise(6000, 1) * struck * np.exp(-5 * time),
    }
    return {name: audio.astype(np.float32) for name, audio in layers.items()}


def band_db(audio, low_hz, high_hz, rate=RATE):
    hz = np.fft.rfftfreq(len(audio), 1 / rate)
    return 10 * np.log10((abs(np.fft.rfft(audio, axis=0))[(hz >= low_hz) & (hz < high_hz)] ** 2).sum() + 1e-30)


def save(path, audio, rate=48000, subtype="FLOAT"):
    soundfile.write(path, audio, rate, subtype)
    return str(path)


def read(path):
    return soundfile.read(path, always_2d=True)[0]


def sheet_of(*cues, **fields):
    timeline = {"fps": "24", "start_timecode": "01:00:00:00", "duration_seconds": 6} | fields.pop("timeline", {})
    return {"name": "Reel", "timeline": timeline, "cues": list(cues), **fields}


def endless_sheet(**cue):
    """A job that goes on for minutes, and writes next to nothing."""
    sheet = sheet_of({"at_seconds": 1, **cue}, output={"format": "FLAC"})
    sheet["timeline"] |= {"duration_seconds": 10800, "sample_rate": 192000}
    return sheet


def stamp(path):
    return WavInfoReader(str(path)).bext.time_reference


def clips_at_their_stamps(result):
    total = np.zeros((result.track.duration_samples, 2))
    for cue in result.cues:
        clip, start = read(cue.clip.path), stamp(cue.clip.path) - stamp(result.track.path)
        assert start >= 0
        total[start : start + len(clip)] += clip
    return total


def true_peak_db(audio):
    """By FFT, which shares nothing with the product's meter."""
    audio = np.pad(audio, ((256, 256), (0, 0)))
    return 20 * np.log10(np.abs(signal.resample(audio, 8 * len(audio))).max())


class Cli:
    def __init__(self, home, **variables):
        self.home = Path(home)
        self.command = [HITPOINT]
        self.env = {name: text for name, text in os.environ.items() if not name.startswith(("PREFECT_", "HITPOINT_"))}
        self.env |= {"HITPOINT_HOME": str(home), **variables}

    def configure(self, **settings):
        """By default, the machine's free space and the tests' speed are no obstacle, and a lost service soon exits."""
        settings = {"min_free_gb": 0, "requests_per_second": 10_000, "idle_minutes": 30} | settings
        (self.home / "settings.toml").write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in settings.items()))

    def start(self, *arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        # A shell starts background jobs with Ctrl-C ignored. Children inherit that, but not a handler.
        if signals.getsignal(signals.SIGINT) == signals.SIG_IGN:
            signals.signal(signals.SIGINT, signals.default_int_handler)
        command = [*self.command, *map(str, arguments)]
        return subprocess.Popen(command, env=self.env, encoding="utf-8", **pipes, **options)

    def run(self, *arguments, stdin="", **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(stdin, timeout=200)
        assert "Traceback" not in err
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def call(self, tool, arguments=None, *flags, exits=0):
        done = self.run("call", tool, "-", *flags, stdin=json.dumps(arguments or {}))
        assert done.returncode == exits, done.stdout + done.stderr
        return json.loads(done.stdout)


class _Patient(httpx.HTTPTransport):
    """The server answers 503 while its database is busy, and Prefect's own client then tries again."""

    def handle_request(self, request):
        for _ in range(50):
            if (answer := super().handle_request(request)).status_code != 503:
                break
            answer.read()
            time.sleep(0.2)
        return answer


class PrefectApi:
    def __init__(self, cli):
        about = cli.call("studio_status")["prefect"]
        self.url, self.login = about["api_url"], Path(about["login_file"]).read_text()
        auth = tuple(self.login.split(":"))
        self.http = httpx.Client(base_url=self.url, auth=auth, transport=_Patient(), trust_env=False, timeout=30)

    def run(self, flow_run_id):
        return self.http.get(f"/flow_runs/{flow_run_id}").raise_for_status().json()

    def find(self, what, **filters):
        return self.http.post(f"/{what}/filter", json=filters).raise_for_status().json()

    def task_states(self, flow_run_id, last="write-reports"):
        """State names by task. The server stores task runs a moment after they end."""
        for _ in range(200):
            runs = self.find("task_runs", flow_runs={"id": {"any_": [flow_run_id]}})
            if any(run["name"] == last for run in runs) and {r["state_type"] for r in runs} == {"COMPLETED"}:
                states = {}
                for run in runs:
                    states.setdefault(run["name"].partition(":")[0], []).append(run["state_name"])
                return states
            time.sleep(0.1)
        raise TimeoutError(runs)
