/* What is usual for a thread, and whether one of its rounds is late. docs/rounds.md says why. */
#pragma once

#include "base/sample.h"
#include "rounds/round.h"
#include "rounds/sleeps.h"

/* A thread with fewer whole rounds has no usual one to compare with. */
#define ROUNDS_OF_A_BASELINE 8
/* Anyone notices a delay this long, however seldom the thread has work. */
#define NOTICEABLE_NS (100 * NS_PER_MS)
/* A real-time thread that hardly sleeps expects to lose its CPU for far less than this. */
#define LONG_REAL_TIME_WAIT_NS (20 * NS_PER_MS)

struct baseline {
	uint64_t rounds; /* whole ones, as in all figures here but the last */
	int64_t usual_ns;
	int64_t usual_end_ns; /* of a round of that length */
	int64_t upper_ns;     /* the upper quartile */
	int64_t period_ns;    /* of its beat, or else the mean time between rounds */
	bool usually_waits;   /* that round is mostly waiting */
	bool is_steady;
	bool is_regular; /* it hardly ever leaves its beat */
	uint8_t sample;	 /* enum sample_type, if its rounds are a latency tracer's */
	int64_t longest_ns;
};

struct lateness_rule {
	int64_t deadline_ns; /* if not 0, it replaces all else */
	bool is_excerpt;     /* no thread of the trace has a baseline */
};

/* From a sample of the whole rounds. It leaves `longest_ns` as it is. */
void baseline_find(struct baseline *baseline, const struct sample *sample,
		   const struct rhythm *rhythm);

static inline bool baseline_is_known(const struct baseline *baseline)
{
	return baseline->rounds >= ROUNDS_OF_A_BASELINE;
}

/* The time against which the thread's lateness is measured. */
static inline int64_t baseline_beat(const struct baseline *baseline)
{
	return baseline_is_known(baseline) ? MAX(MIN(baseline->period_ns, NOTICEABLE_NS), 1) :
					     NOTICEABLE_NS;
}

/* False also if both the round and the usual one are mostly waiting, and about as long. */
static inline bool round_has_clean_baseline(const struct baseline *baseline,
					    const struct round *round)
{
	return baseline_is_known(baseline) &&
	       (!baseline->usually_waits || round->waiting_ns < round_length(round) / 4 * 3 ||
		baseline->usual_ns < round_length(round) / 3);
}

/* No round of the thread is late unless it is longer than this. */
int64_t lateness_floor(const struct lateness_rule *rule, const struct baseline *baseline);
bool round_is_late(const struct lateness_rule *rule, const struct baseline *baseline,
		   const struct round *round, enum sched_class class);
