/* Power events that only old and patched kernels have. cpus.c and devices.c follow them. */
#include "model/power/residency.h"

static bool enters_c_state(const struct event *event, const struct role_values *values)
{
	enum { POWER_C_STATE = 1 };

	(void)values;
	return event->idle.detail == POWER_C_STATE;
}

static const struct catalog_entry events[] = {
	{ "power_start", EVENT_OLD_IDLE_ENTRY, PAYLOAD_IDLE,
	  .fields = { { ROLE_NUMBER, "state" },
		      { ROLE_CPU, "cpu_id", true },
		      { ROLE_DURATION, "type" } },
	  .wordings = { "type={duration} state={number} cpu_id={cpu}",
			"type={duration} state={number}$" },
	  .accepts = enters_c_state },
	{ "power_end", EVENT_OLD_IDLE_EXIT, PAYLOAD_IDLE,
	  .fields = { { ROLE_CPU, "cpu_id", true } }, .wordings = { "cpu_id={cpu}", ANY_WORDING } },
	{ "power_frequency", EVENT_FREQUENCY, PAYLOAD_IDLE,
	  .fields = { { ROLE_NUMBER, "state" }, { ROLE_CPU, "cpu_id", true } },
	  .wordings = { "type={duration} state={number} cpu_id={cpu}",
			"type={duration} state={number}$" },
	  .accepts = has_power_state },
	{ "menu_select", EVENT_IDLE_FORECAST, PAYLOAD_IDLE,
	  .fields = { { ROLE_NUMBER, "expected" }, { ROLE_DURATION, "predicted" } },
	  .wordings = { "expected:{number} predicted {duration}" }, .accepts = has_power_state },
	{ "runtime_pm_status", EVENT_DEVICE_STATUS, PAYLOAD_DEVICE,
	  .fields = { { ROLE_NAME, "dev devname" }, { ROLE_NUMBER, "status" } },
	  .wordings = { "{text}dev={name} status={old_name}$" } },
	{ "runtime_pm_usage", EVENT_DEVICE_USAGE, PAYLOAD_DEVICE,
	  .fields = { { ROLE_NAME, "dev devname" }, { ROLE_DURATION, "usage" } },
	  .wordings = { "{text}dev={name} usage={duration}" } },
	{ "wakelock_lock", EVENT_WAKE_LOCK, PAYLOAD_DEVICE, .fields = { { ROLE_NAME, "name" } },
	  .wordings = { "name={name} type={int}", "name={name}$" } },
	{ "wakelock_unlock", EVENT_WAKE_UNLOCK, PAYLOAD_DEVICE, .fields = { { ROLE_NAME, "name" } },
	  .wordings = { "name={name}$" } },
};

const struct tracker old_power_tracker = { events, COUNT_OF(events) };
