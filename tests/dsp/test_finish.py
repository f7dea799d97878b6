import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from hitpoint.dsp.card import measure_card
from hitpoint.dsp.finish.chain import NEW_TAKE, finish_sound, finish_stems
from hitpoint.dsp.finish.drive import drive
from hitpoint.dsp.finish.limiter import limiter_gain
from hitpoint.dsp.finish.reverb import reverberate
from hitpoint.dsp.onset import onset_offset_ms
from hitpoint.schema.adjust import control_range
from hitpoint.schema.finish import ControlValues, FinishSettings, Limiting
from support import HIT, RATE, band_db, plain_layers, sine, true_peak_db

SPACES = ["Studio", "Plate", "Hall", "Cathedral", "Cavern", "Reverse"]
LAYERS = plain_layers()


def finished(layers=LAYERS, **controls):
    return finish_sound(layers, HIT, RATE, FinishSettings(**controls))


def card(layers=LAYERS, **controls):
    result = finished(layers, **controls)
    return measure_card(result.audio, HIT, RATE, result.limiting)


def room(space, tail_s=2.0, rate=RATE, distance=0.0):
    click = np.zeros((64, 2), np.float32)
    click[0] = 1
    return reverberate(click, rate, FinishSettings(space=space, reverb=1, tail_s=tail_s, distance=distance))


def rt60(response, hz, rate=RATE):
    band = signal.sosfilt(signal.butter(4, [hz / 1.3, hz * 1.3], "bp", fs=rate, output="sos"), response, axis=0)
    left = 10 * np.log10(np.cumsum((band**2).sum(1)[::-1])[::-1] + 1e-30)
    return 3 * ((left > left[0] - 25).sum() - (left > left[0] - 5).sum()) / rate


