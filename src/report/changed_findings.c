#include "report/changed_findings.h"

#include "output/escape.h"

#define CHANGES_SHOWN 6

void trace_list_clear(struct trace_list *traces)
{
	foreach (trace, traces)
		trace_findings_clear(trace);
	free(traces->items);
}

bool trace_list_has_cause(const struct trace_list *traces, const struct cause *cause)
{
	foreach (trace, traces)
		foreach (finding, trace)
			if (finding->cause == cause->name)
				return true;
	return false;
}

static bool has_finding(const struct trace_list *traces, const struct kept_finding *finding)
{
	foreach (trace, traces)
		foreach (other, trace)
			if (!kept_findings_compare(other, finding))
				return true;
	return false;
}

static struct trace_findings findings_of(struct session *session, uint32_t trace)
{
	session_focus(session, trace);
	struct trace_findings found = { session_trace_name(session) };
	trace_findings_borrow(&found, session);
	return found;
}

bool new_findings_write(struct session *session, const struct baseline_runs *baselines)
{
	struct text *out = &session->out->text;
	SCOPED(trace_list) known = { 0 };
	bool has_any = false;

	foreach (run, &baselines->open) {
		ARRAY_PUSH(&known, findings_of(&(*run)->session, 0));
		if (error_is_set(&known.items[known.count - 1].failure))
			return false;
	}
	for (uint32_t trace = 0; trace < session->count; trace++) {
		struct trace_findings now = findings_of(session, trace);
		bool has_heading = false;

		foreach (finding, &now) {
			if (has_finding(&known, finding))
				continue;
			if (!has_heading) {
				text_add(out, "\nNew since the baseline, in ");
				escape_for_terminal(out, now.path);
				text_add(out, ":\n");
			}
			text_add_char(out, '\n');
			text_add_span(out, text_span(&finding->story));
			has_any = has_heading = true;
		}
		/* So that each is told once, it then counts as known. */
		ARRAY_PUSH(&known, now);
	}
	return has_any;
}

struct change_row {
	const struct kept_finding *finding;
	const char *victim;
	const char *cause;
	const char *culprit;
	int64_t worst_ns[2]; /* before and after; TIME_NONE on a side that does not have it */
	const char *change;
};

static const struct column change_columns[] = {
	{ NULL, "Thread", CELL_TEXT, AT(change_row, victim) },
	{ NULL, "Cause", CELL_TEXT, AT(change_row, cause) },
	{ NULL, "Culprit", CELL_TEXT, AT(change_row, culprit) },
	{ NULL, "Before", CELL_DURATION, AT(change_row, worst_ns[0]) },
	{ NULL, "After", CELL_DURATION, AT(change_row, worst_ns[1]) },
	{ NULL, "", CELL_TEXT, AT(change_row, change), .blank = true },
	{ 0 },
};

struct change_rows {
	ARRAY(struct change_row);
};

static void add_sighting(struct change_rows *rows, const struct kept_finding *finding,
			 bool is_after)
{
	size_t place = 0;

	while (place < rows->count && kept_findings_compare(rows->items[place].finding, finding))
		place++;
	if (place == rows->count)
		ARRAY_PUSH(rows, (struct change_row){ finding,
						      finding->victim,
						      finding->cause,
						      finding->culprit,
						      { TIME_NONE, TIME_NONE } });
	struct change_row *row = &rows->items[place];
	row->worst_ns[is_after] = MAX(row->worst_ns[is_after], finding->length_ns);
}

static int compare_changes(const void *a, const void *b)
{
	const struct change_row *left = a;
	const struct change_row *right = b;

	return COMPARE(!left->change, !right->change) ?:
		       COMPARE(MAX(right->worst_ns[0], right->worst_ns[1]), MAX(left->worst_ns[0], left->worst_ns[1])) ?:
		       kept_findings_compare(left->finding, right->finding);
}

static void take_findings(void *owner, const struct selection *selection)
{
	struct trace_list *all = owner;

	/* The run may have started over. */
	while (all->count > selection->trace)
		trace_findings_clear(&all->items[--all->count]);
	ARRAY_PUSH(all, (struct trace_findings){ 0 });
	trace_findings_take(&all->items[selection->trace], selection);
}

void changed_findings_gather(struct trace_list *all, struct selection *selection)
{
	selection->finds_rounds = true;
	selection->after_member = take_findings;
	selection->owner = all;
}

void changed_findings_write(const struct session *session, const struct trace_list *all)
{
	bool is_whole[2] = { true, true };
	AUTO_FREE struct change_rows rows = { 0 };

	foreach (trace, all) {
		bool is_after = trace >= all->items + session->before_count;

		/* A side that cannot show its findings must not pass for one that has none. */
		if (error_is_set(&trace->failure) || !trace->has_rounds)
			return;
		foreach (finding, trace)
			add_sighting(&rows, finding, is_after);
		is_whole[is_after] &= !trace->may_lack_some;
	}
	foreach (row, &rows)
		for (size_t side = 0; side < 2; side++)
			if (row->worst_ns[side] == TIME_NONE)
				row->change = !is_whole[side] ? "may be hidden" :
					      side	      ? "gone" :
								"new";
	ARRAY_SORT(&rows, compare_changes);
	table_open_part(session->out, change_columns, NULL,
			"Findings, with the worst round of each");
	size_t shown = MIN(rows.count, question_limit(session->question, CHANGES_SHOWN));
	for (size_t i = 0; i < shown; i++)
		table_row(session->out, &rows.items[i]);
	if (rows.count > shown)
		table_note(session->out, "and %s more; --limit shows them",
			   COUNT_TEXT(rows.count - shown));
	table_close(session->out);
}
