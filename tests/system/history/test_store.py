"""history.db: its sums against perfquery's, and what crashes, clocks and bad files do to it."""

import random
import resource
import sqlite3
import time
from collections import Counter
from contextlib import closing

import pytest

from lab.clocks import Clocks
from lab.disk import Disk
from lab.fleet import Fleet, from_perfquery
from lab.formats.db_csv import DbCsv
from lab.topology import Topology
from lab.wait import until
from support.redfish import ROOT, oem

REPORTS = f"{ROOT}TelemetryService/MetricReports"
COUNTERS = {"TXBytes": "PortXmitData", "RXBytes": "PortRcvData", "TXWait": "PortXmitWait",
            "SymbolErrors": "SymbolErrorCounter", "RXErrors": "PortRcvErrors",
            "TXDiscards": "PortXmitDiscards", "LinkDowned": "LinkDownedCounter"}
ERRORS = ["SymbolErrors", "RXErrors", "TXDiscards", "LinkDowned"]
PORTS = [("leaf1", 1), ("leaf2", 2), ("spine1", 1), ("cn01", 1), ("cn03", 1)]
MINUTE, HOUR, YEAR = 60, 3600, 365 * 86400


def values(ibmond, node, port, query="Since=1d"):
    return ibmond.redfish.get(f"{REPORTS}/Ports-{node.guid:016x}?Port={port}&{query}")[
        "MetricValues"]


def recorded(ibmond, fabric, names=COUNTERS):
    return {(node, port, value["MetricId"]): int(value["MetricValue"]) for node, port in PORTS
            for value in values(ibmond, fabric[node], port) if value["MetricId"] in names}


def hardware(fabric, names=COUNTERS):
    return Counter({(node, port, name): value for node, port in PORTS
                    for name, value in from_perfquery(
                        fabric.perfquery(node, port) | fabric.perfquery(node, port, True)).items()
                    if name in names})


def add_counts(fabric, dice):
    for node, port in PORTS:
        for name, counter in COUNTERS.items():
            most = 3 if name in ERRORS else 10**6
            fabric.add_to_counter(node, port, counter, dice.randint(1, most))


def start_with_clocks(fabric, make_ibmond, config=None):
    clocks = Clocks(ibmond := make_ibmond(fabric, config))
    ibmond.start()
    return ibmond, clocks, Fleet(ibmond)


def events(ibmond):
    report = ibmond.redfish.get(f"{REPORTS}/Events?Since=1d")
    return [event["Alarm"]["Event"] for event in reversed(oem(report)["Events"])]


def written(ibmond, sql):
    with closing(sqlite3.connect(f"file:{ibmond.state_dir}/history.db?mode=ro", uri=True)) as db:
        return db.execute(sql).fetchone()[0]


def test_sums_equal_the_growth_of_perfquerys_counters_also_across_a_restart(fabric, make_ibmond):
    dice = random.Random(1)
    add_counts(fabric, dice)
    before = hardware(fabric)
    ibmond, clocks, fleet = start_with_clocks(fabric, make_ibmond)
    for seconds in MINUTE, HOUR:
        add_counts(fabric, dice)
        fleet.wait_sweeps(1)
        clocks.skip(seconds)
    ibmond.stop()
    add_counts(fabric, dice)
    ibmond.start()
    add_counts(fabric, dice)
    fleet.wait_sweeps(1)
    growth = hardware(fabric) - before
    assert len(growth) == len(PORTS) * len(COUNTERS) and recorded(ibmond, fabric) == growth


def test_a_crash_neither_loses_nor_repeats_errors_and_events(fabric, make_ibmond):
    dice = random.Random(2)
    ibmond, clocks, fleet = start_with_clocks(fabric, make_ibmond, {"alarm:quiet": {
        "kinds": "link_errors, link_flapping", "severity": "off"}})
    add_counts(fabric, dice)
    fabric.unlink("cn04")
    fleet.wait_event("link_down")
    fleet.wait_sweeps(1)
    clocks.skip(MINUTE)
    until(lambda: written(ibmond, "SELECT count(*) FROM baselines"), "a minute to be written")
    add_counts(fabric, dice)
    fleet.wait_sweeps(1)
    ibmond.kill()
    add_counts(fabric, dice)
    fabric.relink("cn04")
    ibmond.start()
    fleet.wait_event("link_up")
    assert recorded(ibmond, fabric, ERRORS) == hardware(fabric, ERRORS)
    assert [name for name in events(ibmond) if "link" in name] == ["link_down", "link_up"]


@pytest.mark.parametrize("seconds", [YEAR, pytest.param(-YEAR, marks=pytest.mark.full),
                                     pytest.param(-10, marks=pytest.mark.full)])
def test_a_date_that_is_wrong_for_a_while_erases_nothing(seconds, fabric, make_ibmond):
    ibmond, clocks, fleet = start_with_clocks(fabric, make_ibmond)
    add_counts(fabric, random.Random(3))
    fleet.wait_sweeps(1)
    clocks.step(seconds)
    for _ in range(2):
        fleet.wait_sweeps(1)
        clocks.skip(MINUTE)
    ibmond.stop()
    ibmond.start()
    clocks.step(-seconds)
    fleet.wait_sweeps(1)
    assert recorded(ibmond, fabric) == hardware(fabric)


