"""The MIB texts: against smilint, against the drafts that two of them follow, against a walk."""

from dataclasses import dataclass
from xml.etree import ElementTree

import pytest

from lab import paths, phy, wait
from lab.eeprom import sff8636
from lab.process import run
from lab.formats.cables import full_dump
from lab.sysfs import pcie_files, write

OURS = paths.ROOT / "mibs"

BASE_TYPES = {
    "Integer32": "INTEGER", "Enumeration": "INTEGER", "Unsigned32": "Gauge32",
    "Gauge32": "Gauge32", "Counter32": "Counter32", "Counter64": "Counter64",
    "TimeTicks": "Timeticks", "OctetString": "STRING", "Bits": "STRING", "ObjectIdentifier": "OID",
}


def smi(program, folders, module, *options):
    """The module comes from the first of the folders that has it, and so do its imports."""
    path = next(file for folder in folders if (file := folder / f"{module}.txt").exists())
    return run([program, "-c", "/dev/null", *options, path],
               {"SMIPATH": ":".join(map(str, folders))})


def dump(folders, module):
    return ElementTree.fromstring(smi("smidump", folders, module, "-k", "-q", "-f", "xml").stdout)


@pytest.fixture
def theirs(test_data):
    return test_data / "ietf-mibs"


@pytest.mark.parametrize("module", ["IBMOND-MIB", "IB-IF-MIB", "IB-TC-MIB"])
def test_smilint_is_silent(theirs, module):
    # A module of types does not use them itself, and the draft gives some no display hint.
    excused = ["-i", "type-unref", "-i", "type-without-format"] if module == "IB-TC-MIB" else []
    result = smi("smilint", [OURS, theirs], module, "-l", "6", *excused)
    assert result.stdout + result.stderr == ""


def facts(element):
    """An element without its descriptive texts, and with its imports sorted."""
    children = [facts(child) for child in element
                if child.tag not in ("description", "reference", "organization", "contact")]
    return (element.tag, sorted(element.attrib.items()), (element.text or "").strip(),
            sorted(children) if element.tag == "imports" else children)


@pytest.mark.parametrize("module", ["IB-IF-MIB", "IB-TC-MIB"])
def test_only_the_words_differ_from_the_draft(theirs, module):
    ours, draft = dump([OURS, theirs], module), dump([theirs], module)
    assert facts(ours) == facts(draft)
    assert len(list(ours.iter("description"))) > 20


@dataclass
class Syntax:
    type: str
    ranges: list[range]  # of a number's value or a string's length
    names: dict[int, str]
    is_bits: bool = False

    def admits(self, value):
        if value.type != self.type:
            return False
        if self.is_bits:
            return len(value.raw) == max(self.names) // 8 + 1
        if self.names:
            return value in self.names
        measure = int(value) if isinstance(value, int) else len(value.raw)
        return not self.ranges or any(measure in span for span in self.ranges)


class Mibs:
    def __init__(self, folders):
        self.folders = folders
        self.modules = {}

    def module(self, name):
        if name not in self.modules:
            self.modules[name] = dump(self.folders, name)
        return self.modules[name]

    def syntax(self, element):
        """Of a typedef, or of a reference to one."""
        if element.tag != "typedef":
            module, name = element.get("module"), element.get("name")
            if name in BASE_TYPES:
                return Syntax(BASE_TYPES[name], [], {})
            return self.syntax(self.module(module).find(f"typedefs/typedef[@name='{name}']"))
        parent = element.find("parent")
        base = (Syntax(BASE_TYPES[element.get("basetype")], [], {}) if parent is None
                else self.syntax(parent))
        ranges = [range(int(span.get("min")), int(span.get("max")) + 1)
                  for span in element.findall("range")]
        names = {int(each.get("number")): each.get("name") for each in element.iter("namednumber")}
        return Syntax(base.type, ranges or base.ranges, names or base.names,
                      element.get("basetype") == "Bits")

    def index(self, row):
        """The syntax of each part of a row's index, and whether the last is IMPLIED."""
        linkage = row.find("linkage")
        found = [self.module(part.get("module")).find(f".//*[@oid][@name='{part.get('name')}']")
                 for part in linkage]
        if linkage.find("augments") is not None:
            return self.index(found[0])
        return [self.syntax(node.find("syntax")[0]) for node in found], "implied" in linkage.attrib

    def objects(self, *modules):
        """By OID: the name, the syntax and the index of everything that can be read."""
        objects = {}
        for module in map(self.module, modules):
            nodes = [(node, ([Syntax("INTEGER", [range(1)], {})], False))
                     for node in module.iter("scalar")]
            nodes += [(node, self.index(row))
                      for row in module.iter("row") for node in row.iter("column")]
            for node, index in nodes:
                if node.findtext("access") in ("readonly", "readwrite"):
                    objects[node.get("oid")] = (node.get("name"),
                                                self.syntax(node.find("syntax")[0]), index)
        return objects


def fits_index(ids, parts, implied):
    for part in parts:
        if part.type != "STRING":
            length = 1
            if not ids or not (ids[0] in part.names or any(ids[0] in span for span in part.ranges)):
                return False
        else:
            length = len(ids) if implied and part is parts[-1] else part.ranges[0].start
            if length not in part.ranges[0] or len(ids) < length or max(ids[:length]) > 255:
                return False
        ids = ids[length:]
    return not ids


