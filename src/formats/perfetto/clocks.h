/* Puts times of Perfetto's other clocks on the boot clock, which its ftrace events have. */
#pragma once

#include "formats/perfetto/packet.h"
#include "formats/perfetto/schema.h"

/* One moment on two clocks. */
struct clock_pair {
	int64_t own_ns;
	int64_t boot_ns;
};

/* Zeroed is empty. */
struct clocks {
	ARRAY(struct clock_pair) pairs[BUILTIN_CLOCK_LIMIT];
};

/* Takes a ClockSnapshot message. */
void clocks_take_snapshot(struct clocks *clocks, struct cursor snapshot);
/* After the last snapshot, and before the first conversion. */
void clocks_settle(struct clocks *clocks);
/* A time of a clock that no snapshot has stays as it is. */
int64_t clocks_to_boot(const struct clocks *clocks, uint8_t clock, int64_t time_ns);
void clocks_clear(struct clocks *clocks);
