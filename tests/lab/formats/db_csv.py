"""Writes a topology as ibdiagnet would, in rows that a test may change first."""

import gzip
import time
from collections import defaultdict
from pathlib import Path

from lab.topology import Node, Topology

Row = dict[str, object]

M_KEY, SM_KEY = 0x7ac3_5ec2_e711_0ad5, 0x51de_5ec2_e722_0b0b
WIDTHS = {1: 1, 4: 2, 8: 4, 12: 8, 2: 16}
SPEEDS = {"SDR": 1, "DDR": 2, "QDR": 4, "FDR": 0x104, "EDR": 0x204, "HDR": 0x404, "NDR": 0x804,
          "FDR10": 0x10004, "XDR": 0x1000004}
_ERRORS = ("SymbolErrorCounter LinkErrorRecoveryCounter LinkDownedCounter PortRcvErrors "
           "PortRcvRemotePhysicalErrors PortRcvSwitchRelayErrors PortXmitDiscards "
           "PortXmitConstraintErrors PortRcvConstraintErrors LocalLinkIntegrityErrors "
           "ExcessiveBufferOverrunErrors VL15Dropped PortXmitWait").split()
_TRAFFIC = ["PortXmitData", "PortRcvData", "PortXmitPkts", "PortRcvPkts"]
_COUNTERS = {**dict.fromkeys(_ERRORS, 0), **dict.fromkeys(_TRAFFIC, 2**32 - 1),
             **{f"{name}Extended": 2**38 for name in _TRAFFIC},
             **{f"{name}Ext": 0 for name in _ERRORS}, "PortLoopingErrors": -1,
             "PortInactiveDiscards": 0}


def guid(number: int) -> str:
    return f"0x{number:016x}"


class DbCsv:
    """`sections` has the rows by section. The first row of each gives its columns."""

    def __init__(self, topology: Topology, date: float) -> None:
        self.date = int(date)
        self.sections: dict[str, list[Row]] = defaultdict(list)
        for lid, node in enumerate(topology.nodes, 1):
            self.add("NODES", node, NodeDesc=f'"{node.name}"', NumPorts=node.ports,
                     NodeType=2 if node.is_switch else 1, SystemImageGUID=guid(node.system_guid),
                     DeviceID=node.device_id, VendorID=node.vendor_id)
            if node.is_switch:
                self._add_port(node, 0, lid, 4, "SDR")
            for port in topology.cabled_ports(node):
                link = topology.link_at(node, port)
                assert link
                self._add_port(node, port, 0 if node.is_switch else lid, link.width, link.speed)
                self.add("PM_INFO", node, port, **_COUNTERS)
        self.sections["LINKS"] = [
            {"NodeGuid1": guid(link.a.guid), "PortNum1": link.a_port,
             "NodeGuid2": guid(link.b.guid), "PortNum2": link.b_port} for link in topology.links]
        master = topology.switches[0]
        self.add("SM_INFO", master, 0, GUID=guid(master.guid), Sm_Key=guid(SM_KEY), SmState=3,
                 Priority=7)

    def _add_port(self, node: Node, port: int, lid: int, width: int, speed: str) -> None:
        self.add("PORTS", node, port, PortGuid=guid(node.port_guid(port)), MKey=guid(M_KEY),
                 GIDPrfx=guid(0xfe80 << 48), LID=lid, LMC=0, PortState=4, PortPhyState=5, NMTU=5,
                 OpVLs=3, **{f"LinkWidth{which}": WIDTHS[width] for which in ("Actv", "Sup", "En")},
                 **{f"LinkSpeed{which}": SPEEDS[speed] for which in ("Actv", "Sup", "En")})

    def add(self, section: str, node: Node, port: int | None = None, /, **fields: object) -> None:
        self.sections[section].append(
            {"NodeGUID": guid(node.guid), **({} if port is None else {"PortNum": port}), **fields})

    def row(self, section: str, node: Node, port: int | None = None) -> Row:
        return next(row for row in self.sections[section]
                    if row["NodeGUID"] == guid(node.guid) and row.get("PortNum") == port)

    def text(self) -> str:
        date = time.strftime('"%Y-%m-%d %H:%M:%S UTC +0000"', time.gmtime(self.date))
        sections: dict[str, list[Row]] = {"RUN_INFO": [{"Date": date}], **self.sections}
        sections["INDEX_TABLE"] = [{"Name": name, " Rows": len(rows)}
                                   for name, rows in sections.items()]
        lines = ["# INDEX_TABLE offset:           0, line:           0", ""]
        for name, rows in sections.items():
            lines += [f"START_{name}", ",".join(rows[0] if rows else ["NodeGUID"]),
                      *(",".join(map(str, row.values())) for row in rows), f"END_{name}", ""]
        return "\n".join(lines) + "\n"

    def write(self, path: Path) -> Path:
        return replace(path, self.text().encode())


def replace(path: Path, content: bytes) -> Path:
    """Replaces the file at once, gzipped if its name says so."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name("draft")
    draft.write_bytes(gzip.compress(content, 1) if path.suffix == ".gz" else content)
    return draft.replace(path)
