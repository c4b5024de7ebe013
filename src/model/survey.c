#include "model/survey.h"

#include "model/tracker.h"

/* An overwritten buffer is full, so a CPU with far fewer events than another was just quiet. */
#define FULL_BUFFER_EVENTS 1000
#define QUIET_RATIO 8
#define TYPE_COUNTS_SIZE (TYPE_LIMIT * sizeof(uint64_t))
#define CPU_BUFFERS_SIZE ((CPU_LIMIT + 1) * sizeof(struct cpu_buffer))

void survey_clear(struct survey *survey)
{
	for (size_t buffer = 0; buffer < BUFFER_LIMIT; buffer++)
		free_sparse(survey->cpu_buffers[buffer], CPU_BUFFERS_SIZE);
	free_sparse(survey->type_counts, TYPE_COUNTS_SIZE);
	free(survey->gaps.items);
	*survey = (struct survey){ .start_ns = TIME_NONE, .end_ns = TIME_NONE };
}

void survey_start(struct survey *survey)
{
	survey_clear(survey);
	survey->type_counts = alloc_sparse(TYPE_COUNTS_SIZE);
}

static inline struct cpu_buffer *cpu_buffer_of(struct survey *survey, const struct event *event)
{
	if (UNLIKELY(!survey->cpu_buffers[event->buffer])) {
		survey->cpu_buffers[event->buffer] = alloc_sparse(CPU_BUFFERS_SIZE);
		survey->buffers++;
	}
	if (event->cpu >= survey->cpu_limit && event->cpu != CPU_NONE)
		survey->cpu_limit = event->cpu + 1U;
	return &survey->cpu_buffers[event->buffer][event->cpu];
}

/* Steps through the CPUs that may have events, of which CPU_NONE is the last. */
static unsigned next_cpu(const struct survey *survey, unsigned cpu)
{
	return cpu + 1 < survey->cpu_limit || cpu == CPU_NONE ? cpu + 1 : CPU_NONE;
}

static void close_gap(struct survey *survey, struct cpu_buffer *cpu_buffer, int64_t end_ns)
{
	struct gap gap = cpu_buffer->gap;
	int margin = gap.kind == LOSS_CUT; /* it takes in the instants at the trace's ends too */

	if (cpu_buffer->gap_end_is_stated)
		end_ns = MIN(end_ns, MAX(gap.end_ns, survey->start_ns));
	gap.end_ns = end_ns + margin;
	gap.start_ns = MIN(gap.is_at_start ? survey->start_ns - margin : gap.start_ns, end_ns);
	ARRAY_PUSH(&survey->gaps, gap);
	cpu_buffer->in_gap = false;
}

static void add_loss(struct survey *survey, struct cpu_buffer *cpu_buffer,
		     const struct event *event)
{
	if (event->lost.kind == LOSS_STOP) {
		cpu_buffer->stop_ns = event->lost.until_ns;
		return;
	}
	survey->lost_events += event->lost.count;
	survey->lost_more |= !event->lost.count && event->lost.kind != LOSS_CUT;
	if (event->lost.kind == LOSS_OF_START) {
		cpu_buffer->lost_start = true;
		return;
	}
	if (!cpu_buffer->in_gap)
		cpu_buffer->gap = (struct gap){ .start_ns = cpu_buffer->last_ns,
						.cpu = event->cpu,
						.buffer = event->buffer,
						.is_at_start = !cpu_buffer->events };
	if (!cpu_buffer->in_gap && event->lost.starts_then && survey->start_ns != TIME_NONE &&
	    event->time_ns > survey->start_ns) {
		cpu_buffer->gap.start_ns = MAX(cpu_buffer->gap.start_ns, event->time_ns);
		cpu_buffer->gap.is_at_start = false;
	}
	cpu_buffer->in_gap = true;
	cpu_buffer->gap.kind = event->lost.kind;
	cpu_buffer->gap.end_ns = MAX(cpu_buffer->gap.end_ns, event->lost.until_ns);
	cpu_buffer->gap.lost_events += event->lost.count;
	cpu_buffer->gap_end_is_stated = event->lost.ends_then;
}

static void add_note(struct survey *survey, const struct event *event)
{
	if (event->kind == EVENT_OMITTED) {
		survey->type_counts[event->omitted.type] += event->omitted.count;
		survey->kind_counts[EVENT_OTHER] += event->omitted.count;
		survey->events += event->omitted.count;
	} else if (event->kind == EVENT_LOST &&
		   (event->lost.kind != LOSS_STOP || survey->cpu_buffers[event->buffer])) {
		add_loss(survey, cpu_buffer_of(survey, event), event);
	}
}

