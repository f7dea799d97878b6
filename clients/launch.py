"""Starts the service's process, so that it outlives the client that needed it."""

import json
import os
import subprocess
import sys
from contextlib import suppress

from ..schema.home import Home


def module_command(module: str) -> list[str]:
    """Runs one of Hitpoint's modules, and never a file of that name in the working folder."""
    return [sys.executable, "-P", "-m", f"hitpoint.{module}"]


SERVICE_COMMAND = module_command("service")
SERVICE_VARIABLES = {"MALLOC_MMAP_THRESHOLD_": "33554432", "MALLOC_TOP_PAD_": "16777216", "MALLOC_ARENA_MAX": "2"}
"""glibc would give each audio buffer back to the system and fault it in again, at a fifth of a sound's cost."""
_LARGEST_LOG = 5_000_000
_ON_WINDOWS = os.name == "nt"
_NEW_PROCESS_GROUP = 0x200
_UNICODE_ENVIRONMENT = 0x400
_BREAKAWAY_FROM_JOB = 0x1000000
_NO_WINDOW = 0x8000000

# It reads its order from standard input, so no path or variable is ever part of the script. It prints a line once the
# service runs, and then stands in for it for as long as a start may take, so that a failed start has an exit status.
_WMI_SCRIPT = (
    "$ErrorActionPreference = 'Stop'; "
    "$order = [Console]::In.ReadLine() | ConvertFrom-Json; "
    "$startup = New-CimInstance -ClassName Win32_ProcessStartup -ClientOnly -Property @{"
    "ShowWindow = [uint16]0; CreateFlags = [uint32]$order.flags; EnvironmentVariables = [string[]]$order.variables}; "
    "$made = Invoke-CimMethod -ClassName Win32_Process -MethodName Create -Arguments @{"
    "CommandLine = [string]$order.command; CurrentDirectory = [string]$order.folder; "
    "ProcessStartupInformation = [ciminstance]$startup}; "
    "if ($made.ReturnValue) { exit 1 }; "
    "$service = Get-Process -Id $made.ProcessId; "
    "$null = $service.Handle; "
    "[Console]::Out.WriteLine($made.ProcessId); "
    "if ($service.WaitForExit(240000)) { exit $service.ExitCode }"
)


def launch(home: Home, *, in_closed_job: bool = False) -> subprocess.Popen[bytes]:
    """A process that ends with the service's exit status if the service cannot start.

    On Windows, a process belongs to its parent's job object, and leaves it only if the job allows that. An MCP client's
    job allows no such thing, and kills its processes when the client closes. With `in_closed_job`, WMI is therefore
    asked to start the service. Where neither way out is open, the service runs inside the job.
    """
    if home.log.exists() and home.log.stat().st_size > _LARGEST_LOG:
        home.log.replace(home.log.with_suffix(".old"))
    variables = SERVICE_VARIABLES | os.environ | {"HITPOINT_HOME": str(home.root)}
    if not _ON_WINDOWS:
        return _as_child(home, variables, 0)
    if in_closed_job and (stand_in := _through_wmi(home, variables)):
        return stand_in
    with suppress(PermissionError):
        return _as_child(home, variables, _NO_WINDOW | _NEW_PROCESS_GROUP | _BREAKAWAY_FROM_JOB)
    return _as_child(home, variables, _NO_WINDOW | _NEW_PROCESS_GROUP)


def become(command: list[str]) -> int:
    """Run it in the foreground: in place of this process, where the system can."""
    if os.name == "posix":
        os.execve(sys.executable, command, SERVICE_VARIABLES | os.environ)
    return subprocess.call(command)


def _as_child(home: Home, variables: dict[str, str], flags: int) -> subprocess.Popen[bytes]:
    with home.log.open("ab") as log:
        return subprocess.Popen(
            SERVICE_COMMAND,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=home.service,
            env=variables,
            start_new_session=True,
            creationflags=flags,
        )


def _through_wmi(home: Home, variables: dict[str, str]) -> subprocess.Popen[bytes] | None:
    order = {
        "command": subprocess.list2cmdline([*SERVICE_COMMAND, "--log"]),
        "folder": str(home.service),
        "variables": [f"{name}={text}" for name, text in variables.items()],
        "flags": _BREAKAWAY_FROM_JOB | _UNICODE_ENVIRONMENT,
    }
    powershell = os.environ.get("SYSTEMROOT", r"C:\Windows") + r"\System32\WindowsPowerShell\v1.0\powershell.exe"
    with suppress(OSError):
        stand_in = subprocess.Popen(
            [powershell, "-NoProfile", "-NonInteractive", "-Command", _WMI_SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=_NO_WINDOW,
        )
        assert stand_in.stdin and stand_in.stdout
        with stand_in.stdin, stand_in.stdout:
            stand_in.stdin.write(f"{json.dumps(order)}\n".encode())
            stand_in.stdin.close()
            if stand_in.stdout.readline().strip().isdigit():
                return stand_in
        stand_in.wait()
    return None
