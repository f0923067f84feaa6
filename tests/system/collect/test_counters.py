"""Totals, saturation, rates and clearing, on each kind of counter agent."""

from collections import Counter

import pytest

from lab.fleet import COUNTERS, Fleet, from_perfquery
from lab.recording import GET, PERF, SET
from lab.topology import fat_tree
from lab.wait import until
from support.redfish import port_uri

MAIN = set(list(COUNTERS)[:21])
CASTS = {name for name in COUNTERS if "cast" in name}
FULL_32 = 2**32 - 1
NODE_INFO, PORT_INFO = 0x11, 0x15


def port_of(report, node, number):
    device, = (each for each in report["fabrics"][0]["devices"] if each["guid"] == node.context)
    return device["ports"][number - 1]


@pytest.mark.parametrize("kind, data, errors, missing, mads", [
    ("32-bit", 4 * FULL_32, 65535, CASTS, {0x12}),
    ("no-ietf", 2**42, 65535, CASTS, {0x12, 0x1D}),
    ("extended", 2**42, 65535, set(), {0x12, 0x1D}),
    ("64-bit-errors", 2**42, 70000, set(), {0x1D}),
])
def test_widest_counters_are_used(kind, data, errors, missing, mads, fabric, make_ibmond):
    fabric.set_agent(None, kind, optional=False)
    fabric.set_counter("leaf2", 1, "PortXmitData", 2**40)
    fabric.set_counter("leaf2", 1, "SymbolErrorCounter", 70000)
    port = port_of(make_ibmond(fabric).once(), fabric["leaf2"], 1)

    assert set(port["counters"]) == MAIN - missing
    assert (port["counters"]["TXBytes"], port["counters"]["SymbolErrors"]) == (data, errors)
    assert ("TXBytes" in port["saturated"]) == (kind == "32-bit")
    assert ("SymbolErrors" in port["saturated"]) == (errors == 65535)
    assert {mad.attribute for mad in fabric.mads()
            if mad.mgmt_class == PERF and mad.node.is_switch} & {0x12, 0x1D} == mads


@pytest.mark.parametrize("kind", ["extended", "64-bit-errors"])
def test_an_agent_that_refuses_what_it_advertises_is_read_narrow(kind, fabric, start_ibmond):
    fabric.set_agent("leaf2", kind)
    fabric.spoil_replies("leaf2", "refused", attribute=0x1D)
    fabric.set_counter("leaf2", 1, "PortXmitData", 1000)
    Fleet(start_ibmond(fabric)).wait_counter(fabric["leaf2"], 1, "TXBytes", 4000)


def test_counters_are_read_during_the_walk_and_only_once(fabric, start_ibmond):
    fabric.set_agent(None, "64-bit-errors", optional=False)
    Fleet(start_ibmond(fabric)).wait_sweeps(3)
    mads = fabric.mads()
    first, end = [position for position, mad in enumerate(mads)
                  if mad.attribute == NODE_INFO and mad.path == ()][-2:]
    sweep = mads[first:end]
    counted = [mad for mad in sweep if mad.mgmt_class == PERF and mad.attribute == 0x1D]
    walked = [mad for mad in sweep if mad.path is not None and mad.attribute == PORT_INFO]

    assert sweep.index(counted[0]) < sweep.index(walked[-1])
    asked = Counter((mad.node, mad.port_select) for mad in counted)
    assert set(asked.values()) == {1}
    assert asked.keys() >= {end for link in fabric.topology.links
                            for end in ((link.a, link.a_port), (link.b, link.b_port))}


@pytest.mark.parametrize("kind", ["extended", "64-bit-errors"])
def test_capability_bits_gate_optional_fields(kind, fabric, make_ibmond):
    fabric.set_agent("leaf2", kind, xmit_wait=False, qp1_dropped=True)
    fabric.set_counter("leaf2", 1, "QP1Dropped", 17)
    fabric.set_counter("leaf2", 1, "VL15Dropped", 3)
    counters = port_of(make_ibmond(fabric).once(), fabric["leaf2"], 1)["counters"]
    assert (counters["QP1Dropped"], counters["VL15Dropped"]) == (17, 3)
    assert "TXWait" not in counters


