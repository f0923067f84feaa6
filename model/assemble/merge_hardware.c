/* Merges what the chips and the management module of a chassis report into its hardware. */
#include "model/assemble/assemble.h"

#include <stdlib.h>
#include <string.h>

#include "model/assemble/planes.h"
#include "model/objects/sensor_limits.h"
#include "util/shared.h"
#include "util/text.h"

#define KIND_BIT(kind) (1U << (kind))

struct assembly {
	struct ledger *ledger;
	const struct chassis *chassis;
	const struct hardware *before; /* or NULL */
	struct hardware *hardware;
	const struct chassis_record *record;
	struct profile profile;
	struct nameplate product;
};

static uint32_t part_index(struct part_ref ref)
{
	return 1000U * ref.kind + ref.number;
}

static struct part *find_part(const struct hardware *hardware, struct part_ref ref)
{
	for (size_t i = 0; hardware && i < hardware->part_count; i++)
		if (hardware->parts[i].index == part_index(ref))
			return &hardware->parts[i];
	return NULL;
}

static void fill_nameplate(struct nameplate *to, const struct nameplate *from)
{
#define FILL(member)                                                                               \
	(to->member[0] ? (void)0 : PRODUCT_TEXT(to->member, from->member, sizeof(from->member) - 1))
	FILL(name);
	FILL(part_number);
	FILL(serial);
	FILL(revision);
	FILL(firmware);
	FILL(psid);
#undef FILL
}

/* Adds a part, unless it was reported before: the first report wins. */
static struct part *add_part(struct hardware *hardware, const struct part *reported,
			     struct stamp stamp)
{
	struct part *part = find_part(hardware, reported->ref);

	if (part)
		return part;
	part = ARRAY_APPEND(hardware->parts, hardware->part_count);
	*part = (struct part){ .ref = reported->ref,
			       .mounted_on = reported->mounted_on,
			       .state = reported->state,
			       .has_raw = reported->has_raw,
			       .index = part_index(reported->ref),
			       .stamp = stamp };
	memcpy(part->raw, reported->raw, sizeof(part->raw));
	fill_nameplate(&part->product, &reported->product);
	PRODUCT_TEXT(part->name, reported->name, sizeof(reported->name) - 1);
	if (!part->name[0])
		text_format(part->name, sizeof(part->name), "%s %u",
			    part_kind_names[part->ref.kind], part->ref.number);
	return part;
}

static void name_sensor(const struct chassis *chassis, struct sensor *sensor, const char *reported,
			const struct chip *chip)
{
	struct part_ref board =
		chip && !chassis->whole ? part_of_module(chip->module) : (struct part_ref){ 0 };

	if (board.kind) {
		sensor->part_ref = board;
		text_format(sensor->name, sizeof(sensor->name), "%s %u, chip %u, %s",
			    part_kind_names[board.kind], board.number, chip->position, reported);
	} else if (chip && chip->inventory) {
		text_format(sensor->name, sizeof(sensor->name), "%s %s", chip->inventory->device,
			    reported);
	} else {
		text_copy(sensor->name, sizeof(sensor->name), reported);
	}
}

/* When the last chip of these boards became unreachable; 0 if any of them answers. */
static msec_t all_lost_at(const struct ledger *ledger, const struct module *modules, size_t count)
{
	msec_t latest = 0;

	for (const struct module *module = modules; module < modules + count; module++) {
		for (size_t i = 0; i < module->chip_count; i++) {
			msec_t at = ledger_chip_record(ledger, module->chips[i])->status.lost_at;

			if (!at)
				return 0;
			latest = latest && latest > at ? latest : at;
		}
	}
	return latest;
}

/* A management module may outlive the chips, and tell why they are gone. So its readings count if
 * its last poll worked, and began after the chips were lost. */
static struct stamp managed_stamp(const struct assembly *assembly)
{
	const struct chassis *chassis = assembly->chassis;
	struct stamp stamp = assembly->record->equipment->stamp;

	if (assembly->record->failure ||
	    (chassis->kind != CHASSIS_HOST &&
	     stamp.at < all_lost_at(assembly->ledger, chassis->modules, chassis->module_count)))
		stamp.at = 0;
	return stamp;
}

