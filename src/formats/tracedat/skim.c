#include "formats/tracedat/skim.h"

#include "base/workers.h"
#include "event/catalog.h"
#include "event/reorder.h"
#include "formats/tracedat/pages.h"
#include "formats/tracedat/ring_page.h"

/* Skipping fewer records than this saves little time, and reading them tells more. */
#define LEAST_RECORDS 20000
#define NOTE_LIMIT 200000
/* A CPU that is silent for so many of its usual steps may have lost events unmarked. */
#define SUSPECT_SILENCE 1000

enum record_use { USE_UNKNOWN, USE_NONE, USE_LATEST, USE_ALL };

struct track_skim {
	struct event_list notes;
	uint64_t last_ns; /* of its records before the time */
	uint64_t next_ns; /* of its first at the time or later, or 0 */
	bool is_unsound;  /* it has lost events, or damage, before that */
};

struct skim {
	const struct dat_file *file;
	int64_t start_ns;
	int64_t until_ns;
	struct track_place *places;
	struct track_skim *tracks;
	_Atomic size_t next_track;
};

/* One for each worker. */
struct skimmer {
	const struct skim *skim;
	struct decoder *decoder;
	struct page_store store;
	struct track_skim *track;
	uint16_t cpu;
	struct event last_switch;
	uint8_t uses[UINT16_MAX + 1]; /* by the type that a record starts with */
};

static enum record_use use_of_type(const struct skimmer *skimmer, uint16_t type)
{
	const struct catalog_entry *entry =
		catalog_named(span_of(names_text(skimmer->skim->file->info->types, type)));

	if (!entry || entry->kind == EVENT_SWITCH)
		return entry ? USE_LATEST : USE_NONE;
	return (entry->payload == PAYLOAD_TASK || entry->payload == PAYLOAD_NEW_TASK) &&
			       !event_kind_has_target_cpu(entry->kind) &&
			       entry->kind != EVENT_BLOCKED_REASON ?
		       USE_ALL :
		       USE_NONE;
}

static void add_note(struct track_skim *track, struct event note)
{
	note.type = 0;
	track->is_unsound |= track->notes.count == NOTE_LIMIT;
	if (!track->is_unsound)
		ARRAY_PUSH(&track->notes, note);
}

NOINLINE static void take_record(struct skimmer *skimmer, const uint8_t *record, size_t size,
				 uint64_t stamp)
{
	struct event event = { (int64_t)stamp, .cpu = skimmer->cpu };

	if (!decoder_decode(skimmer->decoder, record, size, &event)) {
		skimmer->track->is_unsound = true;
		return;
	}
	uint8_t *use = &skimmer->uses[load_u16(record, false)];
	if (*use == USE_UNKNOWN)
		*use = (uint8_t)use_of_type(skimmer, event.type);
	if (*use == USE_LATEST)
		skimmer->last_switch = event;
	else if (*use == USE_ALL)
		add_note(skimmer->track, event);
}

/* Gives the number of its records that come before the time. */
static uint64_t skim_page(struct skimmer *skimmer, struct cursor bytes)
{
	const uint64_t until_ns = (uint64_t)skimmer->skim->until_ns;
	const uint8_t *last_switch = NULL;
	uint64_t last_ns = skimmer->track->last_ns;
	uint64_t switch_stamp = 0;
	size_t switch_size = 0;
	struct ring_page opened;
	const uint8_t *record;
	uint64_t count = 0;
	size_t size;

	ring_page_open(&opened, bytes, &skimmer->skim->file->page);
	struct ring_page page = opened;
	for (; ring_page_next(&page, &record, &size); count++) {
		uint8_t use = size < sizeof(uint16_t) ? USE_UNKNOWN :
							skimmer->uses[load_u16(record, false)];

		if (page.stamp >= until_ns) {
			skimmer->track->next_ns = page.stamp;
			break;
		}
		last_ns = page.stamp;
		if (UNLIKELY(use == USE_UNKNOWN || use == USE_ALL)) {
			take_record(skimmer, record, size, page.stamp);
			continue;
		}
		last_switch = use == USE_LATEST ? record : last_switch;
		switch_size = use == USE_LATEST ? size : switch_size;
		switch_stamp = use == USE_LATEST ? page.stamp : switch_stamp;
	}
	skimmer->track->last_ns = last_ns;
	if (last_switch)
		take_record(skimmer, last_switch, switch_size, switch_stamp);
	skimmer->track->is_unsound |= opened.lost_before || ring_page_failed(&page);
	return count;
}

/* Later events of that thread are shown under the name that the switch gave it. */
static void note_current(struct track_skim *track, const struct event *last_switch)
{
	struct event note =
		event_thread_info(last_switch->time_ns, last_switch->sched_switch.next_tid,
				  TID_NONE, last_switch->name);

	note.kind = EVENT_RENAME;
	note.cpu = last_switch->cpu;
	if (last_switch->kind == EVENT_SWITCH && note.task.tid > 0)
		add_note(track, note);
}

