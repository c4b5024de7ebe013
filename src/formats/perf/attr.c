#include "formats/perf/attr.h"

enum {
	SAMPLE_IP = 1 << 0,
	SAMPLE_TID = 1 << 1,
	SAMPLE_TIME = 1 << 2,
	SAMPLE_ADDR = 1 << 3,
	SAMPLE_READ = 1 << 4,
	SAMPLE_CALLCHAIN = 1 << 5,
	SAMPLE_ID = 1 << 6,
	SAMPLE_CPU = 1 << 7,
	SAMPLE_PERIOD = 1 << 8,
	SAMPLE_STREAM_ID = 1 << 9,
	SAMPLE_RAW = 1 << 10,
	SAMPLE_BRANCHES = 1 << 11,
	SAMPLE_USER_REGISTERS = 1 << 12,
	SAMPLE_USER_STACK = 1 << 13,
	SAMPLE_WEIGHT = 1 << 14,
	SAMPLE_DATA_SOURCE = 1 << 15,
	SAMPLE_IDENTIFIER = 1 << 16,
	SAMPLE_TRANSACTION = 1 << 17,
	SAMPLE_INTERRUPT_REGISTERS = 1 << 18,
	SAMPLE_PHYSICAL_ADDRESS = 1 << 19,
	SAMPLE_CGROUP = 1 << 21,
	SAMPLE_WEIGHT_STRUCT = 1 << 24,
};

enum { READ_TIMES = 3, READ_ID = 4, READ_GROUP = 8, READ_LOST = 16 };
enum { ATTR_TYPE_SOFTWARE = 1, SOFTWARE_DUMMY = 9 };
enum { FLAG_SAMPLE_ID_ALL = 18, FLAG_USE_CLOCKID = 25, FLAG_WRITE_BACKWARD = 27 };

enum { BRANCH_INDEX = 1 << 17, BRANCH_COUNTERS = 1 << 19 };
enum { REGISTERS_OF_64_BITS = 2 };

#define BRANCH_TYPE_OFFSET 72

/* Gives each field that is there eight bytes, in this order. Returns the offset after the last. */
static uint16_t place_fields(struct sample_places *places, uint64_t sample_type,
			     const uint32_t *order, uint16_t offset)
{
	for (; *order; order++) {
		if (!(sample_type & *order))
			continue;
		if (*order == SAMPLE_TID)
			places->tid = offset;
		else if (*order == SAMPLE_TIME)
			places->time = offset;
		else if (*order == SAMPLE_IP)
			places->ip = offset;
		else if (*order == SAMPLE_CPU)
			places->cpu = offset;
		else if ((*order == SAMPLE_ID || *order == SAMPLE_IDENTIFIER) && !places->id)
			places->id = offset;
		offset += 8;
	}
	return offset;
}

/* The flags are bit fields, which a big-endian machine fills from the top. */
static bool has_flag(uint64_t flags, unsigned flag, bool swap)
{
	return flags >> (swap != HOST_IS_BIG_ENDIAN ? 63 - flag : flag) & 1;
}

static struct perf_attr parse_attr(struct cursor bytes)
{
	static const uint32_t sample_order[] = {
		SAMPLE_IDENTIFIER, SAMPLE_IP,	     SAMPLE_TID, SAMPLE_TIME,	SAMPLE_ADDR,
		SAMPLE_ID,	   SAMPLE_STREAM_ID, SAMPLE_CPU, SAMPLE_PERIOD, 0
	};
	static const uint32_t trailer_order[] = {
		SAMPLE_IDENTIFIER, SAMPLE_CPU, SAMPLE_STREAM_ID, SAMPLE_ID, SAMPLE_TIME,
		SAMPLE_TID,	   0
	};
	struct cursor later = bytes;
	struct perf_attr attr = { .type = cursor_u32(&bytes), .clock = -1 };

	cursor_u32(&bytes); /* its size */
	attr.config = cursor_u64(&bytes);
	cursor_u64(&bytes); /* the period */
	attr.sample_type = cursor_u64(&bytes);
	attr.read_format = cursor_u64(&bytes);
	uint64_t flags = cursor_u64(&bytes);
	attr.writes_backward = has_flag(flags, FLAG_WRITE_BACKWARD, bytes.swap);
	attr.fixed_size =
		place_fields(&attr.sample, attr.sample_type, sample_order, RECORD_HEADER_SIZE);
	if (has_flag(flags, FLAG_SAMPLE_ID_ALL, bytes.swap))
		attr.trailer_size =
			place_fields(&attr.trailer, attr.sample_type, trailer_order, 8) - 8;
	cursor_bytes(&later, BRANCH_TYPE_OFFSET);
	attr.branch_type = cursor_u64(&later);
	attr.user_registers = cursor_u64(&later);
	cursor_u32(&later); /* the size of a user stack */
	int32_t clock = (int32_t)cursor_u32(&later);
	attr.clock = has_flag(flags, FLAG_USE_CLOCKID, bytes.swap) ? clock : -1;
	attr.interrupt_registers = cursor_u64(&later);
	return attr;
}

