#include "formats/perfetto/writer.h"

#include "base/varint.h"
#include "formats/perfetto/proto.h"
#include "formats/perfetto/schema.h"

#define HELD_SIZE_LIMIT ((size_t)256 << 10)
/* The UI takes the meaning of prev_state from the release, and ours is that of this one. */
#define STATES_RELEASE "4.20.0-whylate"

/* Slices go back in time, and must not seem to follow a loss at the end of the events. */
enum { EVENT_SEQUENCE = 1, SLICE_SEQUENCE = 2 };

/* Messages that every version of the UI has, with no address in them. Others are generic. */
static const char *const native_events[] = {
	"print",
	"sched_switch",
	"sched_waking",
	"sched_wakeup",
	"sched_wakeup_new",
	"task_newtask",
	"task_rename",
	"sched_process_exec",
	"sched_process_exit",
	"sched_process_fork",
	"irq_handler_entry",
	"irq_handler_exit",
	"softirq_entry",
	"softirq_exit",
	"softirq_raise",
	"cpu_idle",
	"cpu_frequency",
};

struct cpu_bundles {
	size_t open; /* among those held, plus one */
	bool after_loss;
	int64_t loss_end_ns;
	int64_t last_ns; /* of its latest event, or 0 */
};

struct shape {
	const struct catalog_entry *entry;
	const struct ftrace_message *message; /* NULL for a generic event */
	bool known;
	uint8_t ids[ROLE_COUNT]; /* of the message's fields, by role; 0 where it has none */
};

struct perfetto_writer {
	struct text *out;
	const struct trace_info *info;
	ARRAY(struct shape) shapes; /* by type */
	/* Readers settle a tie between bundles by their first times, and then by their places. */
	ARRAY(struct text) held;
	size_t held_size;
	ARRAY(struct cpu_bundles) cpus;
	size_t latest_bundle;
	int64_t first_ns; /* or 0 */
	int64_t latest_ns;
	bool in_slices;
	struct text tree;
	struct text body;
	struct text part;
};

static void put_number(struct text *out, uint32_t id, int64_t number)
{
	text_add_varint(out, id << 3 | WIRE_VARINT);
	text_add_varint(out, (uint64_t)number);
}

static void put_bytes(struct text *out, uint32_t id, struct span bytes)
{
	text_add_varint(out, id << 3 | WIRE_BYTES);
	text_add_varint(out, span_length(bytes));
	text_add_span(out, bytes);
}

/* Leaves the message empty. */
static void put_message(struct text *out, uint32_t id, struct text *message)
{
	put_bytes(out, id, text_span(message));
	message->count = 0;
}

static void put_packet(struct perfetto_writer *writer, uint32_t id, struct text *content)
{
	SCOPED(text) packet = { 0 };

	put_message(&packet, id, content);
	put_number(&packet, PACKET_SEQUENCE, writer->in_slices ? SLICE_SEQUENCE : EVENT_SEQUENCE);
	put_message(writer->out, TRACE_PACKET, &packet);
}

struct perfetto_writer *perfetto_writer_new(struct text *out, const struct trace_info *info)
{
	struct perfetto_writer *writer = NEW(struct perfetto_writer);
	struct span release = span_of(info->kernel ? names_text(info->names, info->kernel) : "");
	struct span rest = release;
	int64_t major = 0;

	writer->out = out;
	writer->info = info;
	span_take_int(&rest, &major);
	put_bytes(&writer->part, UTSNAME_SYSTEM, span_of("Linux"));
	put_bytes(&writer->part, UTSNAME_RELEASE, major >= 5 ? release : span_of(STATES_RELEASE));
	put_message(&writer->body, SYSTEM_UTSNAME, &writer->part);
	put_packet(writer, PACKET_SYSTEM_INFO, &writer->body);
	return writer;
}

static void put_thread(struct perfetto_writer *writer, int32_t tid, int32_t pid, const char *name)
{
	put_number(&writer->part, THREAD_TID, tid);
	if (name)
		put_bytes(&writer->part, THREAD_NAME, span_of(name));
	if (pid != TID_NONE)
		put_number(&writer->part, THREAD_PID, pid);
	put_message(&writer->tree, TREE_THREAD, &writer->part);
}

/*
 * Perfetto shows one name for a thread: the last that a process tree gives, which no ftrace event
 * can change. We read the first, as the name that the thread has until an event gives another.
 */
void perfetto_write_thread(struct perfetto_writer *writer, int32_t tid, int32_t pid,
			   const char *first_name, const char *last_name)
{
	if (tid == pid) {
		put_number(&writer->part, PROCESS_PID, pid);
		put_bytes(&writer->part, PROCESS_COMMAND, span_of(last_name ? last_name : ""));
		put_message(&writer->tree, TREE_PROCESS, &writer->part);
	}
	if (first_name && last_name && strcmp(first_name, last_name) != 0)
		put_thread(writer, tid, pid, first_name);
	put_thread(writer, tid, pid, last_name);
	if (writer->tree.count > HELD_SIZE_LIMIT)
		put_packet(writer, PACKET_PROCESS_TREE, &writer->tree);
}

