#include "cli/session.h"

#include "cli/caveats.h"
#include "cli/messages.h"
#include "cli/open_waits.h"
#include "lttng/sched_tables.h"

const char *session_trace_name(const struct session *session)
{
	const char *name = session->members[session->focus].name;

	return strcmp(name, "-") == 0 ? "standard input" : name;
}

void session_focus(struct session *session, uint32_t trace)
{
	session->focus = trace;
	session->model = session->members[trace].model;
}

static bool check_each(struct session *session,
		       bool (*check)(const struct session *, struct error *), struct error *err)
{
	for (uint32_t trace = 0; trace < session->count; trace++) {
		session_focus(session, trace);
		if (!check(session, err))
			return false;
	}
	return true;
}

static bool check_cpus(const struct session *session, struct error *err)
{
	return model_survey(session->model)->has_cpu_column ||
	       error_set(err, "does not say on which CPU events happened; print it again with "
			      "perf script -F +cpu, from a recording made with -a");
}

bool session_has_nanoseconds(const struct session *session)
{
	enum time_unit unit = model_info(session->model)->time_unit;

	return unit == TIME_IN_NS ||
	       (unit == TIME_IN_CYCLES && session->request->cycles_per_second);
}

/* function_graph states each call's duration. */
static bool needs_no_clock(const struct session *session, const struct subject *subject)
{
	return model_info(session->model)->time_unit == TIME_ABSENT &&
	       subject == &subjects[SUBJECT_CALLS] &&
	       !survey_has(model_survey(session->model), EVENT_SLICE_BEGIN);
}

static bool check_clock(const struct session *session, struct error *err)
{
	const struct trace_info *info = model_info(session->model);
	const struct query *query = &session->query;

	if (info->time_unit == TIME_IN_NS && session->request->cycles_per_second)
		return error_set(err, "has its times in nanoseconds already; leave out --clock-hz");
	if (needs_no_clock(session, session->request->subject) && !query->begin.kind &&
	    !query->end.kind && !query_has_windows(query))
		return true;
	return session_check_times(session, err);
}

bool session_check_times(const struct session *session, struct error *err)
{
	const struct trace_info *info = model_info(session->model);

	if (session_has_nanoseconds(session))
		return true;
	if (info->time_unit == TIME_ABSENT)
		return error_set(err, "has no timestamps; print it again with the ftrace option "
				      "funcgraph-abstime");
	if (info->time_unit == TIME_IN_CYCLES)
		return error_set(
			err, "has times that are counts, not nanoseconds; if they are cycles, "
			     "give their frequency with --clock-hz, or record with the clock mono");
	return error_set(err,
			 "was recorded with the clock %s, which cannot measure a duration; "
			 "record with the clock mono",
			 names_text(info->names, info->clock));
}

bool session_can_show(const struct session *session, const struct subject *subject)
{
	const struct survey *survey = model_survey(session->model);

	return subject_is_held(subject, survey) &&
	       (session_has_nanoseconds(session) || needs_no_clock(session, subject)) &&
	       (survey->has_cpu_column || subject != &subjects[SUBJECT_IRQS]);
}

static bool check_events(const struct session *session, struct error *err)
{
	const struct survey *survey = model_survey(session->model);
	const struct trace_info *info = model_info(session->model);
	const struct subject *subject = session->request->subject;
	kind_set kinds = session->query.kinds;

	if (!survey->events && error_is_set(&info->damage))
		return error_set(err,
				 "has no event that can be read, as %s; copy or record it again",
				 info->damage.text);
	if (!subject_is_of_threads(subject))
		return (subject_is_held(subject, survey) ||
			error_set(err, "has no events that show %s; record %s", subject->many,
				  subject->events)) &&
		       (survey->has_cpu_column || subject != &subjects[SUBJECT_IRQS] ||
			check_cpus(session, err));
	if (!survey_has(survey, EVENT_SWITCH) && survey_count_of(survey, info, "sched_switch"))
		return error_set(err,
				 "words sched_switch in a way that whylate does not know; give it "
				 "the recording itself, or the output of trace-cmd report -R");
	if (!survey_has(survey, EVENT_SWITCH))
		return error_set(
			err, "has no %s; record sched_switch, sched_waking and sched_wakeup_new",
			survey->events ? "sched_switch events" : "events");
	if (session->request->origin == FROM_WAKEUP && (kinds & KIND_BIT(KIND_WOKEN)) &&
	    !survey_has(survey, EVENT_WAKEUP))
		return error_set(err,
				 "has no sched_wakeup events; record them, or leave out --from");
	if (session->request->origin == FROM_TIMER && (kinds & KIND_BIT(KIND_WOKEN)) &&
	    !survey_has_timers(survey))
		return error_set(
			err, "does not tell when timers were due; record hrtimer_start, "
			     "hrtimer_expire_entry and hrtimer_expire_exit, or leave out --from");
	if (!(kinds & ~KINDS_OF_WAKE_UPS) && !survey_has_wakes(survey) &&
	    !survey_has(survey, EVENT_WAKEUP_NEW))
		return error_set(err,
				 "has no wake-up events, so wake-up latency cannot be measured; "
				 "record sched_waking and sched_wakeup_new");
	if ((session->query.cpus.count || (session->query.by & BY_CPU)) && !survey->has_cpu_column)
		return check_cpus(session, err);
	return true;
}

