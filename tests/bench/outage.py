"""Runs the outage benchmarks on fabrics of three sizes, and judges how their costs grow."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from bench import meter, score
from bench.rig import PATIENCE, Daemon, Rig, three_levels, two_levels
from lab.daemon import Config
from lab.topology import Node, Topology, fat_tree

# A row prints and judges its own figures, and returns the cost whose growth is judged: CPU seconds,
# bytes or MADs. Rows share the fabric, so each mends what it broke.
Row = Callable[[Rig], float]

FABRICS: dict[int, Callable[[], Topology]] = {
    800: lambda: fat_tree(spines=10, leaves=20, hosts_per_leaf=10, ports=20),
    8192: two_levels,
    98304: three_levels,
}
MOST_GROWTH = 13  # from 800 ports to 8,192


def link_ends(rig: Rig) -> list[tuple[Node, int]]:
    return [end for link in rig.fabric.topology.links
            for end in ((link.a, link.a_port), (link.b, link.b_port))]


def add_errors_to_every_link(rig: Rig) -> None:
    """Enough to raise link_errors on each link, in a daemon that has read the counters before."""
    for link in rig.fabric.topology.links:
        rig.fabric.add_to_counter(link.a, link.a_port, "SymbolErrorCounter", 50)


@contextmanager
def daemon(rig: Rig, config: Config | None = None, **fabric_keys: Any) -> Iterator[Daemon]:
    """ibmond on the shim, after its second sweep. It sweeps as often as the fabric's size allows,
    and by default does no work between sweeps."""
    keys: dict[str, Any] = {
        "interval": f"{max(1, rig.ports // 8192)}s", "registers": False,
        "detail_interval": "24h", **fabric_keys}
    with rig.daemon(plain=False, config=config, **keys) as running:
        running.wait_sweeps(2)
        yield running


def next_sweep(running: Daemon) -> None:
    """Returns just after a sweep has been published."""
    first, deadline = running.sweeps(), time.monotonic() + PATIENCE
    while running.sweeps() == first:
        assert time.monotonic() < deadline, "ibmond has stopped sweeping"
        time.sleep(0.1)


def cpu_of_sweeps(running: Daemon, count: int) -> list[float]:
    """The CPU seconds of each of the next whole sweeps."""
    seconds = []
    next_sweep(running)
    for _ in range(count):
        first, before = running.sweeps(), meter.cpu_seconds(running.process)
        next_sweep(running)
        seconds.append((meter.cpu_seconds(running.process) - before) / (running.sweeps() - first))
    return seconds


def _run_at(ports: int, rows: Mapping[str, Row], scratch: Path) -> dict[str, float]:
    costs: dict[str, float] = {}
    with ExitStack() as cleanup:
        rig = None
        for name, row in rows.items():
            with score.benchmark(f"{name}, {ports:,} ports", row.__doc__):
                rig = rig or Rig(FABRICS[ports](), scratch / f"{name}{ports}", cleanup)
                costs[name] = row(rig)
            # A row that failed may have left the fabric broken.
            if name not in costs or (rig and rig.is_spent):
                cleanup.close()
                rig = None
    return costs


def run(rows: Mapping[str, Row], scratch: Path) -> None:
    sizes = [int(size) for size in os.environ.get("BENCH_PORTS", "").split()] or list(FABRICS)
    costs = {ports: _run_at(ports, rows, scratch) for ports in sizes}
    small, large = costs.get(800, {}), costs.get(8192, {})
    if both := [name for name in small if name in large]:
        with score.benchmark("growth", "The cost at 8,192 ports / the cost at 800"):
            for name in both:
                score.at_most(f"growth of {name}", [large[name] / small[name]], MOST_GROWTH)