def test_details_and_lanes_equal_perfquery(fabric, make_ibmond):
    fabric.scatter_counters()
    report = make_ibmond(fabric).once()
    for node in (fabric["leaf2"], fabric["cn03"]):
        port = port_of(report, node, 1)
        details = from_perfquery({**fabric.perfquery(node, 1, option="--rcverr"),
                                  **fabric.perfquery(node, 1, option="--xmtdisc")})
        assert len(details) == 10 and details.items() <= port["counters"].items()

        theirs = {}
        for option in ("--vloppackets", "--vlopdata", "--vlxmitcounters", "--vlxmitflowctlerrors"):
            theirs.update(fabric.perfquery(node, 1, option=option))
        assert {0, 15} <= {lane["lane"] for lane in port["virtual_lanes"]}
        for lane in port["virtual_lanes"]:
            n = lane["lane"]
            assert lane["counters"] == {
                "RXBytes": 4 * theirs[f"PortVLOpData{n}"],
                "RXFrames": theirs[f"PortVLOpPackets{n}"],
                "TXWait": theirs[f"PortVLXmitWait{n}"],
                "FlowControlUpdateErrors": theirs[f"PortVLXmitFlowCtlUpdateErrors{n}"]}


def test_details_are_slower_and_a_refusal_is_remembered(fabric, start_ibmond):
    fabric.set_agent("leaf2", "extended", optional=[0x15])
    fleet = Fleet(start_ibmond(fabric, {"fabric": {"interval": "50ms", "detail_interval": "1s"}}))
    for value in (1, 2, 3):
        fabric.set_counter("leaf2", 1, "PortMalformedPktErrors", value)
        fleet.wait_counter(fabric["leaf2"], 1, "RXMalformedPacketErrors", value)

    asked = [mad.attribute for mad in fabric.mads()
             if mad.node == fabric["leaf2"] and mad.port_select == 1]
    assert asked.count(0x16) == 1
    assert asked.count(0x12) > asked.count(0x15) >= 3
    assert fleet.counter(fabric["leaf2"], 1, "TXInactiveDiscards") is None


def test_a_round_of_details_goes_on_after_the_sweeps_that_interrupt_it(start_fabric, start_ibmond):
    fabric = start_fabric(fat_tree(spines=1, leaves=2, hosts_per_leaf=3))
    # leaf2's counter replies arrive before the next sweep's discovery has reached leaf2.
    fabric.set_latency("leaf2", 0.01, "perf")
    fabric.set_latency("spine1", 0.02, "smp")
    fabric.set_counter("leaf2", 36, "PortMalformedPktErrors", 7)
    fleet = Fleet(start_ibmond(fabric, {"fabric": {
        "interval": "100ms", "detail_interval": "1h", "timeout": "1s"}}))
    fleet.wait_counter(fabric["leaf2"], 36, "RXMalformedPacketErrors", 7)


def test_totals_go_on_through_a_foreign_clear_and_a_restart(fabric, start_ibmond):
    leaf = fabric["leaf2"]
    fabric.set_counter(leaf, 1, "SymbolErrorCounter", 40)
    fabric.set_counter(leaf, 1, "PortRcvErrors", 9)
    fabric.set_counter(leaf, 1, "PortXmitData", 1000)
    fleet = Fleet(start_ibmond(fabric))

    fabric.tool("perfquery", "-R", fabric.lid(leaf), 1, "0x0001")
    fabric.add_to_counter(leaf, 1, "SymbolErrorCounter", 2)
    fleet.wait_counter(leaf, 1, "SymbolErrors", 42)
    fleet.wait_counter(leaf, 1, "RXErrors", 9)

    fabric.reset_counters(leaf)
    fabric.add_to_counter(leaf, 1, "PortXmitData", 5)
    fabric.add_to_counter(leaf, 1, "SymbolErrorCounter", 1)
    fleet.wait_counter(leaf, 1, "TXBytes", 4020)
    fleet.wait_counter(leaf, 1, "SymbolErrors", 43)
    assert fleet.events() == []


