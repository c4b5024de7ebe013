/* The options that change a trace.dat's timestamps, applied as trace-cmd report applies them. */
#pragma once

#include "base/alloc.h"
#include "base/cursor.h"
#include "base/nanos.h"

/* A guest's clock against its host's at one moment. */
struct clock_sample {
	int64_t time;
	int64_t offset;
	uint64_t scaling;
	uint64_t fraction_bits;
};

struct clock_samples {
	struct clock_sample *items;
	size_t count;
};

struct dat_clock {
	bool adjusts;
	int64_t offset_ns;
	uint32_t cycle_multiplier; /* 0 unless the file converts cycles */
	uint32_t cycle_shift;
	bool interpolates;
	ARRAY(struct clock_samples) guest_cpus;
};

/* The DATE and OFFSET options: a number as text. */
void dat_clock_add_offset(struct dat_clock *clock, struct span text, int64_t unit_ns);
void dat_clock_read_tsc2nsec(struct dat_clock *clock, struct cursor option);
void dat_clock_read_time_shift(struct dat_clock *clock, struct cursor option);
void dat_clock_clear(struct dat_clock *clock);
int64_t dat_clock_adjust(const struct dat_clock *clock, unsigned cpu, uint64_t stamp);

static inline int64_t dat_clock_ns(const struct dat_clock *clock, unsigned cpu, uint64_t stamp)
{
	if (clock->adjusts)
		return dat_clock_adjust(clock, cpu, stamp);
	return (int64_t)MIN(stamp, (uint64_t)TIME_LIMIT);
}
