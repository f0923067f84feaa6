"""`make demo`: ibmond on a simulated fabric, until it is interrupted."""

import math
import os
import secrets
import select
import shlex
import signal
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from lab.daemon import Ibmond
from lab.fabric import Fabric
from lab.opensm import UnsafeLab
from lab.process import CommandError
from lab.topology import Topology

IBMOND_MIB = "1.3.6.1.4.1.8072.9999.9999.117"
IF_OPER_STATUS = "1.3.6.1.2.1.2.2.1.8"
IF_HC_IN_OCTETS = "1.3.6.1.2.1.31.1.1.1.6"
SYSTEM = "1.3.6.1.2.1.1"

# Each leaf: the rate of its hosts, and of its uplinks.
LEAVES = {"leaf1": ("4xNDR", "4xNDR"), "leaf2": ("2xHDR", "4xHDR"),
          "leaf3": ("4xEDR", "4xEDR"), "leaf4": ("4xQDR", "4xFDR")}
HOSTS_PER_LEAF = 4
PORTS = 8
# The cable that the user pulls.
SWITCH, PORT = "leaf1", 2

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def mixed_fat_tree() -> Topology:
    topology = Topology()
    spines = [topology.switch(name, PORTS) for name in ("spine1", "spine2")]
    for index, (name, (host_rate, uplink_rate)) in enumerate(LEAVES.items()):
        leaf = topology.switch(name, PORTS)
        for port, spine in enumerate(spines, PORTS - len(spines) + 1):
            topology.link(leaf, port, spine, index + 1, uplink_rate)
        for port in range(1, HOSTS_PER_LEAF + 1):
            host = topology.host(f"cn{index * HOSTS_PER_LEAF + port:02} mlx5_0")
            topology.link(leaf, port, host, 1, host_rate)
    return topology


def instructions(fabric: Fabric, daemon: Ibmond) -> str:
    snmp, redfish, guid = daemon.snmp, daemon.redfish, fabric[SWITCH].context

    def walk(community: str, oid: str) -> str:
        return f"snmpwalk -m '' -On -v2c -c {community} 127.0.0.1:{snmp.port} {oid}"

    def curl(path: str) -> str:
        return (f"curl -sS --noproxy 127.0.0.1 --cacert {shlex.quote(str(redfish.certificate))} "
                f"-u {redfish.user}:{redfish.password} {redfish.url}/redfish/v1/Fabrics/IB/{path}")

    topology, switch = fabric.topology, f"{snmp.community}@{guid}"
    return f"""
This fabric is SIMULATED: {len(topology.switches)} switches and {len(topology.hosts)} hosts \
in ibsim, with made-up traffic.
No real adapter is touched. ibmond is the real program, and listens on 127.0.0.1 only.

Paste these into another terminal.

# The switch {SWITCH} as an SNMP device: what it is, which ports are up, octets received
{walk(switch, SYSTEM)}
{walk(switch, IF_OPER_STATUS)}
{walk(switch, IF_HC_IN_OCTETS)}

# The whole fabric (IBMOND-MIB)
{walk(snmp.community, IBMOND_MIB)}

# Redfish: the switches, a port of {SWITCH}, and the counters of another
{curl("Switches")}
{curl(f"Switches/{guid}/Ports/{PORT}")}
{curl(f"Switches/{guid}/Ports/1/Metrics")}

Press Enter to pull the cable from port {PORT} of {SWITCH}, and again to plug it back in.
Ctrl-C stops everything. ibmond's log follows.
"""


class Demo:
    def __init__(self, fabric: Fabric, daemon: Ibmond) -> None:
        self._fabric = fabric
        self._daemon = daemon
        self._pulled = False
        self._log_shown = 0
        self._keyboard = [sys.stdin] if sys.stdin else []

    def run(self) -> None:
        """Returns only if ibmond exits."""
        while self._daemon.process.running():
            self._vary_traffic()
            self._show_log()
            for _ in range(self._wait_for_enter(0.25)):
                self._toggle_cable()
        self._show_log()

    def _vary_traffic(self) -> None:
        topology = self._fabric.topology
        idle = topology.link_at(SWITCH, PORT) if self._pulled else None
        for index, link in enumerate(topology.links):
            for phase, end in enumerate(((link.a, link.a_port), (link.b, link.b_port)), 2 * index):
                load = 0 if link is idle else 0.4 + 0.3 * math.sin(time.monotonic() / 10 + phase)
                self._fabric.set_traffic(*end, load * link.rate.bytes_per_second)

    def _show_log(self) -> None:
        lines = self._daemon.log().split("\n")[:-1]
        for line in lines[self._log_shown:]:
            print(f"  | {line}", flush=True)
        self._log_shown = len(lines)

    def _wait_for_enter(self, seconds: float) -> int:
        """Returns how often it was pressed."""
        if not select.select(self._keyboard, [], [], seconds)[0]:
            return 0
        typed = b""
        with suppress(OSError):
            typed = os.read(sys.stdin.fileno(), 1024)
        if not typed:
            self._keyboard = []
        return typed.count(b"\n")

    def _toggle_cable(self) -> None:
        self._pulled = not self._pulled
        if self._pulled:
            self._fabric.unlink(SWITCH, PORT)
        else:
            self._fabric.relink(SWITCH, PORT)
        state = "pulled" if self._pulled else "plugged in"
        print(f"The cable at port {PORT} of {SWITCH} is {state}.", flush=True)


def _leave(*_: object) -> None:
    # A second Ctrl-C must not cut the clean-up short.
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    sys.exit(0)


def main() -> int:
    for number in STOP_SIGNALS:
        signal.signal(number, _leave)
    # In the background, reading the terminal then fails instead of suspending the demo.
    signal.signal(signal.SIGTTIN, signal.SIG_IGN)

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ibmond-demo-")))
        fabric = stack.enter_context(Fabric(mixed_fat_tree(), scratch / "fabric", record=False))
        fabric.set_agent(None, "64-bit-errors")
        daemon = Ibmond(scratch / "ibmond", fabric, {"fabric": {"interval": "1s"}},
                        password=secrets.token_hex(8))
        stack.callback(daemon.stop)
        daemon.start()
        daemon.wait_sweep()
        print(instructions(fabric, daemon), flush=True)
        Demo(fabric, daemon).run()
    print("demo: ibmond has exited", file=sys.stderr)
    return 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (AssertionError, CommandError, OSError, UnsafeLab) as error:
        sys.exit(f"demo: {error}")
