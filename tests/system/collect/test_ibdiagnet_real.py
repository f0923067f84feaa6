"""A real run of ibdiagnet on an NDR fabric, through SNMP and Redfish. Expected values are from the
sample's notes, and from the other files of the same run."""

import gzip
import json
import re
from collections import Counter, defaultdict

import pytest

from lab import paths
from lab.daemon import Ibmond
from lab.fleet import COUNTERS, OBJECTS
from lab.process import run
from support.redfish import (CHASSIS, FABRIC, Bundle, oem, oem_errors, oem_schema,
                             one_connection)

MASTER = 0xb0cf0e0300d33fc0
FLAPPING, IMPOSSIBLE = (0x5c25730300f3df50, 1), (0x5c25730300e68e76, 1)
FEC_NAMES = {6: "RS544", 8: "RS271PLR"}

# In the order of COUNTERS: the names in ibdiagnet2.pm of a counter's narrow and wide forms.
PM_NAMES = dict(zip(COUNTERS, (line.split() for line in """\
    port_xmit_data port_xmit_data_extended
    port_rcv_data port_rcv_data_extended
    port_xmit_pkts port_xmit_pkts_extended
    port_rcv_pkts port_rcv_pkts_extended
    port_unicast_xmit_pkts
    port_unicast_rcv_pkts
    port_multicast_xmit_pkts
    port_multicast_rcv_pkts
    symbol_error_counter symbol_error_counter_extended
    link_error_recovery_counter link_error_recovery_counter_extended
    link_down_counter link_downed_counter_extended
    port_rcv_errors port_rcv_errors_extended
    port_rcv_remote_physical_errors port_rcv_remote_physical_errors_extended
    port_rcv_switch_relay_errors port_rcv_switch_relay_errors_extended
    port_xmit_discard port_xmit_discards_extended
    port_xmit_constraint_errors port_xmit_constraint_errors_extended
    port_rcv_constraint_errors port_rcv_constraint_errors_extended
    local_link_integrity_errors local_link_integrity_errors_extended
    excessive_buffer_errors excessive_buffer_overrun_errors_extended
    vl15_dropped vl15_dropped_extended
    port_xmit_wait port_xmit_wait_extended
    qp1_dropped_extended
    port_local_physical_errors
    port_malformed_packet_errors
    port_buffer_overrun_errors
    port_dlid_mapping_errors
    port_vl_mapping_errors
    port_looping_errors
    port_inactive_discards
    port_neighbor_mtu_discards
    port_sw_lifetime_limit_discards
    port_sw_hoq_lifetime_limit_discards""".splitlines()), strict=True))


def find(resource, name):
    """A property at any depth."""
    if name in resource:
        return resource[name]
    return next((found for value in resource.values() if isinstance(value, dict)
                 if (found := find(value, name)) is not None), None)


class Site:
    def __init__(self, daemon, folder):
        self.daemon, self.folder = daemon, folder
        self.chips, self.ports = {}, {}
        switches = {int(each["Id"], 16) for each in
                    daemon.redfish.get(f"{FABRIC}/Switches?$expand=.")["Members"]}
        with one_connection(daemon.redfish) as request:
            for (guid,) in self.column(3, 2):
                uri = (f"{FABRIC}/Switches/{guid:016x}" if guid in switches else
                       f"{CHASSIS}/{guid:016x}/NetworkAdapters/{guid:016x}")
                response = request(uri)
                chip = json.load(response)
                if response.status == 200:
                    self.chips[guid] = chip
                    ports = json.load(request(f"{uri}/Ports?$expand=.($levels=2)"))["Members"]
                    self.ports |= {(guid, int(port["Id"])): port for port in ports}

    def file(self, suffix):
        return gzip.decompress((self.folder / f"ibdiagnet2.{suffix}.gz").read_bytes()).decode()

    def column(self, table, column):
        """By (GUID,) or (GUID, port)."""
        prefix = f"{OBJECTS}.{table}.1.{column}"
        rows = {}
        for oid, value in self.daemon.snmp.walk(prefix).items():
            index = [int(part) for part in oid[len(prefix) + 1:].split(".")]
            rows[(int.from_bytes(bytes(index[:8]), "big"), *index[8:])] = value
        return rows

    def counter(self, name):
        """By port. SNMP and Redfish must agree."""
        totals = self.column(5, list(COUNTERS).index(name) + 1)
        for end, port in self.ports.items():
            assert find(port["Metrics"], name) == totals.get(end), (name, end)
        return totals


