#include "report/events.h"

#include "event/catalog.h"
#include "model/tracker.h"
#include "output/event_text.h"
#include "query/gap_notices.h"

struct event_writer {
	struct analysis analysis;
	struct selection selection;
	struct event_listing *listing;
	struct output *out;
	struct event_style style;
	struct gap_notices notices;
	size_t stretch;
	int64_t begin_ns;
	int64_t last_ns;
	struct time_range main; /* of a complete cut */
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
	if (!query_names_threads(query) && !query->excluded.count)
		return true;
	if (event->kind == EVENT_SWITCH)
		subject = event->sched_switch.next_tid;
	else if (event->kind == EVENT_NEW_TASK)
		subject = event->new_task.tid;
	else if (catalog_of_kind(event->kind)->payload == PAYLOAD_TASK &&
		 event->kind != EVENT_BLOCKED_REASON)
		subject = event->task.tid;
	return thread_is_chosen(selection, event->tid, event->pid, event->comm) ||
	       (subject != TID_NONE && thread_is_chosen(selection, subject, TID_NONE, event->name));
}

/*
 * What other threads do shows who held a CPU, a lock or a disk, so only their calls and marks can
 * go. Outside the cut's time, one of the scheduler's events would start a false interval.
 */
static bool is_needed(struct event_writer *writer, const struct event *event)
{
	const char *type = names_text(model_info(writer->selection.model)->types, event->type);

	if (event->time_ns < writer->main.start_ns || event->time_ns > writer->main.end_ns)
		return !span_starts(span_of(type), "sched_") &&
		       is_chosen(&writer->selection, event);
	return event->kind == EVENT_SWITCH ||
	       !(trackers_kinds_of(event->kind) & (KINDS_OF_CALLS | KINDS_OF_MARKER_DETAILS)) ||
	       is_chosen(&writer->selection, event);
}

static void write_gap(void *owner, const struct gap *gap)
{
	struct event_writer *writer = owner;

	/* The buffers' names show where one recording ends and the next begins. */
	if (gap->end_ns > writer->begin_ns && gap->kind != LOSS_BETWEEN &&
	    (writer->listing->is_complete ||
	     ranges_allow(&writer->selection.query->cpus, gap->cpu)))
		event_text_gap(&writer->out->text, &writer->style, gap);
}

static bool is_in_stretch(struct event_writer *writer, int64_t time_ns)
{
	const struct event_listing *listing = writer->listing;

	writer->begin_ns = writer->selection.begin_ns;
	if (!listing->stretches)
		return true;
	while (writer->stretch < listing->stretch_count &&
	       listing->stretches[writer->stretch].end_ns < time_ns)
		writer->stretch++;
	if (writer->stretch == listing->stretch_count || listing->written == listing->limit) {
		selection_stop(&writer->selection);
		return false;
	}
	writer->begin_ns = listing->stretches[writer->stretch].start_ns;
	return time_ns >= writer->begin_ns;
}

/* Gives the taker what has been written, in which `time` lies. */
static void hand_over(struct event_writer *writer, int64_t time_ns, struct span time)
{
	struct span all = text_span(&writer->out->text);

	writer->listing->taker->take(writer->listing->taker, time_ns,
				     (struct span){ all.start, time.start },
				     (struct span){ time.end, all.end });
	writer->out->text.count = 0;
}

static void hand_over_untimed(struct event_writer *writer)
{
	if (writer->listing->taker)
		hand_over(writer, TIME_NONE, span_at(text_span(&writer->out->text).end, 0));
}

static void write_event(struct analysis *analysis, const struct described_event *described)
{
	struct event_writer *writer = (struct event_writer *)analysis;
	struct event_listing *listing = writer->listing;
	int64_t time_ns = described->event->time_ns;

	/* uftrace's own switches tell how long the calls at the edges slept. */
	bool is_in_time = is_in_stretch(writer, time_ns) ||
			  (listing->is_complete && described->event->kind == EVENT_THREAD_SWITCH &&
			   writer->stretch < listing->stretch_count);

	if (!is_in_time || listing->written == listing->limit ||
	    !(listing->is_complete ? is_needed(writer, described->event) :
				     is_chosen(&writer->selection, described->event)))
		return;
	gap_notices_give(&writer->notices, described->event, time_ns);
	struct span time = event_text_line(&writer->out->text, &writer->style, described);
	writer->last_ns = time_ns;
	listing->written++;
	if (listing->taker)
		hand_over(writer, time_ns, time);
	else
		output_drain(writer->out);
	if (writer->out->failure || listing->written == listing->limit)
		selection_stop(&writer->selection);
}

/* The kernel's events have only 15 bytes of each. */
static void write_process_names(struct event_writer *writer)
{
	const struct model *model = writer->selection.model;

	foreach_thread (thread, model_threads(model))
		if (thread->full_name && thread->comm == thread->full_name &&
		    selection_has_thread(&writer->selection, thread))
			event_text_process(&writer->out->text, thread->tid,
					   model_name(model, thread->comm));
}

