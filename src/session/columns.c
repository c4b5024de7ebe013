#include "session/columns.h"

static const char *text_of(const struct model *model, name_id name)
{
	return model ? names_text(model_info(model)->names, name) : NULL;
}

static const struct thread *thread_of(const struct model *model, uint32_t id)
{
	static const struct thread nobody = { .tid = TID_NONE, .pid = TID_NONE };

	return model ? threads_at(model_threads(model), id) : &nobody;
}

unsigned question_groups(const struct question *question, unsigned default_by)
{
	unsigned by = (question->has_by ? question->query.by : default_by) |
		      (query_has_windows(&question->query) ? BY_WINDOW : 0);
	bool is_of_one_trace = (by & (BY_THREAD | BY_PROCESS | BY_WINDOW)) || question->hist.blame;

	return by | (question->paths.count > 1 && is_of_one_trace ? BY_TRACE : 0);
}

struct cell *columns_trace(struct row *row, const char *key, const char *title,
			   const struct selection *selection, uint32_t trace)
{
	return row_text(row, key, title, selection ? selection->members[trace].name : NULL);
}

void labels_clear(struct labels *labels)
{
	text_clear(&labels->waker);
	text_clear(&labels->holder);
}

static const char *process_name(const struct model *model, int32_t pid)
{
	const struct thread *leader = model ? threads_find(model_threads(model), pid) : NULL;

	return leader ? text_of(model, leader->comm) : NULL;
}

void columns_window(struct row *row, const struct selection *selection, int64_t window)
{
	struct window_span span =
		selection ? selection_window(selection, window) : (struct window_span){ 0 };
	bool is_period = selection && selection->query->periods;

	if (is_period) {
		row_id(row, "period", "Period", window + 1, 0)->heading = true;
		row_text(row, "period_name", span.name ? "named" : NULL, span.name)->heading = true;
	}
	row_time(row, "window_start_ns", is_period ? "from" : "From", span.start_ns)->heading =
		true;
	row_time(row, "window_end_ns", "to", span.end_ns)->heading = true;
}

void columns_group(struct row *row, unsigned by, const struct groups *groups,
		   const struct group_key *key, enum placing placing)
{
	static const struct group_key no_key;
	const struct model *model;
	size_t first;

	key = key ? key : &no_key;
	model = groups ? selection_model(groups->selection, key->trace) : NULL;
	if (by & BY_TRACE)
		columns_trace(row, placing == PLACE_IN_HEADING_ONLY ? NULL : "trace", "Trace",
			      groups ? groups->selection : NULL, key->trace)
			->heading = placing != PLACE_IN_COLUMNS || (by & BY_WINDOW);
	if (by & BY_WINDOW)
		columns_window(row, groups ? groups->selection : NULL, key->window);
	first = row->count;
	if (by & BY_PROCESS) {
		row_id(row, "pid", "PID", key->threadless ? TID_NONE : key->pid, TID_NONE);
		row_text(row, by & (BY_THREAD | BY_COMM) ? "process" : "comm", "Process",
			 process_name(model, key->pid));
	}
	if (by & BY_THREAD)
		row_id(row, "tid", "TID",
		       key->threadless ? TID_NONE : thread_of(model, key->thread)->tid, TID_NONE);
	if (by & (BY_THREAD | BY_COMM))
		row_text(row, "comm", "Thread",
			 text_of(model, by & BY_COMM ? key->comm :
						       thread_of(key->threadless ? NULL : model,
								 key->thread)
							       ->comm));
	if (by & BY_NAME)
		row_text(row, "name", "Name", text_of(model, key->name));
	if (by & BY_KIND)
		row_text(row, "kind", "Kind",
			 key->kind < KIND_COUNT ? interval_kind_name(key->kind) : NULL);
	if (by & BY_PRIO)
		row_id(row, "prio", "Prio", key->prio, PRIO_NONE);
	if (by & BY_CPU)
		row_id(row, "cpu", "CPU", key->cpu, CPU_NONE);
	for (; first < row->count; first++) {
		row->cells[first].heading = placing != PLACE_IN_COLUMNS;
		if (placing == PLACE_IN_HEADING_ONLY)
			row->cells[first].key = NULL;
	}
}

static int32_t actor_tid(const struct model *model, actor who)
{
	if (actor_kind(who) == ACTOR_IDLE)
		return 0;
	return actor_kind(who) == ACTOR_THREAD ? thread_of(model, actor_id(who))->tid : TID_NONE;
}

/* `comm` is a thread's name at the time, or NAME_NONE for its last. */
static const char *actor_name(const struct model *model, actor who, name_id comm)
{
	if (actor_kind(who) == ACTOR_UNKNOWN)
		return NULL;
	if (actor_kind(who) == ACTOR_IDLE)
		return actor_kind_name(ACTOR_IDLE);
	if (actor_kind(who) == ACTOR_THREAD)
		return text_of(model, comm ? comm : thread_of(model, actor_id(who))->comm);
	return actor_id(who) ? text_of(model, actor_id(who)) : actor_kind_name(actor_kind(who));
}

void actor_describe(struct text *out, const struct model *model, actor who, name_id comm)
{
	const char *name = actor_name(model, who, comm);

	if (actor_kind(who) == ACTOR_THREAD)
		text_printf(out, "%s (%d)", name ? name : "?", actor_tid(model, who));
	else if (actor_kind(who) >= ACTOR_IRQ && actor_id(who))
		text_printf(out, "%s %s", actor_kind_name(actor_kind(who)), name);
	else
		text_add(out, actor_kind_name(actor_kind(who)));
}

