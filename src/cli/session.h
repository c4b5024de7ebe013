/* One command's run over its traces: opening them, checking that they can answer, and the caveats.
 */
#pragma once

#include "cli/commands.h"
#include "formats/trace.h"
#include "output/table.h"

struct session {
	const struct request *request;
	struct output *out;
	struct member *members;
	struct trace **traces;
	uint32_t count;	     /* of both */
	uint32_t focus;	     /* the one that messages are about */
	struct model *model; /* of that one */
	struct query query;  /* the request's, which a command may narrow */
	struct selection selection;
	struct text open_waits;	 /* as JSON, once they are known and if that is the format */
	bool caveats_shown;	 /* on the terminal, as part of the answer */
	bool trace_is_blameless; /* for the failure, so the message does not start with its name */
	bool has_concluded;
	enum status status;
	/* For LAMI's progress lines: */
	float progress;
	float pass_start;
	float pass_progress;
	bool quiet; /* no progress line, as rows are being written */
};

/* Runs the request's command and gives the exit status. */
enum status session_run(const struct request *request, struct output *out);

/* Gives the caveats and settles the status, which is otherwise done after the command. */
void session_conclude(struct session *session);
/* Passes `ok` on. A failure is then one of the output. */
bool session_blame_output(struct session *session, bool ok);

/* As a message, or for LAMI as JSON. */
void report_failure(const struct request *request, struct output *out, const char *words);
/* No more progress is shown after this. */
void session_end_progress(struct session *session);

void session_focus(struct session *session, uint32_t trace);
/* Runs another request on the trace in focus, with no caveats of its own. */
bool session_delegate(const struct session *session, const struct request *request,
		      struct error *err);

/* Call it once the query is final. */
struct selection *session_select(struct session *session);
/* Runs the view, and then session_check(). */
bool session_view(struct session *session, struct view *view, struct error *err);
/* After a run: whether each trace has what the question needs. */
bool session_check(struct session *session, struct error *err);
/* Whether it tells when things happened, and not just how long they took. */
bool session_check_times(const struct session *session, struct error *err);
/* Whether a question about the subject would get an answer from the trace in focus. */
bool session_can_show(const struct session *session, const struct subject *subject);
/* Whether the trace tells who held a CPU. */
bool session_check_holders(struct session *session, struct error *err);

/* What JSON gives beside the rows. */
void session_add_facts(const struct session *session, struct row *row);
/* Starts the command's table, with those facts. */
void session_open_table(const struct session *session, struct table *table,
			const struct row *columns);
/* The whole of a command's output. */
void session_list(const struct session *session, const struct listing *listing, const char *sort,
		  size_t limit);

/* The trace in focus, as messages call it. */
const char *session_trace_name(const struct session *session);
bool session_has_nanoseconds(const struct session *session);
