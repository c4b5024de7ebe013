#include "formats/perf/maps.h"

#include "event/catalog.h"
#include "symbols/module_files.h"

#include <inttypes.h>
#include <sys/mman.h>

#define DELETED " (deleted)"
#define KERNEL_MAPPING "[kernel.kallsyms]"
#define BUILD_ID_ROOM 20

enum {
	MISC_MAPS_DATA = 1 << 13,
	MISC_IS_EXEC = 1 << 13,
	MISC_HAS_BUILD_ID = 1 << 14,
	MISC_STATES_ID_SIZE = 1 << 15,
};

static name_id build_id_of(const struct perf_maps *maps, struct cursor bytes, size_t size)
{
	SCOPED(text) digits = { 0 };

	text_add_hex(&digits, span_at(bytes.at, MIN(size, cursor_left(&bytes))));
	return strspn(text_string(&digits), "0") < digits.count ?
		       names_intern(maps->names, text_span(&digits)) :
		       NAME_NONE;
}

static void take_build_id(struct perf_maps *maps, struct perf_record record)
{
	struct cursor body = perf_record_body(record);

	cursor_u32(&body); /* the machine */
	struct cursor id = cursor_take(&body, BUILD_ID_ROOM);
	size_t size = cursor_u8(&body);
	cursor_bytes(&body, 3);
	struct span path = cursor_string(&body);
	name_id build_id = build_id_of(
		maps, id, (perf_record_misc(record) & MISC_STATES_ID_SIZE) ? size : BUILD_ID_ROOM);
	if (span_starts(path, KERNEL_MAPPING))
		maps->kernel_build_id = build_id;
	else if (build_id)
		map_put(&maps->build_ids, names_intern(maps->names, path), build_id);
}

void perf_maps_take_build_ids(struct perf_maps *maps, struct cursor section)
{
	while (cursor_left(&section) >= RECORD_HEADER_SIZE) {
		struct perf_record record = perf_record_over(section.at, section.swap);

		if (record.size < RECORD_HEADER_SIZE || !cursor_bytes(&section, record.size))
			return;
		take_build_id(maps, record);
	}
}

/* False for a mapping that holds no code. */
static bool take_file_identity(const struct perf_maps *maps, struct perf_record record,
			       struct cursor *body, struct module_identity *file)
{
	if (record.type == RECORD_MMAP)
		return !(perf_record_misc(record) & MISC_MAPS_DATA);
	if (perf_record_misc(record) & MISC_HAS_BUILD_ID) {
		size_t size = cursor_u8(body);

		cursor_bytes(body, 3);
		file->build_id = build_id_of(maps, cursor_take(body, BUILD_ID_ROOM), size);
	} else {
		cursor_u64(body); /* the device */
		file->inode = cursor_u64(body);
		cursor_u64(body); /* its generation */
	}
	uint32_t protection = cursor_u32(body);
	cursor_u32(body); /* the flags */
	return protection & PROT_EXEC;
}

static bool is_anonymous(struct span path)
{
	static const char *const starts[] = { "//",    "/dev/zero", "/anon_hugepage",
					      "/SYSV", "[heap",	    "[stack",
					      "[anon", "/memfd:",   NULL };

	return span_starts_any(path, starts);
}

static void take_mapping(struct perf_maps *maps, struct perf_record record,
			 struct space_change change)
{
	struct cursor body = perf_record_body(record);

	cursor_u64(&body); /* the process and the thread */
	change.mapping.start = cursor_u64(&body);
	change.file.code_size = cursor_u64(&body);
	change.mapping.end = change.mapping.start + change.file.code_size;
	change.mapping.offset = change.file.code_offset = cursor_u64(&body);
	bool is_code = take_file_identity(maps, record, &body, &change.file);
	struct span path = cursor_string(&body);
	if (span_take(&path, KERNEL_MAPPING)) {
		maps->anchor = (struct kernel_anchor){ names_intern(maps->names, path),
						       change.mapping.offset };
		maps->kernel_build_id = change.file.build_id ?: maps->kernel_build_id;
	} else if (is_code && !body.failed && change.pid > 0 && change.mapping.end) {
		change.file.path = is_anonymous(path) ? NAME_NONE : names_intern(maps->names, path);
		ARRAY_PUSH(&maps->changes, change);
	}
}

