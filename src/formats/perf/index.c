#include "formats/perf/file.h"

#include <sys/stat.h>

void perf_clear_index(void *index)
{
	struct perf_file *file = index;

	KEYED_CLEAR(&file->attrs.all);
	free(file->segments.items);
	runs_clear(&file->runs);
	perf_maps_clear(&file->maps);
}

/* perf record --threads puts data.0, data.1 and so on beside `data`. */
static bool add_folder_segments(struct perf_file *file, const struct input *input,
				const struct input_file *main_file, struct error *err)
{
	foreach (other, &input->files) {
		struct span rest = span_of(other->path);
		int64_t number;

		if (span_take(&rest, main_file->path) && span_take(&rest, ".") &&
		    span_take_int(&rest, &number) && span_is_empty(rest))
			ARRAY_PUSH(&file->segments, other->source);
	}
	return file->segments.count > 1 || !file->in_folder ||
	       error_set(err, "is one file of a folder that perf record --threads wrote; give "
			      "whylate the whole folder");
}

static bool check_contents(const struct perf_file *file, struct error *err)
{
	if (!file->attrs.all.count)
		return error_set(err,
				 "is cut short before its first event; copy or record it again");
	foreach (attr, &file->attrs.all) {
		if (attr->type != ATTR_TYPE_TRACEPOINT)
			continue;
		if (!file->tracing_data.size && !file->is_of_simpleperf)
			return error_set(
				err, "lacks its event formats, which perf writes last: it is cut "
				     "short, or perf was killed; copy or record it again");
		if (!attr->sample.time)
			return error_set(err,
					 "was recorded without timestamps, which whylate needs; "
					 "record it again with perf record -T");
	}
	return true;
}

static bool make_index(const struct read_request *request, bool may_presume)
{
	struct perf_file *file = request->index;
	SCOPED(runs) presumed = { 0 };
	struct stat status;

	file->names = file->maps.names = request->info->names;
	file->written_s = fstat(request->file->source.fd, &status) == 0 ? status.st_mtime : 0;
	if (!perf_read_header(file, request->file->source, request->err) ||
	    !add_folder_segments(file, request->input, request->file, request->err))
		return false;
	if (may_presume)
		perf_outline(file, request->threads, &presumed);
	if (!perf_scan_records(request, &presumed) || !check_contents(file, request->err))
		return false;
	if (!file->outline && (file->cut || file->features_cut))
		error_set_first(&request->input->damage, "its %s cut short or damaged",
				file->cut ? "records are" : "last sections are");
	return true;
}

bool perf_scan(const struct read_request *request)
{
	const struct perf_file *file = request->index;
	bool ok = make_index(request, true);

	/* What looks like damage may be a wrong guess at where a record starts. */
	return file->outline && (!ok || file->cut || file->compressed) ? perf_scan_again(request) :
									 ok;
}

bool perf_scan_again(const struct read_request *request)
{
	perf_clear_index(request->index);
	*(struct perf_file *)request->index = (struct perf_file){ 0 };
	return make_index(request, false);
}
