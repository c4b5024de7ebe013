#include "report/reports.h"

#include "output/paragraph.h"
#include "report/summary_parts.h"
#include "rounds/roles.h"
#include "session/overview.h"
#include "why/answer.h"

#define THREADS_SHOWN 5
#define FINDINGS_SHOWN 3
#define LARGEST_SHOWN 10
#define WORST_SHOWN 3 /* of each sort of wait */
/* Several findings leave less of the screen for the tables. */
#define THREADS_AFTER_FINDINGS 3
#define WORST_AFTER_FINDINGS 2
/* Some thread is nearly always waiting when a trace ends. After the first, skip shorter waits. */
#define NOTABLE_OPEN_WAIT_NS NS_PER_MS

static void wait_columns(const struct session *session, struct column *columns, const char *hidden)
{
	const struct subject *subject = session->question->subject;

	interval_columns(columns, offsetof(struct top_cells, interval),
			 subject == &subjects[SUBJECT_ROUNDS] ? &subjects[SUBJECT_WAITS] : subject);
	columns_hide(columns, hidden);
	for (size_t i = 0; columns[i].size; i++)
		columns[i].title = columns[i].key ? columns[i].title : NULL;
	holder_columns(columns, offsetof(struct top_cells, holder), NULL);
	columns_find(columns, "share")->key = NULL;
	column_add(columns,
		   (struct column){ NULL, "Held by", CELL_TEXT, AT(top_cells, holder.label) });
}

/* A throttled thread waits while its CPU is idle, and the idle task is not to blame. */
static const char *idle_label(const struct session *session, const struct interval *wait)
{
	SCOPED(diagnosis) diagnosis = { 0 };

	diagnosis_make(&diagnosis, &session->selection.rounds->history,
		       &(struct delay){ wait->start_ns, wait->end_ns, .thread = wait->thread },
		       PATH_OF_WAITING);
	if (!diagnosis.main || diagnosis.main->longest.cause != &throttled_cause ||
	    throttling_is_brief(&diagnosis.main->longest))
		return "idle CPU";
	return diagnosis_is_likely(&diagnosis) ? "idle (likely throttled)" : "idle (throttled)";
}

static void write_wait(const struct session *session, const struct top_entry *entry)
{
	struct top_cells row = top_cells(session, entry);

	/* Unlike top, it gives 0 where nobody held the CPU. */
	row.holder.held_ns = entry->held_ns;
	row.holder.share = share_of(entry->held_ns, row.interval.duration_ns);
	if (entry->held_ns && actor_kind(entry->holder) == ACTOR_IDLE)
		row.holder.label = session->out->format == FORMAT_TEXT ?
					   idle_label(session, &entry->interval) :
					   NULL;
	else if (entry->held_ns)
		row.holder.label = holder_label(session->model, entry->holder, entry->holder_prio);
	table_row(session->out, &row);
}

/* Gives the wait that the next steps are about, or NULL. */
static const struct top_entry *write_worst(const struct session *session, struct digest *digest,
					   size_t limit)
{
	struct top_list wake_ups = top_of_group(&digest->wake_ups, 0);
	struct top_list preemptions = top_of_group(&digest->preemptions, 0);
	struct column columns[COLUMN_LIMIT] = { 0 };
	const struct top_entry *worst = wake_ups.count ? wake_ups.items : preemptions.items;

	wake_ups.count = MIN(wake_ups.count, limit);
	preemptions.count = MIN(preemptions.count, limit);
	wait_columns(session, columns, "start_ns prio");
	table_open_part(session->out, columns, "worst_waits",
			"The longest waits, and who held the CPU");
	while (wake_ups.count || preemptions.count) {
		bool woken_next =
			!preemptions.count ||
			(wake_ups.count && interval_length(&wake_ups.items->interval) >=
						   interval_length(&preemptions.items->interval));
		struct top_list *next = woken_next ? &wake_ups : &preemptions;

		write_wait(session, next->items++);
		next->count--;
	}
	table_close(session->out);
	return worst;
}

