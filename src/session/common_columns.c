#include "session/common_columns.h"

#include <inttypes.h>

static const struct thread *thread_of(const struct model *model, uint32_t id, bool threadless)
{
	static const struct thread nobody = { .tid = TID_NONE, .pid = TID_NONE };

	return threadless ? &nobody : model_thread(model, id);
}

unsigned question_groups(const struct question *question, unsigned default_by)
{
	unsigned by = (question->has_by ? question->query.by : default_by) |
		      (query_has_windows(&question->query) ? BY_WINDOW : 0);
	bool is_of_one_trace = (by & (BY_THREAD | BY_PROCESS | BY_WINDOW)) || question->hist.blame;

	return by | (question->paths.count > 1 && is_of_one_trace ? BY_TRACE : 0);
}

unsigned groups_across_runs(unsigned by)
{
	return (by & BY_THREAD) ? (by & ~(unsigned)BY_THREAD) | BY_COMM : by;
}

void window_columns(struct column *columns, size_t offset, const struct query *query)
{
	const struct column all[] = {
		{ "period", "Period", CELL_ID, AT(window_cells, period), .heading = true },
		{ "period_name", "named", CELL_TEXT, AT(window_cells, span.name), true,
		  .blank = true },
		{ "window_start_ns", query->periods ? "from" : "From", CELL_TIME,
		  AT(window_cells, span.start_ns), .heading = true },
		{ "window_end_ns", "to", CELL_TIME, AT(window_cells, span.end_ns),
		  .heading = true },
		{ 0 },
	};

	if (query->every_ns || query->periods)
		columns_drop(columns_add(columns, all, offset),
			     query->periods ? "" : "period period_name");
}

struct window_cells window_cells(const struct selection *selection, int64_t window)
{
	if (!selection->query->every_ns && !selection->query->periods)
		return (struct window_cells){ 0 };
	return (struct window_cells){ window + 1, selection_window(selection, window) };
}

void group_columns(struct column *columns, const struct question *question, unsigned by,
		   enum placing placing)
{
	const struct {
		unsigned by;
		struct column column;
	} all[] = {
		{ BY_TRACE,
		  { "trace", "Trace", CELL_TEXT, AT(group_cells, trace), by & BY_WINDOW } },
		{ BY_WINDOW },
		{ BY_PROCESS, { "pid", "PID", CELL_TID, AT(group_cells, pid) } },
		{ BY_PROCESS,
		  { by & (BY_THREAD | BY_COMM) ? "process" : "comm", "Process", CELL_TEXT,
		    AT(group_cells, process) } },
		{ BY_THREAD, { "tid", "TID", CELL_TID, AT(group_cells, tid) } },
		{ BY_THREAD | BY_COMM, { "comm", "Thread", CELL_TEXT, AT(group_cells, comm) } },
		{ BY_NAME, { "name", "Name", CELL_TEXT, AT(group_cells, name) } },
		{ BY_KIND, { "kind", "Kind", CELL_TEXT, AT(group_cells, kind) } },
		{ BY_PRIO, { "prio", "Prio", CELL_PRIO, AT(group_cells, prio) } },
		{ BY_CPU, { "cpu", "CPU", CELL_CPU, AT(group_cells, cpu) } },
		{ BY_STACK, { "stack", "Stack", CELL_TEXT, AT(group_cells, stack) } },
	};

	for (size_t i = 0; i < COUNT_OF(all); i++) {
		struct column one = all[i].column;

		one.heading |= placing != PLACE_IN_COLUMNS;
		one.key = placing == PLACE_IN_HEADING_ONLY ? NULL : one.key;
		if ((by & all[i].by) == BY_WINDOW)
			window_columns(columns, offsetof(struct group_cells, window),
				       &question->query);
		else if (by & all[i].by)
			column_add(columns, one);
	}
}

struct group_cells group_cells(const struct groups *groups, uint32_t group)
{
	const struct group_key *key = group == NO_GROUP ? NULL : &groups->keys.items[group];
	const struct selection *selection = groups->selection;
	const struct thread *leader = NULL;

