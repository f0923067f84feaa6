#include "model/snapshot/finding_checks.h"

#include <string.h>

#include "util/text.h"

/* For hardware that has not passed a limit of its own. NVIDIA's UFM takes a link out above the
 * second; chips warn at about 105 C. */
#define HOT_CHIP_CELSIUS 90
#define HOT_MODULE_CELSIUS 70

#define FLAPPING_DROPS 5

/* Adds an item to the finding's text, which is a list. */
#define NOTE(finding, format, ...)                                                                 \
	text_format((finding)->text, sizeof((finding)->text), "%s%s" format, (finding)->text,      \
		    (finding)->text[0] ? ", " : "", __VA_ARGS__)

static uint64_t board_key(const struct reader *reader, const struct chip *chip)
{
	return text_hash(reader_chip_text(reader, chip, CHIP_BOARD_ID)) ^ chip->identity.device_id;
}

static const char *firmware_of(const struct reader *reader, const struct chip *chip)
{
	return reader_chip_text(reader, chip, CHIP_FIRMWARE);
}

static bool is_device(const struct reader *reader, const struct chip *chip)
{
	return !chip->is_aggregation_node && reader_reachability(reader, chip) == REACH_REACHABLE;
}

static bool has_known_firmware(const struct reader *reader, const struct chip *chip)
{
	return is_device(reader, chip) && firmware_of(reader, chip)[0] &&
	       reader_chip_text(reader, chip, CHIP_BOARD_ID)[0];
}

void census_take(struct census *census, const struct reader *reader, const struct view *view)
{
	*census = (struct census){ .reader = reader };
	for (size_t i = 0; i < view->topology->chip_count; i++) {
		struct chip *chip = &view->topology->chips[i];
		uint64_t board = board_key(reader, chip);
		const struct chip *newest = map_get(&census->newest_by_board, board);

		if (has_known_firmware(reader, chip) &&
		    (!newest ||
		     strverscmp(firmware_of(reader, chip), firmware_of(reader, newest)) > 0))
			map_put(&census->newest_by_board, board, chip);
		if (is_device(reader, chip) &&
		    map_put(&census->by_name, text_hash(chip->name), chip))
			map_put(&census->shared_names, text_hash(chip->name), chip);
	}
}

void census_free(struct census *census)
{
	map_clear(&census->newest_by_board, NULL);
	map_clear(&census->by_name, NULL);
	map_clear(&census->shared_names, NULL);
}

/* Lists the totals that are not 0. Each weighs its share of the threshold of link_errors. */
static bool note_totals(const struct reader *reader, struct finding *finding, counter_set counters)
{
	counter_set saturated = reader_saturated(reader, finding->port);
	bool any_known = false;

	for (enum counter c = 0; c < COUNTER_COUNT; c++) {
		uint64_t total;

		if (!(counters & COUNTER_BIT(c)) || !counter_descs[c].threshold ||
		    !reader_counter(reader, finding->port, c, &total))
			continue;
		any_known = true;
		finding->weight += (double)total / counter_descs[c].threshold;
		if (total)
			NOTE(finding, "%s %" PRIu64 "%s", counter_descs[c].name, total,
			     saturated & COUNTER_BIT(c) ? " or more" : "");
	}
	return any_known;
}

static bool examine_errors(const struct census *census, struct finding *finding)
{
	bool known = note_totals(census->reader, finding, PHYSICAL_COUNTERS);

	if (finding->weight >= 1)
		finding->severity = HEALTH_WARNING;
	return known;
}

static bool examine_discards(const struct census *census, struct finding *finding)
{
	return note_totals(census->reader, finding, ~PHYSICAL_COUNTERS);
}

static bool read_drops(const struct reader *reader, const struct port *port, uint64_t *drops)
{
	*drops = 0;
	return port && reader_counter(reader, port, COUNTER_LINK_DOWNED, drops);
}

/* Picks one end for a finding about a whole link. */
static bool is_first_end(const struct port *port)
{
	return !port->peer || port < port->peer;
}

/* A device that restarts does not count that drop, and forgets the earlier ones. So the smaller
 * count is that of the drops at which both ends kept running. */
