#include "formats/tracedat/slicer.h"

#include "event/merge.h"

/* With its events, this much fits a core's cache. Details take many times the room of a record. */
#define SLICE_SIZE ((size_t)320 << 10)
#define SLICE_SIZE_WITH_DETAILS ((size_t)64 << 10)

/* The tracks' pages are merged by their latest times, and a slice ends with one of those pages. */
struct track_cursor {
	struct stream stream;
	struct event mark; /* stands for the page in the merge; its tid is the track's place */
	struct slicer *slicer;
	struct pages pages;
	struct ring_page page; /* the records that are in no slice yet */
	/* The next few pages of the block, each moved past its first `skipped` records. */
	struct ring_page ahead[RING_PAGES_IN_STEP];
	size_t pages_ahead;
	size_t skipped;
	int64_t first_ns; /* of the page */
	int64_t last_ns;
	bool page_is_damaged;
	bool loss_pending; /* before the next record */
	uint64_t loss_count;
	uint64_t records;
	bool is_damaged;
	uint32_t first_piece; /* in the slice that is being cut; both are plus one */
	uint32_t last_piece;
};

struct slicer {
	const struct dat_file *file;
	struct track_cursor *cursors;
	struct merge *merge;
	struct page_store store;
	struct dat_slice *slice;
	struct event end; /* the latest mark that has been taken */
	uint64_t total_bytes;
};

/* What a walk over records found. */
struct walk {
	size_t records;
	int64_t first_ns;
	int64_t last_ns;
	int64_t latest_ns;
	bool is_damaged;
};

/* Moves the page past its records, up to the first that is at `limit_ns` or later. */
static struct walk walk_until(const struct track_cursor *cursor, struct ring_page *page,
			      int64_t limit_ns)
{
	const struct dat_clock *clock = &cursor->pages.file->clock;
	const unsigned cpu = cursor->pages.track->cpu;
	struct ring_page next = *page;
	struct walk walk = { 0 };
	const uint8_t *record;
	size_t size;

	while (ring_page_next(&next, &record, &size)) {
		int64_t time_ns = dat_clock_ns(clock, cpu, next.stamp);

		if (time_ns >= limit_ns)
			break;
		if (!walk.records++)
			walk.first_ns = time_ns;
		if (!clock->adjusts && time_ns < TIME_LIMIT) {
			walk.records +=
				ring_page_skip_short(&next, (uint64_t)MIN(limit_ns, TIME_LIMIT));
			time_ns = (int64_t)next.stamp;
		}
		walk.last_ns = time_ns;
		walk.latest_ns = MAX(walk.latest_ns, time_ns);
		*page = next;
	}
	walk.is_damaged = ring_page_failed(&next);
	return walk;
}

static void add_piece(struct track_cursor *cursor, const struct piece *piece)
{
	struct dat_slice *slice = cursor->slicer->slice;

	ARRAY_PUSH(&slice->pieces, *piece);
	if (cursor->last_piece)
		slice->pieces.items[cursor->last_piece - 1].next = (uint32_t)slice->pieces.count;
	else
		cursor->first_piece = (uint32_t)slice->pieces.count;
	cursor->last_piece = (uint32_t)slice->pieces.count;
}

static struct event loss_of(const struct track_cursor *cursor, int64_t time_ns, enum loss_kind kind,
			    uint64_t count)
{
	return event_loss(time_ns, cursor->pages.track->cpu, cursor->pages.track->buffer, kind,
			  count);
}

/* Adds the page's records up to `end` to the slice. The caller moves the page on. */
static void add_records(struct track_cursor *cursor, const uint8_t *end)
{
	struct piece piece = { cursor->page };

	if (end == cursor->page.data.at)
		return;
	piece.records.data.end = end;
	if (cursor->loss_pending)
		piece.loss = loss_of(cursor, cursor->first_ns, LOSS_GAP, cursor->loss_count);
	cursor->loss_pending = false;
	cursor->loss_count = 0;
	add_piece(cursor, &piece);
}