/* The same for what the module has said of one board. */
static void void_readings_before(struct hardware *hardware, struct part *board, msec_t lost_at)
{
	if (board->stamp.at < lost_at)
		board->stamp.at = 0;
	for (struct sensor *sensor = hardware->sensors;
	     sensor < hardware->sensors + hardware->sensor_count; sensor++)
		if (part_index(sensor->part_ref) == board->index && sensor->stamp.at < lost_at)
			sensor->stamp.at = 0;
}

/* Adds the equipment's parts and sensors, except those of the skipped kinds of part. Returns the
 * kinds of part that the equipment lists. */
static unsigned add_equipment(const struct assembly *assembly, const struct equipment *equipment,
			      struct stamp stamp, const struct chip *chip, unsigned skipped)
{
	struct hardware *hardware = assembly->hardware;
	unsigned kinds = 0;

	for (size_t i = 0; i < equipment->part_count; i++) {
		const struct part *part = &equipment->parts[i];

		kinds |= KIND_BIT(part->ref.kind);
		if (!(skipped & KIND_BIT(part->ref.kind)) && part->ref.number <= MAX_PART_NUMBER)
			add_part(hardware, part, stamp);
	}
	for (const struct sensor *reported = equipment->sensors;
	     reported < equipment->sensors + equipment->sensor_count; reported++) {
		if (skipped & KIND_BIT(reported->part_ref.kind))
			continue;

		struct sensor *sensor = ARRAY_APPEND(hardware->sensors, hardware->sensor_count);

		*sensor = *reported;
		sensor->stamp = stamp;
		sensor->chip = chip;
		name_sensor(assembly->chassis, sensor, reported->name, chip);
	}
	return kinds;
}

static void take_identity(struct assembly *assembly, const struct equipment *equipment,
			  struct stamp stamp)
{
	struct hardware *hardware = assembly->hardware;

	fill_nameplate(&assembly->product, equipment->product);
	if (!hardware->booted_at) {
		hardware->booted_at = equipment->booted_at;
		hardware->stamp = stamp;
	}
}

/* Takes fans and supplies from one chip only, and puts the chip in the names of other sensors. */
static void add_plane_chip(const struct assembly *assembly, const struct chip_record *chip,
			   struct stamp stamp, unsigned skipped)
{
	struct hardware *hardware = assembly->hardware;
	size_t first = hardware->sensor_count;

	if (chip != planes_reporting_chip(assembly->ledger, chip->topo->module))
		skipped |= ~KIND_BIT(PART_NONE);
	add_equipment(assembly, chip->equipment, stamp, chip->topo, skipped);
	for (size_t i = first; i < hardware->sensor_count; i++)
		if (!hardware->sensors[i].part_ref.kind)
			text_format(hardware->sensors[i].name, sizeof(hardware->sensors[i].name),
				    "chip %u, %s", chip->topo->plane, hardware->sensors[i].name);
}

static void add_module(struct assembly *assembly, const struct module *module, unsigned skipped)
{
	struct hardware *hardware = assembly->hardware;
	msec_t lost_at = all_lost_at(assembly->ledger, module, 1);

	for (size_t i = 0; i < module->chip_count; i++) {
		const struct chip_record *chip =
			ledger_chip_record(assembly->ledger, module->chips[i]);
		const struct chip_record *first = ledger_chip_record(
			assembly->ledger, assembly->chassis->modules[0].chips[0]);

		hardware->mixed_generations |=
			chip->placement.board_speed != first->placement.board_speed;
		if (!chip->equipment)
			continue;

		/* An unreachable chip's parts and sensors stay listed, without readings. */
		struct stamp stamp = { chip->status.lost_at ? 0 : chip->equipment->stamp.at,
				       chip->equipment->stamp.period };

		if (chassis_has_planes(assembly->chassis))
			add_plane_chip(assembly, chip, stamp, skipped);
		else
			add_equipment(assembly, chip->equipment, stamp, chip->topo, skipped);
		if (!module->slot_kind && !chip->inventory)
			take_identity(assembly, chip->equipment, stamp);
	}
	if (!module->slot_kind)
		return;

	/* A board whose chips are all unreachable may have been pulled or have failed, so its state
	 * is unknown. */
	struct part board = { .ref = part_of_module(module),
			      .state = lost_at ? PART_UNKNOWN : PART_WORKING };
	const struct equipment *own =
		ledger_chip_record(assembly->ledger, module->chips[0])->equipment;
	struct part *part = add_part(hardware, &board, (struct stamp){ 0 });

	part->module = module;
	if (lost_at)
		void_readings_before(hardware, part, lost_at);
	if (own)
		fill_nameplate(&part->product, own->product);
}

