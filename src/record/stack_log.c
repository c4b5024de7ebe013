#include "record/stack_log.h"

#include "formats/tracepoint/layout.h"
#include "record/probes.h"
#include "record/proc_scan.h"
#include "record/user_code.h"

#include <sys/utsname.h>
#include <tracefs.h>

#define FRAME_LIMIT 127
#define TID_OFFSET 4 /* in every record */
#define HEAD_LIMIT 32
#define USER_STACK_FRAMES 8 /* that the kernel's own records have, and that other tools read */
/* Unwinding gets a twentieth of a CPU. Past that, stacks follow frame pointers alone. */
#define UNWINDING_SHARE 20
#define UNWINDING_BURST_NS (250 * NS_PER_MS)

/* Where the kernel's kernel_stack or user_stack has its fields. PREEMPT_RT has moved them. */
struct stack_form {
	uint16_t id;
	uint32_t number_offset; /* of the count of frames, or of the process */
	uint32_t frames_offset;
};

struct stack_log {
	struct sampler *sampler;
	struct user_code *code;
	struct utsname system;
	struct stack_form kernel_form;
	struct stack_form user_form;
	uint16_t sample_id;
	struct ranges entries; /* as probes_open() gives them */
	struct text records;
	int64_t start_ns; /* of the recording */
	int64_t collected_ns;
	int64_t budget_ns; /* for unwinding */
	uint64_t losses;
};

struct sample {
	struct weaver *weaver;
	int64_t time_ns;
	int32_t pid;
	int32_t tid;
	size_t probe;
	struct sample_context context;
};

/* Its id is 0 if the kernel has no such event. */
static struct stack_form form_of(const char *event, const char *number_name)
{
	AUTO_FREE char *format = tracefs_event_file_read(NULL, "ftrace", event, "format", NULL);
	SCOPED(layout) layout = { 0 };

	layout_parse(&layout, span_of(format ?: ""));
	const struct field *number = layout_field(&layout, span_of(number_name));
	const struct field *frames = layout_field(&layout, span_of("caller"));
	if (!number || !frames || number->offset >= frames->offset || frames->offset > HEAD_LIMIT)
		return (struct stack_form){ 0 };
	return (struct stack_form){ (uint16_t)layout.id, number->offset, frames->offset };
}

struct stack_log *stack_log_open(const struct description *description, bool at_every_switch,
				 struct error *err)
{
	struct stack_log *log = NEW(struct stack_log);

	log->sampler = probes_open(description, at_every_switch, &log->entries, err);
	if (!log->sampler) {
		stack_log_close(log);
		return NULL;
	}
	uname(&log->system);
	log->kernel_form = form_of("kernel_stack", "size");
	log->user_form = form_of("user_stack", "tgid");
	log->sample_id = description->sample_id;
	return log;
}

void stack_log_close(struct stack_log *log)
{
	if (!log)
		return;
	sampler_close(log->sampler);
	if (log->code)
		user_code_free(log->code);
	free(log->entries.items);
	text_clear(&log->records);
	free(log);
}

/* /proc is read once perf reports changes, so that no mapping falls between the two. */
void stack_log_set_enabled(struct stack_log *log, bool on)
{
	sampler_set_enabled(log->sampler, on);
	if (log->code)
		return;
	log->code = user_code_new();
	log->start_ns = kernel_now();
}

static void take_chain(struct cursor chain, uint64_t wanted_mark, struct address_list *addresses)
{
	addresses->count = 0;
	for (uint64_t mark = 0; cursor_left(&chain) && addresses->count < FRAME_LIMIT;) {
		uint64_t address = cursor_u64(&chain);

		if (address >= FIRST_CHAIN_MARK)
			mark = address;
		else if (address && mark == wanted_mark)
			addresses->items[addresses->count++] = address;
	}
}

/* Frames past `count` are zero. */
static void add_record(const struct sample *sample, struct stack_form form, int32_t number,
		       const uint64_t *addresses, size_t count, size_t room)
{
	uint8_t record[HEAD_LIMIT + FRAME_LIMIT * sizeof(long)];
	size_t size = form.frames_offset + room * sizeof(long);

	memset(record, 0, size);
	memcpy(record + form.number_offset, &number, sizeof(number));
	memcpy(record, &form.id, sizeof(form.id));
	memcpy(record + TID_OFFSET, &sample->tid, sizeof(sample->tid));
	for (size_t i = 0; i < count; i++)
		memcpy(record + form.frames_offset + i * sizeof(long),
		       &(unsigned long){ addresses[i] }, sizeof(long));
	if (form.id)
		weaver_add_record(sample->weaver, sample->time_ns, record, size);
}

/* The frames of the tick itself, or of the BPF program, are left out. */
static void add_kernel_stack(const struct stack_log *log, const struct sample *sample)
{
	const bool has_entry = sample->probe == AT_TICK ||
			       (sample->probe == AT_BLOCK && sampler_uses_bpf(log->sampler));
	struct address_list chain;
	size_t first = 0;

	take_chain(sample->context.call_chain, MARK_OF_KERNEL, &chain);
	for (size_t i = 0; has_entry && !first && i < chain.count; i++)
		foreach (entry, &log->entries)
			if ((int64_t)chain.items[i] > entry->low &&
			    (int64_t)chain.items[i] <= entry->high)
				first = i + 1;
	first = has_entry && !first ? chain.count : first;
	size_t count = chain.count - first;
	if (count)
		add_record(sample, log->kernel_form, (int32_t)count, chain.items + first, count,
			   count);
}

