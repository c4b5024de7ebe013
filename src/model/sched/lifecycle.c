/* Which thread a tid stands for: forks, renames, execs and exits. */
#include "event/line.h"
#include "model/sched/sched.h"

/* What tracers have said of a tid whose thread has not appeared yet. It serves one lifetime. */
struct note {
	bool has_pid;
	int32_t pid;
	name_id name;
	name_id full_name;
	bool is_announced; /* by task_newtask, in a part of the trace that was skipped */
};

struct notes {
	KEYED_ARRAY(struct note); /* by tid */
};

static struct notes *notes_of(const struct model *model)
{
	return tracker_state(model, TRACKER_lifecycle);
}

static void clear_notes(void *state)
{
	KEYED_CLEAR((struct notes *)state);
}

static bool is_gone(const struct thread *thread)
{
	return thread->now.phase == PHASE_DEAD || thread->now.maybe_dead;
}

name_id name_of_tid(const struct model *model, int32_t tid)
{
	const struct thread *thread = tid > 0 ? threads_find(&model->threads, tid) : NULL;
	const struct note *note = tid > 0 ? KEYED_FIND(notes_of(model), (uint32_t)tid) : NULL;

	if (note && note->name)
		return note->name;
	return thread ? thread->logged_comm ?: thread->comm : NAME_NONE;
}

name_id name_of_process(const struct model *model, int32_t pid)
{
	const struct thread *thread = pid > 0 ? threads_find(&model->threads, pid) : NULL;
	const struct note *note = pid > 0 ? KEYED_FIND(notes_of(model), (uint32_t)pid) : NULL;

	if (thread)
		return thread->full_name ?: thread->comm;
	return note ? note->full_name ?: note->name : NAME_NONE;
}

/* It comes before the events. */
static void follow_process_name(struct model *model, const struct event *event)
{
	KEYED_FIND_OR_ADD(notes_of(model), (uint32_t)event->task.tid)->full_name = event->name;
}

/* A note is about the thread that has the tid now, or else the next that will. */
static void follow_thread_info(struct model *model, const struct event *event)
{
	struct thread *thread = threads_find(&model->threads, event->task.tid);
	name_id name = event->name ? event->name : name_of_tid(model, event->task.old_tid);

	if (thread && !is_gone(thread) && !thread->now.exiting) {
		thread->pid = event->task.pid != TID_NONE ? event->task.pid : thread->pid;
		thread_note_name(thread, name, model->names);
		return;
	}
	struct note *note = KEYED_FIND_OR_ADD(notes_of(model), (uint32_t)event->task.tid);
	if (event->task.pid != TID_NONE)
		*note = (struct note){ true, event->task.pid, note->name, note->full_name };
	if (name)
		note->name = name;
}

struct thread *begin_thread(struct model *model, int32_t tid)
{
	struct thread *thread = threads_find(&model->threads, tid);
	struct note *note = KEYED_FIND(notes_of(model), (uint32_t)tid);

	if (thread) {
		abandon_activity(model, thread, true);
		thread->now.phase = PHASE_DEAD;
	}
	thread = threads_add(&model->threads, tid);
	if (note) {
		thread->pid = note->has_pid ? note->pid : thread->pid;
		thread->full_name = note->full_name;
		thread->comm = thread->first_comm =
			thread_uncut_name(thread, note->name, model->names);
		*note = (struct note){ 0 };
	}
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

struct thread *logging_thread(struct model *model, const struct event *event)
{
	const struct cpu *cpu = &model->cpus[event->cpu];

	/* Perf gives a dying thread no tid. */
	if (event->tid == TID_NONE || (cpu->current && cpu->current->live_tid == event->tid))
		return cpu->current;
	if (!event->tid)
		return model->idle;
	struct thread *thread = threads_find(&model->threads, event->tid);
	if (!thread)
		thread = begin_thread(model, event->tid);
	/* In an exec, lines bear the dead leader's tid before any event says why. */
	if (is_gone(thread) && cpu->current && cpu->current->id)
		return cpu->current;
	if (!thread->comm)
		thread->comm = thread->first_comm =
			thread_uncut_name(thread, event->comm, model->names);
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
	struct thread *successor = threads_add(&model->threads, leader_tid);
	struct cpu *cpu = &model->cpus[runner->now.cpu];