static bool examine_drops(const struct census *census, struct finding *finding)
{
	uint64_t near, far;
	bool has_far = read_drops(census->reader, finding->port->peer, &far);

	if (!read_drops(census->reader, finding->port, &near))
		return false;
	if (near && !has_far) {
		NOTE(finding, "LinkDowned %" PRIu64 "; the far end's count is unknown", near);
	} else if (far && (near > far || (near == far && is_first_end(finding->port)))) {
		NOTE(finding, "LinkDowned %" PRIu64 " here and %" PRIu64 " at the far end", near,
		     far);
		finding->weight = (double)far;
		finding->severity = far >= FLAPPING_DROPS ? HEALTH_WARNING : HEALTH_OK;
	}
	return true;
}

static bool examine_restarts(const struct census *census, struct finding *finding)
{
	uint64_t near, far;

	if (!read_drops(census->reader, finding->port, &near) ||
	    !read_drops(census->reader, finding->port->peer, &far))
		return false;
	finding->weight = (double)near;
	if (near && !far)
		NOTE(finding, "LinkDowned %" PRIu64 " here and 0 at the far end", near);
	return true;
}

static bool note_counters(const struct reader *reader, struct finding *finding,
			  counter_set counters)
{
	bool any_known = false;
	uint64_t total;

	for (enum counter c = 0; c < COUNTER_COUNT; c++) {
		any_known = any_known || reader_counter(reader, finding->port, c, &total);
		if (counters & COUNTER_BIT(c))
			NOTE(finding, "%s", counter_descs[c].name);
	}
	finding->weight = __builtin_popcountll(counters);
	return any_known;
}

static bool examine_impossible(const struct census *census, struct finding *finding)
{
	return note_counters(census->reader, finding,
			     reader_port_status(census->reader, finding->port)->slow->impossible);
}

static bool examine_saturated(const struct census *census, struct finding *finding)
{
	return note_counters(census->reader, finding,
			     reader_saturated(census->reader, finding->port));
}

static bool examine_rate(const struct census *census, struct finding *finding)
{
	const struct port *port = finding->port;
	const struct link *link = reader_link(census->reader, port);
	enum rate_standing standing = reader_port_status(census->reader, port)->rate_standing;

	if (!link || link->state != PORT_STATE_ACTIVE || !link->speed ||
	    standing == RATE_AWAITS_CABLE)
		return false;
	if (standing == RATE_AS_MEANT ||
	    (!is_first_end(port) &&
	     reader_port_status(census->reader, port->peer)->rate_standing >= RATE_LIMITED))
		return true;
	finding->weight = -(double)link_data_rate(link->lanes, link->speed);
	finding->severity = standing == RATE_DEGRADED ? HEALTH_WARNING : HEALTH_OK;
	NOTE(finding, "runs at %uX %s%s", link->lanes, speed_names[link->speed],
	     standing == RATE_DEGRADED ? ""
				       : ", which may be all that its cable or adapter can do");
	return true;
}

static void note_heat(struct finding *finding, const char *what, float celsius,
		      const float limits[LIMIT_COUNT], float hot)
{
	bool is_critical = celsius > limits[LIMIT_HIGH_CRITICAL];

	if (!is_critical && !(celsius > fminf(hot, limits[LIMIT_HIGH_WARNING])))
		return;
	NOTE(finding, "%s at %g C", what, celsius);
	finding->weight = fmax(finding->weight, celsius);
	finding->severity =
		health_worse(finding->severity, is_critical ? HEALTH_CRITICAL : HEALTH_WARNING);
}

static bool examine_chip_heat(const struct census *census, struct finding *finding)
{
	const struct chip *chip = finding->chip;
	const struct chassis *chassis =
		chip->own_chassis ? chip->own_chassis : chip->module->chassis;
	const struct hardware *hardware = reader_hardware(census->reader, chassis);
	bool any_known = false;

	for (size_t i = 0; i < hardware->sensor_count; i++) {
		const struct sensor *sensor = &hardware->sensors[i];
		float celsius = reader_sensor_value(census->reader, chassis, sensor);

		if (sensor->chip != chip || sensor->kind != SENSOR_TEMPERATURE || isnan(celsius))
			continue;
		any_known = true;
		note_heat(finding, sensor->name, celsius, sensor->limits, HOT_CHIP_CELSIUS);
	}
	return any_known;
}

/* Ports that share a cage share its module, which is reported at the first of them. */
static bool is_first_in_cage(const struct reader *reader, const struct port *port, unsigned cage)
{
	for (const struct port *other = port->chip->ports; other < port; other++) {
		const struct cable *module = reader_module(reader, other);

		if (module && module->cage == cage)
			return false;
	}
	return true;
}