def test_a_corrupt_file_is_set_aside_and_the_state_is_kept(fabric, start_ibmond):
    fleet = Fleet(ibmond := start_ibmond(fabric))
    fabric.unlink("cn04")
    fleet.wait_event("link_down")
    file = ibmond.state_dir / "history.db"
    for spoil in lambda data: data[:5000], lambda data: data[:4096] + b"\xa5" * len(data[4096:]):
        ibmond.stop()
        file.write_bytes(spoiled := spoil(file.read_bytes()))
        ibmond.start()
        assert "history.db is corrupt" in ibmond.log()
        assert [each.read_bytes() for each in file.parent.glob("*.corrupt-?")] == [spoiled]
        assert events(ibmond) == ["link_down"] and fleet.events() == []


def test_a_newer_format_is_left_untouched_and_monitoring_goes_on(fabric, start_ibmond):
    ibmond = start_ibmond(fabric, {"alarm:soon": {"kinds": "history_unsaved", "hold": "0"}})
    ibmond.stop()
    file = ibmond.state_dir / "history.db"
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 1000")
    before = file.read_bytes()
    ibmond.start()
    fleet = Fleet(ibmond)
    assert "has format 1000, from a newer ibmond" in fleet.wait_event("history_unsaved")["msg"]
    reply = ibmond.redfish.request("GET", f"{REPORTS}/Report")
    assert reply.status == 503 and "newer ibmond" in str(reply.json)
    fabric.unlink("cn04")
    fleet.wait_event("link_down")
    assert file.read_bytes() == before

    for each in file.parent.glob("history.db*"):
        each.unlink()
    fleet.wait_event("history_saved")
    assert events(ibmond) == ["history_unsaved", "link_down", "history_saved"]


@pytest.mark.full
def test_queries_are_answered_while_the_disk_is_full_and_then_all_is_written(
        start_fabric, make_ibmond):
    fabric = start_fabric(record=False)  # the file size limit would also stop the recording
    ibmond, clocks, fleet = start_with_clocks(fabric, make_ibmond)
    resource.prlimit(ibmond.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    add_counts(fabric, random.Random(4))
    for _ in range(2):
        fleet.wait_sweeps(1)
        clocks.skip(MINUTE)
    fleet.wait_sweeps(1)
    assert recorded(ibmond, fabric) == hardware(fabric)
    assert not written(ibmond, "SELECT count(*) FROM segments WHERE kind = 1")
    resource.prlimit(ibmond.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    until(lambda: written(ibmond, "SELECT count(*) FROM segments WHERE kind = 1"), "the errors")
    ibmond.kill()
    ibmond.start()
    assert recorded(ibmond, fabric) == hardware(fabric)


@pytest.mark.full
def test_a_stalled_disk_holds_up_neither_sweeps_nor_queries(fabric, make_ibmond, cleanup):
    disk = Disk(ibmond := make_ibmond(fabric))
    cleanup.callback(disk.release)
    clocks = Clocks(ibmond)
    ibmond.start()
    disk.stall()
    add_counts(fabric, random.Random(5))
    for _ in range(3):
        Fleet(ibmond).wait_sweeps(1)
        clocks.skip(MINUTE)
    assert recorded(ibmond, fabric) == hardware(fabric)
    disk.release()


def test_a_dump_is_recorded_at_the_time_of_its_run(make_ibmond, tmp_path):
    topology = Topology()
    topology.link(leaf := topology.switch("leaf", 4), 1, topology.host("cn01"), 1)
    first = int(time.time()) // HOUR * HOUR - 5 * HOUR
    ibmond = make_ibmond(None, {"fabric": {"enabled": True, "ibdiagnet": tmp_path / "dump"}})

    def write(hours):
        dump = DbCsv(topology, first + hours * HOUR)
        dump.row("PM_INFO", leaf, 1).update(
            SymbolErrorCounter=100 * hours, SymbolErrorCounterExt=100 * hours)
        dump.write(tmp_path / "dump")

    write(1)
    ibmond.start()
    write(3)
    found = until(lambda: values(ibmond, leaf, 1, "Since=1d&Step=1m&Metrics=SymbolErrors"), "them")
    assert [(each["Timestamp"], each["MetricValue"]) for each in found] == [
        (time.strftime("%Y-%m-%dT%H:%M:00+00:00", time.gmtime(first + 3 * HOUR)), "200")]


def test_history_is_kept_by_default_only_where_a_subnet_is_swept(fabric, make_ibmond):
    for subnet, enabled, kept in (None, None, False), (None, True, True), (fabric, False, False):
        ibmond = make_ibmond(subnet, {"history": {"enabled": enabled}})
        ibmond.start()
        assert (ibmond.state_dir / "history.db").exists() == kept


def test_a_size_needs_a_unit_and_a_sensible_value(make_ibmond):
    for size, is_good in ("1.5G", True), ("8 MiB", True), ("7M", False), ("1000", False), (
            "G", False), ("1e3M", False), ("9999G", False):
        result = make_ibmond(None, {"history": {"max_size": size}}).run("--check-config")
        assert (result.returncode == 0) == is_good
        assert is_good or f'max_size: "{size}" is not a size from 8M to 1024G' in result.stderr
