"""What a plan makes of `starts`, `ends`, `repeat` and `layers`, before any sound is made."""

from datetime import UTC, datetime
from fractions import Fraction
from itertools import pairwise
from math import floor

import pytest

from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.finish import FinishSettings, Limiting
from hitpoint.schema.landing import is_suck_in
from hitpoint.schema.sheet_file import read_sheet
from hitpoint.schema.sound_kinds import KINDS
from hitpoint.schema.take import Lineage, Take
from hitpoint.sheets.describing import describe_plan
from hitpoint.sounds.lengths import lengths_of
from hitpoint.store import takes
from support import sheet_of

RISER = {"id": "R", "direction": "riser", "at_seconds": 40}
TICK = {"direction": "clock tick", "at_frame": 0}


def plan(*cues, timeline=None, **fields):
    return check_sheet(sheet_of(*cues, timeline={"duration_seconds": 400} | (timeline or {}), **fields))[0]


def source(*cues, **fields):
    return plan(*cues, **fields).cues[0].source


def lengths(*cues, **fields):
    return [tuple(lengths_of(cue.source.sound, cue.source.fit)) for cue in plan(*cues, **fields).cues]


def strokes(cue, **timeline):
    (planned,) = plan(cue, timeline=timeline).cues
    return [planned.target + stroke.offset for stroke in planned.shape.strokes]


def seconds(value):
    return {"at_seconds": value}


def stored(identity=None, **fields):
    audio = {"sample_rate": 48000, "hit_sample": 28800, "layers": {}, "mix": "0", "frames": 96000}
    about = {"name": "Old", "source": "synth", "seed": 7, "variation": "A", "sound": {}, "family": "any"}
    now = datetime.now(UTC)
    record = audio | about | {"finish": FinishSettings(), "limiting": Limiting(), "created": now} | fields
    return takes.add(Take(take_id=takes.new_id(now), **record), identity)


@pytest.mark.parametrize(
    ("cue", "field", "words"),
    [
        ({"starts": {"cue": "RR"}}, "starts/cue", "No cue has the id"),
        ({"starts": seconds(41)}, "starts", "after its cue"),
        ({"ends": seconds(39)}, "ends", "before its cue"),
        ({"starts": {"cue": "R"}, "ends": {"at_frame": 960}}, "ends", "nothing would sound"),
        ({"ends": {}}, "ends", "No position"),
        ({"ends": "01:00:41:00"}, "ends", "{at_timecode: "),
        ({"ends": {"cue": "R", "at_frame": 999}}, "ends/at_frame", "More than one position"),
        ({"ends": {"at_timecode": "01:00:41:24"}}, "ends/at_timecode", "24"),
        ({"ends": {"at_bar": "40"}}, "ends/at_bar", "needs a tempo"),
        ({"starts": seconds(9)}, "starts", "a riser of 31 s; the longest is 30 s"),
        ({"direction": "drone", "ends": seconds(161)}, "ends", "the longest is 120 s"),
        ({"repeat": {"every_frames": 2}}, "repeat", "no end"),
        ({"repeat": {"times": 2}}, "repeat", "no interval"),
        ({"repeat": {"times": 2, "every_frames": 2, "every_seconds": 1}}, "repeat/every_seconds", "More than one"),
        ({"repeat": {"times": 3, "every_frames": 2, "to_seconds": 1}}, "repeat/to_seconds", "ends in seconds"),
        ({"repeat": {"times": 2, "every_beats": 1}}, "repeat/every_beats", "needs a tempo"),
        ({"repeat": {"times": 1001, "every_frames": 1}}, "repeat/times", "out of range"),
        ({"repeat": {"every_seconds": 0.01}, "ends": seconds(10**6)}, "repeat", "over 1000 strokes"),
        ({"repeat": {"times": 200, "every_seconds": 1}}, "repeat", "the limit is 180 s"),
        ({"repeat": {"times": 5, "every_seconds": 0.002}}, "repeat", "5 ms apart"),
        ({"repeat": {"times": 999, "every_frames": 1}, "length_s": 30}, "repeat", "10,000 s"),
        ({"layers": [{"gain_db": -3}]}, "layers/0", "The layer has no sound"),
        ({"layers": ["sub drop", {"gain": 1}]}, "layers", "each layer is a table"),
        ({"layers": [{"direction": "a", "take_id": "b"}]}, "layers/0/take_id", "More than one source"),
        ({"layers": [{"style": "nope"}]}, "layers/0/style", "no style"),
        ({"layers": [{"direction": "boom"}, {"audio_path": "/no/such.wav"}]}, "layers/1/audio_path", "such.wav"),
        ({"layers": [{"direction": "boom", "at_frame": 1}]}, "layers/0/at_frame", "Unknown key"),
        ({"layers": [{"direction": "boom"}] * 9}, "layers", "at most 8"),
    ],
)
def test_a_fault_is_told_once_at_its_own_field(cue, field, words):
    with pytest.raises(HitpointError) as refusal:
        plan(RISER | cue)
    (fault,) = refusal.value.faults
    assert (fault.field, words in fault.message, bool(fault.hint)) == (f"/cues/0/{field}", True, True), fault


