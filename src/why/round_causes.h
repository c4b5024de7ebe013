/* An analysis that adds up the critical paths of the chosen rounds by group, cause and culprit. */
#pragma once

#include "aggregate/volumes.h"
#include "why/cause_totals.h"

struct round_causes {
	struct analysis analysis;
	struct cause_totals found;
};

/* Its volumes are those. The owner is a struct groups, whose selection and grouping they get. */
extern const struct volume_type round_causes_type;
