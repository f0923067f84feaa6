#include "redfish/common/payload.h"

#include <math.h>
#include <assert.h>
#include <stdarg.h>
#include <string.h>

#include "redfish/common/links.h"
#include "http/allowance.h"
#include "util/json.h"

bool target_may_build(const struct target *target, size_t resources)
{
	return allowance_spend(target->request->allowance, resources);
}

bool target_may_keep(const struct target *target, size_t bytes)
{
	return allowance_reserve(target->request->allowance, bytes);
}

bool target_may_block(const struct target *target)
{
	return allowance_may_block(target->request->allowance);
}

const struct port *target_fleet_port(const struct target *target)
{
	return fleet_port(target->reader->snapshot->fleet, target->chip->identity.guid,
			  target->port->number);
}

json_t *resource_new(const struct target *target, const char *name_format, ...)
{
	json_t *resource = link_to("%s", target->uri);
	va_list args;

	put(resource, "@odata.type",
	    json_sprintf("#%s.%.*s", target->type, (int)strcspn(target->type, "."), target->type));
	put(resource, "Id", json_string(strrchr(target->uri, '/') + 1));
	va_start(args, name_format);
	put(resource, "Name", json_vsprintf(name_format, args));
	va_end(args);
	return resource;
}

void put_path(json_t *object, const char *path, json_t *value)
{
	if (value)
		json_set_path(object, path, '/', value);
}

void put_subordinate(json_t *resource, const struct target *target, const char *name)
{
	put(resource, name, link_to("%s/%s", target->uri, name));
}

json_t *value_object(const char *name, json_t *value)
{
	json_t *object = json_object();

	put(object, name, value);
	return object;
}

json_t *value_list(json_t *value)
{
	json_t *list = json_array();

	if (value && !json_is_null(value))
		json_array_append_new(list, value);
	return list;
}

json_t *value_positive(uint64_t number)
{
	return number ? json_count(number) : json_null();
}

/* Adding 0 turns -0.0, which jansson would print with its sign, into 0.0. */
static json_t *rounded(double number, double steps)
{
	return json_real(round(number * steps) / steps + 0.0);
}

json_t *value_decimal(double number)
{
	return isfinite(number) && number >= 0 ? rounded(number, 1000) : json_null();
}

json_t *value_reading(double number)
{
	return isfinite(number) ? rounded(number, 10000) : json_null();
}

json_t *value_whole(double number)
{
	return fabs(number) < 0x1p62 ? json_integer(llround(number)) : json_null();
}

json_t *value_location(const char *label, const char *type, unsigned number)
{
	json_t *location = json_object();

	put(location, "ServiceLabel", json_text(label));
	put(location, "LocationType", json_string(type));
	put(location, "LocationOrdinalValue", value_positive(number));
	return value_object("PartLocation", location);
}

json_t *value_time(msec_t moment)
{
	char text[CLOCK_TEXT_SIZE];

	return json_text(moment ? clock_format(moment, text) : NULL);
}

json_t *value_guid(uint64_t guid)
{
	if (!guid || guid_is_stand_in(guid))
		return json_null();
	return json_sprintf("%04x:%04x:%04x:%04x", (uint16_t)(guid >> 48), (uint16_t)(guid >> 32),
			    (uint16_t)(guid >> 16), (uint16_t)guid);
}
