/* What a trace is and whether it can be trusted, as both info and summary begin. */
#pragma once

#include "session/session.h"

/* The same facts for scripts. */
void overview_add_cells(const struct session *session, struct row *row);
/* Its format, size and time. Not escaped yet. */
void overview_describe(const struct session *session, struct text *line);
/* For people: a line on the trace, and its caveats. */
void overview_write(struct session *session);
/* A blank line and a heading. */
void overview_write_section(struct output *out, const char *heading);
/* A JSON member with each of the lines as a string. */
void overview_write_json_lines(const struct session *session, const char *key,
			       void (*write_lines)(const struct session *, struct text *));
/* The member that has the caveats. */
void overview_write_json_warnings(struct session *session);
