"""The lab itself, checked with rdma-core's tools, which share no code with it."""

import errno
import fcntl
import re
import socket
import time
from collections.abc import Callable
from pathlib import Path

import pytest

from lab import counters, paths, recording
from lab.fabric import Fabric
from lab.firmware import AgentKind, Fault
from lab.opensm import OpenSM, UnsafeLab, check_isolation
from lab.probe import Request, probe
from lab.process import run
from lab.rates import SPEEDS, WIDTH_CODES
from lab.services import Rsyslog, Snmpd
from lab.topology import Topology, fat_tree, parse, small_fabric
from lab.wait import until

StartFabric = Callable[..., Fabric]

OPTIONAL = {
    "PortRcvErrorDetails": "--rcverr", "PortXmitDiscardDetails": "--xmtdisc",
    "PortVLOpPackets": "--vloppackets", "PortVLOpData": "--vlopdata",
    "PortVLXmitFlowCtlUpdateErrors": "--vlxmitflowctlerrors",
    "PortVLXmitWaitCounters": "--vlxmitcounters",
    "PortXmitDataSL": "--xmtsl", "PortRcvDataSL": "--rcvsl",
}


def cabling(topology: Topology) -> dict[frozenset[tuple[int, int]], str]:
    return {link.ends: str(link.rate) for link in topology.links}


def port_info(fabric: Fabric, node: str, port: int) -> dict[str, str]:
    output = fabric.tool("smpquery", "portinfo", fabric.lid(node), port)
    return dict(re.findall(r"^(\w+):\.+(.*)$", output, re.MULTILINE))


def raw_smp(fabric: Fabric, node: str, attribute: int, modifier: int = 0) -> bytes:
    output = fabric.tool("smpdump", fabric.lid(node), attribute, modifier)
    return bytes.fromhex(output.partition("SMP status")[0])


def answers(fabric: Fabric, *command: str | int) -> bool:
    return fabric.run_tool(str(command[0]), "-t", 20, *command[1:]).returncode == 0


def test_discovery_finds_the_topology_with_and_without_the_shim(fabric: Fabric) -> None:
    plain = run(["ibnetdiscover"], fabric.simulator.client_env(fabric.local), cwd=fabric.scratch)
    for found in (fabric.ibnetdiscover(), parse(plain.stdout)):
        assert set(found.nodes) == set(fabric.topology.nodes)
        assert cabling(found) == cabling(fabric.topology)


def test_a_frozen_daemon_leaves_the_state_unlocked(start_fabric, start_ibmond):
    fabric = start_fabric(fat_tree(4, 8, 16), record=False)
    ibmond = start_ibmond(fabric, {"fabric": {"interval": "10ms"}})
    with fabric.state.path.open() as state:
        for _ in range(100):
            with fabric.frozen(ibmond.process):
                fcntl.flock(state, fcntl.LOCK_EX | fcntl.LOCK_NB)  # raises if it is held
                fcntl.flock(state, fcntl.LOCK_UN)
            fabric.console("Attached")


def test_every_width_and_speed(start_fabric: StartFabric) -> None:
    rates = [f"{width}x{speed}" for width in WIDTH_CODES for speed in SPEEDS
             if speed not in ("XDR", "UNKNOWN")]
    topology = Topology()
    switch = topology.switch("switch", len(rates))
    for port, rate in enumerate(rates, 1):
        topology.link(switch, port, topology.host(rate), 1, rate)
    assert cabling(start_fabric(topology).ibnetdiscover()) == cabling(topology)


@pytest.mark.parametrize("rate", ["1xSDR", "4xFDR10", "2xHDR", "4xNDR"])
def test_a_rate_changes_on_a_live_link(fabric: Fabric, rate: str) -> None:
    fabric.set_rate("leaf2", 1, rate)
    link = fabric.topology.link_at("leaf2", 1)
    assert link
    assert cabling(fabric.ibnetdiscover()) == {**cabling(fabric.topology), link.ends: rate}


def test_xdr_is_advertised_in_port_0_of_a_switch(fabric: Fabric) -> None:
    fabric.set_rate("leaf2", 1, "4xXDR")
    for node, capability_port in (("leaf2", 0), ("cn03", 1)):
        assert raw_smp(fabric, node, 0x15, 1)[56] == 0b0_01_01_001
        mask2 = int(port_info(fabric, node, capability_port)["CapabilityMask2"], 16)
        assert mask2 >> 10 == 0b111
    assert int(port_info(fabric, "leaf2", 1)["CapabilityMask2"], 16) == 0


