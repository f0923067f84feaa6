"""ibmonctl congestion and ibmonctl path."""

import csv
import itertools
import re
import time

import pytest

from lab.formats.db_csv import DbCsv
from lab.topology import fat_tree
from lab.wait import until
from support.ctl import start

SWITCH_INFO, FORWARDING_TABLE = 0x12, 0x19
HOP = re.compile(r"^\[(\d+)\] -> (?:switch|ca) port \{0x(\w+)\}\[(\d+)\]", re.MULTILINE)


def test_congestion_lists_the_root_above_its_victims(fabric, make_ibmond):
    for node, port in [("leaf2", 1), ("spine1", 2), ("leaf1", 8), ("cn02", 1)]:
        fabric.set_counter_rate(node, port, "PortXmitWait", 10**7)
    ctl = start(make_ibmond, fabric, {"alarm:at-once": {"kinds": "congestion", "hold": "0s"}})
    tree = [("root", "leaf2", 1, "SlowReceiver", 3), ("victim", "cn02", 1, None, None),
            ("victim", "leaf1", 8, None, None), ("victim", "spine1", 2, None, None)]
    until(lambda: sorted(ctl.pick("role device port cause victims", "congestion")) == tree,
          "the tree")
    [alarm] = ctl.json("alarms")
    assert ctl.json("congestion")[0]["alarm_id"] == alarm["alarm_id"]
    assert ctl.pick("device", "congestion", "cn02") == [("leaf2",), ("cn02",)]
    assert ctl.pick("device", "congestion", "--limit", "0") == [("leaf2",)]
    assert ctl("congestion", "cn04").stdout == "No port is known to be congested.\n"
    assert len(list(csv.DictReader(ctl("congestion", "--csv").stdout.splitlines()))) == 4
    assert ctl.pick("alarms", "path", "cn02", "cn03") == [("",), ("",), ("",), ("congestion",)]

    fabric.remove_adapter()
    until(lambda: "IB has no current sweep" in ctl("congestion").stderr, "the readings to go")
    assert ctl.json("congestion") == []


def ibtracert(fabric, source, destination):
    """For each link: the port left by, the far end's port GUID, and the port entered by."""
    output = fabric.tool("ibtracert", fabric.lid(source), fabric.lid(destination))
    return [(int(out), int(guid, 16), int(entry)) for out, guid, entry in HOP.findall(output)]


def check_paths(ctl, fabric, pairs):
    for source, destination in pairs:
        hops = ctl.pick("port peer_guid peer_port", "path", source.context, destination.context)
        assert hops
        assert [(out, fabric[int(guid, 16)].port_guid(entry), entry)
                for out, guid, entry in hops] == ibtracert(fabric, source, destination)


def test_path_equals_ibtracert(start_fabric, make_ibmond):
    fabric = start_fabric(fat_tree(spines=2, leaves=2, hosts_per_leaf=2, ports=8))
    ctl = start(make_ibmond, fabric, {"fabric": {"interval": "50ms"}})
    check_paths(ctl, fabric, [(fabric[a], fabric[b]) for a, b in [
        ("cn01", "cn02"), ("cn02", "cn03"), ("cn02", "cn04"), ("cn04", "cn01"), ("cn03", "spine2"),
        ("leaf1", "cn04")]])


@pytest.mark.full
def test_path_equals_ibtracert_on_a_real_topology(test_data, start_fabric, make_ibmond):
    fabric = start_fabric(test_data / "samples/topologies/voltaire4036-infiniscale3.topo")
    ctl = start(make_ibmond, fabric)
    hosts = fabric.topology.hosts[::20]
    assert max(fabric.lid(host) for host in hosts) > 64
    check_paths(ctl, fabric, itertools.permutations(hosts, 2))


def test_path_shows_each_hop_and_reads_only_its_entries(fabric, make_ibmond):
    fabric.set_counter("leaf2", 8, "SymbolErrorCounter", 7)
    fabric.set_traffic("spine1", 2, 1e9)
    ctl = start(make_ibmond, fabric)
    until(lambda: ctl.json("ports", "--busiest"), "the first rates")
    before = time.monotonic()
    rows = ctl.json("path", "cn02", str(fabric.lid("cn03")))
    assert [(row["device"], row["errors"], row["peer_errors"], bool(row["tx_percent"]))
            for row in rows] == [("cn02", {}, {}, False), ("leaf1", {}, {}, False),
                                 ("spine1", {}, {"SymbolErrors": 7}, True),
                                 ("leaf2", {}, {}, False)]
    sent = [mad for mad in fabric.mads(since=before)
            if mad.is_smp and mad.attribute in (SWITCH_INFO, FORWARDING_TABLE)]
    assert [(mad.node.name, mad.attribute, mad.method) for mad in sent] == [
        (name, attribute, 1) for name in ("leaf1", "spine1", "leaf2")
        for attribute in (SWITCH_INFO, FORWARDING_TABLE)]
    assert "Adaptive routing may use others" in ctl("path", "cn01", "cn02").stdout
    assert '"cn99"' in ctl("path", "cn01", "cn99", status=1).stderr


def test_path_says_where_and_why_it_stops(start_fabric, make_ibmond):
    fabric = start_fabric(fat_tree(spines=2, leaves=2, hosts_per_leaf=2, ports=8))
    ctl = start(make_ibmond, fabric)
    fabric.stop_sm()
    uplink, _, _ = ibtracert(fabric, "cn02", "cn03")[1]
    spine, _ = fabric.topology.peer("leaf1", uplink)

    def stops(words, destination="cn03"):
        until(lambda: words in ctl("path", "cn02", destination, status=None).stderr, words)
        ctl("path", "cn02", destination, status=1)

    fabric.report_lid("cn04", 1, 999)
    stops("leaf1 has no forwarding entry", "cn04")
    fabric.silence(spine)
    stops(f"{spine.name} does not answer")
    fabric.unlink("leaf1", uplink)
    stops("leaf1 sends the packets to a link that is not active")


def test_a_host_says_that_it_reads_no_routes(make_ibmond):
    ctl = start(make_ibmond)
    assert "sweeps no subnet" in ctl("path", "a", "b", status=1).stderr
    assert "unknown" in ctl("congestion").stdout


def test_a_dump_says_that_it_reads_no_routes(make_ibmond, tmp_path):
    DbCsv(fat_tree(), time.time()).write(tmp_path / "ibdiagnet2.db_csv")
    ctl = start(make_ibmond, None, {"fabric": {"enabled": None, "ibdiagnet": tmp_path}})
    until(lambda: ctl.json("switches"), "the dump to be read")
    assert "from an ibdiagnet dump" in ctl("path", "cn01", "cn02", status=1).stderr
    assert "unknown" in ctl("congestion").stdout