static bool check_processes(const struct session *session, struct error *err)
{
	const struct threads *threads = model_threads(session->model);

	if (!session->selection.sink.wants_processes)
		return true;
	for (uint32_t id = 1; id < threads->limit; id++)
		if (threads_at(threads, id)->pid != TID_NONE || threads_at(threads, id)->sibling)
			return true;
	return error_set(err,
			 "does not tell which process a thread is in; use --tid or --comm, or "
			 "record with the ftrace option record-tgid or the event task_newtask");
}

static bool check_dates(const struct session *session, struct error *err)
{
	const struct survey *survey = model_survey(session->model);
	const struct query *query = &session->request->query;

	if ((query->begin.kind == MOMENT_TIME_OF_DAY ||
	     session->request->at.kind == MOMENT_TIME_OF_DAY ||
	     query->end.kind == MOMENT_TIME_OF_DAY) &&
	    !times_share_date(survey->start_ns, survey->end_ns, query->gmt))
		return error_set(err, "spans more than one day; give the date too, as in "
				      "'2026-01-31 14:03:22'");
	return true;
}

bool session_check_holders(struct session *session, struct error *err)
{
	return check_each(session, check_cpus, err);
}

bool session_check(struct session *session, struct error *err)
{
	progress_hide();
	session->out->gmt = session->query.gmt;
	session->out->time_of_day = true;
	for (uint32_t trace = 0; trace < session->count; trace++)
		session->out->time_of_day &=
			time_is_wall_clock(model_survey(session->members[trace].model)->start_ns);
	session->open_waits.count = 0;
	if (session->out->format == FORMAT_JSON && (session->query.kinds & KINDS_OF_WAITS)) {
		open_waits_write_json(session, &session->open_waits);
		text_string(&session->open_waits);
	}
	return check_each(session, check_events, err) && check_each(session, check_clock, err) &&
	       check_each(session, check_processes, err) && check_each(session, check_dates, err);
}

struct selection *session_select(struct session *session)
{
	selection_init(&session->selection, session->model, &session->query);
	session->selection.members = session->members;
	session->selection.member_count = session->count;
	return &session->selection;
}

bool session_view(struct session *session, struct view *view, struct error *err)
{
	return selection_run(&session->selection, view, err) && session_check(session, err);
}

void session_add_facts(const struct session *session, struct row *row)
{
	uint64_t lost_events = 0;
	uint64_t left_out = 0;
	bool damaged = false;

	for (const struct member *member = session->members;
	     member < session->members + session->count; member++) {
		lost_events += model_survey(member->model)->lost_events;
		left_out += quality_left_out(model_quality(member->model));
		damaged |= error_is_set(&model_info(member->model)->damage);
	}
	row_count(row, "lost_events", NULL, lost_events);
	row_count(row, "left_out", NULL, left_out);
	row_flag(row, "damaged", damaged);
	if (session->open_waits.count)
		row_text(row, "open_waits", NULL, session->open_waits.items)->type = CELL_JSON;
}

void session_open_table(const struct session *session, struct table *table,
			const struct row *columns)
{
	struct row about = { 0 };

	session_add_facts(session, &about);
	table_open(table, session->out, columns, &about);
}

