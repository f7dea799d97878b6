"""An AAF that names mono WAV files in `Media/` beside it. Pro Tools does not link to files with more channels."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from ....store.outputs.folder import DeliveryFolder, Slot
from ....store.progress import stop_if_asked
from ...bwf import Stamp, wav_ends
from ...session import Session
from .container import Node
from .mobs import Mobs
from .objects import Objects
from .sounds import Sound, Sounds

_MEDIA = "Media"


def write(session: Session, folder: DeliveryFolder) -> Path:
    slot = folder.claim(f"{session.name} linked", ".aaf")
    folder.spool.finish(stop_if_asked)
    with slot.staged.open("wb") as file:
        objects = Objects(file)
        mobs = Mobs(objects, session)
        sounds = Sounds(session)
        for sound in sounds:
            monos = [folder.claim(sound.name, f".{name}.wav", inside=_MEDIA) for name in session.output.layout.channels]
            head, digest = _write_monos(session, sounds, sound, monos)
            descriptors = [_describe_mono(objects, session, sound.length, head, mono) for mono in monos]
            mobs.add_sound(sound, ("linked", digest), descriptors)
        mobs.finish()
    return slot.final


def _write_monos(session: Session, sounds: Sounds, sound: Sound, monos: list[Slot]) -> tuple[bytes, str]:
    """Gives what comes before the samples in each file, and the samples' digest."""
    clock = session.clock
    bits = session.output.bits
    first = sound.regions[0]
    start, reel = (0, "") if sound.is_shared else (clock.stamp + first.samples.start, first.reel)
    stamp = Stamp(start, clock.rate, session.name, sound.name, reel)
    head, tail = wav_ends(stamp, frames=sound.length, sample_rate=clock.sample_rate, channels=1, bits=bits)
    padding = bytes((sound.length - len(first.samples)) * bits // 8)
    with ExitStack() as stack:
        files = [stack.enter_context(mono.staged.open("xb")) for mono in monos]
        for file in files:
            file.write(head)
        digest = sounds.split(sound, [partial(_append, file) for file in files])
        for file in files:
            file.write(padding + tail)
    return head, digest


def _append(file: BinaryIO, _offset: int, data: memoryview) -> None:
    file.write(data)


def _describe_mono(objects: Objects, session: Session, samples: int, head: bytes, mono: Slot) -> Node:
    """A reader tries the locators in turn. The second, relative to the AAF, still holds after the folder has moved."""
    urls = mono.final.as_uri(), quote(f"{_MEDIA}/{mono.final.name}")
    return objects.new(
        "WAVEDescriptor",
        Summary=head,
        Length=samples,
        SampleRate=session.clock.sample_rate,
        ContainerFormat=objects.defined["External"],
        Locator=[objects.new("NetworkLocator", URLString=url) for url in urls],
    )
