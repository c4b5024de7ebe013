#include "formats/uftrace/index.h"

#include "event/catalog.h"

#define HEADER_SIZE 40
#define NEWEST_VERSION 4
#define FEATURE_RELATIVE_SYMBOLS (1U << 5)
#define TEXT_SIZE_LIMIT ((size_t)256 << 20)

struct span uftrace_file_name(const struct uftrace_index *index, const struct input_file *file)
{
	return span_same(input_file_folder(file), index->folder) ? span_of(basename(file->path)) :
								   span_of("");
}

/* If the folder has no such file, the text is empty and the input damaged. */
static struct blob load_text(const struct uftrace_index *index, const char *name)
{
	foreach (file, &index->input->files)
		if (span_equals(uftrace_file_name(index, file), name))
			return source_load(&file->source, 0, TEXT_SIZE_LIMIT);
	error_set_first(&index->input->damage, "%.100s is missing", name);
	return source_load(&(struct source){ 0 }, 0, 0);
}

static uint32_t module_at(struct uftrace_index *index, struct span path, struct span build_id)
{
	struct module module = { names_keep(index->names, path),
				 names_keep(index->names, build_id) };

	for (uint32_t i = 0; i < index->modules.count; i++)
		if (index->modules.items[i].path == module.path &&
		    index->modules.items[i].build_id == module.build_id)
			return i;
	ARRAY_PUSH(&index->modules, module);
	return (uint32_t)index->modules.count - 1;
}

/* As /proc/PID/maps. Old versions give each of a file's segments. */
static void read_mappings(struct uftrace_index *index, struct program_run *run)
{
	SCOPED(text) name = { 0 };

	text_printf(&name, "sid-%s.map", run->id);
	SCOPED(blob) text = load_text(index, text_string(&name));

	for (struct span rest = blob_text(text); !span_is_empty(rest);) {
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
	foreach (run, &index->runs) {
		if (!span_equals(value_of(line, " sid="), run->id))
			continue;
		mapping.order = (uint32_t)run->mappings.count;
		ARRAY_PUSH(&run->mappings, mapping);
		run->has_dlopen = true;
	}
}

static void add_task(struct uftrace_index *index, struct task task)
{
	if (task.tid > 0 && !uftrace_task(index, task.tid))
		*KEYED_ADD(&index->tasks, (uint32_t)task.tid) = task;
}

static void take_task_line(struct uftrace_index *index, struct span line)
{
	struct span name = value_of(line, " exename=");
	int32_t pid = id_of(line, " pid=");
	int64_t time_ns = 0;

	nanos_parse_decimal(value_of(line, " timestamp="), NS_PER_S, &time_ns);
	if (span_starts(line, "SESS ")) {
		name.start = span_through_last(name, '/').end;
		ARRAY_PUSH(&index->runs,
			   (struct program_run){ time_ns, pid,
						 names_keep(index->names, value_of(line, " sid=")),
						 names_intern(index->names, name) });
		read_mappings(index, &index->runs.items[index->runs.count - 1]);
	} else if (span_starts(line, "TASK ")) {
		add_task(index, (struct task){ id_of(line, " tid="), pid, TID_NONE, time_ns });
	} else if (span_starts(line, "FORK ")) {
		add_task(index, (struct task){ pid, pid, id_of(line, " ppid="), time_ns });
		/* The child's own line may have come first. */
		if (uftrace_task(index, pid))
			uftrace_task(index, pid)->parent = id_of(line, " ppid=");
	} else if (span_starts(line, "DLOP ")) {
		add_library(index, line, time_ns);
	}
}

static void read_tasks(struct uftrace_index *index, struct input *input)
{
	SCOPED(blob) text = load_text(index, "task.txt");

	for (struct span rest = blob_text(text); !span_is_empty(rest);)
		take_task_line(index, span_split(&rest, '\n'));
	if (text.size && text.bytes[text.size - 1] != '\n')
		error_set_first(&input->damage, "task.txt is cut short");
}

static void list_record_files(struct uftrace_index *index, struct input *input)
{
	foreach (file, &input->files) {
		struct span name = uftrace_file_name(index, file);
		bool of_cpu = span_take(&name, "perf-cpu");
		int64_t number;

		if (!span_take_int(&name, &number) || !span_equals(name, ".dat") ||
		    tid_checked(number) == TID_NONE)
			continue;
		ARRAY_PUSH(&index->files, (struct record_file){ file, (int32_t)number, of_cpu });
		if (!of_cpu && uftrace_task(index, (int32_t)number))
			uftrace_task(index, (int32_t)number)->has_file = true;
	}
	/* A child that runs nothing traced has no file. A thread is listed once it records. */
	foreach (task, &index->tasks)
		if (!task->has_file && task->parent == TID_NONE)
			error_set_first(&input->damage, "%d.dat is missing", task->tid);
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

	return COMPARE(left->since_ns, right->since_ns) ?: COMPARE(left->order, right->order);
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
	index->names = request->info->names;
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

	foreach (module, &index->modules)
		symbol_table_clear(&module->functions);
	foreach (run, &index->runs)
		free(run->mappings.items);
	free(index->modules.items);
	free(index->runs.items);
	free(index->files.items);
	KEYED_CLEAR(&index->tasks);
}

struct task *uftrace_task(const struct uftrace_index *index, int32_t tid)
{
	return KEYED_FIND(&index->tasks, (uint32_t)tid);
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

		foreach (run, &index->runs) {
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
