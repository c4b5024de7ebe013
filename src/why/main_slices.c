#include "why/main_slices.h"

#include "output/actor_text.h"

struct slice_times {
	KEYED_ARRAY(struct slice_time {
		uint32_t node;
		int64_t total_ns; /* with the slices within it */
	});
};

struct slice_finder {
	struct part_taker taker;
	const struct history *history;
	const struct diagnosis *diagnosis;
	struct slice_times own;
	struct slice_times victim;
	int64_t total_ns;
};

static bool has_slices(const struct history *history, uint32_t thread)
{
	return thread < history->slices.threads.count &&
	       history->slices.threads.items[thread].start_ns;
}

static void add_times(struct slice_times *times, const struct history *history, uint32_t thread,
		      const struct part *part)
{
	for (int64_t time_ns = part->start_ns; time_ns < part->end_ns;) {
		struct segment slice = history_slice(history, thread, time_ns);
		int64_t length_ns = MIN(slice.end_ns, part->end_ns) - time_ns;

		for (uint32_t node = slice.who; node;
		     node = slice_node(&history->slices, node)->parent) {
			struct slice_time *time = KEYED_FIND_OR_ADD(times, node);

			*time = (struct slice_time){ node, time->total_ns + length_ns };
		}
		time_ns += length_ns;
	}
}

static void take_part(struct part_taker *taker, const struct part *part)
{
	struct slice_finder *finder = (struct slice_finder *)taker;
	const struct part *main = &finder->diagnosis->main->longest;

	if (part->thread != main->thread || part->cause != main->cause)
		return;
	finder->total_ns += part->end_ns - part->start_ns;
	add_times(&finder->own, finder->history, part->thread, part);
	if (main->depth)
		add_times(&finder->victim, finder->history, finder->diagnosis->delay.thread, part);
}

/* The innermost that has more than half of the time. */
static uint32_t choose(const struct history *history, const struct slice_times *times,
		       int64_t total_ns)
{
	uint32_t chosen = 0;

	foreach (time, times)
		if (time->total_ns > total_ns / 2 &&
		    (!chosen || slice_node(&history->slices, time->node)->depth >
					slice_node(&history->slices, chosen)->depth))
			chosen = time->node;
	return chosen;
}

static const char *name_of(const struct history *history, uint32_t node)
{
	return model_name(history->model, slice_node(&history->slices, node)->name);
}

/* The steps of a launch, which newer versions of Android put within slices of their own. */
static bool is_phase(const char *name)
{
	static const char *const phases[] = {
		"PostFork",	   "ZygoteInit",    "ActivityThreadMain",
		"bindApplication", "activityStart", "activityRestart",
		"activityResume",  FRAME_SLICE,	    NULL
	};

	return span_starts_any(span_of(name), phases);
}

/* The outermost slice around it that is a step of a launch or, failing that, of any name. */
static uint32_t phase_of(const struct history *history, uint32_t node)
{
	uint32_t outermost = 0;
	uint32_t phase = 0;

	for (; node; node = slice_node(&history->slices, node)->parent) {
		phase = is_phase(name_of(history, node)) ? node : phase;
		outermost = node;
	}
	return phase ?: outermost;
}

/* The verdict names the lock anyway, so its contention slices are passed over. */
static uint32_t outside_contention(const struct history *history, uint32_t node)
{
	static const char *const starts[] = { MONITOR_SLICE_START, "Lock contention on a monitor",
					      NULL };

	while (node && span_starts_any(span_of(name_of(history, node)), starts))
		node = slice_node(&history->slices, node)->parent;
	return node;
}

/* Within a frame, the outer slice that is named is its step, such as input or traversal. */
static const char *words_of(const struct history *history, uint32_t node)
{
	uint32_t phase = phase_of(history, node);
	uint32_t outer = phase;

	if (!node)
		return NULL;
	if (strcmp(name_of(history, phase), FRAME_SLICE) == 0)
		for (uint32_t at = node; at != phase; at = slice_node(&history->slices, at)->parent)
			outer = span_starts(span_of(name_of(history, at)), FRAME_SLICE) ? outer :
											  at;
	if (outer == node)
		return name_of(history, node);
	return label_printf(history->model, "%s, within %s", name_of(history, node),
			    name_of(history, outer));
}

