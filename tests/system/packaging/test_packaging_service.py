"""The daemon as a service: what it tells systemd, and what it asks of the kernel."""

import json
import os
import re
import secrets
import signal
import socket
import time
from pathlib import Path

import pytest

from lab import paths
from lab.clients import SnmpUser
from lab.events import Receiver, make_certificate
from lab.management import Director
from lab.process import Process, run
from lab.sysfs import add_adapter, write
from lab.traps import Snmptrapd
from lab.wait import TIMEOUT, until
from support.packaging import read_sample, systemd_analyze, unit_setting

IF_HC_OUT_OCTETS = "1.3.6.1.2.1.31.1.1.1.10"
FED = {"WATCHDOG": "1"}


class Manager:
    """systemd's end of sd_notify(3)."""

    def __init__(self, name):
        self.name = name
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(re.sub("^@", "\0", name))

    def next(self, timeout=TIMEOUT):
        self.socket.settimeout(timeout)
        return dict(line.split("=", 1) for line in self.socket.recv(4096).decode().split("\n"))

    def pending(self):
        try:
            return [self.next(0), *self.pending()]
        except BlockingIOError:
            return []


@pytest.fixture
def supervise(cleanup, make_ibmond):
    def start(fabric=None, config=None, *, abstract=False, launcher=(), **variables):
        ibmond = make_ibmond(fabric, config)
        manager = Manager(f"@ibmond-test-{secrets.token_hex(8)}" if abstract
                          else str(ibmond.scratch / "notify"))
        cleanup.callback(manager.socket.close)
        ibmond.variables.update(NOTIFY_SOCKET=manager.name, **variables)
        ibmond.launcher = list(launcher)
        ibmond.start()
        assert manager.next() == {"READY": "1", "STATUS": "Running"}
        return ibmond, manager

    return start


def traffic_is_seen(adapter, words, served_octets):
    write(adapter, {"ports/1/counters/port_xmit_data": words})
    until(lambda: served_octets() == 4 * words, "the traffic to be served")


def trace(ibmond, *options):
    """Makes start() run the daemon under strace. Returns a function that gives the trace."""
    output = ibmond.scratch / "trace"
    ibmond.variables["ASAN_OPTIONS"] = "detect_leaks=0"  # LeakSanitizer uses ptrace itself
    ibmond.launcher = ["env", "-u", "LD_PRELOAD", "strace", "--daemonize", "--follow-forks", "-qq",
                       "-E", f"LD_PRELOAD={ibmond.env()['LD_PRELOAD']}", "-o", output, *options]
    return lambda: output.read_text(errors="replace").splitlines()


@pytest.mark.parametrize("abstract", [False, True])
def test_ready_reloading_and_stopping(supervise, abstract):
    ibmond, manager = supervise(abstract=abstract)
    before = time.monotonic_ns() // 1000
    ibmond.reload()
    reloading = manager.next()
    assert reloading["RELOADING"] == "1"
    assert before <= int(reloading["MONOTONIC_USEC"]) <= time.monotonic_ns() // 1000
    assert manager.next() == {"READY": "1", "STATUS": "Reloaded"}

    ibmond.reload({"host": {"interval": "often"}})
    assert manager.next()["RELOADING"] == "1"
    refused = manager.next()
    assert refused["READY"] == "1"
    assert re.match("Keeping the old configuration: .*interval.*often", refused["STATUS"])

    ibmond.stop()
    assert manager.pending() == [{"STOPPING": "1"}]


def test_a_failed_start_is_never_ready(make_ibmond, cleanup):
    taken = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    ibmond = make_ibmond(None, {"redfish": {"listen": f"127.0.0.1:{taken.getsockname()[1]}"}})
    manager = Manager(str(ibmond.scratch / "notify"))
    cleanup.callback(manager.socket.close)
    ibmond.variables["NOTIFY_SOCKET"] = manager.name
    assert ibmond.run().returncode == 1
    assert manager.pending() == [{"STOPPING": "1"}]


