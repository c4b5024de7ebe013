#include "formats/perfetto/index.h"

#include "formats/compression.h"
#include "formats/detect.h"

#include <inttypes.h>

#define OTHER_DATA_LIMIT 256
#define LISTED_IN_RUN 1024
#define CUT_PACKET "it is cut short or damaged within a packet"

enum { ERROR_TIME = 1, ERROR_STATUS = 2, STATUS_INVALID_PAGE_HEADER = 4 };

/* A packet about a machine. It is read at the end, if the events are of that machine. */
struct machine_note {
	struct source place;
	uint32_t id;
	uint32_t machine;
	uint32_t recording;
};

/* Files that were joined with cat make a valid trace, with a recording for each. */
struct recording {
	uint32_t number;
	uint32_t first_sequence;
	bool has_had[PACKET_UUID + 1]; /* by the id of a header packet */
	struct source config;
	struct source service_stats; /* the latest */
};

struct other_data {
	uint32_t id;
	uint64_t packets;
};

struct scan {
	struct perfetto_index *index;
	struct input *input;
	struct error *err;
	struct window unpacked; /* over what the latest compressed packet held */
	struct decompressor decompressor;
	struct coverage coverage; /* with the recording's sequences by machine and id */
	struct recording recording;
	struct clocks clocks;
	struct sample_reader samples;
	struct track_reader tracks;
	struct timeline_reader timeline;
	bool is_export; /* ours, whose slices only repeat its events for Perfetto's UI */
	KEYED_ARRAY(struct other_data) other_data; /* by id */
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

