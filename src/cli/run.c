#include "cli/run.h"

#include "cli/messages.h"

void report_failure(const struct request *request, struct output *out, const char *words)
{
	if (request->lttng.mi)
		lami_write_error(&out->text, words);
	else
		message("%s", words);
}

static void show_progress(void *session, float done)
{
	struct run *run = session;

	if (!run->session.quiet && run->request->lttng.mi)
		lami_write_progress(&run->lami, run->session.out, done);
	else if (!run->session.quiet)
		progress_show(((float)run->session.selection.trace + done) /
			      (float)run->session.count);
}

void run_end_progress(struct run *run)
{
	progress_hide();
	if (!run->session.quiet && run->request->lttng.mi)
		lami_end_progress(run->session.out);
	run->session.quiet = true;
}

void run_conclude(struct run *run)
{
	struct session *session = &run->session;

	output_wait(session->out);
	message_notes(&session->notes);
	if (run->has_concluded)
		return;
	run->has_concluded = true;
	output_flush(session->out);
	for (uint32_t trace = 0; trace < session->count; trace++) {
		session_focus(session, trace);
		if (!session->out->failure)
			caveats_note(session);
		if (error_is_set(&model_info(session->model)->damage) && run->status == STATUS_DONE)
			run->status = STATUS_PARTIAL;
	}
	message_notes(&session->notes);
}

bool run_blame_output(struct run *run, bool ok)
{
	run->output_has_failed = !ok;
	return ok;
}

static bool answer(struct run *run, report_writer *report, struct error *err)
{
	if (!report)
		return run->request->command->run(run, err);
	while (!report(&run->session, err))
		if (!session_skip_bad_traces(&run->session, err))
			return false;
	return true;
}

enum status run_report(const struct request *request, const struct question *question,
		       report_writer *report, struct output *out)
{
	struct run run = { { question, out, show_progress }, request };
	struct session *session = &run.session;
	struct error err = { { 0 } };

	progress_start();
	/* Many traces may be read by many threads, which would wait for the lock of one heap. */
	if (question->paths.count == 1)
		alloc_share_huge_heap();
	session->skips_bad_traces = request->command->skips_bad_traces;
	if (session_open(session, &err) && answer(&run, report, &err)) {
		if (session->skipped.count && run.status == STATUS_DONE)
			run.status = STATUS_PARTIAL;
		run_conclude(&run);
	} else {
		if (!run.output_has_failed)
			error_set(&err, "%.200s: %s", session_trace_name(session), err.text);
		message_notes(&session->notes);
		report_failure(request, out, err.text);
		run.status = STATUS_FAILED;
	}
	session_close(session);
	return run.status;
}
