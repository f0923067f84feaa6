/* Enters what only a host knows of its adapters: PCIe links, and errors of the transport. */
#include "model/ledger/record.h"

#include <string.h>

#include "model/objects/transport.h"
#include "util/shared.h"
#include "util/text.h"

static uint32_t higher(uint32_t a, uint32_t b)
{
	return a > b ? a : b;
}

void ledger_chip_pcie(struct chip_record *chip, const struct pcie_path *path, msec_t now)
{
	static const struct pcie_path none;
	const struct pcie_path *old = chip->status.pcie ? chip->status.pcie : &none;
	struct pcie_path *copy = shared_copy(path, sizeof(*path));

	for (size_t i = 0; i < copy->link_count; i++) {
		struct pcie_link *link = &copy->links[i];

		text_clean(link->address, sizeof(link->address), path->links[i].address,
			   sizeof(link->address) - 1);
		link->best.lanes = higher(link->current.lanes, old->links[i].best.lanes);
		link->best.speed = higher(link->current.speed, old->links[i].best.speed);
	}
	for (enum pcie_error e = 0; e < PCIE_ERROR_COUNT; e++) {
		const struct pcie_errors *before = &old->errors[e];
		const struct pcie_errors *after = &path->errors[e];

		if (before->ends == after->ends && after->count > before->count) {
			window_count_add(&chip->pcie_errors, e, now, after->count - before->count);
			chip->unsaved = true;
		}
	}
	shared_unref(chip->status.pcie);
	chip->status.pcie = copy;
}

static const struct driver_counter *find_counter(const struct driver_counter *counters,
						 size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strncmp(counters[i].name, name, sizeof(counters[i].name)))
			return &counters[i];
	return NULL;
}

void port_record_count_transport_errors(struct port_record *port,
					const struct driver_counter *counters, size_t count,
					msec_t now)
{
	const struct slow_status *slow = port->status.slow;
	const struct driver_counters *old = slow->driver_counters;

	/* A link that goes down breaks its connections, and has an alarm of its own. */
	if (!old || port->status.link.state != PORT_STATE_ACTIVE ||
	    slow->link_changed_at > old->stamp.at)
		return;
	for (unsigned i = 0; i < TRANSPORT_COUNTER_COUNT; i++) {
		const char *name = transport_counters[i].name;
		const struct driver_counter *before = find_counter(old->items, old->count, name);
		const struct driver_counter *after = find_counter(counters, count, name);

		if (before && after && after->value > before->value) {
			window_count_add(&port->window_counts, WINDOW_TRANSPORT + i, now,
					 after->value - before->value);
			port->unsaved = UNSAVED_URGENT;
		}
	}
}