/* It cannot be put in its place, so it is as good as lost. */
static void add_late_event(struct survey *survey, struct cpu_buffer *cpu_buffer,
			   const struct event *event)
{
	if (!cpu_buffer->late_gap) {
		ARRAY_PUSH(&survey->gaps,
			   (struct gap){ TIME_LIMIT, 0, event->cpu, LOSS_GAP, event->buffer });
		cpu_buffer->late_gap = (uint32_t)survey->gaps.count;
	}
	struct gap *gap = &survey->gaps.items[cpu_buffer->late_gap - 1];
	gap->start_ns = MIN(gap->start_ns, event->time_ns - 1);
	gap->end_ns = MAX(gap->end_ns, event->time_ns + 1);
	survey->late_events++;
}

static void add_unusual(struct survey *survey, struct cpu_buffer *cpu_buffer,
			const struct event *event)
{
	if (survey->start_ns == TIME_NONE)
		survey->start_ns = event->time_ns;
	if (cpu_buffer->in_gap && event->time_ns >= cpu_buffer->gap.end_ns)
		close_gap(survey, cpu_buffer, event->time_ns);
	if (!cpu_buffer->events)
		cpu_buffer->first_ns = event->time_ns;
	cpu_buffer->late_gap = 0;
}

void census_take(struct census *restrict census, const struct event *events, size_t count)
{
	/* An event's type, CPU and buffer lie in one word. These are the bits of any and of all. */
	const size_t word_at = offsetof(struct event, type);
	uint64_t any_bits = 0;
	uint64_t all_bits = UINT64_MAX;
	struct event any;
	struct event all;
	const struct event *last = NULL;
	int64_t now = 0;

	*census = (struct census){ 0 };
	for (const struct event *event = events; event < events + count; event++) {
		if (UNLIKELY(event->time_ns < now))
			return;
		now = event->time_ns;
		if (UNLIKELY(!event->type) && event->kind != EVENT_LOST)
			continue;
		last = event;
		any_bits |= load_u64((const char *)event + word_at, false);
		all_bits &= load_u64((const char *)event + word_at, false);
		census->types[event->type % CENSUS_LIMIT]++;
		census->kinds[event->kind]++;
		census->cpu_events[event->cpu % CENSUS_LIMIT]++;
		census->cpu_lasts[event->cpu % CENSUS_LIMIT] = event;
	}
	census->last = last;
	memcpy((char *)&any + word_at, &any_bits, sizeof(any_bits));
	memcpy((char *)&all + word_at, &all_bits, sizeof(all_bits));
	census->first_cpu = all.cpu == CPU_NONE ? CPU_NONE : 0;
	if ((any.type | (any.cpu - census->first_cpu)) < CENSUS_LIMIT && any.buffer == all.buffer &&
	    census->last && !census->types[0])
		census->records = count;
}

static bool is_unusual(const struct cpu_buffer *cpu_buffer)
{
	return cpu_buffer->in_gap || !cpu_buffer->events || cpu_buffer->late_gap;
}

/* False if the events must be looked at one by one. */
static bool add_census(struct survey *survey, const struct event *events,
		       const struct census *census)
{
	struct cpu_buffer *per_cpu = survey->cpu_buffers[census->last->buffer];

	if (!per_cpu || events->time_ns < survey->end_ns)
		return false;
	per_cpu += census->first_cpu;
	for (unsigned cpu = 0; cpu < CENSUS_LIMIT; cpu++)
		if (census->cpu_events[cpu] &&
		    (is_unusual(&per_cpu[cpu]) ||
		     (census->kinds[EVENT_SWITCH] && !per_cpu[cpu].has_switches)))
			return false;
	for (unsigned cpu = 0; cpu < CENSUS_LIMIT; cpu++) {
		if (!census->cpu_events[cpu])
			continue;
		per_cpu[cpu].events += census->cpu_events[cpu];
		per_cpu[cpu].last_ns = census->cpu_lasts[cpu]->time_ns;
		survey->events += census->cpu_events[cpu];
		survey->end_ns = MAX(survey->end_ns, per_cpu[cpu].last_ns);
	}
	for (unsigned type = 0; type < CENSUS_LIMIT; type++)
		survey->type_counts[type] += census->types[type];
	for (unsigned kind = 0; kind < EVENT_KIND_COUNT; kind++)
		survey->kind_counts[kind] += census->kinds[kind];
	return true;
}

