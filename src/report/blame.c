#include "report/reports.h"

#include "aggregate/blame.h"
#include "aggregate/volumes.h"
#include "output/paragraph.h"
#include "why/answer.h"
#include "why/round_causes.h"

struct blame_row {
	struct group_cells group;
	struct cause_cells cause;
};

/* Without --by cause, a total has only its culprit. */
struct blame_listing {
	struct listing listing;
	const struct model *model;
	const struct cause_total *totals;
	int64_t group_ns; /* of the group at hand */
	struct blame_row row;
};

void blame_columns(const struct question *question, struct column *columns)
{
	group_columns(columns, question, question_groups(question, 0), PLACE_IN_HEADING);
	if (question->by_cause)
		column_add(columns, (struct column){ "cause", "Cause", CELL_TEXT,
						     AT(blame_row, cause.name) });
	holder_columns(columns, offsetof(struct blame_row, cause.by),
		       question->by_cause ? "By" : "Held the CPU");
	columns_find(columns, "held_ns")->title = "Waited for";
	column_add(columns, (struct column){ NULL, "", CELL_BAR, AT(blame_row, cause.by.share) });
}

static const void *row_at(struct listing *listing, size_t index)
{
	struct blame_listing *blame = (struct blame_listing *)listing;
	const struct cause_total *total = &blame->totals[index];
	struct holder_cells *by = &blame->row.cause.by;

	if (total->cause)
		blame->row.cause = cause_cells(blame->model, total->cause, total->by);
	else
		*by = holder_cells(blame->model, total->by);
	if (total->cause && total->cause->name_culprit && by->name)
		by->label = label_printf(blame->model, "%s %s", by->kind, by->name);
	else if (by->kind)
		by->label = actor_label(blame->model, total->by, NAME_NONE);
	by->held_ns = total->total_ns;
	by->share = share_of(total->total_ns, blame->group_ns);
	return &blame->row;
}

/* Each cause's sum, from the largest. */
static void sum_up_causes(struct output *out, const struct cause_total *totals, size_t count)
{
	int64_t sums_ns[CAUSE_COUNT] = { 0 };
	SCOPED(text) line = { 0 };

	for (size_t i = 0; i < count; i++) {
		size_t cause = cause_index(totals[i].cause);

		sums_ns[cause] = add_saturating(sums_ns[cause], totals[i].total_ns);
	}
	for (size_t cause; sums_ns[cause = cause_largest(sums_ns)]; sums_ns[cause] = 0)
		text_printf(&line, "%s%s %s", line.count ? ", " : "", causes[cause]->name,
			    DURATION_TEXT(sums_ns[cause]));
	if (line.count)
		table_note(out, "In all: %s", text_string(&line));
}

/* By group, and then from the largest. */
static int compare_totals(const void *a, const void *b, void *names)
{
	const struct cause_total *left = a;
	const struct cause_total *right = b;

	return COMPARE(left->group, right->group)				    ?:
		       COMPARE(right->total_ns, left->total_ns)			    ?:
		       COMPARE(cause_index(left->cause), cause_index(right->cause)) ?:
		       actors_compare(names, left->by, right->by);
}

/* Groups are slow to compare, so each total's group is first replaced by its place in `order`. */
static void sort_totals(const struct groups *groups, const uint32_t *order,
			struct cause_total *totals, size_t count)
{
	AUTO_FREE uint32_t *places = alloc_zeroed(groups->keys.count, sizeof(*places));

	for (uint32_t place = 0; place < groups->keys.count; place++)
		places[order[place]] = place;
	for (size_t i = 0; i < count; i++)
		totals[i].group = places[totals[i].group];
	if (count)
		qsort_r(totals, count, sizeof(*totals), compare_totals,
			model_info(groups->selection->model)->names);
}

static void write_totals(const struct session *session, struct groups *groups,
			 struct cause_total *totals, size_t count, const struct ledger *pruned)
{
	const struct question *question = session->question;
	struct blame_listing rows = { { session->out->table.columns, row_at, question->sort,
					question->limit },
				      session->model,
				      totals };
	uint32_t *order = groups_in_order(groups);

	sort_totals(groups, order, totals, count);
	for (size_t first = 0, end = 0; first < count; first = end) {
		uint32_t group = order[totals[first].group];

		rows.row.group = group_cells(groups, group);
		rows.group_ns = pruned && group < pruned->rows.count ?
					pruned->rows.items[group].rest_ns :
					0;
		for (; end < count && totals[end].group == totals[first].group; end++)
			rows.group_ns = add_saturating(rows.group_ns, totals[end].total_ns);
		table_list(session->out, &rows.listing, first, end);
		if (question->by_cause)
			sum_up_causes(session->out, totals + first, end - first);
	}
}

