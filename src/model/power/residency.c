#include "model/power/residency.h"

void residency_change(struct model *model, struct residency *residency, enum interval_kind kind,
		      uint16_t cpu, int64_t time_ns, name_id name)
{
	struct interval interval = interval_of_nobody(
		kind, residency->name, cpu, residency->since_ns, MAX(time_ns, residency->since_ns));
	bool overlaps_gap =
		tracker_has_gap_since(model, interval.start_ns) || tracker_is_cut(model);

	if (name == residency->name && !overlaps_gap)
		return;
	if (residency->name)
		emit_unless(model, &interval, overlaps_gap);
	*residency = (struct residency){ interval.end_ns, name };
}

bool has_power_state(const struct event *event, const struct role_values *values)
{
	(void)event;
	return values->present & ROLE_BIT(ROLE_NUMBER);
}
