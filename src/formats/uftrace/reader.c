#include "event/catalog.h"
#include "formats/merging_reader.h"
#include "formats/perf/attr.h"
#include "formats/uftrace/index.h"

#include <stdio.h>

#define STREAM_EVENTS 192
#define RECORD_SIZE 16
#define RECORD_MAGIC 5
#define TRAILER_SIZE 16
/* uftrace keeps a call's arguments in 1 KiB, and an event's data in less. */
#define PAYLOAD_LIMIT 4096
#define PAUSE_LIMIT_NS (NS_PER_S * 86400 * 30)
#define RECENT_BITS 10

enum { UFTRACE_ENTRY, UFTRACE_EXIT, UFTRACE_LOST, UFTRACE_EVENT };

struct record {
	uint64_t time;
	uint64_t address;
	unsigned type;
	unsigned depth;
	bool has_payload;
	bool is_sound;
};

struct file_stream {
	struct stream stream;
	struct uftrace_reader *reader;
	const struct record_file *file;
	struct window window;
	uint64_t offset;
	int32_t pid;
	const struct program_run *run;
	uint32_t space; /* numbers its address space */
	int64_t run_until_ns;
	int64_t last_ns;
	struct event events[STREAM_EVENTS + 3];
};

struct uftrace_reader {
	struct merging_reader base;
	struct uftrace_index *index;
	struct trace_info *info;
	struct map spaces;		      /* by run and process */
	KEYED_ARRAY(struct known_name) names; /* by name_key() */
	struct known_name recent[1 << RECENT_BITS];
	uint16_t types[UFTRACE_EVENT + 1];
	uint16_t switch_type;
	struct file_stream streams[];
};

static inline struct record record_at(const uint8_t *bytes, bool swap)
{
	uint64_t word = load_u64(bytes + 8, swap);

	/* Its members are bit fields, which a big-endian compiler lays out from the top. */
	if (UNLIKELY(swap != HOST_IS_BIG_ENDIAN))
		word = word << 16 | (word >> 48 & 1023) << 6 | (word >> 58 & 7) << 3 |
		       (word >> 61 & 1) << 2 | word >> 62;
	return (struct record){
		load_u64(bytes, swap), word >> 16,    word & 3,
		word >> 6 & 1023,      word >> 2 & 1, (word >> 3 & 7) == RECORD_MAGIC
	};
}

static void give_up(struct file_stream *stream)
{
	error_set_first(&stream->reader->info->damage, "%.200s is cut short or damaged",
			stream->file->file->path);
	stream->offset = stream->window.source.size;
}

/*
 * Only uftrace's patterns and debug information tell a payload's size. But what follows it must
 * have the magic number, a time soon after this record's and a depth beside it, and data does not.
 */
static void skip_payload(struct file_stream *stream, const struct record *before)
{
	const uint64_t limit = stream->offset + PAYLOAD_LIMIT;
	const uint8_t *bytes;

	for (; stream->offset < limit &&
	       (bytes = window_at(&stream->window, stream->offset, RECORD_SIZE));
	     stream->offset += 8) {
		struct record next = record_at(bytes, stream->reader->index->swap);

		if (next.is_sound && next.address &&
		    next.time - before->time < (uint64_t)PAUSE_LIMIT_NS &&
		    (next.depth <= before->depth + 1 || before->type == UFTRACE_EVENT))
			return;
	}
	if (stream->offset >= limit)
		give_up(stream);
	stream->offset = stream->window.source.size;
}

/* An address has 48 bits. */
static inline uint64_t name_key(uint32_t space, uint64_t address)
{
	return (uint64_t)space << 48 | address;
}

static inline struct known_name *recent_name(struct uftrace_reader *reader, uint64_t key)
{
	return &reader->recent[hash_u64(key) % COUNT_OF(reader->recent)];
}

static inline bool is_name_of(const struct known_name *known, uint32_t space, uint64_t address,
			      int64_t time_ns)
{
	return known->address == address && known->space == space && time_ns >= known->since_ns &&
	       time_ns < known->until_ns;
}

static name_id name_of(struct file_stream *stream, uint64_t address)
{
	struct uftrace_reader *reader = stream->reader;
	uint64_t key = name_key(stream->space, address);
	struct known_name *recent = recent_name(reader, key);

	if (is_name_of(recent, stream->space, address, stream->last_ns))
		return recent->name;
	struct known_name *known = KEYED_FIND_OR_ADD(&reader->names, key);
	if (!is_name_of(known, stream->space, address, stream->last_ns)) {
		*known = (struct known_name){ address, 0, INT64_MAX, stream->space };
		uftrace_name(reader->index, stream->run, stream->pid, stream->last_ns, known,
			     &reader->info->damage);
	}
	*recent = *known;
	return known->name;
}

