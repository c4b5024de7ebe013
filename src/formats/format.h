/* What each folder of src/formats/ gives to the list in detect.c. */
#pragma once

#include "event/reader.h"
#include "formats/input.h"

/* Formats are told apart by this many bytes at the start of a file. */
#define FORMAT_HEAD_SIZE ((size_t)1 << 20)

/* A kernel's release as a file gives it, cut to the length that uname allows; or NAME_NONE. */
static inline name_id release_name(struct names *names, struct span release)
{
	return span_is_empty(release) || !*release.start ?
		       NAME_NONE :
		       names_intern(names, span_head(release, 63));
}

struct read_request {
	struct input *input;
	const struct input_file *file; /* the one that the format recognised */
	void *index;		       /* which its `scan` fills in */
	struct trace_info *info;       /* a scan may use only its tables and its machine */
	unsigned threads;
	struct error *err;
	struct skip *skip; /* or NULL */
};

struct format {
	/* A file is recognised if it starts with one of these, or by either function. */
	const char *signatures[3];
	/* `head` is followed by SOURCE_PADDING zeroes. */
	bool (*recognises)(struct span head);
	bool (*recognises_named)(const char *path, struct span head);
	/* Optional: the name of the file that it recognises. All beside that one are its own. */
	const char *folder_mark;
	/* Optional, for a kind of document that need not be a trace, such as a web page. */
	bool (*holds_trace)(struct source source);
	bool spans_files; /* many that it recognises may be one trace */
	/*
	 * Optional: works out once what every pass needs, in an index that starts zeroed and is
	 * cleared even if this fails. It may spool, and set the input's damage.
	 */
	bool (*scan)(const struct read_request *request);
	size_t index_size;
	void (*clear_index)(void *index);
	/* Starts one pass over the events. */
	struct reader *(*open)(const struct read_request *request);
	/* In place of `open`, for a wrapper around another format: spools what is inside. */
	bool (*unwrap)(struct input *input, struct source wrapped, struct error *err);
};

extern const struct format tracedat_format; /* trace-cmd's trace.dat, versions 6 and 7 */
extern const struct format perf_format;	    /* file or pipe mode, or the folder of --threads */
extern const struct format ctf_format;	    /* 1.8 and 2, from LTTng or perf data convert */
extern const struct format uftrace_format;  /* its data directories */
extern const struct format perfetto_format; /* its protobuf traces */
extern const struct format text_format;	    /* from the kernel, trace-cmd, perf or atrace */

/* Wrappers around text. */
extern const struct format atrace_format; /* atrace -z */
extern const struct format chrome_json_format;
extern const struct format systrace_format;
extern const struct format utf16_format;   /* as PowerShell writes redirected output */
extern const struct format returns_format; /* lines that end in a carriage return alone */
extern const struct format pasted_format;  /* quoted, numbered or wrapped */
