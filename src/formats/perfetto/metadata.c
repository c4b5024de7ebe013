#include "formats/perfetto/metadata.h"

#include "formats/perfetto/proto.h"
#include "formats/perfetto/schema.h"

enum { STATS_PHASE = 1, STATS_CPU = 2, PHASE_START = 1, PHASE_END = 2 };
enum { CPU_NUMBER = 1, CPU_OVERRUN = 3, CPU_COMMIT_OVERRUN = 4, CPU_DROPPED = 8 };
enum { CONFIG_BUFFER = 1, CONFIG_SOURCE = 2, BUFFER_NAME = 7 };
enum { SOURCE_CONFIG = 1, SOURCE_NAME = 1, SOURCE_BUFFER = 2, SOURCE_BUFFER_NAME = 11 };
enum { SERVICE_BUFFER = 1, SERVICE_FINAL_FLUSH = 15, SERVICE_WRITER = 18, FLUSH_FAILED = 2 };
enum { WRITER_SEQUENCE = 1, WRITER_BUFFER = 4 };

enum {
	BUFFER_CHUNKS_OVERWRITTEN = 3,
	BUFFER_ABI_VIOLATIONS = 9,
	BUFFER_BYTES_OVERWRITTEN = 13,
	BUFFER_CHUNKS_DISCARDED = 18,
	BUFFER_WRITER_LOSSES = 19,
	BUFFER_BUNDLES_OVERWRITTEN = 28,
};

/* A set of buffers has a bit for each. The last bit is for all the rest too. */
#define BUFFER_BIT(number) (UINT64_C(1) << MIN(number, 63))

/* The first word of its command line, without any folder. A kernel thread's is its name. */
static void add_process_name(struct metadata *metadata, int32_t pid, struct span command)
{
	if (span_starts(command, "/"))
		command.start = span_through_last(command, '/').end;
	if (!span_is_empty(command))
		*KEYED_FIND_OR_ADD(&metadata->processes, (uint32_t)pid) =
			event_process_name(pid, names_intern(metadata->names, command));
}

void metadata_add_cpu_info(struct machine_facts *machine, struct cursor info)
{
	enum { INFO_CPU = 1, CPU_CAPACITY = 3 };
	SCOPED(text) facts = { 0 };
	struct proto_field field;

	for (unsigned cpu = 0; cpu < CPU_LIMIT && proto_next_of(&info, INFO_CPU, &field); cpu++)
		if (proto_find(field.bytes, CPU_CAPACITY).number)
			text_printf(&facts, "cpu %u capacity\t%u\n", cpu,
				    (uint32_t)proto_find(field.bytes, CPU_CAPACITY).number);
	machine_add_facts(machine, text_span(&facts));
}

void metadata_add_process_tree(struct metadata *metadata, struct cursor tree)
{
	for (struct proto_field field; proto_next(&tree, &field);) {
		struct proto_field name = proto_find(field.bytes, THREAD_NAME);
		struct proto_field pid = proto_find(field.bytes, THREAD_PID);
		int32_t tid = tid_checked((int64_t)proto_find(field.bytes, THREAD_TID).number);
		struct event *note = KEYED_FIND(&metadata->threads, (uint32_t)tid);

		if ((field.id != TREE_PROCESS && field.id != TREE_THREAD) || tid <= 0)
			continue;
		if (field.id == TREE_PROCESS)
			add_process_name(metadata, tid,
					 proto_text(proto_find(field.bytes, PROCESS_COMMAND)));
		if (!note) {
			note = KEYED_ADD(&metadata->threads, (uint32_t)tid);
			*note = event_thread_info(0, tid, tid, NAME_NONE);
			if (field.id == TREE_THREAD)
				note->task.pid =
					pid.id ? tid_checked((int64_t)pid.number) : TID_NONE;
		}
		if (field.id == TREE_THREAD && name.id && !note->name)
			note->name = names_intern(metadata->names, proto_text(name));
	}
}

void metadata_add_system_info(struct metadata *metadata, struct cursor info)
{
	struct cursor utsname = proto_find(info, SYSTEM_UTSNAME).bytes;

	metadata->kernel =
		release_name(metadata->names, proto_text(proto_find(utsname, UTSNAME_RELEASE)));
	metadata->architecture =
		release_name(metadata->names, proto_text(proto_find(utsname, UTSNAME_MACHINE)));
}

