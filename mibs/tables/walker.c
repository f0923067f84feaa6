#include "mibs/tables/walker.h"

#include "util/shared.h"

/* A shorter gap is not worth remembering. */
#define SHORTEST_GAP 32

/* A place in one column. */
struct cursor {
	const struct mib_scope *scope;
	const struct mib_table *table;
	unsigned column;
	struct mib_row row;
	size_t item_index_length;
};

/* What follows the column in a request: any numbers, of any length. */
struct key {
	const uint32_t *ids;
	size_t length;
};

void walker_reset(struct walker *walker)
{
	shared_unref(walker->snapshot);
	walker->snapshot = NULL;
	walker->gaps_found = 0;
}

static struct walker_gap *find_gap(struct walker *walker, const struct cursor *at)
{
	for (size_t i = 0; i < walker->gaps_found && i < WALKER_GAPS; i++) {
		struct walker_gap *gap = &walker->gaps[i];

		if (gap->table == at->table && gap->column == at->column &&
		    gap->chassis == at->scope->chassis)
			return gap;
	}
	return NULL;
}

static void note_gap(struct walker *walker, const struct cursor *at, size_t start, size_t end)
{
	if (end - start < SHORTEST_GAP)
		return;

	struct walker_gap *gap = find_gap(walker, at);

	if (gap && gap->start <= start && end <= gap->end)
		return;
	if (!gap)
		gap = &walker->gaps[walker->gaps_found++ % WALKER_GAPS];
	*gap = (struct walker_gap){ at->table, at->scope->chassis, at->column, start, end };
}

static void select_item(struct cursor *at, size_t position)
{
	at->row.index.length = 0;
	at->table->rows->item(at->scope, position, &at->row);
	at->item_index_length = at->row.index.length;
}

static size_t part_count(const struct cursor *at)
{
	const struct mib_rows *rows = at->table->rows;

	return rows->part_count ? rows->part_count(at->scope, at->row.item) : 1;
}

static void select_part(struct cursor *at, size_t position)
{
	at->row.index.length = at->item_index_length;
	if (at->table->rows->part)
		at->table->rows->part(at->scope, position, &at->row);
}

static int compare_to_key(const struct cursor *at, struct key key)
{
	return mib_ids_compare(at->row.index.ids, at->row.index.length, key.ids, key.length);
}

/* How many of the items, or of the selected item's parts, have an index at or before the key. */
static size_t count_up_to(struct cursor *at, void (*select)(struct cursor *, size_t), size_t count,
			  struct key key)
{
	size_t low = 0;

	for (size_t high = count; low < high;) {
		size_t middle = low + (high - low) / 2;

		select(at, middle);
		if (compare_to_key(at, key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Selects the last item whose index is at or before the key. Only that item can have rows on both
 * sides of the key. Returns its position plus one, or 0 if there is none. */
static size_t seek(struct cursor *at, struct key key, size_t *parts_passed)
{
	size_t items = count_up_to(at, select_item, at->table->rows->count(at->scope), key);

	*parts_passed = 0;
	if (items) {
		select_item(at, items - 1);
		*parts_passed = count_up_to(at, select_part, part_count(at), key);
	}
	return items;
}

/* The first value among the selected item's parts, from this one on. */
static bool next_in_item(struct cursor *at, size_t part, struct mib_value *value)
{
	for (size_t count = part_count(at); part < count; part++) {
		select_part(at, part);
		*value = mib_cell(at->table, at->scope, &at->row, at->column);
		if (mib_exists(value))
			return true;
	}
	return false;
}

static bool next_in_column(struct walker *walker, struct cursor *at, struct key key,
			   struct mib_value *value)
{
	size_t parts_passed;
	size_t start = seek(at, key, &parts_passed);

	if (start && next_in_item(at, parts_passed, value))
		return true;

	const struct walker_gap *gap = find_gap(walker, at);
	size_t count = at->table->rows->count(at->scope);
	size_t position = start;

	while (position < count) {
		if (gap && gap->start <= position && position < gap->end) {
			position = gap->end;
			continue;
		}
		select_item(at, position);
		if (next_in_item(at, 0, value))
			break;
		position++;
	}
	note_gap(walker, at, start, position);
	return position < count;
}

/* Compares the name with the table's columns as a whole: 0 if it lies in one of them. */
static int compare_to_table(const struct mib_oid *name, const struct mib_table *table)
{
	size_t length = table->entry.length;
	int order = mib_ids_compare(name->ids, name->length < length ? name->length : length,
				    table->entry.ids, length);

	if (order)
		return order;
	if (name->length == length || name->ids[length] < table->first_column)
		return -1;
	return name->ids[length] > mib_last_column(table);
}

/* Puts the cursor in the column that the name lies in, and returns the rest of the name. */
static struct key enter_column(struct cursor *at, const struct mib_oid *name)
{
	size_t length = at->table->entry.length;

	at->column = name->ids[length];
	return (struct key){ name->ids + length + 1, name->length - length - 1 };
}

static struct mib_value get_in_table(const struct mib_table *table, const struct mib_scope *scope,
				     const struct mib_oid *name)
{
	struct cursor at = { .scope = scope, .table = table };
	struct key key = enter_column(&at, name);
	size_t parts_passed;

	if (table->rows->look_up)
		return table->rows->look_up(scope, key.ids, key.length, at.column);
	seek(&at, key, &parts_passed);
	if (!parts_passed)
		return mib_absent();
	select_part(&at, parts_passed - 1);
	return compare_to_key(&at, key) ? mib_absent() : mib_cell(table, scope, &at.row, at.column);
}

static bool next_in_table(struct walker *walker, const struct mib_table *table,
			  const struct mib_scope *scope, struct mib_oid *name,
			  struct mib_value *value)
{
	int order = compare_to_table(name, table);

	if (order > 0)
		return false;

	struct cursor at = { .scope = scope, .table = table, .column = table->first_column };
	struct key key = order ? (struct key){ name->ids, 0 } : enter_column(&at, name);

	for (; at.column <= mib_last_column(table); at.column++, key.length = 0) {
		if (!next_in_column(walker, &at, key, value))
			continue;
		*name = table->entry;
		mib_oid_add(name, at.column);
		for (size_t i = 0; i < at.row.index.length; i++)
			mib_oid_add(name, at.row.index.ids[i]);
		return true;
	}
	return false;
}

struct mib_value walker_get(const struct mib_module *const *modules, const struct mib_scope *scope,
			    const struct mib_oid *name)
{
	for (; *modules; modules++)
		for (size_t i = 0; i < (*modules)->table_count; i++)
			if (!compare_to_table(name, &(*modules)->tables[i]))
				return get_in_table(&(*modules)->tables[i], scope, name);
	return (struct mib_value){ .type = MIB_NO_OBJECT };
}

struct mib_value walker_next(struct walker *walker, const struct mib_module *const *modules,
			     const struct mib_scope *scope, struct mib_oid *name)
{
	struct mib_value value;

	if (walker->snapshot != scope->reader.snapshot) {
		walker_reset(walker);
		walker->snapshot = shared_ref(scope->reader.snapshot);
	}
	for (; *modules; modules++)
		for (size_t i = 0; i < (*modules)->table_count; i++)
			if (next_in_table(walker, &(*modules)->tables[i], scope, name, &value))
				return value;
	return mib_absent();
}
