/* Why a question matched nothing. */
#include "session/session.h"

#include "output/actor_text.h"
#include "output/escape.h"
#include "query/suggest.h"

#include <inttypes.h>

static void add_suggestions(struct text *line, const struct suggestions *near,
			    const char *otherwise)
{
	for (size_t i = 0; i < near->count; i++) {
		text_add(line, !i ? "; did you mean " : i + 1 < near->count ? ", " : " or ");
		escape_printf(line, "'%s'", near->names[i]);
	}
	text_add(line, near->count ? "?" : otherwise);
}

/* A thread may have had the name for a while, neither at first nor at last. */
static bool was_met(const struct session *session, const struct verdicts *met, const char *glob,
		    struct suggestions *near)
{
	for (name_id name = 1; name < met->count; name++) {
		if (met->items[name] && glob_matches(glob, model_name(session->model, name)))
			return true;
		if (met->items[name] && near)
			suggestions_offer(near, model_name(session->model, name));
	}
	return false;
}

static bool explain_comm(const struct session *session, const char *glob, struct text *lines)
{
	struct suggestions near = { .wanted = glob };

	if (session->count == 1 && was_met(session, &session->selection.comms, glob, NULL))
		return false;
	foreach_thread (thread, model_threads(session->model)) {
		if (glob_matches(glob, model_name(session->model, thread->comm)) ||
		    glob_matches(glob, model_name(session->model, thread->first_comm)))
			return false;
		suggestions_offer(&near, model_name(session->model, thread->comm));
	}
	escape_printf(lines, "no thread matches %s '%s'",
		      session->question->comm_option ?: "--comm", glob);
	add_suggestions(lines, &near, "; whylate stats --all lists the threads");
	return true;
}

/* The selection has met the name of every interval that the other filters let through. */
static bool explain_name(const struct session *session, const char *glob, struct text *lines)
{
	struct suggestions near = { .wanted = glob };

	if (session->selection.names.count <= 1 ||
	    was_met(session, &session->selection.names, glob, &near))
		return false;
	escape_printf(lines, "no %s is named '%s'", session->question->subject->one, glob);
	add_suggestions(lines, &near, "; whylate stats with --of lists the names");
	return true;
}

/* A list with commas stands whole before its items, as a name may have a comma. */
static void explain_globs(const struct session *session, const struct globs *globs,
			  bool (*explain)(const struct session *, const char *, struct text *),
			  struct text *lines)
{
	for (size_t i = 0; i < globs->count; i++) {
		struct span items = span_of(globs->items[i]);
		size_t told = lines->count;
		bool is_unmatched = explain(session, globs->items[i], lines);

		if (!strchr(globs->items[i], ',')) {
			text_add(lines, is_unmatched ? "\n" : "");
			continue;
		}
		lines->count = told;
		for (; !is_unmatched && !span_is_empty(items); i++)
			span_split(&items, ',');
	}
}

static void explain_ids(const struct session *session, const struct range *range, bool of_processes,
			struct text *lines)
{
	const struct threads *threads = model_threads(session->model);

	foreach_thread (thread, threads) {
		int32_t number = of_processes ? thread_process(thread) : thread->tid;

		if (number >= range->low && number <= range->high)
			return;
	}
	if (threads->limit == 1 ||
	    (!range->low && !subject_is_of_threads(session->question->subject)))
		return;
	text_printf(lines, "no thread matches %s %" PRId64, of_processes ? "--pid" : "--tid",
		    range->low);
	if (range->high != range->low)
		text_printf(lines, "-%" PRId64, range->high);
	text_add(lines, "; whylate stats --all lists the threads\n");
}

void no_match_list_names(const struct session *session, struct text *lines)
{
	const struct query *query = &session->query;

	explain_globs(session, &query->comms, explain_comm, lines);
	foreach (range, &query->tids)
		explain_ids(session, range, false, lines);
	foreach (range, &query->pids)
		explain_ids(session, range, true, lines);
	explain_globs(session, &query->names, explain_name, lines);
}

void no_match_explain(const struct session *session, struct text *line)
{
	const struct survey *survey = model_survey(session->model);
	const struct subject *subject = session->question->subject;
	const struct selection *selection = &session->selection;

	if (session->count == 1 &&
	    (selection->begin_ns > survey->end_ns || selection->end_ns < survey->start_ns))
		text_printf(line,
			    "nothing matches --begin and --end, as the trace runs from %s to %s; "
			    "write +1.5s for a time from its start\n",
			    TIME_TEXT(session->out, survey->start_ns),
			    TIME_TEXT(session->out, survey->end_ns));
	else if (session->query.names.count && subject == &subjects[SUBJECT_ROUNDS] &&
		 !selection->offered)
		text_add(line,
			 "nothing matches --name, because the trace has no such slices to use as "
			 "rounds; to select threads, use --comm\n");
	else if (session->query.names.count && (subject->kinds & KINDS_OF_STATES))
		text_printf(line,
			    "nothing matches --name, because %s have no name; to select threads, "
			    "use --comm\n",
			    subject->name);
	else if (session->query.periods && !selection->periods.all.count)
		text_add(line, "no event begins a --period; whylate events shows their names and "
			       "fields\n");
	else if (session->count > 1)
		text_printf(line, "no %s matches the filters\n", subject->one);
	else if (selection->offered)
		text_printf(line, "no %s matches the filters, out of %s\n", subject->one,
			    COUNT_TEXT(selection->offered));
	else if (session->query.kinds == subject->kinds)
		text_printf(line, "no %s starts and ends within the trace\n", subject->one);
	else
		text_printf(line, "no %s matches --kind\n", subject->one);
}
