#include "formats/perfetto/index.h"

#include "event/catalog.h"
#include "formats/compression.h"
#include "formats/perfetto/proto.h"
#include "formats/perfetto/schema.h"

#include <stdio.h>

#define PACKET_KEY (TRACE_PACKET << 3 | WIRE_BYTES)
#define PACKET_PREFIX_LIMIT 11
#define PACKETS_TO_RECOGNISE 8

enum { STATS_PHASE = 1, STATS_CPU = 2, PHASE_START = 1 };
enum { CPU_OVERRUN = 3, CPU_DROPPED = 8 };
enum { SERVICE_BUFFER = 1, BUFFER_CHUNKS_OVERWRITTEN = 3 };
enum { PACKET_INTERNED = 12, INTERNED_SYMBOL = 26, SYMBOL_NUMBER = 1, SYMBOL_NAME = 2 };

struct scan {
	struct perfetto_index *index;
	struct input *input;
	struct error *err;
	struct map listed; /* in index->threads, plus one, by tid */
	struct map ftrace_sequences;
	struct map tables; /* each sequence's latest */
	uint32_t table_count;
	uint32_t drops;			/* of packets, so far */
	uint32_t drops_seen[CPU_LIMIT]; /* by each CPU's latest bundle */
	bool ends_in_loss[CPU_LIMIT];
	uint64_t losses_at_start;
};

static bool is_message(struct cursor bytes)
{
	struct proto_field field;

	while (proto_next(&bytes, &field))
		continue;
	return !bytes.failed;
}

bool perfetto_recognises(const struct input_file *file, struct span head)
{
	struct cursor trace = proto_over(head.start, span_length(head));
	struct proto_field packet;
	int packets = 0;

	(void)file;
	while (packets < PACKETS_TO_RECOGNISE && cursor_left(&trace)) {
		if (*trace.at != PACKET_KEY)
			return false;
		if (!proto_next(&trace, &packet))
			break;
		if (!is_message(packet.bytes))
			return false;
		packets += cursor_left(&packet.bytes) > 0;
	}
	/* A first packet that is longer than the head must at least start like one. */
	return packets || (span_length(head) == FORMAT_HEAD_SIZE && trace.failed);
}

static void widen(struct run *run, uint64_t time)
{
	run->first_ns = MIN(run->first_ns, time_clamped(time));
	run->last_ns = MAX(run->last_ns, time_clamped(time));
}

static void measure_compact(struct run *run, struct cursor compact)
{
	uint64_t times[COMPACT_FIELD_LIMIT] = { 0 };
	struct proto_field field;

	while (proto_next(&compact, &field)) {
		if (field.id != COMPACT_SWITCH_TIME && field.id != COMPACT_WAKING_TIME)
			continue;
		if (field.wire == WIRE_VARINT)
			widen(run, times[field.id] += field.number);
		while (cursor_left(&field.bytes))
			widen(run, times[field.id] += proto_varint(&field.bytes));
	}
}

static void add_bundle(struct scan *scan, struct run run, struct cursor bundle)
{
	struct perfetto_index *index = scan->index;
	struct proto_field field;
	bool after_loss = false;
	uint64_t cpu = 0;

	run.first_ns = INT64_MAX;
	while (proto_next(&bundle, &field)) {
		if (field.id == BUNDLE_CPU)
			cpu = field.number;
		else if (field.id == BUNDLE_EVENT)
			widen(&run, proto_find(field.bytes, FTRACE_TIME).number);
		else if (field.id == BUNDLE_COMPACT)
			measure_compact(&run, field.bytes);
		else if (field.id == BUNDLE_AFTER_LOSS)
			after_loss = field.number;
	}
	if (bundle.failed || cpu >= CPU_LIMIT)
		error_set_first(&scan->input->damage, "a bundle of its events is damaged");
	if (cpu >= CPU_LIMIT)
		return;
	/* An empty bundle passes its loss on to the CPU's next. */
	scan->drops_seen[cpu] -= after_loss || bundle.failed;
	scan->ends_in_loss[cpu] =
		run.first_ns == INT64_MAX && (after_loss || scan->ends_in_loss[cpu]);
	if (run.first_ns == INT64_MAX || bundle.failed)
		return;
	run.flags |= (uint32_t)cpu | (scan->drops_seen[cpu] != scan->drops ? RUN_AFTER_LOSS : 0);
	scan->drops_seen[cpu] = scan->drops;
	index->cpus = MAX(index->cpus, (unsigned)cpu + 1);
	index->last_ns = MAX(index->last_ns, run.last_ns);
	ARRAY_PUSH(&index->runs.all, run);
}

