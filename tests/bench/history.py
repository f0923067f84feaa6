"""What the history costs, and how quickly a full one answers."""

import json
import sqlite3
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

from bench import meter, outage, score
from bench.rig import PATIENCE, ROUNDS, Daemon, Rig, program, three_levels
from lab import paths
from lab.daemon import Config
from lab.process import run
from lab.topology import Topology

DAY, INTERVAL = 86400, 10
STEADY_MINUTES = 60  # with one roll-up, as every hour has
REPORTS = "/redfish/v1/TelemetryService/MetricReports"


def _fill(topology: Topology, folder: Path, days: int) -> dict[str, float]:
    """The seconds of CPU time and the bytes of the last hour; see fill_history.c."""
    folder.mkdir()
    chips = "".join(f"{guid} {ports}\n"
                    for guid, ports in sorted((node.guid, node.ports) for node in topology.nodes))
    costs: dict[str, float] = json.loads(
        run([program("fill_history"), folder, str(days), str(STEADY_MINUTES)], stdin=chips,
            timeout=5 * PATIENCE).stdout)
    return costs


def _number(folder: Path, sql: str) -> int:
    with closing(sqlite3.connect(f"file:{folder}/history.db?mode=ro", uri=True)) as db:
        return int(db.execute(sql).fetchone()[0])


def _seconds(ask: Callable[[], object]) -> list[float]:
    def once() -> float:
        start = time.monotonic()
        ask()
        return time.monotonic() - start
    return [once() for _ in range(ROUNDS)]


def _questions(rig: Rig, daemon: Daemon) -> None:
    socket = str(daemon.sections["redfish"]["socket"])

    def ask(*arguments: str) -> None:
        answer = run([paths.BUILD / "ibmonctl", *arguments, "--json"],
                     {"IBMOND_CONFIG": str(daemon.config_file)}, check=False)
        assert json.loads(answer.stdout)["findings"], answer

    def one_day() -> float:
        seconds, size = run([
            "curl", "--disable", "--silent", "--fail", "--unix-socket", socket,
            "--output", "/dev/null", "--write-out", "%{time_total} %{size_download}",
            f"http://localhost{REPORTS}/Ports-{rig.fabric.topology.switches[-1].guid:016x}"
            "?Port=5&Since=1d&Step=1m&Metrics=TXBitsPerSecond,RXBitsPerSecond"]).stdout.split()
        assert int(size) > 100 * 2 * 1400
        return float(seconds)

    for since in "1d", "45d":
        score.at_most(f"seconds for report --since {since}",
                      _seconds(lambda: ask("report", "--since", since)), 1)
        score.at_most(f"seconds for explain of 512 hosts --since {since}",
                      _seconds(lambda: ask("explain", "cn[01-512]", "--since", since)), 1)
    score.at_most("ms for one port's load of a day, by the minute",
                  [1000 * one_day() for _ in range(ROUNDS)], 50)


def _daemons(rig: Rig, folder: Path) -> float:
    """Returns the CPU seconds of a sweep without history."""
    newest = "SELECT max(id) FROM segments"
    on: Config = {"agent": {"state_dir": folder}, "redfish": {"socket": rig.new_path("socket")}}
    off: Config = {"history": {"enabled": False}, "redfish": {"socket": rig.new_path("socket")}}
    with ExitStack() as cleanup:
        for end in outage.link_ends(rig):
            rig.fabric.set_traffic(*end, 1e9)
            cleanup.callback(rig.fabric.set_traffic, *end, 0)
        with outage.daemon(rig, off) as daemon:
            sweep = median(outage.cpu_of_sweeps(daemon, ROUNDS))
            without = meter.mebibytes(daemon.process, "VmHWM")
        filled = _number(folder, newest)
        daemon = cleanup.enter_context(outage.daemon(rig, on))
        score.figure("CPU time of a sweep without history", [1000 * sweep], "ms")
        # The daemon rolls up the last hour of the file, and writes a minute of its own.
        daemon.process.until(lambda: _number(folder, newest) > filled + 3, "a minute", PATIENCE)
        daemon.wait_sweeps(ROUNDS + 3)
        more = meter.mebibytes(daemon.process, "VmHWM") - without
        score.at_most("MiB more at the peak", [more], 8)
        _questions(rig, daemon)
    return sweep


def full(rig: Rig) -> None:
    """A history of 90 days, with traffic on all ports"""
    folder = rig.new_path("history")
    costs = _fill(rig.fabric.topology, folder, 92)
    size = sum(file.stat().st_size for file in folder.iterdir())
    score.at_most("GiB on the disk", [size / 2**30], 1)
    for what, tier, days in ("minutes", 0, 1), ("hours", 1, 21), ("days", 2, 90):
        oldest = _number(folder, f"SELECT min(start) FROM segments WHERE NOT kind AND tier={tier}")
        kept = (time.time() - oldest / 1000) / DAY
        score.at_least(f"days for which {what} are kept", [kept], days)
    score.at_most("GiB written a day", [costs["bytes"] / (60 * STEADY_MINUTES) * DAY / 2**30], 1)
    added = (costs["recording"] + costs["writing"]) / (60 * STEADY_MINUTES / INTERVAL)
    sweep = _daemons(rig, folder)
    score.figure("CPU time of the history for each sweep", [1000 * added], "ms")
    score.at_most("percent added to a sweep's CPU time", [100 * added / sweep], 15)
    (folder / "history.db").unlink()


def large(rig: Rig) -> None:
    """An hour of history at 98,304 ports; `scale` checks the interval of a daemon that keeps one"""
    folder = rig.new_path("history")
    costs = _fill(three_levels(), folder, 0)
    score.at_most("percent of the interval that recording takes at worst",
                  [100 * costs["longest"] / INTERVAL], 5)
    score.at_most("percent of a core for the writer",
                  [100 * costs["writing"] / (60 * STEADY_MINUTES)], 5)
    (folder / "history.db").unlink()
