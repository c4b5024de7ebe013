/* The tracks of disk requests, lock waits, binder calls, counters and async slices. */
#include "chart/chart_tracks.h"

/* A counter or an async slice belongs to a process, and two may use one name. */
static label_id label_in_process(struct chart_tracks *chart, const struct interval *interval)
{
	const struct thread *thread = model_thread(chart->model, interval->thread);
	SCOPED(text) label = { 0 };

	text_add(&label, names_text(chart->names, interval->name));
	if (interval->thread && thread->pid > 0)
		text_printf(&label, " (%d)", thread->pid);
	return chart_label_of_text(chart, text_span(&label));
}

struct track_key chart_key_of_service(struct chart_tracks *chart, const struct interval *interval)
{
	enum interval_kind kind = interval->kind;

	if (kind == KIND_TRANSACTION)
		return (struct track_key){ interval->thread, .type = TRACK_TYPE_BINDER };
	if (kind_is_in(kind, KINDS_OF_MARKER_DETAILS))
		return (struct track_key){ label_in_process(chart, interval),
					   .type = kind == KIND_ASYNC ? TRACK_TYPE_ASYNC :
									TRACK_TYPE_COUNTER };
	return (struct track_key){ chart_label(chart, interval->name),
				   .type = kind == KIND_REQUEST ? TRACK_TYPE_DISK :
								  TRACK_TYPE_LOCK };
}

/* The top bits of a float, which fit where an actor's id does, and keep the values' order. */
static uint32_t level_of(int64_t value)
{
	float level = (float)MAX(value, 0);
	uint32_t bits;

	memcpy(&bits, &level, sizeof(bits));
	return bits >> (31 - ACTOR_ID_BITS);
}

static void add_request(struct chart_tracks *chart, struct track_key key,
			const struct interval *request, struct segment served)
{
	served.amount = request->request.sectors;
	served.flags = request->request.operation;
	struct segment queued = served;
	queued.end_ns = served.start_ns = request->end_ns - request->self_ns;
	queued.kind = SEGMENT_STATE_WOKEN;
	if (queued.end_ns == queued.start_ns) {
		chart_put_apart(chart, key, served);
		return;
	}
	key = chart_put_apart(chart, key, queued);
	if (request->self_ns)
		chart_put(chart, key, served);
}

void chart_add_service(struct chart_tracks *chart, const struct interval *interval)
{
	struct track_key key = chart_key_of_service(chart, interval);
	struct segment segment = { interval->start_ns, interval->end_ns, interval->context.owner,
				   interval->thread, interval->cpu };

	if (interval->kind == KIND_REQUEST) {
		add_request(chart, key, interval, segment);
	} else if (interval->kind == KIND_COUNTER) {
		segment.who = level_of(interval->value);
		segment.amount = (int64_t)((uint64_t)interval->value << 1 ^
					   (interval->value < 0 ? UINT64_MAX : 0));
		if (interval_length(interval))
			chart_put(chart, key, segment);
	} else {
		if (interval->kind == KIND_TRANSACTION)
			segment.who = chart_label(chart, interval->interface ?: interval->name);
		chart_put_apart(chart, key, segment);
	}
}
