#include "report/summary.h"

#include "output/units.h"
#include "report/summary_digest.h"
#include "report/summary_largest.h"
#include "report/summary_next_steps.h"
#include "session/overview.h"
#include "session/requirements.h"
#include "why/answer.h"

#define THREADS_SHOWN 5
#define VERDICTS_SHOWN 3
#define LARGEST_SHOWN 10
#define WORST_SHOWN 3 /* of each sort of wait */
/* Some thread is nearly always waiting when a trace ends; beyond the first, only these are news. */
#define NOTABLE_OPEN_WAIT_NS NS_PER_MS

struct summary {
	struct session *session;
	struct digest digest;
	struct labels labels;
	size_t thread_limit;
	bool has_worst;
	struct interval worst; /* the wait that the next steps are about */
};

/* Starts one of the summary's tables. */
static void open_part(struct summary *summary, struct table *table, const char *key,
		      const char *heading, bool has_rows)
{
	struct output *out = summary->session->out;

	if (out->format == FORMAT_TEXT && has_rows)
		overview_write_section(out, heading);
	table_open_nested(table, out, key);
}

static void write_kinds(struct summary *summary)
{
	static const struct {
		const char *key;
		const char *title;
		kind_set kinds;
	} sorts[] = {
		{ "wake-up", "after a wake-up", KINDS_OF_WAKE_UPS },
		{ "preempted", "after preemption", KIND_BIT(KIND_PREEMPTED) },
		{ "running", "running", KIND_BIT(KIND_RUNNING) },
		{ "sleeping", "sleeping", KIND_BIT(KIND_SLEEPING) },
		{ "blocked", "blocked", KIND_BIT(KIND_BLOCKED) },
		{ "stopped", "stopped", KIND_BIT(KIND_STOPPED) },
	};
	const struct session *session = summary->session;
	struct table table;

	open_part(summary, &table, "kinds",
		  session->query.kinds & ~KINDS_OF_WAITS ? "Waits and other states" :
							   "Waits for a CPU",
		  true);
	for (size_t i = 0; i < COUNT_OF(sorts); i++) {
		struct figures figures;
		struct row row = { 0 };

		if (!(sorts[i].kinds & session->query.kinds))
			continue;
		figures = digest_figures(&summary->digest, sorts[i].kinds);
		row_text(&row, "kind", NULL, sorts[i].key);
		row_text(&row, NULL, "", sorts[i].title);
		columns_figures(&row, &figures);
		row_hide(&row, "min_ns max_at_ns stdev_ns");
		/* Not measured is not the same as none. */
		for (size_t cell = 2; cell < row.count && !figures.count; cell++)
			row.cells[cell].missing |= sorts[i].kinds == KINDS_OF_WAKE_UPS &&
						   !survey_has_wakes(model_survey(session->model));
		table_row(&table, &row);
	}
	table_close(&table);
}

static void add_sufferer_cells(struct row *row, const struct model *model,
			       const struct sufferer *sufferer)
{
	const struct thread *thread = threads_at(model_threads(model), sufferer->thread);

	row->count = 0;
	row_id(row, "tid", "TID", thread->tid, TID_NONE);
	row_text(row, "comm", "Thread", names_text(model_info(model)->names, thread->comm));
	row_id(row, "prio", "Prio", thread->prio, PRIO_NONE);
	row_count(row, "wake_ups", "Wake-ups", sufferer->wake_ups)->missing =
		!sufferer->wake_ups && !survey_has_wakes(model_survey(model));
	row_duration(row, "worst_wake_up_ns", "Worst", sufferer->worst_wake_up_ns);
	row_count(row, "preemptions", "Preemptions", sufferer->preemptions);
	row_duration(row, "worst_preemption_ns", "Worst", sufferer->worst_preemption_ns);
	row_duration(row, "total_ns", "Waited in all", sufferer->total_ns);
}

static void write_sufferers(struct summary *summary)
{
	const struct session *session = summary->session;
	struct sufferers sufferers = digest_sufferers(&summary->digest);
	struct table table;
	struct row row;

	if (session->out->format == FORMAT_CSV) {
		add_sufferer_cells(&row, session->model, &(struct sufferer){ 0 });
		session_open_table(session, &table, &row);
	} else {
		open_part(summary, &table, "worst_threads", "Threads with the longest waits",
			  sufferers.count && summary->thread_limit);
	}
	for (size_t i = 0; i < MIN(sufferers.count, summary->thread_limit); i++) {
		add_sufferer_cells(&row, session->model, &sufferers.items[i]);
		table_row(&table, &row);
	}
	table_close(&table);
	free(sufferers.items);
}

