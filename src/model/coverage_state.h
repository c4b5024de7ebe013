/* What coverage.c and missing.c know of each CPU's recording. See coverage.h. */
#pragma once

#include "model/survey.h"
#include "model/threads.h"

/* Zeroed is a CPU that has logged nothing. */
struct cpu_coverage {
	int64_t last_ns;
	bool has_logged;
	bool has_switched;
	bool has_stopped; /* for good, or in the first pass until its next switch */
	uint8_t doubt;	  /* of the span that ends at `unrecorded_until_ns` */
	int64_t first_ns;
	int64_t gap_end_ns; /* of the latest gap or span that has started */
	int64_t unrecorded_until_ns;
	/* The rest is evidence, for missing.c. */
	int64_t departure_ns; /* when a waiting thread last left for another CPU */
	/* If a stopped CPU logs again, its span. A start of INT64_MAX means that there is none. */
	int64_t suspect_since_ns;
	int64_t suspect_until_ns;
	int64_t idle_ns; /* when it last left the idle task */
	int64_t stop_seen_ns;
	int64_t deserted_ns;	    /* when its thread was switched in elsewhere */
	uint32_t latest_span;	    /* plus one */
	bool ran_unseen;	    /* a thread did, before this CPU's first switch */
	struct thread *woken_twice; /* likewise, unless this one has been on it all along */
};

/* Each time is the latest end of what has started so far, on any CPU. */
struct coverage {
	int64_t gap_end_ns;
	int64_t doubt_until_ns;	 /* a wait that starts after this needs none of the checks below */
	int64_t blind_until_ns;	 /* a CPU could have run threads that are queued on others */
	int64_t strict_until_ns; /* and it is one that they are likely to use */
	uint8_t blind_doubt;
	bool is_cut;	 /* the same holds for the rest of the trace */
	int64_t stop_ns; /* when the first CPU stopped, or INT64_MAX */
	size_t next_gap;
	size_t next_span;
	int64_t next_ns; /* when the earlier of those two starts */
	/* What this pass has inferred. */
	struct gap_list found;
	int64_t unplaced_ns[2]; /* the two latest signs of missing events that name no CPU */
	uint64_t wakings;	/* of sleepers */
	uint64_t paired_wakes;	/* those that their sched_wakeup followed */
	unsigned cpu_limit;	/* above those that have had `woken_twice` */
	bool sees_migrations;
	bool came_too_late; /* for some intervals that had already been delivered */
};