/* The processes of one run share their names, unless they may have opened different libraries. */
static uint32_t space_of(struct uftrace_reader *reader, const struct program_run *run, int32_t pid)
{
	uint64_t key = (uint64_t)(run - reader->index->runs.items) << 32 |
		       (run->has_dlopen ? (uint32_t)pid : 0);

	if (!map_get(&reader->spaces, key))
		map_put(&reader->spaces, key, (uint32_t)reader->spaces.count + 1);
	return map_get(&reader->spaces, key);
}

static struct event enter_run(struct file_stream *stream)
{
	struct uftrace_reader *reader = stream->reader;

	stream->run = uftrace_run(reader->index, stream->file->number, stream->last_ns,
				  &stream->run_until_ns);
	stream->space = stream->run ? space_of(reader, stream->run, stream->pid) : 0;
	return event_thread_info(stream->last_ns, stream->file->number, stream->pid,
				 stream->run ? stream->run->name : NAME_NONE);
}

static inline void describe_call(const struct file_stream *stream, const struct record *record,
				 name_id name, struct event *event)
{
	event->time_ns = (int64_t)record->time;
	event->tid = stream->file->number;
	event->pid = stream->pid;
	event->comm = NAME_NONE;
	event->name = name;
	event->type = stream->reader->types[record->type];
	event->cpu = CPU_NONE;
	event->kind = record->type == UFTRACE_EVENT ? EVENT_OTHER :
		      record->type == UFTRACE_EXIT  ? EVENT_CALL_EXIT :
						      EVENT_CALL_ENTRY;
	event->context = event->buffer = 0;
	event->call.duration_ns = TIME_NONE;
	event->call.depth = (int32_t)record->depth;
	event->call.identity = (uint32_t)record->address;
}

/* These give the place for the next event. */
static inline struct event *read_call(struct file_stream *stream, struct event *event)
{
	const uint8_t *bytes = window_at(&stream->window, stream->offset, RECORD_SIZE);
	const struct uftrace_reader *reader = stream->reader;
	struct record record = bytes ? record_at(bytes, reader->index->swap) : (struct record){ 0 };

	if (UNLIKELY(!record.is_sound || record.time > TIME_LIMIT)) {
		give_up(stream);
		return event;
	}
	stream->offset += RECORD_SIZE;
	stream->last_ns = MAX(stream->last_ns, (int64_t)record.time);
	if (UNLIKELY(stream->last_ns >= stream->run_until_ns))
		*event++ = enter_run(stream);
	if (UNLIKELY(record.type == UFTRACE_LOST)) {
		*event = event_loss(stream->last_ns, CPU_NONE, 0, LOSS_USER_SPACE, record.address);
		event->tid = stream->file->number;
		return event + 1;
	}
	record.time = (uint64_t)stream->last_ns;
	describe_call(stream, &record,
		      record.type == UFTRACE_EVENT ? NAME_NONE : name_of(stream, record.address),
		      event);
	if (UNLIKELY(record.has_payload))
		skip_payload(stream, &record);
	return event + 1;
}

/* The fast path, for entries and exits in the window whose names have been met. */
static struct event *read_familiar_calls(struct file_stream *stream, struct event *event)
{
	struct uftrace_reader *reader = stream->reader;
	const uint64_t until_ns = (uint64_t)MIN(stream->run_until_ns, TIME_LIMIT);
	const uint64_t skip = stream->offset - stream->window.offset;
	const struct event *const first = event;
	const uint32_t space = stream->space;
	uint64_t last_ns = (uint64_t)stream->last_ns;
	size_t count = skip < stream->window.size ? (stream->window.size - skip) / RECORD_SIZE : 0;

	count = MIN(count, (size_t)(stream->events + STREAM_EVENTS - event));
	for (const uint8_t *bytes = stream->window.bytes + (count ? skip : 0); count;
	     count--, bytes += RECORD_SIZE) {
		struct record record = record_at(bytes, false);
		const struct known_name *recent =
			recent_name(reader, name_key(space, record.address));

		if (!record.is_sound || record.has_payload || record.type > UFTRACE_EXIT ||
		    record.time < last_ns || record.time >= until_ns ||
		    !is_name_of(recent, space, record.address, (int64_t)record.time))
			break;
		last_ns = record.time;
		describe_call(stream, &record, recent->name, event++);
	}
	stream->offset += (uint64_t)(event - first) * RECORD_SIZE;
	stream->last_ns = (int64_t)last_ns;
	return event;
}

/* Perf's records, which end with a pid, a tid and a time. */
static struct event *read_switch(struct file_stream *stream, struct event *event)
{
	const struct uftrace_reader *reader = stream->reader;
	struct perf_record record =
		perf_record_at(&stream->window, stream->offset, reader->index->swap);