static void describe_holder(struct summary *summary, const struct top_entry *entry)
{
	const struct model *model = summary->session->model;
	struct text *label = &summary->labels.holder;

	label->count = 0;
	actor_describe(label, model, entry->holder, NAME_NONE);
	if (actor_kind(entry->holder) == ACTOR_IDLE) {
		text_add(label, " CPU");
	} else if (entry->holder_prio != PRIO_NONE && entry->holder_prio != PRIO_NICE_0) {
		text_add(label, ", ");
		prio_describe(label, entry->holder_prio);
	}
}

static void write_wait(struct summary *summary, struct table *table, const struct top_entry *entry,
		       bool open)
{
	const struct session *session = summary->session;
	struct row row = { 0 };

	columns_interval(&row, session->question, session->model, &entry->interval,
			 &summary->labels);
	row_hide(&row, open ? "end_ns prio" : "start_ns prio");
	for (size_t i = 0; i < row.count; i++) {
		if (!row.cells[i].key)
			row.cells[i].title = NULL;
		else if (open && strcmp(row.cells[i].key, "duration_ns") == 0)
			row.cells[i].title = "At least";
	}
	columns_holder(&row, session->model, entry->held_ns ? &entry->holder : NULL, NULL, NULL);
	row_duration(&row, "held_ns", NULL, entry->held_ns);
	describe_holder(summary, entry);
	row_share(&row, NULL, "Share", entry->held_ns, interval_length(&entry->interval));
	row_text(&row, NULL, "Held by",
		 entry->held_ns ? text_string(&summary->labels.holder) : NULL);
	table_row(table, &row);
}

static void write_worst(struct summary *summary, const struct top_list *wake_ups,
			const struct top_list *preemptions)
{
	struct table table;

	open_part(summary, &table, "worst_waits", "The longest waits, and who held the CPU",
		  wake_ups->count || preemptions->count);
	for (size_t woken = 0, preempted = 0;
	     woken + preempted < wake_ups->count + preemptions->count;) {
		bool woken_next =
			preempted == preemptions->count ||
			(woken < wake_ups->count &&
			 interval_length(&wake_ups->items[woken].interval) >=
				 interval_length(&preemptions->items[preempted].interval));

		write_wait(summary, &table,
			   woken_next ? &wake_ups->items[woken++] :
					&preemptions->items[preempted++],
			   false);
	}
	table_close(&table);
}

static void write_open(struct summary *summary, struct top_list open)
{
	struct table table;

	while (open.count && !interval_length(&open.items[open.count - 1].interval))
		open.count--;
	while (open.count > 1 &&
	       interval_length(&open.items[open.count - 1].interval) < NOTABLE_OPEN_WAIT_NS)
		open.count--;
	open_part(summary, &table, "open_waits",
		  "Still waiting when the trace ends, so at least this long", open.count);
	for (size_t i = 0; i < open.count; i++)
		write_wait(summary, &table, &open.items[i], true);
	table_close(&table);
}

static void write_windows(struct summary *summary)
{
	const struct stats *windows = &summary->digest.windows;
	uint32_t *order = groups_in_order(&windows->groups);
	struct table table;

	open_part(summary, &table, "windows", "Waits in each window", windows->groups.keys.count);
	for (size_t i = 0; i < windows->groups.keys.count; i++) {
		struct figures figures = stats_figures(windows, &order[i], 1);
		struct row row = { 0 };

		columns_group(&row, BY_WINDOW, &windows->groups,
			      &windows->groups.keys.items[order[i]], PLACE_IN_COLUMNS);
		for (size_t cell = 0; cell < row.count; cell++)
			row.cells[cell].heading = false;
		columns_figures(&row, &figures);
		row_hide(&row, "period_name window_end_ns min_ns stdev_ns p999_ns");
		table_row(&table, &row);
	}
	table_close(&table);
	free(order);
}

static bool is_told(const struct answer *answers, size_t count, const struct delay *delay)
{
	for (size_t i = 0; i < count; i++)
		if (diagnosis_covers(&answers[i].diagnosis, delay))
			return true;
	return false;
}

/* One for each of the worst threads, but none for a delay that lies on the path of another. */
static void write_verdicts(struct summary *summary)
{
	const struct session *session = summary->session;
	struct delays *delays = &summary->digest.delays;
	struct answer answers[VERDICTS_SHOWN];
	struct table table;
	size_t count = 0;

	delays_sort(delays);
	if (!model_survey(session->model)->has_cpu_column)
		delays->worst.count = 0;
	open_part(summary, &table, "verdicts",
		  "The worst delays, with what they inherited from wakers",
		  delays->worst.count && summary->thread_limit);
	for (size_t i = 0;
	     i < delays->worst.count && count < MIN(VERDICTS_SHOWN, summary->thread_limit); i++) {
		struct answer *answer = &answers[count];

		if (is_told(answers, count, &delays->worst.items[i]))
			continue;
		*answer = (struct answer){ ++count, ASK_WORST };
		diagnosis_make(&answer->diagnosis, &delays->history, &delays->worst.items[i],
			       PATH_OF_WAITING);
		if (session->out->format == FORMAT_TEXT) {
			answer_write_verdict(session, answer, "  - ");
		} else {
			diagnosis_look_around(&answer->diagnosis, &delays->history);
			answer_write_row(session, answer, &table);
		}
	}
	table_close(&table);
	while (count)
		diagnosis_clear(&answers[--count].diagnosis);
}

