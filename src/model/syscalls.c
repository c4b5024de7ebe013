/* System calls, from the events of each call or from the raw ones that give a number. */
#include "model/state.h"

#include <seccomp.h>

#define NUMBER_UNKNOWN UINT16_MAX

struct open_call {
	int64_t since_ns;
	name_id name; /* NAME_NONE if the thread is in none */
	bool is_raw;
};

struct syscalls {
	ARRAY(struct open_call) threads;
	struct map names; /* by number */
};

static void clear_syscalls(void *state)
{
	struct syscalls *syscalls = state;

	free(syscalls->threads.items);
	map_clear(&syscalls->names);
}

/* As libseccomp's token, or 0. Distributions also put it in the kernel's release. */
static uint32_t architecture_of(const struct model *model)
{
	static const struct {
		const char *word;
		uint32_t token;
	} words[] = {
		{ "x86_64", SCMP_ARCH_X86_64 },	  { "amd64", SCMP_ARCH_X86_64 },
		{ "aarch64", SCMP_ARCH_AARCH64 }, { "arm64", SCMP_ARCH_AARCH64 },
		{ "armv8l", SCMP_ARCH_AARCH64 },  { "armv", SCMP_ARCH_ARM },
		{ "i686", SCMP_ARCH_X86 },	  { "riscv64", SCMP_ARCH_RISCV64 },
		{ "ppc64", SCMP_ARCH_PPC64LE },	  { "s390x", SCMP_ARCH_S390X },
	};
	const struct trace_info *info = model->source->info;
	const char *stated = names_text(model->names, info->architecture ?: info->kernel);

	for (size_t i = 0; stated && i < COUNT_OF(words); i++)
		if (strstr(stated, words[i].word))
			return words[i].token;
	return 0;
}

name_id syscall_name(struct model *model, uint16_t number)
{
	struct syscalls *syscalls = tracker_state(model, TRACKER_syscall);
	name_id name = map_get(&syscalls->names, number);

	if (name)
		return name;
	uint32_t architecture = architecture_of(model);
	AUTO_FREE char *known =
		architecture ? seccomp_syscall_resolve_num_arch(architecture, number) : NULL;
	name = known ? names_intern(model->names, span_of(known)) :
		       names_printf(model->names, "syscall_%u", number);
	map_put(&syscalls->names, number, name);
	return name;
}

static struct open_call *call_of(struct model *model, const struct thread *thread)
{
	struct syscalls *syscalls = tracker_state(model, TRACKER_syscall);

	ARRAY_EXTEND(&syscalls->threads, (size_t)thread->id + 1);
	return &syscalls->threads.items[thread->id];
}

static void follow_entry(struct model *model, const struct event *event)
{
	const struct thread *thread = logging_thread(model, event);
	bool is_raw = event->kind == EVENT_RAW_SYSCALL_ENTRY;

	if (thread && thread->id && (!is_raw || event->syscall.number != NUMBER_UNKNOWN))
		*call_of(model, thread) = (struct open_call){
			model->now_ns,
			is_raw ? syscall_name(model, event->syscall.number) : event->name, is_raw
		};
}

static void tell_call(const struct model *model, const struct thread *thread,
		      const struct open_call *call)
{
	int64_t length_ns = model->now_ns - call->since_ns;

	if (!tracker_has_gap_since(model, call->since_ns))
		tell_clue(model, &(struct clue){ CLUE_SYSCALL, thread->id, model->now_ns,
						 (int32_t)call->name, .length_ns = length_ns });
}

/* The exits of some calls may have been recorded without their entries, and the other way round. */
static bool is_exit_of(struct model *model, const struct event *event, const struct open_call *call)
{
	bool is_raw = event->kind == EVENT_RAW_SYSCALL_EXIT;

	if (event->kind == EVENT_ANY_SYSCALL_EXIT)
		return true;
	if (is_raw != call->is_raw || (is_raw && event->syscall.number == NUMBER_UNKNOWN))
		return is_raw;
	return call->name == (is_raw ? syscall_name(model, event->syscall.number) : event->name);
}

static void follow_exit(struct model *model, const struct event *event)
{
	const struct thread *thread = logging_thread(model, event);
	struct open_call *call = thread ? call_of(model, thread) : NULL;

	if (!call || !call->name || !is_exit_of(model, event, call))
		return;
	struct interval interval =
		interval_of_thread(model, thread, KIND_SYSCALL, call->name, call->since_ns);
	interval.cpu = event->cpu;
	emit_unless(model, &interval, tracker_has_gap_since(model, call->since_ns));
	tell_call(model, thread, call);
	call->name = NAME_NONE;
}

static void finish(struct model *model)
{
	const struct syscalls *syscalls = tracker_state(model, TRACKER_syscall);

	foreach (call, &syscalls->threads) {
		const struct thread *thread =
			threads_at(&model->threads, (uint32_t)(call - syscalls->threads.items));

		if (call->name && thread_is_off_cpu(thread))
			tell_call(model, thread, call);
	}
}

#define FUTEX_WORDS                                                                         \
	"FUTEX_WAKE=1 FUTEX_REQUEUE=3 FUTEX_CMP_REQUEUE=4 FUTEX_WAKE_OP=5 FUTEX_LOCK_PI=6 " \
	"FUTEX_UNLOCK_PI=7 FUTEX_TRYLOCK_PI=8 FUTEX_WAIT_BITSET=9 FUTEX_WAKE_BITSET=10 "    \
	"FUTEX_WAIT_REQUEUE_PI=11 FUTEX_CMP_REQUEUE_PI=12 FUTEX_LOCK_PI2=13"
