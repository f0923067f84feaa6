"""Nodes and cables, written and read in the format of ibnetdiscover, which ibsim loads."""

import gzip
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lab.rates import Rate

MELLANOX = 0x0002C9
SWITCHX = 0xC738
SWITCH_IB = 0xCB20
SWITCH_IB_2 = 0xCF08
QUANTUM = 0xD2F0
QUANTUM_2 = 0xD2F2
AGGREGATION_NODE = 0xCF09
CONNECTX_4 = 0x1013


@dataclass(frozen=True)
class Node:
    name: str
    guid: int
    ports: int
    is_switch: bool
    vendor_id: int
    device_id: int
    system_guid: int

    @property
    def context(self) -> str:
        """The node's SNMP context and Redfish Id."""
        return f"{self.guid:016x}"

    @property
    def sim_id(self) -> str:
        """Its name on ibsim's console."""
        return f"{'S' if self.is_switch else 'H'}-{self.context}"

    def port_guid(self, port: int = 1) -> int:
        # ibsim numbers ports this way whatever the file says.
        return self.guid if self.is_switch else self.guid + port


@dataclass(frozen=True)
class Link:
    a: Node
    a_port: int
    b: Node
    b_port: int
    rate: Rate
    # Inside a chassis, so that its ports have no cage.
    internal: bool = field(default=False, compare=False)

    @property
    def width(self) -> int:
        return self.rate.width

    @property
    def speed(self) -> str:
        return self.rate.speed

    @property
    def ends(self) -> frozenset[tuple[int, int]]:
        """Both (node GUID, port) pairs: the link's identity, whichever end it is seen from."""
        return frozenset({(self.a.guid, self.a_port), (self.b.guid, self.b_port)})


# A node, its name or its GUID.
NodeRef = Node | str | int


class Topology:
    def __init__(self, subnet: int = 0) -> None:
        """Topologies with different `subnet` numbers hand out different GUIDs."""
        self.links: list[Link] = []
        self._guid_base = MELLANOX << 40 | 0x03 << 32 | subnet << 24
        self._by_guid: dict[int, Node] = {}
        self._by_name: dict[str, Node] = {}
        self._cables: dict[tuple[int, int], Link] = {}

    def __getitem__(self, node: NodeRef) -> Node:
        """Of nodes that share a name, the first."""
        if isinstance(node, str):
            return self._by_name[node]
        return self._by_guid[node if isinstance(node, int) else node.guid]

    @property
    def nodes(self) -> list[Node]:
        return list(self._by_guid.values())

    @property
    def switches(self) -> list[Node]:
        return [node for node in self.nodes if node.is_switch]

    @property
    def hosts(self) -> list[Node]:
        return [node for node in self.nodes if not node.is_switch]

    def switch(self, name: str, ports: int = 36, guid: int | None = None, *,
               vendor_id: int = MELLANOX, device_id: int = SWITCH_IB,
               system_guid: int | None = None) -> Node:
        guid = guid or self.next_guid()
        return self._add(Node(name, guid, ports, True, vendor_id, device_id, system_guid or guid))

    def host(self, name: str, ports: int = 1, guid: int | None = None, *,
             vendor_id: int = MELLANOX, device_id: int = CONNECTX_4,
             system_guid: int | None = None) -> Node:
        guid = guid or self.next_guid()
        return self._add(Node(name, guid, ports, False, vendor_id, device_id, system_guid or guid))

    def link(self, a: NodeRef, a_port: int, b: NodeRef, b_port: int, rate: str = "4xEDR", *,
             internal: bool = False) -> Link:
        link = Link(self[a], a_port, self[b], b_port, Rate.parse(rate), internal)
        for node, port in ((link.a, a_port), (link.b, b_port)):
            if not 1 <= port <= node.ports or self.link_at(node, port):
                raise ValueError(f"{node.name} has no free port {port}")
        self.links.append(link)
        self._cables.update(dict.fromkeys(link.ends, link))
        return link

    def link_at(self, node: NodeRef, port: int) -> Link | None:
        return self._cables.get((self[node].guid, port))

    def peer(self, node: NodeRef, port: int) -> tuple[Node, int] | None:
        link = self.link_at(node, port)
        if link is None:
            return None
        if (link.a, link.a_port) == (self[node], port):
            return link.b, link.b_port
        return link.a, link.a_port

    def cabled_ports(self, node: NodeRef) -> list[int]:
        return [port for port in range(1, self[node].ports + 1) if self.link_at(node, port)]

    def text(self) -> str:
        return "".join(f"{line}\n" for node in self.nodes for line in self._record(node))

    def next_guid(self) -> int:
        return self._guid_base + 0xA0_0000 + 0x10 * (len(self._by_guid) + 1)

    def _add(self, node: Node) -> Node:
        if node.guid in self._by_guid:
            raise ValueError(f"two nodes have the GUID {node.context}")
        self._by_guid[node.guid] = node
        self._by_name.setdefault(node.name, node)
        return node

    def _record(self, node: Node) -> Iterator[str]:
        guid_key, kind = ("switchguid", "Switch") if node.is_switch else ("caguid", "Ca")
        yield f"vendid={node.vendor_id:#x}"
        yield f"devid={node.device_id:#x}"
        yield f"sysimgguid={node.system_guid:#x}"
        yield f"{guid_key}={node.guid:#x}"
        yield f'{kind} {node.ports} "{node.sim_id}" # "{node.name}"'
        for port in range(1, node.ports + 1):
            link, peer = self.link_at(node, port), self.peer(node, port)
            if link and peer:
                yield f'[{port}] "{peer[0].sim_id}"[{peer[1]}] # lid 0 {link.rate.in_ibsim()}'
        yield ""


