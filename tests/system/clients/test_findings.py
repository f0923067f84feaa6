"""The summary of findings on a swept fabric. Real dumps are in collect/test_dump_findings.py."""

import csv

from lab.eeprom import sff8636
from lab.wait import until
from support import ctl


def found(summary, check):
    [check] = [each for each in summary["checks"] if each["check"] == check]
    return [(each["severity"], each["name"], each["port"], each["text"]) for each in check["worst"]]


def test_each_check_finds_its_fault(fabric, make_ibmond):
    for node, port, counter, value in [
            ("leaf1", 1, "PortCounters.SymbolErrorCounter", 3),
            ("leaf1", 2, "PortCounters.PortRcvErrors", 400),
            ("leaf2", 1, "PortCounters.SymbolErrorCounter", 500),
            ("leaf2", 1, "PortCounters.PortXmitDiscards", 7),
            ("leaf1", 8, "PortCounters.LinkDownedCounter", 9),
            ("spine1", 1, "PortCounters.LinkDownedCounter", 6),
            ("leaf2", 2, "PortCounters.LinkDownedCounter", 40),
            ("spine1", 2, "PortCountersExtended.PortXmitPkts", 2**64 - 40)]:
        fabric.set_counter(node, port, counter, value)
    fabric.set_rate("leaf2", 8, "1xEDR")
    for node, patch in [("leaf1", 900), ("leaf2", 1000)]:
        fabric.hardware(node).set_inventory(psid="MT_1", firmware=(15, 2008, patch))
    fabric.hardware("spine1").set_inventory(psid="MT_2", firmware=(15, 1, 1))
    fabric.hardware("leaf1").set_temperature(0, 95, name="asic")
    fabric.hardware("leaf1").plug(1, sff8636(temperature=70))
    fabric.hardware("leaf1").plug(2, sff8636(temperature=71))

    summary = make_ibmond(fabric).once()["fabrics"][0]["findings"]
    assert found(summary, "link_errors") == [
        ("Warning", "leaf1", 2, "RXErrors 400"), ("Warning", "leaf2", 1, "SymbolErrors 500"),
        ("Notice", "leaf1", 1, "SymbolErrors 3")]
    assert found(summary, "link_drops") == [
        ("Warning", "leaf1", 8, "LinkDowned 9 here and 6 at the far end")]
    assert found(summary, "restarts") == [
        ("Notice", "leaf2", 2, "LinkDowned 40 here and 0 at the far end")]
    assert found(summary, "discards") == [("Notice", "leaf2", 1, "TXDiscards 7")]
    assert found(summary, "impossible_counters") == [("Notice", "spine1", 2, "TXFrames")]
    assert found(summary, "slow_links") == [("Warning", "spine1", 2, "runs at 1X EDR")]
    assert found(summary, "mixed_firmware") == [
        ("Notice", "leaf1", None, "15.2008.0900, while another MT_1 runs 15.2008.1000")]
    assert found(summary, "hot_chips") == [("Warning", "leaf1", None, "asic at 95 C")]
    assert found(summary, "hot_modules") == [("Warning", "leaf1", 2, "module at 71 C")]
    assert found(summary, "shared_names") == []


def test_ibmonctl_tells_none_from_unknown(fabric, make_ibmond):
    fabric.set_description("cn02", b"=cmd()")
    fabric.set_counter("cn02", 1, "PortCounters.SymbolErrorCounter", 30)
    fabric.set_counter("leaf2", 1, "PortCounters.SymbolErrorCounter", 20)
    run = ctl.start(make_ibmond, fabric)
    until(lambda: "signal errors: 2" in run("findings").stdout, "both ports")

    text = run("findings", "--limit", "1").stdout
    assert f"Warning  =cmd() ({fabric['cn02'].context}) port 1: SymbolErrors 30\n" in text
    assert f"cabled to leaf1 ({fabric['leaf1'].context}) port 2\n  and 1 more\n" in text
    assert "None found: link_drops, slow_links, " in text
    assert "current readings: bit_error_rates, hot_chips, hot_modules, mixed_firmware\n" in text
    assert run.pick("check severity device", "findings") == [
        ("link_errors", "Warning", "=cmd()"), ("link_errors", "Warning", "leaf2"),
        ("bit_error_rates", "Unknown", None), ("hot_chips", "Unknown", None),
        ("hot_modules", "Unknown", None), ("mixed_firmware", "Unknown", None)]
    row = next(csv.DictReader(run("findings", "--csv").stdout.splitlines()))
    assert (row["device"], row["peer"], row["peer_port"]) == ("'=cmd()", "leaf1", "2")
