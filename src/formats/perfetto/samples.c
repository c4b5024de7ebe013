#include "formats/perfetto/samples.h"

#include "event/catalog.h"
#include "symbols/table.h"

#include <limits.h>

/* Further sequences are passed over. */
#define SAMPLE_SEQUENCE_LIMIT 65536

enum {
	INTERNED_FUNCTION = 5,
	INTERNED_FRAME = 6,
	INTERNED_CALLSTACK = 7,
	INTERNED_BUILD_ID = 16,
	INTERNED_PATH_PART = 17,
	INTERNED_MAPPING = 19,
};
enum { ENTRY_NUMBER = 1, ENTRY_TEXT = 2, CALLSTACK_FRAMES = 2 };
enum { MAPPING_BUILD_ID = 2, MAPPING_PATH = 7 };
enum { FRAME_FUNCTION = 2, FRAME_MAPPING = 3, FRAME_ADDRESS = 4 };
enum { SAMPLE_CPU = 1, SAMPLE_PID = 2, SAMPLE_TID = 3, SAMPLE_CALLSTACK = 4 };
enum { DEFAULTS_SAMPLE = 12, DEFAULTS_TIMEBASE = 1, TIMEBASE_TRACEPOINT = 3 };

/* The tables are keyed by entry_key(). */
struct sample_sequence {
	struct map ids; /* of names and stacks */
	KEYED_ARRAY(struct module_identity) mappings;
	KEYED_ARRAY(struct stack_frame) frames;
	uint8_t clock;
	bool is_of_tracepoint;
};

static uint64_t entry_key(unsigned table, uint64_t number)
{
	return number << 5 | table;
}

static uint32_t id_of(const struct sample_sequence *sequence, unsigned table, uint64_t number)
{
	return map_get(&sequence->ids, entry_key(table, number));
}

static void sample_sequence_clear(struct sample_sequence *sequence)
{
	map_clear(&sequence->ids);
	KEYED_CLEAR(&sequence->mappings);
	KEYED_CLEAR(&sequence->frames);
}

/* A repeated number, which may be packed. Zeroed but for `message` and `id` at first. */
struct numbers {
	struct cursor message;
	uint32_t id;
	struct proto_field field;
};

static bool next_number(struct numbers *numbers, uint64_t *number)
{
	while (!cursor_left(&numbers->field.bytes)) {
		if (!proto_next_of(&numbers->message, numbers->id, &numbers->field))
			return false;
		*number = numbers->field.number;
		if (numbers->field.wire != WIRE_BYTES)
			return true;
	}
	*number = proto_varint(&numbers->field.bytes);
	return !numbers->field.bytes.failed;
}

/* A build id may be bytes, or already in hexadecimal. */
static name_id read_text(const struct sample_reader *reader, unsigned table, struct span text)
{
	SCOPED(text) digits = { 0 };
	bool is_hex = true;

	for (const char *at = text.start; table == INTERNED_BUILD_ID && at < text.end; at++)
		is_hex &= is_digit(*at) || (*at >= 'a' && *at <= 'f');
	if (!is_hex)
		text_add_hex(&digits, text);
	return names_intern_unless_empty(reader->info->names, is_hex ? text : text_span(&digits));
}

static struct module_identity read_mapping(const struct sample_reader *reader,
					   const struct sample_sequence *sequence,
					   struct cursor mapping)
{
	struct names *names = reader->info->names;
	struct numbers parts = { mapping, MAPPING_PATH };
	SCOPED(text) path = { 0 };

	for (uint64_t part; path.count < PATH_MAX && next_number(&parts, &part);)
		text_printf(&path, "/%s",
			    names_text(names, id_of(sequence, INTERNED_PATH_PART, part)) ?: "");
	return (struct module_identity){ names_intern(names, text_span(&path)),
					 id_of(sequence, INTERNED_BUILD_ID,
					       proto_find(mapping, MAPPING_BUILD_ID).number),
					 FROM_ZERO };
}

static struct stack_frame read_frame(const struct sample_reader *reader,
				     const struct sample_sequence *sequence, struct cursor frame)
{
	const struct module_identity *file =
		KEYED_FIND(&sequence->mappings, proto_find(frame, FRAME_MAPPING).number);
	struct span path = span_of(file ? names_text(reader->info->names, file->path) : "");
	name_id name = id_of(sequence, INTERNED_FUNCTION, proto_find(frame, FRAME_FUNCTION).number);
	uint64_t address = proto_find(frame, FRAME_ADDRESS).number;
	bool is_in_kernel = span_equals(path, "/kernel");
	SCOPED(text) plain = { 0 };

	if (!name && file && !is_in_kernel)
		return (struct stack_frame){
			address, modules_add(stacks_modules(reader->info->stacks), file)
		};
	if (name)
		demangle(&plain, names_text(reader->info->names, name));
	return (struct stack_frame){ name ? names_intern(reader->info->names, text_span(&plain)) :
					    names_intern_address(reader->info->names, address),
				     is_in_kernel	      ? NAMED_IN_KERNEL :
				     path_is_of_runtime(path) ? NAMED_IN_RUNTIME :
								NAMED_IN_PROGRAM };
}

