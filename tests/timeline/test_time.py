import math
from fractions import Fraction
from itertools import product
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitpoint.schema.cue_sheet import Fps
from hitpoint.schema.errors import HitpointError
from hitpoint.timeline.clock import Clock, exact, to_samples
from hitpoint.timeline.placement import place
from hitpoint.timeline.timecode import RATES

every_rate = pytest.mark.parametrize("rate", RATES.values(), ids=list(RATES))
sample_rates = st.sampled_from([44100, 48000, 88200, 96000, 192000])
frames_of_a_day = st.integers(0, 24 * 86400 - 1)


def test_the_schema_and_the_clock_know_the_same_eleven_rates():
    assert get_args(Fps) == tuple(RATES)
    assert len(RATES) == 11


@pytest.mark.parametrize(
    ("fps", "frame", "sample"),
    [
        ("24", 86_400, 172_800_000),
        ("23.976", 86_400, 172_972_800),
        ("29.97", 108_000, 172_972_800),
        ("29.97df", 107_892, 172_799_827),
        ("59.94df", 215_784, 172_799_827),
    ],
)
def test_one_hour(fps, frame, sample):
    assert RATES[fps].frame("01:00:00:00") == frame
    assert Clock(48000, RATES[fps], frame).stamp == sample


def test_29_97_is_not_drop_frame():
    assert RATES["29.97"].frame("00:59:58:17") == 107_957


def test_a_rounded_sample_leads_back_to_its_frame():
    clock = Clock(48000, RATES["29.97"])
    assert (clock.frame_start(8394), clock.frame_at(13_443_830)) == (13_443_830, 8394)


@pytest.mark.parametrize(
    ("fps", "label"),
    [
        ("29.97df", "00:01:00;00"),
        ("29.97df", "00:01:00:01"),
        ("59.94df", "01:09:00;03"),
        ("29.97", "00:00:01;00"),
        *(("24", label) for label in ("00:00:00:24", "00:60:00:00", "24:00:00:00", "00:00:01", "٠١:00:00:00", "")),
    ],
)
def test_a_label_that_does_not_exist_is_refused(fps, label):
    with pytest.raises(HitpointError) as refusal:
        RATES[fps].frame(label)
    assert refusal.value.hint


@every_rate
def test_labels_match_counting_them_one_by_one(rate):
    every = product(range(11), range(60), range(rate.base))
    counted = [(m, s, f) for m, s, f in every if s or f >= rate.dropped or m % 10 == 0]
    for frame, (minute, second, rest) in enumerate(counted):
        label = f"00:{minute:02}:{second:02}{';' if 'df' in rate.name else ':'}{rest:02}"
        assert (rate.label(frame), rate.frame(label)) == (label, frame)


@every_rate
@given(st.integers(0, 10**7))
def test_a_label_leads_back_to_its_frame_round_the_clock(rate, frame):
    assert rate.frame(rate.label(frame)) == frame % rate.frames_per_day


@every_rate
@given(sample_rates, frames_of_a_day, st.integers(0, 600_000))
def test_a_frame_is_the_nearest_sample_and_back(rate, sample_rate, start, frame):
    clock, sample = Clock(sample_rate, rate, start), to_samples(frame / rate.fps, sample_rate)
    assert abs(sample - frame * sample_rate / rate.fps) <= Fraction(1, 2)
    assert (clock.frame_at(sample - 1), clock.frame_at(sample)) == (frame - 1, frame)
    assert clock.timecode(sample) == rate.label(start + frame)


def test_whole_milliseconds_are_never_a_sample_early():
    assert [to_samples(exact(ms / 1000), 48000) for ms in range(20_000)] == list(range(0, 48 * 20_000, 48))


@every_rate
@given(sample_rates, frames_of_a_day, st.integers(1, 10**6), st.floats(0, 1), st.integers(1, 10**5), st.floats(0, 1))
def test_a_clip_starts_on_a_stamped_frame_and_holds_its_sound(rate, sample_rate, start, length, at, frames, hit):
    clock, target, sync = Clock(sample_rate, rate, start), int(at * (length - 1)), int(hit * (frames - 1))
    placed = place(clock, length, target=target, sync_sample=sync, frames=frames)
    assert placed.origin + sync == target
    assert 0 <= placed.clip_start <= placed.start <= target < placed.stop <= placed.clip_stop <= length
    since_midnight = (start + placed.first_frame) * sample_rate / rate.fps
    assert clock.stamp + placed.clip_start == math.floor(since_midnight + Fraction(1, 2))
    assert placed.start - placed.clip_start < sample_rate / rate.fps