def gain_db(hz, layer="body", **controls):
    tone = sine(hz, 0.05)
    settled = finished({layer: tone}, sub_level=0, **controls).audio[RATE // 2 :]
    return 20 * np.log10(settled.std() / tone[RATE // 2 :].std())


def test_neutral_settings_give_the_sum_of_the_layers():
    assert np.allclose(finished().audio, sum(LAYERS.values()), atol=1e-7)


ANY_SETTINGS = st.fixed_dictionaries(
    {"space": st.sampled_from(SPACES), "ember_match": st.booleans()},
    optional={name: st.floats(*span) for name in ControlValues.model_fields if (span := control_range(name))},
)


@pytest.mark.slow
@settings(max_examples=40)
@given(ANY_SETTINGS, st.sampled_from([44100, 48000, 96000]))
def test_any_settings_stay_under_the_ceiling_with_nothing_before_the_hit(controls, rate):
    layers = {name: audio for name, audio in plain_layers(rate, seconds=0.5).items() if name != "whoosh"}
    hit = rate // 10
    result = finish_sound(layers, hit, rate, FinishSettings(**controls))
    assert result.audio.dtype == np.float32
    assert not result.audio[:hit].any()
    assert true_peak_db(result.audio + 1e-12) <= -1
    assert measure_card(result.audio, hit, rate, result.limiting).model_dump_json().count("NaN") == 0


@pytest.mark.parametrize(
    "controls",
    [{"drive": 1}, {"ember": 1}, {"punch": 1}, {"width": 1.8}, {"body_level": 3, "crack_level": 3}, {"body_low_db": 12}]
    + [{"body_tone": tone, "crack_tone": tone} for tone in (0.25, 1)]
    + [{"space": space, "reverb": 0.35, "distance": 0} for space in SPACES],
    ids=str,
)
def test_no_stage_moves_the_hit(controls):
    assert 0 <= onset_offset_ms(finished(whoosh_level=0, **controls).audio, RATE, HIT) < 0.5


@pytest.mark.parametrize(("tone", "hz"), [(0.45, 9000), (0.4, 6000), (0.3, 2500), (0.25, 1600)])
def test_a_low_tone_is_3_db_down_at_its_cutoff(tone, hz):
    assert gain_db(hz, body_tone=tone) == pytest.approx(-3, abs=0.1)


def test_shelves_reach_their_gain_and_are_half_way_at_the_corner():
    assert [gain_db(hz, body_tone=1) for hz in (100, 2500, 15000)] == pytest.approx([0, 2.5, 5], abs=0.1)
    assert [gain_db(hz, "crack", crack_low_db=-9) for hz in (20, 120, 2000)] == pytest.approx([-9, -4.5, 0], abs=0.1)


def test_punch_adds_7_db_at_the_strike_and_is_gone_after_a_tenth_of_a_second():
    steady = np.full((RATE, 2), 0.1, np.float32)
    gain = 20 * np.log10(finished({"body": steady}, sub_level=0, punch=1).audio[:, 0] / 0.1)
    assert [gain[0], gain[HIT], gain[HIT + RATE // 10]] == pytest.approx([0, 7, 0], abs=0.15)


@pytest.mark.parametrize("rate", [44100, 96000])
@pytest.mark.parametrize("tail_s", [0.8, 4])
def test_a_hall_decays_in_its_tail_at_every_rate(rate, tail_s):
    response = room("Hall", tail_s, rate)
    assert rt60(response, 1000, rate) == pytest.approx(tail_s, rel=0.1)
    assert band_db(response, 500, 2000, rate) - 10 * np.log10(len(response) / rate) == pytest.approx(
        band_db(room("Hall", tail_s), 500, 2000) - 10 * np.log10(tail_s), abs=0.3
    )


def test_the_spaces_differ_as_described():
    rooms = {space: room(space) for space in SPACES}
    lows = {space: band_db(r, 20, 200) - band_db(r, 200, 20000) for space, r in rooms.items()}
    highs = {space: band_db(r, 3000, 20000) - band_db(r, 200, 3000) for space, r in rooms.items()}
    bass_loss = {space: measure_card(r, 0, RATE, Limiting()).mono_bass_loss_db for space, r in rooms.items()}
    assert lows["Plate"] < lows["Studio"] < lows["Hall"] < lows["Cathedral"] < lows["Cavern"]
    assert highs["Plate"] > highs["Hall"] > highs["Cathedral"] > highs["Cavern"]
    assert rt60(rooms["Studio"], 1000) < 0.7 * rt60(rooms["Hall"], 1000)
    assert bass_loss["Cavern"] > 2 > bass_loss["Hall"]
    quarters = [part.std() for part in np.array_split(rooms["Reverse"], 4)]
    assert quarters == sorted(quarters)
    assert rooms["Reverse"][-RATE // 10 : -RATE // 50].std() > quarters[-1]


def test_distance_only_delays_the_room():
    near, far = room("Plate"), room("Plate", distance=0.1)
    assert not far[:4800].any()
    assert np.allclose(far[4800:], near, atol=1e-7)


@pytest.mark.parametrize("rate", [44100, 48000])
def test_full_drive_makes_harmonics_and_next_to_no_aliases(rate):
    driven = drive(sine(5001, 0.85, rate), rate, 1)[:, 0]
    spectrum = 20 * np.log10(abs(np.fft.rfft(driven * signal.windows.blackmanharris(rate))) + 1e-12)
    spectrum -= spectrum[5001]
    assert spectrum[15003] > -15
    assert np.delete(spectrum, [hz + off for hz in (5001, 15003) for off in range(-6, 7)]).max() < -70


def test_drive_flattens_the_hit_and_leaves_it_under_the_ceiling():
    loud = {name: audio * 10 ** ((-1.2 - card().true_peak_dbtp) / 20) for name, audio in LAYERS.items()}
    cards = [card(loud, drive=amount) for amount in (0, 0.5, 1)]
    assert cards[0].hit_crest_db > cards[1].hit_crest_db > cards[2].hit_crest_db
    assert all(-5.5 <= driven.true_peak_dbtp <= -2 for driven in cards[1:])


def test_width_scales_the_sides_and_leaves_the_middle():
    plain, wide, mono = (finished(width=width).audio for width in (1, 1.5, 0))
    assert np.array_equal(mono[:, 0], mono[:, 1])
    assert np.allclose(wide.sum(1), plain.sum(1), atol=1e-6)
    assert np.allclose(np.diff(wide), 1.5 * np.diff(plain), atol=1e-6)


def test_ember_adds_air_tail_and_width_but_no_width_in_the_bass():
    plain, hot, matched = card(), card(ember=0.7), card(ember=0.7, ember_match=True)
    assert hot.air_db > plain.air_db + 1
    assert hot.tail_s > plain.tail_s
    assert hot.correlation < plain.correlation - 0.03
    assert hot.mono_bass_loss_db < plain.mono_bass_loss_db + 0.1
    assert hot.loudness_lufs > plain.loudness_lufs + 2
    assert matched.hit_loudness_lufs == pytest.approx(plain.hit_loudness_lufs, abs=0.7)


def test_a_whoosh_is_cut_after_the_hit_and_trimmed_if_it_covers_it():
    cut = finished({"whoosh": LAYERS["whoosh"]}, sub_level=0, whoosh_cut_s=0.08).audio
    assert np.array_equal(cut[:HIT], LAYERS["whoosh"][:HIT])
    assert cut[HIT + 3000].any()
    assert not cut[HIT + 3840 :].any()
    assert card().whoosh_trim_db == 0
    rush, strike = sine(500, 0.2), sine(2000, 0.1) * (np.arange(RATE) >= HIT)[:, None]
    trimmed = card({"whoosh": rush, "body": strike}, sub_level=0)
    assert (trimmed.whoosh_trim_db, trimmed.hit_step_db) == pytest.approx((2.25, 1.5), abs=0.05)
    assert card({"whoosh": rush, "body": strike}, sub_level=0, whoosh_level=3).whoosh_trim_db == 3


def test_a_take_with_no_sub_gets_a_plain_one_only_when_asked():
    body = {"body": LAYERS["body"]}
    added = finished(body, sub_level=0.5).audio - finished(body, sub_level=0).audio
    assert not added[:HIT].any()
    assert band_db(added, 35, 150) > band_db(added, 150, 20000) + 20


@pytest.mark.parametrize(("over_db", "limited", "turned_down"), [(-1, 0, 0), (2, 2, 0), (8, 3, 5)])
def test_the_limiter_rides_3_db_and_turns_the_rest_down(over_db, limited, turned_down):
    audio = sine(1000, 0.05)
    audio[24000:24480] *= 10 ** ((over_db - 1) / 20) / 0.05 * np.hanning(480)[:, None].astype(np.float32)
    gain = limiter_gain(audio, RATE, -1)
    assert (gain.limiter_db, gain.turned_down_db) == pytest.approx((limited, turned_down), abs=0.15)
    assert np.allclose((audio * gain.curve)[:23000], audio[:23000] * 10 ** (-gain.turned_down_db / 20), atol=1e-6)


def test_the_limiter_sees_peaks_between_samples_and_does_not_distort_bass():
    between = sine(RATE / 4, 1.2, phase=np.pi / 4) * np.hanning(RATE)[:, None].astype(np.float32)
    assert abs(between).max() < 0.86
    assert -1.2 < true_peak_db(between * limiter_gain(between, RATE, -1).curve) <= -1
    bass = sine(40, 1.15)
    limited = (bass * limiter_gain(bass, RATE, -1).curve)[12000:36000]
    assert band_db(limited, 60, 20000) < band_db(limited, 20, 60) - 60


def test_stems_sum_to_the_limited_sound():
    settings = NEW_TAKE.but({"body_level": 3, "sub_level": 3, "punch": 1, "width": 1.3, "max_tail_s": 0.8})
    whole, stems = finish_sound(LAYERS, HIT, RATE, settings), finish_stems(LAYERS, HIT, RATE, settings)
    assert whole.limiting.limiter_db > 1
    assert len(whole.audio) == HIT + 38400
    assert np.allclose(sum(stems.values()), whole.audio, atol=1e-5)
