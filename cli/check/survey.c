#include "cli/check/survey.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/bytes.h"
#include "util/text.h"

#define USUAL_SOURCES 3
#define AGENT_COLUMNS                                                                              \
	(COLUMN(AGENT_UP_TIME) | COLUMN(AGENT_DEVICES) | COLUMN(AGENT_CONTEXTS) |                  \
	 COLUMN(AGENT_ALARMS))
#define SOURCE_COLUMNS                                                                             \
	(COLUMN(SOURCE_NAME) | COLUMN(SOURCE_FRESH) | COLUMN(SOURCE_DATA_AGE) |                    \
	 COLUMN(SOURCE_SWITCHES) | COLUMN(SOURCE_ADAPTERS) | COLUMN(SOURCE_UNREACHABLE) |          \
	 COLUMN(SOURCE_LINKS) | COLUMN(SOURCE_DUMP_AGE) | COLUMN(SOURCE_HEALTH))
#define DEVICE_COLUMNS                                                                             \
	(COLUMN(DEVICE_NAME) | COLUMN(DEVICE_KIND) | COLUMN(DEVICE_REACHABILITY) |                 \
	 COLUMN(DEVICE_HEALTH) | COLUMN(DEVICE_HEALTH_ROLLUP))

static size_t scalar(const struct survey *survey, unsigned column)
{
	return (uint32_t)row_number(survey->scalars.items[0], column);
}

static int read_scalars(struct rows *scalars, struct agent *agent, struct error *error)
{
	struct row *row = rows_at(scalars, &(oid){ 0 }, 1);

	if (agent_get(agent, TABLE_AGENT, AGENT_COLUMNS, row, error))
		return -1;
	if (!row_has(row, AGENT_UP_TIME) || !row_has(row, AGENT_ALARMS))
		return error_set(error, "The SNMP agent answers, but ibmond does not: it is not "
					"running, not connected to snmpd, or outside this view");
	return 0;
}

static unsigned chassis_columns(enum mode mode)
{
	unsigned columns = COLUMN(CHASSIS_CONTEXT) | COLUMN(CHASSIS_NAME) |
			   COLUMN(CHASSIS_REACHABILITY) | COLUMN(CHASSIS_STALE);

	for (enum figure figure = 0; figure < CHASSIS_FIGURE_COUNT; figure++)
		if (mode_descs[mode].figures & FIGURE_BIT(figure))
			columns |= COLUMN(figure_descs[figure].column);
	return columns;
}

static unsigned alarm_columns(const struct target *target, enum mode mode)
{
	unsigned columns = COLUMN(ALARM_KIND) | COLUMN(ALARM_SEVERITY) | COLUMN(ALARM_SOURCE) |
			   COLUMN(ALARM_SILENCED) | COLUMN(ALARM_CONTEXT) |
			   mode_alarm_columns(mode);

	if (target->is_host)
		columns |= COLUMN(ALARM_DEVICE_GUID) | COLUMN(ALARM_PEER_GUID) |
			   COLUMN(ALARM_PEER_NAME);
	if (target->context)
		columns |= COLUMN(ALARM_PORT) | COLUMN(ALARM_PEER_CONTEXT);
	else if (target->name)
		columns |= COLUMN(ALARM_PORT) | COLUMN(ALARM_DEVICE_GUID) | COLUMN(ALARM_PEER_GUID);
	return columns;
}

static int refuse_name(const char *name, size_t count, uint64_t first, uint64_t second,
		       struct error *error)
{
	return error_set(error,
			 "%zu devices are called %s; give a GUID, such as %016" PRIx64
			 " or %016" PRIx64,
			 count, name, first, second);
}

/* Counts the rows with this name. With is_first_word, "cn001" also matches "cn001 HCA-1". */
static size_t match_name(const struct rows *rows, unsigned column, const char *name,
			 bool is_first_word, uint64_t guids[2])
{
	size_t count = 0, length = strlen(name);

	for (size_t i = 0; i < rows->count; i++) {
		const char *text = row_text(rows->items[i], column);

		if (!strncmp(text, name, length) && text[length] == (is_first_word ? ' ' : '\0'))
			guids[count++ > 0] = row_index_guid(rows->items[i]);
	}
	return count;
}

