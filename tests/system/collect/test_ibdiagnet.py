"""A subnet that is read from a db_csv: one run after another, hardware, and bad files."""

import gzip
import json
import os
import time

import pytest

from lab import paths
from lab.clocks import Clocks
from lab.fleet import Fleet
from lab.formats.db_csv import M_KEY, SM_KEY, DbCsv, guid, replace
from lab.process import run
from lab.topology import Topology
from lab.wait import until
from support.redfish import crawl, port_uri

FILE = "ibdiagnet2.db_csv"
START = 1_750_000_000  # 2025-06-15T15:06:40Z


def fabric_of(*hosts, trunk=True):
    topology = Topology()
    leaf, spine = topology.switch("leaf", 4), topology.switch("spine", 4)
    topology.link(leaf, 3, spine, 1)
    if trunk:
        topology.link(leaf, 4, spine, 2)
    for port, name in enumerate(hosts, 1):
        topology.link(leaf, port, topology.host(name), 1)
    return topology


TOPOLOGY = fabric_of("cn01 mlx5_0")
LEAF, SPINE, HOST = TOPOLOGY.nodes


def dump_at(seconds=0, topology=TOPOLOGY, **counters):
    """The counters are those of leaf port 3."""
    dump = DbCsv(topology, START + seconds)
    dump.row("PM_INFO", LEAF, 3).update(counters)
    return dump


def errors(count):
    return {"SymbolErrorCounter": count, "SymbolErrorCounterExt": count}


def once(path):
    result = run([paths.IBMOND, "--ibdiagnet", path, "--once"], check=False)
    for key in (M_KEY, SM_KEY):
        assert f"{key:x}" not in result.stdout + result.stderr
    report = json.loads(result.stdout)
    assert report["host"] is None
    subnet, = report["fabrics"]
    assert result.returncode == (1 if subnet["problem"] else 0)
    return subnet


def named(items, name):
    return next(item for item in items if item["name"] == name)


class Served(Fleet):
    def __init__(self, make_ibmond, folder, first, **keys):
        self.file = first.write(folder / FILE)
        super().__init__(make_ibmond(None, {"host": None, "fabric": {
            "enabled": None, "ibdiagnet": folder, "interval": "20ms", **keys}}))

    def take(self, dump):
        dump.write(self.file)
        self.wait_sweeps(1)


@pytest.fixture
def serve(make_ibmond, tmp_path):
    def start(first, **keys):
        served = Served(make_ibmond, tmp_path, first, **keys)
        served.clocks = Clocks(served.ibmond)
        served.ibmond.start()
        return served

    return start


def test_totals_rates_and_alarms_follow_the_times_of_the_runs(serve):
    site = serve(dump_at(**errors(1000)))
    assert site.counter(LEAF, 3, "SymbolErrors") == 1000
    assert site.port(LEAF, 3, "tx_kbps") is None
    assert site.counter(LEAF, 3, "RXLoopingErrors") is None
    assert site.condition(LEAF, 2) == "unused" and site.counter(LEAF, 2, "SymbolErrors") is None

    site.take(dump_at(300, PortXmitDataExtended=2**38 + 300 * 10**6, **errors(1025)))
    assert site.port(LEAF, 3, "tx_kbps") == pytest.approx(32000, abs=1)
    assert site.counter(LEAF, 3, "SymbolErrors") == 1025
    assert "25 SymbolErrors at leaf within 10m" in site.wait_event("link_errors")["msg"]

    # Without a new run, the alarm's window does not move, and nothing goes stale.
    site.clocks.skip(86400)
    site.wait_sweeps(1)
    assert site.port(LEAF, 3, "tx_kbps") == pytest.approx(32000, abs=1)
    site.take(dump_at(600, **errors(1025)))
    assert [name for name in site.event_names() if "link" in name] == ["link_errors"]
    site.take(dump_at(900, **errors(2)))  # cleared, as by ibdiagnet -pc
    site.wait_event("link_errors_ended")
    assert site.counter(LEAF, 3, "SymbolErrors") == 1027
    assert site.source("mads_sent") == 0


