"""Chassis, supplies, fans, sensors and cables, from the lab's devices to Redfish."""

import pytest

from lab.demo.site import Site
from lab import phy
from lab.eeprom import PASSIVE_COPPER, cmis, sff8636
from lab.formats.cables import full_dump
from lab.management import FAN_RPM, SUPPLY_WATTS, Director
from lab.systems import cs7510, quantum2
from lab.topology import Topology
from lab.wait import until
from lab.sysfs import add_adapter, add_ipoib
from support.redfish import (CHASSIS, FABRIC, ROOT, act, crawl_and_validate, device_uri, links,
                             members, objects_in, oem, oem_schema, port_uri, status_of)

OFTEN = {"fabric": {"health_interval": "200ms", "cable_interval": "200ms"}}
# For 30 chips. At the pace of OFTEN, a busy machine reads a chip's health anew before each port.
SELDOM = {"fabric": {"health_interval": "5s", "cable_interval": "5s"}}
WORKING = {"State": "Enabled", "Health": "OK"}


def chassis_uri(item):
    return f"{CHASSIS}/{item.context}"


def wait_for(redfish, uri, condition):
    """The resource, once it exists and meets the condition."""
    def ready():
        response = redfish.request("GET", uri)
        return response.status == 200 and condition(response.json()) and response.json()

    return until(ready, f"{uri} to be as expected")


def wait_module(redfish, node, number):
    return wait_for(redfish, port_uri(node, number),
                    lambda port: oem(port)["Module"] and oem(port)["Module"]["Thresholds"])


def wait_redundancy(redfish, subsystem, state):
    return wait_for(redfish, subsystem, lambda found: oem(found)["Redundancy"] == state)


@pytest.fixture
def systems(start_fabric):
    """cn01 - edge - leaf 3, port 17 of a CS7510, whose leaf 4 leads to a Quantum-2."""
    topology = Topology()
    host, edge = topology.host("cn01"), topology.switch("edge", 8)
    director, quantum = cs7510(topology), quantum2(topology)
    topology.link(host, 1, edge, 1)
    topology.link(edge, 8, *director.front_port(3, 17))
    topology.link(*director.front_port(4, 1), *quantum.front_port(1, 2))
    return start_fabric(topology), director, quantum


@pytest.fixture
def management(tmp_path):
    (tmp_path / "management").mkdir()
    with Director(tmp_path / "management") as module:
        yield module


@pytest.mark.full
def test_every_resource_of_the_demo_validates(start_fabric, management, start_ibmond, test_data):
    site = Site()
    fabric = start_fabric(site.topology, record=False)
    site.fit_out(fabric)
    redfish = start_ibmond(fabric, {**SELDOM, **management.section(site.director.guid)}).redfish
    wait_for(redfish, f"{ROOT}Cables",
             lambda cables: cables["Members@odata.count"] == len(site.cables))
    wait_redundancy(redfish, f"{chassis_uri(site.director)}/PowerSubsystem", "Redundant")
    resources = crawl_and_validate(redfish, test_data)
    assert {port_uri(node, number) + "/Metrics" for node in site.topology.nodes
            for number in range(1, node.ports + 1)} <= resources.keys()


def test_every_resource_of_a_dump_validates(start_ibmond, tmp_path, test_data):
    redfish = start_ibmond(None, {"fabric": full_dump(tmp_path)}).redfish
    assert all(oem(crawl_and_validate(redfish, test_data)[FABRIC])["Dump"].values())


