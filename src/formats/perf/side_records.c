#include "formats/perf/side_records.h"

#include "event/catalog.h"
#include "event/perf_switch.h"

#define MISC_SWITCH_OUT (1 << 13)
#define MISC_SWITCH_OUT_PREEMPT (1 << 14)

static uint16_t trailer_cpu(const struct perf_attr *attr, struct cursor record)
{
	return attr->trailer.cpu ?
		       cpu_checked(load_u32(record.end - attr->trailer.cpu, record.swap)) :
		       CPU_NONE;
}

static size_t decode_switch(const struct side_records *side, const struct perf_attr *attr,
			    struct cursor record, struct event *event)
{
	const uint8_t *ids = record.end - attr->trailer.tid;
	struct perf_switch change = { cursor_u32(&record) == RECORD_SWITCH_CPU_WIDE };
	uint64_t misc = cursor_uint(&record, 2);

	if (!side->switch_type || !attr->trailer.tid)
		return 0;
	cursor_bytes(&record, 2 + 4); /* its size, and the other thread's process */
	change.leaves = misc & MISC_SWITCH_OUT;
	change.is_preempted = misc & MISC_SWITCH_OUT_PREEMPT;
	change.other_tid = tid_checked((int32_t)cursor_u32(&record));
	*event = (struct event){ .time_ns = event->time_ns,
				 .tid = tid_checked((int32_t)load_u32(ids + 4, record.swap)),
				 .pid = tid_checked((int32_t)load_u32(ids, record.swap)),
				 .type = side->switch_type,
				 .cpu = trailer_cpu(attr, record) };
	if (!perf_switch_assemble(event, change))
		return 0;
	if (!trace_info_wants_detail(side->info, event))
		return 1;
	event_prepend_detail(event, detail_pool_take(side->info->details));
	return 2;
}

static size_t decode_other(const struct side_records *side, const struct perf_attr *attr,
			   struct cursor record, struct event *event)
{
	uint16_t cpu = trailer_cpu(attr, record);
	int32_t parent_tid = TID_NONE;
	uint32_t type = cursor_u32(&record);
	name_id name = NAME_NONE;
	int32_t pid;
	int32_t tid;

	cursor_u32(&record);
	record.end -= attr->trailer_size;
	if (type == RECORD_LOST) {
		cursor_u64(&record); /* the event's id */
		*event = event_loss(event->time_ns, cpu, 0, LOSS_GAP, cursor_u64(&record));
		return 1;
	}
	pid = tid_checked((int32_t)cursor_u32(&record));
	if (type == RECORD_FORK)
		cursor_u32(&record); /* the parent's pid */
	tid = tid_checked((int32_t)cursor_u32(&record));
	if (type == RECORD_FORK)
		parent_tid = tid_checked((int32_t)cursor_u32(&record));
	if (type == RECORD_COMM)
		name = names_intern(side->info->names, cursor_as_text(record));
	*event = event_thread_info(event->time_ns, tid, pid, name);
	/* Switch records carry no names, so a new thread goes by its parent's. */
	event->task.old_tid = side->switch_type ? parent_tid : TID_NONE;
	return !record.failed && tid > 0 && !side->in_namespace;
}

size_t side_record_decode(const struct side_records *side, const struct perf_attr *attr,
			  struct cursor record, struct event *event)
{
	return load_u32(record.at, record.swap) >= RECORD_SWITCH ?
		       decode_switch(side, attr, record, event) :
		       decode_other(side, attr, record, event);
}