@pytest.fixture(scope="module")
def site(test_data, tmp_path_factory):
    folder = test_data / "samples/ibdiagnet/ndr-2025-03-31"
    daemon = Ibmond(tmp_path_factory.mktemp("lab"), None,
                    {"host": None, "fabric": {"enabled": True, "ibdiagnet": folder,
                                              "interval": "1h"}})
    daemon.start()
    try:
        yield Site(daemon, folder)
    finally:
        daemon.stop()


def check_devices(site):
    subnet = oem(site.daemon.redfish.get(FABRIC))
    source = {int(oid.split(".")[-4]): value
              for oid, value in site.daemon.snmp.walk(f"{OBJECTS}.2.1").items()}
    assert [subnet[name] for name in ("SwitchCount", "AdapterCount", "LinkCount")] == [
        source[10], source[11], source[14]] == [9, 256, 271]
    assert Counter(site.column(3, 15).values()) == {0xd2f2: 9, 0x1021: 256, 0xcf09: 7}
    assert Counter(site.column(3, 26).values())[1] == 7
    assert [guid for (guid,), name in site.column(3, 3).items() if "MQM9700" in name] == [MASTER]
    assert subnet["Collector"]["LastReadTime"] == "2025-03-31T23:43:18+00:00"

    manager = subnet["SubnetManager"]
    assert (manager["State"], manager["LID"], manager["Priority"]) == ("Master", 180, 12)
    assert int(manager["PortGUID"].replace(":", ""), 16) == MASTER
    assert (source[21], source[22].raw, source[23], source[24]) == (
        5, MASTER.to_bytes(8, "big"), 180, 12)

    context = f"{MASTER:016x}"
    sensor, = site.daemon.redfish.get(f"{CHASSIS}/{context}/Sensors?$expand=.")["Members"]
    tenths, = site.daemon.snmp.walk("1.3.6.1.2.1.99.1.1.1.4", context).values()
    precision, = site.daemon.snmp.walk("1.3.6.1.2.1.99.1.1.1.3", context).values()
    assert sensor["Reading"] == tenths / 10**precision == 46
    assert oem(site.daemon.redfish.get(f"{CHASSIS}/{context}"))["UptimeSeconds"] == 1387025
    assert site.daemon.snmp.get("1.3.6.1.2.1.25.1.1.0", context) == 138702500

    firmware, psids = site.column(3, 21), site.column(3, 20)
    assert firmware[MASTER, ] == site.chips[MASTER]["FirmwareVersion"] == "31.2012.1024"
    assert len([psid for psid in psids.values() if psid]) == 265
    versions = {"31.2012.1024": 7, "31.2012.1068": 1}
    assert Counter(firmware[key] for key in psids if psids[key] == "MT_0000000579") == versions
    assert Counter(chip["FirmwareVersion"] for chip in site.chips.values()
                   if oem(chip).get("PSID") == "MT_0000000579") == versions
    mixed = re.findall(r"event=mixed_firmware .*", site.daemon.log())
    assert len(mixed) == 1 and "MT_0000000579" in mixed[0]


def check_links(site):
    expected, node = {}, None
    for line in site.file("ibnetdiscover").splitlines():
        if found := re.match(r'(?:Switch|Ca)\s+\d+ "[SH]-(\w+)"', line):
            node = int(found[1], 16)
        elif found := re.match(r'\[(\d+)\].*?"[SH]-(\w+)"\[(\d+)\].* 4xNDR', line):
            expected[node, int(found[1])] = (int(found[2], 16), int(found[3]))
    assert len(expected) == 542

    numbers = site.column(4, 21)
    assert {end: (int.from_bytes(guid.raw, "big"), numbers[end])
            for end, guid in site.column(4, 20).items()} == expected
    assert site.column(4, 10) == dict.fromkeys(expected, 4)
    assert site.column(4, 12) == dict.fromkeys(expected, 400_000)
    fec, labels = site.column(4, 36), site.column(4, 37)
    assert (Counter(fec.values())[6], Counter(fec.values())[8]) == (320, 208)
    assert labels[MASTER, 1] == "1/1/1" and labels[MASTER, 64] == "1/32/2"
    assert len(site.ports) >= 9 * 65 + 256
    for end, port in site.ports.items():
        ours = oem(port)
        peer = ours.get("Peer") or {}
        assert (peer.get("NodeGUID") and (int(peer["NodeGUID"].replace(":", ""), 16),
                                          peer["PortNumber"])) == expected.get(end), end
        assert ours.get("Label") == labels.get(end)
        if end in expected:
            assert (port["ActiveWidth"], ours["Speed"]) == (4, "NDR")
            assert fec[end] not in FEC_NAMES or ours["FECMode"] == FEC_NAMES[fec[end]]


