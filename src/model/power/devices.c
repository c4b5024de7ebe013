/* Devices' runtime power management, and wake locks. */
#include "model/power/residency.h"

#include <ctype.h>

enum { RPM_ASYNC = 1, RPM_AUTO = 8 };
enum { RETURNS_DONE, RETURNS_ALREADY };

/* An attempt to suspend that only sets a timer returns far sooner. */
#define SURELY_SUSPENDING_NS NS_PER_MS
#define STATUS_LENGTH_LIMIT 32

/* A call of rpm_suspend(), rpm_resume() or rpm_idle() that has not returned. */
struct attempt {
	int64_t start_ns;
	int32_t tid;
	int32_t flags;
	uint8_t kind;
};

#define ATTEMPT_LIMIT 8

struct device {
	name_id name;
	struct residency status;
	struct residency usage;
	struct residency wake_lock;
	bool states_its_status;
	/* The start and end of an attempt that either suspended it or only set a timer; or 0. */
	int64_t doubt_ns[2];
	size_t attempt_count;
	struct attempt attempts[ATTEMPT_LIMIT];
};

struct devices {
	KEYED_ARRAY(struct device) by_name;
};

static void clear_devices(void *state)
{
	KEYED_CLEAR(&((struct devices *)state)->by_name);
}

/* A NULL status is one that is not known. */
static void set_status(struct model *model, struct device *device, int64_t time_ns,
		       const char *status)
{
	residency_change(model, &device->status, KIND_DEVICE, CPU_NONE, time_ns,
			 status ? names_printf(tracker_names(model), "%s %s",
					       names_text(tracker_names(model), device->name),
					       status) :
				  NAME_NONE);
}

static void take_status(struct model *model, struct device *device, const struct event *event)
{
	static const char *const by_number[] = { "active", "resuming", "suspended", "suspending" };
	uint32_t number = (uint32_t)event->device.number;
	char status[STATUS_LENGTH_LIMIT] = "invalid";

	if (event->device.label) {
		struct span label = span_of(names_text(tracker_names(model), event->device.label));
		size_t length = 0;

		span_take(&label, "RPM_");
		for (; length < MIN(span_length(label), sizeof(status) - 1); length++)
			status[length] = (char)tolower((unsigned char)label.start[length]);
		status[length] = '\0';
	}
	device->states_its_status = true;
	device->doubt_ns[1] = 0;
	set_status(model, device, model_now(model),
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
		set_status(model, device, model_now(model), resumes ? "active" : "suspended");
	} else if (attempt->flags & RPM_ASYNC) {
		return;
	} else if (resumes) {
		set_status(model, device, attempt->start_ns, "resuming");
		set_status(model, device, model_now(model), "active");
	} else {
		device->doubt_ns[0] = attempt->start_ns;
		device->doubt_ns[1] = model_now(model);
		if (!(attempt->flags & RPM_AUTO) ||
		    model_now(model) - attempt->start_ns >= SURELY_SUSPENDING_NS)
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
		if (!device->states_its_status && !tracker_has_gap_since(model, attempt->start_ns))
			infer_status(model, device, attempt, event->device.number);
		drop_attempt(device, place);
		return;
	}
}

static void follow_device(struct model *model, const struct event *event)
{
	struct devices *devices = tracker_state(model, TRACKER_device);

	if (!event->name)
		return;
	struct device *device = KEYED_FIND_OR_ADD(&devices->by_name, event->name);
	device->name = event->name;
	if (event->kind == EVENT_DEVICE_STATUS) {
		take_status(model, device, event);
	} else if (event->kind == EVENT_RPM_RETURN) {
		take_return(model, device, event);
	} else if (event->kind == EVENT_WAKE_LOCK || event->kind == EVENT_WAKE_UNLOCK) {
		residency_change(model, &device->wake_lock, KIND_WAKELOCK, CPU_NONE,
				 model_now(model),
				 event->kind == EVENT_WAKE_LOCK ? event->name : NAME_NONE);
	} else {
		residency_change(model, &device->usage, KIND_USAGE, CPU_NONE, model_now(model),
				 names_printf(tracker_names(model), "%s usage %d",
					      names_text(tracker_names(model), event->name),
					      event->device.usage));
		if (event->kind == EVENT_DEVICE_USAGE)
			return;
		if (device->attempt_count == ATTEMPT_LIMIT)
			drop_attempt(device, 0);
		device->attempts[device->attempt_count++] =
			(struct attempt){ model_now(model), event->tid, event->device.number,
					  event->kind };
	}
}

static void finish_devices(struct model *model)
{
	struct devices *devices = tracker_state(model, TRACKER_device);

	foreach (device, &devices->by_name) {
		set_status(model, device,
			   device->doubt_ns[1] ? device->doubt_ns[0] : model_now(model), NULL);
		residency_change(model, &device->usage, KIND_USAGE, CPU_NONE, model_now(model),
				 NAME_NONE);
		residency_change(model, &device->wake_lock, KIND_WAKELOCK, CPU_NONE,
				 model_now(model), NAME_NONE);
	}
}

#define ATTEMPT                                                                      \
	PAYLOAD_DEVICE,                                                              \
		.fields = { { ROLE_NAME, "name" },                                   \
			    { ROLE_NUMBER, "flags" },                                \
			    { ROLE_DURATION, "usage_count" } },                      \
		.wordings = { "{name} flags-{hex_number} cnt-{duration}",            \
			      "name={name} flags={number} usage_count={duration}" }, \
		.follow = follow_device

static const struct catalog_entry events[] = {
	{ "rpm_status", EVENT_DEVICE_STATUS, PAYLOAD_DEVICE,
	  .fields = { { ROLE_NAME, "name" }, { ROLE_NUMBER, "status" } },
	  .wordings = { "name={name} status={number}$", "{name} status={old_name}$" },
	  .perfetto = { 489, .fields = "name status" }, .follow = follow_device },
	{ "rpm_usage", EVENT_DEVICE_USAGE, ATTEMPT },
	{ "rpm_suspend", EVENT_RPM_SUSPEND, ATTEMPT },
	{ "rpm_resume", EVENT_RPM_RESUME, ATTEMPT },
	{ "rpm_idle", EVENT_RPM_IDLE, ATTEMPT },
	{ "rpm_return_int", EVENT_RPM_RETURN, PAYLOAD_DEVICE,
	  .fields = { { ROLE_NAME, "name" }, { ROLE_NUMBER, "ret" } },
	  .wordings = { "name={name} ip={text} ret={number}", "{text}:{name} ret={number}$" },
	  .follow = follow_device },
	{ "wakeup_source_activate", EVENT_WAKE_LOCK, PAYLOAD_DEVICE,
	  .fields = { { ROLE_NAME, "name" } },
	  .wordings = { "name={name} state={text}$", "{name} state={text}$" },
	  .perfetto = { 404, .fields = "name state" }, .follow = follow_device },
	{ "wakeup_source_deactivate", EVENT_WAKE_UNLOCK, PAYLOAD_DEVICE,
	  .fields = { { ROLE_NAME, "name" } },
	  .wordings = { "name={name} state={text}$", "{name} state={text}$" },
	  .perfetto = { 405, .fields = "name state" }, .follow = follow_device },
};

const struct tracker device_tracker = { events,
					COUNT_OF(events),
					.kinds = KINDS_OF_POWER,
					.detail_kinds = KINDS_OF_POWER_DETAILS,
					.state_size = sizeof(struct devices),
					.finish = finish_devices,
					.clear = clear_devices };
