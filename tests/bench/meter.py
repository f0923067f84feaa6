"""What a process has used, from /proc."""

import re
import resource
from pathlib import Path

from lab.process import Process


def cpu_seconds(process: Process) -> float:
    """The CPU time of a process's current threads, to the nanosecond."""
    threads = Path(f"/proc/{process.popen.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def cpu_seconds_of_children() -> float:
    """The CPU time of a process's children that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def mebibytes(process: Process, field: str) -> float:
    """VmRSS is what is resident now, shared libraries included, and VmHWM the most ever.

    The lab's own state, which the shim maps into the process, is left out.
    """
    proc = Path(f"/proc/{process.popen.pid}")
    total = re.search(rf"{field}:\s*(\d+)", (proc / "status").read_text())
    assert total
    lab = re.findall(r"/fabric/state\S*\n(?:.*\n)*?Rss:\s*(\d+)", (proc / "smaps").read_text())
    return (int(total[1]) - sum(map(int, lab))) / 1024


def bytes_written(process: Process) -> int:
    """What a process has given to the block layer."""
    found = re.search(r"^write_bytes: (\d+)", Path(f"/proc/{process.popen.pid}/io").read_text(),
                      re.MULTILINE)
    assert found
    return int(found[1])
