/* Makes notes of the stack and the cgroup that a sample gives for its thread. */
#pragma once

#include "formats/perf/file.h"
#include "formats/tracepoint/decoder.h"
#include "symbols/unwind.h"

#define CONTEXT_NOTE_LIMIT 2

/* Zeroed but for the first three, it is ready. */
struct context_reader {
	const struct perf_file *file;
	struct stacks *stacks;
	struct decoder *decoder;
	struct unwinder *unwinder;
	struct map cgroups;	   /* the latest that was noted, by tid */
	ARRAY(int64_t) sampled_ns; /* by CPU: when a stack last stood in for a sample */
	struct stack_cache cache;
};

/* `event` is what the sample was decoded to. The notes go after it, and this gives their number. */
size_t context_reader_note(struct context_reader *reader, const struct perf_attr *attr,
			   struct perf_record sample, struct event *event);
/* The same for a tracepoint's sample that has no context but its call chain. */
size_t context_reader_note_chain(struct context_reader *reader, const struct perf_attr *attr,
				 struct perf_record sample, struct cursor chain,
				 struct event *event);
void context_reader_free(struct context_reader *reader);
