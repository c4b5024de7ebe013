/* The work ran on a small core, or at a low frequency, and so took longer than it had to. */
#include "why/details/detail.h"

/* Less than one part in so many of the excess is not mentioned. */
#define NOTABLE_SHARE 5

/* How fast a thread ran. Speed is in kHz of the strongest core. */
struct pace {
	double running_ns;
	double cycles;
	double work;
	double on_small_cores_ns;
};

struct cores {
	const struct history *history;
	double top_capacity; /* 0 if the trace does not state capacities */
	double top_khz;
};

static double capacity_of(const struct model *model, size_t cpu)
{
	const char *text = machine_fact(model_info(model)->machine, "cpu %zu capacity", cpu);

	return text ? strtod(text, NULL) : 0;
}

static struct cores cores_of(const struct history *history)
{
	struct cores cores = { history };

	for (size_t cpu = 0; cpu < model_survey(history->model)->cpus; cpu++) {
		cores.top_capacity = MAX(cores.top_capacity, capacity_of(history->model, cpu));
		if (cpu < history->top_khz.count)
			cores.top_khz = MAX(cores.top_khz, history->top_khz.items[cpu]);
	}
	return cores;
}

/* Without capacities, a cycle is taken to do the same work on any core, which understates the gap.
 */
static void add_run(struct pace *pace, const struct cores *cores, const struct segment *run)
{
	const struct history *history = cores->history;
	double own_khz = run->cpu < history->top_khz.count ? history->top_khz.items[run->cpu] : 0;
	double share = cores->top_capacity ?
			       capacity_of(history->model, run->cpu) / cores->top_capacity :
			       0;

	for (int64_t time_ns = run->start_ns; time_ns < run->end_ns;) {
		struct segment frequency = history_frequency(history, run->cpu, time_ns);
		double length_ns = (double)(MIN(frequency.end_ns, run->end_ns) - time_ns);
		double speed = !share ? (cores->top_khz ? frequency.who / cores->top_khz : 0) :
			       frequency.who ? share * frequency.who / own_khz :
			       own_khz	     ? 0 :
					       share;

		if (speed > 0) {
			pace->running_ns += length_ns;
			pace->cycles += length_ns * frequency.who;
			pace->work += length_ns * speed;
			pace->on_small_cores_ns += share && share < 0.75 ? length_ns : 0;
		}
		time_ns = frequency.end_ns;
	}
}

static struct pace pace_of(const struct cores *cores, uint32_t thread, int64_t start_ns,
			   int64_t end_ns)
{
	struct pace pace = { 0 };

	for (struct segment state;
	     start_ns < end_ns &&
	     history_within(cores->history, TRACK_STATES, thread, start_ns, end_ns, &state);
	     start_ns = state.end_ns)
		if (state.kind == KIND_RUNNING)
			add_run(&pace, cores,
				&(struct segment){ MAX(state.start_ns, start_ns),
						   MIN(state.end_ns, end_ns), .cpu = state.cpu });
	return pace;
}

static const char *pace_words(const struct model *model, const struct pace *pace)
{
	double khz = pace->cycles / pace->running_ns;
	const char *where = pace->on_small_cores_ns > pace->running_ns / 2 ? "on a small core" : "";

	if (khz < 1)
		return *where ? where : "on a large core";
	return label_printf(model, "%s%sat %.0f MHz", where, *where ? " " : "", khz / 1000);
}

/* The same work is compared with a usual round's pace or, without one, with the fastest core's. */
static bool examine(const struct inquiry *inquiry, struct insight *insight)
{
	const struct diagnosis *diagnosis = inquiry->diagnosis;
	const struct part_total *main = diagnosis->main;
	const struct cores cores = cores_of(inquiry->history);

	if (!cores.top_khz && !cores.top_capacity)
		return false;
	struct pace pace = pace_of(&cores, inquiry->part->thread, main->first_ns, main->last_ns);
	struct pace usual = pace_of(&cores, inquiry->part->thread, diagnosis->usual.start_ns,
				    diagnosis->usual.end_ns);
	if (pace.running_ns < (double)main->total_ns / 2)
		return false;
	double usual_speed = usual.running_ns ? usual.work / usual.running_ns : 1;
	int64_t excess_ns = part_total_excess(main);
	int64_t lost_ns = (int64_t)((double)main->total_ns *
				    (1 - MIN(pace.work / pace.running_ns / usual_speed, 1)));
	lost_ns = MIN(lost_ns, excess_ns);
	int64_t whole_ns =
		diagnosis->delay.end_ns - diagnosis->delay.start_ns - diagnosis->usual_ns;
	if (lost_ns <= 0 || lost_ns < MAX(excess_ns, whole_ns / 2) / NOTABLE_SHARE)
		return false;
	insight->sentence = label_printf(
		inquiry->model,
		"That was %s on average; %s%s it would have taken about %s less, of %s%s.",
		pace_words(inquiry->model, &pace),
		usual.running_ns ? pace_words(inquiry->model, &usual) :
				   "at the top speed in the trace",
		usual.running_ns ? ", as in a usual round," : "", DURATION_TEXT(lost_ns),
		main->usual_ns ? "an excess of " : "", DURATION_TEXT(excess_ns));
	if (lost_ns <= excess_ns / 2)
		insight->detail = NULL;
	else
		insight->remedy =
			"Raise the thread's uclamp.min or the governor's minimum frequency, or "
			"let it run on a larger core.";
	return true;
}

const struct cause_detail slow_core_detail = { "slow-core", &running_cause, examine };
