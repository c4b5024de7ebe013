#include "report/baseline.h"

#include "session/common_columns.h"

unsigned baseline_grouping(unsigned by)
{
	return (by & BY_THREAD) ? (by & ~(unsigned)BY_THREAD) | BY_COMM : by;
}

static size_t first_figure(struct baseline_runs *runs, const struct groups *groups, uint32_t group)
{
	struct group_cells cells = group_cells(groups, group);
	SCOPED(text) key = { 0 };

	text_printf(&key, "%s\n%s\n%s\n%s\n%d\n%u", cells.comm ?: "", cells.name ?: "",
		    cells.stack ?: "", cells.kind ?: "", cells.prio, cells.cpu);
	size_t first = names_intern(runs->groups, text_span(&key)) * runs->assertions->count;
	while (runs->figures.count < first + runs->assertions->count)
		ARRAY_PUSH(&runs->figures, TIME_NONE);
	return first;
}

static int64_t looser(int64_t a, int64_t b, bool is_upper)
{
	if (a == TIME_NONE || b == TIME_NONE)
		return a == TIME_NONE ? b : a;
	return is_upper ? MAX(a, b) : MIN(a, b);
}

static void take_figures(struct baseline_runs *runs, const struct checks *checks)
{
	for (uint32_t group = 0; group < checks->stats.groups.keys.count; group++) {
		size_t first = first_figure(runs, &checks->stats.groups, group);

		for (size_t place = 0; place < runs->assertions->count; place++)
			runs->figures.items[first + place] =
				looser(runs->figures.items[first + place],
				       checks_outcome(checks, group, place).figure,
				       runs->assertions->items[place].is_upper);
	}
}

static bool read_run(struct baseline_runs *runs, struct session *session, const char *path,
		     struct error *err)
{
	struct question question = *session->question;
	struct output unused = { 0 };
	struct session own = { &question, &unused };
	struct checks checks = { 0 };

	question.paths.items = &path;
	question.paths.count = 1;
	bool ok = session_open(&own, err);
	if (ok) {
		checks_init(&checks, session_select(&own),
			    baseline_grouping(question_groups(&question, 0)), runs->assertions);
		ok = session_analyse(&own, &checks.analysis, err);
	}
	/* Its figures would be too low or too high, and so would every limit. */
	if (ok && error_is_set(&model_info(own.model)->damage))
		ok = error_set(err, "is damaged: %s", model_info(own.model)->damage.text);
	if (ok) {
		take_figures(runs, &checks);
		caveats_note(&own);
	}
	for (size_t at = 0; at < own.notes.count; at += strlen(own.notes.items + at) + 1)
		notes_add(&session->notes, "the baseline %s: %s", path, own.notes.items + at);
	checks_clear(&checks);
	session_close(&own);
	return ok ||
	       error_set(err, "cannot be checked, as the baseline %.200s: %s", path, err->text);
}

bool baseline_runs_read(struct baseline_runs *runs, struct session *session, struct error *err)
{
	*runs = (struct baseline_runs){ &session->question->assertions, names_new() };
	foreach (path, &session->question->baselines)
		if (!read_run(runs, session, *path, err))
			return false;
	return true;
}

int64_t baseline_figure(void *owner, const struct groups *groups, uint32_t group, size_t place)
{
	struct baseline_runs *runs = owner;
	int64_t strictest = TIME_NONE;

	if (group != NO_GROUP) {
		size_t first = first_figure(runs, groups, group);

		return runs->figures.items[first + place];
	}
	for (size_t at = place; at < runs->figures.count; at += runs->assertions->count)
		strictest = looser(strictest, runs->figures.items[at],
				   !runs->assertions->items[place].is_upper);
	return strictest;
}

void baseline_runs_clear(struct baseline_runs *runs)
{
	names_free(runs->groups);
	free(runs->figures.items);
}
