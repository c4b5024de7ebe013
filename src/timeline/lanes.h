/*
 * Lanes of stays with levels of detail, so that a question costs what its answer holds and not
 * what the trace does.
 *
 * Above a lane's stays stands a tree of folds. A fold keeps the exact time in each tone, and its
 * star: the one stay that must not vanish from a picture, such as its worst wait.
 */
#pragma once

#include "timeline/store.h"

#include <stddef.h>

/* A stay's kind. The first TONE_COUNT are the tones, in which time is added up. */
enum shade {
	SHADE_BUSY,
	SHADE_WOKEN,
	SHADE_PREEMPTED,
	SHADE_ASLEEP,
	SHADE_BLOCKED,
	SHADE_NEW,     /* in the tone of woken */
	SHADE_STOPPED, /* in the tone of asleep */
	SHADE_INSTANT, /* it is stored with a length of 1, and has none */
};

#define TONE_COUNT (SHADE_BLOCKED + 1)

enum star_rule {
	STAR_LONGEST_WAIT,
	STAR_LONGEST_BUSY,
	STAR_HIGHEST,	  /* in `who` */
	STAR_OF_INSTANTS, /* likewise, as `who` is how many fell on one nanosecond */
};

struct fold {
	int64_t start_ns;
	int64_t end_ns;
	int64_t totals_ns[TONE_COUNT];
	int64_t star_start_ns;
	uint64_t star_length_ns : 61; /* 0 if it has no star */
	uint64_t star_shade : 3;
	uint32_t star_who;
	uint32_t count; /* 0 for an empty fold */
};

/* `more` lies after all that `fold` has. */
void fold_add(struct fold *fold, const struct fold *more, enum star_rule rule);
struct fold fold_of(const struct stay *stay, enum star_rule rule);

struct lanes;

struct lanes *lanes_new(void);
void lanes_free(struct lanes *lanes);
/* Lanes are numbered from 0. */
uint32_t lanes_add(struct lanes *lanes, enum star_rule rule);
/* As store_add(). */
void lanes_put(struct lanes *lanes, uint32_t lane, const struct stay *stay);
/* Builds the folds. No stay may be put afterwards, and no lane walked before. */
void lanes_finish(struct lanes *lanes);
/* False if a temporary file has failed, and then walks may have missed stays. */
bool lanes_check(const struct lanes *lanes, struct error *err);

enum star_rule lanes_rule(const struct lanes *lanes, uint32_t lane);
/* All of a finished lane as one. */
const struct fold *lanes_whole(const struct lanes *lanes, uint32_t lane);
/* Of its last stay so far; 0 if it has none. */
int64_t lanes_end(const struct lanes *lanes, uint32_t lane);

/* Is given what reaches into a stretch, in order. */
struct lane_walker {
	int64_t start_ns;
	int64_t end_ns;
	bool backward;
	bool done; /* set it to end the walk */
	/* False to be given what the fold is made of instead. */
	bool (*take_fold)(struct lane_walker *walker, const struct fold *fold);
	void (*take_stay)(struct lane_walker *walker, const struct stay *stay);
};

void lanes_walk(struct lanes *lanes, uint32_t lane, struct lane_walker *walker);