def test_every_resource_of_whole_systems_validates(systems, management, start_ibmond, tmp_path,
                                                   test_data):
    fabric, director, quantum = systems
    leaf, front = director.front_port(3, 17)
    chip, = quantum.chips
    fabric.hardware("edge").plug(1, sff8636(technology=PASSIVE_COPPER))
    fabric.hardware("edge").plug(8, sff8636())
    fabric.hardware("edge").plug(3, sff8636())
    fabric.hardware("edge").phy(3).set_obstacle(phy.NO_SIGNAL)
    fabric.hardware("edge").phy(8).set_fec(phy.RS_544)
    fabric.hardware("edge").set_supply(2, present=False)
    fabric.hardware(leaf).plug(front, sff8636())
    fabric.hardware(chip).plug(2, cmis())
    add_adapter(tmp_path / "sys", "mlx5_7", fabric.local.guid, "mlx5_core")
    add_ipoib(tmp_path / "sys", "ib7", 12, fabric.local.port_guid(1))
    redfish = start_ibmond(fabric, {**SELDOM, **management.section(director.guid),
                                    "host": {"sysfs_root": tmp_path / "sys"}}).redfish
    for end in ((fabric["edge"], 8), (leaf, front), (chip, 2)):
        wait_module(redfish, *end)
    wait_redundancy(redfish, f"{chassis_uri(director)}/PowerSubsystem", "Redundant")
    wait_for(redfish, f"{port_uri(fabric['edge'], 8)}/Metrics",
             lambda metrics: oem(metrics)["VirtualLanes"] and oem(metrics)["BitErrorRates"])

    fabric.hardware("edge").phy(8).set_drop(phy.LOST_ALIGNMENT)
    fabric.add_to_counter("edge", 8, "LinkDownedCounter", 1)
    wait_for(redfish, port_uri(fabric["edge"], 8), lambda port: oem(port).get("LastDrop"))
    wait_for(redfish, port_uri(fabric["edge"], 3), lambda port: oem(port).get("Obstacle"))
    wait_for(redfish, f"{port_uri(fabric['edge'], 8)}/Metrics", lambda metrics: (
        fabric.hardware("edge").phy(8).receive(1e15, [1] * 4, bins={0: 1})
        or oem(metrics)["Physical"]["FECTail"] is not None))
    fabric.set_counter("edge", 8, "SymbolErrorCounter", 65535)
    wait_for(redfish, port_uri(fabric["edge"], 8), lambda port: port["Status"]["Conditions"])
    assert act(redfish, "Silence", {"Devices": "cn99", "Duration": "PT1H"}).status == 200
    resources, schema = crawl_and_validate(redfish, test_data), oem_schema(redfish)
    assert {"Cable", "Fan", "PowerSupply", "PowerSupplyMetrics", "Sensor", "Power", "Thermal"} <= {
        resource["@odata.type"].rpartition(".")[2] for resource in resources.values()}

    # Every definition is in use, so none describes something that is no longer served.
    shapes = {frozenset(each.keys() - {"@odata.type"})
              for each in objects_in(list(resources.values()))}
    for name, definition in schema["definitions"].items():
        assert frozenset(definition["required"]) in shapes or name == "Dump", name

    assert not any(quantum.aggregation_node.context in uri for uri in resources)
    assert members(redfish, f"{FABRIC}/Endpoints") == [
        f"{FABRIC}/Endpoints/{fabric.local.context}-1"]
    inner = resources[port_uri(chip, 65)]
    assert (oem(inner)["Internal"], oem(inner)["Peer"]["Port"]) == (True, None)
    # The second port of a cage has the upper lanes.
    transceiver, = resources[f"{port_uri(chip, 2)}/Metrics"]["Transceivers"]
    assert [lane["LaneId"] for lane in transceiver["ByLane"]] == [4, 5, 6, 7]


