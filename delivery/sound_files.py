"""Writes one take as a file, and its layers as stems."""

import io
import zlib
from fractions import Fraction

import numpy as np
import soundfile

from ..dsp.audio import Audio, db_to_gain, gain_to_db
from ..dsp.fades import start_at
from ..dsp.levels import gain_to_fit_db
from ..dsp.pcm import headroom
from ..dsp.resample import resample
from ..dsp.true_peak import true_peak
from ..schema.exports import ExportedSound, Hit, SoundFile
from ..schema.file_digest import FileDigest, Part, digest_of
from ..schema.output import SoundOutput
from ..schema.sound import Layer
from ..sounds.export_plan import FileOrder
from ..sounds.placeable import Sound, render_stems
from ..store.outputs.folder import DeliveryFolder, Slot
from ..store.passages import hashed
from ..timeline.clock import exact, to_samples
from .bwf import Stamp
from .encoder import Encoder
from .provenance import Signer, origin


def write_sound(order: FileOrder, sound: Sound, folder: DeliveryFolder) -> ExportedSound:
    """One gain fits the file and its stems under the ceiling, so the stems still sum to it."""
    take = order.take
    output = order.output
    session_rate = order.sound.sample_rate
    rate = output.sample_rate or session_rate
    own_lead = Fraction(take.hit_sample, take.sample_rate)
    lead = own_lead if order.hit_at_s is None else exact(order.hit_at_s)
    own_hit = to_samples(own_lead, rate)
    hit = to_samples(lead, rate)

    parts: dict[Layer | None, Audio] = {None: sound.store.load(sound.digest)}
    if order.stems:
        parts.update(render_stems(take, order.sound).items())
    parts = {key: start_at(resample(audio, session_rate, rate), rate, own_hit, hit) for key, audio in parts.items()}
    peaks = {key: true_peak(audio) for key, audio in parts.items()}
    ceiling = db_to_gain(output.ceiling_db) - headroom(output.bits)
    gain_db = gain_to_fit_db(max(peaks.values()), ceiling)
    encoded = {}
    peak = peaks[None] * db_to_gain(gain_db)
    if output.format == "MP3":
        gain_db, encoded, peak = _fit_mp3(parts, rate, output.bitrate, gain_db, ceiling)

    signer = Signer()
    written = {}
    for layer, audio in parts.items():
        name = f"{order.name} {layer.capitalize()}" if layer else order.name
        slot = folder.claim(name, f".{output.format.lower()}", inside="Stems" if layer else "", signed=True)
        stamp = Stamp(0, note=name, cues=[(hit, "HIT")])
        digest = _write(slot, encoded.get(layer) or audio * np.float32(db_to_gain(gain_db)), rate, output, stamp)
        about = {"digest": digest["digest"], "sample_rate": rate, "duration_samples": len(audio), "hit_sample": hit}
        finish = take.finish.but(order.sound.finish).model_dump()
        claim = {"gain_db": gain_db, "layer": layer, "source": origin(take), "finish": finish}
        signer.write(slot, {"file": {"name": slot.final.name, **about, **digest}, **claim})
        written[layer] = slot, about

    slot, about = written.pop(None)
    session_hit = to_samples(lead, session_rate)
    is_mp3 = output.format == "MP3"
    return ExportedSound(
        **take.model_dump(include={"take_id", "name", "variation", "seed"}),
        sample_rate=session_rate,
        duration_s=len(parts[None]) / rate,
        hit=Hit(seconds=session_hit / session_rate, sample=session_hit),
        lead_truncated_s=max(0, own_hit - hit) / rate,
        file=SoundFile(
            **about,
            path=str(slot.final),
            provenance=str(slot.provenance.final),
            format=output.format,
            bit_depth=None if is_mp3 else output.bit_depth,
            bitrate=output.bitrate if is_mp3 else None,
            gain_db=gain_db,
            true_peak_dbtp=round(gain_to_db(peak), 2) if peak else None,
        ),
        stems={layer: str(slot.final) for layer, (slot, _) in written.items()},
    )


def _write(slot: Slot, sound: Audio | bytes, sample_rate: int, output: SoundOutput, stamp: Stamp) -> FileDigest:
    if isinstance(sound, bytes):
        return digest_of([Part(slot.staged.write_bytes(sound), hashed(sound).sha256)])
    encoder = Encoder(output.format, sample_rate, sound.shape[1], output.bits, output.dithered)
    return encoder.write(slot.staged, [encoder.encode(sound, zlib.crc32(sound.tobytes()))], len(sound), stamp)


def _fit_mp3(
    parts: dict[Layer | None, Audio], sample_rate: int, bitrate: int, gain_db: float, ceiling: float
) -> tuple[float, dict[Layer | None, bytes], float]:
    """The gain, the files, and the first one's true peak. Encoding moves peaks, so they are measured after decoding."""
    tries = 0
    while True:
        gain = np.float32(db_to_gain(gain_db))
        encoded: dict[Layer | None, bytes] = {
            key: _mp3(audio * gain, sample_rate, bitrate) for key, audio in parts.items()
        }
        decoded = (soundfile.read(io.BytesIO(data), dtype="float32")[0] for data in encoded.values())
        peaks = [true_peak(np.asarray(audio, np.float32)) for audio in decoded]
        if max(peaks) <= ceiling:
            return gain_db, encoded, peaks[0]
        tries += 1
        gain_db = round(gain_db + gain_to_fit_db(max(peaks), ceiling) - 0.05 * tries, 2)


def _mp3(audio: Audio, sample_rate: int, bitrate: int) -> bytes:
    """libsndfile's compression level runs from 320 down to 32 kbit/s. Its Info header tells players the delay."""
    file = io.BytesIO()
    soundfile.write(
        file, audio, sample_rate, format="MP3", bitrate_mode="CONSTANT", compression_level=(320 - bitrate) / 288
    )
    return file.getvalue()
