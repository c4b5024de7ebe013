/* The time that a CPU or a device spends in one power state. */
#pragma once

#include "model/model.h"
#include "model/tracker.h"

/* Zeroed is no state, or one that is not known. */
struct residency {
	int64_t since_ns;
	name_id name;
};

/* Ends the residency at the time, unless the state stays the same. Any CPU may log its events. */
void residency_change(struct model *model, struct residency *residency, enum interval_kind kind,
		      uint16_t cpu, int64_t time_ns, name_id name);

/* For a declaration's `accepts`. */
bool has_power_state(const struct event *event, const struct role_values *values);
