/* ENTITY-MIB: what a chassis is made of, what holds what, and which entity is which interface. */
#include "mibs/tables/entities.h"
#include "mibs/tables/modules.h"
#include "util/text.h"

enum {
	PHYSICAL_DESCR = 2,
	PHYSICAL_VENDOR_TYPE,
	PHYSICAL_CONTAINED_IN,
	PHYSICAL_CLASS,
	PHYSICAL_PARENT_REL_POS,
	PHYSICAL_NAME,
	PHYSICAL_HARDWARE_REV,
	PHYSICAL_FIRMWARE_REV,
	PHYSICAL_SOFTWARE_REV,
	PHYSICAL_SERIAL_NUM,
	PHYSICAL_MFG_NAME,
	PHYSICAL_MODEL_NAME,
	PHYSICAL_ALIAS,
	PHYSICAL_ASSET_ID,
	PHYSICAL_IS_FRU,
};

enum {
	CLASS_CHASSIS = 3,
	CLASS_CONTAINER = 5,
	CLASS_POWER_SUPPLY,
	CLASS_FAN,
	CLASS_SENSOR,
	CLASS_MODULE,
	CLASS_PORT,
};

#define NO_POSITION (-1)
#define SERIAL_NUM_MAX 32

/* One row of entPhysicalTable. */
struct physical {
	unsigned class;
	int position;
	bool is_replaceable;
	char name[NAME_SIZE];
	const char *texts[PHYSICAL_IS_FRU]; /* by column; NULL if unknown */
};

#define NAME(physical, ...) text_format((physical)->name, sizeof((physical)->name), __VA_ARGS__)

static void take_nameplate(struct physical *physical, const struct nameplate *product)
{
	physical->texts[PHYSICAL_DESCR] = product->name;
	physical->texts[PHYSICAL_HARDWARE_REV] = product->revision;
	physical->texts[PHYSICAL_FIRMWARE_REV] = product->firmware;
	physical->texts[PHYSICAL_SERIAL_NUM] = product->serial;
	physical->texts[PHYSICAL_MODEL_NAME] = product->part_number;
}

static void fall_back(struct physical *physical, unsigned column, const char *text)
{
	physical->texts[column] = mib_either(physical->texts[column], text);
}

static void describe_chassis(const struct mib_scope *scope, const struct entity *entity UNUSED,
			     struct physical *physical)
{
	const struct chassis *chassis = scope->chassis;

	physical->class = CLASS_CHASSIS;
	NAME(physical, "%s", chassis->name);
	take_nameplate(physical, reader_hardware(&scope->reader, chassis)->product);
	fall_back(physical, PHYSICAL_MODEL_NAME, chassis->model);
	if (chassis->kind != CHASSIS_HOST)
		physical->texts[PHYSICAL_MFG_NAME] =
			vendor_name(chassis->modules[0].chips[0]->identity.vendor_id);
}

static void describe_part(const struct mib_scope *scope UNUSED, const struct entity *entity,
			  struct physical *physical)
{
	const struct part *part = entity->part;

	/* Templates alarm on every supply, so a bay that was never filled is a container. */
	physical->class = part_is_unused_bay(part)        ? CLASS_CONTAINER
			  : part->ref.kind == PART_SUPPLY ? CLASS_POWER_SUPPLY
			  : part->ref.kind == PART_FAN    ? CLASS_FAN
							  : CLASS_MODULE;
	/* Leaf 1 and spine 1 are siblings of one class, whose positions must differ. */
	physical->position = physical->class == CLASS_POWER_SUPPLY || physical->class == CLASS_FAN
				     ? part->ref.number
				     : (int)part->index;
	physical->is_replaceable = physical->class != CLASS_CONTAINER;
	NAME(physical, "%s", part->name);
	take_nameplate(physical, &part->product);
}

static void describe_chip(const struct mib_scope *scope, const struct entity *entity,
			  struct physical *physical)
{
	const struct chip *chip = entity->chip;
	const struct module *module = chip->module;
	const struct adapter_inventory *local = chip->inventory;

	physical->class = CLASS_MODULE;
	take_nameplate(physical, reader_chip_product(&scope->reader, chip));
	physical->texts[PHYSICAL_MFG_NAME] = vendor_name(chip->identity.vendor_id);
	if (module->slot_kind && !scope->chassis->whole) {
		physical->position = chip->position;
		NAME(physical, "%s %u, chip %u", slot_kind_names[module->slot_kind], module->slot,
		     chip->position);
	} else if (chassis_has_planes(scope->chassis)) {
		physical->position = chip->plane;
		NAME(physical, "chip %u", chip->plane);
	} else if (local) {
		physical->is_replaceable = true;
		NAME(physical, "%s", local->device);
		fall_back(physical, PHYSICAL_HARDWARE_REV, local->hardware_revision);
		fall_back(physical, PHYSICAL_FIRMWARE_REV, local->firmware);
		fall_back(physical, PHYSICAL_SERIAL_NUM, local->serial);
		fall_back(physical, PHYSICAL_MODEL_NAME, local->model);
	} else {
		NAME(physical, "chip");
	}
}

static void describe_port(const struct mib_scope *scope UNUSED, const struct entity *entity,
			  struct physical *physical)
{
	physical->class = CLASS_PORT;
	physical->position = entity->port->number;
	NAME(physical, "%s", entity->port->name);
}

