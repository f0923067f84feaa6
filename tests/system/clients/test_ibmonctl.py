"""ibmonctl's views and actions, compared with the lab's own topology and rdma-core's tools."""

import csv
import json
import os
import pty
import re
import subprocess

import pytest

from lab import systems
from lab.eeprom import sff8636
from lab.process import Process
from lab.recording import GET
from lab.topology import fat_tree, parse, small_fabric
from lab.wait import TIMEOUT, until
from support.ctl import IBMONCTL, ibmonctl, start
from support.redfish import act

LISTS = ["status", "switches", "ports", "sensors", "cables", "alarms", "events", "silence"]


def on_terminal(*arguments, env):
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen:
        subprocess.run([IBMONCTL, *arguments], env=env, stdout=theirs, timeout=TIMEOUT, check=True)
        os.close(theirs)
        return screen.read(65536).decode()


def test_switches_ports_and_lookups_agree_with_the_fabric(fabric, make_ibmond):
    ctl, topology = start(make_ibmond, fabric), fabric.ibnetdiscover()
    status = ctl.json("status")
    assert (status["health"], status["worst_alarms"]) == ("OK", [])
    assert [(row["switches"], row["adapters"], row["links"]) for row in status["fabrics"]] == [
        (3, 4, len(topology.links))]
    assert ctl.pick("name guid lid ports ports_up", "switches") == sorted(
        (node.name, node.context, fabric.lid(node), 8, len(topology.cabled_ports(node)))
        for node in topology.switches)

    ports = ctl.json("ports")
    assert len(ports) == sum(node.ports for node in topology.nodes)
    assert {(frozenset({(int(row["guid"], 16), row["port"]),
                        (int(row["peer_guid"], 16), row["peer_port"])}), row["link"])
            for row in ports if row["state"] == "Up"} == {
        (link.ends, f"{link.width}x{link.speed}") for link in topology.links}
    assert ctl.pick("device", "ports", "CN0[2-3]", "cn?4") == [("cn02",), ("cn03",), ("cn04",)]

    for node in fabric["leaf2"], fabric["cn03"]:
        for word in node.name, node.context, hex(node.port_guid()), fabric.lid(node):
            assert ctl.json("show", word)["id"] == node.context, word
    assert fabric["leaf2"].context in ctl("show", "leaf*", status=1).stderr
    assert "no device has" in ctl("ports", "leaf1", "leaf9", status=1).stderr
    assert "port 9 of leaf1" in ctl("show", "leaf1", "--port", 9, status=1).stderr

    heading, *lines = ctl("ports", "leaf1").stdout.splitlines()
    assert [line[heading.index("STATE"):].split()[0] for line in lines] == (
        ["Up"] * 2 + ["Unused"] * 5 + ["Up"])


def test_the_views_of_ports_find_their_faults(fabric, make_ibmond):
    ctl = start(make_ibmond, fabric)
    for view in "--down", "--degraded", "--errors", "--busiest":
        assert ctl.json("ports", view) == []
    fabric.set_counter("leaf1", 1, "PortCounters.SymbolErrorCounter", 5)
    fabric.set_counter("cn03", 1, "PortCounters.PortRcvErrors", 9)
    until(lambda: ctl.pick("device port errors", "ports", "--errors") == [
        ("cn03", 1, {"RXErrors": fabric.perfquery("cn03", 1)["PortRcvErrors"]}),
        ("leaf1", 1, {"SymbolErrors": 5})], "the errors")

    fabric.set_traffic("leaf1", 2, 1e8)
    fabric.set_traffic("cn03", 1, 8e9)
    until(lambda: ctl.pick("device port", "ports", "--busiest") == [("leaf2", 1), ("leaf1", 2)],
          "the traffic")
    assert ctl.pick("peer", "ports", "--busiest", "-n", 1) == [("cn03",)]

    fabric.set_rate("leaf1", 8, "1xEDR")
    fabric.unlink("cn04")
    until(lambda: ctl.pick("device port link", "ports", "--degraded") == [("leaf1", 8, "1xEDR")],
          "the narrow link")
    until(lambda: ctl.pick("device port peer", "ports", "--down") == [("leaf2", 2, "cn04")],
          "the pulled cable")
    until(lambda: len(ctl.json("alarms")) == 2, "both alarms")
    assert ctl.pick("severity alarm", "alarms") == [("Warning", "link_degraded"),
                                                    ("Notice", "link_down")]
    assert ctl.pick("alarm", "alarms", "leaf2") == [("link_down",)]

    ctl("accept", "leaf1", "--port", 8)
    assert "not unreachable" in ctl("forget", "cn03", status=1).stderr
    until(lambda: ctl.json("show", "cn04")["state"] == "Unreachable", "cn04 to be missed")
    assert ctl.json("show", "cn04", "--port", 1)["peer"] == "leaf2"
    ctl("forget", "cn04")
    until(lambda: ctl.json("alarms") == [] and ctl("show", "cn04", status=None).returncode == 1,
          "both to take effect")


