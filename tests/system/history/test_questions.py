"""report, explain, history and the lists of a period, and the metric reports behind them."""

import csv
import re
import time
from pathlib import Path

import pytest

from lab.eeprom import sff8636
from lab.process import run
from lab.topology import Topology, fat_tree
from lab.wait import until
from support.ctl import IBMONCTL, ibmonctl, start
from support.redfish import ROOT, crawl_and_validate, oem, port_uri
from support.timeline import HOUR, MINUTE, Timeline

TELEMETRY = f"{ROOT}TelemetryService"
REPORTS = f"{TELEMETRY}/MetricReports"
SLURM_PAGE = Path(__file__).parents[3] / "docs/slurm.md"
SYMBOLS = "SymbolErrorCounter"


@pytest.fixture
def timeline(fabric, make_ibmond):
    return Timeline(make_ibmond, fabric, 10 * MINUTE)


def found(ctl, *arguments):
    return [(each["kind"], each["device"], each["port"])
            for each in ctl.json(*arguments)["findings"]]


def test_report_ranks_physical_errors_and_growth_first(fabric, timeline):
    def add(errors):
        for (node, port, counter), amount in errors.items():
            fabric.add_to_counter(node, port, counter, amount)
        timeline.sweep(3)

    timeline.sweep()
    add({("leaf1", 1, SYMBOLS): 15, ("leaf1", 2, SYMBOLS): 6})
    add({("leaf1", 1, SYMBOLS): 18, ("leaf1", 2, SYMBOLS): 12, ("cn03", 1, SYMBOLS): 8,
         ("leaf2", 2, "PortXmitDiscards"): 900, ("leaf1", 8, "PortRcvSwitchRelayErrors"): 900})
    worse = timeline.ctl.json("report", "--since", timeline.at(41 * MINUTE))["findings"]
    assert [(each["kind"], each["device"], each["port"], each["count"]) for each in worse] == [
        ("errors", "leaf2", 1, 8), ("errors", "leaf1", 2, 12), ("discards", "leaf2", 2, 900)]
    assert worse[0]["text"] == (
        "leaf2 port 1 to cn03 port 1: 8 SymbolErrors at cn03, up from 0")

    text = timeline.ctl("report", "--limit", 1).stdout
    assert "the period before is not in the history" in text and "and 3 more" in text
    assert re.search(r"Observed:  4\.\d%; not from ", text)
    table = timeline.ctl("report", "--csv")
    assert [row["count_before"] for row in csv.DictReader(table.stdout.splitlines())] == [""] * 4
    assert "of the period was observed" in table.stderr


def test_explain_takes_the_detour_and_leaves_out_the_rest(start_fabric, make_ibmond):
    """A triangle of switches with a host each. The link from a to b fails in the second hour."""
    topology = Topology()
    a, b, c = (topology.switch(name, 4) for name in "abc")
    for switch, host in (a, "cn01"), (b, "cn02.example.org"), (c, "cn03"):
        topology.link(switch, 1, topology.host(host), 1)
    for near, far in (a, b), (b, c), (c, a):
        topology.link(near, 2, far, 3)
    fabric = start_fabric(topology)
    timeline = Timeline(make_ibmond, fabric, 30 * MINUTE)
    ctl = timeline.ctl
    fabric.add_to_counter("c", 2, SYMBOLS, 3)
    timeline.sweep(2)
    first_hour = "--since", timeline.at(MINUTE), "--until", timeline.at(HOUR)
    text = ctl("explain", "CN01", "cn02", *first_hour).stdout
    assert re.fullmatch(r"Hosts: +2\nLinks: +3\nPeriod: .* \(59m\)\nObserved: +100%\n\n"
                        r"Nothing was found on these links\.\n", text), text
    assert found(ctl, "explain", "cn*", *first_hour) == [("errors", "a", 3)]

    fabric.unlink("a", 2)
    fabric.wait_active("c", 2)
    fabric.add_to_counter("c", 2, SYMBOLS, 3)
    fabric.add_to_counter("c", 1, SYMBOLS, 3)
    timeline.sweep(2)
    assert found(ctl, "explain", "cn[01-02]", "--since", "50m") == [
        ("drops", "a", 2), ("errors", "a", 3)]
    assert found(ctl, "explain", "cn01", "--since", "50m") == []

    assert "no adapter has the name: cn[08-09]" in ctl("explain", "cn[01,08-09]").stderr
    assert "No adapter belongs to a host named a." in ctl("explain", "a", status=1).stderr
    assert "Too little of the period was observed" in ctl(
        "explain", "cn01", "--until", "2d").stdout


