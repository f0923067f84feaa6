"""Accepting a cluster, replacing devices, and the names and lists that those need."""

import csv
import io
import re

import pytest

from lab import eeprom, paths
from lab.fleet import Fleet
from lab.nagios import check
from lab.process import run
from lab.topology import Topology, fat_tree, small_fabric
from lab.wait import until
from support import ctl

SYS_NAME, SYS_CONTACT, SYS_LOCATION = (f"1.3.6.1.2.1.1.{n}.0" for n in (5, 4, 6))
LLDP_REMOTE = "1.0.8802.1.1.2.1.4.1.1"
FACTORY = "SwitchIB Mellanox Technologies"
PLAN = """\
Device,Port,Peer,Peer Port,Rate
leaf1,1,cn01,1,EDR
leaf1,2,cn02,1,EDR
leaf2,1,cn03,1,EDR
leaf2,2,cn04,1,EDR
spine1,1,leaf1,8,EDR
spine1,2,leaf2,8,EDR
"""


@pytest.fixture
def planned(make_ibmond, new_dir):
    def start(fabric, text):
        plan = new_dir("plan")
        plan.write_bytes(text.encode())
        return ctl.start(make_ibmond, fabric, {"fabric": {"expected_topology": plan}})
    return start


def faults(ibmonctl):
    return ibmonctl.pick("kind text", "cabling")


def test_a_plan_names_what_is_missing_extra_slow_and_swapped(fabric, planned):
    ibmonctl = planned(fabric, PLAN.replace("leaf1,2,cn02,1,EDR\n", "leaf1,5,cn09,1,\n")
                       .replace("leaf1,8,EDR", "leaf1,8,HDR")
                       .replace("1,cn03", "1,cn04").replace("2,cn04", "2,cn03"))
    assert faults(ibmonctl) == [
        ("extra", "leaf1 port 2 to cn02 port 1 is not in the plan"),
        ("missing", "leaf1 port 5 to cn09 port 1 has no link"),
        ("slow", "spine1 port 1 to leaf1 port 8 runs at 4xEDR, not at 4xHDR"),
        ("swapped", "Swap the cables in leaf2 port 1 and leaf2 port 2: "
                    "they lead to cn03 port 1 and cn04 port 1")]


def test_a_plan_reads_the_same_as_a_spreadsheet_saves_it(fabric, planned):
    rows = [[row[3], row[2].upper(), "", row[0], f" {row[1]} ", row[4].lower()]
            for row in csv.reader(io.StringIO(PLAN))]
    saved = "\ufeffHall 2;;;;;\r\n;;;;;\r\n" + "".join(";".join(row) + "\r\n\r\n" for row in rows)
    ibmonctl = planned(fabric, saved)
    assert ibmonctl("cabling").stdout == "The cabling is as planned.\n"
    fabric.unlink("cn04")
    until(lambda: [kind for kind, _ in faults(ibmonctl)] == ["missing"], "the missing link")


def test_a_port_that_is_used_twice_is_refused_with_its_rows(fabric, make_ibmond, tmp_path):
    (tmp_path / "plan").write_text(PLAN + "LEAF1,2,cn09,1,\n")
    daemon = make_ibmond(fabric, {"fabric": {"expected_topology": tmp_path / "plan"}})
    result = daemon.run("--check-config")
    assert result.returncode == 2 and re.search(r"plan:8: .* 3\b", result.stderr), result.stderr


def test_an_ambiguous_name_is_refused_with_its_row(fabric, planned):
    fabric.set_description("cn03", b"cn04")
    ibmonctl = planned(fabric, PLAN.replace("leaf2,1,cn03,1,EDR\n", ""))
    [text] = [text for kind, text in faults(ibmonctl) if kind == "refused"]
    assert re.search(r"row 4\b.*cn04", text, re.IGNORECASE), text


def test_the_csv_topology_reads_back_as_a_plan(fabric, make_ibmond, planned):
    for node, name in (("leaf1", FACTORY), ("leaf2", FACTORY), ("cn03", '=a,"b";c')):
        fabric.set_description(node, name.encode())
    written = ctl.start(make_ibmond, fabric)("topology", "--format", "csv").stdout
    assert len(written.splitlines()) == 1 + len(fabric.topology.links)
    assert planned(fabric, written)("cabling").stdout == "The cabling is as planned.\n"


