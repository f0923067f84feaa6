"""Every output says that its data is from a dump, and of when."""

import re
import time

import pytest

from lab.fleet import OBJECTS
from lab.formats.db_csv import DbCsv
from lab.nagios import check
from lab.topology import small_fabric
from support import ctl
from support.redfish import EVENTS, FABRIC, port_uri

TOPOLOGY = small_fabric()
LEAF = TOPOLOGY["leaf1"]
DATE = 1_750_000_000
ORIGIN = "from ibdiagnet's dump of 2025-06-15T15:06:40+00:00"
SYS_DESCR = "1.3.6.1.2.1.1.1.0"


@pytest.fixture
def serve(make_ibmond, tmp_path):
    def start(date=DATE, **keys):
        dump = DbCsv(TOPOLOGY, date)
        dump.row("PM_INFO", LEAF, 1)["SymbolErrorCounter"] = 65535
        dump.add("TEMP_SENSING", LEAF, CurrentTemperature=120)
        dump.add("TEMP_SENSING", TOPOLOGY["leaf2"], CurrentTemperature=60)
        dump.write(tmp_path / "ibdiagnet2.db_csv")
        return ctl.start(make_ibmond, None, {
            "host": None, "fabric": {"enabled": True, "ibdiagnet": tmp_path, **keys}})

    return start


def test_each_output_names_the_dump(serve, tmp_path):
    run = serve()
    daemon = run.daemon
    age = pytest.approx(time.time() - DATE, abs=600)

    assert daemon.snmp.get(SYS_DESCR, LEAF.context).endswith(ORIGIN)
    assert [daemon.snmp.get(f"{OBJECTS}.2.1.{column}.2.73.66") for column in (26, 27, 28, 29)] == [
        str(tmp_path), age, None, None]
    assert daemon.redfish.get(FABRIC)["Oem"]["Ibmond"]["Dump"] == {
        "Path": str(tmp_path), "Time": "2025-06-15T15:06:40+00:00", "CablesTime": None,
        "MaxAgeSeconds": None}
    assert daemon.redfish.request("GET", port_uri(LEAF, 1)).headers["ibmond-dump"] == (
        f"subnet IB is {ORIGIN}")
    assert "ibmond-dump" not in daemon.redfish.login(None).request("GET", FABRIC).headers
    metrics = daemon.redfish.request("GET", "/metrics").body.decode()
    assert float(re.search(r'_dump_age_seconds\{source="IB"\} (\S+)', metrics)[1]) == age
    assert daemon.redfish.get("/status/summary")["sources"][0]["origin"] == ORIGIN
    assert f'({ORIGIN})" remedy=' in daemon.wait_log("event=counters_found_saturated")
    assert any(ORIGIN in entry["Oem"]["Ibmond"]["Text"]
               for entry in daemon.redfish.get(EVENTS)["Members"])
    for command in (["status"], ["ports", "--csv"], ["show", "leaf1"], ["check", "cn03"]):
        assert run(*command, status=None).stderr == f"ibmonctl: subnet IB is {ORIGIN}\n"
    assert run("findings").stdout.startswith(f"Findings in subnet IB, {ORIGIN}\n")
    result = check(daemon.snmp.port, "--mode", "alive")
    assert result.summary.endswith("[from ibdiagnet's dump of 2025-06-15 15:06 UTC]")
    assert list(result.figures.values()).count(age) == 1


def test_a_temperature_without_limits_is_not_called_healthy(serve):
    run = serve()
    assert run.pick("reading health", "sensors", "leaf1", "leaf2") == [
        (120, "Warning"), (60, None)]
    assert ("hot_chips", "Warning", "leaf1") in run.pick("check severity device", "findings")


def test_raw_replies_are_refused_at_once(serve):
    assert "no sweep reaches this device" in serve()("dump", "leaf1", status=1).stderr


def test_doctor_asks_for_an_age_limit_and_no_adapter(serve):
    def results(run):
        return {name: result for name, result in run.pick("check result", "doctor")
                if name in ("dump", "fabric", "max_age", "modules", "keys")}

    assert results(serve()) == {"dump": "ok", "fabric": "ok", "max_age": "warning"}
    run = serve(time.time(), max_age="1h")
    assert results(run) == {"dump": "ok", "fabric": "ok"}
    assert run.daemon.snmp.get(SYS_DESCR, LEAF.context).endswith("that is at most 1h old")


def test_a_stale_dump_has_no_findings_but_unknown_ones(serve):
    run = serve(max_age="1h")
    assert set(run.pick("severity", "findings")) == {("Unknown",)}
    assert any(row["result"] == "problem" and "older than max_age" in row["detail"]
               for row in run.json("doctor", status=1))
    assert check(run.daemon.snmp.port).state != "OK"
