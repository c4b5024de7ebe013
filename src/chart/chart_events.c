#include "chart/chart_tracks.h"

#include "model/tracker.h"
#include "output/units.h"

#include <inttypes.h>
#include <stdio.h>

/* Beyond this many, the oldest is dropped, because its end event was probably lost. */
#define OPENING_LIMIT 256
#define OWNER_OF_CALLS 0

bool chart_events_want_details(const struct model *model)
{
	static const char *const types[] = { "function", "spi_message_start", "spi_transfer_start",
					     "runtime_pm_status", "runtime_pm_usage" };

	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (survey_count_of(model_survey(model), model_info(model), types[i]))
			return true;
	return false;
}

static uint32_t thread_of(const struct chart_events *events, const struct event *event)
{
	const struct thread *thread =
		event->tid > 0 ? threads_find(model_threads(events->model), event->tid) : NULL;

	return thread ? thread->id : 0;
}

static void put_instant(struct chart_events *events, label_id label)
{
	if (events->instants.items[label].who)
		chart_put(events->chart, (struct track_key){ label, .type = TRACK_TYPE_INSTANTS },
			  events->instants.items[label]);
}

static void add_instant(struct chart_events *events, label_id label, const struct event *event)
{
	ARRAY_EXTEND(&events->instants, (size_t)label + 1);
	struct segment *latest = &events->instants.items[label];
	if (latest->who && latest->start_ns == event->time_ns) {
		latest->who++;
		return;
	}
	put_instant(events, label);
	*latest = (struct segment){ event->time_ns, event->time_ns, thread_of(events, event), 1,
				    event->cpu };
}

static struct opening take_opening(struct openings *openings, size_t place)
{
	struct opening opening = openings->items[place];

	memmove(&openings->items[place], &openings->items[place + 1],
		(--openings->count - place) * sizeof(opening));
	return opening;
}

static void add_opening(struct openings *openings, struct opening opening)
{
	if (openings->count == OPENING_LIMIT)
		take_opening(openings, 0);
	ARRAY_PUSH(openings, opening);
}

/* A runtime-PM attempt returns in the thread that made it, innermost first. */
static void end_attempt(struct chart_events *events, label_id device, const struct event *event)
{
	for (size_t place = events->attempts.count; place-- > 0;) {
		struct opening attempt = events->attempts.items[place];

		if (attempt.row != device || attempt.owner != event->tid)
			continue;
		take_opening(&events->attempts, place);
		const char *words =
			PHRASE(text_printf, "%s = %d", catalog_of_kind(attempt.kind)->event,
			       event->device.number);
		chart_put_apart(
			events->chart, (struct track_key){ device, .type = TRACK_TYPE_CALLBACK },
			(struct segment){ attempt.start_ns, event->time_ns, 0,
					  chart_label_of_text(events->chart, span_of(words)),
					  event->cpu });
		return;
	}
}

/* SPI's queue is first in, first out. */
static void end_transfer(struct chart_events *events, int32_t owner, const struct event *event)
{
	for (size_t place = 0; place < events->transfers.count; place++) {
		struct opening transfer = events->transfers.items[place];

		if (transfer.owner != owner)
			continue;
		take_opening(&events->transfers, place);
		chart_put_apart(
			events->chart, (struct track_key){ transfer.row, .type = TRACK_TYPE_SPI },
			(struct segment){ transfer.start_ns, event->time_ns, .cpu = event->cpu });
		return;
	}
}

static struct span field_text(const struct detail *detail, const char *name)
{
	const struct detail_field *field = detail_find(detail, SCOPE_PAYLOAD, name);

	return span_of(field && field->text_at ? detail_string(detail, field->text_at) :
						 "function");
}

/* A line of the function tracer: "callee <-caller". */
static void add_function(struct chart_events *events, const struct event *event,
			 const struct detail *detail)
{
	struct span caller = field_text(detail, "parent_ip");
	struct span callee = field_text(detail, "ip");

	if (detail->wording_at) {
		caller = span_of(detail_string(detail, detail->wording_at));
		callee = span_split(&caller, ' ');
		span_take(&caller, "<-");
	}
	callee = span_split(&callee, '+');
	if (span_equals(callee, "spi_sync") || span_equals(callee, "spi_async"))
		add_opening(&events->transfers,
			    (struct opening){
				    event->time_ns,
				    chart_label_of_text(events->chart, span_split(&caller, '+')),
				    OWNER_OF_CALLS });
	else if (span_equals(callee, "spi_complete"))
		end_transfer(events, OWNER_OF_CALLS, event);
	else
		add_instant(events, chart_label_of_text(events->chart, callee), event);
}