	if (!key)
		return (struct group_cells){ .window = { TIME_NONE, { TIME_NONE, TIME_NONE } },
					     .pid = TID_NONE,
					     .tid = TID_NONE,
					     .prio = PRIO_NONE,
					     .cpu = CPU_NONE };
	const struct model *model = selection_model(selection, key->trace);
	const struct thread *thread = thread_of(model, key->thread, key->threadless);
	if (groups->by & BY_PROCESS)
		leader = threads_find(model_threads(model), key->pid);
	return (struct group_cells){
		.trace = groups->by & BY_TRACE ? selection->members[key->trace].name : NULL,
		.window = groups->by & BY_WINDOW ? window_cells(selection, key->window) :
						   (struct window_cells){ 0 },
		.process = leader ? model_name(model, leader->comm) : NULL,
		.comm = model_name(model, groups->by & BY_COMM ? key->comm : thread->comm),
		.name = model_name(model, key->name),
		.stack = model_name(model, key->stack),
		.kind = key->kind < KIND_COUNT ? interval_kind_name(key->kind) : NULL,
		.pid = key->threadless ? TID_NONE : key->pid,
		.tid = thread->tid,
		.prio = key->prio,
		.cpu = key->cpu,
	};
}

void interval_columns(struct column *columns, size_t offset, const struct subject *subject)
{
	bool of_threads = subject_is_of_threads(subject);
	const struct column all[] = {
		{ "start_ns", "Start", CELL_TIME, AT(interval_cells, of.start_ns), .spare = 1 },
		{ "end_ns", "End", CELL_TIME, AT(interval_cells, of.end_ns) },
		{ "duration_ns", "Duration", CELL_DURATION, AT(interval_cells, duration_ns) },
		{ "kind", "Kind", CELL_TEXT, AT(interval_cells, kind),
		  .spare = subject == &subjects[SUBJECT_STATES] ? 0 : 3 },
		{ "name", "Name", CELL_TEXT, AT(interval_cells, name) },
		{ "tid", "TID", CELL_TID, AT(interval_cells, tid) },
		{ "comm", "Thread", CELL_TEXT, AT(interval_cells, comm) },
		{ "prio", "Prio", CELL_PRIO, AT(interval_cells, of.prio), .spare = 2 },
		{ "cpu", "CPU", CELL_CPU, AT(interval_cells, of.cpu), .spare = 5 },
		{ "waker_tid", NULL, CELL_TID, AT(interval_cells, waker_tid) },
		{ "waker", NULL, CELL_TEXT, AT(interval_cells, waker) },
		{ "waker_kind", NULL, CELL_TEXT, AT(interval_cells, waker_kind) },
		{ "waker_certain", NULL, CELL_FLAG, AT(interval_cells, waker_certain) },
		{ NULL, of_threads ? "Woken by" : NULL, CELL_TEXT, AT(interval_cells, waker_label),
		  .spare = 4 },
		{ "self_ns", "Self", CELL_DURATION, AT(interval_cells, of.self_ns) },
		{ "expected_ns", NULL, CELL_DURATION, AT(interval_cells, expected_ns) },
		{ "predicted_ns", NULL, CELL_DURATION, AT(interval_cells, predicted_ns) },
		{ "delay_ns", "Delay", CELL_DURATION, AT(interval_cells, of.delay_ns) },
		{ "pid", NULL, CELL_TID, AT(interval_cells, pid) },
		{ "usual_ns", "Usual", CELL_DURATION, AT(interval_cells, usual_ns) },
		{ "late", "Late", CELL_FLAG, AT(interval_cells, late) },
		{ "queued_ns", "Queued", CELL_DURATION, AT(interval_cells, queued_ns) },
		{ "service_ns", "In service", CELL_DURATION, AT(interval_cells, of.self_ns) },
		{ "operation", "Operation", CELL_TEXT, AT(interval_cells, operation) },
		{ "bytes", "Bytes", CELL_COUNT, AT(interval_cells, bytes), .spare = 2 },
		{ "owner_tid", NULL, CELL_TID, AT(interval_cells, owner_tid) },
		{ "owner", NULL, CELL_TEXT, AT(interval_cells, owner) },
		{ NULL, subject == &subjects[SUBJECT_LOCKS] ? "Released by" : NULL, CELL_TEXT,
		  AT(interval_cells, owner_label) },
		{ "server_tid", NULL, CELL_TID, AT(interval_cells, owner_tid) },
		{ "server", NULL, CELL_TEXT, AT(interval_cells, owner) },
		{ NULL, subject == &subjects[SUBJECT_BINDER] ? "Served by" : NULL, CELL_TEXT,
		  AT(interval_cells, owner_label) },
		{ "interface", "Interface", CELL_TEXT, AT(interval_cells, interface) },
		{ 0 },
	};
	struct column *own = columns_add(columns, all, offset);

	columns_hide(own, of_threads ? "name self_ns" : "prio");
	if (!of_threads)
		columns_drop(own, "waker_tid waker waker_kind waker_certain");
	if (!(subject->kinds & (KIND_BIT(KIND_RUNNING) | KINDS_OF_IRQS | KINDS_OF_CALLS)))
		columns_drop(own, "self_ns");
	if (subject == &subjects[SUBJECT_POWER])
		columns_hide(own, "tid comm");
	else
		columns_drop(own, "expected_ns predicted_ns");
	if (subject != &subjects[SUBJECT_IRQS])
		columns_drop(own, "delay_ns");
	if (subject != &subjects[SUBJECT_ROUNDS])
		columns_drop(own, "usual_ns late");
	if (subject != &subjects[SUBJECT_DISK])
		columns_drop(own, "queued_ns service_ns operation bytes");
	if (subject != &subjects[SUBJECT_LOCKS])
		columns_drop(own, "owner_tid owner");
	if (subject != &subjects[SUBJECT_BINDER])
		columns_drop(own, "server_tid server interface");
}

