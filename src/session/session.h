/* One question about some open traces, and the output that its answer goes to. */
#pragma once

#include "formats/trace.h"
#include "output/table.h"
#include "session/question.h"

struct session {
	const struct question *question;
	struct output *out;
	void (*progress)(void *session, float done); /* optional */
	struct names *names;			     /* NULL if the traces are borrowed */
	struct member *members;
	struct trace **traces;
	uint32_t count;	       /* of both */
	uint32_t before_count; /* of those, that diff takes as before a change; or 0 */
	uint32_t focus;	       /* the one that messages are about */
	struct model *model;   /* of that one */
	struct query query;    /* the question's, which a report may narrow */
	struct selection selection;
	ARRAY(const char *) skipped; /* their paths */
	struct text notes;	     /* for the caller to show beside the answer; see notes_add() */
	bool skips_bad_traces;
	bool answers_have_windows; /* as why's do, but not the summary's */
	bool caveats_shown;	   /* on the terminal, as part of the answer */
	bool quiet;		   /* no progress line, as rows are being written */
};

/* Answers the session's question, on its output. */
typedef bool report_writer(struct session *session, struct error *err);

/* Notes are messages that each end with a NUL. */
__attribute__((format(printf, 2, 3))) void notes_add(struct text *notes, const char *format, ...);

#define foreach_note(note, notes)                 \
	for (const char *(note) = (notes)->items; \
	     (note) && (note) < (notes)->items + (notes)->count; (note) += strlen(note) + 1)

/* Set the first three members and zero the rest. Close it whether or not this succeeds. */
bool session_open(struct session *session, struct error *err);
/* Starts a session for another question about the lender's trace in focus. */
void session_borrow(struct session *session, const struct session *lender,
		    const struct question *question);
void session_close(struct session *session);

/*
 * Checks each trace while it is in focus. With `skips_bad_traces`, it names and leaves out those
 * that fail, as long as others remain. Otherwise it gives false, with the bad trace in focus.
 */
bool session_sift(struct session *session, bool (*check)(struct session *, struct error *),
		  struct error *err);

void session_focus(struct session *session, uint32_t trace);
/* Call it once the query is final. */
struct selection *session_select(struct session *session);

/* A trace as messages call it: the one at that path, and the one in focus. */
const char *trace_name_of(const char *path);
const char *session_trace_name(const struct session *session);
bool session_has_nanoseconds(const struct session *session);

/* Whether it was given several traces, so that a message must say which one it is about. */
static inline bool session_is_of_many(const struct session *session)
{
	return session->count + session->skipped.count > 1;
}

/* requirements.c. The errors say what to record instead. */

/* Runs the analysis, and then session_check(). */
bool session_analyse(struct session *session, struct analysis *analysis, struct error *err);
/* After a run: whether each trace has what the question needs. */
bool session_check(struct session *session, struct error *err);
/* After a failed run: leaves out the traces that cannot answer. True if it is worth repeating. */
bool session_skip_bad_traces(struct session *session, struct error *err);
/* Whether it tells when things happened, and not just how long they took. */
bool session_check_times(const struct session *session, struct error *err);
/* Whether a question about the subject would get an answer from the trace in focus. */
bool session_can_show(const struct session *session, const struct subject *subject);
/* Whether the trace tells who held a CPU. */
bool session_check_holders(struct session *session, struct error *err);

/* document.c. Writes what JSON gives beside the rows. */
void session_open_document(const struct session *session);
/* Starts a report that is one table. */
void session_open_table(const struct session *session, const struct column *columns);

/* caveats.c and no_match.c. */

/* Adds a line for each thing that is wrong with the trace. */
void caveats_write(const struct session *session, struct text *lines);
/* Adds a line for each missing kind of event that would make the answers more precise. */
void caveats_write_missing(const struct session *session, struct text *lines);
/* After a report: adds to the session's notes the caveats, and why nothing matched if so. */
void caveats_note(struct session *session);

/* A line for each name or id in the filters that nothing in the trace in focus has. */
void no_match_list_names(const struct session *session, struct text *lines);
/* One line on why no interval matched, when every name did. */
void no_match_explain(const struct session *session, struct text *line);