static bool has_sensor_on(const struct hardware *hardware, struct part_ref ref)
{
	for (size_t i = 0; i < hardware->sensor_count; i++)
		if (part_index(hardware->sensors[i].part_ref) == part_index(ref))
			return true;
	return false;
}

/* Adds the empty bays as absent parts, since a management module does not list them. */
static void add_empty_bays(const struct assembly *assembly, struct stamp stamp, unsigned kinds)
{
	const struct hardware *before = assembly->before;

	for (unsigned bay = 1; (kinds & KIND_BIT(PART_SUPPLY)) && bay <= assembly->profile.supplies;
	     bay++)
		add_part(assembly->hardware,
			 &(struct part){ .ref = { PART_SUPPLY, bay }, .state = PART_ABSENT },
			 stamp);
	for (size_t i = 0; i < assembly->record->bay_count; i++) {
		const struct filled_bay *bay = &assembly->record->bays[i];
		struct part gone = { .ref = bay->ref,
				     .mounted_on = bay->mounted_on,
				     .state = PART_ABSENT };

		memcpy(gone.name, bay->name, sizeof(gone.name));
		if (kinds & KIND_BIT(gone.ref.kind))
			add_part(assembly->hardware, &gone, stamp);
	}
	/* Keep a pulled fan's speed sensor, without a value. Monitoring systems look for the fan's
	 * fault there. */
	for (size_t i = 0; before && i < before->part_count; i++) {
		const struct part *now = find_part(assembly->hardware, before->parts[i].ref);
		const struct sensor *speed = before->parts[i].speed;

		if (!speed || speed->chip || !now || now->state != PART_ABSENT ||
		    has_sensor_on(assembly->hardware, now->ref))
			continue;

		struct sensor *kept =
			ARRAY_APPEND(assembly->hardware->sensors, assembly->hardware->sensor_count);

		*kept = *speed;
		kept->value = NAN;
		kept->in_alarm = false;
		kept->stamp = stamp;
	}
}

static int compare_parts(const void *a, const void *b)
{
	return COMPARE(((const struct part *)a)->index, ((const struct part *)b)->index);
}

static void apply_profile(struct sensor *sensor, const struct profile *profile)
{
	const struct {
		enum sensor_role role;
		enum limit limit;
		unsigned celsius;
	} rows[] = {
		{ ROLE_CHIP, LIMIT_HIGH_WARNING, profile->chip_warning },
		{ ROLE_CHIP, LIMIT_HIGH_CRITICAL, profile->chip_critical },
		{ ROLE_CHIP, LIMIT_HIGH_FATAL, profile->chip_shutdown },
		{ ROLE_AMBIENT, LIMIT_HIGH_WARNING, profile->ambient_limit },
	};

	for (size_t i = 0; sensor->kind == SENSOR_TEMPERATURE && i < ARRAY_SIZE(rows); i++) {
		if (rows[i].role != sensor->role || !rows[i].celsius)
			continue;
		sensor->limits[rows[i].limit] = (float)rows[i].celsius;
		if (rows[i].limit == LIMIT_HIGH_WARNING)
			sensor->recovery = NAN;
	}
}

/* A dump lacks a chip's own limits. The switches that have a profile warn at this temperature. */
static bool is_too_hot_for_any_chip(const struct sensor *sensor, float slack)
{
	const float usual_warning = 100;

	return !sensor->stamp.period && sensor->role == ROLE_CHIP &&
	       isnan(sensor->limits[LIMIT_HIGH_WARNING]) && sensor->value > usual_warning - slack;
}

