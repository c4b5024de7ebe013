#include "model/interval.h"

const char *interval_kind_name(enum interval_kind kind)
{
	static const char *const names[KIND_COUNT] = {
		[KIND_WOKEN] = "woken",
		[KIND_NEW] = "new",
		[KIND_PREEMPTED] = "preempted",
		[KIND_RUNNING] = "running",
		[KIND_SLEEPING] = "sleeping",
		[KIND_BLOCKED] = "blocked",
		[KIND_STOPPED] = "stopped",
		[KIND_IRQ] = "irq",
		[KIND_SOFTIRQ] = "softirq",
		[KIND_TASKLET] = "tasklet",
		[KIND_NMI] = "nmi",
		[KIND_TIMER] = "timer",
		[KIND_WORK] = "work",
		[KIND_IRQS_OFF] = "irqs-off",
		[KIND_PREEMPT_OFF] = "preempt-off",
		[KIND_CRITICAL] = "critical",
		[KIND_NOISE] = "noise",
		[KIND_RAISED] = "raised",
		[KIND_QUEUED] = "queued",
		[KIND_IDLE] = "idle",
		[KIND_FREQ] = "freq",
		[KIND_DEVICE] = "device",
		[KIND_WAKELOCK] = "wakelock",
		[KIND_USAGE] = "usage",
		[KIND_MISSED] = "missed",
		[KIND_FUNCTION] = "function",
		[KIND_SLICE] = "slice",
		[KIND_ASYNC] = "async",
		[KIND_COUNTER] = "counter",
		[KIND_PERIODIC] = "periodic",
		[KIND_EVENT] = "event",
		[KIND_FRAME] = "frame",
		[KIND_STARTUP] = "startup",
		[KIND_SYSCALL] = "syscall",
		[KIND_REQUEST] = "request",
		[KIND_FUTEX] = "futex",
		[KIND_KERNEL_LOCK] = "kernel",
		[KIND_FILE_LOCK] = "file",
		[KIND_MONITOR] = "monitor",
		[KIND_TRANSACTION] = "transaction",
	};

	return names[kind];
}

const char *actor_kind_name(enum actor_kind kind)
{
	static const char *const names[] = {
		[ACTOR_UNKNOWN] = "unknown", [ACTOR_THREAD] = "thread",	  [ACTOR_IDLE] = "idle",
		[ACTOR_IRQ] = "irq",	     [ACTOR_SOFTIRQ] = "softirq",
	};

	return names[kind];
}
