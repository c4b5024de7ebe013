/*
 * For which times a Perfetto trace lacks each CPU's events.
 *
 * Each ftrace data source writes one sequence of packets. It drains the kernel's buffers one CPU
 * after another, into one buffer that all CPUs share. Events can be lost in the kernel, while they
 * are parsed, on the way to that buffer, and in it. A file may also hold several recordings.
 */
#pragma once

#include "formats/perfetto/interned.h"
#include "formats/perfetto/metadata.h"

/* The CPU lacks events from its last one at the event's time, and has all after `until_ns`. */
struct loss {
	struct event event;
	uint32_t order; /* among the runs, for ties */
};

struct losses {
	ARRAY(struct loss) gaps; /* by time and order */
	bool lacks_tail;	 /* on every CPU */
	int64_t drained_ns;	 /* that tail starts no earlier */
};

/* What a bundle says about the events that are not in it. */
struct bundle_claims {
	int64_t previous_end_ns; /* of the CPU's previous bundle, 0 without one, or TIME_NONE */
	int64_t error_ns;	 /* events from then on could not be parsed; or TIME_NONE */
	bool end_is_of_reading;	 /* that end may be of an event that was filtered out */
	bool after_loss;
};

/* One that has ftrace data. */
struct sequence {
	/* The scan sets these: */
	struct sequence_state state;
	uint32_t id;
	bool says_dropped; /* as the service says of the first packet that it has of a sequence */
	bool says_first;   /* as the writer says of the first that it wrote */
	bool in_drop;	   /* no event has come since packets were dropped */
	bool is_flushed;   /* none has come since a flush ended */
	bool has_switches;
	uint64_t damage_seen;
	struct buffer_report buffers;
	/* The rest follows from its bundles. */
	int64_t first_ns;	    /* TIME_LIMIT without events */
	int64_t last_ns;	    /* TIME_NONE without events */
	int64_t first_drain_end_ns; /* the latest end of any CPU's first bundle */
	int64_t drain_start_ns;	    /* the end of the latest drain's first bundle */
	int64_t drained_ns;	    /* the same of the drain before, which reached every CPU */
	uint16_t cpu;		    /* of the latest bundle */
	uint32_t first_epoch;
	uint32_t epoch;
	bool lost_start;
};

/* Zeroed is empty. */
struct coverage {
	KEYED_ARRAY(struct sequence) sequences; /* the scan adds them, with keys of its own */
	ARRAY(struct epoch) epochs;
	KEYED_ARRAY(struct chain) chains;
	ARRAY(struct noted_bundle) bundles;
	struct losses *losses;
	unsigned cpus;
	int64_t cpu_first_ns[CPU_LIMIT]; /* or TIME_LIMIT */
};

/* In the file's order. An empty bundle has no run. The flags of the others' runs count from 0. */
void coverage_add_bundle(struct coverage *coverage, struct sequence *sequence, uint16_t cpu,
			 const struct run *run, struct bundle_claims claims);

/* Takes the runs once they are sorted, and gives them the orders that the losses refer to. */
void coverage_find_losses(struct coverage *coverage, struct runs *runs, unsigned cpus,
			  struct losses *losses);
void coverage_clear(struct coverage *coverage);
