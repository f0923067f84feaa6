/* The ports of switches and of adapters. */
#include <stdio.h>

#include "redfish/resources/cables.h"
#include "redfish/resources/device.h"
#include "redfish/common/links.h"
#include "redfish/resources/resources.h"
#include "redfish/common/status.h"
#include "redfish/resources/transceivers.h"

static const struct oem_property interface_properties[] = {
	{ OEM(TEXT, "Name", "The kernel's name for the interface.") },
	{ OEM(INTEGER, "IfIndex", "The kernel's index for it.") },
	{ OEM(TEXT, "PKey", "Its partition key, in hexadecimal.") },
	{ OEM(BOOLEAN, "Child", "Whether it was added to another interface of this port.") },
	{ OEM(BOOLEAN, "ConnectedMode", "Whether it is in connected mode, not datagram mode.") },
	{ OEM(TEXT, "Address", "Its 20-octet link-layer address.") },
};

static const struct oem_type oem_interface = { OEM_TYPE("IPoIBInterface", interface_properties) };

static const struct oem_type oem_drop = { .name = "Drop",
					  OEM_READINGS(port_readings, OEM_PATH "LastDrop/") };
static const struct oem_type oem_obstacle = { .name = "Obstacle",
					      OEM_READINGS(port_readings, OEM_PATH "Obstacle/") };

static const struct oem_property port_properties[] = {
	{ OEM(TEXT, "SpeedsSupported", "The speeds that the port can run at."), .is_list = true },
	{ OEM(TEXT, "SpeedsEnabled", "The speeds that it may run at."), .is_list = true },
	{ OEM(INTEGER, "WidthsSupported", "The widths that it can run at."), .is_list = true },
	{ OEM(INTEGER, "WidthsEnabled", "The widths that it may run at."), .is_list = true },
	{ OEM(OBJECT, "Peer", "The far end of the cable, remembered while the link is down."),
	  .type = &oem_peer },
	{ OEM(OBJECT, "Module", "The module in its cage."), .type = &oem_transceiver },
	{ OEM(OBJECT, "LastDrop", "The last drop of the link that the firmware explained."),
	  .type = &oem_drop },
	{ OEM(OBJECT, "Obstacle", "What the firmware says keeps the port from having a link."),
	  .type = &oem_obstacle },
	{ OEM(OBJECT, "IPoIBInterfaces", "Known for the host that ibmond runs on."),
	  .type = &oem_interface, .is_list = true },
};

const struct oem_type oem_port = { OEM_TYPE("Port", port_properties),
				   OEM_READINGS(port_readings, OEM_PATH) };

static const struct {
	const char *protocol;
	const char *technology;
} layers[LAYER_COUNT] = {
	[LAYER_INFINIBAND] = { "InfiniBand", "InfiniBand" },
	[LAYER_ETHERNET] = { "Ethernet", "Ethernet" },
	[LAYER_OMNI_PATH] = { "OEM", NULL },
};

void list_switch_ports(const struct target *target, struct page *page)
{
	for (size_t i = 0; i < target->chip->port_count; i++)
		PAGE_OFFER(page, link_port(target->reader, &target->chip->ports[i]));
}

/* Lists from the fleet, because each port of an adapter may be on a different subnet. */
void list_adapter_ports(const struct target *target, struct page *page)
{
	const struct fleet *fleet = target->reader->snapshot->fleet;
	uint64_t guid = target->chip->identity.guid;

	for (size_t i = fleet_port_position(fleet, guid, 0);
	     i < fleet->port_count && fleet->ports[i]->chip->identity.guid == guid; i++)
		PAGE_OFFER(page, link_to("%s/%u", target->uri, fleet->ports[i]->number));
}

static json_t *gigabits(uint64_t bits_per_second)
{
	return bits_per_second ? value_decimal((double)bits_per_second / 1e9) : json_null();
}

