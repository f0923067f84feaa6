#include "model/objects/cabling_plan.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/text.h"

void cabling_plan_add(struct cabling_plan *plan, uint64_t guid, const struct planned_link *link)
{
	struct planned_node *node = map_get(&plan->nodes, guid);

	if (!node) {
		node = xcalloc(1, sizeof(*node));
		node->guid = guid;
		map_put(&plan->nodes, guid, node);
	}
	*ARRAY_APPEND(node->links, node->count) = *link;
}

const struct planned_link *cabling_plan_at(const struct cabling_plan *plan, uint64_t guid,
					   unsigned number)
{
	const struct planned_node *node = plan ? map_get(&plan->nodes, guid) : NULL;

	for (size_t i = 0; node && i < node->count; i++)
		if (node->links[i].number == number)
			return &node->links[i];
	return NULL;
}

static void free_node(void *node)
{
	free(((struct planned_node *)node)->links);
	free(node);
}

void cabling_plan_clear(struct cabling_plan *plan)
{
	map_clear(&plan->nodes, free_node);
	for (size_t i = 0; i < plan->row_count; i++) {
		for (size_t end = 0; end < 2; end++) {
			free(plan->rows[i].devices[end]);
			free(plan->rows[i].ports[end]);
		}
	}
	for (size_t i = 0; i < plan->refusal_count; i++)
		free(plan->refusals[i]);
	free(plan->rows);
	free(plan->refusals);
	*plan = (struct cabling_plan){ 0 };
}

const char *planned_port_name(const struct planned_link *link, char text[PORT_NAME_SIZE])
{
	if (link->far_port[0])
		text_copy(text, PORT_NAME_SIZE, link->far_port);
	else
		text_format(text, PORT_NAME_SIZE, "port %u", link->far.number);
	return text;
}