def test_saturation_is_flagged_and_logged_once(fabric, start_ibmond):
    leaf = fabric["leaf2"]
    fleet = Fleet(start_ibmond(fabric))
    fabric.set_counter(leaf, 1, "LinkErrorRecoveryCounter", 300)
    assert "LinkErrorRecoveries" in fleet.wait_event("counter_saturated")["msg"]
    until(lambda: fleet.saturated(leaf, 1) == {"LinkErrorRecoveries"}, "the flag")
    fleet.wait_sweeps(3)

    fabric.tool("perfquery", "-R", fabric.lid(leaf), 1)
    fleet.wait_event("counter_counting")
    fleet.wait_counter(leaf, 1, "LinkErrorRecoveries", 255)
    assert fleet.event_names() == ["counter_saturated", "link_errors", "counter_counting"]


def test_counters_found_saturated_give_one_summary(fabric, start_ibmond):
    for node in fabric.topology.nodes:
        fabric.set_counter(node, 1, "SymbolErrorCounter", 65535)
    fleet = Fleet(start_ibmond(fabric))
    fleet.wait_sweeps(2)
    event, = fleet.events()
    assert event["event"] == "counters_found_saturated" and "on 7 ports" in event["msg"]


def test_a_full_wait_counter_is_flagged_but_no_alarm(fabric, start_ibmond):
    leaf = fabric["leaf2"]
    fabric.set_counter(leaf, 1, "PortXmitWait", FULL_32)
    fleet = Fleet(start_ibmond(fabric))
    fabric.set_counter(leaf, 2, "PortXmitWait", FULL_32)
    until(lambda: fleet.saturated(leaf, 1) == fleet.saturated(leaf, 2) == {"TXWait"}, "the flags")
    fleet.wait_sweeps(1)
    assert fleet.events() == []


def test_tick_is_read_once_and_gives_the_lost_bandwidth(fabric, start_ibmond):
    """The bytes of a tick are from ibdiagnet's manual. The links are 4X EDR."""
    fabric.set_agent(None, "64-bit-errors")
    fabric.set_agent("leaf1", "64-bit-errors", tick=31)
    fabric.set_agent("cn03", "64-bit-errors", in_driver=True)
    fabric.set_agent("cn04", "64-bit-errors", optional=False)
    for node in fabric.topology.nodes:
        fabric.set_counter_rate(node, 1, "PortXmitWait", 25_000_000)
    assert fabric.perfquery("leaf1", 1, option="-c")["Tick"] == 31
    ibmond = start_ibmond(fabric, {"fabric": {"interval": "200ms", "detail_interval": "200ms"}})

    def lost(name):
        oem = ibmond.redfish.get(f"{port_uri(fabric[name], 1)}/Metrics")["Oem"]["Ibmond"]
        return [oem.get("TXLostGbps"), oem.get("TXLostPercent")]

    for name, gbps in {"leaf1": 25.6, "leaf2": 1.6, "cn02": 1.6}.items():
        until(lambda: lost(name) == pytest.approx([gbps, gbps], rel=0.05), f"{name}'s loss")
    Fleet(ibmond).wait_sweeps(2)
    assert lost("cn03") == lost("cn04") == [None, None]
    assert Counter(mad.node for mad in fabric.mads() if mad.mgmt_class == PERF
                   and mad.attribute == 0x10) == Counter(fabric.topology.nodes)


def test_rate_and_utilization(fabric, start_ibmond):
    fabric.set_traffic("leaf2", 1, 25e9 / 8)
    fleet = Fleet(start_ibmond(fabric, {"fabric": {"interval": "500ms"}}))
    until(lambda: fleet.port(fabric["leaf2"], 1, "tx_kbps") == pytest.approx(25e6, rel=0.02),
          "25 Gb/s")
    until(lambda: fleet.port(fabric["leaf2"], 1, "tx_utilization") == pytest.approx(2500, rel=0.02),
          "a quarter of 4X EDR")


