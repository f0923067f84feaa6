/* SNMPv2-MIB's system group: of a chassis in its context, and otherwise of the agent. */
#include "mibs/tables/modules.h"
#include "model/snapshot/dump_text.h"
#include "util/text.h"
#include "util/version.h"

enum {
	SYS_DESCR = 1,
	SYS_OBJECT_ID,
	SYS_UP_TIME,
	SYS_CONTACT,
	SYS_NAME,
	SYS_LOCATION,
	SYS_SERVICES,
};

#define SERVES_LAYER(layer) (1U << ((layer)-1))

struct product {
	struct mib_oid object_id;
	unsigned services;
};

static const struct product *product_of(const struct chassis *chassis)
{
	static const struct product agent = { MIB_OID(IBMOND_ROOT, 3, 1),
					      SERVES_LAYER(4) | SERVES_LAYER(7) };
	static const struct product fabric_switch = { MIB_OID(IBMOND_ROOT, 3, 2), SERVES_LAYER(2) };
	static const struct product host = { MIB_OID(IBMOND_ROOT, 3, 3), SERVES_LAYER(4) };

	if (!chassis)
		return &agent;
	return chassis->kind == CHASSIS_HOST ? &host : &fabric_switch;
}

/* With an age limit it gives that limit, so that sysDescr does not change with every run. */
static const char *origin(const struct dump_origin *dump, char text[DUMP_TEXT_SIZE])
{
	char age[DURATION_TEXT_SIZE];

	if (!dump->max_age)
		return dump_describe(dump, text);
	text_format(text, DUMP_TEXT_SIZE, "from a dump of ibdiagnet that is at most %s old",
		    duration_format(dump->max_age, age));
	return text;
}

static struct mib_value description(const struct reader *reader, const struct chassis *chassis)
{
	if (!chassis)
		return mib_display("ibmond %s, InfiniBand monitor", IBMOND_VERSION);
	if (chassis->kind == CHASSIS_HOST)
		return mib_display("RDMA adapters of %s, through ibmond %s", chassis->name,
				   IBMOND_VERSION);

	const struct chip_identity *chip = &chassis->modules[0].chips[0]->identity;
	const struct nameplate *product = reader_hardware(reader, chassis)->product;
	const char *vendor = vendor_name(chip->vendor_id);
	const char *model = mib_either(chassis->model, product->part_number);
	const struct view *view = reader->snapshot->views[chassis->source];
	char text[DUMP_TEXT_SIZE];

	return mib_display(
		"%s%s%s%sInfiniBand %s " GUID_FORMAT
		", device 0x%04x, %zu ports%s%s, through ibmond %s%s%s",
		vendor ? vendor : "", vendor ? " " : "", model, model[0] ? " " : "",
		chip->kind == CHIP_ROUTER ? "router" : "switch", chassis->guid, chip->device_id,
		chassis->kind == CHASSIS_MODULAR || chassis_has_planes(chassis)
			? chassis->front_port_count
			: chassis->port_count,
		product->firmware[0] ? ", firmware " : "", product->firmware, IBMOND_VERSION,
		view_is_dump(view) ? " " : "", origin(&view->dump, text));
}

struct mib_value mib_system_name(const struct chassis *chassis)
{
	return chassis->shares_name ? mib_display("%s %s", chassis->name, chassis->context)
				    : mib_display("%s", chassis->name);
}

static struct mib_value system_cell(const struct mib_scope *scope, const struct mib_row *row UNUSED,
				    unsigned column)
{
	const struct chassis *chassis = scope->chassis;
	const struct chassis *whole = chassis && chassis->whole ? chassis->whole : chassis;

	switch (column) {
	case SYS_DESCR:
		return description(&scope->reader, chassis);
	case SYS_OBJECT_ID:
		return mib_object_id(&product_of(chassis)->object_id);
	case SYS_UP_TIME:
		return mib_ticks(scope->reader.now - scope->reader.snapshot->started_at);
	case SYS_CONTACT:
		return mib_display("%s", whole && whole->contact ? whole->contact
								 : scope->agent->contact);
	case SYS_NAME:
		return chassis ? mib_system_name(chassis) : mib_display("%s", scope->agent->name);
	case SYS_LOCATION:
		return mib_display("%s", whole && whole->location ? whole->location
								  : scope->agent->location);
	case SYS_SERVICES:
		return mib_integer(product_of(chassis)->services);
	default:
		return mib_absent();
	}
}

static const struct mib_table tables[] = {
	{ MIB_OID(MIB_2, 1), SYS_DESCR, SYS_SERVICES, &mib_scalar_rows, system_cell },
};

const struct mib_module snmpv2_mib = { tables, ARRAY_SIZE(tables) };
