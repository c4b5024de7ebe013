/* The limits of cgroups that `record` saves. One that is set on a cgroup holds for all below it. */
#pragma once

#include "model/model.h"

/*
 * The value of a file such as "cpu.max" in the nearest cgroup, at or above the path, that has a
 * limit in it; or NULL. `limited` becomes that cgroup. The path may be NULL.
 */
const char *cgroup_limit(const struct model *model, const char *path, const char *file,
			 struct span *limited);
