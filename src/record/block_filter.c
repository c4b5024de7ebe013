#include "record/block_filter.h"

#include "base/alloc.h"

#include <linux/bpf.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

/* From this release on, the tracepoint's arguments are preempt, prev, next and prev_state. */
#define FIRST_RELEASE "5.18"
#define PREEMPT_OFFSET 0
#define PREV_STATE_OFFSET 24

/* The kernel's own bits, of which sched_switch reports all but the last as D or T. */
enum {
	TASK_UNINTERRUPTIBLE = 0x2,
	TASK_STOPPED = 0x4,
	TASK_RTLOCK_WAIT = 0x1000,
	TASK_FROZEN = 0x8000,
	TASK_NOLOAD = 0x400,
};

struct block_filter {
	int events; /* a map, by CPU */
	int link;
};

/* The kernel refuses a request unless all that the command does not use is zero. */
static int call_bpf(enum bpf_cmd command, const void *request, size_t size)
{
	return (int)syscall(SYS_bpf, command, request, size);
}

#define SIZE_THROUGH(member) \
	(offsetof(union bpf_attr, member) + sizeof(((union bpf_attr *)NULL)->member))

static int load_program(int events)
{
	/* A jump skips so many instructions. */
	const struct bpf_insn program[] = {
		/* An idle kernel thread is not blocked, nor is one that is preempted on its way. */
		{ BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_2, BPF_REG_1, PREEMPT_OFFSET },
		{ BPF_JMP | BPF_JNE | BPF_K, BPF_REG_2, .off = 3 },
		{ BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_2, BPF_REG_1, PREV_STATE_OFFSET },
		{ BPF_JMP | BPF_JSET | BPF_K, BPF_REG_2, .off = 1, TASK_NOLOAD },
		{ BPF_JMP | BPF_JSET | BPF_K, BPF_REG_2, .off = 2,
		  TASK_UNINTERRUPTIBLE | TASK_STOPPED | TASK_RTLOCK_WAIT | TASK_FROZEN },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0 },
		{ BPF_JMP | BPF_EXIT },
		/* bpf_perf_event_output(context, events, BPF_F_CURRENT_CPU, data, 0) */
		{ BPF_LD | BPF_IMM | BPF_DW, BPF_REG_2, BPF_PSEUDO_MAP_FD, 0, events },
		{ 0 },
		{ BPF_ALU | BPF_MOV | BPF_K, BPF_REG_3, 0, 0, -1 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_4, BPF_REG_10 },
		{ BPF_ALU64 | BPF_ADD, BPF_REG_4, .imm = -8 },
		{ BPF_ST | BPF_MEM | BPF_DW, BPF_REG_4 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_5 },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_perf_event_output },
		{ BPF_JMP | BPF_EXIT },
	};
	/* Only a program under the GPL may call that function. */
	const union bpf_attr request = { .prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT,
					 .insn_cnt = COUNT_OF(program),
					 .insns = (uintptr_t)program,
					 .license = (uintptr_t) "Dual MIT/GPL",
					 .prog_name = "whylate_blocked" };

	return call_bpf(BPF_PROG_LOAD, &request, SIZE_THROUGH(prog_name));
}

static int attach_program(int events)
{
	int program = load_program(events);
	const union bpf_attr request = { .raw_tracepoint = { (uintptr_t) "sched_switch",
							     (uint32_t)program } };

	if (program < 0)
		return -1;
	int link =
		call_bpf(BPF_RAW_TRACEPOINT_OPEN, &request, SIZE_THROUGH(raw_tracepoint.prog_fd));
	close(program);
	return link;
}

struct block_filter *block_filter_attach(unsigned cpus)
{
	const union bpf_attr request = { .map_type = BPF_MAP_TYPE_PERF_EVENT_ARRAY,
					 .key_size = sizeof(unsigned),
					 .value_size = sizeof(int),
					 .max_entries = cpus };
	struct utsname system;

	/* Not every architecture's unwinder gets past the frame of a BPF program. */
	if (uname(&system) != 0 || strcmp(system.machine, "x86_64") != 0 ||
	    strverscmp(system.release, FIRST_RELEASE) < 0)
		return NULL;
	int events = call_bpf(BPF_MAP_CREATE, &request, SIZE_THROUGH(max_entries));
	if (events < 0)
		return NULL;
	int link = attach_program(events);
	if (link < 0) {
		close(events);
		return NULL;
	}
	struct block_filter *filter = NEW(struct block_filter);
	*filter = (struct block_filter){ events, link };
	return filter;
}

bool block_filter_connect(struct block_filter *filter, unsigned cpu, int event_fd)
{
	union bpf_attr request;

	/* There is padding after the map. */
	memset(&request, 0, sizeof(request));
	request.map_fd = (uint32_t)filter->events;
	request.key = (uintptr_t)&cpu;
	request.value = (uintptr_t)&event_fd;
	return call_bpf(BPF_MAP_UPDATE_ELEM, &request, SIZE_THROUGH(flags)) == 0;
}

void block_filter_detach(struct block_filter *filter)
{
	if (!filter)
		return;
	close(filter->link);
	close(filter->events);
	free(filter);
}
