"""Copies a movie's picture into a new file, packet for packet, over new sound."""

import io
from collections.abc import Iterable
from contextlib import closing, suppress
from fractions import Fraction
from pathlib import Path

import av
import av.error
from av.container import OutputContainer

from ...dsp.audio import Audio
from ...store.formats.container import unusable
from ...store.formats.edited import open_stored
from ..movie import Movie
from .containers import Container, choices_for
from .edit_list import end_picture_at
from .packets import Ends, retimed_packets, with_decode_times
from .source import is_quicktime, open_picture
from .writing import interleave, new_movie

_INSTEAD = "Export it as H.264 or ProRes, or ask for `review_movie` in place of `movie`."
_LEAST_TIMESCALE = 10_000
_NEARLY_SQUARE = Fraction(1, 100)
"""Scaling a picture to an even size leaves its pixels about this far from square."""


def container_for(movie: Movie) -> Container:
    """MP4 stays MP4. Otherwise it is the first that holds the codec. Refuses a picture that cannot be copied."""
    with open_picture(movie) as (file, source):
        if movie.picture and movie.picture.edits and not _has_only_key_frames(movie):
            problem = "has cuts in its edit list, and frames that are built on others, so its picture cannot be copied"
            hint = "Export it again with no edit list, or put `review_movie` in place of `movie` in `markers`."
            raise unusable(movie.path, problem, hint)
        brand = file.metadata.get("major_brand", "qt")
        is_mp4 = is_quicktime(source) and not brand.startswith("qt") and movie.path.suffix.lower() != ".mov"
        codec = source.codec_context.codec.canonical_name
        is_square = abs((source.sample_aspect_ratio or 1) - 1) <= _NEARLY_SQUARE
        # PyAV cannot tell Matroska's writer the shape of a pixel.
        for container in (each for each in choices_for(codec, is_mp4=is_mp4) if is_square or each.is_quicktime):
            with suppress(ValueError, av.error.FFmpegError), av.open(io.BytesIO(), "w", container.format) as trial:
                _add_copy(trial, source, movie)
                trial.start_encoding()
                return container
        shape = "" if is_square else " with pixels that are not square"
        raise unusable(movie.path, f"is coded as {codec}{shape}, which cannot be copied", _INSTEAD)


def write_copy(
    path: Path, container: Container, movie: Movie, timecode: str, sound: Iterable[Audio], sample_rate: int
) -> None:
    """Frame 0 and the first sample of `sound` are both at time 0, which `timecode` labels."""
    with open_picture(movie) as (_, source):
        time_base = _time_base(source, movie)
    options = {"movie_timescale": str(time_base.denominator)} if container.is_quicktime else {}
    ends = Ends()
    try:
        with new_movie(path, container, **options) as file:
            with open_picture(movie) as (_, source):
                stream = _add_copy(file, source, movie)
            stream.metadata["timecode"] = timecode
            with closing(retimed_packets(movie, stream, time_base, ends)) as packets:
                interleave(file, container, with_decode_times(packets), sound, sample_rate)
    except av.error.FFmpegError as error:
        if isinstance(error, OSError):
            raise
        raise unusable(movie.path, f"has a picture that cannot be copied ({error.strerror})", _INSTEAD) from error
    if container.is_quicktime and ends.shown < ends.stored:
        end_picture_at(path, ends.shown * time_base)


def _has_only_key_frames(movie: Movie) -> bool:
    assert movie.picture
    with open_stored(movie.path, movie.picture.stream) as file:
        return all(entry.is_keyframe for entry in file.streams[movie.picture.stream].index_entries)


def _time_base(source: av.VideoStream, movie: Movie) -> Fraction:
    """One in which a frame is a whole number of ticks."""
    assert movie.rate
    if is_quicktime(source) and source.time_base:
        return source.time_base
    ticks = movie.rate.fps.numerator
    return Fraction(1, ticks if ticks >= _LEAST_TIMESCALE else 1000 * ticks)


def _add_copy(file: OutputContainer, source: av.VideoStream, movie: Movie) -> av.VideoStream:
    assert movie.rate
    stream = file.add_stream_from_template(source, opaque=True)
    stream.time_base = _time_base(source, movie)
    codec = stream.codec_context
    codec.framerate = movie.rate.fps
    if source.sample_aspect_ratio:
        codec.sample_aspect_ratio = source.sample_aspect_ratio
    if file.format.name in ("mov", "mp4"):
        # The tag tells the kinds of ProRes apart, and Apple's players take HEVC only as `hvc1`.
        tag = source.codec_context.codec_tag
        if tag.isprintable() and (is_quicktime(source) or codec.name == "prores"):
            codec.codec_tag = tag
        elif codec.name == "hevc":
            codec.codec_tag = "hvc1"
    return stream
