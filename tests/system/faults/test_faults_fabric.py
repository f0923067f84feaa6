"""The subnet changes under the daemon: its manager, its addresses, its switches and its cables."""

import time

import pytest

from lab.fleet import OBJECTS
from lab.topology import fat_tree, small_fabric
from lab.wait import until
from support.faults import start
from support.redfish import ALARMS, act, oem, port_uri

NODE_INFO = 0x11
SM_NAME = f"{OBJECTS}.2.1.25.2.73.66"
SM_UNKNOWN, SM_MASTER = 1, 5


def with_spare(start_fabric):
    """A switch that nothing is plugged into."""
    topology = small_fabric()
    topology.switch("spare", 8)
    return start_fabric(topology)


def test_the_subnet_manager_goes_and_returns(fabric, start_ibmond):
    marks, fleet, ibmond = start(fabric, start_ibmond,
                                 {"alarm:soon": {"kinds": "no_master_sm", "hold": "200ms"}})
    fabric.stop_sm()
    fleet.wait_event("no_master_sm")
    assert fleet.source("sm_state") == SM_UNKNOWN
    marks.check(ibmond)

    # With no manager this link stays in Init, which only directed routes cross.
    fabric.unlink("cn04")
    fleet.wait_event("link_down")
    fabric.relink("cn04")
    until(lambda: fleet.condition(fabric["leaf2"], 2) == "starting", "the link to train")
    marks.check(ibmond, stale=["cn04"])

    fabric.start_sm()
    fleet.wait_event("master_sm_found")
    marks.check(ibmond)
    assert sorted(fleet.event_names()) == ["link_down", "link_up", "master_sm_found",
                                           "no_master_sm"]


@pytest.mark.parametrize("home", ["cn01", "cn03"], ids=["restarted", "failed-over"])
def test_a_new_subnet_manager_gives_every_node_the_lid_of_another(home, fabric, start_ibmond):
    marks, fleet, ibmond = start(fabric, start_ibmond)
    lids = {}
    # Swap LIDs among switches and among hosts, so that every port number still answers.
    for nodes in (fabric.topology.switches, fabric.topology.hosts[1:]):
        lids |= zip(nodes, map(fabric.lid, nodes[1:] + nodes[:1]))
    fabric.start_sm(home, lids | {fabric.local: fabric.lid(fabric.local)})

    for node, lid in lids.items():
        assert fabric.lid(node) == lid
        until(lambda: fleet.port(node, 1, "lid") == lid, f"the new LID of {node.name}")
    until(lambda: ibmond.snmp.get(SM_NAME) == home and fleet.source("sm_state") == SM_MASTER,
          "the new master")
    marks.check(ibmond)
    assert ("sm_changed" in fleet.event_names()) == (home == "cn03")
    assert "device_unreachable" not in fleet.event_names()


@pytest.mark.parametrize("watched", [True, False], ids=["watched", "between-two-sweeps"])
def test_a_switch_is_replaced(watched, start_fabric, start_ibmond):
    """The new switch has the same cables and gets the same LID; only its GUID differs."""
    fabric = with_spare(start_fabric)
    old, new = fabric["leaf2"], fabric["spare"]
    marks, fleet, ibmond = start(fabric, start_ibmond, more_ports=[(new, 1), (new, 2), (new, 8)])
    lids = {node: fabric.lid(node) for node in fabric.topology.nodes if node != new}
    lids[new] = lids.pop(old)

    def replace():
        fabric.stop_sm()
        fabric.power_off(old)
        if watched:
            fleet.wait_event("device_unreachable")
        for port in fabric.topology.cabled_ports(old):
            fabric.add_cable(new, port, *fabric.topology.peer(old, port),
                             fabric.topology.link_at(old, port).rate)
        fabric.start_sm(lids=lids)

    if watched:
        replace()
    else:
        with fabric.frozen(ibmond.process):
            replace()
    assert fabric.lid(new) == lids[new]

    marks.check(ibmond, stale=[old])
    until(lambda: [fleet.reachability(node) for node in (old, new, fabric["cn03"])]
          == ["unreachable", "reachable", "reachable"], "only the old switch to be lost")
    assert fleet.port(fabric["spine1"], 2, "peer_name") == "spare"
    assert fleet.condition(old, 1) == "unknown"
    told = fleet.wait_event("alarm_withdrawn" if watched else "device_replaced")["msg"]
    assert f"ibmonctl replace {old.context} {new.context}" in told

    assert act(ibmond.redfish, "Forget", {"Device": old.context}).status == 204
    until(lambda: "leaf2" not in fleet.names(), "the old switch to be forgotten")
    until(lambda: [oem(alarm)["Alarm"] for alarm in ibmond.redfish.get(ALARMS)["Members"]]
          == ["peer_changed"] * 3, "the new neighbours, since nothing was handed over")


@pytest.mark.parametrize("twin, original", [
    pytest.param("cn02", "cn04", id="nearer"),
    pytest.param("cn04", "cn02", id="farther", marks=pytest.mark.full),
    pytest.param("cn02", "cn01", id="of-this-host", marks=pytest.mark.full),
    pytest.param("leaf2", "spine1", id="switch-by-a-free-port"),
    pytest.param("leaf2", "leaf1", id="switch-by-a-cabled-port", marks=pytest.mark.full)])