def test_a_cable_is_pulled_and_plugged_back(fabric: Fabric) -> None:
    fabric.unlink("leaf2", 1)
    assert port_info(fabric, "leaf2", 1)["LinkState"] == "Down"
    assert fabric["cn03"] not in fabric.ibnetdiscover().nodes
    fabric.relink("cn03", 1)
    fabric.wait_active("leaf2", 1)
    assert port_info(fabric, "leaf2", 1)["LinkState"] == "Active"
    assert fabric.perfquery("cn03", 1)["LinkDownedCounter"] == 1


@pytest.mark.parametrize(("node", "left"), [("leaf2", 4), ("cn01", 0)])
def test_a_whole_node_goes_and_returns(fabric: Fabric, node: str, left: int) -> None:
    fabric.unlink(node)
    if left:
        assert len(fabric.ibnetdiscover().nodes) == left
    else:
        assert "State: Down" in run(["ibstat"], fabric.env()).stdout
    fabric.relink(node)
    for port in fabric.topology.cabled_ports(node):
        fabric.wait_active(node, port)
    assert cabling(fabric.ibnetdiscover()) == cabling(fabric.topology)


def test_the_subnet_manager_stops_and_starts(fabric: Fabric) -> None:
    fabric.stop_sm()
    assert not answers(fabric, "sminfo")
    fabric.start_sm()
    assert f"sm guid {fabric.local.port_guid(1):#x}" in fabric.tool("sminfo")


@pytest.mark.parametrize("attribute", ["PortCounters", "PortCountersExtended", *OPTIONAL])
def test_each_counter_is_where_perfquery_reads_and_clears_it(fabric: Fabric,
                                                             attribute: str) -> None:
    fabric.set_agent("leaf1", "64-bit-errors", qp1_dropped=True)
    option = {**OPTIONAL, "PortCountersExtended": "-x"}.get(attribute)
    modulus = {"PortCounters": 15, "PortVLXmitFlowCtlUpdateErrors": 3}.get(attribute, 1000)
    scale = 2**40 if attribute == "PortCountersExtended" else 1
    values = {field: (index % modulus + 1) * scale
              for index, field in enumerate(counters.ATTRIBUTES[attribute])}
    for field, value in values.items():
        fabric.set_counter("leaf1", 2, f"{attribute}.{field}", value)
    if attribute == "PortCounters":
        # libibmad 44 reads QP1Dropped from the bytes of VL15Dropped.
        values["QP1Dropped"] = values["VL15Dropped"]

    assert fabric.perfquery("leaf1", 2, option=option) == values
    assert set(fabric.perfquery("leaf1", 1, option=option).values()) == {0}
    fabric.tool("perfquery", "-R", *([option] if option else []), fabric.lid("leaf1"), 2)
    assert fabric.perfquery("leaf1", 2, option=option) == dict.fromkeys(values, 0)


def test_qp1_dropped_is_at_byte_20(fabric: Fabric) -> None:
    fabric.set_agent("leaf1", "extended", qp1_dropped=True)
    fabric.set_counter("leaf1", 1, "QP1Dropped", 0x1234)
    [reply] = probe(fabric, Request(fabric.lid("leaf1")))
    assert reply.mad[64 + 20:64 + 24] == b"\x12\x34\0\0"


@pytest.mark.parametrize(("kind", "fields"),
                         [("no-ietf", 4), ("extended", 8), ("64-bit-errors", 22)])
def test_extended_agents(fabric: Fabric, kind: AgentKind, fields: int) -> None:
    fabric.set_agent("cn02", kind, qp1_dropped=True)
    fabric.scatter_counters()
    values = fabric.perfquery("cn02", 1, extended=True)
    assert len(values) == fields and all(values.values())


def test_a_32_bit_agent_sticks_and_clears_only_what_is_selected(fabric: Fabric) -> None:
    fabric.set_agent("cn02", "32-bit", xmit_wait=False, optional=False)
    fabric.scatter_counters()
    before = fabric.perfquery("cn02", 1)
    assert before["PortXmitData"] == 2**32 - 1 and not before.get("PortXmitWait")
    fabric.tool("perfquery", "-R", fabric.lid("cn02"), 1, "0x1000")
    assert fabric.perfquery("cn02", 1) == {**before, "PortXmitData": 0}
    for attribute in (0x1D, 0x15, 0x10):
        [reply] = probe(fabric, Request(fabric.lid("cn02"), attribute=attribute, quiet_ms=1))
        assert reply.status == 0x0C


