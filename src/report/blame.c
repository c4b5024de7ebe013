#include "report/blame.h"

#include "aggregate/blame.h"
#include "report/blame_causes.h"
#include "session/columns.h"
#include "session/requirements.h"

struct blame_row {
	const struct share *share;
	int64_t group_ns;
};

struct blame_listing {
	const struct session *session;
	const struct blame *blame;
	ARRAY(struct blame_row) rows;
	struct labels labels;
};

static void add_cells(struct row *row, const struct question *question,
		      struct blame_listing *listing, const struct blame_row *item)
{
	const struct groups *groups = listing ? &listing->blame->groups : NULL;
	int64_t held_ns = item ? item->share->held_ns : 0;
	int64_t group_ns = item ? item->group_ns : 0;

	columns_group(row, question_groups(question, 0), groups,
		      item ? &groups->keys.items[item->share->account] : NULL, PLACE_IN_HEADING);
	columns_holder(row, listing ? listing->session->model : NULL,
		       item ? &item->share->holder : NULL, "Held the CPU",
		       listing ? &listing->labels : NULL);
	row_duration(row, "held_ns", "Waited for", held_ns);
	row_share(row, "share", "Share", held_ns, group_ns);
	row_bar(row, held_ns, group_ns);
}

void blame_columns(const struct question *question, struct row *row)
{
	if (question->by_cause)
		blame_causes_columns(question, row);
	else
		add_cells(row, question, NULL, NULL);
}

static void fill(void *data, size_t index, struct row *row)
{
	struct blame_listing *listing = data;

	add_cells(row, listing->session->question, listing,
		  index < listing->rows.count ? &listing->rows.items[index] : NULL);
}

static uint64_t group_of(void *data, size_t index)
{
	return ((const struct blame_listing *)data)->rows.items[index].share->account;
}

static void write_blame(const struct session *session, struct blame *blame)
{
	struct blame_listing listing = { .session = session, .blame = blame };
	uint32_t *order = groups_in_order(&blame->groups);

	ledger_sort(&blame->ledger, session->model);
	for (size_t i = 0; i < blame->groups.keys.count; i++) {
		size_t count;
		const struct share *shares = ledger_account(&blame->ledger, order[i], &count);
		int64_t group_ns = shares_total(shares, count);

		for (size_t rank = 0; rank < count; rank++)
			ARRAY_PUSH(&listing.rows, (struct blame_row){ &shares[rank], group_ns });
	}
	session_list(session,
		     &(struct listing){ listing.rows.count, fill, group_of, NULL, &listing },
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
	ok = session_view(session, &blame.view, err) && session_check_holders(session, err);
	if (ok)
		write_blame(session, &blame);
	blame_clear(&blame);
	return ok;
}