def add_adapter(sysfs):
    port = "infiniband/mlx5_0/ports/1"
    gid = "fe:80:00:00:00:00:00:00:00:02:c9:03:00:00:00:02"
    files = {
        **{f"infiniband/mlx5_0/{name}": content for name, content in {
            "node_guid": "0002:c903:0000:0001", "node_type": "1: CA", "hca_type": "MT4119",
            "board_id": "MT_0000000010", "fw_ver": "16.35.1012", "hw_rev": "0x0", "serial": "X1",
            "hw_counters/resets": 1}.items()},
        f"{port}/link_layer": "InfiniBand", f"{port}/state": "4: ACTIVE",
        f"{port}/phys_state": "5: LinkUp", f"{port}/rate": "100 Gb/sec (4X EDR)",
        f"{port}/gids/0": "fe80:0000:0000:0000:0002:c903:0000:0002",
        f"{port}/counters/symbol_error": 3, f"{port}/hw_counters/out_of_buffer": 5,
        "net/ib0/type": 32, "net/ib0/ifindex": 4, "net/ib0/address": f"00:00:10:49:{gid}",
        "infiniband/mlx5_0/device/device": "0x1017",
    }
    for name, content in files.items():
        (sysfs / "class" / name).parent.mkdir(parents=True, exist_ok=True)
        (sysfs / "class" / name).write_text(f"{content}\n")
    (sysfs / "class/infiniband/mlx5_0/device/driver").symlink_to("../mlx5_core")
    for folder in ("device", "device/.."):
        write(sysfs / "class/infiniband/mlx5_0" / folder, pcie_files())


def test_a_walk_and_the_mibs_agree(theirs, fabric, make_ibmond, tmp_path):
    mibs = Mibs([OURS, theirs])
    promised = mibs.objects("IBMOND-MIB", "IB-IF-MIB")
    objects = promised | mibs.objects("SNMPv2-MIB", "IF-MIB", "SNMP-FRAMEWORK-MIB",
                                      "ENTITY-MIB", "ENTITY-SENSOR-MIB", "ENTITY-STATE-MIB")
    # The one object of HOST-RESOURCES-MIB, whose text is not among the others.
    objects["1.3.6.1.2.1.25.1.1"] = ("hrSystemUptime", *objects["1.3.6.1.2.1.1.3"][1:])
    expected = {name for name, _, _ in promised.values()} - {"ibIfVLOutOctets", "ibIfVLOutPkts"}
    # A walk cannot list the words that might be asked for. check_ibmond's tests ask for some.
    expected -= {"ibmondNameCount", "ibmondNameGuids", "ibmondNameOneHost"}
    expected |= {"hrSystemUptime", "entPhysicalIsFRU", "entAliasMappingIdentifier",
                 "entPhysicalChildIndex", "entPhySensorValue", "entStateOper", "entStateAlarm"}

    fabric.set_agent(None, "extended", qp1_dropped=True)
    hardware = fabric.hardware("leaf2")
    hardware.plug(1, sff8636())
    hardware.set_cage_budget(1, 3.5)
    hardware.set_bit_error_rates(1, raw=(2, 8), effective=(3, 14), symbol=(1, 15))
    hardware.phy(1).set_fec(phy.RS_544_PLR)
    hardware.phy(2).set_drop(phy.LOST_ALIGNMENT, blame=1)
    hardware.phy(2).set_obstacle(phy.TRAINING_FAILS)
    for supply in (1, 2):
        hardware.set_supply(supply, watts=100)
    daemon = make_ibmond(fabric, {"fabric": {"health_interval": "200ms",
                                             "cable_interval": "200ms"},
                                  "fabric:dump": full_dump(tmp_path)})
    add_adapter(daemon.scratch / "sys")
    daemon.start()
    daemon.wait_sweep()
    fabric.unlink("cn04")
    seen = set()

    def check(context):
        for oid, value in daemon.snmp.walk("1.3", context).items():
            column, ids = oid, []
            while column not in objects:
                column, _, last = column.rpartition(".")
                assert column, f"{oid} is in no MIB"
                ids.insert(0, int(last))
            name, syntax, index = objects[column]
            assert syntax.admits(value), f"{name}: {value.type} {value!r} is not a {syntax}"
            assert fits_index(ids, *index), f"{name}: {ids}"
            seen.add(name)

    def all_seen():
        hardware.phy(1).receive(1e12, [1e6] * 4, effective=9, symbol=9, bins={0: 1})
        for context in (None, "host", "leaf2"):
            check(context)
        return expected <= seen

    try:
        wait.until(all_seen, "every object to be served")
    finally:
        print("never served:", sorted(expected - seen))
    # Under snmpd's own index for ib0, and with the GID first.
    assert daemon.snmp.get("1.3.6.1.3.117.2.1.1.1.2.4") == 3
    assert daemon.snmp.get("1.3.6.1.3.117.2.1.3.1.3.4.1").raw == bytes.fromhex(
        "fe800000000000000002c90300000002 001049 00")
