#include "query/fields.h"

static struct value number_value(int64_t number, int64_t none)
{
	return (struct value){ number == none ? VALUE_MISSING : VALUE_NUMBER, (long double)number };
}

static struct value name_value(const struct described_event *described, name_id name)
{
	return (struct value){ name ? VALUE_TEXT : VALUE_MISSING,
			       .text = names_text(described->info->names, name) };
}

struct value event_name_value(const struct described_event *described)
{
	struct value name = { VALUE_TEXT,
			      .text = names_text(described->info->types, described->event->type) };

	if (described->detail->name_at)
		name.alias = detail_string(described->detail, described->detail->name_at);
	if (word_is_among(name.text, "print tracing_mark_write"))
		return (struct value){ VALUE_TEXT, .text = "print", .alias = "tracing_mark_write" };
	return name;
}

static struct value switch_value(const struct described_event *described, const char *name)
{
	const struct event *event = described->event;

	if (word_is_among(name, "prev_pid prev_tid"))
		return number_value(event->tid, TID_NONE);
	if (word_is_among(name, "next_pid next_tid"))
		return number_value(event->sched_switch.next_tid, TID_NONE);
	if (word_is_among(name, "prev_comm next_comm"))
		return name_value(described, *name == 'p' ? event->comm : event->name);
	if (word_is_among(name, "prev_prio next_prio"))
		return number_value(*name == 'p' ? event->sched_switch.prev_prio :
						   event->sched_switch.next_prio,
				    PRIO_NONE);
	if (word_is_among(name, "prev_state"))
		return number_value(event->sched_switch.prev_state, -1);
	return (struct value){ VALUE_MISSING };
}

/* What the model took from the event, under the names that ftrace and LTTng give it. */
static struct value modelled_value(const struct described_event *described, const char *name)
{
	const struct event *event = described->event;
	bool is_fork = event->kind == EVENT_FORK;

	if (event->kind == EVENT_SWITCH)
		return switch_value(described, name);
	if (!event_kind_has_target_cpu(event->kind) && event->kind != EVENT_SET_PRIO && !is_fork &&
	    event->kind != EVENT_EXIT)
		return (struct value){ VALUE_MISSING };
	if (word_is_among(name, is_fork ? "child_tid child_pid" : "pid tid"))
		return number_value(event->task.tid, TID_NONE);
	if (word_is_among(name, is_fork ? "child_comm" : "comm"))
		return name_value(described, event->name);
	if (word_is_among(name, "prio newprio"))
		return number_value(event->task.prio, PRIO_NONE);
	if (word_is_among(name, event->kind == EVENT_MIGRATE ? "dest_cpu" : "target_cpu"))
		return number_value(event->task.cpu, CPU_NONE);
	return (struct value){ VALUE_MISSING };
}

static struct value context_value(const struct described_event *described, const char *name)
{
	const struct event *event = described->event;

	if (word_is_among(name, "cpu_id"))
		return number_value(event->cpu, CPU_NONE);
	if (word_is_among(name, "tid vtid common_pid"))
		return number_value(event->tid, TID_NONE);
	if (word_is_among(name, "pid vpid"))
		return number_value(event->pid, TID_NONE);
	return name_value(described, word_is_among(name, "procname") ? event->comm : NAME_NONE);
}

static struct value recorded_value(const struct detail *detail, enum field_scope scope,
				   const char *name)
{
	const struct detail_field *field = detail_find(detail, scope, name);

	if (!field)
		return (struct value){ VALUE_MISSING };
	if (field->form == FORM_TEXT)
		return (struct value){ VALUE_TEXT, .text = detail_string(detail, field->text_at) };
	if (field->form == FORM_REAL)
		return (struct value){ VALUE_NUMBER, field->real };
	return (struct value){ VALUE_NUMBER,
			       field->form == FORM_SIGNED ? (long double)field->number :
							    (long double)(uint64_t)field->number,
			       field->text_at ? detail_string(detail, field->text_at) : NULL };
}

struct value event_field_value(const struct described_event *described, enum field_scope scope,
			       const char *name)
{
	struct value recorded = recorded_value(described->detail, scope, name);
	struct value modelled = { VALUE_MISSING };

	if (scope == SCOPE_ANY || scope == SCOPE_PAYLOAD)
		modelled = modelled_value(described, name);
	/* In text, a thread's name can look like more fields, so trust the model's reading. */
	if (modelled.kind && (!recorded.kind || described->detail->wording_at))
		return modelled;
	return recorded.kind || scope == SCOPE_PAYLOAD ? recorded : context_value(described, name);
}