/* Where the copy of the stack ends, frame pointers may lead further. */
static void unwind(struct stack_log *log, const struct sample *sample, struct address_list *chain)
{
	/* Half of the budget is kept for the stacks of blocked threads. */
	bool may_walk = log->budget_ns > (sample->probe >= AT_TICK ? UNWINDING_BURST_NS / 2 : 0);
	struct address_list unwound;
	struct stack_copy copy;
	size_t next = 1;

	if (!stack_copy_init(&copy, log->system.machine, sampler_attr(log->sampler)->user_registers,
			     sample->context.registers, sample->context.user_stack))
		return;
	log->budget_ns -= user_code_unwind(log->code, sample->pid, sample->time_ns, &copy, may_walk,
					   &unwound);
	if (unwound.count < 2)
		return;
	/* In a recursion, the last address has come before. */
	for (size_t i = 1; i < unwound.count; i++)
		while (unwound.items[i] == unwound.items[unwound.count - 1] &&
		       next < chain->count && chain->items[next++] != unwound.items[i])
			continue;
	while (next < chain->count && unwound.count < FRAME_LIMIT)
		unwound.items[unwound.count++] = chain->items[next++];
	chain->count = MIN(unwound.count, FRAME_LIMIT);
	memcpy(chain->items, unwound.items, chain->count * sizeof(*chain->items));
}

static void add_user_stack(struct stack_log *log, const struct sample *sample)
{
	struct address_list chain;

	take_chain(sample->context.call_chain, MARK_OF_USER, &chain);
	if (cursor_left(&sample->context.user_stack) && cursor_left(&sample->context.registers))
		unwind(log, sample, &chain);
	user_code_note(log->code, sample->pid, sample->time_ns, &chain);
	if (chain.count)
		add_record(sample, log->user_form, sample->pid, chain.items, chain.count,
			   MAX(chain.count, USER_STACK_FRAMES));
}

static void add_sample(struct stack_log *log, struct perf_record record, struct weaver *weavers)
{
	const struct perf_attr *attr = sampler_attr(log->sampler);
	struct sample sample = { &weavers[load_u32(record.bytes + attr->sample.cpu, false)],
				 time_clamped(load_u64(record.bytes + attr->sample.time, false)),
				 (int32_t)load_u32(record.bytes + attr->sample.tid, false),
				 (int32_t)load_u32(record.bytes + attr->sample.tid + 4, false),
				 sampler_probe_of(log->sampler, record),
				 perf_sample_context(
					 attr, cursor_over(record.bytes, record.size, false)) };

	/* A thread that has been reaped has no id in perf. */
	if (sample.tid <= 0 || sample.time_ns < log->start_ns)
		return;
	if (sample.probe == AT_TICK)
		add_record(
			&sample,
			(struct stack_form){ log->sample_id, 0,
					     MAX(log->kernel_form.number_offset, 2 * TID_OFFSET) },
			0, NULL, 0, 0);
	add_kernel_stack(log, &sample);
	add_user_stack(log, &sample);
}

static void take_other(struct stack_log *log, struct perf_record record, struct facts *facts)
{
	const struct perf_attr *attr = sampler_attr(log->sampler);
	struct cursor body = perf_record_body(record);

	cursor_u64(&body); /* a loss's id; a fork's two processes */
	if (record.type == RECORD_LOST)
		log->losses += cursor_u64(&body);
	else if (record.type == RECORD_FORK)
		facts_note_birth(facts, (int32_t)cursor_u32(&body),
				 perf_trailer_time(attr, record));
	if (perf_record_changes_maps(record))
		user_code_take(log->code, attr, record);
}

int64_t stack_log_collect(struct stack_log *log, struct weaver *weavers, struct facts *facts,
			  int64_t since_ns)
{
	int64_t now_ns = kernel_now();

	log->budget_ns = MIN(log->budget_ns + (now_ns - log->collected_ns) / UNWINDING_SHARE,
			     UNWINDING_BURST_NS);
	log->collected_ns = now_ns;
	log->records.count = 0;
	sampler_read(log->sampler, now_ns, &log->records);
	/* A sample needs the mappings that were made on other CPUs, so those come first. */
	for (int pass = 0; pass < 2; pass++) {
		for (size_t at = 0; at < log->records.count;) {
			struct perf_record record =
				perf_record_over((uint8_t *)log->records.items + at, false);

			at += record.size;
			if (!pass && record.type != RECORD_SAMPLE)
				take_other(log, record, facts);
			else if (pass && record.type == RECORD_SAMPLE)
				add_sample(log, record, weavers);
		}
		user_code_settle(log->code);
	}
	user_code_tidy(log->code, now_ns, since_ns);
	return now_ns;
}

void stack_log_describe(struct stack_log *log, int64_t since_ns, struct text *out)
{
	user_code_describe(log->code, since_ns, out);
}

uint64_t stack_log_losses(const struct stack_log *log)
{
	return log->losses;
}
