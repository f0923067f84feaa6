"""Inventory, temperatures, fans and supplies, read in-band."""

import time

import pytest

from lab import eeprom
from lab.fleet import Fleet
from lab.recording import GET, VENDOR
from lab.registers import sets_only_indexes
from lab.report import Subnet, parts, pick, sensor
from lab.topology import Topology
from lab.wait import until

QUICK = {"fabric": {"health_interval": "200ms", "cable_interval": "200ms"}}
MSGI, MGIR, MSPS, MFSM, FORE = 0x9021, 0x9020, 0x900D, 0x9003, 0x9007

# From the samples' own notes.
SAMPLES = {
    "qm8790": {
        "nameplate": ("MQM8790-HS2F", "AK", "Jaguar Unmng IB 200", "SAMPLESW0001", "27.2012.2200",
                      "MT_0000000063"),
        "uptime": 7093980, "asic": (54, 64), "fans": 12,
        "supplies": [("MTEF-PSF-AC-C", "SAMPLEPS0100", 187),
                     ("MTEF-PSF-AC-C", "SAMPLEPS0101", 164)]},
    "qm9790": {
        "nameplate": ("MQM9790-NS2F", "AH", "Gorilla Unmng IB 400", "SAMPLESW0002", "31.2014.2084",
                      "MT_0000000579"),
        "uptime": 4081541, "asic": (57, 58), "fans": 14,
        "supplies": [("MTEF-PSF-AC-K", "SAMPLEPS0200", 292),
                     ("MTEF-PSF-AC-K", "SAMPLEPS0201", 300)]},
    "sequana3": {
        "nameplate": ("11891122", "008", "Sequana3 Unmng IB 400", "SAMPLESW0003", "31.2016.1028",
                      "BL_12002101"),
        "uptime": 501095, "asic": (66, 101), "fans": 0, "supplies": []},
}


def asked(fabric, node, register, since=0):
    return [mad for mad in fabric.mads(since=since)
            if mad.mgmt_class == VENDOR and mad.node == fabric[node] and mad.modifier == register]


@pytest.mark.parametrize("name", SAMPLES)
def test_sample(name, test_data, fabric, make_ibmond):
    expected = SAMPLES[name]
    fabric.hardware("leaf2").load_sample(test_data / f"samples/registers/{name}.hex")
    subnet = Subnet(make_ibmond(fabric))
    chassis = subnet.chassis(fabric["leaf2"].guid)

    assert pick(chassis, "part_number", "revision", "product", "serial", "firmware",
                "psid") == expected["nameplate"]
    assert 0 <= chassis["uptime_seconds"] - expected["uptime"] < 120
    assert pick(sensor(chassis, "asic"), "value", "peak") == expected["asic"]
    assert sensor(chassis, "asic")["limits"] == {"high_warning": 105}
    assert [fan["number"] for fan in parts(chassis, "fan")] == list(range(1, expected["fans"] + 1))
    assert [pick(each, "part_number", "serial", "watts")
            for each in parts(chassis, "supply")] == expected["supplies"]
    assert {part["state"] for part in chassis["parts"]} <= {"Working"}
    assert (chassis["health"], subnet.alarms()) == ("OK", [])


