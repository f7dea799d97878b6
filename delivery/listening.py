"""What the dashboard draws and plays. Each is found by an id, never by a path. There is no flow run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..schema.dashboard import GetWaveform, Waveform
from ..schema.delivery import Track
from ..schema.errors import HitpointError
from ..schema.jobs import Job
from ..schema.output import STEREO
from ..schema.text import quoted
from ..schema.validation import validate
from ..sounds.samples import search
from ..store import job_records, takes
from . import playback, waveforms
from .delivered import deliveries_of, find_delivery, require_result_of
from .playback import Wav


def get_waveform(request: GetWaveform | dict[str, Any]) -> Waveform:
    """The lowest and highest sample in each of `columns`, over a range of the track that the job `job_id` delivered.

    Raises `HitpointError`: `invalid_request` for an empty range, and `not_found` if there is no such track or file.
    """
    asked = validate(GetWaveform, request)
    track = _track(asked.job_id, asked.reel)
    start, stop = asked.start_sample, track.duration_samples
    stop = stop if asked.stop_sample is None else min(stop, asked.stop_sample)
    if start >= stop:
        hint = f"The track has {track.duration_samples} samples."
        raise HitpointError("invalid_request", "The range holds no sample.", "/start_sample", hint)
    low, high = waveforms.peaks(track, start, stop, asked.columns).astype(float).round(5).T.tolist()
    return Waveform(start_sample=start, stop_sample=stop, low=low, high=high)


def prepare_waveform(job_id: str) -> Iterator[None]:
    """Caches a long track's peaks, and yields before each part so that the caller can give way to a job."""
    track = _track(job_id)
    if len(parts := waveforms.parts(track)) > 1:
        for number in parts:
            yield
            waveforms.part_peaks(track, number)


def job_file(job_id: str, name: str, reel: str | None = None) -> Path:
    """`track`, `manifest`, or a key of the result's `files`. The second of `group_stems` is `group_stems.2`."""
    if reel is None and not deliveries_of(job_id):
        return own_file(_named_path(_present_result(job_records.get(job_id)), name))
    delivery = find_delivery(job_id, reel)
    return delivery.file_at(_named_path(delivery.result, name))


def written_file(job_id: str, number: str, reel: str | None = None) -> Path:
    """One of the `files` of `get_delivery`, which count from 1."""
    delivery = find_delivery(job_id, reel)
    names = {str(place): name for place, name in enumerate(delivery.written, 1)}
    if number not in names:
        raise HitpointError("not_found", f"The delivery has no file {quoted(number)}.", hint=f"It has {len(names)}.")
    return delivery.file(names[number])


def review_frames(job_id: str, reel: str, page: str) -> Path:
    """One of a conform's `files.review_frames`. Reels and pages count from 1, and a single conform has one reel."""
    job = job_records.get(job_id)
    result = _present_result(job)
    reels = result.get("reels", []) if job.tool == "conform_show" else [result]
    paths = {
        (str(reel_number), str(page_number)): path
        for reel_number, one in enumerate(reels, 1)
        for page_number, path in enumerate((one.get("files") or {}).get("review_frames", ()), 1)
    }
    if (reel, page) not in paths:
        raise HitpointError("not_found", "The job has no such frames to review.", hint="`get_job` lists its files.")
    return own_file(paths[reel, page])


def own_file(named: str) -> Path:
    """A file that Hitpoint wrote, unless a link has taken its place."""
    path = Path(named)
    if path.is_symlink() or not path.is_file():
        raise HitpointError("not_found", f"{path} was moved or deleted.", hint="Put it back, or run the job again.")
    return path


def track_sound(job_id: str, reel: str | None = None) -> Path | Wav:
    """A browser may drop channels of a surround track, so it gets the delivery's fold-down."""
    delivery = find_delivery(job_id, reel)
    track = Track.model_validate(delivery.result["track"])
    path = delivery.file_at(delivery.result["files"]["fold_down"] if track.channels > STEREO else track.path)
    return playback.file_wav(str(path)) if track.format != "WAV" else path


def option_sound(named: str) -> Path | Wav:
    path = own_file(named)
    with waveforms.open_track(named) as file:
        return playback.file_wav(named) if file.channels > STEREO else path


def take_sound(take_id: str) -> Wav:
    return playback.take_wav(takes.get(take_id))


def sample_sound(sample_id: str) -> Wav:
    return playback.sample_wav(search.get(sample_id))


def _named_path(result: dict[str, Any], name: str) -> str:
    named = result.get("files", {}) | {"manifest": result.get("manifest"), "track": result.get("track", {}).get("path")}
    for key, paths in result.get("files", {}).items():
        if isinstance(paths, dict):
            named |= {f"{key}.{number}": path for number, path in enumerate(paths.values(), 1)}
    if not isinstance(named.get(name), str):
        raise HitpointError("not_found", f"The job has no file {quoted(name)}.", hint="`get_job` lists its files.")
    return named[name]


def _present_result(job: Job) -> dict[str, Any]:
    """That of a conform or an export, unless its folder has gone to another job."""
    result = job.result or {}
    if result.get("manifest") and result.get("flow_run_id"):
        require_result_of(result["manifest"], result["flow_run_id"])
    return result


def _track(job_id: str, reel: str | None = None) -> Track:
    delivery = find_delivery(job_id, reel)
    track = Track.model_validate(delivery.result["track"])
    delivery.file_at(track.path)
    return track
