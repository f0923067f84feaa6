"""Every row of the table of readings has the same value in every output that serves it."""

import json
import math
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from lab import phy
from lab.clocks import Clocks
from lab.daemon import Ibmond
from lab.eeprom import sff8636
from lab.fleet import OBJECTS, guid_index
from lab.formats.cables import full_dump
from lab.sysfs import add_adapter, pcie_files, write
from lab.topology import SWITCH_IB_2, Topology
from lab.wait import until
from support.ctl import Ctl
from support.redfish import CHASSIS, FABRIC, one_connection, port_uri

Row = dict[str, Any]

# So that no value moves while the test asks one output after another.
STILL = {"interval": "1h", "health_interval": "1h", "cable_interval": "1h"}
PAST_THREE_INTERVALS = 7 * 3600
INFO_METRICS = {"source": "ibmond_source_subnet_manager_info", "chassis": "ibmond_device_info",
                "chip": "ibmond_chip_info", "port": "ibmond_port_info",
                "cable": "ibmond_cable_info"}
# --once is another process, which sweeps only once.
NOT_COMPARABLE_WITH_ONCE = re.compile(
    r"sweep|mads_sent|last_|_read$|sent\.|received\.|drop\.|physical\.")
# Released keys of `ibmonctl show` that differ from the reading's name.
SHOW_KEYS = {("port", "bit_error_rates.Effective"): "bit_error_rate",
             ("cable", "serial"): "cable_serial_number", ("chassis", "serial"): "serial_number"}
ONLY_IN_DUMPS = {("source", "dump.path"), ("source", "dump.time"), ("source", "dump.cables_time"),
                 ("source", "dump.max_age_milliseconds")}
# The others need a crash, a link that changes, a blocked source, a firmware fault or a director.
NEVER_KNOWN_HERE = {("port", "discontinuity"), ("port", "changed"), ("source", "problem"),
                    ("cable", "firmware_verdict"), ("chassis", "mixed_generations"), *ONLY_IN_DUMPS}


@dataclass
class Subject:
    """One source, chassis, chip, port or cable, and where each output has it. None is nowhere."""
    kind: str
    title: str
    once: Any
    labels: dict[str, str]
    index: str | None
    uri: str | None
    page: tuple[str, str] | None = None  # the document, and its key
    show: tuple[str, ...] | None = None


def subjects_of(report: dict[str, Any]) -> Iterator[Subject]:
    for number, source in enumerate([report["host"], *report["fabrics"]], 1):
        name = source["name"]
        yield Subject("source", name, source, {"source": name},
                      ".".join(map(str, [number, *name.encode()])), FABRIC if number > 1 else None)
        for chassis in source["chassis"]:
            guid, word = chassis["guid"], chassis["guid"] or "host"
            yield Subject("chassis", chassis["name"], chassis, {"guid": guid} if guid else
                          {"device": chassis["name"]},
                          guid_index(int(guid or "0", 16)) if chassis["context"] else None,
                          f"{CHASSIS}/{word}", (f"device?id={word}", "readings"),
                          (guid,) if guid else None)
        for chip in source["devices"]:
            guid, index = chip["id"], guid_index(int(chip["id"], 16))
            uri = (f"{FABRIC}/Switches/{guid}" if chip["kind"] == "Switch" else
                   f"{CHASSIS}/{guid}/NetworkAdapters/{guid}")
            yield Subject("chip", chip["name"], chip, {"guid": guid}, index, uri,
                          (f"device?id={guid if number > 1 else 'host'}", "chip"))
            for port in chip["ports"]:
                n = port["number"]
                for kind, once, key in (("port", port, "readings"),
                                        ("cable", port["cable"], "cable")):
                    yield Subject(kind, f"{chip['name']} port {n}", once,
                                  {"guid": guid, "port": str(n)}, f"{index}.{n}",
                                  f"{uri}/Ports/{n}", (f"port?guid={guid}&port={n}", key),
                                  (guid, "--port", str(n)))


def at(value: Any, path: str, separator: str) -> Any:
    for name in path.split(separator):
        if isinstance(value, list):
            value = dict(enumerate(value)).get(int(name))
        else:
            value = (value or {}).get(name)
    return value


