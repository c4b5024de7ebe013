/*
 * The frames and launches of Android apps. Their markers are collected during the pass, and paired
 * after it. docs/android.md has the rules.
 */
#pragma once

#include "rounds/lateness.h"

/* FrameTimeline's reasons for a frame that was not shown in time. */
enum jank {
	JANK_APP_DEADLINE_MISSED = 64,
	JANK_OF_APP = JANK_APP_DEADLINE_MISSED | 4096, /* or it had to take a later vsync */
	/* A wrong prediction, an unknown reason and a dropped frame are the app's if it was slow.
	 */
	JANK_OF_ANYONE = 4 | 256 | 1024,
	/* Its scheduling, the display's driver, and its deadlines for the CPU and the GPU. */
	JANK_OF_SURFACEFLINGER = 2 | 8 | 16 | 32,
};

struct app_round {
	struct round round;
	enum interval_kind kind;
	int64_t deadline_ns;
	int64_t delay_ns; /* from when FrameTimeline expected it to start, as the deadline is */
	bool is_late;
	uint32_t jank; /* 0 without FrameTimeline */
	/* Of a frame: from then on, that thread had it. */
	int64_t handover_ns;
	uint32_t render_thread;
	name_id launch_type; /* cold, warm or hot, if the trace says */
};

/* One thread's rounds of one kind, which lie together in order of time. */
struct app_series {
	uint32_t first;
	uint32_t count;
	uint32_t late;
	uint32_t usual; /* the place of the median round */
	struct baseline baseline;
};

struct app_thread {
	struct app_series frames;
	struct app_series launches;
};

/* A slice of Choreographer or of a RenderThread. */
struct frame_slice {
	int64_t start_ns;
	int64_t end_ns; /* 0 if it has none */
	int64_t number;
	uint32_t thread;
	int32_t pid;
	bool is_draw;
	bool is_cut;
	/* Of a doFrame, after the pass. Places are plus one. */
	uint32_t previous; /* the latest of another thread in its process */
	uint32_t frame;
	int64_t drawn_ns; /* when what it asked for was done */
};

struct open_frame_slice {
	uint32_t place; /* plus one */
	uint32_t depth;
};

struct launch {
	int64_t start_ns;
	int64_t end_ns; /* 0 if it has none */
	int64_t id;	/* from Android 12 on; or 0 */
	name_id package;
	name_id type;
	uint32_t launcher;
	bool is_void; /* it was cancelled, or only went to another screen of the app */
	bool is_cut;
};

struct time_list {
	ARRAY(int64_t);
};

#define VSYNC_SOURCES 4

/* Zeroed but for `history`, it is empty. */
struct apps {
	struct history *history;
	/* During the pass: */
	ARRAY(struct frame_slice) slices;
	ARRAY(struct open_frame_slice) open; /* by thread */
	KEYED_ARRAY(struct event) timeline;  /* by process and frame number */
	struct time_list vsyncs[VSYNC_SOURCES];
	ARRAY(struct launch) launches;
	int64_t intent_ns; /* of the latest that no launch has followed, or 0 */
	/* After it: */
	ARRAY(struct app_round) rounds;
	KEYED_ARRAY(struct app_thread) threads; /* by id */
	uint32_t front;		  /* the thread of the app that the user was looking at, or 0 */
	uint64_t janky_elsewhere; /* frames that were done in time, and still shown late */
};

/* `depth` is the thread's count of open slices after the clue. */
void apps_on_clue(struct apps *apps, const struct clue *clue, uint32_t depth);
void apps_finish(struct apps *apps, const struct lateness_rule *rule);
void apps_clear(struct apps *apps);
/* Whether most of the round lies within the thread's frames and launches. */
bool apps_cover(const struct apps *apps, uint32_t thread, const struct round *round);

/* Whether a thread that draws frames could not draw one, or take input, for long enough to be
 * noticed. */
bool apps_is_frozen(const struct apps *apps, const struct round *round);

/* NULL if it has neither frames nor launches. */
static inline struct app_thread *apps_thread(const struct apps *apps, uint32_t thread)
{
	return KEYED_FIND(&apps->threads, thread);
}

static inline const struct app_series *apps_series(const struct apps *apps,
						   const struct app_round *app)
{
	const struct app_thread *own = apps_thread(apps, app->round.thread);

	return app->kind == KIND_FRAME ? &own->frames : &own->launches;
}

/* frames.c and launches.c: the first of each collects, and the second adds to `rounds`. */
void frames_on_clue(struct apps *apps, const struct clue *clue, uint32_t depth);
void frames_finish(struct apps *apps);
void launches_on_clue(struct apps *apps, const struct clue *clue);
void launches_finish(struct apps *apps);