def test_the_option_mask(fabric: Fabric) -> None:
    fabric.set_agent("leaf1", "extended", option_mask=0x123456789A)
    assert re.search(r"^OptionMask:\.+0x0*123456789a$",
                     fabric.tool("perfquery", "--smplctl", fabric.lid("leaf1"), 1), re.MULTILINE)


def test_traffic_flows_at_its_rate_until_frozen(fabric: Fabric) -> None:
    times = [time.monotonic()]
    fabric.set_traffic("leaf1", 2, 4e9)
    times.append(time.monotonic())
    until(lambda: fabric.perfquery("cn02", 1, True)["PortRcvData"] > 1e8, "traffic")
    times.append(time.monotonic())
    fabric.freeze()
    times.append(time.monotonic())

    frozen = fabric.perfquery("leaf1", 2, True)
    assert times[2] - times[1] <= frozen["PortXmitData"] / 1e9 <= times[3] - times[0]
    assert frozen["PortRcvData"] == 0
    assert fabric.perfquery("leaf1", 2, True) == frozen


@pytest.mark.parametrize("other_lid", [True, False])
def test_perfquery_follows_a_redirection(fabric: Fabric, other_lid: bool) -> None:
    fabric.set_counter("cn03", 1, "SymbolErrorCounter", 7)
    lid = fabric.redirect("cn03", qp=0x99, other_lid=other_lid)
    assert fabric.perfquery("cn03", 1)["SymbolErrorCounter"] == 7
    last = fabric.mads(tools=True)[-1]
    assert (last.lid, last.qp, last.node) == (lid, 0x99, fabric["cn03"])
    assert (lid != fabric.lid("cn03")) == other_lid


def test_a_redirection_by_gid_alone(fabric: Fabric) -> None:
    fabric.redirect("cn03", gid_only=True)
    assert "GID-based redirection" in fabric.run_tool("perfquery", fabric.lid("cn03"), 1).stderr


def test_m_key(fabric: Fabric) -> None:
    fabric.set_m_key("leaf2", 0x1234)
    query = ("nodeinfo", fabric.lid("leaf2"))
    assert not answers(fabric, "smpquery", *query)
    assert not answers(fabric, "smpquery", "-y", 0x4321, *query)
    assert answers(fabric, "smpquery", "-y", 0x1234, *query)
    assert answers(fabric, "perfquery", fabric.lid("leaf2"), 1)

    fabric.write_key_files()
    assert f"0x{fabric['leaf2'].context} 0x0000000000001234\n" in (
        fabric.key_dir / "guid2mkey").read_text()


def test_key_files_name_what_those_of_opensm_do(fabric: Fabric) -> None:
    def lines(path: Path) -> set[str]:
        return set(path.read_text().split("\n")) if path.exists() else set()

    fabric.write_key_files()
    for name in ("guid2mkey", "neighbors"):
        real = fabric.scratch / "opensm" / name
        until(lambda: len(lines(real)) > 1, f"OpenSM to write {name}")
        assert lines(fabric.key_dir / name) == lines(real)


def test_pm_key(fabric: Fabric) -> None:
    fabric.set_pm_key("cn02", 0x77)
    statuses = [probe(fabric, Request(fabric.lid("cn02"), key=key))[0].umad_status
                for key in (0, 0x77)]
    assert statuses == [errno.ETIMEDOUT, 0]


def test_silence(fabric: Fabric) -> None:
    def heard(node: str) -> tuple[bool, bool]:
        lid = fabric.lid(node)
        return answers(fabric, "smpquery", "nodeinfo", lid), answers(fabric, "perfquery", lid, 1)

    fabric.silence("leaf2", "perf")
    assert heard("leaf2") == (True, False)
    fabric.silence("leaf2")
    assert (heard("leaf2"), heard("cn03")) == ((False, False), (True, True))
    fabric.heal()
    assert heard("leaf2") == (True, True)


def test_a_timeout_is_slow_and_has_only_the_header(fabric: Fabric) -> None:
    fabric.silence("cn02")
    request = Request(fabric.lid("cn02"), timeout_ms=40, retries=2)
    [timeout] = probe(fabric, request)
    assert (timeout.umad_status, len(timeout.mad), timeout.tid) == (errno.ETIMEDOUT, 24, 1)
    assert timeout.seconds >= 0.12
    fabric.report_timeouts(False)
    assert probe(fabric, request) == []


def test_a_slow_node_answers_one_mad_at_a_time(fabric: Fabric) -> None:
    fabric.set_latency("cn02", 0.03)
    replies = probe(fabric, Request(fabric.lid("cn02"), count=4, timeout_ms=5000))
    assert [reply.tid for reply in replies] == [1, 2, 3, 4]
    assert all(reply.seconds >= 0.03 * reply.tid for reply in replies)
    assert [(mad.outstanding, mad.outstanding_to_node, mad.outstanding_smps)
            for mad in fabric.mads()] == [(n, n, 0) for n in (1, 2, 3, 4)]