def test_watchdog_is_fed_only_by_a_living_main_loop(supervise, cleanup, tmp_path):
    adapter = add_adapter(tmp_path / "sys")
    ibmond, manager = supervise(None, {"host": {"sysfs_root": tmp_path / "sys"}},
                                WATCHDOG_USEC="150000")
    assert [manager.next() for _ in range(3)] == [FED] * 3

    # Without --follow-forks, strace stops only the main thread, in a call that holds no lock.
    holder = Process(["strace", "--attach", ibmond.pid, "--trace=/sigtimedwait",
                      "--inject=/sigtimedwait:delay_enter=250s"], tmp_path / "holder.log")
    cleanup.callback(holder.stop, signal.SIGKILL)
    holder.until(lambda: (manager.pending(), "sigtimedwait" in holder.output())[1], "the hang")
    manager.pending()
    for words in (1000, 2000, 3000):
        traffic_is_seen(adapter, words, lambda: octets_by_snmp(ibmond))
    assert manager.pending() == []

    holder.stop(signal.SIGKILL)
    assert manager.next() == FED


def octets_by_snmp(ibmond):
    return sum(ibmond.snmp.walk(IF_HC_OUT_OCTETS, "host").values())


def test_another_process_s_watchdog_is_not_fed(supervise):
    ibmond, manager = supervise(WATCHDOG_USEC="150000", WATCHDOG_PID=str(os.getpid()))
    ibmond.reload()
    assert "RELOADING" in manager.next()


@pytest.mark.parametrize("name", ["/nonexistent/notify", "notify", "/" + "x" * 200])
def test_an_absent_manager_is_reported_once(make_ibmond, name):
    ibmond = make_ibmond()
    ibmond.variables.update(NOTIFY_SOCKET=name, WATCHDOG_USEC="150000")
    ibmond.start()
    ibmond.reload()
    ibmond.wait_log("reloaded")
    ibmond.stop()
    assert ibmond.log().count("cannot reach the service manager") == 1


def system_calls(*names):
    """Expands systemd's groups."""
    groups = {name: re.findall(r"^ +([@\w-]+)$", members, re.MULTILINE)
              for name, members in re.findall(r"^(@\S+)\n((?: .*\n)+)",
                                              systemd_analyze("syscall-filter").stdout,
                                              re.MULTILINE)}
    calls, names = set(), list(names)
    while names:
        name = names.pop()
        names += groups[name] if name.startswith("@") else []
        calls.add(name)
    return calls