static void add_process_tree(struct scan *scan, struct cursor tree)
{
	struct proto_field field;

	while (proto_next(&tree, &field)) {
		struct proto_field name = proto_find(field.bytes, THREAD_NAME);
		struct proto_field pid = proto_find(field.bytes, THREAD_PID);
		int32_t tid = tid_checked((int64_t)proto_find(field.bytes, THREAD_TID).number);
		struct listed_thread thread = { tid, tid, NULL };
		uint32_t known = map_get(&scan->listed, (uint32_t)tid);

		if ((field.id != TREE_PROCESS && field.id != TREE_THREAD) || tid <= 0)
			continue;
		if (field.id == TREE_THREAD)
			thread.pid = pid.id ? tid_checked((int64_t)pid.number) : TID_NONE;
		if (!known) {
			ARRAY_PUSH(&scan->index->threads, thread);
			map_put(&scan->listed, (uint32_t)tid,
				known = (uint32_t)scan->index->threads.count);
		}
		if (field.id == TREE_THREAD && name.id &&
		    !scan->index->threads.items[known - 1].name)
			scan->index->threads.items[known - 1].name =
				alloc_string((const char *)name.bytes.at, cursor_left(&name.bytes));
	}
}

/* The kernel's counters are read when tracing starts and when it ends. */
static void add_ftrace_stats(struct scan *scan, struct cursor stats)
{
	bool at_start = proto_find(stats, STATS_PHASE).number == PHASE_START;
	struct proto_field field;
	uint64_t losses = 0;

	while (proto_next(&stats, &field))
		if (field.id == STATS_CPU)
			losses += proto_find(field.bytes, CPU_OVERRUN).number +
				  proto_find(field.bytes, CPU_DROPPED).number;
	if (at_start)
		scan->losses_at_start = losses;
	else if (losses > scan->losses_at_start)
		scan->index->stated_losses = losses - scan->losses_at_start;
}

static void add_symbols(struct scan *scan, struct cursor interned, uint64_t sequence)
{
	struct kernel_symbols *symbols = &scan->index->symbols;
	uint32_t table = map_get(&scan->tables, sequence);
	struct proto_field field;

	while (table < SYMBOL_TABLE_LIMIT && proto_next(&interned, &field)) {
		struct proto_field name = proto_find(field.bytes, SYMBOL_NAME);
		uint64_t number = proto_find(field.bytes, SYMBOL_NUMBER).number;

		if (field.id != INTERNED_SYMBOL || !name.id || number > UINT32_MAX)
			continue;
		if (!table || map_get(&symbols->positions, symbol_key(table, number))) {
			scan->table_count += scan->table_count < SYMBOL_TABLE_LIMIT;
			map_put(&scan->tables, sequence, table = scan->table_count);
		}
		if (table == SYMBOL_TABLE_LIMIT)
			return;
		ARRAY_PUSH(&symbols->names,
			   alloc_string((const char *)name.bytes.at, cursor_left(&name.bytes)));
		map_put(&symbols->positions, symbol_key(table, number),
			(uint32_t)symbols->names.count);
	}
}

static bool unpack(struct scan *scan, struct cursor packets)
{
	struct inflater inflater = { 0 };
	bool ok = inflater_feed(&inflater, scan->input, packets, scan->err);

	inflater_finish(&inflater, scan->input);
	return ok;
}

