/*
 * system_server marks a launch with the async slice "launching: PACKAGE". From Android 10 on, the
 * launch starts with its intent, and from 12 on "launchingActivity#ID" spans all of it.
 */
#include "model/tracker.h"
#include "rounds/apps.h"

#define INTENT_SLICE "MetricsLogger:launchObserverNotifyIntentStarted"
/* An intent that starts no activity must not lend its time to a later launch. */
#define INTENT_LIMIT_NS NS_PER_S
/* Of the latest launches, so many may be open at once. */
#define OPEN_LIMIT 16

/* The latest with this id or, without one, with this package. */
static struct launch *find_launch(struct apps *apps, int64_t id, name_id package)
{
	for (size_t back = 1; back <= MIN(apps->launches.count, OPEN_LIMIT); back++) {
		struct launch *launch = &apps->launches.items[apps->launches.count - back];

		if (id ? launch->id == id : !launch->end_ns && launch->package == package)
			return launch;
	}
	return NULL;
}

static void end_launch(struct apps *apps, struct launch *launch, int64_t time_ns)
{
	launch->end_ns = time_ns;
	launch->is_cut = tracker_has_gap_since(apps->history->model, launch->start_ns);
}

/* "28", or in an instant "28:completed-cold:PACKAGE". */
static void take_numbered(struct apps *apps, const struct clue *clue, struct span name)
{
	struct names *names = model_info(apps->history->model)->names;
	int64_t id;

	if (!span_take_int(&name, &id) || id < 0 || id == INT64_MAX)
		return;
	struct launch *launch = find_launch(apps, ++id, NAME_NONE);
	if (span_is_empty(name) && clue->event->kind == EVENT_ASYNC_BEGIN) {
		ARRAY_PUSH(&apps->launches,
			   (struct launch){ clue->time_ns, .id = id, .launcher = clue->subject });
	} else if (launch && span_is_empty(name) && clue->event->kind == EVENT_ASYNC_END) {
		end_launch(apps, launch, clue->time_ns);
	} else if (launch && (span_starts(name, ":canceled") ||
			      span_starts(name, ":completed-same-process"))) {
		launch->is_void = true;
	} else if (launch && span_take(&name, ":completed")) {
		struct span type = span_split(&name, ':');

		launch->type = span_take(&type, "-") ? names_intern(names, type) : NAME_NONE;
		launch->package = names_intern(names, name);
	}
}

static void take_named(struct apps *apps, const struct clue *clue, name_id package)
{
	struct launch *unnamed = find_launch(apps, 0, NAME_NONE);
	struct launch *launch = find_launch(apps, 0, package);
	bool has_intent = apps->intent_ns && clue->time_ns - apps->intent_ns < INTENT_LIMIT_NS;

	if (clue->event->kind == EVENT_ASYNC_END && launch && !launch->id)
		end_launch(apps, launch, clue->time_ns);
	if (clue->event->kind != EVENT_ASYNC_BEGIN)
		return;
	/* A trampoline activity hands its launch on to another package. */
	struct launch *latest =
		apps->launches.count ? &apps->launches.items[apps->launches.count - 1] : NULL;
	if (!unnamed && !launch && latest && latest->id && !latest->end_ns)
		unnamed = latest;
	if (unnamed)
		unnamed->package = package;
	else if (!launch || !launch->id)
		ARRAY_PUSH(&apps->launches,
			   (struct launch){ has_intent ? apps->intent_ns : clue->time_ns,
					    .package = package, .launcher = clue->subject });
	apps->intent_ns = 0;
}

void launches_on_clue(struct apps *apps, const struct clue *clue)
{
	struct names *names = model_info(apps->history->model)->names;
	const char *text = names_text(names, clue->event->name);

	if (!text || (*text != 'l' && *text != *INTENT_SLICE))
		return;
	struct span name = span_of(text);
	if (span_equals(name, INTENT_SLICE))
		apps->intent_ns = clue->time_ns;
	else if (span_take(&name, "launchingActivity#"))
		take_numbered(apps, clue, name);
	else if (span_take(&name, "launching: "))
		take_named(apps, clue, names_intern(names, name));
}

static bool starts_activity(const struct history *history, uint32_t thread,
			    const struct launch *launch)
{
	static const char *const phases[] = { "bindApplication", "activityStart", "activityRestart",
					      "activityResume", NULL };

	for (struct segment slice = { .end_ns = launch->start_ns };
	     slice.end_ns < launch->end_ns;) {
		slice = history_slice(history, thread, slice.end_ns);
		if (slice.who &&
		    span_starts_any(
			    span_of(model_name(history->model,
					       slice_node(&history->slices, slice.who)->name)),
			    phases))
			return true;
	}
	return false;
}

/* A main thread has its package's name. An activity may run in a process of another name. */
static uint32_t main_thread_of(const struct history *history, const struct launch *launch)
{
	struct span package = span_of(model_name(history->model, launch->package));
	uint32_t found = launch->launcher;
	unsigned best = 0;

	foreach_thread (thread, model_threads(history->model)) {
		struct span name = span_of(model_name(history->model, thread->comm) ?: "");
		bool is_named = span_same(name, package) || name_is_cut_from(name, package);
		struct segment state;

		if ((thread->pid != TID_NONE && thread->pid != thread->tid) ||
		    (!is_named && thread->id >= history->slices.threads.count))
			continue;
		bool is_named_and_active =
			is_named && history_within(history, TRACK_STATES, thread->id,
						   launch->start_ns, launch->end_ns, &state);
		unsigned rank =
			starts_activity(history, thread->id, launch) + 2U * is_named_and_active;
		found = rank > best ? thread->id : found;
		best = MAX(best, rank);
	}
	return found;
}

/* A launch has no deadline. One that anybody would notice is worth telling. */
void launches_finish(struct apps *apps)
{
	int64_t end_ns = model_survey(apps->history->model)->end_ns;

	foreach (launch, &apps->launches) {
		uint8_t flags = launch->is_cut ? ROUND_CUT : launch->end_ns ? 0 : ROUND_OPEN;

		launch->end_ns = launch->end_ns ?: end_ns;
		uint32_t thread = launch->package && !launch->is_void ?
					  main_thread_of(apps->history, launch) :
					  0;
		if (thread && launch->end_ns > launch->start_ns)
			ARRAY_PUSH(&apps->rounds,
				   (struct app_round){
					   { launch->start_ns, launch->end_ns, .thread = thread,
					     .name = launch->package, .flags = flags },
					   KIND_STARTUP,
					   .is_late = launch->end_ns - launch->start_ns >=
						      NOTICEABLE_NS,
					   .launch_type = launch->type });
	}
}
