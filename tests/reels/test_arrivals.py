"""When a file has arrived, what it is taken for, and what is left alone. No flow runs here."""

import os
import shutil
from itertools import count
from pathlib import Path

import pytest
from rebalances import edl, scene
from turnovers import FIRST, A, B, C, D, E, F, edl_bytes, reel_request

from cut_files import write_fcp7
from hitpoint.reels.keeping import create_reel
from hitpoint.reels.rebalancing import plan_conform_show
from hitpoint.reels.turnovers.arrivals import Arrivals
from hitpoint.reels.turnovers.judging import judge
from hitpoint.reels.turnovers.pairing import pair
from hitpoint.reels.turnovers.watches import end_watch, list_watches, start_watch
from hitpoint.schema.caller import Caller, acting_as
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.watching import FoundFile
from hitpoint.store import watches

SECOND = [A, F, B, C, D, E]
SETTLE_S, PATIENCE_S = 4, 20


class Inbox:
    def __init__(self, folder, hit_file):
        self.path = folder / "Schnitt für uns"
        self.path.mkdir()
        edl(self.path, "cut0", [A, B, C, D, F, E])
        create_reel(reel_request(self.path, "Reel", hit_file))
        request = {"folder": str(self.path), "reels": ["Reel"], "settle_s": SETTLE_S, "patience_s": PATIENCE_S}
        self.watch = watches.get(start_watch(request, self.path / "out").watch_id)
        self.arrivals, self.clock = Arrivals(self.watch), count(step=2)

    def wait(self, seconds):
        """The turnovers that came meanwhile, as they are judged."""
        came = []
        for _ in range(seconds // 2 + 1):
            self.arrivals.look(self.watch, next(self.clock))
            for one in watches.turnovers(self.watch.watch_id):
                if one.state == "waiting":
                    came.append(judge(self.watch, one))
                    watches.update(one, state="failed")
        return came

    def names(self, seconds):
        return [one.name for one in self.wait(seconds)]

    def verdict(self):
        (one,) = self.wait(PATIENCE_S)
        return one.state, one.reason


@pytest.fixture
def inbox(tmp_path, hit_file):
    return Inbox(tmp_path, hit_file)


def test_what_was_there_and_what_is_no_cut_is_left_alone(inbox):
    cut = edl_bytes(inbox.path.parent, SECOND)
    for name in ("notes.pdf", "._cut2.edl", "stem.wav", ".hidden/cut2.edl", "out/cut2.edl", "#recycle/cut2.edl"):
        (inbox.path / name).parent.mkdir(exist_ok=True)
        (inbox.path / name).write_bytes(cut)
    own = ("sent/result.json", "sent/Reel.edl", "Conform/R new shots.csv", "Conform/R changes.edl")
    for name in (*own, "Reel.mov", "Reel.mov.provenance.json"):
        (inbox.path / name).parent.mkdir(exist_ok=True)
        (inbox.path / name).write_bytes(cut)
    (inbox.path / "camera.xml").write_text("<?xml version='1.0'?><NonRealTimeMeta/>")
    (inbox.path / "old").mkdir()
    (inbox.path / "cut0.edl").rename(inbox.path / "old" / "cut0.edl")
    os.utime(inbox.path / "cut1.edl", (1, 1))
    assert inbox.names(PATIENCE_S) == []


@pytest.mark.parametrize("way", ["pause", "preallocated", "part", "rsync"])
def test_a_copy_that_pauses_is_waited_for_and_not_overtaken(inbox, way):
    cut = edl_bytes(inbox.path.parent, SECOND)
    path = inbox.path / {"part": "z.edl.part", "rsync": ".z.edl.Ab3xYz"}.get(way, "z.edl")
    begun = cut[: cut.index(b"005 ")]
    path.write_bytes(begun.ljust(len(cut), b"\0") if way == "preallocated" else begun)
    assert inbox.names(0) == []
    os.utime(edl(inbox.path, "a", [F, *FIRST]), (1, 1))
    assert inbox.names(3 * SETTLE_S) == []
    times = path.stat()
    path.write_bytes(cut)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    path.rename(inbox.path / "z.edl")
    assert inbox.names(2 * SETTLE_S) == ["z", "a"]


def test_an_abandoned_copy_holds_nothing_up_for_good(inbox):
    (inbox.path / "cut2.edl.part").write_bytes(b"TITLE")
    inbox.wait(0)
    edl(inbox.path, "cut3", SECOND)
    assert inbox.names(PATIENCE_S) == ["cut3"]


def test_time_in_which_the_share_was_away_or_hung_does_not_count(inbox):
    edl(inbox.path, "cut2", [A, F, B, C])
    inbox.wait(0)
    away = inbox.path.rename(inbox.path.with_name("away"))
    with pytest.raises(FileNotFoundError):
        inbox.wait(0)
    away.rename(inbox.path)
    inbox.clock = count(1000, 1000)
    assert inbox.names(2) == []


def test_a_list_that_is_cut_off_anywhere_before_its_last_event_is_never_taken(inbox):
    cut = edl_bytes(inbox.path.parent, SECOND)
    edl(inbox.path, "cut2", SECOND)
    (whole,) = inbox.wait(SETTLE_S)
    assert whole.state == "waiting"
    last = cut.rindex(b"\n")
    for size in sorted({*range(0, last, 29), *(n + 1 for n in range(last) if cut[n] == 10)}):
        (inbox.path / "cut2.edl").write_bytes(cut[:size])
        assert judge(inbox.watch, whole).state != "waiting", cut[:size]


def test_a_list_that_is_cut_off_in_an_event_after_the_old_ending_is_waited_for_and_held(inbox):
    cut = edl_bytes(inbox.path.parent, [*FIRST, F])
    (inbox.path / "cut2.edl").write_bytes(cut[: cut.index(b"006 ") + 1])
    assert inbox.names(3 * SETTLE_S) == []
    (one,) = inbox.wait(PATIENCE_S)
    for size in range(cut.index(b"006 ") + 1, cut.rindex(b"\n"), 7):
        (inbox.path / "cut2.edl").write_bytes(cut[:size])
        assert "line 13 that cannot be read" in judge(inbox.watch, one).reason


def test_a_list_with_a_damaged_event_is_held(inbox):
    cut = edl_bytes(inbox.path.parent, SECOND)
    (inbox.path / "cut2.edl").write_bytes(cut.replace(b"01:00:04:00 01:00:06:00", b"01:00:04:00 01:0"))
    reason = "cut2.edl has an event in line 7 that cannot be read, so a shot may be missing."
    assert inbox.verdict() == ("held", reason)


@pytest.mark.parametrize(
    ("size", "end", "state"), [(4096, b"", "held"), (4095, b"", "waiting"), (4095, b"\n", "waiting")]
)
def test_a_list_that_ends_inside_a_line_is_held_only_on_a_whole_block(inbox, size, end, state):
    cut = edl_bytes(inbox.path.parent, SECOND) + b"\n* COMMENT: "
    (inbox.path / "cut2.edl").write_bytes(cut.ljust(size, b"x") + end)
    assert inbox.verdict()[0] == state


def test_cuts_that_came_during_a_stop_go_by_their_numbers_and_not_by_their_dates(inbox):
    for date, number in enumerate((10, 9, 2)):
        os.utime(edl(inbox.path, f"cut{number}", [scene("F", number), *FIRST]), (date, date))
    assert inbox.names(3 * SETTLE_S) == ["cut2", "cut9", "cut10"]


def test_the_present_edit_is_known_under_another_name_and_format(inbox):
    write_fcp7(inbox.path / "final.xml", FIRST)
    edl(inbox.path, "swapped", [A, C, B, D, E])
    assert {one.name: one.cuts[0].is_same for one in inbox.wait(2 * SETTLE_S)} == {"final": True, "swapped": False}


def test_an_older_cut_is_held(inbox, tmp_path):
    shutil.copyfile(inbox.path / "cut0.edl", inbox.path / "again.edl")
    assert inbox.verdict() == ("held", "again is a copy of cut0.edl, which was there when the watch began.")
    plan_conform_show({"reels": [{"reel": "Reel", "new_cut": edl(tmp_path, "cut3", SECOND)}]})
    write_fcp7(inbox.path / "back.xml", FIRST)
    assert inbox.verdict() == ("held", "back is the edit of 'cut1', so it would take Reel back from 'cut3'.")
    edl(inbox.path, "cut2", [F, *FIRST])
    assert inbox.verdict() == ("held", "cut2 is an earlier cut by its name, so it would take Reel back from 'cut3'.")


@pytest.mark.parametrize("event", ["AX A C {0} 01:00:02:00 {0} 01:00:02:00", "001 V C {0} 01:00:00:01 {0} 01:00:00:01"])
def test_a_list_of_sound_or_of_markers_is_no_cut(inbox, event):
    (inbox.path / "list.edl").write_text(f"TITLE: List\n001 {event.format('01:00:00:00')}\n")
    assert [(one.state, one.reason) for one in inbox.wait(SETTLE_S)] == [
        ("skipped", "list.edl has no picture, so it is no cut.")
    ]


@pytest.mark.parametrize(
    ("uses", "reason"),
    [
        ([C, D], "cut2 is 40% as long as Reel. It may be a scene or a cutdown."),
        ([*FIRST, *map(scene, "PQRSTU")], "cut2 is 2.2 times as long as Reel. It may be several reels."),
        ([B, C, D], "cut2 lacks 40% of Reel at its start or end. It may be an excerpt."),
        ([C, D, E], "cut2 lacks 40% of Reel at its start or end. It may be an excerpt."),
        ([A, B, C], "cut2 lacks 40% of Reel at its start or end. It may be an excerpt."),
        ([B, C, D, E], ""),
        ([A, D, E], ""),
        ([F, scene("P"), C, D, E], ""),
        ([*FIRST, *map(scene, "PQRST")], ""),
    ],
)
def test_a_scene_or_the_whole_film_is_not_taken_for_the_reel(inbox, uses, reason):
    write_fcp7(inbox.path / "cut2.xml", uses)
    assert inbox.verdict() == ("held" if reason else "waiting", reason)


@pytest.mark.parametrize(("hour", "state"), [(2, "skipped"), (1, "held")])
def test_another_reels_cut_is_not_followed(inbox, hour, state):
    edl(inbox.path, "other", [scene(name, 31) for name in "PQR"], hour)
    assert inbox.verdict()[0] == state


@pytest.mark.parametrize(
    ("paths", "pairs"),
    [
        ("cut4.edl Cut4.MOV cut4.xml", [("cut4.xml", "Cut4.MOV")]),
        ("v4/list.edl v4/picture.mov", [("v4/list.edl", "v4/picture.mov")]),
        ("edl/cut4.edl pix/cut4_h264.mp4", [("edl/cut4.edl", "pix/cut4_h264.mp4")]),
        ("in/cut3.edl in/cut4.mov", [("in/cut3.edl", None), (None, "in/cut4.mov")]),
        ("v3/r1.edl v4/r1.mov", [("v3/r1.edl", None), (None, "v4/r1.mov")]),
        ("cut4.edl cut4_2.mov", [("cut4.edl", None), (None, "cut4_2.mov")]),
        ("list.edl picture.mov", [("list.edl", None), (None, "picture.mov")]),
    ],
)
def test_a_list_and_its_movie_are_one_cut(paths, pairs):
    files = [FoundFile(path=path, bytes=1, mtime_ns=1, sample=path) for path in paths.split()]
    cuts = pair(files, paths.split())
    assert [tuple(file and file.path for file in (cut.list_file, cut.movie)) for cut in cuts] == pairs


def test_a_reel_has_one_watch_and_agents_see_only_those_of_shared_reels(inbox, tmp_path):
    assert start_watch({"folder": inbox.watch.folder, "reels": ["reel"]}).watch_id == inbox.watch.watch_id
    with pytest.raises(HitpointError, match="has a watch already"):
        start_watch({"folder": str(tmp_path), "reels": ["Reel"]})
    with acting_as(Caller("agent", sees_takes=False)):
        assert list_watches().watches == []
    assert end_watch({"watch": str(inbox.path)}).ended
    assert list_watches().watches == []
    for folder, fault in ((tmp_path / "nowhere", "Cannot watch"), (Path(inbox.watch.out), "cannot be the one")):
        with pytest.raises(HitpointError, match=fault):
            start_watch({"folder": str(folder), "reels": ["Reel"]}, inbox.watch.out)