def test_loss_repeats_with_its_seed(fabric: Fabric) -> None:
    def lost(seed: int) -> set[int]:
        fabric.set_loss("cn02", 25, seed)
        replies = probe(fabric, Request(fabric.lid("cn02"), count=200))
        return {reply.tid for reply in replies if reply.umad_status}

    first = lost(5)
    assert 25 < len(first) < 75
    assert lost(5) == first != lost(6)


# Each delivery: umad status, length, version, MAD status, TID, attribute, PortSelect.
GOOD = (0, 256, 1, 0, 1, 0x12, b"\1")
TIMED_OUT = (errno.ETIMEDOUT, 24, 1, 0, 1, 0x12, b"")


@pytest.mark.parametrize(("fault", "expected"), [
    ("short", [(0, 70, 1, 0, 1, 0x12, b"\1")]),
    ("wrong-attribute", [(0, 256, 1, 0, 1, 0x52, b"\1")]),
    ("wrong-port", [(0, 256, 1, 0, 1, 0x12, b"\2")]),
    ("bad-version", [(0, 256, 0x7F, 0, 1, 0x12, b"\1")]),
    ("busy", [(0, 256, 1, 1, 1, 0x12, b"\0")]),
    ("duplicate", [GOOD, GOOD]),
    ("late", [TIMED_OUT, GOOD]),
    ("wrong-tid", [(0, 256, 1, 0, 0x80000001, 0x12, b"\1"), TIMED_OUT]),
])
def test_spoilt_replies(fabric: Fabric, fault: Fault, expected: list[object]) -> None:
    def deliveries() -> list[object]:
        return [(got.umad_status, len(got.mad), got.mad[0], got.status, got.tid, got.mad[17],
                 got.mad[65:66]) for got in probe(fabric, Request(fabric.lid("cn02")))]

    fabric.spoil_replies("cn02", fault, count=1)
    assert deliveries() == expected
    assert deliveries() == [GOOD]


def test_any_bytes_as_a_description(fabric: Fabric) -> None:
    description = bytes(range(0, 256, 4))
    fabric.set_description("cn04", description)
    assert raw_smp(fabric, "cn04", 0x10) == description


def test_the_recording(fabric: Fabric) -> None:
    fabric.tool("smpquery", "-y", 9, "-D", "mlnxextportinfo", "0,1,8", 2)
    fabric.tool("perfquery", "-R", fabric.lid("leaf2"), 3, "0x10004")
    smp, *_, clear = fabric.mads(tools=True)
    assert (smp.mgmt_class, smp.method, smp.attribute, smp.modifier, smp.key) == (
        recording.SMP_DIRECTED, recording.GET, 0xFF90, 2, 9)
    assert (smp.path, smp.node, smp.outstanding_smps) == ((1, 8), fabric["spine1"], 1)
    assert (clear.mgmt_class, clear.method, clear.attribute, clear.node) == (
        recording.PERF, recording.SET, 0x12, fabric["leaf2"])
    assert (clear.port_select, clear.counter_select, clear.counter_select2) == (3, 4, 1)
    assert fabric.mads() == []


def test_two_subnets_on_one_machine(start_fabric: StartFabric) -> None:
    first = start_fabric()
    second = start_fabric(small_fabric(subnet=1), beside=first)
    assert run(["ibstat", "-l"], first.env()).stdout.split() == ["ibsim0", "ibsim1"]
    for each in (first, second):
        found = parse(run(["ibnetdiscover", "-C", each.adapter], first.env()).stdout)
        assert cabling(found) == cabling(each.topology)
        assert {mad.adapter for mad in each.mads()} == {each.adapter}


def test_a_multi_plane_adapter_splits_the_classes(start_fabric: StartFabric) -> None:
    fabric = start_fabric(multi_plane=True)
    lid = fabric.lid("leaf1")
    assert probe(fabric, Request(lid))[0].umad_status == 0
    assert probe(fabric, Request(lid, 0x01, 0x11, adapter="smi0"))[0].umad_status == 0
    for refused in (Request(lid, 0x01, 0x11), Request(lid, adapter="smi0")):
        with pytest.raises(OSError, match="umad_register"):
            probe(fabric, refused)
    status = run(["ibstat"], fabric.env()).stdout
    assert status.count(f"Port GUID: {fabric.local.port_guid(1):#018x}") == 2
    assert [int(mask, 16) & 0x400 for mask in re.findall(r"mask: (\w+)", status)] == [0x400, 0]


