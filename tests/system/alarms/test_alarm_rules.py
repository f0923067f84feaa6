"""Faults in the lab, from the device's reply to syslog, traps, Redfish and check_ibmond.

tests/unit/alarms tests the rules themselves. A kind has a scenario here if a collector has to find
its fault. A scenario runs up to its `yield` to cause the fault, and then on to mend it.
"""

import re
import resource
from functools import partial

import pytest

from lab import eeprom, paths, phy, systems, tables
from lab.fleet import OBJECTS, guid_index
from lab.management import Director
from lab.nagios import check
from lab.sysfs import write
from lab.topology import Topology, fat_tree
from lab.wait import until

# In the order of ibmondAlarmCategory's values.
MODES = ("links", "errors", "power", "fans", "temperature", "cables", "hardware", "daemon")
PORT_STATE = 32  # the low half of this byte of PortInfo
SCENARIOS = []


def scenario(severity, words, also=(), marks=()):
    """`also` are the other alarms that the same steps may cause."""
    def register(steps):
        SCENARIOS.append(pytest.param(steps, severity, words, also, id=steps.__name__, marks=marks))
    return register


slow_scenario = partial(scenario, marks=pytest.mark.full)


def two_spines(site):
    return site.build(fat_tree(spines=2, leaves=2, hosts_per_leaf=2, ports=8))


def with_hardware(site, *modules, **policy):
    hardware = site.build().hardware("leaf2")
    for module in modules:
        hardware.plug(1, module)
    site.start(**policy)
    return hardware


def one_host_on(site, build, rate, **options):
    topology = Topology()
    host = topology.host("cn01")
    system = build(topology, **options)
    topology.link(*system.front_port(1, 1), host, 1, rate)
    site.build(topology)
    return system


def with_director(site):
    system = one_host_on(site, systems.cs7510, "4xEDR")
    director = site.cleanup.enter_context(Director(site.new_dir("director")))
    site.start({"fabric": {"interval": "500ms", "timeout": "2s"},
                **director.section(system.guid, interval="500ms")})
    return director


def with_plan(site):
    plan = site.new_dir("plan")
    plan.write_text(site.build().tool("ibnetdiscover"))
    return {"fabric": {"expected_topology": plan}}


@scenario("warning", r"between spine1 port 2 and leaf2 port 7 is down \(cable serial LC0001\)")
def link_down(site):
    two_spines(site).hardware("leaf2").plug(7, eeprom.sff8636())
    site.start().unlink("leaf2", 7)
    yield
    site.fabric.relink("leaf2", 7)


@slow_scenario("notice", r"6 host ports are down: cn\[07-12\]")
def host_links_down(site):
    fabric = site.build(fat_tree(spines=1, leaves=2, hosts_per_leaf=6, ports=8))
    site.start()
    site.ibmond.stop()
    hosts = [f"cn{number:02}" for number in range(7, 13)]
    for host in hosts:
        fabric.unlink(host)
    site.restart()
    yield
    for host in hosts:
        fabric.relink(host)


@slow_scenario("warning", "leaf2 port 2 and cn04 port 1 is up, but stuck in state Init")
def link_stuck_in_init(site):
    fabric = site.start(kinds="link_stuck_in_init", hold="300ms")
    for state in (2, 4):
        for end in (("leaf2", 2), ("cn04", 1)):
            fabric.patch_port_info(*end, PORT_STATE, state, 0x0F)
        yield


@slow_scenario("warning", "runs at 4X QDR instead of 4X EDR")
def link_degraded(site):
    site.start().set_rate("leaf2", 8, "4xQDR")
    yield
    site.fabric.set_rate("leaf2", 8, "4xEDR")


@slow_scenario("notice", "runs at 4X QDR instead of 4X EDR: its cable is rated for no more")
def link_limited(site):
    site.build().set_rate("leaf2", 8, "4xQDR")
    site.fabric.hardware("leaf2").plug(8, eeprom.sff8636(rated="QDR"))
    site.start()
    yield
    site.fabric.set_rate("leaf2", 8, "4xEDR")


@scenario("warning", "has counted 25 SymbolErrors at cn04 within 2s, against a limit of 20")
def link_errors(site):
    site.start(kinds="link_errors", window="2s").add_to_counter("cn04", 1, "SymbolErrorCounter", 25)
    yield