_SETTING = re.compile(r"(vendid|devid|sysimgguid)=(0x[0-9a-f]+)")
_NODE = re.compile(r'(Switch|Ca|Rt)\s+(\d+)\s+"\w-([0-9a-f]{16})"\s*# "(.*)"')
_PORT = re.compile(r'\[(\d+)\][^"]*"\w-([0-9a-f]{16})"\[(\d+)\].* lid \d+ (\d+x\S+)')


def parse(text: str) -> Topology:
    """Reads the output of ibnetdiscover."""
    topology = Topology()
    settings: dict[str, int] = {}
    cables = []
    for line in text.split("\n"):
        if match := _SETTING.match(line):
            settings[match[1]] = int(match[2], 16)
        elif match := _NODE.match(line):
            add = topology.switch if match[1] == "Switch" else topology.host
            node = add(match[4], int(match[2]), int(match[3], 16),
                       vendor_id=settings.get("vendid", 0), device_id=settings.get("devid", 0),
                       system_guid=settings.get("sysimgguid"))
            settings = {}
        elif match := _PORT.match(line):
            cables.append((node, int(match[1]), int(match[2], 16), int(match[3]), match[4]))
    for node, port, peer, peer_port, rate in cables:
        if not topology.link_at(node, port):
            topology.link(node, port, peer, peer_port, rate)
    return topology


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


def small_fabric(subnet: int = 0) -> Topology:
    """Three 8-port switches and four hosts, all 4xEDR.

    Ports 1 and 2 of spine1 go to port 8 of leaf1 and of leaf2. Ports 1 and 2 of leaf1 go to cn01
    and cn02, those of leaf2 to cn03 and cn04. The other ports have no cable.
    """
    return fat_tree(spines=1, leaves=2, hosts_per_leaf=2, ports=8, subnet=subnet)


def fat_tree(spines: int = 2, leaves: int = 4, hosts_per_leaf: int = 4, *, ports: int = 36,
             rate: str = "4xEDR", host_rate: str | None = None, subnet: int = 0) -> Topology:
    """Two levels. A leaf has hosts on its first ports and one cable to each spine on its last."""
    topology = Topology(subnet)
    spine_nodes = [topology.switch(f"spine{n + 1}", max(ports, leaves)) for n in range(spines)]
    leaf_nodes = [topology.switch(f"leaf{n + 1}", ports) for n in range(leaves)]
    for index, leaf in enumerate(leaf_nodes):
        for uplink, spine in enumerate(spine_nodes, ports - spines + 1):
            topology.link(leaf, uplink, spine, index + 1, rate)
        for port in range(1, hosts_per_leaf + 1):
            host = topology.host(f"cn{index * hosts_per_leaf + port:02}")
            topology.link(leaf, port, host, 1, host_rate or rate)
    return topology
