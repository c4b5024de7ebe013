#include "event/catalog.h"

#include <assert.h>

#define ENTRY_LIMIT 512

static struct catalog_entry entries[ENTRY_LIMIT];
static size_t entry_count;
static const struct catalog_entry *by_kind[EVENT_KIND_COUNT];

enum event_kind catalog_add(const struct catalog_entry *declared)
{
	static unsigned next_kind = EVENT_FIRST_UNNAMED;
	struct catalog_entry *entry = &entries[entry_count++];

	assert(entry_count <= ENTRY_LIMIT && next_kind < EVENT_KIND_COUNT);
	*entry = *declared;
	entry->kind = entry->kind ? entry->kind : next_kind++;
	entry->perfetto.name = entry->event;
	if (!by_kind[entry->kind] || (entry->event && !by_kind[entry->kind]->event))
		by_kind[entry->kind] = entry;
	return entry->kind;
}

const struct catalog_entry *catalog_of_kind(enum event_kind kind)
{
	static const struct catalog_entry undeclared = { .payload = PAYLOAD_NAME_ONLY };

	return by_kind[kind] ? by_kind[kind] : &undeclared;
}

const struct catalog_entry *catalog_named(struct span bare_name)
{
	const struct catalog_entry *family = NULL;

	for (const struct catalog_entry *entry = entries; entry < entries + entry_count; entry++) {
		if (entry->event && span_equals(bare_name, entry->event))
			return entry;
		if (entry->event && entry->is_prefix && span_starts(bare_name, entry->event))
			family = entry;
	}
	return family;
}

const struct catalog_entry *catalog_of_perfetto_id(uint32_t id)
{
	for (size_t i = 0; id && i < entry_count; i++)
		if (entries[i].perfetto.id == id)
			return &entries[i];
	return NULL;
}

struct meaning catalog_find(struct span bare_name, struct names *names)
{
	const struct catalog_entry *entry = catalog_named(bare_name);

	if (!entry)
		return (struct meaning){ NULL, EVENT_OTHER, NAME_NONE };
	if (entry->is_prefix && span_take(&bare_name, entry->event))
		return (struct meaning){ entry, entry->kind, names_intern(names, bare_name) };
	return (struct meaning){ entry, entry->kind,
				 entry->subject ? names_intern(names, span_of(entry->subject)) :
						  NAME_NONE };
}

struct span catalog_bare_name(struct span name)
{
	static const char *const lttng_prefixes[][2] = {
		{ "irq_", "softirq_" },		{ "irq_", "tasklet_" },	  { "power_", "cpu_" },
		{ "power_", "wakeup_source_" }, { "timer_", "hrtimer_" }, { "timer_", "itimer_" },
		{ "x86_irq_vectors_", "" },
	};
	struct span system = span_split(&name, ':');
	struct span event = span_split(&name, ':');

	/* Perf's "cycles:ppp" has modifiers where "sched:sched_switch" has the event. */
	for (const char *at = event.start; at < event.end; at++)
		if (!strchr("ukhIGHpPSDWeb", *at))
			return event;
	for (size_t i = 0; i < COUNT_OF(lttng_prefixes); i++) {
		struct span rest = system;

		if (span_take(&rest, lttng_prefixes[i][0]) &&
		    span_starts(rest, lttng_prefixes[i][1]))
			return rest;
	}
	return system;
}

bool catalog_bind(const struct catalog_entry *entry,
		  int (*find)(void *owner, struct span name, enum role role), void *owner,
		  int places[ROLE_COUNT])
{
	for (int role = 0; role < ROLE_COUNT; role++)
		places[role] = -1;
	for (const struct catalog_field *wanted = entry->fields; wanted->role; wanted++) {
		int place = -1;

		for (struct span names = span_of(wanted->names);
		     place < 0 && !span_is_empty(names);)
			place = find(owner, span_split(&names, ' '), wanted->role);
		for (int role = 0; role < ROLE_COUNT; role++)
			if (places[role] == place)
				place = -1;
		if (place < 0 && !wanted->optional)
			return false;
		places[wanted->role] = place;
	}
	return true;
}

bool catalog_is_telling_frame(struct span function)
{
	static const char *const generic[] = { "schedule",     "sched_switch",
					       "trace_",       "traceiter",
					       "wait_for_com", "bit_wait",
					       "wait_on_bit",  NULL };

	return !span_has_any(function, generic) && !span_is_empty(function) &&
	       !strchr("0<[", *function.start);
}

enum event_context catalog_context_of_frame(struct span function)
{
	static const struct {
		const char *start;
		enum event_context context;
	} frames[] = {
		{ "hrtimer_wakeup", CONTEXT_IRQ },
		{ "hrtimer_interrupt", CONTEXT_IRQ },
		{ "handle_irq_event", CONTEXT_IRQ },
		{ "generic_handle_", CONTEXT_IRQ },
		{ "do_IRQ", CONTEXT_IRQ },
		{ "common_interrupt", CONTEXT_IRQ },
		{ "smp_apic_timer_interrupt", CONTEXT_IRQ },
		{ "smp_call_function_single_interrupt", CONTEXT_IRQ },
		{ "smp_reschedule_interrupt", CONTEXT_IRQ },
		{ "smp_irq_work_interrupt", CONTEXT_IRQ },
		{ "sysvec_", CONTEXT_IRQ },
		{ "asm_sysvec_", CONTEXT_IRQ },
		{ "gic_handle_irq", CONTEXT_IRQ },
		{ "process_timeout", CONTEXT_SOFTIRQ },
		{ "run_timer_softirq", CONTEXT_SOFTIRQ },
		{ "__do_softirq", CONTEXT_SOFTIRQ },
		{ "__softirqentry_text_start", CONTEXT_SOFTIRQ },
		{ "handle_softirqs", CONTEXT_SOFTIRQ },
		{ "do_syscall_64", CONTEXT_TASK },
		{ "el0_svc", CONTEXT_TASK },
		{ "ret_from_fork", CONTEXT_TASK },
	};

	for (size_t i = 0; i < COUNT_OF(frames); i++)
		if (span_starts(function, frames[i].start))
			return frames[i].context;
	return CONTEXT_UNKNOWN;
}
