#include "cli/subjects.h"

#include "analysis/query.h"

static bool has_any(const struct survey *survey, enum event_kind first, enum event_kind last)
{
	for (enum event_kind kind = first; kind <= last; kind++)
		if (survey_has(survey, kind))
			return true;
	return false;
}

static bool has_switches(const struct survey *survey)
{
	return survey_has(survey, EVENT_SWITCH);
}

static bool has_calls(const struct survey *survey)
{
	return has_any(survey, EVENT_CALL_ENTRY, EVENT_SLICE_END);
}

static bool has_handlers(const struct survey *survey)
{
	return has_any(survey, EVENT_IRQ_ENTRY, EVENT_NMI) ||
	       has_any(survey, EVENT_TIMER_ENTRY, EVENT_WORK_EXIT);
}

static bool has_power(const struct survey *survey)
{
	return has_any(survey, EVENT_IDLE, EVENT_WAKE_UNLOCK);
}

const struct subject subjects[SUBJECT_COUNT] = {
	{ "waits", "wait", "waits", KINDS_OF_WAITS, 0, BY_THREAD, has_switches },
	{ "states", "interval", "intervals", KINDS_OF_STATES, 0, BY_THREAD | BY_KIND,
	  has_switches },
	{ "calls", "call", "calls", KINDS_OF_CALLS, 0, BY_NAME, has_calls,
	  "with uftrace or function_graph, or mark slices as atrace does" },
	{ "irqs", "handler's run", "runs of handlers", KINDS_OF_IRQS, KINDS_OF_IRQ_DELAYS,
	  BY_NAME | BY_KIND, has_handlers, "the groups irq, irq_vectors, timer and workqueue" },
	{ "power", "power state", "power states", KINDS_OF_POWER, KINDS_OF_POWER_DETAILS,
	  BY_NAME | BY_KIND, has_power, "the groups power and rpm" },
};
