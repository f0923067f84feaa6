"""Runs the benchmarks that are named, or all. Exits with 1 if a target was missed."""

import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from bench import (demand, disk, dumps, failures, history, memory, outage, reasons, rules, scale,
                   score, serving, sweeps)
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
    "dump": dumps.load,
    "scale": scale.large,
    "history": history.full,
    "history-large": history.large,
    # These are last, since the cables and registers that they add stay.
    "memory": memory.fabric,
    "reasons": reasons.links,
}

# These run at three sizes, or at those in BENCH_PORTS.
OUTAGES: dict[str, outage.Row] = {
    "alarmed": demand.with_alarms,
    "greedy": demand.greedy,
    "gzip": demand.compressed,
    "event": disk.one_event,
    "writes": disk.steady,
    "overrides": rules.overrides,
    "silences": rules.silences,
    "lost-counters": rules.lost_counters,
    "hung-hosts": rules.hung_hosts,
    "check-config": rules.check_config,
    "reboots": failures.reboots,
    "reload": failures.reload,
    "switches-hang": failures.switches_hang,
    "switches-off": failures.switches_off,  # last, since a row after it would need a new fabric
}


def main(names: list[str]) -> int:
    known = [*BENCHMARKS, *OUTAGES]
    if unknown := set(names) - set(known):
        print(f"There is no benchmark {', '.join(unknown)}. Choose from: {' '.join(known)}",
              file=sys.stderr)
        return 2
    names = names or known
    print("The fabrics are simulated fat trees, of 8,192 ports unless stated. "
          "Each figure is a median.")
    with tempfile.TemporaryDirectory(prefix="ibbench") as scratch:
        with ExitStack() as cleanup:
            rig = None
            for name in filter(BENCHMARKS.__contains__, names):
                with score.benchmark(name, BENCHMARKS[name].__doc__):
                    rig = rig or Rig(two_levels(), Path(scratch), cleanup)
                    BENCHMARKS[name](rig)
        outage.run({name: OUTAGES[name] for name in names if name in OUTAGES}, Path(scratch))
    print("\n  ".join(["\nMissed:", *score.missed]) if score.missed else "\nEvery target was met.")
    return 1 if score.missed else 0


sys.exit(main(sys.argv[1:]))
