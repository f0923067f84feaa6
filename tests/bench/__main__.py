"""Runs the benchmarks that are named, or all. Exits with 1 if a target was missed."""

import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from bench import memory, scale, score, serving, sweeps
from bench.rig import Rig, two_levels

BENCHMARKS: dict[str, Callable[[Rig], None]] = {
    "sweep": sweeps.steady,
    "latency": sweeps.latency,
    "silence": sweeps.silence,
    "economy": sweeps.economy,
    "discovery": sweeps.discovery,
    "health": sweeps.health,
    "walk": serving.walk,
    "redfish": serving.redfish,
    "checks": serving.checks,
    "host": memory.host_only,
    "scale": scale.large,
    "memory": memory.fabric,  # last, since the cables that it plugs in stay
}


def main(names: list[str]) -> int:
    if unknown := set(names) - BENCHMARKS.keys():
        print(f"There is no benchmark {', '.join(unknown)}. Choose from: {' '.join(BENCHMARKS)}",
              file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory(prefix="ibbench") as scratch, ExitStack() as cleanup:
        rig = Rig(two_levels(), Path(scratch), cleanup)
        print(f"A simulated fat tree of {rig.ports:,} ports. Each figure is a median.")
        for name in names or BENCHMARKS:
            print(f"\n{name}: {BENCHMARKS[name].__doc__}", flush=True)
            BENCHMARKS[name](rig)
    print(f"\nMissed: {'; '.join(score.missed)}" if score.missed else "\nEvery target was met.")
    return 1 if score.missed else 0


sys.exit(main(sys.argv[1:]))