static void describe_cable(const struct mib_scope *scope, const struct entity *entity,
			   struct physical *physical)
{
	const struct cable *cable = entity_cable(scope, entity);

	physical->class = CLASS_MODULE;
	physical->position = 1;
	physical->is_replaceable = true;
	NAME(physical, "%s cable", entity->port->name);
	physical->texts[PHYSICAL_HARDWARE_REV] = cable->revision;
	physical->texts[PHYSICAL_SERIAL_NUM] = cable->serial;
	physical->texts[PHYSICAL_MFG_NAME] = cable->vendor;
	physical->texts[PHYSICAL_MODEL_NAME] = cable->part_number;
}

/* Templates label their items with a sensor's description, so no two may be alike. */
static void describe_sensor(const struct mib_scope *scope UNUSED, const struct entity *entity,
			    struct physical *physical)
{
	static const char *const quantities[SENSOR_KIND_COUNT] = { "temperature", "speed", "power",
								   "current", "voltage" };
	const struct sensor *sensor = entity->sensor;

	if (entity->has_namesake)
		NAME(physical, "%s %s (%u)", sensor->name, quantities[sensor->kind], sensor->index);
	else
		NAME(physical, "%s %s", sensor->name, quantities[sensor->kind]);
}

static void describe_fan_status(const struct mib_scope *scope UNUSED, const struct entity *entity,
				struct physical *physical)
{
	NAME(physical, "%s status", entity->part->name);
}

static void describe_monitor(const struct mib_scope *scope UNUSED, const struct entity *entity,
			     struct physical *physical)
{
	static const char *const quantities[MONITOR_COUNT] = { "temperature", "voltage",
							       "receive power", "transmit power",
							       "bias" };

	if (entity->monitor < MONITOR_RX_POWER)
		NAME(physical, "%s cable %s", entity->port->name, quantities[entity->monitor]);
	else
		NAME(physical, "%s lane %u %s", entity->port->name, entity->lane + 1U,
		     quantities[entity->monitor]);
}

static void (*const describers[ENTITY_KIND_COUNT])(const struct mib_scope *, const struct entity *,
						   struct physical *) = {
	[ENTITY_CHASSIS] = describe_chassis,
	[ENTITY_PART] = describe_part,
	[ENTITY_CHIP] = describe_chip,
	[ENTITY_PORT] = describe_port,
	[ENTITY_CABLE] = describe_cable,
	[ENTITY_SENSOR] = describe_sensor,
	[ENTITY_FAN_STATUS] = describe_fan_status,
	[ENTITY_MONITOR] = describe_monitor,
};

static struct mib_value physical_cell(const struct mib_scope *scope, const struct mib_row *row,
				      unsigned column)
{
	static const struct mib_oid unknown_type = MIB_OID(0, 0);
	const struct entity *entity = row->item;
	struct physical physical = { .class = CLASS_SENSOR, .position = NO_POSITION };

	describers[entity->kind](scope, entity, &physical);

	const char *text =
		column < PHYSICAL_IS_FRU && physical.texts[column] ? physical.texts[column] : "";

	switch (column) {
	case PHYSICAL_DESCR:
		return mib_display("%s", mib_either(text, physical.name));
	case PHYSICAL_VENDOR_TYPE:
		return mib_object_id(&unknown_type);
	case PHYSICAL_CONTAINED_IN:
		return mib_integer(entity->parent);
	case PHYSICAL_CLASS:
		return mib_integer(physical.class);
	case PHYSICAL_PARENT_REL_POS:
		return mib_integer(physical.position);
	case PHYSICAL_NAME:
		return mib_display("%s", physical.name);
	case PHYSICAL_SERIAL_NUM:
		return mib_display("%.*s", SERIAL_NUM_MAX, text);
	case PHYSICAL_IS_FRU:
		return mib_truth(physical.is_replaceable);
	default:
		return mib_display("%s", text);
	}
}

static struct mib_value alias_cell(const struct mib_scope *scope UNUSED, const struct mib_row *row,
				   unsigned column UNUSED)
{
	static const struct mib_oid if_index = MIB_OID(MIB_2, 2, 2, 1, 1);
	const struct entity *entity = row->item;

	return mib_instance(&if_index, chassis_if_index(scope->chassis, entity->port));
}

static struct mib_value child_cell(const struct mib_scope *scope UNUSED, const struct mib_row *row,
				   unsigned column UNUSED)
{
	const struct entity *entity = row->item;

	return mib_integer(entity->index);
}

static struct mib_value last_change_cell(const struct mib_scope *scope,
					 const struct mib_row *row UNUSED, unsigned column UNUSED)
{
	return mib_time_stamp(&scope->reader,
			      reader_chassis_changes(&scope->reader, scope->chassis).entities_at);
}

static const struct mib_table tables[] = {
	{ MIB_OID(MIB_2, 47, 1, 1, 1, 1), PHYSICAL_DESCR, PHYSICAL_IS_FRU, &entity_rows,
	  physical_cell },
	{ MIB_OID(MIB_2, 47, 1, 3, 2, 1), 2, 2, &entity_port_rows, alias_cell },
	{ MIB_OID(MIB_2, 47, 1, 3, 3, 1), 1, 1, &entity_child_rows, child_cell },
	{ MIB_OID(MIB_2, 47, 1, 4), 1, 1, &mib_scalar_rows, last_change_cell },
};

const struct mib_module entity_mib = { tables, ARRAY_SIZE(tables) };
