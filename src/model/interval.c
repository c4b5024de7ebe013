#include "model/interval.h"

const char *interval_kind_name(enum interval_kind kind)
{
	static const char *const names[KIND_COUNT] = {
		"woken",    "new",    "preempted", "running",  "sleeping", "blocked",
		"stopped",  "irq",    "softirq",   "tasklet",  "nmi",	   "timer",
		"work",	    "raised", "queued",	   "idle",     "freq",	   "device",
		"wakelock", "usage",  "missed",	   "function", "slice"
	};

	return names[kind];
}

const char *actor_kind_name(enum actor_kind kind)
{
	static const char *const names[] = { "unknown", "thread", "idle", "irq", "softirq" };

	return names[kind];
}