	for (struct proto_field field; proto_next(&compact, &field);) {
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

static bool add_bundle(struct scan *scan, struct sequence *sequence, const struct packet *packet)
{
	struct perfetto_index *index = scan->index;
	struct bundle_claims claims = { TIME_NONE, TIME_NONE };
	struct cursor bundle = packet->content.bytes;
	struct source place = packet->place;
	struct run run = { INT64_MAX,	       0,
			   place.start,	       place.size,
			   (uint32_t)place.fd, .flags = (uint32_t)index->bundles.count };
	bool has_switches = sequence->has_switches;
	bool has_compact = false;
	uint64_t cpu = 0;

	for (struct proto_field field; proto_next(&bundle, &field);) {
		if (field.id == BUNDLE_EVENT) {
			uint64_t time;

			widen(&run, proto_take_number(&field.bytes, FTRACE_TIME, &time) ?
					    time :
					    proto_find(field.bytes, FTRACE_TIME).number);
			has_switches = has_switches || proto_find(field.bytes, MESSAGE_SWITCH).id;
		} else if (field.id == BUNDLE_COMPACT) {
			has_compact = true;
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
	coverage_add_bundle(&scan->coverage, sequence, (uint16_t)cpu,
			    run.first_ns == INT64_MAX ? NULL : &run, claims);
	if (run.first_ns == INT64_MAX)
		return true;
	if (index->bundles.count && packet->machine != scan->machine)
		return error_set(scan->err, "contains ftrace events from several machines, which "
					    "whylate cannot separate");
	scan->machine = packet->machine;
	sequence->has_switches = has_switches;
	index->cpus = MAX(index->cpus, (unsigned)cpu + 1);
	index->last_ns = MAX(index->last_ns, run.last_ns);
	ARRAY_PUSH(&index->runs.all, run);
	ARRAY_PUSH(&index->bundles,
		   (struct bundle){ interned_number_bundle(&index->interned, &sequence->state,
							   (uint16_t)cpu, &run),
				    (uint16_t)cpu, has_compact });
	return true;
}

/* True if packets of the sequence may be missing since it was last asked. */
static bool note_drop(struct scan *scan, struct sequence *sequence, bool is_stated)
{
	bool is_dropped = is_stated || sequence->damage_seen != scan->damage;

	sequence->damage_seen = scan->damage;
	sequence->in_drop |= is_dropped;
	return is_dropped;
}

/* Passes over the packets of sequences that have had no bundle. */
static bool follow_sequence(struct scan *scan, const struct packet *packet)
{
	uint64_t key = (uint64_t)packet->machine << 32 | packet->sequence_id;
	struct sequence *sequence = KEYED_FIND(&scan->coverage.sequences, key);
	bool is_new = !sequence;

	if (is_new && packet->content.id != PACKET_BUNDLE)
		return true;
	if (is_new && scan->coverage.sequences.count == SEQUENCE_LIMIT)
		return error_set(scan->err,
				 "has more than the limit of %d sequences of ftrace events",
				 SEQUENCE_LIMIT);
	if (is_new) {
		sequence = KEYED_ADD(&scan->coverage.sequences, key);
		*sequence = (struct sequence){ { .numbering.recording = scan->recording.number },
					       packet->sequence_id,
					       packet->after_drop,
					       packet->is_first,
					       .first_ns = TIME_LIMIT,
					       .last_ns = TIME_NONE };
	}
	/* A sequence's first packet always says that it follows a drop. */
	if (note_drop(scan, sequence, packet->after_drop && !is_new) || packet->clears_state)
		interned_clear_state(&sequence->state);
	interned_add_symbols(&scan->index->interned, &sequence->state, packet->interned);
	sequence->is_flushed |= packet->content.id == PACKET_FTRACE_STATS &&
				ftrace_stats_follow_flush(packet->content.bytes);
	return packet->content.id != PACKET_BUNDLE || add_bundle(scan, sequence, packet);
}

static void end_recording(struct scan *scan)
{
	struct recording *recording = &scan->recording;
	SCOPED(blob) config = source_load(&recording->config, 0, SIZE_MAX);
	SCOPED(blob) stats = source_load(&recording->service_stats, 0, SIZE_MAX);
	uint32_t number = recording->first_sequence;

	for (; number < scan->coverage.sequences.count; number++) {
		struct sequence *sequence = &scan->coverage.sequences.items[number];

		note_drop(scan, sequence, false);
		sequence->buffers =
			report_on_buffers(proto_over(config.bytes, config.size),
					  proto_over(stats.bytes, stats.size), sequence->id);
	}
	map_clear(&scan->coverage.sequences.index);
	*recording = (struct recording){ recording->number + 1, number };
}

/* The service writes each of these once, so a second one starts another recording. */
static void follow_header(struct scan *scan, const struct packet *packet)
{
	uint32_t id = packet->content.id;

	if (packet->machine ||
	    (id != PACKET_CONFIG && id != PACKET_UUID && id != PACKET_SYSTEM_INFO))
		return;
	if (scan->recording.has_had[id])
		end_recording(scan);
	scan->recording.has_had[id] = true;
}

static void count_other(struct scan *scan, uint32_t id, uint64_t packets)
{
	if (!packets ||
	    (scan->other_data.count == OTHER_DATA_LIMIT && !KEYED_FIND(&scan->other_data, id)))
		return;
	struct other_data *data = KEYED_FIND_OR_ADD(&scan->other_data, id);
	*data = (struct other_data){ id, data->packets + packets };
}

static name_id list_other_data(struct scan *scan, struct names *names)
{
	SCOPED(text) lines = { 0 };
	char number[32];

	count_other(scan, PACKET_TRACK_EVENT, scan->tracks.unread);
	foreach (data, &scan->other_data)
		if (packet_data_name(data->id, number))
			text_printf(&lines, "%s: %" PRIu64 " packet%s\n",
				    packet_data_name(data->id, number), data->packets,
				    data->packets == 1 ? "" : "s");
	KEYED_CLEAR(&scan->other_data);
	return names_intern_unless_empty(names, text_span(&lines));
}

/* Frames, track events and samples are read only of the host, and by its clocks. */
static void take_host_packet(struct scan *scan, const struct packet *packet)
{
	uint32_t id = packet->content.id;

	if (!scan->is_export)
		track_reader_take(&scan->tracks, packet);
	if (id == PACKET_FRAME_TIMELINE)
		timeline_reader_take(&scan->timeline, packet);
	else if (id == PACKET_CLOCKS)
		clocks_take_snapshot(&scan->clocks, packet->content.bytes);
	else if (id == PACKET_SAMPLE || (!id && (packet->has_defaults || packet->clears_state ||
						 cursor_left(&packet->interned))))
		sample_reader_take(&scan->samples, packet);
}

static bool take_packet(struct scan *scan, const struct packet *packet)
{
	uint32_t id = packet->content.id;

	follow_header(scan, packet);
	if (id == PACKET_CONFIG)
		scan->recording.config = packet->place;
	else if (id == PACKET_SERVICE_STATS)
		scan->recording.service_stats = packet->place;
	else if (id == PACKET_PROCESS_TREE || id == PACKET_SYSTEM_INFO ||
		 id == PACKET_FTRACE_STATS || id == PACKET_CPU_INFO)
		ARRAY_PUSH(&scan->notes, (struct machine_note){ packet->place, id, packet->machine,
								scan->recording.number });
	if (packet->other_data)
		count_other(scan, packet->other_data, 1);
	if (!packet->machine)
		take_host_packet(scan, packet);
	return follow_sequence(scan, packet);
}

static bool take_packets(struct scan *scan, struct window *window, bool *is_cut);

/* They are taken at once, as what a packet means depends on those before it. */
static bool take_compressed(struct scan *scan, const struct proto_field *packed)
{
	uint64_t start = scan->input->spool_size;
	bool is_cut;

	scan->decompressor.method = packed->id == PACKET_ZSTD ? COMPRESSION_ZSTD : COMPRESSION_ZLIB;
	if (!decompressor_spool(&scan->decompressor, scan->input, packed->bytes, scan->err))
		return false;
	bool is_whole = decompressor_finish(&scan->decompressor, scan->input);

	window_retarget(&scan->unpacked, input_spooled_since(scan->input, start));
	if (!take_packets(scan, &scan->unpacked, &is_cut))
		return false;
	if (!is_whole || is_cut)
		add_damage(scan, CUT_PACKET);
	return true;
}

static bool take_packets(struct scan *scan, struct window *window, bool *is_cut)
{
	uint64_t offset = 0;

	for (struct packet packet; packet_read(window, &offset, &packet);) {
		bool is_packed =
			window != &scan->unpacked &&
			(packet.content.id == PACKET_DEFLATED || packet.content.id == PACKET_ZSTD);

		if (packet.is_damaged)
			add_damage(scan, "one of its packets is damaged");
		else if (!(is_packed ? take_compressed(scan, &packet.content) :
				       take_packet(scan, &packet)))
			return false;
	}
	*is_cut = offset < window->source.size;
	return true;
}

static void read_machine_notes(struct scan *scan)
{
	struct metadata *metadata = &scan->index->metadata;
	uint32_t recording = 0;

	foreach (note, &scan->notes) {
		SCOPED(blob) blob = source_load(&note->place, 0, SIZE_MAX);
		struct cursor message = proto_over(blob.bytes, blob.size);

		if (note->machine != scan->machine)
			continue;
		if (note->recording != recording)
			metadata_start_recording(metadata);
		recording = note->recording;
		if (note->id == PACKET_PROCESS_TREE)
			metadata_add_process_tree(metadata, message);
		else if (note->id == PACKET_CPU_INFO)
			metadata_add_cpu_info(scan->samples.info->machine, message);
		else if (note->id == PACKET_SYSTEM_INFO)
			metadata_add_system_info(metadata, message);
		else
			metadata_add_ftrace_stats(metadata, message);
	}
}

/* Adds an item of a list, which is in time order, to the last run or to a new one. */
static void add_listed(struct runs *runs, uint32_t kind, uint32_t order, size_t item,
		       int64_t time_ns)
{
	struct run *last = item % LISTED_IN_RUN ? &runs->all.items[runs->all.count - 1] : NULL;

	if (last && last->order == order) {
		last->last_ns = time_ns;
		last->size += LISTED_SIZE;
		return;
	}
	ARRAY_PUSH(&runs->all, (struct run){ time_ns, time_ns, item, LISTED_SIZE, .order = order,
					     .kind = kind });
}

/* At one time, a frame comes before the events of bundles, and a sample or marker after them. */
static void add_lists(struct perfetto_index *index)
{
	struct runs *runs = &index->runs;

	for (size_t i = 0; i < index->losses.gaps.count; i++)
		add_listed(runs, RUN_OF_LOSSES, index->losses.gaps.items[i].order, i,
			   index->losses.gaps.items[i].event.time_ns);
	for (size_t i = 0; i < index->samples.count; i++)
		add_listed(runs, RUN_OF_SAMPLES, UINT32_MAX - 1, i,
			   index->samples.items[i].time_ns);
	for (size_t i = 0; i < index->markers.count; i++)
		add_listed(runs, RUN_OF_MARKERS, UINT32_MAX, i, index->markers.items[i].time_ns);
	for (size_t i = 0; i < index->frames.count; i++)
		add_listed(runs, RUN_OF_FRAMES, 0, i, index->frames.items[i].time_ns);
	runs_sort(runs);
}

void perfetto_clear_index(void *index)
{
	struct perfetto_index *trace = index;

	runs_clear(&trace->runs);
	free(trace->bundles.items);
	free(trace->samples.items);
	free(trace->markers.items);
	free(trace->frames.items);
	KEYED_CLEAR(&trace->metadata.processes);
	free(trace->losses.gaps.items);
	interned_clear(&trace->interned);
	KEYED_CLEAR(&trace->metadata.threads);
}

bool perfetto_scan(const struct read_request *request)
{
	struct perfetto_index *index = request->index;
	SCOPED(window) file = { request->file->source, window_step_among(1) };
	struct scan scan = { index, request->input, request->err, { .step = file.step } };

	index->interned.names = index->metadata.names = request->info->names;
	scan.samples.info = request->info;
	scan.tracks.names = request->info->names;
	scan.is_export = detect_export(&request->file->source);
	bool ok =
		take_packets(&scan, &file, &index->cut) && runs_settle(&index->runs, request->err);

	if (index->cut)
		error_set_first(&scan.input->damage, CUT_PACKET);
	end_recording(&scan);
	if (ok) {
		read_machine_notes(&scan);
		coverage_find_losses(&scan.coverage, &index->runs,
				     MAX(index->cpus, index->metadata.cpus), &index->losses);
	}
	clocks_settle(&scan.clocks);
	index->markers = track_reader_finish(&scan.tracks, &scan.clocks);
	index->frames = timeline_reader_finish(&scan.timeline);
	index->passed_over = list_other_data(&scan, request->info->names);
	index->samples = sample_reader_finish(&scan.samples, &scan.clocks);
	clocks_clear(&scan.clocks);
	/* The host's tids mean other threads on another machine. */
	if (scan.machine)
		index->markers.count = index->frames.count = index->samples.count = 0;
	add_lists(index);
	window_clear(&scan.unpacked);
	decompressor_clear(&scan.decompressor);
	coverage_clear(&scan.coverage);
	free(scan.notes.items);
	return ok;
}
