/* CPUs' idle states and frequencies. */
#include "model/power/residency.h"

struct cpu_power {
	struct residency idle;
	struct residency frequency;
	uint8_t idle_event; /* the kind that entered the state */
	struct idle_forecast forecast;
	struct interval last_idle;
};

struct power {
	ARRAY(struct cpu_power) cpus;
	struct map idle_names; /* by state */
};

static struct power *power_of(const struct model *model)
{
	return tracker_state(model, TRACKER_cpu_power);
}

static void clear_power(void *state)
{
	struct power *power = state;

	free(power->cpus.items);
	map_clear(&power->idle_names);
}

static name_id idle_name(struct model *model, int32_t state)
{
	name_id name = map_get(&power_of(model)->idle_names, (uint32_t)state);

	if (!name)
		map_put(&power_of(model)->idle_names, (uint32_t)state,
			name = names_printf(tracker_names(model), "state %d", state));
	return name;
}

/* An entry also ends a state whose exit was missed. */
static void change_idle(struct model *model, struct cpu_power *power, uint16_t cpu,
			const struct event *event)
{
	bool enters = event->kind != EVENT_OLD_IDLE_EXIT && event->idle.state >= 0;

	/* For some years the kernel logged each entry both ways. */
	if (enters && power->idle.name && power->idle_event != event->kind)
		return;
	if (power->idle.name) {
		power->last_idle = interval_of_nobody(KIND_IDLE, power->idle.name, cpu,
						      power->idle.since_ns, model_now(model));
		power->last_idle.forecast = power->forecast;
		power->forecast.known = false;
		emit_on_cpu(model, &power->last_idle);
	}
	power->idle =
		(struct residency){ model_now(model),
				    enters ? idle_name(model, event->idle.state) : NAME_NONE };
	power->idle_event = event->kind;
}

/* The event follows the idle period that it is about. */
static void repeat_as_miss(struct model *model, struct cpu_power *power, const struct event *event)
{
	struct interval miss = power->last_idle;
	const char *label = event->name ? names_text(tracker_names(model), event->name) : "";

	if (miss.name != idle_name(model, event->idle.state))
		return;
	miss.kind = KIND_MISSED;
	miss.name = names_printf(tracker_names(model), "state %d too %s", event->idle.state,
				 event->idle.detail || strcmp(label, "below") == 0 ? "shallow" :
										     "deep");
	power->last_idle.name = NAME_NONE;
	emit_on_cpu(model, &miss);
}

static void follow_power(struct model *model, const struct event *event)
{
	uint16_t cpu = event_idle_cpu(event);

	if (cpu == CPU_NONE)
		return;
	ARRAY_EXTEND(&power_of(model)->cpus, (size_t)cpu + 1);
	struct cpu_power *power = &power_of(model)->cpus.items[cpu];
	if (event->kind == EVENT_FREQUENCY)
		residency_change(model, &power->frequency, KIND_FREQ, cpu, model_now(model),
				 names_printf(tracker_names(model), "%d kHz", event->idle.state));
	else if (event->kind == EVENT_IDLE_MISS)
		repeat_as_miss(model, power, event);
	else if (event->kind == EVENT_IDLE_FORECAST)
		power->forecast = (struct idle_forecast){ MAX(event->idle.state, 0),
							  MAX(event->idle.detail, 0), true };
	else
		change_idle(model, power, cpu, event);
}

/* The last idle state has no length to count, but a picture must not show its CPU as awake. */
static void finish_power(struct model *model)
{
	foreach (power, &power_of(model)->cpus) {
		uint16_t cpu = (uint16_t)(power - power_of(model)->cpus.items);
		struct interval idle = interval_of_nobody(KIND_IDLE, power->idle.name, cpu,
							  power->idle.since_ns, model_now(model));

		residency_change(model, &power->frequency, KIND_FREQ, cpu, model_now(model),
				 NAME_NONE);
		if (idle.name && interval_length(&idle))
			show_unfinished(model, &idle);
	}
}

static const struct catalog_entry events[] = {
	{ "cpu_idle", EVENT_IDLE, PAYLOAD_IDLE,
	  .fields = { { ROLE_NUMBER, "state" }, { ROLE_CPU, "cpu_id", true } },
	  .wordings = { "state={number} cpu_id={cpu}" },
	  .perfetto = { 13, .fields = "state cpu_id" }, .recorded_from = "power",
	  .accepts = has_power_state, .follow = follow_power },
	{ "cpu_frequency", EVENT_FREQUENCY, PAYLOAD_IDLE,
	  .fields = { { ROLE_NUMBER, "state" }, { ROLE_CPU, "cpu_id", true } },
	  .wordings = { "state={number} cpu_id={cpu}" },
	  .perfetto = { 11, .fields = "state cpu_id" }, .recorded_from = "power",
	  .accepts = has_power_state, .follow = follow_power },
	{ "cpu_idle_miss", EVENT_IDLE_MISS, PAYLOAD_IDLE,
	  .fields = { { ROLE_NUMBER, "state" },
		      { ROLE_CPU, "cpu_id", true },
		      { ROLE_DURATION, "below" } },
	  .wordings = { "cpu_id={cpu} state={number} type={name}$",
			"cpu_id={cpu} state={number} below={duration}" },
	  .accepts = has_power_state, .follow = follow_power },
	/* old_events.c declares these. */
	{ .kind = EVENT_OLD_IDLE_ENTRY, .follow = follow_power },
	{ .kind = EVENT_OLD_IDLE_EXIT, .follow = follow_power },
	{ .kind = EVENT_IDLE_FORECAST, .follow = follow_power },
};

const struct tracker cpu_power_tracker = { events,
					   COUNT_OF(events),
					   .kinds = KINDS_OF_POWER,
					   .detail_kinds = KINDS_OF_POWER_DETAILS,
					   .state_size = sizeof(struct power),
					   .finish = finish_power,
					   .clear = clear_power };
