#include "formats/ctf/index.h"

#include "formats/ctf/packet.h"

#define METADATA_MAGIC 0x75d11d57
#define METADATA_SIZE_LIMIT ((uint64_t)64 << 20)
#define UUID_AND_CHECKSUM_SIZE 20

static bool is_packed(struct span metadata)
{
	return span_length(metadata) >= 4 && (load_u32(metadata.start, false) == METADATA_MAGIC ||
					      load_u32(metadata.start, true) == METADATA_MAGIC);
}

bool ctf_recognises(const char *path, struct span head)
{
	if (strcmp(basename(path), "metadata") == 0)
		return is_packed(head) || span_starts(head, "\x1e") || span_find(head, "trace");
	return !*path && (is_packed(head) || span_starts(head, "/* CTF 1"));
}

/* LTTng cuts its metadata into packets. */
static bool unpack_metadata(struct span packed, struct text *text, struct error *err)
{
	struct cursor rest = cursor_over(packed.start, span_length(packed),
					 load_u32(packed.start, false) != METADATA_MAGIC);

	while (cursor_left(&rest)) {
		struct cursor header = rest;
		bool has_magic = cursor_u32(&header) == METADATA_MAGIC;

		cursor_bytes(&header, UUID_AND_CHECKSUM_SIZE);
		size_t content_size = cursor_u32(&header) / 8;
		size_t packet_size = cursor_u32(&header) / 8;
		const uint8_t *schemes = cursor_bytes(&header, 3);
		if (cursor_u8(&header) == 2)
			cursor_bytes(&header, 7); /* CTF 2 has a longer header */
		cursor_u8(&header);
		size_t header_size = (size_t)(header.at - rest.at);
		if (!has_magic || header.failed || content_size < header_size ||
		    packet_size < content_size || content_size > cursor_left(&rest))
			return error_set(err, "it is cut short or damaged");
		if (schemes[0] || schemes[1])
			return error_set(
				err, "it is compressed or encrypted, which whylate does not read");
		text_add_span(text, span_at(header.at, content_size - header_size));
		cursor_bytes(&rest, packet_size);
	}
	return true;
}

static bool read_metadata(struct ctf_trace *trace, const struct input_file *file, struct error *err)
{
	SCOPED(blob) bytes = source_load(&file->source, 0, METADATA_SIZE_LIMIT);
	SCOPED(text) unpacked = { 0 };
	struct span whole = blob_text(bytes);

	if (file->source.size > METADATA_SIZE_LIMIT)
		return error_set(err, "it is larger than the limit of %d MiB",
				 (int)(METADATA_SIZE_LIMIT >> 20));
	if (is_packed(whole)) {
		if (!unpack_metadata(whole, &unpacked, err))
			return false;
		whole = span_of(text_string(&unpacked));
	}
	return (span_starts(whole, "\x1e") ? ctf2_parse : tsdl_parse)(trace->schema, whole, err) &&
	       ctf_trace_plan(trace, err);
}

static const char *uuid_of(const struct ctf_trace *trace)
{
	return trace->schema->uuid ? trace->schema->uuid : "";
}

/* The chunks of a rotated session share a UUID. Two kernel traces that do not are two histories. */
static bool add_trace(struct ctf_index *index, const struct input_file *file, struct error *err)
{
	struct ctf_trace *trace = NEW(struct ctf_trace);

	*trace = (struct ctf_trace){ NEW(struct schema), input_file_folder(file) };
	ARRAY_PUSH(&index->traces, trace);
	if (!read_metadata(trace, file, err))
		return error_set(err, "cannot read %s, as %s", file->path, err->text);
	if (trace->user_space)
		return true;
	if (index->kernel &&
	    (!*uuid_of(trace) || strcmp(uuid_of(trace), uuid_of(index->kernel)) != 0))
		return error_set(
			err,
			"holds more than one kernel trace, such as %.*s and %.*s; name one of them",
			SPAN_ARGS(index->kernel->folder), SPAN_ARGS(trace->folder));
	index->kernel = trace;
	return true;
}

