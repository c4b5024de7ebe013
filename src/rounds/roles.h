/* What a thread is for, as far as the names that Linux and its tracers give their threads tell. */
#pragma once

#include "model/model.h"

/* It does the kernel's background work, which nobody waits for at a set time. */
bool thread_is_housekeeping(const struct model *model, const struct thread *thread);
/* The same by a name alone, which may be asked outside the turn. */
bool name_is_of_housekeeping(const struct model *model, name_id comm);
/* The kernel binds it to one CPU. */
bool thread_is_per_cpu(const struct model *model, const struct thread *thread);
/* It is of the stop class, which runs ahead of all others. */
bool thread_is_stopper(const struct model *model, const struct thread *thread);
bool thread_is_tracer(const struct model *model, const struct thread *thread);
bool thread_descends_from(const struct threads *threads, const struct thread *thread,
			  uint32_t ancestor);
/* It is the command that a tracer was told to run, or descends from that. */
bool thread_is_of_traced_command(const struct model *model, const struct thread *thread);

bool kernel_is_preempt_rt(const struct model *model);
/* Both are false if the trace does not give its release. */
bool kernel_is_before(const struct model *model, int major, int minor);
bool kernel_is_at_least(const struct model *model, int major, int minor);

/* Its path, from events, from what `record` saved, or from the thread's maker; or NULL. */
const char *thread_cgroup(const struct model *model, const struct thread *thread);