/* Only the events before the time can show whether a silence that reaches past it is a loss. */
static bool has_suspect_silence(const struct skim *skim, const struct track_skim *track,
				uint64_t records)
{
	if (!records || !track->next_ns)
		return records || track->next_ns;
	return (track->next_ns - track->last_ns) / SUSPECT_SILENCE >
	       (track->last_ns - (uint64_t)skim->start_ns) / records;
}

static void skim_track(struct skimmer *skimmer, size_t number)
{
	const struct dat_file *file = skimmer->skim->file;
	struct track_place *place = &skimmer->skim->places[number];
	struct track_skim *track = skimmer->track = &skimmer->skim->tracks[number];
	uint64_t records = 0;
	struct cursor page;
	struct pages pages;

	skimmer->cpu = file->tracks.items[number].cpu;
	skimmer->last_switch = (struct event){ 0 };
	pages_init(&pages, file, &file->tracks.items[number]);
	while (!track->next_ns && !track->is_unsound) {
		if (!cursor_left(&pages.rest))
			*place = (struct track_place){ pages.offset, pages.chunks_left, records };
		if (!pages_next(&pages, &skimmer->store, &page))
			break;
		records += skim_page(skimmer, page);
		page_store_recycle_retired(&skimmer->store);
	}
	page_store_recycle(&skimmer->store, pages.block);
	track->is_unsound |= pages.broken || has_suspect_silence(skimmer->skim, track, records);
	note_current(track, &skimmer->last_switch);
}

static void skim_tracks(void *owner, unsigned worker)
{
	struct skim *skim = owner;
	AUTO_FREE struct skimmer *skimmer = NEW(struct skimmer);

	(void)worker;
	skimmer->skim = skim;
	skimmer->decoder = decoder_for_thread(skim->file->decoder);
	skimmer->store.decompressor.method = skim->file->decompressor.method;
	for (size_t number; (number = skim->next_track++) < skim->file->tracks.count;)
		skim_track(skimmer, number);
	page_store_clear(&skimmer->store);
	decoder_free(skimmer->decoder);
}

/* Of the first event, or 0 if that is not plain to see or the file has several buffers. */
static int64_t find_start(const struct dat_file *file)
{
	struct page_store store = { .decompressor.method = file->decompressor.method };
	uint64_t start_ns = TIME_LIMIT;

	foreach (track, &file->tracks) {
		struct ring_page page = { 0 };
		const uint8_t *record;
		struct cursor bytes;
		struct pages pages;
		size_t size;

		pages_init(&pages, file, track);
		if (pages_next(&pages, &store, &bytes)) {
			ring_page_open(&page, bytes, &file->page);
			start_ns = ring_page_next(&page, &record, &size) ?
					   MIN(start_ns, page.stamp) :
					   0;
		}
		start_ns = track->buffer == file->tracks.items->buffer && !track->dropped ?
				   start_ns :
				   0;
		page_store_recycle(&store, pages.block);
	}
	page_store_clear(&store);
	return start_ns < TIME_LIMIT ? (int64_t)start_ns : 0;
}

static bool is_worth_granting(const struct skim *skim)
{
	uint64_t records = 0;
	bool goes_on = false;

	for (size_t i = 0; i < skim->file->tracks.count; i++) {
		if (skim->tracks[i].is_unsound)
			return false;
		goes_on |= skim->tracks[i].next_ns != 0;
		records += skim->places[i].records;
	}
	return goes_on && records >= LEAST_RECORDS;
}

/* Without births, only a thread's last switch shows that its tid may pass to another process. */
static bool needs_all_switches(const struct dat_file *file)
{
	return !decoder_has_format(file->decoder, "sched_process_fork") &&
	       !decoder_has_format(file->decoder, "task_newtask") &&
	       (file->threads.count || decoder_has_format(file->decoder, "sched_process_exec"));
}

void dat_skim(const struct dat_file *file, struct skip *skip, unsigned threads)
{
	const size_t count = file->tracks.count;

	skip->is_decided = true;
	if (file->clock.adjusts || file->info->stated_losses || error_is_set(&file->info->damage) ||
	    needs_all_switches(file))
		return;
	skip->start_ns = find_start(file);
	struct skim skim = { file, skip->start_ns,
			     skip->start_ns ? skip->choose(skip, skip->start_ns) : 0 };
	if (skim.until_ns <= skip->start_ns)
		return;
	skip->places = skim.places = alloc_zeroed(count, sizeof(*skim.places));
	skim.tracks = alloc_zeroed(count, sizeof(*skim.tracks));
	workers_share((unsigned)MIN(threads, count), skim_tracks, &skim);
	skip->until_ns = is_worth_granting(&skim) ? skim.until_ns : 0;
	for (size_t i = 0; i < count; i++) {
		foreach (note, &skim.tracks[i].notes)
			ARRAY_PUSH(&skip->notes, *note);
		free(skim.tracks[i].notes.items);
	}
	events_sort(skip->notes.items, skip->notes.count);
	free(skim.tracks);
}