/* LTTng's "channel0_3", or "channel0_3_7" where files rotate, is CPU 3's. */
static void note_unreadable(struct ctf_index *index, struct input *input,
			    const struct input_file *file)
{
	for (const char *at = basename(file->path); (at = strchr(at, '_')); at++) {
		struct span rest = span_of(at + 1);
		int64_t cpu;

		if (!span_take_int(&rest, &cpu))
			continue;
		error_set_first(&input->damage, "%s is cut short or damaged at its start",
				file->path);
		ARRAY_PUSH(&index->cuts, event_loss(0, cpu_checked(cpu), 0, LOSS_CUT, 0));
		return;
	}
}

static void add_data_file(struct ctf_index *index, struct input *input,
			  const struct ctf_trace *trace, const struct input_file *file)
{
	struct packet_reader reader = { { file->source } };
	const struct packet *packet = &reader.packet;
	struct data_file data = { trace, file, .stream_id = -1, .cpu = CPU_NONE };

	if (packet_open(&reader, trace, 0)) {
		data.stream_class = packet->plan->class->id;
		data.begin_ns = packet->begin_ns;
		if (use_is_set(&packet->uses, USE_CPU))
			data.stream_id = data.cpu = cpu_checked(packet->uses.of[USE_CPU]);
		data.stream_id = use_or(&packet->uses, USE_STREAM_ID, data.stream_id);
		ARRAY_PUSH(&index->files, data);
		index->total_bytes += file->source.size;
		index->begin_ns = MIN(index->begin_ns, data.begin_ns);
	} else if (file->source.size) {
		note_unreadable(index, input, file);
	}
	window_clear(&reader.window);
}

static int compare_buffers(const struct data_file *left, const struct data_file *right)
{
	return COMPARE(left->trace->user_space, right->trace->user_space)  ?:
		       strcmp(uuid_of(left->trace), uuid_of(right->trace)) ?:
		       COMPARE(left->stream_class, right->stream_class);
}

static int compare_files(const void *a, const void *b)
{
	const struct data_file *left = a;
	const struct data_file *right = b;

	return compare_buffers(left, right)			  ?:
		       COMPARE(left->stream_id, right->stream_id) ?:
		       COMPARE(left->begin_ns, right->begin_ns)	  ?:
		       strverscmp(left->file->path, right->file->path);
}

static void link_files(struct ctf_index *index)
{
	ARRAY_SORT(&index->files, compare_files);
	for (size_t i = 0; i < index->files.count; i++) {
		struct data_file *file = &index->files.items[i];
		bool same_buffer = i && compare_buffers(file - 1, file) == 0;

		if (i)
			file->buffer =
				(uint8_t)MIN(file[-1].buffer + !same_buffer, BUFFER_LIMIT - 1);
		file->continues = same_buffer && file->stream_id >= 0 &&
				  file->stream_id == file[-1].stream_id &&
				  (file->trace == file[-1].trace || *uuid_of(file->trace));
		index->stream_count += !file->continues;
	}
}

void ctf_clear_index(void *index)
{
	struct ctf_index *ctf = index;

	foreach (trace, &ctf->traces) {
		ctf_trace_clear(*trace);
		free(*trace);
	}
	free(ctf->traces.items);
	free(ctf->files.items);
	free(ctf->cuts.items);
}

bool ctf_scan(const struct read_request *request)
{
	struct ctf_index *index = request->index;
	struct input *input = request->input;

	if (!*request->file->path)
		return error_set(request->err, "is only the metadata of a CTF trace; give whylate "
					       "the folder that it is in");
	index->begin_ns = TIME_LIMIT;
	foreach (file, &input->files)
		if (strcmp(basename(file->path), "metadata") == 0 &&
		    !add_trace(index, file, request->err))
			return false;
	foreach (file, &input->files) {
		const char *name = basename(file->path);

		foreach (trace, &index->traces)
			if (*name != '.' && strcmp(name, "metadata") != 0 &&
			    span_same((*trace)->folder, input_file_folder(file)))
				add_data_file(index, input, *trace, file);
	}
	link_files(index);
	return true;
}
