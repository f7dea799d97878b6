"""The answer of `studio_status`."""

import os
from importlib.metadata import version

from ..schema import limits
from ..schema.base import SampleRate, choices
from ..schema.home import Home
from ..schema.jobs import Job
from ..schema.settings import Settings
from ..schema.sources import DEFAULT_SOURCE
from ..schema.status import Address, Ai, Engine, Exports, PrefectStatus, Samples, ServiceStatus, Status, Uploads
from ..sounds.ai.model import ready_model
from ..sounds.samples import search
from ..store import handovers, takes
from ..store.job_records import is_visible


def describe_status(settings: Settings, open_jobs: list[Job], prefect: PrefectStatus, dashboard_url: str) -> Status:
    home = Home.current()
    counts = search.counts()
    scanning = any(job.tool in ("add_samples", "rescan_samples") for job in open_jobs)
    return Status(
        version=version("hitpoint"),
        busy=bool(open_jobs),
        jobs=[job.job_id for job in open_jobs if is_visible(job)],
        engine=Engine(ready=True),
        ai=Ai(enabled=settings.ai_enabled, ready=ready_model(settings) is not None),
        samples=Samples(
            count=sum(counts.values()), by_category=counts, scanning=scanning, shared=settings.share_samples
        ),
        default_source=DEFAULT_SOURCE,
        default_session_rate=settings.default_session_rate,
        session_rates=choices(SampleRate),
        takes=takes.count(),
        takes_shared=settings.share_takes,
        exports=Exports(root=str(settings.exports)),
        uploads=Uploads(quota_bytes=settings.handover_bytes_per_day, used_today_bytes=handovers.used_today()),
        limits={
            "cues": limits.CUES,
            "new_sounds": limits.NEW_SOUNDS,
            "track_seconds": limits.TRACK_SECONDS,
            "upload_bytes": limits.AUDIO_FILE_BYTES,
            "movie_bytes": limits.MOVIE_BYTES,
            "wait_s": limits.WAIT_SECONDS,
            "queued_jobs": limits.QUEUED_JOBS,
        },
        service=ServiceStatus(
            pid=os.getpid(), connection_file=str(home.connection), home=str(home.root), log=str(home.log)
        ),
        dashboard=Address(url=dashboard_url),
        prefect=prefect,
    )