static const char *link_status(const struct link *link)
{
	static const char *const while_down[PHYS_COUNT] = {
		[PHYS_POLLING] = "NoLink",
		[PHYS_TRAINING] = "Training",
		[PHYS_ERROR_RECOVERY] = "Training",
	};

	if (link_is_up(link))
		return link->state == PORT_STATE_ACTIVE ? "LinkUp" : "Starting";
	return while_down[link->phys_state] ? while_down[link->phys_state] : "LinkDown";
}

/* LinkStatus, LinkState and ActiveWidth may not be null, so they are left out when unknown. */
static void put_link(json_t *resource, const struct link *link)
{
	bool enabled = link->phys_state != PHYS_DISABLED;
	bool enabled_known = link->phys_state != PHYS_UNKNOWN || link_is_up(link);

	if (link->state != PORT_STATE_UNKNOWN)
		put(resource, "LinkStatus", json_string(link_status(link)));
	if (enabled_known)
		put(resource, "LinkState", json_string(enabled ? "Enabled" : "Disabled"));
	put(resource, "InterfaceEnabled", enabled_known ? json_boolean(enabled) : json_null());
	if (link->lanes)
		put(resource, "ActiveWidth", json_integer(link->lanes));
	put(resource, "CurrentSpeedGbps", gigabits(link_signal_rate(link->lanes, link->speed)));
	put(resource, "MaxFrameSize", value_positive(link->mtu));
}

static json_t *associated_guids(const struct port *port)
{
	const struct chip_identity *chip = &port->chip->identity;
	json_t *guids = json_object();

	put(guids, "AssociatedNodeGUIDs", value_list(value_guid(chip->guid)));
	put(guids, "AssociatedPortGUIDs", value_list(value_guid(port->identity.guid)));
	put(guids, "AssociatedSystemGUIDs", value_list(value_guid(chip->system_guid)));
	return guids;
}

static void put_identity(json_t *resource, const struct port *port)
{
	unsigned lanes = link_set_best(port->identity.ability.widths_supported);
	enum link_speed speed = link_set_best(port->identity.ability.speeds_supported);

	put(resource, "Width", value_positive(lanes));
	put(resource, "MaxSpeedGbps", gigabits(link_signal_rate(lanes, speed)));
	put(resource, "PortProtocol", json_text(layers[port->identity.layer].protocol));
	put(resource, "LinkNetworkTechnology", json_text(layers[port->identity.layer].technology));
	if (port->identity.layer == LAYER_INFINIBAND)
		put(resource, "InfiniBand", associated_guids(port));
}

static const char *port_type(const struct port *port)
{
	if (!is_served_as_switch(port->chip))
		return "BidirectionalPort";
	if (!port->peer || port->peer->chip->is_aggregation_node)
		return NULL;
	return is_served_as_switch(port->peer->chip) ? "InterswitchPort" : "UpstreamPort";
}

static json_t *port_links(const struct reader *reader, const struct port *port)
{
	json_t *links = json_object();
	const struct port *peer;
	bool known = find_connection(reader, port, &peer);
	bool to_switch = peer && is_served_as_switch(peer->chip);

	if (known) {
		put(links, "ConnectedSwitches",
		    value_list(to_switch ? link_device(reader, peer->chip) : NULL));
		put(links, "ConnectedSwitchPorts",
		    value_list(to_switch ? link_port(reader, peer) : NULL));
		put(links, "ConnectedPorts",
		    value_list(peer && !to_switch ? link_port(reader, peer) : NULL));
	}
	if (!is_served_as_switch(port->chip))
		put(links, "AssociatedEndpoints", value_list(link_endpoint(reader, port)));
	else if (known)
		put(links, "AssociatedEndpoints",
		    value_list(peer ? link_endpoint(reader, peer) : NULL));

	/* An empty list means "no cable", so it is only served if the cage has been read. */
	json_t *cable = link_cable(reader, port);

	if (cable || reader_cable(reader, port))
		put(links, "Cables", value_list(cable));
	return links;
}

