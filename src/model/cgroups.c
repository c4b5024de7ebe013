/* Which cgroup each thread is in, as far as events show it. */
#include "model/state.h"

static void follow_note(struct model *model, const struct event *event)
{
	struct thread *thread = threads_find(&model->threads, event->tid);

	if (thread && !thread_is_exiting(thread))
		thread->cgroup = event->name;
}

/* The other roots are those of version 1, and no event says which of them has the CPU's limits. */
static void follow_attach(struct model *model, const struct event *event)
{
	struct thread *thread = threads_find(&model->threads, tid_checked(event->numbers.first));

	if (thread && !event->numbers.second && event->name)
		thread->cgroup = event->name;
}

static const struct catalog_entry events[] = {
	{ .kind = EVENT_CGROUP, .payload = PAYLOAD_NAME_ONLY, .follow = follow_note },
	{ "cgroup_attach_task",
	  .fields = { { ROLE_DURATION, "dst_root" },
		      { ROLE_NUMBER, "pid" },
		      { ROLE_NAME, "dst_path" } },
	  .wordings = { "dst_root={duration} {text}dst_path={name} pid={number}",
			"dst_root={duration} {text}pid={number} dst_path={name} comm={text}$",
			ANY_WORDING },
	  .has_more_fields = true, .recorded_from = "cgroup", .is_not_light = true,
	  .follow = follow_attach },
};

const struct tracker cgroup_tracker = { events, COUNT_OF(events), .gives_clues = true };