@pytest.mark.parametrize("device_id", [0xCF08, 0xD2F0, 0xD2F2])
def test_mstflint_reads_what_ibmond_reads(device_id, start_fabric, make_ibmond):
    topology = Topology()
    switch = topology.switch("switch", 4, device_id=device_id)
    topology.link(switch, 1, topology.host("cn01"), 1)
    fabric = start_fabric(topology)
    hardware = fabric.hardware(switch)
    hardware.set_temperature(0, 61.375, peak=70)
    hardware.set_temperature(3, -2.5, name="ambient")
    hardware.set_fan(11, 7321, minimum=3000, maximum=19000)
    hardware.set_bit_error_rates(1, raw=(3, 9), effective=(7, 14))
    hardware.plug(1, eeprom.sff8636(serial="ORACLE"))
    subnet = Subnet(make_ibmond(fabric))
    chassis, port = subnet.chassis(switch.guid), subnet.port(switch, 1)

    def theirs(name, **indexes):
        return fabric.mstflint_register(switch, name, **indexes)

    def text(data, start, length):
        return bytes(data[start:start + length]).rstrip(b"\0 ").decode()

    mgir, mtmp = theirs("MGIR"), theirs("MTMP", sensor_index=0)
    assert chassis["firmware"] == ".".join(
        str(mgir[f"fw_info.extended_{part}"]) for part in ("major", "minor", "sub_minor"))
    assert chassis["serial"] == text(theirs("MSGI")["raw"], 0, 24)
    assert pick(sensor(chassis, "asic"), "value", "peak") == (
        mtmp["temperature"] / 8, mtmp["max_temperature"] / 8) == (61.375, 70)
    assert sensor(chassis, "ambient 3")["value"] == -2.5
    limits = theirs("MFSL", tacho=11)
    assert pick(sensor(chassis, "fan 11", "Fan"), "value", "limits") == (
        theirs("MFSM", tacho=11)["rpm"],
        {"low_warning": limits["tach_min"], "high_warning": limits["tach_max"]})
    assert port["cable"]["serial"] == "ORACLE" == text(theirs(
        "MCIA", module=port["cable"]["cage"] - 1, i2c_device_address=0x50, device_address=196,
        size=16)["raw"], 16, 16)
    assert port["bit_error_rates"] == {"Raw": 3e-9, "Effective": 7e-14, "Symbol": 0}


def test_older_chip_gives_what_general_info_has(fabric, make_ibmond):
    fabric.hardware("leaf2", registers=False).set_inventory(firmware=(7, 4, 200), psid="MT_0D00")
    subnet = Subnet(make_ibmond(fabric))
    chassis = subnet.chassis(fabric["leaf2"].guid)
    assert pick(chassis, "firmware", "psid", "parts", "sensors") == ("7.4.200", "MT_0D00", [], [])
    assert [mad.attribute for mad in fabric.mads()
            if mad.mgmt_class == VENDOR and mad.node == fabric["leaf2"]] == [0x17]


def test_requests_are_gets_that_hold_only_an_index(fabric, make_ibmond):
    for name in ("leaf2", "cn03"):
        fabric.hardware(name).plug(1, eeprom.sff8636())
    fabric.hardware("leaf2").plug(2, eeprom.cmis())
    make_ibmond(fabric).once()
    reads = [mad for mad in fabric.mads() if (mad.mgmt_class, mad.attribute) == (VENDOR, 0x51)]
    assert {mad.method for mad in fabric.mads()} == {GET}
    assert len({mad.modifier for mad in reads}) == 19
    assert all(sets_only_indexes(mad.modifier, mad.data) for mad in reads)

    # Reading a latched flag would clear it for the switch's own firmware.
    lower = {offset for mad in reads if mad.modifier == 0x9014
             for offset in range(mad.data[7], mad.data[7] + mad.data[11])}
    assert not lower & {*range(3, 14), *range(18, 22)}


def test_registers_can_be_turned_off(fabric, make_ibmond):
    fabric.hardware("leaf2")
    subnet = Subnet(make_ibmond(fabric, {"fabric": {"registers": "no"}}))
    assert subnet.chassis(fabric["leaf2"].guid)["sensors"] == []
    assert not [mad for mad in fabric.mads() if mad.mgmt_class == VENDOR]


def test_other_vendors_are_never_sent_the_vendor_class(start_fabric, make_ibmond):
    topology = Topology()
    switch = topology.switch("qlogic", 4, vendor_id=0x00066A)
    topology.link(switch, 1, topology.host("cn01", vendor_id=0x001175), 1, "4xQDR")
    fabric = start_fabric(topology)
    make_ibmond(fabric).once()
    assert not [mad for mad in fabric.mads() if mad.mgmt_class == VENDOR or mad.attribute > 0xFF00]


