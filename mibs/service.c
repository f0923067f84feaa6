#include "mibs/service.h"

#include <limits.h>
#include <unistd.h>

#include "util/text.h"

void service_init(struct service *service, const struct snmp_settings *settings,
		  struct model *model)
{
	struct mib_agent *agent = &service->agent;
	char host_name[HOST_NAME_MAX + 1];

	*service = (struct service){ .model = model };
	pthread_mutex_init(&service->lock, NULL);
	if (!gethostname(host_name, sizeof(host_name)))
		text_copy(agent->name, sizeof(agent->name), host_name);
	if (settings->contact)
		text_copy(agent->contact, sizeof(agent->contact), settings->contact);
	if (settings->location)
		text_copy(agent->location, sizeof(agent->location), settings->location);
}

bool service_open_scope(struct service *service, struct mib_scope *scope)
{
	*scope = (struct mib_scope){ .agent = &service->agent, .entities = &service->entities };
	pthread_mutex_lock(&service->lock);
	if (service->model)
		scope->reader = reader_open(service->model);
	pthread_mutex_unlock(&service->lock);
	return scope->reader.snapshot;
}

struct journal_span service_journal_span(struct service *service)
{
	struct journal_span span = { 0 };

	pthread_mutex_lock(&service->lock);
	if (service->model)
		span = journal_span(model_journal(service->model));
	pthread_mutex_unlock(&service->lock);
	return span;
}

bool service_journal_read(struct service *service, uint64_t sequence, struct event *event)
{
	pthread_mutex_lock(&service->lock);

	bool held = service->model && journal_read(model_journal(service->model), sequence, event);

	pthread_mutex_unlock(&service->lock);
	return held;
}

void service_withdraw_model(struct service *service)
{
	pthread_mutex_lock(&service->lock);
	service->model = NULL;
	pthread_mutex_unlock(&service->lock);
}

bool service_has_model(struct service *service)
{
	pthread_mutex_lock(&service->lock);

	bool has_model = service->model;

	pthread_mutex_unlock(&service->lock);
	return has_model;
}
