/* What a trace is and whether it can be trusted, as both info and summary begin. */
#pragma once

#include "session/session.h"

/* For scripts. */
struct overview {
	struct survey survey; /* a shallow copy */
	struct quality quality;
	const char *format;
	const char *variant;
	const char *kernel;
	const char *clock;
	uint64_t cpus;
	uint64_t threads;
	uint64_t left_out;
	uint64_t not_understood;
	bool lost_events_exact;
	bool damaged;
};

extern const struct column overview_columns[];
struct overview overview_of(const struct session *session);

/* Its format, size and time. Not escaped yet. */
void overview_describe(const struct session *session, struct text *line);
/* For people: a line on the trace, and its caveats. */
void overview_write(struct session *session);
/* A JSON member with each of the lines as a string. */
void overview_write_json_lines(const struct session *session, const char *key,
			       void (*write_lines)(const struct session *, struct text *));
/* The member that has the caveats. */
void overview_write_json_warnings(struct session *session);
