"""ibdiagnet2.cables: a real file, whose expected values are from the sample's notes and its own
text, and files of another run than the db_csv beside them."""

import gzip
import json
import re
import shutil
import time
from collections import Counter, defaultdict

import pytest

from lab import paths
from lab.fleet import OBJECTS, guid_index
from lab.formats.cables import cables_text
from lab.formats.db_csv import DbCsv, replace
from lab.process import run
from lab.topology import small_fabric
from lab.wait import until
from support.redfish import CHASSIS, FABRIC, one_connection, port_uri

CABLES, DB_CSV = "ibdiagnet2.cables", "ibdiagnet2.db_csv"
FIRST = 0xb0cf0e0300e5b940
TOPOLOGY = small_fabric()
LEAF = TOPOLOGY["leaf1"]
DARK = {"RX1 Power": "inf mW, 65496.000 dBm"}
SERIAL, CELSIUS, VOLTS = 12, 19, 20
LANE_RX, LANE_BIAS = 2, 4


@pytest.fixture
def real(test_data, tmp_path):
    """The db_csv of 31 March, and the cables of 15 March."""
    samples = test_data / "samples/ibdiagnet"
    shutil.copyfile(samples / f"ndr-2025-03-31/{DB_CSV}.gz", tmp_path / f"{DB_CSV}.gz")
    shutil.copyfile(samples / f"ndr-2025-03-15-cables/{CABLES}.gz", tmp_path / f"{CABLES}.gz")
    return tmp_path


def records(folder):
    text = gzip.decompress((folder / f"{CABLES}.gz").read_bytes()).decode()
    return {(int(guid, 16), int(port)): dict(re.findall(r"^(.+?): +(.*)$", body, re.MULTILINE))
            for port, guid, body in re.findall(r"^Port=(\d+) \S+ GUID=(\S+).*\n((?:.+\n)+)", text,
                                               re.MULTILINE)}


def serving(start_ibmond, folder, **keys):
    return start_ibmond(None, {"host": None,
                               "fabric": {"enabled": True, "ibdiagnet": folder, **keys}})


def once(folder):
    result = run([paths.IBMOND, "--ibdiagnet", folder, "--once"])
    return json.loads(result.stdout)["fabrics"][0], result.stderr


def modules(subnet):
    return {(device["name"], port["number"]): port["cable"]
            for device in subnet["devices"] for port in device["ports"] if port["cable"]}


def table(daemon, number):
    rows = defaultdict(dict)
    for oid, value in daemon.snmp.walk(f"{OBJECTS}.{number}.1").items():
        column, _, index = oid.removeprefix(f"{OBJECTS}.{number}.1.").partition(".")
        rows[index][int(column)] = value
    return rows


def test_the_real_file_through_snmp(real, start_ibmond):
    daemon = serving(start_ibmond, real)
    cables, lanes = table(daemon, 12), table(daemon, 13)
    assert {index: row[SERIAL] for index, row in cables.items()} == {
        f"{guid_index(guid)}.{port}": fields["SN"]
        for (guid, port), fields in records(real).items()}
    assert len(cables) == 510 and len({row[SERIAL] for row in cables.values()}) == 387
    # OSFP; passive copper and transceivers.
    assert Counter((row[7], row[8]) for row in cables.values()) == {(6, 2): 198, (6, 5): 312}
    assert all((CELSIUS in row) == (VOLTS in row) == (row[8] == 5) for row in cables.values())
    assert max(row.get(CELSIUS, 0) for row in cables.values()) == 690
    first = cables[f"{guid_index(FIRST)}.1"]
    assert [first[column] for column in (9, 10, CELSIUS, 16, VOLTS)] == [
        "FS", "OSFP-SR8-800G", 580, 8, 3303]
    assert len(lanes) == 4 * 312
    assert lanes[f"{guid_index(FIRST)}.1.1"][LANE_BIAS] == 7242
    # In tenths of a microwatt: 0 dBm, 2 dBm and -40 dBm.
    assert Counter(row[LANE_RX] for index, row in lanes.items() if index.endswith(".1")) == {
        10000: 140, 15849: 168, 1: 4}


