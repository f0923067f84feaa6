"""`make demo`: ibmond on a simulated fabric, or on ibdiagnet's output, until it is interrupted."""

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

from lab import paths
from lab.daemon import Config, Ibmond
from lab.demo.faults import CONFIG, MISSING_RAIL, PULLED, WORN, Faults
from lab.demo.site import DIRECTOR, EDGES, GPU_HOST, HUNGRY_PORT, HUNGRY_SWITCH, Site
from lab.fabric import Fabric
from lab.management import Director
from lab.opensm import UnsafeLab
from lab.process import CommandError, run

IBMOND_MIB = "1.3.6.1.4.1.8072.9999.9999.117"
DEVICE_NAMES = f"{IBMOND_MIB}.1.3.1.3"
IF_OPER_STATUS = "1.3.6.1.2.1.2.2.1.8"
IF_HC_IN_OCTETS = "1.3.6.1.2.1.31.1.1.1.6"
SENSOR_VALUE = "1.3.6.1.2.1.99.1.1.1.4"
PHYSICAL_NAME = "1.3.6.1.2.1.47.1.1.1.1.7"
SYSTEM = "1.3.6.1.2.1.1"

SWITCH, PORT = PULLED

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Commands:
    """Lines to paste, for one daemon."""

    def __init__(self, daemon: Ibmond) -> None:
        self._snmp, self._redfish = daemon.snmp, daemon.redfish

    def page(self) -> str:
        return f"""The status page is at {self._redfish.url}/
Log in as {self._redfish.user} with the password {self._redfish.password}
Your browser will warn of the certificate, which ibmond has just made for itself."""

    def walk(self, community: str, oid: str, program: str = "snmpwalk") -> str:
        return f"{program} -m '' -On -v2c -c {community} 127.0.0.1:{self._snmp.port} {oid}"

    def fetch(self, path: str) -> str:
        redfish = self._redfish
        return (f"curl -sS --noproxy 127.0.0.1 --cacert {shlex.quote(str(redfish.certificate))} "
                f"-u {redfish.user}:{redfish.password} {redfish.url}{path}")

    def curl(self, resource: str) -> str:
        return self.fetch(f"/redfish/v1/{resource}")


def ibmonctl_of(daemon: Ibmond) -> list[str]:
    return [str(paths.BUILD / "ibmonctl"), "--socket", str(daemon.sections["redfish"]["socket"])]


def instructions(site: Site, daemon: Ibmond, faults: Faults) -> str:
    snmp, guid, commands = daemon.snmp, site.topology[SWITCH].context, Commands(daemon)
    walk, fetch, curl = commands.walk, commands.fetch, commands.curl
    switch = f"{snmp.community}@{guid}"
    director, ctl = site.director.context, shlex.join(ibmonctl_of(daemon))
    keys = "\n".join(f"  {key or 'Enter':<6}{fault.words}" for key, fault in faults.by_key.items())
    return f"""
This fabric is SIMULATED: a CS7510 director, {len(EDGES)} edge switches and \
{len(site.topology.hosts)} adapters in ibsim,
with made-up traffic, sensors, cables and faults, and a made-up past.
No real adapter is touched. ibmond is the real program, and listens on 127.0.0.1 only.

{commands.page()}

Paste these into another terminal.

# What is wrong, what to replace first, and both ends of the worn cable
{ctl} status
{ctl} repairs
{ctl} link {WORN[0]} --port {WORN[1]}

# Where congestion starts, whether {GPU_HOST} is fit for jobs, and whether a job met a fault
{ctl} congestion
{ctl} check {GPU_HOST}
{ctl} explain 'cn[01-08]'

# The switch {SWITCH} as an SNMP device: what it is, which ports are up, octets received
{walk(switch, SYSTEM)}
{walk(switch, IF_OPER_STATUS)}
{walk(switch, IF_HC_IN_OCTETS)}

# The whole fabric (IBMOND-MIB)
{walk(snmp.community, IBMOND_MIB, "snmpbulkwalk")}

# Redfish: the switches, a port of {SWITCH}, and the counters of another
{curl("Fabrics/IB/Switches")}
{curl(f"Fabrics/IB/Switches/{guid}/Ports/{PORT}")}
{curl(f"Fabrics/IB/Switches/{guid}/Ports/1/Metrics")}

# The director as one device: its parts (ENTITY-MIB) and their readings (ENTITY-SENSOR-MIB)
{walk(f"{snmp.community}@{director}", PHYSICAL_NAME)}
{walk(f"{snmp.community}@{director}", SENSOR_VALUE)}

# Redfish: the director's supplies, its fans and temperatures, and all cables.
# The cable in port {HUNGRY_PORT} of {HUNGRY_SWITCH} needs more power than that port can give.
{curl(f"Chassis/{director}/Power")}
{curl(f"Chassis/{director}/Thermal")}
{curl("Cables")}

# What Prometheus would scrape about {SWITCH}
{fetch("/metrics")} | grep 'device="{SWITCH}"'

To cause or mend a fault, press Enter, or a digit and Enter. Faults 1 to 4 are on at the start.
{keys}
Ctrl-C stops everything. ibmond's log follows.
"""