def test_a_disabled_cue_may_have_its_edges_in_any_order():
    assert plan(RISER | {"enabled": False, "starts": seconds(50)}, TICK).disabled == ["R"]


def test_each_kind_is_fitted_on_its_own_sides():
    span = {"at_seconds": 40, "starts": seconds(38), "ends": seconds(45)}
    kinds = ("riser", "reverse", "whoosh", "braam", "downer", "drone")
    found = lengths(*(span | {"direction": "dark", "kind": kind} for kind in kinds), span | {"direction": "boom"})
    riser_s, reverse_s = (KINDS[kind].release_s for kind in kinds[:2])
    assert found == [(2, riser_s), (2, reverse_s), (2, 5), (0, 5), (0, 5), (2, 5.25), (0.6, 3)]
    assert lengths(RISER | {"starts": seconds(39.9)}, RISER | {"id": "S", "sync": "start", "ends": seconds(46)}) == [
        (0.5, riser_s),
        (6, riser_s),
    ]


def test_a_fitted_take_goes_by_its_lengths_and_not_by_its_place():
    def riser(start, at):
        cue = {"id": "R", "direction": "riser", "at_frame": at, "starts": {"at_frame": start}}
        return source(cue, timeline={"fps": "29.97"})

    first, moved, grown, free = riser(0, 91), riser(3, 94), riser(0, 94), source(RISER)
    assert first.identity == moved.identity
    assert len({first.identity, grown.identity, free.identity}) == 3
    assert first.seed == grown.seed == free.seed


def test_same_as_plays_the_fitted_take_unless_it_has_a_span_of_its_own():
    shared = {"same_as": "R", "at_seconds": 60}
    owner, plain, own = (
        cue.source for cue in plan(RISER | {"starts": seconds(36)}, shared, shared | {"starts": seconds(58)}).cues
    )
    assert (plain.identity, own.seed, own.fit.lead_s) == (owner.identity, owner.seed, 2)


def test_a_written_length_of_three_counts_and_own_words_win_over_the_default():
    assert lengths(RISER | {"direction": "8 second riser", "length_s": 3})[0][0] == 3
    assert source(RISER | {"direction": "8 second riser", "length_s": 3}).identity != (
        source(RISER | {"direction": "8 second riser"}).identity
    )
    for default in (2, 3):
        cues = (RISER | {"direction": "8 second riser"}, RISER | {"id": "S"})
        assert [lead for lead, _ in lengths(*cues, defaults={"length_s": default})] == [8, default]
        assert describe_plan(plan(*cues, defaults={"length_s": default})).warnings == []
    boom = RISER | {"direction": "boom"}
    assert source(boom | {"length_s": 3}).identity == source(boom).identity


def test_a_key_or_note_in_a_cues_own_words_wins_over_the_default_key(hit_file):
    cues = [{"direction": words, "at_seconds": 1} for words in ("braam in F major", "braam on E1", "braam")]
    planned = plan(*cues, {"audio_path": hit_file, "at_seconds": 1}, defaults={"key": "D minor"})
    assert [cue.source.sound.key for cue in planned.cues[:3]] == [None, None, "D minor"]
    assert describe_plan(planned).warnings == []


def test_default_kind_and_pitch_leave_a_file_alone(hit_file):
    cue = {"audio_path": hit_file, "at_seconds": 9, "starts": seconds(1)}
    planned = plan(cue, defaults={"kind": "reverse", "pitch": "D1"})
    assert (planned.cues[0].parts[0].cue.kind, planned.new_sounds, planned.cues[0].notices) == (None, 0, ())