/* It lists its frames from the outermost. */
static stack_id read_callstack(const struct sample_reader *reader,
			       const struct sample_sequence *sequence, struct cursor callstack)
{
	struct numbers numbers = { callstack, CALLSTACK_FRAMES };
	struct frame_list frames;
	uint64_t number;
	size_t depth = 0;

	for (struct numbers counted = numbers; next_number(&counted, &number);)
		depth++;
	frames.count = 0;
	while (next_number(&numbers, &number)) {
		if (depth-- > STACK_DEPTH_LIMIT)
			continue;
		const struct stack_frame *frame = KEYED_FIND(&sequence->frames, number);

		if (frame)
			frame_list_add(&frames, frame->module, frame->place);
	}
	ARRAY_REVERSE(&frames);
	return stacks_intern(reader->info->stacks, &frames);
}

static void take_entry(const struct sample_reader *reader, struct sample_sequence *sequence,
		       unsigned table, struct cursor entry)
{
	uint64_t number = proto_find(entry, ENTRY_NUMBER).number;

	if (table == INTERNED_MAPPING) {
		*KEYED_FIND_OR_ADD(&sequence->mappings, number) =
			read_mapping(reader, sequence, entry);
	} else if (table == INTERNED_FRAME) {
		*KEYED_FIND_OR_ADD(&sequence->frames, number) = read_frame(reader, sequence, entry);
	} else {
		uint32_t id =
			table == INTERNED_CALLSTACK ?
				read_callstack(reader, sequence, entry) :
				read_text(reader, table, proto_text(proto_find(entry, ENTRY_TEXT)));

		if (id)
			map_put(&sequence->ids, entry_key(table, number), id);
	}
}

static void take_interned(const struct sample_reader *reader, struct sample_sequence *sequence,
			  struct cursor data)
{
	/* Each may refer to those before it. */
	static const unsigned tables[] = {
		INTERNED_FUNCTION, INTERNED_BUILD_ID, INTERNED_PATH_PART,
		INTERNED_MAPPING,  INTERNED_FRAME,    INTERNED_CALLSTACK
	};
	struct proto_field entry;

	for (size_t i = 0; i < COUNT_OF(tables); i++)
		for (struct cursor rest = data; proto_next_of(&rest, tables[i], &entry);)
			take_entry(reader, sequence, tables[i], entry.bytes);
}

static uint8_t builtin_clock_or(uint64_t clock, uint8_t otherwise)
{
	return clock && clock < BUILTIN_CLOCK_LIMIT ? (uint8_t)clock : otherwise;
}

void sample_reader_take(struct sample_reader *reader, const struct packet *packet)
{
	struct proto_field defaults = proto_find(packet->whole, PACKET_DEFAULTS);
	struct cursor sample = proto_find(packet->whole, PACKET_SAMPLE).bytes;

	if (reader->sequences.count == SAMPLE_SEQUENCE_LIMIT &&
	    !KEYED_FIND(&reader->sequences, packet->sequence_id))
		return;
	struct sample_sequence *sequence =
		KEYED_FIND_OR_ADD(&reader->sequences, packet->sequence_id);
	if (packet->clears_state)
		sample_sequence_clear(sequence);
	if (defaults.id) {
		struct cursor timebase =
			proto_find(proto_find(defaults.bytes, DEFAULTS_SAMPLE).bytes,
				   DEFAULTS_TIMEBASE)
				.bytes;

		sequence->clock = builtin_clock_or(
			proto_find(defaults.bytes, PACKET_CLOCK_ID).number, CLOCK_BOOT);
		sequence->is_of_tracepoint = proto_find(timebase, TIMEBASE_TRACEPOINT).id;
	}
	take_interned(reader, sequence, packet->interned);
	stack_id stack =
		id_of(sequence, INTERNED_CALLSTACK, proto_find(sample, SAMPLE_CALLSTACK).number);
	if (stack && cursor_left(&sample))
		ARRAY_PUSH(&reader->samples,
			   (struct callstack_sample){
				   time_clamped(packet->time),
				   tid_checked((int64_t)proto_find(sample, SAMPLE_TID).number),
				   tid_checked((int64_t)proto_find(sample, SAMPLE_PID).number),
				   stack,
				   cpu_checked((int64_t)proto_find(sample, SAMPLE_CPU).number),
				   builtin_clock_or(packet->clock, sequence->clock),
				   sequence->is_of_tracepoint });
}

static int compare_samples(const void *a, const void *b)
{
	const struct callstack_sample *left = a;
	const struct callstack_sample *right = b;

	return COMPARE(left->time_ns, right->time_ns) ?: COMPARE(left->cpu, right->cpu);
}

struct sample_list sample_reader_finish(struct sample_reader *reader, const struct clocks *clocks)
{
	foreach (sequence, &reader->sequences)
		sample_sequence_clear(sequence);
	KEYED_CLEAR(&reader->sequences);
	foreach (sample, &reader->samples)
		sample->time_ns = clocks_to_boot(clocks, sample->clock, sample->time_ns);
	ARRAY_SORT(&reader->samples, compare_samples);
	return reader->samples;
}
