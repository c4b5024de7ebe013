/* What the files that follow CPUs' and devices' power states share. */
#pragma once

#include "model/state.h"

/* Zeroed is no state, or one that is not known. */
struct residence {
	int64_t since_ns;
	name_id name;
};

struct cpu_power {
	struct residence idle;
	struct residence frequency;
	uint8_t idle_event; /* the kind that entered the state */
	struct idle_forecast forecast;
	struct interval last_idle;
};

/* A call of rpm_suspend(), rpm_resume() or rpm_idle() that has not returned. */
struct attempt {
	int64_t start_ns;
	int32_t tid;
	int32_t flags;
	uint8_t kind;
};

#define ATTEMPT_LIMIT 8

struct device {
	name_id name;
	struct residence status;
	struct residence usage;
	struct residence wake_lock;
	bool states_its_status;
	int64_t doubt_ns[2]; /* an attempt that either suspended it or only set a timer; or zeroes
			      */
	size_t attempt_count;
	struct attempt attempts[ATTEMPT_LIMIT];
};

struct power {
	ARRAY(struct cpu_power) cpus;
	ARRAY(struct device) devices;
	struct map device_positions; /* plus one, by name */
	struct map idle_names;	     /* by state */
};

/* Ends the residence at the time, unless the state stays the same. Any CPU may log its events. */
void residence_change(struct model *model, struct residence *residence, enum interval_kind kind,
		      uint16_t cpu, int64_t time_ns, name_id name);
__attribute__((format(printf, 2, 3))) name_id power_name(struct model *model, const char *format,
							 ...);

/* devices.c */
void follow_device(struct model *model, const struct event *event);
void finish_devices(struct model *model);