def test_sensors_and_cables(fabric, make_ibmond):
    hardware = fabric.hardware("leaf1")
    hardware.set_temperature(0, 61.5)
    hardware.set_fan(3, 7777)
    hardware.set_supply(2, dc_good=False)
    hardware.plug(2, sff8636(power_class=7))
    hardware.set_cage_budget(2, 3.5)
    ctl = start(make_ibmond, fabric)
    cable, = until(lambda: ctl.json("cables", "cn02"), "the cable")
    assert (cable["from"], cable["max_watts"], cable["budget_watts"], cable["over_budget"]) == (
        "leaf1 port 2", 5.0, 3.5, True)
    assert ctl.json("cables", "leaf2") == []
    rows = {row["name"]: row for row in ctl.json("sensors")}
    assert rows["fan 3"]["reading"] == fabric.mstflint_register("leaf1", "MFSM", tacho=3)["rpm"]
    assert (rows["asic"]["reading"], rows["asic"]["unit"]) == (61.5, "C")
    assert (rows["supply 1"]["state"], rows["supply 2"]["state"]) == ("Working", "Failed")

    fabric.silence("leaf1", "vendor")
    until(lambda: ("asic", None) in ctl.pick("name reading", "sensors"), "the reading to go stale")
    assert re.search(r"^leaf1 +asic +- ", ctl("sensors").stdout, re.MULTILINE)


def test_a_director_is_one_switch(start_fabric, make_ibmond):
    topology = small_fabric()
    director = systems.isr9096(topology)
    topology.link("spine1", 3, *director.front_port(1, 1), "4xSDR")
    ctl = start(make_ibmond, start_fabric(topology))
    guid = director.leaf(1)[0].context
    assert ctl.pick("kind ports ports_up", "switches", guid) == [("director", 96, 1)]
    assert len(ctl.json("show", guid)["ports"]) == sum(
        node.ports for node in topology.switches) - 3 * 8
    assert "name one of its chips" in ctl("dump", guid, status=1).stderr


def test_silences(fabric, make_ibmond):
    ctl = start(make_ibmond, fabric)
    made, = ctl.json("silence", "cn[03-04]", "1h30m", "--alarms", "link_*", "--comment", "swap")
    assert (made["devices"], made["alarms"], made["comment"]) == ("cn[03-04]", "link_*", "swap")
    ctl.daemon.wait_log(f"uid {os.getuid()} added silence {made['id']} for PT5400S")
    assert ctl.pick("devices port", "silence", fabric.lid("leaf1"), "5m", "--port", 2) == [
        (fabric["leaf1"].context, 2)]
    fabric.unlink("cn04")
    until(lambda: ctl.pick("alarm silenced", "alarms") == [("link_down", True)], "the alarm")
    ctl("unsilence", made["id"])
    assert len(ctl.json("silence")) == 1
    assert "No silence" in ctl("unsilence", made["id"], status=1).stderr
    for duration in "2", "h", "1y", "0s", "99999999999999999999d":
        assert "not a duration" in ctl("silence", "cn01", duration, status=2).stderr
    assert "within a year" in ctl("silence", "cn01", "400d", status=1).stderr


def test_events_are_followed_across_a_restart(fabric, make_ibmond, new_dir, cleanup):
    ctl = start(make_ibmond, fabric)
    fabric.unlink("cn04")
    until(lambda: ctl.json("events"), "the first event")
    follower = Process([IBMONCTL, "events", "--follow", "--json"], new_dir("log"), ctl.env)
    cleanup.callback(follower.stop)

    def heard():
        return [json.loads(line) for line in re.findall(r"^\{.*\}$", follower.output(), re.M)]

    follower.until(heard, "the backlog")
    fabric.unlink("cn03")
    follower.until(lambda: len(heard()) == 2, "a live event")
    ctl.daemon.stop()
    fabric.relink("cn04")
    fabric.wait_active("cn04", 1)
    ctl.daemon.start()
    follower.until(lambda: len(heard()) == 3, "what happened meanwhile")
    assert heard() == ctl.json("events")
    assert ctl.pick("event severity port", "events", "-n", 2) == [("link_down", "Notice", 1),
                                                                  ("link_up", "OK", 2)]