static void note_damage(const struct track_cursor *cursor)
{
	const struct dat_track *track = cursor->pages.track;
	const struct dat_file *file = cursor->pages.file;
	bool cut = source_slice(&file->source, track->offset, track->size).size < track->size;

	error_set_first(&file->info->damage, "the data of CPU %u is %s", track->cpu,
			cut ? "cut short" : "damaged");
}

/* What is known to be missing once a track has been read. */
static void add_final_losses(struct track_cursor *cursor)
{
	const struct dat_track *track = cursor->pages.track;
	bool broken = cursor->pages.broken;
	struct piece piece = { 0 };

	if (broken)
		note_damage(cursor);
	/* trace-cmd record -m keeps the newer part of what it has read, and marks no page. */
	if (!broken && !cursor->is_damaged && cursor->records < track->read) {
		piece.loss = loss_of(cursor, cursor->last_ns, LOSS_OF_START,
				     track->read - cursor->records);
		cursor->pages.file->info->stated_losses += track->read - cursor->records;
		add_piece(cursor, &piece);
	}
	if (broken || cursor->loss_pending || track->dropped) {
		piece.loss = loss_of(cursor, cursor->last_ns, broken ? LOSS_CUT : LOSS_GAP,
				     cursor->loss_count + track->dropped);
		add_piece(cursor, &piece);
	}
}

/* Starts the walks through this page and the next few together, if the block has them. */
static void look_ahead(struct track_cursor *cursor)
{
	const struct pages *pages = &cursor->pages;
	struct cursor rest = pages->rest;

	if (pages->file->clock.adjusts ||
	    cursor_left(&rest) / (RING_PAGES_IN_STEP - 1) < pages->track->page_size)
		return;
	cursor->ahead[0] = cursor->page;
	for (size_t i = 1; i < RING_PAGES_IN_STEP; i++)
		ring_page_open(&cursor->ahead[i], cursor_take(&rest, pages->track->page_size),
			       &pages->file->page);
	cursor->skipped = ring_pages_skip_short(cursor->ahead);
	cursor->pages_ahead = RING_PAGES_IN_STEP;
}

/* Sets `end` to the page past its last record. */
static struct walk walk_page(struct track_cursor *cursor, struct ring_page *end)
{
	if (!cursor->pages_ahead)
		look_ahead(cursor);
	size_t skipped = cursor->pages_ahead ? cursor->skipped : 0;
	*end = cursor->pages_ahead ? cursor->ahead[RING_PAGES_IN_STEP - cursor->pages_ahead--] :
				     cursor->page;
	int64_t reached_ns = (int64_t)end->stamp;
	struct walk walk = walk_until(cursor, end, INT64_MAX);
	if (!skipped)
		return walk;
	walk.first_ns =
		(int64_t)(cursor->page.stamp + (load_u32(cursor->page.data.at, false) >> 5));
	walk.last_ns = walk.records ? walk.last_ns : reached_ns;
	walk.latest_ns = MAX(walk.latest_ns, reached_ns);
	walk.records += skipped;
	return walk;
}

static void open_page(struct track_cursor *cursor, struct cursor bytes)
{
	ring_page_open(&cursor->page, bytes, &cursor->pages.file->page);
	cursor->loss_pending |= cursor->page.lost_before;
	cursor->loss_count += cursor->page.lost_count;
	struct ring_page end;
	struct walk walk = walk_page(cursor, &end);
	/* The page ends with its last whole record. reader.c relies on that, and checks no size. */
	cursor->page.data.end = end.data.at;
	cursor->page_is_damaged = walk.is_damaged;
	cursor->records += walk.records;
	cursor->first_ns = walk.first_ns;
	cursor->last_ns = walk.records ? walk.last_ns : cursor->last_ns;
	cursor->mark.time_ns = walk.latest_ns;
}