static inline void count_event(struct survey *survey, const struct event *event)
{
	survey->type_counts[event->type]++;
	survey->kind_counts[event->kind]++;
}

static inline void count_on_cpu(struct cpu_buffer *cpu_buffer, const struct event *event,
				int64_t now)
{
	cpu_buffer->has_switches |= event->kind == EVENT_SWITCH;
	cpu_buffer->last_ns = now;
	cpu_buffer->events++;
}

/* Gives the first event that needs more than to be counted. */
static const struct event *add_usual(struct survey *restrict survey, const struct event *first,
				     const struct event *end)
{
	const struct event *event = first;
	int64_t now = survey->end_ns;

	for (; event < end && event->type && event->time_ns >= now; event++) {
		struct cpu_buffer *per_cpu = survey->cpu_buffers[event->buffer];

		if (UNLIKELY(!per_cpu || is_unusual(&per_cpu[event->cpu])))
			break;
		now = event->time_ns;
		count_event(survey, event);
		count_on_cpu(&per_cpu[event->cpu], event, now);
	}
	survey->events += (uint64_t)(event - first);
	survey->end_ns = now;
	return event;
}

static void add_any(struct survey *survey, const struct event *event)
{
	if (!event->type) {
		add_note(survey, event);
		return;
	}
	struct cpu_buffer *cpu_buffer = cpu_buffer_of(survey, event);
	count_event(survey, event);
	survey->events++;
	if (event->time_ns + DISORDER_TOLERANCE_NS < survey->end_ns) {
		add_late_event(survey, cpu_buffer, event);
		return;
	}
	if (is_unusual(cpu_buffer))
		add_unusual(survey, cpu_buffer, event);
	survey->end_ns = MAX(survey->end_ns, event->time_ns);
	count_on_cpu(cpu_buffer, event, survey->end_ns);
}

void survey_add(struct survey *survey, const struct event *events, size_t count,
		const struct census *census)
{
	if (census && count && census->records == count && add_census(survey, events, census))
		return;
	for (const struct event *event = events, *end = events + count;
	     (event = add_usual(survey, event, end)) < end; event++)
		add_any(survey, event);
}

int64_t survey_cpu_stop(const struct survey *survey, unsigned cpu)
{
	int64_t stop_ns = 0;

	for (size_t buffer = 0; buffer < BUFFER_LIMIT; buffer++) {
		const struct cpu_buffer *per_cpu = survey->cpu_buffers[buffer];

		if (per_cpu && per_cpu[cpu].has_switches)
			stop_ns = MAX(stop_ns,
				      per_cpu[cpu].stop_ns ? per_cpu[cpu].stop_ns : survey->end_ns);
	}
	return stop_ns < survey->end_ns ? stop_ns : 0;
}

uint64_t survey_count_of(const struct survey *survey, const struct trace_info *info,
			 const char *type)
{
	name_id id = names_intern(info->types, span_of(type));

	return id < TYPE_LIMIT ? survey->type_counts[id] : 0;
}

static bool is_cut(const struct cpu_buffer *cpu_buffer)
{
	return cpu_buffer->in_gap && cpu_buffer->gap.kind == LOSS_CUT;
}

static bool has_whole_switches(const struct survey *survey, unsigned cpu)
{
	for (size_t buffer = 0; buffer < BUFFER_LIMIT; buffer++)
		if (survey->cpu_buffers[buffer] && survey->cpu_buffers[buffer][cpu].has_switches &&
		    !is_cut(&survey->cpu_buffers[buffer][cpu]))
			return true;
	return false;
}

/*
 * If the buffer has switches, `extents` gets the time from its first event to its last.
 * `is_whole` is false if the file lacks events, and so cannot show which CPUs were quiet.
 */
static void finish_buffer(struct survey *survey, uint8_t buffer, bool is_whole,
			  struct gap_list *extents)
{
	struct cpu_buffer *per_cpu = survey->cpu_buffers[buffer];
	struct gap extent = { TIME_LIMIT };
	bool has_switches = false;
	uint64_t most = 0;

