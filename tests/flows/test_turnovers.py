"""A watch's decisions and deliveries, with the test in the place of the service's clock."""

import json
import re
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from rebalances import edl, scene
from turnovers import FIRST, OTHER_TAKE, A, B, C, D, E, F, reel_request

from cut_files import Overlay, write_fcp7
from hitpoint.flows.turnover import run_turnover
from hitpoint.reels.turnovers import conforming
from hitpoint.reels.turnovers.arrivals import Arrivals
from hitpoint.reels.turnovers.standing import reviewed
from hitpoint.schema.errors import HitpointError
from hitpoint.store import watches
from movies import ffmpeg, shot, write_movie

pytestmark = pytest.mark.slow

P, Q, R, S = map(scene, "PQRS")


class Room:
    def __init__(self, flows, folder, hit_file):
        self.flows, self.root, self.hit_file = flows, folder, hit_file
        self.inbox = folder / "in"
        self.inbox.mkdir()
        self.clock = count(step=5)

    def reel(self, name="Reel", **about):
        self.flows.create_reel(reel_request(self.inbox, name, self.hit_file, **about))

    def watch(self, *reels, **more):
        request = {"folder": str(self.inbox), "reels": reels or ["Reel"], "settle_s": 5, "patience_s": 15, **more}
        self.record = watches.get(self.flows.start_watch(request, self.root / "out").watch_id)
        self.arrivals = Arrivals(self.record)

    def run(self):
        """The states of all turnovers, once nothing is left to do."""
        for _ in range(12):
            self.arrivals.look(self.record, next(self.clock))
            for one in self.turnovers:
                if one.state == "review" and reviewed(self.record, one).state != "review":
                    watches.update(one, state="waiting")
            for one in [one for one in self.turnovers if one.state == "waiting"]:
                with suppress(HitpointError):
                    run_turnover({"turnover_id": one.turnover_id, "reels": [{"reel": r} for r in self.record.reels]})
        return [one.state for one in self.turnovers]

    @property
    def turnovers(self):
        return watches.turnovers(self.record.watch_id)

    def places(self, reel="Reel"):
        cues = self.flows.get_reel({"reel": reel}).sheet["cues"]
        return {cue["id"]: cue["at_timecode"] for cue in cues if cue.get("enabled", True)}

    def result(self, index=-1, reel=0):
        return json.loads(Path(self.turnovers[index].reels[reel].delivery, "result.json").read_text())

    def decide(self, action="accept", **more):
        self.flows.decide_turnover({"turnover_id": self.turnovers[-1].turnover_id, "action": action, **more})


@pytest.fixture
def room(flows, tmp_path, hit_file):
    return Room(flows, tmp_path, hit_file)


def film(path, uses, timecode="01:00:00:00"):
    write_movie(path, np.concatenate([shot(ord(use.name), use.frames) for use in uses]), timecode=timecode)


def test_changes_are_since_what_the_watch_sent_and_a_review_waits_through_the_next_cut(room):
    room.reel()
    room.watch()
    edl(room.inbox, "cut2", [A, F, B, C, D, E])
    assert room.run() == ["delivered"]
    assert room.result()["changes"] is None

    edl(room.inbox, "cut3", [A, F, B, OTHER_TAKE, D, E])
    assert room.run() == ["delivered", "review"]
    assert sorted(path.name for path in Path(room.turnovers[1].folder).iterdir()) == ["Conform", "Report.txt"]
    assert "To review: C: X has taken the place of C." in Path(room.turnovers[1].report).read_text()
    edl(room.inbox, "cut4", [A, F, B, OTHER_TAKE, P, D, E])
    assert room.run() == ["delivered", "superseded", "review"]

    room.flows.render_cue_sheet({"reel": "Reel"}, room.root / "trial")
    room.flows.apply_ops({"reel": "Reel", "ops": [{"type": "cue.set", "cue": "C", "patch": {"was": {"review": None}}}]})
    assert room.run() == ["delivered", "superseded", "delivered"]
    assert room.result()["changes"]["moved"] == ["D", "E"]
    assert "To review" not in Path(room.turnovers[2].report).read_text()


