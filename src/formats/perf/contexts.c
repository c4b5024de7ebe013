#include "formats/perf/contexts.h"

#include "event/catalog.h"

/* A call chain has these among its addresses, to say what the following ones are of. */
#define FIRST_CHAIN_MARK ((uint64_t)-4095)
#define MARK_OF_KERNEL ((uint64_t)-128)
#define MARK_OF_USER ((uint64_t)-512)

/* perf's numbers for a machine's registers. */
struct register_numbers {
	const char *architecture;
	unsigned count;
	uint8_t by_dwarf_number[UNWIND_REGISTER_LIMIT];
	uint8_t pc;
	uint8_t sp;
};

static const struct register_numbers register_numbers[] = {
	{ "x86_64", 17, { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 }, 8, 7 },
	{ "aarch64",
	  32,
	  { 0,	1,  2,	3,  4,	5,  6,	7,  8,	9,  10, 11, 12, 13, 14, 15,
	    16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31 },
	  32,
	  31 },
};

static uint64_t register_of(struct cursor registers, uint64_t mask, unsigned number)
{
	cursor_bytes(&registers,
		     8 * (uint64_t)__builtin_popcountll(mask & ((UINT64_C(1) << number) - 1)));
	return (mask >> number & 1) ? cursor_u64(&registers) : 0;
}

static void unwind(struct context_reader *reader, uint64_t mask,
		   const struct sample_context *context, struct user_address user,
		   struct frame_list *frames)
{
	const char *architecture = names_text(reader->file->names, reader->file->architecture);
	const struct register_numbers *numbers = register_numbers;

	while (architecture && numbers < register_numbers + COUNT_OF(register_numbers) &&
	       strcmp(numbers->architecture, architecture) != 0)
		numbers++;
	if (!architecture || numbers == register_numbers + COUNT_OF(register_numbers))
		return;
	struct stack_copy copy = { .register_count = numbers->count,
				   .pc = register_of(context->registers, mask, numbers->pc),
				   .sp = register_of(context->registers, mask, numbers->sp),
				   .bytes = span_at(context->user_stack.at,
						    cursor_left(&context->user_stack)) };
	for (unsigned i = 0; i < numbers->count; i++)
		copy.registers[i] = register_of(context->registers, mask, numbers->by_dwarf_number[i]);
	if (!reader->unwinder)
		reader->unwinder = unwinder_new(reader->stacks);
	unwinder_walk(reader->unwinder, user, &copy, frames);
}

/* `mark` is that of the chain's first addresses. A hypervisor's and a guest's are left out. */
static void add_chain(struct context_reader *reader, struct cursor chain, uint64_t mark,
		      struct user_address *user, struct frame_list *frames)
{
	while (cursor_left(&chain)) {
		uint64_t address = cursor_u64(&chain);

		if (address >= FIRST_CHAIN_MARK)
			mark = address;
		else if (address && mark == MARK_OF_KERNEL)
			frame_list_add(frames, NAMED_IN_KERNEL,
				       decoder_name_of_address(reader->decoder, address));
		else if (address && mark == MARK_OF_USER)
			frame_list_add_user(frames, reader->stacks, user, address);
	}
}

static stack_id stack_of(struct context_reader *reader, const struct perf_attr *attr,
			 struct perf_record sample, struct sample_context *context,
			 const struct event *event)
{
	const struct spaces *spaces = &reader->file->maps.spaces;
	unsigned mode = perf_record_misc(sample) & MISC_MODE_MASK;
	bool has_copy = cursor_left(&context->user_stack) && cursor_left(&context->registers);
	struct user_address user = { spaces };
	struct frame_list frames;

	if (!cursor_left(&context->call_chain) && !(has_copy && mode == MISC_IN_USER) &&
	    attr->sample.ip && event->kind == EVENT_SAMPLE)
		context->call_chain = cursor_over(sample.bytes + attr->sample.ip, 8, sample.swap);
	if (!cursor_left(&context->call_chain) && !has_copy)
		return STACK_NONE;
	/* In a pid namespace, this is not the event's, but it is the one that mappings have. */
	if (attr->sample.tid)
		user.pid = tid_checked((int32_t)load_u32(sample.bytes + attr->sample.tid, sample.swap));
	user.space = spaces_at(spaces, user.pid, event->time_ns);
	struct stack_cache_entry *known =
		has_copy ? &(struct stack_cache_entry){ 0 } :
			   stack_cache_find(&reader->cache,
					    span_at(context->call_chain.at,
						    cursor_left(&context->call_chain)),
					    (uint64_t)user.space << 32 | (uint32_t)user.pid);
	if (known->stack)
		return known->stack;
	frames.count = 0;
	add_chain(reader, context->call_chain,
		  mode == MISC_IN_KERNEL ? MARK_OF_KERNEL :
		  mode == MISC_IN_USER	 ? MARK_OF_USER :
					   0,
		  &user, &frames);
	if (has_copy && !user.is_return)
		unwind(reader, attr->user_registers, context, user, &frames);
	return known->stack = stacks_intern(reader->stacks, STACK_NONE, &frames);
}

size_t context_reader_note(struct context_reader *reader, const struct perf_attr *attr,
			   struct perf_record sample, const struct event *event,
			   struct event *notes)
{
	struct sample_context context =
		perf_sample_context(attr, cursor_over(sample.bytes, sample.size, sample.swap));
	stack_id stack = event->tid > 0 || event->kind == EVENT_SAMPLE ?
				 stack_of(reader, attr, sample, &context, event) :
				 STACK_NONE;
	name_id cgroup = map_get(&reader->file->maps.cgroups, context.cgroup);
	size_t count = 0;

	if (stack) {
		notes[count] = event_note(event, EVENT_STACK);
		notes[count++].stack.id = stack;
	}
	if (cgroup && event->tid > 0 && cgroup != map_get(&reader->cgroups, (uint32_t)event->tid)) {
		map_put(&reader->cgroups, (uint32_t)event->tid, cgroup);
		notes[count] = event_note(event, EVENT_CGROUP);
		notes[count++].name = cgroup;
	}
	return count;
}

void context_reader_free(struct context_reader *reader)
{
	if (!reader)
		return;
	unwinder_free(reader->unwinder);
	map_clear(&reader->cgroups);
	free(reader);
}
