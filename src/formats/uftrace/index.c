#include "formats/uftrace/index.h"

#include "event/catalog.h"

#define HEADER_SIZE 40
#define NEWEST_VERSION 4
#define FEATURE_RELATIVE_SYMBOLS (1U << 5)
#define TEXT_SIZE_LIMIT ((size_t)256 << 20)

struct span uftrace_file_name(const struct uftrace_index *index, const struct input_file *file)
{
	struct span path = span_of(file->path);
	size_t length = span_length(index->folder);

	return span_length(path) >= length &&
			       span_same(span_at(path.start, length), index->folder) ?
		       (struct span){ path.start + length, path.end } :
		       span_of("");
}

static const struct input_file *find_file(const struct uftrace_index *index, const char *before,
					  struct span name, const char *after)
{
	for (size_t i = 0; i < index->input->files.count; i++) {
		struct span rest = uftrace_file_name(index, &index->input->files.items[i]);

		if (span_take(&rest, before) && span_ends(rest, after) &&
		    span_same(span_at(rest.start, span_length(rest) - strlen(after)), name))
			return &index->input->files.items[i];
	}
	return NULL;
}

static struct span last_part(struct span path)
{
	while (span_skip_past(&path, "/"))
		continue;
	return path;
}

static uint32_t module_at(struct uftrace_index *index, struct span path, struct span build_id)
{
	char *copy;

	for (uint32_t i = 0; i < index->modules.count; i++)
		if (span_equals(path, index->modules.items[i].path) &&
		    span_equals(build_id, index->modules.items[i].build_id))
			return i;
	copy = alloc_string(path.start, span_length(path));
	ARRAY_PUSH(&index->modules,
		   (struct module){ copy, last_part(span_of(copy)).start,
				    alloc_string(build_id.start, span_length(build_id)) });
	return (uint32_t)index->modules.count - 1;
}

/* As /proc/PID/maps. Old versions give each of a file's segments. */
static void read_mappings(struct uftrace_index *index, struct program_run *run, struct input *input)
{
	const struct input_file *file = find_file(index, "sid-", span_of(run->id), ".map");
	struct blob text =
		file ? source_load(&file->source, 0, MIN(file->source.size, TEXT_SIZE_LIMIT)) :
		       (struct blob){ 0 };

	if (!file)
		error_set_first(&input->damage, "sid-%.40s.map is missing", run->id);
	for (struct span rest = file ? blob_text(text) : span_of(""); !span_is_empty(rest);) {
		struct span line = span_split(&rest, '\n');
		struct mapping mapping = { .opened_by = TID_NONE,
					   .order = (uint32_t)run->mappings.count };
		struct span build_id = line;

		if (span_skip_past(&build_id, " build-id:"))
			line.end = build_id.start - strlen(" build-id:");
		else
			build_id = span_of("");
		if (!span_take_hex(&line, &mapping.start) || !span_take(&line, "-") ||
		    !span_take_hex(&line, &mapping.end) || !span_find(line, "/"))
			continue;
		line.start = span_find(line, "/");
		mapping.module = module_at(index, line, build_id);
		if (run->mappings.count &&
		    run->mappings.items[run->mappings.count - 1].module == mapping.module)
			run->mappings.items[run->mappings.count - 1].end = mapping.end;
		else
			ARRAY_PUSH(&run->mappings, mapping);
	}
	free(text.bytes);
}

static struct span value_of(struct span line, const char *key)
{
	if (!span_skip_past(&line, key))
		return span_of("");
	return span_take(&line, "\"") ? span_split(&line, '"') : span_split(&line, ' ');
}

static int32_t id_of(struct span line, const char *key)
{
	int64_t id;

	return span_int_after(line, key, &id) ? tid_checked(id) : TID_NONE;
}

static void add_library(struct uftrace_index *index, struct span line, int64_t time_ns)
{
	struct mapping mapping = { 0, 0, time_ns, id_of(line, " tid="),
				   module_at(index, value_of(line, " libname="), span_of("")) };
	struct span base = value_of(line, " base=");

	if (!span_take_hex(&base, &mapping.start))
		return;
	for (size_t i = 0; i < index->runs.count; i++) {
		struct program_run *run = &index->runs.items[i];

		if (!span_equals(value_of(line, " sid="), run->id))
			continue;
		mapping.order = (uint32_t)run->mappings.count;
		ARRAY_PUSH(&run->mappings, mapping);
		run->has_dlopen = true;
	}
}

static void add_task(struct uftrace_index *index, struct task task)
{
	if (task.tid <= 0 || uftrace_task(index, task.tid))
		return;
	ARRAY_PUSH(&index->tasks, task);
	map_put(&index->task_positions, (uint32_t)task.tid, (uint32_t)index->tasks.count);
}

static void take_task_line(struct uftrace_index *index, struct input *input, struct span line)
{
	struct span name = last_part(value_of(line, " exename="));
	struct span id = value_of(line, " sid=");
	int32_t pid = id_of(line, " pid=");
	int64_t time_ns = 0;

	nanos_parse_decimal(value_of(line, " timestamp="), NS_PER_S, &time_ns);
	if (span_starts(line, "SESS ")) {
		ARRAY_PUSH(&index->runs,
			   (struct program_run){ time_ns, pid,
						 alloc_string(id.start, span_length(id)),
						 alloc_string(name.start, span_length(name)) });
		read_mappings(index, &index->runs.items[index->runs.count - 1], input);
	} else if (span_starts(line, "TASK ")) {
		add_task(index, (struct task){ id_of(line, " tid="), pid, TID_NONE, time_ns });
	} else if (span_starts(line, "FORK ")) {
		add_task(index, (struct task){ pid, pid, id_of(line, " ppid="), time_ns });
		/* The child's own line may have come first. */
		if (uftrace_task(index, pid))
			index->tasks.items[map_get(&index->task_positions, (uint32_t)pid) - 1]
				.parent = id_of(line, " ppid=");
	} else if (span_starts(line, "DLOP ")) {
		add_library(index, line, time_ns);
	}
}