	for (unsigned cpu = 0; cpu <= CPU_NONE; cpu = next_cpu(survey, cpu)) {
		/* One cut buffer does not cost another its scheduler events. */
		if (per_cpu[cpu].in_gap && survey->events &&
		    !(is_cut(&per_cpu[cpu]) && has_whole_switches(survey, cpu)))
			close_gap(survey, &per_cpu[cpu], survey->end_ns);
		most = MAX(most, per_cpu[cpu].events);
	}
	for (unsigned cpu = 0; cpu <= CPU_NONE; cpu = next_cpu(survey, cpu)) {
		bool is_quiet = is_whole && most >= FULL_BUFFER_EVENTS &&
				per_cpu[cpu].events < most / QUIET_RATIO;

		if (!per_cpu[cpu].events)
			continue;
		if (cpu < CPU_LIMIT) {
			survey->cpus = MAX(survey->cpus, cpu + 1);
			survey->has_cpu_column = true;
		}
		if (per_cpu[cpu].lost_start || (per_cpu[CPU_NONE].lost_start && !is_quiet))
			ARRAY_PUSH(&survey->gaps,
				   (struct gap){ survey->start_ns, per_cpu[cpu].first_ns,
						 (uint16_t)cpu, LOSS_GAP, buffer, true });
		extent.start_ns = MIN(extent.start_ns, per_cpu[cpu].first_ns);
		extent.end_ns = MAX(extent.end_ns, per_cpu[cpu].last_ns);
		has_switches |= per_cpu[cpu].has_switches;
	}
	if (has_switches)
		ARRAY_PUSH(extents, extent);
}

static int compare_gaps(const void *a, const void *b)
{
	const struct gap *left = a;
	const struct gap *right = b;

	return left->start_ns != right->start_ns ? COMPARE(left->start_ns, right->start_ns) :
						   COMPARE(left->cpu, right->cpu);
}

void gaps_sort(struct gap_list *gaps)
{
	ARRAY_SORT(gaps, compare_gaps);
}

static void add_gap_between(struct survey *survey, int64_t start_ns, int64_t end_ns)
{
	foreach (gap, &survey->gaps)
		if (gap->is_at_start && gap->kind == LOSS_GAP && gap->end_ns >= end_ns)
			gap->start_ns = end_ns;
	for (unsigned cpu = 0; cpu < MAX(survey->cpus, 1); cpu++)
		ARRAY_PUSH(&survey->gaps,
			   (struct gap){ start_ns, end_ns,
					 survey->has_cpu_column ? (uint16_t)cpu : CPU_NONE,
					 LOSS_BETWEEN });
}

/* Buffers whose switches follow each other in time are separate recordings. */
static void add_gaps_between_buffers(struct survey *survey, struct gap_list *extents)
{
	int64_t covered_to_ns = 0;

	gaps_sort(extents);
	foreach (extent, extents) {
		if (extent > extents->items && extent->start_ns > covered_to_ns)
			add_gap_between(survey, covered_to_ns, extent->start_ns);
		covered_to_ns = MAX(covered_to_ns, extent->end_ns);
	}
}

void survey_finish(struct survey *survey, const struct trace_info *info)
{
	AUTO_FREE struct gap_list extents = { 0 };

	survey->cpus = MIN(info->cpus, CPU_LIMIT);
	for (size_t buffer = 0; buffer < BUFFER_LIMIT; buffer++)
		if (survey->cpu_buffers[buffer])
			finish_buffer(survey, (uint8_t)buffer, !info->absent_events, &extents);
	add_gaps_between_buffers(survey, &extents);
	survey->has_unplaced_losses =
		info->has_unmarked_losses ||
		(info->stated_losses > survey->lost_events && !survey->lost_more);
	if (info->stated_losses && info->stated_losses >= survey->lost_events) {
		survey->lost_events = info->stated_losses;
		survey->lost_more = false;
	}
	gaps_sort(&survey->gaps);
}

kind_set survey_kinds(const struct survey *survey)
{
	kind_set kinds = survey_has(survey, EVENT_SWITCH) ? KINDS_OF_STATES | KINDS_OF_ROUNDS : 0;

	/* The tracker of calls follows a thread's own switches, but those alone make no call. */
	for (unsigned kind = 0; kind < EVENT_KIND_COUNT; kind++)
		if (survey_has(survey, kind) && kind != EVENT_THREAD_SWITCH)
			kinds |= trackers_kinds_of(kind);
	/* Nor does any slice make a transaction or a wait for a monitor. */
	kinds &= ~(survey_has(survey, EVENT_BINDER) ? 0 : KIND_BIT(KIND_TRANSACTION));
	kinds &= ~(survey->has_monitors ? 0 : KIND_BIT(KIND_MONITOR));
	return kinds | (survey_has_samples(survey) || survey->has_frames ? KINDS_OF_ROUNDS : 0);
}
