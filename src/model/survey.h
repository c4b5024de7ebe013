/* What a trace holds and where it has gaps, whatever its events mean. */
#pragma once

#include "event/reader.h"
#include "model/interval.h"

/* An event that is earlier than its predecessor by up to this much is taken as simultaneous. */
#define DISORDER_TOLERANCE_NS (100 * NS_PER_US)

enum span_place { SPAN_AT_START, SPAN_IN_MIDDLE, SPAN_AT_END, SPAN_THROUGHOUT };

/* A time in which a CPU's events are missing, as its recorder states or inferred_gaps.c finds. */
struct gap {
	int64_t start_ns;
	int64_t end_ns;
	uint16_t cpu;
	uint8_t kind; /* enum loss_kind */
	uint8_t buffer;
	bool is_at_start; /* its events were lost before its buffer's first */
	uint8_t place;	  /* of a span: enum span_place */
	bool is_stated;	  /* a span's start is, by a recorder that also does so for an idle CPU */
	uint64_t lost_events;
};

struct gap_list {
	ARRAY(struct gap);
};

/* By start, and then by CPU. */
void gaps_sort(struct gap_list *gaps);

/* One buffer on one CPU. */
struct cpu_buffer {
	uint64_t events;
	int64_t first_ns;
	int64_t last_ns;
	uint32_t late_gap; /* one more than the index of the gap that late events widen */
	bool in_gap;
	struct gap gap; /* the one that it is in, with the earliest end that it can have */
	bool gap_end_is_stated;
	bool has_switches;
	bool lost_start;
	int64_t stop_ns; /* as its recorder states, or 0 */
};

#define MONITOR_SLICE_START "monitor contention with owner "
#define FRAME_SLICE "Choreographer#doFrame"

struct survey {
	uint64_t events;
	int64_t start_ns; /* TIME_NONE without events */
	int64_t end_ns;
	uint64_t *type_counts;
	uint64_t kind_counts[EVENT_KIND_COUNT];
	unsigned cpus;
	unsigned cpu_limit; /* above those that events or losses were logged on, but for CPU_NONE */
	unsigned buffers;
	bool has_cpu_column;
	bool has_monitors; /* these two go by the names of slices */
	bool has_frames;
	uint64_t lost_events;
	bool lost_more;				      /* some losses have no count */
	bool has_unplaced_losses;		      /* that no gap stands for */
	uint64_t late_events;			      /* too far out of order to be used */
	struct gap_list gaps;			      /* by start, once finished */
	struct cpu_buffer *cpu_buffers[BUFFER_LIMIT]; /* by buffer, then by CPU */
};

#define CENSUS_LIMIT 256 /* of CPUs' and types' numbers */

/*
 * The counts of one batch of events, which any thread can make before the batch's turn. It points
 * to events and holds no time or buffer, as those may yet be changed.
 */
struct census {
	size_t records; /* 0 unless they are in order, of one buffer, and without a loss */
	const struct event *last; /* of those that count as events */
	uint32_t types[CENSUS_LIMIT];
	uint32_t kinds[EVENT_KIND_COUNT];
	uint16_t first_cpu; /* that the next two count from: 0, or CPU_NONE if no event has a CPU */
	uint32_t cpu_events[CENSUS_LIMIT];
	const struct event *cpu_lasts[CENSUS_LIMIT];
};

void census_take(struct census *census, const struct event *events, size_t count);

/* Makes a zeroed or used survey ready for a pass. */
void survey_start(struct survey *survey);
/* The census may be NULL. */
void survey_add(struct survey *survey, const struct event *events, size_t count,
		const struct census *census);
void survey_finish(struct survey *survey, const struct trace_info *info);
void survey_clear(struct survey *survey);

/* When the recording of the CPU's switches stopped, if its recorder says so; otherwise 0. */
int64_t survey_cpu_stop(const struct survey *survey, unsigned cpu);
uint64_t survey_count_of(const struct survey *survey, const struct trace_info *info,
			 const char *type);

static inline bool survey_has(const struct survey *survey, enum event_kind kind)
{
	return survey->kind_counts[kind] > 0;
}

static inline bool survey_has_wakes(const struct survey *survey)
{
	return survey_has(survey, EVENT_WAKING) || survey_has(survey, EVENT_WAKEUP);
}

static inline bool survey_has_interrupts(const struct survey *survey)
{
	return survey_has(survey, EVENT_IRQ_ENTRY) || survey_has(survey, EVENT_VECTOR_ENTRY) ||
	       survey_has(survey, EVENT_SOFTIRQ_ENTRY);
}

/* Of a latency tracer. Each is a round, with or without the scheduler's events. */
static inline bool survey_has_samples(const struct survey *survey)
{
	return survey_has(survey, EVENT_TIMERLAT) || survey_has(survey, EVENT_NOISE_SAMPLE) ||
	       survey_has(survey, EVENT_NOISE_PERIOD) || survey_has(survey, EVENT_HWLAT) ||
	       survey_has(survey, EVENT_LONGEST_SECTION);
}

static inline bool survey_has_timers(const struct survey *survey)
{
	return survey_has(survey, EVENT_TIMER_START) && survey_has(survey, EVENT_TIMER_ENTRY);
}

/* The kinds of interval that it has events for. */
kind_set survey_kinds(const struct survey *survey);
