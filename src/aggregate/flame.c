/*
 * Time off the CPU goes to the stack at which the thread left it. A thread's running time is shared
 * evenly among its samples, so both add up to what the scheduler's events show.
 */
#include "aggregate/flame.h"

#include "base/sort.h"

/* So many gaps between samples tell their period. */
#define GAPS_MEASURED 1024

struct sample_count {
	stack_id stack;
	uint64_t count;
};

/* The chosen time of one thread under one name. */
struct thread_time {
	struct flame *flame;
	const struct history *history;
	uint32_t thread;
	name_id comm;
	int64_t running_ns;
	uint64_t samples;
	KEYED_ARRAY(struct sample_count) stacks;
};

static bool is_about_states(const struct flame *flame)
{
	return flame->selection->query->kinds & KINDS_OF_STATES;
}

static void add_interval(struct analysis *analysis, const struct interval *interval,
			 struct route route)
{
	struct flame *flame = (struct flame *)analysis;

	(void)route;
	if (!is_about_states(flame) && interval->thread)
		store_add(flame->chosen, 0, interval->thread,
			  &(struct segment){ interval->start_ns, interval->end_ns });
}

static void reset(struct analysis *analysis)
{
	struct flame *flame = (struct flame *)analysis;

	store_free(flame->chosen);
	flame->chosen = store_new();
}

void flame_init(struct flame *flame, struct selection *selection)
{
	*flame = (struct flame){ { .reset = reset,
				   .add = add_interval,
				   .add_open = add_interval,
				   .wants_open_states = true },
				 selection,
				 store_new() };
	selection->finds_rounds = true; /* for their history */
}

static void add_time(struct flame *flame, name_id comm, enum interval_kind kind, stack_id stack,
		     int64_t time_ns)
{
	if (!time_ns)
		return;
	struct flame_row own = { comm,
				 stacks_folded(model_info(flame->selection->model)->stacks, stack),
				 stack, kind_is_in(kind, KINDS_OF_WAITS) ? KIND_WOKEN : kind };
	uint64_t key = hash_u64((uint64_t)comm << 32 | own.folded) + own.kind;
	struct flame_row *row = KEYED_FIND(&flame->rows, key);

	if (!row)
		*(row = KEYED_ADD(&flame->rows, key)) = own;
	row->total_ns = add_saturating(row->total_ns, time_ns);
}

/* A thread that runs between the samples, in step with them, must not pass for its few sampled
 * moments. */
static void share_running_time(struct thread_time *own)
{
	wide_int sampled_ns =
		own->flame->period_ns ?
			MIN(own->running_ns, (wide_int)own->samples * own->flame->period_ns * 2) :
			own->running_ns;
	int64_t given_ns = 0;
	uint64_t samples = 0;

	foreach (each, &own->stacks) {
		samples += each->count;
		int64_t until_ns = (int64_t)(sampled_ns * samples / own->samples);
		add_time(own->flame, own->comm, KIND_RUNNING, each->stack, until_ns - given_ns);
		given_ns = until_ns;
	}
	add_time(own->flame, own->comm, KIND_RUNNING, STACK_NONE, own->running_ns - given_ns);
	KEYED_CLEAR(&own->stacks);
	own->running_ns = 0;
	own->samples = 0;
}

static void add_run(struct thread_time *own, const struct interval *run)
{
	own->running_ns += interval_length(run);
	for (struct segment sample = { .end_ns = run->start_ns }; history_within(
		     own->history, TRACK_SAMPLES, run->cpu, sample.end_ns, run->end_ns, &sample);) {
		if (sample.kind || sample.amount != own->thread)
			continue;
		struct sample_count *each = KEYED_FIND_OR_ADD(&own->stacks, sample.who);
		*each = (struct sample_count){ sample.who, each->count + 1 };
		own->samples++;
	}
}

static struct interval interval_at(const struct history *history, uint32_t thread,
				   const struct segment *state)
{
	return (struct interval){ state->start_ns,
				  state->end_ns,
				  .thread = thread,
				  .comm = history_comm(history, thread, state->start_ns),
				  .prio = history_prio(history, thread, state->start_ns),
				  .cpu = state->cpu,
				  .kind = state->kind };
}

static bool is_chosen(const struct flame *flame, const struct interval *interval)
{
	return kind_is_in(interval->kind, flame->selection->query->kinds) &&
	       selection_has_interval(flame->selection, interval, true);
}

