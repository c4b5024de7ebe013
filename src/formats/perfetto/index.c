#include "formats/perfetto/index.h"

#include "formats/compression.h"
#include "formats/perfetto/packet.h"

enum { ERROR_TIME = 1, ERROR_STATUS = 2, STATUS_INVALID_PAGE_HEADER = 4 };

/* A packet about a machine. It is read at the end, if the events are of that machine. */
struct machine_note {
	struct place place;
	uint32_t id;
	uint32_t machine;
	uint32_t recording;
};

/* One that has ftrace data. */
struct packet_sequence {
	struct sequence_state state;
	uint32_t id;
	bool has_switches;
	uint64_t damage_seen;
};

/* Files that were joined with cat make a valid trace, with a recording for each. */
struct recording {
	uint32_t number;
	uint32_t first_sequence;
	struct map sequences; /* their places plus one, by machine and id */
	struct map headers;   /* the ids of those that it has had */
	struct place config;
	struct place service_stats; /* the latest */
};

struct scan {
	struct perfetto_index *index;
	struct input *input;
	struct error *err;
	uint64_t spool_start;
	struct window windows[2]; /* by segment */
	struct decompressor zstd;
	struct coverage *coverage;
	struct recording recording;
	ARRAY(struct packet_sequence) sequences;
	ARRAY(struct machine_note) notes;
	uint32_t machine; /* that the events are of */
	uint64_t damage;  /* counts the places where packets of any sequence may be missing */
};

static void widen(struct run *run, uint64_t time)
{
	run->first_ns = MIN(run->first_ns, time_clamped(time));
	run->last_ns = MAX(run->last_ns, time_clamped(time));
}

/* True if it has a switch. */
static bool measure_compact(struct run *run, struct cursor compact)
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
	return times[COMPACT_SWITCH_TIME];
}

static void add_claim(struct bundle_claims *claims, const struct proto_field *field)
{
	if (field->id == BUNDLE_AFTER_LOSS) {
		claims->after_loss = field->number;
	} else if (field->id == BUNDLE_PREVIOUS_END || field->id == BUNDLE_LAST_READ) {
		claims->previous_end_ns = time_clamped(field->number);
		claims->end_is_of_reading = field->id == BUNDLE_LAST_READ;
	} else if (field->id == BUNDLE_ERROR) {
		int64_t time_ns = time_clamped(proto_find(field->bytes, ERROR_TIME).number);

		/* The time is from the page's header. */
		if (proto_find(field->bytes, ERROR_STATUS).number == STATUS_INVALID_PAGE_HEADER)
			time_ns = 0;
		if (claims->error_ns == TIME_NONE || time_ns < claims->error_ns)
			claims->error_ns = time_ns;
	}
}

static void add_damage(struct scan *scan, const char *what)
{
	error_set_first(&scan->input->damage, "%s", what);
	scan->damage++;
}

static bool add_bundle(struct scan *scan, uint32_t number, const struct packet *packet)
{
	struct packet_sequence *sequence = &scan->sequences.items[number];
	struct perfetto_index *index = scan->index;
	struct bundle_claims claims = { TIME_NONE, TIME_NONE };
	struct cursor bundle = packet->content.bytes;
	struct run run = { INT64_MAX,
			   0,
			   packet->place.offset,
			   packet->place.size,
			   packet->place.segment,
			   .flags = (uint32_t)index->bundles.count };
	bool has_switches = sequence->has_switches;
	struct proto_field field;
	uint64_t cpu = 0;

	while (proto_next(&bundle, &field)) {
		if (field.id == BUNDLE_EVENT) {
			widen(&run, proto_find(field.bytes, FTRACE_TIME).number);
			has_switches = has_switches || proto_find(field.bytes, MESSAGE_SWITCH).id;
		} else if (field.id == BUNDLE_COMPACT) {
			has_switches |= measure_compact(&run, field.bytes);
		} else if (field.id == BUNDLE_CPU) {
			cpu = field.number;
		} else if (field.id == BUNDLE_DESCRIPTOR) {
			interned_add_descriptor(&index->interned, &sequence->state, field.bytes);
		} else {
			add_claim(&claims, &field);
		}
	}
	if (bundle.failed || cpu >= CPU_LIMIT) {
		add_damage(scan, "a bundle of its events is damaged");
		return true;
	}
	coverage_add_bundle(scan->coverage, number, (uint16_t)cpu,
			    run.first_ns == INT64_MAX ? NULL : &run, claims);
	if (run.first_ns == INT64_MAX)
		return true;
	if (index->bundles.count && packet->machine != scan->machine)
		return error_set(scan->err, "holds the ftrace events of several machines, which "
					    "whylate does not tell apart");
	scan->machine = packet->machine;
	sequence->has_switches = has_switches;
	index->cpus = MAX(index->cpus, (unsigned)cpu + 1);
	index->last_ns = MAX(index->last_ns, run.last_ns);
	ARRAY_PUSH(&index->runs.all, run);
	ARRAY_PUSH(&index->bundles,
		   (struct bundle){ interned_number_bundle(&index->interned, &sequence->state,
							   (uint16_t)cpu, &run),
				    (uint16_t)cpu });
	return true;
}

