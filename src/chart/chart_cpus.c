#include "chart/chart_tracks.h"

#include "base/sort.h"

void queues_add(struct queues *queues, int64_t start_ns, struct route route)
{
	start_ns = MAX(start_ns, queues->flushed_ns);
	for (const struct leg *leg = route.legs; leg < route.legs + route.count; leg++) {
		if (leg->end_ns <= start_ns)
			continue;
		if (leg->cpu != CPU_NONE) {
			ARRAY_EXTEND(&queues->cpus, (size_t)leg->cpu + 1);
			ARRAY_PUSH(&queues->cpus.items[leg->cpu].joins, start_ns);
			ARRAY_PUSH(&queues->cpus.items[leg->cpu].leaves, leg->end_ns);
		}
		start_ns = leg->end_ns;
	}
}

static void add_open_waits(struct queues *queues, const struct model *model)
{
	foreach_thread (thread, model_threads(model)) {
		struct route route;
		int64_t since_ns;
		uint16_t cpu;

		if (!model_wait_so_far(model, thread, &since_ns, &route, &cpu))
			continue;
		queues_add(queues, since_ns, route);
		if (route.count)
			since_ns = route.legs[route.count - 1].end_ns;
		queues_add(queues, since_ns,
			   (struct route){ &(struct leg){ model_now(model), cpu }, 1 });
	}
}

static void put_lengths(struct queue_changes *changes, struct tracks *tracks, uint32_t track)
{
	const int64_t *joins = changes->joins.items;
	const int64_t *leaves = changes->leaves.items;
	struct segment latest = changes->latest;
	size_t count = changes->joins.count;
	int64_t since_ns = 0;

	sort_times(changes->joins.items, count);
	sort_times(changes->leaves.items, count);
	for (size_t joined = 0, left = 0; left < count;) {
		bool is_join = joined < count && joins[joined] < leaves[left];
		int64_t time_ns = is_join ? joins[joined] : leaves[left];
		uint32_t waiting = (uint32_t)(joined - left);

		if (waiting && waiting == latest.who && since_ns == latest.end_ns) {
			latest.end_ns = time_ns;
		} else if (waiting && time_ns > since_ns) {
			tracks_put(tracks, track, &latest);
			latest = (struct segment){ since_ns, time_ns, .who = waiting };
		}
		since_ns = time_ns;
		joined += is_join;
		left += !is_join;
	}
	changes->latest = latest;
	changes->joins.count = changes->leaves.count = 0;
}

void queues_flush(struct queues *queues, const struct model *model, bool ends,
		  struct chart_tracks *chart)
{
	if (!ends)
		add_open_waits(queues, model);
	for (uint32_t cpu = 0; cpu < queues->cpus.count; cpu++) {
		struct queue_changes *changes = &queues->cpus.items[cpu];

		if (!changes->joins.count && !changes->latest.who)
			continue;
		uint32_t track =
			chart_track(chart, (struct track_key){ cpu, .type = TRACK_TYPE_QUEUE });
		put_lengths(changes, chart->tracks, track);
		if (ends)
			tracks_put(chart->tracks, track, &changes->latest);
	}
	queues->flushed_ns = model_now(model);
}

void queues_clear(struct queues *queues)
{
	foreach (changes, &queues->cpus) {
		free(changes->joins.items);
		free(changes->leaves.items);
	}
	free(queues->cpus.items);
	*queues = (struct queues){ 0 };
}

/* What ran before and after a gap need not have run in it. */
static void put_around_gaps(struct tracks *tracks, uint32_t track, uint32_t cpu,
			    struct segment segment, const struct gap **next, const struct gap *end)
{
	for (; *next < end && (*next)->start_ns < segment.end_ns; ++*next) {
		const struct gap *gap = *next;
		struct segment before = segment;

		if (gap->cpu != cpu || gap->kind == LOSS_USER_SPACE)
			continue;
		before.end_ns = gap->start_ns;
		tracks_put(tracks, track, &before);
		segment.start_ns = MAX(segment.start_ns, gap->end_ns);
		if (gap->end_ns > segment.end_ns)
			return;
	}
	tracks_put(tracks, track, &segment);
}

/* Handlers have tracks of their own, so their time goes here to what they interrupted. */
static void add_cpu(struct chart_tracks *chart, const struct history *history, uint32_t cpu)
{
	int64_t start_ns = model_survey(history->model)->start_ns;
	uint32_t track = chart_track(chart, (struct track_key){ cpu, .type = TRACK_TYPE_CPU });
	struct segment slice = { .end_ns = start_ns };
	struct segment held = { 0 };
	actor holder = ACTOR_NONE;
	size_t gap_count;
	const struct gap *gap = model_gaps(history->model, &gap_count);
	const struct gap *gaps_end = gap_count ? gap + gap_count : gap;

	for (bool more = true; more;) {
		more = store_find(history->holders, TRACK_HOLDERS, cpu, slice.end_ns, &slice);
		if (more && (slice.who == holder || actor_is_handler(slice.who))) {
			held.end_ns = slice.end_ns;
			continue;
		}
		if (holder)
			put_around_gaps(chart->tracks, track, cpu, held, &gap, gaps_end);
		holder = slice.who;
		held = (struct segment){ MAX(slice.start_ns, start_ns), slice.end_ns, 0,
					 actor_id(holder),
					 .kind = actor_kind(holder) == ACTOR_IDLE ?
							 SEGMENT_STATE_ASLEEP :
							 SEGMENT_STATE_BUSY };
	}
}

void chart_add_cpus(struct chart_tracks *chart, const struct history *history)
{
	const struct survey *survey = model_survey(history->model);

	if (!survey_has(survey, EVENT_SWITCH) || !survey->has_cpu_column)
		return;
	for (uint32_t cpu = 0; cpu < survey->cpus; cpu++)
		add_cpu(chart, history, cpu);
}