class Outputs:
    """What one daemon serves at one time."""

    def __init__(self, daemon: Ibmond, subjects: list[Subject], now: float) -> None:
        self.now = now
        self.snmp = daemon.snmp.walk(OBJECTS)
        self.samples = defaultdict(list)
        text = daemon.redfish.request("GET", "/metrics").body.decode()
        for name, labels, value in re.findall(r"^(\w+)\{(.*)\} (\S+)$", text, re.MULTILINE):
            self.samples[name].append((dict(re.findall(r'(\w+)="(.*?)"', labels)), float(value)))
        uris = {f"{each.uri}?$expand=." for each in subjects if each.uri}
        uris |= {f"/status/{each.page[0]}" for each in subjects if each.page}
        with one_connection(daemon.redfish) as request:
            self.documents = {uri: json.load(request(uri)) for uri in uris}
        self.shown = {words: Ctl(daemon).json("show", *words)
                      for words in {each.show for each in subjects if each.show}}

    def sample(self, metric: str, subject: Subject) -> tuple[dict[str, str], float | None]:
        return next(((labels, value) for labels, value in self.samples[metric]
                     if labels.items() >= subject.labels.items()), ({}, None))

    def from_json(self, row: Row, value: Any, scale: float = 0) -> Any:
        if value is None or (row["type"] == "choice" and value == row["choices"][0]["name"]):
            return None
        if row["type"] == "guid":
            return int(value.replace(":", ""), 16)
        if row["type"] == "time":
            return self.now - datetime.fromisoformat(value).timestamp()
        if row["type"] == "flag" and isinstance(value, str):
            return value == "true"
        if row["type"] in ("text", "choice", "flag"):
            return value
        return (int(value, 0) if isinstance(value, str) else value) / (scale or 1)

    def from_snmp(self, row: Row, subject: Subject) -> Any:
        value = self.snmp.get(f"{OBJECTS}.{row['mib_table']}.1.{row['mib_column']}.{subject.index}")
        if value is None or row["type"] == "text":
            return value or None
        if row["type"] == "choice":
            return self.from_json(row, row["choices"][int(value) - 1]["name"])
        if row["type"] == "guid":
            assert isinstance(value, str)
            return int.from_bytes(value.raw, "big")
        return value == 1 if row["type"] == "flag" else float(value) / (row["mib_scale"] or 1)

    def from_metric(self, row: Row, subject: Subject) -> Any:
        _, value = self.sample(row["metric"], subject)
        if value is None:
            return None
        if row["type"] == "choice":
            return next(each["name"] for each in row["choices"][1:]
                        if each["metric_value"] == value)
        return value == 1 if row["type"] == "flag" else value / (row["metric_scale"] or 1)

    def values(self, row: Row, subject: Subject, with_once: bool) -> dict[str, Any]:
        """By output, in the row's own unit. None is unknown, and a time is its age."""
        name, values = row["name"], {}
        page = self.documents[f"/status/{subject.page[0]}"] if subject.page else None
        # Prometheus and Redfish describe modules, and have no place for the readings of a cage.
        is_empty_cage = subject.kind == "cable" and at(page, "cable/plugged/value", "/") is False

        if with_once and not NOT_COMPARABLE_WITH_ONCE.search(name):
            values["once"] = self.from_json(row, at(subject.once, name, "."))
        if row["mib_column"] and subject.index:
            values["snmp"] = self.from_snmp(row, subject)
        if row["metric"] and not is_empty_cage:
            values["metric"] = self.from_metric(row, subject)
        if row["label"]:
            labels, _ = self.sample(INFO_METRICS[subject.kind], subject)
            values["label"] = self.from_json(row, labels.get(row["label"]))
        if row["redfish"] and subject.uri and not is_empty_cage:
            resource = self.documents[f"{subject.uri}?$expand=."]
            # Only an adapter of this host has the object Local.
            if "/Local/" not in row["redfish"] or at(resource, "Oem/Ibmond/Local", "/"):
                values["redfish"] = self.from_json(row, at(resource, row["redfish"], "/"),
                                                   row["redfish_scale"])
        if subject.page and name.startswith("counters."):
            totals = {each["name"]: each["total"] for each in at(page, "counters", "/")}
            values["page"] = self.from_json(row, totals.get(name.partition(".")[2]))
        elif subject.page:
            values["page"] = self.from_json(row, at(page, f"{subject.page[1]}/{name}/value", "/"))
        if row["title"] and row["redfish"] and subject.show:
            key = SHOW_KEYS.get((subject.kind, name), name)
            values["ibmonctl"] = self.from_json(row, self.shown[subject.show][key])
        return values


