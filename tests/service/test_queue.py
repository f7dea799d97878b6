"""The order in which jobs run. Their work is a gate that the test opens."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from hitpoint.schema import limits
from hitpoint.schema.jobs import Progress
from hitpoint.schema.tools import TOOLS
from hitpoint.service import jobs, right_of_way
from hitpoint.service.claims import claims_of
from hitpoint.store.progress import stop_if_asked
from hitpoint.store.working import making
from support import wait_for

PATIENCE_S = 20
until = partial(wait_for, seconds=PATIENCE_S, every_s=0.005)


class Queue(jobs.JobQueue):
    def __init__(self):
        super().__init__()
        self.gates = {}

    def add(self, tool, out=None, work=None, **arguments):
        gate = threading.Event()

        def run():
            (work or gate.wait)()
            return Progress(stage="Done")

        claims = claims_of(TOOLS[tool], arguments, out, Path("/exports"))
        job_id = self.submit(jobs.NewJob(tool, str(len(self.gates)), run, None, "", {"arguments": arguments}, claims))
        self.gates[job_id] = gate
        return job_id

    def end(self, job_id):
        self.gates[job_id].set()
        assert self.wait(job_id, PATIENCE_S).state == "complete"

    def waits(self):
        """Once those that were let go have started."""
        until(lambda: all(entry.job.started for entry in list(self._open.values()) if entry.started))
        return {job.job_id: job.progress.stage for job in self.open_jobs if job.waiting}


@pytest.fixture
def queue(monkeypatch):
    monkeypatch.setattr(jobs, "_keep_one_prefect_client", lambda: None)
    yield (queue := Queue())
    for gate in queue.gates.values():
        gate.set()
    queue.close()


def test_short_jobs_and_other_reels_start_beside_a_show_a_movie_and_a_proxy(queue):
    queue.add("render_show", reels=[{"reel": "A"}, {"reel": "B"}])
    queue.add("conform_cue_sheet", reel="C", new_cut="c.mov")
    proxies = [queue.add("make_proxy") for _ in range(5)]
    queue.add("render_cue_sheet", reel="D")
    fifth = queue.add("render_cue_sheet", reel="E")
    for tool in ("adjust_take", "generate_impact", "render_preview", "render_and_measure", "make_cue_sounds"):
        queue.add(tool, **({} if tool in ("adjust_take", "generate_impact") else {"reel": "A"}))
    assert queue.waits() == {
        **dict.fromkeys(proxies[1:], "Waiting for an earlier job on the proxies"),
        fifth: "Waiting for its turn",
    }
    assert len(queue.open_jobs) - len(queue.waits()) == 2 * limits.JOBS_AT_ONCE + 1


def test_jobs_on_one_reel_keep_their_order_even_behind_one_that_waits(queue):
    first = queue.add("render_cue_sheet", reel="Réel A")
    rebalance = queue.add("conform_show", reels=[{"reel": "réel a"}, {"reel": "B"}, {"name": "New", "new_cut": "n"}])
    levels = queue.add("match_levels", reel="b")
    start = queue.add("start_reel", reel="NEW")
    assert queue.waits() == {
        rebalance: "Waiting for an earlier job on the reel 'réel a'",
        levels: "Waiting for an earlier job on the reel 'b'",
        start: "Waiting for an earlier job on the reel 'NEW'",
    }
    queue.end(first)
    assert [*queue.waits()] == [levels, start]
    queue.end(rebalance)
    assert not queue.waits()


def test_a_waiting_job_that_is_cancelled_lets_the_next_go(queue):
    queue.add("render_cue_sheet", reel="A")
    show = queue.add("render_show", reels=[{"reel": "A"}, {"reel": "B"}])
    queue.add("render_cue_sheet", reel="B")
    assert queue.cancel(show).state == "stopped"
    assert not queue.waits()


def test_a_show_s_sheet_waits_under_its_name_after_a_conform_too(queue, tmp_path):
    (path := tmp_path / "reel1.json").write_text(json.dumps({"cues": []}))
    queue.add("render_show", reels=[str(path)])
    same = queue.add("render_cue_sheet", name="Reel1.cut2", cues=[])
    conform = queue.add("conform_cue_sheet", sheet={"name": "reel1", "cues": []})
    queue.add("render_cue_sheet", name="reel2", cues=[])
    queue.add("generate_impact", name="reel1")
    assert [*queue.waits()] == [same, conform]


@pytest.mark.parametrize(
    ("other", "waits"),
    [
        ("Mix/é", True),
        ("MIX/E\u0301/Clips", True),
        ("Mix", True),
        ("link/é", True),
        ("Mix/x/../é", True),
        ("Mix/é 2", False),
    ],
)
def test_folders_overlap_when_one_is_inside_the_other(queue, tmp_path, other, waits):
    (tmp_path / "link").symlink_to(tmp_path / "Mix")
    queue.add("render_cue_sheet", tmp_path / "Mix" / "é", reel="A")
    queue.add("export_take", tmp_path / other)
    assert bool(queue.waits()) == waits


def test_pruning_takes_the_gap_between_two_jobs_and_holds_up_none_while_there_is_no_gap(queue):
    first, second = (queue.add("render_cue_sheet", reel="A") for _ in range(2))
    with queue.paused(0) as is_quiet:
        assert not is_quiet
        queue.end(queue.add("render_cue_sheet", reel="B"))
    threading.Timer(0.1, queue.gates[first].set).start()
    with queue.paused(PATIENCE_S) as is_quiet:
        assert (is_quiet, queue.waits()) == (True, {second: "Waiting for the cache to be pruned"})
    assert not queue.waits()


def test_pruning_that_insists_makes_a_gap_but_no_short_job_waits_for_a_long_one(queue):
    show = queue.add("render_show", reels=[{"reel": "A"}])
    with queue.paused(0, insist=True):
        render = queue.add("render_cue_sheet", reel="B")
        queue.add("adjust_take")
        assert [*queue.waits()] == [render]
        queue.end(show)
        late = queue.add("adjust_take")
        assert [*queue.waits()] == [render, late]
    assert not queue.waits()


def test_a_long_job_stands_while_a_short_one_runs_but_only_for_a_turn(queue, monkeypatch):
    monkeypatch.setattr(right_of_way, "_TURN_S", PATIENCE_S)
    queue.add("adjust_take")
    until(queue.right_of_way._is_taken)
    standing, stopped = (queue.add("render_cue_sheet", reel=name, work=stop_if_asked) for name in "AB")
    assert queue.wait(standing, 0.1).state == "running"
    assert queue.cancel(stopped).state == "stopped"
    monkeypatch.setattr(right_of_way, "_TURN_S", 0.05)
    assert queue.wait(standing, PATIENCE_S).state == "complete"


def test_those_who_want_the_same_thing_make_it_once():
    made = []

    def want(_):
        with making("a take"):
            if not made:
                time.sleep(0.02)
                made.append(1)

    list(ThreadPoolExecutor(4).map(want, range(4)))
    assert made == [1]