def test_vs_key(fabric, make_ibmond):
    fabric.hardware("leaf2")
    fabric.set_vs_key("leaf2", 0x5EC)
    assert Subnet(make_ibmond(fabric)).chassis(fabric["leaf2"].guid)["sensors"] == []
    fabric.write_key_files()
    assert sensor(Subnet(make_ibmond(fabric)).chassis(fabric["leaf2"].guid), "asic")["value"] == 55


def test_a_refusal_costs_one_value_and_is_remembered(fabric, start_ibmond):
    hardware = fabric.hardware("leaf2")
    hardware.refuse("MFSM", 2)
    hardware.refuse("MSGI")
    hardware.omit("MSPS")
    ibmond = start_ibmond(fabric, QUICK)
    until(lambda: len(asked(fabric, "leaf2", MGIR)) > 3, "some rounds")
    assert len(asked(fabric, "leaf2", MSGI)) == 1 and not asked(fabric, "leaf2", MSPS)
    assert [mad.data[0] for mad in asked(fabric, "leaf2", MFSM)].count(2) == 1

    chassis = Subnet(ibmond).chassis(fabric["leaf2"].guid)
    assert [pick(fan, "state", "rpm") for fan in parts(chassis, "fan")][:3] == [
        ("Working", 8100), ("Unknown", None), ("Working", 8300)]
    assert (chassis["serial"], sensor(chassis, "asic")["value"]) == (None, 55)
    assert Fleet(ibmond).events() == []


@pytest.mark.parametrize("mask", [None, 0, 1 << 0x7F], ids=["refused", "empty", "only-itself"])
def test_registers_are_read_without_mcam(mask, fabric, make_ibmond):
    hardware = fabric.hardware("leaf2")
    hardware.plug(1, eeprom.sff8636())
    if mask is None:
        hardware.refuse("MCAM")
    else:
        hardware.registers.set("MCAM", 0, {"mng_access_reg_cap_mask": mask})
    subnet = Subnet(make_ibmond(fabric))
    chassis = subnet.chassis(fabric["leaf2"].guid)
    assert (sensor(chassis, "asic")["value"], len(parts(chassis, "fan"))) == (55, 6)
    assert subnet.port(fabric["leaf2"], 1)["cable"]["serial"] == "LC0001"


def test_a_register_may_take_longer_than_other_mads(fabric, start_ibmond):
    hardware = fabric.hardware("cn04")
    fleet = Fleet(start_ibmond(fabric, {"fabric": {"health_interval": "200ms", "timeout": "100ms",
                                                   "cable_interval": "1h"}}))
    until(lambda: len(asked(fabric, "cn04", MGIR)) > 1, "GeneralInfo to be past")
    fabric.set_latency("cn04", 0.25, "vendor")
    hardware.set_temperature(0, 107)
    fleet.wait_event("temperature_warning")
    hardware.set_temperature(0, 60)
    fleet.wait_event("temperature_normal")


def test_inventory_is_cached_until_the_chip_restarts(fabric, start_ibmond):
    hardware = fabric.hardware("leaf2")
    start_ibmond(fabric, QUICK)
    until(lambda: len(asked(fabric, "leaf2", MSPS)) > 3, "some rounds")
    assert len(asked(fabric, "leaf2", MSGI)) == 1
    hardware.set_inventory(uptime=5)
    until(lambda: len(asked(fabric, "leaf2", MSGI)) == 2, "the inventory to be read again")


def test_slow_registers_hold_up_no_sweep(fabric, start_ibmond):
    fabric.hardware("leaf2")
    fabric.silence("leaf2", "vendor")
    # A single request's timeout is now longer than the waits below.
    fleet = Fleet(start_ibmond(fabric, {"fabric": {"timeout": "10s", "retries": 10}}))
    until(lambda: asked(fabric, "leaf2", 0), "the request that will hang")
    fabric.set_counter("leaf2", 1, "SymbolErrorCounter", 3)
    fleet.wait_counter(fabric["leaf2"], 1, "SymbolErrors", 3)


