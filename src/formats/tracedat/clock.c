#include "formats/tracedat/clock.h"

#include "base/sort.h"
#include "event/event.h"

#define FLAG_INTERPOLATE 1

void dat_clock_add_offset(struct dat_clock *clock, struct span text, int64_t unit_ns)
{
	uint64_t value = 0;

	span_take_number(&text, &value);
	clock->offset_ns = (int64_t)((uint64_t)clock->offset_ns + value * (uint64_t)unit_ns);
	clock->adjusts = true;
}

/* The option also has an offset, which trace-cmd does not apply. */
void dat_clock_read_tsc2nsec(struct dat_clock *clock, struct cursor option)
{
	clock->cycle_multiplier = cursor_u32(&option);
	clock->cycle_shift = cursor_u32(&option) % 64;
	clock->adjusts = true;
}

static struct clock_samples read_samples(struct cursor *option)
{
	size_t count = cursor_u32(option);
	struct cursor times = cursor_take(option, count * 8);
	struct cursor offsets = cursor_take(option, count * 8);
	struct cursor scalings = cursor_take(option, count * 8);
	struct clock_samples samples = { NULL, option->failed ? 0 : count };

	samples.items = alloc_zeroed(samples.count, sizeof(*samples.items));
	foreach (sample, &samples) {
		sample->time = time_clamped((int64_t)cursor_u64(&times));
		sample->offset = (int64_t)cursor_u64(&offsets);
		sample->scaling = cursor_u64(&scalings);
	}
	return samples;
}

static int compare_samples(const void *a, const void *b)
{
	return COMPARE(((const struct clock_sample *)a)->time,
		       ((const struct clock_sample *)b)->time);
}

void dat_clock_read_time_shift(struct dat_clock *clock, struct cursor option)
{
	cursor_u64(&option); /* the host's trace id */
	clock->interpolates = cursor_u32(&option) & FLAG_INTERPOLATE;
	clock->adjusts = true;
	uint32_t cpus = cursor_u32(&option);
	while (clock->guest_cpus.count < MIN(cpus, CPU_LIMIT) && !option.failed)
		ARRAY_PUSH(&clock->guest_cpus, read_samples(&option));
	/* Newer files go on with the fraction bits; past the end they read as 0. */
	foreach (samples, &clock->guest_cpus) {
		foreach (sample, samples)
			sample->fraction_bits = cursor_u64(&option) % 64;
		ARRAY_SORT(samples, compare_samples);
	}
}

void dat_clock_clear(struct dat_clock *clock)
{
	foreach (samples, &clock->guest_cpus)
		free(samples->items);
	free(clock->guest_cpus.items);
}

static int64_t on_host_clock(const struct dat_clock *clock, const struct clock_samples *samples,
			     int64_t time)
{
	const struct clock_sample *all = samples->items;

	if (samples->count == 1)
		return time_clamped((wide_int)time + all->offset);
	/* The pair of samples around the time, or the nearest pair. */
	const struct clock_sample *from =
		all + FIRST_WHERE(i, 1, samples->count - 1, all[i].time > time) - 1;
	wide_int offset = from->offset;
	if (clock->interpolates && from[1].time > from->time) {
		int64_t apart = from[1].time - from->time;

		offset += ((time - from->time) * (from[1].offset - offset) + apart / 2) / apart;
	}
	return time_clamped((((wide_int)time * from->scaling) >> from->fraction_bits) + offset);
}

int64_t dat_clock_adjust(const struct dat_clock *clock, unsigned cpu, uint64_t stamp)
{
	wide_int time = time_clamped(stamp);

	if (cpu < clock->guest_cpus.count && clock->guest_cpus.items[cpu].count)
		time = on_host_clock(clock, &clock->guest_cpus.items[cpu], (int64_t)time);
	if (clock->cycle_multiplier)
		time = (time * clock->cycle_multiplier) >> clock->cycle_shift;
	return time_clamped(time + clock->offset_ns);
}
