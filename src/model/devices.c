/* Devices' runtime power management, and wake locks. */
#include "model/power.h"

#include <ctype.h>

enum { RPM_ASYNC = 1, RPM_AUTO = 8 };
enum { RETURNS_DONE, RETURNS_ALREADY };

/* An attempt to suspend that only sets a timer returns far sooner. */
#define SURELY_SUSPENDING_NS NS_PER_MS
#define STATUS_LENGTH_LIMIT 32

static struct device *device_of(struct power *power, name_id name)
{
	uint32_t position = map_get(&power->device_positions, name);

	if (!position) {
		ARRAY_PUSH(&power->devices, (struct device){ name });
		map_put(&power->device_positions, name, position = (uint32_t)power->devices.count);
	}
	return &power->devices.items[position - 1];
}

/* A NULL status is one that is not known. */
static void set_status(struct model *model, struct device *device, int64_t time_ns,
		       const char *status)
{
	residence_change(model, &device->status, KIND_DEVICE, CPU_NONE, time_ns,
			 status ? power_name(model, "%s %s", names_text(model->names, device->name),
					     status) :
				  NAME_NONE);
}

static void take_status(struct model *model, struct device *device, const struct event *event)
{
	static const char *const by_number[] = { "active", "resuming", "suspended", "suspending" };
	uint32_t number = (uint32_t)event->device.number;
	char status[STATUS_LENGTH_LIMIT] = "invalid";

	if (event->device.label) {
		struct span label = span_of(names_text(model->names, event->device.label));
		size_t length = 0;

		span_take(&label, "RPM_");
		for (; length < MIN(span_length(label), sizeof(status) - 1); length++)
			status[length] = (char)tolower((unsigned char)label.start[length]);
		status[length] = '\0';
	}
	device->states_its_status = true;
	device->doubt_ns[1] = 0;
	set_status(model, device, model->now_ns,
		   !event->device.label && number < COUNT_OF(by_number) ? by_number[number] :
									  status);
}

static void settle_doubt(struct model *model, struct device *device, bool it_suspended)
{
	if (device->doubt_ns[1] && it_suspended) {
		set_status(model, device, device->doubt_ns[0], "suspending");
		set_status(model, device, device->doubt_ns[1], "suspended");
	}
	device->doubt_ns[1] = 0;
}

/* Without rpm_status, what the attempts return is all there is to tell the status by. */
static void infer_status(struct model *model, struct device *device, const struct attempt *attempt,
			 int32_t result)
{
	bool resumes = attempt->kind == EVENT_RPM_RESUME;
	bool was_suspended = resumes == (result == RETURNS_DONE);

	if (attempt->kind == EVENT_RPM_IDLE ||
	    (result != RETURNS_DONE && result != RETURNS_ALREADY))
		return;
	settle_doubt(model, device, was_suspended);
	if (result == RETURNS_ALREADY) {
		set_status(model, device, model->now_ns, resumes ? "active" : "suspended");
	} else if (attempt->flags & RPM_ASYNC) {
		return;
	} else if (resumes) {
		set_status(model, device, attempt->start_ns, "resuming");
		set_status(model, device, model->now_ns, "active");
	} else {
		device->doubt_ns[0] = attempt->start_ns;
		device->doubt_ns[1] = model->now_ns;
		if (!(attempt->flags & RPM_AUTO) ||
		    model->now_ns - attempt->start_ns >= SURELY_SUSPENDING_NS)
			settle_doubt(model, device, true);
	}
}

static void drop_attempt(struct device *device, size_t place)
{
	memmove(&device->attempts[place], &device->attempts[place + 1],
		(--device->attempt_count - place) * sizeof(*device->attempts));
}

static void take_return(struct model *model, struct device *device, const struct event *event)
{
	for (size_t place = device->attempt_count; place-- > 0;) {
		const struct attempt *attempt = &device->attempts[place];

		if (attempt->tid != event->tid)
			continue;
		if (!device->states_its_status && attempt->start_ns >= model->coverage.gap_end_ns)
			infer_status(model, device, attempt, event->device.number);
		drop_attempt(device, place);
		return;
	}
}

void follow_device(struct model *model, const struct event *event)
{
	struct device *device = event->name ? device_of(model->power, event->name) : NULL;

	if (!device)
		return;
	if (event->kind == EVENT_DEVICE_STATUS) {
		take_status(model, device, event);
	} else if (event->kind == EVENT_RPM_RETURN) {
		take_return(model, device, event);
	} else if (event->kind == EVENT_WAKE_LOCK || event->kind == EVENT_WAKE_UNLOCK) {
		residence_change(model, &device->wake_lock, KIND_WAKELOCK, CPU_NONE, model->now_ns,
				 event->kind == EVENT_WAKE_LOCK ? event->name : NAME_NONE);
	} else {
		residence_change(model, &device->usage, KIND_USAGE, CPU_NONE, model->now_ns,
				 power_name(model, "%s usage %d",
					    names_text(model->names, event->name),
					    event->device.usage));
		if (event->kind == EVENT_DEVICE_USAGE)
			return;
		if (device->attempt_count == ATTEMPT_LIMIT)
			drop_attempt(device, 0);
		device->attempts[device->attempt_count++] =
			(struct attempt){ model->now_ns, event->tid, event->device.number,
					  event->kind };
	}
}

void finish_devices(struct model *model)
{
	for (size_t i = 0; i < model->power->devices.count; i++) {
		struct device *device = &model->power->devices.items[i];

		set_status(model, device, device->doubt_ns[1] ? device->doubt_ns[0] : model->now_ns,
			   NULL);
		residence_change(model, &device->usage, KIND_USAGE, CPU_NONE, model->now_ns,
				 NAME_NONE);
		residence_change(model, &device->wake_lock, KIND_WAKELOCK, CPU_NONE, model->now_ns,
				 NAME_NONE);
	}
}
