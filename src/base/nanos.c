#include "base/nanos.h"

#include "base/alloc.h"

int64_t nanos_of_unit(struct span unit)
{
	static const struct {
		const char *name;
		int64_t ns;
	} units[] = {
		{ "ns", 1 },
		{ "us", NS_PER_US },
		{ "\u00b5s", NS_PER_US },
		{ "\u03bcs", NS_PER_US },
		{ "ms", NS_PER_MS },
		{ "s", NS_PER_S },
		{ "m", 60 * NS_PER_S },
		{ "h", 3600 * NS_PER_S },
	};

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (span_equals(unit, units[i].name))
			return units[i].ns;
	return 0;
}

bool nanos_parse_decimal(struct span text, int64_t unit_ns, int64_t *ns)
{
	const wide_int digit_limit = (wide_int)TIME_LIMIT * 1000;
	wide_int digits = 0;
	wide_int scale = 1;
	bool fraction = false;
	bool any = false;

	for (const char *at = text.start; at < text.end; at++) {
		if (*at == '.' && !fraction) {
			fraction = true;
			continue;
		}
		if (!is_digit(*at) || digits > digit_limit || scale > digit_limit)
			return false;
		digits = digits * 10 + (*at - '0');
		scale *= fraction ? 10 : 1;
		any = true;
	}
	digits = (digits * unit_ns + scale / 2) / scale;
	if (!any || digits > TIME_LIMIT)
		return false;
	*ns = (int64_t)digits;
	return true;
}

bool nanos_parse_duration(struct span text, int64_t *ns)
{
	struct span number = { text.start, text.start };
	int64_t unit_ns;

	while (number.end < text.end && (is_digit(*number.end) || *number.end == '.'))
		number.end++;
	if (span_equals(text, "0"))
		unit_ns = 1;
	else
		unit_ns = nanos_of_unit(span_trimmed((struct span){ number.end, text.end }));
	return unit_ns && nanos_parse_decimal(number, unit_ns, ns);
}

int64_t nanos_of_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}