def test_the_adapter_is_refused_removed_and_restored(fabric: Fabric) -> None:
    request = Request(fabric.lid("leaf1"), quiet_ms=1)
    fabric.set_adapter_access(False)
    with pytest.raises(OSError, match="umad_open_port"):
        probe(fabric, request)
    fabric.remove_adapter()
    assert run(["ibstat", "-l"], fabric.env(), check=False).stdout == ""
    fabric.restore_adapter()
    assert probe(fabric, request)[0].umad_status == 0


@pytest.mark.parametrize(("name", "switches", "hosts", "links"), [
    ("edr-loopback-cable.topo", 2, 6, 10),
    ("sx6036-fdr10.topo", 8, 144, 192),
    ("voltaire4036-infiniscale3.topo", 9, 125, 201),
    ("synthetic-isr9096.topo", 12, 1, 97),
    pytest.param("is5600-three-directors.topo", 214, 1356, 4168, marks=pytest.mark.full),
    pytest.param("infiniscale3-4042-hcas.topo.gz", 1376, 4042, 16927, marks=pytest.mark.full),
])
def test_a_recorded_topology(start_fabric: StartFabric, test_data: Path, name: str, switches: int,
                             hosts: int, links: int) -> None:
    fabric = start_fabric(test_data / "samples/topologies" / name)
    found = fabric.ibnetdiscover()
    assert (len(found.switches), len(found.hosts), len(found.links)) == (switches, hosts, links)
    assert cabling(found) == cabling(fabric.topology)


def mock_program(path: Path, script: str) -> Path:
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def ibstat_entry(name: str, kind: str, port_guid: int) -> str:
    return f"CA '{name}'\n\tCA type: {kind}\n\tPort 1:\n\t\tPort GUID: {port_guid:#018x}\n"


@pytest.mark.parametrize(("listing", "complaint"), [
    ("", "in sight"),
    (ibstat_entry("mlx5_0", "MT4123", 1), "in sight"),
    (ibstat_entry("ibsim0", "MT4123", 1), "in sight"),
    (ibstat_entry("ibsim0", "simulator", 1) + ibstat_entry("mlx5_0", "MT4123", 2), "in sight"),
    (ibstat_entry("ibsim0", "simulator", 2), "simulated port"),
], ids=["none", "real", "renamed", "both", "other-port"])
def test_the_guard_refuses_any_other_adapter(tmp_path: Path, listing: str, complaint: str) -> None:
    opensm = mock_program(tmp_path / "opensm", "")
    env = {"LD_PRELOAD": str(paths.UMAD2SIM)}

    def check(text: str) -> None:
        ibstat = mock_program(tmp_path / "ibstat", f'printf %s "{text}"')
        check_isolation(opensm, env, 1, tmp_path, ibstat)

    check(ibstat_entry("ibsim0", "simulator", 1))
    with pytest.raises(UnsafeLab, match=complaint):
        check(listing)


def test_opensm_is_not_run_if_the_preload_fails(tmp_path: Path,
                                                monkeypatch: pytest.MonkeyPatch) -> None:
    opensm = mock_program(tmp_path / "opensm", f"touch {tmp_path}/started")
    monkeypatch.setattr(paths, "unpacked", lambda *_: opensm)
    with pytest.raises(UnsafeLab, match="not loaded"):
        OpenSM(tmp_path, {"LD_PRELOAD": str(tmp_path / "libumad2sim.so")}, 1)
    assert not (tmp_path / "started").exists()


def test_snmpd_answers_v2c_and_v3(start_snmpd: Callable[..., Snmpd]) -> None:
    snmpd = start_snmpd()
    assert snmpd.agentx.is_socket()
    for client in (snmpd.snmp, snmpd.snmp.v3()):
        system = client.walk("1.3.6.1.2.1.1")
        assert system["1.3.6.1.2.1.1.5.0"] == socket.gethostname()
        assert [system[f"1.3.6.1.2.1.1.{n}.0"].type for n in (1, 2, 3)] == [
            "STRING", "OID", "Timeticks"]
        assert client.get("1.3.6.1.2.1.1.5.1") is None


def test_rsyslog_keeps_the_priority(rsyslog: Rsyslog) -> None:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
        sender.sendto(b"<28>Jan  1 00:00:00 test[7]: link down", str(rsyslog.socket))
    assert rsyslog.wait("link") == "daemon.warning test[7]: link down"