def test_a_director_is_one_enclosure_of_boards(systems, management, start_ibmond):
    fabric, director, _ = systems
    redfish = start_ibmond(fabric, {**OFTEN, **management.section(director.guid)}).redfish
    uri = chassis_uri(director)
    power = wait_redundancy(redfish, f"{uri}/PowerSubsystem", "Redundant")

    chassis = redfish.get(uri)
    assert (chassis["ChassisType"], chassis["Model"]) == ("Enclosure", "CS7510")
    assert (chassis["Status"]["Health"], oem(chassis)["FrontPortCount"]) == ("OK", 324)
    assert chassis["Links"]["Contains"] == links(
        *(f"{uri}-{slot}" for slot in ("M1", "M2", *sorted(director.slots))))

    board = redfish.get(f"{uri}-L03")
    assert (board["ChassisType"], board["PartNumber"]) == ("Module", "LAB-L")
    assert board["Location"]["PartLocation"]["LocationOrdinalValue"] == 3
    assert board["Links"] == {"ContainedBy": {"@odata.id": uri},
                              "Switches": links(*map(device_uri, director.leaf(3)))}
    chip, number = director.front_port(3, 20)
    assert redfish.get(device_uri(chip))["Links"]["Chassis"] == {"@odata.id": f"{uri}-L03"}
    port = redfish.get(port_uri(chip, number))
    assert port["Location"]["PartLocation"]["ServiceLabel"] == "leaf 3, port 20"
    assert port["Name"].endswith(" leaf 3, port 20")
    assert (oem(port)["Internal"], oem(redfish.get(port_uri(chip, 19)))["Internal"]) == (
        False, True)

    sensor, = map(redfish.get, members(redfish, f"{uri}-L03/Sensors"))
    assert sensor["Reading"] == 55
    assert {name: limit["Reading"] for name, limit in sensor["Thresholds"].items()} == {
        "UpperCaution": 100, "UpperCritical": 120, "UpperFatal": 130}
    assert [fan["Reading"] for fan in redfish.get(f"{uri}/Thermal")["Fans"]] == [FAN_RPM] * 12
    assert redfish.get(f"{uri}/EnvironmentMetrics")["PowerWatts"]["Reading"] == 6 * SUPPLY_WATTS
    group, = power["PowerSupplyRedundancy"]
    assert (group["MinNeededInGroup"], len(group["RedundancyGroup"])) == (3, 6)

    for bay in (1, 2, 3):
        management.set_supply(bay, "unpowered")
    power = wait_for(redfish, f"{uri}/PowerSubsystem",
                     lambda found: oem(found)["WorkingCount"] == 3)
    assert (oem(power)["Redundancy"], power["Status"]["Health"]) == ("RedundancyLost", "Warning")
    supply = redfish.get(f"{uri}/PowerSubsystem/PowerSupplies/1")
    assert (supply["LineInputStatus"], supply["PowerCapacityWatts"]) == ("LossOfInput", 2500)

    management.set_supply(4, "failed")
    wait_redundancy(redfish, f"{uri}/PowerSubsystem", "Insufficient")
    assert redfish.get(uri)["Status"]["Health"] == "Critical"
    older = redfish.get(f"{uri}/Power")
    assert older["PowerSupplies"][3]["Status"]["Health"] == "Critical"
    assert older["Redundancy"][0]["Status"]["Health"] == "Critical"


def test_a_fixed_switch_shows_what_its_registers_hold(fabric, start_ibmond):
    leaf = fabric["leaf1"]
    hardware = fabric.hardware(leaf)
    hardware.set_inventory(part="SW-36", serial="SN77", firmware=(15, 2008, 1604), uptime=7200)
    hardware.set_temperature(0, 61.5, peak=70)
    hardware.set_supply(1, watts=71, serial="PS-ONE")
    hardware.set_supply(2, watts=64)
    hardware.set_fan(3, 9150)
    redfish = start_ibmond(fabric, OFTEN).redfish
    uri = chassis_uri(leaf)
    wait_redundancy(redfish, f"{uri}/PowerSubsystem", "Redundant")

    chassis = wait_for(redfish, uri, lambda found: found["SerialNumber"])
    switch = redfish.get(device_uri(leaf))
    for resource in (chassis, switch):
        assert (resource["PartNumber"], resource["SerialNumber"]) == ("SW-36", "SN77")
    assert switch["FirmwareVersion"] == oem(chassis)["FirmwareVersion"] == "15.2008.1604"
    assert oem(chassis)["UptimeSeconds"] == pytest.approx(7200, abs=60)

    environment = redfish.get(f"{uri}/EnvironmentMetrics")
    sensor = redfish.get(environment["TemperatureCelsius"]["DataSourceUri"])
    assert (sensor["Reading"], sensor["PeakReading"], status_of(sensor)) == (61.5, 70, WORKING)
    assert 105 in [limit["Reading"] for limit in sensor["Thresholds"].values()]
    assert environment["PowerWatts"]["Reading"] == 135
    assert redfish.get(f"{uri}/ThermalSubsystem/Fans/3")["SpeedPercent"]["SpeedRPM"] == 9150
    supply = redfish.get(f"{uri}/PowerSubsystem/PowerSupplies/1")
    assert (supply["SerialNumber"], status_of(supply)) == ("PS-ONE", WORKING)
    assert oem(supply)["RawWords"] == ["0x50000010", "0x00000002", "0x80000047", "0x00000001"]
    assert 71 in [each.get("Reading")
                  for each in objects_in(redfish.get(supply["Metrics"]["@odata.id"]))]

    hardware.set_supply(2, dc_good=False)
    wait_redundancy(redfish, f"{uri}/PowerSubsystem", "RedundancyLost")
    first, second = redfish.get(f"{uri}/Power")["PowerSupplies"]
    assert (first["Status"], second["Status"]["State"]) == (WORKING, "UnavailableOffline")
    assert redfish.get(uri)["Status"]["Health"] == "Warning"


