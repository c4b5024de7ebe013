#include "cli/messages.h"
#include "cli/session.h"
#include "report/event_text.h"

struct event_writer {
	struct view view;
	struct session *session;
	struct event_style style;
	const struct gap *gaps;
	size_t gap_count;
	size_t next_gap;
	ARRAY(struct gap) open_gaps; /* that have started, and are yet to be closed */
	uint64_t written;
	int64_t last_ns;
};

static bool thread_is_chosen(struct selection *selection, int32_t tid, int32_t pid, name_id comm)
{
	const struct thread *known = threads_find(model_threads(selection->model), tid);
	struct thread thread =
		known ? *known : (struct thread){ .tid = tid, .pid = pid, .founder = tid };

	thread.comm = comm ? comm : thread.comm;
	return tid != TID_NONE && selection_has_thread(selection, &thread);
}

/* An event is a thread's if the thread logged it, or is what it is about. */
static bool is_chosen(struct selection *selection, const struct event *event)
{
	const struct query *query = selection->query;
	int32_t subject = TID_NONE;

	if (!ranges_allow(&query->cpus, event->cpu) ||
	    !globs_allow(&query->events,
			 names_text(model_info(selection->model)->types, event->type)))
		return false;
	if (!query->tids.count && !query->pids.count && !query->comms.count)
		return true;
	if (event->kind == EVENT_SWITCH)
		subject = event->sched_switch.next_tid;
	else if (event->kind == EVENT_NEW_TASK)
		subject = event->new_task.tid;
	else if (event->kind >= EVENT_WAKING && event->kind <= EVENT_THREAD_INFO)
		subject = event->task.tid;
	return thread_is_chosen(selection, event->tid, event->pid, event->comm) ||
	       thread_is_chosen(selection, subject, TID_NONE, event->name);
}

/* A notice stands before each event that lies in a gap or ends one. `next` is NULL at the end. */
static void write_gaps(struct event_writer *writer, const struct event *next, int64_t time_ns)
{
	const struct selection *selection = &writer->session->selection;
	size_t kept = 0;

	for (; writer->next_gap < writer->gap_count &&
	       writer->gaps[writer->next_gap].start_ns < time_ns;
	     writer->next_gap++) {
		const struct gap *gap = &writer->gaps[writer->next_gap];

		if (gap->kind != LOSS_USER_SPACE && gap->end_ns > selection->begin_ns &&
		    ranges_allow(&selection->query->cpus, gap->cpu))
			ARRAY_PUSH(&writer->open_gaps, *gap);
	}
	for (size_t i = 0; i < writer->open_gaps.count; i++) {
		struct gap gap = writer->open_gaps.items[i];
		bool due = !next || (gap.cpu == next->cpu && gap.buffer == next->buffer);

		if (due) {
			event_text_gap(&writer->session->out->text, &writer->style, &gap);
			gap.lost_events = 0;
		}
		if (!due || gap.end_ns > time_ns)
			writer->open_gaps.items[kept++] = gap;
	}
	writer->open_gaps.count = kept;
}

static void write_event(struct view *view, const struct described_event *described)
{
	struct event_writer *writer = (struct event_writer *)view;
	struct session *session = writer->session;

	if (writer->written == session->request->limit ||
	    !is_chosen(&session->selection, described->event))
		return;
	write_gaps(writer, described->event, described->event->time_ns);
	event_text_line(&session->out->text, &writer->style, described);
	writer->last_ns = described->event->time_ns;
	writer->written++;
	output_drain(session->out);
	if (session->out->failure)
		selection_stop(&session->selection);
}

static bool run_events(struct session *session, struct error *err)
{
	struct event_writer writer = { .view = { .observe = write_event, .wants_details = true },
				       .session = session };
	const struct survey *survey = model_survey(session->model);
	bool ok;

	if (session->out->format != FORMAT_TEXT)
		return error_set(err, "events prints only ftrace text; leave out --format");
	if (!model_settle(session->model, err))
		return false;
	session_end_progress(session);
	session->query.kinds = 0;
	writer.gaps = model_gaps(session->model, &writer.gap_count);
	writer.style.in_cycles = !session_has_nanoseconds(session);
	writer.style.with_buffers = survey->buffers > 1 && writer.gap_count;
	event_text_header(&session->out->text, survey->cpus);
	ok = selection_run(session_select(session), &writer.view, err);
	if (ok && writer.written)
		write_gaps(&writer, NULL, writer.last_ns);
	else if (ok)
		message("no event matches the filters; whylate info lists the trace's events");
	else
		session->out->text.count = 0;
	free(writer.open_gaps.items);
	return ok;
}

const struct command events_command = {
	.name = "events",
	.answers = "the events themselves, as ftrace text that whylate reads back",
	.description =
		"Prints the events of any format as ftrace text with nine decimals, to read or "
		"to cut a small trace out of a large one. A thread's events are those that it "
		"logged and those that are about it.",
	.examples = { { "events --begin +1s --end +1.1s trace.dat >cut.txt",
			"a tenth of a second, to share" },
		      { "events --event 'sched_wak*' --tid 812 trace.dat", "one thread's wakes" } },
	.option_sets =
		OPTIONS_THREADS | OPTIONS_EVENTS | OPTIONS_TIME | OPTIONS_LIMIT | OPTIONS_GENERAL,
	.run = run_events,
};