def read_table(daemon: Ibmond) -> dict[str, list[Row]]:
    table: dict[str, list[Row]] = daemon.redfish.get(
        "/redfish/v1/JsonSchemas/Ibmond/Readings.json")
    table["port"] += [
        defaultdict(lambda: None, name=f"counters.{counter['name']}", type="total",
                    metric=counter["metric"], mib_table=5, mib_column=column,
                    redfish=f"Metrics/{counter['redfish'] or 'Oem/Ibmond/' + counter['name']}")
        for column, counter in enumerate(table.pop("counters"), 1)]
    return table


def agree(row: Row, values: dict[str, Any], seconds: float) -> bool:
    """Up to each output's rounding, and to the seconds that have passed between the requests."""
    def slack(output: str) -> float:
        if row["type"] == "time" or row["unit"] == "s":
            return seconds
        if row["type"] == "ratio":
            return 0
        return {"snmp": 0.5 / (row["mib_scale"] or 1),
                "redfish": 0.0005 / (row["redfish_scale"] or 1)}.get(output, 0)

    if row["type"] in ("text", "choice", "flag", "guid", "total") or None in values.values():
        return len(set(values.values())) == 1
    return all(math.isclose(a, b, rel_tol=1e-5, abs_tol=slack(one) + slack(other))
               for one, a in values.items() for other, b in values.items())