static void write_parts(struct summary *summary)
{
	struct top_list wake_ups = digest_worst(&summary->digest.worst, KINDS_OF_WAKE_UPS);
	struct top_list preemptions =
		digest_worst(&summary->digest.worst, KIND_BIT(KIND_PREEMPTED));
	struct top_list open = digest_worst(&summary->digest.open, KINDS_OF_WAITS);
	const struct top_list *telling = wake_ups.count ? &wake_ups : &preemptions;

	write_kinds(summary);
	if (query_has_windows(&summary->session->query))
		write_windows(summary);
	write_sufferers(summary);
	write_worst(summary, &wake_ups, &preemptions);
	write_open(summary, open);
	write_verdicts(summary);
	summary->has_worst = telling->count;
	if (telling->count)
		summary->worst = telling->items[0].interval;
	free(wake_ups.items);
	free(preemptions.items);
	free(open.items);
}

/* The subject that was asked for or, beside waits or in their place, all that the trace holds. */
static bool write_largest(struct session *session, bool with_waits, struct error *err)
{
	const struct question *question = session->question;
	enum largest_form form = with_waits && question->format == FORMAT_TEXT ?
					 LARGEST_AS_SENTENCE :
					 LARGEST_AS_TABLE;
	size_t limit = LARGEST_SHOWN;
	bool ok = true;

	if (question->has_limit || question->format == FORMAT_CSV)
		limit = question->limit;
	if (!subject_is_of_threads(question->subject))
		return largest_write(session, question->subject, session->query.kinds, form, limit,
				     err);
	for (const struct subject *subject = &subjects[SUBJECT_CALLS];
	     ok && subject < subjects + SUBJECT_COUNT; subject++)
		if (subject_is_held(subject, model_survey(session->model)) &&
		    (session_has_nanoseconds(session) || subject == &subjects[SUBJECT_CALLS]))
			ok = largest_write(session, subject, subject->kinds, form, limit, err);
	return ok;
}

static bool write_summary(struct summary *summary, bool with_waits, struct error *err)
{
	struct session *session = summary->session;
	struct output *out = session->out;
	struct row facts = { 0 };

	if (out->format == FORMAT_CSV) {
		if (with_waits)
			write_sufferers(summary);
		return with_waits || write_largest(session, false, err);
	}
	if (out->format == FORMAT_TEXT) {
		overview_write(session);
	} else {
		overview_add_cells(session, &facts);
		text_add_char(&out->text, '{');
		row_write_members(&out->text, &facts);
		overview_write_json_warnings(session);
	}
	if (!write_largest(session, with_waits, err))
		return false;
	if (with_waits)
		write_parts(summary);
	next_steps_write(session, summary->has_worst ? &summary->worst : NULL);
	text_add(&out->text, out->format == FORMAT_TEXT ? "" : "}\n");
	return true;
}

/* A trace with no switches may still show calls, handlers or power states. */
static bool holds_only_others(const struct session *session)
{
	const struct survey *survey = model_survey(session->model);

	if (model_info(session->model)->time_unit == TIME_ABSENT)
		return session->out->format != FORMAT_CSV && survey_has(survey, EVENT_GRAPH_ENTRY);
	return session->out->format != FORMAT_CSV && session_has_nanoseconds(session) &&
	       !survey_count_of(survey, model_info(session->model), "sched_switch") &&
	       (subject_is_held(&subjects[SUBJECT_CALLS], survey) ||
		subject_is_held(&subjects[SUBJECT_IRQS], survey) ||
		subject_is_held(&subjects[SUBJECT_POWER], survey));
}

bool report_summary(struct session *session, struct error *err)
{
	const struct question *question = session->question;
	struct summary summary = { .session = session, .thread_limit = question->limit };
	bool with_waits = subject_is_of_threads(question->subject);
	bool ok;

	if (!question->has_limit && question->format != FORMAT_CSV)
		summary.thread_limit = THREADS_SHOWN;
	digest_init(&summary.digest, session_select(session), question_limit(question, WORST_SHOWN),
		    with_waits && question->format != FORMAT_CSV &&
			    question->origin != FROM_WAKEUP);
	ok = selection_run(&session->selection, &summary.digest.view, err);
	if (ok && with_waits && holds_only_others(session)) {
		with_waits = false;
		session->selection.matched++;
	} else {
		ok = ok && session_check(session, err) &&
		     history_check(&summary.digest.delays.history, err);
	}
	ok = ok && write_summary(&summary, with_waits, err);
	digest_clear(&summary.digest);
	labels_clear(&summary.labels);
	return ok;
}