def test_the_real_file_through_redfish(real, start_ibmond):
    daemon = serving(start_ibmond, real)
    switches = {each["@odata.id"][-16:]
                for each in daemon.redfish.get(f"{FABRIC}/Switches")["Members"]}
    light = {"-999.999": 1, "1.585": 1.5849}
    with one_connection(daemon.redfish) as request:
        for (guid, number), fields in records(real).items():
            name = f"{guid:016x}"
            device = (f"{FABRIC}/Switches/{name}" if name in switches
                      else f"{CHASSIS}/{name}/NetworkAdapters/{name}")
            port = json.load(request(f"{device}/Ports/{number}?$expand=."))
            sfp, module = port["SFP"], port["Oem"]["Ibmond"]["Module"]
            [metrics], is_copper = port["Metrics"]["Transceivers"], "Copper" in fields["Type"]
            assert [sfp[key] for key in ("Manufacturer", "PartNumber", "SerialNumber", "Type")] == [
                fields["Vendor"], fields["PN"], fields["SN"], "OSFP"]
            assert sfp["MediumType"] == ("Copper" if is_copper else "FiberOptic")
            assert module["PowerClass"] == int(fields["PowerClass"])
            assert (module["ReadingTime"], module["BadChecksum"], sfp["Status"]["Health"]) == (
                "2025-03-15T06:54:44+00:00", None, None)
            assert port["EnvironmentMetrics"]["TemperatureCelsius"]["Reading"] == (
                None if is_copper else int(fields["Temperature"][:-1]))
            assert metrics["SupplyVoltage"] == (
                None if is_copper else int(fields["Supply Voltage Reporting"][:-2]) / 1e6)
            assert len(metrics["ByLane"]) == (0 if is_copper else 4)
            for lane, served in enumerate(metrics["ByLane"], 1):
                milliwatts, _, dbm, _ = fields[f"RX{lane} Power"].split()
                assert served["RXInputPowerMilliWatts"] == (
                    light.get(milliwatts) or {"65496.000": 0.0001, "65534.000": 0.631}[dbm])
                assert served["TXBiasCurrentMilliAmps"] == float(fields[f"TX{lane} Bias"][:-3])
    assert "event=cable" not in daemon.log()


def test_the_real_file_as_part_of_the_same_run_faults_only_dark_links(real):
    text = gzip.decompress((real / f"{CABLES}.gz").read_bytes())
    replace(real / f"{CABLES}.gz", text.replace(b"2025-03-15 06:54:44", b"2025-03-31 23:43:18"))
    subnet, _ = once(real)
    # The fourth dark port has no link, and copper's zeroes and flags mean nothing.
    assert {(device["guid"], port["number"]) for device in subnet["devices"]
            for port in device["ports"] if port["cable"] and port["cable"]["health"] != "OK"} == {
        (guid, 32) for guid in ("b0cf0e0300e5b940", "fc6a1c03008a4dc0", "fc6a1c03008a5c00")}