static bool take_packet(struct scan *scan, struct cursor packet, uint32_t segment, uint64_t offset)
{
	struct proto_field bundle = { 0 };
	const struct cursor whole = packet;
	struct proto_field field;
	bool after_drop = false;
	uint64_t sequence = 0;

	while (proto_next(&packet, &field)) {
		if (field.id == PACKET_BUNDLE) {
			bundle = field;
		} else if (field.id == PACKET_SEQUENCE) {
			sequence = field.number;
		} else if (field.id == PACKET_AFTER_DROP) {
			after_drop = field.number;
		} else if (field.id == PACKET_PROCESS_TREE) {
			add_process_tree(scan, field.bytes);
		} else if (field.id == PACKET_FTRACE_STATS) {
			add_ftrace_stats(scan, field.bytes);
		} else if (field.id == PACKET_SERVICE_STATS) {
			/* By custom, ftrace events go to the first buffer. */
			scan->index->overwritten |=
				proto_find(proto_find(field.bytes, SERVICE_BUFFER).bytes,
					   BUFFER_CHUNKS_OVERWRITTEN)
					.number > 0;
		} else if (field.id == PACKET_SYSTEM_INFO) {
			field = proto_find(proto_find(field.bytes, SYSTEM_UTSNAME).bytes,
					   UTSNAME_RELEASE);
			snprintf(scan->index->kernel, sizeof(scan->index->kernel), "%.*s",
				 SPAN_ARGS(proto_text(&field)));
		} else if (field.id == PACKET_MACHINE && field.number) {
			return error_set(scan->err,
					 "holds the traces of several machines, which whylate "
					 "does not tell apart");
		} else if (field.id == PACKET_COMPRESSED && !segment &&
			   !unpack(scan, field.bytes)) {
			return false;
		}
	}
	/* A sequence's first packet always says that it follows a drop. */
	scan->drops += packet.failed || (after_drop && map_get(&scan->ftrace_sequences, sequence));
	if (packet.failed)
		error_set_first(&scan->input->damage, "one of its packets is damaged");
	if (!bundle.id)
		return true;
	add_symbols(scan, proto_find(whole, PACKET_INTERNED).bytes, sequence);
	map_put(&scan->ftrace_sequences, sequence, 1);
	add_bundle(scan,
		   (struct run){ .offset = offset + (uint64_t)(bundle.bytes.at - whole.at),
				 .size = cursor_left(&bundle.bytes),
				 .segment = segment,
				 .flags = map_get(&scan->tables, sequence) << RUN_TABLE_SHIFT },
		   bundle.bytes);
	return true;
}

static bool scan_segment(struct scan *scan, uint32_t segment)
{
	struct window window = { scan->index->segments[segment], window_step_among(1) };
	uint64_t offset = 0;
	bool ok = true;

	while (ok && offset < window.source.size) {
		size_t reach = source_slice(&window.source, offset, PACKET_PREFIX_LIMIT).size;
		const uint8_t *bytes = window_at(&window, offset, reach);
		struct cursor prefix =
			proto_over(bytes ? bytes : (const uint8_t *)"", bytes ? reach : 0);
		bool is_packet = cursor_u8(&prefix) == PACKET_KEY;
		uint64_t size = proto_varint(&prefix);
		uint64_t body = offset + reach - cursor_left(&prefix);

		if (!is_packet || prefix.failed || size > PACKET_SIZE_LIMIT ||
		    !(bytes = window_at(&window, body, size)))
			break;
		ok = take_packet(scan, proto_over(bytes, size), segment, body);
		offset = body + size;
	}
	scan->index->cut |= offset < window.source.size;
	window_clear(&window);
	return ok;
}

void perfetto_free_index(void *index)
{
	struct perfetto_index *trace = index;

	for (size_t i = 0; i < trace->threads.count; i++)
		free(trace->threads.items[i].name);
	free(trace->threads.items);
	free(trace->lossy_ends.items);
	runs_clear(&trace->runs);
	for (size_t i = 0; i < trace->symbols.names.count; i++)
		free(trace->symbols.names.items[i]);
	free(trace->symbols.names.items);
	map_clear(&trace->symbols.positions);
	free(trace);
}

void *perfetto_scan(struct input *input, const struct input_file *file, struct error *err)
{
	struct perfetto_index *index = NEW(struct perfetto_index);
	struct scan *scan = NEW(struct scan);
	uint64_t spool_start = input->spool_size;
	bool ok;

	*scan = (struct scan){ index, input, err };
	index->segments[0] = file->source;
	ok = scan_segment(scan, 0);
	index->segments[1] = input_spooled_since(input, spool_start);
	ok = ok && scan_segment(scan, 1) && runs_link(&index->runs, err);
	/* Bundles may be out of order, so their times settle ties, and not their places. */
	for (uint32_t i = 0; i < index->runs.all.count; i++)
		index->runs.all.items[i].order = i;
	for (unsigned cpu = 0; cpu < CPU_LIMIT; cpu++)
		if (scan->ends_in_loss[cpu])
			ARRAY_PUSH(&index->lossy_ends, (uint16_t)cpu);
	if (index->cut)
		error_set_first(&input->damage, "it is cut short or damaged within a packet");
	map_clear(&scan->listed);
	map_clear(&scan->ftrace_sequences);
	map_clear(&scan->tables);
	free(scan);
	if (ok)
		return index;
	perfetto_free_index(index);
	return NULL;
}
