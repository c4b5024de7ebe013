#include "report/baseline.h"

#include "report/check_doubts.h"
#include "session/common_columns.h"

bool baseline_has_sums(const struct assertions *assertions)
{
	foreach (assertion, assertions)
		if (assertion->ratio &&
		    (assertion->measure == MEASURE_COUNT || assertion->measure == MEASURE_TOTAL))
			return true;
	return false;
}

static size_t first_figure(struct baseline_runs *runs, const struct groups *groups, uint32_t group)
{
	struct group_cells cells = group_cells(groups, group);
	SCOPED(text) key = { 0 };

	text_add(&key, " ");
	if (groups->by & BY_COMM)
		text_printf(&key, " %s", cells.comm ?: "?");
	if (groups->by & BY_NAME)
		text_printf(&key, " %s", cells.name ?: "?");
	if (groups->by & BY_STACK)
		text_printf(&key, " %s", cells.stack ?: "?");
	if (groups->by & BY_KIND)
		text_printf(&key, " %s", cells.kind ?: "?");
	if (groups->by & BY_PRIO)
		text_printf(&key, " priority %d", cells.prio);
	if (groups->by & BY_CPU)
		text_printf(&key, " CPU %u", cells.cpu);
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

static void take_figures(struct baseline_runs *runs, const struct checks *checks, uint32_t group)
{
	size_t first = first_figure(runs, &checks->stats.groups, group);

	for (size_t place = 0; place < runs->assertions->count; place++)
		runs->figures.items[first + place] =
			looser(runs->figures.items[first + place],
			       checks_outcome(checks, group, place).figure,
			       runs->assertions->items[place].is_upper);
}

/* Its figures would be too low or too high, and so would the limits. */
static bool check_run(const struct baseline_runs *runs, struct session *own, struct error *err)
{
	const struct trace_info *info = model_info(own->model);

	if (error_is_set(&info->damage))
		return error_set(err, "is damaged: %s", info->damage.text);
	return !baseline_has_sums(runs->assertions) || !model_survey(own->model)->lost_events ||
	       error_set(err, "has lost events, so its counts and totals are too low");
}

static bool read_run(struct baseline_runs *runs, struct session *session, const char **path,
		     struct error *err)
{
	const struct question *question = session->question;
	struct open_baseline *run = NEW(struct open_baseline);
	struct session *own = &run->session;
	struct checks checks = { 0 };
	AUTO_FREE struct assertions plain = { 0 };
	unsigned by =
		groups_across_runs(question->has_by ? question->query.by : 0) & ~(unsigned)BY_TRACE;

	*run = (struct open_baseline){ *question,
				       output_like(session->out),
				       { &run->question, &run->style } };
	run->question.paths.items = path;
	run->question.paths.count = 1;
	ARRAY_PUSH(&runs->open, run);
	/* With a limit of 0, a wait that the trace ends in counts as it does in the check. */
	foreach (assertion, runs->assertions)
		ARRAY_PUSH(&plain,
			   (struct assertion){ assertion->text, assertion->measure,
					       assertion->millionths, assertion->is_upper });
	bool ok = session_open(own, err);
	if (ok) {
		checks_init(&checks, session_select(own), by, &plain);
		ok = session_analyse(own, &checks.analysis, err) && check_run(runs, own, err);
	}
	for (uint32_t group = 0; ok && group < checks.stats.groups.keys.count; group++)
		take_figures(runs, &checks, group);
	/* A run with no such interval has a count and a total all the same. */
	if (ok && !by && !checks.stats.groups.keys.count && !doubt_of_trace(own))
		take_figures(runs, &checks, NO_GROUP);
	if (ok && checks.stats.groups.keys.count)
		caveats_note(own);
	foreach_note (note, &own->notes)
		notes_add(&session->notes, "the baseline %s: %s", *path, note);
	checks_clear(&checks);
	return ok ||
	       error_set(err, "cannot be checked, as the baseline %.200s: %s", *path, err->text);
}

bool baseline_runs_read(struct baseline_runs *runs, struct session *session, struct error *err)
{
	*runs = (struct baseline_runs){ &session->question->assertions, names_new() };
	foreach (path, &session->question->baselines)
		if (!read_run(runs, session, path, err))
			return false;
	return true;
}

int64_t baseline_figure(void *owner, const struct groups *groups, uint32_t group, size_t place)
{
	struct baseline_runs *runs = owner;
	int64_t strictest = TIME_NONE;

	if (group != NO_GROUP) {
		size_t first = first_figure(runs, groups, group);

		ARRAY_EXTEND(&runs->is_met, first / runs->assertions->count + 1);
		runs->is_met.items[first / runs->assertions->count] = true;
		return runs->figures.items[first + place];
	}
	for (size_t at = place; at < runs->figures.count; at += runs->assertions->count)
		strictest = looser(strictest, runs->figures.items[at],
				   !runs->assertions->items[place].is_upper);
	return strictest;
}

bool baseline_find_lost_group(const struct baseline_runs *runs, struct text *name)
{
	for (size_t at = 0; at < runs->figures.count; at++) {
		const struct assertion *assertion =
			&runs->assertions->items[at % runs->assertions->count];
		size_t group = at / runs->assertions->count;

		if (assertion->is_upper || runs->figures.items[at] <= 0 ||
		    (group < runs->is_met.count && runs->is_met.items[group]))
			continue;
		text_add_span(name,
			      span_trimmed(span_of(names_text(runs->groups, (name_id)group))));
		return true;
	}
	return false;
}

void baseline_runs_clear(struct baseline_runs *runs)
{
	foreach (run, &runs->open) {
		session_close(&(*run)->session);
		free(*run);
	}
	free(runs->open.items);
	names_free(runs->groups);
	free(runs->figures.items);
	free(runs->is_met.items);
}
