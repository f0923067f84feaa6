"""What the firmware says of a link, from its registers to ibmonctl link and repairs.

tests/unit/alarms/verdicts.c has a scenario for each verdict.
"""

import time

import pytest

from lab import eeprom, phy
from lab.fleet import Fleet
from lab.recording import VENDOR
from lab.topology import QUANTUM_2, Topology, fat_tree
from lab.wait import until
from support import ctl
from support.redfish import oem, port_uri

PDDR, PPHCR = 0x5031, 0x503E


def asked(fabric, node, register, since=0):
    return [mad for mad in fabric.mads(since=since)
            if mad.mgmt_class == VENDOR and mad.node == fabric[node] and mad.modifier == register]


def physical(run, node, port):
    return oem(run.daemon.redfish.get(f"{port_uri(node, port)}/Metrics")).get("Physical")


def wide(register, name):
    return register[f"counter_set.{name}_high"] << 32 | register[f"counter_set.{name}_low"]


@pytest.fixture
def quantum(start_fabric):
    topology = Topology()
    switch = topology.switch("switch", 4, device_id=QUANTUM_2)
    for port in (1, 2):
        topology.link(switch, port, topology.host(f"cn0{port}"), 1, "4xNDR")
    return start_fabric(topology)


def test_mstflint_reads_the_signal_that_ibmond_reads(quantum, make_ibmond):
    switch, signal = quantum["switch"], quantum.hardware("switch").phy(2)
    signal.set_fec(phy.RS_544_PLR)
    signal.set_label(cage=32, half=2)
    run = ctl.start(make_ibmond, quantum)
    until(lambda: len(asked(quantum, switch, PPHCR)) > 1 and physical(run, switch, 2),
          "a first reading")
    with quantum.frozen(run.daemon.process):
        signal.receive(2**50, [2**20, 2**21, 2**22, 2**23], effective=2**10, corrected=2**33 + 5,
                       uncorrectable=7, retransmissions=11, bins={0: 2**34, 3: 900, 6: 2})
    ours = until(lambda: (found := physical(run, switch, 2))["FECTail"] == 6
                 and found["RawBitErrorRate"] and found["Retransmissions"]
                 and found["CorrectedBlocks"] and found, "the growth")

    def theirs(page, **indexes):
        return quantum.mstflint_register(switch, page, local_port=2, pnat=1, **indexes)

    statistics, blocks = theirs("PPCNT", grp=0x16), theirs("PPCNT/blocks", grp=0x12)
    bits, histogram = wide(statistics, "phy_received_bits"), theirs("PPCNT/histogram", grp=0x23)
    assert ours["LaneBitErrorRates"] == pytest.approx(
        [wide(statistics, f"phy_raw_errors_lane{n}") / (bits / 4) for n in range(4)], 1e-3, 0)
    assert [ours["RawBitErrorRate"], ours["EffectiveBitErrorRate"]] == pytest.approx(
        [wide(statistics, "phy_corrected_bits") / bits,
         wide(statistics, "phy_effective_errors") / bits], 1e-3, 0)
    assert (ours["CorrectedBlocks"], ours["UncorrectableBlocks"], ours["Retransmissions"]) == (
        wide(blocks, "rs_fec_corrected_blocks"), wide(blocks, "rs_fec_uncorrectable_blocks"),
        wide(theirs("PPCNT/retransmission", grp=0x22), "plr_xmit_retry_events")) == (
        2**33 + 5, 7, 11)
    assert [each["Blocks"] for each in ours["FECHistogram"]] == pytest.approx([
        histogram[f"counter_set.hist[{n}].hi"] << 32 | histogram[f"counter_set.hist[{n}].lo"]
        for n in range(theirs("PPHCR")["num_of_bins"])], 1e-5)
    assert ours["FECCorrectable"] == theirs("PPHCR")["hist_max_measurement"]
    assert theirs("PDDR/state")["page_data.fec_mode_active"] == phy.RS_544_PLR

    for word in ("2", "1/32/2", "32/2"):
        shown = run.json("show", "switch", "--port", word)
        assert (shown["port"], shown["own_label"], shown["fec"]) == (2, "1/32/2", "RS544PLR")