static void add_waker(struct interval_cells *cells, const struct model *model, bool is_for_people,
		      struct waker_labels *labels)
{
	struct waker waker = cells->of.waker;

	if (actor_kind(waker.who) == ACTOR_THREAD && !waker.comm)
		waker.comm = model_thread(model, actor_id(waker.who))->first_comm;
	cells->waker_tid = actor_tid(model, waker.who);
	cells->waker = actor_name(model, waker.who, waker.comm);
	cells->waker_kind = waker.who ? actor_kind_name(actor_kind(waker.who)) : NULL;
	cells->waker_certain = (struct cell){ CELL_FLAG, !waker.who, .number = waker.certain };
	if (!is_for_people || !waker.who)
		return;
	struct waker_label own = { 0 };
	struct waker_label *label =
		labels ? &labels->recent[waker.who % COUNT_OF(labels->recent)] : &own;
	if (label->waker.who != waker.who || label->waker.comm != waker.comm ||
	    label->waker.certain != waker.certain) {
		const char *text = actor_label(model, waker.who, waker.comm);

		*label = (struct waker_label){ waker, waker.certain ?
							      text :
							      label_printf(model, "%s?", text) };
	}
	cells->waker_label = label->text;
}

static void add_service(struct interval_cells *cells, const struct model *model)
{
	static const char *const operations[] = { [DISK_READ] = "read",
						  [DISK_WRITE] = "write",
						  [DISK_FLUSH] = "flush",
						  [DISK_DISCARD] = "discard" };
	const struct interval *interval = &cells->of;
	uint32_t owner = interval->context.owner;

	if (interval->kind == KIND_REQUEST) {
		cells->queued_ns = cells->duration_ns - interval->self_ns;
		cells->bytes = (uint64_t)interval->request.sectors * SECTOR_SIZE;
		cells->operation = operations[interval->request.operation];
	}
	if (interval->kind == KIND_TRANSACTION)
		cells->interface = model_name(model, interval->interface);
	cells->owner_tid = thread_of(model, owner, !owner)->tid;
	cells->owner = model_name(model, thread_of(model, owner, !owner)->comm);
	cells->owner_label = owner ? thread_label(model, owner) : NULL;
}

__attribute__((always_inline)) static inline struct interval_cells
cells_of(const struct session *session, uint32_t trace, const struct interval *interval,
	 struct waker_labels *labels)
{
	const struct model *model = session->members[trace].model;
	const struct thread *thread = thread_of(model, interval->thread, interval->threadless);
	struct interval_cells cells = {
		.of = *interval,
		.duration_ns = interval_length(interval),
		.expected_ns = TIME_NONE,
		.predicted_ns = TIME_NONE,
		.trace = session->members[trace].name,
		.kind = interval_kind_name(interval->kind),
		.name = model_name(model, interval->name),
		.comm = model_name(model, interval->comm),
		.tid = thread->tid,
		.pid = thread->pid,
	};

