#include "report/blame_causes.h"

#include "output/units.h"
#include "session/requirements.h"
#include "why/answer_rows.h"
#include "why/cause_totals.h"

struct cause_row {
	struct group_cells group;
	struct cause_cells cause;
	int64_t held_ns;
	double share;
};

static const struct column share_columns[] = {
	{ "held_ns", "Waited for", CELL_DURATION, AT(cause_row, held_ns) },
	{ "share", "Share", CELL_SHARE, AT(cause_row, share) },
	{ NULL, "", CELL_BAR, AT(cause_row, share) },
	{ 0 },
};

struct cause_listing {
	const struct session *session;
	const struct cause_totals *totals;
	int64_t *group_ns;
	struct cause_row row;
	struct text name;
	struct text label;
};

void blame_causes_columns(const struct question *question, struct column *columns)
{
	group_columns(columns, question, question_groups(question, 0), PLACE_IN_HEADING);
	cause_columns(columns, offsetof(struct cause_row, cause));
	columns_add(columns, share_columns, 0);
}

static const void *row_at(void *data, size_t index)
{
	struct cause_listing *listing = data;
	const struct model *model = listing->session->model;
	const struct groups *groups = &listing->totals->groups;
	const struct cause_total *total = &listing->totals->totals.items[index];
	struct holder_cells *by = &listing->row.cause.by;

	listing->row =
		(struct cause_row){ group_cells(groups, &groups->keys.items[total->group]),
				    cause_cells(model, total->cause, total->by, &listing->name),
				    total->total_ns,
				    share_of(total->total_ns, listing->group_ns[total->group]) };
	listing->label.count = 0;
	if (total->cause->name_culprit && by->name)
		text_printf(&listing->label, "%s %s", by->kind, by->name);
	else
		actor_describe(&listing->label, model, total->by, NAME_NONE);
	by->label = total->by ? text_string(&listing->label) : NULL;
	return &listing->row;
}

static uint64_t group_of(void *data, size_t index)
{
	return ((const struct cause_listing *)data)->totals->totals.items[index].group;
}

/* Each cause's sum, from the largest. */
static void sum_up(void *data, struct table *table, size_t first, size_t end)
{
	const struct cause_listing *listing = data;
	const struct cause_total *totals = listing->totals->totals.items;
	int64_t sums_ns[CAUSE_COUNT] = { 0 };
	struct text line = { 0 };

	for (size_t i = first; table->grid && i < end; i++)
		sums_ns[cause_index(totals[i].cause)] =
			add_saturating(sums_ns[cause_index(totals[i].cause)], totals[i].total_ns);
	for (;;) {
		size_t largest = cause_largest(sums_ns);

		if (!sums_ns[largest])
			break;
		text_printf(&line, "%s%s ", line.count ? ", " : "In all: ", causes[largest]->name);
		units_duration(&line, sums_ns[largest]);
		sums_ns[largest] = 0;
	}
	if (line.count)
		grid_note(table->grid, text_string(&line));
	text_clear(&line);
}

bool blame_causes_run(struct session *session, struct error *err)
{
	const struct question *question = session->question;
	struct cause_totals totals;
	struct cause_listing listing = { session, &totals };
	struct column columns[COLUMN_LIMIT] = { 0 };
	bool ok = cause_totals_run(&totals, session_select(session), question_groups(question, 0),
				   err) &&
		  session_check(session, err) && session_check_holders(session, err);

	listing.group_ns = alloc_zeroed(totals.groups.keys.count, sizeof(*listing.group_ns));
	for (size_t i = 0; i < totals.totals.count; i++) {
		const struct cause_total *total = &totals.totals.items[i];

		listing.group_ns[total->group] =
			add_saturating(listing.group_ns[total->group], total->total_ns);
	}
	blame_causes_columns(question, columns);
	if (ok)
		session_list(session,
			     &(struct listing){ columns, totals.totals.count, row_at, group_of,
						sum_up, &listing },
			     question->sort, question->limit);
	free(listing.group_ns);
	text_clear(&listing.name);
	text_clear(&listing.label);
	cause_totals_clear(&totals);
	return ok;
}
