#include "query/query.h"

#include <fnmatch.h>

bool ranges_allow(const struct ranges *ranges, int64_t value)
{
	foreach (range, ranges)
		if (value >= range->low && value <= range->high)
			return true;
	return !ranges->count;
}

bool glob_matches(const char *glob, const char *name)
{
	return name && (strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0);
}

bool globs_allow(const struct globs *globs, const char *name)
{
	foreach (glob, globs)
		if (glob_matches(*glob, name))
			return true;
	return !globs->count;
}

static void globs_clear(struct globs *globs)
{
	while (globs->count)
		free(globs->items[--globs->count]);
	free(globs->items);
}

void query_clear(struct query *query)
{
	free(query->tids.items);
	free(query->pids.items);
	free(query->cpus.items);
	free(query->prios.items);
	globs_clear(&query->comms);
	globs_clear(&query->excluded);
	globs_clear(&query->names);
	globs_clear(&query->events);
	if (query->periods)
		period_rules_clear(query->periods);
	free(query->periods);
}

bool query_resolve_range(const struct query *query, int64_t start_ns, int64_t *begin_ns,
			 int64_t *end_ns, struct error *err)
{
	*begin_ns = 0;
	*end_ns = INT64_MAX;
	return moment_resolve(&query->begin, start_ns, query->gmt, begin_ns, err) &&
	       moment_resolve(&query->end, start_ns, query->gmt, end_ns, err) &&
	       (*begin_ns <= *end_ns || error_set(err, "--begin is after --end"));
}
