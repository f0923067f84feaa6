"""What it costs to know why links are bad, and how soon a reason is known."""

import time
from statistics import median

from bench import failures, outage, score
from bench.rig import PATIENCE, ROUNDS, Daemon, Rig
from bench.tap import Tap
from lab import phy
from lab.fleet import OBJECTS
from lab.recording import VENDOR
from lab.registers import layout
from lab.topology import Node

INTERVAL, CABLE_INTERVAL = 3, 30
DROP_CODE = f"{OBJECTS}.4.1.41"
LINK_REGISTERS = {layout(name).id for name in ("PPCNT", "PDDR", "PPHCR", "PLLP")}
OF_THE_RELEASE = 1  # PPCNT's statistics


def equip(rig: Rig) -> None:
    """Every port gets all the registers of an NDR link with retransmission."""
    for node, port in outage.link_ends(rig):
        rig.fabric.hardware(node).phy(port).set_fec(phy.RS_544_PLR)


def _sweep_seconds(daemon: Daemon) -> list[float]:
    def next_one() -> float:
        outage.next_sweep(daemon)
        return int(daemon.snmp.get(failures.SWEEP_MILLISECONDS) or 0) / 1000

    return [next_one() for _ in range(ROUNDS)]


def _reads_for_each_port(rig: Rig, tap: Tap) -> float:
    """Over two whole cable intervals."""
    first = len(tap)
    time.sleep(2 * CABLE_INTERVAL)
    reads = sum(mad.mgmt_class == VENDOR and mad.modifier in LINK_REGISTERS
                for mad in tap.mads(first))
    return reads / 2 / rig.ports


def _intervals_to_reasons(rig: Rig, daemon: Daemon, ends: list[tuple[Node, int]]) -> float:
    def known() -> int:
        time.sleep(0.2)
        return len(daemon.snmp.walk(DROP_CODE))

    for end in ends:
        rig.fabric.hardware(end[0]).phy(end[1]).set_drop(phy.LOST_ALIGNMENT)
    goal = known() + len(ends)
    outage.next_sweep(daemon)
    start = time.monotonic()
    for end in ends:
        rig.fabric.add_to_counter(*end, "LinkDownedCounter", 1)
    daemon.process.until(lambda: known() >= goal, "the reasons", PATIENCE)
    return (time.monotonic() - start) / INTERVAL


def links(rig: Rig) -> None:
    """Reasons and FEC counters on every port, at an interval of 3 s and 30 s for cables"""
    equip(rig)
    keys = {"interval": f"{INTERVAL}s", "detail_interval": "24h", "health_interval": "24h"}
    with rig.daemon(plain=False, tap=None, config=None, registers=False, **keys) as daemon:
        daemon.wait_sweeps(6)
        without = _sweep_seconds(daemon)
    tap = Tap(rig.new_path("tap"), 300 * rig.ports)
    with rig.daemon(plain=False, tap=tap, config=None, cable_interval=f"{CABLE_INTERVAL}s",
                    **keys) as daemon:
        daemon.wait_sweeps(CABLE_INTERVAL // INTERVAL + 2)
        score.at_most("sweep with registers / without",
                      [median(_sweep_seconds(daemon)) / median(without)], 1.1)
        score.at_most("more register reads for a sound port and cable_interval",
                      [_reads_for_each_port(rig, tap) - OF_THE_RELEASE], 6)
        ends = [(link.a, link.a_port) for link in rig.fabric.topology.links][::4]
        for what, dropped in ("one drop", ends[:1]), ("1,000 drops", ends[1:1001]):
            score.at_most(f"intervals from {what} to the last reason",
                          [_intervals_to_reasons(rig, daemon, dropped)], 2)
