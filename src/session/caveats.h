/* What a reader must know before trusting an answer. */
#pragma once

#include "session/session.h"

/* Adds a line for each thing that is wrong with the trace. */
void caveats_write(const struct session *session, struct text *lines);
/* Adds a line for each kind of event that would sharpen the answers, and how to record it. */
void caveats_write_missing(const struct session *session, struct text *lines);
/* After a report: adds to the session's notes the caveats, and why nothing matched if so. */
void caveats_note(struct session *session);

/* A line for each name or id in the filters that nothing in the trace in focus has. */
void no_match_list_names(const struct session *session, struct text *lines);
/* One line on why no interval matched, when every name did. */
void no_match_explain(const struct session *session, struct text *line);
