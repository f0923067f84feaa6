/* Questions to the history. Any thread. A query reads the disk, but never waits for the writer and
 * never delays a sweep. It also sees what has not been written yet, up to the last sweep.
 *
 * Times are milliseconds since 1970; see clock_to_wall(). Unknown numbers are NAN. Functions return
 * 0, or -1 with the cause in error. The caller frees each array that it gets with free(). */
#ifndef IBMOND_HISTORY_QUERY_H
#define IBMOND_HISTORY_QUERY_H

#include "model/objects/cable.h"
#include "model/objects/port_status.h"
#include "util/error.h"

struct history;

/* From since up to, but not including, until. */
struct period {
	int64_t since, until;
};

/* A port is congested while waiting costs it at least this share of its link's data rate. */
#define HISTORY_CONGESTED_SHARE 0.1

/* What a query reads. The members of the other subjects are left unknown, or 0 if they count. */
enum history_subject {
	HISTORY_LOAD = 1 << 0,
	HISTORY_INCIDENTS = 1 << 1, /* by far the quickest, since healthy ports have none */
	HISTORY_SIGNAL = 1 << 2,
	HISTORY_EVERYTHING = HISTORY_LOAD | HISTORY_INCIDENTS | HISTORY_SIGNAL,
};

/* One port over some time: a step of a series, or a whole period. */
struct port_history {
	uint64_t guid; /* of its chip */
	uint8_t port;
	/* The time that the load and the signal stand for. Records are whole minutes, or hours or
	 * days where those are all that is kept, so this may be wider than what was asked for. */
	struct period period;

	/* HISTORY_LOAD. Rates are bits per second; a peak is the highest between two sweeps. */
	msec_t observed;  /* for how long its link's state was known */
	msec_t down;      /* of that, how long a port that has had a link was without one */
	msec_t degraded;  /* and how long the link was slower than it should be */
	double link_rate; /* the highest data rate that the link had */
	double mean[DIRECTION_COUNT], peak[DIRECTION_COUNT];
	double lost_mean, lost_peak; /* by waiting to send */

	/* How much each counter grew at this end. HISTORY_LOAD gives the octets and TXWait, and
	 * HISTORY_INCIDENTS every counter of errors, COUNTER_LINK_DOWNED among them. What grew
	 * while nothing was observed counts at the next reading, and in no mean or peak. */
	uint64_t growth[COUNTER_COUNT];

	/* HISTORY_INCIDENTS. A time is 0 if there was no such incident. */
	uint64_t drops; /* by LinkDowned or by the link's state, so also those between two sweeps */
	int64_t errors_after; /* the reading before the first that showed errors or drops */
	int64_t errors_first, errors_last; /* the first and the last reading that showed any */
	msec_t congested;                  /* for how long; see HISTORY_CONGESTED_SHARE */
	double congested_peak;             /* the most bits per second lost in that time */
	int64_t congested_first, congested_last;

	/* HISTORY_SIGNAL: the worst of the readings. Light is in milliwatts, on the weakest lane,
	 * and only while the link is up. */
	double rx_light, tx_light;
	double module_celsius;
	double error_rates[ERROR_RATE_COUNT];
	double worst_lane_rate, fec_tail;
	uint64_t phy_growth[PHY_TOTAL_COUNT]; /* these are sums */
};

/* A temperature or a power sensor over one step. */
struct sensor_history {
	struct period period;
	double least, mean, most;
};

/* Sums and peaks over the period, for each port that has a record of the subjects in it, ordered by
 * GUID and port. chips lists the GUIDs to read, in any order; with NULL, all are read. */
int history_ports(struct history *history, struct period period, unsigned subjects,
		  const uint64_t *chips, size_t chip_count, struct port_history **ports,
		  size_t *count, struct error *error);

/* The entry of that port in the result of history_ports(), or NULL. O(log n). */
const struct port_history *history_find_port(const struct port_history *ports, size_t count,
					     uint64_t guid, unsigned port);

/* A series, oldest first. step is rounded up to minutes that divide an hour, to hours that divide a
 * day, or to whole days. Steps start at its multiples in UTC. They are longer where only
 * coarser records are kept. A step without any record is left out: it is a gap.
 *
 * With port 0, it gives the series of every port of the chip, ordered by port and then by time. */
int history_port_series(struct history *history, uint64_t guid, unsigned port, struct period period,
			msec_t step, unsigned subjects, struct port_history **steps, size_t *count,
			struct error *error);

/* The same for a sensor, by its chassis's GUID (0 for this host) and its index. */
int history_sensor_series(struct history *history, uint64_t chassis_guid, uint32_t index,
			  struct period period, msec_t step, struct sensor_history **steps,
			  size_t *count, struct error *error);

struct history_event {
	int64_t at;
	int64_t raised_at; /* of its alarm */
	int64_t ended_at;  /* of its alarm, also if that is after the period; 0 while it is open */
	/* alarm.silenced marks a silenced one. sequence is 0 if it was never announced. The
	 * moments in it are the times above, on clock_now()'s clock. followers is 0. */
	struct event event;
};

struct event_query {
	struct period period;
	/* Only events with one of these GUIDs as the chip or the chassis of either end; with NULL,
	 * all. */
	const uint64_t *devices;
	size_t device_count;
	/* Also give the raise of each alarm that was already open when the period began. */
	bool with_open;
	bool newest_first;
};

/* Calls visit for each event in order of time, until that returns false. The event is valid only
 * during the call. visit must not make another query. */
int history_events(struct history *history, const struct event_query *query,
		   bool (*visit)(const struct history_event *event, void *context), void *context,
		   struct error *error);

/* A drop of a link, as the firmware of one end explained it. */
struct history_drop {
	int64_t at;               /* when ibmond noticed the drop */
	uint64_t guid, peer_guid; /* of the chips; the peer's is 0 if unknown */
	uint8_t port, peer_port;
	char serial[sizeof(((struct cable *)0)->serial)]; /* of this end's module then; or "" */
	struct link_drop drop;                            /* the firmware's last word */
};

/* The explained drops of a port, newest first. struct port_history also counts the others. */
int history_drops(struct history *history, uint64_t guid, unsigned port,
		  struct history_drop **drops, size_t *count, struct error *error);

/* The parts of the period in which a source was read, oldest first and without overlap. source is a
 * view's name. With NULL, it is any subnet, or this host if no subnet was ever recorded. */
int history_observed(struct history *history, const char *source, struct period period,
		     struct period **parts, size_t *count, struct error *error);

#endif