bool ftrace_stats_follow_flush(struct cursor stats)
{
	return proto_find(stats, STATS_PHASE).number == PHASE_END;
}

/* The kernel's counters are read when tracing starts, and again at each flush. */
void metadata_add_ftrace_stats(struct metadata *metadata, struct cursor stats)
{
	bool at_start = proto_find(stats, STATS_PHASE).number == PHASE_START;
	uint64_t losses = 0;

	for (struct proto_field field; proto_next_of(&stats, STATS_CPU, &field);) {
		uint64_t cpu = proto_find(field.bytes, CPU_NUMBER).number;

		if (cpu >= CPU_LIMIT)
			continue;
		metadata->cpus = MAX(metadata->cpus, (unsigned)cpu + 1);
		losses += proto_find(field.bytes, CPU_OVERRUN).number +
			  proto_find(field.bytes, CPU_COMMIT_OVERRUN).number +
			  proto_find(field.bytes, CPU_DROPPED).number;
	}
	if (at_start)
		metadata->losses_at_start = losses;
	else if (losses > metadata->losses_at_start)
		metadata->kernel_losses =
			metadata->earlier_losses + losses - metadata->losses_at_start;
}

void metadata_start_recording(struct metadata *metadata)
{
	metadata->earlier_losses = metadata->kernel_losses;
	metadata->losses_at_start = 0;
}

/* Every buffer, if the config has none of that name. */
static uint64_t buffer_named(struct cursor config, struct span name)
{
	struct proto_field field;

	for (unsigned number = 0; number < 64 && proto_next_of(&config, CONFIG_BUFFER, &field);
	     number++)
		if (span_same(proto_text(proto_find(field.bytes, BUFFER_NAME)), name))
			return BUFFER_BIT(number);
	return UINT64_MAX;
}

static uint64_t buffers_in_config(struct cursor config)
{
	struct cursor rest = config;
	struct proto_field field;
	uint64_t buffers = 0;

	while (buffers != UINT64_MAX && proto_next_of(&rest, CONFIG_SOURCE, &field)) {
		struct cursor source = proto_find(field.bytes, SOURCE_CONFIG).bytes;
		struct proto_field buffer = proto_find(source, SOURCE_BUFFER_NAME);

		if (!span_ends(proto_text(proto_find(source, SOURCE_NAME)), "ftrace"))
			continue;
		buffers |= buffer.id ? buffer_named(config, proto_text(buffer)) :
				       BUFFER_BIT(proto_find(source, SOURCE_BUFFER).number);
	}
	return buffers ? buffers : UINT64_MAX;
}

static uint64_t buffers_of(struct cursor config, struct cursor stats, uint32_t sequence_id)
{
	for (struct proto_field field; proto_next_of(&stats, SERVICE_WRITER, &field);) {
		struct proto_field buffer = proto_find(field.bytes, WRITER_BUFFER);

		if (buffer.id && proto_find(field.bytes, WRITER_SEQUENCE).number == sequence_id)
			return BUFFER_BIT(buffer.number);
	}
	return buffers_in_config(config);
}

static void add_buffer_stats(struct buffer_report *report, struct cursor buffer)
{
	for (struct proto_field field; proto_next(&buffer, &field);) {
		if (!field.number)
			continue;
		report->overwritten |= field.id == BUFFER_CHUNKS_OVERWRITTEN ||
				       field.id == BUFFER_BYTES_OVERWRITTEN ||
				       field.id == BUFFER_BUNDLES_OVERWRITTEN;
		report->discarded |= field.id == BUFFER_CHUNKS_DISCARDED;
		report->unfinished |=
			field.id == BUFFER_WRITER_LOSSES || field.id == BUFFER_ABI_VIOLATIONS;
	}
}

struct buffer_report report_on_buffers(struct cursor config, struct cursor stats,
				       uint32_t sequence_id)
{
	uint64_t buffers = buffers_of(config, stats, sequence_id);
	struct buffer_report report = { .is_certain = buffers != UINT64_MAX };
	size_t number = 0;

	for (struct proto_field field; proto_next(&stats, &field);) {
		report.unfinished |=
			field.id == SERVICE_FINAL_FLUSH && field.number == FLUSH_FAILED;
		if (field.id != SERVICE_BUFFER)
			continue;
		if (buffers & BUFFER_BIT(number))
			add_buffer_stats(&report, field.bytes);
		number++;
	}
	report.has_stats = number > 0;
	report.is_certain |= number == 1;
	return report;
}
