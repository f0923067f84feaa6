/* The framing of ibdiagnet2.db_csv: sections, columns and fields. The file holds keys, so no error
 * ever quotes a field. */
#ifndef IBMOND_COLLECTORS_IBDIAGNET_DB_CSV_H
#define IBMOND_COLLECTORS_IBDIAGNET_DB_CSV_H

#include "collectors/ibdiagnet/lines.h"

#define INDEX_COMMENT                                                                              \
	"# INDEX_TABLE" /* a file with this line is complete only with that section                \
			 */
#define NO_VALUE UINT64_MAX
#define MOST_WANTED_COLUMNS 80

struct row;
struct run;

struct csv_section {
	const char *name;
	void (*begin)(struct run *run); /* may be NULL */
	void (*take)(struct run *run, struct row *row);
	/* The wanted columns; a name may be NULL. The getters below take an index into these. */
	const char *const *columns;
	unsigned column_count;
	unsigned needed_columns; /* so many, from the first, must be in the file */
	bool is_needed;          /* a file without this section is refused */
	/* Its layout is known only from the manual. What does not fit that layout is skipped, and
	 * does not make the file bad. */
	bool is_lenient;
};

struct csv_format {
	const struct csv_section *const *sections;
	size_t section_count; /* up to 64 */
	void (*take_comment)(struct run *run, const char *line);
};

/* Hands each row of the format's sections to its take(), and skips all other sections. A failure
 * sets lines->is_cut_short if the file may only be unfinished. */
int db_csv_read(struct lines *lines, const struct csv_format *format, struct run *run,
		struct error *error);

/* Without quotes; "" if there is no such column, or no value. */
const char *row_text(const struct row *row, unsigned column);

/* NO_VALUE if there is no such column, or no value. Anything else but a number up to most refuses
 * the row, and gives NO_VALUE too. */
uint64_t row_number(struct row *row, unsigned column, uint64_t most);

/* The same with 0 in place of NO_VALUE, for fields in which 0 means unknown. */
uint64_t row_code(struct row *row, unsigned column, uint64_t most);

/* Refuses the row, and gives 0, unless the field is a number from least to most. */
uint64_t row_needed(struct row *row, unsigned column, uint64_t least, uint64_t most);

/* Refuses the row, and gives 0, unless the field is a GUID. */
uint64_t row_guid(struct row *row, unsigned column);

/* Reading fails with the row's first cause once take() has returned. */
void row_refuse(struct row *row, const char *format, ...) PRINTF_LIKE(2, 3);
bool row_is_refused(const struct row *row);

#endif
