#include "output/units.h"

#include "base/nanos.h"

#include <inttypes.h>

static void add_scaled(struct text *out, int64_t ns, int64_t precision_ns)
{
	static const char *const names[] = { "ns", "us", "ms", "s" };
	int64_t rounded =
		(int64_t)(((uint64_t)ns + (uint64_t)precision_ns / 2) / (uint64_t)precision_ns);
	int64_t unit_ns = 1;
	int64_t divisor = 1;
	int decimals = 0;
	size_t unit = 0;

	while (unit + 1 < COUNT_OF(names) && (wide_int)rounded * precision_ns / 1000 >= unit_ns) {
		unit++;
		unit_ns *= 1000;
	}
	for (; precision_ns * divisor < unit_ns; divisor *= 10)
		decimals++;
	text_add_int(out, rounded / divisor);
	if (decimals)
		text_printf(out, ".%0*" PRId64, decimals, rounded % divisor);
	text_add_char(out, ' ');
	text_add(out, names[unit]);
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

static void add_seconds(struct text *out, int64_t value, int64_t per_second)
{
	text_add_int(out, value / per_second);
	size_t point = out->count;
	text_add_int(out, per_second + value % per_second);
	out->items[point] = '.';
}

void units_seconds(struct text *out, int64_t ns)
{
	add_seconds(out, ns, NS_PER_S);
}

void units_short_seconds(struct text *out, int64_t ns)
{
	add_seconds(out, add_saturating(ns, NS_PER_US / 2) / NS_PER_US, NS_PER_S / NS_PER_US);
}

void units_count(struct text *out, uint64_t count)
{
	if (count < 1000) {
		text_add_int(out, (int64_t)count);
		return;
	}
	units_count(out, count / 1000);
	text_printf(out, ",%03u", (unsigned)(count % 1000));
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
