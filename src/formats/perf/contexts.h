/* Makes notes of the stack and the cgroup that a sample gives for its thread. */
#pragma once

#include "formats/perf/file.h"
#include "formats/tracepoint/decoder.h"

#define CONTEXT_NOTE_LIMIT 2

struct listed_chain {
	uint64_t hash;
	uint32_t start; /* in the list's bytes */
	uint16_t size;
	uint8_t mode; /* of its sample */
	int32_t pid;  /* or PID_OF_EVENT, which lets processes share it */
};

/* The different call chains of one run, which have yet to become stacks. Zeroed is empty. */
struct chain_list {
	ARRAY(struct listed_chain) all;
	ARRAY(uint8_t) bytes;
};

struct context_reader *context_reader_new(const struct perf_maps *maps, name_id architecture,
					  struct stacks *stacks, struct decoder *decoder);
/*
 * Forgets what it has noted, so that a run's notes do not depend on who decodes it. If `chains` is
 * not NULL, the run's chains go there, and its events get their numbers in place of stacks.
 */
void context_reader_begin_run(struct context_reader *reader, struct chain_list *chains);
/* `event` is what the sample was decoded to. The notes go after it, and this gives their number. */
size_t context_reader_note(struct context_reader *reader, const struct perf_attr *attr,
			   struct perf_record sample, struct event *event);
/* The same for a tracepoint's sample that has no context but its call chain. */
size_t context_reader_note_chain(struct context_reader *reader, const struct perf_attr *attr,
				 struct perf_record sample, struct cursor chain,
				 struct event *event);
/* Whether the stack of a wake or an unknown event would be taken, to stand in for a sample. */
bool context_reader_wants_stand_in(const struct context_reader *reader, uint16_t number,
				   int64_t time_ns);
/* Turns those numbers into stacks. Gives the first event that is not before `until_ns`. */
struct event *context_reader_resolve(struct context_reader *reader, const struct chain_list *chains,
				     struct event *event, const struct event *end,
				     int64_t until_ns);
/* To be called when the maps have changed. */
void context_reader_forget_spaces(struct context_reader *reader);
void context_reader_free(struct context_reader *reader);