static bool write_listing(struct event_listing *listing, const struct session *session,
			  struct time_range main, struct output *out, struct error *err)
{
	const struct survey *survey = model_survey(session->model);
	AUTO_FREE struct known_line *known = alloc_zeroed(KNOWN_LINES, sizeof(*known));
	struct event_writer writer = { .style.known = known,
				       .analysis = { .add_event = write_event,
						     .wants_details = true,
						     .wants_stacks = true },
				       .listing = listing,
				       .out = out,
				       .last_ns = survey->start_ns,
				       .main = main };

	if (listing->stretches)
		listing->query.begin = moment_at(listing->stretches->start_ns);
	gap_notices_init(&writer.notices, session->model, write_gap, &writer);
	writer.style.in_cycles = !session_has_nanoseconds(session);
	writer.style.with_buffers = survey->buffers > 1 && writer.notices.left;
	event_text_header(&out->text, survey->cpus);
	selection_init(&writer.selection, session->model, &listing->query);
	write_process_names(&writer);
	hand_over_untimed(&writer);
	bool ok = selection_run(&writer.selection, &writer.analysis, err);
	if (ok && listing->written)
		gap_notices_give(&writer.notices, NULL, writer.last_ns);
	hand_over_untimed(&writer);
	selection_clear(&writer.selection);
	gap_notices_clear(&writer.notices);
	return ok;
}

bool event_listing_write(struct event_listing *listing, const struct session *session,
			 struct output *out, struct error *err)
{
	struct query *query = &listing->query;
	struct cut cut = { 0 };

	if (!listing->is_complete)
		return write_listing(listing, session, cut.main, out, err);
	if (listing->stretches) {
		query->begin = moment_at(listing->stretches->start_ns);
		query->end = moment_at(listing->stretches->end_ns);
	}
	bool ok = cut_find(&cut, session->model, query, err);
	query->end = (struct moment){ 0 };
	listing->stretches = cut.stretches.items;
	listing->stretch_count = cut.stretches.count;
	ok = ok && write_listing(listing, session, cut.main, out, err);
	listing->stretches = NULL;
	free(cut.stretches.items);
	return ok;
}

/* The pass that learns the gaps and processes for a listing. It stops where the listing will. */
struct first_pass {
	struct analysis analysis;
	const struct session *session;
	int64_t begin_ns;
	int64_t end_ns;
	uint64_t events_before; /* at least those before --begin */
};

static bool begin_first_pass(struct analysis *analysis, int64_t start_ns, struct error *err)
{
	struct first_pass *pass = (struct first_pass *)analysis;

	return query_resolve_range(&pass->session->query, start_ns, &pass->begin_ns, &pass->end_ns,
				   err);
}

static int64_t listed_until(struct analysis *analysis)
{
	struct first_pass *pass = (struct first_pass *)analysis;
	const struct query *query = &pass->session->query;
	uint64_t events = model_survey(pass->session->model)->events;
	int64_t now_ns = model_now(pass->session->model);

	/* Under a filter, only the listing itself can tell when it has enough. */
	if (now_ns < pass->begin_ns || query_names_threads(query) || query->excluded.count ||
	    query->cpus.count || query->events.count)
		return pass->end_ns;
	pass->events_before = pass->events_before ?: events;
	if (events - pass->events_before >= pass->session->question->limit)
		pass->end_ns = MIN(pass->end_ns, now_ns);
	return pass->end_ns;
}

struct skip_to_begin {
	struct skip skip;
	const struct query *query;
};

static int64_t choose_begin(struct skip *skip, int64_t start_ns)
{
	const struct query *query = ((struct skip_to_begin *)skip)->query;
	int64_t begin_ns;

	/* The first pass reports any error. */
	query_resolve_range(query, start_ns, &begin_ns, &(int64_t){ 0 }, &(struct error){ 0 });
	return begin_ns;
}

static bool list_events(struct session *session, struct error *err)
{
	struct event_listing listing = { session->query, session->question->limit,
					 .is_complete = session->question->is_complete };
	struct first_pass first = { { .begin = begin_first_pass, .needed_until = listed_until },
				    session };

	if (session->out->format != FORMAT_TEXT)
		return error_set(err, "events prints only ftrace text; leave out --format");
	/* A thread's process may show only at the end of the trace. */
	if (session->query.pids.count || listing.is_complete)
		first.analysis.needed_until = NULL;
	if (!model_run(session->model, &first.analysis, err))
		return false;
	session->quiet = true;
	session->query.kinds = listing.query.kinds = 0;
	session_select(session);
	if (!event_listing_write(&listing, session, session->out, err)) {
		session->out->text.count = 0;
		return false;
	}
	if (!listing.written)
		notes_add(&session->notes,
			  "no event matches the filters; whylate info lists the trace's events");
	return true;
}

bool report_events(struct session *session, struct error *err)
{
	struct skip_to_begin wish = { { choose_begin }, &session->query };

	model_source(session->model)->skip =
		session->query.begin.kind && !session->question->is_complete ? &wish.skip : NULL;
	bool ok = list_events(session, err);
	model_source(session->model)->skip = NULL;
	skip_clear(&wish.skip);
	return ok;
}
