#include "report/blame.h"

#include "aggregate/blame.h"
#include "report/blame_causes.h"
#include "session/common_columns.h"
#include "session/requirements.h"

struct blame_item {
	const struct share *share;
	int64_t group_ns;
};

struct blame_row {
	struct group_cells group;
	struct holder_cells holder;
	int64_t held_ns;
	double share;
};

static const struct column share_columns[] = {
	{ "held_ns", "Waited for", CELL_DURATION, AT(blame_row, held_ns) },
	{ "share", "Share", CELL_SHARE, AT(blame_row, share) },
	{ NULL, "", CELL_BAR, AT(blame_row, share) },
	{ 0 },
};

struct blame_listing {
	const struct session *session;
	const struct blame *blame;
	ARRAY(struct blame_item) rows;
	struct blame_row row;
	struct labels labels;
};

void blame_columns(const struct question *question, struct column *columns)
{
	if (question->by_cause) {
		blame_causes_columns(question, columns);
		return;
	}
	group_columns(columns, question, question_groups(question, 0), PLACE_IN_HEADING);
	holder_columns(columns, offsetof(struct blame_row, holder), "Held the CPU");
	columns_add(columns, share_columns, 0);
}

static const void *row_at(void *data, size_t index)
{
	struct blame_listing *listing = data;
	const struct groups *groups = &listing->blame->groups;
	const struct share *share = listing->rows.items[index].share;

	listing->row = (struct blame_row){
		group_cells(groups, &groups->keys.items[share->account]),
		holder_cells(listing->session->model, &share->holder, &listing->labels.holder),
		share->held_ns, share_of(share->held_ns, listing->rows.items[index].group_ns)
	};
	return &listing->row;
}

static uint64_t group_of(void *data, size_t index)
{
	return ((const struct blame_listing *)data)->rows.items[index].share->account;
}

static void write_blame(const struct session *session, struct blame *blame)
{
	struct blame_listing listing = { .session = session, .blame = blame };
	struct column columns[COLUMN_LIMIT] = { 0 };
	uint32_t *order = groups_in_order(&blame->groups);

	blame_columns(session->question, columns);
	ledger_sort(&blame->ledger, session->model);
	for (size_t i = 0; i < blame->groups.keys.count; i++) {
		size_t count;
		const struct share *shares = ledger_account(&blame->ledger, order[i], &count);
		int64_t group_ns = shares_total(shares, count);

		for (size_t rank = 0; rank < count; rank++)
			ARRAY_PUSH(&listing.rows, (struct blame_item){ &shares[rank], group_ns });
	}
	session_list(
		session,
		&(struct listing){ columns, listing.rows.count, row_at, group_of, NULL, &listing },
		session->question->sort, session->question->limit);
	if (session->out->format == FORMAT_TEXT && listing.rows.count &&
	    !survey_has_interrupts(model_survey(session->model)))
		text_add(&session->out->text,
			 "\nInterrupts were not recorded, so their time counts "
			 "as that of whatever they interrupted.\n");
	labels_clear(&listing.labels);
	free(listing.rows.items);
	free(order);
}

bool report_blame(struct session *session, struct error *err)
{
	struct blame blame;
	bool ok;

	session->query.kinds &= KINDS_OF_WAITS;
	if (!session->query.kinds)
		return error_set(err, "only a wait has holders; blame needs --kind woken, new or "
				      "preempted");
	if (session->question->by_cause)
		return blame_causes_run(session, err);
	blame_init(&blame, session_select(session), question_groups(session->question, 0));
	ok = session_analyse(session, &blame.analysis, err) && session_check_holders(session, err);
	if (ok)
		write_blame(session, &blame);
	blame_clear(&blame);
	return ok;
}