def receive_errors(site, **errors):
    signal = with_hardware(site, eeprom.sff8636()).phy(1)
    until(lambda: signal.receive(1e12, **errors) or site.active(), "an alarm")
    yield
    signal.receive(1e19)


@scenario("warning", "bit error rate of 5e-09 at leaf2 within .*, against a limit of 1e-13")
def bit_error_rate(site):
    yield from receive_errors(site, symbol=5000)


@slow_scenario("notice", "raw bit error rate of 4e-06 at leaf2 within .*, against a limit of 1e-09")
def signal_weak(site):
    yield from receive_errors(site, lanes=[1e6] * 4)


@scenario("warning", "leaf2 port 3 has a cable, but gets no link: link training fails")
def link_blocked(site):
    hardware = site.build().hardware("leaf2")
    hardware.plug(3, eeprom.sff8636())
    hardware.phy(3).set_obstacle(phy.TRAINING_FAILS)
    site.start(kinds="link_blocked", hold="300ms")
    yield
    site.fabric.add_cable("leaf2", 3, "leaf1", 3)


@slow_scenario("warning", "is congested: leaf2 waits for 100% of the time")
def congestion(site):
    site.start(kinds="congestion", hold="300ms").set_counter_rate("leaf2", 8, "PortXmitWait", 10**7)
    yield
    site.fabric.set_counter_rate("leaf2", 8, "PortXmitWait", 0)


@slow_scenario("warning", "leaf2 port 1 has stopped counting VL15Dropped", ["link_errors"])
def counter_saturated(site):
    site.start().set_counter("leaf2", 1, "VL15Dropped", 65535)
    yield
    site.fabric.tool("perfquery", "-R", site.fabric.lid("leaf2"), 1)


@scenario("warning", "spine1 port 2 is up, but the device at its far end does not answer")
def neighbor_silent(site):
    site.build().set_m_key("leaf2", 0xBAD)
    site.start({"fabric": {"timeout": "100ms"}})
    yield
    site.fabric.write_key_files()


@scenario("critical", "on leaf2 port 2 has the GUID of cn02, 0002c90300a00050, and is ignored")
def duplicate_guid(site):
    fabric = site.build()
    fabric.stop_sm()
    fabric.set_guid("cn04", fabric["cn02"].guid)
    site.start(kinds="no_master_sm", severity="off")
    yield
    fabric.set_guid("cn04", fabric["cn04"].guid)


@scenario("warning", "cn04 answers subnet management packets but not counter queries")
def counters_unavailable(site):
    site.start({"fabric": {"timeout": "100ms"}}).silence("cn04", "perf")
    yield
    site.fabric.heal()


@scenario("warning", "only a limited member of partition 0x7fff")
def limited_membership(site):
    site.start().set_limited_members(["cn01", "cn04"])
    yield
    site.fabric.set_limited_members([])


@scenario("critical", r"leaf2 is unreachable.*cuts off 2 adapters: cn\[03-04\]", ["link_down"])
def device_unreachable(site):
    site.start().power_off("leaf2")
    yield
    site.fabric.relink("leaf2")


@slow_scenario("warning", "leaf2 has restarted, at 20")
def device_restarted(site):
    with_hardware(site, kinds="device_restarted", window="2s").set_inventory(uptime=60)
    yield


@slow_scenario("critical", "No master subnet manager answers; the last to answer was on cn01")
def no_master_sm(site):
    site.start({"fabric": {"timeout": "100ms"}}, kinds="no_master_sm", hold="200ms").stop_sm()
    yield
    site.fabric.start_sm()


@slow_scenario("warning", "The master subnet manager is now on cn03")
def sm_changed(site):
    site.start(kinds="sm_changed", window="2s").start_sm("cn03")
    yield


@slow_scenario("warning", "1 of the 2 devices .* but leaf2 runs 15.1.0002", ["device_restarted"])
def mixed_firmware(site):
    fabric = site.build()
    fabric.hardware("leaf1").set_inventory(firmware=(15, 1, 3))
    fabric.hardware("leaf2").set_inventory(firmware=(15, 1, 2))
    site.start()
    yield
    fabric.hardware("leaf2").set_inventory(firmware=(15, 1, 3), uptime=60)