def test_a_review_that_ends_by_an_undo_delivers_nothing(room):
    room.reel()
    room.watch()
    edl(room.inbox, "cut2", [A, B, OTHER_TAKE, D, E])
    assert room.run() == ["review"]
    room.flows.undo({"reel": "Reel"})
    assert room.run() == ["superseded"]
    assert not list(room.root.glob("out/*/Delivery"))
    assert "NOT DELIVERED" in Path(room.turnovers[0].report).read_text()


def test_an_unexpected_fault_is_reported_and_can_be_tried_again(room, monkeypatch):
    room.reel()
    room.watch()
    with monkeypatch.context() as patch:
        patch.setattr(conforming, "follow_show", lambda change: 1 / 0)
        edl(room.inbox, "cut2", [A, F, B, C, D, E])
        assert room.run() == ["failed"]
    assert "ZeroDivisionError" in Path(room.turnovers[0].report).read_text()
    room.decide()
    assert room.run() == ["delivered"]


def test_a_list_that_lost_its_tail_is_held_until_it_is_whole_or_accepted(room):
    room.reel()
    room.watch()
    before = room.places()
    edl(room.inbox, "cut2", [A, F, B, C, D])
    assert room.run() == ["held"]
    assert room.places() == before
    edl(room.inbox, "cut2", [A, F, B, C, D, E])
    assert room.run() == ["superseded", "delivered"]
    assert "cut2 has taken its place" in Path(room.turnovers[0].report).read_text()
    edl(room.inbox, "cut3", [A, F, B, C, D])
    assert room.run()[2:] == ["held"]
    room.decide()
    assert room.run()[2:] == ["delivered"]
    assert room.result()["changes"]["removed"] == ["E"]


def test_a_track_that_is_no_part_of_the_edit_is_ignored_in_the_cuts_that_have_it(room):
    room.reel()
    room.watch(ignore_tracks={"reel": ["V2", "V9"]})
    write_fcp7(room.inbox / "cut2.xml", [A, F, B, C, D, E], [Overlay("Mixdown", 0, 6 * 48)])
    assert room.run() == ["delivered"]
    assert room.places()["B"] == "01:00:04:10"
    for name, uses in (("cut3", [A, B, F, C, D, E]), ("cut4", [A, F, S, B, C, D, E])):
        write_fcp7(room.inbox / f"{name}.xml", uses)
    assert room.run() == ["delivered"] * 3
    assert room.places()["B"] == "01:00:06:10"


def test_a_warning_in_the_report_names_its_cue(room):
    room.reel()
    room.flows.apply_ops({"reel": "Reel", "ops": [{"type": "cue.move", "cue": "E", "by_frames": 36}]})
    room.watch()
    edl(room.inbox, "cut2", [A, F, B, C, D, E])
    assert room.run() == ["delivered"]
    assert re.search(r"E: [\d.]+ s of tail is cut", Path(room.turnovers[0].report).read_text())


def test_a_late_movie_gets_its_reference_and_a_replaced_list_never_gets_the_old_picture(room):
    film(room.inbox / "cut1.mov", FIRST)
    room.reel()
    room.watch()
    second = [A, F, B, C, D, E]
    edl(room.inbox, "cut", second)
    assert room.run() == ["delivered"]
    assert room.turnovers[0].reels[0].movie is None

    film(room.inbox / "cut.mov", second)
    assert room.run() == ["delivered"] * 2
    reference = room.turnovers[1].reels[0].movie
    picture = ("-map", "0:v", "-c", "copy", "-f", "md5", "-")
    assert ffmpeg("-i", reference, *picture) == ffmpeg("-i", room.inbox / "cut.mov", *picture)
    assert room.result()["changes"]["unchanged"] == list("ABCDE")

    shutil.copy(reference, room.inbox / "from sound.mov")
    assert room.run()[2:] == ["skipped"]

    third = [A, B, F, C, D, E]
    edl(room.inbox, "cut", third)
    assert room.run()[3:] == ["delivered"]
    assert room.turnovers[3].reels[0].movie is None
    film(room.inbox / "cut.mov", third)
    assert room.run()[4:] == ["delivered"]
    assert room.turnovers[4].reels[0].movie