	successor->now = runner->now;
	successor->pid = runner->pid = leader_tid;
	successor->partly_traced = runner->partly_traced;
	thread_note_name(successor, runner->comm, model->names);
	thread_add_prio(successor, runner->prio);
	runner->now = (struct activity){ .phase = PHASE_DEAD, .cpu = CPU_NONE };
	if (leader) {
		leader->pid = leader_tid;
		leader->live_tid = runner->tid;
		threads_claim(&model->threads, runner->tid, leader);
	}
	if (cpu->current == runner) {
		cpu->current = successor;
		cpu->base = successor->actor;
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

	if (!count_scheduler_event(&model->cpus[event->cpu], event))
		return;
	if (event->task.old_tid != event->task.tid && runner && runner->live_tid == runner->tid &&
	    !is_gone(runner))
		swap_tids(model, runner, event->task.tid);
	struct thread *thread = threads_find(&model->threads, event->task.tid);
	if (thread && !is_gone(thread))
		thread->pid = event->task.tid;
}

/* task_newtask and sched_process_fork both announce a birth, in that order. */
static struct thread *newborn(struct model *model, const struct event *event, int32_t tid)
{
	struct thread *thread = threads_find(&model->threads, tid);
	struct note *note = KEYED_FIND(notes_of(model), (uint32_t)tid);