static bool blame_causes(struct session *session, const struct column *columns, struct error *err)
{
	SCOPED(cause_totals) found;

	if (!cause_totals_run(&found, session_select(session),
			      question_groups(session->question, 0), err) ||
	    !session_check(session, err) || !session_check_holders(session, err))
		return false;
	session_open_table(session, columns);
	while (!session->out->failure && cause_totals_next(&found))
		write_totals(session, &found.groups, found.totals.items, found.totals.count, NULL);
	table_close(session->out);
	return cause_totals_check(&found, err);
}

static bool blame_in_volumes(struct session *session, const struct column *columns,
			     struct volumes *volumes,
			     void (*write)(const struct session *session, void *volume),
			     struct error *err)
{
	void *volume;

	if (!volumes_run(volumes, &session->selection, err) || !session_check(session, err) ||
	    !session_check_holders(session, err))
		return false;
	session_open_table(session, columns);
	for (size_t i = 0; (volume = volumes_at(volumes, i)); i++)
		write(session, volume);
	table_close(session->out);
	return volumes_check(volumes, err);
}

static void write_round_causes(const struct session *session, void *volume)
{
	struct cause_totals *found = &((struct round_causes *)volume)->found;

	write_totals(session, &found->groups, found->totals.items, found->totals.count, NULL);
}

static bool blame_causes_of_rounds(struct session *session, const struct column *columns,
				   struct error *err)
{
	SCOPED(volumes) volumes;
	struct groups like;

	groups_init(&like, session_select(session), question_groups(session->question, 0));
	volumes_init(&volumes, &session->selection, &round_causes_type, &like);
	return blame_in_volumes(session, columns, &volumes, write_round_causes, err);
}

static void init_volume(void *volume, const void *owner)
{
	const struct question *question = ((const struct session *)owner)->question;
	struct blame *blame = volume;

	blame_init(blame, &((const struct session *)owner)->selection,
		   question_groups(question, 0));
	if (question->limit != NO_LIMIT && !question->sort)
		blame->ledger.wanted = question->limit;
	blame->analysis.wants_few_flushes = blame->ledger.wanted;
}

static void finish_volume(void *volume)
{
	struct blame *blame = volume;

	ledger_finish(&blame->ledger, blame->groups.selection->model);
	map_clear(&blame->ledger.shares.index);
}

static void move_volume(void *volume, struct shelf *shelf)
{
	struct blame *blame = volume;

	SHELF_MOVE(shelf, &blame->groups.keys);
	SHELF_MOVE(shelf, &blame->ledger.shares);
	SHELF_MOVE(shelf, &blame->ledger.rows);
}

static void clear_volume(void *blame)
{
	blame_clear(blame);
}

static void write_holders(const struct session *session, void *volume)
{
	struct blame *blame = volume;
	AUTO_FREE ARRAY(struct cause_total) totals = { 0 };

	foreach (share, &blame->ledger.shares)
		if (share->held_ns)
			ARRAY_PUSH(&totals, (struct cause_total){ share->held_ns, share->account,
								  share->holder });
	write_totals(session, &blame->groups, totals.items, totals.count, &blame->ledger);
}

static bool blame_holders(struct session *session, const struct column *columns, struct error *err)
{
	static const struct volume_type type = { sizeof(struct blame), init_volume, finish_volume,
						 move_volume, clear_volume };
	SCOPED(volumes) volumes;

	volumes_init(&volumes, session_select(session), &type, session);
	if (!blame_in_volumes(session, columns, &volumes, write_holders, err))
		return false;
	if (session->out->table.rows && session->out->format == FORMAT_TEXT &&
	    !survey_has_interrupts(model_survey(session->model))) {
		text_add_char(&session->out->text, '\n');
		paragraph_printf(&session->out->text, "",
				 "Interrupts were not recorded, so their time is counted for "
				 "whatever they interrupted.");
	}
	return true;
}

bool report_blame(struct session *session, struct error *err)
{
	struct column columns[COLUMN_LIMIT] = { 0 };

	blame_columns(session->question, columns);
	session->query.kinds &= KINDS_WITH_HOLDERS;
	if (!session->query.kinds)
		return error_set(err,
				 "blame shows who held the CPU during waits, so it needs --of "
				 "waits or --of rounds, with no --kind that leaves the waits out");
	if (!session->question->by_cause)
		return blame_holders(session, columns, err);
	return (session->query.kinds & KINDS_OF_ROUNDS) ?
		       blame_causes_of_rounds(session, columns, err) :
		       blame_causes(session, columns, err);
}