def test_a_cue_keeps_the_hit_that_it_has_and_is_told_how_to_get_a_riser():
    old = stored(source(RISER).identity)
    for cue in (RISER, RISER | {"starts": seconds(2)}):
        dry = describe_plan(plan(cue))
        assert (dry.new_sounds, dry.cues[0].source.take_id) == (0, old.take_id)
        assert [(notice.code, "`kind: riser`" in notice.text) for notice in dry.warnings] == [("take_kept", True)]
    dry = describe_plan(plan(RISER | {"kind": "riser"}))
    assert (dry.new_sounds, dry.warnings) == (1, [])


def test_a_hit_that_was_made_at_the_default_length_is_kept_although_its_words_give_one():
    cue = RISER | {"direction": "5 second boom"}
    old = stored(source(cue, defaults={"length_s": 2}).own_identity)
    dry = describe_plan(plan(cue, defaults={"length_s": 2}))
    assert (dry.cues[0].source.take_id, [notice.code for notice in dry.warnings]) == (old.take_id, ["take_kept"])


def test_a_take_that_cannot_be_made_again_is_only_cut():
    first = stored(kind="riser", sound={"direction": "riser"})
    changed = stored(kind="riser", sound=first.sound, layers={"air": "1"}, lineage=Lineage(parent=first.take_id))
    cues = [{"take_id": take.take_id, "at_seconds": 9, "starts": seconds(4)} for take in (first, changed)]
    remade, cut = plan(*cues).cues
    assert (remade.source.seed, remade.source.fit.lead_s, remade.notices) == (7, 5, ())
    assert (cut.source, [notice.code for notice in cut.notices]) == (changed, ["not_fitted"])


def test_a_suck_in_of_a_file_is_as_long_as_its_span(hit_file):
    cue = {"audio_path": hit_file, "kind": "reverse", "at_seconds": 2, "starts": seconds(1.75)}
    assert plan(cue).cues[0].parts[0].cue.length_s == 0.25


@pytest.mark.parametrize(("fps", "rate"), [("23.976", 44100), ("29.97", 48000), ("29.97df", 44100)])
def test_a_thousand_strokes_are_each_on_their_frame(fps, rate):
    frame = Fraction(1001, 24000 if fps == "23.976" else 30000) * rate
    found = strokes(TICK | {"at_frame": 7, "repeat": {"every_frames": 3, "times": 1000}}, fps=fps, sample_rate=rate)
    assert found == [floor((7 + 3 * number) * frame + Fraction(1, 2)) for number in range(1000)]


def test_a_pattern_stops_before_its_end():
    assert strokes(TICK | {"repeat": {"every_seconds": 0.5}, "ends": seconds(2)}) == [0, 24000, 48000, 72000]
    assert strokes(TICK | {"repeat": {"every_seconds": 0.5, "times": 9}, "ends": seconds(1.1)}) == [0, 24000, 48000]
    assert strokes(TICK | {"repeat": {"every_frames": 1.5, "times": 4}}) == [0, 4000, 6000, 10000]


def test_beats_follow_the_tempo_map():
    tempo = [{"bpm": 120, "at_seconds": 1}, {"bar": 2, "bpm": 60}, {"bar": 3, "meter": "6/8"}]
    cue = {"direction": "clock tick", "at_bar": "1|3", "repeat": {"every_beats": 1.5, "times": 7}}
    assert [sample / 48000 for sample in strokes(cue, tempo=tempo)] == [2, 2.75, 4, 5.5, 7, 7.75, 8.5]


def test_an_interval_changes_by_a_steady_ratio_from_the_first_to_the_last():
    found = strokes(TICK | {"repeat": {"every_seconds": 1, "to_seconds": 0.125, "times": 5}})
    assert [later - time for time, later in pairwise(found)] == [48000, 24000, 12000, 6000]


@pytest.mark.parametrize(("every", "last"), [(24, 2), (3, 18)])
def test_a_build_on_frames_never_turns_back(every, last):
    found = strokes(TICK | {"repeat": {"every_frames": every, "to_frames": last}, "ends": seconds(20)})
    gaps = [(later - time) / 2000 for time, later in pairwise(found)]
    assert gaps == sorted(map(round, gaps), reverse=last < every)
    assert (gaps[0], abs(gaps[-1] - last) <= 1, 960_000 - found[-1] <= 2000 * last) == (every, True, True)