static void write_open(const struct session *session, struct top_list open, size_t limit)
{
	struct column columns[COLUMN_LIMIT] = { 0 };

	wait_columns(session, columns, "end_ns prio");
	columns_find(columns, "duration_ns")->title = "At least";
	table_open_part(session->out, columns, "open_waits",
			"Still waiting when the trace ends, so at least this long");
	for (size_t i = 0; i < MIN(open.count, limit); i++)
		if (interval_length(&open.items[i].interval) >= (i ? NOTABLE_OPEN_WAIT_NS : 1))
			write_wait(session, &open.items[i]);
	table_close(session->out);
}

static void write_finding(const struct session *session, struct answer *answer)
{
	struct text *victims = &answer->notes[NOTE_VICTIMS];

	output_emphasise(session->out, EMPHASIS_BOLD);
	answer_write_verdict(session, answer, PHRASE(text_printf, "%zu. ", answer->number));
	output_plain(session->out);
	if (answer->notes[NOTE_PHASES].count)
		paragraph_printf(&session->out->text, "   ", "%s",
				 text_string(&answer->notes[NOTE_PHASES]));
	if (victims->count)
		paragraph_printf(&session->out->text, "   ", "%s", text_string(victims));
}

/* Gives their number. */
static size_t write_findings(struct session *session, size_t limit, struct next_thread *first)
{
	struct selection *selection = &session->selection;
	struct column columns[COLUMN_LIMIT] = { 0 };
	struct output *out = session->out;
	SCOPED(findings) findings = { 0 };
	SCOPED(text) none = { 0 };
	bool can_tell = limit && model_survey(session->model)->has_cpu_column;

	if (can_tell)
		findings_make(&findings, selection, MIN(FINDINGS_SHOWN, limit), false);
	answer_columns(columns, session, ASK_ROUNDS);
	table_open_part(out, columns, "verdicts", NULL);
	text_add(&out->text, can_tell && out->format == FORMAT_TEXT ? "\n" : "");
	for (size_t i = 0; i < findings.count; i++) {
		SCOPED(answer) answer = { i + 1 };

		answer_make_of_finding(&answer, &selection->rounds->history, &findings.items[i]);
		if (out->format == FORMAT_TEXT)
			write_finding(session, &answer);
		else
			answer_write_row(session, &answer);
	}
	table_close(out);
	if (can_tell && !findings.count && out->format == FORMAT_TEXT) {
		findings_describe_none(&none, session->model, &findings, &session->query);
		paragraph_printf(&out->text, "", "%s", text_string(&none));
	}
	findings_note_cut(session, &findings);
	if (findings.count)
		*first = (struct next_thread){ findings.items->round.thread, .was_late = true };
	return findings.count;
}

/* CSV has room for one table, and by default gives all of it. */
static size_t limit_of(const struct session *session, size_t shown)
{
	return question_limit(session->question,
			      session->out->format == FORMAT_CSV ? NO_LIMIT : shown);
}

/* The subject that was asked for or, for scripts or in place of waits, all that the trace holds. */
static bool write_largest(struct session *session, bool with_waits, struct error *err)
{
	const struct question *question = session->question;
	size_t limit = limit_of(session, LARGEST_SHOWN);

	if (!subject_is_of_threads(question->subject))
		return largest_write(session, question->subject, session->query.kinds, limit, err);
	if (with_waits && session->out->format == FORMAT_TEXT)
		return true;
	for (const struct subject *subject = &subjects[SUBJECT_CALLS];
	     subject < subjects + SUBJECT_COUNT; subject++)
		if (subject_is_held(subject, model_survey(session->model)) &&
		    (session_has_nanoseconds(session) || subject == &subjects[SUBJECT_CALLS]) &&
		    !largest_write(session, subject, subject->kinds, limit, err))
			return false;
	return true;
}