/* For ibmond 0.1.0, which has no ibmondNameTable. */
static int find_guid(const struct survey *survey, struct agent *agent, const char *name,
		     uint64_t *guid, struct error *error)
{
	static const struct {
		enum table table;
		unsigned name_column, size_column;
	} places[] = { { TABLE_CHASSIS, CHASSIS_NAME, AGENT_CONTEXTS },
		       { TABLE_DEVICES, DEVICE_NAME, AGENT_DEVICES } };
	uint64_t guids[2] = { 0 };
	size_t count = 0;
	int status = 0;

	*guid = 0;
	if (!strcmp(name, HOST_CONTEXT) || text_to_guid(name, guid))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(places) && !status && !count; i++) {
		unsigned column = places[i].name_column;
		struct rows rows = { 0 };

		status = agent_walk(agent, places[i].table, COLUMN(column),
				    scalar(survey, places[i].size_column), &rows, error);
		count = match_name(&rows, column, name, false, guids);
		if (!count)
			count = match_name(&rows, column, name, true, guids);
		rows_free(&rows);
	}
	if (status)
		return -1;
	if (!count)
		return error_set(error, "ibmond knows no device %s", name);
	if (count > 1)
		return refuse_name(name, count, guids[0], guids[1], error);
	*guid = guids[0];
	return 0;
}

/* A subnet's alarms name this host's adapters by their GUIDs, and not by the host's context. */
static int read_own_adapters(struct survey *survey, struct agent *agent, struct error *error)
{
	struct rows all = { 0 };
	int status = agent_walk(agent, TABLE_DEVICES, COLUMN(DEVICE_CONTEXT),
				scalar(survey, AGENT_DEVICES), &all, error);

	for (size_t i = 0; !status && i < all.count; i++)
		if (!strcmp(row_text(all.items[i], DEVICE_CONTEXT), HOST_CONTEXT))
			status = agent_get(
				agent, TABLE_DEVICES, DEVICE_COLUMNS,
				rows_at_guid(&survey->target.rows, row_index_guid(all.items[i])),
				error);
	rows_free(&all);
	return status;
}

/* Asks the daemon's resolver. For a host with several adapters, it adds a row for each. */
static int resolve_target(struct survey *survey, struct agent *agent, const char *name,
			  struct error *error)
{
	struct target *target = &survey->target;
	struct row row = { .index_length = strlen(name) };

	if (row.index_length > INDEX_MAX || !strcmp(name, HOST_CONTEXT) ||
	    text_to_guid(name, &target->guid))
		return find_guid(survey, agent, name, &target->guid, error);
	for (size_t i = 0; i < row.index_length; i++)
		row.index[i] = (uint8_t)name[i];

	int status = agent_get(agent, TABLE_NAMES,
			       COLUMN(NAME_GUIDS) | COLUMN(NAME_COUNT) | COLUMN(NAME_ONE_HOST),
			       &row, error);
	const uint8_t *guids = (const uint8_t *)row.cells[NAME_GUIDS].octets;
	size_t count = row.cells[NAME_GUIDS].length / GUID_OCTETS;

	if (!status && !count)
		status = find_guid(survey, agent, name, &target->guid, error);
	else if (!status && count > 1 && row_number(&row, NAME_ONE_HOST) != IS_TRUE)
		status = refuse_name(name, row_number(&row, NAME_COUNT), get_be(guids, GUID_OCTETS),
				     get_be(guids + GUID_OCTETS, GUID_OCTETS), error);
	else if (!status)
		target->guid = get_be(guids, GUID_OCTETS);
	for (size_t i = 0; !status && count > 1 && target->guid && i < count; i++)
		rows_at_guid(&target->rows, get_be(guids + i * GUID_OCTETS, GUID_OCTETS));
	for (unsigned column = 0; column < COLUMN_LIMIT; column++)
		free(row.cells[column].octets);
	return status;
}

/* A host is reachable if any of its adapters is, and as healthy as the worst of them. */
static int read_adapters(struct target *target, struct agent *agent, const char *name,
			 struct error *error)
{
	if (agent_get_many(agent, TABLE_DEVICES, DEVICE_COLUMNS, target->rows.items,
			   target->rows.count, error))
		return -1;
	target->name = name;
	target->is_host = true;
	for (size_t i = 0; i < target->rows.count; i++) {
		const struct row *adapter = target->rows.items[i];

		if (target->reachability != IS_REACHABLE)
			target->reachability = row_number(adapter, DEVICE_REACHABILITY);
		if (target->health < row_number(adapter, DEVICE_HEALTH))
			target->health = row_number(adapter, DEVICE_HEALTH);
	}
	return 0;
}

