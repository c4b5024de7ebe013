/*
 * For which times a Perfetto trace lacks each CPU's events.
 *
 * Each ftrace data source writes one sequence of packets. It drains the kernel's buffers one CPU
 * after another, into one buffer that all CPUs share. Events can be lost in the kernel, while they
 * are parsed, on the way to that buffer, and in it. A file may also hold several recordings.
 */
#pragma once

#include "event/runs.h"
#include "formats/perfetto/metadata.h"

/* The CPU lacks events from its last one at `after_ns`, and has all that follow `until_ns`. */
struct loss {
	int64_t after_ns;
	int64_t until_ns;
	uint32_t order; /* among the runs, for ties */
	uint16_t cpu;
	bool starts_then; /* it has all up to `after_ns`, though its last event is earlier */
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

struct sequence_start {
	uint32_t recording;
	bool says_dropped; /* as the service says of the first packet that it has of a sequence */
	bool says_first;   /* as the writer says of the first that it wrote */
};

struct coverage;

struct coverage *coverage_new(void);
void coverage_free(struct coverage *coverage);

/* These follow the file's order. Sequences are numbered from 0 as they are added. */
void coverage_add_sequence(struct coverage *coverage, struct sequence_start start);
/* An empty bundle has no run. The flags of the others' runs count up from 0. */
void coverage_add_bundle(struct coverage *coverage, uint32_t sequence, uint16_t cpu,
			 const struct run *run, struct bundle_claims claims);
void coverage_add_drop(struct coverage *coverage, uint32_t sequence);
void coverage_add_flush(struct coverage *coverage, uint32_t sequence);
void coverage_note_switches(struct coverage *coverage, uint32_t sequence);
void coverage_note_buffers(struct coverage *coverage, uint32_t sequence,
			   struct buffer_report report);

/* Takes the runs once they are linked, and gives them the orders that the losses refer to. */
void coverage_find_losses(struct coverage *coverage, struct runs *runs, unsigned cpus,
			  struct losses *losses);