def test_runs_further_apart_than_a_window_stretch_its_limit(serve):
    site = serve(dump_at())
    # 19 in each ten minutes would be 114.
    site.take(dump_at(3600, **errors(114)))
    site.ibmond.stop()
    site.ibmond.start()
    site.wait_sweeps(1)
    assert site.event_names() == []
    site.take(dump_at(7200, **errors(229)))
    assert ("115 SymbolErrors at leaf within 1h, against a limit of 115"
            in site.wait_event("link_errors")["msg"])


def test_what_a_run_lacks_is_down_lost_or_unknown(serve):
    first = dump_at()
    first.add("TEMP_SENSING", LEAF, CurrentTemperature=51)
    site = serve(first)
    sensors = "1.3.6.1.2.1.99.1.1.1.4"
    assert len(site.ibmond.snmp.walk(sensors, LEAF.context)) == 1

    second = dump_at(60, fabric_of(trunk=False))
    del second.sections["PM_INFO"], second.sections["SM_INFO"]
    site.take(second)
    assert site.condition(LEAF, 4) == site.condition(SPINE, 2) == "down"
    assert site.reachability(HOST) == "unreachable"
    assert site.counter(LEAF, 3, "TXBytes") is None
    assert site.ibmond.snmp.walk(sensors, LEAF.context) == {}
    second.date += 600
    site.take(second)
    assert site.source("sm_state") == 1
    assert "link_down" in site.event_names() and "no_master_sm" not in site.event_names()

    third = dump_at(1200)
    third.sections["SM_INFO"][0]["SmState"] = 2
    site.take(third)
    assert site.condition(LEAF, 4) == "up" and site.reachability(HOST) == "reachable"
    third.date += 60
    site.take(third)
    site.wait_event("no_master_sm")


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_the_same_run_adds_nothing_and_an_older_one_is_refused(serve, end):
    counters = {"SymbolErrorCounter": 70, "PortRcvErrors": 9, "PortRcvErrorsExt": 9}
    site = serve(dump_at(**errors(50)))
    site.take(dump_at(600, **{**errors(50), **counters}))
    for restarts in (False, True):
        if restarts:
            getattr(site.ibmond, end)()
            site.ibmond.start()
        site.take(dump_at(600, **{**errors(50), **counters}))
        assert [site.counter(LEAF, 3, name) for name in ("SymbolErrors", "RXErrors")] == [70, 9]

    getattr(site.ibmond, end)()
    dump_at(300, **errors(5)).write(site.file)
    site.ibmond.start()
    assert ("run of 2025-06-15T15:11:40+00:00 is older than the counters already taken, of "
            "2025-06-15T15:16:40+00:00") in site.wait_event("collector_blocked")["msg"]
    site.take(dump_at(900, **{**errors(50), **counters}))
    site.wait_event("collector_running")
    assert site.counter(LEAF, 3, "SymbolErrors") == 70