static void add_stretch(struct thread_time *own, int64_t start_ns, int64_t end_ns)
{
	const struct history *history = own->history;
	enum interval_kind sleep_kind = KIND_SLEEPING;

	for (struct segment state;
	     start_ns < end_ns &&
	     history_within(history, TRACK_STATES, own->thread, start_ns, end_ns, &state);
	     start_ns = state.end_ns) {
		struct interval interval = interval_at(history, own->thread, &state);

		sleep_kind = segment_is_sleep(&state) ? state.kind : sleep_kind;
		interval.kind = state.kind == SEGMENT_DUE ? sleep_kind : state.kind;
		/* A sleep that began before the trace did has no CPU, and no stack. */
		if ((segment_is_sleep(&state) && state.cpu == CPU_NONE &&
		     state.start_ns == model_survey(history->model)->start_ns) ||
		    (is_about_states(own->flame) && !is_chosen(own->flame, &interval)))
			continue;
		if (interval.comm != own->comm)
			share_running_time(own);
		own->comm = interval.comm;
		interval.start_ns = MAX(state.start_ns, start_ns);
		interval.end_ns = MIN(state.end_ns, end_ns);
		if (state.kind == KIND_RUNNING)
			add_run(own, &interval);
		else
			add_time(own->flame, own->comm, interval.kind,
				 history_stack(history, own->thread, &state),
				 interval_length(&interval));
	}
}

static void add_thread(struct flame *flame, const struct history *history, uint32_t thread)
{
	struct thread_time own = { flame, history, thread };

	if (is_about_states(flame))
		add_stretch(&own, MAX(flame->selection->begin_ns, 0), flame->selection->clip_ns);
	for (struct segment chosen = { 0 };
	     store_find(flame->chosen, 0, thread, chosen.end_ns, &chosen);)
		add_stretch(&own, chosen.start_ns, chosen.end_ns);
	share_running_time(&own);
}

/* Calls `take` for the samples of every CPU, until it gives false. */
static void scan_samples(const struct history *history, void *owner,
			 bool (*take)(void *owner, const struct history *history,
				      const struct segment *sample))
{
	for (unsigned cpu = 0; cpu <= CPU_NONE; cpu++) {
		for (struct segment sample = { 0 };
		     store_find(history->store, TRACK_SAMPLES, cpu, sample.end_ns, &sample);) {
			sample.cpu = (uint16_t)cpu;
			if (!sample.kind && sample.amount && !take(owner, history, &sample))
				return;
		}
	}
}

struct sampling {
	KEYED_ARRAY(int64_t) last_ns; /* by thread */
	int64_t gaps_ns[GAPS_MEASURED];
	size_t gaps;
};

static bool measure_gap(void *owner, const struct history *history, const struct segment *sample)
{
	struct sampling *sampling = owner;

	(void)history;
	int64_t *last_ns = KEYED_FIND_OR_ADD(&sampling->last_ns, (uint64_t)sample->amount);
	if (*last_ns && *last_ns < sample->start_ns)
		sampling->gaps_ns[sampling->gaps++] = sample->start_ns - *last_ns;
	*last_ns = sample->start_ns;
	return sampling->gaps < GAPS_MEASURED;
}

/* Where no switch shows that the thread ran, a sample stands for one period. */
static bool add_lone_sample(void *owner, const struct history *history,
			    const struct segment *sample)
{
	struct flame *flame = owner;
	uint32_t thread = (uint32_t)sample->amount;
	struct interval run = interval_at(history, thread, sample);
	struct segment state;

	run.kind = KIND_RUNNING;
	if (!history_at(history, TRACK_STATES, thread, sample->start_ns, &state) &&
	    is_chosen(flame, &run))
		add_time(flame, run.comm, KIND_RUNNING, sample->who, flame->period_ns);
	return true;
}

int64_t flame_period_of_samples(const struct history *history)
{
	struct sampling sampling = { 0 };

	scan_samples(history, &sampling, measure_gap);
	sort_times(sampling.gaps_ns, sampling.gaps);
	KEYED_CLEAR(&sampling.last_ns);
	return sampling.gaps_ns[sampling.gaps / 2];
}

static int compare_rows(const void *a, const void *b, void *names)
{
	const struct flame_row *left = a;
	const struct flame_row *right = b;

	return COMPARE(right->total_ns, left->total_ns)			 ?:
		       names_compare(names, left->comm, right->comm)	 ?:
		       names_compare(names, left->folded, right->folded) ?:
		       COMPARE(left->kind, right->kind);
}

bool flame_finish(struct flame *flame, struct error *err)
{
	const struct model *model = flame->selection->model;
	const struct rounds *rounds = flame->selection->rounds;

	flame->period_ns = flame_period_of_samples(&rounds->history);
	foreach_thread (thread, model_threads(model))
		add_thread(flame, &rounds->history, thread->id);
	if (kind_is_in(KIND_RUNNING, flame->selection->query->kinds))
		scan_samples(&rounds->history, flame, add_lone_sample);
	if (flame->rows.count)
		qsort_r(flame->rows.items, flame->rows.count, sizeof(*flame->rows.items),
			compare_rows, model_info(model)->names);
	flame->selection->matched += flame->rows.count;
	return rounds_check(rounds, err) && store_check(flame->chosen, err);
}

void flame_clear(struct flame *flame)
{
	store_free(flame->chosen);
	KEYED_CLEAR(&flame->rows);
}
