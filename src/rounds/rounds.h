/*
 * Every thread's rounds. During a pass this observes the model and keeps the history. After it,
 * each thread's history is split at its idle sleeps, and its usual round is found.
 */
#pragma once

#include "rounds/apps.h"
#include "rounds/habits.h"

/* The outermost slice of a thread that states a round. */
struct open_slice {
	int64_t start_ns;
	name_id name;
	uint32_t depth; /* 0 if there is none */
};

struct rounds {
	struct history history;
	struct signs signs;
	struct habit_tracker habits;
	struct apps apps;
	struct lateness_rule rule;
	bool only_of_apps; /* no others are asked for */
	bool are_stated;   /* by the user, so none is looked for */
	/* Optional. Whether the slices of this name are rounds. */
	bool (*states_round)(void *owner, name_id slice);
	void *owner;
	ARRAY(struct open_slice) slices;  /* by thread */
	struct store *store;		  /* see rounds/round.h */
	ARRAY(struct baseline) baselines; /* by thread */
};

/* Without holders, the history cannot say who had a CPU. */
struct rounds *rounds_new(const struct model *model, bool with_holders);
void rounds_free(struct rounds *rounds);
/* For another thread to search finished rounds. Close it when no thread searches any more. */
struct rounds *rounds_open_view(const struct rounds *whole);
void rounds_close_view(struct rounds *view);
/* After the pass, and after any rounds have been stated with round_store(). */
void rounds_finish(struct rounds *rounds);
/* False if a temporary file has failed. */
bool rounds_check(const struct rounds *rounds, struct error *err);

/* Goes through a thread's rounds by their ends. Set the first three members, and zero the rest. */
struct round_cursor {
	uint32_t thread;
	enum round_track track;
	int64_t after_ns; /* rounds that end later are to come */
	struct round round;
};

/* Moves to the next round that is longer than `floor_ns`. False if there is none. */
bool rounds_next(const struct rounds *rounds, struct round_cursor *cursor, int64_t floor_ns);
/* NULL unless it is a frame or a launch. */
static inline const struct app_round *rounds_app(const struct rounds *rounds,
						 const struct round *round)
{
	return round->app ? &rounds->apps.rounds.items[round->app - 1] : NULL;
}

/* What is usual for the thread's rounds of that sort. */
const struct baseline *rounds_baseline(const struct rounds *rounds, const struct round *round);
/* The track that holds it. */
enum round_track rounds_track(const struct rounds *rounds, const struct round *round);
/* The thread's priority in that round. */
int16_t rounds_prio(const struct rounds *rounds, const struct round *round);
bool rounds_is_late(const struct rounds *rounds, const struct round *round);
/* It has no stack. */
struct interval rounds_interval(const struct rounds *rounds, const struct round *round);

/* split.c: stores every thread's rounds, and finds its baseline. */
void rounds_split(struct rounds *rounds);

/* replay.c: gives the analysis all rounds in the order of their ends, as the model would. */
void rounds_replay(const struct rounds *rounds, struct analysis *analysis);
/* The same, for those that the trace ends in alone. */
void rounds_replay_open(const struct rounds *rounds, struct analysis *analysis);