def test_device_text_stays_text(fabric, make_ibmond):
    fabric.set_description("leaf1", b'=cmd|"/c calc"!A1,x;@SUM(1)')
    fabric.set_description("leaf2", "\x1b]0;owned\a\x1b[2J\u009b31m\u202e日本".encode())
    ctl = start(make_ibmond, fabric)
    fabric.unlink("cn04")
    ctl("silence", "cn01", "1h", "--comment", "+1\x1b[2J")
    until(lambda: ctl.json("alarms"), "an alarm that names leaf2")
    for command in LISTS:
        for form in [], ["--json"], ["--csv"]:
            output = ctl(command, *form).stdout
            assert all(line.isprintable() for line in output.split("\n")), output
        for delimiter in ",;":
            cells = [cell for row in csv.reader(output.splitlines(), delimiter=delimiter)
                     for cell in row]
            assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))], command
    assert ctl("show", "\x1b[2J", status=1).stderr.strip().isprintable()

    names = [row["name"] for row in csv.DictReader(ctl("switches", "--csv").stdout.splitlines())]
    assert "'=cmd|\"/c calc\"!A1,x;'@SUM(1)" in names
    assert ('=cmd|"/c calc"!A1,x;@SUM(1)',) in ctl.pick("name", "switches")
    # Each of the two wide characters fills two columns.
    assert len({line.index("0002c9") + 2 * ("日本" in line)
                for line in ctl("switches").stdout.splitlines()[1:]}) == 1

    coloured = on_terminal("switches", env=ctl.env)
    assert set(re.findall("\x1b.{0,3}m|\x1b", coloured)) == {"\x1b[32m", "\x1b[0m"}
    assert "\x1b" not in on_terminal("switches", env={**ctl.env, "NO_COLOR": "1"})
    assert "\x1b" not in on_terminal("switches", "--csv", env=ctl.env)


def records(text):
    """The records of a topology file, without "base" or "enhanced", which needs SwitchInfo."""
    return sorted(re.sub(r" (base|enhanced) port 0", " port 0", record.strip())
                  for record in text.split("\n\n") if "vendid" in record)


@pytest.mark.parametrize("sample", [
    None, pytest.param("sx6036-fdr10.topo", marks=pytest.mark.full),
    pytest.param("edr-loopback-cable.topo", marks=pytest.mark.full)])
def test_topology_is_ibnetdiscovers(sample, request, start_fabric, make_ibmond, tmp_path):
    if sample:
        topology = request.getfixturevalue("test_data") / "samples/topologies" / sample
    else:
        topology = small_fabric()
        twin = topology.host("twin mlx5_0", ports=2)
        topology.link("leaf1", 3, twin, 1, "4xFDR10")
        topology.link("leaf2", 3, twin, 2, "1xDDR")
    fabric = start_fabric(topology)
    ctl, file = start(make_ibmond, fabric, {"fabric": {"interval": "1s"}}), tmp_path / "topology"
    file.write_text(ctl("topology").stdout)
    assert records(file.read_text()) == records(fabric.tool("ibnetdiscover"))

    copy = start_fabric(file, local=fabric.local.guid)
    assert {(link.ends, link.rate) for link in copy.ibnetdiscover().links} == {
        (link.ends, link.rate) for link in fabric.ibnetdiscover().links}
    if sample:
        return
    copy.unlink("cn04")
    checker = start(make_ibmond, copy, {"fabric": {"expected_topology": file}})
    until(lambda: checker.json("alarms"), "the missing link")
    assert checker.pick("alarm device port", "alarms") == [("link_missing", "leaf2", 2)]

    fabric.unlink("cn04")
    until(lambda: records(ctl("topology").stdout) == records(fabric.tool("ibnetdiscover")),
          "the lost host to be left out")


