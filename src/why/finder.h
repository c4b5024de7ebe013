/* The state of a search for findings, and the late rounds that it chooses from. */
#pragma once

#include "why/findings.h"

/*
 * The searching of the history that one step may take, in store_work()'s measure. A round of a
 * thread on a crowded CPU can have a million parts.
 */
#define WORK_OF_A_STEP 100000
/* About what it costs to wake other threads and open their views. */
#define WORK_WORTH_SHARING 5000
#define SEARCHER_LIMIT 8
#define SEARCHES_IN_JOB_LIMIT 8
#define SEARCH_SLOT_LIMIT (SEARCHER_LIMIT * SLOTS_PER_WORKER * SEARCHES_IN_JOB_LIMIT)

struct candidate {
	struct round round;
	int64_t window;
	double importance;
};

struct finder {
	struct findings *findings;
	struct selection *selection;
	const struct rounds *rounds;
	const struct model *model;
	bool is_asked_for; /* the query names its threads */
	ARRAY(struct candidate) candidates;
	/* Those end after the first time, and by the second. */
	int64_t after_ns;
	int64_t until_ns;
	uint64_t gathering_work;      /* which no limit counts */
	uint64_t shared_work;	      /* that was done through views */
	uint64_t first_limit;	      /* on the work for a window's first finding */
	uint64_t work_limit;	      /* and for the next */
	ARRAY(uint32_t) late_threads; /* whatever the filters, but for --exclude */
	ARRAY(uint32_t) often_late;   /* those that may have more late rounds than candidates */
	struct rounds *views[SEARCHER_LIMIT];
};

static inline uint64_t finder_work(const struct finder *finder)
{
	return history_work(&finder->rounds->history) + store_work(finder->rounds->store) +
	       finder->shared_work - finder->gathering_work;
}

/* Frames are counted by cause, and each is short, so that work may grow with the trace. */
static inline uint64_t finder_limit_of_step(const struct finder *finder, const struct round *round)
{
	return finder_work(finder) + WORK_OF_A_STEP +
	       (round->app ? model_survey(finder->model)->events : 0);
}

/* The summary's windows are for its table of waits. */
bool finder_has_windows(const struct query *query);
kind_set finder_kinds(const struct query *query);
/* A round that reaches into the chosen time is chosen, as the user may point at its middle. */
bool finder_chooses(const struct finder *finder, const struct round *round, int64_t *window);
bool next_late_round(const struct rounds *rounds, struct round_cursor *at);
bool query_narrows_rounds(const struct query *query);
int candidates_compare(const void *a, const void *b);
/* Makes the candidates those of the next windows of --every, or else all. False at the end. */
bool finder_gather(struct finder *finder);
/* A thread's longest rounds may all be harmless, or have one cause, and hide its others. */
void finder_gather_more(struct finder *finder);

/* Zeroed is a round that a finding already tells of, or that does not matter. */
struct judgement {
	struct finding *like; /* one that has the same cause and culprit */
	bool is_new;
};

/*
 * choose.c. `rounds` may be a view, and `first` is the place of the window's first finding. The
 * caller clears `finding`, which holds the round's diagnosis.
 */
struct judgement finder_judge(const struct finder *finder, const struct rounds *rounds,
			      size_t first, const struct round *round, struct finding *finding);
/* screening.c: deals with a window's candidates until one is new. Gives how many it dealt with. */
size_t finder_dismiss(struct finder *finder, size_t first, const struct candidate *candidate,
		      uint64_t work_limit);

/* recurrences.c. `like` is the finding itself, or one of a round that is like it. */
void finding_add_incident(struct finding *finding, const struct finding *like);
void finder_count_recurrences(struct finder *finder, struct finding *finding);

/* Its steps are those of a work_plan. */
struct search_plan {
	void *owner;
	bool (*claim)(void *owner, size_t slot);
	void (*search)(void *owner, size_t slot, const struct rounds *view);
	/* Optional. False if this search does not count, and then none after it may. */
	bool (*take_result)(void *owner, size_t slot);
};

/* shared_search.c. The result, and the count of work, are the same for any number of threads. */
void finder_share(struct finder *finder, const struct search_plan *plan);
void finder_close_views(struct finder *finder);