def test_mstflint_reads_the_reasons_that_ibmond_reads(quantum, make_ibmond):
    switch, hardware = quantum["switch"], quantum.hardware("switch")
    hardware.plug(2, eeprom.cmis())
    run = ctl.start(make_ibmond, quantum)
    run.daemon.wait_sweep()
    hardware.phy(2).set_drop(phy.LOST_ALIGNMENT, blame=1)
    hardware.phy(2).set_obstacle(phy.TRAINING_FAILS)
    quantum.unlink("cn02")

    def port():
        return oem(run.daemon.redfish.get(port_uri(switch, 2)))

    ours = until(lambda: port().get("Obstacle") and port().get("LastDrop") and port(), "reasons")
    drop = quantum.mstflint_register(switch, "PDDR/drop", local_port=2, pnat=1, page_select=6)
    now = quantum.mstflint_register(switch, "PDDR/obstacle", local_port=2, pnat=1, page_select=1)
    assert (ours["LastDrop"]["Code"], ours["LastDrop"]["Receiver"], ours["Obstacle"]["Code"]) == (
        drop["page_data.local_reason_opcode"], "ThisEnd",
        now["page_data.status_opcode.monitor_opcode"])
    assert drop["page_data.down_blame"] == 1
    assert "link training fails" in run("ports", "--down").stdout

    # The far end's part is known only when the link is back.
    hardware.phy(2).set_drop(phy.LOST_ALIGNMENT, remote=phy.CLOSED_BY_COMMAND)
    quantum.relink("cn02")
    until(lambda: port()["LastDrop"]["Intent"] == "Intended", "the last word")
    assert port()["LastDrop"]["ReportedBy"] == "FarEnd" and not port().get("Obstacle")
    until(lambda: "a local command closed the port" in run("link", "cn02").stdout, "the history")


def test_without_registers_the_standard_counters_are_read(fabric, make_ibmond):
    fabric.set_agent("leaf2", "extended", optional=[0x1F])
    fabric.set_counter("leaf2", 1, "FECCorrectableBlockCtrLane0", 1000)
    fabric.set_counter("leaf2", 1, "FECCorrectableBlockCtrLane3", 234)
    fabric.set_counter("leaf2", 1, "FECUncorrectableBlockCtrLane2", 5)
    run = ctl.start(make_ibmond, fabric)
    ours = until(lambda: physical(run, fabric["leaf2"], 1), "a reading")
    theirs = fabric.perfquery("leaf2", 1, option="--extended_speeds")
    assert (ours["CorrectedBlocks"], ours["UncorrectableBlocks"]) == tuple(
        sum(theirs[f"FEC{kind}BlockCtrLane{lane}"] for lane in range(12))
        for kind in ("Correctable", "Uncorrectable")) == (1234, 5)


def test_chips_without_these_registers_lose_nothing_and_raise_nothing(fabric, make_ibmond):
    hardware = fabric.hardware("leaf2")
    hardware.omit("PPCNT")
    for port in (1, 3):
        hardware.plug(port, eeprom.sff8636(serial=f"OLD{port}"))
    run = ctl.start(make_ibmond, fabric)
    fleet = Fleet(run.daemon)
    until(lambda: len(run.json("cables")) == 2, "the cables")
    for count in (1, 2):
        fabric.unlink("cn03")
        run.daemon.wait_log("event=link_down", count=count)
        fabric.relink("cn03")
        run.daemon.wait_log("event=link_up", count=count)
    since = time.monotonic()
    until(lambda: len(asked(fabric, "leaf2", 0x9014, since)) > 20, "more readings of the cables")
    assert len(asked(fabric, "leaf2", PDDR)) <= 3
    assert fleet.event_names() == ["link_down", "link_up"] * 2
    assert run.json("repairs") == [] and len(run.json("cables")) == 2
    assert run.json("show", "leaf2")["sensors"]


def test_a_bad_lane_is_on_the_repair_list_in_every_output(start_fabric, make_ibmond):
    fabric = start_fabric(fat_tree(spines=2, leaves=2, hosts_per_leaf=2, ports=8))
    for name, port in (("leaf2", 7), ("spine1", 2)):
        fabric.hardware(name).plug(port, eeprom.sff8636(serial="WORN"))
    signal = fabric.hardware("leaf2").phy(7)
    run = ctl.start(make_ibmond, fabric)

    def worsen():
        signal.receive(1e14, [10, 10, 1e9, 10])
        return run.json("repairs")

    [repair] = until(worsen, "a repair")
    assert (repair["place"], repair["suspect"], repair["serial"], repair["cost"]) == (
        "leaf2 port 7", "Lane", "WORN", "leaves leaf2 with 1 of 2 uplinks")
    assert "(lane 3)" in repair["remedy"] and repair["command"].startswith("ibportstate ")
    assert repair["remedy"] in run.daemon.snmp.walk("1.3.6.1.4.1").values()
    for command in (["repairs"], ["link", "WORN"], ["link", "leaf2", "--port", "7"]):
        assert "one lane has nearly all the errors" in run(*command).stdout, command
    assert repair["cost"] in run("report").stdout
    # A notice drains no host.
    assert run.json("status")["health"] == "OK"