def test_a_shape_is_the_same_wherever_its_cue_is():
    def shape(at):
        cue = TICK | {"at_frame": at, "ends": {"at_frame": at + 50}, "repeat": {"every_frames": 9, "swell_db": 12}}
        return plan(cue).cues[0].shape

    assert shape(0) == shape(777)
    assert [stroke.gain_db for stroke in shape(0).strokes] == [-12, -9.6, -7.2, -4.8, -2.4, 0]


def test_a_layer_keeps_its_take_when_others_are_added_or_its_gain_changes():
    def takes_of(*layers, **cue):
        return [
            part.source.identity
            for part in plan({"id": "A", "at_seconds": 9, "layers": list(layers)} | cue).cues[0].parts
        ]

    boom, glass = {"direction": "boom"}, {"direction": "glass smash"}
    (alone,) = takes_of(boom)
    own, _, kept, twin = takes_of(glass, boom | {"gain_db": -3, "offset_ms": 20}, boom, direction="boom")
    assert (kept, len({own, kept, twin})) == (alone, 3)
    assert own == source({"id": "A", "at_seconds": 9, "direction": "boom"}).identity


def test_layers_take_the_defaults_and_the_cues_key_and_are_fitted_to_its_span():
    layers = [{"direction": "riser", "offset_ms": -500}, {"direction": "braam", "finish": {"reverb": 0}}]
    cue = {"id": "A", "at_seconds": 9, "starts": seconds(5), "key": "E minor", "finish": {"reverb": 0.4}}
    defaults = {"direction": "boom", "spread": "Subtle", "gain_db": -6}
    planned, shared = plan(cue | {"layers": layers}, {"same_as": "A", "at_seconds": 20}, defaults=defaults).cues
    riser, braam = planned.parts
    assert (riser.source.fit.lead_s, riser.source.sound.spread, braam.source.sound.key) == (3.5, "Subtle", "E minor")
    assert (riser.cue.finish.reverb, braam.cue.finish.reverb, planned.notices) == (0.4, 0, ())
    assert [(at.offset, at.gain_db) for at in planned.shape.layers] == [(-24000, 0), (0, 0)]
    assert [part.source for part in shared.parts] == [riser.source, braam.source]


def test_a_suck_in_of_a_layered_cue_turns_each_of_its_takes_round():
    layers = [{"direction": "braam"}, {"direction": "boom", "offset_ms": 100}]
    owner = {"id": "A", "at_seconds": 9, "ends": seconds(14), "layers": layers}
    forwards, backwards = plan(owner, {"same_as": "A", "kind": "reverse", "at_seconds": 9, "starts": seconds(8)}).cues
    assert [part.source for part in backwards.parts] == [part.source for part in forwards.parts]
    found = [(is_suck_in(part.cue), part.cue.length_s, part.offset_ms) for part in backwards.parts]
    assert (found, backwards.notices) == ([(True, 1, 0), (True, 0.9, -100)], ())


def test_a_layers_path_counts_from_the_sheets_folder(tmp_path):
    (tmp_path / "s.yaml").write_text("cues: [{layers: [{audio_path: fx/a.wav}]}]")
    assert read_sheet(tmp_path / "s.yaml").data["cues"][0]["layers"][0]["audio_path"] == str(tmp_path / "fx" / "a.wav")


@pytest.mark.parametrize(
    ("cue", "is_silent"),
    [
        *(({"direction": words}, True) for words in ("drone", "braam", "clock tick")),
        ({"direction": "thud", "whoosh_s": 0}, True),
        ({"direction": "riser", "sync": "start"}, True),
        ({"layers": [{"direction": "drone"}, {"direction": "braam"}]}, True),
        ({"layers": [{"direction": "drone"}, {"direction": "riser"}]}, False),
        ({"direction": "drone", "starts": seconds(1)}, False),
        ({"direction": "drone", "sync": "end"}, False),
    ],
)
def test_only_a_sound_that_leads_up_to_its_cue_may_end_there(cue, is_silent):
    cue = cue | seconds(2) | {"ends": seconds(2)}
    if is_silent:
        with pytest.raises(HitpointError, match="nothing would sound") as caught:
            plan(cue)
        assert caught.value.field == "/cues/0/ends"
    else:
        assert plan(cue).cues[0].seconds > 0
