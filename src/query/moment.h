/* A time as the user gives it, which may need the trace's start to mean anything. */
#pragma once

#include "base/error.h"
#include "base/nanos.h"

enum moment_kind {
	MOMENT_NONE,
	MOMENT_ON_TRACE_CLOCK, /* 31.267 */
	MOMENT_AFTER_START,    /* +1.5s */
	MOMENT_TIME_OF_DAY,    /* 14:03:22.5 */
	MOMENT_DATE_AND_TIME,  /* 2026-01-31 14:03:22.5 */
};

struct moment {
	enum moment_kind kind;
	int64_t ns; /* beyond `calendar`, if that is used */
	struct tm calendar;
	bool on_any_clock; /* take the trace's clock to count from 1970, whatever it reads */
};

static inline struct moment moment_at(int64_t time_ns)
{
	return (struct moment){ MOMENT_ON_TRACE_CLOCK, time_ns };
}

bool moment_parse(const char *text, struct moment *moment);
/* Leaves `time_ns` alone for MOMENT_NONE. */
bool moment_resolve(const struct moment *moment, int64_t start_ns, bool gmt, int64_t *time_ns,
		    struct error *err);

/* No machine has been up since 2001, so a clock that reads more counts from 1970. */
static inline bool time_is_wall_clock(int64_t time_ns)
{
	return time_ns >= NS_PER_S * NS_PER_S;
}

struct tm time_calendar(int64_t time_ns, bool gmt);
bool times_share_date(int64_t first_ns, int64_t second_ns, bool gmt);

static inline bool moment_is_on_wall_clock(const struct moment *moment)
{
	return moment->kind == MOMENT_TIME_OF_DAY || moment->kind == MOMENT_DATE_AND_TIME;
}