/* True if packets of the sequence may be missing since it was last asked. */
static bool note_drop(struct scan *scan, uint32_t number, bool is_stated)
{
	struct packet_sequence *sequence = &scan->sequences.items[number];
	bool is_dropped = is_stated || sequence->damage_seen != scan->damage;

	sequence->damage_seen = scan->damage;
	if (is_dropped)
		coverage_add_drop(scan->coverage, number);
	return is_dropped;
}

/* Passes over the packets of sequences that have had no bundle. */
static bool follow_sequence(struct scan *scan, const struct packet *packet)
{
	uint64_t key = (uint64_t)packet->machine << 32 | packet->sequence_id;
	uint32_t position = map_get(&scan->recording.sequences, key);
	bool is_new = !position;
	struct sequence_state *state;

	if (is_new && packet->content.id != PACKET_BUNDLE)
		return true;
	if (is_new && scan->sequences.count == SEQUENCE_LIMIT)
		return error_set(scan->err,
				 "has more than the limit of %d sequences of ftrace events",
				 SEQUENCE_LIMIT);
	if (is_new) {
		ARRAY_PUSH(
			&scan->sequences,
			(struct packet_sequence){ { .numbering.recording = scan->recording.number },
						  packet->sequence_id });
		position = (uint32_t)scan->sequences.count;
		map_put(&scan->recording.sequences, key, position);
		coverage_add_sequence(scan->coverage,
				      (struct sequence_start){ scan->recording.number,
							       packet->after_drop,
							       packet->is_first });
	}
	state = &scan->sequences.items[position - 1].state;
	/* A sequence's first packet always says that it follows a drop. */
	if (note_drop(scan, position - 1, packet->after_drop && !is_new) || packet->clears_state)
		interned_clear_state(state);
	interned_add_symbols(&scan->index->interned, state, packet->interned);
	if (packet->content.id == PACKET_FTRACE_STATS &&
	    ftrace_stats_follow_flush(packet->content.bytes))
		coverage_add_flush(scan->coverage, position - 1);
	return packet->content.id != PACKET_BUNDLE || add_bundle(scan, position - 1, packet);
}

static struct blob load(const struct scan *scan, struct place place)
{
	return source_load(&scan->index->segments[place.segment], place.offset, place.size);
}

static void end_recording(struct scan *scan)
{
	struct recording *recording = &scan->recording;
	struct blob config = load(scan, recording->config);
	struct blob stats = load(scan, recording->service_stats);

	for (uint32_t i = recording->first_sequence; i < scan->sequences.count; i++) {
		note_drop(scan, i, false);
		if (scan->sequences.items[i].has_switches)
			coverage_note_switches(scan->coverage, i);
		coverage_note_buffers(scan->coverage, i,
				      report_on_buffers(proto_over(config.bytes, config.size),
							proto_over(stats.bytes, stats.size),
							scan->sequences.items[i].id));
	}
	free(config.bytes);
	free(stats.bytes);
	map_clear(&recording->sequences);
	map_clear(&recording->headers);
	*recording = (struct recording){ recording->number + 1, (uint32_t)scan->sequences.count };
}

/* The service writes each of these once, so a second one starts another recording. */
static void follow_header(struct scan *scan, const struct packet *packet)
{
	uint32_t id = packet->content.id;

	if (packet->machine ||
	    (id != PACKET_CONFIG && id != PACKET_UUID && id != PACKET_SYSTEM_INFO))
		return;
	if (map_get(&scan->recording.headers, id))
		end_recording(scan);
	map_put(&scan->recording.headers, id, 1);
}

static bool take_packet(struct scan *scan, const struct packet *packet)
{
	uint32_t id = packet->content.id;

	follow_header(scan, packet);
	if (id == PACKET_CONFIG)
		scan->recording.config = packet->place;
	else if (id == PACKET_SERVICE_STATS)
		scan->recording.service_stats = packet->place;
	else if (id == PACKET_PROCESS_TREE || id == PACKET_SYSTEM_INFO || id == PACKET_FTRACE_STATS)
		ARRAY_PUSH(&scan->notes, (struct machine_note){ packet->place, id, packet->machine,
								scan->recording.number });
	return follow_sequence(scan, packet);
}

