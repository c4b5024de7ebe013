#include "cli/caveats.h"
#include "cli/output_file.h"
#include "cli/view_file.h"
#include "cli/view_server.h"

#define DEFAULT_LIMIT 20

/* A trace with no switches opens on what it does hold, or on its events alone. */
static bool choose_subject(struct session *session, struct request *request)
{
	const struct survey *survey = model_survey(session->model);

	if (request->subject != subjects ||
	    survey_count_of(survey, model_info(session->model), "sched_switch"))
		return true;
	for (const struct subject *subject = &subjects[SUBJECT_CALLS];
	     subject < subjects + SUBJECT_COUNT; subject++) {
		if (subject_is_held(subject, survey)) {
			request->subject = subject;
			session->query.kinds = request->query.kinds = subject->kinds;
			return true;
		}
	}
	if (survey->events)
		session->query.kinds = 0;
	return !survey->events;
}

static bool check_trace(struct session *session, struct request *request, struct error *err)
{
	const struct survey *survey = model_survey(session->model);
	const struct query *query = &request->query;
	int64_t begin_ns = 0;
	int64_t end_ns = INT64_MAX;
	bool has_subject;

	if (!model_settle(session->model, err))
		return false;
	has_subject = choose_subject(session, request);
	session_select(session);
	if ((has_subject && !session_check(session, err)) || !session_check_times(session, err) ||
	    !moment_resolve(&query->begin, survey->start_ns, query->gmt, &begin_ns, err) ||
	    !moment_resolve(&query->end, survey->start_ns, query->gmt, &end_ns, err))
		return false;
	if (begin_ns > end_ns)
		return error_set(err, "--begin is after --end");
	return (begin_ns <= survey->end_ns && end_ns >= survey->start_ns) ||
	       error_set(err, "does not cover that time; whylate info gives its start and end");
}

static bool make_chart(struct viewer *viewer, struct error *err)
{
	struct session *session = viewer->session;
	const struct request *request = session->request;

	viewer->chart = chart_new(&session->selection, &request->query, &session->query,
				  request->has_limit ? request->limit : DEFAULT_LIMIT);
	if (!chart_run(viewer->chart, err))
		return false;
	session_end_progress(session);
	session->out->time_of_day = false;
	session_conclude(session);
	return true;
}

static bool serve(struct viewer *viewer, struct request *request, struct error *err)
{
	struct server *server = server_open(request->port, err);
	bool ok = session_blame_output(viewer->session, server) &&
		  check_trace(viewer->session, request, err) &&
		  view_start_serving(viewer, server, err);

	if (ok) {
		ok = make_chart(viewer, err);
		view_serve(viewer, ok ? NULL : err);
	}
	server_close(server);
	return ok;
}

static bool write_file(struct viewer *viewer, struct request *request, struct error *err)
{
	struct replacement file = { 0 };
	bool ok = output_file_open(viewer->session, &file, err) &&
		  check_trace(viewer->session, request, err) && make_chart(viewer, err) &&
		  view_write_file(viewer, &file, err) &&
		  session_blame_output(viewer->session, replacement_commit(&file, err));

	replacement_abandon(&file);
	return ok;
}

static bool run_view(struct session *session, struct error *err)
{
	const struct request *asked = session->request;
	struct request request = *asked;
	struct viewer viewer = { session, .unready = PTHREAD_MUTEX_INITIALIZER };
	bool ok;

	session->request = &request;
	ok = request.output ? write_file(&viewer, &request, err) : serve(&viewer, &request, err);
	casebook_clear(&viewer.casebook);
	chart_free(viewer.chart);
	session->request = asked;
	return ok;
}

static bool check_view(const struct request *request, struct error *err)
{
	if (request->output && (request->port || request->no_browser))
		return error_set(err,
				 "-o writes a file, so --port and --no-browser do not go with it");
	if (request->format != FORMAT_TEXT)
		return error_set(err, "view makes a page; leave out --format");
	return answer_check_origin(request, err);
}

const struct command view_command = {
	.name = "view",
	.answers = "the timechart, in a browser or as one HTML file",
	.description =
		"Opens a timechart at the worst delay, with its explanation. It is served on "
		"127.0.0.1 until Ctrl-C, or written with -o to a file that works offline. It "
		"shows the whole trace; filters choose what it ranks and counts. A large trace's "
		"file has full detail around the worst delays, or from --begin to --end.",
	.examples = { { "view --comm audio trace.dat", "see why audio was late" },
		      { "view -o report.html trace.dat", "a file for a bug report" },
		      { "view --port 8080 --no-browser trace.dat",
			"for ssh -L 8080:127.0.0.1:8080" } },
	.option_sets = (OPTIONS_OF_VIEWS & ~OPTIONS_WINDOWS) | OPTIONS_OUTPUT | OPTIONS_SERVER,
	.check = check_view,
	.run = run_view,
};