static void flush(struct perfetto_writer *writer)
{
	if (writer->tree.count)
		put_packet(writer, PACKET_PROCESS_TREE, &writer->tree);
	foreach (bundle, &writer->held) {
		put_packet(writer, PACKET_BUNDLE, bundle);
		text_clear(bundle);
	}
	foreach (cpu, &writer->cpus)
		cpu->open = 0;
	writer->held.count = writer->held_size = writer->latest_bundle = 0;
}

/* The mark of lost events reaches to the CPU's next event. A gap that ends sooner is given as a
 * missing bundle. */
static void put_loss(const struct perfetto_writer *writer, const struct cpu_bundles *own,
		     int64_t next_ns, struct text *bundle)
{
	int64_t end_ns = MAX(own->loss_end_ns, MAX(own->last_ns, writer->first_ns) + 1);

	if (end_ns < next_ns)
		put_number(bundle, BUNDLE_PREVIOUS_END, end_ns);
	else
		put_number(bundle, BUNDLE_AFTER_LOSS, true);
}

static struct cpu_bundles *bundles_of(struct perfetto_writer *writer, uint16_t cpu)
{
	size_t place = cpu == CPU_NONE ? 0 : cpu;

	ARRAY_EXTEND(&writer->cpus, place + 1);
	return &writer->cpus.items[place];
}

static struct text *bundle_for(struct perfetto_writer *writer, uint16_t cpu, int64_t time_ns)
{
	struct cpu_bundles *own = bundles_of(writer, cpu);

	writer->first_ns = writer->first_ns ? writer->first_ns : time_ns;
	if (!own->open || own->after_loss ||
	    (time_ns == writer->latest_ns && own->open < writer->latest_bundle)) {
		struct text bundle = { 0 };

		put_number(&bundle, BUNDLE_CPU, own - writer->cpus.items);
		if (own->after_loss)
			put_loss(writer, own, time_ns, &bundle);
		ARRAY_PUSH(&writer->held, bundle);
		*own = (struct cpu_bundles){ writer->held.count };
	}
	writer->latest_bundle = own->open;
	writer->latest_ns = own->last_ns = time_ns;
	return &writer->held.items[own->open - 1];
}

void perfetto_write_loss(struct perfetto_writer *writer, uint16_t cpu, int64_t end_ns)
{
	struct cpu_bundles *own = bundles_of(writer, cpu);

	own->after_loss = true;
	own->loss_end_ns = MAX(own->loss_end_ns, end_ns);
}

/* Takes the writer's body. */
static void put_event(struct perfetto_writer *writer, const struct event *event, uint32_t message)
{
	static const uint8_t flags[] = {
		[CONTEXT_SOFTIRQ] = 0x10, [CONTEXT_IRQ] = 0x08, [CONTEXT_NMI] = 0x48
	};

	put_number(&writer->part, FTRACE_TIME, event->time_ns);
	if (event->tid != TID_NONE)
		put_number(&writer->part, FTRACE_TID, event->tid);
	if (event->context != CONTEXT_UNKNOWN)
		put_number(&writer->part, FTRACE_FLAGS, flags[event->context]);
	put_message(&writer->part, message, &writer->body);
	writer->held_size += writer->part.count;
	put_message(bundle_for(writer, event->cpu, event->time_ns), BUNDLE_EVENT, &writer->part);
	if (writer->held_size > HELD_SIZE_LIMIT)
		flush(writer);
}

/* The number of the message's field that has one of these names, or 0. */
static uint32_t field_number(const struct ftrace_message *message, const char *names)
{
	struct span fields = span_of(message->fields);

	for (uint32_t id = 1; !span_is_empty(fields); id++)
		if (span_is_among(span_split(&fields, ' '), names))
			return id;
	return 0;
}

static struct shape shape_of(const char *name)
{
	struct shape shape = { catalog_named(span_of(name)), NULL, true };

	for (size_t i = 0; shape.entry && i < COUNT_OF(native_events); i++)
		if (strcmp(name, native_events[i]) == 0)
			shape.message = &shape.entry->perfetto;
	for (size_t i = 0; shape.message && shape.entry->fields[i].role; i++)
		shape.ids[shape.entry->fields[i].role] =
			(uint8_t)field_number(shape.message, shape.entry->fields[i].names);
	return shape;
}

/* In these two, `text` is NULL for a number. */
static void put_value(struct text *out, uint32_t id, const char *text, int64_t number)
{
	if (id && text)
		put_bytes(out, id, span_of(text));
	else if (id)
		put_number(out, id, number);
}

static void put_field(struct perfetto_writer *writer, const struct ftrace_message *message,
		      const char *names, const char *text, int64_t number)
{
	struct text *out = message ? &writer->body : &writer->part;
	uint32_t id = message ? field_number(message, names) :
		      text    ? GENERIC_FIELD_TEXT :
				GENERIC_FIELD_INT;

	if (!message && names)
		put_bytes(out, GENERIC_FIELD_NAME, span_at(names, strcspn(names, " ")));
	put_value(out, id, text, number);
	if (!message)
		put_message(&writer->body, GENERIC_FIELD, out);
}