static int read_target(struct survey *survey, struct agent *agent, const struct options *options,
		       struct error *error)
{
	struct target *target = &survey->target;

	if (resolve_target(survey, agent, options->device, error))
		return -1;
	if (target->rows.count)
		return read_adapters(target, agent, options->device, error);

	struct row *row = rows_at_guid(&survey->chassis, target->guid);

	if (agent_get(agent, TABLE_CHASSIS, chassis_columns(options->mode) | COLUMN(CHASSIS_HEALTH),
		      row, error))
		return -1;
	if (row_has(row, CHASSIS_CONTEXT)) {
		target->name = row_text(row, CHASSIS_NAME);
		target->context = row_text(row, CHASSIS_CONTEXT);
		target->reachability = row_number(row, CHASSIS_REACHABILITY);
		target->health = row_number(row, CHASSIS_HEALTH);
		target->is_host = !target->guid;
		return target->is_host && survey->sources.count > 1
			       ? read_own_adapters(survey, agent, error)
			       : 0;
	}
	rows_free(&survey->chassis);
	row = rows_at_guid(&target->rows, target->guid);
	if (agent_get(agent, TABLE_DEVICES, DEVICE_COLUMNS, row, error))
		return -1;
	if (!row_has(row, DEVICE_NAME))
		return error_set(error, "ibmond knows no device %s", options->device);
	target->name = row_text(row, DEVICE_NAME);
	target->reachability = row_number(row, DEVICE_REACHABILITY);
	target->health = row_number(row, DEVICE_HEALTH);
	target->is_host = row_number(row, DEVICE_KIND) == IS_ADAPTER;
	return 0;
}

static int read_all_chassis(struct survey *survey, struct agent *agent, enum mode mode,
			    struct error *error)
{
	if (!scalar(survey, AGENT_DEVICES) || mode == MODE_ALIVE || mode == MODE_DAEMON)
		return 0;
	if (agent_walk(agent, TABLE_CHASSIS, chassis_columns(mode), scalar(survey, AGENT_CONTEXTS),
		       &survey->chassis, error))
		return -1;
	if (!survey->chassis.count && scalar(survey, AGENT_CONTEXTS))
		return error_set(error, "ibmond's table of chassis is outside this view");
	return 0;
}

int survey_read(struct survey *survey, struct agent *agent, const struct options *options,
		struct error *error)
{
	if (read_scalars(&survey->scalars, agent, error) ||
	    agent_walk(agent, TABLE_SOURCES, SOURCE_COLUMNS, USUAL_SOURCES, &survey->sources,
		       error))
		return -1;
	if (!survey->sources.count)
		return error_set(error, "ibmond lists no host or subnet that it reads");
	if (options->device ? read_target(survey, agent, options, error)
			    : read_all_chassis(survey, agent, options->mode, error))
		return -1;
	return agent_walk(agent, TABLE_ALARMS, alarm_columns(&survey->target, options->mode),
			  scalar(survey, AGENT_ALARMS), &survey->alarms, error);
}

bool alarm_is_whole(const struct row *alarm)
{
	return row_has(alarm, ALARM_KIND) && row_has(alarm, ALARM_SEVERITY) &&
	       row_has(alarm, ALARM_SOURCE) && row_has(alarm, ALARM_SILENCED);
}

static bool has_whole_alarm(const struct survey *survey)
{
	for (size_t i = 0; i < survey->alarms.count; i++)
		if (alarm_is_whole(survey->alarms.items[i]))
			return true;
	return false;
}

int survey_confirm(const struct survey *survey, struct agent *agent, struct error *error)
{
	struct rows now = { 0 };
	int status = read_scalars(&now, agent, error);

	if (!status &&
	    (uint32_t)row_number(now.items[0], AGENT_UP_TIME) < scalar(survey, AGENT_UP_TIME))
		status = error_set(error, "ibmond restarted during the check");
	else if (!status && scalar(survey, AGENT_ALARMS) &&
		 row_number(now.items[0], AGENT_ALARMS) && !has_whole_alarm(survey))
		status =
			error_set(error, "ibmond has alarms, but their table is outside this view");
	rows_free(&now);
	return status;
}

void survey_free(struct survey *survey)
{
	rows_free(&survey->scalars);
	rows_free(&survey->sources);
	rows_free(&survey->alarms);
	rows_free(&survey->chassis);
	rows_free(&survey->target.rows);
}