def test_one_supply_from_the_start_is_no_fault(fabric, make_ibmond):
    fabric.hardware("leaf2", supplies=1)
    subnet = Subnet(make_ibmond(fabric))
    chassis = subnet.chassis(fabric["leaf2"].guid)
    assert [part["state"] for part in parts(chassis, "supply")] == ["Working", "Absent"]
    assert (chassis["redundancy"]["supplies"]["state"], subnet.alarms()) == ("NoSpare", [])


@pytest.mark.parametrize("fault, mend, raised, cleared, words", [
    (lambda hw: hw.set_supply(2, dc_good=False, fan_good=False), lambda hw: hw.set_supply(2),
     ["supply_failed", "redundancy_lost"], ["supply_working", "redundancy_restored"],
     "leaf2 supply 2 (serial PS"),
    (lambda hw: hw.set_supply(1, present=False), lambda hw: hw.set_supply(1),
     ["part_removed", "redundancy_lost"], ["part_inserted", "redundancy_restored"],
     "supply 1 has been removed"),
    (lambda hw: hw.set_fan(3, 0), lambda hw: hw.set_fan(3, 8000),
     ["fan_failed"], ["fan_working"], "fan 3 has failed: 0 RPM against a limit of 4000 RPM"),
    (lambda hw: hw.set_fan(3, 21000), lambda hw: hw.set_fan(3, 8000),
     ["fan_out_of_range"], ["fan_in_range"], "21000 RPM against a limit of 20000 RPM"),
    (lambda hw: hw.set_temperature(0, 107), lambda hw: hw.set_temperature(0, 94),
     ["temperature_warning"], ["temperature_normal"], "107 C against a limit of 105 C"),
], ids=["supply-failed", "supply-removed", "fan-failed", "fan-fast", "hot"])
def test_fault_and_recovery(fault, mend, raised, cleared, words, fabric, start_ibmond):
    hardware = fabric.hardware("leaf2")
    fleet = Fleet(start_ibmond(fabric, QUICK))
    until(lambda: len(asked(fabric, "leaf2", MSPS)) > 2, "a healthy reading")
    fault(hardware)
    assert words in fleet.wait_event(raised[0])["msg"]
    mend(hardware)
    for name in cleared:
        fleet.wait_event(name)
    assert fleet.event_names() == raised + cleared


def test_temperature_clears_where_the_chip_says(fabric, start_ibmond):
    hardware = fabric.hardware("leaf2")
    hardware.set_temperature(0, 106)
    fleet = Fleet(start_ibmond(fabric, QUICK))
    fleet.wait_event("temperature_warning")
    hardware.set_temperature(0, 96)
    since = time.monotonic()
    until(lambda: len(asked(fabric, "leaf2", MSPS, since)) > 2, "readings of 96 degrees")
    assert fleet.event_names() == ["temperature_warning"]


def test_a_fan_that_recovers_between_its_flag_and_its_speed(fabric, start_ibmond):
    hardware = fabric.hardware("leaf2")
    hardware.set_fan(6, 0)
    fleet = Fleet(start_ibmond(fabric, QUICK))
    fleet.wait_event("fan_failed")
    fabric.set_latency("leaf2", 0.005)

    def recover_after_the_flags():
        with fabric.frozen(fleet.ibmond.process):
            asked = [mad.modifier for mad in fabric.mads()
                     if mad.mgmt_class == VENDOR and mad.node == fabric["leaf2"]]
            # At least one of the six speeds has been asked for, and not the last.
            if asked[-1] == MFSM and FORE in asked[-5:]:
                hardware.set_fan(6, 8000)
                return True

    until(recover_after_the_flags, "a round to be among the fans")
    until(lambda: len(fleet.events()) > 1, "the end of the alarm")
    assert fleet.event_names() == ["fan_failed", "fan_working"]