#define ENTRY .has_more_fields = true, .follow = follow_entry
#define EXIT .has_more_fields = true, .follow = follow_exit
#define RECORDED .recorded_from = "syscalls", .is_not_light = true
/* The wordings are those of the kernel and perf, of trace-cmd, and of `events`. */
#define FUTEX_ENTRY                                                                                \
	EVENT_FUTEX_ENTRY, PAYLOAD_SYSCALL,                                                        \
		.fields = { { ROLE_NUMBER, "uaddr", true },                                        \
			    { ROLE_CODE, "op", true },                                             \
			    { ROLE_DURATION, "val", true } },                                      \
		.subject = "futex",                                                                \
		.wordings = { "uaddr: {hex_number}, op: {hex_code}, val: {hex_duration}, {text}$", \
			      "op={flags} uaddr={hex_number} val={hex_duration}",                  \
			      "op={flags} uaddr={hex_number} utime={text}$",                       \
			      "{text}uaddr=0x{hex_number} op={code} val={duration}",               \
			      "{text}uaddr={number} op={code} val={duration}",                     \
			      ANY_WORDING },                                                       \
		.flag_words = FUTEX_WORDS, ENTRY

static const struct catalog_entry events[] = {
	/* Up to LTTng 2.5. A longer prefix that follows takes precedence. */
	{ "sys_", EVENT_SYSCALL_ENTRY, PAYLOAD_NAME_ONLY, .is_prefix = true, ENTRY },
	{ "sys_futex", FUTEX_ENTRY },
	{ "exit_syscall", EVENT_ANY_SYSCALL_EXIT, PAYLOAD_NAME_ONLY, EXIT },
	{ "sys_enter_", EVENT_SYSCALL_ENTRY, PAYLOAD_NAME_ONLY, .is_prefix = true, ENTRY },
	{ "sys_exit_", EVENT_SYSCALL_EXIT, PAYLOAD_NAME_ONLY, .is_prefix = true, EXIT },
	{ "sys_enter_futex", FUTEX_ENTRY, RECORDED },
	{ "sys_exit_futex", EVENT_FUTEX_EXIT, PAYLOAD_NAME_ONLY, .subject = "futex", EXIT,
	  RECORDED },
	{ "sys_enter_flock", EVENT_FLOCK_ENTRY, PAYLOAD_NAME_ONLY, .subject = "flock", ENTRY },
	{ "sys_exit_flock", EVENT_FLOCK_EXIT, PAYLOAD_NAME_ONLY, .subject = "flock", EXIT },
	{ "sys_enter_fsync", EVENT_SYSCALL_ENTRY, PAYLOAD_NAME_ONLY, .subject = "fsync", ENTRY,
	  RECORDED },
	{ "sys_exit_fsync", EVENT_SYSCALL_EXIT, PAYLOAD_NAME_ONLY, .subject = "fsync", EXIT,
	  RECORDED },
	{ "sys_enter_fdatasync", EVENT_SYSCALL_ENTRY, PAYLOAD_NAME_ONLY, .subject = "fdatasync",
	  ENTRY, RECORDED },
	{ "sys_exit_fdatasync", EVENT_SYSCALL_EXIT, PAYLOAD_NAME_ONLY, .subject = "fdatasync", EXIT,
	  RECORDED },
	{ "sys_enter", EVENT_RAW_SYSCALL_ENTRY, PAYLOAD_SYSCALL,
	  .fields = { { ROLE_SINCE, "id" },
		      { ROLE_NUMBER, "args[0]", true },
		      { ROLE_CODE, "args[1]", true },
		      { ROLE_DURATION, "args[2]", true } },
	  .wordings = { "NR {since} ({hex_number}, {hex_code}, {hex_duration}, {text}$",
			"id={since}", ANY_WORDING },
	  .perfetto = { 329, .fields = "id args[0] args[1] args[2] args[3] args[4] args[5]" },
	  ENTRY },
	{ "sys_exit", EVENT_RAW_SYSCALL_EXIT, PAYLOAD_SYSCALL, .fields = { { ROLE_SINCE, "id" } },
	  .wordings = { "NR {since}", "id={since}", ANY_WORDING },
	  .perfetto = { 330, .fields = "id ret" }, EXIT },
	/* LTTng's names. */
	{ "syscall_entry_", EVENT_SYSCALL_ENTRY, PAYLOAD_NAME_ONLY, .is_prefix = true, ENTRY },
	{ "syscall_exit_", EVENT_SYSCALL_EXIT, PAYLOAD_NAME_ONLY, .is_prefix = true, EXIT },
	{ "compat_syscall_entry_", EVENT_SYSCALL_ENTRY, PAYLOAD_NAME_ONLY, .is_prefix = true,
	  ENTRY },
	{ "compat_syscall_exit_", EVENT_SYSCALL_EXIT, PAYLOAD_NAME_ONLY, .is_prefix = true, EXIT },
	{ "syscall_entry_futex", FUTEX_ENTRY },
	{ "syscall_exit_futex", EVENT_FUTEX_EXIT, PAYLOAD_NAME_ONLY, .subject = "futex", EXIT },
	{ "syscall_entry_flock", EVENT_FLOCK_ENTRY, PAYLOAD_NAME_ONLY, .subject = "flock", ENTRY },
	{ "syscall_exit_flock", EVENT_FLOCK_EXIT, PAYLOAD_NAME_ONLY, .subject = "flock", EXIT },
};

/* It also runs for the tracker of locks, which needs the names of raw calls. */
const struct tracker syscall_tracker = { events,
					 COUNT_OF(events),
					 .kinds = KIND_BIT(KIND_SYSCALL),
					 .detail_kinds = KINDS_OF_KERNEL_LOCKS,
					 .gives_clues = true,
					 .state_size = sizeof(struct syscalls),
					 .finish = finish,
					 .clear = clear_syscalls };
