/* Parses the values of options. */
#include "cli/options.h"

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

static bool value_ranges(const char *value, struct ranges *ranges, struct error *err)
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

bool value_take(const struct option *option, struct request *request, const char *value,
		struct error *err)
{
	void *member = (char *)request + option->offset;
	int64_t count = 0;

	if (option->take)
		return option->take(request, value, err);
	switch (option->type) {
	case ARG_FLAG:
		*(bool *)member = true;
		break;
	case ARG_TEXT:
		*(const char **)member = value;
		break;
	case ARG_COUNT:
		if (!value_count(value, option->least, option->most, &count, err))
			return false;
		*(unsigned *)member = (unsigned)count;
		break;
	case ARG_LARGE_COUNT:
		return value_count(value, option->least, INT64_MAX, member, err);
	case ARG_CHOICE:
		return value_choice(span_of(value), option->argument, member, err);
	case ARG_DURATION:
	case ARG_LENGTH:
		if (!nanos_parse_duration(span_of(value), member))
			return error_set(err,
					 "needs a duration with its unit, such as 250us or 1.5ms");
		return option->type == ARG_DURATION || *(int64_t *)member ||
		       error_set(err, "needs a duration above 0");
	case ARG_MICROSECONDS:
		return nanos_parse_decimal(span_of(value), NS_PER_US, member) ||
		       error_set(err, "needs microseconds, such as 1.5");
	case ARG_MOMENT:
		return moment_parse(value, member) ||
		       error_set(err, "needs seconds as the trace prints them (31.267), a time "
				      "from its start (+1.5s) or a time of day (14:03:22.5)");
	case ARG_RANGES:
		return value_ranges(value, member, err);
	case ARG_GLOBS:
		value_globs(value, member);
	}
	return true;
}

void value_literal_glob(struct span name, const char *tail, struct globs *globs)
{
	struct text glob = { 0 };

	for (const char *at = name.start; at < name.end; at++)
		text_printf(&glob, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
	text_add(&glob, tail);
	text_string(&glob);
	ARRAY_PUSH(globs, glob.items);
}
