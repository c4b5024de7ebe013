#include "report/blame_causes.h"

#include "output/units.h"
#include "session/requirements.h"
#include "why/answer.h"
#include "why/cause_totals.h"

struct cause_listing {
	const struct session *session;
	const struct cause_totals *totals;
	int64_t *group_ns;
	struct text name;
	struct text label;
};

static void add_cells(struct row *row, const struct question *question,
		      struct cause_listing *listing, const struct cause_total *total)
{
	const struct groups *groups = listing ? &listing->totals->groups : NULL;
	const struct model *model = listing ? listing->session->model : NULL;
	int64_t group_ns = total ? listing->group_ns[total->group] : 0;
	struct cause_total shown = total ? *total : (struct cause_total){ 0 };

	columns_group(row, question_groups(question, 0), groups,
		      total ? &groups->keys.items[total->group] : NULL, PLACE_IN_HEADING);
	columns_cause(row, model, shown.cause, shown.by, listing ? &listing->name : NULL);
	if (total) {
		listing->label.count = 0;
		if (shown.cause->name_culprit && listing->name.count)
			text_printf(&listing->label, "%s %s", actor_kind_name(actor_kind(shown.by)),
				    text_string(&listing->name));
		else
			actor_describe(&listing->label, model, shown.by, NAME_NONE);
		row_text(row, NULL, "Cause", shown.cause->name);
		row_text(row, NULL, "By", shown.by ? text_string(&listing->label) : NULL);
	}
	row_duration(row, "held_ns", "Waited for", shown.total_ns);
	row_share(row, "share", "Share", shown.total_ns, group_ns);
	row_bar(row, shown.total_ns, group_ns);
}

void blame_causes_columns(const struct question *question, struct row *row)
{
	add_cells(row, question, NULL, NULL);
}

static void fill(void *data, size_t index, struct row *row)
{
	struct cause_listing *listing = data;

	add_cells(row, listing->session->question, listing,
		  index < listing->totals->totals.count ? &listing->totals->totals.items[index] :
							  NULL);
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
	bool ok = cause_totals_run(&totals, session_select(session), question_groups(question, 0),
				   err) &&
		  session_check(session, err) && session_check_holders(session, err);

	listing.group_ns = alloc_zeroed(totals.groups.keys.count, sizeof(*listing.group_ns));
	for (size_t i = 0; i < totals.totals.count; i++) {
		const struct cause_total *total = &totals.totals.items[i];

		listing.group_ns[total->group] =
			add_saturating(listing.group_ns[total->group], total->total_ns);
	}
	if (ok)
		session_list(
			session,
			&(struct listing){ totals.totals.count, fill, group_of, sum_up, &listing },
			question->sort, question->limit);
	free(listing.group_ns);
	text_clear(&listing.name);
	text_clear(&listing.label);
	cause_totals_clear(&totals);
	return ok;
}
