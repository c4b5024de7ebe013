#include "report/reports.h"

#include "base/write_behind.h"
#include "event/task_state.h"
#include "formats/perfetto/writer.h"
#include "output/actor_text.h"
#include "query/gap_notices.h"
#include "timeline/call_order.h"

/* Above the numbers of devices' interrupts. */
#define FIRST_VECTOR_NUMBER 0x10000

/* How the UI would take an event about a tid that several threads have in turn. */
enum tid_use { TID_UNIQUE = 1, TID_FIRST_AHEAD, TID_TAKEN, TID_FREED };

struct exporter {
	struct analysis analysis;
	struct session *session;
	struct replacement *file;
	struct text bytes;
	struct write_behind *behind;
	struct perfetto_writer *writer;
	struct gap_notices notices;
	struct call_order calls;
	struct map vector_numbers; /* by name; UINT32_MAX for one whose exits were not recorded */
	struct map known_names;	   /* by tid: what the file has last called it */
	struct map tid_uses;	   /* enum tid_use, by tid */
	uint32_t threads_seen;	   /* the ids below this */
	int32_t announced_tid;	   /* by the latest event, if that was task_newtask */
	bool has_wakings;
	uint64_t written;
	int64_t last_ns;
};

static void drain(struct exporter *exporter, size_t least)
{
	struct replacement *file = exporter->file;

	if (exporter->bytes.count < least)
		return;
	file->failure = file->failure ?:
				write_behind_give(&exporter->behind, file->fd, &exporter->bytes,
						  file->path);
	exporter->bytes.count = 0;
}

static void write_gap(void *owner, const struct gap *gap)
{
	struct exporter *exporter = owner;

	if (gap->end_ns > exporter->session->selection.begin_ns)
		perfetto_write_loss(exporter->writer, gap->cpu, gap->end_ns);
}

/* The UI draws only a device's handler, so a vector becomes one. False if it cannot. */
static bool write_vector(struct exporter *exporter, const struct described_event *described)
{
	struct event event = *described->event;
	bool enters = event.kind == EVENT_VECTOR_ENTRY;
	uint32_t number = map_get(&exporter->vector_numbers, event.name);

	if (!number) {
		number = enters && !model_pairs_entries(exporter->session->model, event.type) ?
				 UINT32_MAX :
				 FIRST_VECTOR_NUMBER + (uint32_t)exporter->vector_numbers.count;
		map_put(&exporter->vector_numbers, event.name, number);
	}
	if (number == UINT32_MAX)
		return false;
	event.kind = enters ? EVENT_IRQ_ENTRY : EVENT_IRQ_EXIT;
	event.handler.number = (int32_t)number;
	perfetto_write_event(exporter->writer, &event, described->detail,
			     enters ? "irq_handler_entry" : "irq_handler_exit");
	return true;
}

/* Perf tells of a new name in a record that is no event. */
static void write_new_name(struct exporter *exporter, const struct described_event *described)
{
	const struct event *event = described->event;
	name_id known = map_get(&exporter->known_names, (uint32_t)event->tid);
	struct event rename = { event->time_ns,
				event->tid,
				event->pid,
				.name = event->comm,
				.cpu = event->cpu,
				.kind = EVENT_RENAME,
				.task = { event->tid, TID_NONE, TID_NONE } };

	if (event->kind != EVENT_SWITCH && event->tid > 0 && known && event->comm &&
	    event->comm != known) {
		perfetto_write_event(exporter->writer, &rename, described->detail, "task_rename");
		map_put(&exporter->known_names, (uint32_t)event->tid, event->comm);
	}
	if (event->kind == EVENT_SWITCH && event->name)
		map_put(&exporter->known_names, (uint32_t)event->sched_switch.next_tid,
			event->name);
	else if (event->kind == EVENT_RENAME && event->name)
		map_put(&exporter->known_names, (uint32_t)event->task.tid, event->name);
}

static void end_thread(struct exporter *exporter, const struct event *where, int32_t tid)
{
	perfetto_write_thread_end(exporter->writer, where, tid);
	map_put(&exporter->tid_uses, (uint32_t)tid, TID_FREED);
}

/*
 * The UI starts a new thread for a reused tid only at task_newtask, or once the old one is freed.
 * This frees those whose last switch the trace lacks, now that the model has found their heirs.
 */
static void end_replaced_threads(struct exporter *exporter, const struct event *event)
{
	const struct threads *threads = model_threads(exporter->session->model);

	for (; exporter->threads_seen < threads->limit; exporter->threads_seen++) {
		int32_t tid = threads_at(threads, exporter->threads_seen)->tid;
		enum tid_use use = map_get(&exporter->tid_uses, (uint32_t)tid);

		if (use == TID_TAKEN && tid != exporter->announced_tid)
			end_thread(exporter, event, tid);
		if (use && use != TID_UNIQUE)
			map_put(&exporter->tid_uses, (uint32_t)tid, TID_TAKEN);
	}
	exporter->announced_tid = event->kind == EVENT_NEW_TASK ? event->new_task.tid : TID_NONE;
}