@slow_scenario("notice", "leaf2 port 2 and cn04.* is expected, but is not there")
def link_missing(site):
    plan = with_plan(site)
    site.fabric.unlink("cn04")
    site.start(plan)
    yield
    site.fabric.relink("cn04")


@scenario("critical", "cn01 port 1 and leaf1 port 1 is down. It is this host's own")
def local_port_down(site):
    site.start().unlink("cn01")
    yield
    site.fabric.relink("cn01")


@scenario("critical", "Nothing is being collected")
def collector_blocked(site):
    site.start().remove_adapter()
    yield
    site.fabric.restore_adapter()


@scenario("critical", "The collector of IB has not finished a sweep")
def collector_stale(site):
    site.start({"fabric": {"timeout": "3s", "retries": 10}}, kinds="collector_stale", hold="1s")
    site.fabric.silence("leaf2")
    yield
    site.fabric.heal()


@scenario("warning", "State is not being saved: .*state.db")
def state_unsaved(site):
    fabric = site.start()
    resource.prlimit(site.ibmond.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    fabric.set_counter("leaf2", 1, "PortRcvErrors", 3)
    site.fleet.wait_counter(fabric["leaf2"], 1, "RXErrors", 3)
    yield
    resource.prlimit(site.ibmond.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


def supply_fault(site, *numbers, **fault):
    hardware = with_hardware(site)
    for number in numbers:
        hardware.set_supply(number, **fault)
    yield
    for number in numbers:
        hardware.set_supply(number)


@scenario("warning", r"leaf2 supply 2 \(serial \w+\) has failed", ["redundancy_lost"])
def supply_failed(site):
    yield from supply_fault(site, 2, dc_good=False, fan_good=False)


@slow_scenario("warning", "supply 2 .*works, but not as it should")
def supply_degraded(site):
    yield from supply_fault(site, 2, fan_good=False)


@slow_scenario("warning", "supply 1 has been removed", ["redundancy_lost"])
def part_removed(site):
    yield from supply_fault(site, 1, present=False)


def reading(site, setter, index, bad, good):
    change = getattr(with_hardware(site), setter)
    change(index, bad)
    yield
    change(index, good)


@scenario("warning", "fan 3 has failed: 0 RPM against a limit of 4000 RPM")
def fan_failed(site):
    yield from reading(site, "set_fan", 3, 0, 8000)


@slow_scenario("warning", "107 C against a limit of 105 C")
def temperature_warning(site):
    yield from reading(site, "set_temperature", 0, 107, 60)


@slow_scenario("critical", "L02/SIB/T1 is out of its safe range: 121 C against a limit of 120 C")
def temperature_critical(site):
    director = with_director(site)
    director.set_temperature("L02/SIB/T1", 121)
    yield
    director.set_temperature("L02/SIB/T1", 55)


@slow_scenario("warning", "supply 2 .*has no power", ["redundancy_lost"])
def supply_unpowered(site):
    director = with_director(site)
    director.set_supply(2, "unpowered")
    yield
    director.set_supply(2, "ok")


@slow_scenario("warning", "leaf 3 .*has failed")
def module_failed(site):
    director = with_director(site)
    director.set_board("L03", False)
    yield
    director.set_board("L03", True)


@slow_scenario("warning", "The management module of .* cannot be read")
def management_unreachable(site):
    director = with_director(site)
    director.agent.stop()
    yield
    director.agent.start()


@slow_scenario("warning", "of its sensors, such as .*, cannot be scaled")
def sensors_unreadable(site):
    director = with_director(site)
    director.agent.serve(re.sub(r"(?m)^1.3.6.1.2.1.99.1.1.1.2\..*\n", "", director.recording()))
    yield
    director.agent.serve(director.recording())


@slow_scenario("warning", "holds both SDR and DDR boards", ["device_unreachable", "link_down"])
def mixed_boards(site):
    system = one_host_on(site, systems.isr9096, "4xSDR", ddr_slots=[3])
    site.start({"agent": {"forget_after": "500ms"}})
    yield
    for chip in system.leaf(3):
        site.fabric.power_off(chip)


@scenario("warning", "10 V against a limit of 10.8 V")
def sensor_out_of_range(site):
    root = site.new_dir("sys")
    monitor = root / "class/hwmon/hwmon0"
    write(monitor, {"name": "pmbus", "in1_label": "vin", "in1_input": 230000,
                    "power1_label": "pin", "power1_input": 400 * 10**6,
                    "in2_label": "vout1", "in2_input": 10000, "in2_lcrit": 10800})
    (monitor / "device").symlink_to("../../../devices/4-0058")
    site.start({"host": {"sysfs_root": root, "health_interval": "100ms"}})
    yield
    write(monitor, {"in2_input": 12000})


def cage_error(site, code):
    hardware = with_hardware(site, eeprom.sff8636())
    hardware.set_cage_error(1, code)
    yield
    hardware.set_cage_error(1, None)


@slow_scenario("warning", r"serial LC0001\) is refused by the firmware for its power")
def cable_over_budget(site):
    yield from cage_error(site, 0)


@scenario("critical", "is refused by the firmware: Shorted")
def cable_fault(site):
    yield from cage_error(site, 7)


@scenario("warning", "for RXPower on lane 3: 0.06 mW against a limit of 0.1 mW")
def cable_light(site):
    hardware = with_hardware(site, eeprom.sff8636())
    hardware.plug(1, eeprom.sff8636(rx_mw=(0.8, 0.8, 0.06, 0.8)))
    yield
    hardware.plug(1, eeprom.sff8636())


# These end when their window has passed, which may be before the plugin has asked.
END_BY_THEMSELVES = {"link_errors", "device_restarted", "sm_changed"}


def modes_in_manual(kind):
    return re.findall(rf"^\| `(\w+)` \|.*`{kind}`", (paths.ROOT / "docs/nagios.md").read_text(),
                      re.MULTILINE)


def test_every_kind_is_in_a_mode_of_check_ibmond():
    for kind, alarm in tables.alarms().items():
        if alarm.category:
            assert modes_in_manual(kind) == [MODES[alarm.category - 1]], kind
        else:
            assert {"power", "fans"} <= set(modes_in_manual(kind)), kind


def check_mode(site, kind, alarm_id):
    """check_ibmond lists the alarm in the mode that the manual names for its kind."""
    row = guid_index(int(alarm_id, 16))
    mode = MODES[site.ibmond.snmp.get(f"{OBJECTS}.9.1.22.{row}") - 1]
    assert mode in modes_in_manual(kind)
    remedy = site.ibmond.snmp.get(f"{OBJECTS}.9.1.13.{row}")
    assert remedy in check(site.ibmond.snmp.port, "-m", mode, "-v").output


@pytest.mark.parametrize("make_steps, severity, words, also", SCENARIOS)
def test_raise_and_clear_reach_every_output(make_steps, severity, words, also, site):
    kind, steps = make_steps.__name__, make_steps(site)
    ending = tables.alarms()[kind].clear
    next(steps)
    raised = site.hear(kind)
    assert raised["severity"] == severity and re.search(words, raised["msg"])
    if kind not in END_BY_THEMSELVES:
        check_mode(site, kind, raised["id"])

    next(steps, None)
    site.hear(ending, raised["id"])
    until(lambda: kind not in [alarm["Alarm"] for alarm in site.active()], "it to leave the list")
    assert [event["event"] for event in site.logged() if event["id"] == raised["id"]] == [
        kind, ending]
    assert {name for name in site.names() if name in tables.alarms()} <= {kind, *also}


@pytest.mark.full
@pytest.mark.parametrize("kind", ["peer_changed", "link_miswired"])
def test_cables_swapped_while_the_daemon_is_stopped(kind, site):
    fabric = site.start(with_plan(site) if kind == "link_miswired" else None)

    def recable(on_port_1, on_port_2):
        site.ibmond.stop()
        for host, port in ((on_port_1, 5), (on_port_2, 2), (on_port_1, 1)):
            fabric.move_cable(host, "leaf2", port)
        site.restart()

    recable("cn04", "cn03")
    raised = site.hear(kind)
    recable("cn03", "cn04")
    site.hear(tables.alarms()[kind].clear, raised["id"])
    assert site.active() == []


def test_the_manual_lists_every_alarm_with_its_remedy():
    rows = re.findall(r"^\| `(\w+)`<br>`(\w+)` \|.*\| (.*) \|$",
                      (paths.ROOT / "docs/alarms.md").read_text(), re.MULTILINE)
    assert len(rows) > 40 and sorted(rows) == sorted(
        (kind, alarm.clear, alarm.remedy) for kind, alarm in tables.alarms().items())
