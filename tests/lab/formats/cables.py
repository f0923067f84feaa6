"""Writes ibdiagnet2.cables."""

import time
from collections.abc import Mapping
from pathlib import Path

from lab.formats.db_csv import DbCsv, replace
from lab.topology import Node, Topology

OPTICAL = {
    "Source": "PHY_DD", "Identifier": "OSFP (0x08)", "Vendor": "Lab Cables", "PN": "LC-OSFP",
    "SN": "LC0003", "Length": "NA", "Type": "850 nm VCSEL", "Temperature": "50C",
    "Supply Voltage Reporting": "3300000uV", "RX1 Power": "1.585 mW, 2.000 dBm",
    "AlarmTemperatureHighThresh": "80C", "AlarmTemperatureLowThresh": "-5C",
    "RXPowerHighThresh": "4", "RXPowerLowThresh": "65530"}


def cables_text(date: float, ports: Mapping[tuple[Node, int], Mapping[str, str]]) -> str:
    """Each port has the fields of OPTICAL, and those that are given for it."""
    stamp = time.strftime("%Y-%m-%d %H:%M:%S UTC +0000", time.gmtime(date))
    lines = [f"# Running timestamp : {stamp}", ""]
    for (node, port), fields in ports.items():
        lines += ["-" * 55, f"Port={port} Lid=0x0001 GUID=0x{node.port_guid(port):016x} "
                  f"Port Name={node.name}/U1/P{port}", "-" * 55,
                  *(f"{key}: {value}" for key, value in {**OPTICAL, **fields}.items()), ""]
    return "\n".join([*lines, f"# File closed at : {stamp}", ""])


def full_dump(folder: Path) -> dict[str, object]:
    """Writes a run that has every reading that only dumps give, and returns its section."""
    topology = Topology(subnet=1)
    edge = topology.switch("dumped", 2)
    topology.link(edge, 1, topology.host("dumped mlx5_0"), 1)
    dump = DbCsv(topology, time.time() - 7200)
    dump.row("PM_INFO", edge, 1)["SymbolErrorCounter"] = 30
    dump.add("FEC_MODE", edge, 1, FECActv=4)
    dump.add("PORT_HIERARCHY_INFO", edge, 1, Label='"1/1/1"')
    replace(folder / "ibdiagnet2.cables", cables_text(dump.date - 7200, {(edge, 1): {}}).encode())
    dump.write(folder / "ibdiagnet2.db_csv")
    return {"enabled": True, "ibdiagnet": folder, "max_age": "1d"}