void prio_describe(struct text *out, int prio)
{
	if (prio < 0)
		text_add(out, "deadline");
	else if (prio <= PRIO_REAL_TIME_TOP)
		text_printf(out, "RT %d", PRIO_REAL_TIME_TOP - prio);
	else
		text_printf(out, "nice %d", prio - PRIO_NICE_0);
}

static void add_waker(struct row *row, const struct question *question, const struct model *model,
		      struct waker waker, struct labels *labels)
{
	bool known = waker.who != ACTOR_NONE;

	if (actor_kind(waker.who) == ACTOR_THREAD && !waker.comm)
		waker.comm = thread_of(model, actor_id(waker.who))->first_comm;
	row_id(row, "waker_tid", NULL, actor_tid(model, waker.who), TID_NONE);
	row_text(row, "waker", NULL, actor_name(model, waker.who, waker.comm));
	row_text(row, "waker_kind", NULL, known ? actor_kind_name(actor_kind(waker.who)) : NULL);
	row_flag(row, "waker_certain", waker.certain)->missing = !known;
	if (question->format != FORMAT_TEXT || !model)
		return;
	labels->waker.count = 0;
	actor_describe(&labels->waker, model, waker.who, waker.comm);
	text_add(&labels->waker, waker.certain ? "" : "?");
	row_text(row, NULL, "Woken by", known ? text_string(&labels->waker) : NULL);
}

static void add_forecast(struct row *row, const struct interval *interval)
{
	bool known = (interval->kind == KIND_IDLE || interval->kind == KIND_MISSED) &&
		     interval->forecast.known;

	row_duration(row, "expected_ns", NULL,
		     known ? interval->forecast.expected_us * NS_PER_US : TIME_NONE);
	row_duration(row, "predicted_ns", NULL,
		     known ? interval->forecast.predicted_us * NS_PER_US : TIME_NONE);
}

void columns_interval(struct row *row, const struct question *question, const struct model *model,
		      const struct interval *interval, struct labels *labels)
{
	static const struct interval no_interval;
	bool of_threads = subject_is_of_threads(question->subject);
	bool timeless = model && model_info(model)->time_unit == TIME_ABSENT;
	bool of_power = question->subject == &subjects[SUBJECT_POWER];
	const struct thread *thread;

	interval = interval ? interval : &no_interval;
	thread = thread_of(interval->threadless ? NULL : model, interval->thread);
	row_time(row, "start_ns", "Start", interval->start_ns)->missing = timeless;
	row_time(row, "end_ns", "End", interval->end_ns)->missing = timeless;
	row_duration(row, "duration_ns", "Duration", interval_length(interval));
	row_text(row, "kind", "Kind", interval_kind_name(interval->kind));
	row_text(row, "name", of_threads ? NULL : "Name", text_of(model, interval->name));
	row_id(row, "tid", of_power ? NULL : "TID", thread->tid, TID_NONE);
	row_text(row, "comm", of_power ? NULL : "Thread", text_of(model, interval->comm));
	row_id(row, "prio", of_threads ? "Prio" : NULL, interval->prio, PRIO_NONE);
	row_id(row, "cpu", "CPU", interval->cpu, CPU_NONE);
	if (of_threads)
		add_waker(row, question, model, interval->waker, labels);
	if (question->subject->kinds & (KIND_BIT(KIND_RUNNING) | KINDS_OF_IRQS | KINDS_OF_CALLS))
		row_duration(row, "self_ns", of_threads ? NULL : "Self", interval->self_ns);
	if (of_power)
		add_forecast(row, interval);
	else if (question->subject == &subjects[SUBJECT_IRQS])
		row_duration(row, "delay_ns", "Delay", interval->delay_ns);
	row_id(row, "pid", NULL, thread->pid, TID_NONE);
}

void columns_holder(struct row *row, const struct model *model, const actor *holder,
		    const char *title, struct labels *labels)
{
	actor who = holder ? *holder : ACTOR_NONE;

	row_text(row, "holder", NULL, holder ? actor_kind_name(actor_kind(who)) : NULL);
	row_id(row, "by_tid", NULL, actor_tid(model, who), TID_NONE);
	row_text(row, "by_name", NULL, actor_name(model, who, NAME_NONE));
	if (!title || !model)
		return;
	labels->holder.count = 0;
	actor_describe(&labels->holder, model, who, NAME_NONE);
	row_text(row, NULL, title, holder ? text_string(&labels->holder) : NULL);
}

void columns_figures(struct row *row, const struct figures *figures)
{
	static const char *const keys[PERCENTILE_COUNT] = { "p50_ns", "p99_ns", "p999_ns" };
	static const char *const titles[PERCENTILE_COUNT] = { "p50", "p99", "p99.9" };
	static const struct figures no_figures;

	figures = figures ? figures : &no_figures;
	row_count(row, "count", "Count", figures->count);
	row_duration(row, "total_ns", "Total", figures->total_ns);
	row_duration(row, "min_ns", "Min", figures->min_ns);
	row_duration(row, "avg_ns", "Avg", figures->avg_ns);
	row_duration(row, "max_ns", "Max", figures->max_ns);
	row_time(row, "max_at_ns", "Max at", figures->max_at_ns);
	row_duration(row, "stdev_ns", "Stdev", figures->stdev_ns);
	for (size_t i = 0; i < PERCENTILE_COUNT; i++)
		row_duration(row, keys[i], titles[i], figures->percentiles_ns[i])->approximate =
			!figures->exact;
	row_flag(row, "percentiles_exact", figures->exact);
}
