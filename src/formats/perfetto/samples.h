/* Perfetto's callstack samples, which traced_perf writes on sequences of their own. */
#pragma once

#include "event/reader.h"
#include "formats/perfetto/clocks.h"

struct callstack_sample {
	int64_t time_ns; /* on the clock of the ftrace events */
	int32_t tid;
	int32_t pid;
	stack_id stack;
	uint16_t cpu;
	uint8_t clock;	       /* until the reader has finished */
	bool is_of_tracepoint; /* so it is the stack of that event, and no sample of the CPU */
};

/* By time. */
struct sample_list {
	ARRAY(struct callstack_sample);
};

/* Zeroed but for `info`, it is ready. */
struct sample_reader {
	const struct trace_info *info;
	KEYED_ARRAY(struct sample_sequence) sequences; /* by id */
	struct sample_list samples;
};

/* A packet, which may have a sample, defaults or interned data. */
void sample_reader_take(struct sample_reader *reader, const struct packet *packet);
/* Gives up the samples, and frees the rest. */
struct sample_list sample_reader_finish(struct sample_reader *reader, const struct clocks *clocks);
