"""Measurements of pitched sounds that share no code with the synthesiser."""

import numpy as np
from scipy import fft, ndimage, signal


def cents(hz, wanted_hz):
    return 1200 * np.log2(hz / wanted_hz)


def strongest_hz(audio, rate):
    """The highest peak of the whole spectrum. The window leaves the attack in, and softens only the end."""
    mono = audio.mean(1) * signal.get_window("hann", 2 * len(audio))[len(audio) :]
    size = fft.next_fast_len(max(8 * len(mono), 4 * rate), real=True)
    spectrum = np.log(np.abs(fft.rfft(mono, size)) + 1e-20)
    top = spectrum[1:-1].argmax() + 1
    before, peak, after = spectrum[top - 1 : top + 2]
    return (top + 0.5 * (before - after) / (before - 2 * peak + after)) * rate / size


def autocorrelation(rows):
    """For each lag, the correlation of what overlaps. Time is the last axis."""
    count = rows.shape[-1]
    rows = np.atleast_2d(rows - rows.mean(-1, keepdims=True)).astype(float)
    products = fft.irfft(np.square(np.abs(fft.rfft(rows, 2 * count))).sum(0))[:count]
    squares = np.square(rows).sum(0)
    return products / np.sqrt(np.cumsum(squares)[::-1] * np.cumsum(squares[::-1])[::-1] + 1e-30)


def tracked_hz(audio, rate, lowest_hz=25):
    """As a pitch tracker finds it: the first period that repeats nearly as well as the best."""
    likeness = autocorrelation(audio.mean(1))[: rate // lowest_hz]
    lags, _ = signal.find_peaks(likeness)
    lags = lags[lags > np.argmax(likeness < 0)]
    lag = lags[np.argmax(likeness[lags] > 0.9 * likeness[lags].max())]
    before, peak, after = likeness[lag - 1 : lag + 2]
    return rate / (lag + 0.5 * (before - after) / (before - 2 * peak + after))


def levels_db(audio, rate, step_s):
    step = round(step_s * rate)
    blocks = audio[: len(audio) // step * step].reshape(-1, step * audio.shape[1])
    return 10 * np.log10(np.square(blocks, dtype=float).mean(1) + 1e-20)


def bands_db(audio, rate, step_s=0.25):
    """Octave bands from 125 Hz to 4 kHz, by time."""
    hz, _, power = signal.spectrogram(audio.mean(1), rate, "hann", round(step_s * rate), noverlap=0)
    centres = 125 * 2 ** np.arange(6)
    return 10 * np.log10([power[(hz > centre / 1.414) & (hz < centre * 1.414)].sum(0) + 1e-30 for centre in centres])


def click_db(audio, rate, after_s=0.06):
    """How far any millisecond of the highs stands over all else within 0.15 s. Under -90 dBFS nothing counts."""
    padded = np.pad(audio, ((rate // 5, rate // 5), (0, 0)))
    highs = signal.sosfilt(signal.butter(4, 8000, "highpass", fs=rate, output="sos"), padded, axis=0)
    levels = np.maximum(levels_db(highs, rate, 0.001), -90)
    around = ndimage.maximum_filter(levels, footprint=np.abs(np.arange(-150, 151)) > 4)
    return (levels - around)[200 + round(1000 * after_s) :].max()


def off_harmonics_db(mono, rate, hz):
    """The power that lies between the harmonics of a steady note, against the whole."""
    power = np.abs(fft.rfft(mono * signal.get_window(("kaiser", 16), len(mono)))) ** 2
    at_hz = fft.rfftfreq(len(mono), 1 / rate)
    between = np.abs(at_hz - hz * np.round(at_hz / hz)) > 8 * rate / len(mono)
    return 10 * np.log10(power[between].sum() / power.sum())


def peak_dbtp(audio):
    return 20 * np.log10(np.abs(signal.resample_poly(audio, 4, 1, axis=0)).max())