	if (record.size < RECORD_HEADER_SIZE + TRAILER_SIZE) {
		give_up(stream);
		return event;
	}
	stream->offset += record.size;
	struct cursor trailer = perf_record_body(record);
	struct cursor body = cursor_take(&trailer, cursor_left(&trailer) - TRAILER_SIZE);
	int32_t pid = tid_checked(cursor_u32(&trailer));
	int32_t tid = tid_checked(cursor_u32(&trailer));
	stream->last_ns = MAX(stream->last_ns, time_clamped(load_u64(trailer.at, trailer.swap)));
	if (tid <= 0)
		return event;
	if (record.type == RECORD_COMM && cursor_left(&body) > 8) {
		cursor_u32(&body); /* its pid */
		tid = tid_checked(cursor_u32(&body));
		*event = event_thread_info(stream->last_ns, tid, pid,
					   names_intern(reader->info->names, cursor_as_text(body)));
		return event + (tid > 0);
	}
	*event = (struct event){ stream->last_ns,
				 tid,
				 pid,
				 .type = reader->switch_type,
				 .cpu = cpu_checked(stream->file->number),
				 .kind = EVENT_THREAD_SWITCH };
	event->thread_switch.leaves = perf_record_misc(record) & MISC_SWITCH_OUT;
	event->thread_switch.is_preempted = perf_record_misc(record) & MISC_SWITCH_OUT_PREEMPT;
	return event + (record.type == RECORD_SWITCH);
}

static bool refill(struct stream *base)
{
	struct file_stream *stream = (struct file_stream *)base;
	struct uftrace_reader *reader = stream->reader;
	const uint64_t start = stream->offset;
	struct event *event = stream->events;

	while (event < stream->events + STREAM_EVENTS &&
	       stream->offset < stream->window.source.size) {
		struct event *first = event;

		event = stream->file->of_cpu ? read_switch(stream, event) :
					       read_call(stream, event);
		if (UNLIKELY(reader->info->details) && event > first && event[-1].type)
			event_prepend_detail(event++ - 1, detail_pool_take(reader->info->details));
		else if (!stream->file->of_cpu && !reader->info->details && !reader->index->swap &&
			 event < stream->events + STREAM_EVENTS && stream->window.bytes)
			event = read_familiar_calls(stream, event);
	}
	reader->base.work_done += stream->offset - start;
	return stream_give(base, stream->events, (size_t)(event - stream->events));
}

static void uftrace_close(struct reader *base)
{
	struct uftrace_reader *reader = (struct uftrace_reader *)base;

	for (size_t i = 0; i < reader->index->files.count; i++)
		window_clear(&reader->streams[i].window);
	map_clear(&reader->spaces);
	KEYED_CLEAR(&reader->names);
	merging_reader_free(&reader->base);
}

static struct reader *uftrace_open(const struct read_request *request)
{
	struct uftrace_index *index = request->index;
	size_t count = index->files.count;
	struct uftrace_reader *reader = NEW_WITH_STREAMS(struct uftrace_reader, count);
	struct trace_info *info = request->info;

	reader->index = index;
	reader->info = info;
	reader->types[UFTRACE_ENTRY] = trace_info_type(info, span_of("func_entry"));
	reader->types[UFTRACE_EXIT] = trace_info_type(info, span_of("func_exit"));
	reader->types[UFTRACE_EVENT] = trace_info_type(info, span_of("uftrace_event"));
	reader->switch_type = trace_info_type(info, span_of("context_switch"));
	info->format = "uftrace";
	snprintf(info->variant, sizeof(info->variant), "uftrace data");
	for (size_t i = 0; i < count; i++) {
		const struct record_file *file = &index->files.items[i];
		const struct task *task = uftrace_task(index, file->number);

		reader->streams[i] =
			(struct file_stream){ { .refill = refill },
					      reader,
					      file,
					      { file->file->source, window_step_among(count) },
					      .pid = task ? task->pid : TID_NONE };
		reader->base.total_work += file->file->source.size;
	}
	return merging_reader_start(&reader->base,
				    merge_new(reader->streams, count, sizeof(*reader->streams)),
				    request->threads, uftrace_close);
}

static bool uftrace_recognises(struct span head)
{
	return span_length(head) > 8 && memcmp(head.start, "Ftrace!", 8) == 0;
}

const struct format uftrace_format = { .recognises = uftrace_recognises,
				       .folder_mark = "info",
				       .scan = uftrace_scan,
				       .index_size = sizeof(struct uftrace_index),
				       .clear_index = uftrace_clear_index,
				       .open = uftrace_open };