def test_the_last_run_stays_while_a_file_is_unfinished_or_bad(serve):
    site = serve(dump_at(**errors(3)))
    text = dump_at(60, **errors(4)).text()
    for end in (0, text.index("START_PM_INFO"), text.index("START_INDEX_TABLE") - 30):
        site.file.write_text(text[:end])
        site.wait_sweeps(1)
        assert site.counter(LEAF, 3, "SymbolErrors") == 3
    site.file.unlink()
    site.wait_sweeps(1)
    site.file.write_text(text[:text.index("START_INDEX_TABLE")])
    site.ibmond.wait_log("without section INDEX_TABLE; keeping the last run")
    assert site.event_names() == []

    site.clocks.skip(301)
    assert "ends without section INDEX_TABLE" in site.wait_event("collector_blocked")["msg"]
    assert site.counter(LEAF, 3, "SymbolErrors") == 3 and site.source("links") == 3
    site.file.unlink()
    site.wait_sweeps(1)
    assert site.event_names() == ["collector_blocked"]
    site.file.write_text(text)
    site.wait_event("collector_running")
    site.wait_counter(LEAF, 3, "SymbolErrors", 4)

    replace(site.file, dump_at(120, **errors(4)).text().partition("\n")[2].encode())
    site.ibmond.wait_log("has no index to show its end")
    site.ibmond.wait_log("took the run", count=3)

    site.ibmond.reload()
    site.ibmond.wait_log("reloaded")
    site.wait_sweeps(1)
    served = json.dumps(crawl(site.ibmond.redfish)) + site.ibmond.log() + "".join(
        value.raw.hex() if isinstance(value, str) else f"{value:x}"
        for value in site.ibmond.snmp.walk("1").values())
    assert f"{LEAF.guid:x}" in served and site.counter(LEAF, 3, "SymbolErrors") == 4
    assert not any(f"{key:x}" in served or str(key) in served for key in (M_KEY, SM_KEY))


def test_a_dump_beyond_the_age_limit_is_stale(serve):
    now = int(time.time()) - START
    site = serve(dump_at(now), max_age="1h")
    assert site.condition(LEAF, 3) == "up"
    site.clocks.skip(3602)
    alarm = site.wait_event("collector_blocked")
    assert "older than max_age, which is 1h" in alarm["msg"] and "ibdiagnet" in alarm["remedy"]
    assert site.condition(LEAF, 3) == site.reachability(LEAF) == "unknown"
    assert site.counter(LEAF, 3, "TXBytes") is None
    assert site.ibmond.redfish.get(port_uri(LEAF, 3))["Status"].get("Health") is None
    site.take(dump_at(now + 3600))
    until(lambda: site.condition(LEAF, 3) == "up", "the new run")


def test_supplies_fans_error_rates_and_cables(tmp_path):
    dump = dump_at()
    for index, (present, state, fan) in enumerate([
            ("Yes", "OK", "OK"), ("Yes", "Error", "OK"), ("No", "N/A", "N/A"),
            ("Yes", "OK", "Error"), ("Yes", "N/A", "N/A")]):
        dump.add("POWER_SUPPLIES", LEAF, PSUIndex=index, IsPresent=present, DCState=state,
                 FanState=fan, SerialNumber=f"PS{index}")
    for index, speed in ((1, 9000), (2, 0), (3, "N/A")):
        dump.add("FANS_SPEED", LEAF, SensorIndex=index, FanSpeed=speed)
    dump.add("FANS_THRESHOLDS", LEAF, SensorIndex=1, MinSpeed=4000, MaxSpeed=20000)
    dump.add("TEMP_SENSING", LEAF, CurrentTemperature=61)
    dump.add("TEMPERATURE_SENSORS", LEAF, SensorIndex=2, SensorName='"amb"', Temperature="28.5")
    dump.add("SYSTEM_GENERAL_INFORMATION", LEAF, SerialNumber="S1", PartNumber="MQM8790",
             Revision="AA", ProductName='"Jaguar"')
    dump.add("PHY_DB16", LEAF, 3, field12=2, field13=8, field14=15, field15=255, field16="N/A",
             field17="N/A")
    dump.add("CABLE_INFO", LEAF, 3, Vendor='"Mellanox"', PN='"MFS1S00"', SN='"MT42"', Rev='"A2"',
             Temperature='"42C"', TypeDesc='"850 nm VCSEL"', SupplyVoltageReporting=32900)
    dump.add("CABLE_INFO", LEAF, 4, Vendor='"Acme"', PN='"DAC"', SN='"C1"', Rev='"A"',
             Temperature='"0C"', TypeDesc='"Copper cable- unequalized"', SupplyVoltageReporting=0)
    dump.add("CABLE_INFO", LEAF, 1, Unexpected="layout")
    subnet = once(dump.write(tmp_path / FILE))

    chassis = named(subnet["chassis"], "leaf")
    assert (chassis["serial"], chassis["part_number"]) == ("S1", "MQM8790")
    assert [(part["name"], part["state"]) for part in chassis["parts"]] == [
        ("supply 1", "Working"), ("supply 2", "Failed"), ("supply 3", "Absent"),
        ("supply 4", "Degraded"), ("supply 5", "Unknown"),
        ("fan 1", "Working"), ("fan 2", "Failed"), ("fan 3", "Unknown")]
    assert {sensor["name"]: sensor["value"] for sensor in chassis["sensors"]} == {
        "asic": 61, "amb 2": 28.5, "fan 1": 9000, "fan 2": 0, "fan 3": None}
    host, _, optical, copper = named(subnet["devices"], "leaf")["ports"]
    assert optical["bit_error_rates"] == {"Raw": 2e-8, "Effective": 0, "Symbol": None}
    assert [optical["cable"][key] for key in ("vendor", "serial", "celsius")] == [
        "Mellanox", "MT42", 42]
    assert (copper["cable"]["medium"], copper["cable"]["celsius"]) == ("PassiveCopper", None)
    assert host["cable"] is None and chassis["cables"] == 2


