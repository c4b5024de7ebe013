#include "output/units.h"

#include "base/nanos.h"

/* The last so many digits, at most 16, go after a point. */
static void add_decimal(struct text *out, int64_t digits, size_t decimals)
{
	text_add_padded(out, digits, decimals + 1, '0');
	if (!decimals)
		return;
	char *point = text_room(out, 16) - decimals;
	memmove(point + 1, point, 16);
	*point = '.';
	out->count++;
}

static void add_scaled(struct text *out, int64_t ns, int64_t precision_ns)
{
	static const char names[][4] = { " ns", " us", " ms", " s" };
	static const int64_t units_ns[] = { 1, NS_PER_US, NS_PER_MS, NS_PER_S };
	uint64_t rounded = ((uint64_t)ns + (uint64_t)precision_ns / 2) / (uint64_t)precision_ns;
	uint64_t rounded_ns = rounded * (uint64_t)precision_ns;
	size_t unit =
		(rounded_ns >= NS_PER_US) + (rounded_ns >= NS_PER_MS) + (rounded_ns >= NS_PER_S);
	size_t decimals = 0;

	for (int64_t step_ns = precision_ns; step_ns < units_ns[unit]; step_ns *= 10)
		decimals++;
	add_decimal(out, (int64_t)rounded, decimals);
	memcpy(text_room(out, sizeof(*names)), names[unit], sizeof(*names));
	out->count += unit < 3 ? 3 : 2;
}

static int64_t third_figure(int64_t ns)
{
	int64_t precision_ns = 1;

	while (precision_ns < NS_PER_S && ns - precision_ns * 1000 + precision_ns / 2 >= 0)
		precision_ns *= 10;
	return precision_ns;
}

void units_duration(struct text *out, int64_t ns)
{
	if (ns < 0)
		text_add_char(out, '-');
	ns = ns < 0 ? -ns : ns;
	add_scaled(out, ns, third_figure(ns));
}

void units_edge(struct text *out, int64_t ns, int64_t apart_ns)
{
	int64_t precision_ns = third_figure(ns);

	while (precision_ns > 1 && precision_ns > apart_ns)
		precision_ns /= 10;
	add_scaled(out, ns, precision_ns);
}

void units_seconds(struct text *out, int64_t ns)
{
	add_decimal(out, ns, 9);
}

void units_short_seconds(struct text *out, int64_t ns)
{
	add_decimal(out, add_saturating(ns, NS_PER_US / 2) / NS_PER_US, 6);
}

void units_count(struct text *out, uint64_t count)
{
	if (count < 1000) {
		text_add_int(out, (int64_t)count);
		return;
	}
	units_count(out, count / 1000);
	text_add_char(out, ',');
	text_add_padded(out, (int64_t)(count % 1000), 3, '0');
}

void units_count_of(struct text *out, uint64_t count, const char *one, const char *many)
{
	units_count(out, count);
	text_printf(out, " %s", count == 1 ? one : many);
}

void units_share(struct text *out, double share)
{
	if (share > 0 && share < 0.0005)
		text_add(out, "<0.1%");
	else if (share <= 0 || share >= 1)
		text_printf(out, "%.0f%%", share * 100);
	else
		text_printf(out, "%.1f%%", MIN(share * 100, 99.9));
}

const char *phrase_keep(char room[PHRASE_SIZE], struct text words)
{
	memcpy(room, words.items, MIN(words.count, PHRASE_SIZE - 1));
	text_clear(&words);
	return room;
}

void units_bytes(struct text *out, uint64_t bytes)
{
	static const char *const units[] = { "B", "kB", "MB", "GB", "TB" };
	double number = (double)bytes;
	size_t unit = 0;

	for (; number >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
		number /= 1000;
	text_printf(out, "%.*f %s",
		    !unit || number >= 99.95 ? 0 :
		    number >= 9.995	     ? 1 :
					       2,
		    number, units[unit]);
}