static bool examine_module_heat(const struct census *census, struct finding *finding)
{
	const struct cable *module = reader_module(census->reader, finding->port);

	if (!module || !module->monitors || module->medium == MEDIUM_PASSIVE_COPPER)
		return false;

	float celsius = cable_monitor_value(module->monitors, MONITOR_TEMPERATURE, 0);

	note_heat(finding, "module", celsius, module->monitors->limits[MONITOR_TEMPERATURE],
		  HOT_MODULE_CELSIUS);
	if (finding->text[0] && !is_first_in_cage(census->reader, finding->port, module->cage))
		finding->text[0] = '\0';
	return !isnan(celsius);
}

static bool examine_error_rates(const struct census *census, struct finding *finding)
{
	static const char *const words[ERROR_RATE_COUNT] = { "raw", "effective", "symbol" };
	const struct bit_error_rates *rates = reader_error_rates(census->reader, finding->port);
	const float *limits = reader_error_limits(census->reader, finding->port);

	for (enum error_rate rate = 0; rates && limits && rate < ERROR_RATE_COUNT; rate++) {
		if (!((float)rates->values[rate] > limits[rate]))
			continue;
		NOTE(finding, "%s %.2g against a limit of %.2g", words[rate], rates->values[rate],
		     limits[rate]);
		finding->weight = fmax(finding->weight, rates->values[rate] / limits[rate]);
		if (rate == RATE_SYMBOL)
			finding->severity = HEALTH_WARNING;
	}
	return rates;
}

static bool examine_firmware(const struct census *census, struct finding *finding)
{
	const struct reader *reader = census->reader;

	if (!has_known_firmware(reader, finding->chip))
		return false;

	const char *own = firmware_of(reader, finding->chip);
	const char *newest = firmware_of(
		reader, map_get(&census->newest_by_board, board_key(reader, finding->chip)));

	if (strcmp(own, newest) != 0)
		NOTE(finding, "%s, while another %s runs %s", own,
		     reader_chip_text(reader, finding->chip, CHIP_BOARD_ID), newest);
	return true;
}

static bool examine_name(const struct census *census, struct finding *finding)
{
	if (!is_device(census->reader, finding->chip))
		return false;
	if (map_get(&census->shared_names, text_hash(finding->chip->name)))
		NOTE(finding, "%s", "another device has this name");
	return true;
}

/* clang-format off */
const struct finding_check finding_checks[] = {
	{ "link_errors", "Ports with signal errors",
	  "Totals do not say when. If they still grow, clean, reseat or replace the cable.",
	  .examine = examine_errors },
	{ "link_drops", "Links that went down",
	  "A drop that both ends counted was no restart. Check the cable and both ports.",
	  .examine = examine_drops },
	{ "bit_error_rates", "Ports with high bit error rates",
	  "The firmware counts these from the last clear. Clean, reseat or replace the cable.",
	  .examine = examine_error_rates },
	{ "slow_links", "Slow links",
	  "Reseat the cable, and check its rating and the speeds that both ports enable.",
	  .examine = examine_rate },
	{ "hot_chips", "Hot chips", "Check the fans, the air flow and the inlet temperature.",
	  .is_of_chips = true, .examine = examine_chip_heat },
	{ "hot_modules", "Hot cable modules", "Check the air flow at the cage.",
	  .examine = examine_module_heat },
	{ "impossible_counters", "Ports with impossible counters",
	  "The device gave a value that cannot be true. That value is in no total.",
	  .examine = examine_impossible },
	{ "saturated_counters", "Ports with saturated counters",
	  "They stand at their maximum, and count nothing until they are cleared.",
	  .examine = examine_saturated },
	{ "mixed_firmware", "Devices with older firmware than others of their model",
	  "Bring all devices with one PSID to one version.",
	  .is_of_chips = true, .examine = examine_firmware },
	{ "shared_names", "Devices that share a name",
	  "Set their node descriptions, or name them in a node_name_map.",
	  .is_of_chips = true, .examine = examine_name },
	{ "restarts", "Links whose far end restarted",
	  "Only one end counted the drops: the other was rebooted, or its counters were cleared.",
	  .examine = examine_restarts },
	{ "discards", "Ports that dropped packets",
	  "Restarts, congestion and errors elsewhere cause these. They matter if they still grow.",
	  .examine = examine_discards },
	{ 0 },
};
/* clang-format on */