/* Passes over damaged packets. */
static bool next_packet(struct scan *scan, uint32_t segment, uint64_t *offset,
			struct packet *packet)
{
	while (packet_read(&scan->windows[segment], segment, offset, packet)) {
		if (!packet->is_damaged)
			return true;
		add_damage(scan, "one of its packets is damaged");
	}
	return false;
}

static bool unpack(struct scan *scan, const struct proto_field *packed, bool *whole)
{
	struct inflater inflater = { 0 };
	bool ok;

	if (packed->id == PACKET_ZSTD)
		return spool_zstd(&scan->zstd, scan->input, packed->bytes, whole, scan->err);
	ok = inflater_feed(&inflater, scan->input, packed->bytes, scan->err);
	*whole = inflater.status == Z_STREAM_END;
	inflater_finish(&inflater, scan->input);
	return ok;
}

/* They are taken at once, as what a packet means depends on those before it. */
static bool take_compressed(struct scan *scan, const struct proto_field *packed)
{
	struct source *unpacked = &scan->index->segments[1];
	uint64_t offset = unpacked->size;
	struct packet packet;
	bool whole;

	if (!unpack(scan, packed, &whole))
		return false;
	*unpacked = input_spooled_since(scan->input, scan->spool_start);
	window_retarget(&scan->windows[1], *unpacked);
	while (next_packet(scan, 1, &offset, &packet))
		if (!take_packet(scan, &packet))
			return false;
	if (!whole || offset < unpacked->size)
		add_damage(scan, "it is cut short or damaged within a packet");
	return true;
}

static bool scan_file(struct scan *scan)
{
	struct packet packet;
	uint64_t offset = 0;

	while (next_packet(scan, 0, &offset, &packet)) {
		bool is_packed =
			packet.content.id == PACKET_DEFLATED || packet.content.id == PACKET_ZSTD;

		if (!(is_packed ? take_compressed(scan, &packet.content) :
				  take_packet(scan, &packet)))
			return false;
	}
	scan->index->cut = offset < scan->index->segments[0].size;
	if (scan->index->cut)
		error_set_first(&scan->input->damage, "it is cut short or damaged within a packet");
	return true;
}

static void read_machine_notes(struct scan *scan)
{
	struct metadata *metadata = &scan->index->metadata;
	uint32_t recording = 0;

	for (size_t i = 0; i < scan->notes.count; i++) {
		const struct machine_note *note = &scan->notes.items[i];
		struct blob blob;

		if (note->machine != scan->machine)
			continue;
		if (note->recording != recording)
			metadata_start_recording(metadata);
		recording = note->recording;
		blob = load(scan, note->place);
		if (note->id == PACKET_PROCESS_TREE)
			metadata_add_process_tree(metadata, proto_over(blob.bytes, blob.size));
		else if (note->id == PACKET_SYSTEM_INFO)
			metadata_add_system_info(metadata, proto_over(blob.bytes, blob.size));
		else
			metadata_add_ftrace_stats(metadata, proto_over(blob.bytes, blob.size));
		free(blob.bytes);
	}
}

void perfetto_clear_index(void *index)
{
	struct perfetto_index *trace = index;

	runs_clear(&trace->runs);
	free(trace->bundles.items);
	free(trace->losses.gaps.items);
	interned_free(&trace->interned);
	metadata_free(&trace->metadata);
}

bool perfetto_scan(const struct read_request *request)
{
	struct perfetto_index *index = request->index;
	struct scan scan = { index, request->input, request->err, request->input->spool_size,
			     .coverage = coverage_new() };
	bool ok;

	index->segments[0] = scan.windows[0].source = request->file->source;
	scan.windows[0].step = scan.windows[1].step = window_step_among(1);
	ok = scan_file(&scan) && runs_link(&index->runs, request->err);
	end_recording(&scan);
	if (ok) {
		read_machine_notes(&scan);
		coverage_find_losses(scan.coverage, &index->runs,
				     MAX(index->cpus, index->metadata.cpus), &index->losses);
	}
	window_clear(&scan.windows[0]);
	window_clear(&scan.windows[1]);
	decompressor_clear(&scan.zstd);
	coverage_free(scan.coverage);
	free(scan.sequences.items);
	free(scan.notes.items);
	return ok;
}
