"""What a process uses, from Linux's /proc."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    """So far."""

    processor_s: float
    own_mb: float
    """Resident now, without files and shared memory."""
    peak_mb: int
    """The most that was resident, with those."""
    threads: int


def usage(pid: int | str = "self") -> Usage:
    """Of a running process."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    status = {name: value.split() for name, _, value in (line.partition(":") for line in lines)}
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    own, peak, threads = (int(status[name][0]) for name in ("RssAnon", "VmHWM", "Threads"))
    seconds = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return Usage(seconds, own / 1024, round(peak / 1024), threads)
