#include "query/moment.h"

static bool parse_calendar(const char *text, const char *format, struct moment *moment)
{
	const char *rest = strptime(text, format, &moment->calendar);

	return rest && (!*rest || (*rest == '.' &&
				   nanos_parse_decimal(span_of(rest), NS_PER_S, &moment->ns)));
}

bool moment_parse(const char *text, struct moment *moment)
{
	struct span rest = span_trimmed(span_of(text));

	*moment = (struct moment){ .kind = MOMENT_DATE_AND_TIME };
	if (parse_calendar(text, "%Y-%m-%d %H:%M:%S", moment) ||
	    parse_calendar(text, "%Y-%m-%dT%H:%M:%S", moment))
		return true;
	moment->kind = MOMENT_TIME_OF_DAY;
	if (parse_calendar(text, "%H:%M:%S", moment))
		return true;
	moment->kind = span_take(&rest, "+") ? MOMENT_AFTER_START : MOMENT_ON_TRACE_CLOCK;
	return nanos_parse_decimal(rest, NS_PER_S, &moment->ns) ||
	       nanos_parse_duration(rest, &moment->ns);
}

struct tm time_calendar(int64_t time_ns, bool gmt)
{
	time_t seconds = (time_t)(time_ns / NS_PER_S);
	struct tm calendar = { 0 };

	(gmt ? gmtime_r : localtime_r)(&seconds, &calendar);
	return calendar;
}

bool times_share_date(int64_t first_ns, int64_t second_ns, bool gmt)
{
	struct tm first = time_calendar(first_ns, gmt);
	struct tm second = time_calendar(second_ns, gmt);

	return first.tm_year == second.tm_year && first.tm_yday == second.tm_yday;
}

bool moment_resolve(const struct moment *moment, int64_t start_ns, bool gmt, int64_t *time_ns,
		    struct error *err)
{
	struct tm calendar = moment->calendar;

	if (moment->kind == MOMENT_NONE)
		return true;
	if (!moment_is_on_wall_clock(moment)) {
		*time_ns = moment->ns + (moment->kind == MOMENT_AFTER_START ? start_ns : 0);
		return true;
	}
	if (!time_is_wall_clock(start_ns) && !moment->on_any_clock)
		return error_set(
			err,
			"has no wall clock, so a time of day cannot be used; "
			"give a timestamp in seconds, or an offset from the start such as +1.5s");
	if (moment->kind == MOMENT_TIME_OF_DAY) {
		struct tm start = time_calendar(start_ns, gmt);

		calendar.tm_year = start.tm_year;
		calendar.tm_mon = start.tm_mon;
		calendar.tm_mday = start.tm_mday;
	}
	calendar.tm_isdst = gmt ? 0 : -1;
	*time_ns =
		time_clamped((wide_int)(gmt ? timegm : mktime)(&calendar) * NS_PER_S + moment->ns);
	return true;
}
