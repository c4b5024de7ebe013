#include "chart/viewer.h"

#include <fts.h>
#include <sys/stat.h>

#define DEFAULT_LIMIT 20
#define FINDING_LIMIT 10

/* It changes with any of the files that a trace is made of. */
static uint64_t stamp_of(const char *path)
{
	FTS *walk = strcmp(path, "-") != 0 ? fts_open((char *[]){ (char *)path, NULL },
						      FTS_LOGICAL | FTS_NOCHDIR, NULL) :
					     NULL;
	uint64_t stamp = 0;

	for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
		const struct stat *file = entry->fts_statp;

		if (entry->fts_info == FTS_F)
			stamp += hash_u64(hash_u64(file->st_ino) + (uint64_t)file->st_size) ^
				 hash_u64((uint64_t)file->st_mtim.tv_sec * NS_PER_S +
					  (uint64_t)file->st_mtim.tv_nsec);
	}
	if (walk)
		fts_close(walk);
	return stamp;
}

bool viewer_check_files(const struct viewer *viewer, struct error *err)
{
	return viewer->stamp == stamp_of(viewer->session->members->name) ||
	       error_set(err, "The trace has changed since whylate view read it, so its events "
			      "cannot be listed. Start whylate view again.");
}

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
	    !query_resolve_range(query, survey->start_ns, &begin_ns, &end_ns, err))
		return false;
	return (begin_ns <= survey->end_ns && end_ns >= survey->start_ns) ||
	       error_set(err, "does not cover that time; whylate info gives its start and end");
}

/* They are what why gives with the same options, unless the user has asked about something else. */
static void make_findings(struct viewer *viewer)
{
	struct session *session = viewer->session;
	const struct question *question = &viewer->question;
	struct query query = question->query;
	struct selection selection;

	if (!question->has_subject && !(query.kinds & KINDS_OF_ROUNDS))
		query.kinds = KINDS_OF_ROUNDS;
	if (!(query.kinds & KINDS_OF_ROUNDS) || !model_survey(session->model)->has_cpu_column ||
	    !subject_is_held(&subjects[SUBJECT_ROUNDS], model_survey(session->model)))
		return;
	selection_borrow(&selection, &session->selection, &query);
	findings_make(&viewer->findings, &selection, question_limit(question, FINDING_LIMIT),
		      false);
	selection_give_back(&selection);
	ARRAY_EXTEND(&viewer->answers, viewer->findings.count);
	for (size_t i = 0; i < viewer->findings.count; i++)
		answer_make_of_finding(&viewer->answers.items[i], viewer->chart.history,
				       &viewer->findings.items[i]);
	if (!viewer->findings.count)
		findings_describe_none(&viewer->no_findings, session->model, &viewer->findings,
				       &query);
}

bool viewer_make_chart(struct viewer *viewer, struct error *err)
{
	struct session *session = viewer->session;

	session->out->time_of_day = false;
	if (!chart_make(&viewer->chart, &session->selection, &viewer->question.query,
			&session->query, question_limit(&viewer->question, DEFAULT_LIMIT), err))
		return false;
	make_findings(viewer);
	return true;
}

void viewer_init(struct viewer *viewer, struct session *session)
{
	*viewer = (struct viewer){ session, session->question, *session->question,
				   .stamp = stamp_of(session->members->name) };
	session->question = &viewer->question;
}

void viewer_clear(struct viewer *viewer)
{
	foreach (answer, &viewer->answers)
		answer_clear(answer);
	free(viewer->answers.items);
	findings_clear(&viewer->findings);
	text_clear(&viewer->no_findings);
	diagnosis_cache_clear(&viewer->cache);
	chart_clear(&viewer->chart);
	viewer->session->question = viewer->asked;
}