def test_a_cable_shows_its_module_and_its_budget(fabric, start_ibmond):
    leaf, host = fabric["leaf2"], fabric["cn03"]
    hardware = fabric.hardware(leaf)
    hardware.plug(1, sff8636(serial="C-17", power_class=4, length=10, temperature=39.25,
                             rx_mw=(0.5, 0.6, 0.7, 0.8)))
    hardware.set_cage_budget(1, 5)
    hardware.set_bit_error_rates(1, raw=(3, 13))
    redfish = start_ibmond(fabric, OFTEN).redfish
    uri = port_uri(leaf, 1)
    wait_module(redfish, leaf, 1)
    port = wait_for(redfish, uri, lambda found: oem(found)["Module"]["PowerBudgetWatts"] == 5)

    assert (port["SFP"]["Type"], port["SFP"]["SerialNumber"], port["SFP"]["Status"]) == (
        "QSFP28", "C-17", WORKING)
    assert oem(port)["Module"].items() >= {
        "PowerClass": 4, "MaxPowerWatts": 3.5, "PowerBudgetSource": "Device",
        "OverBudget": False, "FirmwareFault": None}.items()
    assert redfish.get(f"{uri}/EnvironmentMetrics")["TemperatureCelsius"]["Reading"] == 39.25
    metrics = wait_for(redfish, f"{uri}/Metrics", lambda found: oem(found)["BitErrorRates"])
    assert oem(metrics)["BitErrorRates"]["Raw"] == pytest.approx(3e-13, abs=0)
    assert [lane["RXInputPowerMilliWatts"] for lane in metrics["Transceivers"][0]["ByLane"]] == [
        0.5, 0.6, 0.7, 0.8]
    assert oem(redfish.get(chassis_uri(leaf)))["CablePower"] == {
        "MaxWatts": 3.5, "ModuleCount": 1, "UnratedModuleCount": 0}

    cable_uri, = members(redfish, f"{ROOT}Cables")
    cable = redfish.get(cable_uri)
    assert (cable["SerialNumber"], cable["LengthMeters"], cable["CableStatus"]) == (
        "C-17", 10, "Normal")
    assert (cable["Links"]["UpstreamPorts"], cable["Links"]["DownstreamPorts"]) == (
        links(uri), links(port_uri(host, 1)))
    assert redfish.get(port_uri(host, 1))["Links"]["Cables"] == links(cable_uri)

    hardware.set_cage_error(1, 0)
    cable = wait_for(redfish, cable_uri, lambda found: found.get("CableStatus") == "Failed")
    assert oem(cable)["UpstreamModule"].items() >= {
        "OverBudget": True, "FirmwareFault": "PowerBudgetExceeded"}.items()

    hardware.set_cage_error(1, None)
    hardware.unplug(1)
    port = wait_for(redfish, uri, lambda found: found["SFP"]["Status"]["State"] == "Absent")
    assert (port["SFP"]["Status"]["Health"], port["Links"]["Cables"]) == (None, [])
    assert members(redfish, f"{ROOT}Cables") == []
