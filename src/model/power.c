/* CPUs' idle states and frequencies. */
#include "model/power.h"

#include "base/text.h"

struct power *power_new(void)
{
	return NEW(struct power);
}

void power_free(struct power *power)
{
	if (!power)
		return;
	free(power->cpus.items);
	free(power->devices.items);
	map_clear(&power->device_positions);
	map_clear(&power->idle_names);
	free(power);
}

name_id power_name(struct model *model, const char *format, ...)
{
	struct text text = { 0 };
	va_list arguments;
	name_id name;

	va_start(arguments, format);
	text_vprintf(&text, format, arguments);
	va_end(arguments);
	name = names_intern(model->names, span_of(text_string(&text)));
	text_clear(&text);
	return name;
}

void residence_change(struct model *model, struct residence *residence, enum interval_kind kind,
		      uint16_t cpu, int64_t time_ns, name_id name)
{
	struct interval interval = interval_of_nobody(
		kind, residence->name, cpu, residence->since_ns, MAX(time_ns, residence->since_ns));
	bool overlaps_gap =
		interval.start_ns < model->coverage.gap_end_ns || model->coverage.is_cut;

	if (name == residence->name && !overlaps_gap)
		return;
	if (residence->name)
		emit_unless(model, &interval, overlaps_gap);
	*residence = (struct residence){ interval.end_ns, name };
}

static name_id idle_name(struct model *model, int32_t state)
{
	name_id name = map_get(&model->power->idle_names, (uint32_t)state);

	if (!name)
		map_put(&model->power->idle_names, (uint32_t)state,
			name = power_name(model, "state %d", state));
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
						      power->idle.since_ns, model->now_ns);
		power->last_idle.forecast = power->forecast;
		power->forecast.known = false;
		emit_on_cpu(model, &power->last_idle);
	}
	power->idle =
		(struct residence){ model->now_ns,
				    enters ? idle_name(model, event->idle.state) : NAME_NONE };
	power->idle_event = event->kind;
}

/* The event follows the stay that it is about. */
static void repeat_as_miss(struct model *model, struct cpu_power *power, const struct event *event)
{
	struct interval miss = power->last_idle;
	const char *label = event->name ? names_text(model->names, event->name) : "";

	if (miss.name != idle_name(model, event->idle.state))
		return;
	miss.kind = KIND_MISSED;
	miss.name =
		power_name(model, "state %d too %s", event->idle.state,
			   event->idle.detail || strcmp(label, "below") == 0 ? "shallow" : "deep");
	power->last_idle.name = NAME_NONE;
	emit_on_cpu(model, &miss);
}

void follow_power(struct model *model, const struct event *event)
{
	struct cpu_power *power;
	uint16_t cpu;

	if (event->kind >= EVENT_DEVICE_STATUS) {
		follow_device(model, event);
		return;
	}
	cpu = event->idle.cpu != CPU_NONE ? event->idle.cpu : event->cpu;
	if (cpu == CPU_NONE)
		return;
	ARRAY_EXTEND(&model->power->cpus, (size_t)cpu + 1);
	power = &model->power->cpus.items[cpu];
	if (event->kind == EVENT_FREQUENCY)
		residence_change(model, &power->frequency, KIND_FREQ, cpu, model->now_ns,
				 power_name(model, "%d kHz", event->idle.state));
	else if (event->kind == EVENT_IDLE_MISS)
		repeat_as_miss(model, power, event);
	else if (event->kind == EVENT_IDLE_FORECAST)
		power->forecast = (struct idle_forecast){ MAX(event->idle.state, 0),
							  MAX(event->idle.detail, 0), true };
	else
		change_idle(model, power, cpu, event);
}

void finish_power(struct model *model)
{
	for (size_t cpu = 0; cpu < model->power->cpus.count; cpu++)
		residence_change(model, &model->power->cpus.items[cpu].frequency, KIND_FREQ,
				 (uint16_t)cpu, model->now_ns, NAME_NONE);
	finish_devices(model);
}