def test_explain_ranks_a_lost_switch_first_and_sees_brief_congestion(start_fabric, make_ibmond):
    fabric = start_fabric(fat_tree(spines=2, leaves=3, hosts_per_leaf=1, ports=4))
    for leaf in "leaf2", "leaf3":
        fabric.set_agent(leaf, "64-bit-errors")
    timeline = Timeline(make_ibmond, fabric, MINUTE, detail_interval="1m")

    def knows_the_unit_of_waiting(leaf):
        timeline.sweep()
        metrics = timeline.daemon.redfish.get(f"{port_uri(fabric[leaf], 1)}/Metrics")
        return oem(metrics)["TXLostGbps"] is not None

    until(lambda: all(map(knows_the_unit_of_waiting, ("leaf2", "leaf3"))), "the switches' Tick")
    for leaf in "leaf2", "leaf3":
        fabric.add_to_counter(leaf, 1, "PortXmitData", 10**9)
        fabric.add_to_counter(leaf, 1, "PortXmitWait", 4 * 10**10)
    fabric.add_to_counter("leaf1", 3, "PortXmitDiscards", 1)
    timeline.sweep(2)
    assert timeline.ctl.json("alarms") == []
    assert found(timeline.ctl, "explain", "cn[01-02]") == [
        ("congestion", "leaf2", 1), ("discards", "spine1", 1)]

    fabric.power_off("spine2")
    fabric.wait_active("leaf1", 3)
    timeline.sweep(4)
    assert found(timeline.ctl, "explain", "cn[01-02]") == [
        ("fault", "spine2", None), ("drops", "spine2", 1), ("drops", "spine2", 2),
        ("congestion", "leaf2", 1), ("discards", "spine1", 1)]
    assert found(timeline.ctl, "explain", "cn01") == []


def test_the_manual_explains_a_slurm_job(fabric, timeline):
    fabric.add_to_counter("leaf1", 8, SYMBOLS, 3)
    timeline.sweep(2)
    started = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(timeline.began + MINUTE))
    recipe, = re.findall(r"^explain_job\(\).*?^}", SLURM_PAGE.read_text(), re.M | re.S)
    script = (f"sacct() {{ echo 'cn[01,03]|{started}|Unknown'; }}\n{recipe}\nexplain_job 4711")
    env = {**timeline.ctl.env, "PATH": f"{IBMONCTL.parent}:/usr/bin:/bin"}
    assert "3 SymbolErrors at leaf1" in run(["sh", "-c", script], env).stdout


