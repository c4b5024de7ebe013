/* Standard output, buffered, with a memory of whether it has failed. */
#pragma once

#include "base/workers.h"
#include "base/write_behind.h"
#include "output/units.h"

enum output_format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON,
	FORMAT_JSONL,
	FORMAT_FOLDED, /* for flame */
	FORMAT_JUNIT   /* for check */
};

/* The state of the table that is being written; see table.h. */
struct table {
	const struct column *columns;
	struct grid *grid;   /* for text */
	const char *heading; /* until it is written */
	uint64_t rows;
	bool is_part;
	bool is_fork; /* see table_fork() */
};

struct output {
	struct text text; /* not yet written */
	struct write_behind *writer;
	struct table table;
	char apart[CACHE_LINE_SIZE]; /* one thread may write rows while another reads the rest */
	enum output_format format;
	unsigned width;	  /* of the terminal, or 0 */
	const char *sort; /* the key of a column that must not be left out; or NULL */
	bool is_kept;	  /* its text is for the caller, and is never written */
	bool with_schema; /* in JSON */
	bool colour;
	bool unicode;
	bool terminal;
	bool time_of_day; /* people see times that way, not as seconds */
	bool gmt;
	void (*before_write)(void); /* optional: takes a progress line off the terminal */
	int failure;		    /* an errno; from then on, nothing is written */
};

enum emphasis { EMPHASIS_BOLD = 1, EMPHASIS_DIM = 2, EMPHASIS_WARNING = 33 };

void output_emphasise(struct output *out, enum emphasis emphasis);
void output_plain(struct output *out);
/* A line of its own, in bold. */
void output_heading(struct output *out, const char *heading);
/* A blank line and a heading. */
void output_section(struct output *out, const char *heading);
void output_time(struct text *to, const struct output *out, int64_t time_ns);
/* Until what has been passed on is written, so that a message cannot land within a line of it. */
void output_wait(struct output *out);
void output_flush(struct output *out);
/* The same, but it need not wait until the text is written. */
void output_pass_on(struct output *out);

#define TIME_TEXT(out, time_ns) PHRASE(output_time, out, time_ns)

/* For text that the caller takes over. */
static inline struct output output_like(const struct output *style)
{
	return (struct output){ .width = style->width,
				.colour = style->colour,
				.unicode = style->unicode,
				.is_kept = true };
}

static inline bool output_is_json(const struct output *out)
{
	return out->format == FORMAT_JSON || out->format == FORMAT_JSONL;
}

/* Call it between rows. */
static inline void output_drain(struct output *out)
{
	if (out->text.count >= WRITE_BEHIND_SIZE && !out->is_kept)
		output_pass_on(out);
}
