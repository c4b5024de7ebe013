/* Tells from their content what files are, and which of an input's files is the trace. */
#pragma once

#include "formats/format.h"

/* NULL for a file that no format recognises. */
const struct format *detect_format(const struct input_file *file);
/* Only a trace.dat or a perf.data, from its first bytes. */
const struct format *detect_by_signature(const struct source *source);

/*
 * Leaves `found` NULL if there is no trace, and fails if there are several. Reports that lie beside
 * the trace are taken out of the input: web pages, JSON and whylate's exports.
 */
bool detect_trace(struct input *input, struct input_file **found, struct error *err);

/* Whether `whylate export` wrote it. */
bool detect_export(const struct source *source);

enum file_content {
	CONTENT_OTHER,	/* or no regular file at all */
	CONTENT_PAGE,	/* a web page with no trace in it */
	CONTENT_EXPORT, /* as detect_export() */
	CONTENT_TRACE,	/* or what may hold one: JSON, or a packed file */
	CONTENT_PART,	/* any other file in a folder that is one trace */
	CONTENT_UNREADABLE,
};

/* What would be lost if this file were replaced. */
enum file_content detect_content(const char *path);
/* Where another trace starts, soon after the offset at which one ends; or 0. */
uint64_t detect_further_trace(const struct source *source, uint64_t end_offset);
