"""The faults of the demo, which its keys cause and mend, and the past that its charts show."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from lab import phy
from lab.clocks import Clocks
from lab.daemon import Config, Ibmond
from lab.demo.site import GPU_HOST, GPU_PORT, Site
from lab.fabric import Fabric
from lab.fleet import Fleet
from lab.management import Director
from lab.wait import until

PULLED = ("edge1", 2)
WORN = ("edge2", 7)
SLOW_RECEIVER = ("edge3", 1)
MISSING_RAIL = ("edge1", GPU_PORT)
PAST_MINUTES = 30

# So that each fault shows within seconds.
CONFIG: Config = {
    "hosts:gpu": {"match": GPU_HOST, "expect_ports": 4},
    "alarm:congestion": {"kinds": "congestion", "hold": "3s"},
    "alarm:rails": {"kinds": "ports_missing", "window": "3s"},
}


@dataclass
class Fault:
    words: str
    set: Callable[[bool], None]
    is_on: bool = False


class Faults:
    def __init__(self, site: Site, fabric: Fabric, director: Director) -> None:
        self._site, self._fabric, self._director = site, fabric, director
        self._uptime = 86400.0
        self._signal = fabric.hardware(WORN[0]).phy(WORN[1])
        self._signal.set_fec(phy.RS_544)
        fabric.hardware(PULLED[0]).phy(PULLED[1]).set_drop(phy.CABLE_PULLED)
        self.by_key = {
            "": Fault("the cable in port {1} of {0} is pulled".format(*PULLED),
                      lambda is_on: self._pull(PULLED, is_on)),
            "1": Fault("a lane of the cable in port {1} of {0} goes bad".format(*WORN), self._wear),
            "2": Fault("the host in port {1} of {0} receives slowly".format(*SLOW_RECEIVER),
                       self._congest),
            "3": Fault(f"{GPU_HOST} lacks a rail", lambda is_on: self._pull(MISSING_RAIL, is_on)),
            "4": Fault("the director has lost a power grid", self._cut_grid),
        }

    def toggle(self, key: str) -> str:
        fault = self.by_key[key]
        fault.is_on = not fault.is_on
        fault.set(fault.is_on)
        return f"{'Now' if fault.is_on else 'No longer'}: {fault.words}."

    def advance(self, seconds: float, badness: float = 1) -> None:
        """The switches stay up, and the worn link receives, for that long."""
        before, self._uptime = self._uptime, self._uptime + seconds
        for switch in self._site.topology.switches if before // 10 < self._uptime // 10 else []:
            self._fabric.hardware(switch).set_inventory(uptime=round(self._uptime))
        bits = 1e11 * seconds
        lanes = [bits * 1e-12] * 4
        if self.by_key["1"].is_on:
            lanes[2] *= 10 ** (5 * badness)
        self._signal.receive(bits, lanes, corrected=round(sum(lanes)), bins={1: round(sum(lanes))})

    def make_past(self, daemon: Ibmond) -> None:
        """Runs the daemon through the last minutes on a moved clock, while the cable wears."""
        clocks, present = Clocks(daemon), dict(daemon.sections["fabric"])
        clocks.step(-60 * (PAST_MINUTES + 1))
        daemon.configure({"host": {"enabled": False}, "fabric": {
            "interval": "1m", "health_interval": "50s", "cable_interval": "50s"}})
        daemon.start()
        self.toggle("1")
        for minute in range(1, PAST_MINUTES + 1):
            self.advance(60, minute / PAST_MINUTES)
            self._site.vary(self._fabric, 3 * minute, [])
            for index, link in enumerate(self._site.cables):
                load = 0.4 + 0.2 * math.sin(minute / 4) + 0.1 * math.sin(minute + index)
                words = round(60 * load * link.rate.bytes_per_second / 4)
                for end in (link.a, link.a_port), (link.b, link.b_port):
                    for counter in "PortXmitData", "PortRcvData":
                        self._fabric.add_to_counter(*end, counter, words)
            clocks.skip(60)
            # The signal makes the waiting collector look at the clock.
            daemon.reload()
            until(lambda: Fleet(daemon).source("sweeps") > minute, "the next sweep")
            time.sleep(0.05)  # for the sensors, which are read after the sweep
        daemon.stop()
        daemon.preloads.clear()
        daemon.configure({"host": {"enabled": None}, "fabric": present})

    def _pull(self, end: tuple[str, int], is_on: bool) -> None:
        (self._fabric.unlink if is_on else self._fabric.relink)(*end)

    def _wear(self, is_on: bool) -> None:
        # So many sound bits end the alarm at once, and not after its window.
        if not is_on:
            self._signal.receive(1e17)

    def _congest(self, is_on: bool) -> None:
        switch = self._fabric[SLOW_RECEIVER[0]]
        neighbours = [self._site.topology.peer(switch, port) for port in (2, 3, 7)]
        for node, port in filter(None, [(switch, SLOW_RECEIVER[1]), *neighbours]):
            self._fabric.set_counter_rate(node, port, "PortXmitWait", 4 * 10**9 * is_on)

    def _cut_grid(self, is_on: bool) -> None:
        for supply in (4, 5, 6):
            self._director.set_supply(supply, "unpowered" if is_on else "ok")
