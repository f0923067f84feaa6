/* The readings of a chip, and of a chassis. */
#include "model/snapshot/chassis_summary.h"
#include "model/snapshot/reading_rows.h"

HOLDER(chassis_of, of.chip->module->chassis)
HOLDER(chip_view_of, reader_view_of(of.reader, of.chip))
HOLDER(inventory_of, of.chip->inventory)
HOLDER(chip_product_of, reader_chip_product(of.reader, of.chip))
HOLDER(chip_status_of, reader_chip_status(of.reader, of.chip))

GETTER(get_chip_reachability, whole_value(reader_reachability(of.reader, of.chip)))
GETTER(get_chip_health, whole_value(reader_chip_health(of.reader, of.chip)))
GETTER(get_chip_rollup, whole_value(reader_chip_health_rollup(of.reader, of.chip)))
GETTER(get_vendor, text_value(vendor_name(of.chip->identity.vendor_id)))
GETTER(get_chip_text, text_value(reader_chip_text(of.reader, of.chip, of.which)))

static const void *pcie_of(struct subject of)
{
	return reader_reachability(of.reader, of.chip) == REACH_REACHABLE
		       ? reader_chip_status(of.reader, of.chip)->pcie
		       : NULL;
}

static struct reading_value get_pcie_errors(struct subject of)
{
	const struct pcie_path *path = pcie_of(of);

	return path && path->errors[of.which].ends ? whole_value(path->errors[of.which].count)
						   : UNKNOWN_VALUE;
}

/* clang-format off */
#define PCIE(member) .only_if = inventory_of, FIELD(pcie_of, pcie_path, links[0].member)
#define PCIE_ERRORS(class) .only_if = inventory_of, .get = get_pcie_errors, .which = (class)
#define LOCAL(member) .only_if = inventory_of, FIELD(inventory_of, adapter_inventory, member)
#define CHIP_TEXT(text) .get = get_chip_text, .which = (text)

