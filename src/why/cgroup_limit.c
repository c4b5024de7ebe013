#include "why/cgroup_limit.h"

const char *cgroup_limit(const struct model *model, const char *path, const char *file,
			 struct span *limited)
{
	for (*limited = span_of(path ?: ""); span_length(*limited) > 1;
	     *limited = span_parent(*limited)) {
		const char *limit = machine_fact(model_info(model)->machine, "cgroup %.*s %s",
						 SPAN_ARGS(*limited), file);

		/* A cgroup with no limit of its own has "max". */
		if (limit && is_digit(*limit))
			return limit;
	}
	return NULL;
}