	if (!thread || (thread->now.phase != PHASE_BORN &&
			!(event->kind == EVENT_FORK && note && note->is_announced)))
		thread = begin_thread(model, tid);
	thread_note_name(thread, event->name, model->names);
	if (note)
		note->is_announced = false;
	/* Of a birth that was skipped, nothing says what has become of the thread since. */
	if (event->type) {
		thread->now.phase = PHASE_BORN;
		thread->now.since_ns = model->now_ns;
	} else if (event->kind == EVENT_NEW_TASK) {
		KEYED_FIND_OR_ADD(notes_of(model), (uint32_t)tid)->is_announced = true;
	}
	return thread;
}

static void follow_new_task(struct model *model, const struct event *event)
{
	if (!event->new_task.tid)
		return;
	const struct thread *parent = logging_thread(model, event);
	struct thread *child = newborn(model, event, event->new_task.tid);
	if (!event->new_task.shares_process) {
		child->pid = child->tid;
	} else if (parent && parent->id) {
		child->sibling = parent->id;
		child->founder = parent->founder;
	}
}

static void follow_task(struct model *model, const struct event *event)
{
	struct cpu *cpu = &model->cpus[event->cpu];

	if (!count_scheduler_event(cpu, event))
		return;
	if (event->kind == EVENT_RENAME && event->task.tid == event->tid)
		detect_exec_swap(model, cpu, event, false);
	struct thread *thread = event->kind == EVENT_FORK ?
					newborn(model, event, event->task.tid) :
					named_thread(model, event->task.tid, event->name);
	if (event->task.pid != TID_NONE)
		thread->pid = event->task.pid;
	note_prio(model, thread, event->task.prio, event->kind);
	/* It may yet sleep or be preempted. It ends at its last switch. */
	thread->now.exiting |= event->kind == EVENT_EXIT;
}

/* LTTng has another scale, so the old priority is found from the difference. */
static void print_set_prio(const struct event_line *line)
{
	text_printf(line->out, "comm=%s pid=%d oldprio=%d newprio=%d",
		    line_name(line, line->event->name), line->event->task.tid,
		    line->event->task.prio + (int16_t)line_number(line, "oldprio", 0) -
			    (int16_t)line_number(line, "newprio", 0),
		    line->event->task.prio);
}

static void print_fork(const struct event_line *line)
{
	text_printf(line->out, "comm=%s pid=%d child_comm=%s child_pid=%d",
		    line_name(line, line->event->comm), line->event->tid,
		    line_name(line, line->event->name), line->event->task.tid);
}

static void print_new_task(const struct event_line *line)
{
	const struct detail *detail = line->detail;
	uint64_t flags = (uint64_t)line_number(line, "clone_flags", 0);
	struct span wording =
		span_of(detail->wording_at ? detail_string(detail, detail->wording_at) : "");

	/* Text has them in hexadecimal, with nothing to show that. A name may look like them. */
	while (span_skip_past(&wording, "clone_flags="))
		span_take_hex(&wording, &flags);
	text_printf(line->out, "pid=%d comm=%s clone_flags=%" PRIx64, line->event->new_task.tid,
		    line_name(line, line->event->name), flags);
}

static void print_rename(const struct event_line *line)
{
	text_printf(line->out, "pid=%d oldcomm=%s newcomm=%s oom_score_adj=%" PRId64,
		    line->event->task.tid, line_text(line, "oldcomm"),
		    line_name(line, line->event->name), line_number(line, "oom_score_adj", 0));
}

static void print_exec(const struct event_line *line)
{
	text_printf(line->out, "filename=%s pid=%d old_pid=%d", line_text(line, "filename"),
		    line->event->task.tid, line->event->task.old_tid);
}

static void print_exit(const struct event_line *line)
{
	text_printf(line->out, "comm=%s pid=%d prio=%d", line_name(line, line->event->name),
		    line->event->task.tid, line->event->task.prio);
}

static void print_thread_info(const struct event_line *line)
{
	text_printf(line->out, "tid=%d pid=%d name=%s", line->event->task.tid,
		    line->event->task.pid, line_name(line, line->event->name));
}

static const struct catalog_entry events[] = {
	{ "sched_pi_setprio", EVENT_SET_PRIO, PAYLOAD_TASK,
	  .fields = { { ROLE_TID, "tid pid" }, { ROLE_NAME, "comm" }, { ROLE_PRIO, "newprio" } },
	  .wordings = { "comm={name} pid={tid} oldprio={int} newprio={prio}" },
	  .perfetto = { 353, .fields = "comm newprio oldprio pid" }, .recorded_from = "sched",
	  .print = print_set_prio, .follow = follow_task },
	/* LTTng's child_pid is a process id. The kernel's is the tid, and is bound first. */
	{ "sched_process_fork", EVENT_FORK, PAYLOAD_TASK,
	  .fields = { { ROLE_TID, "child_tid child_pid" },
		      { ROLE_NAME, "child_comm" },
		      { ROLE_PID, "child_pid", true } },
	  .wordings = { "{text} child_comm={name} child_pid={tid}$",
			"parent {text}:{int}  child {name}:{tid}$" },
	  .perfetto = { 239, .fields = "parent_comm parent_pid child_comm child_pid" },
	  .recorded_from = "sched", .print = print_fork, .follow = follow_task },
	{ "task_newtask", EVENT_NEW_TASK, PAYLOAD_NEW_TASK,
	  .fields = { { ROLE_TID, "tid pid" },
		      { ROLE_NAME, "comm" },
		      { ROLE_NUMBER, "clone_flags" } },
	  .wordings = { "pid={tid} comm={name} clone_flags={hex_number}" },
	  .perfetto = { 235, .fields = "pid comm clone_flags oom_score_adj" },
	  .recorded_from = "task", .print = print_new_task, .follow = follow_new_task },
	{ "task_rename", EVENT_RENAME, PAYLOAD_TASK,
	  .fields = { { ROLE_TID, "tid pid", true }, { ROLE_NAME, "newcomm" } },
	  .wordings = { "pid={tid} oldcomm={text} newcomm={name} oom_score_adj={int}$",
			"oldcomm={text} newcomm={name} oom_score_adj={int}$" },
	  .perfetto = { 236, .fields = "pid oldcomm newcomm oom_score_adj" },
	  .recorded_from = "task", .print = print_rename, .follow = follow_task },
	{ "sched_process_exec", .payload = PAYLOAD_TASK,
	  .fields = { { ROLE_TID, "tid pid" }, { ROLE_OLD_TID, "old_tid old_pid" } },
	  .wordings = { "{text} pid={tid} old_pid={old_tid}$" },
	  .perfetto = { 237, .fields = "filename pid old_pid" }, .recorded_from = "sched",
	  .print = print_exec, .follow = follow_exec },
	{ "sched_process_exit", EVENT_EXIT, PAYLOAD_TASK,
	  .fields = { { ROLE_TID, "tid pid" }, { ROLE_NAME, "comm" }, { ROLE_PRIO, "prio", true } },
	  .wordings = { "comm={name} pid={tid} prio={prio}$",
			"comm={name} pid={tid} prio={prio} group_dead={text}$",
			"task {name}:{tid} [{prio}]$" },
	  .perfetto = { 238, .fields = "comm pid tgid prio" }, .recorded_from = "sched",
	  .print = print_exit, .follow = follow_task },
	{ .kind = EVENT_PROCESS_NAME, .payload = PAYLOAD_TASK, .follow = follow_process_name },
	{ "lttng_statedump_process_state", EVENT_THREAD_INFO, PAYLOAD_TASK,
	  .fields = { { ROLE_TID, "tid" }, { ROLE_PID, "pid" }, { ROLE_NAME, "name" } },
	  .wordings = { "tid={tid} pid={pid} name={name}$" }, .print = print_thread_info,
	  .follow = follow_thread_info },
};

const struct tracker lifecycle_tracker = { events, COUNT_OF(events),
					   .state_size = sizeof(struct notes),
					   .clear = clear_notes };