def check_counters(site):
    node_of = {(int.from_bytes(guid.raw, "big"), end[1]): end
               for end, guid in site.column(4, 17).items()}
    expected = defaultdict(dict)
    for number, guid, body in re.findall(r"^Port=(\d+) .*?GUID=(\w+) .*\n-+\n((?:\w+=.*\n)+)",
                                         site.file("pm"), re.MULTILINE):
        values = {name: int(text, 16) for name, text in re.findall(r"(\w+)=(0x\w+)", body)}
        for ours, forms in PM_NAMES.items():
            # Errors are the higher of their forms that can be true. Traffic is the wide form.
            known = [values[form] for form in forms if values.get(form, 2**62) < 2**62]
            if known:
                expected[ours][node_of[int(guid, 16), int(number)]] = (
                    known[-1] * 4 if ours.endswith("Bytes") else
                    known[-1] if ours.endswith(("Frames", "Wait")) else max(known))
    totals = {name: site.counter(name) for name in COUNTERS}
    assert len(totals["TXBytes"]) == 542
    for name in COUNTERS:
        assert totals[name] == expected[name], name

    assert totals["TXBytes"][MASTER, 1] == 4 * 299195507523
    assert totals["TXWait"][MASTER, 1] == 9463628588
    downs = totals["LinkDowned"]
    assert sum(count >= 5 for count in downs.values()) == 260
    assert max(downs.items(), key=lambda item: item[1]) == ((0xfc6a1c03008a5c00, 27), 102)
    adapters = {guid for (guid,), device in site.column(3, 15).items() if device == 0x1021}
    assert sum(downs[guid, 1] == 0 for guid in adapters) == 255

    symbols = {end: count for end, count in totals["SymbolErrors"].items() if count}
    full = {end for end, count in symbols.items() if count == 65535}
    assert (len(symbols), len(full)) == (14, 5)
    bit = list(COUNTERS).index("SymbolErrors")
    assert full == {end for end, bits in site.column(4, 29).items()
                    if bits.raw[bit // 8:] and bits.raw[bit // 8] & 0x80 >> bit % 8}
    assert full == {end for end, port in site.ports.items()
                    if "SymbolErrors" in (find(port["Metrics"], "SaturatedCounters") or [])}
    assert [totals[name][FLAPPING] for name in ("LinkDowned", "RXErrors", "TXDiscards")] == [
        55, 1436771, 111911]
    assert totals["RXErrors"][IMPOSSIBLE] <= 65535
    assert site.daemon.log().count("5c25730300e68e76 port 1: ignoring a value of RXErrors") == 1


def test_every_expected_value(site, test_data):
    check_devices(site)
    check_links(site)
    check_counters(site)
    port = site.daemon.redfish.get(f"{FABRIC}/Switches/{MASTER:016x}/Ports/1")
    assert Bundle(test_data / "redfish/json-schema").errors(port) == []
    assert oem_errors(oem_schema(site.daemon.redfish), oem(port)) == []


def test_tick_gives_the_unit_of_waiting(site, make_ibmond, tmp_path):
    """A second run, 100 s later, in which the master's port 1 has waited. Tick 7 is 8 bytes."""
    path = tmp_path / "db_csv"
    path.write_text(site.file("db_csv"))
    daemon = make_ibmond(None, {"host": None, "fabric": {"enabled": True, "ibdiagnet": path}})
    daemon.start()
    path.write_text(site.file("db_csv").replace("23:43:18 UTC", "23:44:58 UTC")
                    .replace(",9463628588,", f",{9463628588 + 10**11},"))
    daemon.reload()
    daemon.wait_log("took the run", count=2)
    lost = f"{OBJECTS}.4.1.33.{'.'.join(map(str, MASTER.to_bytes(8, 'big')))}.1"
    assert daemon.process.until(lambda: daemon.snmp.get(lost), "the rate") == pytest.approx(
        64e6, rel=1e-4)


def test_the_edited_sample_is_refused(test_data):
    result = run([paths.IBMOND, "--ibdiagnet", test_data / "samples/ibdiagnet/edited-five-nodes",
                  "--once"], check=False)
    assert result.returncode == 1
    assert "ibdiagnet2.db_csv.gz:3: NODES: NodeGUID is not a GUID" in result.stderr
