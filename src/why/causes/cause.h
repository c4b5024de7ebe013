/* Each cause has a file in this folder and a line in list.h. docs/causes.md has the rules. */
#pragma once

#include "timeline/history.h"

/* A piece of a critical path that has one thread, cause and culprit. */
struct part {
	int64_t start_ns;
	int64_t end_ns;
	uint32_t thread;
	uint32_t depth; /* how many wakers it is from the victim */
	actor by;	/* the culprit: who held the CPU, or ended the sleep */
	name_id blocked_in;
	name_id disk_name; /* of the disk that ended the sleep, which has this number */
	uint32_t disk;
	const struct cause *cause;
	int16_t prio;
	int16_t by_prio;
	uint16_t cpu;
	bool waits;	    /* for a CPU */
	bool likely;	    /* the cause is not proved */
	bool unsure_waker;  /* the path came here through one */
	bool by_waker;	    /* the handler that made the wake is still running */
	bool interrupted;   /* it was on its CPU, under a handler */
	bool pending;	    /* what waited is the softirq that then woke it */
	bool on_lock;	    /* it slept for one, and no thread ended that */
	bool frozen;	    /* the freezer stopped it */
	bool reclaims;	    /* it ran, but only to make memory free */
	bool ran_elsewhere; /* its CPU stayed idle */
};

static inline int64_t part_middle(const struct part *part)
{
	return part->start_ns + (part->end_ns - part->start_ns) / 2;
}

/* What a thread does during a part. */
enum part_activity {
	IN_WAIT = 1,
	IN_LATE_TIMER = 2,
	IN_RUN = 4,
	IN_SLEEP = 8,
};

struct evidence {
	const struct history *history;
	const struct segment *segment; /* the thread's state, which the part lies in */
	int16_t victim_prio;	       /* of the thread that the path leads to */
};

/* The piece of a segment that one cause explains, whoever held the CPU. */
struct claim_on_time {
	int64_t start_ns;
	int64_t end_ns;
	bool likely;
	bool undecided; /* another explanation fits as well, so the cause is unknown */
	actor by;
};

/* What a sentence is to say of a thread's parts that have one cause. */
struct clause {
	struct text *out;
	const struct model *model;
	const struct part *part; /* the longest */
	bool on_several_cpus;
	int64_t length_ns; /* TIME_NONE to leave it out */
	size_t other_culprits;
	uint64_t parts; /* 0 to leave it out */
	bool is_rest;	/* of the culprits, after those that have been named */
	struct cpu_vote mostly_on;
};

struct cause {
	const char *name;
	const char *gist; /* of many parts, as in "behind higher priorities" */
	/* It is recognised during these activities: always, or where `matches` says so. */
	unsigned during;
	/* If it matches, it may add to the part. */
	bool (*matches)(const struct evidence *evidence, struct part *part);
	/* For what the holders do not show. It gives its first piece that ends after `rest` starts.
	 */
	unsigned claims_during;
	bool (*claim)(const struct evidence *evidence, const struct part *rest,
		      struct claim_on_time *claim);
	/* What the thread did, such as "waited 3 ms for CPU 2 while blocker (194) ran". */
	void (*describe)(const struct clause *clause);
	/* All from here on is optional. The suggested fix, or a function that chooses one. */
	const char *remedy;
	const char *(*choose_remedy)(const struct model *model, const struct part *part);
	/* The events that it needs and the trace lacks, with what they are for; or NULL. */
	const char *(*missing_events)(const struct survey *survey, const struct part *part);
	/* For a culprit that is no thread or handler. A label, or NULL if it is not known. */
	const char *(*name_culprit)(const struct model *model, actor by);
	/* What many threads are called that hold a CPU in this way. */
	const char *(*name_holders)(const struct part *part);
	const char *if_not_boosted; /* said if no thread on the path inherited a priority */
	bool is_contention;	    /* others had the CPU, so its queue and the idle CPUs matter */
	bool is_wakeup_cost;	    /* every wakeup has some of it */
	bool strikes_many;	    /* threads that it delays at the same time share one incident */
	bool blames_nobody;
	bool ignores_interrupts; /* so their events would not sharpen it */
};

/* Whether a thread held the CPU, and the scheduler put one of the two strictly before the other. */
static inline bool part_has_strict_priorities(const struct part *part)
{
	return part->prio != PRIO_NONE && part->by_prio != PRIO_NONE &&
	       part->prio != part->by_prio && MIN(part->prio, part->by_prio) <= PRIO_REAL_TIME_TOP;
}

/* Claims the next segment of that track, if it starts within `rest`. */
static inline bool claim_from_track(const struct evidence *evidence, enum track_sort sort,
				    uint32_t id, const struct part *rest,
				    struct claim_on_time *claim)
{
	struct segment found;

	if (!history_within(evidence->history, sort, id, rest->start_ns, rest->end_ns, &found))
		return false;
	*claim = (struct claim_on_time){ found.start_ns, found.end_ns };
	return true;
}

static inline bool wait_ends_in_migration(const struct history *history, uint32_t thread,
					  const struct segment *wait)
{
	struct segment next;

	return history_at(history, TRACK_STATES, thread, wait->end_ns, &next) &&
	       segment_is_wait(&next) && (next.flags & SEGMENT_MIGRATED) && next.cpu != wait->cpu;
}

/* No budget runs out and returns within a millisecond. */
static inline bool throttling_is_brief(const struct part *part)
{
	return part->end_ns - part->start_ns < NS_PER_MS;
}
