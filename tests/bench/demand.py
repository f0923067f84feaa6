"""What ibmond's clients cost in an outage, and what greedy clients can take."""

import base64
import gzip
import http.client
import ssl
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench import meter, score
from bench.relay import Relay
from bench.rig import PATIENCE, Daemon, Rig
from lab import paths
from lab.daemon import PASSWORD
from lab.process import run
from lab.wait import until

FABRIC = "/redfish/v1/Fabrics/IB"
DEEP = f"{FABRIC}/Switches?$expand=.($levels=4)"
MOST_ALARMS = 4096
MODES = "all links errors power fans temperature cables hardware daemon alive".split()
GREEDY = 40
# Commands that read every device or port. They would make the row last minutes on a large fabric.
SMALL_ONLY = ["ports", "sensors", "topology", "nagios-config --agent nms"]


@contextmanager
def _idle_daemon(rig: Rig) -> Iterator[Daemon]:
    """It has swept once, and then does nothing but answer."""
    with rig.daemon(plain=False, config={"redfish": {"socket": rig.new_path("api")}},
                    interval="1h", detail_interval="24h", registers=False) as daemon:
        def is_idle() -> bool:
            before = meter.cpu_seconds(daemon.process)
            time.sleep(0.3)
            return meter.cpu_seconds(daemon.process) - before < 0.003

        until(is_idle, "the work after the first sweep to end", PATIENCE)
        yield daemon


def _socket(daemon: Daemon) -> Path:
    return Path(str(daemon.sections["redfish"]["socket"]))


def _connect(daemon: Daemon) -> http.client.HTTPSConnection:
    return http.client.HTTPSConnection(
        "127.0.0.1", daemon.redfish.port, timeout=PATIENCE,
        context=ssl.create_default_context(cafile=daemon.redfish.certificate))


def _ask(connection: http.client.HTTPSConnection, uri: str, user: str = "viewer",
         encoding: str = "identity") -> http.client.HTTPResponse:
    login = base64.b64encode(f"{user}:{PASSWORD}".encode()).decode()
    connection.request("GET", uri, headers={"Authorization": f"Basic {login}",
                                            "Accept-Encoding": encoding})
    return connection.getresponse()


def _body(connection: http.client.HTTPSConnection, uri: str, user: str = "viewer",
          encoding: str = "identity") -> bytes:
    response = _ask(connection, uri, user, encoding)
    assert response.status == 200, (uri, response.status, response.read())
    return response.read()


def _requests(rig: Rig) -> dict[str, str]:
    host = rig.fabric.topology.hosts[1]
    link = rig.fabric.topology.link_at(host, 1)
    assert link
    leaf = link.a if link.a.is_switch else link.b
    switch = f"{FABRIC}/Switches/{leaf.context}"
    return {
        "Chassis, expanded": "/redfish/v1/Chassis?$expand=.",
        "Switches, expanded": f"{FABRIC}/Switches?$expand=.",
        "Endpoints, expanded": f"{FABRIC}/Endpoints?$expand=.",
        "a switch's ports, expanded": f"{switch}/Ports?$expand=.($levels=2)",
        "a port": f"{switch}/Ports/1",
        "a chassis": f"/redfish/v1/Chassis/{leaf.context}",
        "the fabric": FABRIC,
        "the manager": "/redfish/v1/Managers/ibmond",
        "/metrics": "/metrics",
        "page: summary": "/status/summary",
        "page: devices": "/status/devices",
        "page: a device": f"/status/device?id={leaf.context}",
        "page: a port": f"/status/port?guid={leaf.context}&port=1",
    }


def _commands(rig: Rig, relay: Relay) -> dict[str, list[str]]:
    switch, host = rig.fabric.topology.switches[-1].name, rig.fabric.topology.hosts[1].name
    words = ["status", "alarms", "events", "findings", f"check {host}", f"show {switch}"]
    if rig.ports <= 8192:
        words += ["switches", f"ports {switch}"]
    if rig.ports <= 800:
        words += SMALL_ONLY
    check = [str(paths.BUILD / "check_ibmond"), "-H", "127.0.0.1", "-p", str(relay.port),
             "-C", "public", "-t", "120"]
    ctl = [str(paths.BUILD / "ibmonctl"), "--socket", str(relay.path), "--timeout", "120"]
    return {
        **{f"ibmonctl {each}": [*ctl, *each.split()] for each in words},
        **{f"check_ibmond {mode}": [*check, "--mode", mode] for mode in MODES},
        "check_ibmond of a switch": [*check, "--device", switch]}


class Cost(NamedTuple):
    seconds: float  # the CPU time of ibmond and of a client program
    size: float  # the bytes that ibmond sent


def _cost(daemon: Daemon, work: Callable[[], int]) -> Cost:
    def used() -> float:
        return meter.cpu_seconds(daemon.process) + meter.cpu_seconds_of_children()

    before, runs, size = used(), 0, 0
    while used() - before < 0.02:
        size += work()
        runs += 1
    return Cost((used() - before) / runs, size / runs)


def _meters(rig: Rig, alarms: int, cleanup: ExitStack) -> dict[str, Callable[[], Cost]]:
    """Starts a daemon, and returns what measures each request and command on it."""
    daemon = cleanup.enter_context(_idle_daemon(rig))
    relay = Relay(rig.new_path("relay"), _socket(daemon), daemon.snmp.port, cleanup)
    connection = cleanup.enter_context(closing(_connect(daemon)))
    viewer = daemon.redfish.login("viewer", PASSWORD)
    assert viewer.get(FABRIC)["Oem"]["Ibmond"]["AlarmCount"] == alarms

    def fetch(uri: str) -> int:
        return len(_body(connection, uri))

    def execute(command: list[str]) -> int:
        before = relay.bytes_returned
        result = run(command, check=False, timeout=PATIENCE)
        # A check gives its verdict as its exit status, but says nothing on stderr.
        assert not result.stderr and "within 120 s" not in result.stdout, result
        return relay.bytes_returned - before

    works = {name: partial(fetch, uri) for name, uri in _requests(rig).items()}
    works |= {name: partial(execute, command) for name, command in _commands(rig, relay).items()}
    return {name: partial(_cost, daemon, work) for name, work in works.items()}


