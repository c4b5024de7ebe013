/* How to read each class of stream and of event, worked out once from the metadata. */
#pragma once

#include "event/reader.h"
#include "formats/ctf/program.h"

/* One folder with a `metadata` file. */
struct ctf_trace {
	struct schema *schema;
	struct span folder; /* with its slash; empty for the top */
	struct program packet_header;
	bool user_space;
	bool unscaled_wake_prios; /* LTTng before 2.7.1 */
	bool raw_states;	  /* LTTng before 2.11, roughly, on Linux 4.14 and later */
};

/* LTTng's two headers start with a short id, whose highest value means that a long form follows. */
enum header_form { HEADER_OTHER, HEADER_COMPACT, HEADER_LARGE };

#define USUAL_ID_LIMIT 2048

struct stream_plan {
	struct ctf_trace *trace;
	const struct stream_class *class;
	struct program packet_context;
	struct program event_header;
	enum header_form header_form;
	bool swap; /* of such a header */
	const struct clock_class *clock;
	int64_t offset_ns;
	unsigned discarded_bits;
	struct map events; /* in the schema's, plus one, by id */
	/* By id: those that have been met, and that record_read_usual() can read. */
	const struct event_plan **usual;
};

/* A field of an event in which nothing varies in size. */
struct pick {
	uint32_t offset;
	uint32_t size;
	uint8_t role;
	uint8_t use;
	bool is_text;
	bool is_signed;
	bool swap;
};

struct event_plan {
	struct program program; /* contexts and payload */
	uint16_t type;
	struct meaning meaning;
	uint32_t addresses; /* the roles of names that are given as numbers */
	int prio_shift;	    /* to the kernel's scale */
	bool is_fixed;
	uint32_t size;
	uint32_t picked_roles;
	uint32_t picked_uses;
	size_t pick_count;
	struct pick picks[ROLE_COUNT + USE_COUNT];
	struct pick by_role[ROLE_COUNT]; /* of a usual one */
};

/* Takes a trace that has its schema. Clear it whether or not this succeeds. */
bool ctf_trace_plan(struct ctf_trace *trace, struct error *err);
void ctf_trace_clear(struct ctf_trace *trace);
/* NULL if the metadata has no such class. */
struct stream_plan *ctf_trace_stream(const struct ctf_trace *trace, uint64_t id);
bool event_plan_make(struct event_class *class, struct stream_plan *stream, struct trace_info *info,
		     struct error *err);

static inline int64_t stream_plan_ns(const struct stream_plan *plan, uint64_t cycles)
{
	if (plan->clock->frequency != NS_PER_S)
		return time_clamped((wide_int)cycles * NS_PER_S / plan->clock->frequency +
				    plan->offset_ns);
	return time_clamped((wide_int)cycles + plan->offset_ns);
}
