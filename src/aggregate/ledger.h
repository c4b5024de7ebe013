/*
 * Adds up who held the CPU during waits, under accounts that the caller numbers.
 *
 * Replaying each wait would be quadratic in the length of the run queue. So only short waits are
 * replayed. A long one is noted, and at the next flush each account's notes mark +1 and -1 on the
 * CPU's log of slices, and one running sum charges each slice as often as it was waited through.
 */
#pragma once

#include "query/selection.h"

struct share {
	uint32_t account;
	actor holder;
	int64_t held_ns;
};

/* The slices from `first` up to `end` lay wholly within one wait. */
struct ledger_note {
	uint32_t first;
	uint32_t end;
	uint32_t earlier; /* the same account's and CPU's note before this, plus one */
};

struct blame_batch {
	uint32_t account;
	uint32_t latest; /* note, plus one */
	uint16_t cpu;
};

/* The shares of threads in an account that has many, by their ids. Only with `wanted`. */
struct ledger_row {
	ARRAY(int64_t);
	int64_t rest_ns; /* of those that the last flush has dropped */
};

/* Zeroed is empty. */
struct ledger {
	size_t wanted; /* if not 0, only so many of each account's largest shares are kept */
	ARRAY(struct ledger_row) rows;	  /* by account */
	KEYED_ARRAY(struct share) shares; /* by account and holder */
	ARRAY(struct ledger_note) notes;
	KEYED_ARRAY(struct blame_batch) batches; /* by account and CPU */
	ARRAY(int32_t) marks;
};

/* Charges a wait, or the waits within a round, while the selection delivers it. */
void ledger_add(struct ledger *ledger, const struct selection *selection, uint32_t account,
		const struct interval *interval, struct route route);
/* Must come before the holders are compacted, and before the shares are read. With `wanted`,
 * some shares are then 0. */
void ledger_flush(struct ledger *ledger, const struct model *model);
/* The same, for a ledger that gets no more waits though the pass goes on. */
void ledger_finish(struct ledger *ledger, const struct model *model);
/* Orders handlers by their names, because name ids depend on thread timing. */
int actors_compare(const struct names *names, actor a, actor b);
/* For qsort_r(), with the names. */
int shares_compare(const void *a, const void *b, void *names);
/* Orders the shares by account, and each account's from the largest. No more may be added. */
void ledger_sort(struct ledger *ledger, const struct model *model);
int64_t shares_total(const struct share *shares, size_t count);
void ledger_clear(struct ledger *ledger);
