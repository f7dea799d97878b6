"""A small H.264 copy of a movie, which any browser plays."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

import av
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from ...dsp.audio import Audio
from ...store.progress import stop_if_asked
from ..movie import Movie, frames_of, upright
from .containers import Container
from .source import open_picture
from .writing import interleave, new_movie

REVIEW = Container("mp4", ".mp4", "aac", (48_000,), 192_000)
LONGEST_SIDE = 960
MOST_BIT_RATE = 2_500_000
BUFFER_S = 2
_BT_709 = 1
_OPTIONS = {
    "preset": "veryfast",
    "crf": "23",
    "maxrate": str(MOST_BIT_RATE),
    "bufsize": str(BUFFER_S * MOST_BIT_RATE),
    "bf": "0",
}


def write_review_copy(path: Path, movie: Movie, timecode: str, sound: Iterable[Audio], sample_rate: int) -> None:
    """It has a key frame each second and no B-frames, so that it scrubs well."""
    assert movie.rate
    options = {"movflags": "+faststart", "movie_timescale": str(REVIEW.sound_rate(sample_rate))}
    with new_movie(path, REVIEW, **options) as file:
        stream = add_small_picture(file, movie, "libx264", _OPTIONS | {"g": str(movie.rate.base)})
        stream.metadata["timecode"] = timecode
        interleave(file, REVIEW, small_packets(movie, stream), sound, sample_rate)


def add_small_picture(file: OutputContainer, movie: Movie, encoder: str, options: dict[str, str]) -> av.VideoStream:
    """A stream for `small_packets`."""
    assert movie.rate
    stream = cast(av.VideoStream, file.add_stream(encoder, movie.rate.fps, options))
    stream.width, stream.height = small_size(movie)
    stream.pix_fmt = "yuv420p"
    codec = stream.codec_context
    codec.time_base = 1 / movie.rate.fps
    codec.colorspace = codec.color_primaries = codec.color_trc = _BT_709
    codec.color_range = ColorRange.MPEG
    return stream


def small_size(movie: Movie) -> tuple[int, int]:
    """Even, and no longer than the picture's own longer side."""
    assert movie.picture
    aspect = movie.picture.orientation.aspect
    with open_picture(movie) as (_, source):
        longest = min(LONGEST_SIDE, max(source.width, source.height))
    width = 2 * max(1, longest * min(1, aspect) // 2)
    return width, 2 * max(1, round(width / aspect / 2))


def small_packets(movie: Movie, stream: av.VideoStream) -> Iterator[av.Packet]:
    convert = VideoReformatter().reformat
    for number, frame in enumerate(frames_of(movie)):
        stop_if_asked()
        shown = upright(frame, stream.width)
        small = convert(
            shown,
            stream.width,
            stream.height,
            "yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
        small.time_base = stream.codec_context.time_base
        small.pts = number
        yield from stream.encode(small)
    yield from stream.encode()
