#include "rounds/lateness.h"

/* A round is far longer than usual from this many times the upper quartile. */
#define FAR_RATIO 4
/* A real-time thread is late well within its period, from this many times its usual round. */
#define REAL_TIME_RATIO 10
/* With no baseline to go by, the least waiting that is worth a word. */
#define NOTABLE_WAIT_NS NS_PER_MS
#define NOTABLE_REAL_TIME_WAIT_NS (100 * NS_PER_US)

/* A long burst is even too, so a beat must be a timer's, or last for much of the trace. */
static bool is_regular(const struct rhythm *rhythm, uint64_t rounds)
{
	const struct survey *survey = model_survey(rhythm->history->model);
	const struct wake_source *beat = rhythm->beat;

	return beat->beats + 2 >= rounds / 5 * 4 &&
	       (beat->timed > beat->sleeps / 2 ||
		beat->beats_ns >= (survey->end_ns - survey->start_ns) / 4);
}

void baseline_find(struct baseline *baseline, const struct sample *sample,
		   const struct rhythm *rhythm)
{
	int64_t first_ns = INT64_MAX;
	int64_t last_ns = 0;

	if (!sample->count)
		return;
	struct sampled median = sample->items[sample_quartile(sample, 2)];
	foreach (round, sample) {
		first_ns = MIN(first_ns, round->end_ns);
		last_ns = MAX(last_ns, round->end_ns);
	}
	baseline->rounds = sample->seen;
	baseline->usual_ns = median.length_ns;
	baseline->usually_waits = median.waiting_ns >= median.length_ns / 4 * 3;
	baseline->usual_end_ns = median.end_ns;
	baseline->upper_ns = sample->items[sample_quartile(sample, 3)].length_ns;
	baseline->is_steady = rhythm->beat;
	baseline->is_regular = rhythm->beat && is_regular(rhythm, sample->seen);
	baseline->period_ns = rhythm->beat ?
				      rhythm->period_ns :
				      (last_ns - first_ns) / (int64_t)MAX(sample->seen - 1, 1);
}

/* An excerpt was cut out because it shows something, so less is asked of it. */
static bool is_starved(const struct lateness_rule *rule, const struct round *round,
		       enum sched_class class)
{
	int64_t length_ns = round_length(round);
	bool is_normal = class == CLASS_NORMAL;

	if (rule->is_excerpt)
		return round->waiting_ns >=
		       MAX(length_ns / 3, is_normal ? NOTABLE_WAIT_NS : NOTABLE_REAL_TIME_WAIT_NS);
	return round->waiting_ns >= MAX(length_ns / 2, is_normal ? NOTICEABLE_NS : NOTABLE_WAIT_NS);
}

static bool is_far_longer(const struct baseline *baseline, const struct round *round,
			  enum sched_class class)
{
	int64_t length_ns = round_length(round);
	int64_t excess_ns = length_ns - baseline->usual_ns;
	int64_t beat_ns = baseline_beat(baseline);

	if ((round->flags & ROUND_ONE_OFF) && round->waiting_ns < excess_ns / 4 * 3)
		return false;
	if (baseline->is_steady && excess_ns >= baseline->period_ns &&
	    length_ns / 2 >= baseline->upper_ns)
		return true;
	return length_ns / FAR_RATIO >= baseline->upper_ns &&
	       (excess_ns >= beat_ns / 2 ||
		(class != CLASS_NORMAL && excess_ns / REAL_TIME_RATIO >= baseline->usual_ns));
}

/* A thread that is late in most rounds has no clean baseline, but its waiting still shows. */
static bool is_mostly_waiting(const struct baseline *baseline, const struct round *round)
{
	return round->waiting_ns >= MAX(round_length(round) / 4 * 3, baseline_beat(baseline) / 2) &&
	       (round->is_periodic || round->waiting_ns >= NOTABLE_WAIT_NS);
}

int64_t lateness_floor(const struct lateness_rule *rule, const struct baseline *baseline)
{
	if (rule->deadline_ns)
		return rule->deadline_ns;
	if (sample_is_noise(baseline->sample))
		return 0;
	if (!baseline_is_known(baseline))
		return NOTABLE_REAL_TIME_WAIT_NS - 1;
	return MIN(baseline->upper_ns, baseline_beat(baseline) / 2 - 1);
}

bool round_is_late(const struct lateness_rule *rule, const struct baseline *baseline,
		   const struct round *round, enum sched_class class)
{
	if (rule->deadline_ns)
		return round_length(round) > rule->deadline_ns;
	if (sample_is_noise(round->sample))
		return true;
	/* timerlat's thread is a real-time one, and all of its round is latency. */
	if (round->sample && baseline_is_known(baseline))
		return is_far_longer(baseline, round, CLASS_REAL_TIME);
	if (!baseline_is_known(baseline))
		return is_starved(rule, round, round->sample ? CLASS_REAL_TIME : class);
	return is_far_longer(baseline, round, class) || is_mostly_waiting(baseline, round);
}
