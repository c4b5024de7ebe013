/* Who a tid is: births, renames, execs and deaths. */
#include "model/state.h"

#define NOTE_USED UINT32_MAX

static bool is_gone(const struct thread *thread)
{
	return thread->now.phase == PHASE_DEAD || thread->now.maybe_dead;
}

name_id name_of_tid(const struct model *model, int32_t tid)
{
	const struct thread *thread = tid > 0 ? threads_find(&model->threads, tid) : NULL;
	uint32_t noted = tid > 0 ? map_get(&model->noted_names, (uint32_t)tid) : 0;

	if (noted && noted != NOTE_USED)
		return noted;
	return thread ? thread->comm : NAME_NONE;
}

/* A note is about the thread that has the tid now, or else the next that will. */
void follow_thread_info(struct model *model, const struct event *event)
{
	struct thread *thread = threads_find(&model->threads, event->task.tid);
	name_id name = event->name ? event->name : name_of_tid(model, event->task.old_tid);

	if (thread && !is_gone(thread) && !thread->now.exiting) {
		thread->pid = event->task.pid != TID_NONE ? event->task.pid : thread->pid;
		thread_note_name(thread, name, model->names);
		return;
	}
	if (event->task.pid != TID_NONE)
		map_put(&model->noted_pids, (uint32_t)event->task.tid,
			(uint32_t)event->task.pid + 1);
	if (name)
		map_put(&model->noted_names, (uint32_t)event->task.tid, name);
}

/* Each note serves one lifetime. */
static uint32_t use_note(struct map *notes, int32_t tid)
{
	uint32_t note = map_get(notes, (uint32_t)tid);

	if (note)
		map_put(notes, (uint32_t)tid, NOTE_USED);
	return note == NOTE_USED ? 0 : note;
}

struct thread *begin_thread(struct model *model, int32_t tid)
{
	struct thread *thread = threads_find(&model->threads, tid);
	uint32_t noted_pid = use_note(&model->noted_pids, tid);

	if (thread) {
		abandon_activity(model, thread, true);
		thread->now.phase = PHASE_DEAD;
	}
	thread = threads_add(&model->threads, tid);
	if (noted_pid)
		thread->pid = (int32_t)(noted_pid - 1);
	thread->comm = thread->first_comm = use_note(&model->noted_names, tid);
	thread->partly_traced = map_get(&model->facts.partly_traced_tids, (uint32_t)tid);
	return thread;
}

struct thread *revive_or_begin_thread(struct model *model, struct thread *found, int32_t tid,
				      name_id comm)
{
	/* It was parked, not dead, if it comes back under its name. */
	if (found && found->now.phase == PHASE_ASLEEP && found->comm == comm &&
	    !found->now.exiting) {
		found->now.maybe_dead = false;
		return found;
	}
	return begin_thread(model, tid);
}

struct thread *logging_thread(struct model *model, const struct cpu *cpu, const struct event *event)
{
	struct thread *thread;

	/* Perf gives a dying thread no tid. */
	if (event->tid == TID_NONE || (cpu->current && cpu->current->live_tid == event->tid))
		return cpu->current;
	if (!event->tid)
		return model->idle;
	thread = threads_find(&model->threads, event->tid);
	if (!thread)
		thread = begin_thread(model, event->tid);
	/* In an exec, lines bear the dead leader's tid before any event says why. */
	if (is_gone(thread) && cpu->current && cpu->current->id)
		return cpu->current;
	if (!thread->comm)
		thread->comm = thread->first_comm = event->comm;
	if (thread->pid == TID_NONE)
		thread->pid = event->pid;
	return thread;
}

/*
 * A thread that calls exec takes the tid of its leader, and the dying leader gets the thread's.
 * The tid starts a new life, and what the thread was doing goes on in it.
 */