def dump_instructions(dump: Path, daemon: Ibmond, ibmonctl: list[str]) -> str:
    community, commands = daemon.snmp.community, Commands(daemon)
    ctl = shlex.join(ibmonctl)
    switches = daemon.redfish.get("/redfish/v1/Fabrics/IB/Switches")["Members"]
    guid = switches[0]["@odata.id"].rpartition("/")[2] if switches else None
    of_a_switch = f"""
# The switch {guid} as an SNMP device: what it is, which ports are up, octets received
{commands.walk(f"{community}@{guid}", SYSTEM)}
{commands.walk(f"{community}@{guid}", IF_OPER_STATUS)}
{commands.walk(f"{community}@{guid}", IF_HC_IN_OCTETS)}

# Redfish: that switch, and the counters of its first port
{commands.curl(f"Fabrics/IB/Switches/{guid}")}
{commands.curl(f"Fabrics/IB/Switches/{guid}/Ports/1/Metrics")}
"""
    return f"""
{run([*ibmonctl, "findings"]).stdout}
ibmond is serving the dump in {dump}, and takes the next run that is written there.
No real adapter is touched. ibmond listens on 127.0.0.1 only.

{commands.page()}

Paste these into another terminal.

# The fabric in brief, all its findings, its switches, and the ports with most errors
{ctl} status
{ctl} findings --csv
{ctl} switches
{ctl} ports --errors --limit 20
{of_a_switch if guid else ""}
# The names of all devices (IBMOND-MIB), and the fabric in Redfish
{commands.walk(community, DEVICE_NAMES, "snmpbulkwalk")}
{commands.curl("Fabrics/IB")}

# What Prometheus would scrape about the dump
{commands.fetch("/metrics")} | grep ^ibmond_source_

Ctrl-C stops everything. ibmond's log follows.
"""


class Log:
    def __init__(self, daemon: Ibmond) -> None:
        self._daemon = daemon
        self._shown = 0

    def show(self) -> None:
        lines = self._daemon.log().split("\n")[:-1]
        for line in lines[self._shown:]:
            print(f"  | {line}", flush=True)
        self._shown = len(lines)


class Demo:
    def __init__(self, site: Site, fabric: Fabric, daemon: Ibmond, faults: Faults) -> None:
        self._site = site
        self._fabric = fabric
        self._daemon = daemon
        self._faults = faults
        self._log = Log(daemon)
        self._keyboard = [sys.stdin] if sys.stdin else []

    def run(self) -> None:
        """Returns only if ibmond exits."""
        while self._daemon.process.running():
            idle = [self._site.topology.link_at(*end)
                    for key, end in (("", PULLED), ("3", MISSING_RAIL))
                    if self._faults.by_key[key].is_on]
            self._faults.advance(0.25)
            self._site.vary(self._fabric, time.monotonic(), idle)
            self._log.show()
            for key in filter(self._faults.by_key.__contains__, self._wait_for_lines(0.25)):
                print(self._faults.toggle(key), flush=True)
        self._log.show()

    def _wait_for_lines(self, seconds: float) -> list[str]:
        if not select.select(self._keyboard, [], [], seconds)[0]:
            return []
        typed = b""
        with suppress(OSError):
            typed = os.read(sys.stdin.fileno(), 1024)
        if not typed:
            self._keyboard = []
        return typed.decode(errors="replace").replace(" ", "").split("\n")[:-1]


def _leave(*_: object) -> None:
    # A second Ctrl-C must not cut the clean-up short.
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    sys.exit(0)


def simulate(scratch: Path, stack: ExitStack) -> None:
    site = Site()
    fabric = stack.enter_context(Fabric(site.topology, scratch / "fabric", record=False))
    site.fit_out(fabric)
    director = stack.enter_context(Director(scratch / "director", DIRECTOR))
    faults = Faults(site, fabric, director)
    config: Config = {
        "fabric": {"interval": "1s", "detail_interval": "1m", "health_interval": "5s",
                   "cable_interval": "10s", "timeout": "1s"},
        "redfish": {"socket": scratch / "socket"}, **CONFIG}
    daemon = Ibmond(scratch / "ibmond", fabric, config, password=secrets.token_hex(8))
    stack.callback(daemon.stop)
    faults.make_past(daemon)
    daemon.configure(director.section(site.director.guid, interval="5s", power_mode="N+N",
                                      supplies_needed=3))
    daemon.start()
    daemon.wait_sweep()
    for key in "234":
        faults.toggle(key)
    print(instructions(site, daemon, faults), flush=True)
    Demo(site, fabric, daemon, faults).run()


def serve_dump(dump: Path, scratch: Path, stack: ExitStack) -> None:
    socket = scratch / "socket"
    config: Config = {"host": {"enabled": False}, "redfish": {"socket": socket},
                      "fabric": {"enabled": True, "ibdiagnet": f'"{dump}"', "interval": "2s"}}
    daemon = Ibmond(scratch / "ibmond", None, config, password=secrets.token_hex(8))
    stack.callback(daemon.stop)
    daemon.start()
    collector = daemon.redfish.get("/redfish/v1/Fabrics/IB")["Oem"]["Ibmond"]["Collector"]
    if collector["Problem"]:
        sys.exit(f"demo: {collector['Problem']}")
    print(dump_instructions(dump, daemon, ibmonctl_of(daemon)), flush=True)
    log = Log(daemon)
    while daemon.process.running():
        log.show()
        time.sleep(0.25)
    log.show()


def main() -> int:
    for number in STOP_SIGNALS:
        signal.signal(number, _leave)
    # In the background, reading the terminal then fails instead of suspending the demo.
    signal.signal(signal.SIGTTIN, signal.SIG_IGN)

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ibmond-demo-")))
        if len(sys.argv) > 1:
            serve_dump(Path(sys.argv[1]).expanduser().absolute(), scratch, stack)
        else:
            simulate(scratch, stack)
    print("demo: ibmond has exited", file=sys.stderr)
    return 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (AssertionError, CommandError, OSError, UnsafeLab) as error:
        sys.exit(f"demo: {error}")
