"""Turns a mix into encoded blocks, passage by passage. What an earlier run encoded is copied."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import astuple

from ..dsp.levels import Span
from ..dsp.mix import Mixer, in_order
from ..store.passages import Block, EncodedPassages
from .encoder import Encoder


class Streams:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._passages = EncodedPassages(astuple(encoder), __name__)

    def encoded(self, mixer: Mixer, spans: Iterable[Span]) -> Iterator[Block]:
        """A passage's bytes, and so its dither, depend on what sounds in it and not on where it lies."""

        def known(span: Span) -> Block | None:
            frames, *sounding = content = mixer.describe(*span)
            return self._passages.get(content) if sounding else self.encoder.silence(frames)

        def encode(span: Span) -> Block:
            audio = mixer.mix(*span)
            content = mixer.describe(*span)
            return self._passages.put(content, self.encoder.encode(audio, zlib.crc32(repr(content).encode())))

        return in_order(encode, spans, known)
