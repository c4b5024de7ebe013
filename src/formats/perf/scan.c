/*
 * Perf writes each CPU's buffer in turn, so the file is a series of runs in time order. This finds
 * them by their times alone, as perf's own marks of rounds do not always hold.
 */
#include "formats/perf/scout.h"

#include <zstd.h>

#define SCAN_STEP ((size_t)256 << 10)
#define UNPACKED_CHUNK_SIZE ((size_t)256 << 10)
#define LOST_BY_FILTER (1 << 15)

struct scan {
	struct perf_file *file;
	const struct read_request *request;
	struct window window;
	uint64_t offset;
	struct run run; /* under way, if it has a size */
	/* Compressed records hold one zstd stream between them. */
	ZSTD_DCtx *zstd;
	uint8_t *unpacked;
	bool broken;
};

static void end_run(struct scan *scan)
{
	if (!scan->run.size)
		return;
	ARRAY_PUSH(&scan->file->runs.all, scan->run);
	scan->file->run_bytes += scan->run.size;
	scan->file->last_ns = MAX(scan->file->last_ns, scan->run.last_ns);
	scan->run.size = 0;
}

static bool unpack(struct scan *scan, uint32_t type, struct cursor body)
{
	ZSTD_inBuffer packed;
	ZSTD_outBuffer out;

	if (type == RECORD_COMPRESSED_2)
		body = cursor_take(&body, cursor_u64(&body));
	packed = (ZSTD_inBuffer){ body.at, cursor_left(&body), 0 };
	if (!scan->zstd) {
		scan->zstd = ZSTD_createDCtx();
		scan->unpacked = alloc_zeroed(UNPACKED_CHUNK_SIZE, 1);
		scan->file->compressed = true;
	}
	do {
		out = (ZSTD_outBuffer){ scan->unpacked, UNPACKED_CHUNK_SIZE, 0 };
		scan->broken = !scan->zstd ||
			       ZSTD_isError(ZSTD_decompressStream(scan->zstd, &out, &packed));
		if (!input_spool(scan->request->input, scan->unpacked, out.pos, scan->request->err))
			return false;
	} while (!scan->broken && (packed.pos < packed.size || out.pos == out.size));
	return true;
}

static bool take_other(struct scan *scan, const uint8_t *record, uint64_t offset, bool nested)
{
	struct perf_file *file = scan->file;
	uint32_t type = load_u32(record, file->swap);
	size_t size = load_u16(record + 6, file->swap);
	struct cursor body =
		cursor_over(record + RECORD_HEADER_SIZE, size - RECORD_HEADER_SIZE, file->swap);

	if (type == RECORD_COMPRESSED || type == RECORD_COMPRESSED_2)
		return nested || unpack(scan, type, body);
	if (type == RECORD_TRACING_DATA)
		file->tracing_data =
			source_slice(&scan->window.source, offset + size,
				     perf_record_extra(record, type, size, file->swap));
	else if (type == RECORD_LOST_SAMPLES &&
		 !(load_u16(record + 4, file->swap) & LOST_BY_FILTER))
		file->lost_samples += cursor_u64(&body);
	else if (file->piped || type == RECORD_THREAD_MAP)
		perf_take_description(file, type, body);
	return true;
}

static inline void extend_run(struct scan *scan, int64_t time_ns, uint64_t offset, size_t size)
{
	struct run *run = &scan->run;

	if (UNLIKELY(time_ns < run->last_ns || !run->size || scan->file->attrs.overwrites)) {
		end_run(scan);
		run->first_ns = time_ns;
		run->offset = offset;
	}
	run->last_ns = time_ns;
	run->size = offset + size - run->offset;
}

/* The kernel writes it together with the next record, which older kernels stamp first. */
int64_t perf_loss_time(const struct perf_attrs *attrs, struct window *window, uint64_t offset,
		       int64_t time_ns)
{
	const uint8_t *next = window_at(window, offset, RECORD_HEADER_SIZE);
	size_t size = next ? load_u16(next + 6, attrs->swap) : 0;
	int64_t next_ns;
	uint32_t type;

	if (attrs->overwrites || size < RECORD_HEADER_SIZE ||
	    !(next = window_at(window, offset, size)))
		return time_ns;
	type = load_u32(next, attrs->swap);
	next_ns = perf_record_time(perf_attrs_find(attrs, next, size, type == RECORD_SAMPLE), next,
				   type, size, attrs->swap);
	return next_ns > 0 ? MIN(time_ns, next_ns) : time_ns;
}