	if (model_info(model)->time_unit == TIME_ABSENT)
		cells.of.start_ns = cells.of.end_ns = TIME_NONE;
	if ((interval->kind == KIND_IDLE || interval->kind == KIND_MISSED) &&
	    interval->forecast.known) {
		cells.expected_ns = interval->forecast.expected_us * NS_PER_US;
		cells.predicted_ns = interval->forecast.predicted_us * NS_PER_US;
	}
	if (kind_is_in(interval->kind, KINDS_OF_ROUNDS)) {
		cells.usual_ns =
			interval->round.usual_ns ? (int64_t)interval->round.usual_ns : TIME_NONE;
		cells.late = interval->round.is_late;
	}
	if (interval->kind == KIND_COUNTER)
		cells.name = label_printf(model, "%s=%" PRId64, cells.name, interval->value);
	if (kind_is_in(interval->kind, KINDS_OF_SERVICES))
		add_service(&cells, model);
	if (subject_is_of_threads(session->question->subject))
		add_waker(&cells, model, session->out->format == FORMAT_TEXT, labels);
	return cells;
}

struct interval_cells interval_cells(const struct session *session, uint32_t trace,
				     const struct interval *interval)
{
	return cells_of(session, trace, interval, NULL);
}

struct interval_cells interval_cells_of_many(const struct session *session,
					     const struct interval *interval,
					     struct waker_labels *labels)
{
	return cells_of(session, 0, interval, labels);
}

struct column *holder_columns(struct column *columns, size_t offset, const char *title)
{
	const struct column all[] = {
		{ "holder", NULL, CELL_TEXT, AT(holder_cells, kind) },
		{ "by_tid", NULL, CELL_TID, AT(holder_cells, tid) },
		{ "by_name", NULL, CELL_TEXT, AT(holder_cells, name) },
		{ NULL, title, CELL_TEXT, AT(holder_cells, label) },
		{ "held_ns", NULL, CELL_DURATION, AT(holder_cells, held_ns) },
		{ "share", "Share", CELL_SHARE, AT(holder_cells, share) },
		{ 0 },
	};

	return columns_add(columns, all, offset);
}

struct holder_cells holder_cells(const struct model *model, actor holder)
{
	return (struct holder_cells){ TIME_NONE, SHARE_NONE, actor_tid(model, holder),
				      actor_kind_name(actor_kind(holder)),
				      actor_name(model, holder, NAME_NONE) };
}

struct top_cells top_cells(const struct session *session, const struct top_entry *entry)
{
	const struct model *model = session->members[entry->trace].model;
	struct top_cells cells = { interval_cells(session, entry->trace, &entry->interval),
				   NO_HOLDER };

	if (entry->held_ns) {
		cells.holder = holder_cells(model, entry->holder);
		cells.holder.held_ns = entry->held_ns;
		cells.holder.share = share_of(entry->held_ns, cells.interval.duration_ns);
		cells.holder.label = actor_label(model, entry->holder, NAME_NONE);
	}
	return cells;
}

const struct column figure_columns[] = {
	{ "count", "Count", CELL_COUNT, AT(figure_cells, of.count) },
	{ "total_ns", "Total", CELL_DURATION, AT(figure_cells, of.total_ns) },
	{ "min_ns", "Min", CELL_DURATION, AT(figure_cells, of.min_ns), .spare = 2 },
	{ "avg_ns", "Avg", CELL_DURATION, AT(figure_cells, of.avg_ns), .spare = 3 },
	{ "max_ns", "Max", CELL_DURATION, AT(figure_cells, of.max_ns) },
	{ "max_at_ns", "Max at", CELL_TIME, AT(figure_cells, of.max_at_ns), .spare = 5 },
	{ "stdev_ns", "Stdev", CELL_DURATION, AT(figure_cells, of.stdev_ns), .spare = 1 },
	{ "p50_ns", "p50", CELL_DURATION, AT(figure_cells, percentiles[0]) },
	{ "p99_ns", "p99", CELL_DURATION, AT(figure_cells, percentiles[1]) },
	{ "p999_ns", "p99.9", CELL_DURATION, AT(figure_cells, percentiles[2]), .spare = 4 },
	{ "percentiles_exact", NULL, CELL_FLAG, AT(figure_cells, exact) },
	{ 0 },
};

struct figure_cells figure_cells(const struct model *model, struct figures figures)
{
	struct figure_cells cells = { figures, .exact = { CELL_FLAG, .number = figures.exact } };

	if (model_info(model)->time_unit == TIME_ABSENT)
		cells.of.max_at_ns = TIME_NONE;
	for (size_t i = 0; i < PERCENTILE_COUNT; i++)
		cells.percentiles[i] = cell_estimate(figures.percentiles_ns[i], figures.exact);
	return cells;
}
