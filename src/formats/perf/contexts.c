#include "formats/perf/contexts.h"

#include "event/catalog.h"
#include "formats/tracepoint/addresses.h"
#include "symbols/unwind.h"

#define STAND_IN_PERIOD_NS (500 * NS_PER_US)
/* A CPU that keeps switching has little code to show, so there they come as the usual tick does. */
#define SWITCHING_PERIOD_NS (4 * NS_PER_MS)
#define SHORT_RUN_NS (200 * NS_PER_US)

struct sampled_cpu {
	int64_t sampled_ns; /* when a stack last stood in for a sample */
	uint32_t switches;  /* since then */
};

struct context_reader {
	const struct perf_file *file;
	struct stacks *stacks;
	struct decoder *decoder;
	struct unwinder *unwinder;
	struct map cgroups; /* the latest that was noted, by tid */
	size_t sampled_cpus;
	struct sampled_cpu cpus[CPU_LIMIT + 1];
	struct space_cache spaces;
	struct stack_cache cache;
};

struct context_reader *context_reader_new(const struct perf_file *file, struct stacks *stacks,
					  struct decoder *decoder)
{
	struct context_reader *reader = NEW(struct context_reader);

	reader->file = file;
	reader->stacks = stacks;
	reader->decoder = decoder;
	return reader;
}

void context_reader_begin_run(struct context_reader *reader)
{
	map_clear(&reader->cgroups);
	memset(reader->cpus, 0, reader->sampled_cpus * sizeof(*reader->cpus));
	reader->sampled_cpus = 0;
}

static void unwind(struct context_reader *reader, uint64_t mask,
		   const struct sample_context *context, struct user_address user,
		   struct frame_list *frames)
{
	struct address_list addresses;
	struct stack_copy copy;

