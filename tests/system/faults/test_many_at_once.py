"""Many devices stop answering together, while their links stay up."""

import pytest

from lab.fleet import Fleet
from lab.nagios import check
from lab.topology import fat_tree
from lab.wait import until
from support import ctl as ibmonctl

HOSTS = [f"cn{number:02}" for number in range(3, 25)]


@pytest.fixture
def racks(start_fabric):
    return start_fabric(fat_tree(spines=1, leaves=3, hosts_per_leaf=8, ports=10))


def start(make_ibmond, fabric):
    ctl = ibmonctl.start(make_ibmond, fabric, {"fabric": {
        "interval": "500ms", "timeout": "50ms", "discovery_interval": "1h", "registers": False}})
    ctl.daemon.wait_sweep()
    return ctl, Fleet(ctl.daemon)


def conditions_of(fleet, uri):
    resource = fleet.ibmond.redfish.get(f"/redfish/v1/{uri}")
    return resource["Status"]["Health"], [
        condition["Oem"]["Ibmond"]["Alarm"] for condition in resource["Status"]["Conditions"]]


def test_every_counter_agent_stops_answering(racks, make_ibmond):
    ctl, fleet = start(make_ibmond, racks)
    racks.set_pm_key(None, 0x1234)
    event = fleet.wait_event("many_counters_unavailable")
    assert event["severity"] == "warning"
    until(lambda: "28 devices do not answer counter queries: cn[01-24],leaf[1-3],spine1"
          in ctl("alarms", "--json").stdout, "the alarm to list every device")

    port = fleet.ibmond.snmp.port
    for arguments in ((), ("-d", "leaf2"), ("-d", "leaf2", "-m", "errors"), ("-d", "cn09")):
        result = check(port, *arguments)
        assert result.state == "WARNING" and "counter queries" in result.summary, result.output
    for uri in ("Fabrics/IB", f"Chassis/{racks['leaf2'].context}"):
        assert conditions_of(fleet, uri) == ("Warning", ["many_counters_unavailable"])
    assert "counter queries" in ctl("check", "cn09", status=1).stdout
    assert "counter queries" in ctl("alarms", "cn09").stdout
    ctl("check", "--ignore", "counters_unavailable", "cn09")

    racks.write_key_files()
    fleet.wait_event("many_counters_available")
    assert fleet.event_names() == ["many_counters_unavailable", "many_counters_available"]


def test_hosts_hang_with_their_links_up(racks, make_ibmond):
    def hang():
        for host in HOSTS:
            racks.silence(host)

    ctl, fleet = start(make_ibmond, racks)
    with racks.frozen(fleet.ibmond.process):
        hang()
    assert fleet.wait_event("hosts_unreachable")["severity"] == "critical"
    until(lambda: "22 adapters do not answer although their links are up: cn[03-24]"
          in ctl("alarms", "--json").stdout, "the alarm to list every host")
    ctl("check", "cn24", status=1)
    ctl("check", "cn02")
    port = fleet.ibmond.snmp.port
    assert [check(port, "-d", name).state for name in ("cn24", "cn02", "leaf3")] == [
        "CRITICAL", "OK", "OK"]

    until(lambda: fleet.source("unreachable") == len(HOSTS), "every host to be given up")
    log = fleet.event_names()
    fleet.ibmond.stop()
    racks.heal()
    fleet.ibmond.start()
    fleet.wait_event("hosts_reachable")
    assert log == ["hosts_unreachable"] and fleet.event_names()[-1:] == ["hosts_reachable"]
    assert ctl.json("alarms") == []
