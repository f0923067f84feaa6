"""What a process has used, from /proc."""

import re
from pathlib import Path

from lab.process import Process


def cpu_seconds(process: Process) -> float:
    """Of the threads that it has now, to the nanosecond."""
    threads = Path(f"/proc/{process.popen.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def mebibytes(process: Process, field: str) -> float:
    """VmRSS is what is resident now, shared libraries included, and VmHWM the most ever."""
    match = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{process.popen.pid}/status").read_text())
    assert match
    return int(match[1]) / 1024
