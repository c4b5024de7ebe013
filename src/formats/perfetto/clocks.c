#include "formats/perfetto/clocks.h"

#include "base/nanos.h"
#include "base/sort.h"

void clocks_take_snapshot(struct clocks *clocks, struct cursor snapshot)
{
	int64_t times_ns[BUILTIN_CLOCK_LIMIT] = { 0 };

	for (struct proto_field clock; proto_next_of(&snapshot, SNAPSHOT_CLOCK, &clock);) {
		uint64_t id = proto_find(clock.bytes, CLOCK_ID).number;

		if (id < BUILTIN_CLOCK_LIMIT)
			times_ns[id] = time_clamped(proto_find(clock.bytes, CLOCK_TIME).number);
	}
	for (size_t id = 1; times_ns[CLOCK_BOOT] && id < BUILTIN_CLOCK_LIMIT; id++)
		if (times_ns[id])
			ARRAY_PUSH(&clocks->pairs[id],
				   (struct clock_pair){ times_ns[id], times_ns[CLOCK_BOOT] });
}

static int compare_pairs(const void *a, const void *b)
{
	const struct clock_pair *left = a;
	const struct clock_pair *right = b;

	return COMPARE(left->own_ns, right->own_ns) ?: COMPARE(left->boot_ns, right->boot_ns);
}

void clocks_settle(struct clocks *clocks)
{
	for (size_t id = 0; id < BUILTIN_CLOCK_LIMIT; id++)
		ARRAY_SORT(&clocks->pairs[id], compare_pairs);
}

/* Clocks drift, and only the boot clock runs during a suspend, so the latest snapshot counts. */
int64_t clocks_to_boot(const struct clocks *clocks, uint8_t clock, int64_t time_ns)
{
	const struct clock_pair *pairs = clocks->pairs[clock].items;
	const size_t count = clocks->pairs[clock].count;

	if (!count)
		return time_ns;
	size_t next = FIRST_WHERE(i, 1, count, pairs[i].own_ns > time_ns);
	int64_t boot_ns =
		time_clamped((wide_int)time_ns - pairs[next - 1].own_ns + pairs[next - 1].boot_ns);
	/* Drift must not move a time past one that came after it. */
	return next < count && pairs[next].boot_ns >= pairs[next - 1].boot_ns ?
		       MIN(boot_ns, pairs[next].boot_ns) :
		       boot_ns;
}

void clocks_clear(struct clocks *clocks)
{
	for (size_t id = 0; id < BUILTIN_CLOCK_LIMIT; id++)
		free(clocks->pairs[id].items);
}
