#include "chart/viewer.h"

#define DEFAULT_LIMIT 20

/* A trace with no switches opens on what it does hold, or on its events alone. */
static bool choose_subject(struct session *session, struct question *question)
{
	const struct survey *survey = model_survey(session->model);

	if (question->subject != subjects ||
	    survey_count_of(survey, model_info(session->model), "sched_switch"))
		return true;
	for (const struct subject *subject = &subjects[SUBJECT_CALLS];
	     subject < subjects + SUBJECT_COUNT; subject++) {
		if (subject_is_held(subject, survey)) {
			question->subject = subject;
			session->query.kinds = question->query.kinds = subject->kinds;
			return true;
		}
	}
	if (survey->events)
		session->query.kinds = 0;
	return !survey->events;
}

bool viewer_check_trace(struct viewer *viewer, struct error *err)
{
	struct session *session = viewer->session;
	const struct survey *survey = model_survey(session->model);
	const struct query *query = &viewer->question.query;
	int64_t begin_ns = 0;
	int64_t end_ns = INT64_MAX;

	if (!model_settle(session->model, err))
		return false;
	bool has_subject = choose_subject(session, &viewer->question);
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

bool viewer_make_chart(struct viewer *viewer, struct error *err)
{
	struct session *session = viewer->session;

	session->out->time_of_day = false;
	return chart_make(&viewer->chart, &session->selection, &viewer->question.query,
			  &session->query, question_limit(&viewer->question, DEFAULT_LIMIT), err);
}

void viewer_init(struct viewer *viewer, struct session *session)
{
	*viewer = (struct viewer){ session, session->question, *session->question,
				   .unready = PTHREAD_MUTEX_INITIALIZER };
	session->question = &viewer->question;
}

void viewer_clear(struct viewer *viewer)
{
	diagnosis_cache_clear(&viewer->cache);
	chart_clear(&viewer->chart);
	viewer->session->question = viewer->asked;
}
