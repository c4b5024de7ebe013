#include "formats/merging_reader.h"

static bool claim(struct reader *base, struct trace_slice *slice)
{
	struct merging_reader *reader = (struct merging_reader *)base;

	bool has_events =
		slice_take_list(slice, &reader->first) || merge_into_slice(reader->merge, slice);

	base->progress = (float)reader->work_done / (float)MAX(reader->total_work, 1);
	return has_events || slice_take_list(slice, &reader->last);
}

struct reader *merging_reader_start(struct merging_reader *reader, struct merge *merge,
				    unsigned threads, void (*close)(struct reader *))
{
	reader->merge = merge;
	reader->reader = (struct reader){ claim, .close = close,
					  .workers = MIN(threads, SERIAL_READER_WORKERS) };
	return &reader->reader;
}

void merging_reader_free(struct merging_reader *reader)
{
	merge_free(reader->merge);
	free(reader->first.items);
	free(reader->last.items);
	free(reader);
}
