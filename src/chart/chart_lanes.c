#include "chart/chart_lanes.h"

#define PLACE_LIMIT 1024

const char *look_name(enum look look)
{
	static const char *const names[LOOK_COUNT] = {
		"cpu",	     "cpuSoftirq", "cpuIrq",	"queue",    "idle",    "freq",
		"residency", "expected",   "predicted", "cpuCalls", "states",  "interrupted",
		"functions", "slices",	   "irq",	"softirq",  "tasklet", "nmi",
		"timer",     "work",	   "raised",	"queued",   "status",  "usage",
		"callback",  "wakelock",   "spi",	"instants",
	};

	return names[look];
}

void chart_lanes_clear(struct chart_lanes *chart)
{
	lanes_free(chart->lanes);
	free(chart->keys.items);
	map_clear(&chart->by_key);
	free(chart->state_lanes.items);
	free(chart->labels.items);
	free(chart->by_name.items);
	*chart = (struct chart_lanes){ chart->names };
}

void chart_lanes_restart(struct chart_lanes *chart)
{
	chart_lanes_clear(chart);
	chart->lanes = lanes_new();
}

label_id chart_label(struct chart_lanes *chart, name_id name)
{
	ARRAY_EXTEND(&chart->by_name, (size_t)name + 1);
	if (name && !chart->by_name.items[name]) {
		ARRAY_PUSH(&chart->labels, name);
		chart->by_name.items[name] = (label_id)chart->labels.count;
	}
	return chart->by_name.items[name];
}

label_id chart_label_of_text(struct chart_lanes *chart, struct span text)
{
	return chart_label(chart, names_intern(chart->names, text));
}

static uint64_t number_of(struct lane_key key)
{
	bool by_state = key.look == LOOK_RESIDENCY;
	uint32_t high = (uint32_t)key.look << 24 | (by_state ? key.subject : key.place);

	return high * (UINT64_C(1) << 32) + (by_state ? key.state : key.subject);
}

static enum star_rule rule_of(enum look look)
{
	if (look == LOOK_QUEUE || look == LOOK_FREQ || look == LOOK_USAGE)
		return STAR_HIGHEST;
	if (look == LOOK_INSTANTS)
		return STAR_OF_INSTANTS;
	return look == LOOK_STATES ? STAR_LONGEST_WAIT : STAR_LONGEST_BUSY;
}

bool chart_find_lane(const struct chart_lanes *chart, struct lane_key key, uint32_t *lane)
{
	*lane = map_get(&chart->by_key, number_of(key)) - 1;
	return *lane != UINT32_MAX;
}

uint32_t chart_lane(struct chart_lanes *chart, struct lane_key key)
{
	uint32_t lane;

	if (!chart_find_lane(chart, key, &lane)) {
		lane = lanes_add(chart->lanes, rule_of(key.look));
		ARRAY_PUSH(&chart->keys, key);
		map_put(&chart->by_key, number_of(key), lane + 1);
	}
	return lane;
}

void chart_put(struct chart_lanes *chart, struct lane_key key, struct stay stay)
{
	if (stay.end_ns == stay.start_ns) {
		stay.end_ns++;
		stay.kind = SHADE_INSTANT;
	}
	lanes_put(chart->lanes, chart_lane(chart, key), &stay);
}

void chart_put_apart(struct chart_lanes *chart, struct lane_key key, struct stay stay)
{
	while (key.place < PLACE_LIMIT &&
	       lanes_end(chart->lanes, chart_lane(chart, key)) > stay.start_ns)
		key.place++;
	chart_put(chart, key, stay);
}