void session_list(const struct session *session, const struct listing *listing, const char *sort,
		  size_t limit)
{
	struct row columns = { 0 };
	struct table table;

	listing->fill(listing->data, listing->count, &columns);
	session_open_table(session, &table, &columns);
	table_list(&table, listing, sort, limit);
	table_close(&table);
}

void report_failure(const struct request *request, struct output *out, const char *words)
{
	if (request->lttng.mi)
		lami_write_error(&out->text, words);
	else
		message("%s", words);
}

static void print_progress(struct session *session, float done)
{
	session->progress = done;
	text_printf(&session->out->text, "%.2f\n", done);
	output_flush(session->out);
}

static void show_progress(void *owner, float done)
{
	struct session *session = owner;

	if (session->quiet)
		return;
	if (!session->request->lttng.mi) {
		progress_show(done);
		return;
	}
	/* It must not go back, and how many passes there will be is not known: each does half the
	 * rest. */
	if (done < session->pass_progress)
		session->pass_start = session->progress;
	session->pass_progress = done;
	done = session->pass_start + (1 - session->pass_start) * done / 2;
	if (done >= session->progress + 0.01F)
		print_progress(session, done);
}

void session_end_progress(struct session *session)
{
	progress_hide();
	if (!session->quiet && session->request->lttng.mi)
		print_progress(session, 1);
	session->quiet = true;
}

void session_conclude(struct session *session)
{
	if (session->has_concluded)
		return;
	session->has_concluded = true;
	output_flush(session->out);
	for (uint32_t trace = 0; trace < session->count; trace++) {
		session_focus(session, trace);
		if (!session->out->failure)
			caveats_warn(session);
		if (error_is_set(&model_info(session->model)->damage) &&
		    session->status == STATUS_DONE)
			session->status = STATUS_PARTIAL;
	}
}

bool session_blame_output(struct session *session, bool ok)
{
	session->trace_is_blameless = !ok;
	return ok;
}

bool session_delegate(const struct session *session, const struct request *request,
		      struct error *err)
{
	struct trace **trace = &session->traces[session->focus];
	struct member member = { model_new(trace_events(*trace),
					   &(struct model_options){ request->origin }),
				 session->members[session->focus].name };
	struct session deputy = { request,
				  session->out,
				  &member,
				  trace,
				  1,
				  .model = member.model,
				  .query = request->query };
	bool ok = request->command->run(&deputy, err);

	selection_clear(&deputy.selection);
	text_clear(&deputy.open_waits);
	model_free(member.model);
	return ok;
}

static bool open_traces(struct session *session, struct names *names, struct error *err)
{
	const struct request *request = session->request;
	struct trace_options reading = { request->jobs, names, request->cycles_per_second };

	for (; session->count < request->paths.count; session->count++) {
		struct member *member = &session->members[session->focus = session->count];
		struct trace *trace = trace_open(
			member->name = request->paths.items[session->count], &reading, err);

		if (!trace)
			return false;
		session->traces[session->count] = trace;
		member->model = model_new(
			trace_events(trace),
			&(struct model_options){ request->origin, show_progress, session });
	}
	session_focus(session, 0);
	return true;
}

enum status session_run(const struct request *request, struct output *out)
{
	struct session session = { request, out,
				   alloc_zeroed(request->paths.count, sizeof(struct member)),
				   alloc_zeroed(request->paths.count, sizeof(struct trace *)),
				   .query = request->query };
	struct names *names = names_new();
	struct error err = { { 0 } };

	if (open_traces(&session, names, &err) && request->command->run(&session, &err)) {
		session_conclude(&session);
	} else {
		if (session.selection.has_failed)
			session.focus = session.selection.trace;
		if (!session.trace_is_blameless)
			error_set(&err, "%.200s: %s", session_trace_name(&session), err.text);
		report_failure(request, out, err.text);
		session.status = STATUS_FAILED;
	}
	selection_clear(&session.selection);
	text_clear(&session.open_waits);
	for (uint32_t trace = 0; trace < session.count; trace++) {
		model_free(session.members[trace].model);
		trace_close(session.traces[trace]);
	}
	free(session.members);
	free(session.traces);
	names_free(names);
	return session.status;
}