def test_default_configuration_sends_only_gets(fabric, start_ibmond):
    """Even with nearly full counters, pulled cables and unresponsive devices."""
    fabric.set_agent("leaf2", "32-bit")
    fabric.set_rate("leaf1", 2, "4xFDR10")
    fabric.scatter_counters()
    fleet = Fleet(start_ibmond(fabric))
    fabric.unlink("cn04")
    fabric.silence("cn03")
    fleet.wait_event("device_unreachable")
    fabric.relink("cn04")
    fleet.wait_event("link_up")

    mads = fabric.mads()
    assert {mad.method for mad in mads} == {GET}
    assert {(mad.mgmt_class, mad.attribute) for mad in mads} == {
        *((0x81, each) for each in (0x10, 0x11, 0x15, 0x20, 0xFF90)),
        (0x0A, 0x17),
        *((0x04, each) for each in (0x01, 0x10, 0x12, 0x15, 0x16, *range(0x19, 0x1E), 0x1F))}


def test_clearing_keeps_32_bit_counters_counting(fabric, start_ibmond):
    leaf = fabric["leaf2"]
    fabric.set_agent(leaf, "32-bit")
    fabric.set_counter(leaf, 1, "SymbolErrorCounter", 7)
    fleet = Fleet(start_ibmond(fabric, {"fabric": {"clear_counters": "on"}}))

    step = 3 * 2**30
    for number in range(1, 4):
        fabric.add_to_counter(leaf, 1, "PortXmitData", step)
        fleet.wait_counter(leaf, 1, "TXBytes", 4 * step * number)
        until(lambda: fabric.perfquery(leaf, 1)["PortXmitData"] == 0, "the clear")

    assert fabric.perfquery(leaf, 1)["SymbolErrorCounter"] == 7
    assert [(mad.node, mad.attribute, mad.port_select, mad.counter_select, mad.counter_select2)
            for mad in fabric.mads() if mad.method == SET] == [(leaf, 0x12, 1, 0x1000, 0)] * 3
    assert fleet.source("clears") == 3


def test_clearing_leaves_wide_counters_alone(fabric, start_ibmond):
    leaf = fabric["leaf2"]
    fabric.set_counter(leaf, 1, "PortXmitData", FULL_32 - 5)
    fabric.set_counter(leaf, 1, "LocalLinkIntegrityErrors", 14)
    fabric.set_counter(leaf, 1, "PortXmitWait", FULL_32 - 5)
    fleet = Fleet(start_ibmond(fabric, {"fabric": {"clear_counters": "yes"}}))
    fleet.wait_sweeps(2)

    assert [(mad.counter_select, mad.counter_select2)
            for mad in fabric.mads() if mad.method == SET] == [(0x0200, 1)]
    assert fabric.perfquery(leaf, 1, extended=True)["PortXmitData"] == FULL_32 - 5
    fleet.wait_counter(leaf, 1, "LocalLinkIntegrityErrors", 14)


def test_once_never_clears(fabric, make_ibmond):
    fabric.set_counter("leaf2", 1, "SymbolErrorCounter", 65535)
    make_ibmond(fabric, {"fabric": {"clear_counters": "yes"}}).once()
    assert {mad.method for mad in fabric.mads()} == {GET}


def test_counters_follow_their_port_when_lids_are_swapped(fabric, start_ibmond):
    hosts = {fabric["cn03"]: 1000, fabric["cn04"]: 2000}
    for host, value in hosts.items():
        fabric.set_counter(host, 1, "SymbolErrorCounter", value)
    fleet = Fleet(start_ibmond(fabric))
    swapped = dict(zip(hosts, [fabric.lid(host) for host in hosts][::-1]))

    fabric.stop_sm()
    lids = {node: fabric.lid(node) for node in fabric.topology.nodes} | swapped
    (fabric.scratch / "opensm/guid2lid").write_text("".join(
        f"{node.port_guid(1):#018x} {lid:#06x} {lid:#06x}\n\n" for node, lid in lids.items()))
    fabric.start_sm()
    for host, lid in swapped.items():
        assert fabric.lid(host) == lid
        until(lambda: fleet.port(host, 1, "lid") == lid, "the new LID")
    fleet.wait_sweeps(3)
    for host, value in hosts.items():
        fleet.wait_counter(host, 1, "SymbolErrors", value)
