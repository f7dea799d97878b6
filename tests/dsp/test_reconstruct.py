"""Run as a script, this measures every real sound that can be a reference."""

import numpy as np
import pytest
import soundfile
from scipy import signal

from hitpoint.dsp.audio import as_stereo, db_to_gain
from hitpoint.dsp.finish.chain import finish_sound, finish_stems
from hitpoint.dsp.onset import find_hit, onset_offset_ms
from hitpoint.dsp.reconstruct.measure import measure
from hitpoint.dsp.reconstruct.split import ceiling_gain_db, plain_finish, split
from hitpoint.dsp.reconstruct.vary import vary
from hitpoint.dsp.resample import resample
from hitpoint.schema.reconstruct import Reconstruct
from hitpoint.sounds.variations import read_character
from support import RATE, REAL_SOUNDS, burst, needs_real_sounds

REAL = [
    "kenney/kenney_impact-sounds/impactMetal_light_001.ogg",
    "kenney/kenney_impact-sounds/impactWood_light_000.ogg",
    "rse-soundfx/punch3.mp3",
    "sonic-pi/bd_808.flac",
    "sonic-pi/perc_impact1.flac",
]


def real(name):
    audio, rate = soundfile.read(REAL_SOUNDS / name, dtype="float32", always_2d=True)
    return as_stereo(resample(audio, rate, RATE))


def grown(reference, letter="A", rate=RATE, **fields):
    request = Reconstruct(**fields)
    character = read_character(request)
    steer = character.steer_for(letter, request.variation)
    sound = vary(reference, rate, steer, guests=character.guests, length_s=request.length_s, seed=1)
    return sum(sound.layers.values()), sound


def residue_db(audio, reference):
    return 10 * np.log10(np.square(audio - reference).sum() / np.square(reference).sum() + 1e-30)


def distance_db(audio, reference):
    """The mean difference of two third-octave spectrograms of equal energy, over the cells of their top 50 dB."""
    pictures = []
    for sound in (audio, reference):
        hz, _, power = signal.spectrogram(np.pad(sound.T, ((0, 0), (1024, 2048))), RATE, "hann", 2048, detrend=False)
        bands = np.add.reduceat(power.sum(0), np.unique(np.searchsorted(hz, 40 * 2 ** (np.arange(27) / 3))))
        pictures.append(10 * np.log10(bands / bands.sum() + 1e-12))
    floor = pictures[1].max() - 50
    ours, theirs = np.maximum(pictures, floor)
    return np.abs(ours - theirs)[np.maximum(ours, theirs) > floor].mean()


def share_db(audio, low_hz, high_hz):
    power, hz = np.abs(np.fft.rfft(audio[:, 0])) ** 2, np.fft.rfftfreq(len(audio), 1 / RATE)
    return 10 * np.log10(power[(hz >= low_hz) & (hz < high_hz)].sum() / power.sum())


def faithful_residue_db(audio):
    hit, audio = find_hit(audio, RATE), audio * np.float32(db_to_gain(ceiling_gain_db(audio)))
    layers = split(audio, hit, RATE, struck=onset_offset_ms(audio, RATE, hit) is not None)
    finish = plain_finish(layers, hit, RATE)
    sums = (sum(parts.values()) for parts in (layers, finish_stems(layers, hit, RATE, finish)))
    return max(residue_db(made, audio) for made in (*sums, finish_sound(layers, hit, RATE, finish).audio))


def is_on_the_hit(audio, hit, rate=RATE):
    offset = onset_offset_ms(audio, rate, hit)
    return offset is not None and abs(offset) <= 2


def swell():
    noise = np.random.default_rng(2).normal(0, 0.1, (RATE, 2))
    return (noise * np.hanning(RATE)[:, None]).astype(np.float32)


@pytest.mark.parametrize("audio", [burst(), burst(level=4), burst(lead=0, seconds=0.04), swell()])
def test_layers_stems_and_mix_are_the_reference(audio):
    assert faithful_residue_db(audio) < -90