def test_sandbox_allows_all_that_the_daemon_does(fabric, make_ibmond, rsyslog, new_dir, cleanup):
    director = cleanup.enter_context(Director(new_dir("director"), user=SnmpUser()))
    traps = cleanup.enter_context(Snmptrapd(new_dir("traps")))
    certificate = make_certificate(fabric.scratch / "receiver.pem")
    receiver = Receiver(certificate=certificate)
    cleanup.callback(receiver.stop)
    fabric.hardware("leaf1")
    ibmond = make_ibmond(fabric, {
        **director.section(fabric["spine1"].guid), **traps.section(), **SnmpUser().section(),
        "redfish": {"socket": "local", "event_ca_file": certificate}}, syslog=rsyslog)
    add_adapter(ibmond.scratch / "sys")
    manager = Manager(str(ibmond.scratch / "notify"))
    cleanup.callback(manager.socket.close)
    ibmond.variables["NOTIFY_SOCKET"] = manager.name
    lines = trace(ibmond)
    ibmond.start()
    assert ibmond.redfish.request(
        "POST", "/redfish/v1/EventService/Subscriptions",
        headers={"Content-Type": "application/json"},
        body=json.dumps({"Protocol": "Redfish", "Destination": receiver.url})).status == 201
    fabric.unlink("leaf1", fabric.topology.cabled_ports(fabric["leaf1"])[1])
    receiver.wait_records()
    traps.wait_event("link_down")
    assert ibmond.snmp.v3().walk(IF_HC_OUT_OCTETS, fabric["leaf1"].context)
    assert json.loads(over_socket(ibmond.scratch / "local", "/redfish/v1/Chassis"))["Members"]
    ibmond.reload()
    ibmond.wait_log("reloaded")
    ibmond.stop()
    until(lambda: any(re.match(rf"{ibmond.pid} +exit_group", line) for line in lines()), "the end")

    text = "\n".join(lines())
    used = set(re.findall(r"^\d+ +(\w+)\(", text, re.MULTILINE))
    if os.geteuid() == 0:
        used.discard("fchown")  # SQLite calls it only as root
    allowed, refused = unit_setting("SystemCallFilter")
    assert set(re.findall(r' execve\("(.*?)"', text)) == {str(paths.IBMOND), "/proc/self/exe"}
    assert used - (system_calls(*allowed.split()) - system_calls(*refused[1:].split())) == set()
    assert set(re.findall(r"socket(?:pair)?\((\w+)", text)) <= set(
        unit_setting("RestrictAddressFamilies")[0].split())
    assert not re.search(r"PROT_WRITE\|PROT_EXEC|mprotect\(.*PROT_EXEC|CLONE_NEW", text)
    written = {Path(path) for path in re.findall(r'open\w*\([^"]*"(/[^"]*)", O_(?:WR|RDWR)', text)}
    # Naming a thread writes to /proc/self, and the lab's library to the fabric's files.
    assert {path.parent for path in written - {Path("/dev/null")}
            if {fabric.scratch, Path("/proc/self")}.isdisjoint(path.parents)} == {ibmond.state_dir}


def over_socket(path, uri):
    return run(["curl", "--disable", "--silent", "--fail", "--max-time", "30",
                "--unix-socket", path, f"http://localhost{uri}"]).stdout


def test_compute_node_has_no_port_and_writes_only_to_memory(fabric, make_ibmond, rsyslog):
    sample = read_sample("compute-node.conf")
    memory = f"/run/{unit_setting('RuntimeDirectory')[0]}"
    assert sample["agent"]["state_dir"] == memory
    assert sample["redfish"]["socket"] == f"{memory}/redfish.sock"

    ibmond = make_ibmond(fabric, {"snmp": None, "redfish": None, "fabric": None}, syslog=rsyslog)
    local = ibmond.state_dir / "redfish.sock"
    ibmond.configure(sample)
    ibmond.configure({"agent": {"state_dir": ibmond.state_dir}, "redfish": {"socket": local},
                      "host": {"interval": "50ms"}})
    adapter = add_adapter(ibmond.scratch / "sys")
    lines = trace(ibmond, "--decode-fds=path", "--trace=%file,%network,/write|sync|trunc|alloc")
    ibmond.start()

    def octets():
        metrics = over_socket(local, "/metrics")
        fresh = re.search(r"^ibmond_port_transmit_bytes_total.* (\d+)$", metrics, re.MULTILINE)
        return fresh and int(fresh[1])

    def writes():
        return [line for line in lines() if re.search(
            r"O_WRONLY|O_RDWR|O_CREAT|^\d+ +(mkdir|rename|unlink|\w*sync|\w*write\w*\(\d+</)",
            line)]

    traffic_is_seen(adapter, 1 << 20, octets)
    log, settled = ibmond.log(), writes()
    for words in range(1, 11):
        traffic_is_seen(adapter, (1 << 20) + words, octets)
    assert writes() == settled
    # A counter that doubles is saved at once. Other traffic is saved each half hour.
    traffic_is_seen(adapter, 1 << 24, octets)
    assert writes() != settled
    assert [line for line in writes() if str(ibmond.state_dir) not in line] == []
    assert ibmond.log() == log
    assert set(re.findall(r"socket(?:pair)?\((\w+)", "\n".join(lines()))) == {"AF_UNIX"}
    assert fabric.mads() == []
