"""How soon the MCP server lists its tools with no service running, and how soon a cancelled job stops."""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from mcp import Client, StdioServerParameters
from standard_reel import scratch_home

MOST_LIST_S, MOST_CANCEL_S, ROUNDS = 1.5, 1.0, 7
SHORT = {"duration_seconds": 60}
LONGEST = {"duration_seconds": 10_800, "sample_rate": 192_000}


def client(home: str) -> Client:
    command = str(Path(sys.executable).with_name("hitpoint"))
    return Client(StdioServerParameters(command=command, args=["mcp"], env={"HITPOINT_HOME": home}))


async def listing_s() -> float:
    with tempfile.TemporaryDirectory() as home:
        started = time.perf_counter()
        async with client(home) as agent:
            await agent.list_tools()
            return time.perf_counter() - started


async def cancelling_s(stage: str, timeline: dict[str, int], sound: dict[str, object]) -> float:
    async with client(os.environ["HITPOINT_HOME"]) as agent:
        cues = [{"at_seconds": 1, "style": "cinematic.colossal", **sound}]
        sheet = {"timeline": timeline, "cues": cues, "output": {"format": "FLAC"}, "wait_s": 0}
        job = (await agent.call_tool("render_cue_sheet", sheet)).structured_content
        named = {"job_id": job["job_id"]}
        while job["progress"]["stage"] != stage:
            job = (await agent.call_tool("wait_for_job", named | {"wait_s": 0.05})).structured_content
        started = time.perf_counter()
        assert (await agent.call_tool("cancel_job", named)).structured_content["state"] == "stopped"
        return time.perf_counter() - started


async def main() -> int:
    listings = [await listing_s() for _ in range(ROUNDS)]
    with scratch_home():
        long_sounds = [{"length_s": 15, "seed": seed} for seed in range(ROUNDS)]
        making = [await cancelling_s("Making sounds", SHORT, sound) for sound in long_sounds]
        writing = [await cancelling_s("Writing the track", LONGEST, {}) for _ in range(ROUNDS)]
    for name, seconds in {"list tools": listings, "cancel a 15 s sound": making, "cancel a track": writing}.items():
        print(f"{name}: median {median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})")
    print(f"The targets are {MOST_LIST_S} s to list and {MOST_CANCEL_S} s to cancel.")
    return median(listings) > MOST_LIST_S or max(making + writing) > MOST_CANCEL_S


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
