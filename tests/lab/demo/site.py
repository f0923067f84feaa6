"""What the demo simulates: a CS7510, edge switches of four generations, hosts and their cables."""

import math
from typing import NamedTuple

from lab import systems
from lab.eeprom import PASSIVE_COPPER, Eeprom, cmis, sff8636
from lab.fabric import Fabric
from lab.topology import QUANTUM, QUANTUM_2, SWITCH_IB_2, SWITCHX, Link, Topology


class Edge(NamedTuple):
    device_id: int
    host_rate: str
    uplink_rate: str


DIRECTOR = "core"
EDGES = {"edge1": Edge(SWITCH_IB_2, "4xEDR", "4xEDR"), "edge2": Edge(QUANTUM, "2xHDR", "4xEDR"),
         "edge3": Edge(QUANTUM_2, "4xNDR", "4xEDR"), "edge4": Edge(SWITCHX, "4xQDR", "4xFDR")}
HOSTS_PER_EDGE = 4
PORTS = 8
UPLINKS = (7, 8)
# It has a rail on each edge switch.
GPU_HOST, GPU_PORT = "gpu01", 5
# The cable that draws more than its port can give.
HUNGRY_SWITCH, HUNGRY_PORT = "edge1", 8
_BUDGET_WATTS = 3.5


class Site:
    def __init__(self) -> None:
        self.topology = topology = Topology()
        self.director = systems.cs7510(topology, DIRECTOR)
        for index, (name, edge) in enumerate(EDGES.items()):
            switch = topology.switch(name, PORTS, device_id=edge.device_id)
            for number, port in enumerate(UPLINKS):
                topology.link(switch, port, *self.director.front_port(2 * index + number + 1, 17),
                              edge.uplink_rate)
            for port in range(1, HOSTS_PER_EDGE + 1):
                host = topology.host(f"cn{index * HOSTS_PER_EDGE + port:02} mlx5_0")
                topology.link(switch, port, host, 1, edge.host_rate)
        for rail, (name, edge) in enumerate(EDGES.items()):
            topology.link(topology[name], GPU_PORT, topology.host(f"{GPU_HOST} mlx5_{rail}"), 1,
                          edge.host_rate)
        self.cables = [link for link in topology.links if not link.internal]

    def fit_out(self, fabric: Fabric) -> None:
        fabric.set_agent(None, "64-bit-errors")
        # A director's supplies and fans belong to its management modules, not to its chips.
        for chip in self.director.chips:
            fabric.hardware(chip, supplies=0, fans=0)
        fabric.hardware("edge3", ports_per_cage=1)
        fabric.hardware("edge4", registers=False)
        for number, node in enumerate(self.topology.nodes):
            fabric.hardware(node).set_temperature(0, 48 + number * 7 % 15)
        for name in EDGES:
            fabric.hardware(name).set_temperature(1, 27, name="ambient")
        for number, link in enumerate(self.cables):
            eeprom = self._cable(link, f"LC{number:04}")
            fabric.hardware(link.a).plug(link.a_port, eeprom)
            fabric.hardware(link.b).plug(link.b_port, eeprom)
        for port in range(1, PORTS + 1):
            fabric.hardware(HUNGRY_SWITCH).set_cage_budget(port, _BUDGET_WATTS)
        # There are too many of these to keep varying.
        for link in self.topology.links:
            if link.internal:
                fabric.set_traffic(link.a, link.a_port, link.rate.bytes_per_second / 100)
                fabric.set_traffic(link.b, link.b_port, link.rate.bytes_per_second / 100)

    def vary(self, fabric: Fabric, seconds: float, idle: list[Link | None]) -> None:
        for index, link in enumerate(self.cables):
            for phase, end in enumerate(((link.a, link.a_port), (link.b, link.b_port)), 2 * index):
                load = 0 if link in idle else 0.4 + 0.3 * math.sin(seconds / 10 + phase)
                fabric.set_traffic(*end, load * link.rate.bytes_per_second)
        for phase, name in enumerate(EDGES):
            fabric.hardware(name).set_temperature(0, 55 + 3 * math.sin(seconds / 30 + phase))

    def _cable(self, link: Link, serial: str) -> Eeprom:
        if link is self.topology.link_at(HUNGRY_SWITCH, HUNGRY_PORT):
            return sff8636(part="LC-LONG-REACH", serial=serial, power_class=6, length=100)
        if link.b.is_switch:
            return sff8636(part="LC-OPTICAL", serial=serial, length=30)
        if link.speed == "NDR":
            return cmis(serial=serial, power_class=4, length=10)
        return sff8636(part="LC-COPPER", serial=serial, technology=PASSIVE_COPPER, length=2)
