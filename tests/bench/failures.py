"""What a sweep costs when switches fail, hosts reboot, or the configuration is reloaded."""

from collections.abc import Callable
from contextlib import ExitStack
from statistics import median

from bench import meter, outage, score
from bench.rig import PATIENCE, Daemon, Rig
from bench.tap import Sent
from lab.fleet import OBJECTS, Fleet
from lab.recording import PERF
from lab.topology import Node

INTERVAL = 10
SWEEP_MILLISECONDS = f"{OBJECTS}.2.1.9.2.73.66"  # of the subnet IB
UNREACHABLE = f"{OBJECTS}.2.1.12.2.73.66"
CLASS_PORT_INFO = 0x01
FACTORY_DESCRIPTION = "MT4123 ConnectX6 Mellanox Technologies"

# PortInfo's PortState is the low half of this byte.
PORT_STATE = 32
DOWN, INIT = 1, 2
LID_BYTES = (16, 17)


def _peer(rig: Rig, host: Node) -> tuple[Node, int]:
    link = rig.fabric.topology.link_at(host, 1)
    assert link
    return (link.b, link.b_port) if link.a == host else (link.a, link.a_port)


def _lose_half_the_switches(rig: Rig, lose: Callable[[Node], None]) -> float:
    switches = rig.fabric.topology.switches
    own_leaf, _ = _peer(rig, rig.fabric.local)
    lost = switches[1 - switches.index(own_leaf) % 2::2]
    with rig.daemon(plain=False, interval=f"{INTERVAL}s", registers=False,
                    detail_interval="24h") as daemon:
        fleet = Fleet(daemon)
        with rig.fabric.frozen(daemon.process):
            for switch in lost:
                lose(switch)
        before = meter.cpu_seconds(daemon.process)
        # The count is not served while a long sweep leaves the subnet stale.
        daemon.process.until(lambda: int(daemon.snmp.get(UNREACHABLE) or 0) >= len(lost),
                             "the switches to be unreachable", PATIENCE)
        milliseconds = daemon.snmp.get(SWEEP_MILLISECONDS)
        cpu = meter.cpu_seconds(daemon.process) - before
        score.figure("timeouts", [fleet.source("timeouts")], "")
    assert isinstance(milliseconds, int)
    score.figure("CPU time", [cpu], "s")
    score.at_most(f"the sweep that finds {len(lost)} switches lost, s", [milliseconds / 1000],
                  INTERVAL)
    return cpu


def switches_hang(rig: Rig) -> float:
    """Half the switches hang with their links up, with the default interval and timeouts"""
    try:
        return _lose_half_the_switches(rig, rig.fabric.silence)
    finally:
        rig.fabric.heal()


def switches_off(rig: Rig) -> float:
    """Half the switches lose power, and no subnet manager mends the routes"""
    rig.is_spent = True
    rig.fabric.stop_sm()
    return _lose_half_the_switches(rig, rig.fabric.power_off)


def _go_down(rig: Rig, host: Node) -> None:
    rig.fabric.patch_port_info(*_peer(rig, host), PORT_STATE, DOWN, 0x0F)
    rig.fabric.reset_counters(host)


def _start(rig: Rig, host: Node) -> None:
    rig.fabric.set_description(host, FACTORY_DESCRIPTION.encode())
    rig.fabric.report_lid(host, 1, 0)
    for end in ((host, 1), _peer(rig, host)):
        rig.fabric.patch_port_info(*end, PORT_STATE, INIT, 0x0F)


def _come_up(rig: Rig, host: Node) -> None:
    state = rig.fabric.state
    with state.locked():
        state.node(host).description.mask[:] = bytes(64)
        for byte in LID_BYTES:
            state.port(host, 1).port_info.mask[byte] = 0
        for end in ((host, 1), _peer(rig, host)):
            state.port(*end).port_info.mask[PORT_STATE] &= 0xF0


def _cpu_of_next_sweep(daemon: Daemon) -> float:
    first, before = daemon.sweeps(), meter.cpu_seconds(daemon.process)
    outage.next_sweep(daemon)
    return (meter.cpu_seconds(daemon.process) - before) / (daemon.sweeps() - first)


def reboots(rig: Rig) -> float:
    """In each sweep 1% of the hosts go down, 1% are in Init without LID or name, and 1% return"""
    hosts = [host for host in rig.fabric.topology.hosts if host != rig.fabric.local]
    rounds = 5 if rig.ports <= 8192 else 3
    rebooting = []
    with ExitStack() as cleanup:
        rig.fabric.remember_routes(True)
        cleanup.callback(rig.fabric.remember_routes, False)
        daemon = cleanup.enter_context(
            outage.daemon(rig, interval=f"{max(1, rig.ports // 16384)}s"))
        # The first round of detail counters would make a steady sweep look dearer.
        daemon.wait_sweeps(3 if rig.ports < 1000 else 9)
        outage.next_sweep(daemon)
        steady = [_cpu_of_next_sweep(daemon) for _ in range(rounds // 2)]
        with ExitStack() as mend:
            for number in range(rounds):
                for age, step in enumerate((_go_down, _start, _come_up)):
                    for host in hosts[number + 2 - age::100]:
                        mend.callback(_come_up, rig, host)
                        step(rig, host)
                rebooting.append(_cpu_of_next_sweep(daemon))
            daemon.process.until(lambda: FACTORY_DESCRIPTION in Fleet(daemon).names(),
                                 "a host to be seen starting", PATIENCE)
        # Steady sweeps come before and after, since the machine's speed drifts.
        outage.next_sweep(daemon)
        steady += [_cpu_of_next_sweep(daemon) for _ in range(rounds // 2 + 1)]
    score.figure("CPU time of a steady sweep", steady, "s")
    score.figure("with reboots", rebooting, "s")
    score.at_most("with reboots / steady", [median(rebooting) / median(steady)], 1.3)
    return median(rebooting)


def _reads_details(mad: Sent) -> bool:
    return mad.mgmt_class == PERF and not mad.reads_counters and mad.attribute != CLASS_PORT_INFO


def reload(rig: Rig) -> float:
    """The MADs that SIGHUP adds, with unchanged settings"""
    tap = rig.tap()
    with outage.daemon(rig, tap=tap, registers=True, health_interval="24h", cable_interval="24h",
                       discovery_interval="24h") as daemon:
        daemon.wait_sweeps(3)
        daemon.reload()
        daemon.wait_log("config: reloaded")
        daemon.wait_sweeps(daemon.sweeps() + 3)
    # From the third sweep on, each with the work that follows it. The detail counters are still
    # having their first round.
    starts = [sweep.first for sweep in tap.sweeps()[2:]]
    counts = [sum(not _reads_details(mad) for mad in tap.mads(first, end))
              for first, end in zip(starts, starts[1:])]
    added = sum(counts) - len(counts) * min(counts)
    score.figure("MADs in a steady interval", [min(counts)], "")
    # The margin is for the routine rereading of a node.
    score.at_most("added MADs for each node", [added / len(rig.fabric.topology.nodes)], 1.1)
    return added