def test_modes_are_measured_with_their_decay_and_noise_has_none():
    time = np.arange(RATE) / RATE
    ring = np.sin(2 * np.pi * 440 * time) * np.exp(-8 * time) + np.sin(2 * np.pi * 3130 * time) * np.exp(-20 * time)
    noise = burst(lead=0, seconds=1, level=0.05)[:, 0]
    found = measure(np.stack([ring + noise, 0 * ring]).astype(np.float32))
    assert found.modes.hz == pytest.approx([440, 3130], abs=1)
    early = found.time_s < 0.2
    slopes = [np.polyfit(found.time_s[early], np.log(power[0, early]) / 2, 1)[0] for power in found.modes.power]
    assert slopes == pytest.approx([-8, -20], rel=0.05)
    assert not len(measure(np.stack([noise, 0 * noise])).modes.hz)


def test_the_nearest_variation_has_the_shape_of_the_reference_and_not_its_waveform():
    reference = burst()
    audio, _ = grown(reference, variation=0.05)
    likeness = signal.correlate(audio[:, 0], reference[:, 0]) / np.linalg.norm(audio[:, 0])
    assert np.abs(likeness).max() / np.linalg.norm(reference[:, 0]) < 0.15
    assert distance_db(audio, reference) < 3


@pytest.mark.parametrize(
    ("reference", "rate", "length_s"),
    [
        (burst(rate=44100), 44100, 1.5),
        (burst(), RATE, 0.04),
        (burst(lead=0, seconds=0.04), RATE, 0),
        (burst(lead=0)[::-1].copy(), RATE, 0),
        (swell(), RATE, 0),
    ],
)
def test_a_variation_has_its_length_and_strikes_on_its_hit(reference, rate, length_s):
    audio, sound = grown(reference, rate=rate, length_s=length_s)
    assert len(audio) == (round(length_s * rate) or len(reference))
    assert is_on_the_hit(audio, sound.hit_sample, rate)


@pytest.mark.parametrize(
    ("fields", "band", "sign"),
    [
        ({"flavour": "weight"}, (20, 120), 1),
        ({"flavour": "bright"}, (100, 1000), -1),
        ({"flavour": "dark"}, (100, 1000), 1),
        ({"flavour": "air"}, (100, 3000), -1),
        ({"prompt": "very dark"}, (100, 1000), 1),
        ({"prompt": "no sub"}, (20, 120), -1),
    ],
)
def test_flavours_and_words_move_the_tone(fields, band, sign):
    assert sign * (share_db(grown(burst(), **fields)[0], *band) - share_db(grown(burst())[0], *band)) > 3


@pytest.mark.parametrize("fields", [{"flavour": "metal"}, {"prompt": "a bell"}])
def test_a_named_thing_brings_its_modes(fields):
    counts = [len(measure(grown(burst(), **asked)[0][4800:].T.copy()).modes.hz) for asked in ({}, fields)]
    assert counts[1] >= counts[0] + 3


@needs_real_sounds
@pytest.mark.parametrize("name", REAL)
def test_the_distance_from_a_real_reference_grows_with_variation(name):
    reference = real(name)
    assert faithful_residue_db(reference) < -90
    for letter in "AB":
        made = [grown(reference, letter, variation=amount) for amount in (0.05, 0.5, 0.95)]
        near, middle, far = (distance_db(audio, reference) for audio, _ in made)
        assert near < middle < far
        assert all(is_on_the_hit(audio, sound.hit_sample) for audio, sound in made)


if __name__ == "__main__":
    residues, distances, onsets = [], [], []
    for line in (REAL_SOUNDS / "SOURCES.tsv").read_text("utf-8").splitlines()[1:]:
        reference = real(line.split("\t")[0])
        if 0.04 <= len(reference) / RATE <= 15:
            residues.append(faithful_residue_db(reference))
        if 0.04 <= len(reference) / RATE <= 1.5:
            made = [grown(reference, "AB"[len(residues) % 2], variation=amount) for amount in (0.05, 0.5, 0.95)]
            distances.append([distance_db(audio, reference) for audio, _ in made])
            onsets += [is_on_the_hit(audio, sound.hit_sample) for audio, sound in made]
    print(f"Worst residue of {len(residues)}: {max(residues):.0f} dB. Onsets: {sum(onsets)} of {len(onsets)}.")
    growing = (np.diff(distances) > 0).all(1)
    print(f"Median distances {np.median(distances, 0).round(1)} dB, growing for {growing.sum()} of {len(growing)}.")
