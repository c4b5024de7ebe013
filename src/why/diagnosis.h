/* A path's parts added up: its main cause and culprit, and the circumstances. */
#pragma once

#include "why/path.h"

/* The parts that have one thread, cause and culprit. */
struct part_total {
	struct part longest;
	int64_t first_ns;
	int64_t last_ns;
	int64_t total_ns;
	int64_t usual_ns; /* how much of that a usual round has too */
	uint64_t parts;
	bool on_several_cpus;
	struct cpu_vote mostly_on;
};

/* Its time beyond that of a usual round. */
static inline int64_t part_total_excess(const struct part_total *total)
{
	return total->total_ns - total->usual_ns;
}

/* Whether its parts are near enough to be taken as one stretch. */
static inline bool part_total_is_dense(const struct part_total *total)
{
	return !total->on_several_cpus && total->total_ns >= (total->last_ns - total->first_ns) / 2;
}

/* What a closer look at the main cause has found; see details/detail.h. All of it is optional. */
struct insight {
	const char *detail;
	const char *resource;
	/* It stands in for the cause's words, as "writing to disk vdc" does. */
	const char *activity;
	int64_t activity_ns;
	const char *sentence; /* to follow the cause's */
	const char *note;     /* for why, but not for the summary */
	const char *remedy;
	const char *missing_events;
	uint32_t other_user; /* of the resource, who used it more than the path did */
	bool names_culprit;
	actor culprit;
	/* When the culprit ran to this effect, if not during the main parts: */
	int64_t harm_start_ns;
	int64_t harm_end_ns;
	bool is_likely;
	bool is_proved; /* though the parts only suggest their cause */
};

/* Where in the code the threads were. Each member may be missing. */
struct code {
	stack_id stuck;	    /* the victim's, while it depended on another */
	name_id stuck_call; /* the system call that it was in */
	stack_id last;	    /* that of the sleep which is the main part */
	name_id last_call;
	stack_id culprit; /* that the culprit mostly ran or, failing that, slept in */
	bool culprit_slept;
	name_id callback; /* the timer function that a handler mostly ran */
	name_id section;  /* the function that kept interrupts or preemption off */
	enum interval_kind section_kind;
	stack_id of_tracer; /* that a latency tracer took, in its interrupt or at the wake */
};

/* The marked slices that the main cause fell in. Each member may be missing. */
struct main_slices {
	name_id name;		/* of the main part's thread's, or else of the victim's */
	const char *path;	/* to that, from the outermost, with semicolons between */
	const char *own;	/* as in "inflate, within activityStart"; not escaped yet */
	const char *victim;	/* likewise, if that is another thread */
	int64_t own_ns;		/* of the main cause, in the first */
	bool awaits_collection; /* of garbage */
};

struct diagnosis {
	struct part_taker taker;
	struct part_taker *observer;	       /* NULL, or it is given each part too */
	struct delay delay;		       /* with the waiting that its parts show */
	KEYED_ARRAY(struct part_total) totals; /* in the order of their first parts */
	const struct part_total
		*main;	      /* the largest of the largest cause; NULL if it has no parts */
	int64_t cause_ns;     /* of all with that cause */
	int64_t excess_ns;    /* the same, beyond the usual */
	int64_t thread_ns;    /* of those of them that are the main one's thread's */
	size_t culprits;      /* among these */
	bool on_several_cpus; /* these */
	int64_t wake_cost_ns; /* in handlers that made a wake, and in leaving idle */
	int64_t usual_ns;     /* the length of the round that it was compared with, or 0 */
	struct delay usual;   /* that round */
	bool routine;	      /* its waiting is short, and nearly all of it is that cost */
	enum path_detail detail;
	struct insight insight;	   /* from details_examine() */
	struct code code;	   /* from code_find() */
	struct main_slices slices; /* from slices_find() */
	/* From diagnosis_look_around(): */
	ARRAY(int16_t) idle_cpus; /* for most of the main total */
	uint32_t queued;	  /* on its CPU, its own thread among them; 0 unless it waits */
	uint32_t boosted;	  /* a thread on the path that inherited a priority, or 0 */
	int16_t boosted_prio;
};

/* Many held the CPU, and none of them for half of the time. */
static inline bool diagnosis_blames_crowd(const struct diagnosis *diagnosis)
{
	return diagnosis->main->longest.cause->is_contention &&
	       diagnosis->main->total_ns < diagnosis->cause_ns / 2;
}

/* With PATH_OF_WAITING, only a wait can be the main cause. */
void diagnosis_make(struct diagnosis *diagnosis, const struct history *history,
		    const struct delay *delay, enum path_detail detail);
/* The same, and each part is also given to `observer`, unless that is NULL. */
void diagnosis_make_with(struct diagnosis *diagnosis, const struct history *history,
			 const struct delay *delay, enum path_detail detail,
			 struct part_taker *observer);
/* Makes the main cause the one that takes the most time beyond that of the usual round. */
void diagnosis_compare(struct diagnosis *diagnosis, const struct model *model,
		       const struct diagnosis *usual);
/* Makes it the largest among the waits, if there are any. */
void diagnosis_prefer_waits(struct diagnosis *diagnosis);
/* The same, among the parts with this cause. It must have some. */
void diagnosis_prefer(struct diagnosis *diagnosis, const struct cause *cause);
/* Adds the parts of a further stretch of the thread. */
void diagnosis_extend(struct diagnosis *diagnosis, const struct history *history, int64_t start_ns,
		      int64_t end_ns);
/* Whether the events only suggest the main cause. */
bool diagnosis_is_likely(const struct diagnosis *diagnosis);
/* Whom to go to, or ACTOR_NONE. It must have a main cause. */
actor diagnosis_culprit(const struct diagnosis *diagnosis);
void diagnosis_look_around(struct diagnosis *diagnosis, const struct history *history);
void diagnosis_clear(struct diagnosis *diagnosis);

/* How often a delay recurs, among the thread's delays that are at least a tenth as long. */
struct recurrence {
	int64_t floor_ns;
	uint64_t delays;
	uint64_t alike; /* in main cause and culprit, itself included */
	int64_t alike_ns;
};

struct judged_delay {
	int64_t waiting_ns;
	actor by;
	const struct cause *cause;
};

struct judged_delays {
	int64_t floor_ns; /* of those in the list; 0 before the first */
	ARRAY(struct judged_delay) list;
};

/* Remembers the delays that it has diagnosed. Zeroed is empty. */
struct diagnosis_cache {
	ARRAY(struct judged_delays) threads;
};

/* The history must come from a run with `keeps_peers`; see delays.h. */
struct recurrence diagnosis_cache_count(struct diagnosis_cache *cache,
					const struct history *history,
					const struct diagnosis *diagnosis);
void diagnosis_cache_clear(struct diagnosis_cache *cache);
