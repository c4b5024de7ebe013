/* Numbers the groups that intervals fall into, from 0. Analyses keep figures by that number. */
#pragma once

#include "query/selection.h"

#define NO_GROUP UINT32_MAX

/* Parts that are not grouped by are 0. */
struct group_key {
	int64_t window;
	uint32_t trace;
	uint32_t thread;
	int32_t pid;
	name_id comm;
	name_id name;
	name_id stack; /* folded, as stacks that differ only in their offsets are one group */
	int16_t prio;
	uint16_t cpu;
	uint16_t kind;
	bool threadless;
};

struct groups {
	const struct selection *selection;
	unsigned by;
	ARRAY(struct group_key) keys;
	struct map by_hash;
	ARRAY(uint32_t) recent; /* each thread's latest group, plus one */
	ARRAY(uint32_t) direct; /* plus one, by groups_place(), for the simplest groupings */
	uint32_t *order;	/* see groups_in_order() */
};

/* BY_WINDOW needs a query with windows. With several traces, it and any ids need BY_TRACE. */
void groups_init(struct groups *groups, const struct selection *selection, unsigned by);
/* Forgets all groups, and frees their storage. */
void groups_clear(struct groups *groups);
/* For groups that are all found this way. */
uint32_t groups_find_key(struct groups *groups, struct group_key key);
uint32_t groups_find_slowly(struct groups *groups, const struct interval *interval);

static inline size_t groups_place(const struct groups *groups, const struct interval *interval)
{
	size_t id = (groups->by & BY_THREAD) ? interval->thread :
		    (groups->by & BY_NAME)   ? interval->name :
					       0;

	return (groups->by & BY_KIND) ? id * (KIND_COUNT + 1) + interval->kind : id;
}

static inline uint32_t groups_find(struct groups *groups, const struct interval *interval)
{
	size_t place = groups_place(groups, interval);

	if (!interval->threadless && place < groups->direct.count && groups->direct.items[place])
		return groups->direct.items[place] - 1;
	return groups_find_slowly(groups, interval);
}

static inline const struct thread *groups_thread(const struct groups *groups,
						 const struct group_key *key)
{
	return threads_at(model_threads(selection_model(groups->selection, key->trace)),
			  key->thread);
}

/* By window, then by the other parts. */
int group_keys_compare(const struct groups *groups, const struct group_key *left,
		       const struct group_key *right);
int groups_compare(const struct groups *groups, uint32_t a, uint32_t b);
/* All group numbers in that order, which the groups keep. The caller may rearrange them. */
uint32_t *groups_in_order(struct groups *groups);
/* The place in that order of the first group with a later window than that at `first`. */
size_t groups_end_of_window(const struct groups *groups, size_t first);