static void end_dead_thread(struct exporter *exporter, const struct event *event)
{
	if (event->kind != EVENT_SWITCH ||
	    !(event->sched_switch.prev_state & (STATE_DEAD | STATE_ZOMBIE)))
		return;
	enum tid_use use = map_get(&exporter->tid_uses, (uint32_t)event->tid);
	if (use && use != TID_UNIQUE)
		end_thread(exporter, event, event->tid);
}

static void write_event(struct analysis *analysis, const struct described_event *described)
{
	struct exporter *exporter = (struct exporter *)analysis;
	const struct event *event = described->event;
	enum event_kind kind = event->kind;

	if (event->time_ns > exporter->session->selection.clip_ns)
		return;
	exporter->written++;
	if (event_kind_is_call(kind))
		return;
	gap_notices_give(&exporter->notices, event, event->time_ns);
	exporter->last_ns = event->time_ns;
	end_replaced_threads(exporter, event);
	write_new_name(exporter, described);
	/* The UI needs sched_waking. The thread that logs sched_wakeup may not be the waker. */
	if (kind == EVENT_WAKEUP && !exporter->has_wakings) {
		struct event waking = *event;

		waking.kind = EVENT_WAKING;
		waking.context = event->context == CONTEXT_TASK ? CONTEXT_UNKNOWN : event->context;
		perfetto_write_event(exporter->writer, &waking, described->detail, "sched_waking");
	}
	if ((kind != EVENT_VECTOR_ENTRY && kind != EVENT_VECTOR_EXIT) ||
	    !write_vector(exporter, described))
		perfetto_write_event(exporter->writer, event, described->detail, NULL);
	end_dead_thread(exporter, event);
	drain(exporter, WRITE_BEHIND_SIZE);
	if (exporter->file->failure)
		selection_stop(&exporter->session->selection);
}

static void keep_call(struct analysis *analysis, const struct interval *interval,
		      struct route route)
{
	struct exporter *exporter = (struct exporter *)analysis;
	const struct selection *selection = &exporter->session->selection;
	struct interval call = *interval;

	(void)route;
	call.start_ns = MAX(call.start_ns, selection->begin_ns);
	call.end_ns = MIN(call.end_ns, selection->clip_ns);
	if (call.thread && call.start_ns <= call.end_ns)
		call_order_add(&exporter->calls, &call);
}

static void write_slice(void *owner, uint32_t id, const struct segment *call, bool ends)
{
	struct exporter *exporter = owner;
	const struct thread *thread = model_thread(exporter->session->model, id);
	const char *name = model_name(exporter->session->model, call->who) ?: "?";

	perfetto_write_slice(exporter->writer,
			     &(struct event){ ends ? call->end_ns : call->start_ns, thread->tid,
					      thread->pid, .cpu = call->cpu },
			     ends ? NULL : name);
	drain(exporter, WRITE_BEHIND_SIZE);
}

/* The list has no times, so it can speak only of the first thread that has each tid. */
static void list_threads(struct exporter *exporter)
{
	const struct names *names = model_info(exporter->session->model)->names;

	foreach_thread (thread, model_threads(exporter->session->model)) {
		bool is_reused = map_get(&exporter->tid_uses, (uint32_t)thread->tid);

		map_put(&exporter->tid_uses, (uint32_t)thread->tid,
			is_reused ? TID_FIRST_AHEAD : TID_UNIQUE);
		if (!is_reused)
			perfetto_write_thread(exporter->writer, thread->tid, thread->pid,
					      names_text(names, thread->first_comm),
					      names_text(names, thread->comm));
	}
	exporter->threads_seen = 1;
}

static bool write_trace(struct exporter *exporter, struct error *err)
{
	struct session *session = exporter->session;

	exporter->has_wakings = survey_has(model_survey(session->model), EVENT_WAKING);
	exporter->writer = perfetto_writer_new(&exporter->bytes, model_info(session->model));
	gap_notices_init(&exporter->notices, session->model, write_gap, exporter);
	list_threads(exporter);
	session->query.kinds = KIND_BIT(KIND_FUNCTION);
	session_select(session)->keeps_later = true;
	bool ok =
		selection_run(&session->selection, &exporter->analysis, err) &&
		(exporter->written ||
		 error_set(err, "has no event in that time; whylate info gives its start and end"));
	gap_notices_give(&exporter->notices, NULL, exporter->last_ns);
	ok = ok && call_order_give(&exporter->calls, write_slice, exporter, err);
	perfetto_writer_close(exporter->writer);
	drain(exporter, 1);
	int failure = write_behind_finish(&exporter->behind);
	exporter->file->failure = exporter->file->failure ?: failure;
	session->selection.matched += exporter->written;
	return ok;
}

bool report_export(struct session *session, struct replacement *file, struct error *err)
{
	struct exporter exporter = {
		{ .wants_details = true, .add_event = write_event, .add = keep_call }, session, file
	};
	bool ok = model_settle(session->model, err) && session_check_times(session, err) &&
		  (!survey_has(model_survey(session->model), EVENT_SWITCH) ||
		   session_check_holders(session, err)) &&
		  write_trace(&exporter, err);

	gap_notices_clear(&exporter.notices);
	call_order_clear(&exporter.calls);
	map_clear(&exporter.vector_numbers);
	map_clear(&exporter.known_names);
	map_clear(&exporter.tid_uses);
	text_clear(&exporter.bytes);
	return ok;
}