/* The merge has taken the page, so the rest of it belongs to the slice. */
static bool turn_page(struct stream *stream)
{
	struct track_cursor *cursor = (struct track_cursor *)stream;
	struct cursor bytes;

	add_records(cursor, cursor->page.data.end);
	cursor->page = (struct ring_page){ 0 };
	if (cursor->page_is_damaged) {
		note_damage(cursor);
		cursor->loss_pending = cursor->is_damaged = true;
	}
	if (!pages_next(&cursor->pages, &cursor->slicer->store, &bytes)) {
		add_final_losses(cursor);
		return false;
	}
	open_page(cursor, bytes);
	stream->next = &cursor->mark;
	stream->end = &cursor->mark + 1;
	return true;
}

/* Adds the start of a page that reaches beyond the slice. Ties go to the earlier track. */
static void add_start_of_page(struct track_cursor *cursor, const struct event *end)
{
	struct ring_page rest = cursor->page;

	walk_until(cursor, &rest, end->time_ns + (cursor->mark.tid <= end->tid));
	add_records(cursor, rest.data.at);
	cursor->page = rest;
}

bool slicer_next(struct slicer *slicer, struct dat_slice *slice, float *progress)
{
	const struct dat_file *file = slicer->file;
	size_t wanted = file->info->details ? SLICE_SIZE_WITH_DETAILS : SLICE_SIZE;
	uint64_t bytes_read = 0;
	size_t size = 0;
	struct event mark;

	page_store_recycle(&slicer->store, slice->blocks);
	slice->pieces.count = slice->chains.count = 0;
	slicer->slice = slice;
	/* Each track costs a little in every slice. */
	while (size < MAX(wanted, file->tracks.count * 1024) &&
	       merge_take(slicer->merge, &mark, 1)) {
		size += file->tracks.items[mark.tid].page_size;
		if (mark.time_ns > slicer->end.time_ns ||
		    (mark.time_ns == slicer->end.time_ns && mark.tid > slicer->end.tid))
			slicer->end = mark;
	}
	for (size_t i = 0; i < file->tracks.count; i++) {
		struct track_cursor *cursor = &slicer->cursors[i];

		add_start_of_page(cursor, &slicer->end);
		if (cursor->first_piece)
			ARRAY_PUSH(&slice->chains, (struct piece_chain){ cursor->pages.track,
									 cursor->first_piece });
		cursor->first_piece = cursor->last_piece = 0;
		bytes_read += cursor->pages.offset;
	}
	slice->blocks = slicer->store.retired;
	slicer->store.retired = NULL;
	*progress = MIN((float)bytes_read / (float)MAX(slicer->total_bytes, 1), 1);
	return size || slice->pieces.count;
}

void slicer_clear_slice(struct slicer *slicer, struct dat_slice *slice)
{
	page_store_recycle(&slicer->store, slice->blocks);
	free(slice->pieces.items);
	free(slice->chains.items);
}

struct slicer *slicer_new(const struct dat_file *file, const struct track_place *places)
{
	struct slicer *slicer = NEW(struct slicer);

	slicer->file = file;
	slicer->store.decompressor.method = file->decompressor.method;
	slicer->cursors = alloc_zeroed(file->tracks.count, sizeof(*slicer->cursors));
	for (size_t i = 0; i < file->tracks.count; i++) {
		slicer->cursors[i] = (struct track_cursor){ { .refill = turn_page },
							    { .tid = (int32_t)i },
							    slicer };
		pages_init(&slicer->cursors[i].pages, file, &file->tracks.items[i]);
		if (places) {
			slicer->cursors[i].pages.offset = places[i].offset;
			slicer->cursors[i].pages.chunks_left = places[i].chunks_left;
			slicer->cursors[i].records = places[i].records;
		}
		slicer->total_bytes += file->tracks.items[i].size;
	}
	slicer->merge = merge_new(slicer->cursors, file->tracks.count, sizeof(*slicer->cursors));
	return slicer;
}

void slicer_free(struct slicer *slicer)
{
	for (size_t i = 0; i < slicer->file->tracks.count; i++)
		page_store_recycle(&slicer->store, slicer->cursors[i].pages.block);
	page_store_clear(&slicer->store);
	merge_free(slicer->merge);
	free(slicer->cursors);
	free(slicer);
}
