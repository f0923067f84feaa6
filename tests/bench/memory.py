"""The memory and CPU time that ibmond uses on its host."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from bench import meter, reasons, score
from bench.rig import PATIENCE, Daemon, Rig
from lab import paths, sysfs
from lab.daemon import Ibmond
from lab.eeprom import PASSIVE_COPPER, Eeprom, sff8636
from lab.fleet import COUNTERS, OBJECTS, Fleet
from lab.ports import accepts, free_port
from lab.process import Process, run
from lab.services import Snmpd
from lab.topology import Node

BASE_MEBIBYTES = 16
COUNTER_FILES = """VL15_dropped excessive_buffer_overrun_errors link_downed link_error_recovery
    local_link_integrity_errors multicast_rcv_packets multicast_xmit_packets
    port_rcv_constraint_errors port_rcv_data port_rcv_errors port_rcv_packets
    port_rcv_remote_physical_errors port_rcv_switch_relay_errors port_xmit_constraint_errors
    port_xmit_data port_xmit_discards port_xmit_packets port_xmit_wait symbol_error
    unicast_rcv_packets unicast_xmit_packets""".split()
DRIVER_COUNTERS = 25  # as mlx5 has
CABLE_STATE, PLUGGED = f"{OBJECTS}.12.1.1", 3
CABLE_TEMPERATURE, PER_DEGREE = f"{OBJECTS}.12.1.19", 10
A_DETAIL_COUNTER = f"{OBJECTS}.5.1.{list(COUNTERS).index('RXLoopingErrors') + 1}"


def _served(rig: Rig, daemon: Daemon) -> tuple[float, float]:
    """MiB between sweeps and at the peak, once it has served SNMP and HTTPS."""
    switch = rig.fabric.topology.switches[-1]
    assert daemon.snmp.walk("1.3.6.1.2.1.31", switch.context)
    daemon.redfish.get(f"/redfish/v1/Fabrics/IB/Switches/{switch.context}/Ports/1")
    daemon.wait_sweeps(Fleet(daemon).source("sweeps") + 2)
    return meter.mebibytes(daemon.process, "VmRSS"), meter.mebibytes(daemon.process, "VmHWM")


def _intervals(seconds: int) -> dict[str, Any]:
    """The default intervals, all shortened by the same factor."""
    return {"interval": f"{seconds}s", "detail_interval": f"{30 * seconds}s",
            "health_interval": f"{3 * seconds}s", "cable_interval": f"{30 * seconds}s"}


def counters_only(rig: Rig) -> tuple[float, float]:
    # So that the slow work has the same share of the time on a subnet of any size.
    with rig.daemon(plain=True, **_intervals(max(2, rig.ports // 10000))) as daemon:
        daemon.wait_sweeps(14)
        return _served(rig, daemon)


def _await_values(daemon: Daemon, column: str, count: int, value: int) -> None:
    def has_them() -> bool:
        time.sleep(5)  # seldom, since each walk takes the lab's time
        return sum(found == value for found in daemon.snmp.walk(column).values()) == count
    daemon.process.until(has_them, f"{count} times {value} in {column}", PATIENCE)


def _plug(rig: Rig, ends: list[tuple[Node, int]], eeprom: Eeprom) -> None:
    for node, port in ends:
        rig.fabric.hardware(node).plug(port, eeprom)


def fully_equipped(rig: Rig) -> tuple[float, float]:
    """Sensors everywhere, FEC and traffic on every link, and optical cables between switches."""
    copper: list[tuple[Node, int]] = []
    optical: list[tuple[Node, int]] = []
    for link in rig.fabric.topology.links:
        kind = optical if link.a.is_switch and link.b.is_switch else copper
        kind += [(link.a, link.a_port), (link.b, link.b_port)]
    for node, port in copper + optical:
        rig.fabric.set_traffic(node, port, 1e9)
        rig.fabric.set_counter(node, port, "LinkDownedCounter", 1)
    _plug(rig, copper, sff8636(technology=PASSIVE_COPPER))
    _plug(rig, optical, sff8636(temperature=41))
    reasons.equip(rig)
    with rig.daemon(plain=False, **_intervals(5)) as daemon:
        _await_values(daemon, CABLE_STATE, rig.ports, PLUGGED)
        _await_values(daemon, A_DETAIL_COUNTER, rig.ports, 0)
        # During the second reading, the old and the new cable data are both in memory.
        _plug(rig, optical, sff8636(temperature=42))
        _await_values(daemon, CABLE_TEMPERATURE, len(optical), 42 * PER_DEGREE)
        return _served(rig, daemon)


def fabric(rig: Rig) -> None:
    """Resident memory, shared libraries included"""
    for what, measure, kibibytes in (("counters only", counters_only, 4),
                                     ("everything on", fully_equipped, 6)):
        budget = BASE_MEBIBYTES + kibibytes * rig.ports / 1024  # 48 and 64 MiB at 8,192 ports
        between, peak = measure(rig)
        score.at_most(f"{what}: MiB between sweeps", [between], budget)
        score.at_most(f"{what}: MiB at the peak", [peak], budget)


def _compute_node(root: Path) -> None:
    counters = {f"ports/1/counters/{name}": 1 for name in COUNTER_FILES}
    counters |= {f"ports/1/hw_counters/counter{n}": n for n in range(DRIVER_COUNTERS)}
    sysfs.add_adapter(root, "mlx5_0", driver="mlx5_core", files={**counters, "board_id": "LAB"})


def host_only(rig: Rig) -> None:
    """A compute node with one adapter, as a subagent of snmpd, at the default interval"""
    root, port = rig.new_path("sys"), free_port()
    _compute_node(root)
    with ExitStack() as cleanup:
        snmpd = cleanup.enter_context(Snmpd(rig.new_path("snmpd"), ["host"]))
        daemon = Ibmond(rig.new_path("ibmond"), None, {
            "host": {"sysfs_root": root, "interval": None}, "snmp": {"agentx": snmpd.agentx},
            "redfish": {"listen": None, "socket": rig.new_path("socket")}})
        cleanup.callback(daemon.stop)
        daemon.start()
        peer = Process(
            [paths.unpacked("prometheus-node-exporter", "usr/bin/prometheus-node-exporter"),
             "--collector.disable-defaults", "--collector.infiniband", f"--path.sysfs={root}",
             f"--web.listen-address=127.0.0.1:{port}"], rig.new_path("exporter"))
        cleanup.callback(peer.stop)
        peer.until(lambda: accepts(port), "the exporter")
        daemon.wait_log("connected to snmpd")

        # Enough for both heaps to reach their steady size.
        for _ in range(100):
            assert snmpd.snmp.walk("1.3.6.1.2.1.31", "host")
            metrics = run(["curl", "--disable", "--silent", f"http://127.0.0.1:{port}/metrics"])
            assert "node_infiniband_port_data_transmitted_bytes_total" in metrics.stdout
        start, before = time.monotonic(), meter.cpu_seconds(daemon.process)
        time.sleep(30)
        share = (meter.cpu_seconds(daemon.process) - before) / (time.monotonic() - start)
        ours, theirs = (meter.mebibytes(each, "VmHWM") for each in (daemon.process, peer))
    score.figure("ibmond", [ours], "MiB")
    score.figure("prometheus-node-exporter", [theirs], "MiB")
    score.at_most("memory, ibmond / prometheus-node-exporter", [ours / theirs], 1)
    score.at_most("percent of a core, between requests", [100 * share], 0.1)