static json_t *speed_member(unsigned speed)
{
	return json_string(speed_names[speed]);
}

static json_t *width_member(unsigned lanes)
{
	return json_integer(lanes);
}

static json_t *set_members(uint16_t set, json_t *(*member)(unsigned bit))
{
	json_t *members = set ? json_array() : json_null();

	for (; set; set &= set - 1)
		json_array_append_new(members, member(__builtin_ctz(set)));
	return members;
}

static json_t *interface_address(const uint8_t address[IPOIB_ADDRESS_SIZE])
{
	char text[3 * IPOIB_ADDRESS_SIZE + 1];
	bool known = false;

	for (size_t i = 0; i < IPOIB_ADDRESS_SIZE; i++) {
		snprintf(&text[3 * i], sizeof(":00"), ":%02x", address[i]);
		known |= address[i] != 0;
	}
	return json_text(known ? text + 1 : NULL);
}

static json_t *interfaces(const struct port *port)
{
	json_t *list = json_array();

	for (size_t i = 0; i < port->interface_count; i++) {
		const struct ipoib_interface *interface = &port->interfaces[i];
		json_t *object = oem_object(&oem_interface);

		oem_set(object, "Name", json_text(interface->name));
		oem_set(object, "IfIndex", value_positive(interface->if_index));
		if (interface->pkey)
			oem_set(object, "PKey", json_sprintf("0x%04x", interface->pkey));
		oem_set(object, "Child", json_boolean(interface->is_child));
		oem_set(object, "ConnectedMode", json_boolean(interface->connected_mode));
		oem_set(object, "Address", interface_address(interface->address));
		json_array_append_new(list, object);
	}
	return list;
}

static void set_abilities(json_t *oem, const struct link_ability *ability)
{
	oem_set(oem, "SpeedsSupported", set_members(ability->speeds_supported, speed_member));
	oem_set(oem, "SpeedsEnabled", set_members(ability->speeds_enabled, speed_member));
	oem_set(oem, "WidthsSupported", set_members(ability->widths_supported, width_member));
	oem_set(oem, "WidthsEnabled", set_members(ability->widths_enabled, width_member));
}

json_t *build_port(const struct target *target)
{
	static const struct link unknown_link;
	const struct reader *reader = target->reader;
	const struct port *port = target_fleet_port(target);
	const struct link *link = reader_link(reader, port);
	json_t *resource = resource_new(target, PORT_TITLE_FORMAT, PORT_TITLE(port));

	if (!link)
		link = &unknown_link;
	put(resource, "PortId", json_sprintf("%u", port->number));
	put(resource, "PortType", json_text(port_type(port)));
	put(resource, "Status", status_of_port(reader, port));
	put_link(resource, link);
	put_identity(resource, port);
	put(resource, "Location",
	    value_location(port->name, port->is_internal ? "Backplane" : "Connector",
			   port->faceplate));
	put_subordinate(resource, target, "Metrics");
	if (!port->is_internal) {
		put(resource, "SFP", transceiver_sfp(reader, port));
		put_subordinate(resource, target, "EnvironmentMetrics");
	}
	put(resource, "Links", port_links(reader, port));

	json_t *oem = oem_attach(resource, &oem_port);

	oem_read(oem, &oem_port, reader, port);
	set_abilities(oem, &port->identity.ability);
	oem_set(oem, "Module", transceiver_oem(reader, port));
	oem_set(oem, "Peer", device_peer(reader, port));
	if (reader_drop(reader, port))
		oem_set(oem, "LastDrop", oem_readings(&oem_drop, reader, port));
	if (reader_obstacle(reader, port))
		oem_set(oem, "Obstacle", oem_readings(&oem_obstacle, reader, port));
	if (port->chip->inventory)
		oem_set(oem, "IPoIBInterfaces", interfaces(port));
	return resource;
}
