"""Running whole commands, with their time and peak memory. It needs Linux."""

import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

COMMAND = [sys.executable, "-m", "dejacheck"]
# A child starts with its parent's peak memory, so the command runs under a small parent.
# The system keeps the peak of each process, so the sum over its workers has to be sampled.
# They map the same libraries, which count once.
_MEASURE = """import contextlib, psutil, resource, subprocess, sys, threading, time
peaks = []
def watch():
    while not time.sleep(0.25):
        with contextlib.suppress(psutil.Error):
            uses = [p.memory_info() for p in psutil.Process().children(True)]
            shared = max((use.shared for use in uses), default=0)
            peaks.append(shared + sum(use.rss - use.shared for use in uses))
threading.Thread(target=watch, daemon=True).start()
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peaks.append(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
print(time.perf_counter() - start, max(peaks) / 1e6)"""


@dataclass(frozen=True)
class Measured:
    output: str
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def dejacheck(*arguments) -> Measured:
    command = [sys.executable, "-c", _MEASURE, *COMMAND, *map(str, arguments)]
    *lines, last = subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True
    ).stdout.splitlines()
    return Measured("\n".join(lines), *map(float, last.split()))


def timed(work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def write_lines(path: Path, rows) -> Path:
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def processor() -> str:
    facts = Path("/proc/cpuinfo").read_text()
    features = [
        flag for flag in ("avx2", "avx512_vnni", "avx_vnni", "amx_int8") if f" {flag}" in facts
    ]
    name = re.search(r"model name\s*: (.*)", facts)
    return ", ".join(
        [name[1] if name else "unknown", f"{len(os.sched_getaffinity(0))} cores", *features]
    )
