from fractions import Fraction

import pytest
from aaf2.misc import TaggedValueHelper

from aaf_cuts import aaf_file
from hitpoint.schema.errors import HitpointError
from hitpoint.timeline.cuts import read_cut
from hitpoint.timeline.timecode import RATES
from support import SHARED

HOUR = 86400
CASES = SHARED / "cases"
real = pytest.mark.skipif(not CASES.is_dir(), reason="../shared/cases is absent")
EDL = """\
001  A001 V C     10:00:04:04 10:00:06:04 01:00:00:00 01:00:02:00
* FROM CLIP NAME: a.mov
002  A001 V C     10:00:06:04 10:00:06:04 01:00:02:00 01:00:02:00
002  B001 V D 008 11:00:00:10 11:00:02:10 01:00:02:00 01:00:04:00
* FROM CLIP NAME: a.mov
* TO CLIP NAME: b.mov
003  C001 V C     12:00:02:00 12:00:03:00 01:00:04:00 01:00:05:00
M2   C001 -024.0  12:00:02:00
* FROM CLIP NAME: c.mov
004  A001 V C     10:00:01:00 10:00:03:00 01:00:05:00 01:00:06:00
M2   A001 048.0   10:00:01:00
* FROM CLIP NAME: a.mov
"""


def facts(shots):
    return [(s.name, s.reel, s.start, s.stop, s.source_in, s.speed, s.tail) for s in shots]


def test_the_aaf_of_each_program_has_the_shots_of_the_edl(tmp_path):
    with aaf_file(tmp_path / "cut.aaf") as w:
        a = w.master("a.mov", "A001", 10 * HOUR, maker="premiere")
        b = w.master("b.mov", "B001", 11 * HOUR, maker="avid")
        c = w.master("c.mov", "C001", 12 * HOUR, maker="resolve")
        backwards = w.effect("Speed", 24, w.clip(c, 25, 24), stretch=-1)
        fast = w.effect("Speed", 24, w.sequence(w.clip(a, 24, 48)), stretch="1/2")
        track = w.sequence(w.clip(a, 100, 56), w.dissolve(8), w.clip(b, 10, 48), backwards, fast)
        w.composition("Cut", w.scope(track), timecode=HOUR)
    (tmp_path / "cut.edl").write_text(EDL)
    cut = read_cut(tmp_path / "cut.aaf", None)
    assert facts(cut.shots) == facts(read_cut(tmp_path / "cut.edl", RATES["24"]).shots)
    assert [shot.file for shot in cut.shots] == ["a.mov", "", "c.mov", "a.mov"]
    assert (cut.start, cut.stop, cut.notes) == (HOUR, HOUR + 144, [])


def test_group_clips_subclips_nests_and_other_rates_lead_to_their_footage(tmp_path):
    with aaf_file(tmp_path / "cut.aaf") as w:
        a = w.master("a", "A", 1000, maker="avid")
        b = w.master("b", "B", 2000, maker="avid")
        fast = w.master("fast", "F", 48 * 3600, maker="avid", rate=48)
        subclip = w.composition("b.sub", w.clip(b, 300, 100), usage="Usage_SubClip")
        nest = w.composition("nest", w.sequence(w.clip(a, 0, 20), w.clip(b, 0, 20)), usage="Usage_LowerLevel")
        adapted = w.sequence(w.clip(fast, 96, 20))
        TaggedValueHelper(adapted["ComponentAttributeList"])["_MIXMATCH_RATE_NUM"] = 48
        TaggedValueHelper(adapted["ComponentAttributeList"])["_MIXMATCH_RATE_DENOM"] = 1
        track = w.sequence(
            w.selector(w.clip(b, 5, 10), w.clip(a, 5, 10)),
            w.selector(w.filler(10), w.clip(a, 0, 10)),  # Muted
            w.clip(subclip, 7, 10),
            w.clip(nest, 15, 10),
            w.effect("Motion Control", 10, adapted, stretch="1/2"),
            w.effect("Motion Control", 10, w.clip(a, 50, 1), stretch=10),
            w.effect("Submaster", 10, w.clip(a, 0, 10), w.clip(a, 20, 10), w.clip(b, 40, 10)),
        )
        w.composition("Cut", track, timecode=0)
    assert facts(read_cut(tmp_path / "cut.aaf", None).shots) == [
        ("b", "B", 0, 10, 2005, 1, 0),
        ("b.sub", "B", 20, 30, 2307, 1, 0),
        ("a", "A", 30, 35, 1015, 1, 0),
        ("b", "B", 35, 40, 2000, 1, 0),
        ("fast", "F", 40, 50, HOUR + 48, 1, 0),
        ("a", "A", 50, 60, 1050, 0, 0),
        ("b", "B", 60, 70, 2040, 1, 0),
    ]


