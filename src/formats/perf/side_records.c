/* The kernel's records other than samples: losses, threads' names and births, and switches. */
#include "formats/perf/file.h"

#include "event/catalog.h"
#include "event/perf_switch.h"

static uint16_t trailer_cpu(const struct perf_attr *attr, struct perf_record record)
{
	return attr->trailer.cpu ?
		       cpu_checked(load_u32(record.bytes + record.size - attr->trailer.cpu,
					    record.swap)) :
		       CPU_NONE;
}

static int32_t take_id(struct cursor *body)
{
	return tid_checked((int32_t)cursor_u32(body));
}

static size_t decode_switch(const struct side_records *side, const struct perf_attr *attr,
			    struct perf_record record, struct event *event)
{
	const uint8_t *ids = record.bytes + record.size - attr->trailer.tid;
	struct perf_switch change = { record.type == RECORD_SWITCH_CPU_WIDE,
				      perf_record_misc(record) & MISC_SWITCH_OUT,
				      perf_record_misc(record) & MISC_SWITCH_OUT_PREEMPT };
	struct cursor body = perf_record_body(record);

	if (!side->switch_type || !attr->trailer.tid || (side->only_arrivals && change.leaves))
		return 0;
	cursor_u32(&body); /* the other thread's process */
	change.other_tid = take_id(&body);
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

bool side_records_tell_of_preemption(const struct perf_file *file, struct window *window,
				     uint64_t offset, int32_t tid)
{
	/* It comes next on its CPU, but a few records of other CPUs may lie between. */
	for (int left = 16; left; left--) {
		struct perf_record record = perf_record_at(window, offset, file->swap);

		if (!record.size)
			break;
		const struct perf_attr *attr = perf_attrs_find(&file->attrs, record);
		if (record.type == RECORD_SWITCH && perf_record_time(attr, record) != TIME_NONE &&
		    attr->trailer.tid &&
		    (int32_t)load_u32(record.bytes + record.size - attr->trailer.tid + 4,
				      record.swap) == tid)
			return perf_record_misc(record) & MISC_SWITCH_OUT_PREEMPT;
		offset += record.size;
	}
	return false;
}

size_t side_record_decode(const struct side_records *side, const struct perf_attr *attr,
			  struct perf_record record, struct event *event)
{
	struct cursor body = perf_record_body(record);

	if (record.type >= RECORD_SWITCH)
		return decode_switch(side, attr, record, event);
	body.end -= attr->trailer_size;
	if (record.type == RECORD_LOST) {
		cursor_u64(&body); /* the event's id */
		*event = event_loss(event->time_ns, trailer_cpu(attr, record), 0, LOSS_GAP,
				    cursor_u64(&body));
		return 1;
	}
	int32_t pid = take_id(&body);
	if (record.type == RECORD_FORK)
		cursor_u32(&body); /* the parent's pid */
	*event = event_thread_info(event->time_ns, take_id(&body), pid, NAME_NONE);
	if (record.type == RECORD_COMM) {
		event->name = names_intern(side->info->names, cursor_as_text(body));
	} else {
		int32_t parent_tid = take_id(&body);

		/* Switch records carry no names, so a new thread goes by its parent's. */
		event->task.old_tid = side->switch_type ? parent_tid : TID_NONE;
	}
	return !body.failed && event->task.tid > 0;
}