void perf_attrs_add(struct perf_attrs *attrs, struct cursor attr, struct cursor ids)
{
	struct perf_attr parsed = parse_attr(attr);
	const struct perf_attr *first = attrs->all.count ? attrs->all.items : &parsed;

	if (attrs->all.count == PERF_ATTR_LIMIT)
		return;
	attrs->alike = (attrs->alike || !attrs->all.count) &&
		       first->sample.time == parsed.sample.time &&
		       first->trailer.time == parsed.trailer.time;
	attrs->overwrites |= parsed.writes_backward;
	ARRAY_PUSH(&attrs->all, parsed);
	while (cursor_left(&ids) >= 8)
		map_put(&attrs->all.index, cursor_u64(&ids), (uint32_t)attrs->all.count);
}

static void skip_counter_values(uint64_t format, struct cursor *sample)
{
	uint64_t count = (format & READ_GROUP) ? cursor_u64(sample) : 1;
	uint64_t each = 1 + (uint64_t)__builtin_popcountll(format & (READ_ID | READ_LOST));

	cursor_bytes(sample, 8 * (MIN(count, UINT16_MAX) * each +
				  (uint64_t)__builtin_popcountll(format & READ_TIMES)));
}

/* Steps over all that comes before the tracepoint's record. */
static inline struct cursor take_call_chain(const struct perf_attr *attr, struct cursor *sample)
{
	cursor_bytes(sample, attr->fixed_size);
	if (UNLIKELY(attr->sample_type & SAMPLE_READ))
		skip_counter_values(attr->read_format, sample);
	uint64_t frames = (attr->sample_type & SAMPLE_CALLCHAIN) ? cursor_u64(sample) : 0;
	return cursor_take(sample, 8 * MIN(frames, UINT16_MAX));
}

struct cursor perf_sample_raw(const struct perf_attr *attr, struct cursor sample)
{
	take_call_chain(attr, &sample);
	return cursor_take(&sample,
			   (attr->sample_type & SAMPLE_RAW) ? cursor_u32(&sample) : UINT64_MAX);
}

static void skip_branches(uint64_t type, struct cursor *sample)
{
	uint64_t count = cursor_u64(sample);

	cursor_bytes(sample, MIN(count, UINT16_MAX) * ((type & BRANCH_COUNTERS) ? 32 : 24) +
				     ((type & BRANCH_INDEX) ? 8 : 0));
}

static struct cursor take_registers(uint64_t mask, struct cursor *sample)
{
	uint64_t form = cursor_u64(sample);
	struct cursor registers =
		cursor_take(sample, form ? 8 * (uint64_t)__builtin_popcountll(mask) : 0);

	registers.end = form == REGISTERS_OF_64_BITS ? registers.end : registers.at;
	return registers;
}

/* Its room is followed by the size that was really copied. */
static struct cursor take_user_stack(struct cursor *sample)
{
	struct cursor room = cursor_take(sample, cursor_u64(sample));

	return cursor_take(&room, cursor_left(&room) ? cursor_u64(sample) : 0);
}

struct sample_context perf_sample_context(const struct perf_attr *attr, struct cursor sample)
{
	const uint64_t type = attr->sample_type;
	struct sample_context context = { take_call_chain(attr, &sample) };

	if (!(type & (SAMPLE_USER_STACK | SAMPLE_CGROUP)))
		return context;
	cursor_bytes(&sample, (type & SAMPLE_RAW) ? cursor_u32(&sample) : 0);
	if (type & SAMPLE_BRANCHES)
		skip_branches(attr->branch_type, &sample);
	if (type & SAMPLE_USER_REGISTERS)
		context.registers = take_registers(attr->user_registers, &sample);
	if (type & SAMPLE_USER_STACK)
		context.user_stack = take_user_stack(&sample);
	cursor_bytes(&sample, 8 * (uint64_t)__builtin_popcountll(
					  type & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT |
						  SAMPLE_DATA_SOURCE | SAMPLE_TRANSACTION)));
	if (type & SAMPLE_INTERRUPT_REGISTERS)
		take_registers(attr->interrupt_registers, &sample);
	cursor_bytes(&sample, (type & SAMPLE_PHYSICAL_ADDRESS) ? 8 : 0);
	context.cgroup = (type & SAMPLE_CGROUP) ? cursor_u64(&sample) : 0;
	return context;
}

bool perf_attr_has_context(const struct perf_attr *attr)
{
	return attr->sample_type & (SAMPLE_CALLCHAIN | SAMPLE_USER_STACK | SAMPLE_CGROUP);
}

const struct perf_attr *perf_attrs_uniform(const struct perf_attrs *attrs)
{
	const uint64_t needed = SAMPLE_TID | SAMPLE_TIME | SAMPLE_CPU | SAMPLE_RAW;
	const struct perf_attr *found = NULL;

	foreach (attr, &attrs->all) {
		if (attr->type == ATTR_TYPE_SOFTWARE && attr->config == SOFTWARE_DUMMY)
			continue;
		found = found ? found : attr;
		if (attr->type != ATTR_TYPE_TRACEPOINT || attr->sample_type != found->sample_type ||
		    (attr->sample_type &
		     (needed | SAMPLE_READ | SAMPLE_USER_STACK | SAMPLE_CGROUP)) != needed)
			return NULL;
	}
	return found;
}

const char *perf_attr_name(const struct perf_attr *attr)
{
	if (attr->name)
		return attr->name;
	if (attr->type == 0 && attr->config == 0)
		return "cycles";
	return attr->type == ATTR_TYPE_SOFTWARE && attr->config == 0 ? "cpu-clock" : "sample";
}