def test_speeds_and_silent_neighbors(tmp_path):
    dump = dump_at()
    dump.row("PORTS", LEAF, 3).update(LinkSpeedActv=4, LinkWidthActv=16)
    dump.add("EXTENDED_PORT_INFO", LEAF, 3, LinkSpeedActive="0x01")
    dump.row("PORTS", LEAF, 4)["LinkSpeedActv"] = 0x2000004  # faster than any known
    del dump.sections["LINKS"][2]
    subnet = once(dump.write(tmp_path / FILE))
    ports = named(subnet["devices"], "leaf")["ports"]
    assert [(port["width"], port["speed"]) for port in ports[2:]] == [(2, "FDR10"), (4, None)]
    assert "neighbor_silent" in {alarm["kind"] for alarm in subnet["alarms"]}


def test_forms_of_the_same_run(tmp_path):
    dump = dump_at(**errors(7))
    dump.row("NODES", HOST)["NodeDesc"] = '"a "b",c"'
    text = dump.text()
    without_index = text[text.index("START"):text.index("START_INDEX")]
    forms = {
        f"zipped/{FILE}.gz": text,
        "windows": "\ufeff" + text.replace("\n", "\r\n"),
        "spaced": text.replace("END_PORTS", "  \nEND_PORTS"),
        "unterminated": text.rstrip(),
        "spelling": text.replace("NodeGUID", " NodeGuid").replace("PortNum,", "PortNumber,"),
        "zone": text.replace("15:06:40 UTC +0000", "17:06:40 CEST +0200"),
        "unknown": text.replace("START_LINKS", 'START_NEW\nA\n"1,\nEND_NEW\nSTART_LINKS'),
        "old": "# Running timestamp : 2025-06-15 15:06:40 UTC +0000\n"
               + without_index[without_index.index("START_NODES"):],
    }
    expected = once(dump.write(tmp_path / FILE))
    assert expected["last_read"] == "2025-06-15T15:06:40+00:00"
    assert named(expected["devices"], 'a "b",c')["ports"][0]["peer"]["name"] == "leaf"
    for name, form in forms.items():
        replace(tmp_path / name, form.encode())
        found = once(tmp_path / name.partition("/")[0])
        assert (found["devices"], found["last_read"]) == (expected["devices"],
                                                          expected["last_read"]), name