static bool write_summary(struct session *session, struct digest *digest, bool with_waits,
			  struct error *err)
{
	const size_t limit = limit_of(session, THREADS_SHOWN);
	struct next_thread next = { 0 };
	struct output *out = session->out;
	struct overview facts = overview_of(session);

	if (out->format == FORMAT_CSV) {
		if (with_waits)
			threads_write(session, digest, limit);
		return with_waits || write_largest(session, false, err);
	}
	document_open(out, overview_columns, &facts);
	if (out->format == FORMAT_TEXT)
		overview_write(session);
	else
		overview_write_json_warnings(session);
	/* A latency tracer's samples, and an app's frames, need no switches. */
	if (!with_waits && session->selection.rounds &&
	    (survey_kinds(model_survey(session->model)) & KINDS_OF_ROUNDS)) {
		write_findings(session, limit, &next);
		if (!largest_write(session, &subjects[SUBJECT_ROUNDS], KINDS_OF_ROUNDS, limit, err))
			return false;
	}
	if (!write_largest(session, with_waits, err))
		return false;
	if (with_waits) {
		bool is_tight = write_findings(session, limit, &next) > 1 &&
				out->format == FORMAT_TEXT &&
				question_limit(session->question, 0) == 0;

		if (session->query.round_kinds &&
		    !largest_write(session, &subjects[SUBJECT_ROUNDS], session->query.round_kinds,
				   limit, err))
			return false;
		kinds_write(session, &digest->stats);
		if (query_has_windows(&session->query))
			windows_write(session, &digest->windows);
		threads_write(session, digest, is_tight ? THREADS_AFTER_FINDINGS : limit);
		const struct top_entry *worst =
			write_worst(session, digest, is_tight ? WORST_AFTER_FINDINGS : NO_LIMIT);
		write_open(session, top_of_group(&digest->open, 0), is_tight ? 1 : NO_LIMIT);
		if (!next.id && worst &&
		    !thread_is_tracer(session->model,
				      model_thread(session->model, worst->interval.thread)))
			next.id = worst->interval.thread;
	}
	next_steps_write(session, next);
	document_close(out);
	return volumes_check(&digest->windows, err) &&
	       (!session->selection.rounds || rounds_check(session->selection.rounds, err));
}

/* A trace with no switches may still show calls, handlers or power states. */
static bool holds_only_others(const struct session *session)
{
	const struct survey *survey = model_survey(session->model);

	if (model_info(session->model)->time_unit == TIME_ABSENT)
		return session->out->format != FORMAT_CSV && survey_has(survey, EVENT_GRAPH_ENTRY);
	return session->out->format != FORMAT_CSV && session_has_nanoseconds(session) &&
	       !survey_has(survey, EVENT_SWITCH) &&
	       !survey_count_of(survey, model_info(session->model), "sched_switch") &&
	       (survey_kinds(survey) & (KINDS_OF_CALLS | KINDS_OF_IRQS | KINDS_OF_POWER |
					KINDS_OF_SERVICES | KINDS_OF_ROUNDS));
}

bool report_summary(struct session *session, struct error *err)
{
	const struct question *question = session->question;
	SCOPED(digest) digest;
	bool with_waits = subject_is_of_threads(question->subject);

	/* Findings are about rounds in any case, and the tables about waits. */
	session->query.round_kinds = session->query.kinds & KINDS_OF_ROUNDS;
	if (session->query.round_kinds)
		session->query.kinds = KINDS_OF_WAITS;
	digest_init(&digest, session_select(session), question_limit(question, WORST_SHOWN));
	session->selection.finds_rounds = with_waits && session->out->format != FORMAT_CSV;
	do {
		if (!selection_run(&session->selection, &digest.analysis, err))
			return false;
	} while (!volumes_finish(&digest.windows));
	if (with_waits && holds_only_others(session)) {
		session->selection.matched++;
		return write_summary(session, &digest, false, err);
	}
	return session_check(session, err) && write_summary(session, &digest, with_waits, err);
}
