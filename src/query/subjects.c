#include "query/subjects.h"

#include "query/query.h"

const struct subject subjects[SUBJECT_COUNT] = {
	[SUBJECT_WAITS] = { "waits", "wait", "waits", KINDS_OF_WAITS, 0, BY_THREAD },
	[SUBJECT_STATES] = { "states", "interval", "intervals", KINDS_OF_STATES, 0,
			     BY_THREAD | BY_KIND },
	[SUBJECT_ROUNDS] = { "rounds", "round", "rounds", KINDS_OF_ROUNDS, 0, BY_THREAD },
	[SUBJECT_CALLS] = { "calls", "call", "calls", KINDS_OF_CALLS, KINDS_OF_MARKER_DETAILS,
			    BY_NAME,
			    "with uftrace or function_graph, or mark slices as atrace does" },
	[SUBJECT_IRQS] = { "irqs", "handler's run", "runs of handlers", KINDS_OF_IRQS,
			   KINDS_OF_IRQ_DELAYS, BY_NAME | BY_KIND,
			   "the groups irq, irq_vectors, timer and workqueue" },
	[SUBJECT_POWER] = { "power", "power state", "power states", KINDS_OF_POWER,
			    KINDS_OF_POWER_DETAILS, BY_NAME | BY_KIND, "the groups power and rpm" },
	[SUBJECT_SYSCALLS] = { "syscalls", "system call", "system calls", KIND_BIT(KIND_SYSCALL), 0,
			       BY_NAME,
			       "the group syscalls or raw_syscalls, as with whylate record --event "
			       "raw_syscalls" },
	[SUBJECT_DISK] = { "disk", "request to a disk", "requests to disks", KIND_BIT(KIND_REQUEST),
			   0, BY_NAME, "block_bio_queue, block_rq_issue and block_rq_complete" },
	[SUBJECT_LOCKS] = { "locks", "wait for a lock", "waits for locks", KINDS_OF_LOCKS, 0,
			    BY_NAME | BY_KIND,
			    "sys_enter_futex and sys_exit_futex, or the groups lock and filelock" },
	[SUBJECT_BINDER] = { "binder", "binder transaction", "binder transactions",
			     KIND_BIT(KIND_TRANSACTION), 0, BY_NAME,
			     "binder_transaction and binder_transaction_received, as atrace's "
			     "binder_driver does" },
};