def test_without_a_plan_a_wrong_rail_and_a_missing_uplink_are_found(start_fabric, make_ibmond):
    topology = Topology()
    spines = [topology.switch(f"spine{n}", 8) for n in (1, 2)]
    leaves = [topology.switch(f"rail{n}", 12) for n in range(4)]
    for host in range(1, 7):
        for rail in range(4):
            leaf = leaves[rail ^ 1 if host == 5 and rail < 2 else rail]
            topology.link(leaf, host, topology.host(f"gpu{host} mlx5_{rail}"), 1)
    for number, leaf in enumerate(leaves, 1):
        for port, spine in enumerate(spines[:1] if number == 4 else spines, 11):
            topology.link(leaf, port, spine, number)
    assert faults(ctl.start(make_ibmond, start_fabric(topology, record=False))) == [
        ("few_uplinks", "rail3 has 1 of the 2 uplinks that its sisters have"),
        *(("wrong_rail", f"gpu5 mlx5_{rail} is in rail{rail ^ 1} port 5, but the other hosts have "
                         f"their mlx5_{rail ^ 1} on that switch") for rail in (0, 1))]


@pytest.mark.full
@pytest.mark.parametrize("name, short_leaves, swapped", [
    ("qlogic12800-director.topo", 0, []), ("voltaire4036-infiniscale3.topo", 0, []),
    ("is5600-three-directors.topo", 0, []), ("edr-loopback-cable.topo", 0, []),
    ("more/voltaire4036-mixed-ddr-qdr.topo", 0, []), ("sx6036-fdr10.topo", 1, []),
    ("more/truescale-edge-core.topo", 1, []), ("more/hdr-edr-storage.topo.gz", 4, []),
    ("more/cs8500-four-directors.topo.gz", 5, []),
    ("more/quantum2-ndr.topo", 0, ["host0029 HCA-5", "host0029 HCA-6"])])
def test_real_topologies_have_only_their_real_flaws(name, short_leaves, swapped, test_data,
                                                    start_fabric, make_ibmond):
    fabric = start_fabric(test_data / "samples/topologies" / name, record=False)
    topology = fabric.topology
    ibmonctl = ctl.start(make_ibmond, fabric, {"fabric": {
        **dict.fromkeys(ctl.QUICK, "1h"), "timeout": "2s", "registers": False}})
    found = ibmonctl.pick("kind guid text", "cabling")
    assert [text.partition(" is in ")[0] for kind, _, text in found
            if kind == "wrong_rail"] == swapped
    short = {guid: text for kind, guid, text in found if kind == "few_uplinks"}
    assert len(short) == short_leaves
    for leaf in (leaf for leaf in topology.switches if leaf.context in short):
        uplinks = sum(topology.peer(leaf, port)[0].is_switch
                      for port in topology.cabled_ports(leaf))
        assert f" has {uplinks} of the " in short[leaf.context]


