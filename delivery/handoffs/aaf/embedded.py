"""An AAF with the delivered audio inside."""

from functools import partial
from pathlib import Path

from ....store.outputs.folder import DeliveryFolder
from ....store.progress import stop_if_asked
from ...session import Session
from .container import Node
from .mobs import Mobs
from .objects import Objects
from .sounds import Sounds


def write(session: Session, folder: DeliveryFolder) -> Path:
    slot = folder.claim(session.name, ".aaf")
    folder.spool.finish(stop_if_asked)
    with slot.staged.open("wb") as file:
        objects = Objects(file)
        container = objects.container
        mobs = Mobs(objects, session)
        sounds = Sounds(session)
        for sound in sounds:
            size = sound.length * session.output.bits // 8
            streams = [container.reserve(size) for _ in session.output.layout.channels]
            digest = sounds.split(sound, [partial(container.fill, stream) for stream in streams])
            descriptors = [_describe_mono(objects, session, sound.length) for _ in streams]
            for file_mob, stream in zip(mobs.add_sound(sound, digest, descriptors), streams, strict=True):
                mobs.embed(file_mob, stream)
        mobs.finish()
    return slot.final


def _describe_mono(objects: Objects, session: Session, samples: int) -> Node:
    rate = session.clock.sample_rate
    bits = session.output.bits
    return objects.new(
        "PCMDescriptor",
        Channels=1,
        Length=samples,
        SampleRate=rate,
        AudioSamplingRate=rate,
        QuantizationBits=bits,
        BlockAlign=bits // 8,
        AverageBPS=rate * bits // 8,
        ContainerFormat=objects.defined["AAF"],
    )