static void judge_sensor(const struct assembly *assembly, struct sensor *sensor)
{
	const struct hardware *before = assembly->before;
	const struct sensor *old = before && before->sensor_count
					   ? bsearch(sensor, before->sensors, before->sensor_count,
						     sizeof(*sensor), sensor_compare_indexes)
					   : NULL;
	enum health was = old ? old->health : HEALTH_UNKNOWN;
	float margin = sensor->kind == SENSOR_TEMPERATURE ? TEMPERATURE_MARGIN
							  : fabsf(sensor->value) * RELATIVE_MARGIN;

	apply_profile(sensor, &assembly->profile);
	sensor->health = sensor_limits_health(sensor->value, sensor->limits, was, margin);
	if (sensor->in_alarm || (was >= HEALTH_WARNING && sensor->value > sensor->recovery) ||
	    is_too_hot_for_any_chip(sensor, was >= HEALTH_WARNING ? margin : 0))
		sensor->health = health_worse(sensor->health, HEALTH_WARNING);
}

static void attach_sensor(struct part *part, const struct sensor *sensor)
{
	if (part->ref.kind == PART_SUPPLY && sensor->kind == SENSOR_POWER &&
	    (!part->power || sensor->role == ROLE_INPUT))
		part->power = sensor;
	if (part->ref.kind != PART_FAN || sensor->kind != SENSOR_FAN)
		return;
	part->speed = sensor;
	if (part->state == PART_UNKNOWN && sensor->health != HEALTH_UNKNOWN)
		part->state = PART_WORKING;
	if (part->state == PART_WORKING && sensor->health > HEALTH_OK)
		part->state = PART_DEGRADED;
	/* 0 RPM is a failure only if the fan is already degraded, by a limit or by the device's own
	 * report. */
	if (part->state == PART_DEGRADED && sensor->value == 0)
		part->state = PART_FAILED;
}

static void judge_part(const struct assembly *assembly, struct part *part)
{
	static const uint8_t healths[PART_STATE_COUNT] = {
		[PART_UNKNOWN] = HEALTH_UNKNOWN,  [PART_WORKING] = HEALTH_OK,
		[PART_DEGRADED] = HEALTH_WARNING, [PART_UNPOWERED] = HEALTH_WARNING,
		[PART_FAILED] = HEALTH_CRITICAL,  [PART_ABSENT] = HEALTH_WARNING,
	};

	part->was_present = chassis_record_had_part(assembly->record, part->ref) ||
			    (part->state != PART_ABSENT && part->state != PART_UNKNOWN);
	part->health = part->was_present ? healths[part->state] : HEALTH_UNKNOWN;
}

static void judge(const struct assembly *assembly)
{
	struct hardware *hardware = assembly->hardware;

	for (struct sensor *sensor = hardware->sensors;
	     sensor < hardware->sensors + hardware->sensor_count; sensor++) {
		struct part *part = find_part(hardware, sensor->part_ref);

		judge_sensor(assembly, sensor);
		sensor->part = part;
		if (part)
			attach_sensor(part, sensor);
	}
	for (size_t i = 0; i < hardware->part_count; i++)
		judge_part(assembly, &hardware->parts[i]);
	hardware_judge_redundancy(hardware, assembly->chassis, &assembly->profile);
}

static void add_cables(const struct assembly *assembly)
{
	struct hardware *hardware = assembly->hardware;
	struct map cages = { 0 };

	for (size_t i = 0; i < assembly->chassis->port_count; i++) {
		const struct port *topo = assembly->chassis->ports[i];
		struct chip_record *chip = ledger_chip_record(assembly->ledger, topo->chip);
		struct port_record *port = chip->ports[topo->number];
		const struct cable *cable = port->status.slow->cable;

		if (!cable)
			continue;
		if (!assembly->chassis->whole)
			port_record_judge_cable(port, &assembly->profile);
		if (chip->status.lost_at || cable->state == CAGE_UNKNOWN)
			continue;
		if (!hardware->cable_stamp.at || cable->stamp.at < hardware->cable_stamp.at)
			hardware->cable_stamp = cable->stamp;

		/* The chips of a switch with planes share its cages. */
		uint64_t owner =
			topo->chip->plane ? 0 : topo->chip - assembly->ledger->topology->chips;

		if (cable->state != CAGE_PLUGGED ||
		    map_put(&cages, owner << 16 | cable->cage, port))
			continue;
		hardware->cable_count++;
		hardware->unrated_cable_count += isnan(cable->max_watts) != 0;
		hardware->cable_watts += isnan(cable->max_watts) ? 0 : cable->max_watts;
	}
	map_clear(&cages, NULL);
}

