#include "chart/chart_tracks.h"

#define PLACE_LIMIT 1024

const char *const track_type_names[TRACK_TYPE_COUNT] = {
	[TRACK_TYPE_CPU] = "cpu",
	[TRACK_TYPE_CPU_SOFTIRQ] = "cpuSoftirq",
	[TRACK_TYPE_CPU_IRQ] = "cpuIrq",
	[TRACK_TYPE_QUEUE] = "queue",
	[TRACK_TYPE_IDLE] = "idle",
	[TRACK_TYPE_FREQ] = "freq",
	[TRACK_TYPE_RESIDENCY] = "residency",
	[TRACK_TYPE_EXPECTED] = "expected",
	[TRACK_TYPE_PREDICTED] = "predicted",
	[TRACK_TYPE_CPU_CALLS] = "cpuCalls",
	[TRACK_TYPE_STATES] = "states",
	[TRACK_TYPE_INTERRUPTED] = "interrupted",
	[TRACK_TYPE_FUNCTIONS] = "functions",
	[TRACK_TYPE_SLICES] = "slices",
	[TRACK_TYPE_SAMPLES] = "samples",
	[TRACK_TYPE_BINDER] = "binder",
	[TRACK_TYPE_ROUNDS] = "rounds",
	[TRACK_TYPE_FRAMES] = "frames",
	[TRACK_TYPE_LAUNCHES] = "launches",
	[TRACK_TYPE_IRQ] = "irq",
	[TRACK_TYPE_SOFTIRQ] = "softirq",
	[TRACK_TYPE_TASKLET] = "tasklet",
	[TRACK_TYPE_NMI] = "nmi",
	[TRACK_TYPE_TIMER] = "timer",
	[TRACK_TYPE_WORK] = "work",
	[TRACK_TYPE_RAISED] = "raised",
	[TRACK_TYPE_QUEUED] = "queued",
	[TRACK_TYPE_STATUS] = "status",
	[TRACK_TYPE_USAGE] = "usage",
	[TRACK_TYPE_CALLBACK] = "callback",
	[TRACK_TYPE_WAKELOCK] = "wakelock",
	[TRACK_TYPE_SPI] = "spi",
	[TRACK_TYPE_DISK] = "disk",
	[TRACK_TYPE_LOCK] = "lock",
	[TRACK_TYPE_COUNTER] = "counter",
	[TRACK_TYPE_ASYNC] = "async",
	[TRACK_TYPE_INSTANTS] = "instants",
};

void chart_tracks_clear(struct chart_tracks *chart)
{
	tracks_free(chart->tracks);
	KEYED_CLEAR(&chart->keys);
	free(chart->state_tracks.items);
	free(chart->labels.items);
	free(chart->by_name.items);
	KEYED_CLEAR(&chart->stacks);
	free(chart->last_stacks.items);
	*chart = (struct chart_tracks){ chart->model, chart->names };
}

void chart_tracks_restart(struct chart_tracks *chart)
{
	chart_tracks_clear(chart);
	chart->tracks = tracks_new();
}

label_id chart_label(struct chart_tracks *chart, name_id name)
{
	ARRAY_EXTEND(&chart->by_name, (size_t)name + 1);
	if (name && !chart->by_name.items[name]) {
		ARRAY_PUSH(&chart->labels, name);
		chart->by_name.items[name] = (label_id)chart->labels.count;
	}
	return chart->by_name.items[name];
}

label_id chart_label_of_text(struct chart_tracks *chart, struct span text)
{
	return chart_label(chart, names_intern(chart->names, text));
}

static uint64_t number_of(struct track_key key)
{
	bool by_state = key.type == TRACK_TYPE_RESIDENCY;
	uint32_t high = (uint32_t)key.type << 24 | (by_state ? key.subject : key.place);

	return high * (UINT64_C(1) << 32) + (by_state ? key.state : key.subject);
}

static enum longest_rule rule_of(enum track_type type)
{
	if (type == TRACK_TYPE_QUEUE || type == TRACK_TYPE_FREQ || type == TRACK_TYPE_USAGE ||
	    type == TRACK_TYPE_COUNTER)
		return LONGEST_BY_VALUE;
	if (type == TRACK_TYPE_INSTANTS)
		return LONGEST_BY_COUNT;
	return type == TRACK_TYPE_STATES || track_type_is_of_rounds(type) ? LONGEST_WAIT :
									    LONGEST_BUSY;
}

bool chart_find_track(const struct chart_tracks *chart, struct track_key key, uint32_t *track)
{
	const struct track_key *found = KEYED_FIND(&chart->keys, number_of(key));

	*track = found ? (uint32_t)(found - chart->keys.items) : UINT32_MAX;
	return found;
}

bool chart_find_place(const struct chart_tracks *chart, struct track_key key, int64_t end_ns,
		      uint32_t *track)
{
	struct segment segment;

	for (struct track_key at = key;
	     key.type != TRACK_TYPE_RESIDENCY && chart_find_track(chart, at, track); at.place++)
		if (tracks_find(chart->tracks, *track, end_ns - 1, &segment) &&
		    segment.end_ns == end_ns)
			return true;
	return chart_find_track(chart, key, track);
}

uint32_t chart_track(struct chart_tracks *chart, struct track_key key)
{
	uint32_t track;

	if (chart_find_track(chart, key, &track))
		return track;
	*KEYED_ADD(&chart->keys, number_of(key)) = key;
	return tracks_add(chart->tracks, rule_of(key.type));
}

void chart_put(struct chart_tracks *chart, struct track_key key, struct segment segment)
{
	if (segment.end_ns == segment.start_ns) {
		segment.end_ns++;
		segment.kind = SEGMENT_STATE_INSTANT;
	}
	tracks_put(chart->tracks, chart_track(chart, key), &segment);
}

struct track_key chart_put_apart(struct chart_tracks *chart, struct track_key key,
				 struct segment segment)
{
	while (key.place < PLACE_LIMIT &&
	       tracks_end(chart->tracks, chart_track(chart, key)) > segment.start_ns)
		key.place++;
	chart_put(chart, key, segment);
	return key;
}
