/* The traces below a folder, and their data files in the order of their streams. */
#pragma once

#include "formats/ctf/plan.h"
#include "formats/format.h"

struct data_file {
	const struct ctf_trace *trace;
	const struct input_file *file;
	uint64_t stream_class;
	int64_t stream_id; /* or else its CPU; -1 if it has neither */
	uint16_t cpu;
	int64_t begin_ns;
	uint8_t buffer;
	bool continues; /* the stream of the file before it */
};

struct ctf_index {
	ARRAY(struct ctf_trace *) traces;
	const struct ctf_trace *kernel; /* one of them, or NULL */
	ARRAY(struct data_file) files;
	struct event_list cuts; /* for files without a whole packet header, by their names */
	size_t stream_count;
	uint64_t total_bytes;
	int64_t begin_ns;
};

bool ctf_recognises(const char *path, struct span head);
bool ctf_scan(const struct read_request *request);
void ctf_clear_index(void *index);
