#include "output/units.h"

#include "base/nanos.h"

static const int64_t powers[] = { 1,	  10,	   100,	     1000,	10000,
				  100000, 1000000, 10000000, 100000000, 1000000000 };
static const char unit_names[][4] = { " ns", " us", " ms", " s" };

/* The last so many digits, at most 9, go after a point. */
static inline void add_decimal(struct text *out, int64_t digits, size_t decimals)
{
	if (digits < 0)
		text_add_char(out, '-');
	text_add_int(out, llabs(digits / powers[decimals]));
	if (!decimals)
		return;
	text_add_char(out, '.');
	text_add_digits(out, (uint64_t)llabs(digits % powers[decimals]), decimals);
}

static inline void add_unit(struct text *out, size_t unit)
{
	memcpy(text_room(out, sizeof(*unit_names)), unit_names[unit], sizeof(*unit_names));
	out->count += unit < 3 ? 3 : 2;
}

/* To the nearest multiple of ten to that power, which is at most 9. */
static void add_scaled(struct text *out, int64_t ns, size_t power)
{
	uint64_t precision_ns = (uint64_t)powers[power];
	uint64_t rounded = ((uint64_t)ns + precision_ns / 2) / precision_ns;
	uint64_t rounded_ns = rounded * precision_ns;
	size_t unit =
		(rounded_ns >= NS_PER_US) + (rounded_ns >= NS_PER_MS) + (rounded_ns >= NS_PER_S);
	size_t decimals = 3 * unit - MIN(power, 3 * unit);

	if (rounded - 100 >= 900 || decimals > 2) {
		add_decimal(out, (int64_t)rounded, decimals);
	} else {
		/* Most have three figures, and a branch on the place of the point is mispredicted.
		 */
		char *at = text_room(out, 4);
		size_t point = 3 - decimals;

		at[point] = '.';
		at[0] = (char)('0' + rounded / 100);
		at[1 + (point == 1)] = (char)('0' + rounded / 10 % 10);
		at[2 + (point < 3)] = (char)('0' + rounded % 10);
		out->count += 3 + (point < 3);
	}
	add_unit(out, unit);
}

/* The power of ten that its third figure stands for, once it is rounded. */
static size_t third_figure(int64_t ns)
{
	size_t power = 0;

#pragma GCC unroll 9
	for (size_t i = 0; i + 1 < COUNT_OF(powers); i++)
		power += ns >= powers[i] * 1000 - powers[i] / 2;
	return power;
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
	size_t power = third_figure(ns);

	while (power && powers[power] > apart_ns)
		power--;
	add_scaled(out, ns, power);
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
	text_add_digits(out, count % 1000, 3);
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
	if (words.count)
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
