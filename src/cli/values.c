#include "cli/values.h"

#include <inttypes.h>

bool value_count(const char *value, int64_t least, int64_t most, int64_t *count, struct error *err)
{
	struct span text = span_of(value);

	if (span_take_int(&text, count) && span_is_empty(text) && *count >= least && *count <= most)
		return true;
	if (most == INT64_MAX)
		return error_set(err, "needs a whole number from %" PRId64 " up", least);
	return error_set(err, "needs a whole number from %" PRId64 " to %" PRId64, least, most);
}

bool value_duration(const char *value, int64_t *ns, struct error *err)
{
	return nanos_parse_duration(span_of(value), ns) ||
	       error_set(err, "needs a duration with its unit, such as 250us or 1.5ms");
}

bool value_length(const char *value, int64_t *ns, struct error *err)
{
	return value_duration(value, ns, err) &&
	       (*ns || error_set(err, "needs a duration above 0"));
}

bool value_moment(const char *value, struct moment *moment, struct error *err)
{
	return moment_parse(value, moment) ||
	       error_set(err, "needs seconds as the trace prints them (31.267), a time from its "
			      "start (+1.5s) or a time of day (14:03:22.5)");
}

bool value_ranges(const char *value, struct ranges *ranges, struct error *err)
{
	struct span rest = span_of(value);

	do {
		struct span item = span_trimmed(span_split(&rest, ','));
		struct range range = { 0, 0 };
		bool ok = span_take_int(&item, &range.low);

		range.high = range.low;
		if (!ok || (span_take(&item, "-") && !span_take_int(&item, &range.high)) ||
		    !span_is_empty(item) || range.high < range.low)
			return error_set(err, "needs numbers or ranges, such as 1,4-7");
		ARRAY_PUSH(ranges, range);
	} while (!span_is_empty(rest));
	return true;
}

void value_globs(const char *value, struct globs *globs)
{
	struct span rest = span_of(value);

	/* A comma may be part of a name, so the whole is tried as well. */
	ARRAY_PUSH(globs, alloc_string(value, strlen(value)));
	while (strchr(value, ',') && !span_is_empty(rest)) {
		struct span item = span_split(&rest, ',');

		ARRAY_PUSH(globs, alloc_string(item.start, span_length(item)));
	}
}

bool value_choice(struct span word, const char *choices, unsigned *position, struct error *err)
{
	struct span rest = span_of(choices);

	for (*position = 0; !span_is_empty(rest); ++*position)
		if (span_same(span_split(&rest, '|'), word))
			return true;
	return error_set(err, "takes %s", choices);
}
