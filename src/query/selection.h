/* The analysis that runs the model, and passes on to another what a query chooses. */
#pragma once

#include "engine/engine.h"
#include "query/periods.h"
#include "query/query.h"
#include "rounds/rounds.h"

/* Whether each name passes a list of globs, as it is found out. */
struct verdicts {
	ARRAY(uint8_t);
};

/* One of several traces that are read in turn into one analysis. They share their names. */
struct member {
	struct model *model;
	const char *name;
	/* Once it has been read: */
	int64_t first_window_ns;
	int64_t length_ns; /* from --begin to --end */
	uint64_t matched;
	uint64_t matched_but_for_length;
	uint64_t left_out;
};

struct open_wait {
	struct interval interval;
	uint32_t trace;
};

#define WINDOW_LIMIT 1000000
#define WINDOW_BITS 44 /* above them, a window of --every has its trace */

struct selection {
	struct analysis analysis;
	struct model *model;	/* of the trace that is being read */
	struct member *members; /* optional */
	uint32_t member_count;
	uint32_t trace;	 /* its place among those */
	unsigned passes; /* over it in this run, unless it is the first */
	const struct query *query;
	struct analysis *target;  /* that gets what is chosen */
	bool keeps_later;	  /* than --end, for an analysis that clips */
	bool finds_rounds;	  /* even if the query asks for other intervals */
	bool target_feeds_rounds; /* it has made `rounds`, and passes on what it observes */
	/* Optional. It is called whenever a member has been read, while `rounds` are its own. */
	void (*after_member)(void *owner, const struct selection *selection);
	void *owner;
	/* Once a pass has begun: */
	ARRAY(struct unmeasured) unmeasured; /* for rounds: each thread's longest such wait */
	struct rounds *rounds;		     /* of the latest trace, if any were looked for */
	int64_t begin_ns;
	int64_t end_ns;
	int64_t clip_ns; /* --end itself */
	int64_t first_window_ns;
	struct periods periods;
	int64_t last_window; /* of --every, that has an interval */
	uint64_t windows;    /* that have one */
	size_t period;	     /* that the interval at hand is being added for */
	uint64_t offered;    /* intervals of the wanted kinds */
	uint64_t matched;
	uint64_t matched_but_for_length;
	ARRAY(struct open_wait) open_waits; /* once the run is over, from the longest */
	uint64_t left_out;		    /* that might have matched */
	bool has_failed;		    /* in the trace that was being read */
	bool narrows;			    /* by more than kind */
	struct verdicts comms;
	struct verdicts excluded;
	struct verdicts names;
};

void selection_init(struct selection *selection, struct model *model, const struct query *query);
void selection_clear(struct selection *selection);
bool selection_run(struct selection *selection, struct analysis *target, struct error *err);
/* Ends the run early. */
void selection_stop(struct selection *selection);
bool selection_excludes(struct selection *selection, name_id comm);
/* Whether the filters on tid, pid and name choose the thread, by its last name. */
bool selection_has_thread(struct selection *selection, const struct thread *thread);
/* Whether all filters choose it but for the kind. An open one may end after --end. */
bool selection_has_interval(struct selection *selection, const struct interval *interval,
			    bool open);
bool selection_has_name(struct selection *selection, name_id name);

/* selection_rounds.c: model_run() for a selection that needs the trace's rounds. */
bool selection_run_with_rounds(struct selection *selection, struct error *err);
void selection_note_unmeasured(struct selection *selection, const struct unmeasured *wait);
/* For another query about the rounds that a run has found, with no pass. Clear it with the next. */
void selection_borrow(struct selection *selection, const struct selection *lender,
		      const struct query *query);
void selection_give_back(struct selection *selection);

static inline const struct model *selection_model(const struct selection *selection, uint32_t trace)
{
	return selection->members ? selection->members[trace].model : selection->model;
}

struct window_span {
	int64_t start_ns;
	int64_t end_ns;
	const char *name; /* a period's, or NULL */
};

/* While the interval is being added to the analysis. 0 if the query has no windows. */
static inline int64_t selection_window_of(const struct selection *selection,
					  const struct interval *interval)
{
	int64_t every_ns = selection->query->every_ns;

	if (!every_ns)
		return (int64_t)selection->period;
	return ((int64_t)selection->trace << WINDOW_BITS) +
	       (interval->end_ns - selection->first_window_ns) / every_ns;
}

/* A period's end is known once a pass has gone by it. */
struct window_span selection_window(const struct selection *selection, int64_t window);
/* The last time in the window of --every that has this one; INT64_MAX if the trace ends in it. */
int64_t selection_last_of_window(const struct selection *selection, int64_t time_ns);