static void put_roles(struct perfetto_writer *writer, const struct shape *shape,
		      const struct event *event)
{
	const struct names *names = writer->info->names;
	struct role_values values;

	event_take_apart(event, &values);
	for (const struct catalog_field *field = shape->entry->fields; field->role; field++) {
		if (!(values.present & ROLE_BIT(field->role)))
			continue;
		int64_t value = values.of[field->role];
		const char *text = (ROLE_BIT(field->role) & ROLES_OF_TEXT) ?
					   names_text(names, (name_id)value) :
					   NULL;
		if (shape->message)
			put_value(&writer->body, shape->ids[field->role], text, value);
		else
			put_field(writer, NULL, field->names, text, value);
	}
	/* The model has no use for these, but the UI has. */
	if (event->kind == EVENT_FORK && event->tid != TID_NONE)
		put_field(writer, shape->message, "parent_pid", NULL, event->tid);
	if (event->kind == EVENT_IRQ_EXIT)
		put_field(writer, shape->message, "ret", NULL, 1);
}

static bool has_role(const struct catalog_entry *entry, const char *name)
{
	for (size_t i = 0; entry && entry->fields[i].role; i++)
		if (word_is_among(name, entry->fields[i].names))
			return true;
	return false;
}

/* But for those that have a role in the entry, which may be NULL. */
static void put_details(struct perfetto_writer *writer, const struct detail *detail,
			const struct catalog_entry *entry)
{
	foreach (field, &detail->fields)
		if (field->scope == SCOPE_PAYLOAD && field->form != FORM_REAL &&
		    !has_role(entry, detail_string(detail, field->name_at)))
			put_field(writer, NULL, detail_string(detail, field->name_at),
				  field->text_at ? detail_string(detail, field->text_at) : NULL,
				  field->number);
}

static void put_marker(struct perfetto_writer *writer, const struct event *event, const char *text)
{
	put_field(writer, ftrace_message_find(MESSAGE_PRINT), "buf", text, 0);
	put_event(writer, event, MESSAGE_PRINT);
}

void perfetto_write_thread_end(struct perfetto_writer *writer, const struct event *where,
			       int32_t tid)
{
	put_field(writer, ftrace_message_find(MESSAGE_PROCESS_FREE), "pid", NULL, tid);
	put_event(writer, &(struct event){ where->time_ns, TID_NONE, .cpu = where->cpu },
		  MESSAGE_PROCESS_FREE);
}

void perfetto_write_event(struct perfetto_writer *writer, const struct event *event,
			  const struct detail *detail, const char *as)
{
	const char *name = as ? as : names_text(writer->info->types, event->type);

	ARRAY_EXTEND(&writer->shapes, (size_t)event->type + 1);
	if (!as && !writer->shapes.items[event->type].known)
		writer->shapes.items[event->type] = shape_of(name);
	struct shape shape = as ? shape_of(as) : writer->shapes.items[event->type];
	const struct detail_field *marker = shape.entry && shape.entry->kind == EVENT_MARKER ?
						    detail_find(detail, SCOPE_PAYLOAD, "buf") :
						    NULL;
	if (marker && marker->text_at) {
		put_marker(writer, event, detail_string(detail, marker->text_at));
		return;
	}
	if (!shape.entry || shape.entry->kind != event->kind)
		shape = (struct shape){ 0 };
	if (!shape.message)
		put_bytes(&writer->body, GENERIC_NAME, span_of(name));
	if (shape.entry)
		put_roles(writer, &shape, event);
	if (detail && (!shape.entry || shape.entry->has_more_fields))
		put_details(writer, detail, shape.entry);
	put_event(writer, event, shape.message ? shape.message->id : FTRACE_GENERIC);
}

static void end_events(struct perfetto_writer *writer)
{
	for (uint16_t cpu = 0; !writer->in_slices && cpu < writer->cpus.count; cpu++)
		if (writer->cpus.items[cpu].after_loss)
			bundle_for(writer, cpu, writer->latest_ns);
	flush(writer);
	writer->in_slices = true;
}

void perfetto_write_slice(struct perfetto_writer *writer, const struct event *where,
			  const char *name)
{
	SCOPED(text) marker = { 0 };

	if (!writer->in_slices)
		end_events(writer);
	text_printf(&marker, "%c|%d", name ? 'B' : 'E',
		    where->pid != TID_NONE ? where->pid : where->tid);
	if (name)
		text_printf(&marker, "|%s", name);
	put_marker(writer, where, text_string(&marker));
}

void perfetto_writer_close(struct perfetto_writer *writer)
{
	end_events(writer);
	text_clear(&writer->tree);
	text_clear(&writer->body);
	text_clear(&writer->part);
	free(writer->shapes.items);
	free(writer->held.items);
	free(writer->cpus.items);
	free(writer);
}
