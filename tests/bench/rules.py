"""What the alarm rules cost with many overrides and silences, and how soon they tell an outage."""

import json
import socket
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from bench import meter, outage, score
from bench.rig import PATIENCE, Daemon, Rig
from lab import paths
from lab.daemon import Config
from lab.fleet import OBJECTS, Fleet
from lab.process import run

SILENCE = "/redfish/v1/Managers/ibmond/Actions/Oem/Ibmond.Silence"
HUNG_HOSTS = 199


def _rack(number: int) -> str:
    return f"cn[{8 * number + 1:02}-{8 * number + 8:02}], oss{number}*"


@contextmanager
def _pair(rig: Rig, config: Config) -> Iterator[tuple[Daemon, Daemon]]:
    """A plain daemon and one with this configuration. They run together, under the same noise."""
    interval = f"{max(300, rig.ports // 12)}ms"
    rig.fabric.remember_routes(True)
    try:
        with (outage.daemon(rig, interval=interval) as plain,
              outage.daemon(rig, config, interval=interval) as configured):
            yield plain, configured
    finally:
        rig.fabric.remember_routes(False)


def _compare(rig: Rig, pair: tuple[Daemon, Daemon], what: str) -> float:
    count = 15 if rig.ports < 1000 else 9 if rig.ports < 10_000 else 2
    with ThreadPoolExecutor() as pool:
        without, loaded = pool.map(lambda daemon: outage.cpu_of_sweeps(daemon, count), pair)
    score.figure(f"{what}: without", [1000 * each for each in without], "ms CPU")
    score.figure(f"{what}: with", [1000 * each for each in loaded], "ms CPU")
    score.at_most(f"{what}: with / without", [median(loaded) / median(without)], 1.2)
    return median(loaded)


def _raise_an_alarm_on_every_link(rig: Rig, pair: tuple[Daemon, Daemon]) -> None:
    outage.add_errors_to_every_link(rig)
    for daemon in pair:
        daemon.wait_log("event=link_errors ", count=len(rig.fabric.topology.links))


def overrides(rig: Rig) -> float:
    """A sweep with 256 [alarm] sections, with no alarm standing and with one for each link"""
    with _pair(rig, {f"alarm:rack{n}": {"devices": _rack(n), "severity": "critical"}
                     for n in range(256)}) as pair:
        _compare(rig, pair, "overrides, calm")
        _raise_an_alarm_on_every_link(rig, pair)
        return _compare(rig, pair, "overrides, alarms")


def _silence(path: Path, devices: str) -> None:
    connection = HTTPConnection("localhost")
    with socket.socket(socket.AF_UNIX) as connection.sock:
        connection.sock.connect(str(path))
        connection.request("POST", SILENCE, json.dumps({"Devices": devices, "Duration": "PT2H"}))
        assert connection.getresponse().status == 200


def silences(rig: Rig) -> float:
    """A sweep with 1,000 silences, while an alarm stands on each link"""
    path = rig.new_path("socket")
    with _pair(rig, {"redfish": {"socket": path}}) as pair:
        _raise_an_alarm_on_every_link(rig, pair)
        for n in range(1000):
            _silence(path, _rack(n))
        return _compare(rig, pair, "silences, alarms")


def _time_to_alarm(rig: Rig, kind: str, devices: int, fault: Callable[[], None],
                   allowance: float) -> float:
    """Causes the fault just after a sweep, the worst moment. Returns the CPU seconds from then."""
    interval = max(4, rig.ports // 8192)
    with outage.daemon(rig, interval=f"{interval}s") as daemon:
        outage.next_sweep(daemon)
        cpu = meter.cpu_seconds(daemon.process)
        with rig.fabric.frozen(daemon.process):
            fault()
        began = time.monotonic()
        daemon.wait_log(f"event={kind} ")
        seconds = time.monotonic() - began
        cpu = meter.cpu_seconds(daemon.process) - cpu
        fleet = Fleet(daemon)
        score.figure(f"devices in the event, of {devices:,}",
                     [float(fleet.wait_event(kind)["value"])], "")
        daemon.process.until(
            lambda: any(str(text).startswith(f"{devices} ") for text in
                        daemon.snmp.walk(f"{OBJECTS}.9.1.12").values()),
            "the alarm to list every device", PATIENCE)
        score.figure("until it lists them all", [time.monotonic() - began], "s")
        events = len(fleet.events())
    score.at_most(f"seconds to {kind}, every {interval} s", [seconds], 3 * interval + allowance)
    score.at_most(f"events with {kind}", [events], 1)
    return cpu


def lost_counters(rig: Rig) -> float:
    """Every counter agent stops answering, as after a change of PM_Key"""
    try:
        return _time_to_alarm(rig, "many_counters_unavailable", len(rig.fabric.topology.nodes),
                              lambda: rig.fabric.set_pm_key(None, 0x1234), 0)
    finally:
        rig.fabric.set_pm_key(None, 0)


def hung_hosts(rig: Rig) -> float:
    """199 hosts hang with their links up"""
    def hang() -> None:
        for host in rig.fabric.topology.hosts[-HUNG_HOSTS:]:
            rig.fabric.silence(host)

    try:
        # The timeouts are those of one request with its retries, in each of three sweeps.
        return _time_to_alarm(rig, "hosts_unreachable", HUNG_HOSTS, hang, 3 * 0.8)
    finally:
        rig.fabric.heal()


def check_config(rig: Rig) -> float:
    """--check-config, on a file with a chassis and a model for every eight ports, up to 1,024"""
    count = min(1024, rig.ports // 8)
    path = rig.new_path("conf")
    path.write_text("".join(
        [f"[chassis:c{n}]\nguid = {n + 1:#018x}\nmodel = m{n:04}-a\n"
         f"[model:m{n}]\nmatch = m{n:04}-*\nfans = 4\n" for n in range(count)] +
        [f"[alarm:rack{n}]\nkinds = link_down\ndevices = {_rack(n)}\nseverity = critical\n"
         for n in range(count // 4)]))
    seconds = []
    for _ in range(5):
        before = meter.cpu_seconds_of_children()
        run([paths.BUILD / "ibmond", "--check-config", "-c", path])
        seconds.append(meter.cpu_seconds_of_children() - before)
    score.figure(f"{path.stat().st_size:,} bytes", [1000 * each for each in seconds], "ms CPU")
    return median(seconds)
