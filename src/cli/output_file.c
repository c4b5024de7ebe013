#include "cli/output_file.h"

bool output_file_open(struct session *session, struct replacement *file, struct error *err)
{
	const char *name = session->request->output;

	if (trace_has_file(session->traces[0], name))
		return error_set(err, "is what -o would replace; name another file");
	return session_blame_output(session, replacement_open(file, name, err));
}