def test_cables_of_another_run_keep_their_time_and_give_no_verdict(start_ibmond, tmp_path):
    now = time.time()

    def write(age, cables_age=None, ports=None):
        if cables_age:
            replace(tmp_path / CABLES, cables_text(now - cables_age, ports).encode())
        DbCsv(TOPOLOGY, now - age).write(tmp_path / DB_CSV)

    def served(age):
        stamp = time.strftime("%FT%T+00:00", time.gmtime(int(now - age)))
        until(lambda: daemon.redfish.get(FABRIC)["Oem"]["Ibmond"]["Dump"]["Time"] == stamp, stamp)
        sfps = [daemon.redfish.get(port_uri(LEAF, number)).get("SFP") or {} for number in (1, 2)]
        return [(sfp["SerialNumber"], sfp["Status"]["Health"]) if sfp.get("SerialNumber") else None
                for sfp in sfps]

    write(900, 1800, {(LEAF, 1): DARK, (LEAF, 2): {"SN": "second"}})
    daemon = serving(start_ibmond, tmp_path, max_age="1h")
    assert served(900) == [("LC0003", None), ("second", None)]
    write(800, 800, {(LEAF, 1): {}})
    assert served(800) == [("LC0003", "OK"), None]
    replace(tmp_path / CABLES, cables_text(now - 700, {(LEAF, 2): {}}).encode()[:-60])
    write(700)
    assert served(700) == [("LC0003", None), None]
    daemon.wait_log(rf"{CABLES}:\d+: the file is cut short")
    write(600, 4000, {(LEAF, 1): {}})
    assert served(600) == [None, None]
    write(500, 500, {(LEAF, 1): {}})
    assert served(500) == [("LC0003", "OK"), None]
    (tmp_path / CABLES).unlink()
    write(400)
    assert served(400) == [None, None]
    assert "event=cable" not in daemon.log()


def test_values_that_a_module_lacks_are_unknown(tmp_path):
    DbCsv(TOPOLOGY, 1_750_000_000).write(tmp_path / DB_CSV)
    replace(tmp_path / CABLES, cables_text(1_750_000_000, {
        (LEAF, 1): {"Temperature": "0C", "AlarmTemperatureHighThresh": "0C", "Length": "30 m",
                    "AlarmTemperatureLowThresh": "0C", "RX1 Power": "-999.999 mW, 0.000 dBm",
                    "RXPowerHighThresh": "0", "RXPowerLowThresh": "0", "Vendor": "a\x1b[2Jb"},
        (LEAF, 2): {"Source": "SMP", "Temperature": "N/A", "RX1 Power": "0.100 mW, -10.0 dBm"},
        (LEAF, 3): {"Vendor": "NA", "PN": "NA", "SN": "NA"},
        (TOPOLOGY["cn01"], 1): {"Temperature": "0C"}}).encode())
    found = modules(once(tmp_path)[0])
    assert set(found) == {("leaf1", 1), ("leaf1", 2), ("cn01", 1)}
    first, second = found["leaf1", 1], found["leaf1", 2]
    assert (first["celsius"], first["medium"], first["vendor"]) == (None, "ActiveOptical", "a?[2Jb")
    assert first["monitors"]["RXPower"]["values"] == [None]
    light = second["monitors"]["RXPower"]
    assert (second["celsius"], light["values"], light["limits"]) == (None, [0.1], {})
    assert found["cn01", 1]["celsius"] == 0


def test_a_bad_file_is_refused_with_its_line_and_cause(tmp_path):
    DbCsv(TOPOLOGY, 1_750_000_000).write(tmp_path / DB_CSV)
    good = cables_text(1_750_000_000, {(LEAF, 1): {}, (LEAF, 2): {}}).encode()
    for content, cause in [
            (good[:good.index(b"PN")], ':8: the file is cut short: it lacks "# File closed at"'),
            (b"", ':1: the file is cut short: it lacks "# Running timestamp"'),
            (gzip.compress(good)[:-20], ": the compressed data ends too early"),
            (good.replace(b"Port=2", b"Port=1"), ":22: this port is listed twice"),
            (good.replace(b"GUID=0x", b"GUID=0xswitch"), ":4: expected a port from 1 to 254"),
            (good.replace(b"# Running", b"#"), ':4: no "# Running timestamp" comes first'),
            (good.replace(b"2025-06", b"June", 1), ":1: the timestamp is not a time such as"),
            (good.replace(b"2025-06", b"2999-06"), ": its run is in the future"),
            (good + good, ":40: text follows the file's closing line")]:
        replace(tmp_path / CABLES, content)
        subnet, log = once(tmp_path)
        assert re.search(rf"warning: .*/{CABLES}(:\d+)?{re.escape(cause)}", log), log
        assert subnet["links"] == 6 and modules(subnet) == {}