def with_alarms(rig: Rig) -> float:
    """CPU time for each byte of reply, with an alarm for each link (4,096 at most) / with none"""
    links = rig.fabric.topology.links
    degraded = links[::max(1, len(links) // MOST_ALARMS)]
    total = 0.0
    with ExitStack() as cleanup:
        calm = _meters(rig, 0, cleanup)
        for link in degraded:
            cleanup.callback(rig.fabric.set_rate, link.a, link.a_port, str(link.rate))
            rig.fabric.set_rate(link.a, link.a_port, "1xEDR")
        alarmed = _meters(rig, len(degraded), cleanup)
        for name in calm:
            pairs = [(calm[name](), alarmed[name]())]
            while len(pairs) < 3 and pairs[0][1].seconds < 0.1:
                pairs.append((calm[name](), alarmed[name]()))
            before, after = (median(cost.seconds for cost in costs) for costs in zip(*pairs))
            score.at_most(f"{name} ({before * 1000:,.1f} to {after * 1000:,.1f} ms)",
                          [b.seconds / b.size / (a.seconds / a.size) for a, b in pairs], 2)
            total += after * (name.removeprefix("ibmonctl ") not in SMALL_ONLY)
    return total


def _seconds_for_checks(rig: Rig, daemon: Daemon) -> list[float]:
    """A host's health check: on the Unix socket, and over HTTPS with the greedy account."""
    password = rig.new_path("password")
    password.touch(0o600)
    password.write_text(PASSWORD)
    seconds = []
    for way in (["--socket", str(_socket(daemon))],
                ["--url", daemon.redfish.url, "--cacert", str(daemon.redfish.certificate),
                 "--user", "viewer", "--password-file", str(password)]):
        start = time.monotonic()
        run([paths.BUILD / "ibmonctl", *way, "check", rig.fabric.topology.hosts[1].name])
        seconds.append(time.monotonic() - start)
    return seconds


def _crowd(rig: Rig, daemon: Daemon, reads: bool) -> None:
    def be_greedy(connection: http.client.HTTPSConnection) -> tuple[int, str | None]:
        response = _ask(connection, DEEP)
        if reads:
            response.read()
        return response.status, response.headers["Retry-After"]

    with ExitStack() as cleanup, ThreadPoolExecutor(GREEDY) as threads:
        asked = [threads.submit(be_greedy, cleanup.enter_context(closing(_connect(daemon))))
                 for _ in range(GREEDY)]
        other = cleanup.enter_context(closing(_connect(daemon)))
        checks = _seconds_for_checks(rig, daemon)
        start = time.monotonic()
        _body(other, f"{FABRIC}/Switches?$expand=.", "admin")
        wait = time.monotonic() - start
        while not all(each.done() for each in asked):
            checks += _seconds_for_checks(rig, daemon)
        checks += _seconds_for_checks(rig, daemon)
        answers = Counter(each.result() for each in asked)
    who = "readers" if reads else "non-readers"
    assert answers[200, None] and answers.keys() <= {(200, None), (503, "1")}, answers
    score.figure(f"{who}: refused with 503", [answers[503, "1"]], f"of {GREEDY}")
    score.figure(f"{who}: another account's page of switches", [wait], "s")
    score.at_most(f"{who}: seconds for the slowest health check", [max(checks)], 2)


def greedy(rig: Rig) -> float:
    """40 deep expansions at once by one account, whose clients read the replies or do not"""
    with _idle_daemon(rig) as daemon:
        process = daemon.process
        _seconds_for_checks(rig, daemon)
        idle, before = meter.mebibytes(process, "VmRSS"), meter.cpu_seconds(process)
        Path(f"/proc/{daemon.pid}/clear_refs").write_text("5")  # resets VmHWM
        _crowd(rig, daemon, reads=True)
        _crowd(rig, daemon, reads=False)
        seconds = meter.cpu_seconds(process) - before
        # The largest reply that ibmond begins: it is given up at the limit for one reply.
        daemon.redfish.request("GET", f"{FABRIC}?$expand=*($levels=6)")
        score.at_most("MiB above idle, at the peak", [meter.mebibytes(process, "VmHWM") - idle], 64)
        score.at_most("MiB above idle, afterwards", [meter.mebibytes(process, "VmRSS") - idle], 8)
    return seconds


def compressed(rig: Rig) -> float:
    """/metrics for a client that accepts gzip"""
    with _idle_daemon(rig) as daemon, closing(_connect(daemon)) as connection:
        process = daemon.process
        plain = _body(connection, "/metrics")
        idle, before = meter.mebibytes(process, "VmRSS"), meter.cpu_seconds(process)
        Path(f"/proc/{daemon.pid}/clear_refs").write_text("5")  # resets VmHWM
        packed = _body(connection, "/metrics", encoding="gzip")
        seconds = meter.cpu_seconds(process) - before
        score.at_most("MiB above idle, at the peak", [meter.mebibytes(process, "VmHWM") - idle], 2)
    assert gzip.decompress(packed).count(b"\n") == plain.count(b"\n")
    score.figure("plain", [len(plain) / 2**20], "MiB")
    score.figure("CPU time, compressed", [seconds], "s")
    score.at_most("compressed size / plain", [len(packed) / len(plain)], 0.2)
    return seconds