	if (!stack_copy_init(&copy, names_text(reader->file->names, reader->file->architecture),
			     mask, context->registers, context->user_stack))
		return;
	if (!reader->unwinder)
		reader->unwinder = unwinder_new(stacks_modules(reader->stacks));
	if (!unwinder_recall(reader->unwinder, user.space, &copy, &addresses))
		unwinder_walk(reader->unwinder, user, &copy, &addresses);
	for (size_t i = 0; i < addresses.count; i++)
		frame_list_add_user(frames, reader->stacks, &user, addresses.items[i]);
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

static inline struct user_address user_of(struct context_reader *reader,
					  const struct perf_attr *attr, struct perf_record sample,
					  int64_t time_ns)
{
	struct user_address user = { &reader->file->maps.spaces };

	/* In a pid namespace, this is not the event's, but it is the one that mappings have. */
	if (attr->sample.tid)
		user.pid = tid_checked(
			(int32_t)load_u32(sample.bytes + attr->sample.tid, sample.swap));
	user.space = space_cache_at(&reader->spaces, user.spaces, user.pid, time_ns);
	return user;
}

/* `context` has a copy of the user's stack, or else is NULL. */
NOINLINE static stack_id intern(struct context_reader *reader, const struct perf_attr *attr,
				struct perf_record sample, struct cursor chain,
				const struct sample_context *context, struct user_address *user)
{
	unsigned mode = perf_record_misc(sample) & MISC_MODE_MASK;
	struct frame_list frames;

	frames.count = 0;
	add_chain(reader, chain,
		  mode == MISC_IN_KERNEL ? MARK_OF_KERNEL :
		  mode == MISC_IN_USER	 ? MARK_OF_USER :
					   0,
		  user, &frames);
	if (context && !user->is_return)
		unwind(reader, attr->user_registers, context, *user, &frames);
	return stacks_intern(reader->stacks, STACK_NONE, &frames);
}

static inline stack_id stack_of_chain(struct context_reader *reader, const struct perf_attr *attr,
				      struct perf_record sample, struct cursor chain,
				      int64_t time_ns)
{
	if (!cursor_left(&chain))
		return STACK_NONE;
	struct user_address user = user_of(reader, attr, sample, time_ns);
	uint64_t key = stack_cache_key(span_at(chain.at, cursor_left(&chain)), &user);
	stack_id stack = stack_cache_get(&reader->cache, key, user.pid);
	if (UNLIKELY(!stack)) {
		struct user_address walked = user;

		stack = intern(reader, attr, sample, chain, NULL, &walked);
		stack_cache_put(&reader->cache, key, &walked, stack);
	}
	return stack;
}

static stack_id stack_of(struct context_reader *reader, const struct perf_attr *attr,
			 struct perf_record sample, const struct sample_context *context,
			 const struct event *event)
{
	bool is_in_user = (perf_record_misc(sample) & MISC_MODE_MASK) == MISC_IN_USER;
	bool has_copy = cursor_left(&context->user_stack) && cursor_left(&context->registers);
	struct cursor chain = context->call_chain;

	if (!cursor_left(&chain) && !(has_copy && is_in_user) && attr->sample.ip &&
	    event->kind == EVENT_SAMPLE)
		chain = cursor_over(sample.bytes + attr->sample.ip, 8, sample.swap);
	if (!has_copy)
		return stack_of_chain(reader, attr, sample, chain, event->time_ns);
	struct user_address user = user_of(reader, attr, sample, event->time_ns);
	return intern(reader, attr, sample, chain, context, &user);
}

/* The stack of a wake or an unknown event only stands in for a sample, so a few will do. */
static inline bool needs_stack(struct context_reader *reader, const struct event *event)
{
	struct sampled_cpu *cpu = &reader->cpus[event->cpu];

	cpu->switches += event->kind == EVENT_SWITCH;
	if (event->tid <= 0 || (event->kind != EVENT_OTHER && !event_kind_is_wake(event->kind)))
		return event->tid > 0 || event->kind == EVENT_SAMPLE;
	int64_t period_ns = MAX(STAND_IN_PERIOD_NS,
				MIN((int64_t)cpu->switches * SHORT_RUN_NS, SWITCHING_PERIOD_NS));
	if (cpu->sampled_ns && event->time_ns >= cpu->sampled_ns &&
	    event->time_ns - cpu->sampled_ns < period_ns)
		return false;
	*cpu = (struct sampled_cpu){ event->time_ns };
	reader->sampled_cpus = MAX(reader->sampled_cpus, (size_t)event->cpu + 1);
	return true;
}

/* Gives the number of notes. */
static inline size_t give_stack(struct event *event, stack_id stack)
{
	if (event->kind == EVENT_SWITCH) {
		event->sched_switch.stack = stack;
	} else if (stack) {
		event[1] = event_note(event, EVENT_STACK);
		event[1].stack.id = stack;
		return 1;
	}
	return 0;
}

size_t context_reader_note_chain(struct context_reader *reader, const struct perf_attr *attr,
				 struct perf_record sample, struct cursor chain,
				 struct event *event)
{
	return needs_stack(reader, event) ?
		       give_stack(event,
				  stack_of_chain(reader, attr, sample, chain, event->time_ns)) :
		       0;
}

size_t context_reader_note(struct context_reader *reader, const struct perf_attr *attr,
			   struct perf_record sample, struct event *event)
{
	bool has_stack = needs_stack(reader, event);

	if (!has_stack && !reader->file->maps.cgroups.count)
		return 0;
	struct sample_context context =
		perf_sample_context(attr, cursor_over(sample.bytes, sample.size, sample.swap));
	size_t count =
		has_stack ? give_stack(event, stack_of(reader, attr, sample, &context, event)) : 0;
	name_id cgroup = map_get(&reader->file->maps.cgroups, context.cgroup);
	if (cgroup && event->tid > 0 && cgroup != map_get(&reader->cgroups, (uint32_t)event->tid)) {
		map_put(&reader->cgroups, (uint32_t)event->tid, cgroup);
		event[++count] = event_note(event, EVENT_CGROUP);
		event[count].name = cgroup;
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
