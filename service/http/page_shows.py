"""The dashboard's routes for the reels that a show delivered. Each goes by its subfolder's name, which is unique."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response

from ...flows.listening import own_file
from ...schema.dashboard import GetWaveform, Waveform
from ...schema.delivery import Track
from ...schema.errors import HitpointError
from ...schema.text import quoted
from ...schema.validation import validate
from ...store import jobs, playback, waveforms
from .media import media
from .wire import answer

show_routes = APIRouter(prefix="/jobs/{job_id}/reels")


@show_routes.get("")
def reel_names(job_id: str) -> Response:
    """Empty for a job that is not a show."""
    return answer({"reels": list(_delivered(job_id))})


@show_routes.get("/{reel}/files/{name}")
def reel_file(job_id: str, reel: str, name: str, request: Request) -> Response:
    result = _result(job_id, reel)
    named = result["files"] | {"manifest": result["manifest"], "track": result["track"]["path"]}
    if not named.get(name):
        raise HitpointError("not_found", f"The reel has no file {quoted(name)}.", hint="`get_job` lists its files.")
    return media(request, own_file(named[name]))


@show_routes.get("/{reel}/sound")
def reel_sound(job_id: str, reel: str, request: Request) -> Response:
    track = Track.model_validate(_result(job_id, reel)["track"])
    path = own_file(track.path)
    return media(request, playback.track_wav(track) if track.format == "AIFF" else path)


@show_routes.get("/{reel}/waveform")
def reel_waveform(job_id: str, reel: str, request: Request) -> Response:
    """The query has the other arguments of `get_waveform`."""
    query = {name: value for name, value in request.query_params.items() if name != "key"}
    asked, track = (
        validate(GetWaveform, query | {"job_id": job_id}),
        Track.model_validate(_result(job_id, reel)["track"]),
    )
    start, stop = asked.start_sample, track.duration_samples
    stop = stop if asked.stop_sample is None else min(stop, asked.stop_sample)
    if start >= stop:
        hint = f"The track has {track.duration_samples} samples."
        raise HitpointError("invalid_request", "The range holds no sample.", "/start_sample", hint)
    low, high = waveforms.peaks(track, start, stop, asked.columns).astype(float).round(5).T.tolist()
    return answer(Waveform(start_sample=start, stop_sample=stop, low=low, high=high))


def _delivered(job_id: str) -> dict[str, dict[str, Any]]:
    job = jobs.get(job_id)
    if job.tool != "render_show":
        return {}
    if not job.result:
        hint = "The reels that it has delivered are in its folder."
        raise HitpointError("not_found", f"The show is {job.state}, and only a complete one plays here.", hint=hint)
    return {Path(reel["result"]["folder"]).name: reel["result"] for reel in job.result["reels"] if reel["result"]}


def _result(job_id: str, reel: str) -> dict[str, Any]:
    if not (result := _delivered(job_id).get(reel)):
        raise HitpointError(
            "not_found", f"The job delivered no reel {quoted(reel)}.", hint="`get_job` lists its reels."
        )
    return result
