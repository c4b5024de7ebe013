/* What each folder of src/formats/ gives to the list in detect.c. */
#pragma once

#include "event/reader.h"
#include "formats/input.h"

/* Formats are told apart by this many bytes at the start of a file. */
#define FORMAT_HEAD_SIZE ((size_t)1 << 20)

struct read_request {
	const struct input_file *file; /* the one that the format recognised */
	void *index;		       /* what its `scan` made */
	struct trace_info *info;
	unsigned threads;
};

struct format {
	/* `head` is followed by SOURCE_PADDING zeroes. */
	bool (*recognises)(const struct input_file *file, struct span head);
	/* Optional: the name of the file that it recognises, beside which all others are its own.
	 */
	const char *folder_mark;
	/* Optional, for a kind of document that need not be a trace, such as a web page. */
	bool (*holds_trace)(struct source source);
	bool spans_files; /* many that it recognises may be one trace */
	/* Optional: works out once what every pass needs. It may spool, and set the input's damage.
	 */
	void *(*scan)(struct input *input, const struct input_file *file, struct error *err);
	void (*free_index)(void *index);
	/* Starts one pass over the events. */
	struct reader *(*open)(const struct read_request *request, struct error *err);
	/* In place of `open`, for a wrapper around another format: spools what is inside. */
	bool (*unwrap)(struct input *input, struct source wrapped, struct error *err);
};