const struct reading_desc chip_readings[] = {
	{ READING(TEXT, "id", "The node GUID, or its stand-in, in hexadecimal."),
	  FIELD(itself, chip, id), MIB(3, 2), .redfish = "Id" },
	{ READING(GUID, "guid", "The node GUID."), FIELD(itself, chip, identity.guid),
	  OEM_PROPERTY("NodeGUID") },
	{ READING(GUID, "system_guid", "The system image GUID."),
	  FIELD(itself, chip, identity.system_guid), MIB(3, 12), OEM_PROPERTY("SystemImageGUID") },
	{ READING(TEXT, "name", "From the name map, else the description, else the id."),
	  FIELD(itself, chip, name), MIB(3, 3), .redfish = "Name" },
	{ READING(TEXT, "description", "The node's own description, which no name map changes."),
	  FIELD(itself, chip, identity.description), .label = "description", MIB(3, 4),
	  .mib_empty_if_unknown = true, OEM_PROPERTY("NodeDescription") },
	{ READING(NUMBER, "vendor_id", "The vendor's IEEE company id."),
	  FIELD(itself, chip, identity.vendor_id), MIB(3, 13), OEM_PROPERTY("VendorId"),
	  .redfish_hex_digits = 6 },
	{ READING(TEXT, "vendor", "The vendor's name."), .get = get_vendor, MIB(3, 14),
	  .redfish = "Manufacturer" },
	{ READING(NUMBER, "device_id", "The vendor's id for the chip."),
	  FIELD(itself, chip, identity.device_id), MIB(3, 15), OEM_PROPERTY("DeviceId"),
	  .redfish_hex_digits = 4 },
	{ READING(NUMBER, "port_count", "The number of ports that the node reports."),
	  FIELD(itself, chip, identity.port_count), MIB(3, 16), OEM_PROPERTY("PortCount") },
	{ READING(FLAG, "aggregation_node", "Whether it is an adapter inside a switch chip."),
	  FIELD(itself, chip, is_aggregation_node), MIB(3, 26) },
	{ READING(TEXT, "chassis", "The name of the chip's chassis."),
	  FIELD(chassis_of, chassis, name), .label = "chassis" },
	{ READING(TEXT, "context", "The SNMP context that serves this device."),
	  FIELD(chassis_of, chassis, context), MIB(3, 6), .mib_empty_if_unknown = true,
	  OEM_PROPERTY("SNMPContext") },
	{ READING(TEXT, "source", "The source that reads the chip."),
	  FIELD(chip_view_of, view, name), MIB(3, 7) },
	{ READING(CHOICE, "reachability", "Whether the chip answered in the last sweep."),
	  AS_REACHABILITY, .get = get_chip_reachability, METRIC(DEVICES, "ibmond_chip_reachable"),
	  MIB(3, 8), OEM_PROPERTY("Reachability") },
	{ READING(TIME, "last_seen", "When the chip last answered, if since ibmond started."),
	  FIELD(chip_status_of, chip_status, seen_at), MIB(3, 11), OEM_PROPERTY("LastSeenTime") },
	{ READING(CHOICE, "own_health", "The worst of the chip's own alarms."), AS_HEALTH,
	  .get = get_chip_health, MIB(3, 9), .redfish = "Status/Health" },
	{ READING(CHOICE, "health", "The worst alarm of the chip and its ports."), AS_HEALTH,
	  .get = get_chip_rollup, MIB(3, 10), .redfish = "Status/HealthRollup" },

	{ READING(TEXT, "model", "The driver's hca_type, else the chip's product name."),
	  CHIP_TEXT(CHIP_MODEL), MIB(3, 19), .redfish = "Model" },
	{ READING(TEXT, "board_id", "The id of the board that the firmware was built for."),
	  .title = "PSID", CHIP_TEXT(CHIP_BOARD_ID), MIB(3, 20), OEM_PROPERTY("PSID") },
	{ READING(TEXT, "firmware", "The firmware's version."), CHIP_TEXT(CHIP_FIRMWARE),
	  .label = "firmware", MIB(3, 21) },
	{ READING(TEXT, "hardware_revision", "The revision of the chip."), CHIP_TEXT(CHIP_REVISION),
	  MIB(3, 22), OEM_PROPERTY("Local/HardwareRevision") },
	{ READING(TEXT, "serial", "The serial number."), CHIP_TEXT(CHIP_SERIAL), MIB(3, 23),
	  .redfish = "SerialNumber" },
	{ READING(TEXT, "part_number", "The part number."),
	  FIELD(chip_product_of, nameplate, part_number), MIB(3, 25), .redfish = "PartNumber" },
	{ READING(TEXT, "device", "The kernel's name for the adapter."), LOCAL(device),
	  .label = "adapter", MIB(3, 17), OEM_PROPERTY("Local/Device") },
	{ READING(TEXT, "driver", "The kernel module that drives the adapter."), LOCAL(driver),
	  MIB(3, 18), OEM_PROPERTY("Local/Driver") },
	{ READING(TEXT, "host_name", "The host that ibmond runs on."), LOCAL(host_name), MIB(3, 24),
	  OEM_PROPERTY("Local/HostName") },
	{ READING(CHOICE, "function", "What kind of PCI function the adapter is."),
	  CHOICES(adapter_function_names), LOCAL(function), MIB(3, 27),
	  OEM_PROPERTY("Local/Function") },

	{ READING(NUMBER, "pcie_width",
	  "The lanes of the adapter's PCIe link."),
	  PCIE(current.lanes), MIB(3, 28), OEM_PROPERTY("Local/PCIeWidth"),
	  METRIC(DEVICES, "ibmond_chip_pcie_width_lanes") },
	{ READING(NUMBER, "pcie_speed",
	  "The speed of each of those lanes."), .unit = "MT/s",
	  PCIE(current.speed), MIB(3, 29), OEM_PROPERTY("Local/PCIeSpeedMTps"),
	  METRIC(DEVICES, "ibmond_chip_pcie_transfers_per_second"), .metric_scale = 1e6 },
	{ READING(NUMBER, "pcie_card_width",
	  "The most PCIe lanes that the card supports."),
	  PCIE(card.lanes), MIB(3, 30), OEM_PROPERTY("Local/PCIeCardWidth") },
	{ READING(NUMBER, "pcie_card_speed",
	  "The highest PCIe speed that the card supports."), .unit = "MT/s",
	  PCIE(card.speed), MIB(3, 31), OEM_PROPERTY("Local/PCIeCardSpeedMTps") },
	{ READING(NUMBER, "pcie_slot_width",
	  "The most PCIe lanes that the slot supports."),
	  PCIE(slot.lanes), MIB(3, 32), OEM_PROPERTY("Local/PCIeSlotWidth") },
	{ READING(NUMBER, "pcie_slot_speed",
	  "The highest PCIe speed that the slot supports."), .unit = "MT/s",
	  PCIE(slot.speed), MIB(3, 33), OEM_PROPERTY("Local/PCIeSlotSpeedMTps") },
	{ READING(TOTAL, "pcie_correctable_errors",
	  "Correctable errors on the adapter's PCIe links, since boot."),
	  PCIE_ERRORS(PCIE_CORRECTABLE), MIB(3, 34), OEM_PROPERTY("Local/PCIeCorrectableErrors"),
	  METRIC(DEVICES, "ibmond_chip_pcie_correctable_errors_total") },
	{ READING(TOTAL, "pcie_nonfatal_errors",
	  "Uncorrectable errors that left those links usable, since boot."),
	  PCIE_ERRORS(PCIE_NONFATAL), MIB(3, 35), OEM_PROPERTY("Local/PCIeNonfatalErrors"),
	  METRIC(DEVICES, "ibmond_chip_pcie_nonfatal_errors_total") },
	{ READING(TOTAL, "pcie_fatal_errors",
	  "Errors that needed a reset of those links, since boot."),
	  PCIE_ERRORS(PCIE_FATAL), MIB(3, 36), OEM_PROPERTY("Local/PCIeFatalErrors"),
	  METRIC(DEVICES, "ibmond_chip_pcie_fatal_errors_total") },
	{ READING(NUMBER, "tier", "By the cabling: 1 for a leaf, 2 for a spine above those, and so on."),
	  FIELD(itself, chip, tier), MIB(3, 37), OEM_PROPERTY("Tier") },
	{ 0 },
};
/* clang-format on */