static const char *path_of(const struct history *history, uint32_t node)
{
	const char *path = node ? name_of(history, node) : NULL;

	while (node && (node = slice_node(&history->slices, node)->parent))
		path = label_printf(history->model, "%s;%s", name_of(history, node), path);
	return path;
}

static bool awaits_collection(const struct history *history, uint32_t node)
{
	static const char *const waits[] = { "GC: Wait For",
					     "WaitForGcToComplete",
					     "Lock contention on GC barrier",
					     "Waiting for a blocking GC",
					     "DVM Suspend",
					     NULL };

	for (; node; node = slice_node(&history->slices, node)->parent) {
		struct span name = span_of(name_of(history, node));

		/* A thread that finds the heap full collects it itself. */
		if (span_starts_any(name, waits) ||
		    (span_starts(name, "Alloc ") && span_ends(name, " GC")))
			return true;
	}
	return false;
}

void slices_find(struct diagnosis *diagnosis, const struct history *history)
{
	struct slice_finder finder = { { take_part }, history, diagnosis };

	if (!diagnosis->main || diagnosis->routine ||
	    !(has_slices(history, diagnosis->main->longest.thread) ||
	      has_slices(history, diagnosis->delay.thread)))
		return;
	path_walk(history, &diagnosis->delay, diagnosis->detail, &finder.taker);
	uint32_t own = outside_contention(history, choose(history, &finder.own, finder.total_ns));
	uint32_t victim =
		outside_contention(history, choose(history, &finder.victim, finder.total_ns));
	diagnosis->slices = (struct main_slices){
		own || victim ? slice_node(&history->slices, own ?: victim)->name : NAME_NONE,
		path_of(history, own ?: victim),
		words_of(history, own),
		words_of(history, victim),
		own ? KEYED_FIND(&finder.own, own)->total_ns : 0,
		awaits_collection(history, own) || awaits_collection(history, victim)
	};
	KEYED_CLEAR(&finder.own);
	KEYED_CLEAR(&finder.victim);
}

struct phase_finder {
	struct part_taker taker;
	const struct history *history;
	struct phases *phases;
	uint32_t thread;
};

static void add_to_phases(struct part_taker *taker, const struct part *part)
{
	struct phase_finder *finder = (struct phase_finder *)taker;
	const struct history *history = finder->history;

	for (int64_t time_ns = part->start_ns; time_ns < part->end_ns;) {
		struct segment slice = history_slice(history, finder->thread, time_ns);
		int64_t length_ns = MIN(slice.end_ns, part->end_ns) - time_ns;
		name_id name =
			slice.who ?
				slice_node(&history->slices, phase_of(history, slice.who))->name :
				NAME_NONE;
		struct launch_phase *phase = KEYED_FIND_OR_ADD(finder->phases, name);

		phase->name = name;
		phase->total_ns += length_ns;
		phase->by_cause_ns[cause_index(part->cause)] += length_ns;
		time_ns += length_ns;
	}
}

static int compare_phases(const void *a, const void *b, void *names)
{
	const struct launch_phase *left = a;
	const struct launch_phase *right = b;

	return COMPARE(right->total_ns, left->total_ns) ?:
		       names_compare(names, left->name, right->name);
}

void phases_find(struct phases *phases, const struct history *history, const struct delay *launch)
{
	struct phase_finder finder = { { add_to_phases }, history, phases, launch->thread };

	path_walk(history, launch, PATH_OF_ROUND, &finder.taker);
	foreach (phase, phases) {
		phase->cause = causes[cause_largest(phase->by_cause_ns)];
		phase->cause_ns = phase->by_cause_ns[cause_index(phase->cause)];
	}
	if (phases->count)
		qsort_r(phases->items, phases->count, sizeof(*phases->items), compare_phases,
			model_info(history->model)->names);
	for (struct segment call = { .end_ns = launch->start_ns }; history_within(
		     history, TRACK_BINDER, launch->thread, call.end_ns, launch->end_ns, &call);)
		phases->binder_ns +=
			MIN(call.end_ns, launch->end_ns) - MAX(call.start_ns, launch->start_ns);
}

void phases_clear(struct phases *phases)
{
	KEYED_CLEAR(phases);
}