def test_history_draws_a_gap_as_a_gap(fabric, timeline):
    ctl = timeline.ctl
    for gigabytes in 0, 75, 750:
        fabric.add_to_counter("leaf1", 2, "PortXmitData", gigabytes * 10**9 // 4)
        timeline.sweep()
    timeline.daemon.stop()
    timeline.skip(40 * MINUTE)
    timeline.start()
    fabric.add_to_counter("leaf1", 2, SYMBOLS, 4)
    timeline.sweep()

    period = "--since", timeline.at(10 * MINUTE), "--step", "10m"
    text = ctl("history", "leaf1", "--port", 2, *period).stdout
    assert re.search(r"port 2 +TXBitsPerSecond +▁▂█····▁ +0 b/s +10\.0 Gb/s +-\n", text), text
    assert re.search(r"port 2 +SymbolErrors +▁▁▁····█ +0 +4 +4\n", text), text
    rows = ctl.json("history", "leaf1", *period)
    assert sum(row["value"] for row in rows if row["metric"] == "TXBytes") == (
        4 * fabric.perfquery("leaf1", 2, extended=True)["PortXmitData"])
    assert {(row["port"], row["seconds"]) for row in rows if row["metric"] == "TXBytes"} == {
        (2, 600)}
    assert "has no port 9" in ctl("history", "leaf1", "--port", 9, status=1).stderr
    assert "too many values" in ctl("history", "leaf1", "--since", "9d", "--step", "1m",
                                    status=1).stderr


def test_ports_and_events_of_a_period(fabric, timeline):
    ctl = timeline.ctl
    fabric.add_to_counter("leaf1", 2, SYMBOLS, 5)
    fabric.unlink("cn03")
    timeline.sweep(2)
    fabric.relink("cn03")
    fabric.wait_active("cn03", 1)
    fabric.add_to_counter("leaf1", 2, SYMBOLS, 2)
    fabric.add_to_counter("spine1", 1, "PortXmitData", 750 * 10**9 // 4)
    fabric.set_rate("leaf2", 2, "1xEDR")
    timeline.sweep(2)

    late = "--since", timeline.at(25 * MINUTE)
    early = "--until", timeline.at(25 * MINUTE)
    assert ctl.pick("port errors", "ports", "leaf1", "--errors", *late) == [
        (2, {"SymbolErrors": 2})]
    assert ctl.pick("port errors", "ports", "leaf1", "--errors", *early) == [
        (2, {"SymbolErrors": 5})]
    assert ctl.pick("device port drops", "ports", "--down", *early) == [("leaf2", 1, 1)]
    assert ctl.pick("device port", "ports", "--degraded", *late) == [("leaf2", 2)]
    assert ctl.pick("device port", "ports", "--degraded", *early) == []
    busiest, = ctl.json("ports", "spine1", "--busiest", *late)
    assert (busiest["port"], busiest["tx_percent"], busiest["tx_peak_bits_per_second"]) == (
        1, pytest.approx(5, rel=0.01), pytest.approx(10e9, rel=0.01))

    assert ctl.pick("event", "events", *early) == [("link_down",)]
    assert sorted(ctl.pick("event", "events", *late)) == [("link_degraded",), ("link_up",)]
    assert ctl.json("events", "--since", "1h") == ctl.json("events")
    for period in (), ("--since", "1h"):
        assert ctl.pick("event", "events", "cn03", *period) == [("link_down",), ("link_up",)]
        assert ctl.pick("event", "events", "cn03", "-n", 1, *period) == [("link_up",)]
        assert ctl.json("events", "leaf1", *period) == []


def test_reports_are_valid_redfish(fabric, make_ibmond, test_data):
    fabric.hardware("leaf1").plug(2, sff8636())
    ctl = start(make_ibmond, fabric)
    ctl.daemon.wait_sweep()
    redfish = ctl.daemon.redfish
    for host in "cn03", "cn04":
        fabric.unlink(host)
    fabric.add_to_counter("leaf1", 2, SYMBOLS, 50)
    until(lambda: len(ctl.json("alarms")) == 3, "the alarms")
    until(lambda: {"Celsius", "ModuleCelsius"} <= {
        row["metric"] for row in ctl.json("history", "leaf1")}, "temperatures")
    assert re.search(r"Celsius +·+▁+ +55 C +55 C", ctl("history", "leaf1").stdout)

    resources = crawl_and_validate(redfish, test_data, [TELEMETRY])
    reports = [each for each in resources.values() if "MetricValues" in each]
    assert len(reports) == 4 + 7 + 1
    for report in reports:
        definition = resources[report["MetricReportDefinition"]["@odata.id"]]
        for value in report["MetricValues"]:
            assert value["MetricId"] in [each["MetricId"] for each in definition["Metrics"]]
            assert f"{TELEMETRY}/MetricDefinitions/{value['MetricId']}" in resources

    ports = f"{REPORTS}/Ports-{fabric['leaf1'].context}"
    errors, = redfish.get(f"{ports}?Metrics=Symbol*s&Port=2")["MetricValues"]
    assert (errors["MetricValue"], errors["MetricProperty"]) == (
        "50", f"{port_uri(fabric['leaf1'], 2)}/Metrics#/Oem/Ibmond/SymbolErrors")

    pages, uri = [], f"{REPORTS}/Events?Limit=1"
    while uri:
        page = oem(redfish.get(uri))
        pages, uri = pages + page["Events"], page["OlderEvents"]
    assert [each["Id"] for each in pages] == ["3", "2", "1"]

    for query, cause in {"Sinse=1h": "takes Since, Until", "Since=soon": "is not a time",
                         "Since=1h&Until=2h": "must start before its end",
                         "Since=2999-01-01": "must start before now", "Step=5": "a duration",
                         "Metrics=Nothing": "no such metric", "Port=0": "from 1 to 254"}.items():
        refusal = redfish.request("GET", f"{ports}?{query}")
        assert refusal.status == 400 and cause in refusal.json()["error"]["message"], query
    for name in "Ports", "Ports-1", "Report-", "Sensors-x", "Other":
        assert redfish.request("GET", f"{REPORTS}/{name}").status == 404, name


def test_questions_without_a_history_say_so(make_ibmond):
    ctl = start(make_ibmond)
    assert "keeps no history" in ctl("report", status=1).stderr
    assert not ctl.daemon.redfish.get(TELEMETRY)["ServiceEnabled"]


@pytest.mark.parametrize("arguments, cause", [
    ("report --since 8", "--since: \"8\" needs a unit"),
    ("report --since 1h --until 2h", "--since 1h is not before --until 2h"),
    ("events --until 2026-02-30", "there is no date"),
    ("events -f --until 1h", "either --follow or --until"),
    ("history leaf1 --step 10s", "1m or more"),
    ("explain cn[1-", "not a host list"),
])
def test_a_wrong_question_is_refused_before_it_is_asked(arguments, cause, tmp_path):
    assert cause in ibmonctl(*arguments.split(), "--socket", tmp_path / "none", status=2).stderr