HOLDER(chassis_view_of, of.reader->snapshot->views[of.chassis->source])
HOLDER(hardware_of, reader_hardware(of.reader, of.chassis))
HOLDER(product_of, reader_hardware(of.reader, of.chassis)->product)
HOLDER(director_hardware, of.chassis->kind == CHASSIS_MODULAR ? hardware_of(of) : NULL)
HOLDER(hardware_if_cables_read,
       isnan(reader_chassis_summary(of.reader, of.chassis, SUMMARY_CABLES).value) ? NULL
										  : hardware_of(of))

GETTER(get_reachability, whole_value(reader_chassis_reachability(of.reader, of.chassis)))
GETTER(get_health, whole_value(reader_chassis_health(of.reader, of.chassis)))
GETTER(get_rollup, whole_value(reader_chassis_health_rollup(of.reader, of.chassis)))
GETTER(get_watts, real_value(reader_chassis_watts(of.reader, of.chassis)))
GETTER(get_cable_watts, real_value(reader_chassis_cable_watts(of.reader, of.chassis)))
GETTER(get_hottest,
       real_value(reader_chassis_summary(of.reader, of.chassis, SUMMARY_TEMPERATURE).value))

static struct reading_value get_uptime(struct subject of)
{
	msec_t uptime;

	return reader_chassis_uptime(of.reader, of.chassis, &uptime) && uptime >= 0
		       ? whole_value(uptime / SECONDS(1))
		       : UNKNOWN_VALUE;
}

static struct reading_value get_count(struct subject of)
{
	float count = reader_chassis_summary(of.reader, of.chassis, of.which).value;

	return isnan(count) ? UNKNOWN_VALUE : whole_value((uint64_t)count);
}

/* clang-format off */
#define PRODUCT(member) FIELD(product_of, nameplate, member)

