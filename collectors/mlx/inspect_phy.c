/* The round that reads the physical layer of one port whose link is up. Older chips lack these
 * registers, so a request that goes unanswered ends nothing but this round. */
#include "collectors/mlx/inspection.h"

#include <stdlib.h>

#include "collectors/mlx/link_registers.h"
#include "model/ledger/phy.h"
#include "util/alloc.h"

static struct inspected_port *current(struct inspector *inspector)
{
	return &inspector->ports[inspector->port];
}

static struct stamp stamp_now(const struct inspector *inspector)
{
	return inspector_stamp(inspector, inspector->config.settings->cable_interval);
}

static void begin(struct inspector *inspector)
{
	current(inspector)->phy_is_due = false;
	inspector->phy = xcalloc(1, sizeof(*inspector->phy));
}

static bool next_once(struct inspector *inspector, struct register_index *index, unsigned times)
{
	index->number = inspector->port;
	return !times && current(inspector)->is_up && !inspector->lost_an_answer;
}

/* The others are asked only of a port that has given its statistics. */
static bool next_further(struct inspector *inspector, struct register_index *index, unsigned times)
{
	return next_once(inspector, index, times) && inspector->phy->known;
}

static void take_counters(struct inspector *inspector, unsigned number UNUSED, const uint8_t *data)
{
	if (data)
		ppcnt_decode_counters(inspector->index.page, data, inspector->phy);
}

static void take_statistics(struct inspector *inspector, unsigned number, const uint8_t *data)
{
	struct bit_error_rates rates = { 0 };

	if (data) {
		ppcnt_decode(data, &rates);
		rates.stamp = stamp_now(inspector);
	}
	ledger_port_error_rates(current(inspector)->record, &rates);
	take_counters(inspector, number, data);
}

static bool next_fec(struct inspector *inspector, struct register_index *index, unsigned times)
{
	return next_further(inspector, index, times) && !current(inspector)->has_fec;
}

static void take_fec(struct inspector *inspector, unsigned number UNUSED, const uint8_t *data)
{
	struct inspected_port *port = current(inspector);

	port->fec = data ? pddr_decode_fec(data) : FEC_UNKNOWN;
	port->has_fec = data;
	ledger_port_fec(port->record, port->fec);
}

static bool next_retransmission(struct inspector *inspector, struct register_index *index,
				unsigned times)
{
	enum fec_mode fec = current(inspector)->fec;

	return next_further(inspector, index, times) && (!fec || fec_retransmits(fec));
}

static bool next_bins(struct inspector *inspector, struct register_index *index, unsigned times)
{
	const struct inspected_port *port = current(inspector);

	return next_further(inspector, index, times) && !port->has_bins && port->fec != FEC_NONE &&
	       port->fec != FEC_FIRECODE;
}

static void take_bins(struct inspector *inspector, unsigned number UNUSED, const uint8_t *data)
{
	if (data)
		pphcr_decode(data, &inspector->phy->bins);
	current(inspector)->has_bins = inspector->phy->bins.count;
}

static bool next_histogram(struct inspector *inspector, struct register_index *index,
			   unsigned times)
{
	return next_further(inspector, index, times) && current(inspector)->has_bins;
}

static void end(struct inspector *inspector, bool complete)
{
	if (complete)
		ledger_port_phy(current(inspector)->record, inspector->phy, stamp_now(inspector));
	else if (inspector->phy->bins.count)
		current(inspector)->has_bins = false;
	free(inspector->phy);
	inspector->phy = NULL;
}

static const struct stage stages[] = {
	{ REG_PPCNT, PPCNT_STATISTICS, next_once, take_statistics },
	{ REG_PDDR, PDDR_STATE, next_fec, take_fec },
	{ REG_PPCNT, PPCNT_PHYSICAL, next_further, take_counters },
	{ REG_PPCNT, PPCNT_RETRANSMISSION, next_retransmission, take_counters },
	{ REG_PPHCR, 0, next_bins, take_bins },
	{ REG_PPCNT, PPCNT_HISTOGRAM, next_histogram, take_counters },
};

const struct round phy_round = { stages, ARRAY_SIZE(stages), begin, end };