def test_a_switch_swap_is_one_command_and_three_lines(start_fabric, planned):
    topology = small_fabric()
    old, new = topology["leaf2"], topology.switch("spare", 8)
    fabric = start_fabric(topology, record=False)
    fabric.set_description(new, FACTORY.encode())
    ibmonctl = planned(fabric, PLAN)
    daemon, fleet = ibmonctl.daemon, Fleet(ibmonctl.daemon)
    daemon.reload({"alarm:strict": {"devices": old.context, "kinds": "link_down",
                                    "severity": "critical"}})
    ibmonctl("silence", "leaf2", "1h", "--alarms", "link_errors")
    fabric.set_counter(old, 1, "SymbolErrorCounter", 5)
    fleet.wait_counter(old, 1, "SymbolErrors", 5)
    before = len(daemon.log())

    fabric.power_off(old)
    fleet.wait_event("device_unreachable")
    with fabric.frozen(daemon.process):
        for port in topology.cabled_ports(old):
            fabric.add_cable(new, port, *topology.peer(old, port),
                             topology.link_at(old, port).rate)
    told = fleet.wait_event("alarm_withdrawn")["msg"]
    ibmonctl(*re.search(r"ibmonctl (replace .*)", told)[1].split())
    until(lambda: ibmonctl.pick("guid", "switches", "leaf2") == [(new.context,)], "the hand-over")
    fleet.wait_sweeps(5)
    lines = [line for line in daemon.log()[before:].splitlines() if " info: " not in line]
    assert len(lines) <= 3, lines
    assert ibmonctl.json("alarms") == [] == faults(ibmonctl)

    daemon.stop()
    daemon.start()
    assert ibmonctl.json("show", old.context)["id"] == new.context
    assert "SymbolErrors=5" in ibmonctl("ports", "leaf2", "--errors", "--since", "1h").stdout
    fleet.wait_counter(new, 2, "SymbolErrors", 0)
    fabric.set_counter(new, 2, "SymbolErrorCounter", 500)
    until(lambda: ibmonctl.pick("silenced", "alarms") == [(True,)], "the silence to apply")
    fabric.remove_cable(new, 1)
    assert fleet.wait_event("link_down")["severity"] == "critical"


def test_whatever_is_printed_can_be_typed_back(start_fabric, make_ibmond):
    topology = Topology()
    switch = topology.switch("MF0;sw01:SX6036/U1", 12)
    topology.link(switch, 9, topology.host("cn01"), 1)
    for rail in range(8):
        topology.link(switch, rail + 1, topology.host(f"gpu01 mlx5_{rail}"), 1)
    fabric = start_fabric(topology, record=False)
    fabric.hardware(switch).plug(3, eeprom.sff8636(serial="MT2201"))
    ibmonctl = ctl.start(make_ibmond, fabric)
    until(lambda: ibmonctl.json("cables"), "the cable")

    for word in "sw01", "MF0;sw01:SX6036/U1", ":".join(re.findall("....", switch.context)):
        assert ibmonctl.json("show", word)["id"] == switch.context, word
        assert check(ibmonctl.daemon.snmp.port, "-d", word).output.startswith("IBMOND OK"), word
    for word in "mt2201", "sw01 port 3":
        assert ibmonctl.json("show", word)["port"] == 3, word
    assert ibmonctl.json("show", "gpu01")["adapter_count"] == 8
    assert "no device matches" in ibmonctl("silence", "sw02", "1h").stderr
    assert ibmonctl("silence", "sw01", "1h", "--alarms", "link_errors").stderr == ""
    assert "ibmonctl repairs" in (text := ibmonctl("repairs", "--help").stdout)
    assert "silence" not in text

    assert ibmonctl.pick("host peer_port", "adapters", "gpu01") == [
        ("gpu01", f"port {port}") for port in range(1, 9)]
    parts = ibmonctl.pick("kind serial", "inventory", "sw01")
    assert ("Module", "MT2201") in parts and [kind for kind, _ in parts].count("Supply") == 2

    fabric.unlink(switch, 3)
    [alarm] = until(lambda: ibmonctl.json("alarms"), "the alarm")
    assert (alarm["peer"], alarm["host"]) == ("gpu01 mlx5_2", "gpu01")
    assert ibmonctl.pick("peer host", "events") == [("gpu01 mlx5_2", "gpu01")]
    assert check(ibmonctl.daemon.snmp.port, "-d", "gpu01").output.startswith("IBMOND WARNING")

    env = {**ibmonctl.env, "PATH": f"{paths.BUILD}:/usr/bin:/bin"}
    plugin = paths.ROOT / "packaging/kubernetes/ibmond-node-check"
    results = [run([plugin], {**env, "NODE_NAME": node}, check=False)
               for node in ("cn01", "gpu01", "stranger")]
    assert [(each.returncode, each.stdout.count("\n")) for each in results] == [
        (0, 1), (1, 1), (3, 1)]