const struct reading_desc chassis_readings[] = {
	{ READING(GUID, "guid", "The chassis's GUID."), FIELD(itself, chassis, guid) },
	{ READING(TEXT, "name", "The chassis's name."), FIELD(itself, chassis, name), MIB(10, 3) },
	{ READING(TEXT, "context", "The SNMP context that serves the chassis."),
	  FIELD(itself, chassis, context), MIB(10, 2), OEM_PROPERTY("SNMPContext") },
	{ READING(TEXT, "source", "The source that reads the chassis."),
	  FIELD(chassis_view_of, view, name), .label = "source" },
	{ READING(TEXT, "model", "The model, from descriptions, ids or the configuration."),
	  FIELD(itself, chassis, model), .label = "model" },
	{ READING(CHOICE, "reachability", "Whether any chip of the device answers."),
	  AS_REACHABILITY, .get = get_reachability, METRIC(DEVICES, "ibmond_device_reachable"),
	  MIB(10, 9) },
	{ READING(CHOICE, "health", "The health of the device's hardware and chips."), AS_HEALTH,
	  .get = get_health, MIB(10, 10), .redfish = "Status/Health" },
	{ READING(CHOICE, "health_rollup", "The health of the device with its ports and cables."),
	  AS_HEALTH, .get = get_rollup, METRIC(DEVICES, "ibmond_device_health"), MIB(10, 11),
	  .redfish = "Status/HealthRollup" },
	{ READING(TEXT, "product", "The maker's name for the product."), PRODUCT(name) },
	{ READING(TEXT, "part_number", "The part number."), .title = "Part number",
	  PRODUCT(part_number), .label = "part_number", MIB(10, 6), .redfish = "PartNumber" },
	{ READING(TEXT, "serial", "The serial number."), .title = "Serial", PRODUCT(serial),
	  .label = "serial", MIB(10, 7), .redfish = "SerialNumber" },
	{ READING(TEXT, "revision", "The hardware's revision."), PRODUCT(revision),
	  .redfish = "Version" },
	{ READING(TEXT, "firmware", "The firmware, or the management module's software."),
	  .title = "Firmware", PRODUCT(firmware), .label = "firmware", MIB(10, 8),
	  OEM_PROPERTY("FirmwareVersion") },
	{ READING(TEXT, "psid", "The id of the board that the firmware was built for."),
	  PRODUCT(psid), OEM_PROPERTY("PSID") },
	{ READING(COUNT, "uptime_seconds", "The time since the device started."), .title = "Uptime",
	  .unit = "s", .get = get_uptime, METRIC(DEVICES, "ibmond_device_uptime_seconds"),
	  OEM_PROPERTY("UptimeSeconds") },
	{ READING(COUNT, "front_ports", "The ports that have a cage, in the whole chassis."),
	  FIELD(itself, chassis, front_port_count), MIB(10, 12), OEM_PROPERTY("FrontPortCount") },
	{ READING(FLAG, "mixed_generations", "Whether a director mixes boards of unequal speed."),
	  .only_if = director_hardware, FIELD(hardware_of, hardware, mixed_generations),
	  OEM_PROPERTY("MixedGenerations") },
	{ READING(REAL, "watts", "The power drawn, summed over the supplies."), .title = "Power",
	  .unit = "W", .get = get_watts, METRIC(HARDWARE, "ibmond_device_power_watts"),
	  MIB(10, 13) },
	{ READING(NUMBER, "supply_rating_watts", "The rating of one supply."), .unit = "W",
	  FIELD(hardware_of, hardware, supply_watts) },
	{ READING(REAL, "cable_watts", "The most that the plugged modules may draw together."),
	  .unit = "W", .get = get_cable_watts, MIB(10, 14), .mib_scale = 1000,
	  OEM_PROPERTY("CablePower/MaxWatts") },
	{ READING(COUNT, "cables", "The plugged modules, each cage once."),
	  FIELD(hardware_if_cables_read, hardware, cable_count), MIB(10, 15),
	  OEM_PROPERTY("CablePower/ModuleCount") },
	{ READING(COUNT, "unrated_cables", "The modules that state no power, and are not summed."),
	  FIELD(hardware_if_cables_read, hardware, unrated_cable_count), MIB(10, 16),
	  OEM_PROPERTY("CablePower/UnratedModuleCount") },
	{ READING(COUNT, "ports_up", "Front ports that are Active."), .get = get_count,
	  .which = SUMMARY_PORTS, MIB(10, 17) },
	{ READING(COUNT, "supplies_working", "Supplies that give power."), .get = get_count,
	  .which = SUMMARY_SUPPLIES, MIB(10, 18) },
	{ READING(COUNT, "fans_working", "Fans that turn."), .get = get_count,
	  .which = SUMMARY_FANS, MIB(10, 19) },
	{ READING(SIGNED, "hottest_celsius", "The highest temperature, without cable modules."),
	  .unit = "C", .get = get_hottest, MIB(10, 20), .mib_scale = 10 },
	{ 0 },
};
/* clang-format on */