static void swap_tids(struct model *model, struct thread *runner, int32_t leader_tid)
{
	struct thread *leader = threads_find(&model->threads, leader_tid);
	struct thread *heir = threads_add(&model->threads, leader_tid);
	struct cpu *cpu = &model->cpus[runner->now.cpu];

	heir->now = runner->now;
	heir->pid = runner->pid = leader_tid;
	heir->partly_traced = runner->partly_traced;
	thread_note_name(heir, runner->comm, model->names);
	thread_add_prio(heir, runner->prio);
	runner->now = (struct activity){ .phase = PHASE_DEAD, .cpu = CPU_NONE };
	if (leader) {
		leader->pid = leader_tid;
		leader->live_tid = runner->tid;
		threads_claim(&model->threads, runner->tid, leader);
	}
	if (cpu->current == runner) {
		cpu->current = heir;
		cpu->base = thread_actor(heir);
		cpu->base_since_ns = model->now_ns;
		update_holder(model, cpu, model->now_ns);
	}
}

static bool can_take_over(const struct thread *runner, const struct thread *leader)
{
	return runner->id && !is_gone(runner) && !runner->now.exiting &&
	       runner->live_tid == runner->tid && leader->live_tid == leader->tid &&
	       (runner->pid == TID_NONE || runner->pid == leader->tid) &&
	       (leader->pid == TID_NONE || leader->pid == leader->tid);
}

void detect_exec_swap(struct model *model, struct cpu *cpu, const struct event *event, bool dies)
{
	struct thread *named = threads_find(&model->threads, event->tid);
	struct thread *current = cpu->current;

	if (!named || !current || named == current || !current->id)
		return;
	if ((is_gone(named) || named->now.exiting) && can_take_over(current, named) &&
	    (event->kind == EVENT_RENAME || event->comm == current->comm ||
	     current->pid == named->tid))
		swap_tids(model, current, named->tid);
	else if (dies && event->comm == current->comm && can_take_over(named, current) &&
		 (current->now.exiting || named->pid == current->tid ||
		  named->comm != current->comm))
		swap_tids(model, named, current->tid);
}

static void follow_exec(struct model *model, const struct event *event)
{
	struct thread *runner = threads_find(&model->threads, event->task.old_tid);
	struct thread *thread;

	if (event->task.old_tid != event->task.tid && runner && runner->live_tid == runner->tid &&
	    !is_gone(runner))
		swap_tids(model, runner, event->task.tid);
	thread = threads_find(&model->threads, event->task.tid);
	if (thread && !is_gone(thread))
		thread->pid = event->task.tid;
}

/* task_newtask and sched_process_fork both announce a birth, in that order. */
static struct thread *newborn(struct model *model, int32_t tid, name_id comm)
{
	struct thread *thread = threads_find(&model->threads, tid);

	if (!thread || thread->now.phase != PHASE_BORN)
		thread = begin_thread(model, tid);
	thread->now.phase = PHASE_BORN;
	thread->now.since_ns = model->now_ns;
	thread_note_name(thread, comm, model->names);
	return thread;
}

static void follow_new_task(struct model *model, const struct cpu *cpu, const struct event *event)
{
	const struct thread *parent = logging_thread(model, cpu, event);
	struct thread *child = newborn(model, event->new_task.tid, event->name);

	if (!event->new_task.shares_process) {
		child->pid = child->tid;
	} else if (parent && parent->id) {
		child->sibling = parent->id;
		child->founder = parent->founder;
	}
}

void follow_lifecycle(struct model *model, struct cpu *cpu, const struct event *event)
{
	struct thread *thread;

	if (event->kind == EVENT_NEW_TASK) {
		follow_new_task(model, cpu, event);
		return;
	}
	if (event->kind == EVENT_EXEC) {
		follow_exec(model, event);
		return;
	}
	if (event->kind == EVENT_RENAME && event->task.tid == event->tid)
		detect_exec_swap(model, cpu, event, false);
	if (event->kind == EVENT_FORK)
		thread = newborn(model, event->task.tid, event->name);
	else
		thread = named_thread(model, event->task.tid, event->name);
	if (event->task.pid != TID_NONE)
		thread->pid = event->task.pid;
	note_prio(model, thread, event->task.prio, event);
	/* It may yet sleep or be preempted. It ends at its last switch. */
	thread->now.exiting |= event->kind == EVENT_EXIT;
}