/* The events spi_message_start and _done, and spi_transfer_start and _stop. */
static bool add_spi(struct chart_events *events, struct span type, const struct event *event,
		    const struct detail *detail)
{
	const struct detail_field *bus = detail_find(detail, SCOPE_PAYLOAD, "bus_num");
	const struct detail_field *chip = detail_find(detail, SCOPE_PAYLOAD, "chip_select");
	struct span wording = span_of(detail_string(detail, detail->wording_at));
	struct span unit = span_split(&type, '_');
	char name[96];

	if (!span_equals(type, "start") && !span_equals(type, "done") && !span_equals(type, "stop"))
		return false;
	wording = span_split(&wording, ' ');
	if (bus && chip)
		snprintf(name, sizeof(name), "spi%" PRId64 ".%" PRId64 " %.*ss", bus->number,
			 chip->number, SPAN_ARGS(unit));
	else
		snprintf(name, sizeof(name), "%.*s %.*ss", SPAN_ARGS(wording), SPAN_ARGS(unit));
	label_id row = chart_label_of_text(events->chart, span_of(name));
	if (span_equals(type, "start"))
		add_opening(&events->transfers,
			    (struct opening){ event->time_ns, row, (int32_t)row });
	else
		end_transfer(events, (int32_t)row, event);
	return true;
}

static void add_other(struct chart_events *events, const struct event *event,
		      const struct detail *detail)
{
	const struct names *types = model_info(events->model)->types;

	if (detail) {
		struct span type = span_of(names_text(types, event->type));

		if (span_equals(type, "function")) {
			add_function(events, event, detail);
			return;
		}
		if (span_take(&type, "spi_") && add_spi(events, type, event, detail))
			return;
	}
	ARRAY_EXTEND(&events->type_labels, (size_t)event->type + 1);
	if (!events->type_labels.items[event->type])
		events->type_labels.items[event->type] =
			chart_label_of_text(events->chart, span_of(names_text(types, event->type)));
	add_instant(events, events->type_labels.items[event->type], event);
}

/* Only the events of old kernels name a device's driver. */
static void note_driver(struct chart_events *events, const struct event *event,
			const struct detail *detail)
{
	const struct detail_field *field = detail_find(detail, SCOPE_PAYLOAD, "driver") ?:
						   detail_find(detail, SCOPE_PAYLOAD, "drivername");
	struct span driver =
		span_of(detail_string(detail, field ? field->text_at : detail->wording_at));

	if (!field && !span_take(&driver, "driver="))
		return;
	driver = field ? driver : span_split(&driver, ' ');
	if (!span_is_empty(driver))
		*KEYED_FIND_OR_ADD(&events->drivers, chart_label(events->chart, event->name)) =
			chart_label_of_text(events->chart, driver);
}

void chart_events_add(struct chart_events *events, const struct event *event,
		      const struct detail *detail)
{
	enum event_kind kind = event->kind;

	if (!trackers_kinds_of(kind))
		add_other(events, event, detail);
	else if (kind == EVENT_RPM_SUSPEND || kind == EVENT_RPM_RESUME || kind == EVENT_RPM_IDLE)
		add_opening(&events->attempts,
			    (struct opening){ event->time_ns,
					      chart_label(events->chart, event->name), event->tid,
					      event->kind });
	else if (kind == EVENT_RPM_RETURN)
		end_attempt(events, chart_label(events->chart, event->name), event);
	else if (detail && (kind == EVENT_DEVICE_STATUS || kind == EVENT_DEVICE_USAGE))
		note_driver(events, event, detail);
	else if (kind == EVENT_WAKE_LOCK)
		*KEYED_FIND_OR_ADD(&events->lock_callers, event->name) = thread_of(events, event);
}

void chart_events_finish(struct chart_events *events)
{
	for (label_id label = 0; label < events->instants.count; label++)
		put_instant(events, label);
}

void chart_events_clear(struct chart_events *events)
{
	free(events->type_labels.items);
	free(events->instants.items);
	free(events->attempts.items);
	free(events->transfers.items);
	KEYED_CLEAR(&events->lock_callers);
	KEYED_CLEAR(&events->drivers);
}
