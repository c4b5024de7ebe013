/* An event that perf recorded, and where its records keep the few fields that we need. */
#pragma once

#include "base/names.h"
#include "base/nanos.h"
#include "base/workers.h"
#include "formats/source.h"

#define RECORD_HEADER_SIZE 8
#define ATTR_TYPE_TRACEPOINT 2
#define PERF_ATTR_LIMIT 65536

/* A call chain has these among its addresses, to say what the following ones are of. */
#define FIRST_CHAIN_MARK ((uint64_t)-4095)
#define MARK_OF_KERNEL ((uint64_t)-128)
#define MARK_OF_USER ((uint64_t)-512)

enum record_type {
	RECORD_MMAP = 1,
	RECORD_LOST = 2,
	RECORD_COMM = 3,
	RECORD_FORK = 7,
	RECORD_SAMPLE = 9,
	RECORD_MMAP2 = 10,
	RECORD_LOST_SAMPLES = 13,
	RECORD_SWITCH = 14,
	RECORD_SWITCH_CPU_WIDE = 15,
	RECORD_CGROUP = 19,
	RECORD_FIRST_OF_PERF = 64, /* from here on perf writes them, not the kernel */
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_THREAD_MAP = 73,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED_2 = 83,
	RECORD_FIRST_OF_SIMPLEPERF = 32768,
};

enum {
	MISC_MODE_MASK = 7,
	MISC_IN_KERNEL = 1,
	MISC_IN_USER = 2,
	MISC_SWITCH_OUT = 1 << 13,
	MISC_SWITCH_OUT_PREEMPT = 1 << 14,
	MISC_LOST_BY_FILTER = 1 << 15
};

struct perf_record {
	const uint8_t *bytes;
	size_t size; /* with its header */
	uint32_t type;
	bool swap;
};

/* Takes its header, and checks nothing. */
static inline struct perf_record perf_record_over(const uint8_t *bytes, bool swap)
{
	return (struct perf_record){ bytes, load_u16(bytes + 6, swap), load_u32(bytes, swap),
				     swap };
}

/* Its size is 0 if it is cut short or makes no sense. */
static inline struct perf_record perf_record_at(struct window *window, uint64_t offset, bool swap)
{
	const uint8_t *header = window_at(window, offset, RECORD_HEADER_SIZE);
	struct perf_record record =
		header ? perf_record_over(header, swap) : (struct perf_record){ 0 };

	if (UNLIKELY(record.size < RECORD_HEADER_SIZE ||
		     !(record.bytes = window_at(window, offset, record.size))))
		return (struct perf_record){ 0 };
	return record;
}

/* Each record's place depends on the one before, so a processor would not fetch them in time. */
static inline void perf_prefetch_records(const uint8_t *at)
{
	const size_t distance = 1024;

#pragma GCC unroll 5
	for (size_t line = 0; line < 5; line++)
		__builtin_prefetch(at + distance + line * CACHE_LINE_SIZE);
}

/* The flags in its header. */
static inline uint16_t perf_record_misc(struct perf_record record)
{
	return load_u16(record.bytes + 4, record.swap);
}

static inline struct cursor perf_record_body(struct perf_record record)
{
	return cursor_over(record.bytes + RECORD_HEADER_SIZE, record.size - RECORD_HEADER_SIZE,
			   record.swap);
}

/* Offsets from the start of a record, or back from its end; 0 for a field that it lacks. */
struct sample_places {
	uint16_t tid; /* the pid, then the tid */
	uint16_t time;
	uint16_t cpu;
	uint16_t id;
	uint16_t ip;
};

struct perf_attr {
	uint32_t type;
	uint64_t config;
	uint64_t sample_type;
	uint64_t read_format;
	uint64_t branch_type;
	uint64_t user_registers; /* both are masks */
	uint64_t interrupt_registers;
	int32_t clock;	      /* a clockid_t, or -1 for perf's own */
	const char *name;     /* or NULL */
	bool writes_backward; /* perf record --overwrite */
	struct sample_places sample;
	uint16_t fixed_size;	      /* of a sample, before the parts whose sizes vary */
	struct sample_places trailer; /* of other records */
	uint16_t trailer_size;
};

struct perf_attrs {
	KEYED_ARRAY(struct perf_attr) all; /* by the ids of their samples */
	bool alike;			   /* in the places of their fields */
	bool overwrites; /* some keep only their newest records, and write them newest first */
};

/* `ids` are those of its samples. */
void perf_attrs_add(struct perf_attrs *attrs, struct cursor attr, struct cursor ids);

/* An attr that stands for all, if each sample is a tracepoint's, with a call chain at most; or
 * NULL. */
const struct perf_attr *perf_attrs_uniform(const struct perf_attrs *attrs);
/* The tracepoint record in a sample, or a failed cursor. */
struct cursor perf_sample_raw(const struct perf_attr *attr, struct cursor sample);

/* What a sample says of its thread. Each part that it lacks is empty. */
struct sample_context {
	struct cursor call_chain;
	struct cursor registers; /* of a 64-bit process */
	struct cursor user_stack;
	uint64_t cgroup;
};

struct sample_context perf_sample_context(const struct perf_attr *attr, struct cursor sample);
/* Whether its samples can have any of that. */
bool perf_attr_has_context(const struct perf_attr *attr);
/* As the file names it, or else as perf usually does. */
const char *perf_attr_name(const struct perf_attr *attr);

/* What perf writes of threads that are already running has a time of 0 or -1, and gives 0. */
static inline int64_t perf_trailer_time(const struct perf_attr *attr, struct perf_record record)
{
	uint64_t time =
		attr->trailer.time && attr->trailer.time <= record.size ?
			load_u64(record.bytes + record.size - attr->trailer.time, record.swap) :
			0;

	return time > TIME_LIMIT ? 0 : (int64_t)time;
}

/* The attr of a kernel's record, whose id is in one place for all. There must be one at least. */
static inline const struct perf_attr *perf_attrs_find(const struct perf_attrs *attrs,
						      struct perf_record record)
{
	const struct perf_attr *first = attrs->all.items;
	bool is_sample = record.type == RECORD_SAMPLE;
	size_t place = is_sample ? first->sample.id : first->trailer.id;

	if (!place || place + 8 > record.size)
		return first;
	uint64_t id =
		load_u64(record.bytes + (is_sample ? place : record.size - place), record.swap);
	return KEYED_FIND(&attrs->all, id) ?: first;
}
