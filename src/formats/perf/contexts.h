/* Makes notes of the stack and the cgroup that a sample gives for its thread. */
#pragma once

#include "formats/perf/file.h"
#include "formats/tracepoint/decoder.h"

#define CONTEXT_NOTE_LIMIT 2

struct context_reader *context_reader_new(const struct perf_file *file, struct stacks *stacks,
					  struct decoder *decoder);
/* Forgets what it has noted, so that a run's notes do not depend on who decodes it. */
void context_reader_begin_run(struct context_reader *reader);
/* `event` is what the sample was decoded to. The notes go after it, and this gives their number. */
size_t context_reader_note(struct context_reader *reader, const struct perf_attr *attr,
			   struct perf_record sample, struct event *event);
/* The same for a tracepoint's sample that has no context but its call chain. */
size_t context_reader_note_chain(struct context_reader *reader, const struct perf_attr *attr,
				 struct perf_record sample, struct cursor chain,
				 struct event *event);
void context_reader_free(struct context_reader *reader);
