/* Late rounds, grouped by cause and culprit. Each group is told by the worst of its rounds. */
#pragma once

#include "why/diagnosis.h"

/* How the victim depended on the next thread of the path. */
enum via { VIA_NOBODY, VIA_LOCK, VIA_PIPE, VIA_REPLY, VIA_WAKE, VIA_BINDER, VIA_HANDOVER };

struct incident {
	struct round round;
	struct round core; /* the stretch of it in which the main cause struck */
};

/* The lock that the victim waited for. Zeroed is none that the trace names. */
struct awaited_lock {
	name_id name;
	enum lock_type type;
	uint32_t owners; /* that held it in turn, the main part's thread among them; or 0 */
};

/* The system call in which the victim spent most of a round that has no usual one. */
struct main_call {
	name_id name;
	uint64_t count;
	int64_t total_ns;
};

struct finding {
	struct round round;
	struct baseline baseline;
	struct diagnosis diagnosis;
	int64_t deadline_ns;
	int64_t window;
	enum via via;
	uint32_t via_thread;
	struct awaited_lock lock;
	name_id server; /* with VIA_BINDER, the process, and the interface if that is known */
	name_id interface;
	struct app_round app; /* zeroed unless the round is a frame or a launch */
	uint32_t noise_counts[NOISE_SOURCE_COUNT]; /* of an osnoise period */
	struct main_call call;
	int16_t prio;	  /* that the victim had then */
	bool in_slice;	  /* the main cause fell in a sleep within a marked slice */
	bool is_narrowed; /* the filters choose only some of its thread's rounds */
	double importance;
	bool routine;	  /* no round was late, and this is the worst */
	bool is_frozen;	  /* as apps_is_frozen() has it */
	bool is_unjudged; /* nothing shows that the round is late, but it shared a disk */
	/* The victim's late rounds: */
	uint64_t late_rounds;		  /* that belong to this finding */
	uint64_t incomplete;		  /* those of them that the trace shows only in part */
	uint64_t all_late_rounds;	  /* whatever their cause */
	uint64_t unexplained;		  /* that would have taken too long to diagnose */
	ARRAY(struct incident) incidents; /* some of the first sort, from the worst */
	ARRAY(uint32_t) also_late;
};

/* How many rounds the victim had. A late one counts even if the trace shows it only in part. */
static inline uint64_t finding_rounds(const struct finding *finding)
{
	return finding->baseline.rounds + finding->incomplete;
}

/* Zeroed is empty. */
struct findings {
	ARRAY(struct finding); /* by window, from the most important */
	uint64_t threads;      /* that were looked at, and have a whole round */
	uint64_t rounds;       /* of those */
	uint64_t baselines;    /* how many of them have enough rounds for a usual one */
	uint32_t unjudged;     /* of the others, the one with the longest round, if that is long */
	int64_t unjudged_ns;
	uint64_t frames;
	uint64_t janky_elsewhere; /* as in struct apps */
	bool is_narrowed;	  /* the filters choose only some of those rounds */
	bool is_cut_short;	  /* some late rounds would have taken too long to diagnose */
};

/*
 * After a run that found the rounds. `limit` is for each window. With `explains_routine`, threads
 * that the query names get a finding even if none of their rounds was late.
 */
void findings_make(struct findings *findings, struct selection *selection, size_t limit,
		   bool explains_routine);
void findings_clear(struct findings *findings);

/* finding.c: one finding. */

void finding_init(struct finding *finding, const struct rounds *rounds, const struct round *round);
/* What path_walk() must know of the round. */
struct delay delay_of_round(const struct rounds *rounds, const struct round *round);
/* The round that this one is compared with. */
struct round finding_usual_round(const struct rounds *rounds, const struct round *round);
/* Whether the two have the same cause and culprit. */
bool finding_is_like(const struct finding *finding, const struct model *model,
		     const struct finding *other);
void finding_add_victim(struct finding *finding, uint32_t thread);
/* From the highest priority down, with the kernel's helpers last, and each once. */
void finding_sort_victims(struct finding *finding, const struct history *history);
void finding_clear(struct finding *finding);

/* unjudged.c: for threads that have too few rounds to show what is usual. */

/* If one system call takes most of the round, the main cause is the one within its calls. */
void finding_find_main_call(struct finding *finding, const struct history *history);
/* Whether the round mostly waited for a disk that another thread used more. Then this sets it. */
bool finding_init_if_disk_bound(struct finding *finding, const struct rounds *rounds,
				const struct round *round);

/* incident.c: whether one thing held up both rounds, or the second is what held up the first. */
enum relation { UNRELATED, SHARES_INCIDENT, CAUSES_INCIDENT };

enum relation incident_relation(const struct history *history, const struct round *round,
				const struct round *other);

/* relevance.c: what the owner of a machine would want to know. */

/* For ranking. It is 0 for a round that is worth telling only if its thread is asked for. */
double round_importance(const struct rounds *rounds, const struct round *round, bool is_asked_for);
/* Whether its lateness is more than how Linux and programs always behave. */
bool finding_matters(const struct finding *finding, const struct rounds *rounds);
/* Whether finding_matters() is sure to say no. It takes far less time than a diagnosis. */
bool round_is_own_burst(const struct rounds *rounds, const struct round *round);
/* False for the tracer, the kernel's helpers and niced batch work. */
bool thread_may_be_victim(const struct rounds *rounds, const struct round *round);