def test_a_late_movie_leaves_a_newer_cut_held_and_a_dismissal_is_reported(room):
    room.reel()
    room.watch()
    second = [A, F, B, C, D, E]
    edl(room.inbox, "cut2", second)
    edl(room.inbox, "cut3", second[:-1])
    assert room.run() == ["delivered", "held"]
    film(room.inbox / "cut2.mov", second)
    assert room.run() == ["delivered", "held", "delivered"]
    edl(room.inbox, "cut3", [A, F, B, C, E])
    assert room.run() == ["delivered", "superseded", "delivered", "delivered"]
    edl(room.inbox, "cut4", [A, F, B, C])
    assert room.run()[4:] == ["held"]
    room.decide("dismiss")
    report = Path(room.turnovers[4].report).read_text()
    assert ("Dismissed." in report, "watches accept" in report) == (True, False)


def test_movies_alone_are_followed_and_a_damaged_one_is_reported(room):
    film(room.inbox / "cut1.mov", FIRST)
    request = reel_request(room.root, "Reel", room.hit_file)
    room.flows.create_reel(request | {"cut": str(room.inbox / "cut1.mov")})
    room.watch()
    film(room.root / "whole.mov", [A, F, B, C, D, E])
    whole = (room.root / "whole.mov").read_bytes()
    (room.inbox / "cut2.mov").write_bytes(whole[: len(whole) // 2])
    assert room.run() == ["failed"]
    assert "cut2.mov" in room.turnovers[0].reason
    (room.inbox / "cut3.mov").write_bytes(whole)
    assert room.run() == ["failed", "delivered"]
    assert room.places()["B"] == "01:00:04:10"
    assert room.turnovers[1].reels[0].movie
    film(room.inbox / "for the director.mp4", [A, F, B, C, D, E], timecode=None)
    assert room.run()[2:] == ["skipped"]


@pytest.mark.parametrize("order", [["ab"], ["a", "b"], ["b", "a"]], ids=str)
def test_a_scene_that_changes_reel_takes_its_cue_along(room, order):
    room.reel("One", cut="r1 v1")
    room.reel("Two", uses=[P, Q, R], hour=2, cut="r2 v1")
    room.reel("Three", uses=[S, scene("T")], hour=3, cut="r3 v1")
    room.watch("One", "Two", "Three")
    cuts = {"a": ([A, B, C, D], 1), "b": ([E, P, Q, R], 2)}
    for names in order:
        for name in names:
            edl(room.inbox, name, *cuts[name])
        states = room.run()
    assert states == ["superseded", "delivered"][-len(order) :]
    assert list(room.places("One")) == list("ABCD")
    assert room.places("Two") == {"E": "02:00:00:10", "P": "02:00:02:10", "Q": "02:00:04:10", "R": "02:00:06:10"}
    assert [one.reel for one in room.turnovers[-1].reels if one.delivery] == ["One", "Two"]
    assert room.flows.get_reel({"reel": "Three"}).version == 1


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_reel_may_give_most_of_its_picture_to_another(room, order):
    room.reel("One", cut="r1 v1")
    room.reel("Two", uses=[P, Q], hour=2, cut="r2 v1")
    room.watch("One", "Two")
    cuts = {"a": ([A, E], 1), "b": ([B, C, D, P, Q], 2)}
    for name in order:
        edl(room.inbox, name, *cuts[name])
        states = room.run()
    assert states == ["superseded", "delivered"]
    assert [sorted(room.places(reel)) for reel in ("One", "Two")] == [list("AE"), list("BCDPQ")]


def test_a_show_takes_two_versions_of_a_reel_in_order_and_passes_over_a_damaged_one(room):
    room.reel("One", cut="r1 v1")
    room.reel("Two", uses=[P, Q, R], hour=2, cut="r2 v1")
    room.watch("One", "Two")
    edl(room.inbox, "r1 v10", [A, F, B, S, C, D, E])
    edl(room.inbox, "r1 v9", [A, F, B, C, D, E])
    (room.inbox / "r2 v2.otio").write_text('{"OTIO_SCHEMA": "Timeline.1", "tracks": {')
    room.run()
    assert sorted((one.name, one.state) for one in room.turnovers) == [
        ("r1 v10", "delivered"),
        ("r1 v9", "delivered"),
        ("r2 v2", "failed"),
    ]
    assert room.flows.get_reel({"reel": "One"}).cut.name == "r1 v10"