static void read_tasks(struct uftrace_index *index, struct input *input)
{
	const struct input_file *file = find_file(index, "", span_of("task"), ".txt");
	struct blob text;

	if (!file) {
		error_set_first(&input->damage, "task.txt is missing");
		return;
	}
	text = source_load(&file->source, 0, MIN(file->source.size, TEXT_SIZE_LIMIT));
	for (struct span rest = blob_text(text); !span_is_empty(rest);)
		take_task_line(index, input, span_split(&rest, '\n'));
	if (text.size && text.bytes[text.size - 1] != '\n')
		error_set_first(&input->damage, "task.txt is cut short");
	free(text.bytes);
}

static void list_record_files(struct uftrace_index *index, struct input *input)
{
	for (size_t i = 0; i < input->files.count; i++) {
		struct span path = span_of(input->files.items[i].path);
		struct span name = last_part(path);
		bool is_here = span_same((struct span){ path.start, name.start }, index->folder);
		bool of_cpu = span_take(&name, "perf-cpu");
		uint32_t position;
		int64_t number;

		if (!is_here || !span_take_int(&name, &number) || !span_equals(name, ".dat") ||
		    tid_checked(number) == TID_NONE)
			continue;
		ARRAY_PUSH(&index->files,
			   (struct record_file){ &input->files.items[i], (int32_t)number, of_cpu });
		if (!of_cpu && (position = map_get(&index->task_positions, (uint64_t)number)))
			index->tasks.items[position - 1].has_file = true;
	}
	/* A child that runs nothing traced has no file, but a thread is listed when it first
	 * records. */
	for (size_t i = 0; i < index->tasks.count; i++)
		if (!index->tasks.items[i].has_file && index->tasks.items[i].parent == TID_NONE)
			error_set_first(&input->damage, "%d.dat is missing",
					index->tasks.items[i].tid);
}

static int compare_runs(const void *a, const void *b)
{
	return COMPARE(((const struct program_run *)a)->start_ns,
		       ((const struct program_run *)b)->start_ns);
}

static int compare_mappings(const void *a, const void *b)
{
	const struct mapping *left = a;
	const struct mapping *right = b;

	return left->since_ns != right->since_ns ? COMPARE(left->since_ns, right->since_ns) :
						   COMPARE(left->order, right->order);
}

bool uftrace_scan(const struct read_request *request)
{
	enum { VERSION_AT = 8, ORDER_AT = 14, FEATURES_AT = 16, ORDER_BIG = 2 };
	struct uftrace_index *index = request->index;
	struct input *input = index->input = request->input;
	uint8_t header[HEADER_SIZE] = { 0 };

	source_read(&request->file->source, 0, header, sizeof(header));
	index->swap = (header[ORDER_AT] == ORDER_BIG) != HOST_IS_BIG_ENDIAN;
	if (input->files.count == 1)
		return error_set(request->err,
				 "is one file of a uftrace folder; give whylate the whole folder");
	if (load_u32(header + VERSION_AT, index->swap) > NEWEST_VERSION)
		return error_set(request->err,
				 "is uftrace data of version %u, which whylate does not read",
				 load_u32(header + VERSION_AT, index->swap));
	index->folder = input_file_folder(request->file);
	index->relative_symbols =
		load_u64(header + FEATURES_AT, index->swap) & FEATURE_RELATIVE_SYMBOLS;
	read_tasks(index, input);
	ARRAY_SORT(&index->runs, compare_runs);
	foreach (run, &index->runs)
		ARRAY_SORT(&run->mappings, compare_mappings);
	list_record_files(index, input);
	return true;
}

void uftrace_clear_index(void *data)
{
	struct uftrace_index *index = data;

	for (size_t i = 0; i < index->modules.count; i++) {
		free(index->modules.items[i].path);
		free(index->modules.items[i].build_id);
		symbol_table_clear(&index->modules.items[i].functions);
	}
	for (size_t i = 0; i < index->runs.count; i++) {
		free(index->runs.items[i].id);
		free(index->runs.items[i].name);
		free(index->runs.items[i].mappings.items);
	}
	free(index->modules.items);
	free(index->runs.items);
	free(index->tasks.items);
	free(index->files.items);
	map_clear(&index->task_positions);
}

const struct task *uftrace_task(const struct uftrace_index *index, int32_t tid)
{
	uint32_t position = map_get(&index->task_positions, (uint32_t)tid);

	return position ? &index->tasks.items[position - 1] : NULL;
}

const struct program_run *uftrace_run(const struct uftrace_index *index, int32_t tid,
				      int64_t time_ns, int64_t *until_ns)
{
	const struct program_run *found = NULL;

	*until_ns = INT64_MAX;
	for (size_t generation = 0; !found && tid != TID_NONE && generation <= index->tasks.count;
	     generation++) {
		const struct task *task = uftrace_task(index, tid);
		int32_t pid = task ? task->pid : tid;

		for (size_t i = 0; i < index->runs.count; i++) {
			const struct program_run *run = &index->runs.items[i];

			if (run->pid == pid && run->start_ns <= time_ns)
				found = run;
			else if (run->pid == pid && !generation)
				*until_ns = MIN(*until_ns, run->start_ns);
		}
		task = uftrace_task(index, pid);
		tid = task ? task->parent : TID_NONE;
		time_ns = task ? MIN(time_ns, task->start_ns) : time_ns;
	}
	return found;
}
