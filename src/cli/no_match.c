#include "cli/no_match.h"

#include "analysis/suggest.h"
#include "report/escape.h"
#include "report/units.h"

static void add_quoted(struct text *line, const char *name)
{
	text_add_char(line, '\'');
	escape_for_terminal(line, name);
	text_add_char(line, '\'');
}

static void add_suggestions(struct text *line, const struct suggestions *near,
			    const char *otherwise)
{
	for (size_t i = 0; i < near->count; i++) {
		text_add(line, !i ? "; did you mean " : i + 1 < near->count ? ", " : " or ");
		add_quoted(line, near->names[i]);
	}
	text_add(line, near->count ? "?" : otherwise);
}

static bool explain_comm(const struct session *session, struct text *line)
{
	const struct threads *threads = model_threads(session->model);
	const struct names *names = model_info(session->model)->names;
	const struct globs *globs = &session->query.comms;
	struct suggestions near = { .wanted = globs->items[globs->count > 1] };

	for (uint32_t id = 1; id < threads->limit; id++) {
		const char *last = names_text(names, threads_at(threads, id)->comm);

		if (globs_allow(globs, last) ||
		    globs_allow(globs, names_text(names, threads_at(threads, id)->first_comm)))
			return false;
		suggestions_offer(&near, last);
	}
	text_add(line, "no thread matches --comm ");
	add_quoted(line, globs->items[0]);
	add_suggestions(line, &near, "; whylate stats --all lists the threads");
	return true;
}

/* The selection has met every name that an interval had. */
static bool explain_name(const struct session *session, struct text *line)
{
	const struct names *names = model_info(session->model)->names;
	const struct verdicts *met = &session->selection.names;
	const struct globs *globs = &session->query.names;
	struct suggestions near = { .wanted = globs->items[0] };

	for (name_id name = 1; name < met->count; name++) {
		if (met->items[name] && globs_allow(globs, names_text(names, name)))
			return false;
		if (met->items[name])
			suggestions_offer(&near, names_text(names, name));
	}
	if (met->count <= 1)
		return false;
	text_printf(line, "no %s is named ", session->request->subject->one);
	add_quoted(line, globs->items[0]);
	add_suggestions(line, &near, "; whylate stats with --of lists the names");
	return true;
}

static bool explain_ids(const struct session *session, struct text *line)
{
	const struct threads *threads = model_threads(session->model);
	bool has_tid = false;
	bool has_pid = false;

	for (uint32_t id = 1; id < threads->limit; id++) {
		has_tid |= ranges_allow(&session->query.tids, threads_at(threads, id)->tid);
		has_pid |= query_has_process_of(&session->query, threads_at(threads, id));
	}
	if ((has_tid && has_pid) || threads->limit == 1)
		return false;
	text_printf(line, "no thread matches %s; whylate stats --all lists the threads",
		    has_tid ? "--pid" : "--tid");
	return true;
}

static bool explain_time(const struct session *session, struct text *line)
{
	const struct survey *survey = model_survey(session->model);

	if (session->count > 1 || (session->selection.begin_ns <= survey->end_ns &&
				   session->selection.end_ns >= survey->start_ns))
		return false;
	text_add(line, "nothing matches --begin and --end, as the trace runs from ");
	output_time(session->out, line, survey->start_ns);
	text_add(line, " to ");
	output_time(session->out, line, survey->end_ns);
	text_add(line, "; write +1.5s for a time from its start");
	return true;
}

static void explain_rest(const struct session *session, struct text *line)
{
	const struct subject *subject = session->request->subject;
	const struct selection *selection = &session->selection;

	if (session->query.names.count && subject_is_of_threads(subject)) {
		text_printf(line,
			    "nothing matches --name, as %s have no name; --comm chooses threads",
			    subject->name);
	} else if (session->query.periods && !selection->periods.all.count) {
		text_add(line,
			 "no event begins a --period; whylate events shows their names and fields");
	} else if (session->count > 1) {
		text_printf(line, "no %s matches the filters", subject->one);
		return;
	} else if (selection->offered) {
		text_printf(line, "no %s matches the filters, out of ", subject->one);
		units_count(line, selection->offered);
	} else {
		text_printf(line, "no %s %s", subject->one,
			    session->query.kinds == subject->kinds ?
				    "starts and ends within the trace" :
				    "matches --kind");
	}
	if (selection->matched_open) {
		text_add(line, "; ");
		units_count_of(line, selection->matched_open, "wait is", "waits are");
		text_add(line, " still open when the trace ends, as whylate summary shows");
	}
}

void no_match_explain(struct session *session, struct text *line)
{
	if (!(session->query.comms.count && explain_comm(session, line)) &&
	    !explain_ids(session, line) && !explain_time(session, line) &&
	    !(session->query.names.count && explain_name(session, line)))
		explain_rest(session, line);
	text_add_char(line, '\n');
}