def test_two_devices_with_one_guid(twin, original, fabric, start_ibmond):
    """A board comes back from repair with the GUID of a device that is in service."""
    marks, fleet, ibmond = start(fabric, start_ibmond)
    twin, original = fabric[twin], fabric[original]
    switch, port = fabric.topology.peer(twin, twin.ports)

    def return_as(guid):
        fabric.stop_sm()
        fabric.power_off(twin)
        until(lambda: fleet.condition(switch, port) == "down", "the link to go down")
        fabric.set_guid(twin, guid)
        fabric.relink(twin)

    return_as(original.guid)
    alarm = fleet.wait_event("duplicate_guid")
    assert (alarm["name"], alarm["port"]) == (switch.name, str(port))
    assert original.context in alarm["msg"]
    fleet.wait_sweeps(3)
    marks.check(ibmond, stale=[twin, "cn03", "cn04"] if twin.is_switch else [twin])
    assert fleet.port(original, 1, "peer_name") == fabric.topology.peer(original, 1)[0].name

    return_as(twin.guid)
    fabric.start_sm()
    marks.check(ibmond)
    assert fleet.wait_event("guid_unique")["id"] == alarm["id"]
    assert fleet.event_names().count("duplicate_guid") == 1
    assert not {"peer_changed", "neighbor_silent", "link_flapping"} & set(fleet.event_names())


@pytest.mark.parametrize("ends", [[("leaf1", 2), ("leaf2", 2)], [("leaf2", 7), ("leaf2", 8)]],
                         ids=["hosts", "uplinks"])
def test_cables_swapped_between_two_sweeps_are_no_duplicates(ends, start_fabric, start_ibmond):
    fabric = start_fabric(fat_tree(spines=2, leaves=2, hosts_per_leaf=2, ports=8))
    marks, fleet, ibmond = start(fabric, start_ibmond, {"fabric": {"discovery_interval": "1s"}})
    peers = [fabric.topology.peer(*end) for end in reversed(ends)]
    with fabric.frozen(ibmond.process):
        fabric.stop_sm()
        for end in ends:
            fabric.unlink(*end)
        for end, peer in zip(ends, peers):
            fabric.add_cable(*end, *peer)
        fabric.start_sm()
    for (switch, port), (peer, _) in zip(ends, peers):
        until(lambda: fleet.port(fabric[switch], port, "peer_name") == peer.name, "the new peer")
    marks.check(ibmond)
    assert set(fleet.event_names()) == {"peer_changed"}


@pytest.mark.parametrize("far_port", [5, 4], ids=["cable", "plug"])
def test_a_loopback_on_one_switch(far_port, fabric, start_ibmond):
    leaf = fabric["leaf2"]
    marks, fleet, ibmond = start(fabric, start_ibmond, more_ports=[(leaf, 4), (leaf, far_port)])
    fabric.add_cable(leaf, 4, leaf, far_port)
    until(lambda: fleet.source("links") == 7 and fleet.condition(leaf, 4) == "up", "the new link")
    for near, far in ((4, far_port), (far_port, 4)):
        assert ibmond.redfish.get(port_uri(leaf, near))["Links"]["ConnectedSwitchPorts"] == [
            {"@odata.id": port_uri(leaf, far)}]
    marks.check(ibmond)
    assert fleet.events() == []

    fabric.remove_cable(leaf, 4)
    fleet.wait_event("link_down")
    marks.check(ibmond)
    assert fleet.event_names() == ["link_down"]


def test_a_cable_is_pulled_while_the_walk_is_beyond_it(start_fabric, start_ibmond):
    """The devices beyond the cable stop answering, although a second cable still leads there."""
    topology = small_fabric()
    topology.link("leaf1", 7, "spine1", 3)
    fabric = start_fabric(topology)
    marks, fleet, ibmond = start(fabric, start_ibmond, {"fabric": {"timeout": "300ms",
                                                                   "retries": 1}})
    since = time.monotonic()
    fabric.set_latency("spine1", 0.2, "smp")
    arrival = until(lambda: [mad for mad in fabric.mads(since=since)
                             if mad.node == fabric["spine1"] and mad.attribute == NODE_INFO],
                    "the walk to reach spine1")[0]
    fabric.unlink("leaf1", arrival.path[-1])
    fabric.heal()
    fleet.wait_event("link_down")
    marks.check(ibmond)
    assert fleet.event_names() == ["link_down"]


def test_the_local_port_goes_down(fabric, start_ibmond):
    marks, fleet, ibmond = start(fabric, start_ibmond)
    fabric.unlink(fabric.local)
    fleet.wait_event("local_port_down")
    marks.check_none_is_served(ibmond)
    leaf = fabric["leaf2"]
    until(lambda: fleet.condition(leaf, 1) == fleet.reachability(leaf) == "unknown",
          "the link and the switch to go stale")

    fabric.relink(fabric.local)
    marks.check(ibmond)
    assert fleet.event_names() == ["local_port_down", "local_port_up"]