def test_a_bad_file_is_refused_with_its_line_and_cause(tmp_path):
    text = dump_at().text()
    key, leaf = guid(M_KEY), guid(LEAF.guid)
    cases = [
        (f"{leaf},\"leaf\"", '0xswitch1,"leaf"', "NODES: NodeGUID is not a GUID"),
        ('"spine",4,2', '"spine",255,2', "NODES: NumPorts is not a number from 1 to 254"),
        (f'{guid(SPINE.guid)},"spine"', f'{leaf},"spine"', "NODES: an earlier row has the same"),
        ('"spine"', '"spine', "NODES: a quote is not closed"),
        (",NumPorts", ",Ports", "NODES: the column NumPorts is missing"),
        (f"{leaf},3,{leaf}", f"{leaf},9,{leaf}", "PORTS: NODES has no such node, or the node no"),
        (f"{leaf},3,{leaf}", f"{leaf},{key},{leaf}", "PORTS: PortNum is not a number"),
        (f"{leaf},3,{leaf},", f"{leaf},3,", "PORTS: the row has 16 fields, not 17"),
        (f"{leaf},3,0,", f"{leaf},3,65536,", "PM_INFO: SymbolErrorCounter is above 65535"),
        (f"{leaf},3,0,", f"{leaf},3,1e3,", "PM_INFO: SymbolErrorCounter is not a number"),
        (f"{leaf},4,{guid(SPINE.guid)}", f"{leaf},2,{guid(SPINE.guid)}", "LINKS: PORTS has no row"),
        (f"{guid(SPINE.guid)},2\n", f"{guid(SPINE.guid)},1\n", "LINKS: an earlier row links one"),
        ("2025-06-15", "15.06.2025", "RUN_INFO: Date is not a time"),
        ("END_NODES\n\n", "", "END_NODES is missing"),
        ("START_PORTS", key, "expected the START_ line"),
        ('"spine"', "x" * 2**20, "the line is longer than 1 MiB"),
        ('"spine"', "\0", "it holds NUL bytes"),
    ]
    path = tmp_path / FILE
    for old, new, cause in cases:
        path.write_text(text.replace(old, new, 1))
        subnet = once(path)
        assert f"{path}:{text[:text.index(old)].count(chr(10)) + 1}: {cause}" in subnet["problem"]
        assert subnet["devices"] == []

    zipped = gzip.compress(text.encode())
    for content, cause in [
            (text[:text.index("END_PORTS") - 9].encode(), "the file ends inside section PORTS"),
            (b"", "the file ends without section NODES"),
            (zipped[:-4], "the compressed data ends too early"),
            (zipped[:-8] + bytes(8), "the compressed data is damaged"),
            (dump_at(10**9).text().encode(), "is in the future")]:
        path.write_bytes(content)
        assert cause in once(path)["problem"]
    os.truncate(path, 2**30 + 1)
    assert "larger than the limit of 1024 MiB" in once(path)["problem"]
    assert "No such file" in once(tmp_path / "none")["problem"]


@pytest.mark.full
def test_the_size_limit_holds_after_decompression(tmp_path):
    path = tmp_path / f"{FILE}.gz"
    path.write_bytes(gzip.compress(f"#{'.' * 1022}\n".encode() * 1024) * 1025)
    assert "more than the limit of 1024 MiB" in once(path)["problem"]


def test_only_dumps_means_no_adapter_is_opened(make_ibmond, tmp_path):
    path = dump_at().write(tmp_path / FILE)
    daemon = make_ibmond(None, {"host": None, "fabric": {"enabled": None, "ibdiagnet": path}})
    trace = tmp_path / "trace"
    for arguments in (["--ibdiagnet", path], ["--config", daemon.config_file]):
        run(["strace", "-f", "-o", trace, "-e", "trace=%file", paths.IBMOND, *arguments, "--once"],
            {"ASAN_OPTIONS": "detect_leaks=0"})
        assert str(path) in trace.read_text() and "infiniband" not in trace.read_text()

    daemon.configure({"fabric": {"clear_counters": True}})
    assert "clear_counters: cannot be done with ibdiagnet" in daemon.run("--check-config").stderr
    daemon.configure({"fabric": {"enabled": True, "ibdiagnet": None, "max_age": "1h"}})
    assert "max_age: works only with ibdiagnet" in daemon.run("--check-config").stderr
    assert run([paths.IBMOND, "--ibdiagnet", path], check=False).returncode == 2
