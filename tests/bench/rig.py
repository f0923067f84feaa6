"""The fabrics of the benchmarks, and ibmond on them."""

import itertools
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from bench.tap import Sweep, Tap
from lab import paths
from lab.daemon import Config, Ibmond
from lab.fabric import Fabric
from lab.fleet import Fleet
from lab.process import Command, run
from lab.topology import Topology, fat_tree

ROUNDS = 7
PATIENCE = 600

# Use the default intervals instead of the lab's short ones.
DEFAULTS: Config = {
    "host": {"interval": None},
    "fabric": {"interval": None, "detail_interval": None, "timeout": None}}


def two_levels() -> Topology:
    """96 switches of 64 ports and 2,048 hosts: 8,192 ports."""
    return fat_tree(spines=32, leaves=64, hosts_per_leaf=32, ports=64)


def three_levels() -> Topology:
    """1,280 switches of 64 ports and 16,384 hosts: 98,304 ports."""
    topology = Topology()
    cores = [topology.switch(f"core{n}", 64) for n in range(256)]
    hosts = itertools.count(1)
    for pod in range(16):
        spines = [topology.switch(f"spine{pod}-{n}", 64) for n in range(32)]
        for n, spine in enumerate(spines):
            for uplink in range(32):
                topology.link(spine, 33 + uplink, cores[n * 8 + uplink // 4],
                              pod * 4 + uplink % 4 + 1)
        for n in range(32):
            leaf = topology.switch(f"leaf{pod}-{n}", 64)
            for port, spine in enumerate(spines, 1):
                topology.link(leaf, 32 + port, spine, n + 1)
                topology.link(leaf, port, topology.host(f"cn{next(hosts):02}"), 1)
    return topology


def program(name: str) -> Path:
    return paths.require(paths.BUILD / "bench" / name, "make bench-programs")


class Daemon(Ibmond):
    """ibmond in an environment that the benchmark chooses."""
    environment: dict[str, str]

    def env(self) -> dict[str, str]:
        return self.environment

    def wait_log(self, pattern: str, timeout: float = PATIENCE, *, count: int = 1) -> str:
        return super().wait_log(pattern, timeout, count=count)

    def sweeps(self) -> int:
        count: int = Fleet(self).source("sweeps")
        return count

    def wait_sweeps(self, count: int) -> None:
        """Waits until the daemon has made this many sweeps since it started."""
        # Poll seldom, since each poll starts a program.
        while self.sweeps() < count:
            time.sleep(1)


class Rig:
    """One fabric. Programs reach it through the shim, or with `plain` through ibsim's library,
    which answers many MADs at a time but simulates no latency, lost replies or registers."""

    def __init__(self, topology: Topology, scratch: Path, cleanup: ExitStack) -> None:
        self.fabric = cleanup.enter_context(Fabric(topology, scratch / "fabric", record=False))
        self.ports = sum(node.ports for node in topology.nodes)
        self.scratch = scratch
        self.is_spent = False  # set by an outage that takes longer to mend than a new fabric
        self._numbers = itertools.count()

    def new_path(self, name: str) -> Path:
        return self.scratch / f"{name}{next(self._numbers)}"

    def env(self, plain: bool) -> dict[str, str]:
        shim = self.fabric.env()
        return self.fabric.simulator.client_env(self.fabric.local) if plain else shim

    def run(self, command: Command, *, plain: bool, check: bool = True) -> str:
        return run(command, self.env(plain), cwd=self.scratch, check=check,
                   timeout=PATIENCE).stdout

    def tap(self) -> Tap:
        return Tap(self.new_path("tap"), 60 * self.ports)

    @contextmanager
    def daemon(self, *, plain: bool, tap: Tap | None = None, config: Config | None = None,
               **fabric_keys: Any) -> Iterator[Daemon]:
        daemon = Daemon(self.new_path("ibmond"), self.fabric, config)
        daemon.configure(DEFAULTS)
        # Plain ibsim hands a vendor MAD for OpenSM's node to OpenSM, which then crashes, as it
        # does under vendstat.
        daemon.configure({"fabric": {"registers": not plain, **fabric_keys}})
        # On plain ibsim, OpenSM also needs the tap's library; see protect_opensm() in tap.c.
        if plain and tap is None:
            tap = Tap(self.new_path("tap"), 0)
        daemon.environment = self.env(plain) if tap is None else tap.env(self.env(plain))
        try:
            daemon.start()
            daemon.wait_sweep(timeout=PATIENCE)
            yield daemon
        finally:
            daemon.stop()


class Turns:
    """A daemon that is stopped while its peers are measured, and sweeps once in its own turn."""

    # As by default, each sweep reads a thirtieth of the names and addresses again.
    KEYS: dict[str, Any] = {
        "interval": "2s", "discovery_interval": "60s", "detail_interval": "1h",
        "health_interval": "1h", "cable_interval": "1h"}

    def __init__(self, rig: Rig, daemon: Daemon, tap: Tap, cleanup: ExitStack) -> None:
        self.daemon = daemon
        self._rig = rig
        self._tap = tap
        self._pause = cleanup.enter_context(ExitStack())
        # The first sweep is followed by all the slow work at once.
        daemon.process.until(lambda: tap.ends_with_a_sweep() and len(tap.sweeps()) > 1,
                             "a steady sweep", PATIENCE)
        self._await_sweep()

    def sweep(self) -> Sweep:
        self._tap.rewind()
        self._pause.close()
        self._await_sweep()
        return self._tap.sweeps()[-1]

    def _await_sweep(self) -> None:
        # If it was stopped before its last SMInfo was answered, it first sends that again.
        self.daemon.process.until(
            lambda: len(self._tap) > self._rig.ports and self._tap.ends_with_a_sweep(),
            "a sweep", PATIENCE)
        self._pause.enter_context(self._rig.fabric.frozen(self.daemon.process))


@contextmanager
def taking_turns(rig: Rig, tap: Tap, *, plain: bool, **keys: Any) -> Iterator[Turns]:
    with rig.daemon(plain=plain, tap=tap, **Turns.KEYS | keys) as daemon, ExitStack() as cleanup:
        yield Turns(rig, daemon, tap, cleanup)