/* "START-END r-xp OFFSET MAJOR:MINOR INODE PATH" */
void perf_maps_take_listing(struct perf_maps *maps, int32_t pid, int64_t time_ns, struct span lines)
{
	while (!span_is_empty(lines)) {
		struct span line = span_split(&lines, '\n');
		struct space_change change = { time_ns, maps->changes.count, pid };
		struct code_mapping *mapping = &change.mapping;

		if (!span_take_hex(&line, &mapping->start) || !span_take(&line, "-") ||
		    !span_take_hex(&line, &mapping->end) || !span_take(&line, " ") ||
		    !span_find(span_split(&line, ' '), "x") ||
		    !span_take_hex(&line, &mapping->offset) || !span_take(&line, " ") ||
		    !span_skip_past(&line, " ") || !span_take_number(&line, &change.file.inode))
			continue;
		line = span_trimmed(line);
		if (span_is_empty(line) || is_anonymous(line))
			continue;
		if (span_ends(line, DELETED)) {
			change.file.link =
				names_printf(maps->names, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
					     pid, mapping->start, mapping->end);
			line.end -= strlen(DELETED);
		}
		change.file.path = names_intern(maps->names, line);
		change.file.code_offset = mapping->offset;
		change.file.code_size = mapping->end - mapping->start;
		ARRAY_PUSH(&maps->changes, change);
	}
}

void perf_maps_take(struct perf_maps *maps, const struct perf_attr *attr, struct perf_record record,
		    uint64_t order)
{
	struct cursor body = perf_record_body(record);
	struct space_change change = { perf_trailer_time(attr, record), order };

	if (record.type == RECORD_BUILD_ID) {
		take_build_id(maps, record);
		return;
	}
	if (record.type == RECORD_CGROUP) {
		uint64_t id = cursor_u64(&body);

		map_put(&maps->cgroups, id, names_intern(maps->names, cursor_string(&body)));
		return;
	}
	change.pid = tid_checked((int32_t)cursor_u32(&body));
	if (record.type == RECORD_FORK)
		change.parent_pid = tid_checked((int32_t)cursor_u32(&body));
	if (record.type == RECORD_MMAP || record.type == RECORD_MMAP2)
		take_mapping(maps, record, change);
	else if (record.type == RECORD_FORK ? change.time_ns && change.parent_pid != change.pid :
					      perf_record_misc(record) & MISC_IS_EXEC)
		ARRAY_PUSH(&maps->changes, change);
}

static int compare_changes(const void *a, const void *b)
{
	const struct space_change *left = a;
	const struct space_change *right = b;

	return COMPARE(left->time_ns, right->time_ns) ?: COMPARE(left->order, right->order);
}

void perf_maps_sort(struct perf_maps *maps)
{
	ARRAY_SORT(&maps->changes, compare_changes);
}

void perf_maps_settle(struct perf_maps *maps, struct modules *modules, int64_t written_s)
{
	perf_maps_sort(maps);
	foreach (change, &maps->changes) {
		struct module_identity *file = &change->file;

		if (!change->mapping.end) {
			spaces_start(&maps->spaces, change->pid, change->parent_pid,
				     change->time_ns);
			continue;
		}
		file->build_id = file->build_id ?: map_get(&maps->build_ids, file->path);
		file->written_s = written_s;
		change->mapping.module = file->path ? modules_add(modules, file) : MODULE_ANONYMOUS;
		spaces_map(&maps->spaces, change->pid, change->time_ns, change->mapping);
	}
	maps->changes.count = 0;
}

void perf_maps_load_kernel(const struct perf_maps *maps, const char *kallsyms,
			   struct symbols *symbols)
{
	const char *build_id = names_text(maps->names, maps->kernel_build_id);
	SCOPED(text) cached = { 0 };

	symbols_add_file(symbols, kallsyms, maps->anchor, true);
	if (!build_id)
		return;
	perf_cache_add_path(&cached);
	text_printf(&cached, "/" KERNEL_MAPPING "/%s/kallsyms", build_id);
	if (kernel_runs_build(build_id))
		symbols_add_file(symbols, "/proc/kallsyms", maps->anchor, false);
	symbols_add_file(symbols, text_string(&cached), maps->anchor, true);
}

void perf_maps_clear(struct perf_maps *maps)
{
	free(maps->changes.items);
	spaces_clear(&maps->spaces);
	map_clear(&maps->build_ids);
	map_clear(&maps->cgroups);
}