def test_the_uses_of_a_group_clip_make_one_multicam(tmp_path):
    with aaf_file(tmp_path / "cut.aaf") as w:
        a = w.master("a", "A", 1000, maker="avid")
        b = w.master("b", "B", 5000, maker="avid")
        first = w.selector(w.clip(a, 10, 20), w.clip(b, 17, 20))
        second = w.selector(w.clip(b, 57, 30), w.clip(a, 50, 30))
        w.composition("Cut", w.sequence(first, second), timecode=0)
    (angles,) = read_cut(tmp_path / "cut.aaf", None).multicams.values()
    assert facts(angles) == [("a", "A", 1010, 1080, 1010, 1, 0), ("b", "B", 1010, 1080, 5017, 1, 0)]


def test_the_picture_under_a_title_and_a_mask_comes_through(tmp_path):
    with aaf_file(tmp_path / "cut.aaf") as w:
        a = w.master("a", "A", 0, maker="resolve")
        title = w.master("title", "", 0, maker="resolve")
        key = w.effect("Matte Key", 10, w.sequence(w.below(10)), w.clip(title, 0, 10), w.clip(title, 500, 10))
        titles = w.sequence(w.below(10), key, w.below(10))
        mask = w.sequence(w.effect("Mask", 30, w.sequence(w.below(30))))
        w.composition("Cut", w.scope(w.sequence(w.clip(a, 0, 30)), titles, mask), timecode=0)
    cut = read_cut(tmp_path / "cut.aaf", None)
    assert sorted((s.name, s.start, s.source_in) for s in cut.shots + cut.covered) == [
        ("a", 0, 0),
        ("a", 10, 10),
        ("a", 20, 20),
        ("title", 10, 0),
    ]
    assert [(clip.track, clip.matter) for clip in cut.clips] == [(1, "footage"), (2, "blended")]


def test_a_sequence_that_contains_itself_is_refused(tmp_path):
    with aaf_file(tmp_path / "cut.aaf") as w:
        loop = w.composition("Cut", w.sequence(), timecode=0)
        loop.slots[0].segment.components.append(w.clip(loop, 0, 10))
    with pytest.raises(HitpointError, match="contains itself"):
        read_cut(tmp_path / "cut.aaf", None)


@real
def test_real_markers_of_resolve_and_avid():
    markers = read_cut(CASES / "real-aaf" / "resolve-markers.aaf", None).markers
    assert [(m.frame - HOUR, m.name) for m in markers] == [(1440, "Marker1Name"), (2160, "Marker2Name")]
    assert all("last 1" in marker.note for marker in markers)
    markers = read_cut(CASES / "real-aaf" / "marker-over-audio.aaf", None).markers
    assert [(m.frame, m.name) for m in markers] == [(50, "m1"), (103, "m2"), (166, "m3")]


@real
@pytest.mark.slow
def test_real_avid_speed_effects_start_where_their_maps_say():
    shots = read_cut(CASES / "real-aaf" / "time-warp.aaf", None).shots
    assert [int(shot.source_in) - HOUR for shot in shots if shot.speed < 0] == [99] * 5 + [49, 81, 57, 91, 70]
    fitted = next(shot for shot in shots if shot.start == 88988)
    assert fitted.source_in + 49 * fitted.speed == pytest.approx(Fraction(HOUR + 99))
