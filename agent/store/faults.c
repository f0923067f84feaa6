/* Saves and restores a source's log of faulty links. */
#include "agent/store/rows.h"

#include "util/text.h"

void rows_save_faults(struct batch *batch, struct ledger *ledger)
{
	size_t cursor = 0;
	msec_t newest = 0;

	for (struct faulty_link *link; (link = map_next(&ledger->faults.links, &cursor));) {
		if (!link->is_unsaved)
			continue;
		BATCH_ADD(batch, "REPLACE INTO faulty_links VALUES (?,?,?,?,?,?,?,?,?,?)",
			  SQL_TEXT(ledger->name), SQL_NUMBER(link->ends[0].guid),
			  SQL_NUMBER(link->ends[0].number), SQL_TEXT(link->serials[0]),
			  SQL_NUMBER(link->ends[1].guid), SQL_NUMBER(link->ends[1].number),
			  SQL_TEXT(link->serials[1]), SQL_NUMBER(link->has_transceivers),
			  SQL_NUMBER(saved_time(link->at)), SQL_NUMBER(diagnosis_pack(link->last)));
		link->is_unsaved = false;
		newest = link->at;
	}
	if (newest)
		BATCH_ADD(batch, "DELETE FROM faulty_links WHERE at < ?",
			  SQL_NUMBER((int64_t)saved_time(newest) - FAULT_MEMORY));
}

void rows_restore_fault(void *ledger, sqlite3_stmt *row)
{
	struct faulty_link link = { .has_transceivers = number_at(row, 7),
				    .at = time_at(row, 8),
				    .last = diagnosis_unpack(number_at(row, 9)) };

	for (int end = 0; end < 2; end++) {
		link.ends[end] = (struct link_end){ number_at(row, 1 + 3 * end),
						    number_at(row, 2 + 3 * end) };
		text_copy(link.serials[end], sizeof(link.serials[end]), text_at(row, 3 + 3 * end));
	}
	fault_log_add(&((struct ledger *)ledger)->faults, &link);
}
