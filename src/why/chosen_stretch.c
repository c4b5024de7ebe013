#include "why/why.h"

#include "output/actor_text.h"
#include "why/path.h"

#define THREADS_NAMED 4

/* Of the threads that the filters choose, the one that the trace shows within the stretch. */
static bool find_thread(struct session *session, const struct history *history,
			struct delay *stretch, struct error *err)
{
	SCOPED(text) names = { 0 };
	size_t chosen = 0;
	size_t found = 0;

	foreach_thread (thread, model_threads(session->model)) {
		struct segment segment;

		if (!selection_has_thread(&session->selection, thread))
			continue;
		chosen++;
		if (!history_within(history, TRACK_STATES, thread->id, stretch->start_ns,
				    stretch->end_ns, &segment))
			continue;
		stretch->thread = thread->id;
		if (found++ < THREADS_NAMED)
			text_printf(&names, "%s%s", names.count ? ", " : "",
				    thread_label(session->model, thread->id));
	}
	if (found > 1)
		return error_set(err,
				 "has %zu such threads, among them %.200s; choose one with --tid, "
				 "or narrow the time",
				 found, text_string(&names));
	if (!chosen)
		return error_set(err, "has no such thread; whylate stats --all lists them");
	return found || error_set(err, "does not show what that thread did then: it was not yet "
				       "seen, had ended, or events were lost");
}

/* Without --begin or --end, the stretch reaches as far as the trace shows the thread. */
static void trim_to_life(const struct query *query, const struct history *history,
			 struct delay *stretch)
{
	int64_t end_ns = stretch->start_ns;
	struct segment segment;

	history_within(history, TRACK_STATES, stretch->thread, stretch->start_ns, stretch->end_ns,
		       &segment);
	if (!query->begin.kind)
		stretch->start_ns = segment.start_ns;
	while (history_within(history, TRACK_STATES, stretch->thread, end_ns, stretch->end_ns,
			      &segment))
		end_ns = segment.end_ns;
	if (!query->end.kind)
		stretch->end_ns = end_ns;
}

bool stretch_find(struct session *session, const struct delays *delays, struct delay *stretch,
		  struct error *err)
{
	const struct survey *survey = model_survey(session->model);
	const struct question *question = session->question;
	const int64_t *window_ns = delays->wakeup_chain.window_ns;
	int64_t at_ns = 0;

	if (!moment_resolve(&question->at, survey->start_ns, question->query.gmt, &at_ns, err))
		return false;
	*stretch = question->at.kind ? (struct delay){ at_ns, at_ns + 1 } :
				       (struct delay){ window_ns[0], window_ns[1] };
	stretch->start_ns = MAX(stretch->start_ns, survey->start_ns);
	stretch->end_ns = MIN(stretch->end_ns, survey->end_ns);
	if (stretch->start_ns >= stretch->end_ns)
		return error_set(err,
				 "does not cover that time; whylate info gives its start and end");
	if (!find_thread(session, delays->history, stretch, err))
		return false;
	if (!question->at.kind) {
		trim_to_life(&question->query, delays->history, stretch);
		return true;
	}
	return path_off_cpu_around(delays->history, stretch->thread, at_ns, stretch) ||
	       error_set(err,
			 "shows that the thread was running then; to include running time, use "
			 "--begin, --end and --path");
}
