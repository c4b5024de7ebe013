/* Where stacks are taken. */
#pragma once

#include "query/query.h"
#include "record/dat_header.h"
#include "record/sampler.h"

/* Those before AT_TICK are of blocked threads, and those after it only for --stacks. */
enum {
	AT_BLOCK,
	AT_FUTEX,
	AT_FLOCK,
	AT_POSIX_LOCK,
	AT_TICK,
	AT_OTHER_SWITCH,
	AT_WAKE,
	PROBE_COUNT
};

/* `entries` gets the kernel's functions in which an interrupt or a BPF program starts. */
struct sampler *probes_open(const struct description *description, bool at_every_switch,
			    struct ranges *entries, struct error *err);
