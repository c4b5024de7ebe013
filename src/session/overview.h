/* What a trace is and whether it can be trusted, as both info and summary begin. */
#pragma once

#include "session/session.h"

/* For scripts. */
struct overview {
	const char *format;
	const char *variant;
	const char *kernel;
	const char *clock;
	int64_t start_ns;
	int64_t end_ns;
	uint64_t cpus;
	uint64_t events;
	uint64_t threads;
	uint64_t lost_events;
	uint64_t gaps;
	uint64_t left_out;
	uint64_t contradictions;
	uint64_t wakes_missing;
	uint64_t out_of_order;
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
