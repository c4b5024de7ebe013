/* Runs a command on its traces, prints its warnings or its failure, and gives the exit status. */
#pragma once

#include "base/replacement.h"
#include "cli/commands.h"

struct run {
	struct session session;
	const struct request *request;
	enum status status;
	struct lami_progress lami;
	bool output_has_failed; /* so the message does not start with the trace's name */
	bool has_concluded;
};

/* Without a report, it calls the `run` of the request's command. */
enum status run_report(const struct request *request, const struct question *question,
		       report_writer *report, struct output *out);

/* Prints the caveats and settles the status, which is otherwise done after the command. */
void run_conclude(struct run *run);
/* Passes `ok` on. A failure is then one of the output. */
bool run_blame_output(struct run *run, bool ok);
/* No more progress is shown after this. */
void run_end_progress(struct run *run);
/* As a message, or for LAMI as JSON. */
void report_failure(const struct request *request, struct output *out, const char *words);

/* Opens what -o names. It replaces no trace, and is no more readable than the input. */
bool output_file_open(struct run *run, struct replacement *file, struct error *err);

struct viewers;

bool view_check_traces(struct run *run, struct viewers *viewers, struct error *err);
/* It also prints the caveats. */
bool view_make_charts(struct run *run, struct viewers *viewers, struct error *err);
/* serving.c. Makes the charts, and answers the page until a signal comes. */
bool view_serve(struct run *run, struct viewers *viewers, struct error *err);
