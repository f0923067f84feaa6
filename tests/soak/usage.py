"""What a process holds and what the lab has spent, from /proc."""

import os
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    memory_kib: int  # its own, without files and libraries, resident or swapped out
    descriptors: int
    threads: int


def usage_of(pid: int) -> Usage:
    status = dict(re.findall(r"^(\w+):\s+(\d+)", Path(f"/proc/{pid}/status").read_text(), re.M))
    return Usage(int(status["RssAnon"]) + int(status["VmSwap"]),
                 len(os.listdir(f"/proc/{pid}/fd")), int(status["Threads"]))


def cpu_seconds() -> float:
    """Of this process and its children, whether they have ended or not."""
    ticks = 0
    for child in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
        fields = Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()
        ticks += int(fields[11]) + int(fields[12])
    return sum(os.times()[:4]) + ticks / os.sysconf("SC_CLK_TCK")
