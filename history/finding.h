/* What history/report.h and history/explain.h answer with: ranked findings, and how much of the
 * period was observed. Times are milliseconds since 1970. */
#ifndef IBMOND_HISTORY_FINDING_H
#define IBMOND_HISTORY_FINDING_H

#include "history/query.h"
#include "model/snapshot/reader.h"

/* From the worst to the least. */
enum finding_kind {
	FINDING_FAULT,  /* a device or the subnet manager failed */
	FINDING_DROPS,  /* a link dropped, or was down */
	FINDING_SLOW,   /* a link ran below its rate */
	FINDING_ERRORS, /* physical ones */
	FINDING_CONGESTION,
	FINDING_DISCARDS, /* and relay errors, and all others that are not this link's doing */
	FINDING_OTHER,
	FINDING_KIND_COUNT
};

enum finding_section {
	SECTION_FOUND, /* the only one of an explanation */
	SECTION_BROKE, /* raised in the period, and open at its end */
	SECTION_RECOVERED,
	SECTION_WITHDRAWN,
	SECTION_STILL_OPEN, /* open from before the period to its end */
	SECTION_WORSE,
	SECTION_COUNT
};

extern const char *const finding_kind_names[FINDING_KIND_COUNT];
extern const char *const finding_section_names[SECTION_COUNT];

struct finding_end {
	uint64_t guid;
	uint8_t port;         /* 0 for a whole device */
	char name[NAME_SIZE]; /* "" if the finding has no such end */
};

struct finding {
	enum finding_section section;
	enum finding_kind kind;
	double weight; /* ranks the findings of one kind; the greatest is the worst */
	bool alarms[ALARM_KIND_COUNT]; /* the kinds that it covers */
	enum health severity;          /* the worst of those alarms; unknown without one */
	bool silenced;                 /* all of them were */
	uint64_t alarm_id;             /* of the worst; 0 without one */
	int64_t first, last;           /* 0 if unknown; last is also 0 while an alarm is open */
	/* How often the alarm was raised, or for a link that got worse, how many errors and drops
	 * of the counters that grew it had now and in the period before. NAN where there is none.
	 */
	double count, count_before;
	struct finding_end at, peer;
	char text[2 * ALARM_TEXT_SIZE];
};

/* All zeroes is empty. */
struct findings {
	struct finding *items; /* by section, and the worst first */
	size_t count;
	struct period *gaps; /* the parts of the period that were not observed, oldest first */
	size_t gap_count;
};

void findings_free(struct findings *findings);

/* Adds a finding that has no alarm and no count. Valid until the next is added. */
struct finding *findings_add(struct findings *findings, enum finding_section section);

/* With severity_first, the severity counts before the kind, and otherwise after it. */
void findings_sort(struct findings *findings, bool severity_first);

/* Adds the gaps in one source's observation. With view NULL, those of every subnet, or of this host
 * if no subnet is swept. */
int findings_add_gaps(struct findings *findings, struct history *history,
		      const struct reader *reader, const struct view *view, struct period period,
		      struct error *error);

/* Rounded down to a tenth, so that 100 means no gap at all. */
double findings_observed_percent(const struct findings *findings, struct period period);

/* Continues the finding's text. */
void finding_say(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);

/* Makes the finding's first and last time cover these. 0 is ignored. */
void finding_cover(struct finding *finding, int64_t first, int64_t last);

#endif