def test_each_context_has_its_own_name_place_and_neighbours(start_fabric, start_ibmond):
    fabric = start_fabric(fat_tree(spines=1, leaves=2, hosts_per_leaf=1, ports=8), record=False)
    leaves, spine = [fabric["leaf1"], fabric["leaf2"]], fabric["spine1"]
    for leaf in leaves:
        fabric.set_description(leaf, FACTORY.encode())
    snmp = start_ibmond(fabric, {
        "snmp": {"location": "hall 2", "contact": "noc"},
        "chassis:top": {"guid": hex(spine.guid), "location": "rack 7"}}).snmp
    names = [snmp.get(SYS_NAME, leaf.context) for leaf in leaves]
    assert names == [f"{FACTORY} {leaf.context}" for leaf in leaves]
    assert [(snmp.get(SYS_LOCATION, node.context), snmp.get(SYS_CONTACT, node.context))
            for node in (spine, leaves[0])] == [("rack 7", "noc"), ("hall 2", "noc")]
    assert list(snmp.walk(f"{LLDP_REMOTE}.9", spine.context).values()) == names
    assert list(snmp.walk(f"{LLDP_REMOTE}.7", spine.context).values()) == ["port 8"] * 2
    fabric.unlink(spine, 2)
    until(lambda: list(snmp.walk(f"{LLDP_REMOTE}.9", spine.context).values()) == names[:1],
          "the neighbour to go")


def test_the_manuals_procedures_work_as_written(start_fabric, make_ibmond, tmp_path):
    """Replacing a switch has its own test."""
    fabric = start_fabric(fat_tree(spines=2, leaves=2, hosts_per_leaf=2, ports=8), record=False)
    hardware, plan = fabric.hardware("leaf2"), tmp_path / "plan.csv"
    hardware.plug(7, eeprom.sff8636(serial="OLD"))
    ibmonctl = ctl.start(make_ibmond, fabric)
    manual = (paths.ROOT / "docs/procedures.md").read_text()

    def follow(title, *steps):
        text = manual.partition(f"## {title}\n")[2].partition("\n## ")[0]
        commands = re.findall(r"^ {4,}(ibmonctl .*)", text, re.MULTILINE)
        env = {**ibmonctl.env, "PATH": f"{paths.BUILD}:/usr/bin:/bin"}
        for (silence,) in ibmonctl.pick("id", "silence"):
            commands = [command.replace(" ID", f" {silence}") for command in commands]
        return "".join(run(["sh", "-c", commands[step]], env, cwd=tmp_path).stdout
                       for step in steps or range(len(commands)))

    plan.write_text(ibmonctl("topology", "--format", "csv").stdout)
    ibmonctl.daemon.reload({"fabric": {"expected_topology": plan}})
    until(lambda: "The cabling is as planned" in follow("Accept a cluster")
          and "OLD" in (tmp_path / "inventory.csv").read_text(), "the plan and the cable")
    assert "SwitchName=leaf2 Nodes=cn[03-04]" in (tmp_path / "topology.conf").read_text()

    follow("Power down a rack", 0)
    fabric.power_off("leaf2")
    until(lambda: ibmonctl.pick("silenced", "alarms") == [(True,)], "the silenced loss")
    assert "leaf2" in follow("Power down a rack", 1)
    for port in fabric.topology.cabled_ports(fabric["leaf2"]):
        fabric.relink("leaf2", port)
    until(lambda: not ibmonctl.json("alarms") and not ibmonctl.json("ports", "--down"), "the rack")
    follow("Power down a rack", 2)
    assert Fleet(ibmonctl.daemon).events() == []

    until(lambda: fabric.add_to_counter("leaf2", 7, "SymbolErrorCounter", 25)
          or ibmonctl.json("repairs"), "the errors")
    assert re.search(r"Broke.*link_errors.*To repair", follow("The morning check"), re.DOTALL)
    assert "SymbolErrors" in follow("A slow job", 0) and "leaf2" in follow("A slow job", 1, 2)

    assert "leaves leaf2 with 1 of 2 uplinks" in follow("Replace a cable", 0, 1, 2)
    fabric.unlink("leaf2", 7)
    until(lambda: ibmonctl.json("ports", "--down"), "the cable to be out")
    hardware.plug(7, eeprom.sff8636(serial="NEW"))
    fabric.relink("leaf2", 7)
    until(lambda: re.search("NEW.*No alarm blames", follow("Replace a cable", 3), re.DOTALL),
          "a sound link")
