/* What a decoder knows of each event type. Only this folder's files include it. */
#pragma once

#include "event/catalog.h"
#include "event/reader.h"
#include "formats/tracepoint/layout.h"
#include "symbols/kernel.h"

#include <pthread.h>

#define STATE_TABLE_SIZE 512

/* All that is needed for a usual switch or wake, or an unknown event. The rest are offsets. */
struct quick_plan {
	uint16_t id;
	uint16_t type;
	uint16_t short_size; /* the largest record that is too short */
	uint16_t subject;
	uint16_t prev;
	uint16_t state_or_cpu;
	uint8_t state_size;
	uint8_t kind;
} __attribute__((aligned(16)));

/* How to read one event type, worked out from its format when the first such record comes. */
struct plan {
	struct layout layout;
	bool ready;
	uint16_t type;
	bool is_stack;
	const struct field *stack_pid; /* of a user stack, or else NULL */
	struct meaning meaning;
	uint32_t size;	/* that a record needs for the fields below */
	uint32_t roles; /* which of them the event has */
	struct field fields[ROLE_COUNT];
};

struct decoder {
	struct trace_info *info;
	bool swap;
	ARRAY(struct plan *) plans;	    /* by id */
	struct quick_plan quick_plans[256]; /* by a record's first byte */
	struct map cmdlines;
	struct cmdline {
		int32_t tid;
		name_id name;
	} recent_cmdlines[1024]; /* by the tid's low bits */
	struct state_bits state_bits;
	uint16_t states[STATE_TABLE_SIZE];
	uint8_t contexts[256];
	struct decoder *original; /* which owns the layouts, cmdlines and symbols; often itself */
	pthread_mutex_t symbols_lock;
	struct symbol_loader loader;
	struct symbols *symbols;
	struct map address_names; /* spares the lock */
	uint64_t text_start;
	bool knows_text_start;
	const struct spaces *spaces;
	struct space_cache space_cache;
	struct stack_cache *stack_cache; /* made when it is first needed */
	struct name_cache cache;
};