/* Takes the records that start before `end`, or up to one that is cut. */
static bool scan_until(struct scan *scan, uint64_t end, bool nested)
{
	const struct perf_attrs *attrs = &scan->file->attrs;
	const bool swap = scan->file->swap;
	uint64_t offset = scan->offset;

	while (offset < end && !scan->broken) {
		const uint8_t *record = window_at(&scan->window, offset, RECORD_HEADER_SIZE);
		size_t size = record ? load_u16(record + 6, swap) : 0;
		int64_t time_ns = TIME_NONE;
		uint32_t type;

		if (size < RECORD_HEADER_SIZE || !(record = window_at(&scan->window, offset, size)))
			break;
		type = load_u32(record, swap);
		if (UNLIKELY(type > UINT16_MAX) && perf_starts_at(&scan->window.source, offset))
			break;
		if (attrs->all.count && type < RECORD_FIRST_OF_PERF)
			time_ns = perf_record_time(
				attrs->alike && type == RECORD_SAMPLE ?
					attrs->all.items :
					perf_attrs_find(attrs, record, size, type == RECORD_SAMPLE),
				record, type, size, swap);
		if (UNLIKELY(type == RECORD_LOST) && time_ns != TIME_NONE)
			time_ns = perf_loss_time(attrs, &scan->window, offset + size, time_ns);
		if (time_ns != TIME_NONE)
			extend_run(scan, time_ns, offset, size);
		else if (take_other(scan, record, offset, nested))
			offset += perf_record_extra(record, type, size, swap);
		else
			return false;
		offset += size;
	}
	scan->offset = offset;
	return true;
}

struct scout_follower {
	struct scan *scan;
	bool nested;
	bool ok;
};

static bool take_part(void *owner, const struct scouted_part *part)
{
	struct scout_follower *follower = owner;
	struct scan *scan = follower->scan;

	follower->ok = scan_until(scan, part->start, follower->nested);
	if (scan->offset == part->start) {
		for (size_t i = 0; i < part->runs.count; i++) {
			const struct run *run = &part->runs.items[i];

			extend_run(scan, run->first_ns, run->offset, run->size);
			scan->run.last_ns = run->last_ns;
		}
		scan->offset = part->end;
	}
	return follower->ok && !scan->zstd;
}

static bool scan_segment(struct scan *scan, bool nested)
{
	struct perf_file *file = scan->file;
	/* A pipe describes its events as it goes. */
	bool can_scout = !file->piped && file->attrs.alike && !file->attrs.overwrites &&
			 scan->request->threads > 1 && !scan->zstd;
	struct scout_follower follower = { scan, nested, true };

	if (can_scout)
		scout_file(&file->attrs, scan->window.source, scan->request->threads, take_part,
			   &follower);
	if (!follower.ok || !scan_until(scan, scan->window.source.size, nested))
		return false;
	end_run(scan);
	if (file->piped && !nested)
		file->end += scan->offset;
	if (scan->offset == scan->window.source.size && !scan->broken)
		return true;
	/* perf record -z may end without flushing its compressor. */
	if (nested && !file->piped && !file->features_cut)
		file->lacks_tail = true;
	else
		file->cut |= nested || !file->piped || scan->broken ||
			     !perf_starts_at(&scan->window.source, scan->offset);
	return true;
}

/* Where the newest record comes first, the later place in the file wins a tie. */
static void reverse_runs(struct runs *runs)
{
	for (size_t low = 0, high = runs->all.count; low + 1 < high; low++, high--) {
		struct run moved = runs->all.items[low];

		runs->all.items[low] = runs->all.items[high - 1];
		runs->all.items[high - 1] = moved;
	}
}

bool perf_scan_records(const struct read_request *request)
{
	struct perf_file *file = request->index;
	struct input *input = request->input;
	size_t own_segments = file->segments.count;
	bool ok = true;

	for (uint32_t i = 0; ok && i < file->segments.count; i++) {
		struct scan scan = {
			file, request, { file->segments.items[i], SCAN_STEP }, .run.segment = i
		};
		uint64_t spool_start = input->spool_size;

		ok = scan_segment(&scan, i >= own_segments);
		if (scan.zstd)
			ARRAY_PUSH(&file->segments, input_spooled_since(input, spool_start));
		ZSTD_freeDCtx(scan.zstd);
		free(scan.unpacked);
		window_clear(&scan.window);
	}
	if (file->attrs.overwrites)
		reverse_runs(&file->runs);
	return ok && runs_link(&file->runs, request->err);
}
