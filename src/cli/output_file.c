/* The file that -o names. */
#include "cli/run.h"
#include "formats/detect.h"

#include <unistd.h>

static bool check_replaceable(struct run *run, bool is_export, struct error *err)
{
	const char *name = run->request->output;
	enum file_content content = detect_content(name);
	const char *reason;

	/* An earlier report may lie in the folder that is being read. */
	if (content == CONTENT_PAGE ||
	    (content == CONTENT_EXPORT && is_export && !trace_is_export(run->session.traces[0])))
		return true;
	for (uint32_t trace = 0; trace < run->session.count; trace++) {
		session_focus(&run->session, trace);
		if (trace_has_file(run->session.traces[trace], name))
			return error_set(err, "would be overwritten by -o; name another file");
	}
	if (content == CONTENT_OTHER || (content == CONTENT_EXPORT && is_export))
		return true;
	if (content == CONTENT_UNREADABLE)
		reason = "cannot be read, and may be a trace";
	else if (content == CONTENT_PART)
		reason = "is in the folder of a trace";
	else
		reason = "is a trace, or may hold one";
	error_set(err, "%.300s %s, so -o does not replace it; name another file, or remove it",
		  name, reason);
	return run_blame_output(run, false);
}

/* Those who may read every trace. */
static struct audience common_audience(const struct session *session)
{
	struct audience all = trace_audience(session->traces[0]);

	for (uint32_t trace = 1; trace < session->count; trace++) {
		struct audience own = trace_audience(session->traces[trace]);

		if (own.reach < all.reach)
			all = own;
		else if (own.reach == AUDIENCE_GROUP && own.group != all.group)
			all.reach = AUDIENCE_OWNER;
	}
	return all;
}

bool output_file_open(struct run *run, struct replacement *file, struct error *err)
{
	const char *name = run->request->output;
	bool is_export = run->request->command == command_find("export");
	bool ok;

	if (strcmp(name, "-") == 0)
		ok = replacement_open_standard_output(file, err);
	else if (check_replaceable(run, is_export, err))
		ok = replacement_open(file, name, common_audience(&run->session), err);
	else
		return false;
	if (ok && is_export && isatty(file->fd))
		ok = error_set(err, "export writes binary data, which a terminal cannot show; "
				    "redirect it, or name a file with -o");
	return run_blame_output(run, ok);
}