def test_every_reading_is_equal_in_all_outputs(start_fabric, make_ibmond, new_dir):
    topology = Topology()
    edge = topology.switch("edge", 4, device_id=SWITCH_IB_2)
    for port in (1, 2):
        topology.link(edge, port, topology.host(f"cn0{port} mlx5_0"), 1)
    fabric = start_fabric(topology)
    fabric.set_agent(None, "64-bit-errors", qp1_dropped=True)
    fabric.scatter_counters()
    hardware = fabric.hardware("edge")
    hardware.set_temperature(0, 61.5)
    hardware.plug(1, sff8636(serial="SN-42", length=30, power_class=6, rated="EDR"))
    hardware.set_cage_budget(1, 5)
    hardware.set_bit_error_rates(1, raw=(2, 8), effective=(3, 14), symbol=(1, 15))
    signal = hardware.phy(1)
    signal.set_fec(phy.RS_544_PLR)
    signal.set_drop(phy.CLOSED_BY_COMMAND, blame=1)
    signal.set_label(cage=7, half=1)
    hardware.plug(4, sff8636(serial="SN-43"))
    hardware.phy(4).set_obstacle(phy.NO_SIGNAL)
    sysfs = new_dir("sys")
    adapter = add_adapter(sysfs, "mlx5_0", driver="mlx5_core",
                          files={"board_id": "MT_0000000010", "hw_rev": "0x1", "serial": "X1"})
    for folder in (adapter / "device", adapter / "device/.."):
        write(folder, pcie_files(correctable=3))
    daemon = make_ibmond(fabric, {"fabric": {**STILL, "interval": "500ms",
                                             "cable_interval": "500ms",
                                             "detail_interval": "1h", "timeout": "2s"},
                                  "host": {**STILL, "sysfs_root": sysfs}})
    daemon.configure({"redfish": {"socket": daemon.scratch / "socket"},
                      "chassis:edge": {"guid": hex(edge.guid), "model": "SB7890",
                                       "supply_watts": 460}})
    clocks = Clocks(daemon)
    began = time.monotonic()
    daemon.start()
    daemon.wait_sweep()

    def collector():
        return daemon.redfish.get(FABRIC)["Oem"]["Ibmond"]["Collector"]

    def compare(subjects, skipped=0, with_once=False):
        """Fails where outputs disagree. Returns the value of each reading of each subject."""
        def while_still():
            before = collector()
            outputs = Outputs(daemon, subjects, time.time() + skipped)
            return collector() == before and outputs

        outputs = until(while_still, "a time in which the collector rests", timeout=120)
        found = {(subject.kind, subject.title, row["name"]):
                 (row, outputs.values(row, subject, with_once))
                 for subject in subjects for row in table[subject.kind]}
        seconds = time.monotonic() - began + 1
        wrong = [f"{key}: {values}" for key, (row, values) in found.items()
                 if values and not agree(row, values, seconds)]
        assert not wrong, "\n".join(wrong)
        return {key: next(iter(values.values())) for key, (_, values) in found.items() if values}

    table = read_table(daemon)

    def slow_readings_have_arrived():
        ports = [daemon.redfish.get(f"{port_uri(*end)}?$expand=.") for end in ends]
        return at(ports[0], "Oem/Ibmond/Module", "/") and all(
            at(port, "Metrics/Oem/Ibmond/DetailReadingTime", "/") for port in ports)

    ends = [(edge, 1), (edge, 2), (fabric["cn01 mlx5_0"], 1), (fabric["cn02 mlx5_0"], 1)]
    until(slow_readings_have_arrived, "the cable and the detailed counters")
    fabric.add_to_counter("edge", 1, "LinkDownedCounter", 1)

    def signal_is_known():
        signal.receive(1e15, [1, 2, 3, 4], effective=3, symbol=2, corrected=9, bins={2: 1})
        port = daemon.redfish.get(f"{port_uri(edge, 1)}?$expand=.")
        return at(port, "Oem/Ibmond/LastDrop", "/") and at(
            port, "Metrics/Oem/Ibmond/Physical/FECTail", "/")

    until(signal_is_known, "the reason for the drop, and the recent rates")
    fabric.set_counter("edge", 1, "PortCountersExtended.PortXmitData",
                       fabric.perfquery("edge", 1, extended=True)["PortXmitData"] + 10**6)
    daemon.reload({"fabric": STILL})
    until(lambda: collector()["IntervalSeconds"] == 3600, "the last sweep")
    subjects = list(subjects_of(daemon.once()))

    fresh = compare(subjects, with_once=True)
    known = {(kind, name) for (kind, _, name), value in fresh.items() if value is not None}
    rows = {(kind, row["name"]) for kind in table for row in table[kind]}
    assert rows - known == NEVER_KNOWN_HERE, "give each new reading a value in this test's fabric"
    assert fresh["port", "edge port 1", "bit_error_rates.Raw"] == 2e-8
    assert fresh["port", "edge port 1", "lid"] == fabric.lid("edge")
    assert fresh["port", "edge port 3", "degraded"] is False
    # Never read: an empty cage, and an adapter that has no registers.
    assert fresh["cable", "edge port 3", "max_watts"] is None
    assert fresh["chassis", "cn02 mlx5_0", "watts"] is None

    fabric.remove_adapter()
    clocks.skip(PAST_THREE_INTERVALS)
    stale = compare(subjects, PAST_THREE_INTERVALS)
    for kind, name in (("port", "lid"), ("port", "degraded"), ("port", "counters.TXBytes"),
                       ("port", "bit_error_rates.Raw"), ("cable", "celsius")):
        assert stale[kind, "edge port 1", name] is None, name
    assert stale["chassis", "edge", "watts"] is None and stale["source", "IB", "links"] is None


def test_every_reading_of_a_dump_is_equal_in_all_outputs(make_ibmond, tmp_path):
    daemon = make_ibmond(None, {"fabric": {**full_dump(tmp_path), "interval": "1h"},
                                "host": STILL})
    add_adapter(daemon.scratch / "sys")
    daemon.configure({"redfish": {"socket": daemon.scratch / "socket"}})
    began = time.monotonic()
    daemon.start()
    table, subjects = read_table(daemon), list(subjects_of(daemon.once()))
    outputs = Outputs(daemon, subjects, time.time())
    known = set()
    for subject in subjects:
        for row in table[subject.kind]:
            values = outputs.values(row, subject, with_once=True)
            assert agree(row, values, time.monotonic() - began + 1) or not values, (
                subject.title, row["name"], values)
            if any(value is not None for value in values.values()):
                known.add((subject.kind, row["name"]))
    assert ONLY_IN_DUMPS <= known