/* Shares the first chip's nameplate if the chassis has the same one, as most do. */
static const struct nameplate *keep_product(const struct assembly *assembly)
{
	const struct chassis *chassis = assembly->chassis;
	const struct nameplate *own =
		chassis->module_count
			? ledger_chip_record(assembly->ledger, chassis->modules[0].chips[0])
				  ->status.product
			: NULL;

	return nameplate_is_same(own, &assembly->product)
		       ? shared_ref(own)
		       : shared_copy(&assembly->product, sizeof(assembly->product));
}

static void release_hardware(void *block)
{
	struct hardware *hardware = block;

	for (size_t i = 0; i < hardware->of_chip_count; i++)
		shared_unref(hardware->of_chips[i]);
	free(hardware->of_chips);
	shared_unref(hardware->product);
	free(hardware->parts);
	free(hardware->sensors);
}

struct hardware *hardware_assemble(struct ledger *ledger, const struct chassis *chassis,
				   const struct chassis_record *record)
{
	struct hardware *hardware = shared_new(sizeof(*hardware), release_hardware);
	struct assembly assembly = { .ledger = ledger,
				     .chassis = chassis,
				     .before = record->hardware,
				     .hardware = hardware,
				     .record = record };
	struct stamp polled = { 0 };
	unsigned managed_kinds = 0;

	if (record->equipment) {
		polled = managed_stamp(&assembly);
		take_identity(&assembly, record->equipment, polled);
		managed_kinds = add_equipment(&assembly, record->equipment, polled, NULL, 0) &
				~KIND_BIT(PART_NONE);
	}

	/* A director's chips report the supplies that they do not have as failed. */
	unsigned skipped = chassis->kind == CHASSIS_MODULAR
				   ? KIND_BIT(PART_SUPPLY) | KIND_BIT(PART_FAN)
				   : managed_kinds;

	for (size_t i = 0; i < chassis->module_count; i++)
		add_module(&assembly, &chassis->modules[i], skipped);
	hardware->product = keep_product(&assembly);
	assembly.profile =
		profile_for(&ledger->settings.profiles, chassis, hardware->product->part_number);
	hardware->supply_watts = assembly.profile.supply_watts;
	if (record->equipment)
		add_empty_bays(&assembly, polled, managed_kinds);
	ARRAY_TRIM(hardware->parts, hardware->part_count);
	ARRAY_TRIM(hardware->sensors, hardware->sensor_count);
	array_sort(hardware->parts, hardware->part_count, sizeof(*hardware->parts), compare_parts);
	hardware_index_sensors(hardware);
	judge(&assembly);
	add_cables(&assembly);
	return hardware;
}

/* The same element of the copy of an array, or NULL. */
#define IN_COPY(element, array, copy) ((element) ? (copy) + ((element) - (array)) : NULL)

struct hardware *hardware_copy(const struct hardware *old, const struct chip *chip)
{
	struct hardware *hardware = shared_new(sizeof(*hardware), release_hardware);

	*hardware = *old;
	shared_ref(hardware->product);
	hardware->parts = xcalloc(old->part_count, sizeof(*old->parts));
	hardware->sensors = xcalloc(old->sensor_count, sizeof(*old->sensors));
	for (size_t i = 0; i < old->part_count; i++) {
		struct part *part = &hardware->parts[i];

		*part = old->parts[i];
		part->power = IN_COPY(part->power, old->sensors, hardware->sensors);
		part->speed = IN_COPY(part->speed, old->sensors, hardware->sensors);
	}
	for (size_t i = 0; i < old->sensor_count; i++) {
		struct sensor *sensor = &hardware->sensors[i];

		*sensor = old->sensors[i];
		sensor->part = IN_COPY(sensor->part, old->parts, hardware->parts);
		sensor->chip = sensor->chip ? chip : NULL;
	}
	return hardware;
}
