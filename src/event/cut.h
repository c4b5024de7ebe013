/* A file that holds all CPUs' events in turns, and is cut, lacks the end of every CPU. */
#pragma once

#include "event/event.h"

/* Raises `cpus` to take in those that the events name, of which the file may have nothing. */
static inline unsigned cpus_named_by(const struct event *events, size_t count, unsigned cpus)
{
	for (const struct event *event = events; event < events + count; event++) {
		bool has_target = event_kind_has_target_cpu(event->kind);

		if (event->type && event->cpu < CPU_LIMIT)
			cpus = MAX(cpus, event->cpu + 1U);
		if (has_target && event->task.cpu < CPU_LIMIT)
			cpus = MAX(cpus, event->task.cpu + 1U);
	}
	return cpus;
}