def test_dump_holds_the_replies_and_no_key(fabric, make_ibmond):
    key = 0x1122334455667788
    fabric.hardware("leaf2").set_fan(3, 7777)
    fabric.hardware("leaf2").plug(1, sff8636(power_class=7))
    node_info = "".join(fabric.tool("smpdump", fabric.lid("leaf2"), "0x11").split()[:18])
    for byte, value in enumerate(key.to_bytes(8, "big")):
        fabric.patch_port_info("leaf2", 1, byte, value)
    assert f"{key:016x}" in "".join(fabric.tool("smpdump", fabric.lid("leaf2"), "0x15", 1).split())
    for set_key in fabric.set_m_key, fabric.set_pm_key, fabric.set_vs_key:
        set_key("leaf2", key)
    fabric.write_key_files()
    fabric.set_counter("leaf2", 1, "PortCounters.SymbolErrorCounter", 0xBEEF)
    # Long intervals, so that only the dump reads the registers again.
    ctl = start(make_ibmond, fabric, {"fabric": {"health_interval": "1h", "cable_interval": "1h"}})
    until(lambda: ctl.json("cables"), "the first reading")
    before = ctl.json("events")

    dump = ctl.json("dump", "leaf2")
    replies = {(each["Attribute"], each["Modifier"], each["Port"], each["Index"]):
               bytes.fromhex(each["MAD"]) for each in dump["Replies"]}
    assert replies[0x11, 0, 0, 0][64:100].hex() == node_info
    assert replies[0x12, 0, 1, 0][68:70] == b"\xbe\xef"
    assert (7777).to_bytes(2, "big") in replies[0x51, 0x9003, 0, 3]
    assert {modifier for attribute, modifier, *_ in replies if attribute == 0x15} == set(range(9))
    assert (0x51, 0x9014) in {question[:2] for question in replies}
    assert f"{key:016x}" not in json.dumps(dump)
    sent = [mad for mad in fabric.mads() if mad.node == fabric["leaf2"]]
    assert {mad.method for mad in sent} == {GET} and key in {mad.key for mad in sent}
    assert ctl.json("events") == before
    assert "attribute 0x0010" in ctl("dump", "cn02").stdout

    fabric.unlink("cn04")
    until(lambda: ctl.json("show", "cn04")["state"] == "Unreachable", "cn04 to be missed")
    assert "no sweep reaches" in ctl("dump", "cn04", status=1).stderr
    assert act(ctl.daemon.redfish, "ReadDump", {"Id": "1"}).status == 404
    fabric.set_latency("leaf2", 0.02, "vendor")
    assert act(ctl.daemon.redfish, "Dump", {"Device": "leaf2"}).status == 200
    assert act(ctl.daemon.redfish, "Dump", {"Device": "leaf1"}).status == 409


@pytest.mark.full
def test_a_dump_ends_when_its_device_goes(fabric, make_ibmond, new_dir, cleanup):
    fabric.hardware("leaf2")
    ctl = start(make_ibmond, fabric)
    fabric.set_latency("leaf2", 0.05, "vendor")
    dump = Process([IBMONCTL, "dump", "leaf2"], new_dir("log"), ctl.env)
    cleanup.callback(dump.stop)
    ctl.daemon.wait_log("asked to dump")
    fabric.power_off("leaf2")
    assert dump.popen.wait(120) == 1 and "incomplete" in dump.output()
    assert ctl.json("dump", "leaf1")["State"] == "Complete"


@pytest.mark.parametrize("arguments, complaint", [
    ([], "name a command"),
    (["stauts"], "did you mean status?"),
    (["status", "leaf1"], "takes no argument"),
    (["status", "--down"], "does not take --down"),
    (["status", "--json", "--csv"], "either"),
    (["status", "--timeout", "soon"], "takes a number"),
    (["status", "--password", "secret"], "cannot go on the command line"),
    (["status", "--password=secret"], "cannot go on the command line"),
    (["status", "--token=secret"], "no option --token"),
    (["ports", "--down", "--errors"], "choose one"),
    (["ports", "--limit"], "needs a value"),
    (["check", "cn[1-"], "not a host list"),
    (["check", "cn[1-999999999]"], "more than 65536"),
    (["snmpd-config", "--community", "a\nrwcommunity b"], "letters"),
])
def test_a_wrong_command_line(arguments, complaint, tmp_path):
    result = ibmonctl(*arguments, env={"IBMOND_SOCKET": str(tmp_path / "none")}, status=2)
    assert complaint in result.stderr and "secret" not in result.stderr and not result.stdout


@pytest.mark.full
def test_a_large_fabric_comes_whole(start_fabric, make_ibmond):
    topology = fat_tree(spines=32, leaves=64, hosts_per_leaf=32, ports=64)
    fabric = start_fabric(topology, record=False)
    fabric.set_counter("cn2048", 1, "PortCounters.SymbolErrorCounter", 7)
    ctl = start(make_ibmond, fabric, {"fabric": {
        "interval": "30s", "uncabled_interval": "5m", "discovery_interval": "5m", "timeout": "2s",
        "detail_interval": "1h", "registers": False}})
    assert len(ctl.json("ports")) == sum(node.ports for node in topology.nodes)
    assert ctl.pick("device error_total", "ports", "--errors") == [("cn2048", 7)]
    assert len(ctl.json("check", "cn[01-2048]")) == 2048
    assert {link.ends for link in parse(ctl("topology").stdout).links} == {
        link.ends for link in topology.links}
